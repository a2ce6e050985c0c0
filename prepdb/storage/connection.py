"""A connection to a store's database. Every SQL statement of prepdb runs through this class."""

import logging
import re
import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb
import polars as pl

from prepdb.common import memory
from prepdb.common.cores import get_core_count
from prepdb.common.errors import PrepdbError
from prepdb.common.limits import DEFAULT_LIMITS, Limits
from prepdb.common.logging import sql_logger
from prepdb.sql import get_statement, quote_identifier, quote_list, quote_literal, quote_table_name
from prepdb.storage.errors import translate_duckdb_errors
from prepdb.storage.spill import get_spill_directory

if TYPE_CHECKING:
    import pyarrow as pa

type Parameters = Sequence[Any] | Mapping[str, Any] | None

_STREAM_BATCH_ROWS = 65_536
_MIN_MEGABYTES_PER_THREAD = 150  # with less, DuckDB fails instead of spilling
# Polars lacks these types, or reads them as bytes.
_UNSUPPORTED_TYPES = re.compile(r"\b(INTERVAL|UNION|BIT|BIGNUM|VARIANT|GEOMETRY|TIME WITH TIME ZONE)\b")
# Python has no date after the year 9999 and no 'infinity', and JSON has only text as keys.
_UNPRINTABLE_TYPES = re.compile(r"\b(DATE|TIME|MAP\((?!VARCHAR))")


class Connection:
    """Runs and logs SQL. A data frame that is passed by keyword is visible to that statement as a table."""

    def __init__(
        self,
        duckdb_connection: duckdb.DuckDBPyConnection,
        store_directory: Path,
        limits: Limits = DEFAULT_LIMITS,
        cache: dict[Hashable, Any] | None = None,
    ) -> None:
        self._duckdb = duckdb_connection
        self._cache = cache
        self._pending_memory_settings: str | None = None
        self.store_directory = store_directory
        self.limits = limits
        self.execute(get_statement("store.set_directory"), [store_directory.as_posix()])

    def begin_read(self) -> AbstractContextManager[Self]:
        """Return this connection as a context, so that code written for a Store can join an open transaction."""
        return nullcontext(self)

    begin_write = begin_read

    @contextmanager
    def open_cursor(self) -> Iterator[Connection]:
        """Yield a connection for another thread. It sees only committed data."""
        with suppress(PrepdbError):  # a failed statement has aborted the transaction
            self._flush_memory_settings()
        with closing(self._duckdb.cursor()) as cursor:
            yield Connection(cursor, self.store_directory, self.limits, self._cache)

    def get_cached[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, which may depend only on the store. The caller must not modify the value.

        It is cached under `key` while a read-only database stays open, since no one can write to it meanwhile.
        """
        if self._cache is None:
            return compute()
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def apply_settings(self, max_threads: int | None = None) -> None:
        """Limit DuckDB to half of PREPDB_MEMORY, and let it spill larger queries to disk."""
        spill_directory = quote_literal(str(get_spill_directory(self.store_directory)))
        with suppress(PrepdbError):  # another connection of this process may be spilling, or have locked the settings
            self.execute(get_statement("store.apply_settings"))
            self.execute(get_statement("store.set_spill_directory").format(directory=spill_directory))
        self.apply_memory_limit(max_threads=max_threads)

    def restrict_file_access(self, directories: list[str], files: list[str]) -> None:
        """Deny access to everything but `directories` and `files`, until the database is closed."""
        placeholders = {"directories": quote_list(directories), "files": quote_list(files)}
        self.execute(get_statement("store.restrict_file_access").format(**placeholders))

    @contextmanager
    def lift_memory_limit(self) -> Iterator[None]:
        """Let the user's SQL take any amount of memory, unless the user has set PREPDB_MEMORY."""
        if not memory.has_explicit_memory_limit():
            self._pending_memory_settings = get_statement("store.reset_memory_limit")
        yield
        self.apply_memory_limit()

    def apply_memory_limit(self, *, max_threads: int | None = None, share: float = 0.5) -> None:
        """Limit DuckDB to `share` of PREPDB_MEMORY, and to as many threads as can work in that."""
        megabytes = int(memory.get_memory_limit_megabytes(max_threads) * share)
        thread_count = min(max_threads or get_core_count(), megabytes // _MIN_MEGABYTES_PER_THREAD)
        statement = get_statement("store.set_memory_limit").format(megabytes=megabytes, threads=thread_count)
        self._pending_memory_settings = statement

    def reduce_memory_limit(self) -> None:
        """Limit DuckDB to 30% of PREPDB_MEMORY, reserving the rest for Python."""
        self.apply_memory_limit(share=0.3)

    def execute(self, sql: str, parameters: Parameters = None, **frames: Any) -> None:
        with self._run_statement(sql, frames):
            self._duckdb.execute(sql, parameters)

    def fetch_rows(self, sql: str, parameters: Parameters = None, **frames: Any) -> list[tuple[Any, ...]]:
        with self._run_statement(sql, frames):
            return self._duckdb.execute(sql, parameters).fetchall()

    def fetch_column(self, sql: str, parameters: Parameters = None, **frames: Any) -> list[Any]:
        """Return the values of a query that has one column."""
        return [value for (value,) in self.fetch_rows(sql, parameters, **frames)]

    def fetch_frame(self, sql: str, /, parameters: Parameters = None, **frames: Any) -> pl.DataFrame:
        with self._run_statement(sql, frames):
            relation = self._create_relation(sql, parameters)
            return pl.DataFrame() if relation is None else relation.pl()

    def stream_frames(
        self, sql: str, /, parameters: Parameters = None, printable: bool = False, **frames: Any
    ) -> Iterator[pl.DataFrame]:
        """Yield the result in one or more batches. `printable` casts what Python or JSON cannot hold to text."""
        with self._run_statement(sql, frames):
            if (relation := self._create_relation(sql, parameters, printable)) is None:
                yield pl.DataFrame()
                return
            reader = relation.to_arrow_reader(_STREAM_BATCH_ROWS)
            try:
                is_empty = True
                for batch in reader:
                    is_empty = False
                    yield pl.DataFrame(batch)
                if is_empty:
                    yield pl.DataFrame(reader.schema.empty_table())
            except OSError as error:  # Arrow reports DuckDB's errors as OSError
                raise duckdb.IOException(str(error)) from None

    def insert_rows(self, table: str, rows: pl.DataFrame | pa.Table) -> None:
        """Append `rows` to `table`, matching columns by name. `table` may be qualified with its schema."""
        import pyarrow as pa

        # A transaction keeps a reference to every registered object. A reader releases each batch once it is read.
        arrow_table = rows.to_arrow() if isinstance(rows, pl.DataFrame) else rows
        reader = pa.RecordBatchReader.from_batches(arrow_table.schema, iter(arrow_table.to_batches()))
        self.execute(get_statement("store.insert_rows").format(table=quote_table_name(table)), inserted_rows=reader)

    def _flush_memory_settings(self) -> None:
        """Apply the requested memory settings, unless the database has them. Changing them takes a millisecond."""
        statement, self._pending_memory_settings = self._pending_memory_settings, None
        current_settings = self.get_cached("memory settings", dict[str, str])
        if statement and statement != current_settings.get("statement"):
            self.execute(statement)
            current_settings["statement"] = statement

    def _create_relation(
        self, sql: str, parameters: Parameters, printable: bool = False
    ) -> duckdb.DuckDBPyRelation | None:
        """Return the result of `sql` with column names and types that Polars accepts, or None if it has no result."""
        relation: duckdb.DuckDBPyRelation | None = self._duckdb.sql(sql, params=parameters)
        if relation is None:
            return None
        names = _deduplicate_names(relation.columns)
        casts = [_select_cast(str(column_type), printable) for column_type in relation.types]
        if names == relation.columns and not any(casts):
            return relation
        columns = enumerate(zip(names, casts, strict=True), 1)
        return relation.select(", ".join(f"#{n}{cast} AS {quote_identifier(name)}" for n, (name, cast) in columns))

    @contextmanager
    def _run_statement(self, sql: str, frames: dict[str, Any]) -> Iterator[None]:
        """Register `frames`, translate errors, and log `sql` with its duration, also if it fails."""
        self._flush_memory_settings()
        start_time = time.perf_counter()
        try:
            with translate_duckdb_errors():
                for name, frame in frames.items():
                    self._duckdb.register(name, frame)
                yield
                for name in frames:
                    self._duckdb.unregister(name)
        finally:
            if sql_logger.isEnabledFor(logging.DEBUG):
                sql_logger.debug("-- %.1f ms\n%s;", 1000 * (time.perf_counter() - start_time), sql)


def _select_cast(column_type: str, printable: bool) -> str:
    if _UNSUPPORTED_TYPES.search(column_type) or (printable and _UNPRINTABLE_TYPES.search(column_type)):
        return "::VARCHAR"
    return "::BIGINT" if column_type == "HUGEINT" else ""  # Polars would read a sum as a Decimal


def _deduplicate_names(names: list[str]) -> list[str]:
    """Return `names` with a suffix on each repetition: a second `run` becomes `run_1`, as in DuckDB's exports."""
    unique_names: list[str] = []
    for name in names:
        if name in unique_names:
            name = next(candidate for n in count(1) if (candidate := f"{name}_{n}") not in (*names, *unique_names))
        unique_names.append(name)
    return unique_names
