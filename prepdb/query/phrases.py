"""The table of phrases for a regression: a row for each match, with its syntax, sense, class and metadata."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from prepdb.common.paths import PathLike
from prepdb.corpus.metadata_keys import KEY_PREFIX, compute_key_statistics, list_keys
from prepdb.io.writers import TABLE_WRITERS
from prepdb.query.columns import CLASS_COLUMN, KEY_COLUMNS, OCCURRENCE_COLUMNS, SYNTAX_COLUMNS, Value
from prepdb.query.hits import draw_sample
from prepdb.query.occurrences import build_occurrence_query, find_candidates
from prepdb.query.options import PageOptions
from prepdb.query.search import Search, validate_collocates
from prepdb.query.segments import Segment, batch_segments, list_segments, split_by_partitions
from prepdb.query.values import create_key_value, resolve_value
from prepdb.sql import get_statement
from prepdb.storage import Connection

LIST_SEPARATOR = "|"
# Planning a query takes longer than reading a few matches, so a batch has as many partitions as hold this many rows.
_ROWS_PER_BATCH = 80_000
_SUFFIXES_WITH_LISTS = (".parquet", ".json")
_COLUMNS = (*OCCURRENCE_COLUMNS, *SYNTAX_COLUMNS, "sent_id", "document", "sense", "sense_group", CLASS_COLUMN)
_RESERVED_NAMES = frozenset({*_COLUMNS, "segment", "weight"})
# The columns sent_id, document and text have the values of these keys.
_OMITTED_KEYS = frozenset({"sent_id", "newdoc id", "newdoc_id", "text"})


def iterate_phrases(
    connection: Connection, search: Search, page: PageOptions, *, include_text: bool
) -> Iterator[pl.DataFrame]:
    """Yield the matches of `search` in text order, in one or more batches.

    `page` can select a sample, which is that of a concordance with the same seed, and limit the number of rows.
    Raise PrepdbError if there is no match and a collocate is misspelled.
    """
    key_values = _create_key_values(connection, search)
    if include_text:
        key_values["text"] = resolve_value(connection, search, "text")
    row_count = 0
    for segments, sample_keys in _plan_batches(connection, search, page):
        frames = {} if sample_keys is None else {"sample_keys": sample_keys}
        query = build_occurrence_query(
            connection, search, key_values, columns=_COLUMNS, segments=segments, sentence_keys=next(iter(frames), None)
        )
        statement = get_statement("concordance.select_phrases").format(
            occurrences=query.sql,
            excluded_columns="segment" if query.is_weighted else "segment, weight",
            sample_join="" if sample_keys is None else get_statement("concordance.join_sample"),
            limit="NULL" if page.limit is None else page.limit - row_count,
        )
        with query.apply_memory_limit(connection):
            phrases = connection.fetch_frame(statement, None, **frames)
        yield phrases
        row_count += len(phrases)
        if row_count == page.limit:
            break
    if not row_count:
        validate_collocates(connection, search)


def write_phrases(batches: Iterable[pl.DataFrame], path: PathLike) -> int:
    """Write the `batches` of one table to `path`, holding only one in memory, and return the number of rows."""
    keeps_lists = TABLE_WRITERS.get_suffix(path) in _SUFFIXES_WITH_LISTS
    row_count = 0

    def convert_batches() -> Iterator[pl.DataFrame]:
        nonlocal row_count
        for batch in batches:
            row_count += len(batch)
            yield batch if keeps_lists else join_lists(batch)

    TABLE_WRITERS.write_file(convert_batches(), path)
    return row_count


def join_lists(phrases: pl.DataFrame) -> pl.DataFrame:
    """Return `phrases` with each list of words as one text, which is null if the list is empty."""
    return phrases.with_columns(pl.col(pl.List(pl.String)).list.join(LIST_SEPARATOR).replace("", None))


def _plan_batches(
    connection: Connection, search: Search, page: PageOptions
) -> Iterable[tuple[list[Segment], pl.DataFrame | None]]:
    """Return the segments of each batch, with the keys of the sampled occurrences in them if there is a sample."""
    if page.sample is None:
        candidates = find_candidates(connection, search)
        row_counts: Counter[str] = Counter()
        for segment, match_count in candidates:
            # Without a count, every sentence may have some matches.
            row_counts[segment.partition_name] += match_count or 2 * (segment.last - segment.first + 1)
        batch_size = _compute_batch_size(connection, max(row_counts.values(), default=0))
        return ((batch, None) for batch in batch_segments((segment for segment, _ in candidates), batch_size))
    sample_keys = draw_sample(connection, search, page.sample, page.seed).rows.select(KEY_COLUMNS)
    segments = list_segments(connection, search.selection)
    partition_count = len({segment.partition_name for segment in segments})
    return split_by_partitions(
        segments, sample_keys, _compute_batch_size(connection, len(sample_keys) // max(partition_count, 1))
    )


def _compute_batch_size(connection: Connection, rows_per_partition: int) -> int:
    """Return the number of partitions to read in one query."""
    return min(max(round(_ROWS_PER_BATCH / max(rows_per_partition, 1)), 1), connection.limits.max_phrase_partitions)


def _create_key_values(connection: Connection, search: Search) -> dict[str, Value]:
    """Return the value of each metadata key by the name of its column. A key that has only numbers is numeric."""
    corpora = search.selection.list_parent_corpora(connection)
    values = {}
    for key in list_keys(connection, corpora):
        if key.lower() in _OMITTED_KEYS:
            continue
        value = create_key_value(KEY_PREFIX + key)
        statistics = compute_key_statistics(connection, corpora, key.lower())
        if statistics.has_only_plain_numbers:
            sql = f"try_cast({value.expression.sql} AS {'BIGINT' if statistics.has_only_integers else 'DOUBLE'})"
            value = replace(value, expression=value.expression._replace(sql=sql))
        values[KEY_PREFIX + key if key.lower() in _RESERVED_NAMES else key] = value
    return values
