-- The runs that `compare_runs` selects from.

-- name: run_records
-- Return every run, the most recently requested first.
SELECT
    run_records.*, stale,
    (SELECT list(DISTINCT softening ORDER BY softening) FROM cuts WHERE cuts.run = run_records.run) AS softenings,
    (SELECT coalesce(list(gold), []) FROM scorings WHERE scorings.run = run_records.run) AS gold_standards
FROM internal.run_records JOIN (SELECT run, stale FROM runs) USING (run)
ORDER BY recency DESC, run DESC;

-- name: scores_and_baselines
SELECT gold, max(value) AS value, max(strongest_baseline) AS baseline, max(p_value) AS shuffle_p_value
FROM headlines
WHERE run = $run AND measure = 'bcubed_f'
GROUP BY gold
ORDER BY gold;
