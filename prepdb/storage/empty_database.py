"""The database with which every store starts. Defining its views takes most of a second, so it is cached."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import xxhash

from prepdb.common.paths import DATABASE_FILE_NAME
from prepdb.common.user_cache import load_cached_bytes
from prepdb.common.version import __version__
from prepdb.sql import get_statement, quote_literal
from prepdb.storage.connection import Connection
from prepdb.storage.definitions import STORE_FORMAT, compute_definitions_hash, create_definitions, record_definitions
from prepdb.storage.partitions import quote_path

BUNDLED_GOLD_STANDARDS = ("de-fine", "de-coarse")
_GOLD_PATHS = [Path(__file__).parents[1] / "data" / "gold" / f"{name}.tsv" for name in BUNDLED_GOLD_STANDARDS]


def load_empty_database() -> bytes:
    """Return the content of a database file without corpora. Like that of a moved store, it names another directory."""
    versions = f"{__version__} {duckdb.__version__} {compute_definitions_hash()}"
    key = xxhash.xxh3_64_hexdigest(versions.encode() + b"".join(path.read_bytes() for path in _GOLD_PATHS))
    return load_cached_bytes(f"empty-database-{key}", _build_empty_database)


def _build_empty_database() -> bytes:
    with TemporaryDirectory(prefix="prepdb-") as directory:
        path = Path(directory, DATABASE_FILE_NAME)
        with closing(duckdb.connect()) as duckdb_connection:
            connection = Connection(duckdb_connection, path.parent)
            connection.execute(get_statement("store.attach_new_database").format(path=quote_literal(str(path))))
            connection.execute("BEGIN")
            create_definitions(connection)
            connection.execute(get_statement("store.insert_info"), {"format": STORE_FORMAT})
            record_definitions(connection)
            gold_paths = f"[{', '.join(map(quote_path, _GOLD_PATHS))}]"
            connection.execute(get_statement("store.insert_bundled_gold_standards").format(paths=gold_paths))
            connection.execute("COMMIT; CHECKPOINT")
        return path.read_bytes()
