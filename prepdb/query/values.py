"""Resolution of what `--of` and `--by` name: a column, a metadata key, a relation, a feature set or an expression."""

import re
from dataclasses import replace

import pyarrow as pa

from prepdb.corpus.conditions import DOCUMENT_COLUMNS, SENTENCE_COLUMNS, Expression, create_unknown_key_error
from prepdb.corpus.feature_sets import get_saved_feature_sets, validate_feature_set_rows
from prepdb.corpus.metadata_keys import KEY_PREFIX, has_key
from prepdb.ingest.relations import RELATION_NAMES
from prepdb.ingest.schema import TABLE_SCHEMAS
from prepdb.query.annotations import validate_annotation_columns
from prepdb.query.columns import OCCURRENCE_LEVEL_COLUMNS, Value, ValueKind, build_related_words
from prepdb.query.occurrences import build_occurrence_query
from prepdb.query.search import Search, build_feature_rows, parse_occurrence_expression
from prepdb.sql import get_statement, quote_identifier
from prepdb.storage import Connection

_ALIASES = {
    "senses": "sense",
    "classes": "class",
    "collocates": "nouns-dep",
    "collocate": "nouns-dep",
    "form": "written_as",
}
_CASE_ALIAS = "case"  # for shown_case; results keep this heading
_COLUMNS = (*OCCURRENCE_LEVEL_COLUMNS, *DOCUMENT_COLUMNS, *SENTENCE_COLUMNS)
_LIST_COLUMNS = frozenset(
    column.name for column in TABLE_SCHEMAS["occurrences"].columns if pa.types.is_list(column.type)
)
_NAME_PATTERN = re.compile(r"[^\W\d][\w.-]*")


def resolve_value(connection: Connection, search: Search, text: str, *, prefer_key: bool = False) -> Value:
    """Return the value that `text` names.

    A name is looked up among the columns, the relations, the saved feature sets and the metadata keys, in this order.
    With `prefer_key`, a metadata key takes precedence over all but the columns of sentences and files.

    Raise PrepdbError if `text` uses an unknown name, an empty feature set, or senses or classes that are not current.
    """
    text = text.strip()
    corpora = search.selection.list_parent_corpora(connection)
    key = text.lower().removeprefix(KEY_PREFIX)
    is_key_preferred = prefer_key and text.lower() not in (*DOCUMENT_COLUMNS, "sentence", "sent_id")
    if is_key_preferred and has_key(connection, corpora, key):
        return create_key_value(text)
    value = _find_built_in_value(text) or _find_feature_set_value(connection, search, text)
    if value is None:
        if has_key(connection, corpora, key):
            return create_key_value(text)
        value = _parse_expression_value(connection, search, text)
    validate_annotation_columns(connection, search.selection, search.runs, search.prepositions, value.expression)
    return value


def create_key_value(name: str) -> Value:
    """Return the value of the metadata key `name`, which may have the prefix `metadata.`, as text."""
    column = KEY_PREFIX + name.lower().removeprefix(KEY_PREFIX)
    expression = Expression(quote_identifier(column), keys=frozenset({column}))
    return Value(name=name, kind=ValueKind.KEY, expression=expression, is_sentence_level=True)


def _find_built_in_value(text: str) -> Value | None:
    name = _ALIASES.get(text.lower(), text.lower())
    if name in RELATION_NAMES:
        sql = get_statement("search.select_related_words").format(words=build_related_words(name))
        return Value(name=name, kind=ValueKind.RELATION, expression=Expression(sql), is_list=True)
    column = "shown_case" if name == _CASE_ALIAS else name
    if column not in _COLUMNS:
        return None
    return Value(
        name=name,
        kind=ValueKind.COLUMN,
        expression=Expression(quote_identifier(column), frozenset({column}), compared_literals={column: []}),
        is_list=column in _LIST_COLUMNS,
        is_sentence_level=column not in OCCURRENCE_LEVEL_COLUMNS,
    )


def _find_feature_set_value(connection: Connection, search: Search, name: str) -> Value | None:
    if name not in get_saved_feature_sets(connection):
        return None
    validate_feature_set_rows(connection, search.selection.names, name)
    feature_rows = build_feature_rows(connection, search.selection, name, rows=None)
    sql = get_statement("search.select_saved_features").format(feature_rows=feature_rows)
    return Value(name=name, kind=ValueKind.FEATURE_SET, expression=Expression(sql), is_list=True)


def _parse_expression_value(connection: Connection, search: Search, text: str) -> Value:
    if _NAME_PATTERN.fullmatch(text) and not _is_difference(connection, search, text):
        names = [_CASE_ALIAS, *_COLUMNS, *RELATION_NAMES, *get_saved_feature_sets(connection)]
        raise create_unknown_key_error(connection, search.selection.list_parent_corpora(connection), text, names)
    expression = parse_occurrence_expression(connection, search.selection, text, error_prefix=f"{text}: ")
    value = Value(
        name=text,
        kind=ValueKind.EXPRESSION,
        expression=expression,
        is_sentence_level=expression.columns.isdisjoint(OCCURRENCE_LEVEL_COLUMNS),
    )
    query = build_occurrence_query(connection, Search(selection=search.selection), {"value": value}, segments=[])
    *_, (_, sql_type, *_) = connection.fetch_rows(get_statement("search.describe").format(query=query.sql))
    return replace(value, is_list=sql_type.endswith("[]"))


def _is_difference(connection: Connection, search: Search, text: str) -> bool:
    """Return whether `text` subtracts from a column or key, like `year-1900`, rather than being a hyphenated name."""
    minuend, minus_sign, _ = text.lower().partition("-")
    corpora = search.selection.list_parent_corpora(connection)
    return bool(minus_sign) and (minuend in _COLUMNS or has_key(connection, corpora, minuend))
