"""The segments of a selection, and flat scans of the partitions that contain them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from prepdb.common.paths import EMPTY_PARTITION
from prepdb.corpus import Selection
from prepdb.sql import get_statement, quote_list
from prepdb.storage import Connection
from prepdb.storage.partitions import quote_table_paths

_ESTIMATED_ROWS_PER_PARTITION = {"tokens": 400_000, "sentences": 20_000, "occurrences": 40_000, "phrases": 40_000}


class Segment(NamedTuple):
    """The sentences of one file in one partition.

    Attributes:
        segment: Its number.
        partition_name: The partition that contains it.
        corpus: The whole corpus that it belongs to.
        file: The name of its file.
        first: The number of its first sentence.
        last: The number of its last sentence.
        is_fully_selected: Whether all its sentences are in the selection.
        is_entire_partition: Whether its partition contains no other segment.
    """

    segment: int
    partition_name: str
    corpus: str
    file: str
    first: int
    last: int
    is_fully_selected: bool
    is_entire_partition: bool


class SubcorpusFilter(NamedTuple):
    """The SQL that restricts a scan of some segments to the sentences of a selection."""

    join: str
    condition: str


def list_segments(connection: Connection, selection: Selection) -> list[Segment]:
    """Return the segments that contain sentences of `selection`, in text order."""
    statement, parameters = get_statement("search.list_segments"), {"corpora": selection.names}
    return connection.get_cached(
        ("search.list_segments", *selection.names),
        lambda: [Segment(*row) for row in connection.fetch_rows(statement, parameters)],
    )


def group_segments_by_partition(connection: Connection, selection: Selection) -> dict[str, list[Segment]]:
    """Return the result of `list_segments` by partition name."""
    segments_by_partition: dict[str, list[Segment]] = {}
    for segment in list_segments(connection, selection):
        segments_by_partition.setdefault(segment.partition_name, []).append(segment)
    return segments_by_partition


def find_segments(segments: Sequence[Segment], rows: pl.DataFrame) -> list[Segment]:
    """Return those of `segments`, which are in text order, that contain the sentences of `rows`."""
    return [segments[index] for index in sorted(set(_find_segment_indexes(segments, rows)))]


def split_by_partitions(
    segments: Sequence[Segment], rows: pl.DataFrame, max_partitions: int
) -> Iterator[tuple[list[Segment], pl.DataFrame]]:
    """Yield each batch of `batch_segments` for the result of `find_segments`, with the `rows` that it contains."""
    row_segments = [segments[index] for index in _find_segment_indexes(segments, rows)]
    segment_numbers = pl.Series([segment.segment for segment in row_segments], dtype=pl.Int32)
    for batch in batch_segments(sorted(set(row_segments), key=_get_start), max_partitions):
        yield batch, rows.filter(segment_numbers.is_in([segment.segment for segment in batch]))


def batch_segments(segments: Iterable[Segment], max_partitions: int) -> Iterator[list[Segment]]:
    """Yield `segments` in order, in batches that lie in up to `max_partitions` partitions. There is at least one."""
    batch: list[Segment] = []
    partitions: set[str] = set()
    for segment in segments:
        if len(partitions) == max_partitions and segment.partition_name not in partitions:
            yield batch
            batch, partitions = [], set()
        batch.append(segment)
        partitions.add(segment.partition_name)
    yield batch


def build_partition_scan(connection: Connection, table: str, segments: Iterable[Segment]) -> str:
    """Return a table function call that reads the partitions of `segments`, including their other segments."""
    partitions = _list_partitions(segments) or [EMPTY_PARTITION]
    return get_statement("search.scan_partitions").format(
        paths=quote_table_paths(connection.store_directory, table, partitions),
        row_count=len(partitions) * _ESTIMATED_ROWS_PER_PARTITION[table],
    )


def build_segment_scan(connection: Connection, table: str, segments: Sequence[Segment]) -> str:
    """Return a query for the rows of `table` in `segments`, with the additional column "segment number"."""
    scan = build_partition_scan(connection, table, segments)
    numbers = quote_segment_numbers(segments)
    if all(segment.is_entire_partition for segment in segments):
        return get_statement("search.scan_entire_partitions").format(
            scan=scan,
            segments=numbers,
            corpus=_build_partition_lookup([segment.corpus for segment in segments]),
            file=_build_partition_lookup([segment.file for segment in segments]),
        )
    return get_statement("search.scan_shared_partitions").format(
        scan=scan, segments=numbers, partitions=quote_list(_list_partitions(segments))
    )


def build_occurrence_scan(connection: Connection, selection: Selection, segments: Sequence[Segment]) -> str:
    """Return a query for all rows of `occurrence_rows` that are in `selection` and `segments`, with segment."""
    scan = build_segment_scan(connection, "occurrences", segments)
    return get_statement("search.select_rows").format(
        scan=scan, **build_subcorpus_filter(selection, segments)._asdict()
    )


def build_subcorpus_filter(selection: Selection, segments: Iterable[Segment]) -> SubcorpusFilter:
    if all(segment.is_fully_selected for segment in segments):
        return SubcorpusFilter(join="", condition="true")
    return SubcorpusFilter(
        join=get_statement("search.join_subcorpora").format(corpora=quote_list(selection.names)),
        condition=get_statement("search.match_subcorpus"),
    )


def quote_segment_numbers(segments: Iterable[Segment]) -> str:
    return quote_integers(segment.segment for segment in segments)


def quote_integers(numbers: Iterable[int]) -> str:
    """Return an SQL list. A cast from text is parsed much faster than a list of thousands of literals."""
    return f"'{list(numbers)}'::INTEGER[]"


def _build_partition_lookup(names: list[str]) -> str:
    """Return an SQL expression for the current row's item of `names`, which has one for each scanned partition."""
    index_by_name = {name: index for index, name in enumerate(dict.fromkeys(names), 1)}
    return get_statement("search.look_up_by_partition").format(
        names=quote_list(index_by_name), indexes=quote_integers(index_by_name[name] for name in names)
    )


def _find_segment_indexes(segments: Sequence[Segment], rows: pl.DataFrame) -> list[int]:
    starts = list(map(_get_start, segments))
    return [bisect_right(starts, key) - 1 for key in rows.select("corpus", "file", "sentence").iter_rows()]


def _get_start(segment: Segment) -> tuple[str, str, int]:
    return segment.corpus, segment.file, segment.first


def _list_partitions(segments: Iterable[Segment]) -> list[str]:
    return list(dict.fromkeys(segment.partition_name for segment in segments))
