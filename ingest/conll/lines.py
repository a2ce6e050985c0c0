"""Index the lines, tabs and word ids of a block without decoding any other text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from prepdb.ingest.conll.arrays import BoolArray, IntArray, copy_slices, to_numpy, wrap_string_buffer
from prepdb.ingest.sources.blocks import BytesLike

type ByteArray = NDArray[np.uint8]

_TAB, _NEWLINE = 9, 10
_BYTE_ORDER_MARK = "\ufeff"  # It can start any line once files have been concatenated.
_INDENT_CHARACTERS = f" \r{_BYTE_ORDER_MARK}"
_MAX_ID_DIGITS = 8


class UnreadableLineError(Exception):
    """The line that contains the byte at `offset` is too long or, if `is_too_long` is false, not valid UTF-8."""

    def __init__(self, offset: int, is_too_long: bool) -> None:
        self.offset = offset
        self.is_too_long = is_too_long


@dataclass(frozen=True)
class LineIndex:
    """Arrays with one entry per line of `data`.

    A word id has the form `12`, `12-13` or `12.1`, optionally after a prefix that ends in `_`.

    Attributes:
        starts: The offset of the line after its indentation. A line of whitespace starts at its end.
        ends: The offset of the line's newline.
        first_byte: The byte at the start offset.
        tab_count: The number of tabs in the line.
        id_number: The first number of the id, or -1 if the line has no id.
        id_second_number: The second number of the id, or 0.
        id_separator: The byte between the two numbers, or 0 for a word.
        tab_offsets: By cell index, the offset of the tab after that cell. It is arbitrary if the line has no such tab.
    """

    data: BytesLike
    starts: IntArray
    ends: IntArray
    first_byte: ByteArray
    tab_count: IntArray
    id_number: IntArray
    id_second_number: IntArray
    id_separator: ByteArray
    tab_offsets: dict[int, IntArray]

    def get_text(self, line_numbers: IntArray) -> pa.Array:
        return copy_slices(self.data, self.starts[line_numbers], self.ends[line_numbers])


def index_lines(data: BytesLike, tabs: Sequence[int], max_line_bytes: int) -> LineIndex:
    """Index `data`, which must end in a newline, recording the offsets of the tabs after the cells in `tabs`."""
    # A chunk fits the longest valid line. At the default limit, it also fits the CPU cache.
    chunk_bytes = max_line_bytes + 1
    byte_offsets = _get_offset_series(chunk_bytes)
    chunk_results = [
        _index_chunk(data, start, end, tabs, byte_offsets) for start, end in _iterate_chunks(data, chunk_bytes)
    ]
    starts, ends, first_byte, tab_count, id_number, id_second_number, id_separator, *tab_offsets = map(
        np.concatenate, zip(*chunk_results, strict=True)
    )
    return LineIndex(
        data=data,
        starts=starts,
        ends=ends,
        first_byte=first_byte,
        tab_count=tab_count,
        id_number=id_number,
        id_second_number=id_second_number,
        id_separator=id_separator,
        tab_offsets=dict(zip(tabs, tab_offsets, strict=True)),
    )


def _iterate_chunks(data: BytesLike, chunk_bytes: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of chunks of complete lines, after validating each as UTF-8."""
    start = 0
    while start < len(data):
        end = data.rfind(b"\n", start, start + chunk_bytes) + 1
        if not end:
            raise UnreadableLineError(start, is_too_long=True)
        try:
            wrap_string_buffer(data, np.array([start, end], np.int32)).validate(full=True)
        except pa.ArrowInvalid:
            # Arrow validates faster than Python, but does not report the offset of the error.
            try:
                data[start:end].decode()
            except UnicodeDecodeError as error:
                raise UnreadableLineError(start + error.start, is_too_long=False) from None
        yield start, end
        start = end


@cache
def _get_offset_series(length: int) -> pl.Series:
    return pl.Series(np.arange(length, dtype=np.int32))


def _index_chunk(
    data: BytesLike, offset: int, end: int, tabs: Sequence[int], byte_offsets: pl.Series
) -> list[IntArray]:
    """Return the arrays of LineIndex, in the order of its fields, for `data[offset:end]`."""
    chunk = np.frombuffer(data, np.uint8, end - offset, offset)
    # Polars filters by a bit mask three times as fast as NumPy finds the true entries of a byte mask.
    chunk_series = pl.Series(chunk)
    is_newline = chunk_series == _NEWLINE
    is_separator = is_newline | (chunk_series == _TAB)
    separators = byte_offsets.head(len(chunk)).filter(is_separator).to_numpy()
    # These two arrays hold the index in `separators` of the last and the first separator of each line.
    last_separator = (
        byte_offsets.head(len(separators)).filter(is_newline.filter(is_separator)).to_numpy().astype(np.intp)
    )
    first_separator = np.concatenate(([0], last_separator[:-1] + 1))
    ends = separators.take(last_separator)
    starts = np.concatenate(([0], ends[:-1] + 1), dtype=np.int32)

    first_byte = chunk.take(starts)
    starts_with_whitespace = (first_byte <= ord(" ")) & (first_byte != _NEWLINE)
    indented = np.flatnonzero(starts_with_whitespace | (first_byte == _BYTE_ORDER_MARK.encode()[0]))
    if len(indented):
        indented_text = copy_slices(data, starts[indented] + offset, ends[indented] + offset)
        trimmed_text = pc.utf8_ltrim(indented_text, _INDENT_CHARACTERS)
        is_blank = to_numpy(pc.match_substring_regex(trimmed_text, r"^\s*$"))
        starts[indented] = ends[indented] - np.where(is_blank, 0, to_numpy(pc.binary_length(trimmed_text)))
        first_byte = chunk.take(starts)
    id_ends = separators.take(first_separator)
    comments = np.flatnonzero(first_byte == ord("#"))
    id_ends[comments] = starts[comments]  # Many comments end in a number, which would be slow to parse as an id.
    return [
        starts + offset,
        ends + offset,
        first_byte,
        (last_separator - first_separator).astype(np.int32),
        *_parse_ids(chunk, starts, id_ends),
        *(separators.take(first_separator + tab, mode="clip") + offset for tab in tabs),
    ]


def _parse_ids(chunk: ByteArray, starts: IntArray, ends: IntArray) -> tuple[IntArray, IntArray, ByteArray]:
    """Return the first number, second number and separator of the id in each range of `chunk`."""
    number, previous_offset, previous_byte, has_digits = _parse_trailing_numbers(chunk, ends)
    second_number, separator = np.zeros_like(number), np.zeros_like(previous_byte)
    # One unsigned comparison tests for both `-` and `.`, which are adjacent in ASCII.
    pairs = np.flatnonzero(has_digits & (previous_byte - np.uint8(ord("-")) < 2))
    if len(pairs):
        second_number[pairs], separator[pairs] = number[pairs], previous_byte[pairs]
        number[pairs], previous_offset[pairs], previous_byte[pairs], has_digits[pairs] = _parse_trailing_numbers(
            chunk, previous_offset[pairs]
        )
    is_valid = has_digits & ((previous_offset + 1 == starts) | (previous_byte == ord("_")))
    number[np.flatnonzero(~is_valid)] = -1
    return number, second_number, separator


def _parse_trailing_numbers(
    chunk: ByteArray, ends: IntArray, max_digits: int = _MAX_ID_DIGITS
) -> tuple[IntArray, IntArray, ByteArray, BoolArray]:
    """Parse the digits before each of `ends`, two per recursion step.

    Return their value, the offset and the value of the byte before them, and whether there are any digits.
    """
    zero = np.uint8(ord("0"))
    previous_offset = ends - np.intp(1)
    ones = chunk.take(previous_offset) - zero
    tens = chunk.take(np.maximum(previous_offset - 1, -1)) - zero  # Index -1 is the chunk's final newline.
    has_digits = ones < 10
    has_tens = has_digits & (tens < 10)
    previous_offset -= has_digits.view(np.uint8) + has_tens.view(np.uint8)
    value = (ones + tens * has_tens * np.uint8(10)).astype(np.int32)
    previous_byte = chunk.take(previous_offset)
    if max_digits > 2 and len(long_rows := np.flatnonzero(has_tens & (previous_byte - zero < 10))):
        hundreds, previous_offset[long_rows], previous_byte[long_rows], _ = _parse_trailing_numbers(
            chunk, previous_offset[long_rows] + 1, max_digits - 2
        )
        value[long_rows] += 100 * hundreds
    return value, previous_offset, previous_byte, has_digits
