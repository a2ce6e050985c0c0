"""Reading of metadata tables from files, directories and archives into frames."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.ingest.sources.files import Source, escape_path, find_sources
from prepdb.ingest.sources.streams import SourceOpener
from prepdb.io.frames import FrameSource, is_frame, resolve_table_source
from prepdb.io.headers import HeaderRule
from prepdb.io.numbers import normalize_numbers
from prepdb.io.reader import Table, parse_all_tables, read_all_tables, select_tables
from prepdb.io.rows import Row

# This column has the file and line of each row. No header collides with it, because cells contain no tabs.
LOCATION_COLUMN = "\tlocation"

_MAX_METADATA_TABLE_BYTES = 128 << 20
_MIN_COLUMNS = 2
_TABLE_FILE_NAME = re.compile(r"\.(csv|tsv|xlsx)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


type MetadataFile = list[Table] | pl.DataFrame


def read_metadata_tables(arguments: Iterable[object], encoding: str) -> list[MetadataFile]:
    """Return the frame of each file or data frame in `arguments`, or its tables if it is a workbook with several.

    Only the corpus shows which worksheets are cover sheets, so `combine_metadata_tables` converts those.
    """
    header_rule = HeaderRule(_is_metadata_header)
    items = [resolve_table_source(item) for argument in arguments for item in _list_items(argument)]
    paths = [os.fspath(item) for item in items if not isinstance(item, FrameSource)]
    frame_tables = [read_all_tables(item, header_rule) for item in items if isinstance(item, FrameSource)]
    sources = _find_table_sources(paths)
    if not (sources or frame_tables):
        raise PrepdbError(f"There is no table in {', '.join(paths)}. Specify .csv, .tsv or .xlsx files.")
    table_lists = chain(_read_sources(sources, header_rule, encoding), frame_tables)
    return [tables if len(tables) > 1 else _convert_to_frame(tables[0]) for tables in table_lists]


def combine_metadata_tables(files: list[MetadataFile], count_matches: Callable[[pl.Series], int]) -> pl.DataFrame:
    """Return the rows of all `files` as strings, with `LOCATION_COLUMN`. An empty cell is null.

    Columns are aligned by name, ignoring letter case. `count_matches` returns how many cells of a column name a file
    or document of the corpus.
    """
    frames = []
    for file in files:
        if isinstance(file, pl.DataFrame):
            frames.append(file)
        else:
            frames.extend(map(_convert_to_frame, _select_worksheets(file, count_matches)))
    spellings: dict[str, str] = {}
    aligned_frames = [frame.rename(lambda name: spellings.setdefault(name.lower(), name)) for frame in frames]
    return pl.concat(aligned_frames, how="diagonal")


def _list_items(argument: object) -> list[object]:
    """Return the items of a collection of tables, or else `argument` alone."""
    if isinstance(argument, Iterable) and not isinstance(argument, str | Mapping) and not is_frame(argument):
        return list(argument)
    return [argument]


def _select_worksheets(tables: list[Table], count_matches: Callable[[pl.Series], int]) -> list[Table]:
    """Return the `tables` whose header has the name of a column that, in any of them, names files or documents.

    So a worksheet that describes only files which are not ingested yet is kept, and its rows count as unmatched.
    A cover sheet may mention a file too, so a single match counts only if no column has more.
    """
    match_counts: Counter[str] = Counter()
    for table in tables:
        for column in _list_named_columns(table):
            match_counts[column.name.lower()] += count_matches(column)
    min_count = 2 if max(match_counts.values(), default=0) > 1 else 1
    join_names = {name for name, count in match_counts.items() if count >= min_count}
    if not join_names:  # The join reports that no row matches, with examples of names that would.
        return [max(tables, key=lambda table: (table.header is not None, len(table.body)))]
    return select_tables(tables, lambda table: bool(table.header and join_names & set(table.header.lowercase_cells)))


def _list_named_columns(table: Table) -> list[pl.Series]:
    names = table.header.cells if table.header else []
    return [
        pl.Series(name, [row.get_cell(index) or None for row in table.body], pl.String)
        for index, name in enumerate(names)
        if name
    ]


def _find_table_sources(paths: list[str]) -> list[Source]:
    """Return the files that `paths` name explicitly, and the tables in the directories and archives that they name."""
    sources = [
        source for source in find_sources(paths) if not source.is_discovered or _TABLE_FILE_NAME.search(source.name)
    ]
    source_paths = {source.path for source in sources}

    def is_translation(source: Source) -> bool:
        # ParlaMint ships an English copy of each table.
        return "-meta-en." in source.name and source.path.replace("-meta-en.", "-meta.") in source_paths

    return [source for source in sources if not (source.is_discovered and is_translation(source))]


def _read_sources(sources: list[Source], header_rule: HeaderRule, encoding: str) -> Iterator[list[Table]]:
    with SourceOpener("utf-8") as opener:  # UTF-8 disables transcoding, which would corrupt a workbook.
        for source in sources:
            with opener.open(source) as stream:
                data = stream.read(_MAX_METADATA_TABLE_BYTES + 1)
            path = escape_path(source.path)
            yield parse_all_tables(data, path, header_rule, encoding=encoding, max_bytes=_MAX_METADATA_TABLE_BYTES)


def _is_metadata_header(row: Row, candidates: Sequence[Row]) -> bool:
    """Return whether `row` has about as many filled cells as the fullest candidate. A title has fewer.

    One cell may be missing, because R writes no header for its column of row names.
    """
    max_filled_count = max(candidate.filled_cell_count for candidate in candidates)
    return row.filled_cell_count >= max(max_filled_count - 1, _MIN_COLUMNS)


def _convert_to_frame(table: Table) -> pl.DataFrame:
    header, path = table.header, table.source
    if header is None:
        raise PrepdbError(
            f"{path} is not a metadata table: it needs a header, a column that names a file or document, and at least "
            "one more column. Separate the columns by tabs, commas or semicolons."
        )
    names = _parse_column_names(header, path)
    rows = [row for row in table.body if row.cells != header.cells]  # Concatenated tables repeat the header.
    if _has_row_names(rows, len(names)):
        rows = [Row(line, cells[1:]) for line, cells in rows]
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise PrepdbError(
                f"{path}, line {line}: the row has {len(cells)} cells, but the header has {len(names)}. "
                "Name every column, and quote any cell that contains the delimiter."
            )
    columns = {name: [row.get_cell(index) or None for row in rows] for index, name in enumerate(names) if name}
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    locations = pl.Series(LOCATION_COLUMN, [f"{path}, line {row.line}" for row in rows], pl.String)
    return pl.DataFrame([*normalize_numbers(frame.get_columns(), path), locations])


def _has_row_names(rows: list[Row], column_count: int) -> bool:
    """Return whether `rows` are numbered from 1 in an extra first column, as R's write.table numbers them."""
    return all(len(cells) == column_count + 1 and cells[0] == str(number) for number, (_, cells) in enumerate(rows, 1))


def _parse_column_names(header: Row, path: str) -> list[str]:
    """Return the names in `header`, without `=`. Raise PrepdbError if two are equal, ignoring letter case."""
    names = [cell.replace("=", " ").strip() for cell in header.cells]
    lowercase_names = [name.lower() for name in names]
    for name in filter(None, names):
        if lowercase_names.count(name.lower()) > 1:
            raise PrepdbError(f"{path}, line {header.line}: two columns are named {name}. Rename one.")
    return names
