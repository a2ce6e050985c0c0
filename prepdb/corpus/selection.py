"""Resolves and validates the corpora that a command reads."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from prepdb.common.display import Displayable, Summary
from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.corpus.lookups import fetch_cached_rows
from prepdb.sql import get_statement
from prepdb.storage.connection import Connection

CorpusNames = str | Sequence[str] | None


@dataclass(frozen=True, repr=False)
class Selection(Displayable):
    """Corpora or subcorpora that share no sentence, and can therefore be pooled.

    Attributes:
        names: Their names, sorted.
        token_count: Their total number of tokens.
    """

    names: list[str]
    token_count: int

    def __str__(self) -> str:
        return "+".join(self.names)

    def _build_summary(self) -> Summary:
        return Summary(f"{self}: {self.token_count:,} tokens")

    def compute_content_hash(self, connection: Connection, features: str = "") -> str:
        """Return a hash that changes whenever the counts of these corpora or of the feature sets `features` do."""
        parameters = {"corpora": self.names, "features": features}
        [(content_hash,)] = connection.fetch_rows(get_statement("selection.compute_content_hash"), parameters)
        return content_hash

    def list_parent_corpora(self, connection: Connection) -> list[str]:
        """Return the sorted names of the corpora that contain the selected sentences."""
        parent_corpora = get_parent_corpora(connection)
        return sorted({parent_corpora[name] for name in self.names})

    def list_partitions(self, connection: Connection) -> list[str]:
        """Return the partitions that contain the selected sentences, in an order that depends only on the text."""
        return connection.fetch_column(get_statement("selection.list_partitions"), {"corpora": self.names})

    def list_segments(self, connection: Connection) -> pl.DataFrame:
        """Return the rows of `internal.list_segments` for the selection, sorted by segment."""
        return connection.fetch_frame(get_statement("selection.list_segments"), {"corpora": self.names})


def select_corpora(connection: Connection, corpus: CorpusNames, pooled: bool = True) -> Selection:
    """Return the corpora or subcorpora named by `corpus`, or by default the store's only corpus.

    Several corpora are never pooled by default, because their languages may differ. Raise PrepdbError if a name is
    unknown, or with `pooled` if the corpora overlap or were counted under different rules.
    """
    rows = _list_corpora(connection)
    token_counts = {name: token_count for name, _, token_count in rows}
    parent_names = [name for name, parent, _ in rows if name == parent]
    if not parent_names:
        raise PrepdbError(
            f"The store {connection.store_directory} has no corpus yet. Add one with: prepdb ingest STORE PATH"
        )
    if not corpus and len(parent_names) > 1:
        raise PrepdbError(f"The store has several corpora. Choose with --corpus: {', '.join(token_counts)}.")
    names = sorted({validate_choice("corpus", name, token_counts) for name in ensure_list(corpus) or parent_names})
    if pooled and len(names) > 1:
        _validate_pooling(connection, names)
    return Selection(names, sum(token_counts[name] for name in names))


def select_single_corpus(connection: Connection, corpus: CorpusNames) -> str:
    """Return the name of the selected corpus. Raise PrepdbError if `corpus` names a subcorpus or several corpora."""
    selection = select_corpora(connection, corpus)
    name = selection.names[0]
    if len(selection.names) > 1 or get_parent_corpora(connection)[name] != name:
        raise PrepdbError(
            f"This command needs one whole corpus, but {selection} is a subcorpus or several corpora. "
            "Name one corpus with --corpus."
        )
    return name


def get_parent_corpora(connection: Connection) -> dict[str, str]:
    """Return the parent corpus of each corpus and subcorpus, by name. The parent of a corpus is that corpus."""
    return {name: parent for name, parent, _ in _list_corpora(connection)}


def ensure_list(names: CorpusNames) -> list[str]:
    """Return one name, a sequence of names or None as a list."""
    return [names] if isinstance(names, str) else list(names or ())


def validate_name(kind: str, name: str) -> None:
    """Raise PrepdbError unless `name` is valid for an object that a user names. `kind` describes the object."""
    if not name.strip() or name != name.strip() or not name.isprintable():
        raise PrepdbError(
            f"{name!r} is not a valid {kind} name. Use printable text without leading or trailing spaces."
        )


def validate_single_language(connection: Connection, selection: Selection) -> None:
    """Raise PrepdbError if `selection` has several languages, since English and German `in` would be counted as one."""
    rows = fetch_cached_rows(connection, "selection.list_languages", corpora=selection.names)
    if len(rows) < 2:
        return
    languages = ", ".join(
        _describe_language(language, first_file, file_count) for language, file_count, first_file, _ in rows
    )
    remedy = "Choose one with --corpus"
    if len(selection.names) == 1:
        language, _, _, corpus = rows[0]
        subcorpus = shlex.quote(f"{corpus}-{language}")
        command = f"""prepdb subcorpus STORE {subcorpus} "language = '{language}'" --corpus {shlex.quote(corpus)}"""
        remedy += f", after: {command}"
    raise PrepdbError(
        f"{selection} has several languages, whose prepositions cannot be pooled: {languages}. {remedy}\n"
        "If a language was detected incorrectly, run: prepdb recount STORE --corpus NAME --language CODE"
    )


def _list_corpora(connection: Connection) -> list[tuple[str, str, int]]:
    return fetch_cached_rows(connection, "selection.list_corpora")


def _describe_language(language: str, first_file: str, file_count: int) -> str:
    if file_count == 1:
        return f"{language} ({first_file})"
    return f"{language} ({first_file} and {file_count - 1:,} more)"


def _validate_pooling(connection: Connection, names: list[str]) -> None:
    if problems := fetch_cached_rows(connection, "selection.find_pooling_problem", corpora=names):
        raise PrepdbError(problems[0][0])
