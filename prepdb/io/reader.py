"""The reader for all tables that users save from a spreadsheet: labels, metadata, lexicons and gold standards.

A caller passes the `HeaderRule` of its kind of table, and interprets the cells of each resulting `Table`.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger
from prepdb.common.paths import PathLike
from prepdb.ingest.sources.streams import normalize_encoding
from prepdb.io.delimited import parse_delimited_text
from prepdb.io.frames import FrameSource, TableSource
from prepdb.io.headers import HeaderRule
from prepdb.io.rows import Row, TableTooLargeError, decode_text
from prepdb.io.xlsx_reader import parse_workbook

MAX_TABLE_BYTES = 32 << 20
# .xls and .ods are not supported. They are listed so that they get the error for workbooks, not that for text.
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class Table:
    """The non-empty rows of a text file or worksheet, without comments, divided at the header.

    `source` names the table in messages: it is the path, with the title if the workbook has several tables.
    If no row is a header, `header` is None and all rows are in `body`.
    """

    title_rows: list[Row]
    header: Row | None
    body: list[Row]
    source: str

    @classmethod
    def from_rows(cls, rows: list[Row], header_rule: HeaderRule, source: str) -> Table:
        """Divide `rows` at the header. Below it, a row that starts with `# ` is data if it fits the columns."""
        uncommented_rows = [row for row in rows if not row.has_comment_prefix]
        index = header_rule.find_header_index(uncommented_rows)
        if index is None:
            return cls(title_rows=[], header=None, body=uncommented_rows, source=source)
        header = uncommented_rows[index]
        body = [row for row in rows[rows.index(header) + 1 :] if not _is_comment(row, header)]
        return cls(title_rows=uncommented_rows[:index], header=header, body=body, source=source)

    @property
    def rows(self) -> list[Row]:
        """All rows, including the title and the header."""
        return self.body if self.header is None else [*self.title_rows, self.header, *self.body]


def is_workbook(path: TableSource) -> bool:
    return not isinstance(path, FrameSource) and Path(path).suffix.lower() in _WORKBOOK_SUFFIXES


def read_all_tables(
    path: TableSource, header_rule: HeaderRule, *, encoding: str = "utf-8", errors: str = "strict"
) -> list[Table]:
    """Return the table in a data frame, CSV or TSV file, or one for each non-empty worksheet, but at least one.

    `encoding` and `errors` apply to text files only.
    """
    if isinstance(path, FrameSource):
        return [Table.from_rows(path.read_rows(), header_rule, str(path))]
    try:
        # Path.expanduser would raise RuntimeError for an unknown user.
        with Path(os.path.expanduser(path)).open("rb") as file:  # noqa: PTH111
            data = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise PrepdbError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    return parse_all_tables(data, path, header_rule, encoding=encoding, errors=errors)


def parse_all_tables(
    data: bytes,
    path: PathLike,
    header_rule: HeaderRule,
    *,
    encoding: str,
    errors: str = "strict",
    max_bytes: int = MAX_TABLE_BYTES,
) -> list[Table]:
    """Parse `data`, the content of the file at `path`. The extension of `path` determines whether it is a workbook."""
    if len(data) > max_bytes:
        raise TableTooLargeError(f"{path} is larger than {max_bytes >> 20} MB, the limit for a table. Split the file.")
    if not is_workbook(path):
        text = decode_text(data, path, encoding=normalize_encoding(encoding), errors=errors)
        return [Table.from_rows(parse_delimited_text(text, path), header_rule, str(path))]
    worksheets = {title: rows for title, rows in parse_workbook(data, path).items() if rows}
    if len(worksheets) < 2:
        return [Table.from_rows(next(iter(worksheets.values()), []), header_rule, str(path))]
    return [Table.from_rows(rows, header_rule, f"{path}, worksheet {title!r}") for title, rows in worksheets.items()]


def select_tables(tables: list[Table], is_expected: Callable[[Table], bool]) -> list[Table]:
    """Return the `tables` that satisfy `is_expected`, and log the others. Return all if none satisfies it."""
    expected_tables = list(filter(is_expected, tables))
    if not expected_tables:
        return tables
    for table in filterfalse(is_expected, tables):
        logger.info(f"Skipped {table.source}: it does not have the expected header.")
    return expected_tables


def check_single_headerless_table(tables: list[Table], expected_header: str) -> None:
    """Raise PrepdbError if there are several `tables` without a header, since any of them could be a cover sheet."""
    if len(tables) > 1 and tables[0].header is None:
        raise PrepdbError(
            f"Neither {tables[0].source} nor another worksheet has a header, so the data cannot be told from notes. "
            f"Add the header {expected_header} to each worksheet with data."
        )


def parse_integer(cell: str, *, column: str, path: object, line: int) -> int:
    """Return the non-negative integer in `cell`, which may have thousands separators or end in `.0`.

    The keyword arguments locate the cell in the error message.
    """
    if re.fullmatch(r"[0-9]{1,3}([ ,.'][0-9]{3}){1,2}|[0-9]{1,9}", cell):  # No fraction is expected: 1.234 is 1234.
        return int(re.sub(r"\D", "", cell))
    if match := re.fullmatch(r"([0-9]{1,9})[.,]00?", cell):
        return int(match[1])
    # Scientific notation is accepted only if it shows every digit, because a spreadsheet rounds it.
    if (match := re.fullmatch(r"([1-9])[.,]([0-9]{1,8})[eE]\+?([0-9]{1,2})", cell)) and len(match[2]) == int(match[3]):
        return int(match[1] + match[2])
    raise PrepdbError(f"{path}, line {line}: the {column} {cell!r} is not a non-negative integer. Correct the cell.")


def _is_comment(row: Row, header: Row) -> bool:
    return row.has_comment_prefix and (row.filled_cell_count == 1 or row.filled_cell_count > len(header.cells))
