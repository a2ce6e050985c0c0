"""Induce senses from points: cluster the occurrences of each preposition, then merge similar clusters into classes.

Each point represents one occurrence. A sense is the intersection of a preposition and a class.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from prepdb.clustering.geometry import compute_row_shares, normalize_rows, sample_initial_centroids
from prepdb.clustering.kmeans import run_lloyd
from prepdb.common.executor import map_parallel, start_executor
from prepdb.evaluation.arrays import BoolArray, FloatArray, NumericArray
from prepdb.senses.induction.points import Points, compute_cosines
from prepdb.senses.induction.settings import InductionSettings
from prepdb.senses.induction.stability import compute_agreement, compute_stability

# A fit on a third of a sample differs from the fit on the full sample as much as fits on two independent samples do:
# both differences have twice the sampling variance of one fit. Refits on halves would overstate the stability.
_REFIT_COUNT = 3
# The consensus benefits more from additional restarts than from additional iterations.
_MAX_KMEANS_ITERATIONS = 8
_CONSENSUS_RESTART_COUNT = 6
_MAX_BATCH_BYTES = 1_300_000


@dataclass(frozen=True, kw_only=True)
class SenseModel:
    """Clusters of occurrences, grouped into classes. Classes are numbered from 0 by descending frequency.

    Attributes:
        memberships: The share of each class in each preposition's sample, with shape (prepositions, classes). The
            row of a preposition without points is zero.
        polysemy: For each preposition, a value between 1 and its number of senses.
        centroids: The unit-length centroid of each cluster.
        cluster_prepositions: The preposition index of each cluster.
        cluster_classes: The class of each cluster.
    """

    memberships: FloatArray
    polysemy: FloatArray
    centroids: FloatArray
    cluster_prepositions: NumericArray
    cluster_classes: NumericArray

    def predict_classes(self, points: Points, preposition_indices: NumericArray) -> tuple[NumericArray, FloatArray]:
        """Return the class of the nearest cluster of each point's preposition, and a confidence from 0 to 1.

        The confidence is the margin in cosine over the nearest cluster of any other class. The results are -1 and NaN
        where the preposition index is -1 or the preposition has no senses.
        """
        classes = np.full(len(preposition_indices), -1)
        confidences = np.full(len(preposition_indices), np.nan)
        for preposition_index, rows in enumerate(_group_rows(preposition_indices, len(self.memberships))):
            is_candidate = self.cluster_prepositions == preposition_index
            if not (len(rows) and is_candidate.any()):
                continue
            candidate_classes = self.cluster_classes[is_candidate]
            cosines = compute_cosines(points, rows, self.centroids[is_candidate])
            nearest_classes = candidate_classes[cosines.argmax(axis=0)]
            second_best_cosines = (cosines * (candidate_classes[:, None] != nearest_classes)).max(axis=0)
            classes[rows] = nearest_classes
            confidences[rows] = np.clip(cosines.max(axis=0) - second_best_cosines, 0, 1)
        return classes, confidences


@dataclass(frozen=True, kw_only=True)
class InductionResult(SenseModel):
    """The model of the full sample, with measures of its stability.

    Attributes:
        class_stability: For each class, the mean Jaccard overlap with the most similar class of each refit.
        sense_stability: The same for each sense, with shape (prepositions, classes), and 0 where there is no sense.
        agreement: For each preposition, the mean adjusted Rand index between its senses and those of each refit.
        is_too_rare: For each preposition, whether it has too few points to be divided into senses.
        refits: Models of disjoint thirds of the sample, each with independent random initialisation.
    """

    class_stability: FloatArray
    sense_stability: FloatArray
    agreement: FloatArray
    is_too_rare: BoolArray
    refits: list[SenseModel]


class _Restarts(NamedTuple):
    """For each run of k-means, the indices of its points and its unit-length initial centroids."""

    resamples: NumericArray
    initial_centroids: FloatArray


class _FitPlan(NamedTuple):
    """The input for clustering one preposition. `restarts` is None if it has only one cluster."""

    preposition_index: int
    rows: NumericArray
    restarts: _Restarts | None


class _Cluster(NamedTuple):
    preposition_index: int
    mean: FloatArray
    share: float


def induce_senses(
    points: Points,
    preposition_indices: NumericArray,
    frequencies: Sequence[int],
    seed: int,
    settings: InductionSettings,
) -> InductionResult:
    """Fit a model to `points`, which must be a uniform sample of each preposition, and measure its stability.

    `preposition_indices` holds each point's index into `frequencies`. Points with the index -1 are ignored, and at
    least one other point is required.
    """
    frequency_array = np.asarray(frequencies, float)
    sample_sizes = np.bincount(preposition_indices[preposition_indices >= 0], minlength=len(frequencies))
    supported_counts = sample_sizes // settings.min_occurrences_per_sense
    expected_counts = np.round(settings.sense_count_factor * np.sqrt(compute_row_shares(frequency_array))).astype(int)
    cluster_counts = np.clip(np.minimum(supported_counts, expected_counts), 1, settings.max_senses)

    shuffle_rng, *fit_rngs = np.random.default_rng(seed).spawn(2 + _REFIT_COUNT)
    full_sample = [shuffle_rng.permutation(rows) for rows in _group_rows(preposition_indices, len(frequencies))]
    subsamples = [
        [rows[offset::_REFIT_COUNT] if len(rows) >= _REFIT_COUNT else rows for rows in full_sample]
        for offset in range(_REFIT_COUNT)
    ]

    def plan_fits(rows_by_preposition: list[NumericArray], rng: np.random.Generator) -> list[_FitPlan]:
        return [
            _plan_fit(points, index, rows, cluster_counts[index], rng, settings)
            for index, rows in enumerate(rows_by_preposition)
            if len(rows)
        ]

    def merge_and_predict(clusters: list[_Cluster]) -> tuple[SenseModel, NumericArray]:
        cluster_prepositions, means, shares = map(np.array, zip(*clusters, strict=True))
        model = _merge_clusters(cluster_prepositions, means, shares, frequency_array, settings)
        return model, model.predict_classes(points, preposition_indices)[0]

    # All random numbers are drawn first, so that the prepositions can be fitted in any order, on any number of cores.
    with start_executor() as executor:
        plans_by_model = list(executor.map(plan_fits, [full_sample, *subsamples], fit_rngs))
        tasks = [(points, plan, settings) for plans in plans_by_model for plan in plans]
        results = iter(map_parallel("Finding senses", _fit_clusters, tasks))
        clusters_by_model = [list(chain.from_iterable(islice(results, len(plans)))) for plans in plans_by_model]
        fits = list(executor.map(merge_and_predict, clusters_by_model))
    (model, *refits), (classes, *refit_classes) = zip(*fits, strict=True)
    class_stability, sense_stability = compute_stability(classes, refit_classes, full_sample, frequency_array)
    return InductionResult(
        **vars(model),
        class_stability=class_stability,
        sense_stability=sense_stability,
        agreement=compute_agreement(classes, refit_classes, full_sample),
        is_too_rare=supported_counts < 2,
        refits=refits,
    )


def compute_diversity(weights: FloatArray, directions: FloatArray) -> float:
    """Return Leinster and Cobbold's diversity of order 0: n for n orthogonal senses, and 1 for identical senses."""
    directions = normalize_rows(directions)
    similarity = np.clip(directions @ directions.T, 0, 1)
    np.fill_diagonal(similarity, 1)
    return max(1.0, float(np.sum(weights / (similarity @ weights))))


def _group_rows(indices: NumericArray, group_count: int) -> list[NumericArray]:
    """Return the ascending rows that have each index from 0 to `group_count` - 1. Rows with -1 are omitted."""
    sorted_rows = np.argsort(indices.astype(np.int16), kind="stable")  # For 16 bits, this is a radix sort.
    return np.split(sorted_rows, np.bincount(indices + 1, minlength=group_count + 1).cumsum())[1:-1]


def _plan_fit(
    points: Points,
    preposition_index: int,
    rows: NumericArray,
    max_clusters: int,
    rng: np.random.Generator,
    settings: InductionSettings,
) -> _FitPlan:
    """Draw the resamples and initial centroids for one preposition's `rows`, which must be in random order."""
    cluster_count = min(max_clusters, len(rows))
    if cluster_count == 1:
        return _FitPlan(preposition_index, rows, None)
    restart_count, resample_size = settings.restart_count, settings.resample_size
    resamples = rng.integers(len(rows), size=(restart_count, min(len(rows), resample_size))).astype(np.int32)
    centroids = sample_initial_centroids(points[rows[:resample_size]], cluster_count, restart_count, rng)
    return _FitPlan(preposition_index, rows, _Restarts(resamples, normalize_rows(centroids)))


def _fit_clusters(all_points: Points, plan: _FitPlan, settings: InductionSettings) -> list[_Cluster]:
    """Return the clusters of one preposition."""
    points = all_points[plan.rows]
    labels = _compute_consensus_labels(points, plan.restarts, settings) if plan.restarts else np.zeros(len(points), int)
    indicators = np.equal.outer(np.unique(labels), labels).astype(points.dtype)
    means = indicators @ points / indicators.sum(axis=1, keepdims=True)
    while True:
        nearest_clusters = (points @ normalize_rows(means).T).argmax(axis=1)
        shares = np.bincount(nearest_clusters, minlength=len(means)) / len(points)
        if shares.min() >= settings.min_share:
            return [_Cluster(plan.preposition_index, mean, share) for mean, share in zip(means, shares, strict=True)]
        means = np.delete(means, shares.argmin(), axis=0)


def _compute_consensus_labels(points: FloatArray, restarts: _Restarts, settings: InductionSettings) -> NumericArray:
    """Run k-means on many resamples of `points`, then cluster the points by their assignments in those runs.

    When several solutions are about equally good, the best single run varies with the sample. The consensus varies
    less.
    """
    resamples, initial_centroids = restarts
    restart_count, cluster_count, _ = initial_centroids.shape
    # All iterations of a few restarts run together, so that their resamples stay in the processor's cache.
    batch_size = max(1, _MAX_BATCH_BYTES // max(1, points[: resamples.shape[1]].nbytes))
    batches = [slice(start, start + batch_size) for start in range(0, restart_count, batch_size)]
    centroids = np.concatenate(
        [
            run_lloyd(points.take(resamples[batch], axis=0), initial_centroids[batch], _MAX_KMEANS_ITERATIONS).centroids
            for batch in batches
        ]
    )
    cosines = (points @ np.concatenate(centroids).T).reshape(len(points), restart_count, cluster_count)
    votes = np.eye(cluster_count, dtype=points.dtype).take(cosines.argmax(axis=2), axis=0).reshape(len(points), -1)
    # The clusterings of the first runs initialise k-means on the votes.
    training_votes = votes[: 2 * settings.resample_size]
    vote_centroids = normalize_rows(training_votes.T @ training_votes).reshape(restart_count, cluster_count, -1)
    consensus = run_lloyd(training_votes, vote_centroids[:_CONSENSUS_RESTART_COUNT], _MAX_KMEANS_ITERATIONS)
    return (votes @ consensus.centroids[consensus.best_index].T).argmax(axis=1)


def _merge_clusters(
    cluster_prepositions: NumericArray,
    means: FloatArray,
    shares: FloatArray,
    frequencies: FloatArray,
    settings: InductionSettings,
) -> SenseModel:
    """Merge clusters into classes by complete linkage. `shares` holds each cluster's share of its preposition."""
    share_matrix = np.equal.outer(np.arange(len(frequencies)), cluster_prepositions) * shares
    # Without centring, the clusters of one preposition are most similar to each other, regardless of their meaning.
    centered_means = means - settings.centering_fraction * (share_matrix @ means)[cluster_prepositions]
    directions = normalize_rows(centered_means - centered_means.mean(axis=0))
    classes = _cluster_hierarchically(directions, "complete", settings.min_class_cosine)
    # A meaning that dominates the corpus lies near the mean, so its centred clusters are mostly noise and are split
    # between classes. Comparing the uncentred centroids merges those classes again.
    class_centroids = normalize_rows(np.eye(classes.max() + 1)[classes].T @ means)
    classes = _cluster_hierarchically(class_centroids, "single", settings.merge_cosine)[classes]
    frequency_order = np.argsort(-np.bincount(classes, frequencies[cluster_prepositions] * shares), kind="stable")
    classes = np.argsort(frequency_order)[classes]
    class_indicators = np.eye(len(frequency_order))[classes]
    memberships = share_matrix @ class_indicators
    polysemy = []
    for class_shares, cluster_shares in zip(memberships, share_matrix, strict=True):
        sense_directions = (class_indicators.T * cluster_shares) @ directions
        polysemy.append(compute_diversity(class_shares[class_shares > 0], sense_directions[class_shares > 0]))
    return SenseModel(
        memberships=memberships,
        polysemy=np.array(polysemy),
        centroids=normalize_rows(means),
        cluster_prepositions=cluster_prepositions,
        cluster_classes=classes,
    )


def _cluster_hierarchically(points: FloatArray, linkage_method: str, min_cosine: float) -> NumericArray:
    """Return labels from 0 for the unit-length `points`, merging clusters until their cosine is below `min_cosine`."""
    if len(points) == 1:
        return np.zeros(1, int)
    max_distance = np.sqrt(2 - 2 * min_cosine)
    return fcluster(linkage(points, linkage_method), max_distance, "distance") - 1
