"""Builds the query for the occurrences that match a search. Every command that takes filters uses it.

DuckDB spends more time on binding nested macros than on running them, so the query is flat: it lists the partitions
that the index selects, and it joins senses, classes and metadata only if it reads them.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from prepdb.corpus.conditions import DOCUMENT_COLUMNS, SENTENCE_COLUMNS
from prepdb.corpus.feature_sets import WINDOW_NAME_PATTERN
from prepdb.corpus.metadata_keys import KEY_PREFIX, build_key_columns, is_sentence_key
from prepdb.corpus.prepositions import get_frequencies_including_units, get_preposition_frequencies
from prepdb.corpus.syntax_tables import ensure_syntax_tables
from prepdb.ingest.relations import RELATION_NAMES, RELATIONS
from prepdb.query.annotations import build_class_query, build_tag_query
from prepdb.query.columns import (
    CLASS_COLUMN,
    KEY_COLUMNS,
    SYNTAX_COLUMNS,
    TAG_COLUMNS,
    Value,
    ValueKind,
    build_related_words,
)
from prepdb.query.search import Search
from prepdb.query.segments import (
    Segment,
    build_partition_scan,
    build_segment_scan,
    build_subcorpus_filter,
    list_segments,
    quote_segment_numbers,
)
from prepdb.query.words import is_pronominal_adverb
from prepdb.sql import get_statement, quote_identifier, quote_literal
from prepdb.storage import Connection

_UNCOUNTED_KINDS = frozenset({"pronominal adverb", "clausal"})
_INDEXED_RELATIONS = frozenset(relation.name for relation in RELATIONS if relation.is_indexed)

_OVERRIDABLE_COLUMNS = ("language", "text")  # A metadata key of the same name takes precedence.


@dataclass(frozen=True, kw_only=True)
class OccurrenceQuery:
    """A query for the occurrences that match a search.

    Attributes:
        sql: One SELECT without parameters, whose rows are in no particular order.
        is_weighted: Whether the column `weight` can differ from 1.
        has_user_query: Whether `sql` contains a user's subquery or feature set.
    """

    sql: str
    is_weighted: bool
    has_user_query: bool

    def apply_memory_limit(self, connection: Connection) -> AbstractContextManager[None]:
        """Return the context in which to run the query. It lifts the default memory limit for a user's query."""
        return connection.lift_memory_limit() if self.has_user_query else nullcontext()


class Candidate(NamedTuple):
    """A segment that can contain matches, with their number if the index has it."""

    segment: Segment
    match_count: int | None


def build_occurrence_query(
    connection: Connection,
    search: Search,
    values: Mapping[str, Value] | None = None,
    *,
    columns: Sequence[str] = (),
    include_uncounted: bool = False,
    segments: Sequence[Segment] | None = None,
    sentence_keys: str | None = None,
) -> OccurrenceQuery:
    """Return the query for the occurrences that match `search`.

    Its columns are corpus, file, sentence, position, preposition, segment and weight, then `columns`, then `values`.
    The weight is 1, unless a filter or a value reads senses or classes. It is then the number of occurrences that the
    row represents in their run, which is 0 outside the run's sample.

    Args:
        connection: A connection to the store.
        search: The filters.
        values: The values to compute, by the name of their result column.
        columns: The columns of `phrases` to add. They affect no weight.
        include_uncounted: Whether a preposition also matches its pronominal adverbs and its clausal occurrences.
        segments: The segments to read. By default, all that can contain matches.
        sentence_keys: A table with the corpus, file and sentence of all matches that the caller keeps. The query
            may omit other sentences.
    """
    values = values or {}
    if segments is None:
        segments = [candidate.segment for candidate in find_candidates(connection, search, include_uncounted)]
    expressions = [value.expression for value in values.values()] + ([search.where] if search.where else [])
    filtered_columns = {"sense": search.sense, CLASS_COLUMN: search.class_}
    weighting_columns = {name for name, value in filtered_columns.items() if value is not None}.union(
        *(expression.compared_literals for expression in expressions)
    )
    used_columns = weighting_columns.union(columns, *(expression.columns for expression in expressions))
    keys = set[str]().union(*(expression.keys for expression in expressions))

    table = "occurrences"
    if not used_columns.isdisjoint(SYNTAX_COLUMNS):
        ensure_syntax_tables(connection)
        table = "phrases"
    scan = build_segment_scan(connection, table, segments)
    scan_conditions = " AND ".join(_build_scan_conditions(search, include_uncounted))
    if sentence_keys is None and search.prepositions:
        statement = get_statement("search.select_matching_sentences")
        sentence_keys = statement.format(scan=scan, scan_conditions=scan_conditions)
    subcorpus_filter = build_subcorpus_filter(search.selection, segments)
    joins = [
        subcorpus_filter.join,
        *_build_annotation_joins(connection, search, segments, used_columns),
        *_build_sentence_join(connection, search, segments, used_columns, keys, sentence_keys),
    ]
    weights = _list_weights(search, weighting_columns)
    select_items = [quote_identifier(name) for name in columns if name not in KEY_COLUMNS]
    select_items += [f"({value.expression.sql}) AS {quote_identifier(name)}" for name, value in values.items()]
    sql = get_statement("search.select_occurrences").format(
        weight=get_statement("search.combine_weights").format(weights=", ".join(weights)) if weights else "1",
        select_items="".join(f", {item}" for item in select_items),
        exclusion=get_statement("search.exclude_sentence_columns") if table == "phrases" else "",
        scan=scan,
        scan_conditions=scan_conditions,
        joins="\n".join(joins),
        conditions=" AND ".join([subcorpus_filter.condition, *_build_joined_conditions(connection, search, segments)]),
    )
    user_expressions = [search.where, *(value.expression for value in values.values())]
    has_user_query = (
        bool(search.feature_rows)
        or any(value.kind is ValueKind.FEATURE_SET for value in values.values())
        or any("(SELECT " in expression.sql for expression in user_expressions if expression)  # as DuckDB formats it
    )
    return OccurrenceQuery(sql=sql, is_weighted=bool(weights), has_user_query=has_user_query)


def find_candidates(connection: Connection, search: Search, include_uncounted: bool = False) -> list[Candidate]:
    """Return the segments that the index cannot rule out for `search`, in text order."""
    segments = list_segments(connection, search.selection)
    if include_uncounted or _selects_uncounted_kind(search):
        return [Candidate(segment, None) for segment in segments]
    # The index can answer for one collocate.
    collocates = [("nouns-dep", search.noun), ("verbs-gov", search.verb), (search.relation, search.feature)]
    relation, word = next(((name, word) for name, word in collocates if name in _INDEXED_RELATIONS and word), ("", ""))
    query = get_statement("search.read_index").format(relation=quote_literal(relation or ""), word=quote_literal(word))
    # All searches without a collocate read the same rows of the index.
    index = (
        connection.fetch_frame(query) if word else connection.get_cached(query, lambda: connection.fetch_frame(query))
    )
    is_match = index["name"].is_in(search.prepositions) if search.prepositions else index["counted"]
    indexed_counts = dict(index.filter(is_match).group_by("segment").agg(pl.sum("count")).rows())
    is_exact = search.condition_count == (1 if relation else 0)
    return [
        Candidate(segment, indexed_counts[segment.segment] if is_exact and segment.is_fully_selected else None)
        for segment in segments
        if segment.segment in indexed_counts
    ]


def quote_tuple(texts: Collection[str]) -> str:
    """Return the right operand of IN. Unlike a list, it is pushed down into scans."""
    return f"({', '.join(map(quote_literal, texts)) or 'NULL'})"


def _selects_uncounted_kind(search: Search) -> bool:
    """Return whether `where` names a kind that a search leaves out by default, as in `kind = 'clausal'`."""
    return search.where is not None and not _UNCOUNTED_KINDS.isdisjoint(search.where.compared_literals.get("kind", []))


def _build_scan_conditions(search: Search, include_uncounted: bool) -> Iterator[str]:
    """Yield the conditions that need only the columns of the Parquet file."""
    yield _build_name_condition(search.prepositions, include_uncounted or _selects_uncounted_kind(search))
    words = {"noun": search.noun, "object": search.object, "verb": search.verb, "governor": search.governor}
    for filter_name, word in words.items():
        if word is not None:
            yield get_statement(f"search.match_{filter_name}").format(word=quote_literal(word))
    if search.is_reflexive:
        yield "reflexive"
    if search.relation in RELATION_NAMES:
        related_words = build_related_words(search.relation)
        if search.feature is None:
            yield get_statement("search.match_relation").format(words=related_words)
        else:
            yield get_statement("search.match_feature").format(words=related_words, word=quote_literal(search.feature))


def _build_name_condition(names: list[str] | None, include_uncounted: bool) -> str:
    if names is None:
        return get_statement("search.match_all_kinds" if include_uncounted else "search.match_counted_kinds")
    adverbs = [name for name in names if is_pronominal_adverb(name)]
    condition = get_statement("search.match_prepositions").format(
        names=quote_tuple(names), include_uncounted=include_uncounted
    )
    if not adverbs:
        return condition
    return get_statement("search.match_pronominal_adverbs").format(names=quote_tuple(adverbs), alternative=condition)


def _build_joined_conditions(connection: Connection, search: Search, segments: Sequence[Segment]) -> Iterator[str]:
    if search.sense is not None:
        yield f"sense = {quote_literal(search.sense)}"
        yield _build_row_condition(search, "tag")
    if search.class_ is not None:
        yield f"class = {search.class_:d}"
        yield _build_row_condition(search, "class")
    feature = "NULL" if search.feature is None else quote_literal(search.feature)
    if window := WINDOW_NAME_PATTERN.fullmatch(search.relation or ""):
        width, side = window.groups()
        yield get_statement("search.match_window").format(
            scan=build_partition_scan(connection, "tokens", segments),
            feature=feature,
            left_width=0 if side == "right" else int(width),
            right_width=0 if side == "left" else int(width),
        )
    if search.feature_rows is not None:
        yield get_statement("search.match_saved_feature").format(feature_rows=search.feature_rows, feature=feature)
    if search.where is not None:
        yield f"({search.where.sql})"


def _build_row_condition(search: Search, prefix: str) -> str:
    """Return the condition that a run counts the occurrence for the preposition that was searched for.

    A run counts the first word of `im Hinblick auf` for that unit, so it is not part of the run's sample of `in`.
    """
    return "true" if search.prepositions is None else get_statement("search.match_run_row").format(prefix=prefix)


def _list_weights(search: Search, columns: set[str]) -> list[str]:
    """Return the SQL for the occurrence's weight in each run that `columns` come from."""
    is_read_by_prefix = {"tag": not columns.isdisjoint(TAG_COLUMNS), "class": CLASS_COLUMN in columns}
    return [
        get_statement("search.run_weight").format(prefix=prefix, row_condition=_build_row_condition(search, prefix))
        for prefix, is_read in is_read_by_prefix.items()
        if is_read
    ]


def _build_annotation_joins(
    connection: Connection, search: Search, segments: Sequence[Segment], columns: set[str]
) -> Iterator[str]:
    if not columns.isdisjoint(TAG_COLUMNS):
        condition = _build_run_scan_condition(connection, search, segments)
        yield get_statement("search.join_tags").format(
            tags=build_tag_query(connection, search.runs), condition=condition
        )
    if CLASS_COLUMN in columns:
        condition = _build_run_scan_condition(connection, search, segments)
        classes = build_class_query(connection, search.runs)
        yield get_statement("search.join_classes").format(classes=classes, condition=condition)


def _build_run_scan_condition(connection: Connection, search: Search, segments: Sequence[Segment]) -> str:
    """Return a condition that keeps all rows of a run that can annotate a match, which include those of units."""
    if not segments:
        return "false"
    condition = get_statement("search.match_run_extent").format(
        first_file=quote_literal(min(segment.file for segment in segments)),
        last_file=quote_literal(max(segment.file for segment in segments)),
        first=min(segment.first for segment in segments),
        last=max(segment.last for segment in segments),
    )
    prepositions = get_preposition_frequencies(connection, search.selection)
    if search.prepositions is None or not prepositions.keys() >= set(search.prepositions):
        return condition
    units = [name for name in get_frequencies_including_units(connection, search.selection) if name not in prepositions]
    return f"{condition} AND preposition IN {quote_tuple([*search.prepositions, *units])}"


def _build_sentence_join(
    connection: Connection,
    search: Search,
    segments: Sequence[Segment],
    columns: set[str],
    keys: set[str],
    sentence_keys: str | None,
) -> Iterator[str]:
    """Yield the join that adds metadata. It reads the index of sentence ranges, unless single sentences differ."""
    sentence_columns = sorted(columns.intersection((*DOCUMENT_COLUMNS, *SENTENCE_COLUMNS)).difference(KEY_COLUMNS))
    if not sentence_columns and not keys:
        return
    corpora = search.selection.list_parent_corpora(connection)
    read_keys = [key.removeprefix(KEY_PREFIX) for key in (*keys, *columns.intersection(_OVERRIDABLE_COLUMNS))]
    select_items = [
        get_statement("search.select_overridable_column").format(name=name)
        if name in _OVERRIDABLE_COLUMNS
        else quote_identifier(name)
        for name in sentence_columns
    ]
    placeholders = {"select_items": "".join(f", {item}" for item in select_items) + build_key_columns(keys)}
    if set(sentence_columns) <= set(DOCUMENT_COLUMNS) and not any(
        is_sentence_key(connection, corpora, key) for key in read_keys
    ):
        yield get_statement("search.join_ranges").format(segments=quote_segment_numbers(segments), **placeholders)
    else:
        scan = build_partition_scan(connection, "sentences", segments)
        if sentence_keys is not None:
            scan = get_statement("search.restrict_sentences").format(scan=scan, sentence_keys=sentence_keys)
        yield get_statement("search.join_sentences").format(scan=scan, **placeholders)
