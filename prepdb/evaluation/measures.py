"""The registry of the measures by which every run is scored. To add a measure, add an entry to MEASURES."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np

from prepdb.evaluation.arrays import BoolArray, FloatArray, NumericArray, compute_harmonic_mean
from prepdb.evaluation.batches import ClusteringBatch, Clusterings, count_memberships, ensure_batch
from prepdb.evaluation.bcubed import BCubedScores, bcubed
from prepdb.evaluation.fuzzy_v import Entropies, VMeasure, compute_coverage, compute_entropies
from prepdb.evaluation.kendall import compute_ambiguity_tau, compute_partial_tau


@dataclass(frozen=True, eq=False)
class Comparison:
    """A batch of clusterings and a gold standard, with a cache of the values that several measures share.

    Attributes
    ----------
    clusterings : ClusteringBatch or boolean ndarray of shape (..., n_prepositions, n_clusters)
    gold : boolean ndarray of shape (n_prepositions, n_classes)
    mask : boolean ndarray of shape (n_prepositions,) or None
        The prepositions whose terms contribute. None selects all.
    frequencies : ndarray of shape (n_prepositions,) or None
        Only `ambiguity_partial_tau` requires them.
    """

    clusterings: Clusterings
    gold: BoolArray
    mask: BoolArray | None = None
    frequencies: NumericArray | None = None

    @cached_property
    def batch(self) -> ClusteringBatch:
        return ensure_batch(self.clusterings)

    @property
    def assignments(self) -> BoolArray:
        """The clusterings as an array, for a measure that uses none of the encodings of `batch`."""
        return self.batch.assignments

    @cached_property
    def bcubed(self) -> BCubedScores:
        return bcubed(self.batch, self.gold, self.mask)

    @cached_property
    def entropies(self) -> Entropies:
        return compute_entropies(self.batch, self.gold, self.mask)

    @cached_property
    def joint_v(self) -> VMeasure:
        return self.entropies.compute_joint_v()

    @cached_property
    def marginal_v(self) -> VMeasure:
        return self.entropies.compute_marginal_v()

    @cached_property
    def coverage(self) -> FloatArray:
        return compute_coverage(self.batch, self.mask)

    @property
    def fuzzy_v_coverage(self) -> FloatArray:
        return compute_harmonic_mean(self.joint_v.v, self.coverage)

    @cached_property
    def ambiguity_tau(self) -> FloatArray:
        return compute_ambiguity_tau(self.batch, self.gold, self.mask)

    @property
    def ambiguity_partial_tau(self) -> FloatArray:
        cluster_counts, class_counts = count_memberships(self.batch), count_memberships(self.gold)
        return compute_partial_tau(cluster_counts, class_counts, np.asarray(self.frequencies), self.mask)


@dataclass(frozen=True)
class Measure:
    """An entry of MEASURES. An instance is a `ScoreFunction`.

    Attributes
    ----------
    compute_scores : callable
        Returns a score for each clustering of a `Comparison`.
    is_selection_criterion : bool
        Whether a study can select k and the threshold by this measure.
    is_polysemy_measure : bool
        Whether it depends only on how many clusters each preposition is in.
    """

    compute_scores: Callable[[Comparison], FloatArray]
    is_selection_criterion: bool = False
    is_polysemy_measure: bool = False

    def __call__(self, assignments: Clusterings, gold: BoolArray, mask: BoolArray | None = None) -> FloatArray:
        return self.compute_scores(Comparison(assignments, gold, mask))


MEASURES = {
    "bcubed_precision": Measure(attrgetter("bcubed.precision")),
    "bcubed_recall": Measure(attrgetter("bcubed.recall")),
    "bcubed_f": Measure(attrgetter("bcubed.f"), is_selection_criterion=True),
    "homogeneity": Measure(attrgetter("joint_v.homogeneity")),
    "completeness": Measure(attrgetter("joint_v.completeness")),
    "fuzzy_v": Measure(attrgetter("joint_v.v"), is_selection_criterion=True),
    "coverage": Measure(attrgetter("coverage")),
    "fuzzy_v_coverage": Measure(attrgetter("fuzzy_v_coverage"), is_selection_criterion=True),
    "marginal_homogeneity": Measure(attrgetter("marginal_v.homogeneity")),
    "marginal_completeness": Measure(attrgetter("marginal_v.completeness")),
    "marginal_v": Measure(attrgetter("marginal_v.v")),
    "ambiguity_tau": Measure(attrgetter("ambiguity_tau"), is_selection_criterion=True, is_polysemy_measure=True),
    "ambiguity_partial_tau": Measure(attrgetter("ambiguity_partial_tau"), is_polysemy_measure=True),
}
