"""Ingest while workers join or leave a Dask cluster on loopback."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.dask_clusters import create_cluster, expect_late_worker, wait_until
from support.parquet_ingest import run_pipeline
from support.treebank import fetch_noun_counts, make_trip_sentence, write_file

from prepdb import PrepdbError
from prepdb.common.executor import start_executor
from prepdb.common.paths import get_partition_path
from prepdb.ingest import block_tasks
from prepdb.ingest.parsing import RawTextParser
from prepdb.ingest.pipeline import IngestPipeline
from prepdb.ingest.sources import parser
from prepdb.ingest.sources.files import find_sources

pytestmark = pytest.mark.slow

NOUNS = [f"Ort{number:02}" for number in range(20)]
BLOCK_BYTES = len(make_trip_sentence("Ort00")) + 20  # Each file is a task.


@pytest.fixture
def input_directory(tmp_path):
    for noun in NOUNS:
        write_file(tmp_path / "in" / f"{noun}.conllu", make_trip_sentence(noun))
    return tmp_path / "in"


@pytest.fixture
def db(open_store):
    return open_store(block_bytes=BLOCK_BYTES)


def test_late_worker_gets_blocks(input_directory, tmp_path, monkeypatch):
    with expect_late_worker(tmp_path, monkeypatch, block_tasks, "parse_block", unblocked_call_count=3) as scheduler:
        assert run_pipeline(input_directory, scheduler=scheduler, block_bytes=BLOCK_BYTES).objects == NOUNS


def test_late_worker_gets_files(input_directory, tmp_path, monkeypatch):
    with expect_late_worker(tmp_path, monkeypatch, block_tasks, "parse_block") as scheduler:
        output = run_pipeline(input_directory, scheduler=scheduler, send_files=True, block_bytes=BLOCK_BYTES)
    assert output.objects == NOUNS


def test_late_worker_gets_raw_text(tmp_path, monkeypatch):
    paragraphs = [f"Absatz {number} " + "Donaudampfschifffahrt " * 700 + "endet." for number in range(40)]
    sources = find_sources([str(write_file(tmp_path / "a.txt", "\n\n".join(paragraphs)))])
    blank_pipeline = parser.ParserInfo("blank:de", name="blank", identity="blank", language="de")
    monkeypatch.setattr(parser, "format_spacy_sentences", lambda document: "")
    with (
        expect_late_worker(tmp_path, monkeypatch, parser, "format_spacy_sentences") as scheduler,
        start_executor(scheduler) as executor,
    ):
        text_parser = RawTextParser(blank_pipeline, executor, tmp_path / "cache", "utf-8", layout=None)
        [source] = text_parser.parse_sources(sources, lambda _: None)
    assert len(source.parse_paths) == 20


def test_only_unfinished_files_of_a_killed_worker_are_read_again(db, dask_cluster, input_directory, monkeypatch):
    kill_times = []
    register_content = IngestPipeline.register_content

    def kill_worker_at_file_12(pipeline, record):
        if record.file == "Ort12.conllu":
            # The scheduler forgets the tasks of the first 13 files once the driver has released them.
            wait_until(lambda: len(dask_cluster.scheduler.tasks) <= 4)
            kill_times.append(time.time_ns())
            os.kill(dask_cluster.workers[0].pid, signal.SIGKILL)
        return register_content(pipeline, record)

    monkeypatch.setattr(IngestPipeline, "register_content", kill_worker_at_file_12)
    db.ingest(input_directory, scheduler=dask_cluster.scheduler_address)
    dask_cluster.wait_for_workers(2, timeout=120)  # Later tests need the restarted worker.
    assert fetch_noun_counts(db) == dict.fromkeys(NOUNS, 1)
    [kill_time] = kill_times
    for partition in db.sql("SELECT unnest(parts) FROM files WHERE file < 'Ort12'").to_series():
        assert get_partition_path(db.store.directory, "tokens", partition).stat().st_mtime_ns < kill_time


def test_driver_reads_the_files_that_a_late_worker_does_not_see(input_directory, tmp_path):
    with ThreadPoolExecutor(1) as background, create_cluster(tmp_path, 0, processes=False) as cluster:
        future = background.submit(
            run_pipeline, input_directory, scheduler=cluster.scheduler_address, send_files=True, block_bytes=BLOCK_BYTES
        )
        wait_until(lambda: len(cluster.scheduler.tasks) == 3)
        os.utime(input_directory / "Ort01.conllu", (0, 0))  # To the worker, this is another file than the driver's.
        cluster.scale(1)
        assert future.result().objects == NOUNS


def test_lost_scheduler_is_reported(input_directory, tmp_path):
    with ThreadPoolExecutor(1) as background:
        with create_cluster(tmp_path, 0, processes=False) as cluster:
            future = background.submit(run_pipeline, input_directory, scheduler=cluster.scheduler_address)
            wait_until(lambda: cluster.scheduler.tasks)
        with pytest.raises(PrepdbError, match=r"connection to the Dask scheduler .* was lost"):
            future.result()
