"""Output of a feature matrix as a table, as a SciPy sparse archive, or in word2vec's text format."""

from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import PathLike
from prepdb.io.writers import TABLE_WRITERS, Frames

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MAX_DENSE_ELEMENTS = 100_000_000  # This limits both the cells of a dense matrix and the characters of its labels.
_WORD2VEC_SUFFIXES = (".txt", ".vec")


class _LabelledMatrix(Protocol):
    """The members of `Matrix` that the writers read. The module of `Matrix` imports this one."""

    @property
    def prepositions(self) -> list[str]: ...

    @property
    def features(self) -> list[str]: ...

    @property
    def shape(self) -> tuple[int, int]: ...

    def to_numpy(self) -> NDArray[Any]: ...

    def to_scipy(self) -> csr_array: ...

    def to_polars(self, wide: bool) -> pl.DataFrame: ...


@dataclass(frozen=True)
class _MatrixOutput:
    matrix: _LabelledMatrix
    wide: bool


def validate_matrix_path(path: PathLike) -> str:
    """Return the extension of `path`. Raise PrepdbError unless a matrix can be written in that format."""
    return _MATRIX_WRITERS.get_suffix(path)


def save_matrix(matrix: _LabelledMatrix, path: PathLike, wide: bool) -> None:
    """Write `matrix` in the format of the extension of `path`. If `wide` is true, a table has a column per feature."""
    suffix = validate_matrix_path(path)
    row_count, column_count = matrix.shape
    if wide or suffix in _WORD2VEC_SUFFIXES:
        _check_dense_size(row_count * column_count, path)
    if suffix == ".npz":  # NumPy pads every string of an array to the length of the longest.
        _check_dense_size(column_count * max(map(len, matrix.features), default=0), path)
    _MATRIX_WRITERS.write_file(_MatrixOutput(matrix, wide), path)


def _check_dense_size(element_count: int, path: object) -> None:
    if element_count > _MAX_DENSE_ELEMENTS:
        raise PrepdbError(
            f"The matrix is too large for the layout of {path}: it needs {element_count:,} elements, and the limit is "
            f"{_MAX_DENSE_ELEMENTS:,}. Reduce it with --top, or write .parquet."
        )


def _convert_to_frames(output: _MatrixOutput) -> Frames:
    return [output.matrix.to_polars(output.wide)]


def _write_npz(output: _MatrixOutput, file: IO[bytes]) -> None:
    """Write the layout of `scipy.sparse.save_npz`, with the additional arrays `prepositions` and `features`."""
    matrix = output.matrix
    sparse = matrix.to_scipy()
    np.savez_compressed(
        file,
        format=b"csr",
        shape=sparse.shape,
        data=sparse.data,
        indices=sparse.indices,
        indptr=sparse.indptr,
        prepositions=np.array(matrix.prepositions, str),
        features=np.array(matrix.features, str),
    )


def _write_word2vec(output: _MatrixOutput, file: IO[bytes]) -> None:
    matrix = output.matrix
    row_count, column_count = matrix.shape
    file.write(f"{row_count} {column_count}\n".encode())
    for preposition, row in zip(matrix.prepositions, matrix.to_numpy(), strict=True):
        cells = ["0"] * len(row)
        for index in np.flatnonzero(row).tolist():
            cells[index] = f"{row[index]:.7g}"
        file.write(f"{'_'.join(preposition.split())} {' '.join(cells)}\n".encode())


_MATRIX_WRITERS = TABLE_WRITERS.adapt(_convert_to_frames).with_writers(
    {".npz": _write_npz, **dict.fromkeys(_WORD2VEC_SUFFIXES, _write_word2vec)}
)
