"""Counts the occurrences that match a search in each text, and estimates their rates or shares."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger
from prepdb.query.columns import Value, ValueKind
from prepdb.query.groupings import Grouping, apply_bins
from prepdb.query.occurrences import OccurrenceQuery, build_occurrence_query, quote_tuple
from prepdb.query.search import Search, validate_collocates
from prepdb.query.segments import Segment, list_segments
from prepdb.query.sense_coverage import describe_annotations, validate_coverage
from prepdb.query.sense_shares import POOLED_PREPOSITIONS, estimate_sense_shares
from prepdb.query.text_spans import TextSpans
from prepdb.query.words import is_pronominal_adverb
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection
from prepdb.storage.errors import ReadError

_SENSE_COLUMNS = ("sense", "sense_group")
_CLASS_COLUMN = "class"
# Pronominal adverbs and clausal occurrences are not counted, except as values of these columns.
_COLUMNS_OF_UNCOUNTED_KINDS = ("kind", "written_as")


@dataclass(frozen=True, kw_only=True)
class CountRequest:
    """What a table counts.

    Attributes:
        search: The occurrences.
        value: The value whose shares are estimated, or None for rates per token.
        groupings: The groupings that are properties of the occurrence.
        bin_width: The width of the bins of one of `groupings`.
        is_pooled: Whether the shares are those of all prepositions together.
        labels: The label set that corrects the shares of senses.
    """

    search: Search
    value: Value | None = None
    groupings: Sequence[Grouping] = ()
    bin_width: float | None = None
    is_pooled: bool = False
    labels: str | None = None

    def __post_init__(self) -> None:
        if self.labels is not None and not self.counts_senses:
            raise PrepdbError(f"--labels {self.labels} corrects the shares of senses. Add --of sense or sense_group.")

    @property
    def counts_senses(self) -> bool:
        return any(is_column(self.value, name) for name in _SENSE_COLUMNS)

    @property
    def values(self) -> dict[str, Value]:
        """The values to compute for each occurrence, by the name of their column in the query."""
        values = {f"part {index}": grouping.value for index, grouping in enumerate(self.groupings)}
        return {name: value for name, value in (values | {"counted value": self.value}).items() if value is not None}

    @property
    def annotation_runs(self) -> dict[str, int | None]:
        """The chosen run, or None for the current one, for each of sense and class that the request reads."""
        expressions = [self.search.where, *(value.expression for value in self.values.values())]
        columns = {name for expression in expressions if expression for name in expression.compared_literals}
        runs = {}
        if self.search.sense is not None or not columns.isdisjoint(_SENSE_COLUMNS):
            runs["sense"] = self.search.runs.tag_run
        if self.search.class_ is not None or _CLASS_COLUMN in columns:
            runs[_CLASS_COLUMN] = self.search.runs.classify_run
        return runs


@dataclass(frozen=True, kw_only=True)
class CountResult:
    """A table of `frequencies` or `compare`.

    Attributes:
        table: Its rows.
        request: What was counted.
    """

    table: pl.DataFrame
    request: CountRequest


def is_column(value: Value | None, name: str) -> bool:
    return value is not None and value.kind is ValueKind.COLUMN and value.name == name


def validate_annotations(connection: Connection, request: CountRequest, corpus_names: Sequence[str]) -> None:
    """Raise PrepdbError unless the senses and classes that `request` reads cover all of `corpus_names`."""
    for column, run in request.annotation_runs.items():
        validate_coverage(connection, corpus_names, request.search.prepositions, column, run)


def cite_annotations(connection: Connection, request: CountRequest) -> str:
    """Return a citation of the runs, models and label set that `request` reads, or '' if it reads none."""
    names, prepositions = request.search.selection.names, request.search.prepositions
    return "; ".join(
        describe_annotations(
            connection, names, prepositions, column, run=run, labels=request.labels if column == "sense" else None
        )
        for column, run in request.annotation_runs.items()
    )


def estimate_counts(connection: Connection, request: CountRequest, spans: TextSpans) -> pl.DataFrame:
    """Return the unordered estimates for each group of `spans`.

    The columns are those of `internal.estimate_group_shares`, without value and undecided for rates, and with those of
    `estimate_sense_shares` for senses.
    """
    if _can_use_index(request):
        estimates = _estimate_from_index(connection, request, spans)
    else:
        query = _build_observation_query(connection, request)
        with query.apply_memory_limit(connection):
            estimates = _estimate_from_observations(connection, request, spans, query.sql)
    if not estimates["count"].sum():
        validate_collocates(connection, request.search)
    if "sense" in request.annotation_runs and not request.counts_senses:
        logger.info("These figures count the tagger's senses. Their intervals do not include its errors.")
    return estimates


def name_classes(connection: Connection, search: Search, table: pl.DataFrame, column: str) -> pl.DataFrame:
    """Return `table` with each class number in `column` followed by the words that describe that class."""
    names = connection.fetch_frame(get_statement("frequencies.list_class_names"), {"run": search.runs.classify_run})
    return (
        table.join(names.rename({"class": column}), on=["preposition", column], how="left", maintain_order="left")
        .with_columns(pl.coalesce("class_name", column).alias(column))
        .drop("class_name")
    )


@contextmanager
def trim_macro_errors() -> Iterator[None]:
    """Remove the prefix that DuckDB puts before the message of an error that a macro raises."""
    try:
        yield
    except ReadError as error:
        raise ReadError(str(error).removeprefix("Invalid Input Error: ")) from None


def _can_use_index(request: CountRequest) -> bool:
    search = request.search
    return not (request.values or search.has_conditions or _list_pronominal_adverbs(search))


def _estimate_from_index(connection: Connection, request: CountRequest, spans: TextSpans) -> pl.DataFrame:
    """Estimate the rates of prepositions from the index. Only the segments that have split spans are read."""
    split_cells = get_statement("frequencies.select_no_cells")
    if split_segments := spans.split_segments:
        segments = [row for row in list_segments(connection, request.search.selection) if row.segment in split_segments]
        observations = _build_observation_query(connection, request, segments).sql
        split_cells = get_statement("frequencies.count_split_cells").format(observations=observations)
    prepositions = "NULL" if request.search.prepositions is None else quote_list(request.search.prepositions)
    cells = get_statement("frequencies.count_indexed_cells").format(
        split_cells=_add_zero_cells(split_cells, request, spans), prepositions=prepositions
    )
    labels = get_statement("frequencies.unpack_indexed_item").format(prepositions=prepositions)
    # Reading the index twice is faster than holding its cells in memory.
    return _estimate_rates(connection, spans, cells, labels, materialize=bool(split_segments))


def _add_zero_cells(cells: str, request: CountRequest, spans: TextSpans) -> str:
    """Return `cells` with a cell for each preposition that `request` names, unless it has groupings."""
    if not request.search.prepositions or request.groupings or spans.groups.is_empty():
        return cells
    return get_statement("frequencies.add_zero_cells").format(
        cells=cells, group_id=spans.groups["group_id"][0], prepositions=quote_list(request.search.prepositions)
    )


def _estimate_rates(
    connection: Connection, spans: TextSpans, cells: str, labels: str, *, materialize: bool
) -> pl.DataFrame:
    """Estimate the rates of `cells`. `labels` computes the columns preposition and parts from a cell's item."""
    has_several_groups = len(spans.groups) > 1
    query = get_statement("frequencies.rates").format(
        cells=get_statement("frequencies.add_empty_cells").format(cells=cells) if has_several_groups else cells,
        materialization="MATERIALIZED" if materialize else "NOT MATERIALIZED",
        labels=labels,
        rates=get_statement("frequencies.add_zero_rates") if has_several_groups else "counted_rates",
    )
    return _fetch_estimates(connection, query, spans)


def _fetch_estimates(connection: Connection, query: str, spans: TextSpans) -> pl.DataFrame:
    connection.execute(get_statement("frequencies.store_estimates").format(query=query), None, **spans.frames)
    return connection.fetch_frame(get_statement("frequencies.read_estimates"))


def _estimate_from_observations(
    connection: Connection, request: CountRequest, spans: TextSpans, observations: str
) -> pl.DataFrame:
    observations = (
        apply_bins(connection, observations, request.groupings, request.bin_width, is_required=True) or observations
    )
    if request.value is None:
        item = get_statement("frequencies.pack_grouped_item") if request.groupings else "preposition"
        cells = get_statement("frequencies.count_scanned_cells").format(observations=observations, item=item)
        labels = get_statement(
            "frequencies.unpack_grouped_item" if request.groupings else "frequencies.unpack_plain_item"
        )
        return _estimate_rates(connection, spans, _add_zero_cells(cells, request, spans), labels, materialize=True)
    if not request.counts_senses:
        return _fetch_estimates(
            connection, get_statement("frequencies.shares").format(observations=observations), spans
        )
    statement = get_statement("frequencies.create_located_tags").format(observations=observations)
    connection.execute(statement, None, **spans.frames)
    sense_estimates = estimate_sense_shares(
        connection,
        get_statement("frequencies.select_located_tags"),
        column=request.value.name,
        labels=request.labels,
        run=request.search.runs.tag_run,
    )
    statement = get_statement("frequencies.unpack_sense_estimates")
    return connection.fetch_frame(statement, None, sense_estimates=sense_estimates, **spans.frames)


def _build_observation_query(
    connection: Connection, request: CountRequest, segments: Sequence[Segment] | None = None
) -> OccurrenceQuery:
    """Return the query for the observations of `internal.estimate_group_shares`. Each element of a list is one."""
    values = request.values
    adverbs = _list_pronominal_adverbs(request.search)
    query = build_occurrence_query(
        connection,
        request.search,
        values,
        columns=_COLUMNS_OF_UNCOUNTED_KINDS if adverbs else (),
        include_uncounted=any(
            is_column(value, name) for value in values.values() for name in _COLUMNS_OF_UNCOUNTED_KINDS
        ),
        segments=segments,
    )
    rows = query.sql
    cells = {}
    for name, value in values.items():
        column = f'"{name}"'
        if value.is_list:
            rows = get_statement("frequencies.unnest_column").format(column=column, rows=rows)
        statement = "frequencies.format_value" if name == "counted value" else "frequencies.format_part"
        cells[name] = get_statement(statement).format(column=column, name=quote_literal(value.name))

    preposition = "preposition"
    if request.is_pooled:
        preposition = quote_literal(POOLED_PREPOSITIONS)
    elif adverbs:
        preposition = get_statement("frequencies.name_pronominal_adverbs").format(names=quote_tuple(adverbs))
    sql = get_statement("frequencies.select_observations").format(
        preposition=preposition,
        value=cells.pop("counted value", "NULL"),
        parts=", ".join(cells.values()),
        rows=rows,
        # A labelled occurrence need not be in the tagger's sample.
        condition="weight > 0" if query.is_weighted and request.labels is None else "true",
    )
    return replace(query, sql=sql)


def _list_pronominal_adverbs(search: Search) -> list[str]:
    return [name for name in search.prepositions or () if is_pronominal_adverb(name)]
