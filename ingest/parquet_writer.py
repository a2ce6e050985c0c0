"""Write the Parquet files of a partition."""

import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from prepdb.common.paths import EMPTY_PARTITION, get_partition_path
from prepdb.ingest.schema import KEY_COLUMNS, TABLE_SCHEMAS, ColumnArrays, TableSchema

_ROWS_PER_PAGE = 1 << 16
# Above this size, Parquet falls back to plain encoding, which would repeat a document's metadata for each sentence.
_MAX_DICTIONARY_BYTES = 1 << 30


def write_table(
    store_directory: Path, table_name: str, partition_name: str, arrays: ColumnArrays, *, flush: bool = True
) -> None:
    """Write one of the four tables of a partition. Without `flush`, the caller must call `flush_partition`."""
    path = get_partition_path(store_directory, table_name, partition_name)
    write_file(path, TABLE_SCHEMAS[table_name], arrays, flush=flush)


def flush_partition(store_directory: Path, partition_name: str) -> str:
    """Wait until the four tables of a partition are on disk, and return `partition_name`."""
    for table_name in TABLE_SCHEMAS:
        with get_partition_path(store_directory, table_name, partition_name).open("r+b") as file:
            os.fsync(file.fileno())
    return partition_name


def write_file(path: Path, schema: TableSchema, arrays: ColumnArrays, *, flush: bool = True) -> None:
    """Write a Parquet file and optionally flush it to disk. `arrays` must have exactly the columns of `schema`."""
    columns = schema.columns
    if mismatched_names := arrays.keys() ^ {column.name for column in columns}:
        raise ValueError(f"The columns {sorted(mismatched_names)} of {path.parent.name} are missing or undeclared.")
    # A column without nulls is faster to write as required. DuckDB reads required and optional columns alike.
    fields = [pa.field(column.name, column.type, nullable=arrays[column.name].null_count > 0) for column in columns]
    with pa.OSFile(str(path), "w") as file:
        pq.write_table(
            pa.Table.from_arrays([arrays[column.name] for column in columns], schema=pa.schema(fields)),
            file,
            use_dictionary=[
                column.parquet_path for column in columns if column.is_encoded_text or column.force_dictionary
            ],
            # Bit-packed dictionary codes barely compress, and compressing them doubles the write time.
            compression={column.parquet_path: "none" if column.is_encoded_text else "lz4" for column in columns},
            write_statistics=[column.name for column in KEY_COLUMNS],
            store_schema=False,
            dictionary_pagesize_limit=_MAX_DICTIONARY_BYTES,
            write_batch_size=_ROWS_PER_PAGE,
            max_rows_per_page=_ROWS_PER_PAGE,
        )
        if flush:
            os.fsync(file.fileno())


def write_empty_partition(store_directory: Path) -> None:
    """Create the table directories, and in each a file without rows, since a view needs at least one file."""
    for table_name, schema in TABLE_SCHEMAS.items():
        (store_directory / table_name).mkdir(exist_ok=True)
        write_table(store_directory, table_name, EMPTY_PARTITION, schema.build_empty_arrays())
