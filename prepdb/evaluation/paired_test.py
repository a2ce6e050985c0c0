"""The paired comparison of two sets of candidate clusterings, each tuned on held-out prepositions.

The measures are functions of pairs of prepositions, so a test that treats each preposition's score as independent is
invalid. The jackknife deletes a preposition from all of its pairs, which accounts for that dependence.
benchmarks/comparison.py measures the false-positive rate, the coverage and the power.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prepdb.evaluation.arrays import BoolArray, FloatArray, NumericArray, concatenate_batches
from prepdb.evaluation.batches import ClusteringBatch, Clusterings, ensure_batch
from prepdb.evaluation.cross_validation import FOLD_COUNT, draw_fold_indices, find_best_index, get_candidate
from prepdb.evaluation.measures import Comparison, Measure

SIGNIFICANCE_LEVEL = 0.05
SPLIT_COUNT = 10  # The cross-validation is repeated on this many random splits into folds.
MIN_PREPOSITIONS = FOLD_COUNT
_TOLERANCE = 1e-12  # A smaller difference or standard error is a rounding error.


class PairedTestResult(NamedTuple):
    """Two held-out scores, their difference with its 95% interval, and the two-sided p-value.

    If the measure is undefined for a side, its score and the last four values are NaN.
    """

    score_a: float
    score_b: float
    difference: float
    low: float
    high: float
    p: float


class _HeldOutEstimate(NamedTuple):
    """`scores` has shape (n_splits,), and the jackknife's `pseudo_values` (n_splits, n_prepositions)."""

    scores: FloatArray
    pseudo_values: FloatArray


@dataclass(frozen=True, eq=False)
class _Scorer:
    measure: Measure
    gold: BoolArray
    frequencies: NumericArray | None

    def score_rows(self, batch: ClusteringBatch, mask: BoolArray | None = None) -> FloatArray:
        """Score the prepositions in `mask`, each paired with all prepositions."""
        return self.measure.compute_scores(Comparison(batch, self.gold, mask, self.frequencies))

    def score_subset(self, batch: ClusteringBatch, mask: BoolArray) -> FloatArray:
        """Score the prepositions in `mask` as if no others existed."""
        frequencies = None if self.frequencies is None else self.frequencies[mask]
        return self.measure.compute_scores(
            Comparison(batch.select_prepositions(mask), self.gold[mask], None, frequencies)
        )


def run_paired_test(
    measure: Measure,
    batches_a: Sequence[Clusterings],
    batches_b: Sequence[Clusterings],
    gold: BoolArray,
    *,
    frequencies: NumericArray | None = None,
    seed: int = 0,
) -> PairedTestResult:
    """Test whether the held-out score of `batches_a` differs from that of `batches_b`.

    The variance is the jackknife variance within a split, plus the variance of the difference between splits. The
    second term is due to the selection among candidates, and is zero if each side has only one.

    Parameters
    ----------
    batches_a, batches_b : sequences of ndarrays of shape (n_candidates, n_prepositions, n_clusters)
        The candidate clusterings. n_candidates and n_clusters may differ between batches.
    gold : boolean ndarray of shape (n_prepositions, n_classes)
        It must have at least MIN_PREPOSITIONS rows.
    frequencies : ndarray of shape (n_prepositions,) or None
        Only `ambiguity_partial_tau` requires them.
    """
    from scipy.special import stdtr, stdtrit

    rng = np.random.default_rng(seed)
    fold_indices = np.array([draw_fold_indices(len(gold), rng) for _ in range(SPLIT_COUNT)])
    scorer = _Scorer(measure, gold, frequencies)
    estimate_a = _estimate_held_out_score(scorer, batches_a, fold_indices)
    estimate_b = _estimate_held_out_score(scorer, batches_b, fold_indices)
    scores = float(estimate_a.scores.mean()), float(estimate_b.scores.mean())

    differences = estimate_a.scores - estimate_b.scores
    jackknife_variances = (estimate_a.pseudo_values - estimate_b.pseudo_values).var(axis=1, ddof=1) / len(gold)
    standard_error = float(np.sqrt(jackknife_variances.mean() + differences.var(ddof=1)))
    difference = 0.0 if abs(differences.mean()) < _TOLERANCE else float(differences.mean())
    degrees_of_freedom = len(gold) - 1
    margin = float(stdtrit(degrees_of_freedom, 1 - SIGNIFICANCE_LEVEL / 2)) * standard_error
    p_value = float(2 * stdtr(degrees_of_freedom, -abs(difference) / max(standard_error, _TOLERANCE)))
    return PairedTestResult(*scores, difference, difference - margin, difference + margin, p_value)


def _estimate_held_out_score(
    scorer: _Scorer, batches: Sequence[Clusterings], fold_indices: NumericArray
) -> _HeldOutEstimate:
    """Score each fold under the candidate that is best on the others. `fold_indices` has a row for each split."""
    test_masks = fold_indices[:, None, :] == np.arange(FOLD_COUNT)[:, None]
    candidate_batches = [ensure_batch(batch) for batch in batches]
    best_indices = np.zeros(test_masks.shape[:2], int)
    if sum(map(len, candidate_batches)) > 1:
        for index in np.ndindex(best_indices.shape):
            training_scores = [scorer.score_subset(batch, ~test_masks[index]) for batch in candidate_batches]
            best_indices[index] = find_best_index(np.concatenate(training_scores))
    distinct_indices, selections = np.unique(best_indices, return_inverse=True)
    selected = ClusteringBatch(
        concatenate_batches([get_candidate(candidate_batches, index)[None] for index in distinct_indices])
    )
    full_scores = scorer.score_rows(selected)

    # A fold's score is centred on its candidate's full score, since a measure need not be the mean over the folds.
    # A candidate that every fold selects therefore gets exactly its score in the table `scores`.
    test_scores = full_scores[selections]
    if len(selected) > 1:
        for split_index, masks in enumerate(test_masks):
            deviations = _center_scores(np.array([scorer.score_rows(selected, mask) for mask in masks]))
            test_scores[split_index] += deviations[np.arange(FOLD_COUNT), selections[split_index]]

    preposition_count = fold_indices.shape[1]
    deletion_scores = np.array([scorer.score_subset(selected, mask) for mask in ~np.eye(preposition_count, dtype=bool)])
    pseudo_values = full_scores - (preposition_count - 1) * _center_scores(deletion_scores)
    selections_by_preposition = np.take_along_axis(selections, fold_indices, axis=1)
    return _HeldOutEstimate(
        test_scores.mean(axis=1), pseudo_values[np.arange(preposition_count), selections_by_preposition]
    )


def _center_scores(scores: FloatArray) -> FloatArray:
    """Subtract the mean of each column of `scores`. An undefined score counts as that mean."""
    defined_counts = np.maximum((~np.isnan(scores)).sum(axis=0), 1)
    return np.nan_to_num(scores - np.nansum(scores, axis=0) / defined_counts)
