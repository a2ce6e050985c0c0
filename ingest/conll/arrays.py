"""NumPy and Arrow array utilities shared by the CoNLL parser and the grammar rules."""

from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from prepdb.ingest.sources.blocks import BytesLike

type IntArray = NDArray[np.integer[Any]]
type BoolArray = NDArray[np.bool_]

NO_ROW = -1  # An array that this value may index ends in one sentinel entry.


def select_values(values: IntArray, selector: BoolArray | IntArray | slice) -> IntArray:
    """Return `values[selector]`. For a boolean mask, this is several times as fast as indexing."""
    if isinstance(selector, slice):
        return values[selector]
    return values.take(np.flatnonzero(selector) if selector.dtype == bool else selector)


def mask_rows(condition: BoolArray, rows: IntArray) -> IntArray:
    """Return `rows` with NO_ROW wherever `condition` is false.

    NO_ROW has all bits set, so a bitwise OR suffices. Unlike `np.where`, it causes no branch mispredictions.
    """
    return rows | (condition.view(np.int8) - np.int8(1))


def to_arrow(values: NDArray[Any], valid: BoolArray | None = None) -> pa.Array:
    """Wrap numbers or booleans in an Arrow array, with nulls where `valid` is false.

    `pa.array` is avoided because it imports pandas if that is installed.
    """
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    validity = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, pa.py_buffer(data)])


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """Return the numbers or booleans of `array`, which must have no nulls."""
    if array.type == pa.bool_():
        return np.from_dlpack(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


def fill_nulls(array: pa.Array, value: int) -> IntArray:
    """Return the int32 `array` with `value` in place of null. Passing `value` to Arrow would import pandas."""
    return to_numpy(array.fill_null(to_arrow(np.array([value], np.int32))[0]))


def copy_slices(data: BytesLike, starts: IntArray, ends: IntArray) -> pa.Array:
    """Return the strings `data[start:end]`. The ranges must be ascending and must not overlap."""
    odd_indices = np.arange(1, 2 * len(starts), 2, dtype=np.int32)
    return view_slices(data, starts, ends).take(to_arrow(odd_indices))


def view_slices(data: BytesLike, starts: IntArray, ends: IntArray) -> pa.Array:
    """Return the strings `data[start:end]` without copying them, at the odd indices of an array.

    Each even index holds a null that spans the bytes between two ranges.
    """
    offsets = np.zeros(2 * len(starts) + 1, np.int32)
    offsets[1::2], offsets[2::2] = starts, ends
    alternating_validity = pa.py_buffer(b"\xaa" * (len(starts) // 4 + 1))
    buffers = [alternating_validity, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), 2 * len(starts), buffers, null_count=len(starts))


def make_string_array(texts: list[str]) -> pa.Array:
    encoded = list(map(str.encode, texts))
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int32, len(texts) + 1)
    return wrap_string_buffer(b"".join(encoded), offsets)


def wrap_string_buffer(data: BytesLike, offsets: IntArray) -> pa.Array:
    """Return the strings between consecutive int32 `offsets` of `data`, without copying or validating them."""
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def make_list_array(list_indices: IntArray, items: pa.Array, list_count: int) -> pa.Array:
    """Group `items` into `list_count` lists. `list_indices` gives the list of each item and must be sorted."""
    offsets = np.zeros(list_count + 1, np.int32)
    np.cumsum(np.bincount(list_indices, minlength=list_count), out=offsets[1:])
    return pa.ListArray.from_arrays(to_arrow(offsets), items)


def concatenate_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Return the concatenation of `range(start, start + length)` for each start and length."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def join_indices(left: IntArray, right: IntArray) -> tuple[IntArray, IntArray]:
    """Return the index pairs of an inner join of `left` and `right`, ordered by left index, then by right index.

    The keys are row numbers. NO_ROW matches nothing.
    """
    order = np.argsort(right, kind="stable")
    keys = right.take(order)
    bounds = np.append(np.flatnonzero(np.diff(keys, prepend=NO_ROW)), len(keys))
    empty_group = len(bounds) - 1
    group_by_key = np.full(max(left.max(initial=0), keys.max(initial=0)) + 2, empty_group, np.int32)
    group_by_key[keys.take(bounds[:-1])] = np.arange(len(bounds) - 1)
    groups = group_by_key.take(left)
    lengths = np.diff(bounds, append=len(keys)).take(groups)
    return np.repeat(np.arange(len(left)), lengths), order.take(concatenate_ranges(bounds.take(groups), lengths))
