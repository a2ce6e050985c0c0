"""The methods that evaluate runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prepdb.common.paths import PathLike
from prepdb.database.base import DatabaseBase, Names

if TYPE_CHECKING:
    import polars as pl

    from prepdb.corpus import CorpusNames
    from prepdb.io.frames import Frame


class EvaluationMethods(DatabaseBase):
    def add_gold(self, name: str, path: PathLike | Frame, *, encoding: str = "utf-8") -> pl.DataFrame:
        """Store a gold standard, which lists the classes of each preposition.

        Args:
            name: The name of the new gold standard.
            path: A CSV, TSV or xlsx file, or a Polars or pandas frame, with the columns preposition, class and,
                optionally, count. With token counts, rare prepositions and classes are left out.
            encoding: The encoding of a text file.

        Returns:
            The new rows of the table `gold`, with the columns gold, preposition and class.

        Raises:
            PrepdbError: If `name` exists already, or if the table has no valid pairs of preposition and class.
        """
        from prepdb.io.frames import resolve_table_source
        from prepdb.runs.gold_standards import add_gold_standard

        source = resolve_table_source(path)
        with self._begin_write() as connection:
            return add_gold_standard(connection, name, source, encoding)

    def compare_runs(
        self, a: object, b: object, *, gold: Names = None, measure: str | None = None, corpus: CorpusNames = None
    ) -> pl.DataFrame:
        """Test whether two runs or approaches differ in a measure, on the same prepositions.

        If a side has several values of k, softenings, thresholds or seeds, they are chosen on four fifths of the
        prepositions and scored on the rest. Nothing is fitted or stored.

        Args:
            a: A run number or a list of them; the result of `cluster`, `add_clustering`, `classify` or `tag`; a name
                such as `"nmf"`, `"nmf/window"`, `("nmf", "window")`, `"kmeans/hard/k=12"` or `"classify"`; or one of
                the baselines `"frequency"`, `"frequency_tuned"` and `"one_cluster"`.
            b: The other side, in any of the same forms.
            gold: One or more gold standards. The default is the one that best matches the clustered prepositions.
            measure: A measure of the table `scores`, except the silhouettes. The default is `bcubed_f`.
            corpus: The corpus whose runs a name refers to, if several corpora have such runs.

        Returns:
            A row for each gold standard, with the columns gold, measure, a and b (the runs that were compared),
            score_a and score_b (held out), difference (a minus b), low and high (its 95% interval), p (two-sided),
            prepositions (their number) and verdict (a sentence).

        Raises:
            PrepdbError: If a side is unknown, matches several approaches or only stale runs, has fewer than five
                prepositions of the gold standard, or has no defined value of `measure`.
        """
        from prepdb.corpus import ensure_list
        from prepdb.runs.comparison import compare_runs

        with self._begin_read() as connection:
            return compare_runs(
                connection, (a, b), gold_names=ensure_list(gold), measure=measure, corpora=ensure_list(corpus)
            )
