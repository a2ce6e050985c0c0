"""Tests of the measures on batches that are wider than one machine word, and on subsets of their prepositions."""

import bcubed as reference_bcubed
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from support.cluster_sets import convert_to_sets

from prepdb import evaluation
from prepdb.evaluation.batches import ClusteringBatch


@pytest.mark.parametrize("row_count", [30, 130])
def test_bcubed_of_rows_with_one_and_with_several_clusters_matches_the_bcubed_package(row_count):
    rng = np.random.default_rng(0)
    gold = evaluation.sample_soft_clusterings(rng.random((row_count, 3)) < [1, 0.3, 0.3], 5, draws=1)[0]
    batch = evaluation.sample_soft_clusterings(gold, 4, draws=2)
    batch[0, :3] = False
    result = evaluation.bcubed(batch, gold)
    for index, assignments in enumerate(batch):
        sets = convert_to_sets(assignments), convert_to_sets(gold)
        assert result.precision[index] == pytest.approx(reference_bcubed.precision(*sets))
        assert result.recall[index] == pytest.approx(reference_bcubed.recall(*sets))


def test_marginal_v_of_more_than_64_rows_matches_scikit_learn():
    [gold] = evaluation.sample_hard_clusterings(150, 6, draws=1, seed=1)
    batch = evaluation.sample_hard_clusterings(150, 70, draws=3)[[0, 1, 0, 2]]
    expected = [metrics.v_measure_score(gold.argmax(axis=1), assignments.argmax(axis=1)) for assignments in batch]
    assert evaluation.MEASURES["marginal_v"](batch, gold) == pytest.approx(expected)


def test_tau_b_of_more_than_255_items_matches_scipy():
    x = np.random.default_rng(0).integers(40, size=(2, 300))
    y = x[0] + np.arange(300) % 7
    assert evaluation.compute_tau_b(x, y) == pytest.approx([stats.kendalltau(row, y).statistic for row in x])


@pytest.mark.parametrize("measure_name", ["bcubed_f", "fuzzy_v_coverage", "ambiguity_tau"])
def test_selecting_prepositions_equals_deleting_the_other_rows(measure_name):
    rng = np.random.default_rng(0)
    assignments, gold, mask = rng.random((6, 25, 9)) < 0.15, rng.random((25, 4)) < 0.4, rng.random(25) < 0.7
    measure = evaluation.MEASURES[measure_name]
    subset = ClusteringBatch(assignments).select_prepositions(mask)
    assert measure(subset, gold[mask]) == pytest.approx(measure(assignments[:, mask], gold[mask]))
