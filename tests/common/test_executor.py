"""The executor on local threads. tests/ingest/test_dask_ingest.py covers Dask, and test_raw_text.py processes."""

import os
import subprocess
import sys
import threading
from operator import itemgetter

import pytest

from prepdb.common.executor import map_parallel, prefetch_items, start_executor


@pytest.fixture
def set_core_count(monkeypatch):
    return lambda core_count: monkeypatch.setattr(os, "process_cpu_count", lambda: core_count)


def test_map_parallel_returns_results_in_task_order(set_core_count):
    set_core_count(2)
    second_task_done = threading.Event()

    def run_task(index):
        if index == 0:
            assert second_task_done.wait(timeout=30)
        second_task_done.set()
        return index

    assert map_parallel("Testing", run_task, [(0,), (1,)]) == [0, 1]


def test_map_parallel_raises_the_error_of_a_task():
    with pytest.raises(ZeroDivisionError):
        map_parallel("Testing", divmod, [(1, 1), (1, 0)])


def test_future_arguments_are_passed_as_results():
    with start_executor() as executor:
        future = executor.submit(divmod, 7, 2)
        assert executor.submit(sum, future).result() == 4
        assert executor.fetch_projection(future, itemgetter(0)) == 3


@pytest.mark.parametrize(
    ("core_count", "max_threads", "memory", "expected"),
    [(2, 16, "8GB", 2), (8, 3, "8GB", 3), (8, 16, "900MB", 2), (None, 16, "8GB", 1)],
)
def test_thread_count_respects_cores_maximum_and_memory(
    set_core_count, monkeypatch, core_count, max_threads, memory, expected
):
    set_core_count(core_count)
    monkeypatch.setenv("PREPDB_MEMORY", memory)
    with start_executor(max_threads=max_threads) as executor:
        assert executor.worker_count == expected


def test_map_consumes_only_buffersize_items_in_advance():
    items = iter(range(10))
    with start_executor() as executor:
        assert next(executor.map(str, items, buffersize=2)) == "0"
    assert next(items) == 3


def test_prefetch_items_consumes_only_buffer_size_items_in_advance():
    items = iter(range(6))
    prefetched_items = prefetch_items(items, lambda: 2)
    assert next(prefetched_items) == 0
    assert next(items) == 3
    assert list(prefetched_items) == [1, 2, 4, 5]


@pytest.mark.slow
def test_busy_worker_process_exits_when_its_parent_is_killed():
    script = """
import os, time
from prepdb.common.executor import start_executor
with start_executor(use_processes=True) as executor:
    print(executor.submit(os.getpid).result(), flush=True)
    executor.submit(time.sleep, 60).result()
"""
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHON_CPU_COUNT": "1"},
    ) as process:
        assert int(process.stdout.readline()) != process.pid
        process.kill()
        process.communicate(timeout=20)  # The output ends only when the worker, which shares it, has exited.
