-- 2013: singletons
SELECT
    k BETWEEN 14 AND 26 AS middle_k, count(*) AS maps, count(*) FILTER (polysemous > expected) AS above_chance,
    count(*) FILTER (polysemous > expected AND p_value < 0.1) AS significant,
    sum(polysemous) / sum(singletons) AS polysemous, sum(expected) / sum(singletons) AS by_chance
FROM polysemous_singletons WHERE study = 'polysemy' AND gold = 'de-coarse' GROUP BY ROLLUP (middle_k);

-- 2013: silhouettes
SELECT count(*) FILTER (tau < 0) AS negative, min(tau), median(tau)
FROM silhouette_ambiguity WHERE study = 'polysemy' AND gold = 'de-coarse';

-- 2013: fuzzy V at t = 0.7
SELECT softening, max(fuzzy_v), arg_max(grid, fuzzy_v), max(fuzzy_v_coverage), arg_max(k, fuzzy_v_coverage)
FROM soft_evaluation WHERE study = 'polysemy' AND gold = 'de-coarse' AND round(threshold, 2) = 0.7 GROUP BY ALL;

-- 2013: fuzzy V of frequency alone
SELECT DISTINCT value FROM baselines JOIN runs USING (run)
WHERE study = 'polysemy' AND gold = 'de-coarse' AND measure = 'fuzzy_v' AND baseline = 'frequency';

-- 2013: membership rates, from t = 0.6 to 0.9 on k × 1 grids
SELECT softening, threshold, avg(tau), max(tau)
FROM membership_ambiguity WHERE study = 'polysemy' AND gold = 'de-coarse' AND round(threshold, 2) IN (0.6, 0.7, 0.8, 0.9)
    AND grid LIKE '%x1' AND k BETWEEN 10 AND 30
GROUP BY ALL ORDER BY ALL;

-- Both: the best runs
SELECT measure, method, softening, features, k, value, cross_validated, partial_tau, shuffled, p_value, random_soft
FROM headlines
WHERE (study, gold, measure) IN (('polysemy', 'de-coarse', 'ambiguity_tau'), ('classification', 'de-fine', 'bcubed_f'))
ORDER BY measure, value DESC;

-- 2016: each approach over all k
SELECT
    method, softening, features, count(*) FILTER (bcubed_f > random_soft) AS above_soft_baseline,
    max(bcubed_f) FILTER (k BETWEEN 15 AND 19) AS best_for_k_15_to_19
FROM best_thresholds WHERE study = 'classification' AND gold = 'de-fine' GROUP BY ALL ORDER BY ALL;

-- 2016: the senses that the best NMF predicts
SELECT gold_senses > 1 AS polysemous, sign(predicted_senses - gold_senses) AS excess, count(*)
FROM predicted_senses JOIN headlines USING (run, softening, threshold, gold)
WHERE gold = 'de-fine' AND method = 'nmf' AND features = 'nouns-dep' AND measure = 'bcubed_f'
GROUP BY ALL ORDER BY ALL;

-- 2016: ambiguity and cluster sizes of the best runs
SELECT method, softening, ambiguity_rate, ambiguous_share, min(size), max(size)
FROM headlines JOIN ambiguity_rates USING (run, softening, threshold) JOIN cluster_sizes USING (run, softening, threshold)
WHERE study = 'classification' AND gold = 'de-fine' AND features = 'nouns-dep' AND measure = 'bcubed_f'
GROUP BY ALL ORDER BY ALL;

-- 2016: the clusters of NMF at k = 32
SELECT members, class, shared FROM best_thresholds JOIN cluster_matches USING (run, softening, threshold, gold)
WHERE gold = 'de-fine' AND method = 'nmf' AND features = 'nouns-dep' AND k = 32 AND size >= 5;
