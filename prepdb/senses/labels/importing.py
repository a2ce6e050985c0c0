"""Import of labels from a labelling sheet, from an export, or from a MISC key or extra column of the ingested files."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import polars as pl

from prepdb.common.errors import PrepdbError, create_unknown_name_error
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.logging import logger
from prepdb.corpus.selection import CorpusNames, get_parent_corpora
from prepdb.io.frames import TableSource
from prepdb.io.label_files import CONTEXT_COLUMNS
from prepdb.io.rows import normalize_cell
from prepdb.senses.bundled import load_inventory
from prepdb.senses.labels.anchors import ANCHOR_KEY_SCHEMA, compute_anchors
from prepdb.senses.labels.repository import (
    WITHDRAWAL,
    LabelImportResult,
    read_label_set,
    resolve_label_corpora,
    store_labels,
)
from prepdb.senses.labels.scoring import score_current_runs
from prepdb.senses.labels.sheets import read_labelling_sheet
from prepdb.senses.labels.spellings import describe_misspelling, find_misspellings, map_to_inventory
from prepdb.sql import get_statement, quote_literal
from prepdb.storage import Connection


def import_labels(
    connection: Connection,
    name: str,
    *,
    sheets: Sequence[TableSource],
    column: str | None,
    encoding: str,
    corpus: CorpusNames,
) -> LabelImportResult:
    """Add the labels in `sheets`, or in `column`, to the set `name`, and score the current runs on them.

    If `corpus` is empty, the labels may belong to any corpus of the store.
    """
    if bool(sheets) == (column is not None):
        raise PrepdbError("Specify either a labelling sheet, or --column with a MISC key or extra column.")
    corpora = resolve_label_corpora(connection, corpus)
    existing_labels = read_label_set(connection, name)["label"].unique(maintain_order=True).to_list()
    is_backup = False  # The labels of an export are restored as they are, even if all are orphaned.
    if column is not None:
        rows = _apply_inventory(_load_column_labels(connection, column, corpora), existing_labels)
    else:
        rows = pl.concat(_select_label_set(read_labelling_sheet(sheet, encoding), name, sheet) for sheet in sheets)
        rows = _fill_corpus_and_file(connection, rows, corpora, is_corpus_named=bool(corpus))
        is_backup = not rows["label_set"].has_nulls()
        if not is_backup:
            rows = _unify_letter_case(rows, [*existing_labels, *load_inventory()["sense"]])
            rows = _apply_inventory(rows, existing_labels)
        _record_returned_sample_rows(connection, name, rows)
        rows = _add_anchors(connection, _drop_duplicate_rows(rows))
    result = store_labels(connection, name, rows)
    if result.labels.is_empty() and not (existing_labels or is_backup):
        raise PrepdbError("None of the labelled sentences is in this store. Check that the sheet was written from it.")
    score_current_runs(connection)
    return result


def _record_returned_sample_rows(connection: Connection, name: str, rows: pl.DataFrame) -> None:
    """Record which of `rows` come from the sheet of a random sample. A spreadsheet may have written 1 as 1.0."""
    sheet_rows = rows.filter(pl.col("label") != WITHDRAWAL).select(
        pl.col("sample").str.extract(r"^([0-9]{1,9})").cast(pl.Int32), "digest", "copy_number", "position"
    )
    if sheet_rows["sample"].is_not_null().any():
        connection.execute(get_statement("label_samples.insert_returned_rows"), {"name": name}, sheet_rows=sheet_rows)


def _load_column_labels(connection: Connection, key: str, corpora: list[str]) -> pl.DataFrame:
    """Return the values of the MISC key or extra column `key` as labels, with their anchors."""
    query = get_statement("labels.extract_column_labels").format(key=quote_literal(key))
    labels = connection.fetch_frame(query, {"corpora": corpora})
    if labels.is_empty():
        available_keys = connection.fetch_column(get_statement("labels.list_column_keys"))
        raise create_unknown_name_error("MISC key or extra column", key, available_keys)
    return labels.join(compute_anchors(connection, labels), on=TOKEN_KEY).with_columns(
        location=pl.format("{}, sentence {}", "file", "sentence")
    )


def _select_label_set(rows: pl.DataFrame, name: str, path: object) -> pl.DataFrame:
    """Return the rows of the set `name` if `rows` are an export of several sets, and otherwise all rows."""
    set_names = rows["label_set"].drop_nulls().unique().sort().to_list()
    if len(set_names) < 2:
        return rows
    if name not in set_names:
        raise PrepdbError(f"{path} has the label sets {', '.join(set_names)}. Add each of them under its name.")
    set_names.remove(name)
    logger.info(f"{path} also has the label sets {', '.join(set_names)}. Add each of them under its name.")
    return rows.filter(pl.col("label_set").fill_null(name) == name)


def _apply_inventory(rows: pl.DataFrame, existing_labels: list[str]) -> pl.DataFrame:
    """Give known spellings the names of the bundled inventory. Raise PrepdbError if a label in `rows` is misspelt."""
    labels = {*existing_labels, *rows["label"]} - {WITHDRAWAL}
    misspellings = find_misspellings(labels)
    for location, label in rows.select("location", "label").iter_rows():
        if label in misspellings:
            raise PrepdbError(f"{location}: {describe_misspelling(label, misspellings[label])}")
    # A misspelling that the set already has may be what these rows correct, so it does not prevent the mapping.
    return rows.with_columns(pl.col("label").replace(map_to_inventory(labels.difference(misspellings))))


def _add_anchors(connection: Connection, rows: pl.DataFrame) -> pl.DataFrame:
    """Return the labels in the `rows` of a sheet, with their anchors.

    If a row's anchor key differs from that of the word at its token key, the file has changed since the sheet was
    written. Such a row is returned as an orphan, so that `store_labels` locates its word by the anchor.
    """
    rows = rows.with_row_index("row_index")
    unanchored_rows = rows.filter(pl.col("digest").is_null())
    anchored_rows = rows.filter(pl.col("digest").is_not_null())

    current_anchors = compute_anchors(connection, rows)
    _validate_unanchored_rows(connection, unanchored_rows, current_anchors)
    is_same_sentence = (
        pl.col("sent_id").is_null()
        | pl.col("sent_id").eq_missing(pl.col("sent_id_current"))
        | (pl.col("copy_count") == 1)
    )
    unmoved_rows = anchored_rows.join(current_anchors, on=[*TOKEN_KEY, *ANCHOR_KEY_SCHEMA], suffix="_current").filter(
        is_same_sentence
    )
    # With the hash of a stored file, a row would count as attached to the word at its token key.
    is_stored_file = pl.col("content_hash_current") == pl.col("content_hash")
    files = connection.fetch_frame(get_statement("labels.list_files"))
    moved_rows = (
        anchored_rows.join(unmoved_rows, on="row_index", how="anti")
        .join(files, on=["corpus", "file"], how="left", suffix="_current")
        .with_columns(content_hash=pl.when(is_stored_file).then(None).otherwise("content_hash"))
    )
    located_rows = pl.concat([frame.select(*TOKEN_KEY, "label") for frame in (unanchored_rows, unmoved_rows)])
    return pl.concat([located_rows.join(current_anchors, on=TOKEN_KEY), moved_rows], how="diagonal_relaxed")


def _fill_corpus_and_file(
    connection: Connection, rows: pl.DataFrame, corpora: list[str], *, is_corpus_named: bool
) -> pl.DataFrame:
    """Fill in the corpus and the file where `corpora` allow only one. Raise PrepdbError if a row still lacks either."""
    parent_by_name = get_parent_corpora(connection)
    parents = sorted({parent_by_name[name] for name in corpora})
    files = connection.fetch_frame(get_statement("labels.list_files")).filter(pl.col("corpus").is_in(parents))["file"]
    if len(parents) == 1:
        # Filled cells are overwritten too, because a spreadsheet may have converted the name to a number or a date.
        # A label with a key does not need that, and may belong to a corpus that has yet to be ingested again.
        keeps_corpus = pl.col("digest").is_not_null() & pl.col("label_set").is_not_null() & (not is_corpus_named)
        rows = rows.with_columns(corpus=pl.when(keeps_corpus).then("corpus").fill_null(pl.lit(parents[0])))
    # The reader normalises cells, but a stored name may be decomposed or have several spaces in a row.
    stored_names = {normalize_cell(file): file for file in files}
    rows = rows.with_columns(pl.col("file").replace(stored_names | {file: file for file in files}))
    if len(files) == 1:
        rows = rows.with_columns(pl.col("file").fill_null(files[0]))
    for column in ("corpus", "file"):
        locations = rows.filter(pl.col(column).is_null())["location"]
        if not locations.is_empty():
            raise PrepdbError(f"{locations[0]}: the {column} is missing. Restore that column of the sheet.")
    return rows


def _unify_letter_case(rows: pl.DataFrame, preferred_spellings: list[str]) -> pl.DataFrame:
    """Give each label the letter case of its first match in `preferred_spellings`, or else its most frequent one."""
    spellings: dict[str, str] = {}
    for label in [*preferred_spellings, *(label for label, _ in Counter(rows["label"]).most_common())]:
        spellings.setdefault(label.casefold(), label)
    return rows.with_columns(label=pl.Series([spellings[label.casefold()] for label in rows["label"]]))


def _drop_duplicate_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """Return one row per word. Raise PrepdbError if two rows give one word different labels.

    A row from a sheet of disagreements overrides the other rows for its word.
    """
    word_key = [*TOKEN_KEY, "digest", "span", "copy_count"]
    rows = rows.filter(pl.col("is_adjudicated") == pl.col("is_adjudicated").any().over(word_key))
    rows = rows.unique([*word_key, "label"], keep="first", maintain_order=True)
    conflicts = rows.group_by(word_key, maintain_order=True).agg("location").filter(pl.col("location").list.len() > 1)
    if not conflicts.is_empty():
        first_location, *_, last_location = conflicts["location"][-1]
        raise PrepdbError(
            f"{last_location}: an earlier row gives this word a different label ({first_location}). Delete one of the "
            "rows. If they are from two annotators, add each sheet to its own set, and run: prepdb labels compare"
        )
    return rows


def _validate_unanchored_rows(connection: Connection, rows: pl.DataFrame, current_anchors: pl.DataFrame) -> None:
    """Raise PrepdbError unless the token key of each row identifies a word that matches the row's context cells."""
    if rows.is_empty():
        return
    existing_keys = set(current_anchors.select(TOKEN_KEY).rows())
    contexts = connection.fetch_frame(get_statement("labels.read_contexts"), label_keys=rows.select(TOKEN_KEY))
    contexts_by_key = contexts.rows_by_key(TOKEN_KEY, named=True)
    for row in rows.iter_rows(named=True):
        token_key = tuple(row[column] for column in TOKEN_KEY)
        subject = f"{row['location']}: word {row['position']} of sentence {row['sentence']} in {row['file']}"
        if token_key not in existing_keys:
            raise PrepdbError(f"{subject} does not exist in {row['corpus']}. Correct the row.")
        # A word that is not an occurrence has no context, so it matches only a row without context cells.
        if not any(_is_same_context(row, context) for context in contexts_by_key.get(token_key, [{}])):
            raise PrepdbError(
                f"{subject} is not the word that the row shows. If the file has changed, restore the column key."
            )


def _is_same_context(row: dict[str, Any], context: dict[str, Any]) -> bool:
    return all(
        _extract_ascii_letters(row[column]) == _extract_ascii_letters(context.get(column) or "")
        for column in CONTEXT_COLUMNS
        if row[column]
    )


def _extract_ascii_letters(text: str) -> str:
    """Return the ASCII letters of `text` in lower case. No spreadsheet or wrong encoding changes those."""
    return re.sub("[^a-z]", "", text.lower())
