"""Selects the hits of a concordance: the first in text order, a random sample, or the first of a class or sense.

The index gives the number of hits in each segment, so only the segments that hold the selected hits are read.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import polars as pl

from prepdb.query.annotations import build_class_query, build_tag_query
from prepdb.query.columns import HIT_COLUMNS
from prepdb.query.occurrences import build_occurrence_query, find_candidates, quote_tuple
from prepdb.query.options import PageOptions
from prepdb.query.search import Search
from prepdb.query.segments import Segment, find_segments, list_segments
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection

type HitCounts = dict[Segment, int]

_DRAWN_HIT_SCHEMA = {"segment": pl.Int32, "number_in_segment": pl.Int64}


class Hits(NamedTuple):
    """Selected hits.

    Attributes:
        rows: The hits in order, with their key and `HIT_COLUMNS`. Those of a sense also have sense and probability.
        total: The number of all hits, selected or not.
    """

    rows: pl.DataFrame
    total: int


def count_hits(connection: Connection, search: Search) -> HitCounts:
    """Return the number of hits in each segment that has any, in text order."""
    candidates = find_candidates(connection, search)
    scanned_counts = {}
    if inexact_segments := [segment for segment, match_count in candidates if match_count is None]:
        query = build_occurrence_query(connection, search, segments=inexact_segments)
        with query.apply_memory_limit(connection):
            statement = get_statement("concordance.count_hits").format(occurrences=query.sql)
            scanned_counts = dict(connection.fetch_rows(statement))
    return {
        segment: hit_count
        for segment, match_count in candidates
        if (hit_count := match_count or scanned_counts.get(segment.segment))
    }


def select_in_text_order(connection: Connection, search: Search, skip: int, end: int | None) -> Hits:
    """Return the hits from the index `skip` up to, but excluding, the index `end`, or to the last if that is None."""
    hit_counts = count_hits(connection, search)
    total = sum(hit_counts.values())
    end = total if end is None else min(end, total)
    offsets = {
        segment: offset
        for segment, offset in zip(hit_counts, accumulate(hit_counts.values(), initial=0), strict=False)
        if offset < end and offset + hit_counts[segment] > skip
    }
    query = build_occurrence_query(connection, search, columns=HIT_COLUMNS, segments=list(offsets))
    statement = get_statement("concordance.select_in_text_order").format(
        occurrences=query.sql,
        limit=max(end - skip, 0),
        skip=skip - min(offsets.values(), default=skip),
    )
    with query.apply_memory_limit(connection):
        return Hits(connection.fetch_frame(statement), total)


def draw_sample(connection: Connection, search: Search, sample_size: int, seed: int) -> Hits:
    """Return a random sample of the hits in the order drawn. A larger sample with the same seed starts with it."""
    if search.class_ is not None or search.sense is not None:
        return select_run_hits(connection, search, PageOptions(sample=sample_size, seed=seed))
    hit_counts = count_hits(connection, search)
    total = sum(hit_counts.values())
    statement = get_statement("concordance.draw_hit_numbers").format(total=total, sample_size=min(sample_size, total))
    locations = list(_locate_hits(hit_counts, connection.fetch_column(statement, {"seed": seed})))
    drawn_hits = pl.DataFrame(
        [(segment.segment, number) for segment, number in locations], _DRAWN_HIT_SCHEMA, orient="row"
    )
    drawn_segments = {segment for segment, _ in locations}
    segments = [segment for segment in hit_counts if segment in drawn_segments]
    query = build_occurrence_query(connection, search, columns=HIT_COLUMNS, segments=segments)
    statement = get_statement("concordance.select_drawn_hits").format(occurrences=query.sql)
    with query.apply_memory_limit(connection):
        return Hits(connection.fetch_frame(statement, drawn_hits=drawn_hits.with_row_index("rank")), total)


def select_run_hits(connection: Connection, search: Search, page: PageOptions) -> Hits:
    """Return the hits of a class or sense up to the end of `page`, or all that `page` needs for sorting.

    Unless they are a sample, the most typical hits of a class come first, and with `uncertain` the least certain tags.
    """
    limit = "NULL" if page.end is None or (page.sort and page.sample is None) else str(page.end)
    if search.class_ is None:
        run_rows = get_statement("concordance.select_sense_rows").format(
            tags=build_tag_query(connection, search.runs),
            sense="NULL" if search.sense is None else quote_literal(search.sense),
            uncertain=page.uncertain,
        )
        ranking = get_statement("concordance.rank_by_certainty").format(uncertain=page.uncertain)
    else:
        run_rows = get_statement("concordance.select_class_rows").format(
            classes=build_class_query(connection, search.runs), class_number=search.class_
        )
        ranking = get_statement("concordance.rank_by_typicality").format(limit=limit)
    if page.sample is not None:
        ranking = get_statement("concordance.rank_randomly").format(seed=quote_literal(f"examples {page.seed}"))

    corpus_search = replace(search, class_=None, sense=None)
    filter_query = build_occurrence_query(
        connection, corpus_search, segments=None if corpus_search.has_conditions else []
    )
    filter_join = get_statement("concordance.join_filtered_occurrences").format(occurrences=filter_query.sql)
    statement = get_statement("concordance.select_run_hits").format(
        run_rows=run_rows,
        preposition_condition=f"preposition IN {quote_tuple(search.prepositions)}" if search.prepositions else "true",
        corpora=quote_list(search.selection.names),
        filter_join=filter_join if corpus_search.has_conditions else "",
        run_columns="sense, probability," if search.class_ is None else "",
        ranking=ranking,
        limit=limit,
    )
    with filter_query.apply_memory_limit(connection):
        keys = connection.fetch_frame(statement)
    total = keys["hits"][0] if len(keys) else 0
    return Hits(_add_hit_columns(connection, search, keys.drop("hits")), total)


def _locate_hits(hit_counts: HitCounts, hit_numbers: Sequence[int]) -> Iterator[tuple[Segment, int]]:
    """Yield the segment of each hit, and its number in that segment. All numbers start at 0."""
    segments = list(hit_counts)
    offsets = list(accumulate(hit_counts.values(), initial=0))
    for hit_number in hit_numbers:
        index = bisect_right(offsets, hit_number) - 1
        yield segments[index], hit_number - offsets[index]


def _add_hit_columns(connection: Connection, search: Search, keys: pl.DataFrame) -> pl.DataFrame:
    query = build_occurrence_query(
        connection,
        Search(selection=search.selection, prepositions=keys["preposition"].unique().to_list()),
        columns=HIT_COLUMNS,
        segments=find_segments(list_segments(connection, search.selection), keys),
    )
    statement = get_statement("concordance.select_by_key").format(occurrences=query.sql, columns=", ".join(HIT_COLUMNS))
    return connection.fetch_frame(statement, hit_keys=keys.with_row_index("rank"))
