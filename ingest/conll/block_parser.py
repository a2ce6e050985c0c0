"""Parse a block of CoNLL into words and sentences, and detect malformed sentences."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepdb.common.errors import LineError, describe_encoding_error
from prepdb.common.limits import Limits
from prepdb.ingest.conll.arrays import (
    NO_ROW,
    BoolArray,
    IntArray,
    concatenate_ranges,
    copy_slices,
    make_string_array,
    to_arrow,
    to_numpy,
)
from prepdb.ingest.conll.cells import get_span_tabs, parse_cells
from prepdb.ingest.conll.column import Column, normalize_nfc
from prepdb.ingest.conll.comments import join_sentence_lines, parse_comments
from prepdb.ingest.conll.lines import LineIndex, UnreadableLineError, index_lines
from prepdb.ingest.conll.scopes import ScopeChange
from prepdb.ingest.conll.whitespace import repair_whitespace_tokens
from prepdb.ingest.conll.words import NOT_MULTIWORD, UNATTACHED, Words, is_neutral_label
from prepdb.ingest.limit_messages import describe_line_limit
from prepdb.ingest.sources.blocks import Block
from prepdb.ingest.sources.layouts import PLACEHOLDER_LINE

type Reason = str | Callable[[int], str]  # A message, or a function that returns the message for a row.

_INVALID_HEAD = 1 << 30
# No corpus has this many lines of which so few are words. Reading on could take hours.
_MIN_SPARSE_LINES = 100_000
_MAX_LINES_PER_WORD = 25
_MAX_ATTRIBUTES = 1_000_000  # Each becomes a comment line. Real markup has far fewer in a block.
_HEAD = re.compile(r"(?:\S*_)?([0-9]{1,7})")
_GENERATED_LINE = re.compile(rb"^(#.*)?\n", re.MULTILINE)
_NO_SPACE_AFTER = r"(^|\|)SpaceAfter=No(\||$)"


class SentenceError(NamedTuple):
    line: int
    reason: str


@dataclass
class SentenceErrors:
    """The first error detected in each malformed sentence of a block, by sentence index."""

    by_sentence: dict[int, SentenceError] = field(default_factory=dict)

    def add_for_rows(self, rows: IntArray, sentence_by_row: IntArray, line_by_row: IntArray, reason: Reason) -> None:
        """Record `reason` for the sentence of each of `rows`, unless that sentence already has an error."""
        sentences, first_indices = np.unique(sentence_by_row[rows], return_index=True)
        for sentence, row in zip(sentences.tolist(), rows[first_indices].tolist(), strict=True):
            if sentence not in self.by_sentence:
                message = reason if isinstance(reason, str) else reason(row)
                self.by_sentence[sentence] = SentenceError(int(line_by_row[row]), message)


def parse_block(block: Block, limits: Limits) -> ParsedBlock:
    """Parse `block`. If it has errors and contains unescaped whitespace tokens, repair those and parse it again."""
    parsed = ParsedBlock(block, limits)
    repaired_block = repair_whitespace_tokens(block) if parsed.errors.by_sentence else block
    return parsed if repaired_block is block else ParsedBlock(repaired_block, limits)


class ParsedBlock:
    """The words, comments and errors of a block. Lines and sentences are numbered from 0 within the block.

    A row is a line that is neither blank nor a comment, and so should hold a word, a multiword token or an empty node.

    Attributes:
        file_line_bounds: The first line of each file, followed by the number of lines.
        file_sentence_bounds: The first sentence of each file, followed by the number of sentences.
        sentence_lines: The line of each sentence's first row.
        words: The words of all sentences, including malformed ones.
        comments: The comment lines of each sentence.
        other_lines: The multiword token and empty node lines of each sentence.
        scope_changes: The starts and ends of documents, paragraphs and other elements, in sentence order.
    """

    def __init__(self, block: Block, limits: Limits) -> None:
        self._layout = block.layout
        self._limits = limits
        self._lines = lines = _index_block_lines(block, limits)
        self.errors = SentenceErrors()
        self.file_line_bounds = np.searchsorted(lines.ends, np.array([0, *block.file_ends], np.int32))

        is_blank, is_markup = lines.first_byte == ord("\n"), lines.first_byte == ord("<")
        is_comment = is_markup | (lines.first_byte == ord("#"))
        self._row_lines = row_lines = np.flatnonzero(~(is_blank | is_comment))
        self._validate_word_density(block.paths)
        self._validate_attribute_count(np.flatnonzero(is_markup), block.paths)
        id_number, id_separator = lines.id_number.take(row_lines), lines.id_separator.take(row_lines)

        first_rows = self._find_sentence_starts(id_number, id_separator, np.flatnonzero(is_blank))
        self._row_bounds = np.append(first_rows, len(row_lines))
        self.sentence_count = len(first_rows)
        self.sentence_lines = row_lines[first_rows]
        self.file_sentence_bounds = np.searchsorted(self.sentence_lines, self.file_line_bounds)
        sentence_by_row = np.repeat(np.arange(len(first_rows), dtype=np.int32), np.diff(self._row_bounds))

        words, word_lines = self._parse_words(id_number, id_separator, sentence_by_row)
        self._word_bounds = np.searchsorted(words.sentence, np.arange(self.sentence_count + 1, dtype=np.int32))
        self._validate_trees(words, word_lines)

        non_word_rows = np.flatnonzero(id_separator)
        non_word_text = normalize_nfc(pc.ascii_rtrim_whitespace(lines.get_text(row_lines[non_word_rows])))
        self.other_lines = join_sentence_lines(non_word_text, sentence_by_row[non_word_rows], self.sentence_count)
        is_range = id_separator[non_word_rows] == ord("-")
        range_rows = non_word_rows[is_range]
        self.words = self._apply_multiword_tokens(
            words,
            token_lines=non_word_text.filter(to_arrow(is_range)),
            sentences=sentence_by_row[range_rows],
            first_ids=id_number[range_rows],
            last_ids=lines.id_second_number[row_lines[range_rows]],
        )
        self.comments, self.scope_changes = self._parse_comments(np.flatnonzero(is_comment), is_markup)

    def drop_rejected_sentences(self, words: Words) -> Words:
        """Return `words` without those of sentences that have an error, or the same object if there are none."""
        has_error = np.zeros(self.sentence_count, bool)
        has_error[list(self.errors.by_sentence)] = True
        if not has_error.any() or not (is_rejected := has_error.take(words.sentence)).any():
            return words
        return words.take(np.flatnonzero(~is_rejected))

    def get_source_text(self, sentence: int) -> str:
        """Return the non-blank input lines of `sentence`, including its comments."""
        first_row, end_row = self._row_bounds[sentence : sentence + 2]
        file_index = np.searchsorted(self.file_sentence_bounds, sentence, side="right") - 1
        first_line = max(self._row_lines[first_row - 1] + 1 if first_row else 0, self.file_line_bounds[file_index])
        lines = self._lines.get_text(np.arange(first_line, self._row_lines[end_row - 1] + 1)).to_pylist()
        return "\n".join(line for line in lines if line not in ("", PLACEHOLDER_LINE))

    def to_source_lines(self, lines: IntArray) -> IntArray:
        """Return the numbers that `lines` have if the lines that a conversion has generated are not counted."""
        return lines if self._source_lines is None else self._source_lines[lines]

    @cached_property
    def _source_lines(self) -> IntArray | None:
        if not self._layout.table_dialect:
            return None
        is_generated = np.isin(self._lines.first_byte, list(b"\n#"))
        return np.append(0, np.cumsum(~is_generated))

    def _validate_word_density(self, paths: list[str]) -> None:
        """Raise LineError if a file's segment is long and consists almost entirely of lines without a word."""
        line_counts = np.diff(self.file_line_bounds)
        row_counts = np.diff(np.searchsorted(self._row_lines, self.file_line_bounds))
        is_sparse = (line_counts >= _MIN_SPARSE_LINES) & (line_counts > _MAX_LINES_PER_WORD * row_counts)
        for index in np.flatnonzero(is_sparse):
            raise LineError(
                paths[index],
                1,
                f"only {row_counts[index]:,} of the next {line_counts[index]:,} lines are words. The others are blank, "
                "comments or markup. Remove them, or check that this is the right file",
            )

    def _validate_attribute_count(self, markup_lines: IntArray, paths: list[str]) -> None:
        """Raise LineError at the line where `markup_lines` exceed the maximum number of attributes."""
        counts = np.cumsum(to_numpy(pc.count_substring(self._lines.get_text(markup_lines), "=")))
        for line in markup_lines[counts > _MAX_ATTRIBUTES][:1]:
            file_index = int(np.searchsorted(self.file_line_bounds, line, side="right")) - 1
            raise LineError(
                paths[file_index],
                int(line - self.file_line_bounds[file_index]) + 1,
                f"the markup before this line has more than {_MAX_ATTRIBUTES:,} attributes in one block. "
                "Remove the attributes that you do not need",
            )

    def _find_sentence_starts(self, id_number: IntArray, id_separator: IntArray, blank_lines: IntArray) -> IntArray:
        """Return the first row of each sentence: the row after a blank line, or id 1 if that line is missing."""
        is_start = np.append(id_number == 1, False)
        non_word_rows = np.flatnonzero(id_separator)
        # The ids 1-2 and 0.1 precede word 1.
        leading_rows = non_word_rows[id_number[non_word_rows] == (id_separator[non_word_rows] == ord("-"))]
        is_start[non_word_rows] = False
        is_start[leading_rows] = True
        is_start[leading_rows + 1] = False
        is_start[np.searchsorted(self._row_lines, blank_lines)] = is_start[0] = True
        return np.flatnonzero(is_start[:-1])

    def _parse_words(
        self, id_number: IntArray, id_separator: IntArray, sentence_by_row: IntArray
    ) -> tuple[Words, IntArray]:
        """Return the words and the line of each, recording an error for each row with a bad id or column count."""
        row_lines = self._row_lines
        self.errors.add_for_rows(
            np.flatnonzero(id_number < 0), sentence_by_row, row_lines, "the line starts with no word id"
        )
        is_too_narrow = self._lines.tab_count.take(row_lines) < len(self._layout.columns) - 1
        self._add_column_count_errors(np.flatnonzero(is_too_narrow & (id_separator == 0)), sentence_by_row, row_lines)
        word_rows = np.flatnonzero((id_separator == 0) & (id_number >= 0) & ~is_too_narrow)
        word_lines, sentence_by_word = row_lines.take(word_rows), sentence_by_row.take(word_rows)
        cells, too_wide_words = parse_cells(self._lines, word_lines, self._layout)
        self._add_column_count_errors(too_wide_words, sentence_by_word, word_lines)
        words = Words(
            sentence=sentence_by_word,
            position=id_number.take(word_rows),
            head=cells.pop("head").map_values(_parse_head, np.int32),
            multiword=Column.constant(NOT_MULTIWORD, len(word_rows)),
            space_after=~cells["misc"].matches(_NO_SPACE_AFTER),
            **cells,
        )
        return words, word_lines

    def _add_column_count_errors(self, rows: IntArray, sentence_by_row: IntArray, line_by_row: IntArray) -> None:
        expected_count = len(self._layout.source_columns)
        added_count = len(self._layout.columns) - expected_count  # Converting a vertical adds columns.

        def describe_error(row: int) -> str:
            actual_count = self._lines.tab_count[line_by_row[row]] + 1 - added_count
            return f"wrong column count: {actual_count}, {self._layout.name} here has {expected_count}"

        self.errors.add_for_rows(rows, sentence_by_row, line_by_row, describe_error)

    def _validate_trees(self, words: Words, word_lines: IntArray) -> None:
        """Record an error for each sentence that is empty or too long, or has invalid ids or heads."""
        lengths = np.diff(self._word_bounds)

        def add_errors(rows: IntArray, reason: Reason) -> None:
            self.errors.add_for_rows(rows, words.sentence, word_lines, reason)

        def describe_head_error(row: int) -> str:
            if words.head[row] == _INVALID_HEAD:
                return "the head is not a word id"
            return f"head out of range: {words.head[row]}, in a sentence of {lengths[words.sentence[row]]} words"

        sentences = np.arange(self.sentence_count)
        self.errors.add_for_rows(sentences[lengths == 0], sentences, self.sentence_lines, "the sentence has no words")
        max_words = self._limits.max_sentence_words
        add_errors(self._word_bounds[:-1][lengths > max_words], f"the sentence is longer than {max_words:,} words")

        expected_ids = np.arange(1, len(words) + 1, dtype=np.int32)
        expected_ids -= np.repeat(self._word_bounds[:-1].astype(np.int32), lengths)
        misnumbered = np.flatnonzero(words.position != expected_ids)
        add_errors(misnumbered, lambda row: f"gap in ids: {words.position[row]} where {expected_ids[row]} is due")

        out_of_range = np.flatnonzero(words.head > np.repeat(lengths.astype(np.int32), lengths))
        add_errors(out_of_range, describe_head_error)

        self_loops = np.flatnonzero(words.head == words.position)
        is_root = words.deprel.take(self_loops).map_values(is_neutral_label, bool)
        add_errors(self_loops[~is_root], "cycle in the heads")
        words.parent[misnumbered] = words.parent[out_of_range] = NO_ROW
        add_errors(_find_rootless_rows(words.parent, max_depth=int(lengths.max(initial=0))), "cycle in the heads")

    def _apply_multiword_tokens(
        self, words: Words, *, token_lines: pa.Array, sentences: IntArray, first_ids: IntArray, last_ids: IntArray
    ) -> Words:
        """Copy each multiword token's form and spacing to its words. Tokens with an invalid id range are ignored."""
        starts, lengths = self._word_bounds[sentences] + first_ids - 1, last_ids - first_ids + 1
        is_valid = (first_ids > 0) & (lengths > 0) & (starts + lengths <= self._word_bounds[sentences + 1])
        is_valid &= lengths <= self._limits.max_multiword_words
        if not is_valid.any():
            return words
        token_lines, starts, lengths = token_lines.filter(to_arrow(is_valid)), starts[is_valid], lengths[is_valid]
        forms = pc.replace_substring_regex(token_lines, r"^[^\t]*\t?([^\t]*).*", r"\1")
        covered_rows = concatenate_ranges(starts, lengths)
        words.space_after[covered_rows] = False
        words.space_after[starts + lengths - 1] = ~to_numpy(pc.match_substring(token_lines, "SpaceAfter=No"))
        multiword = words.multiword.replace_rows(
            (covered_rows, Column.constant("", len(covered_rows))), (starts, Column.encode(forms))
        )
        return replace(words, multiword=multiword)

    def _parse_comments(self, comment_lines: IntArray, is_markup: BoolArray) -> tuple[pa.Array, list[ScopeChange]]:
        """Assign each comment to the sentence that contains or follows it in the same file."""
        sentences = np.searchsorted(self._row_lines[self._row_bounds[1:] - 1], comment_lines)
        next_file = np.searchsorted(self.file_line_bounds, comment_lines, side="right")
        has_sentence = sentences < self.file_sentence_bounds[next_file]
        comment_lines = comment_lines[has_sentence]
        comments, scope_changes = parse_comments(
            self._lines.get_text(comment_lines), is_markup[comment_lines], sentences[has_sentence], self.sentence_count
        )
        return self._append_prefix_ids(comments), scope_changes

    def _append_prefix_ids(self, comments: pa.Array) -> pa.Array:
        """Append a `sent_id` comment to each sentence whose word ids have a prefix, such as `12` in `12_3`."""
        starts, ends = self._lines.starts[self.sentence_lines], self._lines.tab_offsets[0][self.sentence_lines]
        if (ends - starts <= 1).all():
            return comments
        first_ids = copy_slices(self._lines.data, starts, ends)
        has_prefix = pc.match_substring(first_ids, "_")
        if not has_prefix.true_count:
            return comments
        id_comments = pc.replace_substring_regex(first_ids, "^(.*)_.*", r"# sent_id = \1")
        extended_comments = pc.binary_join_element_wise(comments, id_comments, make_string_array(["\n"])[0])
        return pc.if_else(has_prefix, pc.ascii_ltrim(extended_comments, "\n"), comments)


def _index_block_lines(block: Block, limits: Limits) -> LineIndex:
    """Index the lines of `block`. Raise LineError, with the file's path, if a line is too long or not UTF-8."""
    try:
        return index_lines(block.data, get_span_tabs(block.layout), limits.max_line_bytes)
    except UnreadableLineError as error:
        file_index = bisect_right(block.file_ends, error.offset)
        preceding_data = block.data[[0, *block.file_ends][file_index] : error.offset]
        if block.layout.table_dialect:
            preceding_data = _GENERATED_LINE.sub(b"", preceding_data)
        line = preceding_data.count(b"\n") + 1
        reason = describe_line_limit(limits) if error.is_too_long else describe_encoding_error(block.encoding)
        raise LineError(block.paths[file_index], line, reason) from None


def _find_rootless_rows(parent: IntArray, max_depth: int) -> IntArray:
    """Return the rows whose chain of heads runs into a cycle, using pointer jumping."""
    ancestor = parent
    # Each step doubles the distance. Few words are deeper than 8, so later steps process only the remaining rows.
    for _ in range(3):
        ancestor = ancestor.take(ancestor)
    rows = np.flatnonzero(ancestor != NO_ROW)
    for _ in range(max_depth.bit_length()):
        ancestor[rows] = ancestor.take(ancestor.take(rows))
        rows = rows[ancestor.take(rows) != NO_ROW]
    return rows


def _parse_head(cell: str) -> int:
    if cell in ("_", "-", ""):
        return UNATTACHED
    return int(match[1]) if (match := _HEAD.fullmatch(cell)) else _INVALID_HEAD
