"""The methods that return occurrences."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Unpack

from prepdb.common.paths import PathLike
from prepdb.database.base import DatabaseBase, Names, derive_syntax_on_demand
from prepdb.query.filters import FilterArguments, OccurrenceFilter, document_filters

if TYPE_CHECKING:
    import polars as pl
    from conllu import TokenList

    from prepdb.corpus import CorpusNames


class SearchMethods(DatabaseBase):
    @derive_syntax_on_demand
    @document_filters
    def examples(
        self,
        preposition: Names = None,
        *,
        uncertain: bool = False,
        sample: int | None = None,
        seed: int = 0,
        sort: str | None = None,
        context: int | None = None,
        limit: int | None = 20,
        skip: int = 0,
        conllu: bool = False,
        output: PathLike | None = None,
        corpus: CorpusNames = None,
        **filters: Unpack[FilterArguments],
    ) -> pl.DataFrame:
        """Return a concordance: the occurrences that pass all filters, with their sentences.

        The rows are in text order, except that the most typical occurrences of a class come first.

        Args:
            preposition: One or several prepositions, units or pronominal adverbs. By default, all prepositions.
            **filters: The filters.
            uncertain: Return unlabelled occurrences, those with the least certain tag first.
            sample: Return a random sample of this size, instead of the first `limit` occurrences.
            seed: The seed of the sample.
            sort: Sort the sample, or else all occurrences, by `left`, `right`, `object` or `governor`.
            context: The number of sentences to add on each side, within the document.
            limit: The maximum number of rows. 0 and None mean all.
            skip: The number of rows to leave out at the start.
            conllu: Whether to add the column `conllu`, with the sentence's complete annotation.
            output: A file to which the result is also written, as a sheet to label.
            corpus: The corpora or subcorpora to search. By default the only corpus, or those of the run.

        Returns:
            A row for each occurrence, with corpus, file, sentence, position, sent_id, object, governor, before, word,
            after, text, preposition, shown_case, hits (the number of all matches), and object_span and governor_span
            (character offsets in text). `sense` and `uncertain` add sense and probability, and `context` adds
            context_before and context_after.

        Raises:
            PrepdbError: If a name is unknown, or a filter needs a run that is missing or stale.
        """
        from prepdb.io.writers import TABLE_WRITERS
        from prepdb.query.concordance import find_examples
        from prepdb.query.concordance_frame import Concordance
        from prepdb.query.options import PageOptions
        from prepdb.query.search import resolve_search
        from prepdb.query.sentences import add_conllu_column

        if output is not None:
            TABLE_WRITERS.get_suffix(output)
        occurrence_filter = OccurrenceFilter(prepositions=preposition, **filters)
        page = PageOptions(
            sample=sample, seed=seed, sort=sort, uncertain=uncertain, context=context, limit=limit or None, skip=skip
        )
        with self._begin_read() as connection:
            search = resolve_search(connection, corpus, occurrence_filter, self._default_corpus)
            examples = find_examples(connection, search, page)
            if output is not None:
                from prepdb.senses.labels.sheets import write_labelling_sheet

                write_labelling_sheet(connection, examples, output)
            return Concordance(add_conllu_column(connection, examples) if conllu else examples)

    @derive_syntax_on_demand
    @document_filters
    def get_phrases(
        self,
        prepositions: Names = None,
        *,
        sample: int | None = None,
        seed: int = 0,
        text: bool = False,
        limit: int | None = None,
        output: PathLike | None = None,
        corpus: CorpusNames = None,
        **filters: Unpack[FilterArguments],
    ) -> pl.DataFrame:
        """Return the table for a regression: the occurrences that pass all filters, with their syntax and metadata.

        Args:
            prepositions: One or several prepositions, units or pronominal adverbs. By default, all prepositions.
            **filters: The filters.
            sample: Return a random sample of this size, the same as `examples` draws.
            seed: The seed of the sample.
            text: Whether to add the column `text`, with the sentence.
            limit: The maximum number of rows. 0 and None mean all.
            output: A file to which the result is also written. For a table that exceeds memory, use `export_phrases`.
            corpus: The corpora or subcorpora to search. By default the only corpus, or those of the run.

        Returns:
            A row for each occurrence, in text order, with the columns of `phrases` and sent_id. Instead of the map
            `metadata`, it has a column for each metadata key. If a filter reads senses or classes, it also has weight:
            the number of occurrences that the row represents in the run's sample.

        Raises:
            PrepdbError: If a name is unknown, or a filter needs a run that is missing or stale.
        """
        import polars as pl

        from prepdb.io.writers import TABLE_WRITERS
        from prepdb.query.phrases import write_phrases

        if output is not None:
            TABLE_WRITERS.get_suffix(output)
        occurrence_filter = OccurrenceFilter(prepositions=prepositions, **filters)
        with self._begin_phrases(
            occurrence_filter, corpus, sample=sample, seed=seed, text=text, limit=limit
        ) as batches:
            phrases = pl.concat(batches)
        if output is not None:
            write_phrases([phrases], output)
        return phrases

    @derive_syntax_on_demand
    def export_phrases(
        self,
        /,
        output: PathLike,
        prepositions: Names = None,
        *,
        sample: int | None = None,
        seed: int = 0,
        text: bool = False,
        limit: int | None = None,
        corpus: CorpusNames = None,
        **filters: Unpack[FilterArguments],
    ) -> int:
        """Write the table of `get_phrases` to a file, without holding it in memory.

        Args:
            output: A .csv, .tsv, .xlsx, .parquet or .json file. In the first three, `|` separates the words of a list.
            prepositions: One or several prepositions, units or pronominal adverbs. By default, all prepositions.
            sample: Write a random sample of this size, the same as `examples` draws.
            seed: The seed of the sample.
            text: Whether to add the column `text`, with the sentence.
            limit: The maximum number of rows. 0 and None mean all.
            corpus: The corpora or subcorpora to search. By default the only corpus, or those of the run.
            **filters: The filters of `get_phrases`, from `noun` to `run`.

        Returns:
            The number of rows that were written.

        Raises:
            PrepdbError: If a name is unknown, a filter needs a run that is missing or stale, or `output` is invalid.
        """
        from prepdb.io.writers import TABLE_WRITERS
        from prepdb.query.phrases import write_phrases

        TABLE_WRITERS.get_suffix(output)
        occurrence_filter = OccurrenceFilter(prepositions=prepositions, **filters)
        with self._begin_phrases(
            occurrence_filter, corpus, sample=sample, seed=seed, text=text, limit=limit
        ) as batches:
            return write_phrases(batches, output)

    def token_lists(self, rows: pl.DataFrame) -> list[TokenList]:
        """Return the complete annotation of the sentences in a result.

        Args:
            rows: A table with the columns corpus, file and sentence, such as the result of `examples`.

        Returns:
            The sentence of each row as a `conllu.TokenList`, in the order of `rows`.

        Raises:
            PrepdbError: If `rows` lacks one of the columns.
        """
        from prepdb.query.sentences import read_token_lists

        with self._begin_read() as connection:
            return read_token_lists(connection, rows)

    @contextmanager
    def _begin_phrases(
        self,
        filters: OccurrenceFilter,
        corpus: CorpusNames,
        *,
        sample: int | None,
        seed: int,
        text: bool,
        limit: int | None,
    ) -> Iterator[Iterator[pl.DataFrame]]:
        """Yield the batches of the table of phrases."""
        from prepdb.corpus.syntax_tables import ensure_syntax_tables
        from prepdb.query.options import PageOptions
        from prepdb.query.phrases import iterate_phrases
        from prepdb.query.search import resolve_search

        page = PageOptions(sample=sample, seed=seed, limit=limit or None)
        with self._begin_read() as connection:
            # Other DuckDB clients need these tables for all corpora, even if the search is then rejected.
            ensure_syntax_tables(connection)
            search = resolve_search(connection, corpus, filters, self._default_corpus)
            yield iterate_phrases(connection, search, page, include_text=text)
