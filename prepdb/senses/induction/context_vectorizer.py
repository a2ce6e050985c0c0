"""Vectorize occurrences from the encoder's contextual vectors, plus the object's word vector and case."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from prepdb.clustering.geometry import normalize_rows
from prepdb.evaluation.arrays import FloatArray
from prepdb.senses.induction.cooccurrence_vectorizer import CooccurrenceVectorizer
from prepdb.senses.induction.svd import compute_principal_axes


@dataclass(frozen=True)
class ContextVectorizer:
    """Turns occurrences and their contextual vectors into points for clustering.

    `projection` standardises each dimension of a centred vector and maps the result to its principal components.
    """

    cooccurrence_vectorizer: CooccurrenceVectorizer
    mean: FloatArray
    projection: FloatArray

    def build_points(self, occurrences: pl.DataFrame, vectors: FloatArray) -> FloatArray:
        """Return a point for each row of `vectors`. `occurrences` is as for `CooccurrenceVectorizer`."""
        vectorizer = self.cooccurrence_vectorizer
        context_features = normalize_rows((vectors - self.mean) @ self.projection)
        object_features = normalize_rows(vectorizer.build_points(occurrences, ["word", "object_case"])[:])
        return np.hstack([context_features, vectorizer.settings.cooccurrence_weight * object_features])


def fit_context_vectorizer(cooccurrence_vectorizer: CooccurrenceVectorizer, vectors: FloatArray) -> ContextVectorizer:
    """Learn the projection from `vectors`, the contextual vectors of the prepositions in the clustering sample."""
    vectors = vectors.astype(np.float32)
    mean, deviation = vectors.mean(axis=0), vectors.std(axis=0)
    deviation[deviation == 0] = 1
    dimensions = min(cooccurrence_vectorizer.settings.encoder_dimensions, *vectors.shape)
    standardized = normalize_rows((vectors - mean) / deviation)
    components = compute_principal_axes(standardized, dimensions)
    return ContextVectorizer(cooccurrence_vectorizer, mean, (components / deviation).T)
