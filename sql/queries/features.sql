-- Feature matrices.

-- name: cells
-- The marginals span the whole relation. Rows and columns are selected after the marginals are computed, but before
-- the cells are weighted. The prepositions that are not in $rows share the row NULL.
WITH
    row_numbers AS (SELECT unnest($rows) AS preposition, generate_subscripts($rows, 1)::INTEGER - 1 AS row),
    counts AS MATERIALIZED (
        SELECT row, feature, count, row IS NOT NULL AND count >= $min_count AS is_included
        FROM ({counts}) LEFT JOIN row_numbers USING (preposition)
    ),
    -- The counts are one contingency table, so corpus and relation are constants.
    contingency_table AS NOT MATERIALIZED (SELECT false AS corpus, false AS relation, * FROM counts),
    row_totals AS (SELECT row, marginal AS preposition_total, total FROM internal.compute_marginals('contingency_table', 'row')),
    column_totals AS (
        SELECT
            feature, marginal AS feature_total, smoothed_total,
            (row_number() OVER (ORDER BY selected_cells DESC, selected_count DESC, feature))::INTEGER - 1 AS "column"
        FROM (
            FROM internal.compute_marginals('contingency_table', 'feature', is_selected := is_included)
            WHERE selected_count >= greatest($min_feature_count, 1)
            ORDER BY selected_cells DESC, selected_count DESC, feature LIMIT $top
        )
    ),
    cells_with_totals AS (FROM counts JOIN column_totals USING (feature) JOIN row_totals USING (row) WHERE is_included)
SELECT row, "column", feature, {columns} FROM internal.compute_measures('cells_with_totals');

-- name: relation_counts
FROM pooled($corpora, {relation}, units := {units});

-- name: outer_window_counts
FROM internal.count_outer_window('batch', {corpora}, {width}, {side}, {units});

-- name: window_counts
FROM internal.merge_window_counts({outer_counts}, $corpora, {width}, {side}, {units});

-- name: read_vectors
SELECT word, vector FROM vectors WHERE corpora = $corpora AND content = $content AND is_preposition;

-- name: delete_vectors
DELETE FROM vectors WHERE corpora = $corpora;

-- name: training_words
-- The words of a partition in text order. A preposition is one word, with a prefix that distinguishes it from its
-- homographs.
WITH
    partition_tokens AS (FROM read_parquet({tokens}, hive_partitioning = false)),
    partition_occurrences AS (FROM read_parquet({occurrences}, hive_partitioning = false) WHERE is_counted(kind)),
    preposition_slots AS (
        SELECT file, sentence, unnest(range(slot, last_slot + 1)) AS slot, slot AS first_slot, preposition
        FROM partition_occurrences
    )
SELECT file, sentence, coalesce($prefix || preposition, lexeme) AS word
FROM internal.filter_by_corpus('partition_tokens', $corpora) LEFT JOIN preposition_slots USING (file, sentence, slot)
WHERE slot > 0 AND slot = coalesce(first_slot, slot) AND word <> ''
ORDER BY file, sentence, slot;
