-- Evaluates conditions on sentences, in which a metadata key can be used as a column.

-- name: select_spans
-- Returns the spans of `corpora` with their metadata. A sentence range is split into sentences if they may differ in
-- one of the `keys`, or if `split_all` is true.
WITH
    condition_ranges AS (
        SELECT * REPLACE (split OR {split_all} AS split) FROM internal.list_sentence_ranges({corpora}, {keys})
    ),
    condition_spans AS (FROM internal.expand_to_spans('condition_ranges'))
FROM internal.add_metadata('condition_spans');

-- name: select_condition_columns
-- Returns the columns that a condition can use. `key_columns` adds one for each metadata key in the condition.
-- The span's other fields are packed into a struct, so that they hide no metadata key.
SELECT
    corpus, file, sentence, line, sent_id, document, span.tokens, comments, metadata, other_lines, path, layout, scheme,
    coalesce(internal.get_metadata_value(overrides, inherited, 'language'), language) AS language,
    coalesce(internal.get_metadata_value(overrides, inherited, 'text'), text) AS text,
    struct_pack(segment, range_start, last, span.sentences) AS "span fields" {key_columns}
FROM ({spans}) span JOIN files USING (corpus, file);

-- name: select_key_column
, internal.get_metadata_value(overrides, inherited, {key}) AS {column};

-- name: locate_key
-- Returns whether single sentences set the lower-case metadata key, and whether documents or files do.
SELECT
    coalesce(bool_or(list_contains(sentence_keys, {key})), false),
    coalesce(bool_or(internal.extract_assignment(inherited, {key}) IS NOT NULL), false)
        OR EXISTS (FROM added_metadata WHERE corpus IN {corpora} AND lower(key) = {key})
FROM internal.sentence_ranges WHERE segment IN (SELECT segment FROM internal.segments WHERE corpus IN {corpora});

-- name: compute_key_statistics
-- Returns the fields of KeyStatistics.
SELECT
    coalesce(sum(sentences) FILTER (try_cast(value AS DOUBLE) IS NOT NULL), 0) / coalesce(sum(sentences), 1),
    count(try_cast(value AS DOUBLE)) = count(*) FILTER (regexp_full_match(value, '[+-]?\d{{1,38}}')),
    coalesce(bool_and(regexp_full_match(value, '-?(0|[1-9]\d{{0,14}})(\.\d+)?')) FILTER (value <> ''), false)
FROM (SELECT internal.get_metadata_value(overrides, inherited, {key}) AS value, sentences FROM ({spans}))
WHERE value IS NOT NULL;

-- name: select_key_values
SELECT internal.get_metadata_value(overrides, inherited, {key}) AS {column} FROM ({spans});

-- name: select_occurrences
FROM with_senses({source}) WHERE corpus IN {corpora};

-- name: test_predicate
-- Returns whether a value of `column` satisfies `predicate`. It is tested as text, which is the type of a key.
SELECT EXISTS (FROM (SELECT DISTINCT {column}::VARCHAR AS {column} FROM ({source})) WHERE try({predicate}));

-- name: list_volatile_functions
-- Returns the functions that may give a different result for each sentence of a range. Any macro may.
SELECT DISTINCT lower(function_name) FROM duckdb_functions() WHERE stability = 'VOLATILE' OR NOT internal;

-- name: list_text_functions
-- Returns the functions whose first argument can be text but not a number.
SELECT function_name FROM duckdb_functions() GROUP BY function_name
HAVING bool_or(parameter_types[1] = 'VARCHAR') AND NOT bool_or(parameter_types[1] = 'DOUBLE');

-- name: list_keys
-- The index has the keys of single sentences only in lower case, and min() prefers upper case.
WITH corpus_ranges AS (
    SELECT DISTINCT inherited, sentence_keys FROM internal.sentence_ranges
    WHERE segment IN (SELECT segment FROM internal.segments WHERE corpus IN $corpora)
)
SELECT min(key) FROM (
    SELECT unnest(sentence_keys || regexp_extract_all(inherited, '(?m)^#[ \t]*(?:meta::)?([^=\n]*?)[ \t]*=', 1)) AS key
    FROM corpus_ranges
    UNION
    SELECT key FROM added_metadata WHERE corpus IN $corpora
)
WHERE key <> '' GROUP BY lower(key) ORDER BY lower(key);
