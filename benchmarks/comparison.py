"""Measures the false-positive rate, the coverage and the power of `compare_runs` on simulated clusterings.

Usage: python benchmarks/comparison.py [--trials 400] [--seed 0] [--match TEXT]

Each scenario draws two sets of candidate clusterings of a bundled gold standard's prepositions. Under a null, the
true difference is 0. Otherwise it is the mean difference over all trials.
"""

import csv
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from harness import ROOT, create_argument_parser, print_markdown_table

from prepdb import clustering
from prepdb.evaluation import MEASURES, run_paired_test
from prepdb.evaluation.arrays import concatenate_batches
from prepdb.evaluation.paired_test import SIGNIFICANCE_LEVEL

SWEEP_CLUSTER_COUNTS = (5, 10, 15, 20)
SWEEP_THRESHOLDS = np.arange(5, 10) / 10


class Scenario(NamedTuple):
    """`draw_pair(gold, rng)` returns two arrays of shape (n_candidates, n_prepositions, n_clusters)."""

    name: str
    draw_pair: Callable
    is_null: bool = True
    measure: str = "bcubed_f"
    gold: str = "de-fine"
    row_step: int = 1


class Rates(NamedTuple):
    difference: float
    rejection_rate: float
    coverage: float
    width: float


def read_gold(name):
    """Return a bundled gold standard as a boolean array of shape (n_prepositions, n_classes)."""
    with (ROOT / "prepdb" / "data" / "gold" / f"{name}.tsv").open(encoding="utf-8") as file:
        pairs = {(row["preposition"], row["class"]) for row in csv.DictReader(file, delimiter="\t")}
    prepositions, classes = (sorted(set(column)) for column in zip(*pairs, strict=True))
    return np.array([[(preposition, name) in pairs for name in classes] for preposition in prepositions])


def draw_copies(gold, rng, error_rates):
    """Return a copy of `gold` for each error rate: the probability that a row is replaced by a random row."""
    shape = len(error_rates), len(gold)
    is_replaced = rng.random(shape) < np.array(error_rates)[:, None]
    return gold[np.where(is_replaced, rng.integers(len(gold), size=shape), np.arange(len(gold)))]


def draw_copy_pair(gold, rng, rates_a=(0.3,), rates_b=(0.3,)):
    return draw_copies(gold, rng, rates_a), draw_copies(gold, rng, rates_b)


def draw_similar_pair(gold, rng):
    [parent] = draw_copies(gold, rng, [0.3])
    return draw_copy_pair(parent, rng, [0.1], [0.1])


def draw_random_pair(gold, rng):
    return tuple(np.eye(10, dtype=bool)[rng.integers(10, size=(count, len(gold)))] for count in (40, 1))


def draw_features(gold, rng, noise):
    """Return the rows of `gold` at unit length, plus Gaussian vectors whose length is about `noise`."""
    return gold / np.sqrt(gold.sum(axis=1, keepdims=True)) + rng.normal(0, noise / np.sqrt(gold.shape[1]), gold.shape)


def fit_sweep(features, rng):
    """Return softened k-means clusterings for all of SWEEP_CLUSTER_COUNTS and SWEEP_THRESHOLDS."""
    seed = int(rng.integers(2**31))
    fits = [clustering.kmeans(features, k, seed).memberships for k in SWEEP_CLUSTER_COUNTS]
    return concatenate_batches(
        [clustering.assign_by_preposition(features, memberships, "cosine", SWEEP_THRESHOLDS) for memberships in fits]
    )


def draw_sweep_pair(gold, rng, noise_levels=(1.5, 1.5)):
    return tuple(fit_sweep(draw_features(gold, rng, noise), rng) for noise in noise_levels)


def draw_seed_pair(gold, rng):
    features = draw_features(gold, rng, 1.5)
    return tuple(
        clustering.kmeans(features, 10, int(seed)).memberships[None] > 0 for seed in rng.integers(2**31, size=2)
    )


GRADED_RATES = np.linspace(0.2, 0.6, 20)
SCENARIOS = [
    Scenario("Two copies with 30% errors", draw_copy_pair),
    Scenario("The same, on de-coarse", draw_copy_pair, gold="de-coarse"),
    Scenario("The same, on 17 prepositions", draw_copy_pair, row_step=3),
    Scenario("The same, by fuzzy_v", draw_copy_pair, measure="fuzzy_v"),
    Scenario("The same, by ambiguity_tau", draw_copy_pair, measure="ambiguity_tau"),
    Scenario("Two copies that share most errors", draw_similar_pair),
    Scenario("k-means with two seeds", draw_seed_pair),
    Scenario("Two k-means sweeps of 20 cuts", draw_sweep_pair),
    Scenario("The sweeps, by ambiguity_tau", draw_sweep_pair, measure="ambiguity_tau"),
    Scenario(
        "20 copies a side, with 20% to 60% errors", partial(draw_copy_pair, rates_a=GRADED_RATES, rates_b=GRADED_RATES)
    ),
    Scenario("40 random clusterings against one", draw_random_pair),
    Scenario("40 copies against one, all with 30% errors", partial(draw_copy_pair, rates_a=[0.3] * 40)),
    Scenario("20% errors against 35%", partial(draw_copy_pair, rates_a=[0.2], rates_b=[0.35]), is_null=False),
    Scenario("10% errors against 45%", partial(draw_copy_pair, rates_a=[0.1], rates_b=[0.45]), is_null=False),
    Scenario("Sweeps on clean and on noisy features", partial(draw_sweep_pair, noise_levels=(0.5, 2.5)), is_null=False),
]


def simulate_scenario(scenario, trial_count, seed):
    gold = read_gold(scenario.gold)[:: scenario.row_step]
    rng = np.random.default_rng(seed)
    results = []
    for _ in range(trial_count):
        batch_a, batch_b = scenario.draw_pair(gold, rng)
        results.append(run_paired_test(MEASURES[scenario.measure], [batch_a], [batch_b], gold))
    _, _, differences, lows, highs, p_values = np.array(results).T
    true_difference = 0 if scenario.is_null else differences.mean()
    return Rates(
        difference=differences.mean(),
        rejection_rate=np.mean(p_values < SIGNIFICANCE_LEVEL),
        coverage=np.mean((lows <= true_difference) & (true_difference <= highs)),
        width=np.mean(highs - lows),
    )


def main():
    parser = create_argument_parser(__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--match", default="", help="Run only the scenarios whose name contains this text.")
    arguments = parser.parse_args()
    rows = []
    for scenario in SCENARIOS:
        if arguments.match in scenario.name:
            difference, rejection_rate, coverage, width = simulate_scenario(scenario, arguments.trials, arguments.seed)
            kind = "none" if scenario.is_null else "real"
            rows.append(
                [scenario.name, kind, f"{difference:.2f}", f"{rejection_rate:.1%}", f"{coverage:.1%}", f"{width:.2f}"]
            )
    print_markdown_table(["Scenario", "Difference", "Mean estimate", "p < 0.05", "Coverage", "Width"], rows)


if __name__ == "__main__":
    main()
