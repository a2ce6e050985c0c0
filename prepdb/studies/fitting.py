"""Fitting of clustering jobs, and derivation of each run's assignments, top features and silhouette."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from prepdb.clustering import DEFAULT_THRESHOLDS, Clustering, assign_by_membership, compute_gram_coordinates
from prepdb.clustering.geometry import Metric, compute_distances, compute_row_shares, normalize_rows
from prepdb.clustering.layouts import Shape
from prepdb.clustering.method import DISTANCE_SOFTENINGS, FitArguments, Method
from prepdb.clustering.outputs import InvalidOutputError, describe_exception
from prepdb.common.errors import PrepdbError
from prepdb.common.executor import Executor
from prepdb.evaluation import compute_silhouette
from prepdb.evaluation.arrays import FloatArray
from prepdb.evaluation.silhouette import Silhouette
from prepdb.runs.models import (
    HARD_SETTING,
    Assignments,
    ClusteringRun,
    ClusteringSettings,
    ThresholdSetting,
    TopFeatures,
)

MAX_TOP_FEATURES = 10
MIN_TOP_FEATURE_WEIGHT = 1e-7
MIN_MEMBERSHIP = 1e-9  # EM and c-means leave tiny memberships in every cluster, which are set to 0.
MAX_BATCH_ROWS = 5000  # A batch takes no further job once its matrices have this many rows in total.
MAX_SHARED_INPUT_JOBS = 20  # More would leave processes idle at the end, and fewer would prepare the input more often.


@dataclass(frozen=True, eq=False)
class ClusteringInput:
    """A matrix to cluster, with a cache of the derived arrays that its jobs share.

    Attributes
    ----------
    values : ndarray of shape (n_prepositions, n_features)
    feature_names : sequence of str
        If it is empty, no top features are computed.
    """

    values: FloatArray
    feature_names: Sequence[str] = ()
    _prepared_inputs: dict[Method, Any] = field(default_factory=dict)

    def get_fit_input(self, method: Method) -> Any:
        """Return the first argument of `method.fit`."""
        if method not in self._prepared_inputs:
            matrix = self.values if method.requires_features else self.gram_coordinates
            self._prepared_inputs[method] = method.prepare_input(matrix) if method.prepare_input else matrix
        return self._prepared_inputs[method]

    @cached_property
    def gram_coordinates(self) -> FloatArray:
        return compute_gram_coordinates(self.values)

    @cached_property
    def distances(self) -> dict[Metric, FloatArray]:
        """For each metric, the distances between the rows."""
        metrics: tuple[Metric, ...] = ("euclidean", "cosine")
        return {metric: compute_distances(self.gram_coordinates, self.gram_coordinates, metric) for metric in metrics}

    @cached_property
    def centered_rows(self) -> dict[Metric, FloatArray]:
        """For each metric, the rows minus their mean. For cosine, the rows are first scaled to unit length."""
        rows_by_metric: dict[Metric, FloatArray] = {"euclidean": self.values, "cosine": normalize_rows(self.values)}
        return {metric: (rows - rows.mean(axis=0)).astype(np.float32) for metric, rows in rows_by_metric.items()}


class ClusteringJob(NamedTuple):
    """One fit. `settings.k` is 0 if the method determines the number of clusters."""

    data: ClusteringInput
    settings: ClusteringSettings
    method: Method
    options: Mapping[str, Any]

    @property
    def arguments(self) -> FitArguments:
        data, settings, method, _ = self
        return (
            data.get_fit_input(method),
            method.layout.get_fit_argument(Shape(settings.k, settings.grid)),
            settings.seed,
        )


class MethodError(PrepdbError):
    """A method of the user's has raised an exception or returned invalid memberships."""


def group_jobs(jobs: Sequence[ClusteringJob], executor: Executor | None = None) -> list[list[ClusteringJob]]:
    """Split `jobs` into batches for `fit_batch`, preserving their order.

    A process of `executor` receives and prepares the input for each batch, so jobs with the same input share one.
    """
    max_shared_jobs = min(MAX_SHARED_INPUT_JOBS, len(jobs) // (4 * executor.worker_count)) if executor else 1
    batches: list[list[ClusteringJob]] = []
    for job in jobs:
        if batches and _can_join_batch(job, batches[-1], max_shared_jobs):
            batches[-1].append(job)
        else:
            batches.append([job])
    return batches


def fit_batch(jobs: Sequence[ClusteringJob]) -> list[ClusteringRun]:
    """Fit one batch of `group_jobs`."""
    return [_build_run(job, clustering) for job, clustering in zip(jobs, _fit_clusterings(jobs), strict=True)]


def refit_batch(jobs: Sequence[ClusteringJob]) -> list[Assignments]:
    """Return only the assignments of the runs of `fit_batch`."""
    return [_compute_assignments(job, clustering) for job, clustering in zip(jobs, _fit_clusterings(jobs), strict=True)]


def fit_external_job(job: ClusteringJob) -> ClusteringRun:
    """Fit a job of a method of the user's, and record its warnings. This function is not thread-safe."""
    settings = job.settings
    k_clause = f"k = {settings.k} and " if settings.k else ""
    subject = f"The method {settings.method}, on {settings.features} with {k_clause}seed {settings.seed},"
    try:
        with warnings.catch_warnings(record=True, action="always") as records:
            clustering = job.method.fit(*job.arguments, **job.options)
    except InvalidOutputError as error:
        raise MethodError(f"{subject} {error} No run was stored.") from None
    except Exception as error:
        raise MethodError(
            f"{subject} raised {describe_exception(error)}. Fix the method or its parameters. No run was stored."
        ) from error
    has_converged = all(record.category.__name__ != "ConvergenceWarning" for record in records)
    clustering = replace(
        clustering,
        converged=clustering.converged and has_converged,
        warnings=tuple(dict.fromkeys(" ".join(str(record.message).split()) for record in records)),
    )
    return _build_run(job, _drop_tiny_memberships(clustering))


def _fit_clusterings(jobs: Sequence[ClusteringJob]) -> list[Clustering]:
    method = jobs[0].method
    if method.fit_batch:
        clusterings = method.fit_batch([job.arguments for job in jobs])
    else:
        clusterings = [method.fit(*job.arguments, **job.options) for job in jobs]
    return [_drop_tiny_memberships(clustering) for clustering in clusterings]


def _drop_tiny_memberships(clustering: Clustering) -> Clustering:
    return replace(clustering, memberships=np.where(clustering.memberships < MIN_MEMBERSHIP, 0, clustering.memberships))


def _get_softenings(job: ClusteringJob, clustering: Clustering) -> Sequence[str]:
    return json.loads(job.settings.parameters).get("softening", job.method.get_default_softenings(clustering))


def _can_join_batch(job: ClusteringJob, batch: Sequence[ClusteringJob], max_shared_jobs: int) -> bool:
    if job.method is not batch[0].method:
        return False
    if job.method.fit_batch is None:
        return job.data is batch[0].data and len(batch) < max_shared_jobs
    row_count = len(job.data.values)
    return row_count == len(batch[0].data.values) and len(batch) * row_count < MAX_BATCH_ROWS


def _build_run(job: ClusteringJob, clustering: Clustering) -> ClusteringRun:
    data, settings, method, _ = job
    memberships = clustering.memberships
    silhouette = None
    if HARD_SETTING.softening in (*method.get_default_softenings(clustering), *_get_softenings(job, clustering)):
        silhouette = _compute_hard_silhouette(job, _harden_memberships(memberships))
    return ClusteringRun(
        settings=replace(settings, k=memberships.shape[1]),
        # The components are dropped because they are large, and only the top features are stored.
        clustering=replace(clustering, components=None),
        assignments=_compute_assignments(job, clustering),
        top_features=_find_top_features(data, clustering, method.metric) if data.feature_names else None,
        silhouette=silhouette,
    )


def _harden_memberships(memberships: FloatArray) -> FloatArray:
    """Return one-hot rows for the largest weights. A zero row, which is noise, stays zero."""
    return np.eye(memberships.shape[1])[memberships.argmax(axis=1)] * memberships.any(axis=1, keepdims=True)


def _compute_hard_silhouette(job: ClusteringJob, memberships: FloatArray) -> Silhouette:
    """Return the silhouette of the clustered rows. That of a noise row is NaN."""
    is_clustered = memberships.any(axis=1)
    distances = job.data.distances[job.method.metric][np.ix_(is_clustered, is_clustered)]
    silhouette = compute_silhouette(distances, memberships[is_clustered] > 0)
    preposition_scores = np.full(len(memberships), np.nan)
    preposition_scores[is_clustered] = silhouette.preposition_scores
    return silhouette._replace(preposition_scores=preposition_scores)


def _compute_assignments(job: ClusteringJob, clustering: Clustering) -> Assignments:
    """Apply each softening of `job`, at each threshold, to the memberships of `clustering`."""
    data, settings, method, _ = job
    memberships = clustering.memberships
    scaled_memberships = memberships if clustering.scaled_memberships is None else clustering.scaled_memberships
    soft_thresholds = np.array(json.loads(settings.parameters).get("thresholds", DEFAULT_THRESHOLDS))
    threshold_settings: list[ThresholdSetting] = []
    batches = []
    for softening in _get_softenings(job, clustering):
        thresholds = np.array([HARD_SETTING.threshold]) if softening == HARD_SETTING.softening else soft_thresholds
        threshold_settings += [ThresholdSetting(softening, threshold) for threshold in thresholds.tolist()]
        weights = scaled_memberships if softening == "membership" else _harden_memberships(memberships)
        if softening in DISTANCE_SOFTENINGS and weights.any():  # If all rows are noise, there is no centroid.
            batches.append(DISTANCE_SOFTENINGS[softening](data.gram_coordinates, weights, method.metric, thresholds))
        else:
            batches.append(assign_by_membership(weights, thresholds))
    return Assignments(settings.prepositions, threshold_settings, np.concatenate(batches))


def _find_top_features(data: ClusteringInput, clustering: Clustering, metric: Metric) -> TopFeatures:
    """Return, for each cluster, the features in which its component or centroid most exceeds the mean."""
    if clustering.components is None:
        weights = compute_row_shares(clustering.memberships.T).astype(np.float32) @ data.centered_rows[metric]
    else:
        weights = clustering.components - clustering.components.mean(axis=0)
    # The lowest of the maxima of n column blocks is a lower bound for the n highest weights, which avoids a full sort.
    block_starts = np.linspace(0, weights.shape[1], min(MAX_TOP_FEATURES, weights.shape[1]), endpoint=False, dtype=int)
    lower_bounds = np.maximum(np.maximum.reduceat(weights, block_starts, axis=1).min(axis=1), MIN_TOP_FEATURE_WEIGHT)
    lower_bounds[~clustering.memberships.any(axis=0)] = np.inf
    cells = np.flatnonzero(weights >= lower_bounds[:, None])
    cells = cells[np.lexsort((-weights.take(cells), cells // weights.shape[1]))]
    clusters, features = np.divmod(cells, weights.shape[1])
    ranks = np.arange(len(cells)) - np.searchsorted(clusters, clusters)
    is_top = ranks < MAX_TOP_FEATURES
    return TopFeatures(
        cluster=clusters[is_top] + 1,
        rank=ranks[is_top] + 1,
        feature=[data.feature_names[index] for index in features[is_top].tolist()],
        weight=weights.take(cells[is_top]).astype(float),
    )
