"""Word sketches: the strongest collocates of a preposition in every relation, or the differences between two."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger
from prepdb.corpus import Selection
from prepdb.corpus.feature_sets import get_saved_feature_sets
from prepdb.corpus.prepositions import (
    get_frequencies_including_units,
    get_preposition_frequencies,
    resolve_prepositions,
)
from prepdb.corpus.selection import validate_single_language
from prepdb.ingest.relations import RELATION_NAMES, RELATIONS_IN_DISPLAY_ORDER
from prepdb.query.annotations import RunChoice, build_tag_query
from prepdb.query.filters import OccurrenceFilter
from prepdb.query.occurrences import build_occurrence_query, quote_tuple
from prepdb.query.search import resolve_search
from prepdb.query.segments import Segment, list_segments
from prepdb.query.values import resolve_value
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection

DEFAULT_MIN_COUNT = 2
DEFAULT_DIFFERENCE_MIN_COUNT = 5
_BUILT_IN_TEXT_UNITS = ("document", "file", "block")

# For a frequent preposition, only the collocates with this share of its counts are ranked at first.
_MIN_CANDIDATE_SHARE = 0.001


@dataclass(frozen=True, kw_only=True)
class SketchOptions:
    """The options of a sketch. `Database.get_sketch` documents them."""

    by: str | None
    limit: int | None
    min_count: int | None
    texts: str | None


@dataclass(frozen=True, kw_only=True)
class _Sketch:
    """A validated request.

    Attributes:
        prepositions: One or two resolved names.
        units: Those of them that are complex prepositions.
    """

    selection: Selection
    prepositions: list[str]
    units: list[str]
    by_sense: bool
    limit: int | None
    min_count: int
    text_unit: str | None


def compute_sketch(
    connection: Connection, selection: Selection, prepositions: Sequence[str], options: SketchOptions
) -> pl.DataFrame:
    """Return the sketch of one of `prepositions`, or the difference between the sketches of two."""
    sketch = _resolve_sketch(connection, selection, prepositions, options)
    sort_keys: list[pl.Expr | str] = [
        _get_list_index("relation", [relation.name for relation in RELATIONS_IN_DISPLAY_ORDER]),
        "relation",
    ]
    if len(sketch.prepositions) == 1 and not sketch.by_sense:
        table = _rank_stored_collocates(connection, sketch).drop("preposition_total")
    else:
        with _collect_observations(connection, sketch):
            if len(sketch.prepositions) == 1:
                table = _fetch_collocates(connection, sketch, "rank_sense_collocates")
            else:
                table = _fetch_collocates(connection, sketch, "compare_collocates")
                sort_keys.append(_get_list_index("favours", sketch.prepositions))
                _log_texts(connection, sketch)
            if sketch.by_sense:
                senses = connection.fetch_column(_format_statement(connection, sketch, "list_senses"))
                sort_keys.insert(0, _get_list_index("sense", senses))
            else:
                table = table.drop("sense")
    if table.is_empty() and sketch.limit != 0:
        subject = "in a sense of both prepositions " if sketch.by_sense and len(sketch.prepositions) > 1 else ""
        logger.info(f"No collocate {subject}occurs {sketch.min_count} times or more. Lower --min-count.")
    return table.sort(*sort_keys, "rank", nulls_last=True)


def _resolve_sketch(
    connection: Connection, selection: Selection, names: Sequence[str], options: SketchOptions
) -> _Sketch:
    if options.limit is not None and options.limit < 0:
        raise PrepdbError(f"The number of rows cannot be negative, but limit is {options.limit}.")
    if options.by not in (None, "sense"):
        raise PrepdbError(
            f"A sketch can be divided only by sense, not by {options.by!r}. For other groups, sketch a subcorpus, or "
            "run: prepdb frequencies STORE PREPOSITION --of RELATION --by KEY"
        )
    validate_single_language(connection, selection)
    frequencies = get_frequencies_including_units(connection, selection)
    if len(names) == 1 and options.by is None and names[0] in _list_saved_rows(connection, selection):
        prepositions = list(names)  # A saved feature set can have rows such as `in+Dat`.
    else:
        prepositions = resolve_prepositions(names, frequencies)
    if len(prepositions) < len(names):
        raise PrepdbError(f"{' and '.join(names)} are the same preposition. Name two different ones, or only one.")
    simple_prepositions = get_preposition_frequencies(connection, selection)
    default_min_count = DEFAULT_MIN_COUNT if len(names) == 1 else DEFAULT_DIFFERENCE_MIN_COUNT
    return _Sketch(
        selection=selection,
        prepositions=prepositions,
        units=[name for name in prepositions if name in frequencies and name not in simple_prepositions],
        by_sense=options.by is not None,
        limit=options.limit,
        min_count=default_min_count if options.min_count is None else max(options.min_count, 1),
        text_unit=options.texts,
    )


def _list_saved_rows(connection: Connection, selection: Selection, set_names: Sequence[str] | None = None) -> list[str]:
    """Return the rows of the saved feature sets `set_names`, by default of all."""
    set_names = set_names or tuple(get_saved_feature_sets(connection))
    return list(get_preposition_frequencies(connection, selection, set_names)) if set_names else []


def _rank_stored_collocates(connection: Connection, sketch: _Sketch) -> pl.DataFrame:
    """Return the strongest collocates of one preposition, and skip its rare ones if they cannot be among them."""
    rank_collocates = partial(_fetch_collocates, connection, sketch, "rank_collocates", sketch.min_count)
    frequency = get_preposition_frequencies(connection, sketch.selection).get(sketch.prepositions[0], 0)
    if sketch.limit and frequency >= connection.limits.min_pruned_sketch_frequency:
        table = rank_collocates(min_share=_MIN_CANDIDATE_SHARE)
        # The Dice coefficient of a collocate is below twice its share.
        max_omitted_score = 14 + math.log2(2 * _MIN_CANDIDATE_SHARE)
        omits_nothing = pl.first("preposition_total") * _MIN_CANDIDATE_SHARE <= sketch.min_count
        outranks_omitted = (pl.len() == sketch.limit) & (pl.min("log_dice") >= max_omitted_score)
        if table.group_by("relation").agg(is_complete=omits_nothing | outranks_omitted)["is_complete"].all():
            return table
    return rank_collocates()


def _fetch_collocates(
    connection: Connection, sketch: _Sketch, statement_name: str, min_stored_count: int = 1, min_share: float = 0
) -> pl.DataFrame:
    """Run a statement of `sketches.sql` on the stored cells that have `min_stored_count` and `min_share`."""
    statement = _format_statement(connection, sketch, statement_name, min_stored_count, min_share)
    return connection.fetch_frame(statement, cached_totals=_get_feature_totals(connection, sketch))


def _format_statement(
    connection: Connection, sketch: _Sketch, statement_name: str, min_stored_count: int = 1, min_share: float = 0
) -> str:
    cell_queries = [
        get_statement("sketches.read_cells").format(
            corpora=quote_list(sketch.selection.names),
            preposition=quote_literal(name),
            units=name in sketch.units,
            min_count=int(min_stored_count),
            min_share=min_share,
        )
        for name in sketch.prepositions
    ]
    stored_cells = " UNION ALL ".join(cell_queries)
    senses = build_tag_query(connection, RunChoice()) if sketch.by_sense else get_statement("sketches.select_no_sense")
    return get_statement(f"sketches.{statement_name}").format(
        stored_cells=stored_cells,
        populations=get_statement("sketches.define_populations").format(stored_cells=stored_cells, senses=senses),
        preposition_a=quote_literal(sketch.prepositions[0]),
        preposition_b=quote_literal(sketch.prepositions[-1]),
        limit="NULL" if sketch.limit is None else int(sketch.limit),
        min_count=int(sketch.min_count),
    )


def _get_feature_totals(connection: Connection, sketch: _Sketch) -> pl.DataFrame:
    """Return the marginal totals of the features. They are slow to sum, and all prepositions share them."""
    statement = get_statement("sketches.sum_feature_totals").format(
        corpora=quote_list(sketch.selection.names),
        units=bool(sketch.units),
        min_count=min(sketch.min_count, DEFAULT_MIN_COUNT),
    )
    return connection.get_cached(statement, lambda: connection.fetch_frame(statement))


@contextmanager
def _collect_observations(connection: Connection, sketch: _Sketch) -> Iterator[None]:
    """Provide the temporary table `sketch_observations`. Raise PrepdbError if the tags it needs are not current."""
    search = resolve_search(connection, sketch.selection, OccurrenceFilter(prepositions=sketch.prepositions))
    saved_sets = [
        name
        for name in get_saved_feature_sets(connection)
        if set(_list_saved_rows(connection, sketch.selection, (name,))).issuperset(sketch.prepositions)
    ]
    relations = {f"features_{index}": name for index, name in enumerate([*RELATION_NAMES, *saved_sets])}
    value_names = relations | ({"tagged_sense": "sense"} if sketch.by_sense else {})
    values = {column: resolve_value(connection, search, name) for column, name in value_names.items()}
    text_id, built_in_unit = "text_id", sketch.text_unit
    if sketch.text_unit is not None and sketch.text_unit not in _BUILT_IN_TEXT_UNITS:
        values["text_key"] = resolve_value(connection, search, sketch.text_unit, prefer_key=True)
        statement_name = "identify_sentence" if sketch.text_unit == "sentence" else "identify_text_by_key"
        text_id, built_in_unit = get_statement(f"sketches.{statement_name}"), "document"
    segments = _list_tagged_segments(connection, sketch) if sketch.by_sense else None
    query = build_occurrence_query(connection, search, values, columns=["document"], segments=segments)
    feature_lists = [
        get_statement("sketches.select_feature_list").format(relation=quote_literal(name), column=column)
        for column, name in relations.items()
    ]
    statement = get_statement("sketches.create_observations").format(
        occurrences=query.sql,
        feature_lists=", ".join(feature_lists),
        sense="tagged_sense" if sketch.by_sense else "NULL",
        condition="tagged_sense IS NOT NULL" if sketch.by_sense else "true",
        text_id=text_id,
        text_unit=quote_literal(built_in_unit) if built_in_unit else "NULL",
    )
    try:
        with query.apply_memory_limit(connection):
            connection.execute(statement)
        yield
    finally:
        connection.execute(get_statement("sketches.drop_observations"))


def _list_tagged_segments(connection: Connection, sketch: _Sketch) -> list[Segment]:
    """Return the segments with tags of the prepositions. In a large corpus, a sample misses many segments."""
    statement = get_statement("sketches.list_tagged_segments").format(
        tags=build_tag_query(connection, RunChoice()), prepositions=quote_tuple(sketch.prepositions)
    )
    segment_numbers = set(connection.fetch_column(statement))
    return [segment for segment in list_segments(connection, sketch.selection) if segment.segment in segment_numbers]


def _log_texts(connection: Connection, sketch: _Sketch) -> None:
    """Log which texts the tests treat as independent, unless the caller has chosen the unit."""
    if sketch.text_unit is None and (text_counts := connection.fetch_rows(get_statement("sketches.count_texts"))):
        texts = " and ".join(f"{count:,} {unit}{'' if count == 1 else 's'}" for unit, count in text_counts)
        logger.info(f"The tests treat {texts} as independent texts. Choose another unit with --texts.")


def _get_list_index(column: str, values: Sequence[str]) -> pl.Expr:
    """Return the index of each value of `column` in `values`, or null if it is not among them."""
    return pl.col(column).replace_strict(list(values), list(range(len(values))), default=None, return_dtype=pl.Int64)
