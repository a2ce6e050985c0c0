"""Serialisation of Polars frames as CSV, TSV, JSON and Parquet.

Each function takes one table as an iterable of frames with the same columns, so that a large result can be streamed.
"""

import codecs
import json
import re
from collections.abc import Iterable
from itertools import chain
from typing import IO

import polars as pl

type Frames = Iterable[pl.DataFrame]

# A spreadsheet evaluates text that matches the first pattern. A number or a sequence of signs is harmless.
_FORMULA_PATTERN = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS_PATTERN = r"^([+-]?[0-9]+([.,][0-9]+)?|[+\-]+|[=@])$"
_ESCAPED_FORMULA_PATTERN = r"^'+[=+\-@]"


def write_delimited(frames: Frames, file: IO[bytes], *, delimiter: str, byte_order_mark: bool) -> None:
    """Write CSV or TSV, with an apostrophe before text that a spreadsheet would evaluate as a formula.

    Excel needs the byte-order mark to recognise a file as UTF-8.
    """
    if byte_order_mark:
        file.write(codecs.BOM_UTF8)
    for index, frame in enumerate(frames):
        if not frame.width:
            continue
        if index == 0:
            header = pl.DataFrame({"name": frame.columns}).select(_escape_formulas(pl.col("name"))).transpose()
            file.write(header.write_csv(include_header=False, separator=delimiter).encode())
        body = flatten_frame(frame).with_columns(_escape_formulas(pl.col(pl.String)))
        file.write(body.write_csv(include_header=False, separator=delimiter).encode())


def quote_apostrophes(text: pl.Expr) -> pl.Expr:
    """Add an apostrophe to text that looks like an escaped formula, so that `unescape_formula` restores that text."""
    return text.str.replace(_ESCAPED_FORMULA_PATTERN, "'$0")


def unescape_formula(text: str) -> str:
    """Return `text` without the apostrophe that `write_delimited` or `quote_apostrophes` has put before it."""
    return text[1:] if re.match(_ESCAPED_FORMULA_PATTERN, text) else text


def write_json(frames: Frames, file: IO[bytes]) -> None:
    """Write one JSON array, with one object per line."""
    has_rows = False
    for frame in frames:
        if frame.is_empty():
            continue
        converted = frame.with_columns(pl.selectors.decimal().cast(pl.Float64), pl.col(pl.Binary).bin.encode("hex"))
        file.write(b",\n" if has_rows else b"[\n")
        file.write(converted.write_ndjson().rstrip("\n").replace("\n", ",\n").encode())
        has_rows = True
    file.write(b"\n]\n" if has_rows else b"[]\n")


def write_parquet(frames: Frames, file: IO[bytes]) -> None:
    """Write a Parquet file. `frames` must contain at least one frame, which determines the schema."""
    from pyarrow.parquet import ParquetWriter

    tables = (frame.to_arrow() for frame in frames)
    first_table = next(tables)
    with ParquetWriter(file, first_table.schema, compression="zstd") as writer:
        for table in chain([first_table], tables):
            writer.write_table(table)


def format_column_letters(number: int) -> str:
    """Return the name that a spreadsheet has for the column `number`: A for 1, Z for 26 and AA for 27."""
    quotient, remainder = divmod(number - 1, 26)
    return (format_column_letters(quotient) if quotient else "") + chr(ord("A") + remainder)


def flatten_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """Return `frame` with nested values as JSON, binary values as hexadecimal text, and categories as strings."""
    return pl.DataFrame([_flatten_column(column) for column in frame])


def _flatten_column(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested():
        texts = [
            None if value is None else json.dumps(value, ensure_ascii=False, default=str) for value in column.to_list()
        ]
        return pl.Series(column.name, texts, pl.String)
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column


def _escape_formulas(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(_FORMULA_PATTERN) & ~text.str.contains(_HARMLESS_PATTERN)
    return pl.when(is_formula).then(text.str.replace("^", "'")).otherwise(text)
