"""The assessment of a run of `tag`, which the terminal output and the report share."""

from pathlib import Path
from typing import Any

import polars as pl

from prepdb.sql import get_statement
from prepdb.storage import Connection

_ACCURACY_PATH = Path(__file__).parents[1] / "data" / "senses" / "accuracy.tsv"
_BASELINE = "each preposition's commonest sense"


def load_measured_accuracies() -> pl.DataFrame:
    """Return the accuracy of the bundled tagger on people's labels, with a row for each version and language.

    The columns are model, method_version, language, language_name, corpus, labels, accuracy, baseline and
    beats_baseline. The corpus, labels and baseline are null for a figure that was measured outside the project.
    """
    return pl.read_csv(_ACCURACY_PATH, separator="\t")


def describe_tag_reliability(connection: Connection, run_number: int) -> str:
    """Return the accuracy of a run of `tag` on the corpus's labels, if any, and that measured for its language."""
    parameters = {"run": run_number}
    run = connection.fetch_frame(get_statement("reliability.tag_run"), parameters).row(0, named=True)
    label_rows = connection.fetch_rows(get_statement("reliability.tag_accuracy"), parameters)
    sentences = [
        f"On {label_count:,} labels of {label_set} that it was not trained on, {accuracy:.0%} of the tags are right, "
        f"against {baseline:.0%} for {_BASELINE}."
        for label_set, accuracy, baseline, label_count in label_rows
    ]
    if run["has_bundled_inventory"]:
        sentences.append(_describe_measured_accuracy(run))
    if not label_rows:
        sentences.append("Check a sample before you cite a share.")
    return " ".join(sentences)


def _describe_measured_accuracy(run: dict[str, Any]) -> str:
    accuracies = load_measured_accuracies().filter(pl.col("model").eq_missing(run["model"]))
    if accuracies.is_empty():
        return "The accuracy of this model on test data is unmeasured."
    is_run_tagger = pl.col("method_version") == run["method_version"]
    rows = accuracies.filter(is_run_tagger, pl.col("language").eq_missing(run["language"])).drop_nulls("baseline")
    if len(rows):
        language, accuracy, baseline = rows["language_name", "accuracy", "baseline"].row(0)
        tags = "the tags before retraining" if run["label_set"] else "the tags"
        return f"On {language} test data, {accuracy:.0%} of {tags} are right, against {baseline:.0%} for {_BASELINE}."
    failures = accuracies.filter(~pl.col("beats_baseline"))["language_name", "accuracy"]
    scores = " and ".join(f"{accuracy:.0%} in {language}" for language, accuracy in failures.rows())
    return (
        f"The accuracy in this corpus's language ({run['language'] or 'unknown'}) is unmeasured. On outside labels, "
        f"the first version of the tagger scored {scores}, below {_BASELINE}."
    )
