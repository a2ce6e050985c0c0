"""Counts subcorpora and saved feature sets again when a table, file or lexicon that they depend on has changed."""

from typing import NamedTuple

from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger
from prepdb.corpus.dependencies import QueryDependencies, find_missing_files
from prepdb.corpus.feature_sets import clear_feature_set, count_feature_set
from prepdb.corpus.lookups import fetch_cached_rows
from prepdb.corpus.stored_files import list_outdated_corpora
from prepdb.corpus.subcorpora import clear_subcorpus, rebuild_subcorpus
from prepdb.sql import get_statement
from prepdb.storage import Connection, Store
from prepdb.storage.errors import FileAccessError, LockedError, MissingSyntaxError, ReadOnlyError, ResourceError

_MAX_DEPENDENCY_DEPTH = 10


class _Definition(NamedTuple):
    """A subcorpus, or a saved feature set in one corpus or subcorpus."""

    corpus: str
    feature_set: str | None
    sql: str
    parent_corpus: str | None
    dependency_hash: str | None

    def __str__(self) -> str:
        return f"feature set {self.feature_set} in {self.corpus}" if self.feature_set else f"subcorpus {self.corpus}"


def needs_refresh(connection: Connection) -> bool:
    return bool(list_outdated_corpora(connection) or _list_outdated_definitions(connection))


def refresh_counts(store: Store) -> None:
    """Count everything that is outdated. A failure is logged, so that it cannot block the command that fixes it."""
    with store.begin_read() as connection:
        corpora = list_outdated_corpora(connection)
    if corpora:
        from prepdb.corpus.changes import recount_corpora  # this imports all of ingest, which queries do not need

        try:
            recount_corpora(store, corpora, force=False)
        except PrepdbError as error:
            logger.info(f"{' and '.join(corpora)} could not be recounted. {error}")
    attempted: set[_Definition] = set()
    for _ in range(_MAX_DEPENDENCY_DEPTH):  # counting one definition can outdate another that reads it
        with store.begin_read() as connection:
            outdated = [item for item in _list_outdated_definitions(connection) if item not in attempted]
        if not outdated:
            return
        attempted.update(outdated)
        for definition in outdated:
            try:
                _recount_definition(store, definition)
            except ReadOnlyError as error:
                logger.info(f"The {definition} is out of date, and cannot be counted again: {error}")


def _list_outdated_definitions(connection: Connection) -> list[_Definition]:
    """Return the definitions whose dependencies have changed, each with its new `dependency_hash`."""
    stored = [_Definition(*row) for row in fetch_cached_rows(connection, "dependencies.list_definitions")]
    dependencies = QueryDependencies(connection)
    current = [
        definition._replace(
            dependency_hash=dependencies.compute_hash(definition.feature_set or definition.corpus, definition.sql)
        )
        for definition in stored
    ]
    return [new for old, new in zip(stored, current, strict=True) if new != old]


def _recount_definition(store: Store, definition: _Definition) -> None:
    """Count `definition` again. If its SQL fails, leave it empty, so that it does not appear to be current."""
    corpus, feature_set, sql, parent_corpus, dependency_hash = definition
    if missing_files := find_missing_files(sql):  # they may be missing only on this machine
        logger.info(
            f"The {definition} keeps its earlier counts, since {missing_files[0]} is missing. "
            "Restore that file, or define it again."
        )
        return
    try:
        with store.begin_write() as connection:
            if feature_set:
                count_feature_set(connection, feature_set, sql, corpus)
            else:
                rebuild_subcorpus(connection, corpus, str(parent_corpus), sql)
        logger.info(f"The {definition} was counted again, since something that it reads has changed.")
    except (FileAccessError, MissingSyntaxError) as error:
        logger.info(f"The {definition} keeps its earlier counts. {error}")
    except ResourceError, LockedError, ReadOnlyError:
        raise
    except PrepdbError as error:
        with store.begin_write() as connection:
            if feature_set:
                clear_feature_set(connection, feature_set, corpus)
            else:
                clear_subcorpus(connection, corpus)
            failure = {"corpus": corpus, "feature_set": feature_set, "inputs": dependency_hash}
            connection.execute(get_statement("dependencies.record_failure"), failure)
        logger.info(f"The {definition} no longer works, and is empty until you fix it. {str(error).splitlines()[0]}")
