"""The methods that change corpora and their definitions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from prepdb.common.paths import PathLike
from prepdb.database.base import DatabaseBase, Names, derive_syntax_on_demand

if TYPE_CHECKING:
    import polars as pl

    from prepdb.corpus import CorpusNames
    from prepdb.corpus.ingest_result import IngestResult
    from prepdb.corpus.metadata import MetadataImportResult
    from prepdb.ingest.sources.objects import ParsedObject
    from prepdb.io.frames import Frame


class CorpusMethods(DatabaseBase):
    def ingest(
        self,
        *paths: PathLike | ParsedObject | Iterable[PathLike | ParsedObject],
        corpus: str | None = None,
        encoding: str = "utf-8",
        columns: str | None = None,
        scheme: str | None = None,
        strict: bool = False,
        scheduler: str | None = None,
        allow_repeats: bool = False,
        language: str | None = None,
        parser: PathLike | None = None,
    ) -> IngestResult:
        """Read parsed or raw text into a corpus: all of it, or none.

        Args:
            *paths: Files, directories, archives or globs; `-` for standard input; or `conllu.TokenList`s and spaCy
                `Doc`s, which together become the file `objects`. Each argument may be an iterable of these. A `Doc`
                is a document, and the texts and numbers in its `user_data` are its metadata.
            corpus: The corpus to create or extend. By default, it is named after the file or directory.
            encoding: The text encoding of the files.
            columns: The column names, separated by commas, if they are not as detected.
            scheme: The annotation scheme, if it is not as detected: ud, tiger-nested, tiger-flat, parzu, sud or
                stanford.
            strict: Whether to fail on the first broken sentence, instead of storing it in `rejects`.
            scheduler: The address or scheduler file of a Dask scheduler whose workers do the work.
            allow_repeats: Whether to accept files that mostly repeat sentences of the corpus.
            language: The code or name of the language, if it is not as detected.
            parser: The name or directory of a spaCy pipeline with which to parse raw text first.

        Returns:
            What was read, replaced and skipped.
        """
        from prepdb.corpus.ingest import IngestOptions, ingest_files

        options = IngestOptions(
            corpus=corpus,
            encoding=encoding,
            columns=columns,
            scheme=scheme,
            strict=strict,
            language=language,
            parser=os.fspath(parser) if parser else None,
            scheduler=scheduler,
            allow_repeats=allow_repeats,
        )
        with self._begin_operation() as store:
            result = ingest_files(store, paths, options)
            self._default_corpus = result.corpus
        return result

    def recount(self, corpus: CorpusNames = None, *, language: str | None = None) -> list[str]:
        """Derive the occurrences and counts again from the stored tokens.

        Args:
            corpus: The corpus, or a list of them. By default, every corpus.
            language: The language whose rules apply to their files from now on.

        Returns:
            The names of the recounted corpora.
        """
        from prepdb.corpus.changes import recount_named_corpora

        with self._begin_operation() as store:
            return recount_named_corpora(store, corpus, language)

    def add_lexicon(
        self, path: PathLike | Frame, *, language: str | None = None, encoding: str = "utf-8"
    ) -> pl.DataFrame:
        """Add spellings and units to a language, and recount its files.

        Args:
            path: A CSV, TSV or xlsx file, or a Polars or pandas frame, with the columns `written` and `counts as`.
            language: The code of the language. By default, the store's only one.
            encoding: The text encoding of the file.

        Returns:
            All added entries of the language, each with the frequency of the name that it counts as.
        """
        from prepdb.corpus.lexicon import add_lexicon
        from prepdb.io.frames import resolve_table_source

        with self._begin_operation() as store:
            return add_lexicon(store, resolve_table_source(path), language, encoding)

    def add_metadata(
        self,
        *paths: PathLike | Frame | Iterable[PathLike | Frame],
        file_column: str | None = None,
        document_column: str | None = None,
        encoding: str = "utf-8",
        corpus: CorpusNames = None,
    ) -> MetadataImportResult:
        """Join tables to the files or documents that one of their columns names.

        Args:
            *paths: CSV, TSV or xlsx files, directories or archives of them, or Polars or pandas frames.
            file_column: The column with file names, if it is not as detected.
            document_column: The column with document ids, if it is not as detected.
            encoding: The text encoding of the files.
            corpus: The corpus. By default, the only one or the last ingested.

        Returns:
            What was joined, and what matched nothing.
        """
        from prepdb.corpus.metadata import add_metadata
        from prepdb.corpus.metadata_tables import read_metadata_tables
        from prepdb.corpus.selection import select_single_corpus

        table = read_metadata_tables(paths, encoding)
        with self._begin_write() as connection:
            name = select_single_corpus(connection, corpus or self._default_corpus)
            return add_metadata(connection, name, table, file_column, document_column)

    @derive_syntax_on_demand
    def subcorpus(self, name: str, condition: str, *, corpus: CorpusNames = None) -> int:
        """Save the sentences that meet a condition as a subcorpus, and count it.

        Args:
            name: The name of the subcorpus, which is then valid wherever that of a corpus is.
            condition: An SQL condition on the columns of `sentences` and on metadata keys.
            corpus: The corpus to select from. By default, the only one or the last ingested.

        Returns:
            The number of tokens in the subcorpus.
        """
        from prepdb.corpus.subcorpora import add_subcorpus

        with self._begin_write(saved_sql=condition) as connection:
            return add_subcorpus(connection, name, condition, corpus or self._default_corpus)

    @derive_syntax_on_demand
    def define_features(self, name: str, query: str) -> None:
        """Save a query as a feature set, and count it in every corpus and subcorpus.

        Args:
            name: The name of the feature set, which is then valid wherever that of a relation is.
            query: One SELECT with the columns preposition, feature and count. It sees the rows of one corpus or
                subcorpus at a time.
        """
        from prepdb.corpus.feature_sets import add_feature_set

        with self._begin_write(saved_sql=query) as connection:
            add_feature_set(connection, name, query)

    def trust(self, *, revoke: bool = False) -> pl.DataFrame:
        """Let the SQL that is saved in this store read any file of yours.

        Args:
            revoke: Whether to withdraw this and every other permission of the store instead.

        Returns:
            The saved SQL, with the columns kind, name and sql.
        """
        from prepdb.maintenance import refresh_store

        saved_sql = self.store.list_saved_sql()
        if revoke:
            self.store.permissions.revoke_all()
        else:
            self.store.permissions.trust_store()
            refresh_store(self.store)
        return saved_sql

    def remove(
        self,
        corpus: str | None = None,
        *,
        files: Names = None,
        features: str | None = None,
        gold: str | None = None,
        study: str | None = None,
        runs: int | Sequence[int] = (),
        labels: str | None = None,
        vectors: bool = False,
        metadata: Names = None,
        lexicon: str | None = None,
    ) -> None:
        """Remove one thing from the store.

        Args:
            corpus: The corpus or subcorpus to remove, or with `files` or `metadata` the corpus that has those.
            files: The names of files to remove from the corpus.
            features: The name of a saved feature set.
            gold: The name of a gold standard.
            study: The name of a study, whose runs are removed.
            runs: The number of a run, or several.
            labels: The name of a label set.
            vectors: Whether to remove the encoder's stored vectors.
            metadata: The keys of added metadata to remove from the corpus.
            lexicon: The language whose added spellings and units are removed.
        """
        from prepdb.removal import RemovalRequest, remove_from_store

        request = RemovalRequest(
            corpus=corpus,
            files=files,
            features=features,
            gold=gold,
            study=study,
            run_numbers=[runs] if isinstance(runs, int) else list(runs),
            labels=labels,
            vectors=vectors,
            metadata=metadata,
            lexicon=lexicon,
        )
        with self._begin_operation() as store:
            remove_from_store(store, request, self._default_corpus)
            if request.removes_text:
                self._default_corpus = None
