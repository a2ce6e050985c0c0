-- Extracts features from occurrences. prepdb.storage.sql_templates repeats each "for each" block for the relations that
-- ingest/relations.py declares.

-- Returns the names of all relations.
CREATE OR REPLACE MACRO internal.list_relations() AS [
    -- for each relation
    '{name}',
    -- end for
];

-- Returns the names of the relations that occurrence_index covers.
CREATE OR REPLACE MACRO internal.list_indexed_relations() AS [
    -- for each indexed relation
    '{name}',
    -- end for
];

-- source: rows with the columns of occurrences.
-- Returns its columns, and related_words: the words of each occurrence in the relation, or NULL for an unknown relation.
CREATE OR REPLACE MACRO internal.add_related_words(source, relation_name) AS TABLE
SELECT *, CASE
    -- for each list relation
    WHEN relation_name = '{name}' THEN {column}
    -- end for
    -- for each governor relation
    WHEN relation_name = '{name}' THEN CASE WHEN governor_class = '{governor_class}' THEN [governor] END
    -- end for
END AS related_words
FROM query_table(source);

-- source: rows with the columns of occurrences. Returns the rows of occurrence_features for all relations.
-- Each branch has a constant name, so a filter on relation executes only one branch. Unnesting the lists of
-- add_related_words would take twice as long for a governor.
CREATE OR REPLACE MACRO internal.extract_features(source) AS TABLE
-- for each list relation
SELECT corpus, file, sentence, position, '{name}' AS relation, preposition, unnest({column}) AS feature
FROM query_table(source) WHERE is_counted(kind)
UNION ALL
-- end for
-- for each governor relation, joined by UNION ALL
SELECT corpus, file, sentence, position, '{name}', preposition, governor
FROM query_table(source) WHERE is_counted(kind) AND governor_class = '{governor_class}'
-- end for
;
