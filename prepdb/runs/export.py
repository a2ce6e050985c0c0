"""Export of counts, results and occurrences as files, or as the worksheets of one workbook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.logging import logger
from prepdb.corpus.export import escape_file_name, export_conllu
from prepdb.corpus.selection import CorpusNames, Selection, ensure_list, select_corpora
from prepdb.io.atomic import AtomicFileGroup, write_atomically
from prepdb.io.formats import quote_apostrophes
from prepdb.io.label_files import TYPED_SUFFIXES
from prepdb.io.writers import TABLE_WRITERS, Frames
from prepdb.io.xlsx_writer import MAX_WORKSHEET_ROWS, write_workbook
from prepdb.runs.repository import validate_run_numbers
from prepdb.runs.sense_runs import SENSE_VIEWS, describe_stale_classification
from prepdb.sql import get_statement, quote_identifier, quote_literal
from prepdb.storage import Connection
from prepdb.storage.batches import PartitionBatch, Schedule, map_batches, split_segments_in_text_order

_CORPUS_TABLES = (
    "corpora",
    "files",
    "rejects",
    "subcorpora",
    "prepositions",
    "cooccurrences",
    "feature_sets",
    "vectors",
    "gold",
    "labels",
    "added_metadata",
    "added_lexicon",
    "unit_frequencies",
)
_RUN_TABLES = (
    "runs",
    "clusters",
    "cluster_features",
    "preposition_scores",
    "memberships",
    "cuts",
    "assignments",
    "scorings",
    "scores",
    "singleton_tests",
    "baselines",
    "headlines",
    "label_scores",
)
_TAG_VIEWS = ("sense_shares", "sense_totals")
# `occurrence_classes` has one row per occurrence, so it is exported only on request.
_DEFAULT_SENSE_VIEWS = tuple(name for name in SENSE_VIEWS if name != "occurrence_classes")
_OCCURRENCES_TABLE = "occurrences_with_senses"
_MAX_BATCH_SENTENCES = 60_000

# This maps the name of an exported table to the FROM clause that reads it.
type _Sources = dict[str, str]


@dataclass(frozen=True)
class _Destination:
    """One output file, or a directory with one file per table."""

    path: Path
    suffix: str
    is_single_file: bool

    @property
    def is_single_workbook(self) -> bool:
        return self.is_single_file and self.suffix == ".xlsx"

    @property
    def is_single_table(self) -> bool:
        return self.is_single_file and not self.is_single_workbook

    def get_table_path(self, name: str) -> Path:
        return self.path if self.is_single_file else self.path / f"{escape_file_name(name)}{self.suffix}"


def export_store(
    connection: Connection,
    target: Path,
    *,
    tables: str | Sequence[str] | None,
    run: int | None,
    conllu: bool,
    occurrences: bool,
    format: str | None,
    corpus: CorpusNames,
    default_corpus: str | None,
) -> list[Path]:
    """Write the files that `Database.export` documents, and return their paths.

    `default_corpus` applies if `corpus` is empty. Unlike `corpus`, it may accompany an export of tables only.
    """
    has_table_options = bool(tables or run is not None or occurrences or format)
    if (conllu and has_table_options) or (corpus and not (conllu or occurrences)):
        raise PrepdbError("Choose tables with --table or --run, or a corpus with --conllu and --corpus, not both.")
    if conllu:
        return export_conllu(connection, select_corpora(connection, corpus or default_corpus), target)
    selection = select_corpora(connection, corpus or default_corpus) if occurrences else None
    destination = _resolve_destination(target, format)
    return _export_tables(connection, destination, names=ensure_list(tables), run=run, selection=selection)


def _resolve_destination(target: Path, format: str | None) -> _Destination:
    """Treat `target` as one file if it has the extension of a table format, and otherwise as a directory."""
    suffix = target.suffix.lower()
    if suffix in TABLE_WRITERS.suffixes and not target.is_dir():
        return _Destination(target, suffix, is_single_file=True)
    return _Destination(target, TABLE_WRITERS.get_suffix(f"tables.{format or 'parquet'}"), is_single_file=False)


def _export_tables(
    connection: Connection, destination: _Destination, *, names: list[str], run: int | None, selection: Selection | None
) -> list[Path]:
    """Export the tables `names`, or else the default tables, and the occurrences of `selection` if it is not None."""
    sources: _Sources
    if selection is not None and destination.is_single_table and not names:
        sources = {}
    elif run is not None:
        sources = _select_run_sources(connection, names, run)
    else:
        sources = _select_store_sources(connection, names, destination)
    total_row_count = None
    if destination.suffix == ".xlsx" and not names:
        row_counts = _count_worksheet_rows(connection, sources)
        sources = {name: sources[name] for name in row_counts}
        total_row_count = sum(row_counts.values()) if selection is None else None

    # The iterators are lazy, so no query runs before its table is written.
    frames_by_name: dict[str, Frames] = {
        name: connection.stream_frames(get_statement("export.read_rows").format(source=source), printable=True)
        for name, source in sources.items()
    }
    if "labels" in sources and destination.suffix not in TYPED_SUFFIXES:
        frames_by_name["labels"] = (
            frame.with_columns(quote_apostrophes(pl.col(pl.String))) for frame in frames_by_name["labels"]
        )
    if selection is not None:
        frames_by_name[_OCCURRENCES_TABLE] = _stream_occurrences(connection, selection)

    if destination.is_single_workbook:
        with write_atomically(destination.path) as temporary_path, temporary_path.open("wb") as file:
            write_workbook(frames_by_name, file, total_row_count=total_row_count)
        return [destination.path]
    if destination.is_single_table and len(frames_by_name) > 1:
        raise PrepdbError(
            f"{destination.path} can hold one table. Select it with --table, or write a directory or an .xlsx file."
        )
    with AtomicFileGroup() as outputs:
        for name, frames in frames_by_name.items():
            temporary_path = outputs.stage_file(destination.get_table_path(name))
            if destination.suffix == ".parquet" and name in sources:
                _copy_to_parquet(connection, sources[name], temporary_path)
            else:
                with temporary_path.open("wb") as file:
                    TABLE_WRITERS.write_stream(frames, file, destination.suffix)
    return [destination.get_table_path(name) for name in frames_by_name]


def _select_run_sources(connection: Connection, names: list[str], run: int) -> _Sources:
    """Return the sources of the tables `names`, or else of the default tables, restricted to one run."""
    validate_run_numbers(connection, [run])
    sources = {name: f"{name} WHERE run = {int(run)}" for name in _RUN_TABLES}
    sources |= {name: f"{name}_of({int(run)})" for name in (*SENSE_VIEWS, "occurrence_senses")}
    return _filter_sources(sources, names or sorted([*_RUN_TABLES, *_DEFAULT_SENSE_VIEWS]))


def _select_store_sources(connection: Connection, names: list[str], destination: _Destination) -> _Sources:
    """Return the sources of the tables or views `names`, or else of all counts, results and user tables."""
    catalog = connection.fetch_rows(get_statement("export.list_tables"))
    sense_views = list(_DEFAULT_SENSE_VIEWS)
    if stale_notice := describe_stale_classification(connection):
        if not set(names).isdisjoint(SENSE_VIEWS):
            raise PrepdbError(stale_notice)
        if not names:
            logger.info(stale_notice)
        # The views of a stale classification are empty. They are written only to replace the files of an older export.
        sense_views = [name for name in sense_views if (destination.path / f"{name}{destination.suffix}").exists()]
    user_tables = [name for name, is_user_table in catalog if is_user_table]
    default_names = sorted([*_CORPUS_TABLES, *_RUN_TABLES, *_TAG_VIEWS, *sense_views, *user_tables])
    sources = {name: quote_identifier(name) for name, _ in catalog} | {"labels": get_statement("export.label_backup")}
    return _filter_sources(sources, names or default_names)


def _filter_sources(sources: _Sources, names: list[str]) -> _Sources:
    return {name: sources[validate_choice("table", name, sources)] for name in names}


def _count_worksheet_rows(connection: Connection, sources: _Sources) -> dict[str, int]:
    """Return the number of rows of each source that fits in a worksheet, and log a notice for each of the rest."""
    row_counts = {}
    for name, source in sources.items():
        query = get_statement("export.count_rows").format(source=source, max_rows=MAX_WORKSHEET_ROWS + 1)
        [row_count] = connection.fetch_column(query)
        if row_count > MAX_WORKSHEET_ROWS:
            logger.info(f"{name} has too many rows for a workbook, and is omitted. Export it as .csv or .parquet.")
        else:
            row_counts[name] = row_count
    return row_counts


def _copy_to_parquet(connection: Connection, source: str, path: Path) -> None:
    """Write `source` with DuckDB's own writer, which preserves the column types that Polars lacks."""
    connection.execute(get_statement("export.copy_to_parquet").format(source=source, path=quote_literal(str(path))))


def _stream_occurrences(connection: Connection, selection: Selection) -> Iterator[pl.DataFrame]:
    """Yield the occurrences in text order, with their senses and labels.

    Each batch is sorted separately, because one sort of a large corpus would fill the disk.
    """

    def read_batch(reader: Connection, batch: PartitionBatch) -> pl.DataFrame:
        # In a single query, DuckDB would copy all occurrence columns into a hash table for each join.
        occurrences = reader.fetch_frame(
            get_statement("export.read_occurrences"), {"corpora": selection.names}, batch=batch.segments
        )
        annotations = reader.fetch_frame(
            get_statement("export.read_senses_and_labels"), exported_keys=occurrences.select(TOKEN_KEY)
        )
        return occurrences.hstack(annotations)

    batches = split_segments_in_text_order(selection.list_segments(connection), _MAX_BATCH_SENTENCES)
    yield from map_batches(connection, read_batch, batches, Schedule.PREFETCH)
