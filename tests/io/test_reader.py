"""The table reader and its header detection."""

import csv
import io
import random
import tracemalloc
import zipfile

import openpyxl
import polars as pl
import pytest
from support.treebank import write_file
from support.workbooks import write_workbook

from prepdb import PrepdbError
from prepdb.io.headers import HeaderRule
from prepdb.io.reader import parse_all_tables, parse_integer, read_all_tables, select_tables
from prepdb.io.rows import Row
from prepdb.io.writers import TABLE_WRITERS


def is_name_header(row, _candidates):
    return "name" in row.lowercase_cells


NAME_HEADER = HeaderRule(is_name_header)


def test_table_is_divided_at_the_header(tmp_path):
    [table] = read_all_tables(write_file(tmp_path / "t.csv", "Title\n\n# comment\nName;n\n a  b ;1\n"), NAME_HEADER)
    assert table.title_rows == [Row(1, ["Title"])]
    assert table.header == Row(4, ["Name", "n"])
    assert table.body == [Row(5, ["a b", "1"])]


def test_header_is_searched_only_among_the_first_candidates(tmp_path):
    path = write_file(tmp_path / "t.csv", "title\n" * 10 + "name,n\n")
    [table] = read_all_tables(path, NAME_HEADER)
    assert table.header is None
    assert len(table.body) == 11
    assert read_all_tables(path, HeaderRule(is_name_header, min_filled_cells=2))[0].header.line == 11


def parse_cells(text):
    [table] = parse_all_tables(text.encode(), "t.csv", NAME_HEADER, encoding="utf-8")
    return [row.cells for row in table.body]


def test_every_worksheet_with_the_header_is_read(tmp_path, capsys):
    worksheets = {"Cover": [["About"]], "A": [["name"], [1]], "Empty": [], "B": [["Title"], ["n", "name"], [2, 3]]}
    path = write_workbook(tmp_path / "t.xlsx", worksheets)
    tables = select_tables(read_all_tables(path, NAME_HEADER), lambda table: table.header is not None)
    assert [table.body for table in tables] == [[Row(2, ["1"])], [Row(3, ["2", "3"])]]
    assert tables[1].source == f"{path}, worksheet 'B'"
    assert "worksheet 'Cover'" in capsys.readouterr().err
    assert len(read_all_tables(path, NAME_HEADER)) == 3


@pytest.mark.parametrize(
    ("body", "expected_rows"),
    [
        ('a\t"Wir\t1\nb\tx\t2\n', [["a", '"Wir', "1"], ["b", "x", "2"]]),
        ('a\t"Wir\t1\nb\tdas"\t2\n', [["a", '"Wir', "1"], ["b", 'das"', "2"]]),
        ('a\t"\t1\nb\t"\t2\n', [["a", '"', "1"], ["b", '"', "2"]]),
        ('a\t"Wir\tdas"\n', [["a", '"Wir', 'das"']]),
        ('a\t"Ja" sagte er\t1\n', [["a", '"Ja" sagte er', "1"]]),
        ('"a"\t"Der \\"Satz\\""\t1\n', [["a", 'Der "Satz"', "1"]]),
        ('a\t"x\t1\nb\t"two\nlines"\t2\n', [["a", '"x', "1"], ["b", "two lines", "2"]]),
        ('a\t"x\ty ""z"""\t1\n', [["a", 'x y "z"', "1"]]),
        ("# 1\tx\t2\n# comment\n", [["# 1", "x", "2"]]),
    ],
)
def test_quotation_marks_and_number_signs_in_tsv(body, expected_rows):
    assert parse_cells("name\ttitle\tn\n" + body) == expected_rows


def test_unclosed_quotation_mark_in_csv_stays_in_its_row():
    assert parse_cells('name,title\na,"Wir\nb,"x, y" \n') == [["a", '"Wir'], ["b", "x, y"]]


def test_commas_in_titles_and_numbers_are_not_the_delimiter():
    assert parse_cells("Corpus, v2\nUlm, 2020\nname;n\na;0,5\nb;1,5\n") == [["a", "0,5"], ["b", "1,5"]]


def generate_rows(seed, alphabet):
    """Return a header and random rows of non-empty cells, whose characters are from `alphabet`."""
    generator = random.Random(seed)
    header = ["name", *"xyz"[: generator.randint(1, 3)]]

    def generate_cell():
        cell = "".join(generator.choices(alphabet, k=generator.randint(1, 6)))
        return cell if cell.strip() else "a"

    return [header, *([generate_cell() for _ in header] for _ in range(generator.randint(1, 8)))]


def collapse_whitespace(rows):
    return [[" ".join(cell.split()) for cell in row] for row in rows]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_output_of_the_csv_module_is_read_back(delimiter, quoting):
    for seed in range(150):
        # A TSV cell with both a tab and a line break cannot be told from two rows with stray quotation marks.
        rows = generate_rows(seed, "aä1 #\"',;" + ("\t" if seed % 2 else "\n"))
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter, quoting=quoting).writerows(rows)
        assert parse_cells(buffer.getvalue()) == collapse_whitespace(rows[1:]), seed


def test_unquoted_tsv_keeps_each_cell_in_its_row_and_column():
    for seed in range(500):
        rows = generate_rows(seed, 'ab1""')
        rows[1:] = [[cell if cell.strip('"') else '"' for cell in row] for row in rows[1:]]
        parsed_rows = parse_cells("".join("\t".join(row) + "\n" for row in rows))
        # A pair of quotation marks around a whole cell is taken for quoting.
        assert [[cell.replace('"', "") for cell in row] for row in parsed_rows] == [
            [cell.replace('"', "") for cell in row] for row in rows[1:]
        ], seed


def test_written_workbook_is_read_back(tmp_path):
    tables = {f"S{seed}": generate_rows(seed, 'aä1 #"=<&\n') for seed in range(20)}
    path = write_workbook(tmp_path / "t.xlsx", tables)
    assert [[row.cells for row in table.rows] for table in read_all_tables(path, NAME_HEADER)] == [
        collapse_whitespace(rows) for rows in tables.values()
    ]


def test_characters_that_xml_forbids_are_escaped_in_a_workbook(tmp_path):
    forbidden = "".join(map(chr, [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]))
    TABLE_WRITERS.write_file([pl.DataFrame({"name": ["a\uffff"], forbidden: [forbidden]})], tmp_path / "t.xlsx")
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"].value == "a\\uffff"


def append_xml_rows(path, xml):
    """Return the content of the workbook at `path`, with `xml` after the rows of its worksheet."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</sheetData>", xml.encode() + b"</sheetData>"))
    return buffer.getvalue()


def test_empty_cells_in_the_last_column_and_row_take_no_memory(tmp_path):
    xml = "".join(f'<row r="{line}"><c r="XFD{line}" s="0"/></row>' for line in [*range(3, 2000), 1_048_576])
    data = append_xml_rows(write_workbook(tmp_path / "t.xlsx", {"A": [["name"], ["a"]]}), xml)
    tracemalloc.start()
    try:
        [table] = parse_all_tables(data, "t.xlsx", NAME_HEADER, encoding="utf-8")
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert table.body == [Row(2, ["a"])]
    assert peak_bytes < 20e6  # Padded rows would need 260 MB.


def test_compression_bomb_is_refused(tmp_path):
    data = append_xml_rows(write_workbook(tmp_path / "t.xlsx", {"A": [["name"]]}), f"<row>{'<c/>' * 4_000_000}</row>")
    with pytest.raises(PrepdbError, match="too many cells for the memory limit"):
        parse_all_tables(data, "t.xlsx", NAME_HEADER, encoding="utf-8")


def test_overlong_line_is_refused():
    with pytest.raises(PrepdbError, match="line 2: the line has more than"):
        parse_cells("name,n\n" + "," * 2_000_000)


def test_unreadable_input_raises(tmp_path):
    with pytest.raises(PrepdbError, match=r"missing\.csv cannot be read"):
        read_all_tables(tmp_path / "missing.csv", NAME_HEADER)
    with pytest.raises(PrepdbError, match="cannot be read as an Excel workbook"):
        parse_all_tables(b"name,n\n", "t.xls", NAME_HEADER, encoding="utf-8")
    with pytest.raises(PrepdbError, match="larger than 1 MB"):
        parse_all_tables(b"\n" * (2 << 20), "t.csv", NAME_HEADER, encoding="utf-8", max_bytes=1 << 20)


@pytest.mark.parametrize("cell", ["1234", "1.234", "1,234", "1 234", "1234.0", "1234,00", "1.234E+03"])
def test_integer_formats_are_parsed(cell):
    assert parse_integer(cell, column="count", path="t.csv", line=1) == 1234
