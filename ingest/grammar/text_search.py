"""Search the dictionary of a text column, which has tens of thousands of values of which few match."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepdb.ingest.conll.arrays import NO_ROW, BoolArray, IntArray, fill_nulls, make_string_array, to_arrow, to_numpy
from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.indexing import decode_values, find_true_indices, is_any_of

_MIN_LEAD_BYTE = 0xC0  # In UTF-8, each non-ASCII character starts with at least this byte.


def find_rows_matching(column: Column, pattern: str, required_characters: str) -> IntArray:
    """Return the rows that match `pattern`. Every match must contain at least one of `required_characters`."""
    first_bytes = {character.encode()[0] for character in required_characters}
    codes = _find_codes_with_bytes(column.values, lambda data: is_any_of(data, first_bytes))
    return _find_rows(column, codes[to_numpy(pc.match_substring_regex(column.values.take(to_arrow(codes)), pattern))])


def find_rows_equal_to(column: Column, *texts: str) -> IntArray:
    """Return the rows whose text is one of `texts`."""
    offsets, data = _get_buffers(column.values)
    # Only the values that start with the same byte as one of `texts` are hashed.
    is_first_byte = np.zeros(256, bool)
    is_first_byte[[text.encode()[0] for text in texts if text]] = True
    first_bytes = np.append(data, np.uint8(0)).take(offsets[:-1])
    codes = find_true_indices(is_first_byte.take(first_bytes) | (offsets[:-1] == offsets[1:]))
    is_match = pc.is_in(column.values.take(to_arrow(codes)), make_string_array(list(texts)))
    return _find_rows(column, codes[to_numpy(is_match)])


def find_lowercase_indices(column: Column, texts: Iterable[str]) -> IntArray:
    """Return the index in `texts` of each row's text in lower case, or NO_ROW if it is absent."""
    value_set = make_string_array(list(texts))
    # `ascii_lower` is many times as fast as `utf8_lower`, and suffices for most values.
    indices = fill_nulls(pc.index_in(pc.ascii_lower(column.values), value_set), NO_ROW).copy()
    codes = _find_codes_with_bytes(column.values, lambda data: data >= _MIN_LEAD_BYTE)
    indices[codes] = fill_nulls(pc.index_in(pc.utf8_lower(column.values.take(to_arrow(codes))), value_set), NO_ROW)
    return decode_values(indices, column.codes)


def _find_codes_with_bytes(values: pa.Array, predicate: Callable[[IntArray], BoolArray]) -> IntArray:
    """Return the indices of the `values` that contain a byte that satisfies `predicate`."""
    offsets, data = _get_buffers(values)
    byte_offsets = find_true_indices(predicate(data[offsets[0] : offsets[-1]])) + offsets[0]
    codes = np.searchsorted(offsets, byte_offsets.astype(np.int32), side="right") - 1
    return codes[np.diff(codes, prepend=-1) > 0]


def _get_buffers(values: pa.Array) -> tuple[IntArray, IntArray]:
    """Return the offset of each string followed by the end of the last one, and the bytes that they refer to."""
    if not len(values):
        return np.zeros(1, np.int32), np.empty(0, np.uint8)
    _, offsets, data = values.buffers()
    return np.frombuffer(offsets, np.int32, len(values) + 1, 4 * values.offset), np.frombuffer(data or b"", np.uint8)


def _find_rows(column: Column, codes: IntArray) -> IntArray:
    """Return the rows of `column` that have one of `codes`."""
    if not len(codes):
        return codes
    if len(codes) == 1:
        return find_true_indices(column.codes == int(codes[0]))
    is_match = np.zeros(len(column.values), bool)
    is_match[codes] = True
    return find_true_indices(decode_values(is_match, column.codes))
