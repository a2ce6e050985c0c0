"""The methods that cluster prepositions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from prepdb.common.paths import PathLike
from prepdb.database.base import DatabaseBase, Names

if TYPE_CHECKING:
    from prepdb.corpus import CorpusNames
    from prepdb.features import Matrix
    from prepdb.studies.result import StudyResult


class ClusteringMethods(DatabaseBase):
    def cluster(
        self,
        method: Any = "nmf",
        features: str | Sequence[str] = "nouns-dep",
        *,
        k: int | str | Iterable[int] | None = None,
        weighting: Names = None,
        top: int | None = 10_000,
        grid: Names = None,
        seed: int | Iterable[int] | None = None,
        softening: Names = None,
        thresholds: float | Iterable[float] | None = None,
        gold: Names = None,
        rows_from: str | None = None,
        prepositions: Names = None,
        measures: Names = None,
        repeats: int = 0,
        corpus: CorpusNames = None,
        **options: Any,
    ) -> StudyResult:
        """Cluster the prepositions for each `k`, and store and score the runs.

        A list of methods, feature sets, weightings or seeds runs every combination.

        Args:
            method: `nmf`, `lsc`, `cmeans`, `kmeans`, `som`, `minisom` or a name from `prepdb.register_method`; a
                scikit-learn-style estimator; a function `method(matrix, k, seed)` that returns labels or weights; a
                list of these; or a dict that names them.
            features: The feature set. `a+b` joins two.
            k: The numbers of clusters: `17`, `"5-40"`, `[5, 10]` or `"2-n"`. By default, the estimator's own.
            weighting: The weighting of the counts. By default `ppmi`, and `relative` for maps.
            top: The number of features to keep of each set, or None for all.
            grid: The columns and rows of a map, such as `"8x2"`. By default, all grids with k units.
            seed: The random seed. By default the estimator's own `random_state`, or else 0.
            softening: `hard`, `centroid`, `preposition`, `probability` or `membership`. By default, the method's.
            thresholds: The thresholds of the softenings. By default 0.05, 0.1, … 0.95.
            gold: The gold standards to score against. By default, all that fit the corpus.
            rows_from: Whose prepositions to cluster: a gold standard, `frequency` or `units`.
            prepositions: The rows to cluster, by name.
            measures: The measures by which the headlines are chosen. By default `bcubed_f`.
            repeats: The number of refits, with other seeds and on resamples of the corpus, behind each range.
            corpus: The corpora or subcorpora to pool. By default, the store's only corpus.
            **options: Options of the method, such as `m` for `cmeans`, or parameters of the estimator or function.

        Returns:
            A `StudyResult`, whose `runs` and `headlines` have the columns of the views with those names.

        Raises:
            PrepdbError: If a setting is invalid, or if an estimator or function raises or returns invalid memberships.
        """
        from prepdb.studies.runner import run_clustering

        inputs = {"features": features, "weighting": weighting, "top": top}
        rows = {"rows_from": rows_from, "prepositions": prepositions}
        fitting = {"method": method, "k": k, "grid": grid, "seed": seed, **options}
        scoring = {"softening": softening, "thresholds": thresholds, "gold": gold, "measures": measures}
        settings = inputs | rows | fitting | scoring | {"repeats": repeats}
        with self._begin_operation() as store:
            return run_clustering(store, lambda: self.select(corpus), settings)

    def study(
        self, study: PathLike, *, gold: Names = None, cbow: bool = False, corpus: CorpusNames = None
    ) -> StudyResult:
        """Run the sweeps of a study, and store and score their runs. A stopped study resumes.

        Args:
            study: `polysemy`, `classification` or the path of a TOML file.
            gold: The gold standards to score against, instead of the study's.
            cbow: Whether to repeat the study's last NMF sweep on CBOW vectors.
            corpus: The corpora or subcorpora to pool. By default, the store's only corpus.

        Returns:
            A `StudyResult`, whose `runs` and `headlines` have the columns of the views with those names.

        Raises:
            PrepdbError: If the file or one of its settings is invalid.
        """
        from prepdb.studies.runner import run_study_file

        with self._begin_operation() as store:
            return run_study_file(store, lambda: self.select(corpus), study, gold=gold, cbow=cbow)

    def add_clustering(
        self,
        name: str,
        memberships: Any,
        prepositions: Iterable[str] | Matrix | None = None,
        *,
        gold: Names = None,
        measures: Names = None,
        thresholds: float | Iterable[float] | None = None,
        encoding: str = "utf-8",
        corpus: CorpusNames = None,
    ) -> StudyResult:
        """Store memberships that were computed elsewhere as a run, and score it.

        Adding the same memberships again adds no run, and scores the stored one on any new gold standard.

        Args:
            name: The value of the run's columns `method` and `study`.
            memberships: A Polars or pandas frame, or the path of a CSV, TSV, xlsx or Parquet file, with the columns
                `preposition`, `cluster` and optionally `weight`, or with a column of weights for each cluster; a
                dict from prepositions to labels, lists of labels or weights; or an array of labels or weights.
                The label -1 means no cluster. Each preposition's weights are scaled to sum to 1.
            prepositions: For an array, the names of its rows, or the `Matrix` that was clustered.
            gold: The gold standards to score against. By default, all that fit the corpus.
            measures: The measures by which the headlines are chosen. By default `bcubed_f`.
            thresholds: The thresholds for graded weights. By default 0.05, 0.1, … 0.95.
            encoding: The encoding of a text file.
            corpus: The corpora or subcorpora whose prepositions these are. By default, the store's only corpus.

        Returns:
            A `StudyResult` with one run, whose `runs` and `headlines` have the columns of the views with those names.

        Raises:
            PrepdbError: If a preposition is unknown or repeated, or a weight is missing or negative. Nothing is stored.
        """
        from prepdb.studies.added_runs import add_clustering

        settings = {"gold": gold, "measures": measures, "thresholds": thresholds}
        with self._begin_operation() as store:
            selection = self.select(corpus)
            return add_clustering(
                store, selection, name, memberships, prepositions=prepositions, settings=settings, encoding=encoding
            )
