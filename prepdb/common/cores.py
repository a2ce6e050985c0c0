"""The number of cores that a command can use."""

import os

MAX_THREADS = 16  # The one thread that reads the input cannot keep more workers busy.


def get_core_count() -> int:
    """Return the number of logical CPUs that this process may use."""
    return os.process_cpu_count() or 1
