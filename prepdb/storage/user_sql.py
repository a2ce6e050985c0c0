"""Inspects the SQL that users write, with DuckDB's own parser."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import duckdb
from duckdb import StatementType

from prepdb.common.errors import PrepdbError
from prepdb.sql import get_statement
from prepdb.storage.connection import Connection
from prepdb.storage.errors import SettingsLockedError, translate_duckdb_errors

type SyntaxNode = dict[str, Any]

# Besides SELECT, the statements that change nothing, by their type and their first words. A PIVOT has the type MULTI.
_READ_ONLY_PREFIXES = {
    StatementType.MULTI: r"(select|from|with|pivot|pivot_wider|describe|summarize|\() ?|create (or replace )?temp",
    StatementType.CREATE: r"create (or replace )?temp",
    StatementType.SET: r"set variable ",
    StatementType.CALL: r"",
    StatementType.PRAGMA: r"",
}
_WRITE_REFUSAL = "The query would change the store or a file. If that is meant, add --write (write=True in Python)."


@contextmanager
def guard_user_sql(connection: Connection, sql: str, write: bool) -> Iterator[None]:
    """Return a context in which to run `sql`. Unless `write` is true, raise PrepdbError if it would change anything.

    A read-only connection is not enough, because it can still COPY over any file or log to one.
    """
    if not (statements := _parse_statements(sql)):
        raise PrepdbError("The query is empty. Try: FROM corpora")
    if not write:
        if not all(map(_is_read_only, statements)):
            raise PrepdbError(_WRITE_REFUSAL)
        connection.get_cached("locked settings", lambda: _lock_settings(connection))
    try:
        yield
    except SettingsLockedError:
        raise PrepdbError(_WRITE_REFUSAL) from None


def extract_single_query(sql: str, error_message: str) -> str:
    """Return `sql` without its semicolon, for use as a subquery. It must be exactly one read-only statement."""
    statements = _parse_statements(sql)
    if len(statements) != 1 or not _is_read_only(statements[0]):
        raise PrepdbError(error_message)
    query = statements[0].query
    end_offset = next((offset for offset, token in _tokenize_sql(query) if token == ";"), None)
    return query.encode()[:end_offset].decode().strip()


def list_string_literals(sql: str) -> list[str]:
    text = sql.encode()
    offsets = [offset for offset, kind in duckdb.tokenize(sql) if kind == duckdb.token_type.string_const]
    matches = (re.match(rb"'((?:[^']|'')*)'", text[offset:]) for offset in offsets)
    return [match[1].decode().replace("''", "'") for match in matches if match]


def split_view_definition(definition: str) -> tuple[str, str] | None:
    """Return the name, with any column list, and the query of a CREATE VIEW statement as DuckDB prints it."""
    match = re.fullmatch(r"CREATE VIEW (.+?) AS (.*);\s*", definition, re.DOTALL)
    return (match[1], match[2]) if match else None


def parse_syntax_tree(connection: Connection, query: str) -> SyntaxNode:
    [tree] = connection.fetch_column(get_statement("store.parse_syntax_tree"), [query])
    return json.loads(tree)


def format_syntax_tree(connection: Connection, tree: SyntaxNode) -> str:
    [query] = connection.fetch_column(get_statement("store.format_syntax_tree"), [json.dumps(tree)])
    return query


def _lock_settings(connection: Connection) -> None:
    with suppress(SettingsLockedError):  # another connection of this process has locked them
        connection.execute(get_statement("store.lock_settings"))


def _parse_statements(sql: str) -> list[duckdb.Statement]:
    with translate_duckdb_errors():
        return duckdb.extract_statements(sql)


def _try_parse_statements(sql: bytes) -> list[duckdb.Statement]:
    """Return the statements of `sql`, or none if it has a syntax error."""
    try:
        return _parse_statements(sql.decode())
    except PrepdbError:
        return []


def _is_read_only(statement: duckdb.Statement) -> bool:
    text, tokens = statement.query.encode(), _tokenize_sql(statement.query)
    if statement.type == StatementType.EXPLAIN:  # EXPLAIN ANALYZE runs its statement
        offsets = [offset for offset, token in tokens[1:] if token not in ("analyze", "analyse")]
        explained = next(filter(None, (_try_parse_statements(text[offset:]) for offset in offsets)), [])
        return bool(explained) and all(map(_is_read_only, explained))
    # A WITH clause can contain a COPY. The word is only an identifier if the statement also parses with it in quotes.
    for offset, token in tokens:
        if token == "copy" and not _try_parse_statements(text[:offset] + b'"copy"' + text[offset + len("copy") :]):
            return False
    if statement.type == StatementType.SELECT:
        return True
    prefix_pattern = _READ_ONLY_PREFIXES.get(statement.type)
    return prefix_pattern is not None and bool(re.match(prefix_pattern, " ".join(token for _, token in tokens)))


def _tokenize_sql(sql: str) -> list[tuple[int, str]]:
    """Return the byte offset of each token, with its leading word or symbol in lower case."""
    text = sql.encode()
    offsets = [offset for offset, kind in duckdb.tokenize(sql) if kind != duckdb.token_type.comment]
    prefixes = (re.split(rb"(?<=.)\b|(?<=\W)", text[offset : offset + 16])[0] for offset in offsets)
    return [(offset, prefix.decode(errors="replace").lower()) for offset, prefix in zip(offsets, prefixes, strict=True)]
