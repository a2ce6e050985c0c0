"""Workbooks, as openpyxl reads them."""

import io
import math
import sys
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import polars as pl
import pytest

from prepdb import PrepdbError
from prepdb.io.writers import TABLE_WRITERS
from prepdb.io.xlsx_writer import write_workbook


def write_to_bytes(frames_by_title, **options):
    file = io.BytesIO()
    write_workbook(frames_by_title, file, **options)
    return file.getvalue()


def write_and_load(frames_by_title, **options):
    return openpyxl.load_workbook(io.BytesIO(write_to_bytes(frames_by_title, **options)))


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pl.Series([1, None, 10**15 - 1, -(10**15), -(2**63)]), [1, None, 10**15 - 1, str(-(10**15)), str(-(2**63))]),
        (pl.Series([2**64 - 1, 0], dtype=pl.UInt64), [str(2**64 - 1), 0]),
        (pl.Series([0.1 + 0.2, 2.0, 1e-300, 1e22, None]), [0.1 + 0.2, 2, 1e-300, 1e22, None]),
        (pl.Series([math.nan, math.inf, None, -math.inf, 0.5], dtype=pl.Float32), ["nan", "inf", None, "-inf", 0.5]),
        (pl.Series([Decimal("1.50")]), [1.5]),
        (pl.Series([True, None, False]), [True, None, False]),
        (pl.Series(["=1+1", "#N/A", "007", " <a> &amp; ", "😀"]), ["=1+1", "#N/A", "007", " <a> &amp; ", "😀"]),
        (pl.Series(["", None, "a\0\t\n\r\x85\uffff"]), [None, None, r"a\x00\t\n\x0d\x85\uffff"]),
        (pl.Series(["&" * 32_767]), ["&" * 32_767]),
        (pl.Series(["a"], dtype=pl.Categorical), ["a"]),
        (pl.Series([["ä", "b"], [], None]), ['["ä", "b"]', "[]", None]),
        (pl.Series([b"\x01\xff"]), ["01ff"]),
        (pl.Series([date(2020, 3, 1), None]), ["2020-03-01", None]),
        (pl.Series([datetime(2020, 3, 1, 12)]), ["2020-03-01 12:00:00"]),
        (pl.Series([None]), [None]),
    ],
)
def test_cells_have_the_values_and_types_of_their_column(column, expected):
    frame = pl.DataFrame({"=first": column, "second": column}).with_row_index()
    header, *rows = write_and_load({"Sheet": [frame]}).active.rows
    assert [(cell.value, cell.data_type) for cell in header] == [("index", "s"), ("=first", "s"), ("second", "s")]
    for index, (row, value) in enumerate(zip(rows, expected, strict=True)):
        assert [cell.value for cell in row] == [index, value, value]
        assert type(row[1].value) is type(value)
        assert (row[1].data_type == "s") == isinstance(value, str)


def test_batches_of_a_wide_table_are_joined():
    frame = pl.DataFrame({f"c{number}": [number, -number, 0] for number in range(800)})
    worksheet = write_and_load({"Sheet": [frame[:0], frame[:1], frame[1:]]}).active
    assert list(worksheet.values) == [tuple(frame.columns), *frame.rows()]


def test_titles_are_valid_and_distinct_and_tables_may_be_empty():
    frames = [pl.DataFrame(schema={"a": pl.Int64})]
    workbook = write_and_load({"a/b": frames, "A<B": [pl.DataFrame()], "x" * 40: frames, "x" * 41: frames})
    assert workbook.sheetnames == ["a_b", "A_B1", "x" * 31, "x" * 30 + "1"]
    assert [list(worksheet.values) for worksheet in workbook.worksheets[:2]] == [[("a",)], []]


def test_layout_and_drop_down():
    frame = pl.DataFrame({"label": ["a", "b"], "before": "c", "word": "d"})
    worksheet = write_and_load({"Sheet": [frame]}, choices_by_title={"Sheet": "Sheet!$C$2:$C$3"}).active
    assert worksheet.freeze_panes == "A2"
    assert [cell.alignment.horizontal for cell in worksheet[2]] == [None, "right", None]
    assert worksheet.column_dimensions["B"].width > worksheet.column_dimensions["C"].width
    [validation] = worksheet.data_validations.dataValidation
    assert (validation.sqref, validation.formula1, validation.showErrorMessage) == ("A2:A3", "Sheet!$C$2:$C$3", False)


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        ([pl.DataFrame({"a": ["\n" * 16_384]})], "a value has 32,768"),
        ([pl.DataFrame({"a": [1]}), pl.select(a=pl.int_range(1_048_575))], "holds 1,048,575 rows"),
    ],
)
def test_nothing_is_written_if_a_limit_is_exceeded(frames, message):
    file = io.BytesIO()
    with pytest.raises(PrepdbError, match=message):
        write_workbook({"first": [pl.DataFrame({"a": [1]})], "second": frames}, file)
    assert file.getvalue() == b""


def test_a_terminal_shows_the_written_rows(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    write_to_bytes({"Sheet": [pl.DataFrame({"a": [1, 2, 3]})]}, total_row_count=3)
    output = capsys.readouterr().err
    assert "Writing the workbook" in output
    assert "3/3" in output


@pytest.mark.slow
def test_a_workbook_that_is_too_large_to_check_is_replaced_only_by_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("PREPDB_MEMORY", "600MB")
    path, frame = tmp_path / "large.xlsx", pl.select(a=pl.int_range(700_000))
    TABLE_WRITERS.write_file([frame], path)
    TABLE_WRITERS.write_file([frame], path)
    with pytest.raises(PrepdbError, match=r"too large to be checked for labels.*delete the file first"):
        TABLE_WRITERS.write_file([frame[:1]], path)
