-- The data of the figures of stored runs.
-- Python replaces each placeholder with SQL text, because the report shows the statements ready to run.

-- name: class_memberships
-- The weight is the share of all classified occurrences, as in the view senses, and not that of the fitted sample.
SELECT preposition, class AS cluster, share AS weight, summaries.label, summaries.stability
FROM senses_of({run}) JOIN class_summaries_of({run}) summaries USING (class)
ORDER BY class, share DESC, preposition;

-- name: memberships
SELECT preposition, cluster, weight FROM memberships WHERE run = {run} ORDER BY cluster, weight DESC, preposition;

-- name: describe_run
SELECT format('run {{}} ({{}} on {{}}, k = {{}}) on {{}}', run, method, features, k, array_to_string(corpora, ', '))
FROM internal.run_records
WHERE run = {run};

-- name: list_corpora
SELECT unnest(corpora) FROM internal.run_records WHERE run = {run};

-- name: maps
SELECT k, grid, features, x, y, list(preposition ORDER BY preposition) FILTER (preposition IS NOT NULL) AS members
FROM (FROM {runs} QUALIFY run = min(run) OVER (PARTITION BY grid))
JOIN clusters USING (run)
LEFT JOIN preposition_scores USING (run, cluster)
WHERE x IS NOT NULL
GROUP BY ALL ORDER BY k, grid, y, x;

-- name: sweep
-- The name of a series includes the settings in which the runs differ. Of several grids with k units, the best is shown.
WITH sweep_runs AS (
    SELECT run, concat_ws(
        ', ',
        CASE WHEN count(DISTINCT features) OVER () > 1 THEN features END,
        CASE WHEN count(DISTINCT weighting) OVER (PARTITION BY method) > 1 THEN weighting END,
        CASE WHEN count(DISTINCT parameters) OVER (PARTITION BY method) > 1 THEN parameters::VARCHAR END,
        CASE WHEN count(DISTINCT seed) OVER (PARTITION BY method) > 1 THEN 'seed ' || seed END
    ) AS settings
    FROM {runs}
)
SELECT
    concat_ws(', ', concat_ws('/', method, nullif(softening, 'membership')), nullif(settings, '')) AS approach,
    k, bcubed_f, random_hard, random_soft, frequency
FROM best_thresholds JOIN sweep_runs USING (run)
WHERE gold = {gold}
QUALIFY row_number() OVER (PARTITION BY approach, k ORDER BY bcubed_f DESC, run) = 1
ORDER BY approach, k;

-- name: singletons
SELECT k, grid, singletons, polysemous, expected
FROM polysemous_singletons SEMI JOIN current_runs({corpora}, 'polysemy') USING (run)
WHERE gold = {gold} ORDER BY k, grid;

-- name: silhouettes
SELECT k, grid, tau
FROM silhouette_ambiguity SEMI JOIN current_runs({corpora}, 'polysemy') USING (run)
WHERE gold = {gold} ORDER BY k, grid;

-- name: soft_evaluation
SELECT softening, k, grid, homogeneity, completeness, fuzzy_v, coverage, fuzzy_v_coverage, value AS frequency_alone
FROM soft_evaluation SEMI JOIN current_runs({corpora}, 'polysemy') USING (run)
JOIN (FROM baselines WHERE baseline = 'frequency' AND measure = 'fuzzy_v') USING (run, softening, threshold, gold)
WHERE gold = {gold} AND softening IN ('centroid', 'preposition') AND round(threshold, 2) = 0.7
ORDER BY softening, k, grid;

-- name: membership_ambiguity
SELECT softening, k, round(threshold, 2) AS threshold, tau, frequency_tau
FROM membership_ambiguity SEMI JOIN current_runs({corpora}, 'polysemy') USING (run)
WHERE gold = {gold} AND grid = k || 'x1' AND round(threshold, 2) IN (0.6, 0.7, 0.8, 0.9)
    AND softening IN ('centroid', 'preposition')
ORDER BY softening, threshold, k;

-- name: approaches
-- Beside the study's methods, the figure shows each further method that was fitted for several k on the same rows.
-- Of such a method it takes the most recently requested runs, and of those the best for each k.
WITH study_runs AS (FROM current_runs({corpora}, 'classification') WHERE features = 'nouns-dep'),
further_runs AS (
    SELECT run, method, k
    FROM runs JOIN (SELECT run, recency FROM internal.run_records) USING (run)
    WHERE corpora = {corpora} AND NOT stale AND features = 'nouns-dep' AND study <> 'polysemy'
        AND method NOT IN (SELECT method FROM study_runs) AND prepositions IN (SELECT prepositions FROM study_runs)
    QUALIFY recency = max(recency) OVER (PARTITION BY method)
)
SELECT method || if(softening = 'membership', '', '/' || softening) AS approach, k, bcubed_f,
    random_hard, random_soft, frequency
FROM best_thresholds
WHERE gold = {gold} AND run IN (
    SELECT run FROM study_runs
    UNION ALL
    SELECT run FROM further_runs QUALIFY min(k) OVER (PARTITION BY method) < max(k) OVER (PARTITION BY method)
)
QUALIFY row_number() OVER (PARTITION BY approach, k ORDER BY bcubed_f DESC, run) = 1
ORDER BY approach, k;

-- name: feature_sets
SELECT features, k, bcubed_f, random_hard, random_soft, frequency
FROM best_thresholds SEMI JOIN current_runs({corpora}, 'classification') USING (run)
WHERE gold = {gold} AND method = 'nmf' ORDER BY features, k;

-- name: predicted_senses
WITH best_setting AS (
    FROM best_thresholds SEMI JOIN current_runs({corpora}, 'classification') USING (run)
    WHERE gold = {gold} AND method = 'nmf' AND features = 'nouns-dep'
    ORDER BY bcubed_f DESC, run LIMIT 1
)
SELECT preposition, gold_senses, predicted_senses, k, threshold
FROM predicted_senses JOIN best_setting USING (run, softening, threshold, gold)
ORDER BY gold_senses DESC, predicted_senses DESC, preposition;
