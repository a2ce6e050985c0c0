-- Distributions and corrections that frequencies and comparisons need and that DuckDB lacks.

-- Returns the probability that χ² with one degree of freedom exceeds x, which is erfc(√(x / 2)). It is evaluated by its
-- power series for x < 8, and by its continued fraction otherwise.
CREATE OR REPLACE MACRO internal.compute_chi_square_p_value(x) AS CASE
    WHEN x < 8 THEN 1 - sqrt(2 * x / pi()) * exp(-x / 2)
        * list_reduce(range(40, 0, -1)::DOUBLE[], lambda remainder, k: 1 + remainder * x / (2 * k + 1), 1::DOUBLE)
    ELSE sqrt(2 / pi()) * exp(-x / 2)
        / list_reduce(range(40, 0, -1)::DOUBLE[], lambda remainder, k: sqrt(x) + k / remainder, sqrt(x))
END;

-- Returns the 97.5% quantile of Student's t with df degrees of freedom, which may be fractional, or NULL if df < 1.
-- The polynomial in 1 / df is a least-squares fit to the quantile's logarithm, with a relative error below 0.00004.
CREATE OR REPLACE MACRO internal.compute_t_critical_value(df) AS CASE WHEN df >= 1 THEN
    1.959964e0 * exp((1.210285e0 + (0.706489e0 + (0.171856e0 + (0.103525e0 / df - 0.322956e0) / df) / df) / df) / df)
END;

-- Returns the two-sided p-value of t under Student's distribution with df degrees of freedom, which may be fractional.
-- It is the regularized incomplete beta function I_x(df / 2, 1 / 2) at x = df / (df + t²), evaluated by the power series
-- of its complement for t² < 4, and by its continued fraction otherwise.
CREATE OR REPLACE MACRO internal.compute_t_p_value(t, df) AS list_transform(
    -- The lambda binds the arguments to names, so that their expressions are planned and evaluated once.
    [{'t2': t::DOUBLE ^ 2, 'a': CASE WHEN df > 1e7 THEN 1e7 ELSE df END / 2}],
    lambda args: (args.t2 < 4)::INTEGER
        + exp(lgamma(args.a + 0.5) - lgamma(args.a) - args.a * ln(1 + args.t2 / (2 * args.a)))
        * sqrt(args.t2 / (2 * args.a + args.t2) / pi())
        * CASE
            WHEN args.t2 < 4 THEN -2 * list_reduce(
                range(59, -1, -1)::DOUBLE[],
                lambda remainder, k: 1 + remainder * (args.a + 0.5 + k) / (1.5 + k) * args.t2 / (2 * args.a + args.t2),
                1::DOUBLE
            )
            ELSE 1 / args.a / list_reduce(
                range(60, 0, -1)::DOUBLE[],
                lambda remainder, k: 1 + 2 * args.a / (2 * args.a + args.t2) / ((args.a + k - 1) * (args.a + k) * remainder)
                    * CASE WHEN k % 2 = 0 THEN k * (1 - k) / 4 ELSE -(args.a + k / 2 - 0.5) * (args.a + k / 2) END,
                1::DOUBLE
            )
        END
)[1];

-- Returns Welch and Satterthwaite's degrees of freedom for the sum of two independent variance estimates.
CREATE OR REPLACE MACRO internal.combine_degrees_of_freedom(variance_a, df_a, variance_b, df_b) AS
    (variance_a + variance_b) ^ 2 / nullif(variance_a ^ 2 / df_a + variance_b ^ 2 / df_b, 0);

-- Returns a bound of Wilson's score interval for a share in a sample of size n. A negative quantile gives the lower
-- bound, and a NULL quantile gives NULL.
CREATE OR REPLACE MACRO internal.compute_wilson_bound(share, n, quantile) AS CASE WHEN quantile IS NOT NULL THEN least(greatest(
    (share + quantile ^ 2 / (2 * n) + quantile * sqrt(greatest(share * (1 - share), 0) / n + (quantile / (2 * n)) ^ 2))
    / (1 + quantile ^ 2 / n), 0), 1) END;

-- Applies Holm's correction for multiple tests.
-- Input: `source` has the column p.
-- Result: the columns of `source`, and adjusted_p.
CREATE OR REPLACE MACRO internal.apply_holm_correction(source) AS TABLE
SELECT * EXCLUDE (scaled_p), CASE WHEN p IS NOT NULL THEN least(max(scaled_p) OVER (ORDER BY p), 1) END AS adjusted_p
FROM (SELECT *, p * (count(p) OVER () + 1 - rank() OVER (ORDER BY p)) AS scaled_p FROM query_table(source));
