"""Tables of rates per million tokens, and of the shares of a value, in groups."""

import math
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.corpus.selection import get_parent_corpora
from prepdb.query.estimates import (
    CountRequest,
    CountResult,
    estimate_counts,
    is_column,
    name_classes,
    trim_macro_errors,
    validate_annotations,
)
from prepdb.query.groupings import Grouping, resolve_grouping
from prepdb.query.search import Search
from prepdb.query.text_spans import TextSpans, divide_into_groups
from prepdb.query.values import resolve_value
from prepdb.storage import Connection

_RATE_COLUMNS = ("count", "tokens", "per_million", "low", "high", "dispersion", "texts")
_SHARE_COLUMNS = ("count", "total", "share", "low", "high", "undecided", "dispersion", "texts")
_SENSE_COLUMNS = ("estimator", "tag_low", "tag_high")
_CORRECTION_COLUMNS = ("labels", "labels_to_halve", "texts_low", "texts_high")
_NUMBER_OR_BIN_PATTERN = r"^(-?[0-9]+(?:\.[0-9]+)?)(?:–.*)?$"
_PLACEHOLDER_GROUPS = ["(none)", "(undecided)"]


def compute_frequencies(
    connection: Connection,
    search: Search,
    *,
    by: Sequence[str],
    of: str | None,
    bin_width: float | None,
    min_count: int,
    texts: str | None,
    labels: str | None,
) -> CountResult:
    """Return the rate of each preposition that `search` finds, or the shares of the values of `of`, in each group."""
    if bin_width is not None and not (by and 0 < bin_width < math.inf):
        raise PrepdbError(
            f"--bin {bin_width:g} is invalid: it needs a finite width above 0, and a key with numbers or dates in "
            "--by. For example: --by year --bin 10"
        )
    all_groupings = [resolve_grouping(connection, search, text) for text in dict.fromkeys(by)]
    # Every table has the column preposition, so this grouping only prevents pooling.
    groupings = [grouping for grouping in all_groupings if not is_column(grouping.value, "preposition")]
    request = CountRequest(
        search=search,
        value=resolve_value(connection, search, of) if of else None,
        groupings=[grouping for grouping in groupings if not grouping.is_sentence_level],
        is_pooled=bool(of) and search.prepositions is None and groupings == all_groupings,
        labels=labels,
    )
    with trim_macro_errors():
        spans = divide_into_groups(connection, search.selection, groupings, texts=texts, bin_width=bin_width)
        validate_annotations(connection, request, _list_counted_corpora(connection, search, groupings, spans))
        estimates = estimate_counts(
            connection, replace(request, bin_width=None if spans.is_binned else bin_width), spans
        )

    groupings = groupings or [Grouping(name="corpus")]
    table = _drop_rare_rows(estimates, request, min_count, is_grouped=bool(by))
    table = _sort_rows(_add_group_columns(table, groupings, spans), groupings, has_values=bool(of))
    label_values = {f"part_{index}": grouping.value for index, grouping in enumerate(groupings)} | {
        "value": request.value
    }
    for column, value in label_values.items():
        if is_column(value, "class"):
            table = name_classes(connection, search, table, column)
    return CountResult(table=_select_columns(table, groupings, request), request=request)


def _list_counted_corpora(
    connection: Connection, search: Search, groupings: Sequence[Grouping], spans: TextSpans
) -> list[str]:
    """Return the subcorpora that form the groups, if they do, or else the selected corpora."""
    sentence_groupings = [grouping for grouping in groupings if grouping.is_sentence_level]
    for index, grouping in enumerate(sentence_groupings):
        if grouping.is_subcorpus:
            names = set(spans.groups["span_parts"].list.get(index))
            if names <= get_parent_corpora(connection).keys():  # otherwise they are the values of a metadata key
                return sorted(names)
    return search.selection.names


def _drop_rare_rows(
    estimates: pl.DataFrame, request: CountRequest, min_count: int, *, is_grouped: bool
) -> pl.DataFrame:
    if min_count <= 0:
        return estimates
    if request.value is None:
        return estimates.filter(pl.col("count").sum().over("preposition", "parts") >= min_count)
    return estimates.filter(pl.col("total" if is_grouped else "count") >= min_count)


def _add_group_columns(estimates: pl.DataFrame, groupings: Sequence[Grouping], spans: TextSpans) -> pl.DataFrame:
    """Add the columns part_N and number_N: the value of each of `groupings`, and the number by which it is sorted."""
    group_columns: dict[str, pl.Expr] = {}
    occurrence_columns: dict[str, pl.Expr] = {}
    for index, grouping in enumerate(groupings):
        list_index = sum(earlier.is_sentence_level == grouping.is_sentence_level for earlier in groupings[:index])
        if grouping.is_sentence_level:
            part = pl.col("span_parts").list.get(list_index)
            number = pl.col("sort_numbers").list.get(list_index)
        else:
            part = pl.col("parts").list.get(list_index)
            number = part.str.extract(_NUMBER_OR_BIN_PATTERN).cast(pl.Float64)
            number = pl.when((number.is_not_null() | part.is_in(_PLACEHOLDER_GROUPS)).all()).then(number)
        columns = group_columns if grouping.is_sentence_level else occurrence_columns
        columns |= {f"part_{index}": part, f"number_{index}": number}
    groups = spans.groups.select("group_id", **group_columns)
    return estimates.join(groups, on="group_id").with_columns(**occurrence_columns)


def _sort_rows(table: pl.DataFrame, groupings: Sequence[Grouping], *, has_values: bool) -> pl.DataFrame:
    """Sort by frequency, except for numbers, dates and the groups of sentences, which have their natural order."""
    keys = [-pl.col("count").sum().over("preposition"), pl.col("preposition")]
    for index, grouping in enumerate(groupings):
        part = pl.col(f"part_{index}")
        keys += [pl.col(f"number_{index}"), part.is_in(_PLACEHOLDER_GROUPS)]
        if not grouping.is_sentence_level:
            keys.append(-pl.col("count").sum().over("preposition", part))
        keys.append(part)
    if has_values:
        keys += [-(pl.col("share") * pl.col("total")).sum().over("preposition", "value").round(6), pl.col("value")]
    return table.sort(keys, nulls_last=True)


def _select_columns(table: pl.DataFrame, groupings: Sequence[Grouping], request: CountRequest) -> pl.DataFrame:
    """Return the result's columns. A grouping or value whose name is taken is called part, part_2, … or value."""
    if request.value is None:
        per_million = {"per_million": "share", "low": "low", "high": "high"}
        table = table.with_columns(
            tokens="total", **{name: 1e6 * pl.col(source) for name, source in per_million.items()}
        )
        measures = list(_RATE_COLUMNS)
    else:
        measures = list(_SHARE_COLUMNS)
        if request.counts_senses:
            measures += _SENSE_COLUMNS
        if request.labels is not None:
            measures += _CORRECTION_COLUMNS
    labels = {"preposition": "preposition"}
    for index, grouping in enumerate(groupings):
        is_taken = grouping.name in (*labels, *measures, "value", request.value and request.value.name)
        labels[(f"part_{index + 1}" if index else "part") if is_taken else grouping.name] = f"part_{index}"
    if request.value is not None:
        labels["value" if request.value.name in (*labels, *measures) else request.value.name] = "value"
    return table.select(*(pl.col(column).alias(name) for name, column in labels.items()), *measures)
