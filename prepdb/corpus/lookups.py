"""Cached results of the small queries that resolve names."""

from typing import Any

from prepdb.sql import get_statement
from prepdb.storage.connection import Connection


def fetch_cached_rows(connection: Connection, statement_name: str, **parameters: Any) -> list[Any]:
    """Return the rows of a named statement, which runs once in a read-only connection. Do not modify the list."""
    return connection.get_cached(
        (statement_name, repr(parameters)),
        lambda: connection.fetch_rows(get_statement(statement_name), parameters or None),
    )
