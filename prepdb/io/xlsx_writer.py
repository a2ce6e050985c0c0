"""Serialisation of Polars frames as Excel workbooks, in the format of ECMA-376."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import IO

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.progress import track_progress
from prepdb.io.formats import Frames, format_column_letters

# These are Excel's limits. The row limit excludes the header.
MAX_WORKSHEET_ROWS = 1_048_575
MAX_WORKSHEET_COLUMNS = 16_384
_MAX_TITLE_LENGTH = 31

_MAX_BATCH_CELLS = 250_000
_MAX_MEMORY_BYTES = 16 << 20  # A larger temporary file is moved to disk.

_DEFAULT_COLUMN_WIDTH = 14
_COLUMN_WIDTHS = {"before": 70, "word": 10, "after": 70, "text": 90, "example": 90, "file": 24, "governor": 20}
_COLUMN_WIDTHS |= {"label": 30, "choice": 120, "definition": 110}

_XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN_NAMESPACE = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONSHIP_NAMESPACE = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/><selection pane="bottomLeft"/>'
    "</sheetView></sheetViews>"
)
# The cell format 0 is the default, and 1 is aligned to the right.
_STYLES = (
    f'<styleSheet xmlns="{_MAIN_NAMESPACE}">'
    '<fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyAlignment="1"><alignment horizontal="right"/>'
    '</xf></cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


def write_xlsx(frames: Frames, file: IO[bytes]) -> None:
    """Write a workbook with one worksheet."""
    write_workbook({"Sheet": frames}, file)


def write_workbook(
    frames_by_title: Mapping[str, Frames],
    file: IO[bytes],
    *,
    total_row_count: int | None = None,
    choices_by_title: Mapping[str, str] | None = None,
) -> None:
    """Write a workbook with one worksheet per table. Equal tables give equal bytes.

    Args:
        frames_by_title: The tables, which are read in order.
        file: The output, to which nothing is written if an error occurs.
        total_row_count: The number of rows in all tables, for the progress bar.
        choices_by_title: For some worksheets, a range such as `Senses!$A$2:$A$9`. The cells of the first column offer
            its values in a drop-down list.

    Raises:
        PrepdbError: If a table exceeds Excel's limits.
    """
    with (
        track_progress("Writing the workbook", total_row_count) as advance_progress,
        tempfile.SpooledTemporaryFile(_MAX_MEMORY_BYTES) as archive_file,
    ):
        with zipfile.ZipFile(archive_file, "w") as archive:
            for name, xml in _build_package_files(_make_valid_titles(frames_by_title)).items():
                archive.writestr(_create_entry(name), _XML_DECLARATION + xml)
            for number, (title, frames) in enumerate(frames_by_title.items(), 1):
                choices = (choices_by_title or {}).get(title)
                _add_worksheet(archive, f"xl/worksheets/sheet{number}.xml", frames, choices, advance_progress)
        archive_file.seek(0)
        shutil.copyfileobj(archive_file, file)


def _make_valid_titles(titles: Iterable[str]) -> list[str]:
    """Return `titles` in the characters and length that Excel allows, with a number on each that would repeat."""
    valid_titles: dict[str, str] = {}
    for title in titles:
        stem = candidate = re.sub(r"[^\w -]", "_", title)[:_MAX_TITLE_LENGTH] or "Sheet"
        suffixes = map(str, count(1))
        while candidate.lower() in valid_titles:
            suffix = next(suffixes)
            candidate = stem[: _MAX_TITLE_LENGTH - len(suffix)] + suffix
        valid_titles[candidate.lower()] = candidate
    return list(valid_titles.values())


def _build_package_files(titles: list[str]) -> dict[str, str]:
    """Return the XML of all files in the archive except the worksheets, by their names."""
    types_by_path = {f"worksheets/sheet{number}.xml": "worksheet" for number in range(1, len(titles) + 1)}
    types_by_path["styles.xml"] = "styles"
    content_types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_CONTENT_TYPE.format(file_type)}"/>'
        for path, file_type in {"workbook.xml": "sheet.main", **types_by_path}.items()
    )
    sheets = "".join(
        f'<sheet name="{title}" sheetId="{number}" r:id="rId{number}"/>' for number, title in enumerate(titles, 1)
    )
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{content_types}</Types>'
        ),
        "_rels/.rels": _format_relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/workbook.xml": (
            f'<workbook xmlns="{_MAIN_NAMESPACE}" xmlns:r="{_RELATIONSHIP_NAMESPACE}">'
            f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>"
        ),
        "xl/_rels/workbook.xml.rels": _format_relationships(types_by_path),
        "xl/styles.xml": _STYLES,
    }


def _format_relationships(types_by_path: Mapping[str, str]) -> str:
    relationships = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONSHIP_NAMESPACE}/{file_type}" Target="{path}"/>'
        for number, (path, file_type) in enumerate(types_by_path.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{relationships}</Relationships>'


def _create_entry(name: str, size: int = 0) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.compress_type, entry.compress_level, entry.file_size = zipfile.ZIP_DEFLATED, 1, size
    return entry


def _add_worksheet(
    archive: zipfile.ZipFile, name: str, frames: Frames, choices: str | None, advance_progress: Callable[[int], None]
) -> None:
    from prepdb.io.xlsx_cells import format_rows  # Only this format needs pyarrow.compute, which is slow to import.

    # The rows are buffered, because zipfile needs an entry's size in advance to decide whether it requires ZIP64.
    with tempfile.SpooledTemporaryFile(_MAX_MEMORY_BYTES) as rows_file:
        columns: list[str] = []
        row_count = 0
        for frame in frames:
            _validate_shape(row_count + len(frame), frame.width)
            if not frame.width:
                continue
            if not columns:
                columns = frame.columns
                rows_file.write(format_rows(pl.DataFrame({column: [column] for column in columns}), 1))
            for batch in frame.iter_slices(_MAX_BATCH_CELLS // frame.width):
                rows_file.write(format_rows(batch, row_count + 2))
                row_count += len(batch)
                advance_progress(len(batch))
        prefix = _format_worksheet_prefix(columns, row_count).encode()
        suffix = f"</sheetData>{_format_drop_down(choices, row_count) if choices else ''}</worksheet>".encode()
        with archive.open(_create_entry(name, len(prefix) + rows_file.tell() + len(suffix)), "w") as entry_file:
            entry_file.write(prefix)
            rows_file.seek(0)
            shutil.copyfileobj(rows_file, entry_file)
            entry_file.write(suffix)


def _validate_shape(row_count: int, column_count: int) -> None:
    if row_count > MAX_WORKSHEET_ROWS or column_count > MAX_WORKSHEET_COLUMNS:
        raise PrepdbError(
            f"A workbook holds {MAX_WORKSHEET_ROWS:,} rows and {MAX_WORKSHEET_COLUMNS:,} columns per worksheet, "
            "and this table is larger. Write .csv or .parquet, or select fewer rows or columns."
        )


def _format_worksheet_prefix(columns: list[str], row_count: int) -> str:
    last_cell = f"{format_column_letters(max(len(columns), 1))}{row_count + 1}"
    widths = "".join(
        f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
        for number, width in enumerate((_COLUMN_WIDTHS.get(column, _DEFAULT_COLUMN_WIDTH) for column in columns), 1)
    )
    return (
        f'{_XML_DECLARATION}<worksheet xmlns="{_MAIN_NAMESPACE}"><dimension ref="A1:{last_cell}"/>{_FROZEN_HEADER}'
        f"{f'<cols>{widths}</cols>' if widths else ''}<sheetData>"
    )


def _format_drop_down(choices: str, row_count: int) -> str:
    # Without showErrorMessage, a spreadsheet also accepts a value that is not in the list.
    return (
        f'<dataValidations count="1"><dataValidation type="list" allowBlank="1" sqref="A2:A{max(row_count, 1) + 1}">'
        f"<formula1>{choices}</formula1></dataValidation></dataValidations>"
    )
