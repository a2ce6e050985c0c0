"""Every command that writes a table supports every format, and corpus text is never interpreted as markup."""

import codecs
import json
import re

import openpyxl
import pandas as pd
import pytest
from support.treebank import make_trip_sentence, write_file

import prepdb

SPECIAL_WORDS = ["Köln", "=1+1", "50%_&{x}\\", "<b>fett</b>"]
ARGUMENTS_BY_COMMAND = {
    "sql": ["SELECT object, objects, 1.5 AS number, DATE '2020-01-02' AS day FROM occurrences"],
    "features": ["nouns-dep", "--weighting", "counts"],
    "examples": ["nach", "-n", "0"],
    "frequencies": ["nach", "--of", "object", "--by", "file"],
    "compare": ["x", "y", "--of", "nouns-dep"],
    "government": ["reisen"],
    "export": ["--table", "cooccurrences"],
}
READERS = {"parquet": pd.read_parquet, "xlsx": pd.read_excel, "csv": pd.read_csv, "tsv": pd.read_table}


@pytest.fixture(scope="module")
def store_directory(tmp_path_factory):
    """A store with the files and subcorpora `x` and `y`, in which the objects are `SPECIAL_WORDS`."""
    directory = tmp_path_factory.mktemp("special_words")
    db = prepdb.open(directory / "store")
    text = "".join(make_trip_sentence("X").replace("X", word).replace("Sie", "Köln") for word in SPECIAL_WORDS)
    paths = [write_file(directory / "x", text * 9), write_file(directory / "y", text * 8)]
    db.ingest(paths, corpus="c", allow_repeats=True)
    for path in paths:
        db.subcorpus(path.name, f"file = '{path.name}'")
    return db.store.directory


def write_output(cli, store_directory, command, output_path):
    cli(command, store_directory, *ARGUMENTS_BY_COMMAND[command], "-o", output_path)


@pytest.mark.slow
@pytest.mark.parametrize("command", ARGUMENTS_BY_COMMAND)
def test_all_formats_contain_the_same_table(cli, store_directory, tmp_path, command):
    for extension in READERS:
        write_output(cli, store_directory, command, f"t.{extension}")
    tables = [read_file(tmp_path / f"t.{extension}") for extension, read_file in READERS.items()]
    assert len({(tuple(table.columns), len(table)) for table in tables}) == 1
    assert all("Köln" in table.to_string() for table in tables)
    for extension in ("csv", "tsv"):
        data = (tmp_path / f"t.{extension}").read_bytes()
        assert data.startswith(codecs.BOM_UTF8)
        assert not re.search(rb'[\n,\t]"?=', data)
    worksheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert "f" not in {cell.data_type for row in worksheet for cell in row}


@pytest.mark.parametrize(("command", "expected_corpora"), [("frequencies", ["c"]), ("compare", ["x", "y"])])
def test_latex_is_escaped_and_replaces_only_generated_tables(cli, store_directory, tmp_path, command, expected_corpora):
    for _ in range(2):
        write_output(cli, store_directory, command, "t.tex")
    text = (tmp_path / "t.tex").read_text()
    assert r"50\%\_\&\{x\}\textbackslash{}" in text
    provenance = re.match(r"% prepdb [\d.]+; (.*)", text)[1]
    assert re.findall(r"(\w) [0-9a-f]{12}", provenance) == expected_corpora
    column_count = len(re.search(r"tabular}{(\w+)}", text)[1])
    rows = [line for line in text.split("\n") if line.endswith(r"\\")]
    assert {len(re.findall(r"(?<!\\)&", row)) + 1 for row in rows} == {column_count}

    write_file(tmp_path / "paper.tex", r"\documentclass{article}")
    assert "left as it is" in cli("frequencies", store_directory, "-o", "paper.tex", fails=True).stderr


def test_chart_contains_estimates_and_escapes_corpus_text(cli, store_directory, tmp_path):
    write_output(cli, store_directory, "frequencies", "chart.html")
    page = (tmp_path / "chart.html").read_text()
    [spec], _ = json.JSONDecoder().raw_decode(page[page.index("[", page.index('id="specs"')) :])
    rows = [row for row in spec["datasets"]["rows"] if row["series"] == "<b>fett</b>"]
    assert [(row["category"], row["value"]) for row in rows] == [("x", 25), ("y", 25)]
    assert "<b>fett" not in page


def test_sql_suggests_the_macro_for_a_subcorpus(cli, store_directory):
    assert "FROM occurrences_in('x')" in cli("sql", store_directory, "FROM occurrences WHERE corpus = 'x'").stderr
    assert not cli("sql", store_directory, "FROM occurrences WHERE corpus = 'c' AND file = 'x'").stderr
    assert len(prepdb.open(store_directory).sql("FROM occurrences_in('x')")) == 36
    invalid_query = "FROM occurrences_in('z') WHERE preposition = 'nach'"
    assert "no corpus 'z'" in cli("sql", store_directory, invalid_query, fails=True).stderr
