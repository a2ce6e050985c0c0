"""The Parquet partitions of a store: which of them the views read, and which are damaged."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import EMPTY_PARTITION, PARQUET_TABLES, SYNTAX_TABLES, get_partition_path
from prepdb.sql import get_statement, quote_literal
from prepdb.storage.connection import Connection

_PARQUET_MAGIC = b"PAR1"
_MAX_LISTED_FILES = 10


def list_committed_partitions(connection: Connection) -> list[str]:
    return connection.fetch_column(get_statement("store.list_partitions"))


def list_damaged_partitions(connection: Connection) -> list[str]:
    partitions = list_committed_partitions(connection)
    return [partition for partition in partitions if not is_partition_intact(connection.store_directory, partition)]


def set_visible_partitions(connection: Connection, partitions: list[str]) -> None:
    """Make the views read exactly `partitions`. This is part of the connection's transaction."""
    connection.execute(
        get_statement("store.define_partition_macros").format(
            partitions=quote_literal(" ".join(partitions or [EMPTY_PARTITION])),
            directory=quote_literal(connection.store_directory.as_posix()),
        )
    )


def ensure_empty_partition(store_directory: Path, *, overwrite: bool = False) -> None:
    if overwrite or not is_partition_intact(store_directory, EMPTY_PARTITION, PARQUET_TABLES + SYNTAX_TABLES):
        from prepdb.ingest.parquet_writer import write_empty_partition
        from prepdb.ingest.syntax import write_empty_syntax_tables

        write_empty_partition(store_directory)
        write_empty_syntax_tables(store_directory)


def quote_path(path: Path) -> str:
    """Return `path` as an SQL literal. DuckDB reads every path as a glob, so wildcards are escaped."""
    return quote_literal(glob.escape(path.as_posix()))


def quote_table_paths(store_directory: Path, table: str, partitions: Iterable[str]) -> str:
    """Return an SQL list of the files that `partitions` have in `table`."""
    return f"[{', '.join(quote_path(get_partition_path(store_directory, table, name)) for name in partitions)}]"


def is_partition_intact(store_directory: Path, partition: str, tables: Iterable[str] = PARQUET_TABLES) -> bool:
    """Return False if the file of `partition` in one of `tables` is missing or truncated."""
    try:
        for table in tables:
            with get_partition_path(store_directory, table, partition).open("rb") as file:
                file.seek(-len(_PARQUET_MAGIC), os.SEEK_END)
                if file.read() != _PARQUET_MAGIC:
                    return False
    except OSError:
        return False
    return True


def create_damage_error(connection: Connection, partitions: list[str]) -> PrepdbError:
    """Return an error that names the source files whose tokens were in the damaged `partitions`."""
    files = connection.fetch_rows(get_statement("store.list_files_in_partitions"), {"partitions": partitions})
    lines = [f"  {path} ({file} in {corpus})" for corpus, file, path in files[:_MAX_LISTED_FILES]]
    if len(files) > _MAX_LISTED_FILES:
        lines.append(f"  and {len(files) - _MAX_LISTED_FILES:,} more")
    return PrepdbError(
        f"Parquet files of the store {connection.store_directory} are missing or truncated. They held:\n"
        f"{'\n'.join(lines)}\n"
        "To repair a corpus, ingest all its damaged files again in one command, or remove them with: "
        "prepdb remove STORE --corpus NAME --file FILE --file …"
    )
