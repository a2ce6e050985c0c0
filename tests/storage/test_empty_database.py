"""A new store starts from a database in the user's cache directory."""

import duckdb
from support.treebank import make_trip_sentences, write_file

import prepdb


def ingest_sentences(directory, sentence_count):
    """Create a store, and return the number of sentences that another DuckDB client finds in it."""
    path = write_file(directory.with_suffix(".conllu"), make_trip_sentences(sentence_count))
    prepdb.open(directory).ingest(path)
    with duckdb.connect(directory / "prepdb.duckdb", read_only=True) as client:
        return client.sql("SELECT count(*) FROM sentences").fetchall()[0][0]


def test_stores_from_one_cached_database_are_independent_and_a_damaged_cache_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("PREPDB_CACHE", str(tmp_path / "cache"))
    assert ingest_sentences(tmp_path / "first", 3) == 3
    [cached_path] = (tmp_path / "cache").iterdir()
    content = cached_path.read_bytes()
    assert str(tmp_path).encode() not in content
    assert ingest_sentences(tmp_path / "second", 2) == 2
    assert cached_path.read_bytes() == content

    cached_path.write_bytes(content[: len(content) // 2])
    assert ingest_sentences(tmp_path / "third", 4) == 4
    assert cached_path.stat().st_size > len(content) // 2


def test_a_store_is_created_if_the_cache_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PREPDB_CACHE", str(tmp_path / "file" / "cache"))
    assert ingest_sentences(tmp_path / "store", 3) == 3
