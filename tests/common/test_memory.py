"""The default memory limit. tests/storage/test_memory_limit.py covers PREPDB_MEMORY."""

import importlib
import os

import pytest
from support.paths import SAMPLE
from support.treebank import fetch_counts

import prepdb
from prepdb.common import memory
from prepdb.common.executor import start_executor
from prepdb.common.limits import Limits


@pytest.fixture
def simulate_slurm_job(monkeypatch):
    def simulate_resources(core_count, megabytes):
        monkeypatch.delenv("PREPDB_MEMORY", raising=False)
        monkeypatch.setattr(os, "process_cpu_count", lambda: core_count)
        monkeypatch.setenv("SLURM_MEM_PER_NODE", str(megabytes))
        importlib.reload(memory)  # A process detects its memory once.

    yield simulate_resources
    importlib.reload(memory)


@pytest.mark.parametrize(
    ("core_count", "job_megabytes", "expected_megabytes", "expected_threads"),
    [
        (2, 64_000, 1500, 2),
        (8, 64_000, 2700, 8),
        (64, 64_000, 5100, 16),
        (64, 4600, pytest.approx(2300, rel=0.05), 6),
        (64, 2000, 1500, 4),
        (64, 0, 1500, 4),
    ],
)
def test_default_grows_with_the_cores_up_to_half_of_the_memory(
    simulate_slurm_job, core_count, job_megabytes, expected_megabytes, expected_threads
):
    simulate_slurm_job(core_count, job_megabytes)
    assert memory.get_memory_limit_megabytes() == expected_megabytes
    assert memory.get_memory_limit_megabytes(max_threads=1) == 1500
    with start_executor() as executor:
        assert executor.worker_count == expected_threads


@pytest.mark.slow
def test_counts_do_not_depend_on_the_default(simulate_slurm_job, sample, tmp_path):
    simulate_slurm_job(16, 64_000)
    db = prepdb.open(tmp_path / "store", limits=Limits(block_bytes=200_000))
    db.ingest(SAMPLE, corpus="sample")
    assert fetch_counts(db) == fetch_counts(sample)
