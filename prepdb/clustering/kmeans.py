"""Spherical k-means, vectorised over its restarts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from prepdb.clustering.geometry import compute_gram_coordinates, normalize_rows, sample_initial_centroids
from prepdb.clustering.result import Clustering
from prepdb.clustering.validation import validate_matrix
from prepdb.evaluation.arrays import BoolArray, FloatArray, NumericArray


class LloydResult(NamedTuple):
    """The final state of each restart of Lloyd's algorithm.

    Attributes
    ----------
    labels : ndarray of shape (n_restarts, n_rows)
    centroids : ndarray of shape (n_restarts, n_clusters, n_dimensions)
    objectives : ndarray of shape (n_restarts,)
        For points of unit length, the sum of their cosine distances to their centroids.
    converged : ndarray of shape (n_restarts,)
    """

    labels: NumericArray
    centroids: FloatArray
    objectives: FloatArray
    converged: BoolArray

    @property
    def best_index(self) -> int:
        """The index of the first restart with the lowest objective, ignoring rounding errors."""
        return int(self.objectives.round(9).argmin())


def kmeans(matrix: ArrayLike, k: int, seed: int = 0, n_init: int = 10, max_iter: int = 100) -> Clustering:
    """Fit spherical k-means to `matrix` of shape (n_rows, n_features), and return the best of `n_init` restarts.

    The objective is the sum of the rows' cosine distances to their centroids.
    """
    points = normalize_rows(compute_gram_coordinates(validate_matrix(matrix, k)))
    initial_centroids = sample_initial_centroids(points, k, n_init, np.random.default_rng([seed, k]))
    result = run_lloyd(points, initial_centroids, max_iter)
    index = result.best_index
    return Clustering(np.eye(k)[result.labels[index]], float(result.objectives[index]), bool(result.converged[index]))


def run_lloyd(points: FloatArray, centroids: FloatArray, max_iter: int) -> LloydResult:
    """Run Lloyd's algorithm with cosine similarity, for all restarts at once.

    Parameters
    ----------
    points : ndarray of shape (n_rows, n_dimensions) or (n_restarts, n_rows, n_dimensions)
        One matrix for all restarts, or one for each. The weight of a point is its norm.
    centroids : ndarray of shape (n_restarts, n_clusters, n_dimensions)
        The initial centroids.
    """
    restart_count, cluster_count, _ = centroids.shape
    row_count = points.shape[-2]
    one_hot = np.eye(cluster_count, dtype=points.dtype)
    labels = np.full((restart_count, row_count), -1)
    for _ in range(max_iter):
        # Rounding makes a row that is orthogonal to several centroids tie exactly.
        previous_labels, labels = labels, (points @ centroids.swapaxes(1, 2)).round(12).argmax(axis=2)
        cluster_sums = one_hot.take(labels, axis=0).swapaxes(1, 2) @ points
        centroids = normalize_rows(cluster_sums)
        if (labels == previous_labels).all():
            break
    objectives = row_count - np.linalg.norm(cluster_sums, axis=2).sum(axis=1)
    return LloydResult(labels, centroids, objectives, np.all(labels == previous_labels, axis=1))
