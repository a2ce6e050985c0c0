-- Word sketches. internal/42_sketches.sql describes the tables of cells and of observations.
-- The data frame `cached_totals` has the result of sum_feature_totals.

-- name: sum_feature_totals
FROM internal.sum_feature_totals({corpora}, {units}, {min_count});

-- name: read_cells
FROM internal.read_sketch_cells({corpora}, {preposition}, {units}, {min_count}, min_share := {min_share});

-- name: rank_collocates
WITH stored_cells AS ({stored_cells})
SELECT * EXCLUDE (sense, frequency) FROM internal.rank_collocates('stored_cells', 'cached_totals', {limit});

-- name: select_feature_list
{{'relation': {relation}, 'features': {column}::VARCHAR[]}};

-- name: create_observations
-- The occurrence query has the column document, and a column for each of `feature_lists`.
CREATE OR REPLACE TEMP TABLE sketch_observations AS
WITH
    sketch_occurrences AS NOT MATERIALIZED ({occurrences}),
    sketch_features AS (
        SELECT preposition, sense, feature_list.relation, unnest(feature_list.features) AS feature, text_id, text_unit, weight
        FROM (
            SELECT
                preposition, {sense}::VARCHAR AS sense, {text_id} AS text_id, text_unit::ENUM('document', 'file', 'block') AS text_unit,
                weight::FLOAT AS weight, unnest([{feature_lists}]) AS feature_list
            FROM internal.identify_sketch_texts('sketch_occurrences', {text_unit}::VARCHAR)
            WHERE {condition}
        )
    )
FROM internal.encode_observations('sketch_features');

-- name: list_tagged_segments
SELECT DISTINCT segment
FROM (FROM ({tags}) WHERE preposition IN {prepositions}) tag ASOF JOIN (FROM internal.segments WHERE sentences > 0) segment_row
    ON tag.corpus = segment_row.corpus AND tag.file = segment_row.file AND tag.sentence >= segment_row.first;

-- name: identify_sentence
hash(corpus, file, sentence);

-- name: identify_text_by_key
CASE WHEN text_key IS NULL THEN text_id ELSE hash(text_key) END;

-- name: drop_observations
DROP TABLE IF EXISTS temp.sketch_observations;

-- name: count_texts
SELECT text_unit, count(DISTINCT text_id) AS text_count FROM sketch_observations GROUP BY text_unit ORDER BY text_count DESC;

-- name: select_no_sense
SELECT NULL::VARCHAR AS sense;

-- name: define_populations
-- The CTEs that the statements below start with. `senses` is a query with the column sense.
stored_cells AS ({stored_cells}),
possible_senses AS ({senses}),
populations AS (FROM internal.list_sketch_populations('stored_cells', 'possible_senses'));

-- name: list_senses
WITH {populations}
SELECT sense FROM sketch_observations JOIN populations USING (population) GROUP BY sense ORDER BY sum(weight) DESC, sense;

-- name: rank_sense_collocates
WITH
    {populations},
    collocate_sums AS (FROM internal.sum_observations('sketch_observations', 'populations')),
    sense_cells AS (FROM internal.estimate_sketch_cells('collocate_sums', 'stored_cells') WHERE count >= {min_count})
SELECT * EXCLUDE (preposition_total) FROM internal.rank_collocates('sense_cells', 'cached_totals', {limit});

-- name: compare_collocates
WITH {populations}
FROM internal.compare_collocates(
    'sketch_observations', 'populations', 'stored_cells', 'cached_totals', {preposition_a}, {preposition_b}, {limit}, {min_count}
);
