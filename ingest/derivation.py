"""Derive `tokens` and `occurrences` from words, either freshly parsed or read back from a partition."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import get_partition_path
from prepdb.ingest import parquet_writer
from prepdb.ingest.conll.arrays import IntArray, fill_nulls, to_arrow, to_numpy
from prepdb.ingest.conll.column import Column
from prepdb.ingest.conll.digests import compute_sentence_digests
from prepdb.ingest.conll.texts import build_sentence_texts
from prepdb.ingest.conll.words import NOT_MULTIWORD, UNATTACHED, Words
from prepdb.ingest.grammar.language import Lexicon, load_language
from prepdb.ingest.grammar.language_detection import detect_possible_languages
from prepdb.ingest.grammar.occurrences import find_occurrences, get_word_class_names
from prepdb.ingest.grammar.rules.repairs import repair_tree
from prepdb.ingest.grammar.rules.spelling import compute_lexemes
from prepdb.ingest.grammar.rules.windows import compute_slots, compute_window_mask
from prepdb.ingest.grammar.schemes import SCHEMES_BY_NAME
from prepdb.ingest.grammar.tree import Tree
from prepdb.ingest.grammar.tree_arrays import Segment
from prepdb.ingest.schema import KEY_COLUMNS, TABLE_SCHEMAS, WORD_TEXT_COLUMNS, ColumnArrays, ColumnSpec


class FileGrammar(NamedTuple):
    """The annotation scheme and the language whose rules apply to a file."""

    scheme: str
    language: str


class TableRows(NamedTuple):
    """The rows of a table, without the columns that depend on where their block starts in its file.

    Attributes:
        sentence_indices: The index in the block of each row's sentence.
        lines: The index in the block of each row's line, if the table has a `line` column.
    """

    sentence_indices: IntArray
    columns: ColumnArrays
    lines: IntArray | None = None


def build_tree(words: Words, file_bounds: IntArray, grammars: Iterable[FileGrammar], lexicon: Lexicon) -> Tree:
    """Return the tree of `words`. File `i` has the rows from `file_bounds[i]` to `file_bounds[i + 1]`."""
    segments = [
        Segment(word_count, SCHEMES_BY_NAME[scheme], load_language(language, lexicon.get(language, ())))
        for word_count, (scheme, language) in zip(np.diff(file_bounds).tolist(), grammars, strict=True)
    ]
    return Tree(words, segments)


def derive_tables(tree: Tree) -> dict[str, TableRows]:
    """Repair `tree` in place and return the rows of `tokens` and `occurrences`."""
    words = tree.words
    repair_tree(tree)
    first_words, occurrences = find_occurrences(tree)
    tokens = {
        "position": to_arrow(words.position),
        **{name: getattr(words, name).to_arrow() for name in WORD_TEXT_COLUMNS},
        "head": to_arrow(words.head, words.head != UNATTACHED),
        "multiword": words.multiword.to_arrow(~words.multiword.is_in(NOT_MULTIWORD)),
        "space_after": to_arrow(words.space_after.view(np.uint8)),
        "word_class": get_word_class_names(tree.word_class[:-1]).to_arrow(),
        "lexeme": compute_lexemes(tree).to_arrow(),
        "slot": to_arrow(compute_slots(tree) * compute_window_mask(tree)),  # 0 is faster to write than null.
    }
    return {
        "tokens": TableRows(words.sentence, tokens),
        "occurrences": TableRows(words.sentence[first_words.rows], occurrences),
    }


def count_occurrences(occurrences: ColumnArrays, bounds: IntArray) -> list[int]:
    """Return the number of rows between each two consecutive `bounds`, excluding rows of the kind `unit`."""
    is_counted = ~Column.from_arrow(occurrences["kind"]).is_in("unit")
    return np.diff(np.append(0, np.cumsum(is_counted))[bounds]).tolist()


def rederive_partition(
    store_directory: Path,
    partition_name: str,
    new_partition_name: str,
    grammars: Mapping[str, FileGrammar],
    lexicon: Lexicon,
) -> dict[str, int]:
    """Copy the files in `grammars` to a new partition, recomputing every derived column.

    Return the number of occurrences in each of those files. The caller must call `flush_partition`.
    """
    sentences, rejects, tokens = (
        _read_input_columns(store_directory, table_name, partition_name, grammars)
        for table_name in ("sentences", "rejects", "tokens")
    )
    words = restore_words(tokens)
    file_names, file_bounds = find_file_bounds(tokens)
    sentences["digest"] = to_arrow(compute_sentence_digests(words))
    sentences["text"] = build_sentence_texts(words)
    parquet_writer.write_table(store_directory, "rejects", new_partition_name, rejects, flush=False)
    parquet_writer.write_table(store_directory, "sentences", new_partition_name, sentences, flush=False)

    tables = derive_tables(build_tree(words, file_bounds, [grammars[name] for name in file_names], lexicon))
    sentence_starts = np.flatnonzero(words.position == 1)
    for table_name, rows in tables.items():
        token_rows = to_arrow(sentence_starts.take(rows.sentence_indices))
        keys = {column.name: tokens[column.name].take(token_rows) for column in KEY_COLUMNS}
        parquet_writer.write_table(store_directory, table_name, new_partition_name, keys | rows.columns, flush=False)

    occurrences = tables["occurrences"]
    occurrence_bounds = np.searchsorted(sentence_starts.take(occurrences.sentence_indices), file_bounds)
    return dict(zip(file_names, count_occurrences(occurrences.columns, occurrence_bounds), strict=True))


def detect_partition_languages(store_directory: Path, partition_name: str, file_names: Iterable[str]) -> dict[str, str]:
    """Return the possible languages of each of `file_names`, for a store that has not recorded them."""
    tokens = _read_input_columns(store_directory, "tokens", partition_name, file_names)
    stored_names, file_bounds = find_file_bounds(tokens)
    return dict(zip(stored_names, detect_possible_languages(restore_words(tokens), file_bounds), strict=True))


def _read_input_columns(
    store_directory: Path, table_name: str, partition_name: str, file_names: Iterable[str]
) -> ColumnArrays:
    """Return the columns of a table that are not derived, restricted to the rows of `file_names`."""
    path = get_partition_path(store_directory, table_name, partition_name)
    return read_columns(path, TABLE_SCHEMAS[table_name].input_columns, file_names)


def read_columns(path: Path, columns: Sequence[ColumnSpec], file_names: Iterable[str]) -> ColumnArrays:
    """Return `columns` of the Parquet file `path`, restricted to the rows of `file_names`."""
    dictionary_paths = [column.parquet_path for column in columns if column.is_encoded_text]
    try:
        with path.open("rb") as file:
            reader = pq.ParquetFile(file, read_dictionary=dictionary_paths)
            table = reader.read([column.name for column in columns], use_threads=False)
        arrays = {column.name: _combine_chunks(table[column.name]) for column in columns}
    except (OSError, KeyError, pa.ArrowException) as error:
        raise PrepdbError(f"{path} is damaged ({error}). Delete it, and ingest the corpus's files again.") from None
    is_selected = Column.from_arrow(arrays["file"]).is_in(*file_names)
    if is_selected.all():
        return arrays
    return {name: _filter_rows(array, to_arrow(is_selected)) for name, array in arrays.items()}


def _combine_chunks(column: pa.ChunkedArray) -> pa.Array:
    """Return `column` as one array. Arrow's own method would copy a single chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _filter_rows(array: pa.Array, mask: pa.Array) -> pa.Array:
    """Filter `array` and rebuild its dictionary, so that no text of a removed file remains in the store."""
    array = array.filter(mask)
    return array.dictionary_decode().dictionary_encode() if pa.types.is_dictionary(array.type) else array


def find_file_bounds(tokens: ColumnArrays) -> tuple[list[str], IntArray]:
    """Return the file names in `tokens`, and the first row of each followed by the row count."""
    starts = np.flatnonzero(np.diff(Column.from_arrow(tokens["file"]).codes, prepend=np.int32(-1)))
    return tokens["file"].take(to_arrow(starts)).to_pylist(), np.append(starts, len(tokens["file"]))


def restore_words(tokens: ColumnArrays) -> Words:
    """Return the words of `tokens`. A text column that `tokens` lacks is filled with the placeholder `_`."""
    position = to_numpy(tokens["position"])
    placeholders = Column.constant("_", len(position))
    multiword_rows = np.flatnonzero(to_numpy(tokens["multiword"].is_valid()))
    multiword_forms = Column.from_arrow(tokens["multiword"].drop_null())
    return Words(
        sentence=np.cumsum(position == 1, dtype=np.int32) - 1,
        position=position,
        head=fill_nulls(tokens["head"], UNATTACHED),
        multiword=Column.constant(NOT_MULTIWORD, len(position)).replace_rows((multiword_rows, multiword_forms)),
        space_after=to_numpy(tokens["space_after"]) > 0,
        **{name: Column.from_arrow(tokens[name]) if name in tokens else placeholders for name in WORD_TEXT_COLUMNS},
    )
