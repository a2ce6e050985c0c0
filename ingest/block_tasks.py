"""The tasks that turn one block into a partition. They run unchanged on threads and on Dask workers.

There are two tasks, because a block's line and sentence numbers depend on all blocks before it.
`build_block_tables` needs only the block. `write_partition` also receives the offsets at which the block starts.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from prepdb.common.errors import LineError
from prepdb.common.limits import DEFAULT_LIMITS, Limits
from prepdb.ingest import parquet_writer
from prepdb.ingest.conll.arrays import IntArray, make_string_array, to_arrow
from prepdb.ingest.conll.block_parser import ParsedBlock, SentenceError, parse_block
from prepdb.ingest.conll.column import Column
from prepdb.ingest.conll.digests import compute_sentence_digests
from prepdb.ingest.conll.scopes import BlockMetadata, ScopeChange, rename_attributes
from prepdb.ingest.conll.texts import build_sentence_texts
from prepdb.ingest.conll.words import UNATTACHED, Words
from prepdb.ingest.derivation import FileGrammar, TableRows, build_tree, count_occurrences, derive_tables
from prepdb.ingest.grammar.attachment_check import AttachmentCounts, count_missing_attachments
from prepdb.ingest.grammar.language import Lexicon
from prepdb.ingest.grammar.language_detection import detect_possible_languages, resolve_file_languages
from prepdb.ingest.grammar.rules.spelling import find_words_without_lemma
from prepdb.ingest.grammar.scheme_detection import WITHHELD_REASON, detect_schemes, reject_inconsistent_sentences
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree
from prepdb.ingest.sources.blocks import Block

_MAX_MALFORMED_SENTENCES = 100_000  # This is more than all the sentences in a block of a real corpus.


@dataclass(frozen=True)
class ParseOptions:
    """The options for parsing a block.

    Attributes:
        scheme: The annotation scheme, or None to detect it for each file.
        possible_languages: The candidate language codes, or None to detect them for each file.
        is_scheme_validated: Whether the block's file has already been checked against `scheme`.
    """

    scheme: str | None = None
    possible_languages: str | None = None
    lexicon: Lexicon = field(default_factory=dict)
    is_scheme_validated: bool = False
    limits: Limits = DEFAULT_LIMITS


@dataclass(frozen=True)
class FileStatistics:
    """The statistics of one file's segment of a block.

    Attributes:
        first_sentence: The index in the block of the segment's first sentence.
        first_error: The error of the first malformed sentence. Its line counts from 1 at the start of the segment.
        counts: The increments to the counters of FileRecord, by field name.
        first_unread_marker: The form and tag of the first word that is labelled `case` but is not an adposition.
    """

    grammar: FileGrammar
    possible_languages: str
    first_sentence: int
    first_error: SentenceError | None
    scope_changes: list[ScopeChange]
    counts: dict[str, int]
    first_unread_marker: str | None
    attachment_counts: AttachmentCounts


@dataclass(frozen=True)
class BlockTables:
    """The rows of all four tables for one block, with statistics and line bounds for each of its files."""

    file_statistics: list[FileStatistics]
    file_line_bounds: IntArray
    tables: dict[str, TableRows]


@dataclass(frozen=True)
class BlockOffsets:
    """The position of a block in its corpus.

    Attributes:
        line_offsets: For each file, the number of its lines in earlier blocks.
        sentence_offsets: For each file, the number of its sentences in earlier blocks, including rejected ones.
        metadata: What its sentences inherit from their documents, paragraphs and other elements.
    """

    corpus: str
    file_names: list[str]
    line_offsets: list[int]
    sentence_offsets: list[int]
    metadata: BlockMetadata


def build_block_tables(block: Block, options: ParseOptions) -> BlockTables:
    """Parse `block`, detect each file's scheme and language, and apply the grammar rules."""
    parsed, words, file_bounds = _parse_valid_words(block, options.limits)
    grammars, possible_languages = _detect_grammars(words, file_bounds, block, options)
    tree = build_tree(words, file_bounds, grammars, options.lexicon)
    reject_inconsistent_sentences(parsed, tree)
    consistent_words = parsed.drop_rejected_sentences(words)
    if consistent_words is not words:
        file_bounds = _find_file_bounds(consistent_words.sentence, parsed)
        tree = build_tree(consistent_words, file_bounds, grammars, options.lexicon)

    words_without_lemma = find_words_without_lemma(tree)  # This must precede derive_tables, which repairs the tree.
    rejects = _build_reject_rows(parsed)
    tables = derive_tables(tree)
    tables["sentences"] = _build_sentence_rows(parsed, tree.words, rejects.sentence_indices)
    tables["rejects"] = rejects
    statistics = _compute_file_statistics(
        parsed,
        tree,
        tables,
        grammars=grammars,
        possible_languages=possible_languages,
        words_without_lemma=words_without_lemma,
    )
    return BlockTables(statistics, parsed.to_source_lines(parsed.file_line_bounds), tables)


def detect_block_grammars(block: Block, options: ParseOptions) -> tuple[list[FileGrammar], list[str]]:
    """Return the grammar and the possible languages that `build_block_tables` would find for each file."""
    _, words, file_bounds = _parse_valid_words(block, options.limits)
    return _detect_grammars(words, file_bounds, block, options)


def write_partition(
    block: BlockTables, offsets: BlockOffsets, store_directory: Path, partition_name: str, *, flush: bool = True
) -> str:
    """Add the key, line and inherited columns to the tables of `block`, write them, and return `partition_name`."""
    first_sentences = np.array([statistics.first_sentence for statistics in block.file_statistics])
    sentence_counts = [
        statistics.counts["sentences"] + statistics.counts["rejected"] for statistics in block.file_statistics
    ]
    file_by_sentence = np.repeat(np.arange(len(first_sentences), dtype=np.int32), sentence_counts)
    sentence_shifts = offsets.sentence_offsets - first_sentences + 1
    sentence_numbers = (np.arange(len(file_by_sentence)) + sentence_shifts[file_by_sentence]).astype(np.int32)
    line_shifts = offsets.line_offsets - block.file_line_bounds[:-1] + 1
    for table_name, rows in block.tables.items():
        sentences = rows.sentence_indices.astype(np.intp)
        file_indices = file_by_sentence.take(sentences)
        columns = {
            "corpus": Column.constant(offsets.corpus, len(sentences)).to_arrow(),
            "file": Column(file_indices, make_string_array(offsets.file_names)).to_arrow(),
            "sentence": to_arrow(sentence_numbers.take(sentences)),
            **rows.columns,
        }
        if rows.lines is not None:
            columns["line"] = to_arrow(rows.lines.astype(np.int64) + line_shifts[file_indices])
        if table_name == "sentences":
            inherited_comments = offsets.metadata.inherited_comments
            codes = np.searchsorted(list(inherited_comments), sentences, side="right") - 1
            columns["inherited"] = Column.from_codes(codes, list(inherited_comments.values())).to_arrow()
            if offsets.metadata.renamed_attributes:
                columns["comments"] = _rename_inner_attributes(columns["comments"], sentences, offsets.metadata)
        parquet_writer.write_table(store_directory, table_name, partition_name, columns, flush=flush)
    return partition_name


def find_sentence_line(block: BlockTables, sentence: int) -> int:
    """Return the line of the sentence with index `sentence`, counting from 1 at the start of its file's segment."""
    [line] = [
        line
        for rows in block.tables.values()
        if rows.lines is not None
        for line in rows.lines[rows.sentence_indices == sentence]
    ]
    return int(line - block.file_line_bounds[block.file_line_bounds <= line].max() + 1)


def _parse_valid_words(block: Block, limits: Limits) -> tuple[ParsedBlock, Words, IntArray]:
    """Return the parsed block, the words of its well-formed sentences, and the bounds of its files in those."""
    parsed = parse_block(block, limits)
    _validate_error_count(parsed, block)
    words = parsed.drop_rejected_sentences(parsed.words)
    return parsed, words, _find_file_bounds(words.sentence, parsed)


def _validate_error_count(parsed: ParsedBlock, block: Block) -> None:
    """Raise LineError if `block` has so many malformed sentences that storing them in `rejects` would take minutes."""
    errors = parsed.errors.by_sentence
    if len(errors) <= _MAX_MALFORMED_SENTENCES:
        return
    sentence = sorted(errors)[len(errors) // 2]  # The median is in the file that has most of the errors.
    file_index = int(np.searchsorted(parsed.file_sentence_bounds, sentence, side="right")) - 1
    error = _locate_error(parsed, errors[sentence], file_index)
    raise LineError(
        block.paths[file_index],
        error.line,
        f"{error.reason}. More than {_MAX_MALFORMED_SENTENCES:,} sentences around this line are broken, so nothing was "
        "ingested. Fix the file, or name its columns with --columns",
    )


def _locate_error(parsed: ParsedBlock, error: SentenceError, file_index: int) -> SentenceError:
    """Return `error` with a line that counts from 1 at the start of its file's segment."""
    first_line, line = parsed.to_source_lines(np.array([parsed.file_line_bounds[file_index], error.line])).tolist()
    return error._replace(line=line - first_line + 1)


def _rename_inner_attributes(comments: pa.Array, sentences: IntArray, metadata: BlockMetadata) -> pa.Array:
    return make_string_array(
        [
            rename_attributes(text, attributes) if (attributes := metadata.renamed_attributes.get(sentence)) else text
            for sentence, text in zip(sentences.tolist(), comments.to_pylist(), strict=True)
        ]
    )


def _find_file_bounds(sentence_indices: IntArray, parsed: ParsedBlock) -> IntArray:
    """Return the index in the sorted `sentence_indices` at which each file starts, followed by their length."""
    return np.searchsorted(sentence_indices, parsed.file_sentence_bounds.astype(sentence_indices.dtype))


def _detect_grammars(
    words: Words, file_bounds: IntArray, block: Block, options: ParseOptions
) -> tuple[list[FileGrammar], list[str]]:
    """Return the grammar and the possible languages of each file, detecting whatever `options` leaves open."""
    if options.is_scheme_validated:
        schemes = [str(options.scheme)]
    else:
        schemes = detect_schemes(words, file_bounds, block, options.scheme)
    if options.possible_languages:
        possible_languages = [options.possible_languages] * len(schemes)
    else:
        possible_languages = detect_possible_languages(words, file_bounds)
    languages = resolve_file_languages(possible_languages, np.diff(file_bounds).tolist())
    return list(map(FileGrammar, schemes, languages, strict=True)), possible_languages


def _build_sentence_rows(parsed: ParsedBlock, words: Words, rejected_sentences: IntArray) -> TableRows:
    sentences = np.delete(np.arange(parsed.sentence_count), rejected_sentences)
    token_counts = np.diff(np.flatnonzero(words.position == 1), append=len(words))
    columns = {
        "tokens": to_arrow(token_counts.astype(np.int32)),
        "digest": to_arrow(compute_sentence_digests(words)),
        "comments": parsed.comments.take(to_arrow(sentences)),
        "other_lines": parsed.other_lines.take(to_arrow(sentences)),
        "text": build_sentence_texts(words),
    }
    return TableRows(sentences, columns, lines=parsed.to_source_lines(parsed.sentence_lines[sentences]))


def _build_reject_rows(parsed: ParsedBlock) -> TableRows:
    sentences = sorted(parsed.errors.by_sentence)
    errors = [parsed.errors.by_sentence[sentence] for sentence in sentences]
    columns = {
        "reason": make_string_array([error.reason for error in errors]),
        "text": make_string_array([parsed.get_source_text(sentence) for sentence in sentences]),
    }
    lines = parsed.to_source_lines(np.array([error.line for error in errors], np.intp))
    return TableRows(np.array(sentences, np.intp), columns, lines=lines)


def _compute_file_statistics(
    parsed: ParsedBlock,
    tree: Tree,
    tables: dict[str, TableRows],
    *,
    grammars: list[FileGrammar],
    possible_languages: list[str],
    words_without_lemma: Nodes,
) -> list[FileStatistics]:
    def count_per_file(sentence_indices: IntArray) -> list[int]:
        return np.diff(_find_file_bounds(sentence_indices, parsed)).tolist()

    def get_sentences(nodes: Nodes) -> IntArray:
        return tree.words.sentence[nodes.rows]

    errors = parsed.errors.by_sentence
    malformed_sentences = np.array(
        sorted(sentence for sentence, error in errors.items() if error.reason != WITHHELD_REASON), np.intp
    )
    markers = tree.select_by_role(Role.MARKER)
    unread_markers = markers[~markers.has_class(WordClass.ADPOSITION) & ~markers.has_tag("POS")]
    missing_lemmas = words_without_lemma[~words_without_lemma.has_class(WordClass.PUNCTUATION)]
    occurrences = tables["occurrences"]
    occurrence_bounds = _find_file_bounds(occurrences.sentence_indices, parsed)
    attachment_counts = count_missing_attachments(
        tree, occurrences.columns, occurrences.sentence_indices, occurrence_bounds
    )
    counts = {
        "lines": np.diff(parsed.to_source_lines(parsed.file_line_bounds)).tolist(),
        "sentences": count_per_file(tables["sentences"].sentence_indices),
        "rejected": count_per_file(tables["rejects"].sentence_indices),
        "broken": count_per_file(malformed_sentences),
        "tokens": count_per_file(tables["tokens"].sentence_indices),
        "missing_lemmas": count_per_file(get_sentences(missing_lemmas)),
        "unattached": count_per_file(get_sentences(tree.select_by_mask(tree.words.head == UNATTACHED))),
        "occurrences": count_occurrences(occurrences.columns, occurrence_bounds),
        "unread_markers": count_per_file(get_sentences(unread_markers)),
    }
    scope_sentences = np.array([change.sentence for change in parsed.scope_changes], np.intp)
    scope_bounds = _find_file_bounds(scope_sentences, parsed).tolist()
    malformed_bounds = _find_file_bounds(malformed_sentences, parsed)
    marker_bounds = _find_file_bounds(get_sentences(unread_markers), parsed)

    statistics = []
    for index, grammar in enumerate(grammars):
        first_error = first_unread_marker = None
        if counts["broken"][index]:
            first_error = _locate_error(parsed, errors[malformed_sentences[malformed_bounds[index]]], index)
        if counts["unread_markers"][index]:
            first_unread_marker = _describe_word(tree.words, unread_markers.rows[marker_bounds[index]])
        statistics.append(
            FileStatistics(
                grammar=grammar,
                possible_languages=possible_languages[index],
                first_sentence=int(parsed.file_sentence_bounds[index]),
                first_error=first_error,
                scope_changes=parsed.scope_changes[scope_bounds[index] : scope_bounds[index + 1]],
                counts={name: values[index] for name, values in counts.items()},
                first_unread_marker=first_unread_marker,
                attachment_counts=attachment_counts[index],
            )
        )
    return statistics


def _describe_word(words: Words, row: int) -> str:
    form, tag = (column.values[column.codes[row]].as_py() for column in (words.form, words.upos))
    return f"{form!r}, tagged {tag}"
