"""Array types and operations that the measures share.

Throughout the package, these parameter names have these shapes.

assignments : boolean ndarray of shape (..., n_prepositions, n_clusters)
    Whether each preposition is in each cluster. Leading axes hold a batch of clusterings, such as one for each
    threshold or random draw. A measure returns an array with the shape of the leading axes. It also accepts a
    `ClusteringBatch`, which lets several measures share work.
gold : boolean ndarray of shape (n_prepositions, n_classes)
    Whether each preposition is in each class of the gold standard.
mask : boolean ndarray of shape (n_prepositions,) or None
    The prepositions whose terms contribute to the measure. None selects all.
frequencies : ndarray of shape (n_prepositions,)
    The corpus frequency of each preposition.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.floating[Any]]
type BoolArray = NDArray[np.bool_]
type NumericArray = NDArray[Any]


def divide_safely(numerator: NumericArray, denominator: NumericArray, fill_value: float = np.nan) -> FloatArray:
    """Divide element-wise, with `fill_value` where `denominator` is zero. Scalar operands give a scalar."""
    if np.count_nonzero(denominator) == np.size(denominator):
        return np.divide(numerator, denominator).astype(float, copy=False)
    result = np.full(np.broadcast(numerator, denominator).shape, fill_value, float)
    return np.divide(numerator, denominator, out=result, where=denominator != 0)[()]


def compute_harmonic_mean(first: FloatArray, second: FloatArray) -> FloatArray:
    return divide_safely(2 * first * second, first + second, fill_value=0)


def concatenate_batches(batches: Sequence[BoolArray]) -> BoolArray:
    """Concatenate batches of shape (n_clusterings, n_prepositions, n_clusters), padding with empty clusters."""
    max_cluster_count = max(batch.shape[-1] for batch in batches)
    result = np.zeros((sum(map(len, batches)), batches[0].shape[-2], max_cluster_count), bool)
    start = 0
    for batch in batches:
        result[start : start + len(batch), :, : batch.shape[-1]] = batch
        start += len(batch)
    return result


def drop_consecutive_duplicates(batch: BoolArray) -> tuple[BoolArray, NumericArray]:
    """Drop each clustering that equals its predecessor, as those of adjacent thresholds often do.

    Parameters
    ----------
    batch : ndarray of shape (n_clusterings, n_prepositions, n_clusters)

    Returns
    -------
    distinct : ndarray of shape (n_distinct, n_prepositions, n_clusters)
    inverse : ndarray of shape (n_clusterings,)
        The indices for which `distinct[inverse]` equals `batch`.
    """
    is_distinct = np.append(True, (batch[1:] != batch[:-1]).any(axis=(1, 2)))
    return batch[is_distinct], np.cumsum(is_distinct) - 1
