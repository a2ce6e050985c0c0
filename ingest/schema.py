"""The Parquet schema of the four tables in a partition, and of the two syntax tables that are derived from them.

The writer, the empty partition and re-derivation all follow these declarations. After changing one, increment
PARTITION_FORMAT in `versions.py`. The views of the same names document the meaning of each column.
"""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

type ColumnArrays = dict[str, pa.Array]

_INT32 = pa.int32()
_TEXT = pa.string()
_ENCODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_ENCODED_TEXT_LIST = pa.list_(_ENCODED_TEXT)


@dataclass(frozen=True)
class ColumnSpec:
    """A Parquet column.

    Attributes:
        type: The Arrow type in memory. Dictionaries are written as dictionary-encoded strings.
        is_derived: Whether the column is computed from the other columns of `tokens`, so that it can be recomputed.
        force_dictionary: Whether a column that is not an Arrow dictionary is dictionary-encoded in the file.
    """

    name: str
    type: pa.DataType
    is_derived: bool = False
    force_dictionary: bool = False

    @property
    def parquet_path(self) -> str:
        """The path of the column's leaf, by which Parquet's per-column options refer to it."""
        return f"{self.name}.list.element" if pa.types.is_list(self.type) else self.name

    @property
    def is_encoded_text(self) -> bool:
        return self.type in (_ENCODED_TEXT, _ENCODED_TEXT_LIST)


@dataclass(frozen=True)
class TableSchema:
    """The columns of a table, in file order."""

    columns: tuple[ColumnSpec, ...]

    @cached_property
    def input_columns(self) -> tuple[ColumnSpec, ...]:
        """The columns that only the input files can supply."""
        return tuple(column for column in self.columns if not column.is_derived)

    def build_empty_arrays(self) -> ColumnArrays:
        return {column.name: pa.nulls(0, column.type) for column in self.columns}


def _declare_derived(**types: pa.DataType) -> tuple[ColumnSpec, ...]:
    return tuple(ColumnSpec(name, column_type, is_derived=True) for name, column_type in types.items())


# Every table starts with these columns, which identify a sentence.
KEY_COLUMNS = (ColumnSpec("corpus", _ENCODED_TEXT), ColumnSpec("file", _ENCODED_TEXT), ColumnSpec("sentence", _INT32))

# These columns of `tokens` store the field of `Words` with the same name unchanged.
WORD_TEXT_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "deprel", "deps", "misc", "extra")

TABLE_SCHEMAS = {
    "tokens": TableSchema(
        (
            *KEY_COLUMNS,
            ColumnSpec("position", _INT32),
            *(ColumnSpec(name, _ENCODED_TEXT) for name in WORD_TEXT_COLUMNS),
            ColumnSpec("head", _INT32, force_dictionary=True),
            ColumnSpec("multiword", _ENCODED_TEXT),
            ColumnSpec("space_after", pa.uint8()),  # Booleans are slower to write.
            *_declare_derived(word_class=_ENCODED_TEXT, lexeme=_ENCODED_TEXT, slot=_INT32),
        )
    ),
    "sentences": TableSchema(
        (
            *KEY_COLUMNS,
            ColumnSpec("line", pa.int64()),
            ColumnSpec("inherited", _ENCODED_TEXT),
            ColumnSpec("tokens", _INT32),
            ColumnSpec("digest", pa.uint64(), is_derived=True),
            ColumnSpec("comments", _TEXT),
            ColumnSpec("other_lines", _TEXT),
            ColumnSpec("text", _TEXT, is_derived=True),
        )
    ),
    "occurrences": TableSchema(
        (
            *KEY_COLUMNS,
            *_declare_derived(
                position=_INT32,
                preposition=_ENCODED_TEXT,
                kind=_ENCODED_TEXT,
                second_part=_ENCODED_TEXT,
                label=_ENCODED_TEXT,
                object=_ENCODED_TEXT,
                object_position=_INT32,
                object_class=_ENCODED_TEXT,
                object_case=_ENCODED_TEXT,
                objects=_ENCODED_TEXT_LIST,
                adjectives=_ENCODED_TEXT_LIST,
                governor=_ENCODED_TEXT,
                governor_position=_INT32,
                governor_class=_ENCODED_TEXT,
                particle=_ENCODED_TEXT,
                reflexive=pa.bool_(),
                adverbs=_ENCODED_TEXT_LIST,
                neighbours=_ENCODED_TEXT_LIST,
                slot=_INT32,
                last_slot=_INT32,
                unit=_ENCODED_TEXT,
                closes_unit=pa.bool_(),
                shown_case=_ENCODED_TEXT,
                written_as=_ENCODED_TEXT,
            ),
        )
    ),
    "rejects": TableSchema(
        (*KEY_COLUMNS, ColumnSpec("line", pa.int64()), ColumnSpec("reason", _TEXT), ColumnSpec("text", _TEXT))
    ),
}

_PHRASE_COLUMNS = _declare_derived(
    determiner=_ENCODED_TEXT,
    determiner_type=_ENCODED_TEXT,
    object_number=_ENCODED_TEXT,
    numeral=_ENCODED_TEXT,
    genitive=_ENCODED_TEXT,
    has_relative_clause=pa.bool_(),
    is_proper_noun=pa.bool_(),
    is_bare=pa.bool_(),
    subject=_ENCODED_TEXT,
    subject_position=_INT32,
    direct_object=_ENCODED_TEXT,
    direct_object_position=_INT32,
    is_passive=pa.bool_(),
    clause_type=_ENCODED_TEXT,
    is_fronted=pa.bool_(),
    phrase_start=_INT32,
    phrase_end=_INT32,
    phrase_length=_INT32,
    previous_word=_ENCODED_TEXT,
    next_word=_ENCODED_TEXT,
    is_reduplicated=pa.bool_(),
)
# The columns that `phrases` adds to those of `occurrences`.
PHRASE_COLUMN_NAMES = tuple(column.name for column in _PHRASE_COLUMNS)
# `phrases` repeats these columns of `sentences`, so that its view has the document and the metadata without a join.
SENTENCE_METADATA_COLUMNS = tuple(
    column for column in TABLE_SCHEMAS["sentences"].columns if column.name in ("inherited", "comments")
)

# These tables are derived on first use, not at ingest. They are written in this order.
SYNTAX_TABLE_SCHEMAS = {
    "dependencies": TableSchema(
        (
            *KEY_COLUMNS,
            *_declare_derived(
                head_position=_INT32,
                head=_ENCODED_TEXT,
                head_class=_ENCODED_TEXT,
                position=_INT32,
                dependent=_ENCODED_TEXT,
                dependent_class=_ENCODED_TEXT,
                role=_ENCODED_TEXT,
                preposition=_ENCODED_TEXT,
                is_propagated=pa.bool_(),
            ),
        )
    ),
    "phrases": TableSchema((*TABLE_SCHEMAS["occurrences"].columns, *_PHRASE_COLUMNS, *SENTENCE_METADATA_COLUMNS)),
}
