"""Dask clusters on loopback."""

import itertools
import threading
import time
from contextlib import contextmanager

TIMEOUT_SECONDS = 60
# With one worker, prepdb submits at most 3 tasks at once.
EXPECTED_CONCURRENT_TASKS = 5


def create_cluster(directory, worker_count, **options):
    """Return a LocalCluster whose workers have one thread each, and whose temporary files are in `directory`."""
    import dask.config
    from distributed import LocalCluster

    # By default, the cluster gives up a killed worker that needs more than 15 seconds to restart.
    dask.config.set({"distributed.deploy.lost-worker-timeout": "600s"})
    return LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(directory),
        silence_logs=50,
        **options,
    )


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"The condition is still false after {TIMEOUT_SECONDS} seconds."
        time.sleep(0.05)


@contextmanager
def expect_late_worker(directory, monkeypatch, owner, function_name, unblocked_call_count=0):
    """Yield the address of a cluster in this process, which a large worker joins during the first task.

    Each task must call the function `function_name` of `owner`. After `unblocked_call_count` calls, every call blocks
    until EXPECTED_CONCURRENT_TASKS run at once, which they can only do on the late worker.
    """
    function = getattr(owner, function_name)
    call_indices = itertools.count()
    blocked_threads = set()
    is_concurrent = threading.Event()

    def call_when_concurrent(*args):
        call_index = next(call_indices)
        if call_index == 0:
            cluster.new_spec["options"]["nthreads"] = 12
            cluster.scale(2)
            cluster.wait_for_workers(2)
            time.sleep(0.3)  # The executor polls the size of the cluster at a shorter interval.
        if call_index >= unblocked_call_count:
            blocked_threads.add(threading.get_ident())
            if len(blocked_threads) >= EXPECTED_CONCURRENT_TASKS:
                is_concurrent.set()
            assert is_concurrent.wait(TIMEOUT_SECONDS), f"Only {len(blocked_threads)} tasks ran at once."
        return function(*args)

    with create_cluster(directory, 1, processes=False) as cluster, monkeypatch.context() as patch:
        patch.setattr(owner, function_name, call_when_concurrent)
        yield cluster.scheduler_address
    assert is_concurrent.is_set()
