"""The clusterings among which a study chooses, aligned with a gold standard and batched for the measures."""

from collections.abc import Sequence
from functools import cached_property
from itertools import batched

import numpy as np

from prepdb.evaluation import MEASURES, Comparison
from prepdb.evaluation.arrays import FloatArray, NumericArray, concatenate_batches, drop_consecutive_duplicates
from prepdb.evaluation.batches import ClusteringBatch
from prepdb.runs.assignments import align_assignments
from prepdb.runs.gold_standards import GoldStandard
from prepdb.runs.models import Assignments

MAX_BATCH_CELLS = 4_000_000  # This limits clusterings × prepositions × clusters in one batch.

type _Batches = list[tuple[Comparison, NumericArray]]  # The array maps each candidate to its distinct clustering.


class Candidates:
    """The clustering at each threshold setting of each of `assignments`. Each score is computed only once."""

    def __init__(self, assignments: Sequence[Assignments], gold: GoldStandard) -> None:
        self.gold = gold
        self._assignments = assignments

    def get_batches(self, measure_name: str) -> list[ClusteringBatch]:
        """Return the input of a measure, without the candidates that equal their predecessor."""
        return [comparison.batch for comparison, _ in self._select_batches(measure_name)]

    def compute_scores(self, measure_name: str) -> FloatArray:
        """Return the score of each candidate."""
        compute_scores = MEASURES[measure_name].compute_scores
        batches = self._select_batches(measure_name)
        return np.concatenate([compute_scores(comparison)[inverse] for comparison, inverse in batches])

    def _select_batches(self, measure_name: str) -> _Batches:
        has_polysemy_scores = any(assignments.polysemy is not None for assignments in self._assignments)
        if has_polysemy_scores and MEASURES[measure_name].is_polysemy_measure:
            return self._polysemy_batches
        return self._cluster_batches

    @cached_property
    def _cluster_batches(self) -> _Batches:
        return self._build_batches(for_polysemy=False)

    @cached_property
    def _polysemy_batches(self) -> _Batches:
        return self._build_batches(for_polysemy=True)

    def _build_batches(self, *, for_polysemy: bool) -> _Batches:
        gold = self.gold
        aligned = (align_assignments(values, gold, for_polysemy=for_polysemy) for values in self._assignments)
        # Alignment adds a cluster for each preposition that a run lacks.
        max_run_cells = len(gold.prepositions) * max(
            len(values.values) * (values.values.shape[2] + len(gold.find_unclustered_prepositions(values.prepositions)))
            for values in self._assignments
        )
        batches = []
        for arrays in batched(aligned, max(1, MAX_BATCH_CELLS // max(1, max_run_cells)), strict=False):
            distinct_assignments, inverse = drop_consecutive_duplicates(concatenate_batches(arrays))
            batches.append((Comparison(distinct_assignments, gold.classes, frequencies=gold.frequencies), inverse))
        return batches
