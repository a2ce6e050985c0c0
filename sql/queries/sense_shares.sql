-- The shares of senses for frequencies and compare. The placeholder `observations` is a query with the columns that
-- internal.estimate_sense_shares needs.

-- name: find_coverage_problem
FROM internal.find_coverage_problem($corpora, $prepositions::VARCHAR[], $column::VARCHAR, $run::INTEGER);

-- name: describe_runs
-- Describe the runs that give the column $column its values in $corpora.
WITH
    annotations AS (
        SELECT run, corpus, file, sentence, preposition FROM internal.read_tags($run::INTEGER) WHERE $column <> 'class'
    ),
    used_runs AS (
        SELECT DISTINCT run FROM internal.filter_by_corpus('annotations', $corpora)
        WHERE $prepositions::VARCHAR[] IS NULL OR preposition IN $prepositions::VARCHAR[]
        UNION
        SELECT coalesce($run::INTEGER, internal.get_current_classify_run()) WHERE $column = 'class'
    )
SELECT run, kind, coalesce(model, json_extract_string(parameters, '$.model')), label_set
FROM (SELECT run, kind, parameters FROM internal.run_records SEMI JOIN used_runs USING (run))
LEFT JOIN internal.describe_tag_runs() USING (run)
ORDER BY run;

-- name: describe_label_set
SELECT count(*), md5(string_agg(concat_ws(' ', key, label), ' ' ORDER BY key, label))[:12] FROM labels WHERE label_set = $name;

-- name: tag_shares
WITH sense_observations AS ({observations})
SELECT *, low AS texts_low, high AS texts_high, NULL::BIGINT AS labels, NULL::BIGINT AS labels_to_halve
FROM internal.estimate_sense_shares('sense_observations', {run}::INTEGER);

-- name: read_predictions
-- Return the observations that are in the sample of tag or among `drawn_keys`, which has token keys and preposition.
WITH
    sense_observations AS ({observations}),
    run_tags AS (FROM internal.read_tags({run}::INTEGER))
SELECT
    observation.preposition, group_name, text_id, corpus, file, sentence, position, item, predicted_sense,
    coalesce(observation.weight, 0)::DOUBLE AS weight
FROM sense_observations observation
LEFT JOIN internal.add_predicted_senses('run_tags') tag USING (corpus, file, sentence, position)
LEFT JOIN drawn_keys USING (corpus, file, sentence, position)
WHERE (observation.weight > 0 OR drawn_keys.preposition IS NOT NULL)
    AND observation.preposition IN (coalesce(tag.preposition, drawn_keys.preposition), '(all)');

-- name: correct_shares
-- Prediction-powered inference with power tuning (Angelopoulos et al. 2023): an item's share of the labels, plus a slope
-- times the difference between its shares of all predictions and of the predictions for the labelled rows.
-- sample_rows: population, text_id, prediction, label, tag_weight and label_weight. A weight is 0 outside its sample.
-- population_items: population, item, and uncovered_share, the part of the population that no label could come from.
-- The labels are a random sample of occurrences, so low and high, which are for the share in these texts, need no allowance
-- for clustering. texts_low, texts_high, variance and df have one, and so generalise to other texts.
WITH
    weighted_rows AS MATERIALIZED (
        SELECT
            population, text_id, prediction, label,
            label_weight / sum(label_weight) OVER population_window AS label_weight,
            CASE WHEN prediction IS NOT NULL AND tag_weight > 0 THEN
                tag_weight / sum(tag_weight) FILTER (prediction IS NOT NULL) OVER population_window
            ELSE 0 END AS tag_weight
        FROM sample_rows WINDOW population_window AS (PARTITION BY population)
    ),
    sample_sizes AS (
        SELECT
            population, count(*) FILTER (label_weight > 0) AS labels, 1 / sum(label_weight ^ 2) AS label_size,
            sum(tag_weight ^ 2) AS inverse_tag_size
        FROM weighted_rows GROUP BY population
    ),
    text_predictions AS (SELECT population, text_id, prediction AS item, sum(tag_weight) AS item_weight FROM weighted_rows GROUP BY ALL),
    predicted_shares AS (
        SELECT population, item, uncovered_share, coalesce(sum(item_weight), 0) AS predicted_share
        FROM population_items LEFT JOIN text_predictions USING (population, item) GROUP BY ALL
    ),
    -- A labelled row without a prediction gets the mean prediction, so only its label counts.
    indicators AS MATERIALIZED (
        SELECT
            population, item, text_id, label_weight, (label = item)::DOUBLE AS y,
            coalesce((prediction = item)::DOUBLE, predicted_share) AS f
        FROM weighted_rows JOIN predicted_shares USING (population) WHERE label_weight > 0
    ),
    regressions AS MATERIALIZED (
        SELECT
            population, item, sum(label_weight * y) AS mean_y, sum(label_weight * f) AS mean_f,
            sum(label_weight * f * f) - mean_f ^ 2 AS variance_f, sum(label_weight * y * f) - mean_y * mean_f AS covariance,
            CASE WHEN variance_f > 1e-12 THEN least(greatest(covariance / variance_f, 0), 1) ELSE 0 END AS slope
        FROM indicators GROUP BY population, item
    ),
    residuals AS MATERIALIZED (
        SELECT population, item, text_id, label_weight * (y - mean_y - slope * (f - mean_f)) AS residual
        FROM indicators JOIN regressions USING (population, item)
    ),
    point_estimates AS MATERIALIZED (
        SELECT *, round(raw_share / sum(raw_share) OVER (PARTITION BY population), 12) AS share
        FROM (
            SELECT *, greatest(mean_y + slope * (predicted_share - mean_f), 0) AS raw_share
            FROM regressions JOIN predicted_shares USING (population, item)
        )
    ),
    -- Each text's contribution to the error of the estimate, from both samples, is added to its expected count.
    text_weights AS (
        SELECT population, text_id, sum(tag_weight) AS text_tag_weight, sum(tag_weight + label_weight) AS x, 1e-12 AS squared_weights
        FROM weighted_rows GROUP BY population, text_id HAVING x > 0
    ),
    text_cells AS (
        SELECT
            population, item, text_id,
            share * x + sum(x) OVER (PARTITION BY population, item)
                * (coalesce(text_residual, 0) + slope * (coalesce(item_weight, 0) - predicted_share * text_tag_weight)) AS y
        FROM text_weights JOIN point_estimates USING (population)
        LEFT JOIN text_predictions USING (population, item, text_id)
        LEFT JOIN (SELECT population, item, text_id, sum(residual) AS text_residual FROM residuals GROUP BY ALL)
            USING (population, item, text_id)
    ),
    -- The term 2 / n² keeps the variance above 0 when the few labels of an item all agree with their predictions. The
    -- variance of independent rows is at most that of the labels alone.
    variances AS (
        SELECT
            population, item, share, labels, label_size, (uncovered_share / 2) ^ 2 AS gap_variance,
            squared_residuals * labels / greatest(labels - 2, 1) AS residual_variance,
            slope ^ 2 * predicted_share * (1 - predicted_share) * inverse_tag_size AS prediction_variance,
            least(residual_variance + 2 / label_size ^ 2 + prediction_variance, share * (1 - share) / label_size) AS row_variance
        FROM point_estimates JOIN sample_sizes USING (population)
        JOIN (SELECT population, item, sum(residual ^ 2) AS squared_residuals FROM residuals GROUP BY ALL) USING (population, item)
    ),
    text_shares AS (
        SELECT
            variances.*, df,
            CASE WHEN df IS NOT NULL THEN greatest(text_estimates.variance, row_variance + gap_variance) END AS variance,
            CASE WHEN row_variance > 0 THEN variances.share * (1 - variances.share) / row_variance ELSE label_size END AS sample_size
        FROM variances JOIN internal.estimate_shares('text_cells', 'text_weights') text_estimates USING (population, item)
    ),
    -- The finite population correction is at least one half, because the normal approximation fails for few unlabelled rows.
    corpus_shares AS (
        SELECT
            population, item, share, frequency, 1e9 AS df, greatest(1 - label_size / frequency, 0.5) AS population_correction,
            row_variance * population_correction + gap_variance AS variance, sample_size / population_correction AS sample_size
        FROM text_shares JOIN (SELECT population, sum(tag_weight) AS frequency FROM sample_rows GROUP BY population) USING (population)
    )
FROM (SELECT * RENAME (low AS texts_low, high AS texts_high) FROM internal.add_share_interval('text_shares'))
JOIN (SELECT population, item, frequency, population_correction, low, high FROM internal.add_share_interval('corpus_shares'))
    USING (population, item);

-- name: merge_corrections
-- Replace the rows of `tag_estimates` by those of `corrections`, which has the result of correct_shares, for the rows of
-- `populations` (population, preposition, group_name). To halve the width, the variance must fall to a quarter, with the
-- present tags or with the labels alone. At a share of 0 or 1, the width is about 4 / (n + 4) for n labels.
WITH
    corrected_rows AS (FROM corrections JOIN populations USING (population)),
    untagged_items AS (
        SELECT
            preposition, group_name, item, 0 AS count, total, 0 AS sum_y, texts, 0::DOUBLE AS share,
            CASE WHEN tag_df IS NOT NULL THEN 0 END AS variance, tag_sample_size AS sample_size, tag_df AS df
        FROM (SELECT preposition, group_name, item FROM corrected_rows ANTI JOIN tag_estimates USING (preposition, group_name, item))
        JOIN (SELECT DISTINCT ON (preposition, group_name) * EXCLUDE (item) FROM tag_estimates) USING (preposition, group_name)
    ),
    tag_rows AS (
        SELECT preposition, group_name, item, count, total, sum_y, texts, dispersion, COLUMNS('^tag_') FROM tag_estimates
        UNION ALL BY NAME
        SELECT * RENAME (
            share AS tag_share, variance AS tag_variance, sample_size AS tag_sample_size, df AS tag_df, low AS tag_low, high AS tag_high
        )
        FROM internal.add_share_interval('untagged_items')
    ),
    targets AS (
        SELECT
            *,
            row_variance * population_correction / 4 AS target_variance,
            target_variance - prediction_variance AS target_residual,
            residual_variance * label_size AS unit_residual,
            -- This is the number of labels that an infinite corpus would need.
            CASE WHEN row_variance = 0 THEN 2 * label_size / population_correction + 4 ELSE least(
                share * (1 - share) / target_variance,
                CASE WHEN target_residual > 0 THEN (unit_residual + sqrt(unit_residual ^ 2 + 8 * target_residual)) / (2 * target_residual) END
            ) END AS required_size
        FROM tag_rows JOIN corrected_rows USING (preposition, group_name, item)
    )
FROM tag_estimates ANTI JOIN corrected_rows USING (preposition, group_name)
UNION ALL BY NAME
SELECT
    preposition, group_name, item, count, total, sum_y, texts, dispersion, COLUMNS('^tag_'),
    'corrected' AS estimator, share, variance, sample_size, df, low, high, texts_low, texts_high, labels,
    ceil(labels / label_size * greatest(required_size / (1 + required_size / frequency), required_size / 2) - labels)::BIGINT
        AS labels_to_halve
FROM targets;
