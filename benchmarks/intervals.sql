-- The statements of intervals.py. All estimates and tests come from the macros that frequencies and compare use.

-- name: prepare_pool
-- `is_kept` marks the occurrences that remain when the effect is planted: a seeded random half.
CREATE OR REPLACE TEMP TABLE pool_spans AS
WITH spans AS (FROM internal.read_groupable_spans({corpus}, [], NULL))
SELECT *, dense_rank() OVER (ORDER BY file, text_start) - 1 AS excerpt
FROM (SELECT *, min(sentence) OVER (PARTITION BY text_id) AS text_start FROM internal.assign_texts('spans', NULL));
CREATE OR REPLACE TEMP TABLE pool_occurrences AS
WITH corpus_occurrences AS (FROM occurrences_in({corpus}) WHERE is_counted(kind))
SELECT
    corpus, file, sentence, preposition, shown_case, text_id,
    md5_number_lower(concat_ws(' ', file, sentence, position)) % 2 = 0 AS is_kept
FROM internal.locate_observations('corpus_occurrences', 'pool_spans');

-- name: count_excerpts
SELECT count(DISTINCT excerpt) FROM pool_spans;

-- name: rate_observations
-- The occurrences of a preposition in one excerpt are one weighted observation, which keeps the simulation cheap.
SELECT corpus, file, min(sentence) AS sentence, preposition AS item, count(*) AS weight
FROM pool_occurrences WHERE is_kept OR NOT {is_planted} GROUP BY corpus, file, text_id, preposition;

-- name: share_observations
-- The planted effect turns half of the datives into another value.
SELECT
    corpus, file, sentence, preposition, (shown_case = 'Dat' AND (is_kept OR NOT {is_planted}))::VARCHAR AS value,
    1 AS weight, []::VARCHAR[] AS parts
FROM pool_occurrences
WHERE shown_case IS NOT NULL AND preposition IN ('an', 'auf', 'hinter', 'neben', 'über', 'unter', 'vor', 'wegen', 'zwischen');

-- name: estimate_rates
WITH
    observations AS ({observations}),
    cells AS (FROM internal.count_scanned_cells('observations', '{spans}') UNION ALL BY NAME FROM internal.list_empty_cells('{spans}')),
    rates AS (FROM internal.estimate_rates('cells', '{spans}'))
SELECT item AS preposition, round(share * total) AS count, * EXCLUDE (item, count) FROM internal.add_zero_rates('rates');

-- name: estimate_shares
WITH observations AS ({observations})
FROM internal.estimate_group_shares('observations', '{spans}') WHERE value = 'true' AND total > 0;

-- name: create_drawn_spans
-- `draws` has group_id, draw and excerpt. An excerpt that is drawn twice is two texts, so that all draws are independent.
CREATE OR REPLACE TEMP TABLE drawn_spans AS
WITH drawn_rows AS (
    SELECT corpus, file, sentence, last, split, tokens, parts, draws.group_id, hash(text_id, draw) AS text_id
    FROM pool_spans JOIN draws USING (excerpt)
)
FROM internal.add_text_sizes('drawn_rows', 'drawn_rows');

-- name: compare_sides
-- The sides of a split have the group numbers 2 * split and 2 * split + 1.
WITH pairs AS (
    SELECT
        a.group_id // 2 AS split, a.preposition, a.low AS low_a, a.high AS high_a, a.share AS share_a, b.share AS share_b,
        a.variance AS variance_a, b.variance AS variance_b, a.sample_size AS sample_size_a, b.sample_size AS sample_size_b,
        a.df AS df_a, b.df AS df_b
    FROM estimates_a a JOIN estimates_b b ON a.preposition = b.preposition AND b.group_id = a.group_id + 1
    WHERE a.group_id % 2 = 0 AND a.count + b.count >= 5
)
FROM internal.compare_shares('pairs') WHERE p IS NOT NULL;
