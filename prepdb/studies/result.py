"""The result of a study, and the scoring and write-back that produce it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, override

import polars as pl

from prepdb.common.display import Displayable, Summary
from prepdb.figures.collection import Plottable
from prepdb.runs.repository import describe_clusters, describe_runs
from prepdb.runs.scoring import ScoringRequest, start_scoring, write_scoring_result
from prepdb.storage import Connection, Store

if TYPE_CHECKING:
    from prepdb.figures.figure import Figure

_SUMMARY_COLUMNS = (
    *("run", "method", "softening", "k", "gold", "measure"),
    *("value", "cross_validated", "strongest_baseline", "features", "threshold"),
)


@dataclass(frozen=True, repr=False)
class StudyResult(Displayable, Plottable):
    """The result of `Database.cluster`, `Database.study` and `Database.add_clustering`.

    Attributes:
        study: The name of the study.
        runs: Its rows of the view `runs`.
        added: The number of those runs that this call has added to the store.
        headlines: Its rows of the view `headlines`.
        notes: Messages about what was excluded or not scored.
        clusters: If the study has a single run, the members and top features of its clusters.
    """

    study: str
    runs: pl.DataFrame
    added: int
    headlines: pl.DataFrame
    notes: list[str]
    clusters: pl.DataFrame | None
    _store: Store = field(compare=False)

    @override
    def _build_figures(self) -> list[Figure]:
        from prepdb.runs.figures import load_study_figures

        with self._store.begin_read() as connection:
            return load_study_figures(connection, self.study, self.runs, self.headlines)

    @override
    def _build_summary(self) -> Summary:
        tables = {"headlines": self.headlines.select(_SUMMARY_COLUMNS)}
        if self.clusters is not None:
            tables["clusters"] = self.clusters
        if self.notes:
            tables["notes"] = pl.DataFrame({"note": list(map(str, self.notes))})
        return Summary(describe_study_runs(self), tables)


def describe_study_runs(result: StudyResult) -> str:
    """Return a sentence with the study's name and the numbers of its runs."""
    numbers = result.runs["run"]
    runs = f"run {numbers[0]}" if len(numbers) == 1 else f"{len(numbers)} runs from {numbers[0]} to {numbers[-1]}"
    return f"{result.study}: {runs}, {result.added} new."


def complete_study(store: Store, store_runs: Callable[[Connection], ScoringRequest], notes: list[str]) -> StudyResult:
    """Call `store_runs` in a transaction, score the runs of the request that it returns, and store the scores."""
    with ExitStack() as stack:
        with store.begin_write() as connection:
            request = store_runs(connection)
            # The scores are computed while DuckDB commits and checkpoints.
            wait_for_result = stack.enter_context(start_scoring(connection, request))
        scoring_result = wait_for_result()
    run_numbers = list(request.settings_by_run)
    with store.begin_write() as connection:
        return StudyResult(
            study=request.context.study,
            headlines=write_scoring_result(connection, scoring_result),
            runs=describe_runs(connection, run_numbers),
            added=len(request.new_runs),
            notes=notes,
            clusters=describe_clusters(connection, run_numbers[0]) if len(run_numbers) == 1 else None,
            _store=store,
        )
