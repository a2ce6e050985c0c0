"""Baseline clusterings, which use no features, and the shuffle test."""

from typing import NamedTuple

import numpy as np

from prepdb.evaluation.arrays import BoolArray, NumericArray
from prepdb.evaluation.batches import ScoreFunction

DEFAULT_DRAW_COUNT = 1000
FREQUENCY_BAND_SIZE = 6  # About this many prepositions of adjacent frequency rank are permuted among themselves.


class ShuffleTestResult(NamedTuple):
    mean: float
    p_value: float


def sample_hard_clusterings(
    preposition_count: int, cluster_count: int, draws: int = DEFAULT_DRAW_COUNT, seed: int = 0
) -> BoolArray:
    """Assign each preposition to one random cluster. Return shape (draws, preposition_count, cluster_count)."""
    rng = np.random.default_rng([seed, cluster_count])
    return np.eye(cluster_count, dtype=bool).take(rng.integers(cluster_count, size=(draws, preposition_count)), axis=0)


def sample_soft_clusterings(
    gold: BoolArray, cluster_count: int, draws: int = DEFAULT_DRAW_COUNT, seed: int = 0
) -> BoolArray:
    """Assign each preposition to between one and as many random clusters as it has classes in `gold`.

    Returns
    -------
    ndarray of shape (draws, n_prepositions, cluster_count)
    """
    rng = np.random.default_rng([seed, cluster_count])
    sample_sizes = np.minimum(rng.integers(1, gold.sum(axis=1) + 1, size=(draws, len(gold))), cluster_count).ravel()
    assignments = np.zeros(len(sample_sizes) * cluster_count, bool)
    row_offsets = np.arange(0, len(assignments), cluster_count)
    upper_bounds = cluster_count - sample_sizes
    # This is Floyd's algorithm for sampling without replacement, vectorised over all draws.
    while len(row_offsets):
        cells = row_offsets + rng.integers(upper_bounds + 1)
        duplicates = np.flatnonzero(assignments.take(cells))
        cells[duplicates] = row_offsets[duplicates] + upper_bounds[duplicates]
        assignments[cells] = True
        unfinished = np.flatnonzero(upper_bounds < cluster_count - 1)
        row_offsets, upper_bounds = row_offsets.take(unfinished), upper_bounds.take(unfinished) + 1
    return assignments.reshape(draws, len(gold), cluster_count)


def build_single_cluster(preposition_count: int) -> BoolArray:
    """Return the clustering of shape (preposition_count, 1) whose only cluster contains every preposition."""
    return np.ones((preposition_count, 1), bool)


def build_frequency_clusterings(frequencies: NumericArray) -> BoolArray:
    """Return, at each index i, the clustering in which the i most frequent prepositions share a cluster.

    The remaining prepositions are singletons.

    Returns
    -------
    ndarray of shape (n_prepositions + 1, n_prepositions, n_prepositions)
    """
    preposition_count = len(frequencies)
    ranks = np.argsort(np.argsort(-frequencies.astype(float), kind="stable"))
    labels = np.where(ranks < np.arange(preposition_count + 1)[:, None], 0, ranks)
    return np.eye(preposition_count, dtype=bool)[labels]


def build_frequency_clustering(frequencies: NumericArray) -> BoolArray:
    """Return the clustering in which the more frequent half shares a cluster and the rest are singletons."""
    return build_frequency_clusterings(frequencies)[len(frequencies) // 2]


def sample_frequency_permutations(
    frequencies: NumericArray, draws: int = DEFAULT_DRAW_COUNT, seed: int = 0
) -> NumericArray:
    """Return permutations of shape (draws, n_prepositions) that move prepositions only within frequency bands."""
    frequency_order = np.argsort(-frequencies.astype(float), kind="stable")
    rng = np.random.default_rng(seed)
    permutations = np.empty((draws, len(frequencies)), int)
    for band in np.array_split(frequency_order, max(1, round(len(frequencies) / FREQUENCY_BAND_SIZE))):
        permutations[:, band] = rng.permuted(np.tile(band, (draws, 1)), axis=1)
    return permutations


def run_shuffle_test(
    measure: ScoreFunction,
    assignments: BoolArray,
    gold: BoolArray,
    frequencies: NumericArray,
    *,
    draws: int = DEFAULT_DRAW_COUNT,
    seed: int = 0,
) -> ShuffleTestResult:
    """Score one clustering with its prepositions permuted within frequency bands.

    Return the mean score, and the p-value of a score at least as high as that of `assignments` itself.
    """
    observed_score = measure(assignments, gold)
    if np.isnan(observed_score):
        return ShuffleTestResult(np.nan, np.nan)
    shuffled_scores = measure(assignments.take(sample_frequency_permutations(frequencies, draws, seed), axis=0), gold)
    extreme_count = np.count_nonzero(shuffled_scores >= observed_score - 1e-12)
    return ShuffleTestResult(float(shuffled_scores.mean()), float(extreme_count + 1) / (draws + 1))
