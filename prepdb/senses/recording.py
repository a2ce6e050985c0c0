"""Store, score and read the runs of `classify` and `tag`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import xxhash

from prepdb.evaluation.arrays import FloatArray
from prepdb.runs.gold_standards import GoldStandard
from prepdb.runs.models import RunContext, SenseRun
from prepdb.runs.repository import add_sense_run
from prepdb.runs.scoring import score_sense_run
from prepdb.runs.sense_runs import has_occurrence_classes
from prepdb.senses.encoder.checkpoints import PREDICTION_COLUMNS, finish_job
from prepdb.senses.labels.scoring import score_run_on_labels
from prepdb.senses.spool import OccurrenceSpool, sort_by_sense
from prepdb.sql import get_statement
from prepdb.storage import Connection


@dataclass(frozen=True, kw_only=True)
class SenseTables:
    """The results of a run other than its memberships. Classes are numbered from 1.

    Attributes:
        prepositions: The columns preposition and frequency, and optionally agreement.
        classes: The column class, and optionally name, sense_group and stability.
        sample: Classified occurrences with their words, from which distinctive words are computed. Without a `spool`,
            these are the stored occurrences, and need all columns of `internal.run_occurrences` except `run`.
        spool: The occurrences to store instead of `sample`.
        job_key: The job whose checkpoints hold the occurrences that are not in `sample`.
        sense_stability: An array of shape (prepositions, classes).
        describe_fixed_phrases: Returns the columns preposition, object, phrase and occurrences.
    """

    prepositions: pl.DataFrame
    classes: pl.DataFrame
    sample: pl.DataFrame
    spool: OccurrenceSpool | None = None
    job_key: str | None = None
    sense_stability: FloatArray | None = None
    describe_fixed_phrases: Callable[[Connection], pl.DataFrame] | None = None


def compute_frame_hash(frame: pl.DataFrame) -> str | None:
    """Return a hash of the column names and values of `frame`, or None if it is empty."""
    return xxhash.xxh3_64_hexdigest(frame.write_csv().encode()) if len(frame) else None


def record_run(
    connection: Connection,
    context: RunContext,
    run: SenseRun,
    tables: SenseTables,
    *,
    gold_standards: Sequence[GoldStandard],
    refits: Sequence[SenseRun] = (),
) -> tuple[int, pl.DataFrame]:
    """Store `run` unless it exists, and score it. Return its number and its rows of `headlines`."""
    run_number = add_sense_run(connection, context, run)
    if not has_occurrence_classes(connection, run_number):
        _insert_sense_tables(connection, run_number, run, tables)
    score_run_on_labels(connection, run_number)
    return run_number, score_sense_run(connection, context, run_number, run, gold_standards, refits=refits)


def read_result_tables(connection: Connection, run_number: int, *names: str) -> dict[str, pl.DataFrame]:
    """Return the results of the statements `senses.<name>` for the run, by name."""
    return {name: connection.fetch_frame(get_statement(f"senses.{name}"), {"run": run_number}) for name in names}


def _insert_sense_tables(connection: Connection, run_number: int, run: SenseRun, tables: SenseTables) -> None:
    """Insert `tables`, and derive the shares and distinctive words from the inserted occurrences for consistency."""
    parameters = {"run": run_number}
    run_column = pl.lit(run_number).alias("run")
    connection.insert_rows("internal.run_prepositions", tables.prepositions.with_columns(run_column))
    connection.insert_rows("internal.run_classes", tables.classes.with_columns(run_column))
    sample = tables.sample
    if tables.spool:
        tables.spool.insert_rows(connection, run_number)
    else:
        occurrences = sort_by_sense(sample.select(*PREDICTION_COLUMNS, "weight", "trained"))
        connection.insert_rows("internal.run_occurrences", occurrences.with_columns(run_column))
    if tables.job_key:
        finish_job(connection, tables.job_key, run_number)
        sample = connection.fetch_frame(get_statement("senses.occurrence_sample"), parameters)

    preposition_indices, class_indices = np.nonzero(run.memberships)
    stability = tables.sense_stability
    members = pl.DataFrame(
        {
            "preposition": pl.Series(run.settings.prepositions).gather(preposition_indices),
            "class": class_indices + 1,
            "stability": None if stability is None else stability[preposition_indices, class_indices],
        }
    )
    connection.execute(get_statement("senses.insert_senses"), parameters, members=members)
    connection.execute(get_statement("senses.insert_distinctive_words"), parameters, sample=sample)
    if tables.describe_fixed_phrases:
        fixed_phrases = tables.describe_fixed_phrases(connection)
        connection.insert_rows("internal.run_fixed_phrases", fixed_phrases.with_columns(run_column))
