"""The runs behind a table of senses or classes: whether they cover its text, and how to cite them."""

from collections.abc import Sequence

from prepdb.common.errors import PrepdbError
from prepdb.sql import get_statement
from prepdb.storage import Connection


def validate_coverage(
    connection: Connection, names: Sequence[str], prepositions: list[str] | None, column: str, run: int | None = None
) -> None:
    """Raise PrepdbError unless `column` has values for `prepositions` throughout the corpora or subcorpora `names`.

    `column` is sense, sense_group or class. Its values are those of `run`, or by default the current ones.
    """
    parameters = {"corpora": list(names), "prepositions": prepositions, "column": column, "run": run}
    if problems := connection.fetch_column(get_statement("sense_shares.find_coverage_problem"), parameters):
        raise PrepdbError(problems[0])


def describe_annotations(
    connection: Connection,
    names: Sequence[str],
    prepositions: list[str] | None,
    column: str,
    *,
    run: int | None = None,
    labels: str | None = None,
) -> str:
    """Return a citation of the runs and models that give `column` its values, and of the correcting set `labels`."""
    parameters = {"corpora": list(names), "prepositions": prepositions, "column": column, "run": run}
    descriptions = []
    for number, kind, model, label_set in connection.fetch_rows(
        get_statement("sense_shares.describe_runs"), parameters
    ):
        details = [model and f"model {model}", label_set and f"trained on the label set {label_set}"]
        suffix = f" ({', '.join(filter(None, details))})" if any(details) else ""
        descriptions.append(f"run {number} of {kind}{suffix}")
    if labels is not None:
        [(label_count, digest)] = connection.fetch_rows(
            get_statement("sense_shares.describe_label_set"), {"name": labels}
        )
        descriptions.append(f"corrected with the label set {labels} ({label_count:,} labels, {digest})")
    return "; ".join(descriptions)
