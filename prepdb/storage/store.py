"""A store: a directory with a DuckDB database and the Parquet partitions that its views read."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.limits import Limits
from prepdb.common.logging import logger
from prepdb.common.paths import PathLike, resolve_path
from prepdb.sql import get_statement
from prepdb.storage.connection import Connection, Parameters
from prepdb.storage.database_file import DatabaseFile
from prepdb.storage.definitions import STORE_FORMAT, compute_definitions_hash, list_defined_names, record_directory
from prepdb.storage.errors import LockedError, ReadOnlyError
from prepdb.storage.instance import INSTANCE_POOL
from prepdb.storage.transaction import Transaction


class StoreHooks(Protocol):
    """Work of the layers above storage that must be committed together with a change to the partitions."""

    def upgrade_corpora(self, transaction: Transaction, connection: Connection) -> None:
        """Recount the corpora that were counted under other rules. A migration calls this."""

    def preserve_runs(self, connection: Connection, replacements: Mapping[str, str]) -> AbstractContextManager[None]:
        """Return a context in which a recount replaces each partition in `replacements` by its value."""

    def follow_files(self, connection: Connection) -> None:
        """Update the data that refers to files, after files were added or removed."""


class _StoreInfo(NamedTuple):
    format: int
    directory: str
    definitions_hash: str


class Store:
    """Opens connections to a store, after upgrading it if necessary.

    Connections are brief, because any open client, even a read-only one, blocks writers in other processes. Between
    `hold_connection` and `release_connection`, the database stays open from one read to the next.
    """

    def __init__(self, directory: PathLike, limits: Limits, hooks: StoreHooks) -> None:
        self.directory = resolve_path(directory)
        self.limits = limits
        self.hooks = hooks
        self._database = DatabaseFile(self.directory, limits)
        self.permissions = self._database.permissions
        self._is_current = False
        self.write_count = 0  # the number of write contexts and transactions that this object has begun

    @property
    def database_path(self) -> Path:
        return self._database.path

    @property
    def exists(self) -> bool:
        return self._database.exists

    def hold_connection(self) -> None:
        INSTANCE_POOL.hold_instance(self.database_path)

    def release_connection(self) -> None:
        INSTANCE_POOL.release_instance(self.database_path)

    def fetch_frame(self, sql: str, parameters: Parameters = None, **frames: Any) -> pl.DataFrame:
        with self.begin_read() as connection:
            return connection.fetch_frame(sql, parameters, **frames)

    def list_saved_sql(self) -> pl.DataFrame:
        """Return the kind, name and SQL of each subcorpus, feature set, view and macro that users have saved."""
        return self.fetch_frame(get_statement("store.list_saved_sql"), {"defined_names": list_defined_names()})

    @contextmanager
    def begin_read(self) -> Iterator[Connection]:
        """Yield a read-only connection."""
        with self._database.connect(read_only=True) as connection:
            if (info := self._find_outdated_info(connection)) is None:
                yield connection
                return
        try:
            self._update_store(info)
        except LockedError, ReadOnlyError:
            if info.format < STORE_FORMAT:
                raise
            # A store of this format can be read as it is, since each connection knows the store's directory.
        with self._database.connect(read_only=True) as connection:
            yield connection

    @contextmanager
    def begin_write(self, *, allow_all_files: bool = False) -> Iterator[Connection]:
        """Yield a connection whose statements are committed together or not at all. It changes no partitions.

        `allow_all_files` is for SQL that the user has typed. Otherwise `permissions` limit what it can read.
        """
        self._ensure_current()
        self.write_count += 1
        with self._database.begin_write(allow_all_files=allow_all_files) as connection:
            yield connection

    @contextmanager
    def begin_transaction(self) -> Iterator[Transaction]:
        """Yield a transaction that can change partitions. This creates the store if it does not exist."""
        if self.exists:
            self._ensure_current()
        self.write_count += 1
        with Transaction.begin(self._database) as transaction:
            yield transaction

    def _ensure_current(self) -> None:
        if not self._is_current:
            with self._database.connect(read_only=True) as connection:
                info = self._find_outdated_info(connection)
            if info:
                self._update_store(info)

    def _find_outdated_info(self, connection: Connection) -> _StoreInfo | None:
        """Return the row of `store_info`, or None if it names this release's definitions and this directory."""
        if self._is_current:
            return None
        try:
            [row] = connection.fetch_rows(get_statement("store.read_info"))
        except PrepdbError, ValueError:
            raise PrepdbError(f"{self.database_path} was not written by prepdb. Name another directory.") from None
        info = _StoreInfo(*row)
        if info.format > STORE_FORMAT:
            raise PrepdbError(f"{self.directory} has store format {info.format}, from a later prepdb. Upgrade prepdb.")
        self._is_current = info == (STORE_FORMAT, str(self.directory), compute_definitions_hash())
        return None if self._is_current else info

    def _update_store(self, info: _StoreInfo) -> None:
        if info.definitions_hash == compute_definitions_hash():
            with self._database.begin_write() as connection:
                record_directory(connection)
        else:
            try:
                self._migrate_store()
            except (LockedError, ReadOnlyError) as error:
                raise type(error)(f"The store must be upgraded from format {info.format}, but {error}") from None
        self._is_current = True

    def _migrate_store(self) -> None:
        from prepdb.storage.migrations import migrate_store

        notices = []
        with Transaction.begin(self._database) as transaction, transaction.commit() as connection:
            if info := self._find_outdated_info(connection):  # another process may have migrated it meanwhile
                notices = migrate_store(transaction, connection, info.format)
                self.hooks.upgrade_corpora(transaction, connection)
        for notice in notices:
            logger.info(notice)
