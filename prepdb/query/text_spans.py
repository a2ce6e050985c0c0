"""The division of corpora into the groups of a frequency table, and of each group into texts.

It depends only on the store, so a connection caches it. Later tables then need only count their occurrences.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.corpus import Selection
from prepdb.corpus.conditions import create_unknown_key_error, parse_condition
from prepdb.corpus.metadata_keys import KEY_PREFIX, has_key
from prepdb.query.groupings import BUILT_IN_GROUPINGS, Grouping, apply_bins
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection

TEXT_UNITS = ("document", "file", "block", "sentence")
_MISSING_KEY_GROUP = "(none)"  # the group of the sentences that lack the metadata key
_MAX_CACHED_DIVISIONS = 4


@dataclass(frozen=True, kw_only=True)
class TextSpans:
    """The rows of `internal.assign_texts`, which statements read as the table `prepdb_spans`.

    Attributes:
        frames: That table, to pass to each statement. It is empty if the rows are in a temporary table instead.
        groups: A row for each group, with group_id, span_parts (its value in each grouping), sort_numbers (the number
            in each value), text_units and split_segments (the segments whose counts the index cannot supply).
        is_binned: Whether one of the groupings was binned.
    """

    frames: dict[str, Any]
    groups: pl.DataFrame
    is_binned: bool = False

    @property
    def split_segments(self) -> set[int]:
        return set(self.groups["split_segments"].explode().drop_nulls())

    @property
    def text_units(self) -> set[str]:
        return set(self.groups["text_units"].explode().drop_nulls())


def divide_into_groups(
    connection: Connection,
    selection: Selection,
    groupings: Sequence[Grouping],
    *,
    texts: str | None,
    bin_width: float | None,
) -> TextSpans:
    """Return the spans of `selection` in the groups of those of `groupings` that are properties of sentences.

    Without such a grouping there is one group, named after `selection`. Raise PrepdbError if a grouping has no groups.
    """
    sentence_groupings = [grouping for grouping in groupings if grouping.is_sentence_level]

    def build_spans() -> TextSpans:
        source = _build_grouped_spans(connection, selection, sentence_groupings, texts)
        if bin_width is not None:  # binning reads the spans several times
            connection.execute(get_statement("text_spans.store_grouped_spans").format(source=source))
            source = get_statement("text_spans.select_grouped_spans")
        is_required = len(sentence_groupings) == len(groupings)
        binned_source = apply_bins(connection, source, sentence_groupings, bin_width, is_required=is_required)
        spans = _assign_texts(connection, binned_source or source, texts, is_binned=binned_source is not None)
        _validate_groups(connection, selection, sentence_groupings, spans.groups)
        return spans

    if any(grouping.key is None for grouping in sentence_groupings):  # an expression can be random, or read a file
        return build_spans()
    keys = tuple(grouping.key for grouping in sentence_groupings)
    cache_key = (tuple(selection.names), keys, len(groupings) if bin_width else None, texts, bin_width)
    return _get_cached_spans(connection, cache_key, build_spans)


def divide_into_sides(connection: Connection, side_a: Selection, side_b: Selection, *, texts: str | None) -> TextSpans:
    """Return the spans of a comparison, with a group for each side. Shared sentences are in the smaller side."""

    def build_spans() -> TextSpans:
        step = get_statement("text_spans.divide_into_sides").format(
            previous="spans_0", corpora_a=quote_list(side_a.names), corpora_b=quote_list(side_b.names)
        )
        selection = Selection(sorted({*side_a.names, *side_b.names}), side_a.token_count + side_b.token_count)
        return _assign_texts(connection, _chain_steps(connection, selection, [step], keys=[], texts=texts), texts)

    return _get_cached_spans(connection, (tuple(side_a.names), tuple(side_b.names), texts), build_spans)


def _get_cached_spans(connection: Connection, key: Hashable, build_spans: Callable[[], TextSpans]) -> TextSpans:
    cache = connection.get_cached("text spans", dict[Hashable, TextSpans])
    if spans := cache.get(key):
        return spans
    spans = build_spans()
    if spans.frames:  # a temporary table ends with the call
        for old_key in list(cache)[: 1 - _MAX_CACHED_DIVISIONS]:
            cache.pop(old_key, None)
        cache[key] = spans
    return spans


def _build_grouped_spans(
    connection: Connection, selection: Selection, groupings: Sequence[Grouping], texts: str | None
) -> str:
    steps, keys, split_all = [], [], False
    for index, grouping in enumerate(groupings):
        previous = f"spans_{index}"
        if grouping.key is not None:
            keys.append(grouping.key)
            placeholders = {"corpora": quote_list(selection.names), "key": quote_literal(grouping.key)}
            steps.append(get_statement("text_spans.add_key").format(previous=previous, **placeholders))
        else:
            values_table = f"prepdb_expression_values_{index}"
            split_all |= _evaluate_expression(connection, selection, grouping.name, values_table)
            steps.append(
                get_statement("text_spans.add_expression").format(previous=previous, values_table=values_table)
            )
    if not steps:
        statement = get_statement("text_spans.pool_corpora")
        steps.append(statement.format(previous="spans_0", corpora=quote_list(selection.names)))
    return _chain_steps(connection, selection, steps, keys=keys, texts=texts, split_all=split_all)


def _evaluate_expression(connection: Connection, selection: Selection, expression: str, values_table: str) -> bool:
    """Store the values of `expression` in `values_table`. Return whether they were computed for single sentences."""
    condition = parse_condition(connection, selection.list_parent_corpora(connection), expression, check_keys=True)
    connection.execute(
        get_statement("text_spans.create_expression_values").format(
            values_table=values_table, expression=condition.sql, sentences=condition.sentence_query
        )
    )
    return connection.fetch_column(get_statement("text_spans.has_split_ranges").format(values_table=values_table))[0]


def _chain_steps(
    connection: Connection,
    selection: Selection,
    steps: list[str],
    *,
    keys: list[str],
    texts: str | None,
    split_all: bool = False,
) -> str:
    """Return a query that applies each of the queries `steps` to the spans of `selection`."""
    if texts is not None and texts.lower() not in TEXT_UNITS:
        corpora = selection.list_parent_corpora(connection)
        if not has_key(connection, corpora, texts.lower().removeprefix(KEY_PREFIX)):
            raise PrepdbError(f"--texts: {create_unknown_key_error(connection, corpora, texts, list(TEXT_UNITS))}")
    return get_statement("text_spans.group_spans").format(
        corpora=quote_list(selection.names),
        keys=quote_list(keys),
        texts=_quote_text_option(texts),
        split_all=split_all,
        steps="".join(f", spans_{number} AS ({step})" for number, step in enumerate(steps, 1)),
        step_count=len(steps),
    )


def _assign_texts(connection: Connection, source: str, texts: str | None, *, is_binned: bool = False) -> TextSpans:
    statement = get_statement("text_spans.create_text_spans")
    connection.execute(statement.format(source=source, texts=_quote_text_option(texts)))
    groups = connection.fetch_frame(get_statement("text_spans.describe_groups"))
    frames = {}
    if groups["span_count"].sum() <= connection.limits.max_cached_spans:
        frames["prepdb_spans"] = connection.fetch_frame(get_statement("text_spans.read_text_spans")).to_arrow()
        connection.execute(get_statement("text_spans.drop_text_spans"))
    spans = TextSpans(frames=frames, groups=groups, is_binned=is_binned)
    if texts is not None and len(groups) and texts.lower() not in spans.text_units:
        raise PrepdbError(
            f"--texts {texts} is invalid, because no selected sentence has a {texts}. Choose file, block, sentence or "
            "a metadata key, or leave it out."
        )
    return spans


def _validate_groups(
    connection: Connection, selection: Selection, groupings: Sequence[Grouping], groups: pl.DataFrame
) -> None:
    for index, grouping in enumerate(groupings):
        if grouping.is_subcorpus and groups.is_empty():
            raise PrepdbError(
                f"{selection} has no subcorpus yet. Define one with: prepdb subcorpus STORE NAME CONDITION"
            )
        if grouping.is_built_in and set(groups["span_parts"].list.get(index)) == {_MISSING_KEY_GROUP}:
            other_groupings = [name for name in BUILT_IN_GROUPINGS if name != grouping.name.lower()]
            corpora = selection.list_parent_corpora(connection)
            raise create_unknown_key_error(connection, corpora, grouping.name, other_groupings)


def _quote_text_option(texts: str | None) -> str:
    return "NULL" if texts is None else quote_literal(texts)
