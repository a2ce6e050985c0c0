"""Short text and HTML representations of results, for the prompt and for notebooks."""

import html
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from prepdb.common.errors import escape_control_characters

if TYPE_CHECKING:
    import polars as pl

_MAX_TEXT_ROWS = 5
_MAX_HTML_ROWS = 20
_MAX_LINE_WIDTH = 110
_MAX_CELL_WIDTH = 30


class Summary(NamedTuple):
    """What a result shows: one sentence, and tables by caption. The text form has only the start of the first table."""

    headline: str
    tables: Mapping[str, pl.DataFrame] = {}


class Displayable(ABC):
    """A result that is shown as its summary. A dataclass that inherits this needs `repr=False`."""

    @abstractmethod
    def _build_summary(self) -> Summary: ...

    def __repr__(self) -> str:
        headline, tables = self._build_summary()
        table = next((table for table in tables.values() if not table.is_empty()), None)
        return escape_control_characters(headline) + ("" if table is None else f"\n{_format_text_table(table)}")

    def _repr_html_(self) -> str:
        headline, tables = self._build_summary()
        html_tables = (format_html_table(table, caption) for caption, table in tables.items() if not table.is_empty())
        return f"<div><p>{html.escape(headline)}</p>{''.join(html_tables)}</div>"


def format_html_table(table: pl.DataFrame, caption: str) -> str:
    """Return the first rows of `table` as HTML, with no cell shortened."""
    if table.height > _MAX_HTML_ROWS:
        caption += f" (the first {_MAX_HTML_ROWS} of {table.height:,} rows)"
    header = "".join(f"<th>{html.escape(name)}</th>" for name in table.columns)
    rows = (
        "".join(f"<td>{html.escape(_format_cell(value))}</td>" for value in row)
        for row in table.head(_MAX_HTML_ROWS).iter_rows()
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<table><caption style="text-align: left; caption-side: top">{html.escape(caption)}</caption>'
        f"<thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
    )


def _format_text_table(table: pl.DataFrame) -> str:
    rows = [table.columns, *(map(_format_cell, row) for row in table.head(_MAX_TEXT_ROWS).iter_rows())]
    cells = [[_shorten_text(escape_control_characters(cell), _MAX_CELL_WIDTH) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        _shorten_text("  ".join(map(str.ljust, row, widths, strict=True)).rstrip(), _MAX_LINE_WIDTH) for row in cells
    ]
    if table.height > _MAX_TEXT_ROWS:
        lines.append(f"and {table.height - _MAX_TEXT_ROWS:,} more rows")
    return "\n".join(lines)


def _format_cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_format_cell, value))
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
    return "" if value is None else str(value)


def _shorten_text(text: str, max_width: int) -> str:
    return text if len(text) <= max_width else f"{text[: max_width - 1]}…"
