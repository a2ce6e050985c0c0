"""Restricts the query of a feature set to one corpus or subcorpus, or to one concordance hit.

Each table or view that the query reads is shadowed by a filtered CTE of the same name. A CTE is visible inside macros,
but not inside views, and it never shadows a qualified name. Therefore the user's views are repeated as CTEs, qualified
names in the user's SQL are rewritten, and a public macro must read per-sentence rows through a view in `main`.
"""

import re
from collections.abc import Mapping
from enum import StrEnum, auto

from prepdb.common.errors import PrepdbError
from prepdb.corpus.dependencies import INTERNAL_REFERENCE_PATTERN, CatalogObject, QueryDependencies
from prepdb.sql import get_statement, quote_identifier, quote_literal
from prepdb.storage.connection import Connection
from prepdb.storage.user_sql import split_view_definition

_MAIN_QUALIFIER_PATTERN = re.compile(r"(?i)\b(FROM|JOIN)\s+(prepdb\.)?main\.")


class Granularity(StrEnum):
    """What a row of a table refers to, which determines how the table is filtered."""

    CORPUS = auto()
    SENTENCE = auto()
    OCCURRENCE = auto()


def scope_query(
    connection: Connection, dependencies: QueryDependencies, query: str, corpus: str, correlate_with_hit: bool = False
) -> str:
    """Return `query` rewritten so that it reads only the rows of the corpus or subcorpus `corpus`.

    With `correlate_with_hit`, the result is a correlated subquery that reads only the occurrence and the sentence of
    the enclosing query's row `hit`. Raise PrepdbError in that case if `query` reads no sentences.
    """
    granularities = {
        (schema, table): Granularity(granularity)
        for schema, table, granularity in connection.fetch_rows(get_statement("scoping.list_granularities"))
    }
    catalog_objects = dependencies.find_objects(query)
    # This macro reads an internal view, which a CTE cannot shadow.
    if any(catalog_object.qualified_name == "phrases_in" for catalog_object in catalog_objects):
        raise PrepdbError(
            "A feature set cannot call phrases_in. Read FROM phrases instead, which has only the rows of the corpus "
            "or subcorpus that is being counted."
        )
    tables = {
        table: granularities[table.schema, table.name]
        for table in catalog_objects
        if (table.schema, table.name) in granularities
    }
    if correlate_with_hit and set(tables.values()) <= {Granularity.CORPUS}:
        raise PrepdbError(
            "The feature set is computed from counts, so it has no sentences to show. "
            "Pass one of the relations that it reads as --relation."
        )

    cte_names = _assign_cte_names(tables, catalog_objects)
    ctes = []
    for catalog_object in catalog_objects:
        if catalog_object in tables:
            name = cte_names[catalog_object.qualified_name]
            body = _build_filter(catalog_object, tables[catalog_object], corpus, correlate_with_hit)
        elif not catalog_object.is_built_in and (view := split_view_definition(catalog_object.definition or "")):
            name, view_query = view
            body = _remove_qualifiers(view_query, cte_names)
        else:
            continue
        ctes.append(get_statement("scoping.define_cte").format(name=name, query=body))

    with_clause = f"WITH {', '.join(ctes)} " if ctes else ""
    query = _remove_qualifiers(query, cte_names).replace("$corpus", quote_literal(corpus))
    return f"{with_clause}FROM (\n{query}\n)"


def _assign_cte_names(
    tables: Mapping[CatalogObject, Granularity], catalog_objects: list[CatalogObject]
) -> dict[str, str]:
    """Return the quoted CTE name for the qualified name of each of `tables`.

    An internal table keeps its schema in the CTE name if the query also reads another object of that name.
    """
    public_names = {catalog_object.name for catalog_object in catalog_objects if not catalog_object.is_internal}
    return {
        table.qualified_name: quote_identifier(table.qualified_name if table.name in public_names else table.name)
        for table in tables
    }


def _build_filter(table: CatalogObject, granularity: Granularity, corpus: str, correlate_with_hit: bool) -> str:
    """Return a query for the rows of `table` that are in scope."""
    if granularity is Granularity.CORPUS:
        template = get_statement("scoping.filter_by_corpus_name")
    elif not correlate_with_hit:
        template = get_statement("scoping.filter_by_corpus_sentences")
    elif granularity is Granularity.SENTENCE:
        return get_statement("scoping.filter_by_hit_sentence").format(source=table.quoted_name)
    else:
        return get_statement("scoping.filter_by_hit_occurrence").format(source=table.quoted_name)
    return template.format(source=quote_literal(table.quoted_name), corpus=quote_literal(corpus))


def _remove_qualifiers(query: str, cte_names: Mapping[str, str]) -> str:
    """Return `query` with references such as `main.occurrences` redirected to the CTEs."""

    def replace_internal_reference(match: re.Match[str]) -> str:
        return cte_names.get(f"internal.{match['name'].lower()}", match[0])

    query = _MAIN_QUALIFIER_PATTERN.sub(r"\1 ", query)
    return INTERNAL_REFERENCE_PATTERN.sub(replace_internal_reference, query)
