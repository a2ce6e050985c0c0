"""Data frames in place of the files that users supply as tables."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import PathLike
from prepdb.io.rows import Row, RowFactory

if TYPE_CHECKING:
    import polars as pl

type Frame = Any  # a Polars or pandas DataFrame, or an Arrow table
type TableSource = PathLike | FrameSource


@dataclass(frozen=True, eq=False)
class FrameSource:
    """A data frame that is read like a file. In messages, its rows count as lines 1, 2 and so on."""

    frame: pl.DataFrame

    def __str__(self) -> str:
        return "The data frame"

    def read_rows(self) -> list[Row]:
        """Return the column names and the non-empty rows, as text."""
        factory = RowFactory(self)
        records = enumerate([self.frame.columns, *self.frame.iter_rows()])
        rows = (factory.create_row(line, list(map(_format_value, record))) for line, record in records)
        return [row for row in rows if row]


def is_frame(value: object) -> bool:
    import polars as pl

    return isinstance(value, pl.LazyFrame) or (hasattr(value, "__arrow_c_stream__") and hasattr(value, "columns"))


def convert_to_polars(frame: Frame) -> pl.DataFrame:
    """Return `frame` as a Polars frame. A pandas index becomes the first column, unless it only numbers the rows."""
    import polars as pl
    import pyarrow as pa

    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if hasattr(frame, "reset_index"):
        is_row_number = not any(frame.index.names) and frame.index.dtype.kind in "iu"
        frame = frame.reset_index(drop=is_row_number).rename(columns=str)
    try:
        return pl.DataFrame(pa.table(frame))
    except (pa.ArrowException, ValueError) as error:
        raise PrepdbError(
            f"The data frame cannot be read: {error}. Give each column a name of its own and values of one type."
        ) from None


def resolve_table_source(table: PathLike | Frame) -> TableSource:
    """Return `table` as `read_all_tables` accepts it. Raise PrepdbError unless it is a path or a data frame."""
    if isinstance(table, str | os.PathLike | FrameSource):
        return table
    if not is_frame(table):
        raise PrepdbError(f"A table must be a path or a Polars or pandas DataFrame, not {type(table).__name__}.")
    return FrameSource(convert_to_polars(table))


def _format_value(value: object) -> str:
    """Return `value` as a cell's text. pandas stores an integer column that has missing values as floats."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00")
