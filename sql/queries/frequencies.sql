-- The queries of the commands frequencies and compare. prepdb_spans has the rows of internal.assign_texts.

-- name: select_observations
-- `rows` is the query of a search.
SELECT corpus, file, sentence, position, {preposition} AS preposition, weight, {value} AS value, [{parts}]::VARCHAR[] AS parts
FROM ({rows}) WHERE {condition};

-- name: unnest_column
SELECT * REPLACE (unnest({column}) AS {column}) FROM ({rows});

-- name: format_value
internal.format_value({column}, {name});

-- name: format_part
coalesce(internal.format_value({column}, {name}), '(undecided)');

-- name: name_pronominal_adverbs
CASE WHEN kind = 'pronominal adverb' AND written_as IN {names} THEN written_as ELSE preposition END;

-- name: count_split_cells
WITH
    split_spans AS (FROM prepdb_spans WHERE split),
    split_items AS (SELECT *, preposition AS item FROM ({observations}))
FROM internal.count_scanned_cells('split_items', 'split_spans');

-- name: select_no_cells
SELECT NULL::UBIGINT AS population, NULL::VARCHAR AS item, NULL::UBIGINT AS text_id, 0 AS count, 0 AS y, 0 AS x, 0 AS population_x WHERE false;

-- name: count_indexed_cells
WITH split_cells AS ({split_cells}) FROM internal.count_indexed_cells('prepdb_spans', {prepositions}, 'split_cells');

-- name: count_scanned_cells
WITH matching_items AS (SELECT *, {item} AS item FROM ({observations})) FROM internal.count_scanned_cells('matching_items', 'prepdb_spans');

-- name: add_zero_cells
-- Gives each of `prepositions` a cell, so that it has rows even if no group contains it.
FROM ({cells}) UNION ALL SELECT {group_id}::UBIGINT, unnest({prepositions}), NULL, 0, 0, NULL, NULL;

-- name: add_empty_cells
FROM ({cells}) UNION ALL BY NAME FROM internal.list_empty_cells('prepdb_spans');

-- name: rates
-- The cells are read twice.
WITH
    counted_cells AS {materialization} ({cells}),
    counted_rates AS (FROM internal.estimate_rates('counted_cells', 'prepdb_spans'))
SELECT {labels}, * EXCLUDE (item) FROM {rates};

-- name: add_zero_rates
internal.add_zero_rates('counted_rates');

-- name: pack_grouped_item
struct_pack(preposition, parts);

-- name: unpack_grouped_item
item.preposition, item.parts;

-- name: unpack_plain_item
item AS preposition, []::VARCHAR[] AS parts;

-- name: unpack_indexed_item
(SELECT preposition FROM internal.list_preposition_ids({prepositions}) WHERE preposition_id = item) AS preposition, []::VARCHAR[] AS parts;

-- name: store_estimates
-- Fetching the result of a query directly would bind that query twice.
CREATE OR REPLACE TEMP TABLE prepdb_estimates AS {query};

-- name: read_estimates
FROM prepdb_estimates;

-- name: shares
WITH matching_occurrences AS ({observations}) FROM internal.estimate_group_shares('matching_occurrences', 'prepdb_spans');

-- name: create_located_tags
CREATE OR REPLACE TEMP TABLE prepdb_located_tags AS
WITH matching_occurrences AS ({observations}) FROM internal.locate_tags('matching_occurrences', 'prepdb_spans');

-- name: select_located_tags
FROM prepdb_located_tags;

-- name: unpack_sense_estimates
FROM internal.unpack_sense_estimates('sense_estimates', 'prepdb_spans');

-- name: compare_sides
FROM internal.compare_sides('side_estimates', {corpora_a}, {min_count}) ORDER BY p_texts, log_likelihood DESC, preposition, value;

-- name: compare_sense_sides
FROM internal.compare_sense_sides('side_estimates', {corpora_a}, {min_count}) ORDER BY p_texts, tag_p, log_likelihood DESC, preposition, value;

-- name: list_class_names
SELECT preposition, class::VARCHAR AS class, class_name
FROM internal.list_class_names(coalesce($run, internal.get_current_classify_run()));
