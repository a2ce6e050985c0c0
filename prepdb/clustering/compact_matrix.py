"""A smaller form of a sparse non-negative matrix, on which NMF and LSC have the same solution.

Both methods treat proportional columns alike, so those are merged. Most columns also lack the rare prepositions, so
the columns are sorted into blocks, and each block omits the rows that are zero in it.
"""

from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from prepdb.clustering.validation import validate_matrix
from prepdb.evaluation.arrays import FloatArray, NumericArray, divide_safely

MIN_BLOCK_COLUMNS = 1200  # With fewer, the overhead of the calls outweighs the omitted rows.
_KEY_DECIMALS = 10


class ColumnBlock(NamedTuple):
    """`values` is a single-precision array of shape (len(rows), n_block_columns)."""

    rows: NumericArray
    columns: slice
    values: FloatArray


class CompactMatrix:
    """The distinct column directions of `matrix`, which is divided by `scale`.

    A merged column is as long as the norm of order `norm_order` of its original columns' sums. Order 1 preserves the
    row sums and makes all values sum to 1. Order 2 preserves the Gram matrix.

    Attributes
    ----------
    values : single-precision ndarray of shape (n_rows, n_merged_columns)
    merged_indices, column_shares : ndarrays of shape (n_features,)
        Each original column is its share times the merged column at its index.
    """

    def __init__(self, matrix: ArrayLike, norm_order: Literal[1, 2]) -> None:
        array = validate_matrix(matrix, 1, require_nonnegative=True).astype(float, copy=False)
        self.scale = float(array.sum() if norm_order == 1 else array.max())
        column_sums = array.sum(axis=0)
        representatives, self.merged_indices = _group_columns(array, column_sums)
        merged_sums = np.bincount(self.merged_indices, (column_sums / self.scale) ** norm_order) ** (1 / norm_order)
        self.column_shares = divide_safely(column_sums / self.scale, merged_sums[self.merged_indices], fill_value=0)
        factors = divide_safely(merged_sums, column_sums[representatives], fill_value=0)
        self.values = (array.take(representatives, axis=1) * factors).astype(np.float32)
        self.shape = self.values.shape

        block_count = max(1, self.shape[1] // MIN_BLOCK_COLUMNS)
        self.blocks = []
        for start, stop in pairwise(np.linspace(0, self.shape[1], block_count + 1, dtype=int).tolist()):
            rows = np.flatnonzero(self.values[:, start:stop].any(axis=1))
            self.blocks.append(ColumnBlock(rows, slice(start, stop), self.values[rows, start:stop]))

    @cached_property
    def gram(self) -> FloatArray:
        return (self.values @ self.values.T).astype(float)

    @cached_property
    def _transposed_blocks(self) -> list[FloatArray]:
        """BLAS multiplies by these copies faster than by transposed views."""
        return [np.ascontiguousarray(block.values.T) for block in self.blocks]

    def combine_rows(self, weights: FloatArray) -> FloatArray:
        """Return `weights @ values`."""
        result = np.empty((len(weights), self.shape[1]), np.float32)
        for rows, columns, values in self.blocks:
            np.matmul(weights.take(rows, axis=1), values, out=result[:, columns])
        return result

    def project_rows(self, components: FloatArray) -> FloatArray:
        """Return `components @ values.T`."""
        result = np.zeros((self.shape[0], len(components)), np.float32)
        for (rows, columns, _), transposed_values in zip(self.blocks, self._transposed_blocks, strict=True):
            result[rows] += (components[:, columns] @ transposed_values).T
        return np.ascontiguousarray(result.T)

    def expand_columns(self, components: FloatArray) -> FloatArray:
        """Convert `components` from the merged columns to the original ones."""
        return components.take(self.merged_indices, axis=1) * self.column_shares.astype(np.float32)


def _group_columns(array: FloatArray, column_sums: FloatArray) -> tuple[NumericArray, NumericArray]:
    """Return one column of each set of proportional ones, and for each column the index of its set.

    The sets are ordered by their sparsest row.
    """
    # Two random projections of a column's direction identify it.
    projections = divide_safely(np.random.default_rng(0).random((2, len(array))) @ array, column_sums, fill_value=0)
    real, imaginary = projections.round(_KEY_DECIMALS)
    _, representatives, group_indices = np.unique(real + 1j * imaginary, return_index=True, return_inverse=True)
    is_nonzero = array > 0
    sparsity_ranks = np.argsort(np.argsort(-is_nonzero.sum(axis=1), kind="stable")).astype(np.uint32)
    order = np.argsort((is_nonzero * sparsity_ranks[:, None]).max(axis=0)[representatives], kind="stable")
    return representatives[order], np.argsort(order)[group_indices]
