"""Lookup and validation of the runs of `classify` and `tag`, which assign a class to single occurrences."""

import json
import shlex

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.logging import logger
from prepdb.corpus.dependencies import contains_identifier
from prepdb.corpus.selection import Selection, get_parent_corpora
from prepdb.runs.kinds import RunKind
from prepdb.runs.repository import describe_runs, find_latest_run
from prepdb.sql import get_statement
from prepdb.storage import Connection

# Each view shows the latest classify run. The macro <view>_of(run) shows any other run.
SENSE_VIEWS = ("classes", "class_summaries", "senses", "class_words", "polysemy", "fixed_phrases", "occurrence_classes")


def has_occurrence_classes(connection: Connection, run_number: int) -> bool:
    return bool(connection.fetch_rows(get_statement("senses.any_class"), {"run": run_number}))


def describe_stale_classification(connection: Connection) -> str | None:
    """Return a message that explains why `SENSE_VIEWS` are empty if the latest classify run is stale, or else None."""
    run_number = find_latest_run(connection, RunKind.CLASSIFY)
    if run_number is None or not describe_runs(connection, [run_number])["stale"].item():
        return None
    return (
        "The corpus has changed or was removed since the latest classify, so senses, classes and the related views "
        "are empty. Classify again, or read the old result by its number: "
        f"FROM senses_of({run_number}), or export --run {run_number}."
    )


def warn_if_stale(connection: Connection, query: str) -> None:
    """Log a notice if `query` reads one of `SENSE_VIEWS` while the latest classify run is stale."""
    if any(contains_identifier(query, view) for view in SENSE_VIEWS) and (
        message := describe_stale_classification(connection)
    ):
        logger.info(message)


def resolve_sense_run(connection: Connection, kind: RunKind, run_number: int | None) -> tuple[int, list[str]]:
    """Return the number and the corpora of the run `run_number`, or of the latest run of `kind` if it is None.

    Raise PrepdbError if the run does not exist, is of another kind or is stale.
    """
    if run_number is None:
        run_number = find_latest_run(connection, kind)
    if run_number is None:
        raise PrepdbError(f"There are no classes yet. Run: prepdb {kind} STORE")
    if not has_occurrence_classes(connection, run_number):
        raise PrepdbError(
            f"The store has no run {run_number} with classes of occurrences. See: prepdb sql STORE 'FROM runs'"
        )
    run = describe_runs(connection, [run_number]).row(0, named=True)
    if run["kind"] != kind:
        raise PrepdbError(f"Run {run_number} is a run of {run['kind']}, but this command needs a run of {kind}.")
    if run["stale"]:
        label_set = json.loads(run["parameters"]).get("labels", [None])[0]
        subject = f"The corpus or the label set {label_set}" if label_set else "The corpus"
        command = shlex.join(["prepdb", kind, "STORE", *(["--labels", label_set] if label_set else [])])
        raise PrepdbError(f"{subject} has changed or was removed since run {run_number}. Run: {command}")
    return run_number, run["corpora"]


def validate_run_coverage(connection: Connection, selection: Selection, corpora: list[str], kind: RunKind) -> None:
    """Raise PrepdbError unless a run of `kind` on `corpora` covers all occurrences of `selection`."""
    parent_corpora = get_parent_corpora(connection)
    if uncovered := [name for name in selection.names if {name, parent_corpora[name]}.isdisjoint(corpora)]:
        raise PrepdbError(
            f"The classes are those of {'+'.join(corpora)}, which does not contain {uncovered[0]}. "
            f"Run: prepdb {kind} STORE --corpus {uncovered[0]}"
        )


def read_class_names(connection: Connection, run_number: int) -> dict[int, str | None]:
    """Return the name of each class by number: None if it was never named, and "" if its name was removed."""
    return dict(connection.fetch_rows(get_statement("senses.class_names"), {"run": run_number}))


def resolve_class_number(connection: Connection, run_number: int, class_: int | str) -> int:
    """Return the number of the class whose number or name is `class_`. Raise PrepdbError if there is none."""
    names = read_class_names(connection, run_number)
    numbers = {name: number for number, name in names.items() if name} | {str(number): number for number in names}
    return numbers[validate_choice("class", str(class_), numbers)]
