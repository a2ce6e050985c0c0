"""Keeps the counts of the built-in relations consistent with the occurrences."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.executor import Executor
from prepdb.common.memory import get_memory_limit_megabytes
from prepdb.common.paths import EMPTY_PARTITION
from prepdb.ingest.relations import RELATION_NAMES
from prepdb.sql import get_statement, quote_literal
from prepdb.storage.batches import PartitionBatch, create_tables_in_batches, split_partitions
from prepdb.storage.connection import Connection
from prepdb.storage.errors import FileAccessError, MissingSyntaxError, ResourceError

_MAX_SPARSE_SHARE = 0.2  # A subcorpus is sparse if it has a smaller share of the sentences in its segments.
_FREQUENCY_RELATION = ""  # The pseudo-relation that counts the prepositions themselves.


class DeltaQueries(NamedTuple):
    """Queries for the rows that some occurrences add to the counts, or subtract from them.

    Attributes:
        feature_deltas: The rows for `cooccurrences` and `prepositions`.
        unit_deltas: The rows for `internal.unit_count_deltas`.
    """

    feature_deltas: str
    unit_deltas: str

    def format_statement(self, name: str, **fields: str) -> str:
        """Return the statement `name` with these queries and `fields` substituted."""
        return get_statement(name).format(**self._asdict(), **fields)


def update_corpus_counts(
    connection: Connection, corpus: str, old_partitions: set[str], new_partitions: set[str], executor: Executor | None
) -> None:
    """Update the counts of `corpus`, whose partitions have changed. The views must read `new_partitions` already."""
    added_partitions = sorted(new_partitions - old_partitions)
    if executor and added_partitions:
        segments = connection.fetch_frame(
            get_statement("counts.list_partition_segments"), {"partitions": added_partitions}
        )
        deltas = _compute_deltas_in_one_scan(connection, corpus, segments, executor)
    else:
        deltas = _compute_deltas_per_relation(connection, added_partitions)

    is_full_recount = old_partitions.isdisjoint(new_partitions)
    if not is_full_recount:
        dropped_deltas = _compute_deltas_per_relation(connection, sorted(old_partitions - new_partitions), sign=-1)
        deltas = _concatenate_deltas(deltas, dropped_deltas)
    _apply_deltas(connection, corpus, deltas, replace=is_full_recount)


def count_subcorpus(connection: Connection, subcorpus: str, segments: pl.DataFrame) -> None:
    """Replace the counts of `subcorpus`, given its rows of `internal.list_segments`.

    The partitions are scanned once per relation, unless the subcorpus is sparse and each scan would skip most rows.
    """
    if int(segments["selected_sentences"].sum()) < _MAX_SPARSE_SHARE * int(segments["sentences"].sum()):
        deltas = _compute_deltas_in_one_scan(connection, subcorpus, segments)
    else:
        partitions = segments["partition_name"].unique(maintain_order=True).to_list()
        deltas = _compute_deltas_per_relation(connection, partitions, subcorpus=subcorpus)
    _apply_deltas(connection, subcorpus, deltas, replace=True)


def clear_counts(connection: Connection, corpus: str) -> None:
    """Delete all counts and content hashes of a corpus or subcorpus."""
    for statement_name in (
        "counts.delete_cooccurrences",
        "counts.delete_unit_deltas",
        "counts.delete_frequencies",
        "counts.delete_content_hashes",
    ):
        connection.execute(get_statement(statement_name), {"corpus": corpus})


def delete_stale_vectors(connection: Connection) -> None:
    """Delete the CBOW vectors of corpora that have changed since training."""
    connection.execute(get_statement("counts.delete_stale_vectors"))


@contextmanager
def add_error_context(context: str) -> Iterator[None]:
    """Prefix a PrepdbError with `context`, which names the saved query that failed, unless the query is valid."""
    try:
        yield
    except MissingSyntaxError, ResourceError:
        raise
    except PrepdbError as error:
        error_type = FileAccessError if isinstance(error, FileAccessError) else PrepdbError
        raise error_type(f"{context}; fix or remove it. {error}") from None


def _compute_deltas_per_relation(
    connection: Connection, partitions: list[str], *, sign: int = 1, subcorpus: str | None = None
) -> DeltaQueries:
    """Return the deltas for the occurrences in `partitions`, which need not be visible to the views.

    Several batches are summed one at a time into a temporary table, because the memory that DuckDB needs for an
    aggregation grows with its input even if it spills.
    """

    def build_batch_deltas(batch: PartitionBatch) -> DeltaQueries:
        paths = batch.quote_paths(connection.store_directory)
        occurrences = get_statement("counts.read_occurrences").format(paths=paths["occurrences"])
        if subcorpus:
            occurrences = get_statement("counts.filter_by_subcorpus").format(
                occurrences=occurrences, subcorpus=quote_literal(subcorpus)
            )
        return _build_deltas(occurrences, sign)

    max_partitions = int(get_memory_limit_megabytes() * connection.limits.count_partitions_per_megabyte)
    batches = split_partitions(partitions, max_partitions) or [PartitionBatch((EMPTY_PARTITION,))]
    if len(batches) == 1:
        return build_batch_deltas(batches[0])

    table = "added_counts" if sign > 0 else "dropped_counts"
    connection.execute(get_statement("counts.create_partial_sums").format(table=table))
    for deltas in map(build_batch_deltas, batches):
        insert_feature_sums = deltas.format_statement("counts.insert_partial_feature_sums", table=table)
        for relation in (_FREQUENCY_RELATION, *RELATION_NAMES):
            connection.execute(insert_feature_sums, {"relation": relation})
        connection.execute(deltas.format_statement("counts.insert_partial_unit_sums", table=table))
    return _read_partial_sums(table)


def _compute_deltas_in_one_scan(
    connection: Connection, corpus: str, segments: pl.DataFrame, executor: Executor | None = None
) -> DeltaQueries:
    """Return the deltas for the occurrences of a corpus or subcorpus in `segments`."""
    table = "added_counts"
    deltas = _build_deltas("FROM batch_occurrences", sign=1)
    query = deltas.format_statement("counts.sum_batch_deltas", corpus=quote_literal(corpus))
    max_partitions = connection.limits.max_sparse_partitions
    create_tables_in_batches(connection, {table: query}, segments, max_partitions=max_partitions, executor=executor)
    return _read_partial_sums(table)


def _build_deltas(occurrence_query: str, sign: int) -> DeltaQueries:
    return DeltaQueries(
        feature_deltas=get_statement("counts.compute_feature_deltas").format(occurrences=occurrence_query, sign=sign),
        unit_deltas=get_statement("counts.compute_unit_deltas").format(occurrences=occurrence_query, sign=sign),
    )


def _read_partial_sums(table: str) -> DeltaQueries:
    return DeltaQueries(
        feature_deltas=get_statement("counts.read_partial_feature_sums").format(table=table),
        unit_deltas=get_statement("counts.read_partial_unit_sums").format(table=table),
    )


def _concatenate_deltas(added: DeltaQueries, dropped: DeltaQueries) -> DeltaQueries:
    template = get_statement("counts.concatenate_deltas")
    return DeltaQueries(
        feature_deltas=template.format(added=added.feature_deltas, dropped=dropped.feature_deltas),
        unit_deltas=template.format(added=added.unit_deltas, dropped=dropped.unit_deltas),
    )


def _apply_deltas(connection: Connection, corpus: str, deltas: DeltaQueries, *, replace: bool) -> None:
    """Add `deltas` to the counts of `corpus`. With `replace`, delete the existing counts first."""
    parameters = {"corpus": corpus}
    if replace:
        clear_counts(connection, corpus)
    statement = deltas.format_statement("counts.insert_cooccurrences" if replace else "counts.merge_cooccurrences")
    for relation in RELATION_NAMES:
        connection.execute(statement, parameters | {"relation": relation})
    connection.execute(deltas.format_statement("counts.merge_unit_deltas"), parameters)
    frequencies = connection.fetch_frame(deltas.format_statement("counts.compute_frequencies"), parameters)
    connection.execute(get_statement("counts.delete_frequencies"), parameters)
    connection.insert_rows("prepositions", frequencies)
