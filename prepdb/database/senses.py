"""The methods that assign senses and classes to occurrences."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prepdb.common.paths import PathLike
from prepdb.database.base import DatabaseBase, Names

if TYPE_CHECKING:
    from prepdb.corpus import CorpusNames
    from prepdb.senses.induction.classify import ClassificationResult
    from prepdb.senses.tagging.tag import TaggingResult


class SenseMethods(DatabaseBase):
    def classify(
        self,
        *,
        prepositions: Names = None,
        gold: Names = None,
        seed: int = 0,
        encoder: bool = False,
        model: PathLike | None = None,
        all: bool = False,
        scheduler: str | None = None,
        corpus: CorpusNames = None,
    ) -> ClassificationResult:
        """Induce senses and classes from the corpus alone. Gold standards and labels only score them.

        With `encoder` or a `model`, it clusters the contextual vectors of a sample, and classifies that or `all`.

        Args:
            prepositions: The prepositions to classify. By default, the frequent ones.
            gold: The gold standards to score on. By default, all that fit the corpus.
            seed: The random seed. The same seed gives the same tables.
            encoder: Whether to cluster contextual vectors instead of counts alone.
            model: Another encoder, as a Hugging Face name or a directory. It implies `encoder`.
            all: Whether to encode every occurrence instead of a sample. An interrupted call resumes.
            scheduler: The address or scheduler file of a Dask scheduler for the encoding.
            corpus: The corpora or subcorpora to read.

        Returns:
            The run's number and its tables `classes`, `senses`, `polysemy`, `fixed_phrases`, `headlines` and
            `label_scores`.

        Raises:
            PrepdbError: If the corpus has several languages, or too few prepositions to classify.
        """
        from prepdb.senses.induction.classify import classify_corpus

        with self._begin_operation() as store:
            return classify_corpus(
                store,
                self.select(corpus),
                prepositions=prepositions,
                gold=gold,
                seed=seed,
                use_encoder=encoder,
                model=model,
                scheduler=scheduler,
                read_all=all,
            )

    def name_class(self, class_: int | str, name: str, *, run: int | None = None) -> None:
        """Name a class of the latest `classify`, or of `run`. Later runs that find the same class keep the name.

        Args:
            class_: The number or the current name of the class.
            name: Its new name. An empty one removes the name.
            run: The number of a run of `classify`. By default, the latest.
        """
        from prepdb.senses.induction.class_names import rename_class

        with self._begin_write() as connection:
            rename_class(connection, class_, name, run)

    def tag(
        self,
        prepositions: Names = None,
        *,
        sample: int | None = None,
        by: str | None = None,
        bin: float | None = None,
        labels: str | None = None,
        model: PathLike | None = None,
        all: bool = False,
        gold: Names = None,
        scheduler: str | None = None,
        corpus: CorpusNames = None,
    ) -> TaggingResult:
        """Assign named senses to a sample of each preposition, to every occurrence of `prepositions`, or to `all`.

        Args:
            prepositions: The prepositions to tag. By default, all of the corpus, or all that `labels` covers.
            sample: The number of occurrences to tag of each preposition, in each group of `by`. By default, named
                prepositions are tagged completely, and otherwise about 13,000 occurrences are divided among all.
            by: The groups to sample: a metadata key, `file`, `subcorpus`, or an expression such as `year // 10`.
                It requires `sample`. Weights make up for the different sampling rates.
            bin: The width of the bins for the numbers or dates in `by`. 10 gives decades.
            labels: A label set to retrain on. If its senses are the bundled ones, the earlier tagger is kept unless
                cross-validation shows that the new one is better.
            model: Another encoder, as a Hugging Face name or a directory.
            all: Whether to tag every occurrence. An interrupted call resumes.
            gold: The gold standards to score on. By default, all that fit the corpus.
            scheduler: The address or scheduler file of a Dask scheduler for the encoding.
            corpus: The corpora or subcorpora to read.

        Returns:
            The run's number, its `shares` with the columns of `sense_shares`, its scores, and with `labels` the
            accuracy before and after `retraining`.

        Raises:
            PrepdbError: If a preposition, key or label set is unknown, the corpus has several languages, or the
                `encoder` extra is not installed.
        """
        from prepdb.senses.sampling import SampleDesign
        from prepdb.senses.tagging.tag import tag_corpus

        with self._begin_operation() as store:
            return tag_corpus(
                store,
                self.select(corpus),
                prepositions=prepositions,
                labels=labels,
                gold=gold,
                model=model,
                scheduler=scheduler,
                read_all=all,
                design=SampleDesign(size=sample, by=by, bin_width=bin),
            )
