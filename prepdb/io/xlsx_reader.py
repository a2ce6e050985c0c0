"""Parsing of Excel workbooks into rows of text cells, within the memory limit."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from prepdb.common.errors import PrepdbError
from prepdb.common.memory import get_memory_limit_megabytes
from prepdb.io.rows import Row, RowFactory, TableTooLargeError, create_memory_error
from prepdb.io.xlsx_writer import MAX_WORKSHEET_COLUMNS

_MAX_UNCOMPRESSED_BYTES = 256 << 20
_CHUNK_BYTES = 1 << 20

# These bound the memory that openpyxl needs for one XML element. It builds several objects for each style.
_ELEMENT_BYTES = 400
_STYLE_ELEMENT_BYTES = 2000


def parse_workbook(data: bytes, path: object) -> dict[str, list[Row]]:
    """Return the non-empty rows of each worksheet of the .xlsx file `data`, by its title."""
    import openpyxl

    factory = RowFactory(path)
    try:
        _check_uncompressed_size(data, path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns about styles and extensions that it could not write back.
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            return {worksheet.title: list(_iterate_rows(worksheet, factory)) for worksheet in workbook.worksheets}
    except PrepdbError:
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl share no exception class.
        raise PrepdbError(f"{path} cannot be read as an Excel workbook ({error}). Save it as .xlsx or CSV.") from None


def _check_uncompressed_size(data: bytes, path: object) -> None:
    """Raise an error if the XML in the archive `data` could exceed the memory limit when it is parsed."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    required_bytes = sum(entry.file_size for entry in archive.infolist())
    if required_bytes > _MAX_UNCOMPRESSED_BYTES:
        raise TableTooLargeError(
            f"{path} cannot be read, since its uncompressed size is over {_MAX_UNCOMPRESSED_BYTES >> 20} MB. "
            "Split the file."
        )
    for entry in archive.infolist():
        element_bytes = _STYLE_ELEMENT_BYTES if entry.filename == "xl/styles.xml" else _ELEMENT_BYTES
        with archive.open(entry) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                if b"<!ENTITY" in chunk and entry.filename.endswith(".xml"):
                    raise ValueError("it declares XML entities, which can expand to any size")
                required_bytes += element_bytes * (chunk.count(b"<") - chunk.count(b"</"))
                if required_bytes > get_memory_limit_megabytes() * 1e6:
                    raise create_memory_error(path)


def _iterate_rows(worksheet: Any, factory: RowFactory) -> Iterator[Row]:
    """Yield the non-empty rows of a read-only `worksheet`, each up to its last filled cell.

    This calls the parser behind `iter_rows`, because that method creates every missing row and cell. One formatted
    cell in the column XFD would cost 16,384 cells.
    """
    from openpyxl.worksheet._reader import WorkSheetParser

    workbook = worksheet.parent
    with worksheet._get_source() as source:
        parser = WorkSheetParser(
            source,
            worksheet._shared_strings,
            data_only=True,
            epoch=workbook.epoch,
            date_formats=workbook._date_formats,
            timedelta_formats=workbook._timedelta_formats,
        )
        for line, cells in parser.parse():
            parser.row_dimensions.clear()  # The parser would keep the formatting of every row.
            texts = {cell["column"]: text for cell in cells if (text := _format_cell(cell["value"])).strip()}
            if not texts:
                continue
            if (column_count := max(texts)) > MAX_WORKSHEET_COLUMNS:
                raise ValueError(f"row {line} has more than {MAX_WORKSHEET_COLUMNS:,} columns")
            if row := factory.create_row(line, [texts.get(column, "") for column in range(1, column_count + 1)]):
                yield row


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):  # Excel stores a date as a timestamp at midnight.
        return str(value).removesuffix(" 00:00:00")
    return str(value).replace("_x000D_", " ")  # Excel escapes a carriage return, and openpyxl does not decode it.
