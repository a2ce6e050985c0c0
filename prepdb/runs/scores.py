"""The table `scores`: every measure at every threshold setting, with the deterministic baselines."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import polars as pl

from prepdb import evaluation
from prepdb.evaluation import MEASURES, Comparison
from prepdb.evaluation.arrays import FloatArray
from prepdb.runs.candidates import Candidates
from prepdb.runs.gold_standards import GoldStandard
from prepdb.runs.models import HARD_SETTING, StoredRun
from prepdb.runs.rows import IndexedColumn, RowBuffer
from prepdb.sql import get_statement
from prepdb.storage import Connection

type RunGoldPair = tuple[int, str]  # A pair has the number of a run and the name of a gold standard.
type BaselineScores = dict[tuple[str, str], float]  # A key has the names of a baseline and a measure.


def find_unscored_pairs(
    connection: Connection, run_numbers: list[int], gold_standards: Sequence[GoldStandard]
) -> set[RunGoldPair]:
    """Return the pairs that lack at least one of MEASURES, such as a measure that a later release has added."""
    parameters = {"runs": run_numbers, "measures": list(MEASURES)}
    scored_pairs = connection.fetch_rows(get_statement("scores.fully_scored_pairs"), parameters)
    return {(run_number, gold.name) for run_number in run_numbers for gold in gold_standards}.difference(scored_pairs)


def add_score_rows(
    buffer: RowBuffer, runs: Sequence[StoredRun], candidates: Candidates, run_numbers: Collection[int]
) -> None:
    """Add each measure of `candidates`, which are the clusterings of `runs`, for the runs in `run_numbers`."""
    keys = [(run.number, *setting) for run in runs for setting in run.assignments.threshold_settings]
    selected_keys = [index for index, (run_number, *_) in enumerate(keys) if run_number in run_numbers]
    if selected_keys:
        scores = {name: candidates.compute_scores(name)[selected_keys] for name in MEASURES}
        _add_scores(buffer, candidates.gold, [keys[index] for index in selected_keys], scores)


def build_run_rows(runs: Sequence[StoredRun], gold: GoldStandard) -> RowBuffer:
    """Return the rows that do not depend on a threshold: the scored prepositions, baselines and outlier tests."""
    buffer = RowBuffer()
    run_numbers = np.array([run.number for run in runs])
    buffer.add_rows(
        "scorings",
        run=run_numbers,
        gold=gold.name,
        prepositions=[gold.prepositions] * len(runs),
        left_out=[gold.find_unclustered_prepositions(run.settings.prepositions) for run in runs],
        missing=[gold.missing_prepositions] * len(runs),
    )
    baseline_scores = _compute_baseline_scores(gold)
    baseline_names, measure_names = zip(*baseline_scores, strict=True)
    baseline_indices = np.tile(np.arange(len(baseline_scores)), len(runs))
    buffer.add_rows(
        "internal.baseline_scores",
        run=run_numbers.repeat(len(baseline_scores)),
        gold=gold.name,
        baseline=IndexedColumn(baseline_names, baseline_indices),
        measure=IndexedColumn(measure_names, baseline_indices),
        value=np.array(list(baseline_scores.values()))[baseline_indices],
    )
    hard_runs = [
        run
        for run in runs
        if HARD_SETTING in run.assignments.threshold_settings
        and not set(run.settings.prepositions).isdisjoint(gold.prepositions)
    ]
    if hard_runs:
        _add_outlier_tests(buffer, hard_runs, gold)
    return buffer


def write_scores(connection: Connection, pairs: set[RunGoldPair], buffer: RowBuffer) -> None:
    """Replace the stored scores of `pairs` with `buffer`, including any that a concurrent command has written."""
    if pairs:
        pair_frame = pl.DataFrame(list(pairs), ["run", "gold"], orient="row")
        connection.execute(get_statement("scores.delete_scores"), pairs=pair_frame)
        buffer.write_tables(connection)


def _add_scores(
    buffer: RowBuffer, gold: GoldStandard, keys: Sequence[tuple[int, str, float]], scores: Mapping[str, FloatArray]
) -> None:
    """Add `scores`, by measure. They have a value for each of `keys`, which are a run, a softening and a threshold."""
    run_numbers, softenings, thresholds = zip(*keys, strict=True)
    key_indices, measure_indices = np.divmod(np.arange(len(keys) * len(scores)), len(scores))
    buffer.add_rows(
        "scores",
        run=np.array(run_numbers)[key_indices],
        softening=IndexedColumn(softenings, key_indices),
        threshold=np.array(thresholds)[key_indices],
        gold=gold.name,
        measure=IndexedColumn(tuple(scores), measure_indices),
        value=np.column_stack(list(scores.values())).ravel(),
    )


def _compute_baseline_scores(gold: GoldStandard) -> BaselineScores:
    """Score the deterministic baselines. One that has several clusterings gets the highest of their scores."""
    assignments_by_baseline = {
        "one_cluster": evaluation.build_single_cluster(len(gold.prepositions)),
        "frequency": evaluation.build_frequency_clustering(gold.frequencies),
        "frequency_tuned": evaluation.build_frequency_clusterings(gold.frequencies),
    }
    scores = {}
    for baseline, assignments in assignments_by_baseline.items():
        comparison = Comparison(assignments, gold.classes, frequencies=gold.frequencies)
        for name, measure in MEASURES.items():
            if not measure.is_polysemy_measure and (measure.is_selection_criterion or baseline != "frequency_tuned"):
                scores[baseline, name] = float(np.max(measure.compute_scores(comparison)))
    class_counts = evaluation.count_memberships(gold.classes)
    scores["frequency", "ambiguity_tau"] = float(evaluation.compute_tau_b(gold.frequencies, class_counts))
    return scores


def _add_outlier_tests(buffer: RowBuffer, runs: Sequence[StoredRun], gold: GoldStandard) -> None:
    """Add the 2013 paper's singleton and silhouette tests, on the prepositions that each run shares with `gold`."""
    class_counts = evaluation.count_memberships(gold.classes)
    silhouettes = np.full((len(runs), len(class_counts)), np.nan)
    for run, silhouette in zip(runs, silhouettes, strict=True):
        prepositions = run.settings.prepositions
        is_clustered = gold.reindex_values(prepositions, np.ones(len(prepositions), bool), fill_value=False)
        hard_assignments = run.assignments.values[run.assignments.threshold_settings.index(HARD_SETTING)]
        singleton_clusters = hard_assignments[:, hard_assignments.sum(axis=0) == 1]
        is_singleton = gold.reindex_values(prepositions, singleton_clusters.any(axis=1), fill_value=False)
        test_result = evaluation.run_singleton_test(is_singleton[is_clustered], class_counts[is_clustered] > 1)
        buffer.add_rows("singleton_tests", run=run.number, gold=gold.name, **test_result._asdict())
        if run.silhouette is not None:
            silhouette[:] = gold.reindex_values(prepositions, run.silhouette, fill_value=np.nan)
    taus = evaluation.compute_tau_b(silhouettes.round(12), class_counts)
    _add_scores(buffer, gold, [(run.number, *HARD_SETTING) for run in runs], {"silhouette_tau": taus})
