"""Non-negative matrix factorisation by hierarchical alternating least squares (HALS).

With few rows, each component converges to a point near a single row. Initialising the components with the rows that
explain the most variance therefore reaches the error of an SVD initialisation in a fraction of the iterations.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from prepdb.clustering.compact_matrix import CompactMatrix
from prepdb.clustering.geometry import compute_row_shares
from prepdb.clustering.result import Clustering
from prepdb.clustering.validation import validate_cluster_count
from prepdb.common.errors import validate_choice
from prepdb.evaluation.arrays import FloatArray, divide_safely

# Depending on the seed, any row whose gain is at least this share of the highest gain can initialise a component.
MIN_GAIN_RATIO = 0.8
INITIAL_WEIGHT_UPDATES = 3
# Below this share of the variance, the error is computed from the residual, to avoid cancellation.
MIN_RESIDUAL_SHARE = 0.1

# Each function returns the divisors that scale the weights, of shape (n_rows, n_clusters), to the range from 0 to 1.
SCALINGS: dict[str, Callable[[FloatArray], FloatArray]] = {
    "row-max": lambda weights: weights.max(axis=1, keepdims=True),
    "row-norm": lambda weights: np.linalg.norm(weights, axis=1, keepdims=True),
    "row-sum": lambda weights: weights.sum(axis=1, keepdims=True),
    "column-max": lambda weights: weights.max(axis=0),
    "column-norm": lambda weights: np.linalg.norm(weights, axis=0),
    "column-sum": lambda weights: weights.sum(axis=0),
    "global-max": lambda weights: weights.max(keepdims=True),
}
DEFAULT_SCALING = "row-max"  # It comes closest to the rates that the 2016 paper prints. See docs/papers.md.


def prepare_nmf_input(matrix: ArrayLike) -> CompactMatrix:
    """Return the form of `matrix` that `nmf` works on, so that many fits can share it."""
    return CompactMatrix(matrix, norm_order=2)


def nmf(
    matrix: ArrayLike | CompactMatrix,
    k: int,
    seed: int = 0,
    max_iter: int = 200,
    tol: float = 3e-5,
    scaling: str = DEFAULT_SCALING,
) -> Clustering:
    """Factorise `matrix` into `k` components of unit length, and memberships that sum to 1 in each row.

    The objective is the Frobenius norm of the residual.

    Parameters
    ----------
    matrix : array-like of shape (n_rows, n_features)
        Non-negative values, or their `prepare_nmf_input`.
    tol : float
        The fit has converged when an iteration reduces the error by at most this share.
    scaling : str
        A key of SCALINGS. It determines `scaled_memberships`, and nothing else.
    """
    compute_divisors = SCALINGS[validate_choice("scaling", scaling, SCALINGS)]
    data = matrix if isinstance(matrix, CompactMatrix) else prepare_nmf_input(matrix)
    validate_cluster_count(k, len(data.values))
    initial_rows = _select_initial_rows(data.gram, k, np.random.default_rng([seed, k]))
    components = data.values[initial_rows]
    weights = np.zeros((k, len(data.values)), np.float32)
    projections: FloatArray = data.gram[initial_rows].astype(np.float32)
    component_gram = projections[:, initial_rows]
    for _ in range(INITIAL_WEIGHT_UPDATES):
        _update_weights(weights, projections, component_gram)

    total_variance, error, converged = data.gram.trace(), np.inf, False
    for _ in range(max_iter):
        inverse_diagonal, coefficients = _scale_gram(weights @ weights.T)
        _update_factor(components, data.combine_rows(weights * inverse_diagonal), coefficients)
        component_gram, projections = components @ components.T, data.project_rows(components)
        _update_weights(weights, projections, component_gram)
        explained_variance = np.vdot(weights.astype(float), 2 * projections - component_gram @ weights)
        previous_error, error = error, math.sqrt(max(total_variance - explained_variance, 0))
        if converged := previous_error - error <= tol * error:
            break
    if error**2 < MIN_RESIDUAL_SHARE * total_variance:
        error = math.sqrt(np.square(data.values - weights.T @ components).sum(dtype=float))
    component_norms = np.sqrt(component_gram.diagonal())
    unit_weights = weights.T * component_norms.astype(float)
    components /= np.where(component_norms == 0, np.inf, component_norms)[:, None]
    return Clustering(
        compute_row_shares(unit_weights),
        data.scale * error,
        converged,
        components=data.expand_columns(components),
        scaled_memberships=divide_safely(unit_weights, compute_divisors(unit_weights), fill_value=0),
    )


def _select_initial_rows(gram: FloatArray, component_count: int, rng: np.random.Generator) -> list[int]:
    """Greedily select the rows whose directions explain most of the residual of `gram`, of shape (n_rows, n_rows)."""
    residual, min_squared_norms = gram.copy(), 1e-5 * gram.diagonal()
    selected_rows: list[int] = []
    squared_norms = residual.diagonal()  # This view follows the updates of `residual`.
    for random_factors in rng.uniform(MIN_GAIN_RATIO, 1, (component_count, len(gram))):
        divisors = np.where(squared_norms > min_squared_norms, squared_norms, np.inf)
        positive_residual = np.maximum(residual, 0)  # A component cannot have a negative weight.
        gains = np.vecdot(positive_residual, positive_residual) / divisors * random_factors
        gains[selected_rows] = -1
        row = int(gains.argmax())
        selected_rows.append(row)
        residual -= residual[row, :, None] * (residual[row] / divisors[row])
    return selected_rows


def _scale_gram(gram: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the reciprocal diagonal of `gram` as a column, with 0 for 0, and the off-diagonal cells times it."""
    diagonal = gram.diagonal()[:, None]
    inverse_diagonal = 1 / np.where(diagonal == 0, np.inf, diagonal)
    coefficients = gram * inverse_diagonal
    coefficients.flat[:: len(gram) + 1] = 0
    return inverse_diagonal, coefficients


def _update_weights(weights: FloatArray, projections: FloatArray, component_gram: FloatArray) -> None:
    inverse_diagonal, coefficients = _scale_gram(component_gram)
    _update_factor(weights, projections * inverse_diagonal, coefficients)


def _update_factor(factor: FloatArray, projections: FloatArray, coefficients: FloatArray) -> None:
    """Set each row of `factor`, in place and sequentially, to its non-negative least-squares optimum.

    Parameters
    ----------
    factor : ndarray of shape (n_components, n_columns)
    projections : ndarray of shape (n_components, n_columns)
        The product of the fixed factor and the data, each row divided by its component's squared norm. It is
        overwritten.
    coefficients : ndarray of shape (n_components, n_components)
        The Gram matrix of the fixed factor, divided likewise, with a zero diagonal.
    """
    zeros = np.zeros(factor.shape[1], np.float32)  # NumPy vectorises the maximum with an array, but not with a scalar.
    for row, optimum, row_coefficients in zip(factor, projections, coefficients, strict=True):
        optimum -= row_coefficients.dot(factor)
        np.maximum(optimum, zeros, out=row)
