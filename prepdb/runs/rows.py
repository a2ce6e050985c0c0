"""Bulk insertion and deletion of rows in the result tables."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from prepdb.sql import get_statement, quote_identifier
from prepdb.storage import Connection

if TYPE_CHECKING:
    from prepdb.evaluation.arrays import NumericArray


@dataclass(frozen=True)
class IndexedColumn:
    """The text column `values[indices]`. Its repeated strings are neither copied nor converted."""

    values: tuple[str, ...]
    indices: NumericArray

    def __len__(self) -> int:
        return len(self.indices)


_COLUMN_TYPES = (list, np.ndarray, IndexedColumn)


class RowBuffer:
    """A buffer of rows for several tables, which writes each table with one statement."""

    def __init__(self) -> None:
        self._chunks_by_table: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def add_rows(self, table: str, /, **columns: Any) -> None:
        """Buffer rows for `table`. A list, array or `IndexedColumn` is a column, and a scalar is repeated.

        NaN becomes NULL.
        """
        self._chunks_by_table[table].append(columns)

    def merge_buffer(self, buffer: RowBuffer) -> None:
        for table, chunks in buffer._chunks_by_table.items():
            self._chunks_by_table[table] += chunks

    def build_frame(self, table: str) -> pl.DataFrame:
        """Return the buffered rows of `table`."""
        # The chunks are concatenated by column, because a DataFrame for each would cost more than the clustering.
        chunks = self._chunks_by_table[table]
        row_counts = [_count_rows(chunk) for chunk in chunks]
        column_names = dict.fromkeys(name for chunk in chunks for name in chunk)
        columns = {
            name: _concatenate_column([chunk.get(name) for chunk in chunks], row_counts) for name in column_names
        }
        return pl.DataFrame(columns).fill_nan(None)

    def write_tables(self, connection: Connection) -> None:
        for table in self._chunks_by_table:
            connection.insert_rows(table, self.build_frame(table))


def delete_matching_rows(connection: Connection, column: str, values: list[str] | list[int]) -> None:
    """Delete the rows whose `column` is in `values` from all of prepdb's tables, but not from the user's tables."""
    if not values:
        return
    for table in connection.fetch_column(get_statement("runs.tables_with_column"), {"column": column}):
        connection.execute(
            get_statement("runs.delete_matching_rows").format(table=table, column=quote_identifier(column)), [values]
        )


def _count_rows(chunk: dict[str, Any]) -> int:
    return next((len(value) for value in chunk.values() if isinstance(value, _COLUMN_TYPES)), 1)


def _concatenate_column(values: list[Any], row_counts: list[int]) -> pl.Series:
    """Concatenate `values`, repeating each scalar by its entry in `row_counts`."""
    if not any(isinstance(value, _COLUMN_TYPES) for value in values):
        return pl.Series(values, strict=False).gather(np.repeat(np.arange(len(values), dtype=np.uint32), row_counts))
    if isinstance(values[0], IndexedColumn):
        return _concatenate_indexed_columns(values)
    if all(isinstance(value, np.ndarray) for value in values):
        return pl.Series(np.concatenate(values))
    columns = (
        value if isinstance(value, list | np.ndarray) else [value] * row_count
        for value, row_count in zip(values, row_counts, strict=True)
    )
    return pl.Series([cell for column in columns for cell in column], strict=False)


def _concatenate_indexed_columns(columns: list[IndexedColumn]) -> pl.Series:
    codes_by_value: dict[str, int] = {}
    codes_by_values: dict[tuple[str, ...], NumericArray] = {}
    for values in dict.fromkeys(column.values for column in columns):
        codes = [codes_by_value.setdefault(value, len(codes_by_value)) for value in values]
        codes_by_values[values] = np.array(codes, np.uint32)
    cell_codes = np.concatenate([codes_by_values[column.values].take(column.indices) for column in columns])
    return pl.Series(list(codes_by_value), dtype=pl.Enum(list(codes_by_value))).gather(cell_codes)
