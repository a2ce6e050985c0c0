"""Adapt a tagger to the user's labels, with a weight that cross-validation chooses.

The adaptation is a second regression, of the earlier tagger's residuals, so the weight 0 gives the earlier tagger.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.optimize import minimize_scalar

from prepdb.senses.tagging.kernel import (
    PENALTY,
    Float32Matrix,
    FloatMatrix,
    KernelModel,
    Points,
    compute_kernel,
    fit_projection,
    split_rows,
)
from prepdb.senses.tagging.tagger import DEFAULT_TEMPERATURE, Tagger, compute_probabilities, encode_labels

_FOLD_COUNT = 5
_LABEL_WEIGHTS = (0.1, 0.3, 1.0, 3.0, 10.0)  # A bundled example has the weight 1.
_MIN_LABEL_GAIN = 3  # Retraining must get this many more labels right, since a smaller gain is often chance.
_MAX_LANDMARKS = 2000
_JITTER = 1e-4  # This keeps the kernel matrix positive definite if landmarks are identical.

type Folds = frozenset[int]


@dataclass(frozen=True, kw_only=True)
class RetrainingSummary:
    """The effect of the user's labels on the tagger, measured on those labels.

    Attributes:
        label_count: The number of labels on counted occurrences.
        accuracy_before: The accuracy of the bundled tagger, or None for a custom inventory, which it cannot tag.
        accuracy_after: The accuracy of retraining, by nested cross-validation: each label is predicted by a tagger
            that was neither trained nor selected on its sentence. None if all labels are in one sentence.
        label_weight: The weight of a label, where a bundled example has 1. It is 0 if the bundled tagger was kept.
    """

    label_count: int
    accuracy_before: float | None
    accuracy_after: float | None
    label_weight: float

    def describe_outcome(self) -> str:
        """Return the accuracies and the decision as text."""
        if self.accuracy_after is None:
            outcome = "" if self.label_weight else ", and the bundled tagger is kept"
            return f"All labels are in one sentence, so training on them cannot be cross-validated{outcome}."
        scope = f"Accuracy on your {self.label_count:,} labels"
        if self.accuracy_before is None:
            return f"{scope}: {self.accuracy_after:.1%} after training (cross-validated)."
        accuracies = f"{self.accuracy_before:.1%} before retraining, {self.accuracy_after:.1%} after (cross-validated)"
        if self.label_weight:
            return f"{scope}: {accuracies}. The retrained tagger is used, with a label weight of {self.label_weight:g}."
        reason = (
            "so small a gain can be chance"
            if self.accuracy_after > self.accuracy_before
            else "the new one is no better"
        )
        return f"{scope}: {accuracies}. The earlier tagger is kept, since {reason}."


class Retraining(NamedTuple):
    """A retrained tagger. `out_of_fold_probabilities` has a row for each label, which is NaN if there is none."""

    tagger: Tagger
    out_of_fold_probabilities: Float32Matrix
    summary: RetrainingSummary


class _ResidualRegression:
    """Kernel ridge regressions of `targets - earlier_scores` on any subset of the folds.

    They share Nyström features, so their cost is linear in the row count. Up to _MAX_LANDMARKS rows, they are exact.
    """

    def __init__(
        self, points: Points, earlier_scores: Float32Matrix, targets: Float32Matrix, row_folds: NDArray[np.int_]
    ) -> None:
        self.earlier_scores = earlier_scores
        self.targets = targets
        self.row_folds = row_folds
        self.folds = frozenset(row_folds.tolist())
        self._landmarks = points.select_rows(np.random.default_rng(0).permutation(len(targets))[:_MAX_LANDMARKS])
        kernel = compute_kernel(self._landmarks, self._landmarks).astype(float)
        self._kernel_factor = cholesky(kernel + _JITTER * np.eye(len(kernel)), lower=True).astype(np.float32)
        self._features = np.empty((len(targets), len(kernel)), np.float32)
        for rows in split_rows(len(targets)):
            batch_kernel = compute_kernel(points.select_rows(rows), self._landmarks)
            self._features[rows] = solve_triangular(self._kernel_factor, batch_kernel.T, lower=True).T
        self._grams, self._moments = {}, {}
        for fold in self.folds:
            features = self._features[row_folds == fold]
            self._grams[fold] = features.T @ features
            self._moments[fold] = features.T @ (targets - earlier_scores)[row_folds == fold]
        self._solutions: dict[tuple[Folds, float], Float32Matrix] = {}

    def predict_held_out(self, folds: Folds, weights: dict[int, float]) -> Float32Matrix:
        """Return the scores of each fold in `weights` when the rest of `folds` trains with that weight.

        The rows of all other folds keep their earlier scores.
        """
        scores = self.earlier_scores.copy()
        for fold, weight in weights.items():
            if weight and len(folds) > 1:
                rows = self.row_folds == fold
                scores[rows] += self._features[rows] @ self._solve_regression(folds - {fold}, weight)
        return scores

    def fit_model(self, weight: float) -> KernelModel:
        solution = self._solve_regression(self.folds, weight)
        return KernelModel(self._landmarks, solve_triangular(self._kernel_factor, solution, lower=True, trans="T"))

    def _solve_regression(self, folds: Folds, weight: float) -> Float32Matrix:
        if (folds, weight) not in self._solutions:
            gram = np.eye(len(self._kernel_factor), dtype=np.float32) * np.float32(PENALTY / weight)
            for fold in sorted(folds):
                gram += self._grams[fold]
            moments = sum(self._moments[fold] for fold in sorted(folds))
            self._solutions[folds, weight] = cho_solve(cho_factor(gram.T, overwrite_a=True), moments)
        return self._solutions[folds, weight]


def retrain_tagger(
    earlier_tagger: Tagger | None,
    vectors: FloatMatrix,
    prepositions: Sequence[str],
    labels: Sequence[str],
    *,
    groups: ArrayLike,
) -> Retraining:
    """Adapt `earlier_tagger` to the labelled `vectors` if that makes it more accurate, or with None train a new tagger.

    Rows with equal values in `groups`, such as the rows of one sentence, are held out together.
    """
    tagger = (earlier_tagger or Tagger(senses=[], projection=fit_projection(vectors))).add_senses(labels)
    points = tagger.projection.build_points(vectors, np.asarray(prepositions, str))
    targets = encode_labels(labels, tagger.senses)
    regression = _ResidualRegression(points, tagger.compute_scores(points), targets, _assign_folds(groups))
    folds = regression.folds

    # The weight for each held-out fold is selected without that fold, so the selection cannot inflate the accuracy.
    fold_weights = {fold: _select_weight(regression, folds - {fold}) for fold in folds}
    held_out_scores = regression.predict_held_out(folds, fold_weights)
    weight = _select_weight(regression, folds)
    is_correct = _find_correct_rows(held_out_scores, targets)
    accuracy_before = None
    accuracy_after = float(is_correct.mean()) if len(folds) > 1 else None
    if earlier_tagger is not None:
        was_correct = _find_correct_rows(regression.earlier_scores, targets)
        accuracy_before = float(was_correct.mean())
        if is_correct.sum() - was_correct.sum() < _MIN_LABEL_GAIN:
            weight, held_out_scores = 0.0, regression.earlier_scores
    if weight:
        tagger = replace(tagger, models=(*tagger.models, regression.fit_model(weight)))

    if earlier_tagger is None and accuracy_after is None:
        probabilities = np.full_like(targets, np.nan)
    else:
        tagger = replace(tagger, temperature=_fit_temperature(held_out_scores, targets))
        probabilities = compute_probabilities(held_out_scores, tagger.temperature)
    summary = RetrainingSummary(
        label_count=len(labels), accuracy_before=accuracy_before, accuracy_after=accuracy_after, label_weight=weight
    )
    return Retraining(tagger, probabilities, summary)


def _assign_folds(groups: ArrayLike) -> NDArray[np.int_]:
    """Return the fold of each row."""
    unique_groups, group_indices = np.unique(groups, return_inverse=True)
    return np.random.default_rng(0).permutation(len(unique_groups))[group_indices] % _FOLD_COUNT


def _select_weight(regression: _ResidualRegression, folds: Folds) -> float:
    """Return the weight with the least squared error in a cross-validation over `folds`.

    The squared error varies much less between samples than the accuracy does.
    """

    def compute_error(weight: float) -> float:
        scores = regression.predict_held_out(folds, dict.fromkeys(folds, weight))
        return float(np.square(scores - regression.targets)[np.isin(regression.row_folds, list(folds))].sum())

    return min(_LABEL_WEIGHTS, key=compute_error) if len(folds) > 1 else 1.0


def _find_correct_rows(scores: Float32Matrix, targets: Float32Matrix) -> NDArray[np.bool_]:
    return scores.argmax(axis=1) == targets.argmax(axis=1)


def _fit_temperature(scores: Float32Matrix, targets: Float32Matrix) -> float:
    """Return the temperature that minimises the log loss. A penalty keeps it near the default if there are few rows."""

    def compute_loss(log_factor: float) -> float:
        probabilities = compute_probabilities(scores, DEFAULT_TEMPERATURE * np.exp(log_factor))
        return float(10 * log_factor**2 - np.log(np.maximum(probabilities[targets > 0], 1e-30), dtype=float).sum())

    return float(DEFAULT_TEMPERATURE * np.exp(minimize_scalar(compute_loss, bounds=(-2, 3), method="bounded").x))
