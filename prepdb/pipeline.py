"""The steps of `run` and `demo` that follow the ingest: classes, senses, both papers' studies and the report."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from prepdb.common.display import Displayable, Summary
from prepdb.common.errors import InsufficientDataError
from prepdb.figures.embedding import prefetch_vega_script

if TYPE_CHECKING:
    from prepdb.corpus import CorpusNames
    from prepdb.senses.induction.classify import ClassificationResult
    from prepdb.senses.tagging.tag import TaggingResult
    from prepdb.studies.result import StudyResult

SAMPLE_DIRECTORY = Path(__file__).parent / "data" / "sample"


class Analyses(Protocol):
    """The methods of `Database` that the pipeline calls."""

    def classify(self, *, encoder: bool, corpus: CorpusNames) -> ClassificationResult: ...
    def tag(self, *, corpus: CorpusNames) -> TaggingResult: ...
    def study(self, study: str, *, cbow: bool, corpus: CorpusNames) -> StudyResult: ...
    def report(self, *, corpus: CorpusNames) -> Path: ...


@dataclass(repr=False)
class PipelineResult(Displayable):
    """The results of the steps of `run`.

    Attributes:
        report: The path of the HTML report.
        classification: The result of `classify`, unless it was skipped.
        studies: The results of the papers' studies.
        skipped: For each skipped step, its name and why it had too little data.
        tagging: The result of `tag`, if the encoder was used.
    """

    report: Path
    classification: ClassificationResult | None = None
    studies: list[StudyResult] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    tagging: TaggingResult | None = None

    def _build_summary(self) -> Summary:
        steps = (step._build_summary() for step in (self.classification, self.tagging, *self.studies) if step)
        tables = {headline: table for headline, tables in steps for table in list(tables.values())[:1]}
        skipped_steps = "".join(f" Skipped {reason}" for reason in self.skipped)
        return Summary(f"The report is {self.report}.{skipped_steps}", tables)


def prepare_dependencies(*, cbow: bool, encoder: bool) -> None:
    """Raise PrepdbError now if a library or the model is unavailable, instead of after the long steps.

    The report's Vega script then loads alongside the first steps, which leave a core idle.
    """
    if cbow:
        from prepdb.features.cbow import require_gensim

        require_gensim()
    if encoder:
        from prepdb.senses.encoder.models import prepare_model

        prepare_model(None)
    prefetch_vega_script()


def run_analyses(analyses: Analyses, corpus: CorpusNames, *, cbow: bool, encoder: bool) -> PipelineResult:
    """Run every step for which `corpus` has enough data, and write the report."""
    skipped: list[str] = []

    @contextmanager
    def skip_if_insufficient(step: str) -> Iterator[None]:
        try:
            yield
        except InsufficientDataError as error:
            skipped.append(f"{step}: {error}")

    classification, tagging, studies = None, None, []
    with skip_if_insufficient("classify"):
        classification = analyses.classify(encoder=encoder, corpus=corpus)
    if encoder:
        with skip_if_insufficient("tag"):
            tagging = analyses.tag(corpus=corpus)
    for study in ("polysemy", "classification"):
        with skip_if_insufficient(study):
            studies.append(analyses.study(study, cbow=cbow and study == "classification", corpus=corpus))
    return PipelineResult(analyses.report(corpus=corpus), classification, studies, skipped, tagging)
