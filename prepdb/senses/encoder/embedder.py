"""Run the encoder over occurrences on threads or on a Dask cluster, and save the results periodically."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import starmap

import numpy as np
import polars as pl

from prepdb.common.executor import limit_blas_threads, start_executor
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.limits import DEFAULT_LIMITS, Limits
from prepdb.common.logging import logger
from prepdb.common.progress import track_progress
from prepdb.runs.models import RunContext, RunSettings
from prepdb.runs.repository import find_run
from prepdb.senses.encoder import checkpoints, repository
from prepdb.senses.encoder.inference import CONTEXT_COLUMNS, Encoder, Vectors
from prepdb.senses.encoder.models import prepare_model, resolve_model_path
from prepdb.senses.encoder.reuse import EarlierPredictions
from prepdb.senses.sampling import iterate_occurrences
from prepdb.sql import get_statement
from prepdb.storage import Connection, Store
from prepdb.storage.errors import LockedError

# A predictor takes occurrences and their vectors, and returns the occurrences with the columns class and confidence.
type Predictor = Callable[[pl.DataFrame, Vectors], pl.DataFrame]
type EncodedBatch = tuple[pl.DataFrame, Vectors]


@dataclass(frozen=True)
class Embedder:
    """Computes and caches the vectors of the occurrences in `store`. With `scheduler`, Dask workers encode them."""

    store: Store
    encoder: Encoder
    scheduler: str | None = None

    def embed_occurrences(self, occurrences: pl.DataFrame) -> Vectors:
        """Return a vector for each row of `occurrences`, computing and storing those that are not stored yet."""
        encoder_name = self.encoder.name

        def save_vectors(connection: Connection, batches: list[EncodedBatch]) -> None:
            rows, vectors = zip(*batches, strict=True)
            repository.save_vectors(connection, encoder_name, pl.concat(rows), np.concatenate(vectors))

        with self.store.begin_read() as connection:
            blobs = repository.read_vector_blobs(connection, encoder_name, occurrences)
        if blobs.has_nulls():
            missing = occurrences.filter(blobs.is_null()).unique(repository.VECTOR_KEY).sort(TOKEN_KEY)
            with self._encode_frames("Encoding", [self._add_contexts(missing)], len(missing)) as batches:
                self._save_periodically(batches, save_vectors)
            with self.store.begin_read() as connection:
                blobs = repository.read_vector_blobs(connection, encoder_name, occurrences)
        return repository.decode_vector_blobs(blobs)

    def embed_examples(self, examples: pl.DataFrame) -> Vectors:
        """Return a vector for each row of `examples`, which has the encoder's input columns. Nothing is stored."""
        contexts = pl.DataFrame({"context": examples.select(CONTEXT_COLUMNS).to_struct()})
        with self._encode_frames("Encoding the bundled examples", [contexts], len(examples)) as batches:
            return np.concatenate([vectors for _, vectors in batches])

    def predict_remaining(
        self,
        predictor: Predictor,
        *,
        context: RunContext,
        settings: RunSettings,
        frequencies: dict[str, int],
        sample: pl.DataFrame,
        earlier_predictions: EarlierPredictions | None = None,
    ) -> str:
        """Apply `predictor` to all occurrences of the prepositions in `frequencies` that are not in `sample`.

        Save the predictions, but not the vectors, as checkpoints of a job, and return the job's key. If the store
        already has a run with `context` and `settings`, nothing is computed. Occurrences that
        `earlier_predictions` cover are not encoded.
        """
        job_key = checkpoints.compute_job_key(context, settings)

        with self.store.begin_write() as connection:
            if find_run(connection, context, settings) is not None:
                return job_key
            saved_count = checkpoints.resume_job(connection, job_key, sample)
            partitions = checkpoints.order_partitions(connection, job_key, context.selection)
        pending_count = sum(frequencies.values()) - len(sample) - saved_count
        if saved_count:
            logger.info(f"Resuming with {saved_count:,} saved predictions. {pending_count:,} occurrences are left.")

        def iterate_pending(remaining_count: int) -> Iterator[pl.DataFrame]:
            frames = iterate_occurrences(self.store, context.selection, list(frequencies), partitions)
            while remaining_count > 0 and (occurrences := next(frames, None)) is not None:
                unsampled = occurrences.join(sample, on=TOKEN_KEY, how="anti")
                with self.store.begin_read() as connection:
                    pending = checkpoints.select_pending_occurrences(connection, job_key, unsampled)
                remaining_count -= len(pending)
                if len(pending):
                    yield pending

        def save_predictions(connection: Connection, predictions: list[pl.DataFrame]) -> None:
            checkpoints.save_checkpoint(connection, job_key, pl.concat(predictions))

        if earlier_predictions:
            with track_progress("Reusing earlier tags", None):
                for pending in iterate_pending(pending_count):
                    pending_count -= self._reuse_predictions(earlier_predictions, predictor, job_key, pending)
        if pending_count:
            frames = map(self._add_contexts, iterate_pending(pending_count))
            with (
                limit_blas_threads(),
                self._encode_frames("Encoding all occurrences", frames, pending_count) as batches,
            ):
                # Predicting task by task keeps the workers supplied, and holds no vectors until the next checkpoint.
                self._save_periodically(starmap(predictor, batches), save_predictions)
        return job_key

    def _save_periodically[T](self, results: Iterable[T], save: Callable[[Connection, list[T]], None]) -> None:
        """Pass `results` to `save` at each checkpoint interval, and at the end, also after Ctrl-C or an error."""
        limits = self.store.limits
        unsaved_results: list[T] = []

        def flush_results() -> None:
            with self.store.begin_write() as connection:
                save(connection, unsaved_results)
            unsaved_results.clear()

        last_save_time = last_attempt_time = time.monotonic()
        try:
            for result in results:
                unsaved_results.append(result)
                if time.monotonic() - last_attempt_time >= limits.checkpoint_interval_seconds:
                    try:
                        flush_results()
                        last_save_time = time.monotonic()
                    except LockedError:  # A query in another process must not end a job of several hours.
                        if time.monotonic() - last_save_time > limits.max_checkpoint_delay_seconds:
                            raise
                    last_attempt_time = time.monotonic()
        finally:
            if unsaved_results:
                flush_results()

    def _reuse_predictions(
        self, earlier_predictions: EarlierPredictions, predictor: Predictor, job_key: str, occurrences: pl.DataFrame
    ) -> int:
        """Save a checkpoint of the `occurrences` that need no encoding, and return their number."""
        with self.store.begin_write() as connection:
            predictions = earlier_predictions.match_occurrences(connection, occurrences)
            checkpoints.save_checkpoint(connection, job_key, predictions)
            # The sample of an interrupted job has stored vectors instead of checkpoints.
            remaining = occurrences.join(predictions, on=TOKEN_KEY, how="anti")
            blobs = repository.read_vector_blobs(connection, self.encoder.name, remaining)
            embedded = remaining.filter(blobs.is_not_null())
            if len(embedded):
                vectors = repository.decode_vector_blobs(blobs.drop_nulls())
                checkpoints.save_checkpoint(connection, job_key, predictor(embedded, vectors))
        return len(predictions) + len(embedded)

    @contextmanager
    def _encode_frames(
        self, description: str, frames: Iterable[pl.DataFrame], row_count: int
    ) -> Iterator[Iterator[EncodedBatch]]:
        """Yield the iterator of `encode_frames`, with a progress bar. Leaving the context cancels the pending tasks."""
        with track_progress(description, row_count, log_remaining_time=True) as advance_progress:
            batches = encode_frames(self.encoder, frames, self.scheduler, advance_progress, limits=self.store.limits)
            with closing(batches):
                yield batches

    def _add_contexts(self, occurrences: pl.DataFrame) -> pl.DataFrame:
        """Add the struct column `context` to `occurrences`, which must be sorted by token key."""
        # Every word has at least one subword, so `width` words on each side fill any window.
        query = get_statement("encoder.contexts").format(reach=self.encoder.width)
        keys = occurrences.select(*TOKEN_KEY, "slot", "last_slot", "object_position", "governor_position")
        contexts = self.store.fetch_frame(query, keys=keys)
        return occurrences.with_columns(context=contexts.to_struct())


def create_embedder(store: Store, model: str | os.PathLike[str] | None, scheduler: str | None) -> Embedder:
    return Embedder(store, Encoder(None if model is None else resolve_model_path(model)), scheduler)


def encode_frames(
    encoder: Encoder,
    frames: Iterable[pl.DataFrame],
    scheduler: str | None,
    advance_progress: Callable[[int], None],
    *,
    limits: Limits = DEFAULT_LIMITS,
) -> Generator[EncodedBatch]:
    """Encode the column `context` of `frames`, and yield the rows of each task with their vectors, in input order."""
    prepare_model(encoder.model)  # A download must run here, where its progress bar is visible, and not in a worker.
    with start_executor(scheduler) as executor:
        tasks = (
            (rows, executor.submit(encoder.encode_contexts, rows["context"].struct.unnest()))
            for frame in frames
            for rows in frame.iter_slices(limits.encoder_task_rows)
        )
        for rows, vectors in executor.collect_results(tasks):
            advance_progress(len(rows))
            yield rows, vectors
