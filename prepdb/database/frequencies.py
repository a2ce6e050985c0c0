"""The methods that count occurrences and compare the counts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from prepdb.common.paths import PathLike
from prepdb.database.base import DatabaseBase, Names
from prepdb.query.filters import FilterArguments, OccurrenceFilter, document_filters

if TYPE_CHECKING:
    import polars as pl

    from prepdb.corpus import CorpusNames


class FrequencyMethods(DatabaseBase):
    @document_filters
    def frequencies(
        self,
        prepositions: Names = None,
        *,
        by: Names = None,
        of: str | None = None,
        bin: float | None = None,
        min_count: int = 0,
        wide: bool = False,
        texts: str | None = None,
        labels: str | None = None,
        output: PathLike | None = None,
        corpus: CorpusNames = None,
        **filters: Unpack[FilterArguments],
    ) -> pl.DataFrame:
        """Count the occurrences that match a search, per million tokens or as the shares of a value.

        The 95% intervals allow for the clustering of occurrences in texts.

        Args:
            prepositions: Prepositions, units or pronominal adverbs; by default all. With `of`, all are then pooled.
            by: One grouping or a list of them: file, subcorpus, corpus, document, or anything that `of` takes. The
                groups of a property of sentences have their own numbers of tokens. Other groups share them.
            of: The value whose shares are estimated: case, a column of `phrases`, a metadata key, a relation, a saved
                feature set or an SQL expression.
            bin: The width of the bins of the first grouping that has numbers or dates. 10 gives decades.
            min_count: Leave out the groups with fewer occurrences, or without `by` the prepositions or values. Rates
                keep all groups of sentences.
            wide: Return and write a cross-table, with a column for each value, or else for each group of the last `by`.
            texts: The unit that is taken as independent: document, file, block, sentence or a metadata key. By default
                it is the document, or else the file, or blocks for a group that is a single text.
            labels: A label set with a random sample, which corrects the shares of senses.
            **filters: The filters.
            output: A table to write (.xlsx, .csv, .tsv, .parquet, .json, .tex) or a figure (.pdf, .svg, .png, .html).
            corpus: The corpora or subcorpora to count in.

        Returns:
            The column preposition and one for each grouping (corpus if there is none), then count, tokens,
            per_million, low, high, dispersion and texts. With `of`, the groupings are followed by a column for the
            value, and count, total, share, low, high, undecided, dispersion and texts. Senses add estimator, tag_low
            and tag_high, and with `labels` also labels, labels_to_halve, texts_low and texts_high. A cross-table has
            the shares or the rates per million, and total: the occurrences in its row. Its `plot()` returns the figure.

        Raises:
            PrepdbError: A name is unknown, or the senses or classes do not cover the corpora and prepositions.
        """
        from prepdb.corpus.selection import ensure_list
        from prepdb.query.chart import attach_figure
        from prepdb.query.cross_tables import build_cross_table
        from prepdb.query.estimates import cite_annotations
        from prepdb.query.frequencies import compute_frequencies
        from prepdb.query.output import save_result_table, validate_output_path
        from prepdb.query.search import resolve_search
        from prepdb.query.table_kind import TableKind

        kind = TableKind.for_frequencies(of)
        validate_output_path(output, kind)
        occurrence_filter = OccurrenceFilter(prepositions=prepositions, **filters)
        groupings = ensure_list(by)
        with self._begin_read() as connection:
            # Subcorpora that form separate groups may overlap.
            selection = self._select_corpora(connection, corpus, pooled=False) if "subcorpus" in groupings else None
            search = resolve_search(connection, selection or corpus, occurrence_filter, self._default_corpus)
            result = compute_frequencies(
                connection, search, by=groupings, of=of, bin_width=bin, min_count=min_count, texts=texts, labels=labels
            )
            if output is not None:
                corpora, citation = search.selection.names, cite_annotations(connection, result.request)
                save_result_table(
                    connection,
                    result.table,
                    output,
                    kind=kind,
                    corpora=corpora,
                    citation=citation,
                    wide=wide,
                    filters=occurrence_filter,
                )
        table = build_cross_table(result.table, kind) if wide else result.table
        return attach_figure(table, long_table=result.table, corpora=search.selection.names, filters=occurrence_filter)

    @document_filters
    def compare(
        self,
        a: CorpusNames,
        b: CorpusNames,
        prepositions: Names = None,
        *,
        of: str | None = None,
        min_count: int = 5,
        texts: str | None = None,
        labels: str | None = None,
        output: PathLike | None = None,
        **filters: Unpack[FilterArguments],
    ) -> pl.DataFrame:
        """Test how two corpora differ in the occurrences that match a search, or in the shares of a value.

        Args:
            a: The corpora or subcorpora on one side.
            b: Those on the other side. Sentences that are on both sides count only for the smaller.
            prepositions: Prepositions, units or pronominal adverbs; by default all. With `of`, all are then pooled.
            of: The value whose shares are compared, as in `frequencies`.
            min_count: Leave out the rows with fewer occurrences on both sides together.
            texts: The unit that is taken as independent, as in `frequencies`.
            labels: A label set with a random sample, which corrects the shares of senses.
            **filters: The filters.
            output: A table to write (.xlsx, .csv, .tsv, .parquet, .json, .tex) or a figure (.pdf, .svg, .png, .html).

        Returns:
            The columns preposition, count_a, count_b, total_a, total_b, share_a, share_b, log_ratio (positive if `a`
            has more), low, high, log_likelihood, p, p_corrected, p_texts, texts_a and texts_b, ordered by p_texts.
            low, high and p_texts allow for clustering in texts; the other tests treat occurrences as independent.
            `of` adds a column for the value, undecided_a and undecided_b. Senses add estimator, and tag_low, tag_high
            and tag_p, which compare the tags without allowing for the tagger's errors. Its `plot()` returns the figure.

        Raises:
            PrepdbError: A name is unknown, the sides cannot be compared, or the senses or classes do not cover both.
        """
        from prepdb.corpus import select_corpora
        from prepdb.query.chart import attach_figure
        from prepdb.query.estimates import cite_annotations
        from prepdb.query.keyness import compute_keyness
        from prepdb.query.output import save_result_table, validate_output_path
        from prepdb.query.table_kind import TableKind

        kind = TableKind.for_comparison(of)
        validate_output_path(output, kind)
        occurrence_filter = OccurrenceFilter(prepositions=prepositions, **filters)
        with self._begin_read() as connection:
            side_a, side_b = select_corpora(connection, a), select_corpora(connection, b)
            corpora, side_names = side_a.names + side_b.names, (str(side_a), str(side_b))
            result = compute_keyness(
                connection, side_a, side_b, occurrence_filter, of=of, min_count=min_count, texts=texts, labels=labels
            )
            if output is not None:
                save_result_table(
                    connection,
                    result.table,
                    output,
                    kind=kind,
                    corpora=corpora,
                    side_names=side_names,
                    filters=occurrence_filter,
                    citation=cite_annotations(connection, result.request),
                )
        return attach_figure(
            result.table, long_table=result.table, corpora=corpora, filters=occurrence_filter, side_names=side_names
        )
