"""The criteria by which docs/papers.md decides whether each finding holds.

The functions receive the fitted runs of a study, and yield the description and the truth value of each finding.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from prepdb import evaluation
from prepdb.clustering import DEFAULT_THRESHOLDS
from prepdb.evaluation import MEASURES
from prepdb.evaluation.cross_validation import find_best_index
from prepdb.runs.assignments import align_assignments

PAPER_BEST_K = range(15, 20)
SOFT_APPROACHES = {
    "prep-based k-means": ("kmeans", "preposition"),
    "prob-based k-means": ("kmeans", "probability"),
    "c-means": ("cmeans", "membership"),
    "LSC": ("lsc", "membership"),
    "NMF": ("nmf", "membership"),
}
SECOND_ORDER_FEATURES = ("adjectives-2nd", "adverbs-2nd")
GOVERNOR_FEATURES = ("nouns-gov", "verbs-gov")
PAPER_FEATURES = ("nouns-dep", "window", *GOVERNOR_FEATURES, *SECOND_ORDER_FEATURES)


class BestSetting(NamedTuple):
    """The threshold setting of one run that has the highest B-Cubed F."""

    f: float
    k: int
    assignments: np.ndarray


def is_required(settings):
    """Return whether any criterion reads the run with `settings`."""
    return settings.features == "nouns-dep" or (settings.features in PAPER_FEATURES and settings.k in PAPER_BEST_K)


def check_polysemy_findings(runs, gold):
    class_counts = gold.classes.sum(axis=1)
    singleton_tests, silhouette_taus = [], []
    for run in runs:
        [hard] = align_softening(run, "hard", gold)
        is_clustered = np.isin(gold.prepositions, run.settings.prepositions)
        is_singleton = hard[:, hard.sum(axis=0) == 1].any(axis=1)
        if 14 <= run.settings.k <= 26:
            test = evaluation.run_singleton_test(is_singleton[is_clustered], class_counts[is_clustered] > 1)
            singleton_tests.append(test.polysemous > test.expected)
        silhouette = gold.reindex_values(
            run.settings.prepositions, run.silhouette.preposition_scores, fill_value=np.nan
        )
        silhouette_taus.append(evaluation.compute_tau_b(silhouette.round(12), class_counts))
    yield "Singletons are polysemous above chance on most maps with k = 14..26", np.mean(singleton_tests) > 0.5
    yield "Silhouette has τ ≤ −0.3 with ambiguity on some map", np.nanmin(silhouette_taus) <= -0.3

    is_line = [run.settings.grid.endswith("x1") and 10 <= run.settings.k <= 30 for run in runs]
    is_plotted = np.isin(DEFAULT_THRESHOLDS, [0.6, 0.7, 0.8, 0.9])
    for softening in ("centroid", "preposition"):
        batches = [align_softening(run, softening, gold)[is_plotted] for run in runs]
        best_k = {
            name: runs[
                find_best_index(np.array([MEASURES[name](batch[1], gold.classes) for batch in batches]))
            ].settings.k
            for name in ("fuzzy_v", "fuzzy_v_coverage")
        }
        taus = np.array([MEASURES["ambiguity_tau"](batch, gold.classes) for batch in batches])[is_line]
        yield f"{softening}: fuzzy V at t = 0.7 is best for k = 8..16", 8 <= best_k["fuzzy_v"] <= 16
        yield f"{softening}: with coverage, it is best for k = 20..29", 20 <= best_k["fuzzy_v_coverage"] <= 29
        yield f"{softening}: membership rate reaches τ ≥ 0.4 with ambiguity", np.nanmax(taus) >= 0.4
        yield f"{softening}: the mean τ is highest at t = 0.9", np.nanmean(taus, axis=0).argmax() == 3


def check_classification_findings(runs, gold, soft_baselines):
    """`soft_baselines` maps each k to the F of the soft random baseline."""
    sweeps = defaultdict(list)
    for run in runs:
        for softening in {setting.softening for setting in run.assignments.threshold_settings}:
            batch = align_softening(run, softening, gold)
            scores = evaluation.compute_bcubed_f(batch, gold.classes)
            index = find_best_index(scores)
            key = run.settings.features, run.settings.method, softening
            sweeps[key].append(BestSetting(scores[index], run.settings.k, batch[index]))
    soft_sweeps = {name: sweeps["nouns-dep", *approach] for name, approach in SOFT_APPROACHES.items()}
    hard_sweep = sweeps["nouns-dep", "kmeans", "hard"]
    best = {name: find_best_setting(sweep) for name, sweep in soft_sweeps.items()}

    for name, sweep in soft_sweeps.items():
        is_above_baseline = [setting.f > soft_baselines[setting.k] for setting in sweep]
        yield f"{name}: its best F is above that of hard k-means", best[name].f > find_best_setting(hard_sweep).f
        yield f"{name}: it is above the soft baseline for most k", np.mean(is_above_baseline) > 0.5
        yield f"{name}: its best k is 15..19", best[name].k in PAPER_BEST_K
    yield (
        "Hard k-means is below the soft baseline for some k",
        any(setting.f < soft_baselines[setting.k] for setting in hard_sweep),
    )
    yield "NMF has the highest F", best["NMF"].f == max(setting.f for setting in best.values())

    scores = {
        features: max(setting.f for setting in sweeps[features, "nmf", "membership"] if setting.k in PAPER_BEST_K)
        for features in PAPER_FEATURES
    }
    ranking = sorted(scores, key=scores.get)
    yield "nouns-dep has the highest F for k = 15..19", ranking[-1] == "nouns-dep"
    yield (
        "nouns-dep has the highest of the syntactic features",
        [name for name in ranking if name != "window"][-1] == "nouns-dep",
    )
    yield "The second-order features have the lowest", set(ranking[:2]) == set(SECOND_ORDER_FEATURES)
    yield from check_ambiguity_findings(best, gold)

    [large_setting] = (setting for setting in soft_sweeps["NMF"] if setting.k == 32)
    sizes = large_setting.assignments.sum(axis=0)
    largest_overlaps = (large_setting.assignments.T.astype(int) @ gold.classes).max(axis=1)
    has_class = np.any((sizes >= 5) & (9 * largest_overlaps >= 7 * sizes))
    yield "NMF at k = 32 has a cluster of five or more with 7/9 in one class", has_class


def check_ambiguity_findings(best, gold):
    """`best` has the BestSetting of each of SOFT_APPROACHES."""
    class_counts = gold.classes.sum(axis=1)
    is_correct = best["NMF"].assignments.sum(axis=1) == class_counts
    yield "NMF gives 80% of the monosemous prepositions one cluster", is_correct[class_counts == 1].mean() >= 0.8
    yield "NMF gives 25% of the polysemous ones their number of senses", is_correct[class_counts > 1].mean() >= 0.25

    nmf_counts, kmeans_counts = (count_nonzero_sums(best[name], axis=1) for name in ("NMF", "prob-based k-means"))
    yield "NMF assigns more clusters a preposition than prob-based k-means", nmf_counts.mean() > kmeans_counts.mean()
    yield "NMF makes a smaller share ambiguous", np.mean(nmf_counts > 1) < np.mean(kmeans_counts > 1)

    sizes = (count_nonzero_sums(best[name], axis=0) for name in ("NMF", "prep-based k-means", "prob-based k-means"))
    nmf_variation, *kmeans_variations = (values.std() / values.mean() for values in sizes)
    yield "NMF's cluster sizes vary less than those of softened k-means", nmf_variation < min(kmeans_variations)


def align_softening(run, softening, gold):
    return align_assignments(run.assignments.select_softening(softening), gold, for_polysemy=False)


def find_best_setting(sweep):
    return sweep[find_best_index(np.array([setting.f for setting in sweep]))]


def count_nonzero_sums(setting, axis):
    """Return the sizes of the non-empty clusters (`axis` 0), or the cluster counts of the covered prepositions (1)."""
    sums = setting.assignments.sum(axis=axis)
    return sums[sums > 0]
