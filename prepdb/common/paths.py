"""The layout of a store's directory. A partition consists of one Parquet file in the directory of each table."""

import os
from collections.abc import Iterable
from pathlib import Path

type PathLike = str | os.PathLike[str]

DATABASE_FILE_NAME = "prepdb.duckdb"
CACHE_DIRECTORY_NAME = "cached-tables"
PARQUET_TABLES = ("tokens", "sentences", "occurrences", "rejects")
EMPTY_PARTITION = "empty"  # DuckDB needs at least one file to bind a view
SYNTAX_TABLES = ("dependencies", "phrases")  # a partition has a file in these too, once they have been used
SYNTAX_MARKER = "created-by-the-command-prepdb-phrases"  # see internal.read_syntax_table


def get_partition_path(store_directory: Path, table: str, partition: str) -> Path:
    return store_directory / table / f"{partition}.parquet"


def get_user_cache_directory() -> Path:
    """Return the directory of the files that all stores share, and that can be created again."""
    cache_home = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return resolve_path(os.environ.get("PREPDB_CACHE") or Path(cache_home, "prepdb"))


def resolve_path(path: PathLike) -> Path:
    """Return `path` as an absolute path, with `~` and symbolic links resolved.

    `Path.expanduser` is not used, because it raises an error for an unknown user.
    """
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def flatten_paths(paths: Iterable[PathLike | Iterable[PathLike]]) -> list[str]:
    """Return the items of `paths`, each of which is a path or an iterable of paths, as one list of strings."""
    groups = ([item] if isinstance(item, str | os.PathLike) else item for item in paths)
    return [os.fspath(path) for group in groups for path in group]
