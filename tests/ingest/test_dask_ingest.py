"""Ingest with --scheduler, against a real scheduler and two worker processes on loopback."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.dask_clusters import create_cluster, wait_until
from support.parquet_ingest import run_pipeline
from support.paths import SAMPLE
from support.treebank import (
    fetch_counts,
    fetch_noun_counts,
    make_sentence,
    make_trip_sentence,
    make_trip_sentences,
    write_file,
)

import prepdb
from prepdb import PrepdbError
from prepdb.common.executor import start_executor
from prepdb.common.limits import Limits
from prepdb.common.paths import EMPTY_PARTITION, PARQUET_TABLES
from prepdb.ingest.pipeline import IngestPipeline
from prepdb.ingest.sources.streams import SourceOpener

pytestmark = pytest.mark.slow

FILE_COUNT = 30
THREE_FILES_PER_BLOCK = Limits(block_bytes=3 * len(make_trip_sentence("Ort00")) + 20)


@pytest.fixture
def scheduler(dask_cluster):
    return dask_cluster.scheduler_address


@pytest.fixture
def input_directory(tmp_path):
    """A directory of small files that THREE_FILES_PER_BLOCK divides into ten tasks."""
    for number in range(FILE_COUNT):
        write_file(tmp_path / "in" / f"{number:02}.conllu", make_trip_sentence(f"Ort{number:02}"))
    return tmp_path / "in"


def reopen_with_small_blocks(db):
    return prepdb.open(db.store.directory, limits=THREE_FILES_PER_BLOCK)


def assert_no_orphan_partitions(db):
    committed_partitions = db.sql("SELECT DISTINCT unnest(parts) AS name FROM files")["name"].to_list()
    stored_partitions = {path.stem for path in (db.store.directory / "tokens").iterdir()}
    assert stored_partitions == {*committed_partitions, EMPTY_PARTITION}


def test_map_returns_results_in_order(scheduler):
    with start_executor(scheduler) as executor:
        assert executor.worker_count == 2
        assert list(executor.map(abs, range(0, -9, -1), buffersize=2)) == list(range(9))


def test_tables_equal_those_of_threads_even_if_a_worker_is_killed(dask_cluster, monkeypatch):
    expected = run_pipeline(SAMPLE)
    pids_to_kill = [dask_cluster.workers[0].pid]
    register_content = IngestPipeline.register_content

    def kill_worker_after_first_file(pipeline, record):
        while pids_to_kill:
            os.kill(pids_to_kill.pop(), signal.SIGKILL)
        return register_content(pipeline, record)

    monkeypatch.setattr(IngestPipeline, "register_content", kill_worker_after_first_file)
    actual = run_pipeline(SAMPLE, scheduler=dask_cluster.scheduler_address, block_bytes=40_000)
    assert not pids_to_kill
    for table in PARQUET_TABLES:
        assert getattr(actual, table).equals(getattr(expected, table))
    dask_cluster.wait_for_workers(2)  # Later tests need the restarted worker.


def test_worker_errors_reach_the_caller(scheduler, tmp_path):
    path = write_file(tmp_path / "a.conllu", make_trip_sentence("Köln").encode("latin-1"))
    with pytest.raises(PrepdbError, match=r"a\.conllu, line 4: the text is not utf-8"):
        run_pipeline(path, scheduler=scheduler)


def test_limits_reach_the_workers(scheduler, tmp_path):
    long_sentence = make_sentence("a//NN " * 6, "0:root " + "1:conj " * 5)
    path = write_file(tmp_path / "a.conllu", make_trip_sentences(30) + long_sentence)
    [record] = run_pipeline(path, scheduler=scheduler, max_sentence_words=5).files
    assert "longer than 5 words" in record.first_reject


def test_ingest_logs_a_notice_and_waits_if_there_are_no_workers(tmp_path, capsys):
    path = write_file(tmp_path / "a", make_trip_sentence("Ulm"))
    with ThreadPoolExecutor(1) as background, create_cluster(tmp_path, 0, processes=False) as empty_cluster:
        future = background.submit(run_pipeline, path, scheduler=empty_cluster.scheduler_address)
        wait_until(lambda: "has no workers" in capsys.readouterr().err)
        empty_cluster.scale(1)
        assert future.result().objects == ["Ulm"]


def test_workers_read_many_files_themselves_and_add_to_the_counts(db, sample, scheduler, input_directory, monkeypatch):
    def fail_on_open(*_):
        raise AssertionError("The driver opened a source file.")

    db.ingest(SAMPLE, input_directory, corpus="sample")
    monkeypatch.setattr(SourceOpener, "open", fail_on_open)
    extended = reopen_with_small_blocks(sample)
    extended.ingest(input_directory, corpus="sample", scheduler=scheduler)

    assert fetch_noun_counts(extended).items() >= {(f"Ort{number:02}", 1) for number in range(FILE_COUNT)}
    assert fetch_counts(extended) == fetch_counts(db)
    for table in ("internal.unit_count_deltas", "prepositions"):
        query = f"FROM {table} ORDER BY ALL"
        assert extended.sql(query).rows() == db.sql(query).rows()
    assert extended.examples("nach", noun="Ort17")["file"].to_list() == ["17.conllu"]
    assert extended.frequencies("nach")["count"].equals(db.frequencies("nach")["count"])


def test_duplicates_count_once_across_workers(db, scheduler, input_directory):
    duplicate_paths = [input_directory / f"{name}.conllu" for name in ("01", "15", "16")]
    for path in duplicate_paths:
        write_file(path, make_trip_sentence("Ort00"))
    notes_path = write_file(input_directory / "notes.md", "Not a corpus.\n")
    db = reopen_with_small_blocks(db)
    result = db.ingest(input_directory, scheduler=scheduler)
    assert result.duplicates == {str(path): "00.conllu" for path in duplicate_paths}
    assert list(result.skipped_files) == [str(notes_path)]
    assert db.sql("SELECT count(*), count(DISTINCT object) FROM occurrences").row(0) == (27, 27)
    assert db.sql("SELECT count FROM prepositions").item() == 27
    assert_no_orphan_partitions(db)


def test_failure_on_one_worker_rolls_back_all_workers(sample, scheduler, input_directory):
    write_file(input_directory / "04.conllu", make_trip_sentence("Kölln").encode("latin-1"))
    db = reopen_with_small_blocks(sample)
    expected_counts = fetch_counts(db)
    with pytest.raises(PrepdbError, match=r"04\.conllu, line 4: the text is not utf-8"):
        db.ingest(input_directory, corpus="more", scheduler=scheduler)
    assert fetch_counts(db) == expected_counts
    assert_no_orphan_partitions(db)
