"""Truncated singular value decomposition."""

from typing import Any

import numpy as np
import scipy.linalg

from prepdb.evaluation.arrays import FloatArray

_EXTRA_DIMENSIONS = 10
_POWER_ITERATIONS = 3


def compute_principal_axes(matrix: Any, axis_count: int) -> FloatArray:
    """Return the first right singular vectors of a dense or sparse `matrix`, with shape (axis_count, n_columns).

    This is the randomized SVD of Halko, Martinsson and Tropp (2011). It equals scikit-learn's `randomized_svd` with
    `n_iter=3` and `random_state=0`, whose import takes longer than the decomposition.
    """
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall_matrix = matrix.T if is_wide else matrix
    basis_shape = (tall_matrix.shape[1], axis_count + _EXTRA_DIMENSIONS)
    basis = np.random.RandomState(0).normal(size=basis_shape).astype(matrix.dtype)
    for factor in [tall_matrix, tall_matrix.T] * _POWER_ITERATIONS:
        basis = scipy.linalg.lu(factor @ basis, permute_l=True, check_finite=False)[0]
    basis = scipy.linalg.qr(tall_matrix @ basis, mode="economic", check_finite=False)[0]
    coefficients, _, right_vectors = scipy.linalg.svd(basis.T @ tall_matrix, full_matrices=False)
    left_vectors = (basis @ coefficients).T
    if is_wide:
        left_vectors, right_vectors = right_vectors, left_vectors
    # The sign of a pair of singular vectors is arbitrary. This makes the largest entry of each left vector positive.
    largest_entries = np.take_along_axis(left_vectors, np.abs(left_vectors).argmax(axis=1, keepdims=True), axis=1)
    return (right_vectors * np.sign(largest_entries))[:axis_count]
