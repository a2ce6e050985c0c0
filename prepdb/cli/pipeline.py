"""The commands that run the complete pipeline, and the one that writes its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import prepdb
from prepdb.cli.app import app
from prepdb.cli.ingest_summary import print_ingest_summary
from prepdb.cli.options import (
    AllowRepeatsOption,
    CbowOption,
    CorpusOption,
    EncodingOption,
    LanguageOption,
    ParserOption,
    StoreArgument,
)
from prepdb.cli.printing import print_line
from prepdb.cli.summary import log_verdict, print_classes, print_next_steps, print_senses
from prepdb.common.logging import logger

if TYPE_CHECKING:
    from prepdb.pipeline import PipelineResult


@app.command("demo")
def run_demo(store: Annotated[Path, Argument(metavar="[STORE]", help="The store's directory.")] = Path("demo")) -> None:
    """Run the complete pipeline on a bundled sample of German.

    Example: prepdb demo
    """
    logger.info("The sample is 926 model-written sentences, so its results mean little.")
    _print_pipeline_result(prepdb.open(store).demo(ingested=print_ingest_summary), store)


@app.command("run")
def run_pipeline(
    store: StoreArgument,
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH...]", help="Files, directories or globs to ingest.")
    ] = None,
    corpus: CorpusOption = None,
    encoding: EncodingOption = "utf-8",
    allow_repeats: AllowRepeatsOption = False,
    cbow: CbowOption = False,
    encoder: Annotated[bool, Option("--encoder", help="Also tag senses, and classify with the encoder.")] = False,
    language: LanguageOption = None,
    parser: ParserOption = None,
) -> None:
    """Ingest, classify, run both studies and write STORE/report.html.

    Example: prepdb run study parsed/ --corpus web
    """
    result = prepdb.open(store).run(
        paths or [],
        corpus=corpus,
        encoding=encoding,
        allow_repeats=allow_repeats,
        cbow=cbow,
        encoder=encoder,
        language=language,
        parser=parser,
        ingested=print_ingest_summary,
    )
    _print_pipeline_result(result, store, corpora=corpus)


@app.command("report")
def write_report(
    store: StoreArgument,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="The HTML file to write. The default is STORE/report.html."),
    ] = None,
    gold: Annotated[
        str | None,
        Option(metavar="NAME", help="The gold standard of the papers' figures. By default, each paper's own."),
    ] = None,
    corpus: CorpusOption = None,
) -> None:
    """Write senses, classes, an explorer and the figures as HTML.

    Example: prepdb report study -o report.html
    """
    print_line(str(prepdb.open(store).report(output, gold=gold, corpus=corpus)))


def _print_pipeline_result(result: PipelineResult, store: Path, corpora: list[str] | None = None) -> None:
    """Print the named senses if there are any, and otherwise the classes. Only the report shows the studies."""
    tagging, classification = result.tagging, result.classification
    print()
    if tagging:
        print_senses(tagging, max_lines=6)
    if classification:
        print_classes(classification, max_lines=0 if tagging else 5)
    print()
    notes = [note for step in (tagging, classification) if step for note in step.notes] + result.skipped[:1]
    primary_result = tagging or classification
    log_verdict(primary_result.verdict if primary_result else "", notes)
    print_next_steps(store, primary_result, corpora=corpora, report_path=result.report)
