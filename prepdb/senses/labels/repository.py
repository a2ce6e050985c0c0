"""Storage of label sets, and reattachment of labels to their words after a corpus change."""

from dataclasses import dataclass

import polars as pl

from prepdb.common.display import Displayable, Summary
from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.logging import logger
from prepdb.corpus.selection import CorpusNames, get_parent_corpora, select_corpora, validate_name
from prepdb.runs.rows import delete_matching_rows
from prepdb.senses.labels.anchors import ANCHOR_COLUMNS
from prepdb.sql import get_statement
from prepdb.storage import Connection

WITHDRAWAL = "-"  # This label removes the existing label of its word.


@dataclass(frozen=True, kw_only=True, repr=False)
class LabelImportResult(Displayable):
    """The state of a label set after labels were added to it.

    Attributes:
        name: The name of the label set.
        labels: Its rows of the view `labels`.
        added_count: The number of labels on words that had none.
        changed_count: The number of labels that were replaced or withdrawn.
        occurrence_count: The number of labels on counted occurrences. Only these are used for training and scoring.
        orphaned_count: The number of labels whose sentence is not in the corpus.
        sampled_count: The number of labels that were added from the sheets of random samples.
        sampled_prepositions: The prepositions that those samples were drawn for; empty if one was drawn from all.
    """

    name: str
    labels: pl.DataFrame
    added_count: int
    changed_count: int
    occurrence_count: int
    orphaned_count: int
    sampled_count: int
    sampled_prepositions: list[str]

    def _build_summary(self) -> Summary:
        headline = (
            f"Label set {self.name}: {len(self.labels):,} labels, "
            f"{self.added_count:,} new and {self.changed_count:,} changed."
        )
        return Summary(headline, {"labels": self.labels})


def list_label_sets(connection: Connection) -> list[str]:
    return connection.fetch_column(get_statement("labels.list_sets"))


def validate_label_sets_exist(connection: Connection) -> list[str]:
    """Return the names of the label sets. Raise PrepdbError if there is none."""
    if not (label_sets := list_label_sets(connection)):
        raise PrepdbError("The store has no label set yet. Add one with: prepdb labels add STORE NAME FILE")
    return label_sets


def resolve_label_corpora(connection: Connection, corpus: CorpusNames) -> list[str]:
    """Return the corpora or subcorpora that `corpus` names, or all corpora if it is empty."""
    ingested_corpora = [name for name, parent in get_parent_corpora(connection).items() if name == parent]
    if ingested_corpora and not corpus:
        return ingested_corpora
    return select_corpora(connection, corpus).names  # This raises PrepdbError if the store has no corpus.


def read_label_set(connection: Connection, name: str) -> pl.DataFrame:
    """Return the rows of the view `labels` for the set `name`, in text order."""
    return connection.fetch_frame(get_statement("labels.read_set"), {"name": name})


def store_labels(connection: Connection, name: str, rows: pl.DataFrame) -> LabelImportResult:
    """Add `rows`, which have a token key, a `label` and `ANCHOR_COLUMNS`, to the new or existing set `name`.

    A new label replaces the word's existing label in the set, and the label `-` withdraws it.
    """
    validate_name("label set", name)
    previous_labels = read_label_set(connection, name)
    new_labels = rows.select(*TOKEN_KEY, "label", *ANCHOR_COLUMNS, label_set=pl.lit(name))
    connection.execute(get_statement("labels.insert_labels"), new_labels=new_labels)
    orphaned_counts = _reconcile_labels(connection)
    labels = read_label_set(connection, name)
    [(occurrence_count,)] = connection.fetch_rows(get_statement("labels.count_labelled_occurrences"), {"name": name})
    changed_labels = previous_labels.join(labels, on=[*TOKEN_KEY, "label"], how="anti")
    invalidate_trained_runs(connection, name, changed_labels)
    [(sampled_count, sampled_prepositions)] = connection.fetch_rows(
        get_statement("label_samples.summarize_returned_rows"), {"name": name}
    )
    return LabelImportResult(
        name=name,
        labels=labels,
        added_count=len(labels.join(previous_labels, on=TOKEN_KEY, how="anti")),
        changed_count=len(changed_labels),
        occurrence_count=occurrence_count,
        orphaned_count=orphaned_counts.get(name, 0),
        sampled_count=sampled_count,
        sampled_prepositions=sampled_prepositions,
    )


def reattach_labels(connection: Connection) -> None:
    """Move each label of a changed or removed file to its word, and log how many labels remain orphaned.

    This only executes statements on `connection`, so it can run in the transaction that changes the corpus.
    """
    _delete_abandoned_samples(connection)
    for name, orphaned_count in _reconcile_labels(connection).items():
        logger.info(
            f"The label set {name} has {orphaned_count:,} labels whose sentence is not in the corpus. "
            "They are restored when the sentence is ingested again."
        )


def remove_label_set(connection: Connection, name: str) -> None:
    """Delete the label set `name` and all scores on it. The runs that were trained on it become stale."""
    validate_choice("label set", name, list_label_sets(connection))
    invalidate_trained_runs(connection, name, read_label_set(connection, name))
    delete_matching_rows(connection, "label_set", [name])
    _delete_abandoned_samples(connection)


def invalidate_trained_runs(connection: Connection, name: str, changed_labels: pl.DataFrame) -> None:
    """Make the runs that were trained on the set `name` stale, if any of `changed_labels` is on an occurrence."""
    if changed_labels.is_empty():
        return
    statement = get_statement("labels.invalidate_trained_runs")
    for run_number in connection.fetch_column(statement, {"name": name}, changed_labels=changed_labels):
        logger.info(
            f"Run {run_number} was trained on labels that have changed, so it is stale. Repeat its tag command."
        )


def _delete_abandoned_samples(connection: Connection) -> None:
    samples = connection.fetch_column(get_statement("label_samples.list_abandoned_samples"))
    delete_matching_rows(connection, "sample", samples)


def _reconcile_labels(connection: Connection) -> dict[str, int]:
    """Reattach orphaned labels, delete superseded and withdrawn ones, and return the orphans that remain per set."""
    if _count_orphaned_labels(connection):
        connection.execute(get_statement("labels.reattach_orphans"))
    connection.execute(get_statement("labels.delete_superseded"))
    connection.execute(get_statement("labels.delete_withdrawn"))
    return _count_orphaned_labels(connection)


def _count_orphaned_labels(connection: Connection) -> dict[str, int]:
    return dict(connection.fetch_rows(get_statement("labels.count_orphans")))
