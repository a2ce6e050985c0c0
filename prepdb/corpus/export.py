"""Export of a corpus as CoNLL-U."""

import re
from pathlib import Path
from urllib.parse import quote

import polars as pl

from prepdb.common.progress import track_progress
from prepdb.corpus.selection import Selection
from prepdb.ingest.sources.file_names import strip_suffixes
from prepdb.io.atomic import AtomicFileGroup
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection
from prepdb.storage.batches import PartitionBatch, Schedule, map_batches, split_partitions


def export_conllu(connection: Connection, selection: Selection, output_directory: Path) -> list[Path]:
    """Write one CoNLL-U file for each ingested file of `selection`, and return the sorted paths.

    The corpus is read one partition at a time, so memory use does not grow with its size.
    """
    batches = split_partitions(selection.list_partitions(connection))
    segments = selection.list_segments(connection).select("segment", "corpus", "file")
    file_by_segment = {segment: (corpus, file) for segment, corpus, file in segments.rows()}

    def read_lines(cursor: Connection, batch: PartitionBatch) -> pl.DataFrame:
        query = get_statement("export.read_conllu_lines").format(
            corpora=quote_list(selection.names),
            partition_name=quote_literal(batch.partitions[0]),
            **batch.quote_paths(cursor.store_directory),
        )
        return cursor.fetch_frame(query)

    paths: dict[tuple[str, str], Path] = {}
    reserved_stems: set[str] = set()
    with track_progress("Exporting", len(batches)) as advance_progress, AtomicFileGroup() as outputs:
        for lines in map_batches(connection, read_lines, batches, Schedule.PARALLEL):
            offset = 0
            for line_count, segment in lines["segment"].rle().struct.unnest().rows():
                corpus, file = file_by_segment[segment]
                if (corpus, file) not in paths:
                    paths[corpus, file] = output_directory / f"{_reserve_stem(file, reserved_stems)}.conllu"
                segment_lines = lines.select("line").slice(offset, line_count)
                with outputs.stage_file(paths[corpus, file]).open("ab") as stream:
                    segment_lines.write_csv(stream, include_header=False, quote_style="never")
                offset += line_count
            advance_progress(1)
    return sorted(paths.values())


def escape_file_name(name: str) -> str:
    """Return `name` with path separators and a leading dot percent-encoded, so that it cannot leave its directory."""
    return re.sub(r"^\.|[/\\]", lambda match: quote(match[0], safe="").replace(".", "%2E"), name) or "_"


def _reserve_stem(file: str, reserved_stems: set[str]) -> str:
    """Return a relative path without extension for `file` that is not in `reserved_stems`, and add it there.

    Stems are compared in lower case, because some file systems ignore letter case.
    """
    stem = "/".join(map(escape_file_name, strip_suffixes(file).split("/")))
    while stem.lower() in reserved_stems:
        stem += "_"
    reserved_stems.add(stem.lower())
    return stem
