"""The matrices of points that represent occurrences."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from prepdb.clustering.geometry import normalize_rows
from prepdb.evaluation.arrays import FloatArray, NumericArray

type ProductCache = dict[tuple[int, bytes], FloatArray]

_MIN_CACHED_ROW_SHARE = 0.03  # The products for a rarer preposition would take more memory than they save time.


@dataclass(frozen=True)
class EmbeddingTable:
    """Maps the values of a column to vectors. The last row of `vectors` is zero and represents all unknown values."""

    values: pl.Enum
    vectors: FloatArray

    @classmethod
    def from_vectors(cls, values: pl.Series, vectors: FloatArray) -> Self:
        return cls(pl.Enum(values), np.pad(vectors.astype(np.float32), [(0, 1), (0, 0)]))

    @cached_property
    def squared_norms(self) -> FloatArray:
        return np.vecdot(self.vectors, self.vectors)

    @cached_property
    def _null_index(self) -> np.int32:
        return find_enum_indices(pl.Series([""]), self.values)[0]

    def find_indices(self, column: pl.Series) -> NumericArray:
        """Return the row of `vectors` for each value of `column`. Null has the row of the empty string."""
        return np.where(column.is_null().to_numpy(), self._null_index, find_enum_indices(column, self.values))

    def multiply_rows(self, indices: NumericArray, matrix: FloatArray, cache: ProductCache | None = None) -> FloatArray:
        """Return `vectors[indices] @ matrix`. For many `indices`, each row is multiplied once and kept in `cache`."""
        if len(indices) <= len(self.vectors) * (1 if cache is None else _MIN_CACHED_ROW_SHARE):
            return self.vectors.take(indices, axis=0) @ matrix
        cache = {} if cache is None else cache
        key = (id(self), matrix.tobytes())
        if key not in cache:
            cache[key] = self.vectors @ matrix
        return cache[key].take(indices, axis=0)


@dataclass(frozen=True)
class LazyPoints:
    """A matrix of points whose rows are assembled when indexed, because a million dense rows need 600 MB.

    A point is the concatenation of one vector from each table. `columns` has each table with the points' rows in it.
    Batches of points that are compared with the same centroids can share a `product_cache`.
    """

    columns: list[tuple[EmbeddingTable, NumericArray]]
    product_cache: ProductCache | None = None

    def __getitem__(self, rows: NumericArray | slice) -> FloatArray:
        return np.hstack([table.vectors.take(indices[rows], axis=0) for table, indices in self.columns])


type Points = FloatArray | LazyPoints


def compute_cosines(points: Points, rows: NumericArray, centroids: FloatArray) -> FloatArray:
    """Return the cosines of `points[rows]` with the unit-length `centroids`, with shape (centroids, rows)."""
    if not isinstance(points, LazyPoints):
        return (normalize_rows(points[rows]) @ centroids.T).T.copy()
    # A dot product is a sum over the tables, so no point needs to be assembled.
    products = np.zeros((len(rows), len(centroids)), np.float32)
    squared_norms = np.zeros(len(rows), np.float32)
    offset = 0
    for table, indices in points.columns:
        table_rows, width = indices.take(rows), table.vectors.shape[1]
        products += table.multiply_rows(table_rows, centroids[:, offset : offset + width].T, points.product_cache)
        squared_norms += table.squared_norms.take(table_rows)
        offset += width
    return np.divide(products.T, np.where(squared_norms == 0, np.inf, np.sqrt(squared_norms)), order="C")


def find_enum_indices(column: pl.Series, values: pl.Enum) -> NumericArray:
    """Return the index in `values` of each string in `column`, or -1 if it is absent or null."""
    if column.dtype == pl.Categorical:  # A cast would look up the string of each row instead of each category.
        categories = column.unique().drop_nulls()
        codes = categories.to_physical().to_numpy()
        null_code = int(codes.max(initial=0)) + 1
        indices_by_code = np.full(null_code + 1, -1, np.int32)
        indices_by_code[codes] = find_enum_indices(categories.cast(pl.String), values)
        return indices_by_code.take(column.to_physical().fill_null(null_code).to_numpy())
    return column.cast(values, strict=False).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
