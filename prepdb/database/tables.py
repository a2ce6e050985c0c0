"""The methods that query and export the store's tables."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import PathLike
from prepdb.database.base import DatabaseBase, Names, derive_syntax_on_demand

if TYPE_CHECKING:
    import polars as pl

    from prepdb.corpus import CorpusNames
    from prepdb.io.frames import Frame
    from prepdb.runs.overview import StoreOverview
    from prepdb.storage.connection import Parameters


class TableMethods(DatabaseBase):
    @derive_syntax_on_demand
    def sql(
        self, /, query: str, parameters: Parameters = None, *, write: bool = False, **frames: Frame
    ) -> pl.DataFrame:
        """Run SQL on the store.

        Args:
            query: One or more statements.
            parameters: The values of the placeholders: a list for `?`, or a dictionary for `$name`.
            write: Whether the statements may change the store or a file.
            **frames: Polars or pandas frames, which the query reads as tables under their keywords.

        Returns:
            The result of the last statement.
        """
        tables = _convert_frames(frames)
        with self._begin_user_sql(query, write) as connection:
            return connection.fetch_frame(query, parameters, **tables)

    def stream(
        self,
        query: str,
        parameters: Parameters = None,
        *,
        write: bool = False,
        printable: bool = False,
        **frames: Frame,
    ) -> Iterator[pl.DataFrame]:
        """Run SQL whose result may be larger than memory. The store stays open until the last batch is read.

        Args:
            query: One or more statements.
            parameters: The values of the placeholders: a list for `?`, or a dictionary for `$name`.
            write: Whether the statements may change the store or a file.
            printable: Whether to cast dates, and other values that Python or JSON may not hold, to text.
            **frames: Polars or pandas frames, which the query reads as tables under their keywords.

        Returns:
            An iterator over one or more batches of the last statement's result.
        """
        tables = _convert_frames(frames)

        def read_batches() -> Generator[pl.DataFrame]:
            with self._begin_user_sql(query, write) as connection:
                yield from connection.stream_frames(query, parameters, printable, **tables)

        @derive_syntax_on_demand
        def start_stream(_: DatabaseBase) -> tuple[pl.DataFrame, Generator[pl.DataFrame]]:
            batches = read_batches()
            return next(batches), batches

        first_batch, remaining_batches = start_stream(self)
        with closing(remaining_batches):
            yield first_batch
            yield from remaining_batches

    def info(self) -> StoreOverview:
        """Describe the store's contents, and its current classes and scores.

        Returns:
            A dictionary of tables: corpora, subcorpora, metadata, lexicon, feature_sets, golds, studies, classes,
            scores, label_scores, label_sets and cautions.
        """
        from prepdb.runs.overview import read_overviews

        with self._begin_read() as connection:
            return read_overviews(connection)

    def export(
        self,
        folder: PathLike,
        *,
        tables: Names = None,
        run: int | None = None,
        conllu: bool = False,
        occurrences: bool = False,
        format: str | None = None,
        corpus: CorpusNames = None,
    ) -> list[Path]:
        """Write result tables, or a corpus, to files.

        Args:
            folder: The output directory, which gets a file for each table. A name such as `all.xlsx` or
                `labels.csv` is one file instead.
            tables: The tables and views to write. By default, all counts, results and tables of your own.
            run: The number of the only run whose results are written.
            conllu: Whether to write the corpus as CoNLL-U instead.
            occurrences: Whether to add the occurrences of the corpus, with their senses and labels.
            format: The format of the files in a directory: parquet, which is the default, csv, tsv or xlsx.
            corpus: The corpus or subcorpus, or a list of them to pool. By default, the only one or the last ingested.

        Returns:
            The paths that were written.
        """
        from prepdb.runs.export import export_store

        with self._begin_read() as connection:
            return export_store(
                connection,
                Path(folder),
                tables=tables,
                run=run,
                conllu=conllu,
                occurrences=occurrences,
                format=format,
                corpus=corpus,
                default_corpus=self._default_corpus,
            )


def _convert_frames(frames: dict[str, Frame]) -> dict[str, pl.DataFrame]:
    from prepdb.io.frames import convert_to_polars, is_frame

    for name, frame in frames.items():
        if not is_frame(frame):
            raise PrepdbError(
                f"The argument {name} must be a Polars or pandas DataFrame, not {type(frame).__name__}. "
                "Pass other values in `parameters`."
            )
    return {name: convert_to_polars(frame) for name, frame in frames.items()}
