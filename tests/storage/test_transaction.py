"""An ingest is atomic, and resumes after an interruption."""

import errno
import os
import signal
import subprocess
import sys
import time

import duckdb
import pytest
from support.paths import PREPDB
from support.stores import assert_no_orphan_files
from support.treebank import fetch_noun_counts, make_trip_sentence, make_trip_sentences, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.common.limits import Limits
from prepdb.corpus import counts
from prepdb.ingest import parquet_writer

# Ingests the directory `new`, and sends itself a signal after the nth call of a function.
INTERRUPTED_INGEST = """
import importlib, itertools, os, sys
import prepdb
from prepdb.common.limits import Limits

module_name, function_name, call_number, signal_number = sys.argv[1:]
module, call_numbers = importlib.import_module(module_name), itertools.count(1)
original = getattr(module, function_name)

def call_then_signal(*arguments, **options):
    result = original(*arguments, **options)
    if next(call_numbers) == int(call_number):
        os.kill(os.getpid(), int(signal_number))
    return result

setattr(module, function_name, call_then_signal)
try:
    prepdb.open("store", limits=Limits(block_bytes=1000)).ingest("new", corpus="c")
except KeyboardInterrupt:
    sys.exit(130)
"""


def run_interrupted_ingest(directory, module, function, call_number=1, signal_number=signal.SIGKILL):
    command = [sys.executable, "-c", INTERRUPTED_INGEST, module, function, str(call_number), str(signal_number.value)]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert result.returncode in (130, -signal.SIGKILL), result.stderr


def start_reading_client(db):
    """Return a process that keeps the database open until it reads a line."""
    script = "import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"
    command = [sys.executable, "-c", script, db.store.database_path]
    client = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    client.stdout.readline()
    return client


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize(
    ("module", "function", "call_number", "min_resumed_files"),
    [("prepdb.ingest.parquet_writer", "write_table", 50, 1), ("prepdb.corpus.counts", "update_corpus_counts", 1, 8)],
)
def test_interrupted_ingest_resumes(db, tmp_path, module, function, call_number, min_resumed_files, signal_number):
    db.ingest(write_file(tmp_path / "old", make_trip_sentence("Ulm")), corpus="c")
    for number in range(8):
        write_file(tmp_path / "new" / f"{number}", make_trip_sentences(6, f"N{number}-"))
    run_interrupted_ingest(tmp_path, module, function, call_number, signal_number)
    assert fetch_noun_counts(db) == {"Ulm": 1}
    assert db.sql("SELECT count(*) FROM tokens").item() == 5
    assert db.ingest(tmp_path / "new", corpus="c").resumed >= min_resumed_files
    noun_counts = fetch_noun_counts(db)
    assert (len(noun_counts), set(noun_counts.values())) == (49, {1})
    assert_no_orphan_files(db)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "function"),
    [("prepdb.storage.database_file", "load_empty_database"), ("prepdb.storage.transaction", "record_directory")],
)
def test_ingest_killed_while_creating_the_store_can_be_repeated(tmp_path, module, function):
    write_file(tmp_path / "new" / "a", make_trip_sentence("Ulm"))
    run_interrupted_ingest(tmp_path, module, function)
    db = prepdb.open(tmp_path / "store")
    db.ingest(tmp_path / "new")
    assert fetch_noun_counts(db) == {"Ulm": 1}
    assert_no_orphan_files(db)


@pytest.mark.slow
def test_file_changed_since_the_interruption_is_read_again(db, tmp_path):
    write_file(tmp_path / "new" / "a", make_trip_sentence("Ulm"))
    run_interrupted_ingest(tmp_path, "prepdb.corpus.counts", "update_corpus_counts")
    write_file(tmp_path / "new" / "a", make_trip_sentence("Rom"))
    assert db.ingest(tmp_path / "new", corpus="c").resumed == 0
    assert fetch_noun_counts(db) == {"Rom": 1}
    assert_no_orphan_files(db)


@pytest.mark.slow
@pytest.mark.parametrize(("module", "function"), [(parquet_writer, "write_table"), (counts, "update_corpus_counts")])
def test_full_disk_changes_nothing(db, tmp_path, monkeypatch, module, function):
    def raise_no_space(*_, **_options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    db.ingest(write_file(tmp_path / "old", make_trip_sentence("Ulm")), corpus="c")
    with monkeypatch.context() as patch, pytest.raises(PrepdbError, match="No space left"):
        patch.setattr(module, function, raise_no_space)
        db.ingest(write_file(tmp_path / "new", make_trip_sentence("Rom")), corpus="c")
    assert fetch_noun_counts(db) == {"Ulm": 1}
    db.ingest(tmp_path / "new", corpus="c")
    assert fetch_noun_counts(db) == {"Ulm": 1, "Rom": 1}
    assert_no_orphan_files(db)


def test_failed_first_ingest_leaves_no_directory(tmp_path):
    with pytest.raises(PrepdbError):
        prepdb.open(tmp_path / "parent" / "store").ingest(write_file(tmp_path / "bad", "no CoNLL"))
    assert [path.name for path in tmp_path.iterdir()] == ["bad"]


@pytest.mark.slow
def test_open_client_is_named_before_the_work_and_wastes_none_of_it(tmp_path, monkeypatch):
    db = prepdb.open(tmp_path / "store", limits=Limits(lock_timeout_seconds=0))
    db.ingest(write_file(tmp_path / "old", make_trip_sentence("Ulm")), corpus="c")
    clients, write_table = [start_reading_client(db)], parquet_writer.write_table
    with pytest.raises(PrepdbError, match=rf"open in .*PID {clients[0].pid}.*Close"):
        db.ingest(write_file(tmp_path / "new", make_trip_sentence("Rom")), corpus="c")
    clients.pop().communicate(b"\n")
    assert_no_orphan_files(db)

    def write_then_start_client(*arguments, **options):
        write_table(*arguments, **options)
        if not clients:
            clients.append(start_reading_client(db))

    with monkeypatch.context() as patch, pytest.raises(PrepdbError, match="Close"):
        patch.setattr(parquet_writer, "write_table", write_then_start_client)
        db.ingest(tmp_path / "new", corpus="c")
    clients.pop().communicate(b"\n")
    assert db.ingest(tmp_path / "new", corpus="c").resumed == 1

    with (
        duckdb.connect(db.store.database_path, read_only=True),
        pytest.raises(PrepdbError, match="this Python program"),
    ):
        db.recount()


@pytest.mark.slow
def test_concurrent_ingest_is_refused(db, tmp_path):
    command = [PREPDB, "ingest", "store", "-", "--corpus", "c"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as first_ingest:
        while not db.store.exists and first_ingest.poll() is None:
            time.sleep(0.05)
        with pytest.raises(PrepdbError, match="Another prepdb command"):
            db.ingest(write_file(tmp_path / "a", make_trip_sentence("Rom")), corpus="c")
        first_ingest.communicate(make_trip_sentence("Ulm").encode())
    assert fetch_noun_counts(db) == {"Ulm": 1}


@pytest.mark.slow
def test_ctrl_c_ends_the_command_without_a_traceback(db, tmp_path):
    command = [PREPDB, "ingest", "store", "-", "--corpus", "c"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while not db.store.exists and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        _, error_output = process.communicate()
    assert process.returncode != 0
    assert "Traceback" not in error_output
