"""Refits of a run's settings with different seeds and on bootstrap resamples of the counts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import polars as pl

from prepdb.common.executor import Executor, map_parallel
from prepdb.corpus.selection import Selection
from prepdb.features import WEIGHTINGS, Matrix
from prepdb.runs.models import Assignments, ClusteringSettings, Refits
from prepdb.sql import get_statement
from prepdb.storage import Connection, Store
from prepdb.studies.external_runs import refit_external_jobs
from prepdb.studies.fitting import ClusteringInput, ClusteringJob, group_jobs, refit_batch
from prepdb.studies.planner import StudyPlan

_SEPARATE_FEATURE_BUCKETS = 2**30  # With this many hash buckets, almost every feature has a separate one.
_SMOOTHING_EXPONENT = 0.75


class Bootstrap:
    """Refits the jobs of `plan` with `repeat_count` different seeds and on `repeat_count` resamples."""

    def __init__(
        self, store: Store, selection: Selection, plan: StudyPlan, repeat_count: int, executor: Executor | None
    ) -> None:
        self._store = store
        self._selection = selection
        self._plan = plan
        self._executor = executor
        self._repeat_count = repeat_count
        self._resamples: dict[tuple[ClusteringInput, int], list[Matrix]] = {}

    def load_resamples(self, jobs: Sequence[ClusteringJob]) -> None:
        """Resample each input of `jobs` with the seed of its first job, unless that has been done."""
        first_jobs = [group[0] for group in _group_by_input(jobs)]
        missing_jobs = [job for job in first_jobs if (job.data, job.settings.seed) not in self._resamples]
        if not (missing_jobs and self._repeat_count):
            return
        with self._store.begin_read() as connection:
            for data, settings, *_ in missing_jobs:
                self._resamples[data, settings.seed] = _resample_matrix(
                    connection, self._selection, self._plan.source_matrices[data], settings, self._repeat_count
                )

    def compute_refits(self, run_settings: Sequence[ClusteringSettings]) -> dict[ClusteringSettings, Refits]:
        if not self._repeat_count:
            return dict.fromkeys(run_settings, Refits())
        jobs = [self._plan.jobs[settings] for settings in run_settings]
        self.load_resamples(jobs)
        refits: dict[ClusteringSettings, Refits] = {}
        for group in _group_by_input(jobs):
            resamples = self._resamples[group[0].data, group[0].settings.seed]
            refits |= _refit_group(group, resamples, self._repeat_count, self._executor)
        return refits


def _group_by_input(jobs: Sequence[ClusteringJob]) -> list[list[ClusteringJob]]:
    groups = defaultdict(list)
    for job in jobs:
        groups[job.data].append(job)
    return list(groups.values())


def _refit_group(
    group: Sequence[ClusteringJob], resamples: list[Matrix], repeat_count: int, executor: Executor | None
) -> dict[ClusteringSettings, Refits]:
    """Refit the jobs in `group`, which all have the same input. A refit that fails is omitted."""
    if any(job.method.requires_nonnegative for job in group):
        resamples = [resample.nonnegative() for resample in resamples]
    resampled_inputs = [ClusteringInput(resample.to_numpy()) for resample in resamples if len(resample.cells)]
    jobs = []
    for job in group:
        seeds = range(job.settings.seed + 1, job.settings.seed + 1 + repeat_count)
        jobs += [job._replace(settings=replace(job.settings, seed=seed)) for seed in seeds]
        jobs += [job._replace(data=resampled_input) for resampled_input in resampled_inputs]
    assignments = iter(_fit_assignments(f"Repeating on {group[0].settings.features}", jobs, executor))
    return {
        job.settings: Refits(
            seeds=list(filter(None, islice(assignments, repeat_count))),
            samples=list(filter(None, islice(assignments, len(resampled_inputs)))),
        )
        for job in group
    }


def _fit_assignments(
    description: str, jobs: Sequence[ClusteringJob], executor: Executor | None
) -> list[Assignments | None]:
    """Return the assignments of each of `jobs`, or None where a method of the user's fails."""
    # Jobs with the same method and input are made adjacent, so that they share a batch.
    indices_by_input = defaultdict(list)
    for index, job in enumerate(jobs):
        if not job.method.is_external:
            indices_by_input[job.method, job.data].append(index)
    built_in_indices = list(chain.from_iterable(indices_by_input.values()))
    tasks = [(batch,) for batch in group_jobs([jobs[index] for index in built_in_indices], executor)]
    results = chain.from_iterable(map_parallel(description, refit_batch, tasks, executor))
    built_in_results = dict(zip(built_in_indices, results, strict=True))
    external_runs = refit_external_jobs(description, [job for job in jobs if job.method.is_external])
    external_results = (run.assignments if run else None for run in external_runs)
    return [
        next(external_results) if job.method.is_external else built_in_results[index] for index, job in enumerate(jobs)
    ]


def _resample_matrix(
    connection: Connection, selection: Selection, matrix: Matrix, settings: ClusteringSettings, sample_count: int
) -> list[Matrix]:
    """Return Poisson bootstrap resamples of the counts behind `matrix`, each with recomputed weights.

    The result is empty if one of the feature sets has no stored counts.
    """
    if not settings.weighting:
        return []
    relations = settings.features.split("+")
    matrix_rows = pl.DataFrame({"preposition": settings.prepositions}).with_row_index("row_index")
    matrix_columns = pl.DataFrame({"feature": matrix.labels}).with_row_index("column_index")
    # Smoothing requires the total of each feature outside the matrix. The remaining weightings require only their sum.
    bucket_count = _SEPARATE_FEATURE_BUCKETS if settings.weighting == "smoothed-ppmi" else 1
    weight_statement = get_statement("studies.weight_resamples").format(weight=WEIGHTINGS[settings.weighting])
    rng = np.random.default_rng(settings.seed)
    relation_cells = []
    for relation in relations:
        prefix = f"{relation}:" if len(relations) > 1 else ""
        relation_columns = matrix_columns.filter(pl.col("feature").str.starts_with(prefix))
        counts = connection.fetch_frame(
            get_statement("studies.matrix_counts"),
            {"corpora": selection.names, "relation": relation, "bucket_count": bucket_count},
            matrix_rows=matrix_rows,
            matrix_columns=relation_columns.with_columns(pl.col("feature").str.strip_prefix(prefix)),
        )
        if counts.is_empty():
            return []
        counts = counts.with_columns(column_code=pl.col("column").rank("dense"))
        resampled_cells = pl.concat(
            _draw_resample(counts, rng).with_columns(sample_index=sample_index) for sample_index in range(sample_count)
        )
        relation_cells.append(
            connection.fetch_frame(
                weight_statement, {"smoothing": _SMOOTHING_EXPONENT}, resampled_cells=resampled_cells
            )
        )
    cells = pl.concat(relation_cells)
    return [
        replace(matrix, prepositions=list(settings.prepositions), cells=cells.filter(sample_index=sample_index))
        for sample_index in range(sample_count)
    ]


def _draw_resample(counts: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Redraw `counts`, the result of `studies.matrix_counts`. Return the matrix's nonzero cells with their totals."""
    rows, columns, column_codes = (counts[name].to_numpy() for name in ("row", "column", "column_code"))
    sample = rng.poisson(counts["count"].to_numpy())
    row_totals, column_totals = np.bincount(rows + 1, sample), np.bincount(column_codes, sample)
    cells = np.flatnonzero((sample > 0) & (rows >= 0) & (columns >= 0))
    return pl.DataFrame(
        {
            "row": rows[cells],
            "column": columns[cells],
            "count": sample[cells],
            "preposition_total": row_totals[rows[cells] + 1],
            "feature_total": column_totals[column_codes[cells]],
        }
    ).with_columns(total=row_totals.sum(), smoothed_total=(column_totals**_SMOOTHING_EXPONENT).sum())
