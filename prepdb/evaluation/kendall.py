"""Kendall's τ-b and its partial form. Both are NaN if either variable is constant."""

from math import prod

import numpy as np

from prepdb.evaluation.arrays import BoolArray, FloatArray, NumericArray, divide_safely
from prepdb.evaluation.batches import Clusterings, count_memberships

MAX_PAIRS_PER_CHUNK = 2_000_000  # This bounds the memory of the intermediate arrays.


def compute_tau_b(x: NumericArray, y: NumericArray, mask: BoolArray | None = None) -> FloatArray:
    """Compute τ-b over the last axis, ignoring the pairs that have a NaN in `x` or `y`.

    Parameters
    ----------
    x, y : ndarrays of shape (..., n_items)
        The leading axes are broadcast, and are the shape of the result.
    mask : boolean ndarray of shape (n_items,) or None
        If it is not None, only the pairs with at least one selected item count.
    """
    shape = np.broadcast_shapes(x.shape[:-1], y.shape[:-1])
    item_count = x.shape[-1]
    # The batch becomes the last axis, along which NumPy vectorises. A single variable is not repeated.
    x, y = (
        np.ascontiguousarray(
            (values if values.ndim == 1 else np.broadcast_to(values, (*shape, item_count))).reshape(-1, item_count).T
        )
        for values in (x, y)
    )
    is_counted = np.ones((item_count, item_count), bool) if mask is None else mask[:, None] | mask
    counts = np.zeros((4, prod(shape)), np.int64)
    chunk_size = max(1, min(np.iinfo(np.uint8).max, MAX_PAIRS_PER_CHUNK // max(1, item_count * prod(shape))))
    for start in range(0, item_count, chunk_size):
        chunk = slice(start, start + chunk_size)
        x_greater, x_defined = _compare_items(x, chunk, is_counted)
        y_greater, y_defined = _compare_items(y, chunk, is_counted)
        y_less = (y[chunk, None] < y).view(np.uint8)
        factors = (x_greater, y_greater), (x_greater, y_less), (x_greater, y_defined), (y_greater, x_defined)
        for count, (first, second) in zip(counts, factors, strict=True):
            count += (first & second).sum(axis=0, dtype=np.uint8).sum(axis=0, dtype=np.int64)
    concordant_count, discordant_count, x_untied_count, y_untied_count = counts.reshape(4, *shape)
    return divide_safely(concordant_count - discordant_count, np.sqrt(x_untied_count * y_untied_count))


def compute_partial_tau(
    x: NumericArray, y: NumericArray, covariate: NumericArray, mask: BoolArray | None = None
) -> FloatArray:
    """Compute the τ of `x` and `y`, controlling for `covariate`. All three have shape (..., n_items)."""
    x_tau, y_tau = compute_tau_b(x, covariate, mask), compute_tau_b(y, covariate, mask)
    return divide_safely(compute_tau_b(x, y, mask) - x_tau * y_tau, np.sqrt((1 - x_tau**2) * (1 - y_tau**2)))


def compute_ambiguity_tau(assignments: Clusterings, gold: BoolArray, mask: BoolArray | None = None) -> FloatArray:
    """Compute τ-b between each preposition's number of clusters and its number of gold classes."""
    return compute_tau_b(count_memberships(assignments), count_memberships(gold), mask)


def _compare_items(values: NumericArray, chunk: slice, is_counted: BoolArray) -> tuple[NumericArray, NumericArray]:
    """Return whether each item of `chunk` is greater than each item, and whether neither of the two is NaN.

    Both results are uint8 arrays that broadcast to (n_chunk_items, n_items, n_variables).
    """
    is_greater = (values[chunk, None] > values).view(np.uint8)
    if not is_counted.all():
        is_greater &= is_counted[chunk, :, None]
    is_number = ~np.isnan(values) if values.dtype.kind == "f" else np.ones((len(values), 1), bool)
    return is_greater, (is_number[chunk, None] & is_number).view(np.uint8)
