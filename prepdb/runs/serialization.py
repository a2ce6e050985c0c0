"""Conversion of runs to the rows of the result tables, in which clusters are numbered from 1."""

from typing import TYPE_CHECKING, Any

import numpy as np

from prepdb.common.version import __version__
from prepdb.corpus.feature_sets import OCCURRENCE_FEATURES
from prepdb.runs.models import HARD_SETTING, Assignments, ClusteringRun, RunContext, RunSettings, SenseRun
from prepdb.runs.rows import IndexedColumn, RowBuffer

if TYPE_CHECKING:
    from prepdb.evaluation.arrays import FloatArray


def serialize_clustering_run(buffer: RowBuffer, context: RunContext, run_number: int, run: ClusteringRun) -> None:
    """Add all rows of `run` to `buffer`."""
    settings, clustering, silhouette = run.settings, run.clustering, run.silhouette
    buffer.add_rows(
        "internal.run_records",
        **_build_record(context, run_number, settings, settings.features),
        weighting=settings.weighting,
        top=settings.top,
        grid=settings.grid,
        objective=clustering.objective,
        converged=clustering.converged,
    )
    row_count, cluster_count = clustering.memberships.shape
    x, y = np.full((2, cluster_count), np.nan) if clustering.positions is None else clustering.positions.T
    buffer.add_rows(
        "clusters",
        **_build_cluster_columns(run_number, clustering.memberships),
        x=x,
        y=y,
        silhouette=silhouette.cluster_scores if silhouette else np.full(cluster_count, np.nan),
    )
    buffer.add_rows(
        "preposition_scores",
        **_build_preposition_columns(run_number, settings, clustering.memberships),
        silhouette=silhouette.preposition_scores if silhouette else np.full(row_count, np.nan),
    )
    if silhouette:
        buffer.add_rows(
            "scores", run=run_number, **HARD_SETTING._asdict(), measure="silhouette", value=silhouette.mean_score
        )
    if run.top_features and run.top_features.feature:
        buffer.add_rows("cluster_features", run=run_number, **run.top_features._asdict())
    _add_memberships(buffer, run_number, settings, clustering.memberships)
    _add_assignments(buffer, run_number, run.assignments)


def serialize_sense_run(buffer: RowBuffer, context: RunContext, run_number: int, run: SenseRun) -> None:
    """Add the rows of `run` that all kinds of run have to `buffer`. Its classes are stored as clusters."""
    buffer.add_rows(
        "internal.run_records",
        **_build_record(context, run_number, run.settings, OCCURRENCE_FEATURES),
        objective=run.objective,
        converged=True,
    )
    buffer.add_rows("clusters", **_build_cluster_columns(run_number, run.memberships))
    buffer.add_rows(
        "preposition_scores",
        **_build_preposition_columns(run_number, run.settings, run.memberships),
        polysemy=run.polysemy,
    )
    _add_memberships(buffer, run_number, run.settings, run.memberships)
    _add_assignments(buffer, run_number, run.assignments)


def _build_record(context: RunContext, run_number: int, settings: RunSettings, features: str) -> dict[str, Any]:
    """Return the columns of `internal.run_records` that all kinds of run set."""
    return {
        "run": run_number,
        "kind": context.kind.value,
        "study": context.study,
        "corpora": [context.selection.names],
        "features": features,
        "content": context.content_hashes[features],
        "method": settings.method,
        "method_version": settings.method_version,
        "k": settings.k,
        "seed": settings.seed,
        "parameters": settings.parameters,
        "prepositions": [list(settings.prepositions)],
        "version": __version__,
        # `mark_runs_requested` sets the final values of these two.
        "requested_by_cluster": False,
        "recency": 0,
    }


def _build_cluster_columns(run_number: int, memberships: FloatArray) -> dict[str, Any]:
    cluster_count = memberships.shape[1]
    labels = memberships[memberships.any(axis=1)].argmax(axis=1)
    return {
        "run": run_number,
        "cluster": np.arange(1, cluster_count + 1),
        "size": np.bincount(labels, minlength=cluster_count),
    }


def _build_preposition_columns(run_number: int, settings: RunSettings, memberships: FloatArray) -> dict[str, Any]:
    return {
        "run": run_number,
        "preposition": list(settings.prepositions),
        "cluster": np.where(memberships.any(axis=1), memberships.argmax(axis=1) + 1, np.nan),
    }


def _add_memberships(buffer: RowBuffer, run_number: int, settings: RunSettings, memberships: FloatArray) -> None:
    row_indices, cluster_indices = np.nonzero(memberships)
    buffer.add_rows(
        "memberships",
        run=run_number,
        preposition=IndexedColumn(settings.prepositions, row_indices),
        cluster=cluster_indices + 1,
        weight=memberships[row_indices, cluster_indices],
    )


def _add_assignments(buffer: RowBuffer, run_number: int, assignments: Assignments) -> None:
    softenings, threshold_values = zip(*assignments.threshold_settings, strict=True)
    thresholds = np.array(threshold_values)
    buffer.add_rows("cuts", run=run_number, softening=list(softenings), threshold=thresholds)
    # This is several times as fast as np.nonzero on three dimensions.
    cells = np.flatnonzero(assignments.values)
    setting_indices, row_indices, cluster_indices = np.unravel_index(cells, assignments.values.shape)
    buffer.add_rows(
        "assignments",
        run=run_number,
        softening=IndexedColumn(softenings, setting_indices),
        threshold=thresholds[setting_indices],
        preposition=IndexedColumn(assignments.prepositions, row_indices),
        cluster=cluster_indices + 1,
    )
