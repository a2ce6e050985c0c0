"""Iterates over partitions in batches, which bounds the memory of a query and lets several workers share it.

A `split_*` function forms the batches. `map_batches` then streams a result for each batch to Python, whereas
`insert_in_batches` and `create_tables_in_batches` write the results to tables.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import duckdb
import polars as pl

from prepdb.common.executor import Executor, start_executor
from prepdb.common.paths import PARQUET_TABLES
from prepdb.sql import get_statement, quote_table_name
from prepdb.storage.connection import Connection
from prepdb.storage.definitions import create_definitions
from prepdb.storage.partitions import quote_table_paths, set_visible_partitions

if TYPE_CHECKING:
    import pyarrow as pa

_SEGMENT_COLUMNS = ("segment", "partition_name", "corpus", "file", "first", "sentences")


class ConnectionSource(Protocol):
    """A `Store`, or a `Connection` that is already open."""

    def begin_read(self) -> AbstractContextManager[Connection]: ...


class Schedule(Enum):
    """How `map_batches` reads the batches."""

    SEQUENTIAL = auto()
    """On the calling thread, on demand. A `Store` is closed between batches, so the consumer can write to it."""

    PREFETCH = auto()
    """On one background thread, one batch ahead. The consumer must not use the connection meanwhile."""

    PARALLEL = auto()
    """On all cores, since DuckDB scans one partition with one thread. Each thread has a cursor, which sees only
    committed data and no temporary object."""


@dataclass(frozen=True, eq=False)
class PartitionBatch:
    """Partitions that are read together.

    Attributes:
        partitions: Their names.
        segments: The rows of `internal.segments` to read in them, or None if the batch was formed from names.
    """

    partitions: tuple[str, ...]
    segments: pl.DataFrame | None = None

    def quote_paths(self, store_directory: Path) -> dict[str, str]:
        """Return the batch's files in each Parquet table, as an SQL list for `read_parquet`."""
        return {table: quote_table_paths(store_directory, table, self.partitions) for table in PARQUET_TABLES}


def split_partitions(partitions: Iterable[str], max_partitions: int = 1) -> list[PartitionBatch]:
    """Split `partitions` into batches, preserving their order."""
    return [PartitionBatch(names) for names in itertools.batched(partitions, max(max_partitions, 1), strict=False)]


def split_segments_by_partition(segments: pl.DataFrame, max_partitions: int) -> list[PartitionBatch]:
    """Split rows of `internal.segments` into batches, so that no partition is in two of them."""
    sorted_segments = segments.sort(pl.min("segment").over("partition_name"), "segment")
    return _group_segments(sorted_segments, pl.col("partition_name").rle_id() // max(max_partitions, 1))


def split_segments_in_text_order(segments: pl.DataFrame, max_sentences: int) -> list[PartitionBatch]:
    """Split rows of `internal.segments` into batches in text order.

    A batch can exceed `max_sentences` by the size of one segment. Without segments there is one empty batch, so that
    the consumer still receives the columns of the result.
    """
    sorted_segments = segments.sort("corpus", "file", "first")
    batches = _group_segments(sorted_segments, pl.col("sentences").cum_sum() // max_sentences)
    return batches or [PartitionBatch((), segments)]


def map_batches[T](
    source: ConnectionSource,
    read_batch: Callable[[Connection, PartitionBatch], T],
    batches: Iterable[PartitionBatch],
    schedule: Schedule = Schedule.SEQUENTIAL,
) -> Iterator[T]:
    """Yield `read_batch(connection, batch)` for each of `batches` in order, at most one batch per thread in advance."""
    if schedule is Schedule.SEQUENTIAL:
        for batch in batches:
            with source.begin_read() as connection:
                result = read_batch(connection, batch)
            yield result
    elif schedule is Schedule.PREFETCH:
        with source.begin_read() as connection, start_executor(max_threads=1) as executor:
            yield from executor.map(partial(read_batch, connection), batches, buffersize=1)
    else:
        with source.begin_read() as connection, start_executor() as executor:
            read_with_cursor = partial(_read_with_cursor, connection, read_batch)
            yield from executor.map(read_with_cursor, batches, buffersize=executor.worker_count)


def insert_in_batches(
    connection: Connection,
    queries: Mapping[str, str],
    segments: pl.DataFrame,
    *,
    max_partitions: int,
    executor: Executor | None = None,
) -> None:
    """Run queries on each batch of `segments`, and append the results to tables.

    Args:
        connection: The connection that owns the tables.
        queries: The query for each table name. It reads the batch's segments from the table `batch`.
        segments: Rows of `internal.segments`.
        max_partitions: The batch size if the queries run on `connection`.
        executor: Dask workers to run the queries. These can read only the Parquet files and the batch's segments.
    """
    if executor is None:
        _insert_locally(connection, queries, split_segments_by_partition(segments, max_partitions))
        return
    partitions_per_worker = ceil(segments["partition_name"].n_unique() / executor.worker_count)
    batches = split_segments_by_partition(segments, min(partitions_per_worker, connection.limits.max_worker_partitions))
    run_queries = partial(_run_on_worker, connection.store_directory, queries)
    tasks = ((batch, executor.submit(run_queries, batch)) for batch in batches)
    for _, results in executor.collect_results(tasks, tasks_per_worker=1):
        for table, rows in results.items():
            connection.insert_rows(table, rows)


def create_tables_in_batches(
    connection: Connection,
    queries: Mapping[str, str],
    segments: pl.DataFrame,
    *,
    max_partitions: int,
    executor: Executor | None = None,
) -> None:
    """Create or replace a temporary table for each of `queries`, and fill it with `insert_in_batches`."""
    for table, query in queries.items():
        statement = get_statement("batches.create_empty_table").format(table=quote_table_name(table), query=query)
        connection.execute(statement, batch=segments.clear())
    insert_in_batches(connection, queries, segments, max_partitions=max_partitions, executor=executor)


def _group_segments(segments: pl.DataFrame, batch_index: pl.Expr) -> list[PartitionBatch]:
    return [
        PartitionBatch(tuple(group["partition_name"].unique(maintain_order=True)), group)
        for _, group in segments.group_by(batch_index, maintain_order=True)
    ]


def _read_with_cursor[T](
    connection: Connection, read_batch: Callable[[Connection, PartitionBatch], T], batch: PartitionBatch
) -> T:
    with connection.open_cursor() as cursor:
        return read_batch(cursor, batch)


def _insert_locally(connection: Connection, queries: Mapping[str, str], batches: Iterable[PartitionBatch]) -> None:
    for batch in batches:
        connection.execute(get_statement("batches.restrict_partitions"), batch=batch.segments)
        for table, query in queries.items():
            statement = get_statement("batches.insert_result").format(table=quote_table_name(table), query=query)
            connection.execute(statement, batch=batch.segments)
    connection.execute(get_statement("batches.reset_partitions"))


def _run_on_worker(store_directory: Path, queries: Mapping[str, str], batch: PartitionBatch) -> dict[str, pa.Table]:
    """Run `queries` in an in-memory database, since the driver holds the lock on the store's database.

    The results are Arrow tables, which are cheaper to serialize than Polars frames.
    """
    assert batch.segments is not None
    with closing(duckdb.connect()) as duckdb_connection:
        connection = Connection(duckdb_connection, store_directory)
        connection.apply_settings(max_threads=1)
        connection.execute(get_statement("batches.disable_insertion_order"))
        create_definitions(connection)
        connection.execute(get_statement("batches.disable_directory_validation"))
        set_visible_partitions(connection, list(batch.partitions))
        connection.insert_rows("internal.segments", batch.segments.select(_SEGMENT_COLUMNS))
        return {
            table: connection.fetch_frame(query, batch=batch.segments).to_arrow() for table, query in queries.items()
        }
