"""The data of the view `headlines`: each approach's best score, with cross-validation, baselines and intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from prepdb import evaluation
from prepdb.common.executor import map_parallel
from prepdb.evaluation import MEASURES
from prepdb.evaluation.arrays import BoolArray, concatenate_batches
from prepdb.evaluation.baselines import ShuffleTestResult
from prepdb.evaluation.cross_validation import find_best_index
from prepdb.runs.assignments import align_assignments
from prepdb.runs.candidates import Candidates
from prepdb.runs.gold_standards import GoldStandard
from prepdb.runs.models import Assignments, Refits, StoredRun, ThresholdSetting
from prepdb.runs.rows import RowBuffer


@dataclass(frozen=True, eq=False, kw_only=True)
class BestScore:
    """The best of an approach's `candidate_count` clusterings, by one measure on one gold standard."""

    run: StoredRun
    threshold_setting: ThresholdSetting
    gold: GoldStandard
    measure: str
    value: float
    candidate_count: int
    cross_validated_value: float
    shuffle_test: ShuffleTestResult

    @property
    def key_columns(self) -> dict[str, Any]:
        """The columns that identify it in `internal.best_scores` and `internal.baseline_scores`."""
        return {
            "run": self.run.number,
            **self.threshold_setting._asdict(),
            "gold": self.gold.name,
            "measure": self.measure,
        }


def find_best_score(runs: Sequence[StoredRun], candidates: Candidates, measure_name: str) -> BestScore | None:
    """Return the best of `candidates`, which are the clusterings of `runs`.

    The result is None if the measure is undefined for all, as τ is for hard clusterings.
    """
    scores = candidates.compute_scores(measure_name)
    if np.isnan(scores).all():
        return None
    measure, gold = MEASURES[measure_name], candidates.gold
    best_index = find_best_index(scores)
    keys = [(run, index) for run in runs for index in range(len(run.assignments.threshold_settings))]
    best_run, setting_index = keys[best_index]
    best_assignments = _align_for_measure(best_run.assignments, gold, measure_name)[setting_index]
    is_tuned = len(scores) > 1
    return BestScore(
        run=best_run,
        threshold_setting=best_run.assignments.threshold_settings[setting_index],
        gold=gold,
        measure=measure_name,
        value=float(scores[best_index]),
        candidate_count=len(scores),
        cross_validated_value=(
            evaluation.cross_validate(measure, candidates.get_batches(measure_name), gold.classes)
            if is_tuned
            else np.nan
        ),
        shuffle_test=evaluation.run_shuffle_test(measure, best_assignments, gold.classes, gold.frequencies),
    )


def build_best_score_rows(best_scores: Sequence[BestScore], refits_by_run: Mapping[int, Refits]) -> pl.DataFrame:
    """Return the rows for `internal.best_scores`, without the columns `study` and `sweep`."""
    buffer = RowBuffer()
    for best_score in best_scores:
        refits = refits_by_run[best_score.run.number]
        seeds_low, seeds_high = _compute_score_range(best_score, refits.seeds)
        samples_low, samples_high = _compute_score_range(best_score, refits.samples)
        buffer.add_rows(
            "internal.best_scores",
            **best_score.key_columns,
            value=best_score.value,
            candidates=best_score.candidate_count,
            cross_validated=best_score.cross_validated_value,
            repeats=max(len(refits.seeds), len(refits.samples)),
            seeds_low=seeds_low,
            seeds_high=seeds_high,
            samples_low=samples_low,
            samples_high=samples_high,
        )
    return buffer.build_frame("internal.best_scores")


def build_sampled_baseline_rows(runs: Sequence[StoredRun], best_scores: Sequence[BestScore]) -> pl.DataFrame:
    """Return the rows for `internal.baseline_scores` of the shuffled and the random baselines.

    For B-Cubed, the random baselines are computed for all `runs`, as in the 2016 paper. For the remaining measures
    they are computed only for the runs of `best_scores`.
    """
    buffer = RowBuffer()
    for best_score in best_scores:
        buffer.add_rows(
            "internal.baseline_scores",
            **best_score.key_columns,
            baseline="shuffled",
            value=best_score.shuffle_test.mean,
            p_value=best_score.shuffle_test.p_value,
        )
    targets = dict.fromkeys(
        (run, best_score.gold, best_score.measure)
        for best_score in best_scores
        for run in (runs if best_score.measure == "bcubed_f" else [best_score.run])
    )
    tasks = list(dict.fromkeys((gold, measure, run.settings.k) for run, gold, measure in targets))
    scores_by_task = dict(zip(tasks, map_parallel("Drawing baselines", _score_random_baselines, tasks), strict=True))
    for run, gold, measure in targets:
        for baseline, value in scores_by_task[gold, measure, run.settings.k].items():
            buffer.add_rows(
                "internal.baseline_scores",
                run=run.number,
                gold=gold.name,
                baseline=baseline,
                measure=measure,
                value=value,
            )
    return buffer.build_frame("internal.baseline_scores")


def _compute_score_range(best_score: BestScore, refits: Sequence[Assignments]) -> tuple[float, float]:
    """Return the lowest and highest score of `refits` at the threshold setting of `best_score`, or NaN for both."""
    if not refits:
        return np.nan, np.nan
    gold, setting = best_score.gold, best_score.threshold_setting
    batch = concatenate_batches(
        [
            _align_for_measure(refit, gold, best_score.measure)[refit.threshold_settings.index(setting), None]
            for refit in refits
        ]
    )
    scores = MEASURES[best_score.measure](batch, gold.classes)
    return float(np.fmin.reduce(scores)), float(np.fmax.reduce(scores))


def _align_for_measure(assignments: Assignments, gold: GoldStandard, measure_name: str) -> BoolArray:
    return align_assignments(assignments, gold, for_polysemy=MEASURES[measure_name].is_polysemy_measure)


def _score_random_baselines(gold: GoldStandard, measure_name: str, cluster_count: int) -> dict[str, float]:
    """Return the 2016 paper's two random baselines, as means over the draws for which the measure is defined."""
    draws_by_baseline = {
        "random_hard": evaluation.sample_hard_clusterings(len(gold.prepositions), cluster_count),
        "random_soft": evaluation.sample_soft_clusterings(gold.classes, cluster_count),
    }
    mean_scores = {}
    for baseline, draws in draws_by_baseline.items():
        scores = MEASURES[measure_name](draws, gold.classes)
        if not np.isnan(scores).all():
            mean_scores[baseline] = float(np.nanmean(scores))
    return mean_scores
