"""The memory limit, which determines the numbers of threads and DuckDB's own limit."""

import os
import re
from contextlib import closing
from functools import cache

from prepdb.common.cores import MAX_THREADS, get_core_count
from prepdb.common.errors import PrepdbError

MEMORY_VARIABLE = "PREPDB_MEMORY"
_BASE_MEGABYTES = 300
_MEGABYTES_PER_THREAD = 300
_MIN_MEGABYTES = _BASE_MEGABYTES + _MEGABYTES_PER_THREAD
_MIN_DEFAULT_MEGABYTES = 1500
_MAX_DEFAULT_SHARE = 0.5  # of the available memory; the rest is for pretrained models and other programs
_DUCKDB_DEFAULT_SHARE = 0.8


def has_explicit_memory_limit() -> bool:
    """Return whether the user has set PREPDB_MEMORY. Only such a limit applies to the user's own SQL."""
    return bool(os.environ.get(MEMORY_VARIABLE, "").strip())


def get_memory_limit_megabytes(max_threads: int | None = None) -> int:
    """Return the memory that a command may use, not counting pretrained models.

    The default grows with the number of cores, or with `max_threads` for a task that has only some of them.
    """
    if not has_explicit_memory_limit():
        return _compute_default_megabytes(min(get_core_count(), max_threads or MAX_THREADS))
    setting = os.environ[MEMORY_VARIABLE].strip()
    match = re.fullmatch(r"(?i)(\d{1,7}(?:[.,]\d{1,2})?) ?([mgt])(?:i?b)?", setting)
    megabytes = float(match[1].replace(",", ".")) * 1000 ** "mgt".index(match[2].lower()) if match else 0
    if megabytes < _MIN_MEGABYTES:
        raise PrepdbError(
            f"{MEMORY_VARIABLE} is {setting!r}. Set it to a size such as 4GB, and to at least {_MIN_MEGABYTES}MB."
        )
    return int(megabytes)


def count_threads_within_memory() -> int:
    """Return the number of threads that can each hold a partition within the memory limit."""
    return (get_memory_limit_megabytes() - _BASE_MEGABYTES) // _MEGABYTES_PER_THREAD


def _compute_default_megabytes(thread_count: int) -> int:
    required_megabytes = _BASE_MEGABYTES + thread_count * _MEGABYTES_PER_THREAD
    if required_megabytes <= _MIN_DEFAULT_MEGABYTES:
        return _MIN_DEFAULT_MEGABYTES
    affordable_megabytes = int(_MAX_DEFAULT_SHARE * _detect_available_megabytes())
    return max(_MIN_DEFAULT_MEGABYTES, min(required_megabytes, affordable_megabytes))


@cache
def _detect_available_megabytes() -> float:
    """Return the memory of the machine, or that of the process's cgroup or SLURM job, or 0 if it is unknown.

    DuckDB detects all three for its own default limit, and exposes the result only through that setting.
    """
    import duckdb

    try:
        with closing(duckdb.connect(config={"threads": 1})) as connection:
            [[byte_count]] = connection.execute(
                "SELECT parse_formatted_bytes(current_setting('memory_limit'))"
            ).fetchall()
    except duckdb.OutOfMemoryException:  # DuckDB reads SLURM's --mem=0, which requests the whole node, as no memory.
        return 0
    return byte_count / _DUCKDB_DEFAULT_SHARE / 1e6
