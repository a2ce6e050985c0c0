"""The columns of `phrases` by the table that stores them, and the values that are computed from them."""

from dataclasses import dataclass
from enum import StrEnum, auto

from prepdb.corpus.conditions import Expression
from prepdb.ingest.relations import RELATIONS
from prepdb.ingest.schema import PHRASE_COLUMN_NAMES, TABLE_SCHEMAS
from prepdb.sql import get_statement, quote_literal

KEY_COLUMNS = ("corpus", "file", "sentence", "position", "preposition")
OCCURRENCE_COLUMNS = tuple(column.name for column in TABLE_SCHEMAS["occurrences"].columns)
SYNTAX_COLUMNS = PHRASE_COLUMN_NAMES
TAG_COLUMNS = ("sense", "sense_group", "probability", "weight")
CLASS_COLUMN = "class"
# What a concordance line needs of an occurrence, besides its key.
HIT_COLUMNS = ("slot", "last_slot", "object", "governor", "object_position", "governor_position", "shown_case")
# The columns whose value can differ between the occurrences in one sentence.
OCCURRENCE_LEVEL_COLUMNS = (
    *(name for name in OCCURRENCE_COLUMNS if name not in ("corpus", "file", "sentence")),
    *SYNTAX_COLUMNS,
    *TAG_COLUMNS,
    CLASS_COLUMN,
)


class ValueKind(StrEnum):
    COLUMN = auto()
    KEY = auto()
    RELATION = auto()
    FEATURE_SET = auto()
    EXPRESSION = auto()


@dataclass(frozen=True, kw_only=True)
class Value:
    """Something that is computed for each occurrence, such as the argument of `--of` or `--by`.

    Attributes:
        name: The heading of its result column.
        kind: What the name refers to.
        expression: Its SQL, with the columns and metadata keys that it reads.
        is_list: Whether it is a list, each element of which counts.
        is_sentence_level: Whether it is the same for all occurrences in a sentence.
    """

    name: str
    kind: ValueKind
    expression: Expression
    is_list: bool = False
    is_sentence_level: bool = False


def build_related_words(relation_name: str) -> str:
    """Return an SQL expression for the list of an occurrence's words in a built-in relation."""
    relation = next(relation for relation in RELATIONS if relation.name == relation_name)
    if relation.governor_class is None:
        return str(relation.column)
    return get_statement("search.governor_words").format(governor_class=quote_literal(relation.governor_class))
