-- The rows of phrases and phrases_in.

-- source: rows of phrase_rows. Returns those that are not units, with their metadata, sense and class.
-- DuckDB omits the last join if an aggregate does not read its columns, because its right side is grouped by the key. It
-- omits no such join below another join or a UNION, so a corpus must be selected in `source`.
-- The key includes the preposition, so that a filter on it also applies to the senses and classes. A run stores those of
-- a unit under the unit's name, and they belong to its first preposition.
CREATE OR REPLACE MACRO internal.annotate_phrases(source) AS TABLE
WITH
    phrase_documents AS (
        SELECT *, internal.extract_document_id(inherited) AS document FROM query_table(source) WHERE kind <> 'unit'
    ),
    run_names AS (
        SELECT DISTINCT preposition, unnest([preposition, unit]) AS name
        FROM (SELECT DISTINCT preposition, unit FROM internal.occurrence_rows WHERE kind <> 'unit')
    )
SELECT
    * EXCLUDE (inherited, comments, overrides, sent_id, document, metadata, sense, sense_group, class),
    sent_id, document, metadata, sense, sense_group, class
FROM internal.add_metadata('phrase_documents')
LEFT JOIN (
    SELECT
        corpus, file, sentence, position, preposition, any_value(sense) AS sense, any_value(sense_group) AS sense_group,
        any_value(class) AS class
    FROM (
        SELECT corpus, file, sentence, position, preposition AS name, sense, sense_group FROM occurrence_senses
        UNION ALL BY NAME
        SELECT corpus, file, sentence, position, preposition AS name, class FROM occurrence_classes
    )
    -- With its real estimate, DuckDB would build the outer join's hash table on the phrases, and ignore a LIMIT.
    JOIN internal.force_hash_build_side('run_names') USING (name)
    GROUP BY corpus, file, sentence, position, preposition
) USING (corpus, file, sentence, position, preposition);
