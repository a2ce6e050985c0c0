"""Rows of text cells, which the parsers of delimited text and of workbooks both produce."""

import unicodedata
from typing import NamedTuple

from prepdb.common.errors import PrepdbError
from prepdb.common.memory import MEMORY_VARIABLE, get_memory_limit_megabytes
from prepdb.ingest.sources.streams import check_not_utf8

_COMMENT_PREFIXES = ("# ", "sep=")  # The second starts Excel's declaration of the delimiter.

# These are the approximate sizes of Python's objects.
_ROW_BYTES = 200
_POINTER_BYTES = 8
_STRING_BYTES = 50
_ROWS_MEMORY_SHARE = 0.4  # The file's content, and the frame that the caller builds, need the rest.


class TableTooLargeError(PrepdbError):
    """A table exceeds the size limit or the memory limit."""


class Row(NamedTuple):
    """A row, with the number of its first line in the file."""

    line: int
    cells: list[str]

    @property
    def filled_cell_count(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def lowercase_cells(self) -> list[str]:
        return [cell.lower() for cell in self.cells]

    @property
    def has_comment_prefix(self) -> bool:
        return self.cells[0].startswith(_COMMENT_PREFIXES)

    def get_cell(self, index: int) -> str:
        """Return the cell at `index`, or an empty string if the row is shorter."""
        return self.cells[index] if index < len(self.cells) else ""


class RowFactory:
    """Creates the rows of the file at `path`, and raises PrepdbError once they exceed their share of the memory."""

    def __init__(self, path: object) -> None:
        self._path = path
        self._remaining_bytes = _ROWS_MEMORY_SHARE * get_memory_limit_megabytes() * 1e6

    def create_row(self, line: int, cells: list[str]) -> Row | None:
        """Return a row of the normalised `cells`, or None if all are empty."""
        row = Row(line, [cell and normalize_cell(cell) for cell in cells])
        if not (filled_count := row.filled_cell_count):
            return None
        self._remaining_bytes -= (
            _ROW_BYTES + _POINTER_BYTES * len(cells) + _STRING_BYTES * filled_count + sum(map(len, cells))
        )
        if self._remaining_bytes < 0:
            raise create_memory_error(self._path)
        return row


def normalize_cell(text: str) -> str:
    """Return `text` in NFC, with its whitespace collapsed."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def create_memory_error(path: object) -> TableTooLargeError:
    return TableTooLargeError(
        f"{path} has too many cells for the memory limit of {get_memory_limit_megabytes():,} MB. "
        f"Delete unused rows and columns, split the file, or raise {MEMORY_VARIABLE}."
    )


def create_encoding_error(path: object, line: int, encoding: str) -> PrepdbError:
    return PrepdbError(
        f"{path}, line {line}: the text is not {encoding}. Save it as .xlsx or as CSV in UTF-8, or pass --encoding "
        "(Excel's CSV is cp1252, and its Unicode text is utf-16)."
    )


def decode_text(data: bytes, path: object, *, encoding: str, errors: str) -> str:
    """Return `data` as text without byte-order marks. `errors` is the error handler of `bytes.decode`."""
    try:
        text = data.decode(encoding, errors)
        check_not_utf8(text, encoding, path)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise create_encoding_error(path, line, encoding) from None
    return text.replace("\ufeff", "")
