-- Marginal totals and association measures. Totals are DOUBLE, because their products overflow integers.

-- Sums counts along one dimension of each contingency table. There is one such table for each corpus and relation.
-- Input: `counts` has the columns corpus, relation and count, and the column that `dimension` names. `is_selected` is
-- a condition on its columns.
-- Result: one row for each corpus, relation and value of the dimension, with
--   marginal        the sum of its counts
--   total           the sum of the marginals of the contingency table
--   smoothed_total  the sum of those marginals to the power `smoothing`
--   selected_cells  the number of its rows that satisfy `is_selected`
--   selected_count  the sum of their counts
-- DuckDB computes only the columns that the caller reads.
CREATE OR REPLACE MACRO internal.compute_marginals(counts, dimension, smoothing := 0.75, is_selected := true) AS TABLE
SELECT
    * EXCLUDE (count_sum),
    count_sum::DOUBLE AS marginal,
    (sum(count_sum) OVER (PARTITION BY corpus, relation))::DOUBLE AS total,
    -- A plain sum depends on the order in which threads add, which can change the classes of a seeded classify.
    fsum(count_sum ^ smoothing) OVER (PARTITION BY corpus, relation) AS smoothed_total
FROM (
    SELECT
        corpus, relation, COLUMNS([dimension]), sum(count) AS count_sum,
        sum(is_selected::INTEGER)::INTEGER AS selected_cells, sum(count * is_selected::INTEGER)::BIGINT AS selected_count
    FROM query_table(counts)
    GROUP BY ALL
);

-- Returns the pointwise mutual information of a cell, in bits. To smooth it, pass the column's marginal to the power of
-- the smoothing exponent as column_total, and the smoothed total as total.
CREATE OR REPLACE MACRO internal.compute_pmi(observed, row_total, column_total, total) AS
    log2(observed * total / (row_total * column_total));

-- Returns the pointwise mutual information of a cell, or 0 if that is negative.
CREATE OR REPLACE MACRO internal.compute_ppmi(observed, row_total, column_total, total) AS
    greatest(internal.compute_pmi(observed, row_total, column_total, total), 0);

-- Returns logDice, whose maximum is 14 and which does not depend on the size of the corpus.
CREATE OR REPLACE MACRO internal.compute_log_dice(observed, row_total, column_total) AS
    14 + log2(2 * observed / (row_total + column_total));

-- Returns one cell's term of G², taking 0 ln 0 as 0.
CREATE OR REPLACE MACRO internal.compute_likelihood_term(observed, row_total, column_total, total) AS
    CASE WHEN observed > 0 THEN observed * ln(observed * total / (row_total * column_total)) ELSE 0 END;

-- Returns G² of the 2 × 2 table of a cell, with a negative sign if the observed count is below the expected count.
CREATE OR REPLACE MACRO internal.compute_log_likelihood(observed, row_total, column_total, total) AS
    2 * sign(observed * total - row_total * column_total) * (
        internal.compute_likelihood_term(observed, row_total, column_total, total)
        + internal.compute_likelihood_term(row_total - observed, row_total, total - column_total, total)
        + internal.compute_likelihood_term(column_total - observed, total - row_total, column_total, total)
        + internal.compute_likelihood_term(total - row_total - column_total + observed, total - row_total, total - column_total, total)
    );

-- Computes every association measure of each cell.
-- Input: `source` has the columns count, preposition_total, feature_total, total and smoothed_total.
-- Result: the columns of `source` without the four totals, then the measures of the view associations.
CREATE OR REPLACE MACRO internal.compute_measures(source, smoothing := 0.75) AS TABLE
SELECT
    * EXCLUDE (preposition_total, feature_total, total, smoothed_total),
    preposition_total * feature_total / total AS expected,
    internal.compute_ppmi(count, preposition_total, feature_total, total) AS ppmi,
    internal.compute_ppmi(count, preposition_total, feature_total ^ smoothing, smoothed_total) AS smoothed_ppmi,
    count * internal.compute_pmi(count, preposition_total, feature_total, total) AS local_mi,
    internal.compute_log_likelihood(count, preposition_total, feature_total, total) AS log_likelihood,
    internal.compute_log_dice(count, preposition_total, feature_total) AS log_dice,
    (count - expected) / sqrt(count) AS t_score,
    count / preposition_total AS relative
FROM query_table(source);
