"""The paired test of two clusterings, against the jackknife's definition and by simulation."""

import importlib

import numpy as np
import pytest
from scipy import stats
from support.paths import ROOT

from prepdb.evaluation import MEASURES, run_paired_test

BCUBED_F = MEASURES["bcubed_f"]


@pytest.fixture(scope="module")
def simulation():
    """The module benchmarks/comparison.py."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "benchmarks")
        return importlib.import_module("comparison")


@pytest.fixture(scope="module")
def gold(simulation):
    return simulation.read_gold("de-fine")


def test_coverage_is_a_mean_so_its_test_is_the_paired_t_test(gold):
    is_covered = np.random.default_rng(0).random((2, len(gold))) < [[0.8], [0.5]]
    batches_a, batches_b = ([values[None, :, None]] for values in is_covered)
    result = run_paired_test(MEASURES["coverage"], batches_a, batches_b, gold)
    expected = stats.ttest_rel(*is_covered.astype(float))
    assert result.p == pytest.approx(expected.pvalue)
    assert (result.low, result.high) == pytest.approx(tuple(expected.confidence_interval()))


@pytest.mark.parametrize("name", MEASURES)
def test_single_candidates_keep_their_scores_and_swapping_negates(simulation, gold, name):
    batch_a, batch_b = simulation.draw_copy_pair(gold, np.random.default_rng(1))
    frequencies = np.arange(len(gold))
    result = run_paired_test(MEASURES[name], [batch_a], [batch_b], gold, frequencies=frequencies)
    swapped = run_paired_test(MEASURES[name], [batch_b], [batch_a], gold, frequencies=frequencies)
    assert (swapped.difference, swapped.low, swapped.p) == pytest.approx((-result.difference, -result.high, result.p))
    assert (result.p < 0.05) == (result.low > 0 or result.high < 0)
    if name != "ambiguity_partial_tau":
        assert result.score_a == pytest.approx(MEASURES[name](batch_a[0], gold))


def test_equal_candidates_do_not_differ(simulation, gold):
    batch = simulation.draw_copies(gold, np.random.default_rng(2), [0.3] * 5)
    assert run_paired_test(BCUBED_F, [batch], [batch[:2], batch[2:]], gold)[2:] == pytest.approx((0, 0, 0, 1))


def test_selection_finds_the_gold_standard_but_gains_nothing_from_random_candidates(gold):
    batch = np.eye(10, dtype=bool)[np.random.default_rng(3).integers(10, size=(300, len(gold)))]
    result = run_paired_test(BCUBED_F, [batch, gold[None]], [batch], gold)
    scores = BCUBED_F(batch, gold)
    assert result.score_a == pytest.approx(1)
    assert abs(result.score_b - scores.mean()) < abs(result.score_b - scores.max())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "trial_count"),
    [("Two copies with 30% errors", 150), ("k-means with two seeds", 60), ("Two k-means sweeps of 20 cuts", 30)],
)
def test_false_positive_rate_is_compatible_with_five_percent(simulation, name, trial_count):
    [scenario] = (scenario for scenario in simulation.SCENARIOS if scenario.name == name)
    rates = simulation.simulate_scenario(scenario, trial_count, seed=0)
    assert round(rates.rejection_rate * trial_count) <= stats.binom.ppf(0.95, trial_count, 0.05)


@pytest.mark.slow
def test_real_difference_is_detected_and_covered(simulation):
    [scenario] = (scenario for scenario in simulation.SCENARIOS if scenario.name == "10% errors against 45%")
    rates = simulation.simulate_scenario(scenario, 60, seed=0)
    assert rates.rejection_rate >= 0.8
    assert rates.coverage >= 0.88
