"""Keeps the indexes of the Parquet files consistent with the table `files`."""

from prepdb.common.executor import Executor
from prepdb.sql import get_statement
from prepdb.storage.batches import insert_in_batches
from prepdb.storage.connection import Connection
from prepdb.storage.sql_templates import expand_relation_blocks


def update_indexes(connection: Connection, executor: Executor | None = None) -> None:
    """Delete the index rows of dropped partitions, and index the new partitions that are visible to the views."""
    connection.execute(get_statement("indexes.synchronize_segments"))
    segments = connection.fetch_frame(get_statement("indexes.list_unindexed_segments"))
    queries = {
        "internal.sentence_ranges": get_statement("indexes.build_sentence_ranges"),
        "internal.occurrence_index": expand_relation_blocks(get_statement("indexes.build_occurrence_index")),
        "internal.government_index": get_statement("indexes.build_government_index"),
    }
    max_partitions = connection.limits.max_batch_partitions
    insert_in_batches(connection, queries, segments, max_partitions=max_partitions, executor=executor)
    connection.execute(get_statement("indexes.mark_segments_indexed"), indexed_segments=segments)
