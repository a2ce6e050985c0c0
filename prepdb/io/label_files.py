"""Recognition of the files that contain a user's labels: labelling sheets, and exports of the table `labels`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.keys import TOKEN_KEY
from prepdb.io.delimited import SAMPLE_LENGTH
from prepdb.io.headers import HeaderRule
from prepdb.io.reader import MAX_TABLE_BYTES, Table, is_workbook, parse_all_tables, read_all_tables
from prepdb.io.rows import Row

# The macro `internal.format_anchor_key` writes this format.
ANCHOR_KEY_PATTERN = re.compile(r"(?i)k([0-9a-f]{1,16})-(\d{1,9}-\d{1,9})-(\d{1,9})-(\d{1,9})-(\d{1,9})-([01])")
CONTEXT_COLUMNS = ("before", "word", "after")
COMPARED_LABEL_COLUMNS = ("label_a", "label_b")  # Only a sheet of disagreements has these.
# A workbook's drop-down list shows the first column of a worksheet with this header.
SENSE_LIST_COLUMNS = ["choice", "sense", "group", "definition"]
DEFINITION_SEPARATOR = " — "  # A choice is a sense, or a sense and its definition with this between them.
TYPED_SUFFIXES = (".parquet", ".json")  # No spreadsheet edits these formats, so their text is never escaped.

_LABEL_COLUMNS = ("label_set", *TOKEN_KEY, "label")
# These are the columns that prepdb writes to a labelling sheet or to an export of labels.
_GENERATED_COLUMNS = {
    *_LABEL_COLUMNS,
    *CONTEXT_COLUMNS,
    *("sent_id", "object", "governor", "preposition", "shown_case", "context_before", "context_after", "key"),
    *("content_hash", "orphaned", "sample", "inclusion_probability", *COMPARED_LABEL_COLUMNS),
}
_TAG_COLUMNS = {"sense", "probability"}  # A sheet has both or neither, so a lone `sense` is the user's column.


def _is_occurrence_header(row: Row, _candidates: Sequence[Row]) -> bool:
    names = set(row.lowercase_cells)
    return "slot" not in names and (names >= {"sentence", "position"} or names >= {*CONTEXT_COLUMNS})


_OCCURRENCE_HEADER = HeaderRule(_is_occurrence_header)


def has_anchor_keys(table: Table) -> bool:
    """Return whether `table` derives from a sheet or export that prepdb wrote, whatever its header has become."""
    return any(ANCHOR_KEY_PATTERN.fullmatch(cell) for row in table.rows for cell in row.cells)


def is_sense_list(table: Table) -> bool:
    """Return whether `table` is the worksheet that holds the drop-down list of a labelling sheet."""
    return bool(table.rows) and table.rows[0].lowercase_cells[: len(SENSE_LIST_COLUMNS)] == SENSE_LIST_COLUMNS


def has_user_columns(table: Table, ignored_columns: Sequence[str] = ()) -> bool:
    """Return whether a cell is filled in a column that prepdb does not write, such as a renamed column `label`."""
    if table.header is None:
        return True
    columns = table.header.lowercase_cells
    known_columns = {*_GENERATED_COLUMNS, *ignored_columns}
    if _TAG_COLUMNS.issubset(columns):
        known_columns |= _TAG_COLUMNS
    known_indices = {columns.index(column) for column in known_columns if columns.count(column) == 1}
    return any(cell and index not in known_indices for row in table.body for index, cell in enumerate(row.cells))


def read_typed_table(path: Path, *, is_parquet: bool) -> pl.DataFrame:
    """Return the Parquet or JSON table at `path`."""
    try:
        with path.open("rb") as file:
            return pl.read_parquet(file) if is_parquet else pl.read_json(file, infer_schema_length=None)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise PrepdbError(f"{path} cannot be read ({error}). Check the path, or export the labels again.") from None


def loses_label_set(target: Path, replacement: Path, *, is_parquet: bool) -> bool:
    """Return whether the Parquet or JSON file `target` is an export with a label set that `replacement` lacks."""

    def list_label_sets(path: Path) -> set[object]:
        with suppress(PrepdbError, pl.exceptions.PolarsError), path.open("rb") as file:
            # Other tables can be larger than memory, so the columns are checked before any row is read.
            if is_parquet:
                columns = list(pl.read_parquet_schema(file))
            else:
                columns = re.findall(r'"(\w+)":', file.read(SAMPLE_LENGTH).decode("latin-1"))
            if set(_LABEL_COLUMNS).issubset(columns):
                return set(read_typed_table(path, is_parquet=is_parquet)["label_set"])
        return set()

    label_sets = list_label_sets(target)
    return bool(label_sets) and not label_sets <= list_label_sets(replacement)


def loses_sheet_labels(target: Path, replacement: Path) -> bool:
    """Return whether the workbook or text file `target` may hold labels that `replacement` lacks.

    Labels may be under any header and on any worksheet, so everything that was added to a sheet counts as a label.
    """
    tables = _read_tables(target)
    read_new_tables = cache(lambda: _read_tables(replacement))
    for table in tables:
        columns = _get_columns(table)
        if labels := _extract_labels(table):
            new_tables = read_new_tables()
            new_labels = set().union(*map(_extract_labels, new_tables))
            if "label_set" not in columns or len(tables) > len(new_tables) or not labels <= new_labels:
                return True
        if labels or has_anchor_keys(table):
            if has_user_columns(table) or (len(tables) > 1 and not labels):
                return True
        elif columns and has_user_columns(table):
            # A table without keys is either a sheet or the result of a query. The same query may write it again.
            new_columns = [column for new_table in read_new_tables() for column in _get_columns(new_table)]
            if {"label", "key", *CONTEXT_COLUMNS}.issubset(new_columns):
                return True
            if set(CONTEXT_COLUMNS).issubset(columns) and has_user_columns(table, new_columns):
                return True
    return False


def _is_unedited_sense_list(table: Table) -> bool:
    return is_sense_list(table) and all(
        len(row.cells) <= len(SENSE_LIST_COLUMNS)
        and row.get_cell(0) == DEFINITION_SEPARATOR.join(filter(None, [row.get_cell(1), row.get_cell(3)]))
        for row in table.rows[1:]
    )


def _get_columns(table: Table) -> list[str]:
    return table.header.lowercase_cells if table.header else []


def _extract_labels(table: Table) -> set[tuple[str, ...]]:
    """Return the set name, token key and label of each row with a label. The columns that `table` lacks are omitted."""
    columns = _get_columns(table)
    if "label" not in columns:
        return set()
    indices = [columns.index(column) for column in _LABEL_COLUMNS if column in columns]
    return {tuple(map(row.get_cell, indices)) for row in table.body if row.get_cell(indices[-1])}


def _read_tables(path: Path) -> list[Table]:
    """Read a workbook, or the start of a text file and, if that may be a sheet, up to `MAX_TABLE_BYTES` of it."""
    if is_workbook(path):
        return [table for table in read_all_tables(path, _OCCURRENCE_HEADER) if not _is_unedited_sense_list(table)]
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:

        def parse_text(text: str) -> list[Table]:
            data = text.encode()
            return parse_all_tables(data, path, _OCCURRENCE_HEADER, encoding="utf-8", max_bytes=len(data))

        sample = file.read(SAMPLE_LENGTH)
        [table] = parse_text(sample)
        if {"label", "word"}.isdisjoint(_get_columns(table)) and not has_anchor_keys(table):
            return [table]
        return parse_text(sample + file.read(MAX_TABLE_BYTES))
