"""Labelling sheets: concordances that are written with an empty column `label`, and read after a user fills it in."""

from functools import partial
from pathlib import Path
from typing import IO, Any

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.logging import logger
from prepdb.common.paths import PathLike, resolve_path
from prepdb.io.formats import Frames, unescape_formula
from prepdb.io.frames import FrameSource, TableSource
from prepdb.io.headers import LABEL_HEADER
from prepdb.io.label_files import (
    COMPARED_LABEL_COLUMNS,
    CONTEXT_COLUMNS,
    DEFINITION_SEPARATOR,
    SENSE_LIST_COLUMNS,
    TYPED_SUFFIXES,
    has_anchor_keys,
    is_sense_list,
    read_typed_table,
)
from prepdb.io.reader import Table, parse_integer, read_all_tables, select_tables
from prepdb.io.rows import create_encoding_error
from prepdb.io.writers import TABLE_WRITERS
from prepdb.io.xlsx_writer import write_workbook
from prepdb.senses.bundled import load_inventory
from prepdb.senses.labels.anchors import ANCHOR_KEY_SCHEMA, compute_anchors, parse_anchor_key
from prepdb.senses.labels.spellings import map_to_inventory
from prepdb.sql import get_statement
from prepdb.storage import Connection

_OMITTED_COLUMNS = ("text", "conllu", "hits", "object_span", "governor_span")
_SENSE_LIST_TITLE = "Senses"
_MAX_LISTED_SENSES = 200  # A label set with more distinct labels is not an inventory of senses.
_REPLACEMENT_CHARACTER = "\ufffd"
_SHEET_SCHEMA: dict[str, Any] = {
    "location": pl.String,
    "label_set": pl.String,
    "corpus": pl.String,
    "file": pl.String,
    "sentence": pl.Int32,
    "position": pl.Int32,
    "label": pl.String,
    "sent_id": pl.String,
    "content_hash": pl.String,
    "sample": pl.String,
    "is_adjudicated": pl.Boolean,
    **dict.fromkeys(CONTEXT_COLUMNS, pl.String),
    **ANCHOR_KEY_SCHEMA,
}


def write_labelling_sheet(connection: Connection, examples: pl.DataFrame, path: PathLike) -> None:
    """Write the concordance `examples` to `path` as a labelling sheet."""
    save_labelling_sheet(connection, build_labelling_sheet(connection, examples), path)


def add_concordance_columns(connection: Connection, rows: pl.DataFrame) -> pl.DataFrame:
    """Return `rows`, which have distinct token keys, with the context, preposition, object and governor of each."""
    lines = connection.fetch_frame(get_statement("labels.read_sheet_rows"), sheet_keys=rows.select(TOKEN_KEY))
    return lines.join(rows, on=TOKEN_KEY, maintain_order="right")


def build_labelling_sheet(connection: Connection, examples: pl.DataFrame) -> pl.DataFrame:
    """Return the concordance `examples` with an empty column `label` and the anchor `key` of each word."""
    anchor_keys = compute_anchors(connection, examples).select(*TOKEN_KEY, "key")
    leading_columns = [name for name in (*COMPARED_LABEL_COLUMNS, *CONTEXT_COLUMNS) if name in examples.columns]
    return examples.join(anchor_keys, on=TOKEN_KEY, maintain_order="left").select(
        pl.lit(None, pl.String).alias("label"),
        *leading_columns,
        pl.exclude("label", *leading_columns, *_OMITTED_COLUMNS),
    )


def save_labelling_sheet(connection: Connection, sheet: pl.DataFrame, path: PathLike) -> None:
    """Write `sheet` in the format of the extension of `path`. A workbook gets a drop-down list of senses."""
    TABLE_WRITERS.with_writers({".xlsx": partial(_write_sheet_workbook, connection)}).write_file([sheet], path)


def read_labelling_sheet(path: TableSource, encoding: str) -> pl.DataFrame:
    """Return the labelled rows of every worksheet of a sheet, of a data frame, or of an export of `labels`.

    Each row has its `location` for messages, and the fields of its anchor key, which may be null. Only an export has
    a `label_set` and a `content_hash`. Only the cells `label`, `corpus` and `file` must be valid in `encoding`.
    """
    if not isinstance(path, FrameSource) and Path(path).suffix.lower() in TYPED_SUFFIXES:
        records = _read_typed_export(path)
    else:
        records = [record for table in _read_label_tables(path, encoding) for record in _parse_table(table, encoding)]
    if not records:
        raise PrepdbError(f"{path} has no label yet. Fill in the column label, and save the file.")
    rows = pl.DataFrame(records, _SHEET_SCHEMA)
    if (rows["label_set"].is_not_null() & rows["digest"].is_null()).any():
        logger.info(f"{path} has exported labels without a key. They are on the right words only if no file changed.")
    return rows.with_columns(_remove_definitions(rows["label"]))


def _write_sheet_workbook(connection: Connection, frames: Frames, file: IO[bytes]) -> None:
    senses = _list_sense_choices(connection)
    choices = f"{_SENSE_LIST_TITLE}!$A$2:$A${len(senses) + 1}"
    write_workbook({"Sheet": frames, _SENSE_LIST_TITLE: [senses]}, file, choices_by_title={"Sheet": choices})


def _list_sense_choices(connection: Connection) -> pl.DataFrame:
    """Return `SENSE_LIST_COLUMNS` for the labels of the store's custom inventories, and then for the bundled senses."""
    inventory = load_inventory()
    custom_labels = dict.fromkeys(
        label
        for _, labels in connection.fetch_rows(get_statement("labels.list_set_labels"))
        if len(labels) <= _MAX_LISTED_SENSES and not map_to_inventory(labels)
        for label in labels
        if label not in inventory["sense"]
    )
    senses = pl.concat([pl.DataFrame({"sense": list(custom_labels)}, {"sense": pl.String}), inventory], how="diagonal")
    choice = pl.concat_str("sense", "definition", separator=DEFINITION_SEPARATOR, ignore_nulls=True)
    return senses.with_columns(choice=choice).select(SENSE_LIST_COLUMNS)


def _remove_definitions(labels: pl.Series) -> pl.Series:
    """Replace each choice from the drop-down list, which is a bundled sense with its definition, by that sense."""
    senses = labels.str.split(DEFINITION_SEPARATOR).list.first()
    return senses.zip_with(senses.is_in(load_inventory()["sense"].to_list()), labels)


def _read_label_tables(path: TableSource, encoding: str) -> list[Table]:
    all_tables = read_all_tables(path, LABEL_HEADER, encoding=encoding, errors="replace")
    tables = [table for table in all_tables if not is_sense_list(table)]
    for table in tables:
        if table.header is None and table.body and "\0" in "".join(table.body[0].cells):  # This is UTF-16.
            raise create_encoding_error(path, 1, encoding)
        if table.header is None and has_anchor_keys(table):
            raise PrepdbError(
                f"{table.source} is a labelling sheet, but has no header with the columns label, sentence and "
                "position. Give those columns their names again."
            )
    if all(table.header is None for table in tables):
        raise _create_header_error(path)
    return select_tables(tables, lambda table: table.header is not None)


def _create_header_error(path: TableSource) -> PrepdbError:
    return PrepdbError(
        f"{path} has no header with the columns label, sentence and position. "
        "Create a labelling sheet with: prepdb labels sample STORE PREPOSITION --sample 100 -o FILE.xlsx"
    )


def _read_typed_export(path: PathLike) -> list[dict[str, object]]:
    frame = read_typed_table(resolve_path(path), is_parquet=Path(path).suffix.lower() == ".parquet")
    if len(frame) and not {"label", "sentence", "position"}.issubset(frame.columns):
        raise _create_header_error(path)
    rows = (
        {column: str(value) for column, value in row.items() if value not in (None, "")} for row in frame.to_dicts()
    )
    return [_parse_cells(cells, source=str(path), line=line) for line, cells in enumerate(rows, 1) if "label" in cells]


def _parse_table(table: Table, encoding: str) -> list[dict[str, object]]:
    assert table.header is not None
    columns = table.header.lowercase_cells
    for column in ("label", *TOKEN_KEY):
        if columns.count(column) > 1:
            raise PrepdbError(f"{table.source}, line {table.header.line}: two columns are named {column}. Rename one.")
    records = []
    for row in table.body:
        cells = {column: unescape_formula(cell) for column, cell in zip(columns, row.cells, strict=False) if cell}
        if "label" not in cells or row.lowercase_cells == columns:  # Concatenated sheets repeat the header.
            continue
        if any(_REPLACEMENT_CHARACTER in cells.get(column, "") for column in ("label", "corpus", "file")):
            raise create_encoding_error(table.source, row.line, encoding)
        records.append(_parse_cells(cells, source=table.source, line=row.line))
    return records


def _parse_cells(cells: dict[str, str], *, source: str, line: int) -> dict[str, object]:
    location = f"{source}, line {line}"
    anchor = parse_anchor_key(cells["key"]) if "key" in cells else dict.fromkeys(ANCHOR_KEY_SCHEMA)
    if anchor is None:
        raise PrepdbError(f"{location}: the key {cells['key']!r} is malformed. Restore or delete it.")
    numbers = {
        column: parse_integer(cells.get(column, ""), column=column, path=source, line=line)
        for column in ("sentence", "position")
    }
    is_adjudicated = all(column in cells for column in COMPARED_LABEL_COLUMNS)
    return {**cells, **numbers, **anchor, "location": location, "is_adjudicated": is_adjudicated}
