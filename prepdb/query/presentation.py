"""Formatting of result tables for a terminal or a paper: numbers are rounded, and each interval is one cell."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

import polars as pl

from prepdb.ingest.sources.file_names import strip_suffixes
from prepdb.query.cross_tables import list_label_columns, pivot_cells
from prepdb.query.table_kind import TableKind

type Row = dict[str, Any]
type CellFormatter = Callable[[Row], str | None]

MIN_PRINTED_P_VALUE = 0.001


class FormattedTable(NamedTuple):
    """A table as text.

    Attributes:
        cells: Its columns, named by their headings.
        numeric_headings: The headings of the columns that are aligned to the right.
    """

    cells: pl.DataFrame
    numeric_headings: list[str]


def format_table(table: pl.DataFrame, kind: TableKind, side_names: tuple[str, str] = ("A", "B")) -> FormattedTable:
    """Return `table` as text, without the figures that assume independent occurrences or correct tags.

    `side_names` names the two sides of a comparison.
    """
    match kind:
        case TableKind.RATES:
            formatters, text_headings = _build_rate_formatters(table), list_label_columns(table)
        case TableKind.SHARES:
            formatters, text_headings = _build_share_formatters(table), list_label_columns(table)
        case TableKind.RATE_COMPARISON:
            formatters = _build_comparison_formatters(side_names, unit="per million", scale=1e6)
            text_headings = table.columns[:1]
        case TableKind.SHARE_COMPARISON:
            formatters, text_headings = _build_comparison_formatters(side_names, unit="%", scale=100), table.columns[:2]
        case TableKind.GOVERNMENT:
            formatters, text_headings = _build_government_formatters(), ["governor", "class", "preposition", "example"]
        case TableKind.COLLOCATES:
            formatters = {name: _build_typed_formatter(name, column_type) for name, column_type in table.schema.items()}
            text_headings = [name for name, column_type in table.schema.items() if not column_type.is_numeric()]
    formatters = {name: itemgetter(name) for name in text_headings if name not in formatters} | formatters
    if "tag_p" in table.columns:
        formatters["p of tags"] = _build_p_value_formatter("tag_p")
    if "tag_low" in table.columns and "corrected" in table["estimator"]:
        formatters["estimator"] = itemgetter("estimator")
    rows = [
        [format_cell(row) or "" for format_cell in formatters.values()]
        for row in shorten_file_names(table).iter_rows(named=True)
    ]
    cells = pl.DataFrame(rows, dict.fromkeys(formatters, pl.String), orient="row")
    return FormattedTable(cells, [heading for heading in formatters if heading not in text_headings])


def format_cross_table(table: pl.DataFrame, kind: TableKind) -> FormattedTable:
    """Return the cross-table of a table of frequencies as text. A cell has the count, and the percentage or rate."""
    if kind is TableKind.SHARES:
        zero_cell = "0 (0.0%)"
        cells = [f"{count:,} ({share or 0:.1%})" for count, share in zip(table["count"], table["share"], strict=True)]
    else:
        zero_cell = "0 (0.0)"
        cells = [f"{count:,} ({rate:,.1f})" for count, rate in zip(table["count"], table["per_million"], strict=True)]
    cross_table = pivot_cells(shorten_file_names(table), kind, pl.Series(cells, dtype=pl.String), zero_cell=zero_cell)
    totals = pl.Series("total", [f"{total:,}" for total in cross_table["total"]], pl.String)
    row_label_count = len(list_label_columns(table)) - 1
    return FormattedTable(cross_table.with_columns(totals).fill_null(""), cross_table.columns[row_label_count:])


def shorten_file_names(table: pl.DataFrame) -> pl.DataFrame:
    """Strip the suffixes in the column `file` (`news.conllu.gz` becomes `news`), unless two names would collide."""
    if "file" not in table.columns or table.is_empty():
        return table
    short_names = {name: strip_suffixes(name, "txt") for name in table["file"].unique()}
    if len(set(short_names.values())) < len(short_names):
        return table
    return table.with_columns(pl.col("file").replace(short_names))


def _build_rate_formatters(table: pl.DataFrame) -> dict[str, CellFormatter]:
    return {
        "count": _build_count_formatter("count"),
        "per million": _build_number_formatter("per_million"),
        "95% interval": _build_interval_formatter(),
        **_build_dispersion_formatters(table),
    }


def _build_share_formatters(table: pl.DataFrame) -> dict[str, CellFormatter]:
    formatters = {
        "count": _build_count_formatter("count"),
        "of": _build_count_formatter("total"),
        "%": _build_number_formatter("share", scale=100),
        "95% interval": _build_interval_formatter(scale=100),
    }
    if table["undecided"].sum():
        formatters["undecided"] = _build_count_formatter("undecided")
    return formatters | _build_dispersion_formatters(table)


def _build_dispersion_formatters(table: pl.DataFrame) -> dict[str, CellFormatter]:
    return {"DP": _build_number_formatter("dispersion", digits=2)} if table["dispersion"].count() else {}


def _build_comparison_formatters(side_names: tuple[str, str], *, unit: str, scale: float) -> dict[str, CellFormatter]:
    name_a, name_b = side_names
    return {
        f"in {name_a}": _build_count_formatter("count_a"),
        f"in {name_b}": _build_count_formatter("count_b"),
        f"{unit} A": _build_number_formatter("share_a", scale=scale),
        f"{unit} B": _build_number_formatter("share_b", scale=scale),
        "log ratio": _build_number_formatter("log_ratio", digits=2),
        "95% interval": _build_interval_formatter(digits=2),
        "p by texts": _build_p_value_formatter("p_texts"),
    }


def _build_government_formatters() -> dict[str, CellFormatter]:
    return {
        "governor": itemgetter("governor"),
        "class": itemgetter("governor_class"),
        "preposition": lambda row: " + ".join(filter(None, [row["preposition"], row["shown_case"]])),
        "count": _build_count_formatter("count"),
        "case %": _build_number_formatter("case_share", scale=100, digits=0),
        "undecided": _build_count_formatter("undecided"),
        "strength": _build_number_formatter("strength"),
        "da %": _build_number_formatter("da_forms", scale=100, digits=0),
        "example": itemgetter("example"),
    }


def _build_typed_formatter(column: str, column_type: pl.DataType) -> CellFormatter:
    if column_type.is_integer():
        return _build_count_formatter(column)
    if column_type.is_numeric():
        is_p_value = column.partition("_")[0] == "p"
        return _build_p_value_formatter(column) if is_p_value else _build_number_formatter(column, digits=2)
    if column_type == pl.List:
        return lambda row: ", ".join(map(str, row[column] or ()))
    return lambda row: None if row[column] is None else str(row[column])


def _build_count_formatter(column: str) -> CellFormatter:
    return lambda row: None if row[column] is None else f"{row[column]:,}"


def _build_number_formatter(column: str, *, scale: float = 1, digits: int = 1) -> CellFormatter:
    return lambda row: None if row[column] is None else f"{row[column] * scale:,.{digits}f}"


def _build_interval_formatter(*, scale: float = 1, digits: int = 1) -> CellFormatter:
    format_low = _build_number_formatter("low", scale=scale, digits=digits)
    format_high = _build_number_formatter("high", scale=scale, digits=digits)
    return lambda row: None if row["low"] is None else f"[{format_low(row)}, {format_high(row)}]"


def _build_p_value_formatter(column: str) -> CellFormatter:
    def format_p_value(row: Row) -> str | None:
        p_value = row[column]
        if p_value is None:
            return None
        return f"< {MIN_PRINTED_P_VALUE}" if p_value < MIN_PRINTED_P_VALUE else f"{p_value:.3f}"

    return format_p_value
