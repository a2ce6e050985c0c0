"""Self-organising maps, trained by the online algorithm of R's kohonen as of 2013 and vectorised over many maps.

A unit is always a weighted mean of rows, so it is represented by its dot products with the rows and its squared
norm. Finding the best-matching unit then takes one lookup for each unit, regardless of the number of features.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from prepdb.clustering.geometry import compute_distances
from prepdb.clustering.grids import Grid
from prepdb.clustering.result import Clustering
from prepdb.clustering.validation import validate_cluster_count, validate_matrix
from prepdb.evaluation.arrays import FloatArray, NumericArray

STEPS_PER_ROW = 100
INITIAL_LEARNING_RATE = 0.05
FINAL_LEARNING_RATE = 0.01
INITIAL_RADIUS_QUANTILE = 0.67
RADIUS_TOLERANCE = 1e-9


class SomTask(NamedTuple):
    """The input of one map. `matrix` has shape (n_rows, n_features)."""

    matrix: ArrayLike
    grid: Grid
    seed: int


class _TrainingState(NamedTuple):
    """The state of a batch of maps. Smaller maps are padded with units of infinite norm and no neighbours.

    Attributes
    ----------
    dot_products : ndarray of shape (n_maps, n_units, n_rows)
    half_norms : ndarray of shape (n_maps, n_units)
        Half of each unit's squared norm.
    neighbour_steps : ndarray of shape (n_maps, n_units, n_units)
        The number of steps for which each unit is within the shrinking radius around each unit.
    sampled_rows : ndarray of shape (n_steps, n_maps)
        The index of the row that each step trains on.
    """

    dot_products: FloatArray
    half_norms: FloatArray
    neighbour_steps: NumericArray
    sampled_rows: NumericArray


def som(matrix: ArrayLike, grid: tuple[int, int], seed: int = 0) -> Clustering:
    """Train a map of `grid` (columns, rows) on `matrix` of shape (n_rows, n_features).

    The objective is the mean squared distance of the rows to their best-matching units.
    """
    return train_soms([SomTask(matrix, Grid(*grid), seed)])[0]


def train_soms(tasks: Sequence[SomTask]) -> list[Clustering]:
    """Train a map for each task, with the same result as `som`. All matrices must have the same number of rows."""
    # Maps of the same matrix share its Gram matrix, which then stays in the CPU cache.
    matrices = {id(task.matrix): task.matrix for task in tasks}
    arrays = (np.asarray(validate_matrix(matrix, 1), float) for matrix in matrices.values())
    grams = np.array([array @ array.T for array in arrays])
    gram_indices = np.array([list(matrices).index(id(task.matrix)) for task in tasks])
    for task in tasks:
        validate_cluster_count(task.grid.unit_count, grams.shape[1])
    state = _initialize_maps(tasks, [grams[index] for index in gram_indices])
    _run_training_steps(state, grams, gram_indices)
    row_norms = grams.diagonal(axis1=1, axis2=2)[gram_indices, None]
    squared_distances = np.maximum(2 * (state.half_norms[:, :, None] - state.dot_products) + row_norms, 0)
    return [
        Clustering(
            memberships=np.eye(task.grid.unit_count)[map_distances.argmin(axis=0)],
            objective=float(map_distances.min(axis=0).mean()),
            positions=task.grid.compute_positions(),
        )
        for task, map_distances in zip(tasks, squared_distances, strict=True)
    ]


def _initialize_maps(tasks: Sequence[SomTask], grams: Sequence[FloatArray]) -> _TrainingState:
    """Initialise the units with distinct random rows. `grams` has the Gram matrix of each task."""
    map_count, row_count = len(tasks), len(grams[0])
    max_unit_count = max(task.grid.unit_count for task in tasks)
    step_count = STEPS_PER_ROW * row_count
    state = _TrainingState(
        dot_products=np.zeros((map_count, max_unit_count, row_count)),
        half_norms=np.full((map_count, max_unit_count), np.inf),
        neighbour_steps=np.zeros((map_count, max_unit_count, max_unit_count), np.min_scalar_type(step_count)),
        sampled_rows=np.empty((step_count, map_count), np.intp),
    )
    for index, (gram, task) in enumerate(zip(grams, tasks, strict=True)):
        rng, unit_count = np.random.default_rng([task.seed, *task.grid]), task.grid.unit_count
        initial_rows = rng.choice(row_count, unit_count, replace=False)
        state.dot_products[index, :unit_count] = gram[initial_rows]
        state.half_norms[index, :unit_count] = gram[initial_rows, initial_rows] / 2
        state.sampled_rows[:, index] = rng.integers(row_count, size=step_count)
        state.neighbour_steps[index, :unit_count, :unit_count] = _count_neighbour_steps(task.grid, step_count)
    return state


@lru_cache
def _count_neighbour_steps(grid: Grid, step_count: int) -> NumericArray:
    """Return the number of steps for which each pair of units is within the radius, which reaches 0 halfway."""
    positions = grid.compute_positions()
    distances = compute_distances(positions, positions, "euclidean")
    radii = np.quantile(distances, INITIAL_RADIUS_QUANTILE) * (1 - 2 * np.arange(step_count) / step_count)
    return step_count - np.searchsorted(np.maximum(radii[::-1], 0) + RADIUS_TOLERANCE, distances)


def _run_training_steps(state: _TrainingState, grams: FloatArray, gram_indices: NumericArray) -> None:
    """Update the units of `state` in place. `gram_indices` has the index in `grams` of each map's Gram matrix."""
    dot_products, half_norms, neighbour_steps, sampled_rows = state
    map_count, unit_count, row_count = dot_products.shape
    step_count = len(sampled_rows)
    rate_decrease = INITIAL_LEARNING_RATE - FINAL_LEARNING_RATE
    learning_rates = INITIAL_LEARNING_RATE - rate_decrease * np.arange(step_count) / step_count

    # These views merge the map axis with the unit or row axis, so that one index array addresses all maps.
    flat_dot_products, flat_norms = dot_products.reshape(-1, row_count), half_norms.reshape(-1)
    flat_grams, flat_neighbour_steps = grams.reshape(-1, row_count), neighbour_steps.reshape(-1, unit_count)
    # With a unit as one opaque item, NumPy copies it faster than it does a row.
    unit_records = flat_dot_products.view(f"V{row_count * dot_products.itemsize}").reshape(-1)
    first_units = np.arange(map_count) * unit_count
    flat_rows = sampled_rows + gram_indices * row_count
    norm_increments_by_step = learning_rates[:, None] ** 2 / 2 * grams.diagonal(axis1=1, axis2=2).take(flat_rows)
    # Each unit's first dot product is at this offset. The padding units all read the first unit, which is cached.
    unit_offsets = np.where(np.isfinite(flat_norms), np.arange(len(flat_norms)) * row_count, 0)
    unit_offsets = unit_offsets.reshape(map_count, unit_count)
    unit_maps = np.arange(map_count).repeat(unit_count)
    neighbour_step_count = int(neighbour_steps[neighbour_steps < step_count].max(initial=0))
    for step, rate in enumerate(learning_rates.tolist()):
        row_dot_products = dot_products.take(unit_offsets + sampled_rows[step, :, None])
        updated_units = first_units + (half_norms - row_dot_products).argmin(axis=1)
        increments, norm_increments = flat_grams.take(flat_rows[step], axis=0), norm_increments_by_step[step]
        increments *= rate
        if step < neighbour_step_count:
            updated_units = (flat_neighbour_steps.take(updated_units, axis=0) > step).ravel().nonzero()[0]
            updated_maps = unit_maps.take(updated_units)
            increments, norm_increments = increments.take(updated_maps, axis=0), norm_increments.take(updated_maps)
        decay = 1 - rate
        flat_norms[updated_units] = (
            decay**2 * flat_norms.take(updated_units)
            + decay * rate * row_dot_products.take(updated_units)
            + norm_increments
        )
        updated_dot_products = flat_dot_products.take(updated_units, axis=0)
        updated_dot_products *= decay
        updated_dot_products += increments
        unit_records.put(updated_units, updated_dot_products.view(unit_records.dtype))
