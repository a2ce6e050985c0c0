"""The entry points that score stored runs against gold standards.

Scoring has three phases: reading what is unscored, computing, and writing. Computing needs no connection, so a study
holds no lock on the store during that phase. Scores that the store already has are not computed again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import product

import polars as pl
import xxhash

from prepdb.common.executor import limit_blas_threads, stream_parallel
from prepdb.runs.assignments import load_runs
from prepdb.runs.best_scores import BestScore, build_best_score_rows, build_sampled_baseline_rows, find_best_score
from prepdb.runs.candidates import Candidates
from prepdb.runs.gold_standards import GoldStandard
from prepdb.runs.models import ClusteringRun, Refits, RunContext, RunSettings, SenseRun, StoredRun
from prepdb.runs.repository import mark_runs_requested
from prepdb.runs.rows import RowBuffer
from prepdb.runs.scores import RunGoldPair, add_score_rows, build_run_rows, find_unscored_pairs, write_scores
from prepdb.sql import get_statement
from prepdb.storage import Connection

SENSE_RUN_MEASURES = ("bcubed_f", "ambiguity_tau")


@dataclass(frozen=True, kw_only=True)
class ScoringRequest:
    """The runs that one command compares, and how to compare them.

    Attributes
    ----------
    settings_by_run : mapping
        The settings of each run, by run number.
    new_runs : mapping
        The runs that the command has fitted and added, by number. They need not be loaded from the store.
    measures : sequence of str
        The measures by which the best scores are selected.
    compute_refits : callable
        Receives the numbers of the runs that have a best score, and returns their refits by run number.
    repeat_count : int
        The study's setting `repeats`.
    """

    context: RunContext
    settings_by_run: Mapping[int, RunSettings]
    gold_standards: Sequence[GoldStandard]
    measures: Sequence[str]
    compute_refits: Callable[[list[int]], Mapping[int, Refits]]
    new_runs: Mapping[int, ClusteringRun] = field(default_factory=dict)
    repeat_count: int = 0

    @property
    def sweep_key(self) -> dict[str, str]:
        """The values of the columns `study` and `sweep`, which identify the best scores of this request."""
        # The hash is stored, so the hashed text must not change between releases.
        text = repr([sorted(self.settings_by_run), list(self.measures), self.repeat_count])
        return {"study": self.context.study, "sweep": xxhash.xxh3_64_hexdigest(text.encode())}


@dataclass(frozen=True, kw_only=True)
class _PendingWork:
    """`gold_standards` are those for which a score or the best scores are missing."""

    runs: list[StoredRun]
    gold_standards: list[GoldStandard]
    unscored_pairs: set[RunGoldPair]


@dataclass(frozen=True, kw_only=True)
class ScoringResult:
    request: ScoringRequest
    pending: _PendingWork
    scores: RowBuffer
    best_scores: pl.DataFrame
    sampled_baselines: pl.DataFrame


@contextmanager
def start_scoring(connection: Connection, request: ScoringRequest) -> Iterator[Callable[[], ScoringResult]]:
    """Start scoring on other threads, and yield a function that waits for the result.

    `connection` is needed only on entry, so it can commit and close meanwhile.
    """
    pending = _read_pending_work(connection, request)
    unscored_runs = {
        gold: [run for run in pending.runs if (run.number, gold.name) in pending.unscored_pairs]
        for gold in pending.gold_standards
    }
    tasks = [
        (runs, gold, {run.number for run in unscored_runs[gold]}, request.measures)
        for runs, gold in product(_group_by_approach(pending.runs), pending.gold_standards)
    ]
    with limit_blas_threads(), ExitStack() as stack:
        task_results = stack.enter_context(stream_parallel("Scoring", _score_approach, tasks))

        def wait_for_result() -> ScoringResult:
            scores = RowBuffer()
            for gold, runs in unscored_runs.items():
                if runs:
                    scores.merge_buffer(build_run_rows(runs, gold))
            best_scores = []
            for approach_scores, approach_best_scores in task_results:
                scores.merge_buffer(approach_scores)
                best_scores += approach_best_scores
            stack.close()  # This removes the progress bar before the next one starts.
            best_run_numbers = list(dict.fromkeys(best_score.run.number for best_score in best_scores))
            return ScoringResult(
                request=request,
                pending=pending,
                scores=scores,
                best_scores=build_best_score_rows(best_scores, request.compute_refits(best_run_numbers)),
                sampled_baselines=build_sampled_baseline_rows(pending.runs, best_scores),
            )

        yield wait_for_result


def score_sense_run(
    connection: Connection,
    context: RunContext,
    run_number: int,
    run: SenseRun,
    gold_standards: Sequence[GoldStandard],
    *,
    refits: Sequence[SenseRun] = (),
) -> pl.DataFrame:
    """Score a stored run of `classify` or `tag` in the caller's transaction, and return its rows of `headlines`.

    `refits` are fits on different samples of the occurrences. They determine `samples_low` and `samples_high`.
    """
    refits_by_run = {run_number: Refits(samples=[refit.assignments for refit in refits])}
    request = ScoringRequest(
        context=context,
        settings_by_run={run_number: run.settings},
        gold_standards=gold_standards,
        measures=SENSE_RUN_MEASURES,
        compute_refits=lambda _: refits_by_run,
    )
    with start_scoring(connection, request) as wait_for_result:
        return write_scoring_result(connection, wait_for_result())


def write_scoring_result(connection: Connection, result: ScoringResult) -> pl.DataFrame:
    """Store `result`, and return all rows of `headlines` for its request."""
    request, pending = result.request, result.pending
    context, sweep_key = request.context, request.sweep_key
    mark_runs_requested(connection, context.study, list(request.settings_by_run))
    write_scores(connection, pending.unscored_pairs, result.scores)
    connection.execute(
        get_statement("scores.delete_outdated_best_scores"),
        {
            **sweep_key,
            "gold_standards": [gold.name for gold in pending.gold_standards],
            "corpora": context.selection.names,
            "is_study_file": context.is_study_file,
        },
    )
    if not result.best_scores.is_empty():
        new_best_scores = result.best_scores.with_columns(
            pl.lit(value).alias(column) for column, value in sweep_key.items()
        )
        connection.execute(get_statement("scores.insert_baselines"), new_baselines=result.sampled_baselines)
        connection.execute(get_statement("scores.replace_best_scores"), new_best_scores=new_best_scores)
    gold_names = [gold.name for gold in request.gold_standards]
    return connection.fetch_frame(get_statement("scores.sweep_headlines"), {**sweep_key, "gold_standards": gold_names})


def _read_pending_work(connection: Connection, request: ScoringRequest) -> _PendingWork:
    unscored_pairs = find_unscored_pairs(connection, list(request.settings_by_run), request.gold_standards)
    stored_names = connection.fetch_column(get_statement("scores.sweep_gold_standards"), request.sweep_key)
    completed_names = set(stored_names) - {name for _, name in unscored_pairs}
    gold_standards = [gold for gold in request.gold_standards if gold.name not in completed_names]
    return _PendingWork(
        runs=_collect_runs(connection, request) if gold_standards else [],
        gold_standards=gold_standards,
        unscored_pairs=unscored_pairs,
    )


def _collect_runs(connection: Connection, request: ScoringRequest) -> list[StoredRun]:
    """Return the runs of `request`. Only those that are not in memory are loaded."""
    earlier_runs = {
        number: settings for number, settings in request.settings_by_run.items() if number not in request.new_runs
    }
    runs = {run.number: run for run in load_runs(connection, earlier_runs)}
    for number, run in request.new_runs.items():
        silhouette = run.silhouette.preposition_scores if run.silhouette else None
        runs[number] = StoredRun(
            number=number, settings=run.settings, assignments=run.assignments, silhouette=silhouette
        )
    return [runs[number] for number in request.settings_by_run]


def _group_by_approach(runs: Sequence[StoredRun]) -> list[list[StoredRun]]:
    """Split `runs` by softening, and group the results that differ only in k and grid."""
    groups = defaultdict(list)
    for run in runs:
        approach = run.settings.approach
        for softening in sorted({setting.softening for setting in run.assignments.threshold_settings}):
            groups[approach, softening].append(replace(run, assignments=run.assignments.select_softening(softening)))
    return list(groups.values())


def _score_approach(
    runs: Sequence[StoredRun], gold: GoldStandard, unscored_numbers: set[int], measures: Sequence[str]
) -> tuple[RowBuffer, list[BestScore]]:
    """Return the scores of those `runs` that are in `unscored_numbers`, and the best of all by each of `measures`."""
    candidates = Candidates([run.assignments for run in runs], gold)
    buffer = RowBuffer()
    add_score_rows(buffer, runs, candidates, unscored_numbers)
    return buffer, [best_score for name in measures if (best_score := find_best_score(runs, candidates, name))]
