"""The sense classifier, for any inventory and language, and its file format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import softmax

from prepdb.senses.tagging.kernel import (
    Float32Matrix,
    FloatMatrix,
    KernelModel,
    Points,
    Projection,
    fit_kernel_model,
    fit_projection,
)

DEFAULT_TEMPERATURE = 0.5  # This calibrates the probabilities on the development labels.

_SCORE_SMOOTHING = 0.01  # A sense whose score is 0 or less keeps a small probability.


@dataclass(frozen=True, kw_only=True)
class Tagger:
    """A classifier of senses.

    Attributes:
        senses: The class labels, sorted.
        projection: The map from vectors to the points that the models read.
        models: Regressions whose scores are summed. Each was fitted to the residuals of those before it.
        temperature: The divisor of the logits.
    """

    senses: list[str]
    projection: Projection
    models: tuple[KernelModel, ...] = ()
    temperature: float = DEFAULT_TEMPERATURE

    def predict_probabilities(self, vectors: FloatMatrix, prepositions: Sequence[str]) -> Float32Matrix:
        """Return an array of shape (rows, senses) whose rows sum to 1."""
        points = self.projection.build_points(vectors, np.asarray(prepositions, str))
        return compute_probabilities(self.compute_scores(points), self.temperature)

    def compute_scores(self, points: Points) -> Float32Matrix:
        """Return the uncalibrated scores, with shape (rows, senses)."""
        zeros = np.zeros((len(points.coordinates), len(self.senses)), np.float32)
        return sum((model.compute_scores(points) for model in self.models), zeros)

    def add_senses(self, senses: Sequence[str]) -> Tagger:
        """Return a tagger that also has `senses`. A sense that is new has the score 0 everywhere."""
        all_senses = sorted({*self.senses, *senses})
        column_map = encode_labels(self.senses, all_senses)
        models = tuple(replace(model, coefficients=model.coefficients @ column_map) for model in self.models)
        return replace(self, senses=all_senses, models=models)


def encode_labels(labels: Sequence[str], senses: Sequence[str]) -> Float32Matrix:
    """Return the one-hot encoding of `labels`, with a column for each of `senses`."""
    return (np.asarray(labels, str)[:, None] == np.asarray(senses, str)).astype(np.float32)


def compute_probabilities(scores: FloatMatrix, temperature: float) -> Float32Matrix:
    """Return the probabilities for `scores`, which estimate probabilities but are not confined to their range."""
    return softmax(np.log(np.maximum(scores, 0) + _SCORE_SMOOTHING) / temperature, axis=1).astype(np.float32)


def train_tagger(vectors: FloatMatrix, prepositions: Sequence[str], labels: Sequence[str]) -> Tagger:
    """Fit a tagger to the rows of `vectors`."""
    senses = sorted(set(labels))
    projection = fit_projection(vectors)
    points = projection.build_points(vectors, np.asarray(prepositions, str))
    return Tagger(
        senses=senses, projection=projection, models=(fit_kernel_model(points, encode_labels(labels, senses)),)
    )


def save_tagger(tagger: Tagger, path: Path) -> None:
    """Write a result of `train_tagger` to the .npz file `path`."""
    [model] = tagger.models
    arrays = tagger.projection._asdict() | model.points._asdict()
    np.savez(path, senses=tagger.senses, coefficients=model.coefficients, **arrays)


def load_tagger(path: Path) -> Tagger:
    """Read a file that `save_tagger` wrote."""
    with path.open("rb") as file, np.load(file) as arrays:
        points = Points(*(arrays[name] for name in Points._fields))
        return Tagger(
            senses=arrays["senses"].tolist(),
            projection=Projection(*(arrays[name] for name in Projection._fields)),
            models=(KernelModel(points, arrays["coefficients"]),),
        )
