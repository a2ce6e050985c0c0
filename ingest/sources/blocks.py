"""Split a byte stream into blocks of complete sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from prepdb.common.limits import Limits
from prepdb.ingest.limit_messages import describe_line_limit, describe_sentence_limit
from prepdb.ingest.sources.layouts import Layout

type BytesLike = bytes | bytearray

FILE_TERMINATOR = b"\n\n"  # It is appended to every file, in case the last line or sentence is unterminated.

# Memory use grows with the number of lines as well as with their size. A block of typical CoNLL-U has 400,000 lines.
_MAX_BLOCK_LINES = 700_000
_MAX_CONVERTED_CELLS = 5_000_000  # A conversion holds every column of every line, even of a blank one.
_COUNT_STEP_BYTES = 1 << 18  # This much fits the CPU cache.

_INDENT = re.compile(rb"(?:[ \r]|\xef\xbb\xbf)*")
_ID_BEFORE_FIRST_WORD = re.compile(rb"(?:[^\t]*_)?(?:0*1-|0+\.)\d+(\t|$)")
_FIRST_WORD_ID = re.compile(rb"(?:[^\t]*_)?0*1(\t|$)")
_LINE_BREAK_TOKEN = re.compile(rb"\d+\t\s*")  # The blank lines after such a word are its form, not a sentence end.


class SizeLimitError(Exception):
    """A line or sentence exceeds its size limit. It starts `line_offset` lines after the last complete block."""

    def __init__(self, line_offset: int, reason: str) -> None:
        self.line_offset = line_offset
        self.reason = reason


@dataclass(frozen=True)
class Block:
    """The unit of parallel work: consecutive sentences of one large file, or several small files with one layout."""

    data: BytesLike
    paths: list[str]
    file_ends: list[int]  # This holds the offset in `data` at which each file ends.
    layout: Layout
    encoding: str


def get_max_block_lines(layout: Layout) -> int:
    """Return the number of lines that are processed at once. No sentence may have more, including its comments."""
    return min(_MAX_BLOCK_LINES, _MAX_CONVERTED_CELLS // max(len(layout.input_columns), 1))


def count_lines(data: BytesLike) -> int:
    """Return the number of newlines in `data`, several times as fast as `bytes.count`."""
    array = np.frombuffer(data, np.uint8)
    return sum(
        int(np.count_nonzero(array[start : start + _COUNT_STEP_BYTES] == ord("\n")))
        for start in range(0, len(array), _COUNT_STEP_BYTES)
    )


def limit_chunk_lines(chunks: Iterable[bytes], max_lines: int) -> Iterator[tuple[bytes, int]]:
    """Yield `chunks` with their numbers of newlines, halving each until no result has more than `max_lines`."""
    for chunk in chunks:
        if (line_count := count_lines(chunk)) <= max_lines:
            yield chunk, line_count
        else:
            yield from limit_chunk_lines([chunk[: len(chunk) // 2], chunk[len(chunk) // 2 :]], max_lines)


def align_to_sentences(chunks: Iterable[bytes], limits: Limits) -> Iterator[BytesLike]:
    """Regroup `chunks` into blocks that end at a sentence boundary. Raise SizeLimitError if none is in reach."""
    pieces: list[bytes] = []
    added_bytes = added_lines = 0
    try:
        for chunk, line_count in limit_chunk_lines(chunks, _MAX_BLOCK_LINES):
            if added_bytes + len(chunk) > limits.block_bytes or added_lines + line_count > _MAX_BLOCK_LINES:
                data = bytearray().join(pieces)  # Unlike appending, joining releases the GIL.
                end = find_last_sentence_end(data)
                remainder = bytes(data[end:])
                pieces, added_bytes, added_lines = [], 0, 0
                if end:
                    del data[end:]
                    yield data
                _validate_unfinished_sentence(remainder, limits)
                pieces.append(remainder)
            pieces.append(chunk)
            added_bytes += len(chunk)
            added_lines += line_count
        data = bytearray().join(pieces)
        end = find_last_sentence_end(data)
        pieces = [bytes(memoryview(data)[:end])]
        _validate_unfinished_sentence(data[end:], limits)
    except SizeLimitError:
        # The error, which `chunks` can also raise, counts its line from the end of the sentences in `pieces`.
        if preceding_data := b"".join(pieces):
            yield preceding_data
        raise
    data += FILE_TERMINATOR
    yield data


def _validate_unfinished_sentence(data: BytesLike, limits: Limits) -> None:
    last_line_start = data.rfind(b"\n") + 1
    if len(data) - last_line_start > limits.max_line_bytes:
        raise SizeLimitError(data.count(b"\n"), describe_line_limit(limits))
    if len(data) > limits.max_sentence_bytes or count_lines(data) > _MAX_BLOCK_LINES:
        raise SizeLimitError(0, describe_sentence_limit(limits, _MAX_BLOCK_LINES))


def find_last_sentence_end(data: BytesLike) -> int:
    """Return the offset after the last word line that is known to end a sentence, or 0 if there is none.

    The comments after that line belong to the next sentence.
    """
    end = data.rfind(b"\n")
    is_before_boundary = False
    while end > 0:
        start = data.rfind(b"\n", 0, end) + 1
        line = _INDENT.sub(b"", data[start:end], count=1)
        if not line.strip(b" \t\r\f") or _ID_BEFORE_FIRST_WORD.match(line):
            is_before_boundary = True
        elif _LINE_BREAK_TOKEN.fullmatch(line):
            is_before_boundary = False
        elif line[0] not in b"#<":
            if is_before_boundary:
                return end + 1
            is_before_boundary = bool(_FIRST_WORD_ID.match(line))
        end = start - 1
    return 0
