"""Storage, lookup and removal of runs."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import polars as pl

from prepdb.common.errors import validate_choice
from prepdb.corpus.feature_sets import OCCURRENCE_FEATURES
from prepdb.corpus.selection import Selection
from prepdb.runs.kinds import RunKind
from prepdb.runs.models import ClusteringRun, ClusteringSettings, RunContext, RunSettings, SenseRun
from prepdb.runs.rows import RowBuffer, delete_matching_rows
from prepdb.runs.serialization import serialize_clustering_run, serialize_sense_run
from prepdb.sql import get_statement
from prepdb.storage import Connection


def create_sense_context(connection: Connection, kind: RunKind, selection: Selection) -> RunContext:
    """Return the context for a run of `classify` or `tag` on the current content of `selection`."""
    content_hashes = {OCCURRENCE_FEATURES: selection.compute_content_hash(connection, OCCURRENCE_FEATURES)}
    return RunContext(kind=kind, study=kind.value, selection=selection, content_hashes=content_hashes)


def find_runs(connection: Connection, context: RunContext) -> dict[RunSettings, int]:
    """Return the numbers of the stored runs that `context` can reuse, by their settings. Stale runs are excluded."""
    parameters = {"kind": context.kind.value, "study": context.study, "corpora": context.selection.names}
    run_numbers: dict[RunSettings, int] = {}
    for record in connection.fetch_frame(get_statement("runs.reusable_runs"), parameters).iter_rows(named=True):
        if record["content"] == context.content_hashes.get(record["features"]):
            run_numbers.setdefault(parse_settings(record), record["run"])
    return run_numbers


def find_run(connection: Connection, context: RunContext, settings: RunSettings) -> int | None:
    """Return the number of the stored run with `settings` that `context` can reuse, if there is one."""
    return find_runs(connection, context).get(settings)


def find_latest_run(connection: Connection, kind: RunKind) -> int | None:
    """Return the number of the most recently requested run of `kind`, even if it is stale."""
    [(run_number,)] = connection.fetch_rows(get_statement("runs.latest_run"), {"kind": kind.value})
    return run_number


def add_runs(connection: Connection, context: RunContext, runs: Sequence[ClusteringRun | SenseRun]) -> list[int]:
    """Store those of `runs` that are not stored yet, mark all as requested, and return the numbers of all."""
    numbers_by_settings = find_runs(connection, context)
    buffer = RowBuffer()
    [(last_number,)] = connection.fetch_rows(get_statement("runs.last_run_number"))
    for run in runs:
        if run.settings in numbers_by_settings:
            continue
        last_number += 1
        numbers_by_settings[run.settings] = last_number
        if isinstance(run, ClusteringRun):
            serialize_clustering_run(buffer, context, last_number, run)
        else:
            serialize_sense_run(buffer, context, last_number, run)
    buffer.write_tables(connection)
    connection.execute(get_statement("runs.set_last_run_number"), [last_number])
    run_numbers = [numbers_by_settings[run.settings] for run in runs]
    mark_runs_requested(connection, context.study, run_numbers)
    return run_numbers


def add_sense_run(connection: Connection, context: RunContext, run: SenseRun) -> int:
    """Store `run` unless it is stored already, make it the latest of its kind, and return its number."""
    [run_number] = add_runs(connection, context, [run])
    return run_number


def mark_runs_requested(connection: Connection, study: str, run_numbers: list[int]) -> None:
    """Record that `study` has requested these runs, and make them the most recent ones."""
    connection.execute(get_statement("runs.mark_requested"), {"study": study, "runs": run_numbers})


def describe_runs(connection: Connection, run_numbers: list[int]) -> pl.DataFrame:
    """Return the rows of the view `runs` for `run_numbers`."""
    return connection.fetch_frame(get_statement("runs.describe_runs"), {"runs": run_numbers})


def describe_clusters(connection: Connection, run_number: int) -> pl.DataFrame:
    """Return the top features and the members of each non-empty cluster of a run."""
    return connection.fetch_frame(get_statement("runs.describe_clusters"), {"run": run_number})


def validate_run_numbers(connection: Connection, run_numbers: Sequence[int]) -> list[int]:
    """Return `run_numbers` as a list of integers. Raise PrepdbError if the store has no run with one of them."""
    stored_numbers = [str(number) for number in connection.fetch_column(get_statement("runs.run_numbers"))]
    return [int(validate_choice("run", str(number), stored_numbers)) for number in run_numbers]


def remove_runs(connection: Connection, run_numbers: Sequence[int]) -> None:
    """Delete the runs and all rows that refer to them."""
    delete_matching_rows(connection, "run", validate_run_numbers(connection, run_numbers))


def remove_study(connection: Connection, study: str) -> None:
    """Delete the runs and best scores of `study`.

    A run that both a study file and the cluster command have requested is deleted only when both are removed.
    """
    validate_choice("study", study, connection.fetch_column(get_statement("runs.study_names")))
    parameters = {"study": study}
    connection.execute(get_statement("runs.release_shared_runs"), parameters)
    connection.execute(get_statement("runs.delete_study_best_scores"), parameters)
    remove_runs(connection, connection.fetch_column(get_statement("runs.study_run_numbers"), parameters))


def parse_settings(record: Mapping[str, Any]) -> RunSettings:
    """Return the settings of a row of `internal.run_records`."""
    values = {**record, "prepositions": tuple(record["prepositions"])}
    settings_class = ClusteringSettings if record["kind"] == RunKind.CLUSTERING else RunSettings
    return settings_class(**{field.name: values[field.name] for field in fields(settings_class)})
