-- Bootstrap resampling of the counts behind a study's matrix.

-- name: matrix_counts
-- Return one relation's counts by row index and column index, given the inputs matrix_rows (row_index, preposition) and
-- matrix_columns (column_index, feature). The marginals also require the counts outside the matrix, so those are
-- summed under negative indices: -1 for prepositions, and one of $bucket_count hash buckets for features.
SELECT
    coalesce(row_index::INTEGER, -1) AS row,
    coalesce(column_index::INTEGER, -1 - (hash(feature) % $bucket_count)::INTEGER) AS "column",
    sum(count)::BIGINT AS count
FROM internal.read_counts($corpora, internal.is_unit_name($corpora, (SELECT list(preposition) FROM matrix_rows)))
LEFT JOIN matrix_rows USING (preposition)
LEFT JOIN matrix_columns USING (feature)
WHERE relation = $relation
GROUP BY ALL
ORDER BY ALL;

-- name: weight_resamples
-- Return the non-zero weighted cells of each resample. The input resampled_cells has the columns sample_index, row and
-- column, and those that compute_measures requires.
SELECT sample_index, row, "column", ({weight})::DOUBLE AS value
FROM internal.compute_measures('resampled_cells', smoothing := $smoothing)
WHERE value <> 0;
