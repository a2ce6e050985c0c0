-- Builds the temporary table prepdb_spans: the rows of internal.assign_texts for one table of frequencies.
-- Each step reads the CTE `previous` of the step before it.

-- name: group_spans
WITH spans_0 AS (FROM internal.read_groupable_spans({corpora}, {keys}, {texts}, {split_all})) {steps}
SELECT * EXCLUDE (overrides, inherited) FROM spans_{step_count};

-- name: add_key
FROM internal.add_grouping('{previous}', {corpora}, {key});

-- name: pool_corpora
SELECT * REPLACE (internal.get_pooled_parts({corpora}) AS parts) FROM {previous};

-- name: add_expression
-- `values_table` is a table of create_expression_values, whose spans are no smaller than these.
SELECT span.* REPLACE (parts || [coalesce(expression_span.value, '(none)')] AS parts)
FROM {previous} span ASOF JOIN {values_table} expression_span
    ON span.corpus = expression_span.corpus AND span.file = expression_span.file AND span.sentence >= expression_span.sentence;

-- name: divide_into_sides
FROM internal.divide_into_sides('{previous}', {corpora_a}, {corpora_b});

-- name: create_expression_values
CREATE OR REPLACE TEMP TABLE {values_table} AS
SELECT corpus, file, sentence, sentence <> "span fields".range_start AS is_split, ({expression})::VARCHAR AS value
FROM ({sentences});

-- name: has_split_ranges
SELECT EXISTS (FROM {values_table} WHERE is_split);

-- name: store_grouped_spans
CREATE OR REPLACE TEMP TABLE prepdb_grouped_spans AS {source};

-- name: select_grouped_spans
FROM prepdb_grouped_spans;

-- name: find_numeric_part
-- Returns the first of the indexes `candidates` at which most distinct values of parts have a digit, or NULL.
SELECT min(part_index) FROM (
    SELECT part_index FROM (
        SELECT DISTINCT unnest(parts) AS part, generate_subscripts(parts, 1) AS part_index FROM ({source})
    )
    WHERE part_index IN {candidates} AND part NOT IN ('(none)', '(undecided)')
    GROUP BY part_index HAVING avg(regexp_matches(part, '\d')::INTEGER) >= 0.5
);

-- name: bin_parts
WITH unbinned_rows AS ({source}) FROM internal.bin_parts('unbinned_rows', {part_index}, {key}, {bin_width});

-- name: create_text_spans
CREATE OR REPLACE TEMP TABLE prepdb_spans AS
WITH final_spans AS ({source}) FROM internal.assign_texts('final_spans', {texts});
DROP TABLE IF EXISTS prepdb_grouped_spans;

-- name: describe_groups
SELECT *, list_transform(span_parts, lambda part: internal.get_sort_number(part)) AS sort_numbers FROM (
    SELECT
        group_id, any_value(parts) AS span_parts, count(*) AS span_count, list(DISTINCT text_unit) AS text_units,
        coalesce(list(DISTINCT segment) FILTER (split), []) AS split_segments
    FROM prepdb_spans GROUP BY group_id
);

-- name: read_text_spans
FROM prepdb_spans;

-- name: drop_text_spans
DROP TABLE prepdb_spans;
