"""Sorts the hits of a concordance, one batch of partitions at a time."""

from collections.abc import Iterable, Sequence

import polars as pl

from prepdb.query.columns import HIT_COLUMNS, KEY_COLUMNS
from prepdb.query.hits import Hits, count_hits
from prepdb.query.occurrences import build_occurrence_query
from prepdb.query.search import Search
from prepdb.query.segments import Segment, batch_segments, build_partition_scan, list_segments, split_by_partitions
from prepdb.sql import get_statement, quote_literal
from prepdb.storage import Connection

_PARTITIONS_PER_BATCH = 16
_CONTEXT_SIDES = ("left", "right")


def select_in_sort_order(connection: Connection, search: Search, sort: str, end: int | None) -> Hits:
    """Return the first `end` of all hits, or all if that is None, in the order `sort` and then in text order."""
    hit_counts = count_hits(connection, search)
    sorted_batches = []
    for segments in batch_segments(hit_counts, _PARTITIONS_PER_BATCH):
        query = build_occurrence_query(connection, search, columns=HIT_COLUMNS, segments=segments)
        hits = get_statement("concordance.select_unranked_hits").format(occurrences=query.sql)
        with query.apply_memory_limit(connection):
            sorted_batches.append(connection.fetch_frame(_build_sort_query(connection, hits, segments, sort, end)))
    return Hits(_merge_batches(sorted_batches, end), sum(hit_counts.values()))


def sort_hits(connection: Connection, search: Search, rows: pl.DataFrame, sort: str, end: int | None) -> pl.DataFrame:
    """Return the first `end` of `rows`, or all if that is None, in the order `sort`. Ties keep their order."""
    hits = get_statement("concordance.select_ranked_hits")
    batches = split_by_partitions(
        list_segments(connection, search.selection), rows.with_row_index("rank"), _PARTITIONS_PER_BATCH
    )
    sorted_batches = (
        connection.fetch_frame(_build_sort_query(connection, hits, segments, sort, end), ranked_hits=batch)
        for segments, batch in batches
    )
    return _merge_batches(sorted_batches, end)


def _build_sort_query(
    connection: Connection, hits: str, segments: Sequence[Segment], sort: str, end: int | None
) -> str:
    limit = "NULL" if end is None else end
    if sort not in _CONTEXT_SIDES:
        return get_statement("concordance.sort_by_word").format(hits=hits, column=sort, limit=limit)
    return get_statement("concordance.sort_by_context").format(
        hits=hits, scan=build_partition_scan(connection, "tokens", segments), side=quote_literal(sort), limit=limit
    )


def _merge_batches(batches: Iterable[pl.DataFrame], end: int | None) -> pl.DataFrame:
    rows = pl.concat(batches).sort("sort_key", "rank", *KEY_COLUMNS, nulls_last=True)
    return rows.drop("sort_key", "rank")[:end]
