"""Loading of stored assignments as arrays, and their alignment with a gold standard."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from prepdb.evaluation.arrays import BoolArray, FloatArray
from prepdb.runs.gold_standards import GoldStandard
from prepdb.runs.models import Assignments, RunSettings, StoredRun, ThresholdSetting
from prepdb.sql import get_statement
from prepdb.storage import Connection


def load_runs(connection: Connection, settings_by_run: Mapping[int, RunSettings]) -> list[StoredRun]:
    """Load the runs whose numbers are the keys of `settings_by_run`, in that order."""
    if not settings_by_run:
        return []
    parameters = {"runs": list(settings_by_run)}
    threshold_settings = connection.fetch_frame(get_statement("runs.threshold_settings"), parameters)
    threshold_settings = threshold_settings.with_row_index("setting_index")
    cells = connection.fetch_frame(
        get_statement("runs.assigned_cells"), parameters, indexed_settings=threshold_settings
    )
    score_rows = connection.fetch_rows(get_statement("runs.preposition_scores"), parameters)
    scores_by_run = {run_number: (silhouette, polysemy) for run_number, silhouette, polysemy in score_rows}

    # One flat array holds the matrices of all threshold settings of all runs, so that one assignment fills it.
    matrix_sizes = [
        len(settings_by_run[run_number].prepositions) * settings_by_run[run_number].k
        for run_number in threshold_settings["run"]
    ]
    offsets = np.cumsum([0, *matrix_sizes])
    flat_values = np.zeros(offsets[-1], bool)
    flat_values[offsets[cells["setting_index"].to_numpy()] + cells["cell_index"].to_numpy()] = True

    runs = {}
    groups = threshold_settings.group_by("run").agg(pl.min("setting_index"), "softening", "threshold")
    for run_number, first_index, softenings, thresholds in groups.rows():
        settings = settings_by_run[run_number]
        silhouette, polysemy = scores_by_run[run_number]
        values = flat_values[offsets[first_index] : offsets[first_index + len(thresholds)]]
        assignments = Assignments(
            prepositions=settings.prepositions,
            threshold_settings=list(map(ThresholdSetting, softenings, thresholds, strict=True)),
            values=values.reshape(-1, len(settings.prepositions), settings.k),
            polysemy=_convert_scores(polysemy),
        )
        runs[run_number] = StoredRun(
            number=run_number, settings=settings, assignments=assignments, silhouette=_convert_scores(silhouette)
        )
    return [runs[run_number] for run_number in settings_by_run]


def align_assignments(assignments: Assignments, gold_standard: GoldStandard, *, for_polysemy: bool) -> BoolArray:
    """Return `assignments` with a row for each preposition of `gold_standard`, as input for a measure.

    A preposition that the run did not cluster becomes a singleton. If `for_polysemy` is true and the run has
    polysemy scores, the result encodes those scores instead.

    Returns
    -------
    ndarray of shape (n_threshold_settings, n_gold_prepositions, n_clusters)
    """
    prepositions, polysemy = assignments.prepositions, assignments.polysemy
    if for_polysemy and polysemy is not None:
        scores = gold_standard.reindex_values(prepositions, polysemy, fill_value=min(1.0, float(polysemy.min())))
        return np.tile(encode_ranks(scores), (len(assignments.threshold_settings), 1, 1))

    values = gold_standard.reindex_values(prepositions, assignments.values, fill_value=False, axis=1)
    unclustered = gold_standard.find_unclustered_prepositions(prepositions)
    if not unclustered:
        return values
    row_indices = [gold_standard.prepositions.index(preposition) for preposition in unclustered]
    singletons = np.eye(len(gold_standard.prepositions), dtype=bool)[:, row_indices]
    return np.concatenate([values, np.broadcast_to(singletons, (len(values), *singletons.shape))], axis=2)


def encode_ranks(scores: FloatArray) -> BoolArray:
    """Return assignments in which each preposition has as many clusters as the rank of its score, as input for a τ."""
    distinct_scores, ranks = np.unique(scores, return_inverse=True)
    return np.arange(len(distinct_scores)) <= ranks[:, None]


def _convert_scores(scores: list[float | None]) -> FloatArray | None:
    """Return `scores` as an array with NaN for None, or None if all of them are None."""
    return None if set(scores) == {None} else np.array(scores, float)
