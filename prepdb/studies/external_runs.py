"""Fitting of the jobs of the user's estimators and functions.

They run one after another on the calling thread, because their code may not be thread-safe.
"""

from collections.abc import Callable, Sequence

from prepdb.common.logging import logger
from prepdb.common.progress import track_progress
from prepdb.runs.models import ClusteringRun
from prepdb.studies.fitting import ClusteringJob, MethodError, fit_external_job

MAX_REPORTED_WARNINGS = 3


def fit_external_jobs(jobs: Sequence[ClusteringJob]) -> list[ClusteringRun]:
    """Fit `jobs`. Raise MethodError for the first that fails."""
    return _map_sequentially("Clustering", fit_external_job, jobs)


def refit_external_jobs(description: str, jobs: Sequence[ClusteringJob]) -> list[ClusteringRun | None]:
    """Fit `jobs`, with None for each that fails, as a method may on a resample in which a row has no counts."""

    def try_job(job: ClusteringJob) -> ClusteringRun | None:
        try:
            return fit_external_job(job)
        except MethodError:
            return None

    runs = _map_sequentially(description, try_job, jobs)
    if failed_names := [job.settings.method for job, run in zip(jobs, runs, strict=True) if run is None]:
        names = ", ".join(dict.fromkeys(failed_names))
        logger.info(f"{len(failed_names)} of {len(jobs)} refits failed and are excluded from the ranges of {names}.")
    return runs


def describe_external_runs(runs: Sequence[ClusteringRun]) -> list[str]:
    """Return notes on the warnings that the methods of `runs` have issued, and on runs that have only noise."""
    warning_notes = dict.fromkeys(
        f"{run.settings.method} warned: {message}" for run in runs for message in run.clustering.warnings
    )
    noise_notes = dict.fromkeys(
        f"{run.settings.method} labelled every preposition as noise on {run.settings.features}, so each is scored as "
        "a singleton. Check its distance parameters, such as metric and eps."
        for run in runs
        if not run.clustering.memberships.any()
    )
    return [*list(warning_notes)[:MAX_REPORTED_WARNINGS], *noise_notes]


def _map_sequentially[T](
    description: str, function: Callable[[ClusteringJob], T], jobs: Sequence[ClusteringJob]
) -> list[T]:
    if not jobs:
        return []
    from threadpoolctl import threadpool_limits

    results = []
    # With one thread for BLAS and OpenMP, rounding does not depend on the number of cores.
    with threadpool_limits(1), track_progress(description, len(jobs)) as advance_progress:
        for job in jobs:
            results.append(function(job))
            advance_progress(1)
    return results
