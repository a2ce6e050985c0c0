"""Input validation for the clustering methods."""

import numpy as np
from numpy.typing import ArrayLike

from prepdb.common.errors import PrepdbError
from prepdb.evaluation.arrays import FloatArray


def validate_matrix(matrix: ArrayLike, cluster_count: int, require_nonnegative: bool = False) -> FloatArray:
    """Return `matrix` as a float array of shape (n_rows, n_features), keeping single precision.

    Raise PrepdbError unless it is dense, finite, not all zero, and has at least `cluster_count` rows.
    """
    array = np.asarray(matrix)
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise PrepdbError(
            "matrix must be a dense two-dimensional array of finite numbers, "
            f"but has shape {array.shape} and dtype {array.dtype}."
        )
    if not np.isfinite(array).all():
        raise PrepdbError("matrix must contain only finite numbers, but contains NaN or infinity.")
    if not array.any():
        raise PrepdbError("The matrix contains only zeros, so it cannot be clustered. Add data.")
    validate_cluster_count(cluster_count, len(array))
    if require_nonnegative and array.min() < 0:
        raise PrepdbError(
            f"NMF and LSC require values of 0 or more, but the matrix contains {array.min():g}. "
            "Choose another weighting or method."
        )
    return array if array.dtype.kind == "f" else array.astype(float)


def validate_cluster_count(cluster_count: int, row_count: int) -> None:
    if not 1 <= cluster_count <= row_count:
        raise PrepdbError(f"k must be between 1 and the number of rows, {row_count}, not {cluster_count}.")
