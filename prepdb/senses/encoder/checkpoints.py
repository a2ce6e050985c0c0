"""Store the predictions of an unfinished job over all occurrences, so that an interrupted job can resume."""

import polars as pl
import xxhash

from prepdb.common.keys import TOKEN_KEY
from prepdb.corpus import Selection
from prepdb.runs.models import RunContext, RunSettings
from prepdb.sql import get_statement
from prepdb.storage import Connection

PREDICTION_COLUMNS = [*TOKEN_KEY, "preposition", "object", "governor", "class", "confidence"]

# Stores contain hashes of this exact text. Changing any character makes their interrupted jobs start again.
_JOB_KEY_TEMPLATE = (
    "(Request(study={context.study!r}, "
    "selection=Selection(names={context.selection.names!r}, tokens={context.selection.token_count}), "
    "contents={content_hashes!r}), "
    "Settings(features='uses', weighting=None, top=None, method={settings.method!r}, k={settings.k!r}, "
    "seed={settings.seed!r}, prepositions={settings.prepositions!r}, grid=None, "
    "parameters={settings.parameters!r}, method_version={settings.method_version!r}))"
)


def compute_job_key(context: RunContext, settings: RunSettings) -> str:
    """Return a key that is equal for two runs if either can resume from the checkpoints of the other."""
    description = _JOB_KEY_TEMPLATE.format(
        context=context,
        settings=settings,
        content_hashes=dict(context.content_hashes),
    )
    return xxhash.xxh3_64_hexdigest(description.encode())


def resume_job(connection: Connection, job_key: str, sample: pl.DataFrame) -> int:
    """Delete the job's predictions for occurrences in `sample`, and return the number of remaining predictions."""
    connection.execute(get_statement("encoder.delete_sampled_predictions"), {"job": job_key}, sample=sample)
    return int(count_predictions(connection, job_key)["count"].sum())


def order_partitions(connection: Connection, job_key: str, selection: Selection) -> list[str]:
    """Return the partitions of `selection`, rotated to start at that of the job's latest prediction.

    A resumed job then finds its pending occurrences without reading the partitions that it has finished.
    """
    partitions = selection.list_partitions(connection)
    latest_partitions = connection.fetch_column(get_statement("encoder.latest_partition"), {"job": job_key})
    start = next((index for index, partition in enumerate(partitions) if partition in latest_partitions), 0)
    return partitions[start:] + partitions[:start]


def select_pending_occurrences(connection: Connection, job_key: str, occurrences: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `occurrences` for which the job has no prediction, sorted by token key."""
    keys = occurrences.select(TOKEN_KEY)
    saved_keys = connection.fetch_frame(get_statement("encoder.saved_keys"), {"job": job_key}, candidates=keys)
    return occurrences.join(saved_keys, on=TOKEN_KEY, how="anti").sort(TOKEN_KEY)


def save_checkpoint(connection: Connection, job_key: str, predictions: pl.DataFrame) -> None:
    """Store `predictions`, except those that another process with the same job has already stored."""
    rows = predictions.select("source", *PREDICTION_COLUMNS, job=pl.lit(job_key))
    connection.insert_rows("internal.encoding_checkpoints", select_pending_occurrences(connection, job_key, rows))


def count_predictions(connection: Connection, job_key: str) -> pl.DataFrame:
    """Return the number of the job's predictions for each preposition and class."""
    return connection.fetch_frame(get_statement("encoder.prediction_counts"), {"job": job_key})


def finish_job(connection: Connection, job_key: str, run_number: int) -> None:
    """Move the job's predictions to the occurrences of the run `run_number`."""
    connection.execute(get_statement("encoder.copy_predictions_to_run"), {"job": job_key, "run": run_number})
    connection.execute(get_statement("encoder.delete_job"), {"job": job_key})
