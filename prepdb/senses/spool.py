"""A temporary file for classified occurrences, which keeps their prediction outside the write transaction."""

import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from typing import IO, Self

import polars as pl
import pyarrow as pa

from prepdb.common.errors import PrepdbError
from prepdb.sql import get_statement
from prepdb.storage import Connection
from prepdb.storage.spill import get_spill_directory

_MAX_SORTED_ROWS = 1_000_000
_ROW_GROUP_SIZE = 122_880  # DuckDB inserts record batches in parallel, and need not merge batches of this size.


class OccurrenceSpool:
    """A context manager that holds the rows of `internal.run_occurrences` until their run has a number.

    `predict_batches` yields at least one frame, with all columns of that table except run, weight and trained. The
    file has no name, so the operating system deletes it however the process ends.
    """

    def __init__(self, predict_batches: Callable[[Connection], Generator[pl.DataFrame]]) -> None:
        self._predict_batches = predict_batches
        self._resources = ExitStack()
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # On a full disk, closing fails again with the error that `write_predictions` has reported.
        with suppress(OSError):
            self._resources.close()

    def write_predictions(self, connection: Connection) -> IO[bytes]:
        """Predict all rows and write them to the file, unless that has been done. Return the file."""
        if self._file is None:
            directory = get_spill_directory(connection.store_directory).parent
            try:
                file = self._resources.enter_context(tempfile.TemporaryFile(dir=directory))  # noqa: SIM115
                with closing(self._predict_batches(connection)) as batches:
                    _write_tables(_sort_batches(batches), file)
                file.flush()
            except OSError as error:
                raise PrepdbError(
                    f"A temporary file in {directory} cannot be written: {error.strerror or error}. "
                    "Free some disk space, and run the command again."
                ) from None
            self._file = file
        return self._file

    def insert_rows(self, connection: Connection, run_number: int) -> None:
        file = self.write_predictions(connection)
        file.seek(0)
        statement = get_statement("senses.insert_spooled_occurrences")
        connection.execute(statement, {"run": run_number}, spooled_rows=pa.ipc.open_stream(file))


def sort_by_sense(occurrences: pl.DataFrame) -> pl.DataFrame:
    """Return `occurrences` in the order in which they are stored, so that a query for one sense skips row groups."""
    return occurrences.sort("preposition", "class", nulls_last=True, maintain_order=True)


def _sort_batches(batches: Iterable[pl.DataFrame]) -> Iterator[pa.Table]:
    """Yield the rows of `batches` in sorted tables of about `_MAX_SORTED_ROWS` rows."""
    buffer: list[pl.DataFrame] = []
    for batch in batches:
        if sum(map(len, buffer)) >= _MAX_SORTED_ROWS:
            yield sort_by_sense(pl.concat(buffer)).to_arrow()
            buffer.clear()
        buffer.append(batch)
    yield sort_by_sense(pl.concat(buffer)).to_arrow()


def _write_tables(tables: Iterator[pa.Table], file: IO[bytes]) -> None:
    table = next(tables)
    with pa.ipc.new_stream(file, table.schema) as writer:
        while table is not None:
            writer.write_table(table, max_chunksize=_ROW_GROUP_SIZE)
            table = next(tables, None)
