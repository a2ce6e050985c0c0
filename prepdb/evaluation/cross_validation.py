"""Cross-validation of the choice of k and the threshold, over the prepositions of a gold standard."""

from collections.abc import Sequence

import numpy as np

from prepdb.evaluation.arrays import BoolArray, FloatArray, NumericArray
from prepdb.evaluation.batches import ClusteringBatch, Clusterings, ScoreFunction, ensure_batch

FOLD_COUNT = 5


def cross_validate(measure: ScoreFunction, batches: Sequence[Clusterings], gold: BoolArray, seed: int = 0) -> float:
    """Return the mean score of the held-out folds, each under the candidate that is best on the remaining folds.

    The selection uses no held-out label. The held-out prepositions are then paired with all prepositions, which
    keeps the result on the scale of the tuned score: among fewer prepositions, self pairs would inflate it.

    Parameters
    ----------
    batches : sequence of ndarrays of shape (n_candidates, n_prepositions, n_clusters)
        The candidate clusterings. n_candidates and n_clusters may differ between batches.
    gold : boolean ndarray of shape (n_prepositions, n_classes)
    """
    if len(gold) < FOLD_COUNT:
        return np.nan
    fold_indices = draw_fold_indices(len(gold), np.random.default_rng(seed))
    candidate_batches = [ensure_batch(batch) for batch in batches]
    test_scores = []
    for fold_index in range(FOLD_COUNT):
        test_mask = fold_indices == fold_index
        training_scores = [
            measure(batch.select_prepositions(~test_mask), gold[~test_mask]) for batch in candidate_batches
        ]
        best_candidate = get_candidate(candidate_batches, find_best_index(np.concatenate(training_scores)))
        test_scores.append(measure(best_candidate, gold, test_mask))
    defined_scores = [score for score in test_scores if not np.isnan(score)]
    return float(np.mean(defined_scores)) if defined_scores else np.nan


def get_candidate(batches: Sequence[ClusteringBatch], index: int) -> BoolArray:
    """Return the clustering at `index` of the concatenation of `batches`."""
    offsets = np.cumsum([0, *map(len, batches)])
    batch_index = int(np.searchsorted(offsets, index, side="right")) - 1
    return batches[batch_index].get_clustering(index - offsets[batch_index])


def draw_fold_indices(preposition_count: int, rng: np.random.Generator) -> NumericArray:
    """Return a random fold for each preposition. The sizes of the folds differ by at most 1."""
    return rng.permutation(preposition_count) % FOLD_COUNT


def find_best_index(scores: FloatArray) -> int:
    """Return the index of the first highest score, ignoring NaN and rounding errors."""
    return int(np.nan_to_num(scores, nan=-np.inf).round(12).argmax())
