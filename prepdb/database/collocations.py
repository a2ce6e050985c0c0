"""The methods that describe prepositions by their collocates."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from prepdb.common.logging import logger
from prepdb.common.paths import PathLike
from prepdb.database.base import DatabaseBase

if TYPE_CHECKING:
    import polars as pl

    from prepdb.corpus import CorpusNames
    from prepdb.features import Matrix


class CollocationMethods(DatabaseBase):
    def features(
        self,
        features: str | Sequence[str] = "nouns-dep",
        *,
        weighting: str = "ppmi",
        top: int | None = None,
        min_count: int = 1,
        min_feature_count: int = 1,
        min_frequency: int = 1,
        prepositions: str | Iterable[str] | None = None,
        units: bool = False,
        corpus: CorpusNames = None,
    ) -> Matrix:
        """Return a labelled matrix of one feature set, or of several side by side.

        The weights are computed from the whole relation, and the filters apply afterwards.

        Args:
            features: Relations, saved feature sets, `window-N[-left|-right]` or `cbow`, as a list or joined by `+`.
            weighting: `ppmi`, `counts`, `relative`, `sqrt`, `smoothed-ppmi`, `local-mi`, `log-likelihood`, `log-dice`
                or `t-score`.
            top: Keep this many features of each set: those that most prepositions share.
            min_count: The minimum count of a cell.
            min_feature_count: The minimum count of a column, over the selected rows.
            min_frequency: The minimum frequency of a row's preposition.
            prepositions: The rows. By default, all prepositions.
            units: Whether complex prepositions have rows of their own. Naming one in `prepositions` implies it.
            corpus: The corpora or subcorpora to pool. By default, the store's only corpus.

        Returns:
            A `Matrix` with a row for each preposition and a column for each feature.

        Raises:
            PrepdbError: A name is unknown, or a saved feature set has no rows in `corpus`.
        """
        from prepdb.features import MatrixOptions, load_matrix

        options = MatrixOptions(
            weighting=weighting,
            top=top,
            min_count=min_count,
            min_feature_count=min_feature_count,
            min_frequency=min_frequency,
            prepositions=prepositions,
            units=units,
        )
        with self._begin_operation() as store:  # CBOW vectors are stored on first use
            matrix = load_matrix(store, self.select(corpus), features, options)
        if not matrix.shape[1]:
            logger.info("The matrix has no features. Lower --min-count or --min-feature-count, or choose another set.")
        return matrix

    def get_sketch(
        self,
        preposition: str,
        other: str | None = None,
        *,
        by: str | None = None,
        limit: int | None = 10,
        min_count: int | None = None,
        texts: str | None = None,
        output: PathLike | None = None,
        corpus: CorpusNames = None,
    ) -> pl.DataFrame:
        """Return the strongest collocates of a preposition in every relation, or how two prepositions differ in them.

        `db.examples(preposition, relation=relation, feature=feature)` returns the sentences of a row.

        Args:
            preposition: A preposition or unit, or a row of a saved feature set such as `in+Dat`.
            other: A second preposition or unit, to compare with the first.
            by: `sense` for a sketch of each sense of `tag`.
            limit: The number of collocates in each list, or None for all.
            min_count: The minimum count of a collocate: by default 2, or 5 with both prepositions together.
            texts: What the test treats as independent: `document`, `file`, `block`, `sentence` or a metadata key. By
                default, documents or else files, but blocks if there are fewer than 30 of those.
            output: A file to write the table to.
            corpus: The corpora or subcorpora to pool. By default, the store's only corpus.

        Returns:
            For one preposition, the columns preposition, relation, rank, feature, count and log_dice. With `by`, also
            sense and frequency, the estimate for the corpus; count is then that of the tagged occurrences.
            For two, the columns preposition_a, preposition_b, sense (with `by`), relation, favours (null for a shared
            collocate), rank, feature, count_a, count_b, log_dice_a, log_dice_b, log_ratio, low, high, p and
            p_corrected.

        Raises:
            PrepdbError: A preposition is unknown, or `by` is given and there are no current tags.
        """
        from prepdb.query.output import save_result_table, validate_output_path
        from prepdb.query.sketches import SketchOptions, compute_sketch
        from prepdb.query.table_kind import TableKind

        validate_output_path(output, TableKind.COLLOCATES)
        prepositions = [preposition] if other is None else [preposition, other]
        options = SketchOptions(by=by, limit=limit, min_count=min_count, texts=texts)
        with self._begin_read() as connection:
            selection = self._select_corpora(connection, corpus)
            table = compute_sketch(connection, selection, prepositions, options)
            if output is not None:
                save_result_table(connection, table, output, kind=TableKind.COLLOCATES, corpora=selection.names)
        return table

    def find_similar(
        self,
        preposition: str,
        features: str | Sequence[str] = "nouns-dep",
        *,
        limit: int | None = 10,
        min_count: int = 10,
        units: bool = False,
        output: PathLike | None = None,
        corpus: CorpusNames = None,
    ) -> pl.DataFrame:
        """Return the prepositions that are nearest to `preposition`, with the features that they share with it.

        Args:
            preposition: A preposition or unit, or a row of a saved feature set such as `in+Dat`.
            features: Relations, saved feature sets, `window-N[-left|-right]` or `cbow`, as a list or joined by `+`.
            limit: The number of neighbours, or None for all.
            min_count: The minimum frequency of a neighbour.
            units: Whether complex prepositions can be neighbours. They always can if `preposition` is one.
            output: A file to write the table to.
            corpus: The corpora or subcorpora to pool. By default, the store's only corpus.

        Returns:
            The columns preposition, neighbour, cosine (of their rows in `db.features(features)`) and frequency (of the
            neighbour). Four parallel lists describe up to five shared features: relations, features, counts (with
            `preposition`) and neighbour_counts.

        Raises:
            PrepdbError: A name is unknown, or a feature set has no rows in `corpus`.
        """
        from prepdb.features.similarity import find_similar_prepositions
        from prepdb.query.output import save_result_table, validate_output_path
        from prepdb.query.table_kind import TableKind

        validate_output_path(output, TableKind.COLLOCATES)
        with self._begin_operation() as store:  # CBOW vectors are stored on first use
            selection = self.select(corpus)
            table = find_similar_prepositions(
                store, selection, preposition, features, limit=limit, min_count=min_count, units=units
            )
        if output is not None:
            with self._begin_read() as connection:
                save_result_table(connection, table, output, kind=TableKind.COLLOCATES, corpora=selection.names)
        return table

    def government(
        self,
        word: str | None = None,
        *,
        word_class: str | None = None,
        min_count: int = 3,
        limit: int | None = 20,
        output: PathLike | None = None,
        corpus: CorpusNames = None,
    ) -> pl.DataFrame:
        """Return the prepositions that `word` governs, its governors if it is a preposition, or the strongest pairs.

        Inside a `with` block, repeated calls lead to a ranking of all pairs, which later calls only filter.

        Args:
            word: A verb such as `sich freuen`, a noun, an adjective or a preposition. By default, all pairs.
            word_class: Keep the governors of this class: `verb`, `noun` or `adjective`.
            min_count: The minimum count of a pair.
            limit: The number of pairs, or None for all.
            output: A file to write the table to.
            corpus: The corpora or subcorpora to pool. By default, the store's only corpus.

        Returns:
            The columns governor, governor_class, preposition, shown_case, case_share, undecided, count, share,
            strength, pmi, log_likelihood, da_forms and example, the strongest pair first.

        Raises:
            PrepdbError: `word` is neither a governor nor a preposition of `corpus`.
        """
        from prepdb.query.government import compute_government
        from prepdb.query.output import save_result_table, validate_output_path
        from prepdb.query.table_kind import TableKind

        validate_output_path(output, TableKind.GOVERNMENT)
        with self._begin_read() as connection:
            selection = self._select_corpora(connection, corpus)
            table = compute_government(
                connection, selection, word, word_class=word_class, min_count=min_count, limit=limit
            )
            if output is not None:
                save_result_table(connection, table, output, kind=TableKind.GOVERNMENT, corpora=selection.names)
        return table
