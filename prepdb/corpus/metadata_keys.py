"""Finds metadata keys in the index of sentence ranges, and builds the SQL that reads their values.

Every `corpora` in this module lists whole corpora, and every `key` is in lower case.
"""

from collections.abc import Iterable
from typing import NamedTuple

from prepdb.corpus.lookups import fetch_cached_rows
from prepdb.sql import get_statement, quote_identifier, quote_list, quote_literal
from prepdb.storage.connection import Connection

KEY_PREFIX = "metadata."  # distinguishes a key from a column of the same name


class KeyStatistics(NamedTuple):
    """The values of a metadata key.

    Attributes:
        numeric_share: The share of numbers among the sentences that have the key, or 0 if no sentence has it.
        has_only_integers: Whether all these numbers are integers.
        has_only_plain_numbers: Whether all values are numbers that lose nothing in a cast, unlike the code `01067`.
    """

    numeric_share: float
    has_only_integers: bool
    has_only_plain_numbers: bool


class _KeyLocation(NamedTuple):
    is_in_sentences: bool
    is_in_documents: bool


def list_keys(connection: Connection, corpora: list[str]) -> list[str]:
    """Return all metadata keys in alphabetical order, each in a letter case in which the corpora spell it."""
    return [key for (key,) in fetch_cached_rows(connection, "conditions.list_keys", corpora=corpora)]


def has_key(connection: Connection, corpora: list[str], key: str) -> bool:
    return any(_locate_key(connection, corpora, key))


def is_sentence_key(connection: Connection, corpora: list[str], key: str) -> bool:
    """Return whether the value of `key` can differ between the sentences of one sentence range."""
    return _locate_key(connection, corpora, key).is_in_sentences


def compute_key_statistics(connection: Connection, corpora: list[str], key: str) -> KeyStatistics:
    span_query = build_span_query(corpora, keys=[key], split_all=False)
    query = get_statement("conditions.compute_key_statistics").format(key=quote_literal(key), spans=span_query)
    return connection.get_cached(query, lambda: KeyStatistics(*connection.fetch_rows(query)[0]))


def build_span_query(corpora: list[str], *, keys: list[str], split_all: bool) -> str:
    """Return a query for the spans in which `keys` are constant. With `split_all`, each span is one sentence."""
    return get_statement("conditions.select_spans").format(
        corpora=quote_list(corpora), keys=quote_list(keys), split_all=split_all
    )


def build_key_columns(names: Iterable[str]) -> str:
    """Return a select list item, after a comma, for each key in `names`. A name may have the prefix `metadata.`."""
    template = get_statement("conditions.select_key_column")
    return "".join(
        template.format(key=quote_literal(name.removeprefix(KEY_PREFIX)), column=quote_identifier(name))
        for name in sorted(names)
    )


def _locate_key(connection: Connection, corpora: list[str], key: str) -> _KeyLocation:
    query = get_statement("conditions.locate_key").format(key=quote_literal(key), corpora=quote_list(corpora))
    return connection.get_cached(query, lambda: _KeyLocation(*connection.fetch_rows(query)[0]))
