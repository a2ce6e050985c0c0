"""A batch of clusterings, with the compact encodings from which the measures are computed."""

from functools import cached_property
from math import prod
from typing import NamedTuple, Protocol, override

import numpy as np

from prepdb.evaluation.arrays import BoolArray, FloatArray, NumericArray


class DistinctClusters(NamedTuple):
    """The non-empty clusters of a batch. A set of members that recurs in many clusterings is listed once.

    Attributes
    ----------
    members : ndarray of shape (n_distinct, n_prepositions)
        1 for a member, and otherwise 0.
    clustering_indices, distinct_indices : ndarrays of shape (n_nonempty_clusters,)
        For each cluster, the index of its clustering and its row in `members`.
    """

    members: FloatArray
    clustering_indices: NumericArray
    distinct_indices: NumericArray


class ClusteringBatch:
    """Assignments of shape (*shape, n_prepositions, n_clusters). Each encoding is computed on first use."""

    def __init__(self, assignments: BoolArray) -> None:
        self.shape = assignments.shape[:-2]
        self.preposition_count = assignments.shape[-2]
        self._assignments = assignments

    def __len__(self) -> int:
        return prod(self.shape)

    @property
    def assignments(self) -> BoolArray:
        return self._assignments

    def select_prepositions(self, mask: BoolArray) -> ClusteringBatch:
        """Return the batch without the prepositions outside `mask`. It reuses the encodings of this batch."""
        return _PrepositionSubset(self, mask)

    def get_clustering(self, index: int) -> BoolArray:
        """Return one clustering, of shape (n_prepositions, n_clusters)."""
        return self._flatten_assignments()[index]

    @cached_property
    def bitsets(self) -> NumericArray:
        """The clusters of each preposition as bits, with shape (n_words, n_prepositions, n_clusterings)."""
        return np.ascontiguousarray(_pack_bits(self._flatten_assignments()).T)

    @cached_property
    def membership_counts(self) -> NumericArray:
        """The number of clusters of each preposition, with shape (*shape, n_prepositions)."""
        return count_bits(self.bitsets).T.reshape(*self.shape, self.preposition_count)

    @cached_property
    def distinct_clusters(self) -> DistinctClusters:
        words = _pack_bits(self._flatten_assignments().swapaxes(1, 2))
        clustering_indices, cluster_indices = np.nonzero(words.any(axis=2))
        words = words[clustering_indices, cluster_indices]
        keys = words.ravel() if words.shape[1] == 1 else words.view(f"V{words.shape[1] * words.itemsize}").ravel()
        distinct_keys, distinct_indices = np.unique(keys, return_inverse=True)
        key_bytes = distinct_keys.view(np.uint8).reshape(-1, keys.itemsize)
        members = np.unpackbits(key_bytes, axis=1, count=self.preposition_count)
        return DistinctClusters(members.astype(float), clustering_indices, distinct_indices)

    def _flatten_assignments(self) -> BoolArray:
        assignments = self.assignments
        return assignments.reshape(len(self), *assignments.shape[-2:])


class _PrepositionSubset(ClusteringBatch):
    def __init__(self, parent: ClusteringBatch, mask: BoolArray) -> None:
        self.shape = parent.shape
        self.preposition_count = int(mask.sum())
        self._parent = parent
        self._mask = mask

    @property
    @override
    def assignments(self) -> BoolArray:
        return self._parent.assignments.compress(self._mask, axis=-2)

    @cached_property
    @override
    def bitsets(self) -> NumericArray:
        return self._parent.bitsets.compress(self._mask, axis=1)

    @cached_property
    @override
    def distinct_clusters(self) -> DistinctClusters:
        clusters = self._parent.distinct_clusters
        return clusters._replace(members=clusters.members[:, self._mask])


type Clusterings = BoolArray | ClusteringBatch


class ScoreFunction(Protocol):
    """A function that scores a batch of clusterings against a gold standard."""

    def __call__(self, assignments: Clusterings, gold: BoolArray, mask: BoolArray | None = None) -> FloatArray: ...


def ensure_batch(assignments: Clusterings) -> ClusteringBatch:
    return assignments if isinstance(assignments, ClusteringBatch) else ClusteringBatch(assignments)


def count_memberships(assignments: Clusterings) -> NumericArray:
    """Return the number of clusters, or of gold classes, of each preposition, with shape (..., n_prepositions)."""
    return ensure_batch(assignments).membership_counts


def count_bits(bitsets: NumericArray) -> NumericArray:
    """Count the set bits of `bitsets`, summed over its first axis, which holds the words."""
    counts = np.bitwise_count(bitsets)
    return counts[0] if len(counts) == 1 else counts.sum(axis=0, dtype=np.uint16)


def _pack_bits(values: BoolArray) -> NumericArray:
    """Pack the last axis of `values` into words of the narrowest sufficient unsigned integer type."""
    *leading_shape, bit_count = values.shape
    word_bits = next((size for size in (8, 16, 32) if bit_count <= size), 64)
    word_count = max(1, -(-bit_count // word_bits))
    padded = np.zeros((*leading_shape, word_count * word_bits), bool)
    padded[..., :bit_count] = values
    return np.packbits(padded).view(f"u{word_bits // 8}").reshape(*leading_shape, word_count)
