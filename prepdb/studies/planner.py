"""Planning of the clustering jobs that a study requires on a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from prepdb.clustering.layouts import AUTOMATIC_SHAPE, Shape
from prepdb.common.errors import InsufficientDataError, PrepdbError, validate_choice
from prepdb.common.progress import track_progress
from prepdb.corpus.prepositions import (
    get_preposition_frequencies,
    resolve_rows,
    select_frequent_prepositions,
)
from prepdb.corpus.selection import Selection
from prepdb.features import Matrix, MatrixOptions, load_matrix, resolve_feature_sets
from prepdb.runs.gold_standards import GoldStandard
from prepdb.runs.models import MAX_PREPOSITIONS, ClusteringSettings
from prepdb.storage import Connection, Store
from prepdb.storage.empty_database import BUNDLED_GOLD_STANDARDS
from prepdb.studies.fitting import ClusteringInput, ClusteringJob
from prepdb.studies.models import Study, Sweep

# These values of the setting `rows_from` select the frequent prepositions, without and with multi-word units.
ROWS_FROM_FREQUENCY = "frequency"
ROWS_FROM_UNITS = "units"
DEFAULT_ROWS_FROM = "de-fine"
MIN_CLUSTERS = 2
# This limits prepositions × clusters, summed over all runs. Scoring holds each cell at up to 58 threshold settings.
MAX_CELLS = 30_000_000


@dataclass
class StudyPlan:
    """The jobs of a study. `source_matrices` has the sparse matrix behind each input, which resampling requires."""

    jobs: dict[ClusteringSettings, ClusteringJob] = field(default_factory=dict)
    source_matrices: dict[ClusteringInput, Matrix] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def find_row_gold_standard(study: Study, gold_standards: Mapping[str, GoldStandard]) -> GoldStandard | None:
    """Return the gold standard whose prepositions `study` clusters, or None if it clusters the frequent ones.

    A bundled gold standard that is not in `study.gold_names` is returned only if it is applicable to the corpus.
    """
    name = study.rows_from or next(iter(study.gold_names), DEFAULT_ROWS_FROM)
    if name in BUNDLED_GOLD_STANDARDS and name not in study.gold_names:
        gold = gold_standards.get(name)
        return gold if gold and gold.is_applicable else None
    validate_choice("source of rows", name, [*gold_standards, ROWS_FROM_FREQUENCY, ROWS_FROM_UNITS])
    return gold_standards.get(name)


def select_rows(
    connection: Connection, selection: Selection, study: Study, *, gold: GoldStandard | None, feature_sets: str
) -> list[str]:
    """Return the prepositions to cluster by `feature_sets`, by descending frequency.

    They are `study.prepositions` if it is set, otherwise those of `gold`, otherwise the frequent ones.
    """
    requested_rows, frequencies, has_units = resolve_rows(
        connection,
        selection,
        study.prepositions or None,
        features=resolve_feature_sets(connection, feature_sets),
        units=study.rows_from == ROWS_FROM_UNITS,
    )
    # A saved feature set can define rows that are not prepositions, such as in+Dat. They override the default gold.
    custom_rows = frequencies.keys() - get_preposition_frequencies(connection, selection, units=has_units).keys()
    if custom_rows and not (study.gold_names or study.rows_from):
        gold = None
    if study.prepositions:
        rows = set(requested_rows)
    elif gold and 2 * len(frequencies.keys() & gold.prepositions) >= len(gold.prepositions):
        rows = set(gold.prepositions)
    else:
        rows = set(select_frequent_prepositions(frequencies))
    if len(rows) > MAX_PREPOSITIONS:
        raise PrepdbError(f"A study clusters at most {MAX_PREPOSITIONS} prepositions, not {len(rows)}. Name fewer.")
    if len(rows) < 2:
        raise InsufficientDataError(
            f"Clustering requires two prepositions or more, and {selection} has {len(rows)} that are named or "
            "frequent enough. Add text, or name them with --prepositions."
        )
    return [row for row in frequencies if row in rows]


def plan_study(
    store: Store, selection: Selection, sweeps: Sequence[Sweep], rows_by_features: Mapping[str, list[str]]
) -> StudyPlan:
    """Load each matrix that `sweeps` require once, and return a job for each k that has enough rows."""
    plan = StudyPlan()
    row_shortages = []
    matrix_cache: dict[tuple[str, str, int | None], Matrix] = {}
    input_cache: dict[Matrix, tuple[ClusteringInput, tuple[str, ...]]] = {}
    with track_progress("Reading features", len(sweeps)) as advance_progress:
        for sweep in sweeps:
            requested_rows = rows_by_features[sweep.features]
            matrix_key = (sweep.features, sweep.weighting, sweep.top)
            if matrix_key not in matrix_cache:
                matrix_cache[matrix_key] = _load_sweep_matrix(store, selection, sweep, requested_rows)
            source_matrix = matrix_cache[matrix_key]
            matrix = source_matrix.nonnegative() if sweep.implementation.requires_nonnegative else source_matrix
            if matrix not in input_cache:
                input_cache[matrix] = _build_input(matrix)
            data, rows = input_cache[matrix]
            plan.source_matrices[data] = source_matrix

            if empty_rows := [row for row in requested_rows if row not in rows]:
                plan.notes.append(
                    f"Excluded from {sweep.features}, where they have no features: {', '.join(empty_rows)}."
                )
            plan.notes += sweep.notes
            max_k = max((k_range.maximum or k_range.minimum for k_range in sweep.k_ranges), default=MIN_CLUSTERS)
            if max_k > len(rows):
                row_shortages.append(
                    f"{selection} has {len(rows)} prepositions to cluster by {sweep.features}, too few for k = {max_k}"
                )
            for settings in _expand_settings(sweep, rows):
                plan.jobs[settings] = ClusteringJob(data, settings, sweep.implementation, sweep.options)
            _validate_plan_size(plan)
            advance_progress(1)
    if not plan.jobs:
        raise InsufficientDataError(f"{row_shortages[0]}. Choose a smaller k, or add text.")
    plan.notes += [f"{shortage}: larger k are skipped." for shortage in row_shortages]
    plan.notes = list(dict.fromkeys(plan.notes))
    return plan


def _load_sweep_matrix(store: Store, selection: Selection, sweep: Sweep, rows: list[str]) -> Matrix:
    options = MatrixOptions(
        weighting=sweep.weighting,
        top=sweep.top,
        min_count=1,
        min_feature_count=1,
        min_frequency=1,
        prepositions=rows,
        units=False,
    )
    return load_matrix(store, selection, sweep.features, options)


def _build_input(matrix: Matrix) -> tuple[ClusteringInput, tuple[str, ...]]:
    """Return the dense form of `matrix` without its zero rows, and the prepositions of the remaining rows."""
    values = matrix.to_numpy()
    row_indices = np.flatnonzero(values.any(axis=1))
    prepositions = tuple(matrix.prepositions[index] for index in row_indices)
    return ClusteringInput(values[row_indices], matrix.features), prepositions


def _expand_settings(sweep: Sweep, rows: tuple[str, ...]) -> list[ClusteringSettings]:
    return [
        ClusteringSettings(
            method=sweep.method,
            method_version=sweep.implementation.version,
            k=shape.k,
            seed=sweep.seed,
            prepositions=rows,
            parameters=sweep.parameters,
            features=sweep.features,
            weighting=None if sweep.features == "cbow" else sweep.weighting,
            top=sweep.top,
            grid=shape.grid,
        )
        for shape in _list_shapes(sweep, len(rows))
    ]


def _list_shapes(sweep: Sweep, row_count: int) -> list[Shape]:
    """Return the shapes of `sweep` that have at most `row_count` clusters."""
    if not sweep.k_ranges:
        return [AUTOMATIC_SHAPE] if row_count >= MIN_CLUSTERS else []
    return [
        shape
        for k in range(MIN_CLUSTERS, row_count + 1)
        if any(k_range.includes_count(k) for k_range in sweep.k_ranges)
        for shape in sweep.shapes or sweep.implementation.layout.list_shapes(k)
        if shape.k == k
    ]


def _validate_plan_size(plan: StudyPlan) -> None:
    cell_count = sum(len(settings.prepositions) * settings.k for settings in plan.jobs)
    if cell_count > MAX_CELLS:
        raise PrepdbError(
            f"The study is too large: prepositions × k, summed over its runs, exceeds {MAX_CELLS:,}. "
            "Use fewer values of k, seeds or prepositions."
        )
