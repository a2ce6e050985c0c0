"""Run tasks on local threads, local processes or a Dask cluster through one interface.

Results are always consumed in submission order, so they do not depend on the number of workers.
"""

import concurrent.futures
import ctypes
import multiprocessing
import os
import platform
import signal
import threading
import time
import uuid
import warnings
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from itertools import islice
from typing import Any, override

from prepdb.common.cores import MAX_THREADS, get_core_count
from prepdb.common.errors import WorkerError
from prepdb.common.logging import logger
from prepdb.common.memory import count_threads_within_memory
from prepdb.common.progress import track_progress

_MAX_NUMERIC_THREADS = 4  # More threads would only contend for the GIL.
_PROCESS_IDLE_TIMEOUT_SECONDS = 30
_WORKER_POLL_INTERVAL_SECONDS = 0.25
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3  # These are mallopt parameters from glibc's malloc.h.


class Executor(concurrent.futures.Executor, ABC):
    """A standard executor whose tasks may take futures as arguments, which they receive as results.

    `map(function, items, buffersize=n)` processes many items in order and in bounded memory. `collect_results` does
    the same, and also gives work to the workers that join a cluster meanwhile.
    """

    @property
    @abstractmethod
    def worker_count(self) -> int:
        """The number of tasks that can run at once, at least 1. It changes as workers join and leave a cluster."""

    @abstractmethod
    @override
    def submit[T](self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Schedule `function`, replacing each future among `args` by its result."""

    @abstractmethod
    def fetch_projection[T](self, future: Future[Any], project: Callable[[Any], T]) -> T:
        """Wait for `future` and return `project(result)`, without transferring the rest of the result."""

    def collect_results[T, R](
        self, tasks: Iterable[tuple[T, Future[R]]], tasks_per_worker: int = 2
    ) -> Iterator[tuple[T, R]]:
        """Yield each item of `tasks` with the result of its future, in order.

        `tasks` must submit each task when it is consumed. It is consumed in advance, in proportion to the current
        number of workers, also while an earlier task is still running.
        """
        unsubmitted_tasks = iter(tasks)
        pending_tasks: deque[tuple[T, Future[R]]] = deque()

        def pop_result() -> tuple[T, R]:
            item, future = pending_tasks.popleft()
            return item, self._take_result(future)

        while True:
            missing_count = tasks_per_worker * self.worker_count + 1 - len(pending_tasks)
            pending_tasks.extend(islice(unsubmitted_tasks, max(missing_count, 0)))
            if not pending_tasks:
                return
            if _wait_for_future(pending_tasks[0][1], _WORKER_POLL_INTERVAL_SECONDS):
                yield pop_result()

    def _take_result[R](self, future: Future[R]) -> R:
        """Return the result of `future`, which is not used again."""
        return future.result()


class LocalExecutor(Executor):
    """Runs tasks in a thread pool or process pool on this machine."""

    def __init__(self, pool: concurrent.futures.Executor, worker_count: int) -> None:
        self._pool = pool
        self._worker_count = worker_count

    @property
    @override
    def worker_count(self) -> int:
        return self._worker_count

    @override
    def submit[T](self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        resolved_args = (argument.result() if isinstance(argument, Future) else argument for argument in args)
        return self._pool.submit(function, *resolved_args, **kwargs)

    @override
    def fetch_projection[T](self, future: Future[Any], project: Callable[[Any], T]) -> T:
        return project(future.result())


class DaskExecutor(Executor):
    """Runs tasks on the workers of a dask.distributed cluster."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._thread_count: int | None = None
        self._next_poll_time = time.monotonic()

    @property
    @override
    def worker_count(self) -> int:
        if time.monotonic() >= self._next_poll_time:
            thread_count = sum(self._client.nthreads().values())
            if thread_count == 0 and self._thread_count != 0:
                address = self._client.scheduler.address
                logger.info("The scheduler at %s has no workers. Waiting for one; press Ctrl-C to stop.", address)
            self._thread_count = thread_count
            self._next_poll_time = time.monotonic() + _WORKER_POLL_INTERVAL_SECONDS
        return self._thread_count or 1

    @override
    def submit[T](self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        from dask.utils import funcname

        # The scheduler estimates durations by the first part of the key, and balances the workers' queues with them.
        key = f"{funcname(function)}-{uuid.uuid4().hex}"
        with warnings.catch_warnings():
            # Large arguments are embedded in the task, so that the scheduler can rerun it if a worker is lost.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(_run_on_dask_worker, function, *args, key=key, **kwargs)

    @override
    def fetch_projection[T](self, future: Future[Any], project: Callable[[Any], T]) -> T:
        return self.submit(project, future).result()

    @override
    def _take_result(self, future: Any) -> Any:
        result = future.result()
        future.release()  # Until then, Dask runs the task again if it loses the task's worker.
        return result


def start_executor(
    scheduler: str | None = None, *, use_processes: bool = False, max_threads: int = MAX_THREADS
) -> AbstractContextManager[Executor]:
    """Return a context manager that yields an executor and, on exit, cancels its pending tasks.

    Args:
        scheduler: The address or scheduler file of a Dask scheduler, or None to run on this machine.
        use_processes: Whether local tasks run in processes, which suits work that holds the GIL.
        max_threads: The maximum number of local threads. The core count and the memory limit also limit it.
    """
    if scheduler is not None:
        return _connect_to_dask(scheduler)
    if use_processes:
        return _start_processes(get_core_count())
    return _start_threads(min(get_core_count(), max_threads, count_threads_within_memory()))


def start_numeric_processes() -> AbstractContextManager[Executor | None]:
    """Return a context manager that yields processes for `map_parallel`, or None if they cannot help.

    Threads that make many short NumPy calls spend much of their time handing over the GIL. Processes do not, but they
    take about half a second to start, and their tasks are pickled.
    """
    process_count = min(get_core_count(), count_threads_within_memory(), MAX_THREADS)
    can_have_children = not multiprocessing.current_process().daemon  # A worker of multiprocessing.Pool cannot.
    return _start_processes(process_count) if process_count > 1 and can_have_children else nullcontext()


def map_parallel[T](
    description: str, function: Callable[..., T], tasks: Sequence[tuple[Any, ...]], executor: Executor | None = None
) -> list[T]:
    """Return `function(*task)` for each of `tasks`, with a progress bar labelled `description`.

    Without an `executor`, the tasks run on threads.
    """
    with stream_parallel(description, function, tasks, executor) as results:
        return list(results)


@contextmanager
def stream_parallel[T](
    description: str, function: Callable[..., T], tasks: Sequence[tuple[Any, ...]], executor: Executor | None = None
) -> Iterator[Iterator[T]]:
    """Yield an iterator over the results of `map_parallel`, each available as soon as it and all before it are."""
    with (
        limit_blas_threads(),
        track_progress(description, len(tasks)) as advance_progress,
        nullcontext(executor) if executor else _start_threads(min(get_core_count(), _MAX_NUMERIC_THREADS)) as pool,
    ):
        futures = [pool.submit(function, *task) for task in tasks]
        for future in futures:
            future.add_done_callback(lambda _: advance_progress(1))
        yield (future.result() for future in futures)


def prefetch_items[T](items: Iterable[T], get_buffer_size: Callable[[], int]) -> Iterator[T]:
    """Yield `items` in order, consuming up to `get_buffer_size()` of them in advance.

    If consuming an item submits a task, this keeps the workers busy in bounded memory. The size is a function
    so that it can follow the `worker_count` of a cluster.
    """
    buffer: deque[T] = deque()
    for item in items:
        buffer.append(item)
        while len(buffer) > get_buffer_size():
            yield buffer.popleft()
    while buffer:
        yield buffer.popleft()


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Restrict BLAS to one thread, because its summation order, and so its rounding, depends on the thread count."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


def _wait_for_future(future: Future[Any], timeout_seconds: float) -> bool:
    """Return whether `future` finishes within `timeout_seconds`. The standard `wait` rejects Dask's futures."""
    try:
        future.exception(timeout_seconds)
    except TimeoutError:
        return False
    return True


@contextmanager
def _start_threads(thread_count: int) -> Iterator[Executor]:
    _configure_allocator()
    pool = ThreadPoolExecutor(thread_count)
    try:
        yield LocalExecutor(pool, thread_count)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _start_processes(process_count: int) -> Iterator[Executor]:
    # Unlike the standard library's processes, loky's do not rerun the user's script, and they exit when idle.
    from loky import ProcessPoolExecutor

    # Only this process holds the sending end, so the operating system closes the pipe however the process ends.
    receiver, sender = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        process_count,
        timeout=_PROCESS_IDLE_TIMEOUT_SECONDS,
        env=dict.fromkeys(
            ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
        ),
        initializer=_initialize_worker_process,
        initargs=(receiver,),
    )
    try:
        yield LocalExecutor(pool, process_count)
    except BrokenExecutor:
        raise WorkerError(
            "A worker process died, most likely because it ran out of memory. Run the command again to resume."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)
        sender.close()
        receiver.close()


def _initialize_worker_process(parent_pipe: Any) -> None:
    """Leave Ctrl-C to the parent process, and exit as soon as its end of `parent_pipe` is closed."""

    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            parent_pipe.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _retain_freed_memory()
    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def _connect_to_dask(scheduler: str) -> Iterator[Executor]:
    from prepdb.common.dask_client import connect_to_scheduler

    with connect_to_scheduler(scheduler) as client:
        yield DaskExecutor(client)


def _run_on_dask_worker[T](function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    _configure_allocator()  # Any task can be the first on a worker that has just joined.
    return function(*args, **kwargs)


@cache
def _configure_allocator() -> None:
    """Make glibc retain freed memory, and make Arrow share that memory with NumPy."""
    if _retain_freed_memory():
        import pyarrow as pa

        pa.set_memory_pool(pa.system_memory_pool())


def _retain_freed_memory() -> bool:
    """Configure glibc's allocator, and return whether this process uses it.

    By default glibc returns each large temporary to the kernel, and the page faults take as long as the arithmetic.
    """
    if platform.libc_ver()[0] != "glibc":
        return False
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
    libc.mallopt(_M_TOP_PAD, 64 << 20)  # This keeps a thread's heap from being unmapped when it is empty.
    return True
