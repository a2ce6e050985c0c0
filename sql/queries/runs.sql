-- Lookup, loading and removal of runs. The study name 'cluster' marks a run of the cluster command.

-- name: reusable_runs
-- The cluster command reuses the runs of any study. A study reuses its runs first, then those of the cluster command.
FROM internal.run_records
WHERE kind = $kind AND corpora = $corpora AND (study = $study OR 'cluster' IN (study, $study))
ORDER BY study <> $study, run;

-- name: latest_run
SELECT arg_max(run, recency) FROM internal.run_records WHERE kind = $kind;

-- name: last_run_number
-- Another DuckDB client may have inserted memberships under a number that no run has yet.
SELECT greatest(last_run, (SELECT max(run) FROM memberships), 0) FROM store_info;

-- name: set_last_run_number
UPDATE store_info SET last_run = ?;

-- name: mark_requested
-- A study takes ownership of the runs that only the cluster command has requested so far.
UPDATE internal.run_records
SET study = if(study = 'cluster', $study, study),
    requested_by_cluster = requested_by_cluster OR $study = 'cluster',
    recency = (SELECT max(recency) + 1 FROM internal.run_records)
WHERE run IN (SELECT unnest($runs));

-- name: describe_runs
FROM runs WHERE run IN (SELECT unnest($runs)) ORDER BY run;

-- name: describe_clusters
SELECT
    cluster,
    (
        SELECT string_agg(feature, ' ' ORDER BY rank)
        FROM cluster_features
        WHERE cluster_features.run = clusters.run AND cluster_features.cluster = clusters.cluster AND rank <= 5
    ) AS features,
    (
        SELECT string_agg(preposition, ' ' ORDER BY weight DESC, preposition)
        FROM preposition_scores JOIN memberships USING (run, preposition, cluster)
        WHERE preposition_scores.run = clusters.run AND preposition_scores.cluster = clusters.cluster
    ) AS "prepositions, each at its largest weight"
FROM clusters
WHERE run = $run AND size > 0
ORDER BY cluster;

-- name: method_memberships
SELECT run, list(preposition), list(cluster), list(weight)
FROM memberships
WHERE run IN (SELECT unnest($runs))
GROUP BY run;

-- name: last_method_version
SELECT coalesce(max(method_version), 0) FROM internal.run_records WHERE method = $method;

-- name: study_features
SELECT DISTINCT features FROM internal.run_records WHERE study = $study;

-- name: membership_count
SELECT count(*) FROM memberships;

-- name: run_numbers
SELECT run FROM internal.run_records ORDER BY run;

-- name: study_names
SELECT study FROM internal.run_records
UNION
SELECT 'cluster' FROM internal.run_records WHERE requested_by_cluster
ORDER BY ALL;

-- name: study_run_numbers
SELECT run FROM internal.run_records WHERE study = $study;

-- name: release_shared_runs
-- Transfer the study's shared runs to the cluster command. If $study is 'cluster', withdraw that command's requests.
UPDATE internal.run_records
SET study = if(study = $study, 'cluster', study), requested_by_cluster = $study <> 'cluster'
WHERE requested_by_cluster AND $study IN (study, 'cluster');

-- name: delete_study_best_scores
DELETE FROM internal.best_scores WHERE study = $study;

-- name: tables_with_column
-- store_info.objects lists the objects that prepdb has created, which excludes the user's tables.
SELECT if(schema_name = 'main', table_name, schema_name || '.' || table_name) AS name
FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
WHERE column_name = $column AND database_name = current_database() AND name IN (SELECT unnest(objects) FROM store_info);

-- name: delete_matching_rows
DELETE FROM {table} WHERE {column} IN ?;

-- name: threshold_settings
SELECT run, softening, threshold FROM cuts WHERE run IN (SELECT unnest($runs)) ORDER BY ALL;

-- name: assigned_cells
-- Return each assignment as an index into its flattened matrix of prepositions by clusters.
-- The input indexed_settings has the columns setting_index, run, softening and threshold.
WITH matrix_rows AS (
    SELECT run, k, unnest(prepositions) AS preposition, generate_subscripts(prepositions, 1) - 1 AS row_index
    FROM internal.run_records
    WHERE run IN (SELECT unnest($runs))
)
SELECT setting_index, (row_index * k + cluster - 1)::INTEGER AS cell_index
FROM assignments
JOIN matrix_rows USING (run, preposition)
JOIN indexed_settings USING (run, softening, threshold);

-- name: preposition_scores
-- Return each run's scores as lists in the order of its prepositions.
WITH matrix_rows AS (
    SELECT run, unnest(prepositions) AS preposition, generate_subscripts(prepositions, 1) AS row_index
    FROM internal.run_records
    WHERE run IN (SELECT unnest($runs))
)
SELECT run, list(silhouette ORDER BY row_index) AS silhouette, list(polysemy ORDER BY row_index) AS polysemy
FROM preposition_scores JOIN matrix_rows USING (run, preposition)
GROUP BY run;
