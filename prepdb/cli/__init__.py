"""The command line interface, which parses arguments, calls the Python API and prints the results.

Data goes to standard output, and notices and errors go to standard error. Modules of this package import NumPy, Polars,
DuckDB and rich only inside functions, so that `prepdb --help` starts quickly.
"""

import gc
import io
import os
import sys
from collections.abc import Sequence

# Importing these modules registers their commands with `app`.
from prepdb.cli import (  # noqa: F401
    collocations,
    corpora,
    examples,
    frequencies,
    info,
    labels,
    phrases,
    pipeline,
    queries,
    reference_data,
    runs,
    senses,
    studies,
    trust,
)
from prepdb.cli.app import app
from prepdb.common.errors import PrepdbError, escape_control_characters
from prepdb.common.logging import logger


def run_command(arguments: Sequence[str]) -> int:
    """Run the command line `arguments`, and return its exit status. Errors are printed to standard error.

    The function leaves no process-wide state changed, so one process can run many commands.
    """
    original_log_level = logger.level
    try:
        app(list(arguments), prog_name="prepdb")
    except SystemExit as exit_request:
        return int(exit_request.code or 0)
    except PrepdbError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = escape_control_characters(f"{error.filename or 'a file'}: {error.strerror or error}")
        print(f"Error: {cause}. Check the path and the free space.", file=sys.stderr)
        return 1
    finally:
        logger.setLevel(original_log_level)
    return 0


def main() -> None:
    """Configure the process, run the command in `sys.argv` and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Corpus text can contain any character, whatever the encoding of the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Imports allocate many objects but leave no garbage, so frequent collections only slow down the start.
    gc.set_threshold(100_000)
    try:
        sys.exit(run_command(sys.argv[1:]))
    except BrokenPipeError:
        # The reading process, such as `head`, has closed the pipe. A normal exit would fail again on flushing.
        os._exit(0)
    finally:
        # Frozen objects are skipped by the garbage collection at interpreter shutdown.
        gc.freeze()
