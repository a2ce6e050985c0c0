"""Latent semantic clustering (Rooth et al. 1999): p(x, y) = Σc p(c) p(x|c) p(y|c), fitted by EM."""

import numpy as np
from numpy.typing import ArrayLike

from prepdb.clustering.compact_matrix import CompactMatrix
from prepdb.clustering.geometry import compute_row_shares
from prepdb.clustering.result import Clustering
from prepdb.clustering.validation import validate_cluster_count
from prepdb.evaluation.arrays import FloatArray

MIN_PROBABILITY = 1e-15  # This floor prevents subnormal products, on which arithmetic is very slow.
CONVERGENCE_CHECK_INTERVAL = 10


def prepare_lsc_input(matrix: ArrayLike) -> CompactMatrix:
    """Return the form of `matrix` that `lsc` works on, so that many fits can share it."""
    return CompactMatrix(matrix, norm_order=1)


def lsc(matrix: ArrayLike | CompactMatrix, k: int, seed: int = 0, max_iter: int = 200, tol: float = 1e-4) -> Clustering:
    """Fit latent semantic clustering with `k` clusters.

    The memberships are p(c|x), the components are p(y|c), and the objective is the cross-entropy in nats.

    Parameters
    ----------
    matrix : array-like of shape (n_rows, n_features)
        Non-negative values, or their `prepare_lsc_input`.
    tol : float
        The minimum gain per iteration, as a share of the mutual information of rows and features, which is the
        most that any clustering can gain.
    """
    data = matrix if isinstance(matrix, CompactMatrix) else prepare_lsc_input(matrix)
    validate_cluster_count(k, len(data.values))
    row_marginals, column_marginals = data.values.sum(axis=1), data.values.sum(axis=0)
    nonzero_cells = [np.flatnonzero(block.values > 0) for block in data.blocks]
    cell_weights = np.concatenate(
        [block.values.take(cells) for block, cells in zip(data.blocks, nonzero_cells, strict=True)], dtype=float
    )
    mutual_information = (
        _compute_entropy(row_marginals) + _compute_entropy(column_marginals) - _compute_entropy(cell_weights)
    )

    # The initial memberships are skewed. From nearly uniform ones, EM gains so little that it appears converged.
    rng = np.random.default_rng([seed, k])
    initial_memberships = compute_row_shares(rng.random((len(data.values), k)) ** 8).astype(np.float32)
    joint = initial_memberships * row_marginals[:, None]  # p(c) p(x|c)
    components = compute_row_shares(data.combine_rows(initial_memberships.T)).astype(np.float32)  # p(y|c)
    min_components = (MIN_PROBABILITY * np.bincount(data.merged_indices)).astype(np.float32)
    objective, converged = np.inf, False
    for iteration in range(max_iter + 1):
        np.maximum(joint, MIN_PROBABILITY, out=joint)
        np.maximum(components, min_components, out=components)
        expected_blocks = [joint.take(rows, axis=0) @ components[:, columns] for rows, columns, _ in data.blocks]
        if iteration % CONVERGENCE_CHECK_INTERVAL == 0 or iteration == max_iter:
            expected_cells = np.concatenate(list(map(np.take, expected_blocks, nonzero_cells, strict=True)))
            previous_objective, objective = objective, -float(cell_weights @ np.log(expected_cells))
            converged = previous_objective - objective <= tol * CONVERGENCE_CHECK_INTERVAL * max(mutual_information, 0)
            if converged or iteration == max_iter:
                break
        _run_em_step(data, joint, components, expected_blocks)
    # Splitting the merged columns adds their entropy, whatever the clustering.
    split_entropy = _compute_entropy(column_marginals[data.merged_indices] * data.column_shares) - _compute_entropy(
        column_marginals
    )
    memberships = compute_row_shares(joint.astype(float) * (row_marginals[:, None] > 0))
    return Clustering(memberships, objective + split_entropy, converged, components=data.expand_columns(components))


def _run_em_step(
    data: CompactMatrix, joint: FloatArray, components: FloatArray, expected_blocks: list[FloatArray]
) -> None:
    """Update `joint` and `components` in place. `expected_blocks`, their product in each block, is overwritten."""
    joint_update = np.zeros_like(joint)
    component_update = np.empty_like(components)
    for (rows, columns, observed), expected in zip(data.blocks, expected_blocks, strict=True):
        ratios = np.divide(observed, expected, out=expected)
        joint_update[rows] += ratios @ components[:, columns].T
    # The sum of each updated component equals that of its updated column of `joint`, so it is known in advance.
    scaled_joint = joint / np.vecdot(joint, joint_update, axis=0)
    for (rows, columns, _), ratios in zip(data.blocks, expected_blocks, strict=True):
        np.matmul(scaled_joint.take(rows, axis=0).T, ratios, out=component_update[:, columns])
    components *= component_update
    joint *= joint_update


def _compute_entropy(probabilities: FloatArray) -> float:
    positive = probabilities[probabilities > 0].astype(float)
    return -float(positive @ np.log(positive))
