"""Evaluation measures and baselines on NumPy arrays. An undefined value is NaN.

`prepdb.evaluation.arrays` documents the array shapes that the functions share.
"""

from prepdb.evaluation.agreement import compute_accuracy, compute_ami, compute_within_ami
from prepdb.evaluation.baselines import (
    build_frequency_clustering,
    build_frequency_clusterings,
    build_single_cluster,
    run_shuffle_test,
    sample_frequency_permutations,
    sample_hard_clusterings,
    sample_soft_clusterings,
)
from prepdb.evaluation.batches import count_memberships
from prepdb.evaluation.bcubed import bcubed, compute_bcubed_f
from prepdb.evaluation.cross_validation import cross_validate
from prepdb.evaluation.fuzzy_v import compute_coverage, compute_entropies, compute_fuzzy_v
from prepdb.evaluation.kendall import compute_ambiguity_tau, compute_partial_tau, compute_tau_b
from prepdb.evaluation.measures import MEASURES, Comparison, Measure
from prepdb.evaluation.paired_test import run_paired_test
from prepdb.evaluation.silhouette import compute_silhouette
from prepdb.evaluation.singletons import run_singleton_test

__all__ = [
    "MEASURES",
    "Comparison",
    "Measure",
    "bcubed",
    "build_frequency_clustering",
    "build_frequency_clusterings",
    "build_single_cluster",
    "compute_accuracy",
    "compute_ambiguity_tau",
    "compute_ami",
    "compute_bcubed_f",
    "compute_coverage",
    "compute_entropies",
    "compute_fuzzy_v",
    "compute_partial_tau",
    "compute_silhouette",
    "compute_tau_b",
    "compute_within_ami",
    "count_memberships",
    "cross_validate",
    "run_paired_test",
    "run_shuffle_test",
    "run_singleton_test",
    "sample_frequency_permutations",
    "sample_hard_clusterings",
    "sample_soft_clusterings",
]
