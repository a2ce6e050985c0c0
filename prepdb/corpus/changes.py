"""Applies a change to the files of a corpus, together with everything that is derived from them."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.executor import DaskExecutor
from prepdb.common.logging import logger
from prepdb.common.progress import track_progress
from prepdb.corpus import counts
from prepdb.corpus.duplicates import check_duplicate_text
from prepdb.corpus.rederivation import Rederivation, rederive_partitions
from prepdb.corpus.selection import CorpusNames, ensure_list
from prepdb.corpus.stored_files import StoredFile, StoreState, list_outdated_corpora, load_store_state
from prepdb.corpus.subcorpora import clear_subcorpus, get_subcorpus_conditions, recount_definitions, remove_subcorpus
from prepdb.corpus.syntax_tables import update_syntax_tables
from prepdb.ingest.grammar.language import LexiconEntry, resolve_language_code
from prepdb.ingest.records import FileGroup
from prepdb.ingest.versions import PARTITION_FORMAT, RULES_VERSION
from prepdb.sql import get_statement, quote_literal
from prepdb.storage import Connection, Store
from prepdb.storage.indexes import update_indexes
from prepdb.storage.partitions import create_damage_error, list_committed_partitions, set_visible_partitions
from prepdb.storage.store import StoreHooks
from prepdb.storage.transaction import Transaction


class FileLocation(NamedTuple):
    path: str
    signature: str | None


@dataclass
class CorpusChange:
    """A change to one corpus. Files are identified by their names in it."""

    corpus: str
    removed_files: set[str] = field(default_factory=set)
    added_groups: list[FileGroup] = field(default_factory=list)
    moved_files: dict[str, FileLocation] = field(default_factory=dict)
    unchecked_files: list[str] = field(default_factory=list)  # added files that must not duplicate another's text
    force_recount: bool = False
    language: str | None = None  # replaces the language of every file
    removes_subcorpora: bool = False


@dataclass(frozen=True)
class _StagedChange:
    """A change whose partitions are written, and which can be committed."""

    change: CorpusChange
    updated_files: list[StoredFile]
    replacements: dict[str, str]
    old_partitions: set[str]
    new_partitions: set[str]
    damaged_partitions: set[str]  # of the whole store
    file_count: int

    @property
    def is_recount(self) -> bool:
        """Whether the corpus keeps exactly its text, and all of that can be read."""
        has_same_files = not (self.change.added_groups or self.change.removed_files)
        return has_same_files and self.damaged_partitions.isdisjoint(self.old_partitions)


def commit_change(
    store: Store,
    transaction: Transaction,
    state: StoreState,
    change: CorpusChange,
    executor: DaskExecutor | None = None,
) -> None:
    """Commit `change`. If there is an `executor`, its workers index and count the new partitions."""
    staged = _stage_change(transaction, state, change)
    changes_partitions = staged.old_partitions != staged.new_partitions
    with track_progress("Counting", None), transaction.commit() as connection:
        remaining_damage = sorted(staged.new_partitions & staged.damaged_partitions)
        if remaining_damage and (changes_partitions or change.force_recount):
            raise create_damage_error(connection, remaining_damage)
        _update_files(connection, staged, store.hooks)
        if change.unchecked_files and staged.file_count > 1:
            check_duplicate_text(
                connection, change.corpus, staged.new_partitions, change.unchecked_files, staged.file_count
            )
        if changes_partitions:
            _update_counts(connection, staged, executor)
        if changes_partitions or change.moved_files or change.removes_subcorpora:  # a subcorpus can select by path
            _update_definitions(connection, staged)
        if change.added_groups or change.removed_files:
            store.hooks.follow_files(connection)


def recount_named_corpora(store: Store, names: CorpusNames, language: str | None) -> list[str]:
    """Recount the corpora `names`, or all if that is None, and return their names. `language` replaces theirs."""
    corpora = ensure_list(names)
    if names is None:
        corpora = list(dict.fromkeys(file.corpus for file in load_store_state(store).files))
        if language and len(corpora) > 1:
            raise PrepdbError(f"Say with --corpus which corpus is in {language}: {', '.join(corpora)}.")
    recount_corpora(store, corpora, language=resolve_language_code(language) if language else None)
    return corpora


def recount_corpora(store: Store, corpora: Iterable[str], *, force: bool = True, language: str | None = None) -> None:
    """Derive the occurrences and counts of `corpora` again. Unless `force` is true, only outdated files are read."""
    for corpus in corpora:
        with store.begin_transaction() as transaction:
            state = load_store_state(store)
            validate_choice("corpus", corpus, dict.fromkeys(file.corpus for file in state.files))
            change = CorpusChange(corpus, force_recount=force, language=language)
            commit_change(store, transaction, state, change)


def replace_lexicon(store: Store, language: str, entries: list[LexiconEntry]) -> None:
    """Replace the added lexicon of `language`, and recount its files. The next command finishes an interrupted call."""
    rows = pl.DataFrame(entries, dict.fromkeys(LexiconEntry._fields, pl.String), orient="row")
    # The commit also discards any checkpoints, which were counted with the earlier lexicon.
    with store.begin_transaction() as transaction, transaction.commit() as connection:
        connection.execute(get_statement("changes.delete_lexicon"), {"language": language})
        connection.insert_rows("added_lexicon", rows.with_columns(language=pl.lit(language)))
        outdated_corpora = list_outdated_corpora(connection)
    recount_corpora(store, outdated_corpora, force=False)


def upgrade_corpora(transaction: Transaction, connection: Connection, hooks: StoreHooks) -> None:
    """Recount the outdated corpora inside a migration, whose `connection` is open.

    The user's saved SQL does not run here, since an error in it would block the migration. Subcorpora keep their
    sentences, and are marked so that the refresh after the migration evaluates them and the saved feature sets.
    """
    corpora = list_outdated_corpora(connection)
    if not corpora:
        return
    state = load_store_state(connection)
    staged_changes = []
    for corpus in corpora:
        logger.info(f"Recounting {corpus}, which was counted under other rules. This needs no source file.")
        staged_changes.append(_stage_change(transaction, state, CorpusChange(corpus)))
    # The views cannot read partitions of an earlier format, so those are hidden until their corpus is updated.
    hidden_partitions = {partition for staged in staged_changes for partition in staged.replacements}
    with track_progress("Counting", len(staged_changes)) as advance_progress:
        for staged in staged_changes:
            corpus = staged.change.corpus
            key = {"corpus": corpus}
            _update_files(connection, staged, hooks, hidden_partitions)
            if staged.is_recount:
                connection.execute(get_statement("changes.set_aside_feature_sets").format(corpus=quote_literal(corpus)))
                _update_counts(connection, staged, executor=None)
                connection.execute(get_statement("changes.restore_feature_sets"))
                connection.execute(get_statement("changes.mark_definitions_outdated"), key)
            else:  # a damaged corpus is counted when it is repaired
                update_indexes(connection)
            connection.execute(get_statement("changes.collect_subcorpus_sentences"), key)
            connection.execute(get_statement("changes.rebuild_subcorpus_ranges"))
            advance_progress(1)
        counts.delete_stale_vectors(connection)


def _stage_change(transaction: Transaction, state: StoreState, change: CorpusChange) -> _StagedChange:
    corpus_files = [file for file in state.files if file.corpus == change.corpus]
    remaining_files = [file for file in corpus_files if file.file not in change.removed_files]
    outdated_partitions = {
        partition
        for file in corpus_files
        if change.force_recount or file.is_outdated or file.file in change.removed_files
        for partition in file.partitions
    }
    rederivation = Rederivation(remaining_files, {})
    if outdated_partitions or change.added_groups:
        rederivation = rederive_partitions(
            transaction,
            remaining_files,
            change.added_groups,
            outdated_partitions,
            lexicon=state.lexicon,
            language=change.language,
        )
    owners: list[StoredFile | FileGroup] = [*rederivation.files, *change.added_groups]
    return _StagedChange(
        change=change,
        updated_files=[new for old, new in zip(remaining_files, rederivation.files, strict=True) if new != old],
        replacements=rederivation.replacements,
        old_partitions={partition for file in corpus_files for partition in file.partitions},
        new_partitions={partition for owner in owners for partition in owner.partitions},
        damaged_partitions={partition for file in state.files for partition in file.damaged_partitions},
        file_count=len(remaining_files) + sum(len(group.files) for group in change.added_groups),
    )


def _update_files(
    connection: Connection, staged: _StagedChange, hooks: StoreHooks, hidden_partitions: Iterable[str] = ()
) -> None:
    """Update the table `files`, and make the views read the intact partitions that it then lists."""
    change = staged.change
    key = {"corpus": change.corpus}
    directory = {"store_directory": str(connection.store_directory)}
    versions = {"rules_version": RULES_VERSION, "partition_format": PARTITION_FORMAT}
    preserves_runs = staged.is_recount and staged.replacements
    with hooks.preserve_runs(connection, staged.replacements) if preserves_runs else nullcontext():
        if change.removed_files:
            removed_files = pl.DataFrame({"file": [*change.removed_files]})
            for statement in ("changes.delete_files", "changes.delete_subcorpus_bitmaps"):
                connection.execute(get_statement(statement), key, removed_files=removed_files)
        if staged.updated_files:
            columns = ("file", "partitions", "language", "possible_languages")
            rows = pl.DataFrame({name: [getattr(file, name) for file in staged.updated_files] for name in columns})
            connection.execute(get_statement("changes.update_files"), key | versions, updated_files=rows)
            connection.execute(get_statement("changes.update_subcorpus_hashes"), key)
        if change.moved_files:
            locations = [(file, *location) for file, location in change.moved_files.items()]
            rows = pl.DataFrame(locations, ["file", *FileLocation._fields], orient="row", infer_schema_length=None)
            connection.execute(get_statement("changes.move_files"), key | directory, moved_files=rows)
        if records := [
            vars(file) | {"parts": group.partitions} for group in change.added_groups for file in group.files
        ]:
            rows = pl.DataFrame(records, infer_schema_length=None)
            connection.execute(get_statement("changes.insert_files"), key | versions | directory, added_files=rows)
        if change.removes_subcorpora:
            connection.execute(get_statement("changes.delete_corpus_metadata"), key)
        # Damage to another corpus must not stop this one from being counted.
        excluded = staged.damaged_partitions.union(hidden_partitions)
        set_visible_partitions(
            connection, [name for name in list_committed_partitions(connection) if name not in excluded]
        )
    update_syntax_tables(connection)


def _update_counts(connection: Connection, staged: _StagedChange, executor: DaskExecutor | None) -> None:
    corpus = staged.change.corpus
    connection.execute(get_statement("store.disable_insertion_order"))
    update_indexes(connection, executor)
    if not staged.new_partitions:
        counts.clear_counts(connection, corpus)
        return
    # The counts of a damaged partition cannot be subtracted, so the corpus is then counted from scratch.
    can_subtract = staged.damaged_partitions.isdisjoint(staged.old_partitions)
    counted_partitions = staged.old_partitions if can_subtract else set()
    counts.update_corpus_counts(connection, corpus, counted_partitions, staged.new_partitions, executor)


def _update_definitions(connection: Connection, staged: _StagedChange) -> None:
    """Count the subcorpora and saved feature sets. A subcorpus stays, empty, if its corpus loses all files."""
    corpus = staged.change.corpus
    if staged.new_partitions:
        recount_definitions(connection, corpus)
    else:
        for subcorpus in get_subcorpus_conditions(connection, corpus):
            if staged.change.removes_subcorpora:
                remove_subcorpus(connection, subcorpus)
            else:
                clear_subcorpus(connection, subcorpus)
    counts.delete_stale_vectors(connection)
