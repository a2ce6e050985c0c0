-- Word sketches.

CREATE OR REPLACE MACRO sketch(corpora, target, n := 10, min_count := 2) AS TABLE
WITH
    target_cells AS (FROM internal.read_sketch_cells(corpora, target, internal.is_unit_name(corpora, target), min_count)),
    corpus_totals AS (FROM internal.sum_feature_totals(corpora, internal.is_unit_name(corpora, target), min_count))
SELECT * EXCLUDE (sense, frequency, preposition_total) FROM internal.rank_collocates('target_cells', 'corpus_totals', n)
UNION ALL BY NAME
SELECT NULL AS feature WHERE NOT (internal.validate_corpus_names(corpora, NULL) AND internal.validate_prepositions(target))
ORDER BY relation, rank;
COMMENT ON MACRO TABLE sketch IS 'prepdb sketch: a preposition''s n strongest collocates in each relation and saved feature set, by logDice.';

CREATE OR REPLACE MACRO sketch_difference(corpora, target, other, n := 10, min_count := 5, texts := NULL) AS TABLE
WITH
    named_occurrences AS (
        SELECT * REPLACE ('preposition' AS kind) FROM internal.occurrence_rows
        WHERE preposition IN (target, other) AND internal.get_occurrence_name(kind, preposition, unit, NULL) IS NOT NULL
    ),
    target_occurrences AS (FROM internal.filter_by_corpus('named_occurrences', corpora)),
    target_sentences AS (
        SELECT target_sentence.*, document
        FROM (SELECT DISTINCT corpus, file, sentence FROM target_occurrences) target_sentence
        ASOF JOIN (
            SELECT corpus, file, sentence_range.first, document
            FROM internal.sentence_ranges sentence_range JOIN internal.segments USING (segment)
        ) start ON target_sentence.corpus = start.corpus AND target_sentence.file = start.file AND target_sentence.sentence >= start.first
    ),
    target_features AS (
        SELECT preposition, NULL::VARCHAR AS sense, relation, feature, text_id, 1::TINYINT AS weight
        FROM internal.extract_features('target_occurrences')
        JOIN internal.identify_sketch_texts('target_sentences', texts::VARCHAR) USING (corpus, file, sentence)
    ),
    target_observations AS (FROM internal.encode_observations('target_features')),
    target_cells AS (
        FROM internal.read_sketch_cells(corpora, target, internal.is_unit_name(corpora, target), 1)
        UNION ALL
        FROM internal.read_sketch_cells(corpora, other, internal.is_unit_name(corpora, other), 1)
    ),
    no_senses AS (SELECT NULL::VARCHAR AS sense),
    target_populations AS (FROM internal.list_sketch_populations('target_cells', 'no_senses')),
    corpus_totals AS (FROM internal.sum_feature_totals(corpora, internal.is_unit_name(corpora, [target, other]), 1))
FROM (
    SELECT * EXCLUDE (sense)
    FROM internal.compare_collocates(
        'target_observations', 'target_populations', 'target_cells', 'corpus_totals', target, other, n, min_count
    )
    UNION ALL BY NAME
    SELECT NULL AS feature
    WHERE NOT (internal.validate_corpus_names(corpora, NULL) AND internal.validate_prepositions([target, other]))
)
ORDER BY relation, favours <> target NULLS LAST, rank;
COMMENT ON MACRO TABLE sketch_difference IS 'prepdb sketch with two prepositions: in each built-in relation, the n collocates that favour either and the n that they share, tested over texts (''document'', ''file'' or ''block'').';
