"""Printing data frames, as aligned text tables or in a file format."""

import sys
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from typing import IO, TYPE_CHECKING, Any, Self

from prepdb.cli.printing import measure_width, pad_text
from prepdb.common.errors import escape_control_characters

if TYPE_CHECKING:
    import polars as pl

TEXT_TABLE_SUFFIX = ".txt"
COLUMN_GAP = 2
_MIN_SECTION_ROWS = 10_000
_MIN_FIXED_POINT_VALUE = 1e-3


class OutputFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    TSV = "tsv"
    XLSX = "xlsx"
    JSON = "json"
    PARQUET = "parquet"

    @classmethod
    def from_suffix(cls, suffix: str) -> Self:
        return next(output_format for output_format in cls if output_format.suffix == suffix)

    @property
    def suffix(self) -> str:
        """The file extension that selects this format's writer."""
        return TEXT_TABLE_SUFFIX if self is OutputFormat.TABLE else f".{self.value}"


def print_frames(frames: Iterable[pl.DataFrame], output_format: OutputFormat) -> None:
    """Write `frames`, the consecutive batches of one table, to standard output."""
    from prepdb.io.writers import PIPE_WRITERS

    writers = PIPE_WRITERS.with_writers({TEXT_TABLE_SUFFIX: write_text_table})
    writers.write_stream(frames, sys.stdout.buffer, output_format.suffix)


def write_text_table(frames: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    """Write `frames` as one text table. A long table is aligned in sections, which bounds the memory."""
    for index, frame in enumerate(_merge_small_frames(frames)):
        file.write(render_table(frame, show_header=index == 0).encode(errors="backslashreplace"))
        file.flush()


def _merge_small_frames(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Yield the rows of `frames` in larger frames, since DuckDB can return a short one for each partition."""
    section = None
    for frame in frames:
        section = frame if section is None else section.vstack(frame)
        if section.height >= _MIN_SECTION_ROWS:
            yield section
            section = None
    if section is not None:
        yield section


def print_table(frame: pl.DataFrame, *, right_aligned_columns: Collection[str] = ()) -> None:
    print(render_table(frame, right_aligned_columns=right_aligned_columns), end="")


def render_table(frame: pl.DataFrame, *, show_header: bool = True, right_aligned_columns: Collection[str] = ()) -> str:
    """Return `frame` as lines of aligned columns. No cell is truncated or wrapped, whatever the terminal's width.

    Numeric columns and `right_aligned_columns` are aligned to the right.
    """
    columns = [
        _format_column(
            series,
            show_header=show_header,
            align_right=series.dtype.is_numeric() or series.name in right_aligned_columns,
        )
        for series in frame
    ]
    lines = map((" " * COLUMN_GAP).join, zip(*columns, strict=True))
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _format_column(series: pl.Series, *, show_header: bool, align_right: bool) -> list[str]:
    """Return the cells of `series`, padded to one width. With `show_header`, its name and an underline come first."""
    name = escape_control_characters(series.name)
    cells = [_format_cell(value) for value in series.to_list()]
    width = max(1, *map(measure_width, [name, *cells]))
    if show_header:
        cells = [name, "-" * width, *cells]
    return [pad_text(cell, width, align_right=align_right) for cell in cells]


def _format_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= _MIN_FIXED_POINT_VALUE else f"{value:.2e}"
    if isinstance(value, list):
        return f"[{', '.join(map(_format_cell, value))}]"
    if isinstance(value, dict):
        entries = (f"{_format_cell(key)}={_format_cell(item)}" for key, item in value.items())
        return f"{{{', '.join(entries)}}}"
    return "NULL" if value is None else escape_control_characters(str(value))
