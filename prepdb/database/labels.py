"""The methods for the user's labels of single occurrences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from prepdb.common.paths import PathLike
from prepdb.database.base import DatabaseBase, Names, derive_syntax_on_demand

if TYPE_CHECKING:
    import polars as pl

    from prepdb.corpus import CorpusNames
    from prepdb.io.frames import Frame
    from prepdb.senses.labels.comparison import LabelComparison
    from prepdb.senses.labels.repository import LabelImportResult


class LabelMethods(DatabaseBase):
    def add_labels(
        self,
        name: str,
        path: PathLike | Frame | Sequence[PathLike | Frame] | None = None,
        *more_paths: PathLike | Frame,
        column: str | None = None,
        encoding: str = "utf-8",
        corpus: CorpusNames = None,
    ) -> LabelImportResult:
        """Add labels to a label set, from sheets, from data frames or from the corpus's own files.

        Args:
            name: A new label set, or one to add to.
            path: A sheet that has been filled in, an export of labels, a Polars or pandas frame with the columns of a
                sheet, or a list of these.
            *more_paths: Further sheets or frames. If one is invalid, no label is added.
            column: The MISC key or extra column of the ingested files that has the labels, in place of `path`.
            encoding: The encoding of CSV and TSV files.
            corpus: The corpora that the labels belong to; by default all.

        Returns:
            The label set, and what changed in it.

        Raises:
            PrepdbError: A label is misspelt, a row names no word of the store, or two rows give one word different
                labels and neither is from a sheet of disagreements.
        """
        from prepdb.io.frames import resolve_table_source
        from prepdb.senses.labels.importing import import_labels

        tables = [*(path if isinstance(path, list | tuple) else [path]), *more_paths]
        sheets = [resolve_table_source(table) for table in tables if table is not None]
        with self._begin_write() as connection:
            return import_labels(connection, name, sheets=sheets, column=column, encoding=encoding, corpus=corpus)

    @derive_syntax_on_demand
    def sample_for_labelling(
        self,
        prepositions: Names = None,
        *,
        sample: int,
        by: str | None = None,
        seed: int | None = None,
        output: PathLike | None = None,
        corpus: CorpusNames = None,
    ) -> pl.DataFrame:
        """Draw a random sample to label, and record it so that its labels can correct the shares of senses.

        Args:
            prepositions: The prepositions to sample, each on its own. By default all are sampled together.
            sample: The number of occurrences to draw of each of `prepositions`, in each group of `by`.
            by: A metadata key such as genre, a column such as file, or an SQL expression on them.
            seed: With a seed, the same options give the same sample. Without one, the occurrences that were labelled
                in earlier samples are left out.
            output: An .xlsx, .csv or .tsv file to write the sheet to.
            corpus: The corpora or subcorpora to sample.

        Returns:
            The sheet, in random order and without tags. Its columns are label (empty), before, word, after, corpus,
            file, sentence, position, preposition, object, governor, sent_id, inclusion_probability, sample and key.

        Raises:
            PrepdbError: An option is invalid, no occurrence is left to draw, or `output` has labels in it.
        """
        from prepdb.io.writers import TABLE_WRITERS
        from prepdb.senses.labels.random_samples import draw_label_sample

        if output is not None:
            TABLE_WRITERS.get_suffix(output)
        with self._begin_write() as connection:
            selection = self._select_corpora(connection, corpus)
            return draw_label_sample(connection, selection, prepositions, size=sample, by=by, seed=seed, output=output)

    def compare_labels(
        self, a: str, b: str, *, output: PathLike | None = None, corpus: CorpusNames = None
    ) -> LabelComparison:
        """Measure the agreement of two label sets, or of a label set and the tags.

        Args:
            a: A label set, which precision and recall take as right, or "tag".
            b: Another label set, or "tag" for the current tags. An occurrence that trained the tagger is compared with
                its out-of-fold prediction.
            output: An .xlsx, .csv or .tsv file to write the disagreements to, as a sheet that `add_labels` reads.
            corpus: The corpora or subcorpora whose labels are compared; by default all.

        Returns:
            Cohen's kappa, Krippendorff's alpha, the confusion matrix, each sense's precision and recall, and the
            disagreements.

        Raises:
            PrepdbError: A name is unknown, or no word has a label from both sides.
        """
        from prepdb.io.writers import TABLE_WRITERS
        from prepdb.senses.labels.comparison import compare_label_sets

        if output is not None:
            TABLE_WRITERS.get_suffix(output)
        with self._begin_read() as connection:
            return compare_label_sets(connection, a, b, corpus=corpus, output=output)
