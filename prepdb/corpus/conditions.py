"""Parses conditions and other SQL expressions, in which a metadata key can be used as a column."""

import copy
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from prepdb.common.errors import PrepdbError, create_unknown_name_error
from prepdb.common.logging import logger
from prepdb.corpus.dependencies import contains_identifier
from prepdb.corpus.lookups import fetch_cached_rows
from prepdb.corpus.metadata_keys import (
    KEY_PREFIX,
    build_key_columns,
    build_span_query,
    compute_key_statistics,
    has_key,
    list_keys,
)
from prepdb.corpus.syntax_tables import ensure_syntax_tables
from prepdb.ingest.schema import PHRASE_COLUMN_NAMES
from prepdb.sql import get_statement, quote_identifier, quote_list, quote_literal
from prepdb.storage.connection import Connection
from prepdb.storage.user_sql import SyntaxNode, extract_single_query, format_syntax_tree, parse_syntax_tree

_ARITHMETIC_OPERATORS = ("+", "-", "*", "/", "//", "%")
_EQUALITY_COMPARISONS = ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN")
DOCUMENT_COLUMNS = ("corpus", "file", "document", "path", "layout", "scheme", "language")
SENTENCE_COLUMNS = ("sentence", "line", "sent_id", "tokens", "comments", "metadata", "other_lines", "text")
_NILADIC_FUNCTIONS = tuple(  # DuckDB parses these as columns.
    f"current_{name}" for name in ("catalog", "date", "role", "schema", "time", "timestamp", "user")
)
# These columns are derived from the metadata, so a key of the same name does not compete with them.
_METADATA_COLUMNS = ("language", "sent_id", "metadata", "text")
_POSITIVE_COMPARISONS = {"COMPARE_NOTEQUAL": "COMPARE_EQUAL", "COMPARE_DISTINCT_FROM": "COMPARE_EQUAL"}
_POSITIVE_OPERATORS = {"!~~": "~~", "!~~*": "~~*"}  # NOT LIKE and NOT ILIKE
_METADATA_LOOKUP_PATTERN = re.compile(r"(?i)\bmetadata\s*\[\s*'([^']*)'\s*\]")


class Condition(NamedTuple):
    """A parsed condition.

    Attributes:
        sql: The expression, in which each metadata key that is used as a number is cast to one.
        sentence_query: A query for the spans to test, with a column for each metadata key in the condition.
            A span is a whole sentence range if the condition is the same for all its sentences, or else one sentence.
    """

    sql: str
    sentence_query: str


class Expression(NamedTuple):
    """A parsed SQL expression.

    Attributes:
        sql: The expression, in which each metadata key that is used as a number is cast to one.
        columns: The names of prepdb's columns that it uses.
        keys: The other names that it uses, which are metadata keys, some with the prefix `metadata.`.
        compared_literals: For each column whose value it needs, the literals that it tests for equality with it. A
            column that occurs only in `IS NULL` or in a subquery is left out.
    """

    sql: str
    columns: frozenset[str] = frozenset()
    keys: frozenset[str] = frozenset()
    compared_literals: Mapping[str, list[str]] = MappingProxyType({})


class ColumnReference(NamedTuple):
    """An unqualified column name in a syntax tree.

    Attributes:
        node: The reference.
        parent: The expression of which it is an operand.
        is_nested: Whether it is inside a subquery or lambda, which may define the name itself.
    """

    node: SyntaxNode
    parent: SyntaxNode
    is_nested: bool


def parse_condition(connection: Connection, corpora: list[str], condition: str, *, check_keys: bool) -> Condition:
    """Parse a user's SQL expression on the sentences of `corpora`. The parameters are those of `parse_expression`."""
    expression = parse_expression(connection, corpora, condition, check_keys=check_keys)
    names = sorted(expression.columns | expression.keys)
    span_query = build_span_query(
        corpora,
        keys=[
            *(name.removeprefix(KEY_PREFIX) for name in names),
            *map(str.lower, _METADATA_LOOKUP_PATTERN.findall(condition)),
        ],
        split_all=_is_sentence_dependent(connection, condition),
    )
    return Condition(expression.sql, _build_sentence_query(span_query, expression.keys))


def parse_expression(
    connection: Connection, corpora: list[str], text: str, *, check_keys: bool, occurrence_columns: Collection[str] = ()
) -> Expression:
    """Parse a user's SQL expression on the columns and the metadata keys of sentences.

    Args:
        connection: A connection to the store.
        corpora: The names of whole corpora.
        text: One SQL expression.
        check_keys: Whether to raise PrepdbError for a metadata key that no sentence has. Otherwise its value is NULL.
        occurrence_columns: Further columns that the expression can use, which the caller supplies.
    """
    query = f"SELECT (\n{text.strip().removesuffix(';')}\n)"
    extract_single_query(query, "The condition must be one SQL expression.")
    tree = parse_syntax_tree(connection, query)
    known_columns = [*occurrence_columns, *DOCUMENT_COLUMNS, *SENTENCE_COLUMNS]
    _join_qualified_keys(tree)
    for predicate in _split_predicates(_get_select_list(tree)[0]):
        _resolve_name_collision(connection, corpora, predicate, known_columns)

    columns, keys = set(), set()
    compared_literals: dict[str, list[str]] = {}
    # The references are collected first, because the loop modifies the tree.
    for reference in list(_find_column_references(_get_select_list(tree), parent={}, is_nested=False)):
        name = reference.node["column_names"][0].lower()
        if name in known_columns:
            columns.add(name)
            if not reference.is_nested and reference.parent.get("type") != "OPERATOR_IS_NULL":
                compared_literals.setdefault(name, []).extend(_list_equality_literals(reference.parent))
        elif name not in _NILADIC_FUNCTIONS:
            keys.add(name)
            key = name.removeprefix(KEY_PREFIX)
            if check_keys and not reference.is_nested and not has_key(connection, corpora, key):
                raise create_unknown_key_error(connection, corpora, name, known_columns)
            _cast_numeric_key(connection, corpora, reference, key)
    sql = format_syntax_tree(connection, tree).removeprefix("SELECT ")
    return Expression(sql, frozenset(columns), frozenset(keys), compared_literals)


def create_unknown_key_error(connection: Connection, corpora: list[str], key: str, columns: list[str]) -> PrepdbError:
    """Return an error for the unknown `key`, which suggests metadata keys of `corpora` and `columns`."""
    keys = list_keys(connection, corpora)
    return create_unknown_name_error(f"metadata key or column in {'+'.join(corpora)} named", key, [*keys, *columns])


def _join_qualified_keys(node: Any) -> None:
    """Turn each reference `metadata.key` in the syntax tree `node` into one column name, which contains the dot."""
    if isinstance(node, dict) and node.get("class") == "COLUMN_REF":
        if len(node["column_names"]) == 2 and node["column_names"][0].lower() == "metadata":
            node["column_names"] = [".".join(node["column_names"])]
    elif isinstance(node, dict | list):
        for field, child in node.items() if isinstance(node, dict) else enumerate(node):
            if field != "subquery":  # A subquery may read the column `metadata` of another table.
                _join_qualified_keys(child)


def _split_predicates(expression: SyntaxNode) -> Iterator[SyntaxNode]:
    """Yield the expressions that AND, OR and NOT combine into `expression`."""
    if expression["class"] == "CONJUNCTION" or expression["type"] == "OPERATOR_NOT":
        for child in expression["children"]:
            yield from _split_predicates(child)
    else:
        yield expression


def _resolve_name_collision(
    connection: Connection, corpora: list[str], predicate: SyntaxNode, columns: list[str]
) -> None:
    """Decide whether a name in `predicate` means one of `columns` or the metadata key of the same name.

    It means the key if only values of the key match, as in `kind = 'speech'`. The name is then qualified in place.
    """
    references = list(_find_column_references([predicate], parent={}, is_nested=False))
    names = {reference.node["column_names"][0].lower() for reference in references}
    for name in sorted(names.intersection(columns).difference(_METADATA_COLUMNS)):
        if not has_key(connection, corpora, name):
            continue
        if len(names) == 1 and _matches_only_key(connection, corpora, predicate, name):
            for reference in references:
                reference.node["column_names"] = [KEY_PREFIX + name]
        else:
            logger.info(f"In the condition, {name} is prepdb's column. For the metadata key, write {KEY_PREFIX}{name}.")


def _matches_only_key(connection: Connection, corpora: list[str], predicate: SyntaxNode, name: str) -> bool:
    """Return whether a value of the key `name`, but none of the column `name`, satisfies `predicate`.

    A negative comparison is tested in its positive form, because almost any value satisfies `kind <> 'speech'`.
    """
    positive = copy.deepcopy(predicate)
    positive["type"] = _POSITIVE_COMPARISONS.get(positive["type"], positive["type"])
    if operator := _POSITIVE_OPERATORS.get(positive.get("function_name", "")):
        positive |= {"function_name": operator, "qualified_name": {"path": [operator]}}
    for reference in list(_find_column_references([positive], parent={}, is_nested=False)):
        if _is_numeric_context(connection, reference.parent, is_mostly_numeric=False):
            _wrap_in_cast(connection, reference.node, "DOUBLE")
    tree = parse_syntax_tree(connection, "SELECT NULL")
    _get_select_list(tree)[0] = positive
    predicate_sql = format_syntax_tree(connection, tree).removeprefix("SELECT ")

    def has_match(source: str) -> bool:
        statement = get_statement("conditions.test_predicate")
        return connection.fetch_column(
            statement.format(source=source, column=quote_identifier(name), predicate=predicate_sql)
        )[0]

    key_source = get_statement("conditions.select_key_values").format(
        key=quote_literal(name),
        column=quote_identifier(name),
        spans=build_span_query(corpora, keys=[name], split_all=False),
    )
    if name in SENTENCE_COLUMNS or name in DOCUMENT_COLUMNS:
        spans = build_span_query(corpora, keys=[], split_all=name in SENTENCE_COLUMNS)
        column_source = _build_sentence_query(spans, [])
    else:
        source = "internal.occurrence_rows"
        if name in PHRASE_COLUMN_NAMES:
            ensure_syntax_tables(connection)
            source = "internal.phrase_rows"
        column_source = get_statement("conditions.select_occurrences").format(
            source=quote_literal(source), corpora=quote_list(corpora)
        )
    return has_match(key_source) and not has_match(column_source)


def _build_sentence_query(span_query: str, keys: Iterable[str]) -> str:
    statement = get_statement("conditions.select_condition_columns")
    return statement.format(spans=span_query, key_columns=build_key_columns(keys))


def _is_sentence_dependent(connection: Connection, condition: str) -> bool:
    """Return whether `condition` may differ between sentences with equal metadata. A false positive only costs time."""
    functions = [name for (name,) in fetch_cached_rows(connection, "conditions.list_volatile_functions")]
    remaining_sql = _METADATA_LOOKUP_PATTERN.sub("", condition)
    return any(contains_identifier(remaining_sql, name) for name in (*SENTENCE_COLUMNS, "columns", *functions))


def _get_select_list(tree: SyntaxNode) -> list[SyntaxNode]:
    return tree["statements"][0]["node"]["select_list"]


def _find_column_references(node: Any, *, parent: SyntaxNode, is_nested: bool) -> Iterator[ColumnReference]:
    if isinstance(node, list):
        for child in node:
            yield from _find_column_references(child, parent=parent, is_nested=is_nested)
    elif isinstance(node, dict) and node.get("class") == "COLUMN_REF":
        if len(node["column_names"]) == 1:
            yield ColumnReference(node, parent, is_nested)
    elif isinstance(node, dict):
        for field, child in node.items():
            if field == "lhs":  # This field declares the parameters of a lambda.
                continue
            yield from _find_column_references(
                child,
                parent=node if "class" in node else parent,
                is_nested=is_nested or field == "subquery" or node.get("class") == "LAMBDA",
            )


def _list_literals(expression: SyntaxNode) -> list[SyntaxNode]:
    operands = [*expression.get("children", []), *expression.values()]
    return [operand["literal"] for operand in operands if isinstance(operand, dict) and "literal" in operand]


def _list_equality_literals(expression: SyntaxNode) -> list[str]:
    """Return the text of the literal operands of `expression` if it is `=`, `<>`, IN or NOT IN."""
    if expression.get("type") not in _EQUALITY_COMPARISONS:
        return []
    return [literal["text"] for literal in _list_literals(expression) if literal["kind"] in ("STRING", "INTEGER")]


def _cast_numeric_key(connection: Connection, corpora: list[str], reference: ColumnReference, key: str) -> None:
    """Cast `reference` in place if its expression uses the metadata key `key` as a number."""
    if not _is_numeric_context(connection, reference.parent, is_mostly_numeric=True):
        return
    statistics = compute_key_statistics(connection, corpora, key)
    if _is_numeric_context(connection, reference.parent, is_mostly_numeric=statistics.numeric_share > 0.5):
        _wrap_in_cast(connection, reference.node, "HUGEINT" if statistics.has_only_integers else "DOUBLE")


def _is_numeric_context(connection: Connection, expression: SyntaxNode, *, is_mostly_numeric: bool) -> bool:
    """Return whether `expression` uses a metadata key as a number.

    The expression takes precedence over the key's values, so that one `year = unknown` cannot break `year < 1900`.
    """
    function_name = expression.get("function_name")
    if function_name in _ARITHMETIC_OPERATORS:
        return True
    if expression.get("type", "").startswith("COMPARE_"):
        literals = _list_literals(expression)
        if any(literal["kind"] in ("INTEGER", "NUMERIC") for literal in literals):
            return True
        if expression["type"] in _EQUALITY_COMPARISONS and literals:  # The string '01067' must not equal 1067.
            return False
        return is_mostly_numeric and all(_is_decimal_number(literal.get("text", "0")) for literal in literals)
    return is_mostly_numeric and not (function_name and _is_text_function(connection, function_name))


def _is_text_function(connection: Connection, function_name: str) -> bool:
    return (function_name,) in fetch_cached_rows(connection, "conditions.list_text_functions")


def _is_decimal_number(text: str) -> bool:
    return text.lstrip("+-").replace(".", "", 1).isdigit()


def _wrap_in_cast(connection: Connection, node: SyntaxNode, sql_type: str) -> None:
    """Replace `node` in place by `try_cast(node AS sql_type)`. A non-numeric value then satisfies no comparison."""
    [cast] = _get_select_list(parse_syntax_tree(connection, f"SELECT try_cast(NULL AS {sql_type})"))
    cast["child"] = copy.copy(node)
    node.clear()
    node.update(cast)
