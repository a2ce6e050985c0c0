"""The rows of the tables `files` and `added_lexicon`, as changes to a corpus need them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from prepdb.corpus.lookups import fetch_cached_rows
from prepdb.ingest.versions import RULES_VERSION
from prepdb.sql import get_statement
from prepdb.storage import Connection, Store
from prepdb.storage.partitions import list_damaged_partitions

if TYPE_CHECKING:
    from prepdb.ingest.grammar.language import Lexicon


@dataclass(frozen=True, kw_only=True)
class StoredFile:
    corpus: str
    file: str
    path: str
    store_directory: str  # where the store was when it read the file
    content_hash: str
    signature: str | None  # None for standard input
    scheme: str
    language: str | None  # None while a store of format 1 is being migrated
    possible_languages: str | None
    tokens: int
    is_outdated: bool  # counted under other rules, or with another lexicon
    partitions: list[str]
    damaged_partitions: list[str]


@dataclass(frozen=True)
class StoreState:
    """What a change needs to know of the store, read once before the database is closed for the long work."""

    files: list[StoredFile]
    lexicon: Lexicon


def load_store_state(source: Store | Connection) -> StoreState:
    with source.begin_read() as connection:
        damaged = set(list_damaged_partitions(connection))
        rows = connection.fetch_frame(get_statement("changes.list_files"), {"rules_version": RULES_VERSION})
        lexicon = load_lexicon(connection)
    files = [
        StoredFile(**row, damaged_partitions=sorted(damaged.intersection(row["partitions"])))
        for row in rows.iter_rows(named=True)
    ]
    return StoreState(files, lexicon)


def list_outdated_corpora(connection: Connection) -> list[str]:
    """Return the corpora that have files which were counted under other rules, or with another lexicon."""
    rows = fetch_cached_rows(connection, "changes.list_outdated_corpora", rules_version=RULES_VERSION)
    return [corpus for (corpus,) in rows]


def load_lexicon(source: Store | Connection) -> Lexicon:
    """Return the entries that the user has added to each language."""
    from prepdb.ingest.grammar.language import LexiconEntry

    entries = defaultdict(list)
    for language, *fields in source.fetch_frame(get_statement("changes.read_lexicon")).rows():
        entries[language].append(LexiconEntry(*fields))
    return {language: tuple(language_entries) for language, language_entries in entries.items()}
