"""A store works after it is moved and in other DuckDB clients. A store of a later format is refused."""

import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from support.treebank import fetch_noun_counts, make_trip_sentence, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.common.limits import Limits

# `make test` installs DuckDB 1.4.2, the oldest client that the manual names, in this directory.
OLD_DUCKDB_DIRECTORY = Path(sys.prefix) / "old-duckdb"
# count(COLUMNS(*)) makes the client evaluate every column.
COUNT_ROWS_SCRIPT = """
import sys
import duckdb

assert duckdb.__version__.startswith("1.4.2")
database_path, *sources = sys.argv[1:]
connection = duckdb.connect(database_path, read_only=True)
print([connection.sql(f"SELECT count(*), count(COLUMNS(*)) FROM {source}").fetchone()[0] for source in sources])
"""
MACRO_CALLS = [
    "pooled(['sample'], 'window')",
    "smoothed_ppmi('sample', 'nouns-dep')",
    "window_ppmi('sample', 3, side := 'left')",
    "neighbours('sample', 'nach')",
    "sketch('sample', 'nach')",
    "sketch_difference('sample', 'nach', 'vor')",
    "profile('sample', 'nach')",
    "contrast('sample', 'sample', 'nach')",
    "concordance('sample', 'nach', collocate := 'Stunde')",
    "concordance('sample', 'in', sample := 5, sort := 'left', context := 1)",
    "frequency_table('sample', by_key := 'genre')",
    "share_table('sample', 'in', 'class', by_key := 'file')",
    "keyness('sample', 'news', 'in', 'case')",
    "government('sample', target := 'auf')",
    "occurrences_in('news')",
    "conllu_lines('sentences', 'tokens')",
]


@pytest.fixture
def moved_directory(db, tmp_path):
    """The directory of a one-sentence store that has not been opened since it was moved."""
    db.ingest(write_file(tmp_path / "a", make_trip_sentence("Ulm")))
    return db.store.directory.rename(tmp_path / "moved")


@pytest.mark.slow
def test_moved_store_works_in_any_client_after_prepdb_opens_it(moved_directory, tmp_path):
    db = prepdb.open(moved_directory)
    assert db.examples("nach")["text"].item() == "Sie reist nach Ulm ."
    with duckdb.connect(moved_directory / "prepdb.duckdb", read_only=True) as client:
        assert client.sql("SELECT count(*) FROM tokens").fetchall() == [(5,)]
    db.ingest(write_file(tmp_path / "b", make_trip_sentence("Rom")), corpus="a")
    assert fetch_noun_counts(db) == {"Ulm": 1, "Rom": 1}


def test_moved_store_is_readable_while_a_client_blocks_its_update(moved_directory):
    db = prepdb.open(moved_directory, limits=Limits(lock_timeout_seconds=0))
    with duckdb.connect(moved_directory / "prepdb.duckdb", read_only=True):
        assert db.sql("SELECT count(*) FROM tokens").item() == 5


@pytest.mark.slow
@pytest.mark.skipif(not OLD_DUCKDB_DIRECTORY.is_dir(), reason="`make test` installs DuckDB 1.4")
def test_duckdb_1_4_reads_every_view_and_macro(demo_db):
    demo_db.subcorpus("news", "genre = 'news'")
    sources = [*demo_db.sql("SELECT name FROM (SHOW TABLES)")["name"], *MACRO_CALLS]
    result = subprocess.run(
        [sys.executable, "-c", COUNT_ROWS_SCRIPT, demo_db.store.directory / "prepdb.duckdb", *sources],
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONPATH": str(OLD_DUCKDB_DIRECTORY)},
    )
    assert result.returncode == 0, result.stderr
    with demo_db.store.begin_read() as connection:
        expected_counts = [connection.fetch_column(f"SELECT count(*) FROM {source}")[0] for source in sources]
    assert json.loads(result.stdout.splitlines()[-1]) == expected_counts


def test_later_format_is_refused(db, tmp_path):
    db.ingest(write_file(tmp_path / "a", make_trip_sentence("Ulm")))
    db.sql("UPDATE store_info SET format = 99", write=True)
    with pytest.raises(PrepdbError, match="Upgrade prepdb"):
        prepdb.open(db.store.directory).info()
