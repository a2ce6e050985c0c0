"""Derives the Parquet files of `phrases` and `dependencies` on first use, so that an ingest does not pay for them.

A partition is immutable, so its syntax files never go out of date, and writing them needs no lock. Once a store has
them, every change to its corpora derives those of the new partitions too.
"""

import os
import shutil
import uuid
from collections import defaultdict
from pathlib import Path

from prepdb.common.errors import PrepdbError
from prepdb.common.executor import start_executor
from prepdb.common.paths import EMPTY_PARTITION, SYNTAX_MARKER, SYNTAX_TABLES, get_partition_path
from prepdb.common.progress import track_progress
from prepdb.corpus.stored_files import load_lexicon
from prepdb.sql import get_statement
from prepdb.storage import Connection
from prepdb.storage.errors import translate_os_errors
from prepdb.storage.partitions import ensure_empty_partition, is_partition_intact

type _GrammarNames = dict[str, tuple[str, str]]  # the scheme and the language of each file


def ensure_syntax_tables(connection: Connection) -> None:
    """Call `derive_missing_syntax_files`, unless that was done since the database was opened."""
    connection.get_cached("syntax tables", lambda: derive_missing_syntax_files(connection))


def update_syntax_tables(connection: Connection) -> None:
    """Derive the syntax files of new partitions, if the store has syntax tables."""
    if _has_markers(connection.store_directory):
        derive_missing_syntax_files(connection)


def derive_missing_syntax_files(connection: Connection) -> None:
    """Derive the syntax files that are missing or truncated, for each intact partition that the views read."""
    directory = connection.store_directory
    grammar_names: dict[str, _GrammarNames] = defaultdict(dict)
    for partition, file, scheme, language in connection.fetch_rows(get_statement("changes.list_visible_grammars")):
        grammar_names[partition][file] = scheme, language
    missing_partitions = {
        partition: names
        for partition, names in grammar_names.items()
        if not is_partition_intact(directory, partition, SYNTAX_TABLES) and is_partition_intact(directory, partition)
    }
    if not missing_partitions and _has_markers(directory):
        return
    if not os.access(directory, os.W_OK):
        raise PrepdbError(
            f"The tables phrases and dependencies are derived on first use, but {directory} is read-only. "
            "Copy the store to a directory of your own, or ask its owner to run: prepdb phrases STORE"
        )
    with translate_os_errors(directory):
        _derive_partitions(connection, missing_partitions)
        _write_markers(directory)


def _derive_partitions(connection: Connection, grammar_names: dict[str, _GrammarNames]) -> None:
    from prepdb.ingest.derivation import FileGrammar
    from prepdb.ingest.syntax import derive_syntax_tables

    directory = connection.store_directory
    lexicon = load_lexicon(connection)
    ensure_empty_partition(directory)

    def derive_partition(partition: str) -> None:
        grammars = {file: FileGrammar(*names) for file, names in grammar_names[partition].items()}
        derive_syntax_tables(directory, partition, grammars, lexicon)

    with (
        track_progress("Deriving phrases", len(grammar_names), log_remaining_time=True) as advance_progress,
        start_executor() as executor,
    ):
        for _ in executor.map(derive_partition, grammar_names):
            advance_progress(1)


def _has_markers(store_directory: Path) -> bool:
    return is_partition_intact(store_directory, SYNTAX_MARKER, SYNTAX_TABLES)


def _write_markers(store_directory: Path) -> None:
    for table in SYNTAX_TABLES:
        marker_path = get_partition_path(store_directory, table, SYNTAX_MARKER)
        staging_path = marker_path.with_suffix(f".{uuid.uuid4().hex}.tmp")
        shutil.copyfile(get_partition_path(store_directory, table, EMPTY_PARTITION), staging_path)
        staging_path.replace(marker_path)
