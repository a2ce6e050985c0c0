-- The figures from which the reliability of a run of classify or tag is assessed.

-- name: class_stabilities
SELECT stability FROM internal.run_classes WHERE run = $run;

-- name: preposition_agreements
SELECT frequency, agreement FROM internal.run_prepositions WHERE run = $run;

-- name: tag_accuracy
-- Return the accuracy on the largest label set.
SELECT label_set, value, baseline, occurrences
FROM label_scores
WHERE run = $run AND measure = 'accuracy' AND value IS NOT NULL
ORDER BY occurrences DESC, label_set
LIMIT 1;

-- name: tag_run
SELECT language, model, method_version, label_set, has_bundled_inventory
FROM internal.describe_tag_runs() JOIN internal.run_records USING (run) WHERE run = $run;
