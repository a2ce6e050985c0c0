"""Creates this release's tables, views and macros in a store, and records that it did."""

import re
from functools import cache

import xxhash

from prepdb.ingest.versions import PARTITION_FORMAT, RULES_VERSION
from prepdb.sql import get_definitions, get_statement
from prepdb.storage.connection import Connection
from prepdb.storage.partitions import ensure_empty_partition, list_committed_partitions, set_visible_partitions
from prepdb.storage.sql_templates import expand_relation_blocks

STORE_FORMAT = 3


@cache
def get_definition_script() -> str:
    return expand_relation_blocks(get_definitions())


def compute_definitions_hash() -> str:
    """Return a hash that differs between two releases if one must update a store that the other has written."""
    versions = f"{STORE_FORMAT} {RULES_VERSION} {PARTITION_FORMAT}"
    return xxhash.xxh3_64_hexdigest(f"{versions}\n{get_definition_script()}".encode())


def list_defined_names() -> list[str]:
    """Return the names of all objects that prepdb creates. Those outside the schema `main` are qualified."""
    script = get_statement("store.define_partition_macros") + get_definition_script()
    return re.findall(r"CREATE (?:TABLE IF NOT EXISTS|OR REPLACE VIEW|OR REPLACE MACRO) ([\w.]+)", script)


def create_definitions(connection: Connection) -> None:
    ensure_empty_partition(connection.store_directory)
    connection.execute(get_statement("store.create_internal_schema"))
    set_visible_partitions(connection, [])  # creating a view opens its files, which may be damaged or outdated
    connection.execute(get_definition_script())
    set_visible_partitions(connection, list_committed_partitions(connection))


def record_directory(connection: Connection) -> None:
    """Let other DuckDB clients find the partitions of a store that is new, or was moved or copied."""
    set_visible_partitions(connection, list_committed_partitions(connection))
    record_definitions(connection)


def record_definitions(connection: Connection) -> None:
    """Write the format, the directory and the definitions of the store to `store_info`."""
    info = {
        "format": STORE_FORMAT,
        "directory": str(connection.store_directory),
        "definitions": compute_definitions_hash(),
        "objects": list_defined_names(),
    }
    connection.execute(get_statement("store.update_info"), info)
