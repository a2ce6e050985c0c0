"""The DuckDB file of a store: creating it, connecting to it and deleting it."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

import duckdb

from prepdb.common.errors import PrepdbError
from prepdb.common.limits import Limits
from prepdb.common.paths import DATABASE_FILE_NAME, EMPTY_PARTITION, PARQUET_TABLES, SYNTAX_TABLES, get_partition_path
from prepdb.storage.connection import Connection
from prepdb.storage.empty_database import load_empty_database
from prepdb.storage.errors import LockedError, ReadError, translate_connect_errors
from prepdb.storage.instance import INSTANCE_POOL, Instance
from prepdb.storage.partitions import create_damage_error, ensure_empty_partition, list_damaged_partitions
from prepdb.storage.permissions import FilePermissions
from prepdb.storage.spill import delete_orphan_spill_directories

LOCK_FILE_NAME = ".lock"
_TABLE_DIRECTORIES = PARQUET_TABLES + SYNTAX_TABLES
_STAGING_FILE_NAME = f"{DATABASE_FILE_NAME}.new"
_RETRY_INTERVAL_SECONDS = 0.05


class DatabaseFile:
    """The database in `directory`, whatever its format. The file need not exist yet."""

    def __init__(self, directory: Path, limits: Limits) -> None:
        self.directory = directory
        self.path = directory / DATABASE_FILE_NAME
        self.permissions = FilePermissions(self.path)
        self._limits = limits
        if re.search(r"[?\\\udc80-\udcff]", directory.as_posix()):
            raise PrepdbError(f"DuckDB cannot open {str(directory)!r}. Choose a path in UTF-8 with no ? or backslash.")
        if not self.exists and os.path.lexists(directory):
            self._check_directory_is_unused()

    @property
    def exists(self) -> bool:
        return self.path.is_file()

    @contextmanager
    def connect(self, *, read_only: bool) -> Iterator[Connection]:
        """Yield a connection. If a statement fails because partitions are damaged, the error names their files."""
        if not self.exists:
            raise PrepdbError(f"There is no store at {self.directory}. Create one with: prepdb ingest STORE PATH")
        with self._open_instance(read_only) as instance, closing(instance.connection.cursor()) as duckdb_cursor:
            connection = Connection(duckdb_cursor, self.directory, self._limits, instance.cache)
            connection.apply_memory_limit()
            try:
                yield connection
            except ReadError:
                with connection.open_cursor() as cursor:  # the failed statement has aborted any transaction
                    if damaged_partitions := list_damaged_partitions(cursor):
                        raise create_damage_error(cursor, damaged_partitions) from None
                raise

    @contextmanager
    def begin_write(self, *, allow_all_files: bool = False) -> Iterator[Connection]:
        """Yield a connection in a DuckDB transaction, which is committed unless the block raises an exception.

        It can read only the files that `permissions` allow, unless `allow_all_files` is true.
        """
        with self.connect(read_only=False) as connection:
            if not (allow_all_files or self.permissions.is_trusted):
                permissions = self.permissions
                connection.restrict_file_access(
                    permissions.list_allowed_directories(), permissions.list_allowed_files()
                )
            connection.execute("BEGIN")
            yield connection
            connection.execute("COMMIT")

    def create_files(self) -> None:
        """Write the empty partition and the database, which gets its final name only once it is complete."""
        self._check_directory_is_unused()  # the database may have been deleted since the store was opened
        self.permissions.revoke_all()  # those of an earlier store at this path
        ensure_empty_partition(self.directory)
        staging_path = self.directory / _STAGING_FILE_NAME
        with staging_path.open("wb") as file:
            file.write(load_empty_database())
            file.flush()
            os.fsync(file.fileno())
        staging_path.rename(self.path)

    def delete_files(self) -> None:
        """Delete the files that `create_files` wrote, and the table directories if they are then empty."""
        for path in (self.path, *self._list_initial_files()):
            path.unlink(missing_ok=True)
        for table in _TABLE_DIRECTORIES:
            with suppress(OSError):  # the user has put a file there
                (self.directory / table).rmdir()

    def _open_instance(self, read_only: bool) -> AbstractContextManager[Instance]:
        if read_only:
            return INSTANCE_POOL.acquire_instance(self.path, lambda: self._create_instance(read_only=True))
        INSTANCE_POOL.discard_instance(self.path)
        return closing(self._create_instance(read_only=False))

    def _create_instance(self, *, read_only: bool) -> Instance:
        instance = Instance(self._wait_for_connection(read_only), self.path.stat().st_ino, {} if read_only else None)
        try:
            delete_orphan_spill_directories(self.directory, has_write_lock=not read_only)
            Connection(instance.connection, self.directory, self._limits, instance.cache).apply_settings()
        except BaseException:
            instance.close()
            raise
        return instance

    def _wait_for_connection(self, read_only: bool) -> duckdb.DuckDBPyConnection:
        deadline = time.monotonic() + self._limits.lock_timeout_seconds
        while True:
            try:
                with translate_connect_errors(self.path, read_only=read_only):
                    return duckdb.connect(self.path, read_only=read_only)
            except LockedError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(_RETRY_INTERVAL_SECONDS)

    def _list_initial_files(self) -> list[Path]:
        """Return the files that `create_files` writes before the database has its final name."""
        empty_files = [get_partition_path(self.directory, table, EMPTY_PARTITION) for table in _TABLE_DIRECTORIES]
        return [*empty_files, self.directory / _STAGING_FILE_NAME]

    def _check_directory_is_unused(self) -> None:
        """Raise PrepdbError unless the directory is empty, apart from the files of an interrupted `create_files`."""
        ignored_names = (*_TABLE_DIRECTORIES, LOCK_FILE_NAME, ".DS_Store")
        ignored_paths = {*self._list_initial_files(), *(self.directory / name for name in ignored_names)}
        if self.directory.is_dir() and all(path in ignored_paths for path in self.directory.rglob("*")):
            return
        if any((self.directory / "tokens").glob("*.parquet")):
            raise PrepdbError(
                f"{self.directory} has a store's Parquet files but no {DATABASE_FILE_NAME}. If you renamed or moved "
                "that file, put it back. For a new store, name a new or empty directory."
            )
        reason = f"it has no {DATABASE_FILE_NAME}" if self.directory.is_dir() else "it is not a directory"
        raise PrepdbError(
            f"{self.directory} is not a prepdb store: {reason}. "
            "The store is the first argument of every command; for a new one, name a new or empty directory."
        )
