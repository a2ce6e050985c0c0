"""The interval of a share and the test of two shares, checked against SciPy and statsmodels."""

import duckdb
import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats
from support.estimation import estimate_share
from support.paths import TESTS


@pytest.fixture(scope="module")
def connection():
    """An in-memory database with the statistical macros, which read no table of a store."""
    with duckdb.connect() as connection:
        connection.execute("CREATE SCHEMA internal")
        for name in ("05_statistics", "06_estimation"):
            connection.execute((TESTS.parent / "sql" / "internal" / f"{name}.sql").read_text())
        yield connection


def estimate_shares(connection, populations):
    """Return the estimates for `populations`, which maps each name to the arrays y and x of its texts."""
    rows = [
        (name, text_id, int(y), int(x))
        for name, texts in populations.items()
        for text_id, (y, x) in enumerate(zip(*texts, strict=True))
    ]
    connection.register("counts", pl.DataFrame(rows, ["population", "text_id", "y", "x"], orient="row"))
    return connection.sql("""
        WITH
            cells AS (SELECT population, 'item' AS item, text_id, y FROM counts WHERE y > 0 OR text_id = 0),
            texts AS (SELECT population, text_id, x, x AS squared_weights FROM counts)
        FROM internal.estimate_shares('cells', 'texts') ORDER BY population
    """).pl()


def compare_shares(connection, side_a, side_b):
    estimates = estimate_shares(connection, {"a": side_a, "b": side_b}).select("share", "variance", "sample_size", "df")
    pair = {f"{name}_{side}": estimates[name][index] for name in estimates.columns for index, side in enumerate("ab")}
    connection.register("pairs", pl.DataFrame([pair]).cast(pl.Float64))
    return connection.sql("FROM internal.compare_shares('pairs')").pl().row(0, named=True)


def test_chi_square_p_value_equals_scipy(connection):
    statistics = [0, 1e-6, 0.5, 3.84, 7.999, 8, 12, 50, 700]
    query = "SELECT internal.compute_chi_square_p_value(x) FROM unnest(?::DOUBLE[]) arguments(x)"
    p_values = [p for (p,) in connection.execute(query, [statistics]).fetchall()]
    assert p_values == pytest.approx(stats.chi2.sf(statistics, 1), rel=1e-8, abs=0)


def test_t_distribution_equals_scipy(connection):
    query = """
        SELECT t, df, internal.compute_t_p_value(t, df), internal.compute_t_critical_value(df)
        FROM unnest(?::DOUBLE[]) statistics(t), unnest(?::DOUBLE[]) degrees(df)
    """
    parameters = [[0, 0.3, -1.5, 1.999, 2, 2.6, 5, 30], [1, 1.3, 2, 2.7, 5, 11.5, 47, 5000, 1e6]]
    t, df, p_values, critical_values = np.array(connection.execute(query, parameters).fetchall()).T
    assert p_values == pytest.approx(2 * stats.t.sf(abs(t), df), rel=1e-5, abs=0)
    assert critical_values == pytest.approx(stats.t.ppf(0.975, df), rel=1e-4)


def test_estimates_equal_the_explicit_jackknife(connection):
    generator = np.random.default_rng(0)
    populations = {}
    for index in range(40):
        sizes = generator.integers(1, 500, generator.integers(2, 30))
        populations[index] = (generator.binomial(sizes, generator.beta(0.2 + index, 20, len(sizes))), sizes)
    populations[40] = (np.zeros(4), np.array([5, 10, 20, 40]))
    for row in estimate_shares(connection, populations).iter_rows(named=True):
        expected = estimate_share(*populations[row["population"]])
        assert {name: row[name] for name in expected} == pytest.approx(expected, rel=2e-4, abs=1e-12)


def test_variance_equals_hc3_of_weighted_least_squares(connection):
    counts, sizes = np.array([3, 40, 9, 150, 0]), np.array([100, 250, 400, 900, 30])
    fit = sm.WLS(counts / sizes, np.ones(len(sizes)), weights=sizes).fit(cov_type="HC3")
    [row] = estimate_shares(connection, {"a": (counts, sizes)}).iter_rows(named=True)
    assert (row["share"], row["variance"]) == pytest.approx((fit.params[0], fit.bse[0] ** 2))


def test_single_text_has_no_interval_and_no_test(connection):
    single_text = ([5], [50])
    assert estimate_shares(connection, {"a": single_text}).select("share", "low", "high").row(0) == (0.1, None, None)
    result = compare_shares(connection, single_text, ([2, 8], [100, 100]))
    assert (result["log_ratio"], result["low"], result["high"], result["p"]) == (1, None, None, None)


def test_equal_texts_give_welchs_test_with_small_sample_corrections(connection):
    counts_a, counts_b, sizes = np.array([300, 420, 510, 380, 640]), np.array([150, 260, 90, 310, 200]), [5000] * 5
    result = compare_shares(connection, (counts_a, sizes), (counts_b, sizes))
    welch = stats.ttest_ind(counts_a, counts_b, equal_var=False)
    jackknife_factor = np.sqrt(5 / 4)
    df = welch.df * (5 * 2 / 3) / 4  # Each side has 2/3 × 5 degrees of freedom instead of 4.
    assert result["p"] == pytest.approx(2 * stats.t.sf(welch.statistic / jackknife_factor, df), rel=1e-5)

    standard_error = jackknife_factor * np.hypot(*(stats.sem(side) / side.mean() for side in (counts_a, counts_b)))
    bounds = stats.t.interval(0.95, df, np.log(counts_a.sum() / counts_b.sum()), standard_error)
    assert (result["low"], result["high"]) == pytest.approx(np.array(bounds) / np.log(2), rel=1e-4)


def test_few_similar_texts_are_judged_by_the_variation_of_the_other_side(connection):
    counts_a, counts_b = np.array([700, 701, 702]), np.tile([100, 300, 500, 700, 900], 9)
    result = compare_shares(connection, (counts_a, [100_000] * 3), (counts_b, [100_000] * 45))
    assert stats.ttest_ind(counts_a, counts_b, equal_var=False).pvalue < 1e-4
    assert result["p"] >= stats.ttest_ind(counts_a, counts_b).pvalue
    assert result["low"] < 0 < result["high"]


@pytest.mark.parametrize(("counts", "is_significant"), [([40] + [0] * 19, False), ([2] * 20, True)])
def test_absence_is_significant_only_against_many_texts(connection, counts, is_significant):
    result = compare_shares(connection, (counts, [1000] * 20), ([0] * 20, [1000] * 20))
    assert result["log_ratio"] == pytest.approx(np.log2(40 / 0.5))
    assert (result["p"] < 0.05, result["low"] > 0) == (is_significant, is_significant)


def test_shares_of_one_leave_the_log_ratio_uncertain(connection):
    result = compare_shares(connection, ([1, 1], [1, 1]), ([3, 4], [3, 4]))
    assert (result["log_ratio"], result["p"]) == (0, 1)
    assert result["low"] < -1
