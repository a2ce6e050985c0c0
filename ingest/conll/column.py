"""Dictionary-encoded text columns, so that string operations run once per distinct value instead of once per word."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from prepdb.ingest.conll.arrays import (
    NO_ROW,
    BoolArray,
    IntArray,
    fill_nulls,
    make_string_array,
    select_values,
    to_arrow,
    to_numpy,
    view_slices,
)
from prepdb.ingest.sources.blocks import BytesLike

_FIRST_COMBINING_BYTE = 0xCC  # This is the UTF-8 lead byte of U+0300. All text below it is already in NFC.


@dataclass(frozen=True)
class Column:
    """A text column whose row `i` is `values[codes[i]]`."""

    codes: IntArray
    values: pa.Array

    @staticmethod
    def encode(texts: pa.Array) -> Column:
        return Column.from_arrow(texts.dictionary_encode())

    @staticmethod
    def from_arrow(array: pa.DictionaryArray) -> Column:
        """Wrap a dictionary array without nulls."""
        return Column(to_numpy(array.indices), array.dictionary)

    @staticmethod
    def from_slices(data: BytesLike, starts: IntArray, ends: IntArray) -> Column:
        """Encode the strings `data[start:end]`, hashing them without copying them first."""
        # Encoding the nulls is faster than masking them. The array starts with one, so their code is 0.
        encoded = view_slices(data, starts, ends).dictionary_encode(null_encoding="encode")
        return Column(np.subtract(to_numpy(encoded.indices)[1::2], 1, dtype=np.intp), encoded.dictionary[1:])

    @staticmethod
    def from_codes(codes: IntArray, texts: list[str] | pa.Array) -> Column:
        """Return the column `texts[codes]`. `texts` may contain duplicates."""
        return Column.encode(make_string_array(texts) if isinstance(texts, list) else texts).take(codes)

    @staticmethod
    def constant(text: str, length: int) -> Column:
        return Column(np.zeros(length, np.int32), make_string_array([text]))

    def take(self, rows: IntArray) -> Column:
        """Return the specified rows. NO_ROW yields an arbitrary value, which the caller must mask."""
        return Column(self.codes.take(rows), self.values)

    def __getitem__(self, selector: BoolArray | IntArray) -> Column:
        return Column(select_values(self.codes, selector), self.values)

    def __add__(self, other: Column) -> Column:
        """Concatenate the rows of both columns."""
        codes = np.append(self.codes, other.codes + len(self.values))
        return Column.from_codes(codes, pa.concat_arrays([self.values, other.values]))

    def compact(self) -> Column:
        """Return the same rows with unreferenced values removed from the dictionary."""
        is_referenced = np.zeros(len(self.values), bool)
        codes = self.codes.astype(np.intp)
        is_referenced[codes] = True
        referenced_codes = np.flatnonzero(is_referenced)
        new_codes = np.empty(len(is_referenced), np.int32)
        new_codes[referenced_codes] = np.arange(len(referenced_codes))
        return Column(new_codes.take(codes), self.values.take(to_arrow(referenced_codes)))

    def replace_rows(self, *changes: tuple[IntArray, Column]) -> Column:
        """Return a copy with each change, a pair of rows and their new texts, applied in order."""
        compacted = [(rows, replacement.compact()) for rows, replacement in changes if len(rows)]
        if not compacted:
            return self
        new_texts = Column.encode(pa.concat_arrays([replacement.values for _, replacement in compacted]))
        # Looking up the many existing values among the few new ones is much cheaper than hashing them all.
        new_indices = _find_indices(self.values, new_texts.values)
        merged_codes = np.full(len(new_texts.values), NO_ROW, np.int32)
        merged_codes[new_indices[new_indices != NO_ROW]] = np.flatnonzero(new_indices != NO_ROW)
        appended = np.flatnonzero(merged_codes == NO_ROW)
        merged_codes[appended] = len(self.values) + np.arange(len(appended))
        codes, offset = self.codes.astype(np.int32), 0
        for rows, replacement in compacted:
            codes[rows] = merged_codes.take(new_texts.codes[offset:].take(replacement.codes))
            offset += len(replacement.values)
        return Column(codes, pa.concat_arrays([self.values, new_texts.values.take(to_arrow(appended))]))

    def replace_substrings(self, replacements: Mapping[str, str]) -> Column:
        """Replace substrings that are expected to be rare. A text that would become empty is left unchanged."""
        values = replace_substrings(self.values, replacements)
        if values is self.values:
            return self
        is_changed = to_numpy(pc.not_equal(values, self.values)) & (to_numpy(pc.binary_length(values)) > 0)
        rows = np.flatnonzero(is_changed.take(self.codes))
        return self.replace_rows((rows, Column(self.codes[rows], values)))

    def map_values(self, function: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
        """Return `function(text)` for each row. It is called once per dictionary value, so there should be few."""
        return self._expand_to_rows(np.array([function(value) for value in self.values.to_pylist()], dtype))

    def matches(self, pattern: str) -> BoolArray:
        return self._expand_to_rows(to_numpy(pc.match_substring_regex(self.values, pattern)))

    def contains(self, text: str) -> BoolArray:
        return self._expand_to_rows(to_numpy(pc.match_substring(self.values, text)))

    def is_in(self, *texts: str) -> BoolArray:
        return self._expand_to_rows(to_numpy(pc.is_in(self.values, make_string_array(list(texts)))))

    def to_arrow(self, valid: BoolArray | None = None) -> pa.Array:
        indices = to_arrow(self.codes.astype(np.int32, copy=False), valid)
        return pa.DictionaryArray.from_arrays(indices, self.values, safe=False)

    def _expand_to_rows(self, value_results: NDArray[Any]) -> NDArray[Any]:
        """Convert one result per dictionary value to one result per row."""
        # Most predicates test for something rare and have a constant result, which needs no gather.
        if len(value_results) and (value_results == value_results[0]).all():
            return np.full(len(self.codes), value_results[0])
        return value_results.take(self.codes)


def replace_substrings(texts: pa.Array, replacements: Mapping[str, str]) -> pa.Array:
    """Apply `replacements` to `texts`. Return the same object if a search of its buffer finds none of the keys."""
    data = (texts.buffers()[2] or pa.py_buffer(b"")).to_pybytes()
    for old, new in replacements.items():
        # Searching for single bytes is much faster than searching for a sequence, so it comes first.
        if all(byte in data for byte in old.encode()) and old.encode() in data:
            texts = pc.replace_substring(texts, old, new)
    return texts


def _find_indices(texts: pa.Array, value_set: pa.Array) -> IntArray:
    return fill_nulls(pc.index_in(texts, value_set), NO_ROW)


def factorize_columns(*columns: Column) -> tuple[IntArray, list[pa.Array]]:
    """Return a code for each row, and each column's text in every distinct combination."""
    codes, distinct_codes = factorize_rows(*(column.codes for column in columns))
    return codes, [
        column.values.take(to_arrow(column_codes)) for column, column_codes in zip(columns, distinct_codes, strict=True)
    ]


def factorize_rows(*arrays: IntArray) -> tuple[IntArray, tuple[IntArray, ...]]:
    """Return a code for each row of the non-negative integer `arrays`, and the arrays of the distinct rows."""
    sizes = [int(array.max(initial=0)) + 1 for array in arrays]
    keys = arrays[0].astype(np.int64)
    for array, size in zip(arrays[1:], sizes[1:], strict=True):
        if size > 1:
            keys = keys * size + array
    encoded = to_arrow(keys).dictionary_encode()
    return to_numpy(encoded.indices), np.unravel_index(to_numpy(encoded.dictionary), sizes)


def map_combinations(function: Callable[..., str], *columns: Column) -> Column:
    """Return `function` of the columns' texts in each row, calling it once per distinct combination."""
    codes, texts = factorize_columns(*columns)
    return Column.from_codes(codes, list(map(function, *(column.to_pylist() for column in texts), strict=True)))


def normalize_nfc(texts: pa.Array) -> pa.Array:
    """Return `texts` in Unicode NFC.

    Only strings with a character from U+0300 on are normalized. Normalizing all would cost more than parsing them.
    """
    if not len(texts):
        return texts
    _, offsets, data = texts.buffers()
    candidate_bytes = np.flatnonzero(np.frombuffer(data, np.uint8) >= _FIRST_COMBINING_BYTE)
    bounds = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    is_candidate = np.zeros(len(texts) + 2, bool)
    is_candidate[np.searchsorted(bounds, candidate_bytes, side="right")] = True
    mask = to_arrow(is_candidate[1:-1])
    candidates = texts.filter(mask)
    normalized = pl.Series(candidates).str.normalize("NFC").to_arrow().cast(pa.string())
    return texts if normalized.equals(candidates) else pc.replace_with_mask(texts, mask, normalized)
