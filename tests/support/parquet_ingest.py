"""Run the ingest pipeline without a database, which takes milliseconds where creating a store takes a second."""

import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from prepdb.common.executor import start_executor
from prepdb.common.limits import Limits
from prepdb.common.paths import EMPTY_PARTITION, PARQUET_TABLES, get_partition_path
from prepdb.ingest.parquet_writer import write_empty_partition
from prepdb.ingest.pipeline import IngestPipeline
from prepdb.ingest.records import FileRecord
from prepdb.ingest.remote import run_distributed
from prepdb.ingest.settings import IngestSettings
from prepdb.ingest.sources.files import find_sources
from prepdb.ingest.sources.layouts import parse_layout
from prepdb.ingest.sources.streams import normalize_encoding


@dataclass
class PipelineOutput:
    """The file records, the skipped files, and the rows of each Parquet table in input order."""

    files: list[FileRecord]
    skipped_files: dict[str, str]
    tokens: pl.DataFrame
    sentences: pl.DataFrame
    occurrences: pl.DataFrame
    rejects: pl.DataFrame

    @property
    def objects(self):
        """The object of each preposition."""
        return self.occurrences["object"].to_list()


def run_pipeline(*paths, columns=None, encoding="utf-8", strict=False, scheduler=None, send_files=False, **limits):
    """Ingest `paths` into temporary Parquet files and return their content. `limits` are fields of Limits.

    With `send_files`, the workers of `scheduler` read the files themselves.
    """
    settings = IngestSettings(
        corpus="corpus",
        encoding=normalize_encoding(encoding),
        layout=columns and parse_layout(columns),
        strict=strict,
        limits=Limits(**limits),
    )
    partition_numbers = itertools.count()
    with tempfile.TemporaryDirectory() as directory_name, start_executor(scheduler) as executor:
        directory = Path(directory_name)
        write_empty_partition(directory)
        pipeline = IngestPipeline(
            directory,
            settings,
            file_names_by_hash={},
            create_partition_name=lambda: str(next(partition_numbers)),
            advance_progress=lambda _: None,
        )
        ingest_sources = run_distributed if send_files else IngestPipeline.ingest_sources
        groups = list(ingest_sources(pipeline, find_sources(map(str, paths)), executor))
        partitions = [EMPTY_PARTITION, *(partition for group in groups for partition in group.partitions)]
        tables = {
            table: pl.concat(pl.read_parquet(get_partition_path(directory, table, name)) for name in partitions)
            for table in PARQUET_TABLES
        }
    return PipelineOutput([record for group in groups for record in group.files], pipeline.skipped_files, **tables)
