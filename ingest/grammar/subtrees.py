"""Subtree queries on a forest that is given as an array of parent rows, in O(n log n) time for any shape of tree."""

from itertools import pairwise

import numpy as np

from prepdb.ingest.conll.arrays import NO_ROW, BoolArray, IntArray
from prepdb.ingest.grammar.indexing import find_true_indices, gather_values


def extend_within_subtrees(
    parents: IntArray, roots: IntArray, sequence: IntArray, starts: IntArray, ends: IntArray
) -> tuple[IntArray, IntArray]:
    """Extend each range of `sequence` in both directions, for as long as the next row is in the range's subtree.

    Args:
        parents: The parent of each row, or NO_ROW. Each row on a cycle is treated as a root.
        roots: The root row of each range's subtree. NO_ROW denotes an empty subtree.
        sequence: An array of rows.
        starts: The first index of each range in `sequence`.
        ends: The last index of each range in `sequence`.
    """
    # The forest is contracted to `roots`, so that the expensive steps have far fewer rows.
    is_root = np.zeros(len(parents) + 1, bool)
    is_root[roots] = True
    distinct_roots = find_true_indices(is_root[:-1])
    root_indices, root_parents = _contract_forest(parents, distinct_roots)
    if len(_find_cyclic_rows(root_parents)):
        root_indices, root_parents = _contract_forest(_remove_cycles(parents), distinct_roots)
    preorder, sizes = compute_preorder(root_parents)
    preorder, sizes = np.append(preorder, np.int32(NO_ROW)), np.append(sizes, np.int32(0))
    subtrees = root_indices[roots]
    lower_bounds = gather_values(preorder, subtrees)
    upper_bounds = lower_bounds + gather_values(sizes, subtrees)

    # Consecutive rows with the same nearest root form a run, which is inside or outside a subtree as a whole.
    values = root_indices[sequence]
    is_run_start = np.append(True, values[1:] != values[:-1])[: len(values)]
    run_bounds = np.append(find_true_indices(is_run_start), len(values))
    run_values = gather_values(preorder, values[run_bounds[:-1]])
    run_count = len(run_values)
    # The last entry is the run of the index -1, and the one before it is the run of the index `len(sequence)`.
    run_by_index = np.append(np.cumsum(is_run_start, dtype=np.int32) - 1, np.array([run_count, -1], np.int32))
    left_runs, right_runs = gather_values(run_by_index, starts - 1), gather_values(run_by_index, ends + 1)
    left_runs -= _count_values_in_range(run_values[::-1], run_count - 1 - left_runs, lower_bounds, upper_bounds)
    right_runs += _count_values_in_range(run_values, right_runs, lower_bounds, upper_bounds)
    return np.minimum(run_bounds.take(left_runs + 1), starts), np.maximum(run_bounds.take(right_runs) - 1, ends)


def compute_preorder(parents: IntArray) -> tuple[IntArray, IntArray]:
    """Return the preorder index and the subtree size of each row. Each row on a cycle is treated as a root.

    `parents` has NO_ROW for a root. The subtree of a row occupies `size` consecutive indices, starting at its own.
    """
    parents = _remove_cycles(parents)
    depths = _compute_depths(parents)
    # NumPy sorts 16-bit keys with a radix sort.
    order = np.argsort(depths.astype(np.min_scalar_type(depths.max(initial=0))), kind="stable")
    bounds = np.append(0, np.cumsum(np.bincount(depths, minlength=1)))
    roots, *levels = (order[start:end] for start, end in pairwise(bounds.tolist()))

    sizes, indices = np.ones(len(parents), np.int32), np.zeros(len(parents), np.int32)
    for rows in reversed(levels):
        # Each child first receives its offset from its parent's index.
        rows = rows[np.argsort(parents[rows], kind="stable")]
        level_parents, level_sizes = parents[rows], sizes[rows]
        offsets = np.cumsum(level_sizes) - level_sizes
        is_first_child = np.diff(level_parents, prepend=NO_ROW) != 0
        indices[rows] = 1 + offsets - np.maximum.accumulate(offsets * is_first_child)
        np.add.at(sizes, level_parents, level_sizes)
    indices[roots] = np.cumsum(sizes[roots]) - sizes[roots]
    for rows in levels:
        indices[rows] += indices[parents[rows]]
    return indices, sizes


def _find_cyclic_rows(parents: IntArray) -> IntArray:
    ancestors = parents.copy()
    # A path with more steps than there are rows ends on a cycle, and every row of a cycle ends one such path.
    return ancestors[_jump_to_ancestors(ancestors)]


def _remove_cycles(parents: IntArray) -> IntArray:
    """Return a copy of `parents` with NO_ROW for each row on a cycle."""
    acyclic_parents = parents.copy()
    acyclic_parents[_find_cyclic_rows(parents)] = NO_ROW
    return acyclic_parents


def _contract_forest(parents: IntArray, roots: IntArray) -> tuple[IntArray, IntArray]:
    """Return the index in `roots` of the first root on the path from each row, and from the parent of each root.

    The index is NO_ROW if the path has no root. The first array ends in a sentinel entry for NO_ROW.
    """
    # The root with the index `i` is encoded as `NO_ROW - 1 - i`, so that every path ends in a negative number.
    ancestors = np.append(parents, parents.dtype.type(NO_ROW))
    ancestors[roots] = NO_ROW - 1 - np.arange(len(roots))
    ancestors[_jump_to_ancestors(ancestors)] = NO_ROW
    root_indices = NO_ROW - 1 - ancestors
    return root_indices, gather_values(root_indices, parents[roots])


def _jump_to_ancestors(ancestors: IntArray) -> IntArray:
    """Replace each entry in place with the negative number that ends its path. Return the rows with endless paths."""
    pending_rows = find_true_indices(ancestors >= 0)
    targets = ancestors[pending_rows]
    # Each step doubles the distance covered.
    for _ in range(len(ancestors).bit_length()):
        ancestors[pending_rows] = targets = ancestors.take(targets)
        indices = find_true_indices(targets >= 0)
        pending_rows, targets = pending_rows[indices], targets[indices]
        if not len(pending_rows):
            break
    return pending_rows


def _compute_depths(parents: IntArray) -> IntArray:
    """Return the depth of each row in a forest without cycles."""
    ancestors = np.concatenate([parents, [NO_ROW]])  # NO_ROW indexes this sentinel, whose depth is 0.
    depths = (ancestors != NO_ROW).astype(np.int32)
    while ancestors.max() != NO_ROW:
        depths += depths[ancestors]
        ancestors = ancestors[ancestors]
    return depths[:-1]


def _count_values_in_range(
    values: IntArray, starts: IntArray, lower_bounds: IntArray, upper_bounds: IntArray
) -> IntArray:
    """Return, for each query, the number of consecutive `values` from its start that are in its half-open range."""

    def is_in_range(minima: IntArray, maxima: IntArray, indices: IntArray) -> BoolArray:
        return (minima[indices] >= lower_bounds) & (maxima[indices] < upper_bounds)

    # Entry `i` of level `k` has the extremes of 2**k values from index `i`. The sentinel is in no range.
    minima = maxima = np.append(values, np.int32(NO_ROW))
    levels: list[tuple[IntArray, IntArray]] = []
    starts = starts.astype(np.intp)
    while is_in_range(minima, maxima, starts).any():
        shift = 1 << len(levels)
        levels.append((minima, maxima))
        minima = np.append(np.minimum(minima[:-shift], minima[shift:]), minima[-shift:])
        maxima = np.append(np.maximum(maxima[:-shift], maxima[shift:]), maxima[-shift:])
    ends = starts.copy()
    for level, (minima, maxima) in reversed(list(enumerate(levels))):
        ends += is_in_range(minima, maxima, ends) * (1 << level)
    return ends - starts
