"""Tests of the measures and baselines, against the papers' examples and independent libraries."""

import bcubed as reference_bcubed
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from support.cluster_sets import convert_to_sets

from prepdb import evaluation

SEEDS = st.integers(0, 10_000)


def sample_overlapping_classes(rng, row_count, class_count, density=0.25):
    """Return a random boolean matrix in which every row has at least one class."""
    classes = rng.random((row_count, class_count)) < density
    classes[np.arange(row_count), rng.integers(class_count, size=row_count)] = True
    return classes


def encode_one_hot(labels):
    return np.eye(max(labels) + 1, dtype=bool)[labels]


@settings(max_examples=25)
@given(SEEDS, st.integers(1, 20), st.sampled_from([1, 3, 9, 70]))
def test_bcubed_matches_the_bcubed_package_with_unassigned_rows_as_singletons(seed, row_count, cluster_count):
    rng = np.random.default_rng(seed)
    gold = sample_overlapping_classes(rng, row_count, 5)
    batch = rng.random((3, row_count, cluster_count)) < 0.2
    result = evaluation.bcubed(batch, gold)
    for index, assignments in enumerate(batch):
        precision = reference_bcubed.precision(convert_to_sets(assignments), convert_to_sets(gold))
        recall = reference_bcubed.recall(convert_to_sets(assignments), convert_to_sets(gold))
        expected = precision, recall, reference_bcubed.fscore(precision, recall)
        assert [scores[index] for scores in result] == pytest.approx(expected, abs=1e-12)


def test_bcubed_of_a_large_batch_matches_individual_calls():
    gold = sample_overlapping_classes(np.random.default_rng(0), 48, 12)
    batch = evaluation.sample_soft_clusterings(gold, 9, draws=500)
    expected = [evaluation.compute_bcubed_f(assignments, gold) for assignments in batch[::50]]
    assert evaluation.compute_bcubed_f(batch, gold)[::50] == pytest.approx(expected)


def test_bcubed_of_complementary_masks_averages_to_the_unmasked_score():
    rng = np.random.default_rng(1)
    gold, assignments = sample_overlapping_classes(rng, 20, 4), sample_overlapping_classes(rng, 20, 6)
    is_even = np.arange(20) % 2 == 0
    masked_scores = [evaluation.bcubed(assignments, gold, mask)[:2] for mask in (is_even, ~is_even)]
    assert np.mean(masked_scores, axis=0) == pytest.approx(evaluation.bcubed(assignments, gold)[:2])


def test_fuzzy_v_matches_tables_3_and_4_of_the_2013_paper():
    gold = np.array([[1, 1, 0, 0], [1, 0, 1, 1], [0, 1, 1, 0], [0, 1, 0, 1]], bool)
    result = evaluation.compute_entropies(encode_one_hot([0, 0, 1, 1]), gold).compute_joint_v()
    assert result == pytest.approx((0.72200, 0.37120, 0.49032), abs=5e-6)


def test_independent_labelings_have_joint_v_of_one_half_and_marginal_v_of_zero():
    entropies = evaluation.compute_entropies(encode_one_hot(np.arange(9) // 3), encode_one_hot(np.arange(9) % 3))
    assert entropies.compute_joint_v().v == pytest.approx(0.5)
    assert entropies.compute_marginal_v().v == pytest.approx(0, abs=1e-12)


def test_joint_v_swaps_homogeneity_and_completeness():
    entropies = evaluation.compute_entropies(encode_one_hot([0, 1, 2, 3]), encode_one_hot([0, 0, 1, 1]))
    assert entropies.compute_joint_v()[:2] == pytest.approx((0.5, 1))
    assert entropies.compute_marginal_v()[:2] == pytest.approx((1, 0.5))


@settings(max_examples=25)
@given(SEEDS, st.integers(1, 6), st.integers(1, 6))
def test_marginal_v_matches_scikit_learn_on_hard_clusterings(seed, cluster_count, class_count):
    rng = np.random.default_rng(seed)
    labels, gold_labels = rng.integers(cluster_count, size=25), rng.integers(class_count, size=25)
    result = evaluation.compute_entropies(encode_one_hot(labels), encode_one_hot(gold_labels)).compute_marginal_v()
    assert result == pytest.approx(metrics.homogeneity_completeness_v_measure(gold_labels, labels), abs=1e-9)


def test_unassigned_rows_reduce_coverage_and_an_empty_clustering_is_undefined():
    gold, assignments = encode_one_hot([0, 0, 1, 1]), encode_one_hot([0, 0, 1, 1])
    assignments[3] = False
    assert evaluation.compute_coverage(assignments) == 0.75
    assert evaluation.MEASURES["fuzzy_v_coverage"](assignments, gold) == pytest.approx(2 * 0.75 / 1.75)
    assert np.isnan(evaluation.compute_fuzzy_v(np.zeros((4, 2), bool), gold))


@settings(max_examples=25)
@given(SEEDS)
def test_tau_b_matches_scipy_with_ties_and_missing_values(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(4, size=(3, 30)).astype(float), rng.integers(5, size=30)
    x[rng.random(x.shape) < 0.1] = np.nan
    expected = [stats.kendalltau(row, y, nan_policy="omit").statistic for row in x]
    assert evaluation.compute_tau_b(x, y) == pytest.approx(expected)


def test_partial_tau_matches_kendalls_formula_and_is_undefined_for_degenerate_input():
    x, y, z = np.random.default_rng(0).integers(6, size=(3, 40))
    xy_tau, xz_tau, yz_tau = (stats.kendalltau(*pair).statistic for pair in [(x, y), (x, z), (y, z)])
    expected = (xy_tau - xz_tau * yz_tau) / np.sqrt((1 - xz_tau**2) * (1 - yz_tau**2))
    assert evaluation.compute_partial_tau(x, y, z) == pytest.approx(expected)
    assert np.isnan(evaluation.compute_tau_b(np.ones(40), y))
    assert np.isnan(evaluation.compute_partial_tau(z, y, z))


def test_silhouette_matches_scikit_learn_except_for_singletons_and_averaging():
    points = np.random.default_rng(0).normal(size=(10, 3))
    distances, labels = metrics.pairwise_distances(points), np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 3])
    result = evaluation.compute_silhouette(distances, encode_one_hot(labels))
    expected = metrics.silhouette_samples(points, labels)
    assert result.preposition_scores[:9] == pytest.approx(expected[:9])
    assert np.isnan([result.preposition_scores[9], *result.cluster_scores[2:]]).all()
    assert result.mean_score == pytest.approx((expected[:6].mean() + expected[6:9].mean()) / 2)
    assert np.isnan(evaluation.compute_silhouette(distances, encode_one_hot([1] * 10)).mean_score)


def test_singleton_chi_square_matches_scipy():
    is_polysemous, is_singleton = np.arange(47) < 24, (np.arange(47) >= 16) & (np.arange(47) < 26)
    expected = stats.chisquare([8, 2], [10 * 24 / 47, 10 * 23 / 47])
    assert evaluation.run_singleton_test(is_singleton, is_polysemous) == pytest.approx((10, 8, 240 / 47, *expected))
    assert np.isnan(evaluation.run_singleton_test(np.zeros(47, bool), is_polysemous).p_value)


def test_random_baselines_have_the_distributions_of_the_2016_paper():
    gold = np.tri(4, dtype=bool)
    assert (evaluation.sample_hard_clusterings(4, 5).sum(axis=-1) == 1).all()
    draws = evaluation.sample_soft_clusterings(gold, 5, draws=4000)
    for class_count, cluster_counts in enumerate(draws.sum(axis=-1).T, 1):
        assert np.bincount(cluster_counts)[1:] / 4000 == pytest.approx([1 / class_count] * class_count, abs=0.03)
    assert draws[:, 3].mean(axis=0) == pytest.approx([2.5 / 5] * 5, abs=0.03)
    assert evaluation.sample_soft_clusterings(gold, 2).sum(axis=-1).max() == 2


def test_frequency_baseline_groups_the_more_frequent_half():
    assignments = evaluation.build_frequency_clustering(np.array([1, 50, 2, 90], np.uint32))
    assert (assignments @ assignments.T).tolist() == [[1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, 0], [0, 1, 0, 1]]


def test_shuffle_test_is_significant_only_for_classes_that_cross_frequency_bands():
    frequencies, measure = np.arange(24, 0, -1), evaluation.compute_bcubed_f
    band_classes, crossing_classes = encode_one_hot(np.arange(24) // 6), encode_one_hot(np.arange(24) % 3)
    assert evaluation.run_shuffle_test(measure, band_classes, band_classes, frequencies) == pytest.approx((1, 1))
    result = evaluation.run_shuffle_test(measure, crossing_classes, crossing_classes, frequencies)
    assert result.mean < 0.5
    assert result.p_value == 1 / 1001


@pytest.mark.parametrize(
    "measure", [evaluation.compute_bcubed_f, evaluation.MEASURES["fuzzy_v_coverage"], evaluation.compute_ambiguity_tau]
)
def test_cross_validation_lowers_an_overfitted_score_but_not_a_correct_one(measure):
    gold = sample_overlapping_classes(np.random.default_rng(0), 40, 4, density=0.1)
    random_candidates = np.random.default_rng(1).random((400, 40, 4)) < 0.4
    assert evaluation.cross_validate(measure, [random_candidates], gold) < measure(random_candidates, gold).max()
    score_with_gold = evaluation.cross_validate(measure, [random_candidates, gold[None]], gold)
    assert score_with_gold == pytest.approx(measure(gold, gold), abs=0.05)
