"""Selection of the columns by which a metadata table is joined to the files or documents of a corpus."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import polars as pl

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.corpus.metadata_tables import LOCATION_COLUMN
from prepdb.ingest.sources.file_names import strip_suffixes
from prepdb.io.rows import normalize_cell
from prepdb.sql import get_statement
from prepdb.storage import Connection

# The join adds these columns. The tab prevents a collision with the table's columns.
MATCHED_FILE = "\tfile"
MATCHED_DOCUMENT = "\tdocument"
_DOCUMENT_ALIAS = "\talias"  # This is the id of a document in the form that the table reader gives a cell.

_ID_COLUMN_PATTERN = re.compile(r"(?i)(^|[\W_])id|id$|doc|dok|text|file|datei")
_CONVENTIONAL_ID_COLUMNS = (
    "id",
    "document",
    "doc",
    "doc_id",
    "document_id",
    "newdoc id",
    "text_id",
    "file",
    "filename",
    "path",
)


@dataclass(frozen=True)
class JoinTargets:
    """The files and documents of one corpus."""

    corpus: str
    file_count: int
    file_by_alias: dict[str, str]
    documents: pl.DataFrame  # Its columns are MATCHED_FILE, MATCHED_DOCUMENT and _DOCUMENT_ALIAS.


@dataclass(frozen=True)
class MetadataJoin:
    """One choice of join columns, with the matching rows and their MATCHED_FILE and MATCHED_DOCUMENT."""

    file_column: str | None
    document_column: str | None
    rows: pl.DataFrame

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.file_column, self.document_column) if name]

    @property
    def score(self) -> tuple[int, bool, bool, bool]:
        """A sort key that prefers more distinct matches, then a more specific join, then conventional column names."""
        match_count = 0 if self.rows.is_empty() else self.rows.select(self.columns).n_unique()
        is_conventional = all(name.lower() in _CONVENTIONAL_ID_COLUMNS for name in self.columns)
        return match_count, bool(self.document_column), bool(self.file_column), is_conventional

    @property
    def matches(self) -> pl.DataFrame:
        return self.rows.select(LOCATION_COLUMN, MATCHED_FILE, MATCHED_DOCUMENT)


def load_join_targets(connection: Connection, corpus: str) -> JoinTargets:
    files = connection.fetch_rows(get_statement("metadata.list_files"), {"corpus": corpus})
    documents = connection.fetch_frame(get_statement("metadata.list_documents"), {"corpus": corpus})
    aliases = pl.Series(_DOCUMENT_ALIAS, map(normalize_cell, documents["document"]), pl.String)
    return JoinTargets(
        corpus=corpus,
        file_count=len(files),
        file_by_alias=_build_file_aliases(files),
        documents=documents.rename({"file": MATCHED_FILE, "document": MATCHED_DOCUMENT}).with_columns(aliases),
    )


def count_matches(column: pl.Series, targets: JoinTargets, specified_names: list[str | None]) -> int:
    """Return how many cells of `column` name a file or document. Only `specified_names` count, if there are any."""
    names = {name.lower() for name in specified_names if name}
    if not (column.name.lower() in names if names else _can_identify(column)):
        return 0
    return max(_count_file_names(column, targets), _count_document_ids(column, targets))


def select_join(
    table: pl.DataFrame, targets: JoinTargets, *, file_column: str | None, document_column: str | None
) -> MetadataJoin:
    """Return the join by the specified columns or, if neither is specified, the join with the best score.

    Raise PrepdbError if no row matches, or if two joins with different matches have the best score.
    """
    if file_column or document_column:
        column_pairs = [(_resolve_column(table, file_column), _resolve_column(table, document_column))]
    else:
        column_pairs = _list_candidate_columns(table, targets)
    joins = [_join_table(table, targets, *column_pair) for column_pair in column_pairs]
    joins.sort(key=lambda join: join.score, reverse=True)
    if not joins or joins[0].rows.is_empty():
        raise _create_no_match_error(targets)
    best_join, *alternatives = joins
    for alternative in alternatives:
        if alternative.score == best_join.score and not alternative.matches.equals(best_join.matches):
            raise PrepdbError(
                f"The table could be joined by {' and '.join(best_join.columns)} or by "
                f"{' and '.join(alternative.columns)}. Specify the column with --file-column or --document-column."
            )
    return best_join


def _build_file_aliases(files: list[tuple[str, str]]) -> dict[str, str]:
    """Map every unambiguous name of a file to the file, given the name and the path of each.

    An alias is a normalised name or path, from which leading directories may be omitted.
    """
    files_by_alias: dict[str, set[str]] = defaultdict(set)
    for file, path in files:
        for full_name in (file, path):
            components = _normalize_file_name(full_name).split("/")
            for start in range(len(components)):
                files_by_alias["/".join(components[start:])].add(file)
    unique_aliases = {alias: matches.pop() for alias, matches in files_by_alias.items() if len(matches) == 1}
    return unique_aliases | {normalize_cell(file): file for file, _ in files} | {file: file for file, _ in files}


def _normalize_file_name(name: str) -> str:
    """Return `name` in NFC and lower case, with forward slashes and without extensions, even ParlaMint's `.ana`."""
    path = normalize_cell(name).replace("\\", "/").lower()
    return strip_suffixes(path, "txt", "xml").removeprefix("./").removesuffix(".ana")


def _list_columns(table: pl.DataFrame) -> list[str]:
    return [name for name in table.columns if name != LOCATION_COLUMN]


def _resolve_column(table: pl.DataFrame, name: str | None) -> str | None:
    """Return the column of `table` that equals `name`, ignoring letter case."""
    if not name:
        return None
    columns = {column.lower(): column for column in _list_columns(table)}
    return validate_choice("column", columns.get(name.lower(), name), columns.values())


def _list_candidate_columns(table: pl.DataFrame, targets: JoinTargets) -> list[tuple[str | None, str | None]]:
    """Return every pair of a column that matches a file and one that matches a document. Either may be None."""
    columns = [table[name] for name in _list_columns(table) if _can_identify(table[name])]
    file_columns = [column.name for column in columns if _count_file_names(column, targets)]
    document_columns = [column.name for column in columns if _count_document_ids(column, targets)]
    return [
        (file_column, document_column)
        for file_column, document_column in product([None, *file_columns], [None, *document_columns])
        if file_column != document_column
    ]


def _can_identify(column: pl.Series) -> bool:
    # A numeric column, such as age, could match ids by chance, so it needs the name of an id column.
    return bool(_ID_COLUMN_PATTERN.search(column.name) or column.str.contains(r"\D").any())


def _count_file_names(column: pl.Series, targets: JoinTargets) -> int:
    return _match_files(column, targets).count()


def _count_document_ids(column: pl.Series, targets: JoinTargets) -> int:
    return int(column.is_in(targets.documents[_DOCUMENT_ALIAS].implode()).sum())


def _match_files(column: pl.Series, targets: JoinTargets) -> pl.Series:
    """Return the file that each cell of `column` names, or null."""
    aliases = targets.file_by_alias
    file_by_cell = {
        cell: aliases.get(cell) or aliases.get(_normalize_file_name(cell)) for cell in column.drop_nulls().unique()
    }
    return column.replace_strict(file_by_cell, default=None, return_dtype=pl.String)


def _join_table(
    table: pl.DataFrame, targets: JoinTargets, file_column: str | None, document_column: str | None
) -> MetadataJoin:
    rows = table
    if file_column:
        rows = rows.with_columns(_match_files(table[file_column], targets).alias(MATCHED_FILE)).drop_nulls(MATCHED_FILE)
    if document_column:
        join_keys = [MATCHED_FILE, _DOCUMENT_ALIAS] if file_column else [_DOCUMENT_ALIAS]
        rows = rows.with_columns(rows[document_column].alias(_DOCUMENT_ALIAS))
        rows = rows.join(targets.documents, on=join_keys, maintain_order="left")
    else:
        rows = rows.with_columns(pl.lit(None, pl.String).alias(MATCHED_DOCUMENT))
    return MetadataJoin(file_column, document_column, rows)


def _create_no_match_error(targets: JoinTargets) -> PrepdbError:
    example_documents = ", ".join(targets.documents[MATCHED_DOCUMENT].sort().head(3))
    return PrepdbError(
        f"No row of the table names a file or document of {targets.corpus}. "
        f"Example file: {min(targets.file_by_alias.values())}. "
        f"Example documents: {example_documents or 'none, because no file has documents'}. "
        "Add a column with such names, or specify it with --file-column or --document-column."
    )
