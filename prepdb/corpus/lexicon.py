"""The spellings and units that a user adds to a language. They apply to all files of that language in the store."""

import re
from collections.abc import Sequence

import polars as pl

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.corpus.changes import replace_lexicon
from prepdb.corpus.stored_files import load_lexicon
from prepdb.ingest.grammar.language import Language, LexiconEntry, MultiwordKind, load_language, resolve_language_code
from prepdb.io.frames import TableSource
from prepdb.io.headers import HeaderRule
from prepdb.io.reader import Table, check_single_headerless_table, read_all_tables, select_tables
from prepdb.io.rows import Row
from prepdb.sql import get_statement
from prepdb.storage import Store

_MAX_ENTRIES = 1000
_MAX_ENTRY_WORDS = 8
_WITHDRAWAL_MARK = "-"

# These are the accepted header names of the two columns, in order of preference.
_SPELLING_HEADERS = ("written", "spelling", "variant", "candidate", "form", "unit", "units", "preposition")
_NAME_HEADERS = ("counts as", "name", "standard", "lemma", "preposition")


def add_lexicon(store: Store, path: TableSource, language: str | None, encoding: str) -> pl.DataFrame:
    """Add the entries of the table at `path` to the lexicon of `language`, and recount the affected files.

    Return all added entries of the language, each with the frequency of the name that it counts as.
    """
    code = resolve_language_code(language) if language else _get_only_language(store)
    stored_entries = load_lexicon(store).get(code, ())
    definition = load_language(code, stored_entries)
    new_entries = _create_entries(_read_pairs(path, encoding), definition)
    entries = {definition.to_lowercase(entry.written): entry for entry in (*stored_entries, *new_entries)}
    if len(entries) > _MAX_ENTRIES:
        raise PrepdbError(
            f"With {path}, the lexicon would have {len(entries):,} entries. The limit is {_MAX_ENTRIES:,}."
        )
    replace_lexicon(store, code, list(entries.values()))
    return store.fetch_frame(get_statement("lexicon.list_entries"), {"language": code})


def remove_lexicon(store: Store, language: str) -> None:
    """Delete all added entries of `language`, and recount the affected files."""
    code = validate_choice("lexicon for the language", resolve_language_code(language), load_lexicon(store))
    replace_lexicon(store, code, [])


def _get_only_language(store: Store) -> str:
    codes = store.fetch_frame(get_statement("lexicon.list_languages"))["language"].to_list()
    if len(codes) != 1:
        raise PrepdbError(
            f"Specify the language of the lexicon with --language. The store has: {', '.join(codes) or 'none'}."
        )
    return codes[0]


def _read_pairs(path: TableSource, encoding: str) -> list[tuple[str, str]]:
    """Return the spelling in each row, with the name that it counts as or an empty string."""
    tables = read_all_tables(path, HeaderRule(_is_lexicon_header), encoding=encoding)
    tables = select_tables(tables, lambda table: table.header is not None and not _is_legend(table))
    check_single_headerless_table(tables, "written, counts as")
    pairs = [pair for table in tables for pair in _extract_pairs(table)]
    if not pairs:
        raise PrepdbError(
            f"{path} has no entry. Each line needs a unit, or a spelling and the name that it counts as: bey,bei"
        )
    return pairs


def _extract_pairs(table: Table) -> list[tuple[str, str]]:
    rows = table.body
    if table.header is not None:
        # Further columns are ignored, so that an export of `unit_candidates` can be added without editing.
        indices = _find_column_indices(table.header)
        rows = [
            Row(row.line, list(map(row.get_cell, indices)))
            for row in rows
            if row.lowercase_cells != table.header.lowercase_cells  # Concatenated files repeat the header.
        ]
    # No spelling starts with `# `, so such a row is commented out.
    rows = [row for row in rows if re.search(r"\w", "".join(row.cells)) and not row.has_comment_prefix]
    for line, (spelling, *further_cells) in rows:
        if not spelling or any(further_cells[1:]) or len(spelling.split()) > _MAX_ENTRY_WORDS:
            raise PrepdbError(
                f"{table.source}, line {line}: an entry is up to {_MAX_ENTRY_WORDS} words, optionally followed by one "
                "cell with the name that it counts as, such as: bey,bei"
            )
    return [(row.get_cell(0), row.get_cell(1)) for row in rows]


def _is_legend(table: Table) -> bool:
    """Return whether `table` explains the columns of another worksheet, and so has several of their names in rows."""
    first_cells = {row.lowercase_cells[0] for row in table.rows}
    return len(first_cells.intersection(_SPELLING_HEADERS + _NAME_HEADERS)) > 1


def _is_lexicon_header(row: Row, _candidates: Sequence[Row]) -> bool:
    return any(cell in _SPELLING_HEADERS for cell in row.lowercase_cells)


def _find_column_indices(header: Row) -> list[int]:
    """Return the index of the spelling column, followed by that of the name column if there is one."""
    cells = header.lowercase_cells
    spelling_header = next(name for name in _SPELLING_HEADERS if name in cells)
    spelling_index = cells.index(spelling_header)
    for name in _NAME_HEADERS:
        if name in cells and name != spelling_header:
            return [spelling_index, cells.index(name)]
    if spelling_index == 0 and len(cells) == 2:  # The second of two columns has the names, whatever its header is.
        return [0, 1]
    return [spelling_index]


def _create_entries(pairs: list[tuple[str, str]], language: Language) -> list[LexiconEntry]:
    """Classify each pair of a spelling and a name as a withdrawal, a unit, a variant or a preposition."""
    to_lowercase = language.to_lowercase
    units = {to_lowercase(unit.name): unit.name for unit in language.multiwords if unit.kind is MultiwordKind.UNIT}
    units |= {to_lowercase(spelling): spelling for spelling, name in pairs if not name and " " in spelling}

    def create_entry(spelling: str, name: str) -> LexiconEntry:
        if name == _WITHDRAWAL_MARK:
            return LexiconEntry("withdrawn", spelling, name)
        lowercase_name = to_lowercase(name or spelling)
        if unit_name := units.get(lowercase_name):
            return LexiconEntry("unit", spelling, unit_name)
        return LexiconEntry("variant" if name else "preposition", spelling, lowercase_name)

    return [create_entry(spelling, name) for spelling, name in pairs]
