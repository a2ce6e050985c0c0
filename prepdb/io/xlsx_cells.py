"""The XML for the rows and cells of a worksheet.

Whole columns are formatted at once. A library that makes a Python call for each cell takes many times as long.
"""

from itertools import count, groupby

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from prepdb.common.errors import PrepdbError, escape_control_characters
from prepdb.io.formats import flatten_frame, format_column_letters

_MAX_CELL_CHARACTERS = 32_767
_MAX_INTEGER = 10**15 - 1  # Excel rounds longer integers.
_RIGHT_ALIGNED_COLUMN = "before"  # The left context of a concordance line ends beside its keyword.

# XML 1.0 forbids most control characters, and the last two code points of the first plane.
_CHARACTER_ESCAPES = {
    character: escaped
    for character in map(chr, range(160))
    if (escaped := escape_control_characters(character)) != character
} | {"\ufffe": "\\ufffe", "\uffff": "\\uffff"}
_XML_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def format_rows(frame: pl.DataFrame, first_row_number: int) -> pa.Buffer:
    """Return a `row` element for each row of `frame`, which is not empty. Null and the empty string have no cell."""
    row_count = len(frame)
    row_numbers = pa.array(np.arange(first_row_number, first_row_number + row_count)).cast(pa.large_string())
    # Adjacent columns of one type are formatted as one series, because a matrix can have thousands of them.
    groups = groupby(flatten_frame(frame), lambda column: (column.dtype, column.name == _RIGHT_ALIGNED_COLUMN))
    column_letters = map(format_column_letters, count(1))
    elements = [_concatenate_texts('<row r="', row_numbers, '">')]
    for (_, is_right_aligned), group in groups:
        columns = list(group)
        starts = pa.array([f'<c r="{next(column_letters)}' for _ in columns], pa.large_string())
        repeated_starts = starts.take(np.arange(len(columns)).repeat(row_count))
        repeated_numbers = pa.concat_arrays([row_numbers] * len(columns))
        cells = [
            _concatenate_texts(repeated_starts, repeated_numbers, prefix, values.to_arrow(), suffix)
            for prefix, values, suffix in _split_by_cell_type(pl.concat(columns, rechunk=True), is_right_aligned)
        ]
        elements.append(pc.coalesce(*cells))
    elements.append(pa.repeat(pa.scalar("</row>", pa.large_string()), row_count))
    row_major_order = np.arange((frame.width + 2) * row_count).reshape(-1, row_count).T.ravel()
    rows = pa.concat_arrays(elements).take(row_major_order)
    return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()]  # Arrow stores strings contiguously.


def _concatenate_texts(*texts: str | pa.Array) -> pa.Array:
    """Return the concatenation of `texts` for each element, or null if one of them is null."""
    arguments = (pa.scalar(text, pa.large_string()) if isinstance(text, str) else text for text in (*texts, ""))
    return pc.binary_join_element_wise(*arguments)


def _split_by_cell_type(column: pl.Series, is_right_aligned: bool) -> list[tuple[str, pl.Series, str]]:
    """Return the XML before the value, the values and the XML after it, for each type of cell that `column` needs.

    A value is null in all types but one. Text is typed as such, so Excel reads none as a formula or a date.
    """
    if column.dtype == pl.Boolean:
        return [('" t="b"><v>', column.cast(pl.Int8).cast(pl.String), "</v></c>")]
    if not column.dtype.is_numeric():
        return [_format_text_cells(column, is_right_aligned)]
    if column.dtype.is_integer():
        is_number = column.cast(pl.Float64).abs() <= _MAX_INTEGER
        numbers = column.cast(pl.String)
    else:
        column = column.cast(pl.Float64)
        is_number = column.is_finite()
        numbers = column.cast(pl.String).str.strip_suffix(".0")
    if is_number.all():
        return [('"><v>', numbers, "</v></c>")]
    return [
        ('"><v>', numbers.set(~is_number, None), "</v></c>"),
        _format_text_cells(column.set(is_number, None), is_right_aligned),
    ]


def _format_text_cells(column: pl.Series, is_right_aligned: bool) -> tuple[str, pl.Series, str]:
    if column.dtype != pl.String:
        column = pl.Series(column.name, [None if value is None else str(value) for value in column], pl.String)
    texts = column.set(column == "", None).str.replace_many(_CHARACTER_ESCAPES)
    if (lengths := texts.str.len_chars()).gt(_MAX_CELL_CHARACTERS).any():
        raise PrepdbError(
            f"A cell of a workbook holds at most {_MAX_CELL_CHARACTERS:,} characters, but a value has "
            f"{max(lengths.drop_nulls()):,}. Write .csv or .parquet."
        )
    style = ' s="1"' if is_right_aligned else ""
    space = ' xml:space="preserve"' if texts.str.contains(" ", literal=True).any() else ""
    prefix = f'"{style} t="inlineStr"><is><t{space}>'
    return prefix, texts.str.replace_many(_XML_ENTITIES), "</t></is></c>"
