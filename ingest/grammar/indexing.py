"""Faster equivalents of NumPy's indexing functions, for the arrays that the rules use.

The rules spend most of their time on indexing. NumPy's own functions mispredict a branch for many elements of a mask
with a medium density, and of an index array that contains NO_ROW.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from prepdb.ingest.conll.arrays import BoolArray, IntArray, to_arrow, to_numpy

# `np.flatnonzero` is branch-free only above the upper density. Below the lower one, its branch is predictable.
_MIN_PADDED_DENSITY, _MAX_PADDED_DENSITY = 0.03, 0.1


def find_true_indices(mask: BoolArray) -> IntArray:
    """Return `np.flatnonzero(mask)`. A mask with a medium density is padded to reach the branch-free algorithm."""
    true_count = np.count_nonzero(mask)
    if _MIN_PADDED_DENSITY * len(mask) < true_count <= _MAX_PADDED_DENSITY * len(mask):
        mask = np.concatenate([mask, np.ones(len(mask) // 10, bool)])
    return mask.nonzero()[0][:true_count]


def is_any_of(values: IntArray, members: Iterable[int]) -> BoolArray:
    """Return `np.isin(values, members)`, for one-byte `values` and at least one member."""
    first_member, *other_members = map(int, members)  # NumPy would convert `values` to compare them with an IntEnum.
    mask = values == first_member
    for member in other_members:
        mask |= values == member
    return mask


def select_first_true(choices: Iterable[tuple[int, BoolArray]], default: int) -> IntArray:
    """Return, for each element, the one-byte value of the first of `choices` whose mask is true, or else `default`."""
    choices = list(choices)
    result = np.full(len(choices[0][1]), default, np.uint8)
    for value, mask in reversed(choices):
        result ^= (result ^ np.uint8(value)) * mask.view(np.uint8)
    return result


def to_indices(selector: BoolArray | IntArray) -> IntArray:
    """Return the indices that `selector`, a mask or an index array, selects."""
    if selector.dtype == bool:
        return find_true_indices(selector.view(np.bool_))
    return selector.astype(np.intp, copy=False)


def gather_values(table: NDArray[Any], indices: IntArray) -> NDArray[Any]:
    """Return `table[indices]`. Unlike `take`, this is as fast for negative `indices` as for others."""
    return table[indices.astype(np.intp, copy=False)]


def decode_values(table: NDArray[Any], codes: IntArray) -> NDArray[Any]:
    """Return `table[codes]` as a read-only array. `codes` are not checked, and must not be negative."""
    if table.dtype == bool:
        return decode_values(table.view(np.uint8), codes).view(bool)
    return to_numpy(pc.take(to_arrow(table), to_arrow(codes), boundscheck=False))
