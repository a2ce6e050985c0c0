"""The senses of `tag` and the classes of `classify` that a search reads, and the validation of their names."""

from dataclasses import dataclass
from typing import Any

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.corpus import Selection
from prepdb.corpus.conditions import Expression
from prepdb.corpus.lookups import fetch_cached_rows
from prepdb.query.columns import CLASS_COLUMN, TAG_COLUMNS
from prepdb.query.filters import OccurrenceFilter
from prepdb.runs.kinds import RunKind
from prepdb.runs.sense_runs import resolve_sense_run
from prepdb.sql import get_statement, quote_list
from prepdb.storage import Connection


@dataclass(frozen=True)
class RunChoice:
    """The runs that a search reads.

    Attributes:
        tag_run: The number of a run of `tag`, or None for the current tags.
        classify_run: The number of a run of `classify`, or None for the current one.
        corpora: The corpora of the run that is set, if one is.
    """

    tag_run: int | None = None
    classify_run: int | None = None
    corpora: list[str] | None = None


def choose_runs(connection: Connection, filters: OccurrenceFilter) -> RunChoice:
    """Return the runs that `filters` refers to. Raise PrepdbError if one is missing, stale or of the wrong kind."""
    if filters.class_ is None and filters.run is None:
        return RunChoice()
    is_tag_run = filters.class_ is None and (
        bool(filters.sense) or fetch_cached_rows(connection, "search.get_run_kind", run=filters.run) == [(RunKind.TAG,)]
    )
    kind = RunKind.TAG if is_tag_run else RunKind.CLASSIFY
    run_number, corpora = connection.get_cached(
        ("resolve_sense_run", kind, filters.run), lambda: resolve_sense_run(connection, kind, filters.run)
    )
    if is_tag_run:
        return RunChoice(tag_run=run_number, corpora=corpora)
    return RunChoice(classify_run=run_number, corpora=corpora)


def build_tag_query(connection: Connection, runs: RunChoice) -> str:
    """Return a query for the tags of `runs`, with the columns of `occurrence_senses`."""
    run_numbers, is_partly_superseded = _list_tag_runs(connection, runs)
    if is_partly_superseded:
        return get_statement("search.select_current_tags")
    return get_statement("search.select_run_tags").format(runs=", ".join(map(str, run_numbers)) or "NULL")


def build_class_query(connection: Connection, runs: RunChoice) -> str:
    """Return a query for the classes of `runs`, with the columns of `internal.run_occurrences`."""
    return get_statement("search.select_run_classes").format(run=_get_classify_run(connection, runs) or "NULL")


def resolve_sense(
    connection: Connection, selection: Selection, runs: RunChoice, prepositions: list[str] | None, sense: str
) -> str:
    """Return `sense` as the tags spell it. Raise PrepdbError if none of `prepositions` has it."""
    known_senses = list_senses(connection, selection, runs, prepositions)
    senses_by_casefold = {name.casefold(): name for name in known_senses}
    description = f"sense of {' or '.join(prepositions or ['any preposition'])} named"
    return validate_choice(description, senses_by_casefold.get(sense.casefold(), sense), known_senses)


def list_senses(
    connection: Connection, selection: Selection, runs: RunChoice, prepositions: list[str] | None
) -> list[str]:
    """Return the senses of `prepositions`, the most frequent first. Raise PrepdbError if one of them has no tags."""
    rows = _list_annotations(connection, selection, build_tag_query(connection, runs), "sense")
    if subject := _describe_unannotated(rows, prepositions):
        raise PrepdbError(f"{subject} named senses for the current content of {selection}. Run: prepdb tag STORE")
    return list(dict.fromkeys(sense for name, sense in rows if prepositions is None or name in prepositions))


def validate_class(connection: Connection, run_number: int, prepositions: list[str] | None, class_number: int) -> None:
    """Raise PrepdbError if one of `prepositions` was not classified, or if none of them is in the class."""
    if prepositions is None:
        return
    rows = fetch_cached_rows(connection, "search.list_class_labels", run=run_number)
    if subject := _describe_unannotated(rows, prepositions):
        raise PrepdbError(
            f"{subject} classes in run {run_number}: it is too rare to be classified by default. Name it in the "
            "option --prepositions of classify."
        )
    class_labels = {number: label for name, number, label in rows if name in prepositions}
    if class_number not in class_labels:
        choices = "; ".join(f"{number} ({label})" for number, label in class_labels.items())
        verb = "is" if len(prepositions) == 1 else "are"
        raise PrepdbError(f"{' and '.join(prepositions)} {verb} not in class {class_number}. Choose from: {choices}.")


def validate_annotation_columns(
    connection: Connection,
    selection: Selection,
    runs: RunChoice,
    prepositions: list[str] | None,
    expression: Expression,
) -> None:
    """Raise PrepdbError if `expression` needs senses or classes that are missing or stale, or names an unknown one."""
    literals = expression.compared_literals
    if not literals.keys().isdisjoint(TAG_COLUMNS):
        list_senses(connection, selection, runs, prepositions)
        run_numbers, _ = _list_tag_runs(connection, runs)
        inventory = fetch_cached_rows(connection, "search.list_run_classes", runs=run_numbers)
        for sense in literals.get("sense", []):
            validate_choice("sense named", sense, [name for _, name, _ in inventory])
        for group in literals.get("sense_group", []):
            validate_choice("sense group named", group, [name for _, _, name in inventory if name])
    if CLASS_COLUMN in literals:
        rows = _list_annotations(connection, selection, build_class_query(connection, runs), CLASS_COLUMN)
        if subject := _describe_unannotated(rows, prepositions):
            raise PrepdbError(f"{subject} classes for the current content of {selection}. Run: prepdb classify STORE")
        classes = fetch_cached_rows(connection, "search.list_run_classes", runs=[_get_classify_run(connection, runs)])
        for class_number in literals[CLASS_COLUMN]:
            validate_choice("class numbered", class_number, [str(number) for number, _, _ in classes])


def _get_classify_run(connection: Connection, runs: RunChoice) -> int | None:
    return runs.classify_run or fetch_cached_rows(connection, "search.get_current_classify_run")[0][0]


def _list_tag_runs(connection: Connection, runs: RunChoice) -> tuple[list[int], bool]:
    """Return the numbers of the runs of `tag` to read, and whether a later run may supersede some of their rows."""
    if runs.tag_run is not None:
        return [int(runs.tag_run)], False
    rows = fetch_cached_rows(connection, "search.list_current_tag_runs")
    return [run for run, _ in rows], len(rows) > 1 and not all(is_entirely_current for _, is_entirely_current in rows)


def _list_annotations(connection: Connection, selection: Selection, source: str, column: str) -> list[Any]:
    """Return the pairs of preposition and value of `column` that the query `source` has in `selection`."""
    query = get_statement("search.list_annotations").format(
        source=source, column=column, corpora=quote_list(selection.names)
    )
    return connection.get_cached(query, lambda: connection.fetch_rows(query))


def _describe_unannotated(rows: list[Any], prepositions: list[str] | None) -> str | None:
    """Return the start of a message about the `prepositions` that start none of `rows`, or None if there are none."""
    if prepositions is None:
        return None if rows else "No preposition has"
    annotated_names = {row[0] for row in rows}
    missing_names = [name for name in prepositions if name not in annotated_names]
    if not missing_names:
        return None
    return f"{' and '.join(missing_names)} {'has' if len(missing_names) == 1 else 'have'} no"
