"""Decorators that cache a rule's result, or turn a set of edges between words into a function on words."""

from collections.abc import Callable
from functools import wraps

import numpy as np

from prepdb.ingest.conll.arrays import NO_ROW, IntArray
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.tree import Nodes, Tree, build_lookup_table

# Aligned arrays of source words and target words.
type Edges = tuple[Nodes, Nodes]


def cache_per_tree[*Arguments, T](function: Callable[[Tree, *Arguments], T]) -> Callable[[Tree, *Arguments], T]:
    """Cache the result of `function` for each tuple of arguments in the tree, until the tree is reannotated."""

    @wraps(function)
    def get_cached_result(tree: Tree, *arguments: *Arguments) -> T:
        key = (function, *arguments)
        if key not in tree.cache:
            tree.cache[key] = function(tree, *arguments)
        return tree.cache[key]

    return get_cached_result


def follow_first_edge(find_edges: Callable[[Tree], Edges]) -> Callable[[Nodes], Nodes]:
    """Convert a function that returns a tree's edges into one that maps each word to its first target.

    The decorated function is called with `Nodes`. Its result is missing for a word that is the source of no edge.
    """

    @cache_per_tree
    def build_target_table(tree: Tree) -> IntArray | None:
        sources, targets = find_edges(tree)
        return build_lookup_table(sources, targets) if (sources.exists & targets.exists).any() else None

    @wraps(find_edges)
    def find_targets(words: Nodes) -> Nodes:
        table = build_target_table(words.tree) if len(words) else None
        return words.to_missing() if table is None else words.follow_edges(table)

    return find_targets


def follow_edges_transitively(find_edges: Callable[[Tree], Edges]) -> Callable[[Nodes], Nodes]:
    """Convert a function that returns a tree's edges into one that maps each word to the end of its path.

    The decorated function is called with `Nodes`. A path follows the first edge of each word, so a word that is the
    source of no edge maps to itself.
    """

    @cache_per_tree
    def build_endpoint_table(tree: Tree) -> IntArray | None:
        sources, targets = find_edges(tree)
        is_edge = sources.exists & targets.exists
        if not is_edge.any():
            return None
        pending_rows: IntArray = sources[is_edge].rows
        endpoints = np.arange(len(tree.parent), dtype=np.int32)
        endpoints[pending_rows[::-1]] = targets[is_edge].rows[::-1]
        endpoints[NO_ROW] = NO_ROW
        # Each step of pointer jumping doubles the distance covered, and no path is longer than the word count.
        for _ in range(len(endpoints).bit_length()):
            current_endpoints = endpoints[pending_rows]
            next_endpoints = endpoints.take(current_endpoints)
            moved_indices = find_true_indices(next_endpoints != current_endpoints)
            if not len(moved_indices):
                break
            pending_rows = pending_rows[moved_indices]
            endpoints[pending_rows] = next_endpoints[moved_indices]
        return endpoints

    @wraps(find_edges)
    def find_endpoints(words: Nodes) -> Nodes:
        table = build_endpoint_table(words.tree) if len(words) else None
        return words if table is None else words.follow_edges(table)

    return find_endpoints
