-- The steps of the command government. Each stores its result in a temporary table, because fetching a query directly
-- would bind it twice. `source` is search.select_rows or select_governor_rows.

-- name: sum_counts
CREATE OR REPLACE TEMP TABLE prepdb_government AS
WITH entire_segments AS (SELECT unnest({entire_segments}) AS segment), source_rows AS ({source})
FROM internal.sum_government_counts('entire_segments', 'source_rows', false);

-- name: score_pairs
-- `summed_counts` is the result of sum_counts.
CREATE OR REPLACE TEMP TABLE prepdb_scored_pairs AS
FROM internal.score_government_pairs('summed_counts', {corpora}, {governor}, {preposition}, {word_class}, {min_count}, false);

-- name: store_governor_rows
-- The occurrences of one word are few, so they are read once for all later steps.
CREATE OR REPLACE TEMP TABLE prepdb_governor_rows AS
SELECT
    segment, sentence, position, preposition, kind, unit, closes_unit, object, object_class, shown_case, governor,
    governor_position, governor_class, reflexive
FROM ({source}) WHERE governor IN {lemmas};

-- name: select_governor_rows
FROM prepdb_governor_rows;

-- name: describe_leading_pairs
CREATE OR REPLACE TEMP TABLE prepdb_described_pairs AS
WITH source_rows AS ({source}), leading_pairs AS (FROM internal.list_leading_pairs('prepdb_scored_pairs', {limit}))
FROM internal.describe_government_pairs('leading_pairs', 'source_rows');
CREATE OR REPLACE TEMP TABLE prepdb_trailing_pairs AS
FROM internal.list_trailing_pairs('prepdb_scored_pairs', 'prepdb_described_pairs', {limit});

-- name: has_trailing_pairs
SELECT EXISTS (FROM prepdb_trailing_pairs);

-- name: describe_trailing_pairs
INSERT INTO prepdb_described_pairs
WITH source_rows AS ({source}) FROM internal.describe_government_pairs('prepdb_trailing_pairs', 'source_rows');

-- name: rank_pairs
CREATE OR REPLACE TEMP TABLE prepdb_ranked_pairs AS FROM internal.rank_government_pairs('prepdb_described_pairs', {limit});
DROP TABLE prepdb_scored_pairs;
DROP TABLE prepdb_described_pairs;

-- name: list_example_segments
SELECT DISTINCT unnest(example_segments) FROM prepdb_ranked_pairs;

-- name: add_examples
CREATE OR REPLACE TEMP TABLE prepdb_government AS
WITH source_rows AS ({source}), sentence_lengths AS (SELECT "segment number" AS segment, sentence, tokens FROM ({sentences}))
FROM internal.add_government_examples('prepdb_ranked_pairs', 'source_rows', 'sentence_lengths');
DROP TABLE prepdb_ranked_pairs;

-- name: read_result
FROM prepdb_government;
