"""Feature sets that users define by a query. Each is counted in every corpus and subcorpus."""

import re
from collections.abc import Sequence

import polars as pl

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.logging import logger
from prepdb.corpus.counts import add_error_context
from prepdb.corpus.dependencies import QueryDependencies, make_paths_absolute
from prepdb.corpus.scoping import scope_query
from prepdb.corpus.selection import get_parent_corpora, validate_name
from prepdb.ingest.relations import RELATION_NAMES
from prepdb.sql import get_statement, quote_literal
from prepdb.storage.connection import Connection
from prepdb.storage.user_sql import extract_single_query

BUILT_IN_FEATURE_SETS = (*RELATION_NAMES, "cbow")
WINDOW_NAME_PATTERN = re.compile(r"window-(\d{1,9})(?:-(left|right))?")
OCCURRENCE_FEATURES = "uses"  # The value of `runs.features` for a run on single occurrences.


def get_saved_feature_sets(connection: Connection) -> dict[str, str]:
    """Return the query of each saved feature set, by name."""
    return dict(connection.fetch_rows(get_statement("feature_sets.list_feature_sets")))


def add_feature_set(connection: Connection, name: str, query: str) -> None:
    """Save or replace the feature set `name`, and count it in every corpus and subcorpus."""
    _validate_feature_set_name(name)
    query = extract_single_query(
        query, "The query of a feature set must be one SELECT with the columns preposition, feature and count."
    )
    query = make_paths_absolute(query)
    connection.execute(get_statement("feature_sets.delete_feature_set"), {"name": name})
    connection.insert_rows("feature_sets", pl.DataFrame({"name": [name], "query": query}))
    parent_corpora = get_parent_corpora(connection)
    for corpus in parent_corpora:
        count_feature_set(connection, name, query, corpus)
    for corpus in dict.fromkeys(parent_corpora.values()):
        if message := _describe_missing_rows(connection, [corpus], name):
            logger.warning(message)


def validate_feature_set_rows(connection: Connection, corpus_names: Sequence[str], name: str) -> None:
    """Raise PrepdbError if the relation or saved feature set `name` has no counts in the corpora `corpus_names`."""
    if message := _describe_missing_rows(connection, corpus_names, name):
        raise PrepdbError(message)


def remove_feature_set(connection: Connection, name: str) -> None:
    """Delete the feature set `name` and its counts. Raise PrepdbError if it does not exist."""
    validate_choice("saved feature set", name, get_saved_feature_sets(connection))
    connection.execute(get_statement("feature_sets.delete_feature_set"), {"name": name})
    for corpus in get_parent_corpora(connection):
        clear_feature_set(connection, name, corpus)


def count_feature_sets(connection: Connection, corpus: str) -> None:
    """Recount every saved feature set in a corpus or subcorpus."""
    for name, query in get_saved_feature_sets(connection).items():
        with add_error_context(f"The feature set {name} fails on {corpus}"):
            count_feature_set(connection, name, query, corpus)


def count_feature_set(connection: Connection, name: str, query: str, corpus: str) -> None:
    """Replace the counts and the content hash of the feature set `name` in a corpus or subcorpus."""
    clear_feature_set(connection, name, corpus)
    dependencies = QueryDependencies(connection)
    statement = get_statement("feature_sets.insert_counts").format(
        corpus=quote_literal(corpus),
        name=quote_literal(name),
        query=scope_query(connection, dependencies, query, corpus),
    )
    with connection.lift_memory_limit():
        connection.execute(statement)
    connection.execute(
        get_statement("feature_sets.insert_content_hash"),
        {"name": name, "corpus": corpus, "inputs": dependencies.compute_hash(name, query)},
    )


def clear_feature_set(connection: Connection, name: str, corpus: str) -> None:
    """Delete the counts and the content hash of the feature set `name` in a corpus or subcorpus."""
    parameters = {"name": name, "corpus": corpus}
    connection.execute(get_statement("feature_sets.delete_counts"), parameters)
    connection.execute(get_statement("feature_sets.delete_content_hash"), parameters)


def _describe_missing_rows(connection: Connection, corpus_names: Sequence[str], name: str) -> str | None:
    parameters = {"corpora": list(corpus_names), "name": name}
    return next(iter(connection.fetch_column(get_statement("feature_sets.describe_missing_rows"), parameters)), None)


def _validate_feature_set_name(name: str) -> None:
    validate_name("feature set", name)
    is_reserved = name in (*BUILT_IN_FEATURE_SETS, OCCURRENCE_FEATURES) or WINDOW_NAME_PATTERN.fullmatch(name)
    if is_reserved or "+" in name or "," in name:
        raise PrepdbError(
            f"The feature set name {name!r} is reserved. Choose a name that contains no + or comma, "
            "and is not a relation, cbow, uses or window-N."
        )
