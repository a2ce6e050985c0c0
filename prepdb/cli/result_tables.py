"""The options and the output that the commands with a result table share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from prepdb.cli.printing import format_count, get_terminal_width, measure_width, truncate_end
from prepdb.cli.tables import COLUMN_GAP, OutputFormat, print_frames, print_table
from prepdb.common.logging import logger
from prepdb.query.table_kind import TableKind

if TYPE_CHECKING:
    import polars as pl

OutputOption = Annotated[
    Path | None,
    Option("-o", "--output", metavar="FILE", help="Write the table as .xlsx, .csv, .tsv, .parquet or .tex."),
]
FormatOption = Annotated[
    OutputFormat,
    Option("--format", case_sensitive=False, help="The format to print: table, csv, tsv, xlsx, json or parquet."),
]
LimitOption = Annotated[int, Option("-n", "--limit", metavar="N", help="The number of rows to print, or 0 for all.")]

_MIN_EXAMPLE_WIDTH = 30


def present_result(
    table: pl.DataFrame,
    kind: TableKind,
    *,
    output: Path | None,
    output_format: OutputFormat,
    max_rows: int = 0,
    side_names: tuple[str, str] = ("A", "B"),
) -> None:
    """Print `table`, or log that it was written to `output`. A positive `max_rows` limits only a text table."""
    from prepdb.query.presentation import format_table

    if output:
        logger.info(f"Wrote {format_count(len(table), 'row')} to {output}.")
    elif output_format != OutputFormat.TABLE:
        print_frames([table], output_format)
    elif len(table):
        cells, numeric_headings = format_table(table.head(max_rows) if max_rows > 0 else table, kind, side_names)
        if kind is TableKind.GOVERNMENT:
            cells = _truncate_examples(cells)
        print_table(cells, right_aligned_columns=numeric_headings)
        _log_omitted_rows(len(table) - len(cells))


def print_cross_table(table: pl.DataFrame, kind: TableKind, *, max_rows: int) -> None:
    """Print the cross-table of a table of frequencies, or its first `max_rows` rows if that is positive."""
    from prepdb.query.presentation import format_cross_table

    cells, numeric_headings = format_cross_table(table, kind)
    printed_cells = cells.head(max_rows) if max_rows > 0 else cells
    print_table(printed_cells, right_aligned_columns=numeric_headings)
    _log_omitted_rows(len(cells) - len(printed_cells))


def _log_omitted_rows(row_count: int) -> None:
    if row_count:
        logger.info(f"{row_count:,} more rows: add -n 0, or write them all with -o.")


def _truncate_examples(text_table: pl.DataFrame) -> pl.DataFrame:
    """Shorten the column `example` to the part of the terminal's width that the remaining columns leave free."""
    import polars as pl

    occupied_width = sum(
        max(map(measure_width, [column.name, *column])) + COLUMN_GAP for column in text_table.drop("example")
    )
    example_width = max(get_terminal_width() - occupied_width, _MIN_EXAMPLE_WIDTH)
    return text_table.with_columns(
        example=pl.Series([truncate_end(text, example_width) for text in text_table["example"]])
    )
