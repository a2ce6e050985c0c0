"""Execution of a study: fit the runs that the store lacks, commit them periodically, and score all of its runs."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from prepdb.common.executor import Executor, start_numeric_processes, stream_parallel
from prepdb.corpus.selection import Selection, validate_single_language
from prepdb.features import resolve_feature_sets
from prepdb.runs.gold_standards import describe_caveats, read_gold_standards, select_gold_standards
from prepdb.runs.kinds import RunKind
from prepdb.runs.models import ClusteringRun, ClusteringSettings, Refits, RunContext, RunSettings
from prepdb.runs.repository import add_runs, find_runs
from prepdb.runs.scoring import ScoringRequest
from prepdb.runs.versions import assign_method_versions
from prepdb.storage import Connection, Store
from prepdb.studies.bootstrap import Bootstrap
from prepdb.studies.external_runs import describe_external_runs, fit_external_jobs
from prepdb.studies.fitting import ClusteringJob, fit_batch, group_jobs
from prepdb.studies.models import Study
from prepdb.studies.planner import find_row_gold_standard, plan_study, select_rows
from prepdb.studies.result import StudyResult, complete_study

COMMIT_INTERVAL_SECONDS = 3.0  # Finished runs are committed this often, so that a killed study can resume.


class _RunReference(NamedTuple):
    number: int
    settings: RunSettings


class _RunWriter:
    """Stores the runs of a study, and records which stored run each job has.

    Attributes
    ----------
    matches : dict
        The stored run for the settings of each job. That run can have another k and method version.
    new_runs : dict
        The runs that the store lacked when the study began, by number.
    uncommitted_runs : list
        The fitted runs of built-in methods that `write_runs` has yet to store.
    """

    def __init__(
        self, context: RunContext, jobs: Iterable[ClusteringJob], stored_runs: Mapping[RunSettings, int]
    ) -> None:
        self._context = context
        self._earlier_numbers = set(stored_runs.values())
        # A job without a k has the settings of its run's approach.
        runs_by_key = {
            key: _RunReference(number, settings)
            for settings, number in stored_runs.items()
            for key in (settings, settings.approach)
        }
        self.matches = {
            job.settings: runs_by_key[job.settings]
            for job in jobs
            if job.method.is_identified and job.settings in runs_by_key
        }
        self.new_runs: dict[int, ClusteringRun] = {}
        self.uncommitted_runs: list[ClusteringRun] = []

    def commit_runs(self, store: Store) -> None:
        if self.uncommitted_runs:
            with store.begin_write() as connection:
                self.write_runs(connection)

    def write_runs(self, connection: Connection) -> None:
        self._add_runs(connection, [run.settings for run in self.uncommitted_runs], self.uncommitted_runs)
        self.uncommitted_runs.clear()

    def write_external_runs(
        self, connection: Connection, jobs: Sequence[ClusteringJob], runs: Sequence[ClusteringRun]
    ) -> None:
        """Store `runs`, the results of `jobs`. A run that equals a stored one is not stored again."""
        if unidentified_names := {job.settings.method for job in jobs if not job.method.is_identified}:
            runs = assign_method_versions(connection, self._context, runs, unidentified_names)
        self._add_runs(connection, [job.settings for job in jobs], runs)

    def _add_runs(
        self, connection: Connection, job_settings: Sequence[ClusteringSettings], runs: Sequence[ClusteringRun]
    ) -> None:
        if not runs:
            return
        for settings, run, number in zip(job_settings, runs, add_runs(connection, self._context, runs), strict=True):
            self.matches[settings] = _RunReference(number, run.settings)
            if number not in self._earlier_numbers:
                self.new_runs[number] = run


def run_clustering(store: Store, select_corpora: Callable[[], Selection], settings: Mapping[str, Any]) -> StudyResult:
    """Run the study that `settings`, the arguments of `Database.cluster`, define."""
    from prepdb.studies.config import build_cluster_study  # It imports pydantic, which is slow to import.

    return run_study(store, select_corpora, build_cluster_study(settings))


def run_study_file(
    store: Store,
    select_corpora: Callable[[], Selection],
    study: str | os.PathLike[str],
    *,
    gold: str | Sequence[str] | None = None,
    cbow: bool = False,
) -> StudyResult:
    """Run the bundled study or the TOML file `study`. `read_study_file` describes `gold` and `cbow`."""
    from prepdb.studies.config import read_study_file  # It imports pydantic, which is slow to import.

    return run_study(store, select_corpora, read_study_file(study, gold=gold, cbow=cbow))


def run_study(store: Store, select_corpora: Callable[[], Selection], study: Study) -> StudyResult:
    """Run `study`. `select_corpora` is called here, so that its read shares the open database with the planning."""
    trains_vectors = any("cbow" in sweep.features for sweep in study.sweeps)
    with nullcontext() if trains_vectors else _keep_database_open(store):
        selection = select_corpora()
        with store.begin_read() as connection:
            validate_single_language(connection, selection)
            all_gold_standards = read_gold_standards(connection, selection)
            gold_standards, notes = select_gold_standards(all_gold_standards, study.gold_names, selection)
            sweeps = [
                replace(sweep, features="+".join(resolve_feature_sets(connection, sweep.features)))
                for sweep in study.sweeps
            ]
            row_gold = find_row_gold_standard(study, all_gold_standards)
            rows_by_features = {
                features: select_rows(connection, selection, study, gold=row_gold, feature_sets=features)
                for features in dict.fromkeys(sweep.features for sweep in sweeps)
            }
            context = _create_context(connection, selection, study.name, list(rows_by_features))
            stored_runs = find_runs(connection, context)
        plan = plan_study(store, selection, sweeps, rows_by_features)

    writer = _RunWriter(context, plan.jobs.values(), stored_runs)
    pending_jobs = [job for settings, job in plan.jobs.items() if settings not in writer.matches]
    # The user's methods are fitted before anything is stored, so that their failure leaves the store unchanged.
    external_jobs = [job for job in pending_jobs if job.method.is_external]
    external_runs = fit_external_jobs(external_jobs)
    built_in_jobs = [job for job in pending_jobs if not job.method.is_external]

    def refit_runs(run_numbers: list[int]) -> dict[int, Refits]:
        planned_settings = {writer.matches[settings].number: settings for settings in plan.jobs}
        refits = bootstrap.compute_refits([planned_settings[run_number] for run_number in run_numbers])
        return {run_number: refits[planned_settings[run_number]] for run_number in run_numbers}

    def store_remaining_runs(connection: Connection) -> ScoringRequest:
        writer.write_runs(connection)
        writer.write_external_runs(connection, external_jobs, external_runs)
        return ScoringRequest(
            context=context,
            settings_by_run=dict(writer.matches[settings] for settings in plan.jobs),
            new_runs=writer.new_runs,
            gold_standards=gold_standards,
            measures=study.measures,
            compute_refits=refit_runs,
            repeat_count=study.repeat_count,
        )

    notes += [*plan.notes, *describe_external_runs(external_runs)]
    notes += describe_caveats(gold_standards, rows_by_features[sweeps[0].features])
    has_many_fits = len(group_jobs(built_in_jobs)) >= store.limits.min_process_fits
    with start_numeric_processes() if has_many_fits else nullcontext() as executor:
        bootstrap = Bootstrap(store, selection, plan, study.repeat_count if gold_standards else 0, executor)
        if built_in_jobs:
            _fit_jobs(store, built_in_jobs, writer, bootstrap, executor)
        return complete_study(store, store_remaining_runs, notes)


@contextmanager
def _keep_database_open(store: Store) -> Iterator[None]:
    """Let the reads in the block share one DuckDB instance. It blocks other writers, so the block must be short."""
    store.hold_connection()
    try:
        yield
    finally:
        store.release_connection()


def _create_context(
    connection: Connection, selection: Selection, study_name: str, feature_sets: Sequence[str]
) -> RunContext:
    content_hashes = {features: selection.compute_content_hash(connection, features) for features in feature_sets}
    return RunContext(kind=RunKind.CLUSTERING, study=study_name, selection=selection, content_hashes=content_hashes)


def _fit_jobs(
    store: Store, jobs: Sequence[ClusteringJob], writer: _RunWriter, bootstrap: Bootstrap, executor: Executor | None
) -> None:
    """Fit `jobs`, and commit their runs periodically, or if a later job raises. The last runs stay in `writer`."""
    batches = group_jobs(jobs, executor)
    last_commit_time = time.monotonic()
    try:
        with stream_parallel("Clustering", fit_batch, [(batch,) for batch in batches], executor) as results:
            bootstrap.load_resamples(jobs)  # This uses a core that a single batch of maps would leave idle.
            for batch_number, runs in enumerate(results, 1):
                writer.uncommitted_runs.extend(runs)
                if batch_number < len(batches) and time.monotonic() - last_commit_time > COMMIT_INTERVAL_SECONDS:
                    writer.commit_runs(store)
                    last_commit_time = time.monotonic()
    except BaseException:
        writer.commit_runs(store)
        raise
