"""Kernel ridge regression on the encoder's vectors, which gives each sense a score near its probability."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from sklearn.utils.extmath import randomized_svd

from prepdb.senses.encoder.inference import ROLES

PENALTY = 0.3  # This is the ridge penalty for rows of weight 1.

_ROLE_WEIGHTS = {"preposition": 1.0, "object": 0.5, "governor": 0.5}
_MAX_DIMENSIONS = 512  # Prediction time is proportional to this, and more dimensions are no more accurate.
_GAMMA = 1.5
_CROSS_PREPOSITION_FACTOR = 0.7  # This scales the similarity of two occurrences of different prepositions.
_BATCH_ROWS = 1000

type FloatMatrix = NDArray[np.floating[Any]]
type Float32Matrix = NDArray[np.float32]
type Strings = NDArray[np.str_]


class Points(NamedTuple):
    """Occurrences in the kernel's input space. `coordinates` has a row for each of `prepositions`."""

    coordinates: Float32Matrix
    prepositions: Strings

    def select_rows(self, rows: slice | NDArray[Any]) -> Points:
        return Points(self.coordinates[rows], self.prepositions[rows])


class Projection(NamedTuple):
    """Standardises vectors, scales them to unit length, and maps them to `components` unless that has no rows."""

    mean: Float32Matrix
    scale: Float32Matrix
    components: Float32Matrix

    def build_points(self, vectors: FloatMatrix, prepositions: Strings) -> Points:
        """Return the points of `vectors`. A missing value, which is NaN, counts as the mean."""
        coordinates = np.empty((len(vectors), len(self.components) or vectors.shape[1]), np.float32)
        for rows in split_rows(len(vectors)):
            batch = (vectors[rows].astype(np.float32) - self.mean) * self.scale
            batch[np.isnan(batch)] = 0
            batch /= np.maximum(np.linalg.norm(batch, axis=1, keepdims=True), 1e-12)
            coordinates[rows] = batch @ self.components.T if len(self.components) else batch
        return Points(coordinates, prepositions)


@dataclass(frozen=True)
class KernelModel:
    """A fitted regression. `coefficients` has a row for each of `points`, and a column for each sense."""

    points: Points
    coefficients: Float32Matrix

    def compute_scores(self, points: Points) -> Float32Matrix:
        """Return an array of shape (rows, senses)."""
        scores = np.empty((len(points.coordinates), self.coefficients.shape[1]), np.float32)
        for rows in split_rows(len(scores)):
            scores[rows] = compute_kernel(points.select_rows(rows), self.points) @ self.coefficients
        return scores


def split_rows(row_count: int) -> list[slice]:
    """Return batches of rows whose kernel matrices are small enough for memory."""
    return [slice(start, start + _BATCH_ROWS) for start in range(0, row_count, _BATCH_ROWS)]


def fit_projection(vectors: FloatMatrix) -> Projection:
    """Learn the projection from `vectors`, whose rows concatenate a vector for each of the encoder's roles."""
    deviations = vectors.astype(np.float32)
    is_missing = np.isnan(deviations)
    deviations[is_missing] = 0
    mean = deviations.sum(axis=0) / np.maximum((~is_missing).sum(axis=0, dtype=np.float32), 1)
    deviations -= mean
    deviations[is_missing] = 0
    variance = np.square(deviations, out=deviations).mean(axis=0)
    del deviations
    role_weights = np.repeat([_ROLE_WEIGHTS[role] for role in ROLES], len(mean) // len(ROLES))
    # The variances are smoothed because a small sample underestimates some of them.
    scale = np.where(variance > 0, role_weights / np.sqrt(variance + variance.mean() / len(vectors) + 1e-6), 0)
    projection = Projection(mean, scale.astype(np.float32), np.empty((0, len(mean)), np.float32))
    if min(vectors.shape) <= _MAX_DIMENSIONS:
        return projection
    coordinates = projection.build_points(vectors, np.full(len(vectors), "")).coordinates
    return projection._replace(components=randomized_svd(coordinates, _MAX_DIMENSIONS, n_iter=1, random_state=0)[2])


def compute_kernel(left: Points, right: Points) -> Float32Matrix:
    """Return the similarity of each pair of points: a Gaussian kernel, reduced if their prepositions differ."""
    kernel = left.coordinates @ right.coordinates.T
    kernel -= 1
    kernel *= _GAMMA
    for preposition in np.unique(left.prepositions):
        offsets = np.where(right.prepositions == preposition, 0, np.log(_CROSS_PREPOSITION_FACTOR))
        kernel[left.prepositions == preposition] += offsets.astype(np.float32)
    return np.exp(kernel, out=kernel)


def fit_kernel_model(points: Points, targets: Float32Matrix) -> KernelModel:
    """Fit a regression of `targets`, of shape (rows, senses). Its memory grows with the square of the row count."""
    kernel = compute_kernel(points, points)
    kernel[np.diag_indices_from(kernel)] += PENALTY
    # The transpose of the symmetric matrix has LAPACK's memory layout, which saves a copy.
    return KernelModel(points, cho_solve(cho_factor(kernel.T, overwrite_a=True, check_finite=False), targets))
