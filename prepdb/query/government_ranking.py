"""Runs the steps of `internal/83_government.sql` on flat scans, which are much faster than those of a macro."""

from dataclasses import dataclass

import polars as pl

from prepdb.corpus import Selection
from prepdb.query.occurrences import quote_tuple
from prepdb.query.segments import (
    Segment,
    build_occurrence_scan,
    build_segment_scan,
    list_segments,
    quote_segment_numbers,
)
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection
from prepdb.storage.table_cache import load_cached_table

# A governor is passed to SQL with this prefix if it is reflexive. SQL accepts any known pronoun for any language.
REFLEXIVE_PREFIX = "sich "


@dataclass(frozen=True, kw_only=True)
class PairQuery:
    """The pairs of governor and preposition to rank. None means no restriction."""

    min_count: int
    governor: str | None = None
    preposition: str | None = None
    word_class: str | None = None
    limit: int | None = None

    def quote_fields(self) -> dict[str, str]:
        """Return each field as an SQL literal, by which DuckDB can simplify a statement."""
        texts = {"governor": self.governor, "preposition": self.preposition, "word_class": self.word_class}
        return {
            **{name: "NULL::VARCHAR" if text is None else quote_literal(text) for name, text in texts.items()},
            "min_count": str(self.min_count),
            "limit": "NULL" if self.limit is None else str(self.limit),
        }


def rank_pairs(connection: Connection, selection: Selection, query: PairQuery) -> pl.DataFrame:
    """Return the columns of the macro `government`, and lemma, reflexive and rank, for the pairs of `query`."""
    segments = list_segments(connection, selection)
    source = build_occurrence_scan(connection, selection, segments)
    placeholders = {"corpora": quote_list(selection.names), **query.quote_fields()}

    def run_step(name: str, **step_placeholders: str) -> None:
        connection.execute(get_statement(f"government.{name}").format(**placeholders, **step_placeholders))

    summed_counts = _load_summed_counts(connection, selection, segments)
    connection.execute(get_statement("government.score_pairs").format(**placeholders), summed_counts=summed_counts)
    if query.governor is not None:
        lemmas = {query.governor, query.governor.removeprefix(REFLEXIVE_PREFIX)}
        run_step("store_governor_rows", source=source, lemmas=quote_tuple(lemmas))
        source = get_statement("government.select_governor_rows")
    run_step("describe_leading_pairs", source=source)
    if connection.fetch_column(get_statement("government.has_trailing_pairs"))[0]:
        run_step("describe_trailing_pairs", source=source)
    run_step("rank_pairs")

    segment_numbers = set(connection.fetch_column(get_statement("government.list_example_segments")))
    example_segments = [segment for segment in segments if segment.segment in segment_numbers]
    if query.governor is None:
        source = build_occurrence_scan(connection, selection, example_segments)
    run_step("add_examples", source=source, sentences=build_segment_scan(connection, "sentences", example_segments))
    return connection.fetch_frame(get_statement("government.read_result"))


def _load_summed_counts(connection: Connection, selection: Selection, segments: list[Segment]) -> pl.DataFrame:
    """Return the rows of `internal.sum_government_counts`, which are the same for every query and thus cached."""

    def sum_counts() -> pl.DataFrame:
        partial_segments = [segment for segment in segments if not segment.is_fully_selected]
        statement = get_statement("government.sum_counts").format(
            entire_segments=quote_segment_numbers(segment for segment in segments if segment.is_fully_selected),
            source=build_occurrence_scan(connection, selection, partial_segments),
        )
        connection.execute(statement)
        return connection.fetch_frame(get_statement("government.read_result"))

    name, version = f"government counts of {selection.names}", selection.compute_content_hash(connection)
    counts = load_cached_table(connection, name, version, sum_counts)
    return sum_counts() if counts is None else counts
