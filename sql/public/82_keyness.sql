-- Comparison of two corpora.

CREATE OR REPLACE MACRO keyness(corpora_a, corpora_b, target := NULL, of_column := NULL, min_count := 5, source := NULL, texts := NULL) AS TABLE
WITH
    keyness_corpus_spans AS (
        FROM internal.read_groupable_spans(internal.ensure_list(corpora_a) || internal.ensure_list(corpora_b), [], texts)
    ),
    keyness_sides AS (FROM internal.divide_into_sides('keyness_corpus_spans', corpora_a, corpora_b)),
    keyness_spans AS (FROM internal.assign_texts('keyness_sides', texts)),
    keyness_rates AS (
        SELECT *, NULL::VARCHAR AS value, 0::BIGINT AS undecided
        FROM internal.tabulate_rates(source::VARCHAR, 'keyness_spans', target, NULL, NULL)
    ),
    keyness_shares AS (FROM internal.tabulate_shares(source::VARCHAR, 'keyness_spans', target, of_column, NULL, NULL)),
    keyness_of_senses AS (FROM internal.compare_sense_sides('keyness_shares', corpora_a, min_count)),
    keyness_of_counts AS (
        SELECT *, NULL::VARCHAR AS estimator, NULL::DOUBLE AS tag_low, NULL::DOUBLE AS tag_high, NULL::DOUBLE AS tag_p
        FROM internal.compare_sides(CASE WHEN of_column IS NULL THEN 'keyness_rates' ELSE 'keyness_shares' END, corpora_a, min_count)
    )
FROM (
    FROM query_table(CASE WHEN of_column::VARCHAR IN ('sense', 'sense_group') THEN 'keyness_of_senses' ELSE 'keyness_of_counts' END)
    UNION ALL BY NAME
    SELECT NULL AS p WHERE NOT (
        internal.validate_corpus_names(corpora_a, NULL) AND internal.validate_corpus_names(corpora_b, NULL)
        AND internal.validate_count_arguments(source::VARCHAR, 'keyness_spans', target, of_column::VARCHAR, texts)
        AND internal.validate_coverage(
            internal.ensure_list(corpora_a) || internal.ensure_list(corpora_b), target,
            CASE WHEN internal.is_annotation(source, of_column) THEN of_column END
        )
    )
)
ORDER BY p_texts, tag_p, log_likelihood DESC, preposition, value;
COMMENT ON MACRO TABLE keyness IS 'prepdb compare: how two corpora or subcorpora differ in their prepositions, or in a column''s values. source names your own table or CTE of occurrences.';
