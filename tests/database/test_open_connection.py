"""Inside a `with` block the database stays open between calls. That must never show in a result."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from support.treebank import make_trip_sentences, write_file

import prepdb


def can_write_from_another_process(db):
    script = "import sys, duckdb; duckdb.connect(sys.argv[1])"
    return subprocess.run([sys.executable, "-c", script, db.store.database_path], capture_output=True).returncode == 0


def count_tokens(db):
    return db.sql("SELECT count(*) FROM tokens").item()


def test_database_is_open_only_inside_the_block(small_db):
    count_tokens(small_db)
    duckdb.connect(small_db.store.database_path).close()
    with small_db:
        with small_db:
            count_tokens(small_db)
        assert not can_write_from_another_process(small_db)
    duckdb.connect(small_db.store.database_path).close()


def test_reads_see_the_writes_of_any_database_object(small_db, tmp_path):
    with small_db as db:
        token_count = count_tokens(db)
        db.frequencies()
        prepdb.open(db.store.directory).ingest(tmp_path / "src.conllu", corpus="d")
        assert count_tokens(db) == 2 * token_count
        assert db.select("d").token_count == token_count


def test_temporary_objects_do_not_outlive_their_call(small_db):
    with small_db as db:
        token_count = count_tokens(db)
        assert db.sql("CREATE TEMP VIEW tokens AS SELECT 1; SELECT count(*) FROM tokens").item() == 1
        db.sql("SET VARIABLE prepdb_partitions = ['empty']")
        assert count_tokens(db) == token_count


def test_read_only_sql_stays_guarded_after_an_error(small_db, tmp_path):
    with small_db as db:
        with pytest.raises(prepdb.PrepdbError, match="missing_table"):
            db.sql("FROM missing_table")
        with pytest.raises(prepdb.PrepdbError, match="--write"):
            db.sql(f"CALL enable_logging(storage = 'file', storage_path = '{tmp_path / 'log.csv'}')")
        assert db.sql("SELECT 1").item() == 1


def test_changed_external_file_is_noticed(small_db, tmp_path):
    path = tmp_path / "sentences.csv"
    path.write_text("number\n1\n")
    with small_db as db:
        token_count = db.subcorpus("listed", f"sentence IN (FROM '{path}')")
        assert db.select("listed").token_count == token_count
        path.write_text("number\n1\n2\n3\n")
        assert db.select("listed").token_count == count_tokens(db)


def test_store_that_another_program_replaces_is_opened_again(small_db, tmp_path):
    replacement = prepdb.open(tmp_path / "replacement")
    replacement.ingest(write_file(tmp_path / "one.conllu", make_trip_sentences(1)), corpus="c")
    with small_db as db:
        assert db.sql("SELECT sentences FROM corpora").item() == 3
        shutil.rmtree(db.store.directory)
        replacement.store.directory.rename(db.store.directory)
        assert db.sql("SELECT sentences FROM corpora").item() == 1


def test_threads_share_the_open_database(small_db):
    with small_db as db, ThreadPoolExecutor(4) as executor:
        results = executor.map(lambda number: db.sql("SELECT ?", [number]).item(), range(20))
        assert list(results) == list(range(20))
