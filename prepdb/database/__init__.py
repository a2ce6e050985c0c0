"""The Python API. `Database` inherits the methods of each topic from a module of this package.

Each method imports its own modules, so that `import prepdb` and `--help` stay fast. The modules postpone their
annotations, because inspect.signature() would otherwise evaluate names that are imported only for type checking.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from prepdb.common.errors import PrepdbError
from prepdb.common.limits import DEFAULT_LIMITS, Limits
from prepdb.common.paths import PathLike, flatten_paths
from prepdb.database.clustering import ClusteringMethods
from prepdb.database.collocations import CollocationMethods
from prepdb.database.corpora import CorpusMethods
from prepdb.database.evaluation import EvaluationMethods
from prepdb.database.frequencies import FrequencyMethods
from prepdb.database.labels import LabelMethods
from prepdb.database.search import SearchMethods
from prepdb.database.senses import SenseMethods
from prepdb.database.tables import TableMethods

if TYPE_CHECKING:
    from prepdb.corpus import CorpusNames
    from prepdb.corpus.ingest_result import IngestResult
    from prepdb.pipeline import PipelineResult


def open(store: PathLike, *, limits: Limits = DEFAULT_LIMITS) -> Database:
    """Open a store. Use the result in a `with` block to keep the database open between calls.

    Args:
        store: The directory of the store. If there is none, the first `ingest` creates it.
        limits: The sizes of partitions and batches, and the limits on input.

    Returns:
        The store.
    """
    return Database(store, limits)


class Database(
    CorpusMethods,
    TableMethods,
    SearchMethods,
    FrequencyMethods,
    CollocationMethods,
    ClusteringMethods,
    EvaluationMethods,
    SenseMethods,
    LabelMethods,
):
    """A store and every operation on it.

    Inside a `with` block the database stays open between calls, which makes short queries much faster, and which
    blocks writers other than prepdb in this process. Outside one, no connection stays open between calls.

    Wherever a method takes `corpus`, that is a corpus or subcorpus, or a list of them to pool. It defaults to the
    corpus that this object ingested last, or else to the only one.
    """

    def report(self, path: PathLike | None = None, *, gold: str | None = None, corpus: CorpusNames = None) -> Path:
        """Write the results as one self-contained HTML page.

        Args:
            path: The output file. By default, `report.html` in the store.
            gold: The gold standard that the papers' figures use. By default, each study's own.
            corpus: The corpus or subcorpus, or a list of them to pool. By default, the only one or the last ingested.

        Returns:
            The path of the page.
        """
        from prepdb.report import write_report

        with self, self._begin_operation() as store:
            return write_report(store, self.select(corpus), Path(path) if path else None, gold)

    def run(
        self,
        *paths: PathLike | Iterable[PathLike],
        corpus: CorpusNames = None,
        encoding: str = "utf-8",
        allow_repeats: bool = False,
        cbow: bool = False,
        encoder: bool = False,
        language: str | None = None,
        parser: PathLike | None = None,
        ingested: Callable[[IngestResult], None] = lambda _: None,
    ) -> PipelineResult:
        """Ingest any files, then classify, run both papers' studies and write the report.

        Args:
            *paths: The files to ingest first, as for `ingest`. Without any, the stored corpus is analysed.
            corpus: The corpus to ingest into, or without `paths` the corpora or subcorpora to analyse.
            encoding: The text encoding of the files.
            allow_repeats: Whether to accept files that mostly repeat sentences of the corpus.
            cbow: Whether the classification study also uses CBOW vectors.
            encoder: Whether `classify` uses contextual vectors, and the corpus is also tagged.
            language: The code or name of the files' language, if it is not as detected.
            parser: The name or directory of a spaCy pipeline with which to parse raw text first.
            ingested: A function that is called with the result of the ingest, before the analyses start.

        Returns:
            The result of each step.
        """
        from prepdb.corpus import ensure_list
        from prepdb.pipeline import prepare_dependencies, run_analyses

        prepare_dependencies(cbow=cbow, encoder=encoder)
        if source_paths := flatten_paths(paths):
            if len(names := ensure_list(corpus)) > 1:
                raise PrepdbError("Files go into one corpus. To pool corpora, ingest first, then run with no path.")
            result = self.ingest(
                source_paths,
                corpus=names[0] if names else None,
                encoding=encoding,
                allow_repeats=allow_repeats,
                language=language,
                parser=parser,
            )
            ingested(result)
        elif language or parser:
            raise PrepdbError("--language and --parser apply to files to ingest. Name some, or omit the option.")
        return run_analyses(self, corpus, cbow=cbow, encoder=encoder)

    def demo(self, *, ingested: Callable[[IngestResult], None] = lambda _: None) -> PipelineResult:
        """Call `run` on the bundled sample, as the corpus `sample`.

        Args:
            ingested: A function that is called with the result of the ingest, before the analyses start.

        Returns:
            The result of each step.
        """
        from prepdb.corpus.syntax_tables import ensure_syntax_tables
        from prepdb.pipeline import SAMPLE_DIRECTORY

        result = self.run(sorted(SAMPLE_DIRECTORY.glob("*.conllu.gz")), corpus="sample", ingested=ingested)
        with self._begin_read() as connection:  # so that the manual's queries run in any DuckDB client
            ensure_syntax_tables(connection)
        return result
