"""Subcorpora: the sentences of a corpus that satisfy a condition, which is evaluated again after each change."""

import re

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger
from prepdb.corpus.conditions import parse_condition
from prepdb.corpus.counts import add_error_context, clear_counts, count_subcorpus, delete_stale_vectors
from prepdb.corpus.dependencies import QueryDependencies, contains_identifier, make_paths_absolute
from prepdb.corpus.feature_sets import count_feature_sets
from prepdb.corpus.selection import (
    CorpusNames,
    Selection,
    get_parent_corpora,
    select_corpora,
    select_single_corpus,
    validate_name,
)
from prepdb.sql import get_statement, quote_literal
from prepdb.storage.connection import Connection

_VIEWS_WITH_FILTER_MACRO = ("occurrences", "tokens", "sentences", "phrases", "dependencies")
# In these views, the column `corpus` never names a subcorpus.
_SENTENCE_LEVEL_VIEWS = (
    *_VIEWS_WITH_FILTER_MACRO,
    "preposition_uses",
    "occurrence_features",
    "occurrence_classes",
    "occurrence_senses",
    "labels",
)
# The group captures the string or list that `corpus` is compared with.
_CORPUS_COMPARISON_PATTERN = re.compile(r"""(?i)\bcorpus"?\s*(?:==?|LIKE|IN)\s*('(?:[^']|'')*'|[(\[][^)\]]*)""")


def add_subcorpus(connection: Connection, name: str, condition: str, corpus: CorpusNames) -> int:
    """Save or replace the subcorpus `name` of `corpus`, count it, and return its number of tokens.

    Raise PrepdbError if no sentence satisfies `condition`.
    """
    validate_name("subcorpus", name)
    parent = select_single_corpus(connection, corpus)
    if name in get_parent_corpora(connection).values():
        raise PrepdbError(f"There is a corpus named {name} already. Choose another name for the subcorpus.")
    condition = make_paths_absolute(condition.strip().removesuffix(";"))
    connection.execute(get_statement("subcorpora.delete_subcorpus"), {"name": name})
    connection.insert_rows("subcorpora", pl.DataFrame({"subcorpus": [name], "corpus": parent, "condition": condition}))
    rebuild_subcorpus(connection, name, parent, condition, check_keys=True)
    token_count = select_corpora(connection, name).token_count
    if not token_count:
        raise PrepdbError(
            f"No sentence of {parent} satisfies the condition. "
            'List the metadata with: prepdb sql STORE "SELECT file, sent_id, metadata FROM sentences"'
        )
    return token_count


def get_subcorpus_conditions(connection: Connection, corpus: str) -> dict[str, str]:
    """Return the condition of each subcorpus of `corpus`, by name."""
    return dict(connection.fetch_rows(get_statement("subcorpora.list_conditions"), {"corpus": corpus}))


def rebuild_subcorpus(
    connection: Connection, name: str, corpus: str, condition: str, *, check_keys: bool = False
) -> None:
    """Replace the members, counts and content hashes of the subcorpus `name` of `corpus`.

    With `check_keys`, raise PrepdbError if `condition` uses a metadata key that no sentence has.
    """
    _delete_members(connection, name)
    parsed_condition = parse_condition(connection, [corpus], condition, check_keys=check_keys)
    connection.execute(
        get_statement("subcorpora.insert_ranges").format(
            name=quote_literal(name), sentence_query=parsed_condition.sentence_query, condition=parsed_condition.sql
        )
    )
    connection.execute(get_statement("subcorpora.insert_bitmaps"), {"name": name})
    count_subcorpus(connection, name, select_corpora(connection, name).list_segments(connection))
    input_hash = QueryDependencies(connection).compute_hash(name, condition)
    connection.execute(get_statement("subcorpora.insert_content_hash"), {"name": name, "inputs": input_hash})
    count_feature_sets(connection, name)
    delete_stale_vectors(connection)


def recount_definitions(connection: Connection, corpus: str) -> None:
    """Recount all saved feature sets and subcorpora of `corpus`, after its files or its metadata have changed."""
    count_feature_sets(connection, corpus)
    for name, condition in get_subcorpus_conditions(connection, corpus).items():
        with add_error_context(f"The subcorpus {name} no longer works"):
            rebuild_subcorpus(connection, name, corpus, condition)


def clear_subcorpus(connection: Connection, name: str) -> None:
    """Delete the members and counts of the subcorpus `name`, but keep its definition."""
    _delete_members(connection, name)
    clear_counts(connection, name)


def remove_subcorpus(connection: Connection, name: str) -> None:
    """Delete the subcorpus `name` with its members, counts and vectors."""
    connection.execute(get_statement("subcorpora.delete_subcorpus"), {"name": name})
    clear_subcorpus(connection, name)
    delete_stale_vectors(connection)


def warn_about_subcorpus_filter(connection: Connection, query: str) -> None:
    """Log a hint if `query` has `corpus = 'a subcorpus'` and reads a view in which that matches no row."""
    view = next((view for view in _SENTENCE_LEVEL_VIEWS if contains_identifier(query, view)), None)
    if view is None:
        return
    for operand in _CORPUS_COMPARISON_PATTERN.findall(query):
        for name, parent in get_parent_corpora(connection).items():
            if name != parent and quote_literal(name) in operand:
                macro_call = _format_filter_macro_call(view, name)
                logger.info(
                    f"{name} is a subcorpus, and in {view} its rows have the corpus {parent}. Write: FROM {macro_call}"
                )
                return


def check_circular_dependency(connection: Connection, selection: Selection, macro: str, view: str) -> None:
    """Raise PrepdbError if a new run would change the subcorpus that it reads.

    Args:
        connection: A connection to the store.
        selection: The corpora and subcorpora that the run reads.
        macro: The unqualified name of the macro that selects the latest run of this kind.
        view: The view of that run's results, which the error message names.
    """
    for name, parent in get_parent_corpora(connection).items():
        if name == parent or name not in selection.names:
            continue
        condition = get_subcorpus_conditions(connection, parent)[name]
        if any(dependency.name == macro for dependency in QueryDependencies(connection).find_objects(condition)):
            raise PrepdbError(
                f"The subcorpus {name} is defined by the latest result, which this run would replace. "
                f"Define it on one run, with {view}_of(NUMBER)."
            )


def _delete_members(connection: Connection, name: str) -> None:
    connection.execute(get_statement("subcorpora.delete_ranges"), {"name": name})
    connection.execute(get_statement("subcorpora.delete_bitmaps"), {"name": name})


def _format_filter_macro_call(view: str, subcorpus: str) -> str:
    if view in _VIEWS_WITH_FILTER_MACRO:
        return f"{view}_in({quote_literal(subcorpus)})"
    return f"rows_in({quote_literal(view)}, {quote_literal(subcorpus)})"
