-- The interval of a share and the test of two shares. Occurrences cluster in texts, so both are based on the variation
-- between texts. A population is the denominator of a share, and an item is its numerator. The columns population, item
-- and text_id may have any type. benchmarks/intervals.py measures the error rates.

-- source: rows with share, variance, sample_size and df.
-- Returns its columns, and low and high: Wilson's interval with Student's t. Its sample size is that of an independent
-- sample with this variance, but at most sample_size.
CREATE OR REPLACE MACRO internal.add_share_interval(source) AS TABLE
SELECT
    * EXCLUDE (effective_size, quantile),
    internal.compute_wilson_bound(share, effective_size, -quantile) AS low,
    internal.compute_wilson_bound(share, effective_size, quantile) AS high
FROM (
    SELECT
        *, internal.compute_t_critical_value(df) AS quantile,
        least(sample_size, CASE WHEN variance > 0 AND share > 0 AND share < 1 THEN share * (1 - share) / variance END) AS effective_size
    FROM query_table(source)
);

-- Estimates the share sum(y) / sum(x) of each item in its population.
-- items: rows with population, item and y, which are summed for each item. A row with y = 0 reports an absent item.
-- cells: population, item, y, and its text's x and population_x, with at most one row for each item and text. They can
--   also serve as `items`. Each parameter is read once, so that a caller can avoid holding the cells in memory.
-- text_totals: a row for each text, with population, x (the sum of its weights), population_x (that of all texts) and
--   squared_weights (x if all weights are 1).
-- The optional columns count in `items`, and total and undecided in `text_totals`, are returned as sum_count, sum_total and
-- sum_undecided.
-- Returns population, item, sum_y, sum_x, share, low, high, and:
--   variance     the jackknife over texts (CR3), but at least the binomial variance
--   df           two thirds of the effective number of texts, but at least 2 and at most texts - 1; NULL for a single text.
--                The effective number is Satterthwaite's if a text's variance grows with x ^ 1.5, halfway between
--                independent occurrences (x) and identical ones (x ^ 2). The factor is 2 / (kurtosis - 1) for a kurtosis
--                of 4, because the rates of texts have heavier tails than a normal distribution.
--   texts        the number of texts with x > 0
--   sample_size  Kish's sample size, which is sum_x if all weights are 1
--   dispersion   Gries's DP over the texts
CREATE OR REPLACE MACRO internal.estimate_sized_shares(items, cells, text_totals) AS TABLE
WITH
    -- Leaving out a text changes the share by (y - share * x) / (population_x - x).
    population_sums AS (
        SELECT
            population, sum(COLUMNS('^(x|squared_weights|total|undecided)$')) AS "sum_\0", count(nullif(x, 0)) AS texts,
            sum((x / nullif(population_x - x, 0)) ^ 2) AS sum_xx, sum(x * sqrt(x)) ^ 2 / sum(x::DOUBLE * x * x) AS effective_texts
        FROM query_table(text_totals) GROUP BY population
    ),
    -- Grouping and joining on one integer is much faster than on population and item.
    item_totals AS (
        SELECT item_key, first(population) AS population, first(item) AS item, sum(COLUMNS('^(y|count)$')) AS "sum_\0"
        FROM (SELECT *, hash(population, item) AS item_key FROM query_table(items)) GROUP BY item_key
    ),
    -- The lists give this an estimate of one row, so that DuckDB builds the join's hash table on it.
    item_counts AS (SELECT unnest(list(item_key)) AS item_key, unnest(list(sum_y)) AS sum_y FROM item_totals),
    -- The weight of a single text is infinite, but then no variance is reported.
    item_moments AS (
        SELECT
            item_key, sum(jackknife_weight * y * y) AS sum_yy, sum(jackknife_weight * x * y) AS sum_xy,
            sum(CASE WHEN observed < expected THEN observed ELSE expected END) AS overlap  -- least takes three times as long
        FROM (
            SELECT
                item_key, y, x, y * population_x AS observed, x * sum_y AS expected,
                1 / ((population_x - x) * (population_x - x)) AS jackknife_weight
            FROM query_table(cells) JOIN item_counts ON item_key = hash(population, item)
        )
        GROUP BY item_key
    ),
    item_sums AS (SELECT * EXCLUDE (item_key) FROM item_totals LEFT JOIN item_moments USING (item_key)),
    share_estimates AS (
        SELECT
            * EXCLUDE (sum_xx, sum_xy, sum_yy, sum_squared_weights, effective_texts, overlap),
            -- Rounding to FLOAT makes the results independent of the order in which the sums were added.
            CASE WHEN texts > 1 THEN greatest(
                coalesce(sum_yy - 2 * share * sum_xy, 0) + share * share * sum_xx, share * (1 - share) / sample_size
            )::FLOAT::DOUBLE END AS variance,
            CASE WHEN texts > 1 THEN least(greatest(effective_texts * 2 / 3, 2), texts - 1)::FLOAT::DOUBLE END AS df,
            CASE WHEN sum_y > 0 THEN abs(round(1 - overlap / sum_y / sum_x, 10)) END AS dispersion
        FROM (
            SELECT *, sum_y / nullif(sum_x, 0) AS share, sum_x ^ 2 / nullif(sum_squared_weights, 0) AS sample_size
            FROM item_sums JOIN population_sums USING (population)
        )
    )
FROM internal.add_share_interval('share_estimates');

-- Returns estimate_sized_shares for `cells` and `text_totals` that have text_id instead of population_x, and in `cells`
-- instead of x. A cell with y = 0 may have the text_id NULL.
CREATE OR REPLACE MACRO internal.estimate_shares(cells, text_totals) AS TABLE
WITH
    sized_texts AS (SELECT *, sum(x::DOUBLE) OVER (PARTITION BY population) AS population_x FROM query_table(text_totals)),
    sized_cells AS (
        FROM (SELECT COLUMNS('^(population|item|text_id|y|count)$') FROM query_table(cells))
        LEFT JOIN (SELECT population, text_id, x, population_x FROM sized_texts) USING (population, text_id)
    )
FROM internal.estimate_sized_shares('sized_cells', 'sized_cells', 'sized_texts');

-- Compares two independent shares.
-- pairs: share_a, variance_a, sample_size_a and df_a as from estimate_shares, and the same for b.
-- Returns its columns, and:
--   log_ratio  log2(share_a / share_b), with 0.5 for a count of 0
--   p          the larger p-value of two t-tests of the difference. Welch's test fails if a side's few texts happen to be
--              alike, and the test with a pooled variance fails if they include an outlier, so both must reject.
--   low, high  the delta method's interval for log_ratio, widened to include 0 unless p < 0.05
-- low, high and p are NULL if a variance or a df is.
CREATE OR REPLACE MACRO internal.compare_shares(pairs) AS TABLE
WITH
    pair_moments AS (
        SELECT
            pair, share_a, share_b, df_a, df_b, sample_size_a::DOUBLE AS n_a, sample_size_b::DOUBLE AS n_b,
            -- The variance of a share of 1 is rounding error, which would make the degrees of freedom vary between runs.
            pair.variance_a * (round(share_a, 12) < 1)::INTEGER AS variance_a,
            pair.variance_b * (round(share_b, 12) < 1)::INTEGER AS variance_b,
            (share_a * n_a + share_b * n_b) / (n_a + n_b) AS pooled_share,
            CASE WHEN share_a > 0 THEN share_a ELSE 0.5 / n_a END AS nonzero_a,
            CASE WHEN share_b > 0 THEN share_b ELSE 0.5 / n_b END AS nonzero_b
        FROM query_table(pairs) pair
    ),
    pair_variances AS (
        SELECT
            *, log2(nonzero_a / nonzero_b) AS log_ratio,
            greatest(variance_a, pooled_share * (1 - pooled_share) / n_a) AS null_variance_a,
            greatest(variance_b, pooled_share * (1 - pooled_share) / n_b) AS null_variance_b,
            -- A share of 0 or 1 has the binomial variance of half an occurrence more or less.
            greatest(variance_a, nonzero_a * greatest(1 - nonzero_a, 0.5 / n_a) / n_a) / nonzero_a ^ 2
                + greatest(variance_b, nonzero_b * greatest(1 - nonzero_b, 0.5 / n_b) / n_b) / nonzero_b ^ 2 AS log_variance,
            -- The sides share either a design effect or a variance between texts. These agree if their texts have similar
            -- sizes. Otherwise one of them is far too large. The degrees of freedom stand for the numbers of texts.
            least(
                (df_a * variance_a * n_a + df_b * variance_b * n_b) / (df_a + df_b) * (1 / n_a + 1 / n_b),
                pooled_share * (1 - pooled_share) * (1 / n_a + 1 / n_b) + (
                    df_a ^ 2 * greatest(variance_a - share_a * (1 - share_a) / n_a, 0)
                    + df_b ^ 2 * greatest(variance_b - share_b * (1 - share_b) / n_b, 0)
                ) / (df_a + df_b) * (1 / df_a + 1 / df_b)
            ) AS pooled_variance
        FROM pair_moments
    ),
    pair_statistics AS (
        SELECT
            pair, log_ratio, log_variance, df_a + df_b AS pooled_df,
            CASE WHEN share_a = share_b THEN 0 ELSE abs(share_a - share_b) / sqrt(null_variance_a + null_variance_b) END AS welch_t,
            -- Without any variance, only Welch's test applies.
            CASE WHEN share_a = share_b THEN 0 ELSE abs(share_a - share_b) / sqrt(nullif(pooled_variance, 0)) END AS pooled_t,
            -- A variance that is small by chance must not raise the degrees of freedom above those of the design.
            CASE WHEN variance_a + variance_b IS NOT NULL THEN least(
                internal.combine_degrees_of_freedom(null_variance_a, df_a, null_variance_b, df_b),
                internal.combine_degrees_of_freedom(1 / n_a, df_a, 1 / n_b, df_b)
            ) END AS welch_df
        FROM pair_variances
    ),
    pair_tests AS (
        SELECT
            *, internal.compute_t_critical_value(greatest(welch_df, 1)) AS quantile,
            CASE WHEN welch_df IS NOT NULL THEN
                greatest(internal.compute_t_p_value(welch_t, welch_df), internal.compute_t_p_value(pooled_t, pooled_df))
            END AS p
        FROM pair_statistics
    ),
    pair_margins AS (
        SELECT pair, log_ratio, p, CASE WHEN p IS NOT NULL THEN greatest(
            quantile * sqrt(log_variance) / ln(2),
            -- This is Miettinen's test-based margin.
            CASE WHEN p >= 0.05 AND welch_t > 0 THEN
                abs(log_ratio) * greatest(quantile / welch_t, internal.compute_t_critical_value(pooled_df) / pooled_t)
            END
        ) END AS margin
        FROM pair_tests
    )
SELECT pair.*, log_ratio, log_ratio - margin AS low, log_ratio + margin AS high, p FROM pair_margins;
