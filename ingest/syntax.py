"""Derive the syntax tables `phrases` and `dependencies` from a stored partition."""

import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from prepdb.common.paths import EMPTY_PARTITION, get_partition_path
from prepdb.ingest import parquet_writer
from prepdb.ingest.conll.arrays import NO_ROW, IntArray, to_arrow, to_numpy
from prepdb.ingest.conll.column import Column
from prepdb.ingest.derivation import FileGrammar, build_tree, find_file_bounds, read_columns, restore_words
from prepdb.ingest.grammar.language import Lexicon
from prepdb.ingest.grammar.rules.repairs import repair_tree
from prepdb.ingest.grammar.syntax_columns import build_syntax_columns
from prepdb.ingest.schema import (
    KEY_COLUMNS,
    SENTENCE_METADATA_COLUMNS,
    SYNTAX_TABLE_SCHEMAS,
    TABLE_SCHEMAS,
    ColumnArrays,
    ColumnSpec,
)

# The syntax rules read none of these columns of `tokens`. The keys are cheaper to read from `sentences`.
_UNUSED_COLUMN_NAMES = ("corpus", "sentence", "deps", "extra", "space_after")
_TOKEN_COLUMNS = [column for column in TABLE_SCHEMAS["tokens"].input_columns if column.name not in _UNUSED_COLUMN_NAMES]


def derive_syntax_tables(
    store_directory: Path, partition_name: str, grammars: Mapping[str, FileGrammar], lexicon: Lexicon
) -> None:
    """Write the syntax tables of a partition, for the files in `grammars`.

    Each table appears atomically, and `phrases` appears last. Several threads or processes may derive the same
    partition at once.
    """

    def read_table(table_name: str, columns: Sequence[ColumnSpec]) -> ColumnArrays:
        return read_columns(get_partition_path(store_directory, table_name, partition_name), columns, grammars)

    tokens = read_table("tokens", _TOKEN_COLUMNS)
    if not len(tokens["position"]):
        _write_tables(store_directory, partition_name, _build_empty_tables())
        return
    occurrences = read_table("occurrences", TABLE_SCHEMAS["occurrences"].columns)
    sentences = read_table("sentences", (*KEY_COLUMNS, *SENTENCE_METADATA_COLUMNS))
    tokens["space_after"] = to_arrow(np.ones(len(tokens["position"]), np.uint8))
    file_names, file_bounds = find_file_bounds(tokens)
    tree = build_tree(restore_words(tokens), file_bounds, [grammars[name] for name in file_names], lexicon)
    repair_tree(tree)

    sentence_rows = np.searchsorted(
        _compute_sentence_keys(sentences, file_names), _compute_sentence_keys(occurrences, file_names)
    )
    token_rows = tree.sentence_starts[sentence_rows]
    phrase_columns, dependents, dependency_columns = build_syntax_columns(tree, occurrences, token_rows)
    tables = {
        "dependencies": _take_rows(sentences, KEY_COLUMNS, dependents.read_values(tree.words.sentence))
        | dependency_columns,
        "phrases": occurrences | phrase_columns | _take_rows(sentences, SENTENCE_METADATA_COLUMNS, sentence_rows),
    }
    _write_tables(store_directory, partition_name, tables)


def write_empty_syntax_tables(store_directory: Path) -> None:
    """Write both syntax tables without rows for the empty partition, since a view needs at least one file."""
    _write_tables(store_directory, EMPTY_PARTITION, _build_empty_tables())


def _build_empty_tables() -> dict[str, ColumnArrays]:
    return {table_name: schema.build_empty_arrays() for table_name, schema in SYNTAX_TABLE_SCHEMAS.items()}


def _compute_sentence_keys(table: ColumnArrays, file_names: list[str]) -> IntArray:
    """Return an integer that identifies the sentence of each row. The keys of a partition's table are ascending."""
    index_by_name = {name: index for index, name in enumerate(file_names)}
    file_indices = Column.from_arrow(table["file"]).map_values(lambda name: index_by_name.get(name, NO_ROW), np.int64)
    return file_indices << 32 | to_numpy(table["sentence"])


def _take_rows(table: ColumnArrays, columns: Sequence[ColumnSpec], rows: IntArray) -> ColumnArrays:
    return {column.name: pc.take(table[column.name], to_arrow(rows), boundscheck=False) for column in columns}


def _write_tables(store_directory: Path, partition_name: str, tables: Mapping[str, ColumnArrays]) -> None:
    for table_name, schema in SYNTAX_TABLE_SCHEMAS.items():
        path = get_partition_path(store_directory, table_name, partition_name)
        path.parent.mkdir(exist_ok=True)
        temporary_path = path.with_name(f"{path.name}.{os.getpid()}-{threading.get_ident()}.tmp")
        try:
            parquet_writer.write_file(temporary_path, schema, tables[table_name])
            temporary_path.replace(path)
        finally:
            temporary_path.unlink(missing_ok=True)
