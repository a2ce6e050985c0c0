"""Preservation of the runs whose inputs a recount does not change.

A run records a content hash, which covers the version of the counting rules and therefore changes with every recount
under new rules. The run's actual inputs are compared here between the old and the new partitions.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import polars as pl

from prepdb.common.paths import EMPTY_PARTITION
from prepdb.corpus.feature_sets import WINDOW_NAME_PATTERN
from prepdb.ingest.relations import RELATION_NAMES
from prepdb.runs.kinds import RunKind
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection
from prepdb.storage.partitions import quote_table_paths


class _RunGroup(NamedTuple):
    """Current runs that read the same data. Stored CBOW vectors form a group without run numbers."""

    kind: str
    corpora: list[str]
    features: str
    prepositions: list[str]
    has_units: bool
    content_hash: str
    run_numbers: list[int]


@contextmanager
def preserve_unaffected_runs(connection: Connection, replacements: Mapping[str, str]) -> Iterator[None]:
    """Give the new content hash to each run that is current before the block, and whose inputs it does not change.

    In the block, the caller updates `files` so that each partition in `replacements` is replaced by its value. Saved
    feature sets and the members of subcorpora have hashes of their own, which change later if their contents do.
    """
    groups = [_RunGroup(*row) for row in connection.fetch_rows(get_statement("preservation.list_current_groups"))]
    _preserve_predictions(connection, replacements)
    yield

    @cache
    def is_unchanged(table: str, checksum_query: str) -> bool:
        checksums = []
        for partitions in (replacements.keys(), replacements.values()):
            paths = quote_table_paths(connection.store_directory, table, [EMPTY_PARTITION, *partitions])
            query = get_statement("preservation.read_partitions").format(paths=paths, query=checksum_query)
            checksums.append(connection.fetch_rows(query))
        return checksums[0] == checksums[1]

    for group in groups:
        key = {"corpora": group.corpora, "features": group.features}
        [new_hash] = connection.fetch_column(get_statement("preservation.compute_content_hash"), key)
        if new_hash == group.content_hash or not all(is_unchanged(*query) for query in _list_checksum_queries(group)):
            continue
        if not group.run_numbers:
            hashes = {"old_hash": group.content_hash, "new_hash": new_hash}
            connection.execute(get_statement("preservation.update_vectors"), hashes)
            continue
        connection.execute(get_statement("preservation.update_runs"), {"runs": group.run_numbers, "hash": new_hash})
        if group.kind == RunKind.TAG:
            connection.execute(get_statement("preservation.update_tagged_words"), {"runs": group.run_numbers})


def _preserve_predictions(connection: Connection, replacements: Mapping[str, str]) -> None:
    """Record what `tag` needs to reuse its runs and checkpoints for the occurrences that the recount leaves unchanged.

    This must run before the recount updates `files` and the counts.
    """
    connection.execute(get_statement("preservation.record_run_sources"))
    connection.execute(get_statement("preservation.record_job_inputs"))
    if not connection.fetch_rows(get_statement("preservation.find_any_prediction")):
        return

    def build_query(partition: str) -> str:
        paths = quote_table_paths(connection.store_directory, "occurrences", [EMPTY_PARTITION, partition])
        query = get_statement("preservation.select_encoded_spans")
        return get_statement("preservation.read_partitions").format(paths=paths, query=query)

    statement = get_statement("preservation.list_changed_occurrences")
    changed_occurrences = pl.concat(
        connection.fetch_frame(statement.format(old_rows=build_query(old), new_rows=build_query(new)))
        for old, new in replacements.items()
    )
    if len(changed_occurrences):
        for name in ("discard_retrained_runs", "discard_retrained_jobs", "discard_run_rows", "discard_checkpoints"):
            connection.execute(get_statement(f"preservation.{name}"), changed_occurrences=changed_occurrences)


def _list_checksum_queries(group: _RunGroup) -> Iterator[tuple[str, str]]:
    """Yield a Parquet table and a checksum query over it for each input of `group`."""

    def build_query(name: str, table: str = "occurrences", relation: str = "") -> tuple[str, str]:
        selection = "select_tokens" if table == "tokens" else "select_occurrences"
        if table == "occurrences" and (group.has_units or group.kind != RunKind.CLUSTERING):
            selection = "select_occurrences_with_units"
        return table, get_statement(f"preservation.{name}").format(
            rows=get_statement(f"preservation.{selection}").format(corpora=quote_list(group.corpora)),
            prepositions=quote_list(group.prepositions),
            relation=quote_literal(relation),
        )

    if group.kind == RunKind.TAG:
        yield build_query("checksum_tag_input")
    elif group.kind == RunKind.CLASSIFY:
        yield build_query("checksum_classify_input")
    else:
        yield build_query("checksum_frequencies")
        for feature_set in group.features.split("+"):
            if feature_set in RELATION_NAMES:
                yield build_query("checksum_relation", relation=feature_set)
            elif feature_set == "cbow" or WINDOW_NAME_PATTERN.fullmatch(feature_set):
                yield build_query("checksum_window_centres")
                yield build_query("checksum_tokens", table="tokens")
