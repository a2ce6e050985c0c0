"""Tables that are slow to compute and are kept as files in the store, which needs no write lock."""

import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import polars as pl
import xxhash

from prepdb.common.paths import CACHE_DIRECTORY_NAME
from prepdb.storage.connection import Connection
from prepdb.storage.definitions import compute_definitions_hash
from prepdb.storage.partitions import list_committed_partitions

_HASH_GLOB = "[0-9a-f]" * 32


def load_cached_table(
    connection: Connection, name: str, version: str, compute: Callable[[], pl.DataFrame]
) -> pl.DataFrame | None:
    """Return the table `name`, which `compute` returns if no file has this `version` of it.

    A file is also outdated by any change to the partitions or to the SQL definitions. Return None if the table would
    have to be computed but could not be kept.
    """
    path = _get_table_path(connection, name, version)
    with suppress(OSError, pl.exceptions.PolarsError):  # the file is missing or truncated
        return pl.read_parquet(path.read_bytes())
    if not os.access(connection.store_directory, os.W_OK):
        return None
    table = compute()
    staging_path = path.with_suffix(f".{uuid.uuid4().hex}.tmp")
    with suppress(OSError):  # on a full disk, the table is computed again next time
        path.parent.mkdir(exist_ok=True)
        for outdated_path in path.parent.glob(f"{path.name.partition('-')[0]}-*"):
            outdated_path.unlink()
        with staging_path.open("wb") as file:
            table.write_parquet(file)
        staging_path.replace(path)
    return table


def has_cached_table(connection: Connection, name: str, version: str) -> bool:
    return _get_table_path(connection, name, version).is_file()


def delete_cached_tables(store_directory: Path) -> None:
    """Delete all cached tables. They can contain sentences, which must not outlive their corpus."""
    for path in (store_directory / CACHE_DIRECTORY_NAME).glob(f"{_HASH_GLOB}-{_HASH_GLOB}.*"):
        path.unlink(missing_ok=True)


def _get_table_path(connection: Connection, name: str, version: str) -> Path:
    state = repr((version, compute_definitions_hash(), list_committed_partitions(connection)))
    name_hash, state_hash = (xxhash.xxh3_128_hexdigest(text.encode()) for text in (name, state))
    return connection.store_directory / CACHE_DIRECTORY_NAME / f"{name_hash}-{state_hash}.parquet"
