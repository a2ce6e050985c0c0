"""Detects a file that duplicates another's text, such as an updated dump, or the concatenation of other files."""

import shlex
from itertools import batched

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.sql import get_statement
from prepdb.storage import Connection
from prepdb.storage.partitions import quote_table_paths

_CANDIDATE_BATCH_SIZE = 64  # each candidate is compared with all files, so stopping at the first match saves time


def check_duplicate_text(
    connection: Connection, corpus: str, partitions: set[str], new_files: list[str], file_count: int
) -> None:
    """Raise PrepdbError if more than half of a file's text is in another file, and either one is in `new_files`.

    `partitions` are all partitions of `corpus`, and `file_count` is its number of files.
    """
    paths = quote_table_paths(connection.store_directory, "sentences", partitions)
    connection.execute(
        get_statement("duplicates.collect_shared_sentences").format(paths=paths),
        {"corpus": corpus, "are_all_new": len(new_files) == file_count},
        new_files=pl.DataFrame({"file": new_files}),
    )
    candidates = connection.fetch_column(get_statement("duplicates.list_candidates"))
    for batch in batched(candidates, _CANDIDATE_BATCH_SIZE, strict=False):
        if not (rows := connection.fetch_rows(get_statement("duplicates.find_largest_overlap"), {"files": [*batch]})):
            continue
        [(contained_file, containing_file, share)] = rows
        remedy = "Leave one of them out"
        if stored_file := next((file for file in (contained_file, containing_file) if file not in new_files), None):
            command = shlex.join(["prepdb", "remove", "STORE", "--corpus", corpus, "--file", stored_file])
            remedy = f"To replace {stored_file}, first run: {command}"
        raise PrepdbError(
            f"{share:.0%} of the text of {contained_file} is also in {containing_file}, and would count twice in "
            f"{corpus}, so nothing was ingested. {remedy}. To count both, add --allow-repeats."
        )
