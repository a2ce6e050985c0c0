"""The commit protocol for changes to a store's partitions.

Parquet files are immutable. A transaction writes new ones while the database is closed, and then makes them visible
in one DuckDB transaction. A recovery log lists every partition that a transaction has staged or dropped, and only a
partition in that log is ever deleted. The log also holds checkpoints, from which an interrupted ingest resumes.
"""

import json
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import xxhash

from prepdb.common.errors import PrepdbError, WorkerError
from prepdb.common.paths import PARQUET_TABLES, SYNTAX_TABLES
from prepdb.storage.connection import Connection
from prepdb.storage.database_file import LOCK_FILE_NAME, DatabaseFile
from prepdb.storage.definitions import record_directory
from prepdb.storage.errors import LockedError, ResourceError, translate_os_errors
from prepdb.storage.partitions import (
    ensure_empty_partition,
    is_partition_intact,
    list_committed_partitions,
    set_visible_partitions,
)
from prepdb.storage.table_cache import delete_cached_tables

RECOVERY_LOG_NAME = "recovery.jsonl"
_PARSE_CACHE_PREFIX = "unfinished-parses"


@dataclass(frozen=True)
class Checkpoint:
    """Staged partitions that are complete, with the JSON `metadata` that their writer needs to reuse them."""

    partitions: list[str]
    metadata: dict[str, Any]


class Transaction:
    """Stages partitions, and commits them or rolls them back. `Transaction.begin` creates one."""

    def __init__(self, database: DatabaseFile) -> None:
        self._database = database
        self._log_path = database.directory / RECOVERY_LOG_NAME
        self._is_new_store = not database.exists
        if self._is_new_store:
            database.create_files()
        # This fails at once if the database is locked or read-only, before any long work.
        with database.begin_write() as connection:
            if self._is_new_store:
                record_directory(connection)
            self._committed_partitions = set(list_committed_partitions(connection))
        ensure_empty_partition(database.directory)
        self._retained_checkpoints = self.list_checkpoints()

    @classmethod
    @contextmanager
    def begin(cls, database: DatabaseFile) -> Iterator[Transaction]:
        """Lock the store, create it if it is missing, and yield a transaction.

        An error in the input rolls the transaction back. After any other exception its checkpoints remain, so that
        the same command can resume.
        """
        directory = database.directory
        new_directories = [path for path in (directory, *directory.parents) if not path.exists()]
        try:
            with translate_os_errors(directory), _lock_store(directory):
                transaction = cls(database)
                try:
                    yield transaction
                except ResourceError, LockedError, WorkerError:
                    raise
                except PrepdbError:
                    transaction._roll_back()
                    raise
        finally:
            if not database.exists:
                for path in new_directories:
                    with suppress(OSError):  # the user has put a file there
                        path.rmdir()

    @property
    def store_directory(self) -> Path:
        return self._database.directory

    def stage_partition(self) -> str:
        """Return a new partition name. The caller may write that partition, or NAME-0, NAME-1 and so on."""
        partition = uuid.uuid4().hex
        self.log_partitions([partition])
        return partition

    def log_partitions(self, partitions: Iterable[str]) -> None:
        """Allow the deletion of `partitions`, which happens once neither a file nor a checkpoint refers to them."""
        self._append_entry({"partitions": list(partitions)})

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        self._append_entry(asdict(checkpoint))

    def list_checkpoints(self) -> list[Checkpoint]:
        """Return the logged checkpoints whose partitions are intact and were never committed."""
        checkpoints = [Checkpoint(**entry) for entry in self._read_entries() if "metadata" in entry]
        return [
            checkpoint
            for checkpoint in checkpoints
            if self._committed_partitions.isdisjoint(checkpoint.partitions)
            and all(is_partition_intact(self.store_directory, partition) for partition in checkpoint.partitions)
        ]

    def retain_checkpoints(self, checkpoints: list[Checkpoint]) -> None:
        """Keep `checkpoints`, even through a rollback, and delete all else that earlier transactions left behind."""
        self._retained_checkpoints = checkpoints
        self._delete_orphan_partitions()

    @contextmanager
    def commit(self) -> Iterator[Connection]:
        """Yield a connection on which the caller updates `files`, then commit and delete the unused partitions."""
        with self._database.begin_write() as connection:
            yield connection
            partitions = list_committed_partitions(connection)
            if dropped_partitions := self._committed_partitions.difference(partitions):
                self.log_partitions(dropped_partitions)
            set_visible_partitions(connection, partitions)
            delete_cached_tables(self.store_directory)
        self._committed_partitions = set(partitions)
        self.retain_checkpoints([])

    def get_parse_cache_directory(self, corpus: str) -> Path:
        """Return the directory for the parsed raw text of `corpus`. Parsing takes hours, so a rollback keeps it."""
        return self.store_directory / f"{_PARSE_CACHE_PREFIX}-{xxhash.xxh3_64_hexdigest(corpus.encode())}"

    def delete_parse_cache(self, corpus: str) -> None:
        shutil.rmtree(self.get_parse_cache_directory(corpus), ignore_errors=True)

    def _roll_back(self) -> None:
        """Delete the staged partitions, and the store if this transaction created it and it holds nothing."""
        try:
            # The database is asked again, because a COMMIT can take effect and still report an error.
            with self._database.connect(read_only=True) as connection:
                self._committed_partitions = set(list_committed_partitions(connection))
        except PrepdbError:
            return  # the next transaction deletes the staged partitions
        self._delete_orphan_partitions()
        has_parse_cache = any(self.store_directory.glob(f"{_PARSE_CACHE_PREFIX}-*"))
        if self._is_new_store and not self._committed_partitions and not has_parse_cache:
            self._database.delete_files()

    def _delete_orphan_partitions(self) -> None:
        """Delete each logged partition that is neither committed nor retained, and remove it from the log."""
        logged = {partition for entry in self._read_entries() for partition in entry["partitions"]}
        in_use = self._committed_partitions.union(*(checkpoint.partitions for checkpoint in self._retained_checkpoints))
        if logged:
            for table in PARQUET_TABLES + SYNTAX_TABLES:
                for path in (self.store_directory / table).glob("*.*"):  # a killed derivation leaves temporary files
                    partition = path.name.partition(".")[0]
                    if partition not in in_use and logged & {partition, partition.partition("-")[0]}:
                        path.unlink(missing_ok=True)
        if self._retained_checkpoints:
            staging_path = self._log_path.with_suffix(".new")
            staging_path.write_text("\n".join(json.dumps(asdict(entry)) for entry in self._retained_checkpoints))
            staging_path.replace(self._log_path)
        else:
            self._log_path.unlink(missing_ok=True)

    def _append_entry(self, entry: dict[str, Any]) -> None:
        with self._log_path.open("a") as log:
            log.write("\n" + json.dumps(entry))  # the line break comes first, in case the last line is truncated

    def _read_entries(self) -> list[dict[str, Any]]:
        entries = []
        for line in self._log_path.read_bytes().splitlines() if self._log_path.exists() else ():
            with suppress(ValueError):  # an interruption has truncated this line
                entries.append(json.loads(line))
        return entries


@contextmanager
def _lock_store(directory: Path) -> Iterator[None]:
    """Exclude other transactions. If the store has no database afterwards, its lock file is removed."""
    from filelock import FileLock, Timeout

    directory.mkdir(parents=True, exist_ok=True)
    lock = FileLock(directory / LOCK_FILE_NAME, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise LockedError(
            f"Another prepdb command is changing the corpora in {directory}. Run this one when it has finished."
        ) from None
    try:
        yield
    finally:
        lock.release()
        if [path.name for path in directory.iterdir()] == [LOCK_FILE_NAME]:
            with suppress(OSError):  # Windows cannot delete the file once another process has locked it
                (directory / LOCK_FILE_NAME).unlink()
