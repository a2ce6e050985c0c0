"""Assertions about the files of a store."""

from prepdb.common.paths import CACHE_DIRECTORY_NAME, SYNTAX_MARKER

PARQUET_TABLES = ("tokens", "sentences", "occurrences", "rejects")


def assert_no_orphan_files(db):
    partitions = {*db.sql("SELECT unnest(parts) AS name FROM files")["name"], "empty"}
    directory = db.store.directory
    actual_files = {path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file()}
    expected_files = {f"{table}/{partition}.parquet" for table in PARQUET_TABLES for partition in partitions}
    has_syntax = f"phrases/{SYNTAX_MARKER}.parquet" in actual_files
    syntax_partitions = {*partitions, SYNTAX_MARKER} if has_syntax else {"empty"}
    expected_files |= {f"{table}/{name}.parquet" for table in ("phrases", "dependencies") for name in syntax_partitions}
    actual_files = {name for name in actual_files if not name.startswith(CACHE_DIRECTORY_NAME)}
    assert actual_files - {".lock"} == {"prepdb.duckdb", *expected_files}


def read_directory_contents(directory):
    """Return the content of each file, except the tables that a store caches when it is read."""
    paths = (path for path in directory.rglob("*") if path.is_file() and path.parent.name != CACHE_DIRECTORY_NAME)
    return {path: path.read_bytes() for path in paths}
