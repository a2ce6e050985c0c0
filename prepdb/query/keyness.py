"""Comparisons of two corpora in the rates of prepositions, or in the shares of a value."""

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger
from prepdb.corpus import Selection
from prepdb.corpus.selection import validate_single_language
from prepdb.query.estimates import (
    CountRequest,
    CountResult,
    estimate_counts,
    is_column,
    name_classes,
    trim_macro_errors,
    validate_annotations,
)
from prepdb.query.filters import OccurrenceFilter
from prepdb.query.search import resolve_search
from prepdb.query.text_spans import divide_into_sides
from prepdb.query.values import resolve_value
from prepdb.sql import get_statement, quote_list
from prepdb.storage import Connection


def compute_keyness(
    connection: Connection,
    side_a: Selection,
    side_b: Selection,
    filters: OccurrenceFilter,
    *,
    of: str | None,
    min_count: int,
    texts: str | None,
    labels: str | None,
) -> CountResult:
    """Return how the two sides differ in the occurrences that match `filters`, or in their values of `of`."""
    search = resolve_search(connection, _combine_selections(connection, side_a, side_b), filters)
    value = resolve_value(connection, search, of) if of else None
    request = CountRequest(search=search, value=value, is_pooled=bool(of) and not search.prepositions, labels=labels)
    validate_annotations(connection, request, search.selection.names)
    with trim_macro_errors():
        spans = divide_into_sides(connection, side_a, side_b, texts=texts)
        estimates = estimate_counts(connection, request, spans)
    if value is None:
        estimates = estimates.with_columns(value=pl.lit(None, pl.String), undecided=0)
    statement = get_statement(
        "frequencies.compare_sense_sides" if request.counts_senses else "frequencies.compare_sides"
    )
    query = statement.format(corpora_a=quote_list(side_a.names), min_count=int(min_count))
    table = connection.fetch_frame(query, side_estimates=estimates)

    if table.is_empty():
        logger.info(
            f"No comparable item occurs {min_count} times or more. Lower --min-count, or check that both "
            f"{side_a} and {side_b} have matching occurrences."
        )
    elif texts is None and "block" in spans.text_units:
        logger.info(
            "A side that is one file or document is divided into blocks, so the test speaks of that text, not of "
            "others like it."
        )
    if value is None:
        return CountResult(table=table.drop("value", "undecided_a", "undecided_b"), request=request)
    if is_column(value, "class"):
        table = name_classes(connection, search, table, "value")
    if value.name not in table.columns:
        table = table.rename({"value": value.name})
    return CountResult(table=table, request=request)


def _combine_selections(connection: Connection, side_a: Selection, side_b: Selection) -> Selection:
    """Return the union of the two sides of a comparison. Raise PrepdbError if they cannot be compared."""
    names = sorted({*side_a.names, *side_b.names})
    combined_selection = Selection(names, side_a.token_count + side_b.token_count)
    validate_single_language(connection, combined_selection)
    has_common_name = len(names) < len(side_a.names) + len(side_b.names)
    if has_common_name or not (side_a.token_count and side_b.token_count):
        raise PrepdbError(
            f"{side_a} and {side_b} cannot be compared: they must be two different corpora or subcorpora, "
            "and both must contain text."
        )
    if problems := connection.fetch_rows(get_statement("selection.find_pooling_problem"), {"corpora": names}):
        # internal.divide_into_sides can separate overlapping sides only within one corpus.
        if set(side_a.list_parent_corpora(connection)).isdisjoint(side_b.list_parent_corpora(connection)):
            raise PrepdbError(problems[0][0])
        logger.info(f"The sentences that {side_a} and {side_b} share count only for the smaller of the two.")
    return combined_selection
