"""Apply a fitted sense model to occurrences."""

from collections.abc import Generator
from dataclasses import dataclass

import polars as pl

from prepdb.common.progress import track_progress
from prepdb.corpus import Selection
from prepdb.query.segments import group_segments_by_partition
from prepdb.senses.encoder.checkpoints import PREDICTION_COLUMNS
from prepdb.senses.encoder.inference import Vectors, get_preposition_vectors
from prepdb.senses.induction.algorithm import SenseModel
from prepdb.senses.induction.context_vectorizer import ContextVectorizer
from prepdb.senses.induction.cooccurrence_vectorizer import CooccurrenceVectorizer
from prepdb.senses.induction.fixed_phrases import FixedPhraseCounter
from prepdb.senses.induction.occurrence_reader import OccurrenceReader
from prepdb.senses.induction.points import Points
from prepdb.storage import Connection
from prepdb.storage.batches import PartitionBatch, Schedule, map_batches, split_partitions


@dataclass(frozen=True)
class Classifier:
    """A fitted sense model with the vectorizers that build its input."""

    model: SenseModel
    cooccurrence_vectorizer: CooccurrenceVectorizer
    context_vectorizer: ContextVectorizer | None

    def predict_from_points(self, occurrences: pl.DataFrame, points: Points) -> pl.DataFrame:
        """Return `occurrences` with the columns class, confidence and trained. Classes are numbered from 1."""
        preposition_indices = self.cooccurrence_vectorizer.find_preposition_indices(occurrences)
        classes, confidences = self.model.predict_classes(points, preposition_indices)
        return occurrences.with_columns(
            pl.Series("class", classes + 1).replace(0, None),
            confidence=pl.Series(confidences).fill_nan(None),
            trained=False,
        )

    def predict_from_vectors(self, occurrences: pl.DataFrame, vectors: Vectors) -> pl.DataFrame:
        assert self.context_vectorizer is not None
        points = self.context_vectorizer.build_points(occurrences, get_preposition_vectors(vectors))
        return self.predict_from_points(occurrences, points)

    def predict_from_counts(
        self, selection: Selection, phrase_counter: FixedPhraseCounter, connection: Connection
    ) -> Generator[pl.DataFrame]:
        """Yield the `PREDICTION_COLUMNS` of all occurrences in `selection`, which are classified on all cores."""
        reader = OccurrenceReader(connection, selection, self.cooccurrence_vectorizer)
        segments_by_partition = group_segments_by_partition(connection, selection)

        def predict_batch(cursor: Connection, batch: PartitionBatch) -> pl.DataFrame:
            segments = [segment for partition in batch.partitions for segment in segments_by_partition[partition]]
            predictions = self.predict_from_points(*reader.read_segments(cursor, segments))
            phrase_counter.add_batch(predictions.filter(pl.col("class").is_null()))
            return predictions.select(PREDICTION_COLUMNS).cast({"class": pl.Int16, "confidence": pl.Float32})

        batches = split_partitions(selection.list_partitions(connection), connection.limits.max_classified_partitions)
        with track_progress("Classifying occurrences", len(batches)) as advance_progress:
            for predictions in map_batches(connection, predict_batch, batches, Schedule.PARALLEL):
                yield predictions
                advance_progress(1)
