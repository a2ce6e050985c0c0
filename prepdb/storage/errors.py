"""Storage errors, and the translation of DuckDB's exceptions into them.

DuckDB reports operating system errors only as text. This module is the only one that inspects that text.
"""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from prepdb.common.errors import PrepdbError
from prepdb.common.memory import MEMORY_VARIABLE
from prepdb.common.paths import SYNTAX_TABLES

_SYNTAX_FILE = re.compile(rf"[/\\](?:{'|'.join(SYNTAX_TABLES)})[/\\][\w-]+\.parquet")


class ResourceError(PrepdbError):
    """The disk or the memory is exhausted. The input is valid, so completed work is worth keeping."""


class LockedError(PrepdbError):
    """Another program has the database open."""


class ReadOnlyError(PrepdbError):
    """The database is on read-only media, or the user lacks the permission to write it."""


class ReadError(PrepdbError):
    """A statement failed while it read its input, which may be a damaged partition."""


class MissingSyntaxError(ReadError):
    """A statement reads `phrases` or `dependencies`, and some of their files are not derived yet, or are truncated."""


class FileAccessError(PrepdbError):
    """Saved SQL tried to read a file, or to load an extension, that the user has not allowed for the store."""


class SettingsLockedError(PrepdbError):
    """A statement tried to change a setting of a connection whose settings are locked."""


@contextmanager
def translate_duckdb_errors() -> Iterator[None]:
    """Raise DuckDB's exceptions as PrepdbError or one of its subclasses, and an interruption as KeyboardInterrupt."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.OutOfMemoryException as error:
        raise ResourceError(
            "The work does not fit in memory, or in the free space of the store's disk. Allow more with a setting "
            f"such as {MEMORY_VARIABLE}=4GB, and run the command again. ({str(error).splitlines()[0]})"
        ) from None
    except duckdb.PermissionException as error:
        raise FileAccessError(
            "SQL that is saved in this store reads outside it, which you have not allowed. To review that SQL and "
            f"allow it, run: prepdb trust STORE ({str(error).splitlines()[0].split(' - ')[0]})"
        ) from None
    except duckdb.Error as error:
        message = str(error).strip()
        if re.search("No space left|File too large|quota exceeded", message):
            raise ResourceError(f"The disk is full. Free some space and run the command again. ({message})") from None
        if "configuration has been locked" in message:
            raise SettingsLockedError(message) from None
        if isinstance(error, duckdb.IOException | duckdb.InvalidInputException) and _SYNTAX_FILE.search(message):
            raise MissingSyntaxError(
                f"The tables phrases and dependencies are incomplete. Run: prepdb phrases STORE ({message})"
            ) from None
        if isinstance(error, duckdb.IOException | duckdb.InvalidInputException):
            raise ReadError(message) from None
        raise PrepdbError(message) from None
    except RuntimeError as error:
        if "interrupted" in str(error):  # DuckDB's Python client reports Ctrl-C during a query in this way
            raise KeyboardInterrupt from None
        raise


@contextmanager
def translate_connect_errors(database_path: Path, *, read_only: bool) -> Iterator[None]:
    """Raise LockedError or ReadOnlyError if that is why DuckDB cannot open `database_path`."""
    with translate_duckdb_errors():
        try:
            yield
        except duckdb.ConnectionException:
            raise _create_locked_error(database_path, "a DuckDB connection of this Python program") from None
        except duckdb.IOException as error:
            if re.search("Read-only file system|Permission denied", str(error)):
                raise ReadOnlyError(
                    f"{database_path} cannot be {'read' if read_only else 'written'} here. "
                    "Check its permissions, or copy the store to a directory of your own."
                ) from None
            if re.search("lock on file|already open|used by another process", str(error)):
                match = re.search(r"(?:held in|open in)\s+(.*?\(PID \d+\))", str(error))
                raise _create_locked_error(database_path, match[1] if match else "another program") from None
            raise


@contextmanager
def translate_os_errors(directory: Path) -> Iterator[None]:
    """Raise an OSError from writing to the store in `directory` as PrepdbError or one of its subclasses."""
    try:
        yield
    except FileNotFoundError as error:
        raise PrepdbError(
            f"{error.filename or 'A file'} is missing. With --scheduler, every worker must see the store."
        ) from None
    except OSError as error:
        error_type = ReadOnlyError if error.errno in (errno.EACCES, errno.EROFS) else ResourceError
        raise error_type(
            f"The store {directory} cannot be written: {error.strerror or error}. "
            "Free some space or check the permissions, and run the command again."
        ) from None


def _create_locked_error(database_path: Path, lock_holder: str) -> LockedError:
    return LockedError(
        f"{database_path} is open in {lock_holder}. Close that DuckDB shell, notebook or database viewer, "
        "and run the command again."
    )
