"""Assemble the tagger's training data from the bundled examples and the user's labels."""

import os
from contextlib import suppress
from dataclasses import dataclass
from zipfile import BadZipFile

import polars as pl
import xxhash

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.progress import track_progress
from prepdb.senses import bundled
from prepdb.senses.encoder.embedder import Embedder
from prepdb.senses.encoder.models import get_cache_directory
from prepdb.senses.encoder.repository import CONTENT_KEY
from prepdb.senses.labels.repository import invalidate_trained_runs, list_label_sets, read_label_set
from prepdb.senses.labels.scoring import store_cross_validation_scores
from prepdb.senses.labels.spellings import describe_misspelling, find_misspellings, map_to_inventory
from prepdb.senses.sampling import read_labelled_occurrences
from prepdb.senses.tagging.retraining import Retraining, retrain_tagger
from prepdb.senses.tagging.tagger import Tagger, load_tagger, save_tagger, train_tagger
from prepdb.sql import get_statement
from prepdb.storage import Connection

# Increment this when a change alters the results, and update it in internal.describe_tag_runs.
METHOD_VERSION = 2

_MAX_SENSES = 200
_MAX_LISTED_LABELS = 3


@dataclass(frozen=True)
class UserLabels:
    """The label set `name`. `occurrences` has its counted occurrences, with the column `label`.

    `stored_labels` has the token key of each, and its label as the store spells it.
    """

    name: str
    occurrences: pl.DataFrame
    stored_labels: pl.DataFrame


def read_user_labels(connection: Connection, name: str) -> UserLabels:
    """Return the label set `name`, with the inventory's names for known spellings.

    Raise PrepdbError if the set does not exist, has no senses or too many, or has a misspelt label.
    """
    if not (label_sets := list_label_sets(connection)):
        raise PrepdbError("The store has no label set yet. Add one with: prepdb labels add STORE NAME FILE")
    occurrences = read_labelled_occurrences(connection, validate_choice("label set", name, label_sets))
    sense_count = occurrences["label"].n_unique()
    if not 1 <= sense_count <= _MAX_SENSES:
        raise PrepdbError(
            f"The label set {name} has {sense_count} different labels on counted occurrences, but tag needs 1 to "
            f"{_MAX_SENSES}. Check that the labels are senses, and with prepdb info that their sentences are in the "
            "store."
        )
    misspellings = find_misspellings(set(occurrences["label"]))
    for file, sentence, label in occurrences.select("file", "sentence", "label").iter_rows():
        if label in misspellings:
            raise PrepdbError(
                f"Label set {name}, {file}, sentence {sentence}: {describe_misspelling(label, misspellings[label])} "
                "To correct it, edit the sheet or an export of the table labels, and run: prepdb labels add"
            )
    senses = pl.col("label").replace(map_to_inventory(occurrences["label"]))
    return UserLabels(name, occurrences.with_columns(senses), stored_labels=occurrences.select(*TOKEN_KEY, "label"))


def update_run_staleness(connection: Connection, run_number: int, user_labels: UserLabels) -> None:
    """Make a run that was trained on `user_labels` current, unless one of them was changed while it was computed."""
    connection.execute(get_statement("labels.revalidate_run"), {"run": run_number})
    current_labels = read_label_set(connection, user_labels.name)
    changed_labels = user_labels.stored_labels.join(current_labels, on=[*TOKEN_KEY, "label"], how="anti")
    invalidate_trained_runs(connection, user_labels.name, changed_labels)


def select_bundled_examples(user_labels: UserLabels | None) -> tuple[pl.DataFrame, list[str]]:
    """Return the bundled examples to train on, and notes for the user.

    If `user_labels` has a label outside the bundled inventory, the frame is empty and a note explains why.
    """
    examples = bundled.load_examples()
    if user_labels is None:
        return examples, []
    labels = set(user_labels.occurrences["label"])
    unknown_labels = sorted(labels - set(bundled.load_inventory()["sense"]))
    if not unknown_labels:
        return examples, []
    if len(labels) == 1:
        raise PrepdbError(
            f"The label set {user_labels.name} has only the label {unknown_labels[0]}, but tag needs at least two "
            "senses to distinguish. Label other senses too."
        )
    label_list = ", ".join(unknown_labels[:_MAX_LISTED_LABELS])
    if len(unknown_labels) > _MAX_LISTED_LABELS:
        label_list += ", …"
    note = f"Trained on {user_labels.name} alone, since the bundled inventory lacks its labels {label_list}."
    return examples.clear(), [note]


def prepare_bundled_tagger(embedder: Embedder, examples: pl.DataFrame) -> Tagger:
    """Return the tagger of the bundled `examples`. It belongs to no store, so it is cached once per machine."""
    description = f"{METHOD_VERSION} {embedder.encoder.name} {examples.write_csv()}"
    cache_path = get_cache_directory() / f"tagger-{xxhash.xxh3_64_hexdigest(description.encode())}.npz"
    with suppress(OSError, ValueError, EOFError, KeyError, BadZipFile):
        return load_tagger(cache_path)
    vectors = embedder.embed_examples(examples)
    with track_progress("Training on the bundled examples", None):
        tagger = train_tagger(vectors, examples["preposition"].to_list(), examples["label"].to_list())
    with suppress(OSError):  # If the cache is not writable, the next call trains the tagger again.
        temporary_path = cache_path.with_suffix(f".{os.getpid()}.npz")
        save_tagger(tagger, temporary_path)
        temporary_path.replace(cache_path)
    return tagger


def train_on_user_labels(embedder: Embedder, bundled_tagger: Tagger | None, user_labels: UserLabels) -> Retraining:
    """Retrain `bundled_tagger` on `user_labels`, or with None train on them alone."""
    occurrences = user_labels.occurrences
    vectors = embedder.embed_occurrences(occurrences)
    with track_progress("Training on the labels", None):
        return retrain_tagger(
            bundled_tagger,
            vectors,
            occurrences["preposition"].to_list(),
            occurrences["label"].to_list(),
            groups=occurrences.select(pl.concat_str("source", "sentence")).to_series().to_list(),
        )


def store_out_of_fold_tags(
    connection: Connection, run_number: int, user_labels: UserLabels, retraining: Retraining, tagged: pl.DataFrame
) -> None:
    """Store the held-out prediction for each row of `tagged` that is `trained`, and the scores of these predictions."""
    probabilities = retraining.out_of_fold_probabilities
    probability = pl.Series(probabilities.max(axis=1)).fill_nan(None)
    sense = pl.Series(retraining.tagger.senses).gather(probabilities.argmax(axis=1))
    predictions = user_labels.occurrences.with_columns(
        probability=probability, sense=pl.when(probability.is_not_null()).then(sense)
    )
    store_cross_validation_scores(connection, run_number, user_labels.name, predictions.drop_nulls("sense"))
    # A label also applies to the same token in any other copy of its file.
    content_predictions = predictions.select(*CONTENT_KEY, "sense", "probability").unique(CONTENT_KEY, keep="first")
    rows = tagged.filter("trained").join(content_predictions, on=CONTENT_KEY, maintain_order="left")
    connection.execute(get_statement("senses.delete_out_of_fold_tags"), {"run": run_number})
    connection.insert_rows(
        "internal.out_of_fold_tags", rows.select(*TOKEN_KEY, "sense", "probability", run=pl.lit(run_number))
    )
