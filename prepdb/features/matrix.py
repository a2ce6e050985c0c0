"""A matrix with a row for each preposition and a column for each feature."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import DTypeLike, NDArray

from prepdb.common.display import format_html_table
from prepdb.common.errors import validate_choice
from prepdb.features.output import save_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SHOWN_FEATURE_COUNT = 5


@dataclass(frozen=True, eq=False, repr=False)
class Matrix:
    """A labelled sparse matrix. NumPy and scikit-learn accept it directly, as a dense array.

    Attributes:
        prepositions: The label of each row.
        frequencies: The corpus frequency of each row's preposition.
        labels: The label of each column. `features` has the same labels as a list.
        cells: The row, column and value of each nonzero cell.
    """

    prepositions: list[str]
    frequencies: NDArray[np.int64]
    labels: pl.Series
    cells: pl.DataFrame

    @cached_property
    def features(self) -> list[str]:
        return self.labels.to_list()

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.prepositions), len(self.labels)

    def to_numpy(self, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        dense = np.zeros(self.shape, dtype)
        dense[self.cells["row"].to_numpy(), self.cells["column"].to_numpy()] = self.cells["value"].to_numpy()
        return dense

    def to_scipy(self) -> csr_array:
        from scipy.sparse import csr_array

        rows, columns, values = (self.cells[name].to_numpy() for name in ("row", "column", "value"))
        return csr_array((values, (rows, columns)), shape=self.shape)

    def to_polars(self, wide: bool = False) -> pl.DataFrame:
        """Return the preposition, feature and value of each nonzero cell or, if `wide`, a row for each preposition."""
        prepositions = pl.Series("preposition", self.prepositions, pl.String)
        if wide:
            label_column = prepositions.name
            while label_column in self.labels:  # A feature may itself be named `preposition`.
                label_column += "_"
            frame = pl.from_numpy(self.to_numpy(), self.features, orient="row")
            return frame.insert_column(0, prepositions.alias(label_column))
        cells = self.cells.sort("row", "column")
        return pl.DataFrame([prepositions.gather(cells["row"]), self.labels.gather(cells["column"]), cells["value"]])

    def save(self, path: str | os.PathLike[str], wide: bool = False) -> None:
        """Write the matrix as a table (see `to_polars`), .npz (SciPy's format, with labels) or .txt (word2vec)."""
        save_matrix(self, path, wide)

    def nonnegative(self) -> Matrix:
        """Return a matrix without negative values, as NMF and LSC require.

        If any value is negative, each column is split into one for its positive and one for its negative values.
        """
        is_negative = pl.col("value") < 0
        if not self.cells.select(is_negative.any()).item():
            return self
        column = pl.col("column") + is_negative.cast(pl.Int32) * len(self.labels)
        labels = pl.concat(["+" + self.labels, "-" + self.labels]).alias("feature")
        cells = self.cells.with_columns(column, pl.col("value").abs())
        return Matrix(self.prepositions, self.frequencies, labels, cells)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.to_numpy(dtype or np.float64)

    def __len__(self) -> int:
        return len(self.prepositions)

    def __getitem__(self, key: Any) -> Any:
        """Return the row of the preposition `key`. Any other type of key indexes the dense array."""
        if not isinstance(key, str):
            return self.to_numpy()[key]
        row_index = self.prepositions.index(validate_choice("preposition", key, self.prepositions))
        cells = self.cells.filter(row=row_index)
        values = np.zeros(len(self.labels))
        values[cells["column"].to_numpy()] = cells["value"].to_numpy()
        return values

    def __repr__(self) -> str:
        return f"<Matrix of {self.shape[0]:,} prepositions × {self.shape[1]:,} features, {len(self.cells):,} cells set>"

    def _repr_html_(self) -> str:
        """Return the size of the matrix, and the features with the highest values in its first rows."""
        strongest_cells = self.cells.sort("row", "value", "column", descending=[False, True, False])
        columns_by_row = dict(strongest_cells.group_by("row").agg(pl.col("column").head(_SHOWN_FEATURE_COUNT)).rows())
        features = [", ".join(self.labels.gather(columns_by_row.get(row, []))) for row in range(len(self))]
        table = pl.DataFrame(
            {"preposition": self.prepositions, "frequency": self.frequencies, "highest values": features}
        )
        return format_html_table(table, repr(self).strip("<>"))


def concatenate_matrices(matrices: Mapping[str, Matrix]) -> Matrix:
    """Concatenate the columns of matrices that have the same rows. With several, each label becomes `name:feature`."""
    first_matrix = next(iter(matrices.values()))
    if len(matrices) == 1:
        return first_matrix
    cells = []
    column_offset = 0
    for matrix in matrices.values():
        cells.append(matrix.cells.with_columns(pl.col("column") + column_offset))
        column_offset += matrix.shape[1]
    labels = pl.concat([f"{name}:" + matrix.labels for name, matrix in matrices.items()]).alias("feature")
    return Matrix(first_matrix.prepositions, first_matrix.frequencies, labels, pl.concat(cells))
