-- Frequencies and shares, with intervals that account for the clustering of occurrences in texts.
-- The parameter `texts` hides the column of that name, which is therefore qualified.
-- Subcorpora that form separate groups may overlap, which internal.validate_corpus_names would refuse.

CREATE OR REPLACE MACRO frequency_table(corpora, target := NULL, by_key := NULL, bin_width := NULL, source := NULL, texts := NULL) AS TABLE
WITH frequency_spans AS (FROM internal.group_text_spans(corpora, by_key, bin_width, texts, source::VARCHAR, false))
FROM (
    SELECT
        preposition, coalesce(estimate.parts[1], span_group.parts[1]) AS part, count, total AS tokens, 1e6 * share AS per_million,
        1e6 * low AS low, 1e6 * high AS high, dispersion, estimate.texts
    FROM internal.tabulate_rates(source::VARCHAR, 'frequency_spans', target, by_key, bin_width) estimate
    JOIN (SELECT DISTINCT group_id, parts FROM frequency_spans) span_group USING (group_id)
    UNION ALL BY NAME
    SELECT NULL AS count WHERE NOT (
        internal.validate_corpus_names(CASE WHEN lower(by_key::VARCHAR) = 'subcorpus' THEN [] ELSE internal.ensure_list(corpora) END, NULL)
        AND internal.validate_count_arguments(source::VARCHAR, 'frequency_spans', target, NULL::VARCHAR, texts)
    )
)
ORDER BY sum(count) OVER (PARTITION BY preposition) DESC, preposition, internal.get_sort_number(part), part = '(none)', part;
COMMENT ON MACRO TABLE frequency_table IS 'prepdb frequencies: counts per million in each group, by ''file'', ''subcorpus'', a metadata key or a column. source names your own table or CTE of occurrences.';

CREATE OR REPLACE MACRO share_table(corpora, target, of_column, by_key := NULL, bin_width := NULL, source := NULL, texts := NULL) AS TABLE
WITH share_spans AS (FROM internal.group_text_spans(corpora, by_key, bin_width, texts, source::VARCHAR, source IS NOT NULL))
FROM (
    SELECT
        preposition, coalesce(estimate.parts[1], span_group.parts[1]) AS part, value, count, total, share, low, high, undecided,
        dispersion, estimate.texts, estimator, tag_low, tag_high
    FROM internal.tabulate_shares(source::VARCHAR, 'share_spans', target, of_column, by_key, bin_width) estimate
    JOIN (SELECT DISTINCT group_id, parts FROM share_spans) span_group USING (group_id)
    UNION ALL BY NAME
    SELECT NULL AS count WHERE NOT (
        internal.validate_corpus_names(CASE WHEN lower(by_key::VARCHAR) = 'subcorpus' THEN [] ELSE internal.ensure_list(corpora) END, NULL)
        AND internal.validate_count_arguments(source::VARCHAR, 'share_spans', target, of_column::VARCHAR, texts)
        AND internal.validate_coverage(corpora, target, CASE WHEN internal.is_annotation(source, of_column) THEN of_column END)
    )
)
ORDER BY
    sum(count) OVER (PARTITION BY preposition) DESC, preposition, internal.get_sort_number(part), part = '(none)', part,
    sum(share * total) OVER (PARTITION BY preposition, value) DESC, value;
COMMENT ON MACRO TABLE share_table IS 'prepdb frequencies --of: the shares of a column''s values, such as ''case'' or ''sense''. source names your own table or CTE of occurrences.';
