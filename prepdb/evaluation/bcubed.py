"""Fuzzy B-Cubed (Amigó et al. 2009), as in equations 1 and 2 of Köper and Schulte im Walde (2016)."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from prepdb.evaluation.arrays import BoolArray, FloatArray, NumericArray, compute_harmonic_mean
from prepdb.evaluation.batches import Clusterings, count_bits, ensure_batch

MAX_PAIRS_PER_CHUNK = 500_000  # This keeps the intermediate arrays in the CPU cache.
MAX_DENSE_PREPOSITIONS = 100  # With more, a sparse product saves more time than importing SciPy takes.


class BCubedScores(NamedTuple):
    precision: FloatArray
    recall: FloatArray
    f: FloatArray


def bcubed(assignments: Clusterings, gold: BoolArray, mask: BoolArray | None = None) -> BCubedScores:
    """Compute fuzzy B-Cubed. Self pairs are included, and a preposition in no cluster counts as a singleton.

    Parameters
    ----------
    assignments : boolean ndarray of shape (..., n_prepositions, n_clusters)
    gold : boolean ndarray of shape (n_prepositions, n_classes)
    mask : boolean ndarray of shape (n_prepositions,) or None
        The prepositions over which precision and recall are averaged. None selects all.

    Returns
    -------
    BCubedScores
        Arrays with the shape of the leading axes of `assignments`, or scalars for a single clustering.
    """
    batch = ensure_batch(assignments)
    rows = np.arange(len(gold)) if mask is None else np.flatnonzero(mask)
    pairs = _select_pairs(batch.bitsets, gold, rows)
    scores = np.empty((2, len(batch)))
    chunk_size = max(1, MAX_PAIRS_PER_CHUNK // (len(gold) * len(rows)))
    for start in range(0, len(batch), chunk_size):
        chunk = slice(start, start + chunk_size)
        scores[:, chunk] = _score_chunk(np.ascontiguousarray(batch.bitsets[..., chunk]), rows, pairs)
    precision, recall = scores.reshape(2, *batch.shape) / len(rows)
    return BCubedScores(precision, recall, compute_harmonic_mean(precision, recall))


def compute_bcubed_f(assignments: Clusterings, gold: BoolArray, mask: BoolArray | None = None) -> FloatArray:
    return bcubed(assignments, gold, mask).f


class _GoldPairs(NamedTuple):
    """The pairs that share a gold class. Only these contribute to the numerators of precision and recall.

    A simple pair shares one class and at most one cluster, so its terms are 0 or 1 and can be counted as bytes. The
    remaining pairs are weighted. Their terms are symmetric, so each is listed in one order.

    Attributes
    ----------
    is_simple : uint8 ndarray of shape (n_prepositions, n_rows, 1)
    row_weights : ndarray of shape (n_rows,)
        The reciprocal of the number of prepositions with which each row shares a class.
    first, second : ndarrays of shape (n_weighted_pairs,)
    shared_classes : ndarray of shape (n_weighted_pairs, 1)
    incidence : ndarray or sparse array of shape (n_rows, n_weighted_pairs)
        1 where the row is in the pair, and otherwise 0.
    recall_weights : ndarray of shape (n_weighted_pairs,)
    """

    is_simple: NumericArray
    row_weights: FloatArray
    first: NumericArray
    second: NumericArray
    shared_classes: NumericArray
    incidence: Any
    recall_weights: FloatArray


def _select_pairs(bitsets: NumericArray, gold: BoolArray, rows: NumericArray) -> _GoldPairs:
    classes = gold.astype(float)
    shared_classes = classes @ classes.T
    np.fill_diagonal(shared_classes, np.maximum(shared_classes.diagonal(), 1))
    has_several_clusters = count_bits(bitsets).max(axis=1, initial=0) > 1
    is_weighted = shared_classes * (1 + np.outer(has_several_clusters, has_several_clusters)) > 1
    is_simple = (shared_classes == 1) & ~is_weighted
    first, second = np.nonzero(np.triu(is_weighted))
    incidence = _build_incidence(first, second, len(gold))[rows]
    row_weights = 1 / np.count_nonzero(shared_classes[rows], axis=1)
    return _GoldPairs(
        is_simple=is_simple[:, rows, None].astype(np.uint8),
        row_weights=row_weights,
        first=first,
        second=second,
        shared_classes=shared_classes[first, second, None].astype(np.uint16),
        incidence=incidence,
        recall_weights=row_weights @ incidence / shared_classes[first, second],
    )


def _build_incidence(first: NumericArray, second: NumericArray, preposition_count: int) -> Any:
    """Return the matrix of shape (n_prepositions, n_pairs) that is 1 where the preposition is in the pair."""
    shape, pair_indices = (preposition_count, len(first)), np.arange(len(first))
    if preposition_count > MAX_DENSE_PREPOSITIONS:
        from scipy.sparse import csr_array

        first_cells, second_cells = (
            csr_array((np.ones(len(first)), (side, pair_indices)), shape) for side in (first, second)
        )
        return first_cells.maximum(second_cells)
    incidence = np.zeros(shape)
    incidence[first, pair_indices] = incidence[second, pair_indices] = 1
    return incidence


def _score_chunk(bitsets: NumericArray, rows: NumericArray, pairs: _GoldPairs) -> tuple[FloatArray, FloatArray]:
    """Return the precision and the recall of each clustering in `bitsets`, summed over `rows`."""
    is_linked = reduce(np.logical_or, ((word[:, None] & word[rows]) != 0 for word in bitsets)).view(np.uint8)
    is_linked[rows, np.arange(len(rows))] = 1
    count_type = np.min_scalar_type(len(is_linked))
    neighbour_counts = is_linked.sum(axis=0, dtype=count_type)
    is_linked &= pairs.is_simple
    simple_counts = is_linked.sum(axis=0, dtype=count_type).astype(float)

    shared_clusters = count_bits(bitsets.take(pairs.first, axis=1) & bitsets.take(pairs.second, axis=1))
    self_pairs = np.flatnonzero(pairs.first == pairs.second)
    shared_clusters[self_pairs] = np.maximum(shared_clusters[self_pairs], 1)
    agreements = np.minimum(shared_clusters, pairs.shared_classes).astype(float)
    recall = pairs.row_weights @ simple_counts + pairs.recall_weights @ agreements
    agreements /= shared_clusters | (shared_clusters == 0)
    return ((simple_counts + pairs.incidence @ agreements) / neighbour_counts).sum(axis=0), recall
