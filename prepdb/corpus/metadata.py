"""Adding and removing the metadata that users attach to the files or documents of a corpus."""

from dataclasses import dataclass

import polars as pl

from prepdb.common.display import Displayable, Summary
from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.corpus.metadata_join import (
    MATCHED_DOCUMENT,
    MATCHED_FILE,
    MetadataJoin,
    count_matches,
    load_join_targets,
    select_join,
)
from prepdb.corpus.metadata_tables import LOCATION_COLUMN, MetadataFile, combine_metadata_tables
from prepdb.corpus.subcorpora import recount_definitions
from prepdb.sql import get_statement
from prepdb.storage import Connection

_ENTRY_KEY = ["file", "document", "key"]


@dataclass(frozen=True, kw_only=True, repr=False)
class MetadataImportResult(Displayable):
    """What `add_metadata` has joined.

    Attributes:
        corpus: The name of the corpus.
        keys: The metadata keys that were added.
        file_column: The column that names files, if there is one.
        document_column: The column that names documents, if there is one.
        described_count: The number of documents, or without `document_column` of files, that have a row.
        undescribed_count: The number of those that have none.
        unmatched_row_count: The number of rows that name nothing in the corpus, and were not stored.
        first_unmatched_row: The location of the first such row.
    """

    corpus: str
    keys: list[str]
    file_column: str | None
    document_column: str | None
    described_count: int
    undescribed_count: int
    unmatched_row_count: int
    first_unmatched_row: str | None

    def _build_summary(self) -> Summary:
        unit = "documents" if self.document_column else "files"
        total_count = self.described_count + self.undescribed_count
        return Summary(
            f"Added {', '.join(self.keys)} to {self.described_count:,} of {total_count:,} {unit} in {self.corpus}. "
            f"Unmatched rows: {self.unmatched_row_count:,}."
        )


def add_metadata(
    connection: Connection, corpus: str, files: list[MetadataFile], file_column: str | None, document_column: str | None
) -> MetadataImportResult:
    """Store the columns of `files`, a result of `read_metadata_tables`, as metadata keys of `corpus`.

    `file_column` and `document_column` are the join columns. If both are None, they are inferred from the values.
    """
    targets = load_join_targets(connection, corpus)
    table = combine_metadata_tables(
        files, lambda column: count_matches(column, targets, [file_column, document_column])
    )
    join = select_join(table, targets, file_column=file_column, document_column=document_column)
    keys = _list_keys(table, join)
    if not keys:
        raise PrepdbError(f"The table has only its join columns ({', '.join(join.columns)}). Add a metadata column.")
    entries = _unpivot_entries(join, keys)
    _check_conflicts(entries.drop_nulls("value"))
    _store_entries(connection, corpus, entries.drop(LOCATION_COLUMN).unique(maintain_order=True))
    recount_definitions(connection, corpus)

    target_count = len(targets.documents) if join.document_column else targets.file_count
    described_count = join.rows.select(MATCHED_FILE, MATCHED_DOCUMENT).n_unique()
    unmatched_rows = table.join(join.rows, on=LOCATION_COLUMN, how="anti", maintain_order="left")
    return MetadataImportResult(
        corpus=corpus,
        keys=keys,
        file_column=join.file_column,
        document_column=join.document_column,
        described_count=described_count,
        undescribed_count=target_count - described_count,
        unmatched_row_count=len(unmatched_rows),
        first_unmatched_row=_describe_first_row(unmatched_rows, join.columns),
    )


def remove_metadata(connection: Connection, corpus: str, keys: list[str]) -> None:
    """Delete the added metadata `keys` of `corpus`, ignoring letter case. Raise PrepdbError for an unknown key."""
    key_spellings = connection.fetch_column(get_statement("metadata.list_keys"), {"corpus": corpus})
    stored_keys = {key.lower(): key for key in key_spellings}
    resolved_keys = [
        validate_choice(
            f"added metadata key in {corpus} named", stored_keys.get(key.lower(), key), stored_keys.values()
        )
        for key in keys
    ]
    connection.execute(get_statement("metadata.delete_keys"), {"corpus": corpus, "keys": resolved_keys})
    recount_definitions(connection, corpus)


def _list_keys(table: pl.DataFrame, join: MetadataJoin) -> list[str]:
    """Return the columns to store. One that is filled only in rows without a join value belongs to another table."""
    has_join_value = pl.any_horizontal(table[name].is_not_null() for name in join.columns)
    joinable_rows = table.filter(has_join_value)
    return [
        name
        for name in table.columns
        if name not in (LOCATION_COLUMN, *join.columns) and (joinable_rows[name].count() or not table[name].count())
    ]


def _unpivot_entries(join: MetadataJoin, keys: list[str]) -> pl.DataFrame:
    """Return one row per cell of the columns `keys`, with file, document, key, value and `LOCATION_COLUMN`."""
    value_column = "\tvalue"  # The table may have a column named `value`.
    entries = join.rows.unpivot(
        keys, index=[MATCHED_FILE, MATCHED_DOCUMENT, LOCATION_COLUMN], variable_name="key", value_name=value_column
    )
    return entries.rename({MATCHED_FILE: "file", MATCHED_DOCUMENT: "document", value_column: "value"})


def _check_conflicts(entries: pl.DataFrame) -> None:
    """Raise PrepdbError if a file or document has two different values for one key."""
    distinct_entries = entries.unique([*_ENTRY_KEY, "value"], maintain_order=True)
    conflicts = distinct_entries.filter(pl.len().over(_ENTRY_KEY) > 1).sort(_ENTRY_KEY, maintain_order=True)
    if conflicts.is_empty():
        return
    first, second = conflicts.head(2).iter_rows(named=True)
    raise PrepdbError(
        f"{second[LOCATION_COLUMN]}: {first['document'] or first['file']} has the {first['key']} {second['value']!r}, "
        f"but {first['value']!r} in {first[LOCATION_COLUMN]}. Keep one row for each file or document, or specify the "
        "join column with --document-column."
    )


def _store_entries(connection: Connection, corpus: str, entries: pl.DataFrame) -> None:
    """Replace the stored values of `entries`. An entry with a null value only deletes the stored one."""
    connection.execute(get_statement("metadata.delete_replaced_entries"), {"corpus": corpus}, new_entries=entries)
    connection.execute(get_statement("metadata.update_key_spellings"), {"corpus": corpus}, new_entries=entries)
    connection.insert_rows("added_metadata", entries.drop_nulls("value").with_columns(corpus=pl.lit(corpus)))


def _describe_first_row(rows: pl.DataFrame, columns: list[str]) -> str | None:
    """Return the location of the first of `rows` and its values in `columns`, or None if there is no row."""
    if rows.is_empty():
        return None
    values = ", ".join(map(str, rows.select(columns).row(0)))
    return f"{rows[LOCATION_COLUMN][0]} ({values})"
