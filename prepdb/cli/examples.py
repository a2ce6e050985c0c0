"""The command that prints concordances."""

import shlex
import sys
from collections.abc import Iterable
from enum import StrEnum
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import prepdb
from prepdb.cli.app import app
from prepdb.cli.concordance import describe_highlighting, print_full_sentences, print_kwic_lines
from prepdb.cli.filters import PrepositionsArgument, SampleOption, SeedOption, add_filter_options
from prepdb.cli.options import CorpusOption, StoreArgument
from prepdb.cli.printing import format_count
from prepdb.cli.tables import OutputFormat, print_frames
from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger
from prepdb.query.filters import FilterArguments

if TYPE_CHECKING:
    import polars as pl

_NON_SPREADSHEET_SUFFIXES = (".parquet", ".json")
_SENTENCE_KEY = ("corpus", "file", "sentence")
_PAGE_ROWS = 50_000


class ExampleFormat(StrEnum):
    TEXT = "text"
    CONLLU = "conllu"
    CSV = "csv"
    JSON = "json"


@app.command("examples")
@add_filter_options
def show_examples(
    store: StoreArgument,
    prepositions: PrepositionsArgument = None,
    *,
    filters: FilterArguments,
    uncertain: Annotated[
        bool, Option("--uncertain", help="Show unlabelled occurrences, those with the least certain tag first.")
    ] = False,
    sample: SampleOption = None,
    seed: SeedOption = 0,
    sort: Annotated[str | None, Option(metavar="KEY", help="Sort by left, right, object or governor.")] = None,
    context: Annotated[
        int | None, Option(metavar="N", help="Show whole sentences, with N more sentences on each side.")
    ] = None,
    limit: Annotated[int, Option("-n", "--limit", metavar="N", help="The number of hits to show, or 0 for all.")] = 20,
    skip: Annotated[int, Option(metavar="N", help="Skip the first N hits.")] = 0,
    output_format: Annotated[
        ExampleFormat, Option("--format", case_sensitive=False, help="The format to print: text, conllu, csv or json.")
    ] = ExampleFormat.TEXT,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Write a sheet to label: .xlsx, .csv, .tsv or .parquet."),
    ] = None,
    corpus: CorpusOption = None,
) -> None:
    """Show the sentences that match a search, as a concordance.

    Example: prepdb examples study nach --noun Stunde
    """
    if output and output_format != ExampleFormat.TEXT:
        raise PrepdbError(
            f"--format {output_format} cannot be combined with -o, whose file extension selects the format. "
            "Leave out --format or -o."
        )
    db = prepdb.open(store)
    read_page = partial(
        db.examples,
        prepositions,
        sort=sort and sort.lower(),
        context=context,
        uncertain=uncertain,
        sample=sample,
        seed=seed,
        output=output,
        conllu=output_format == ExampleFormat.CONLLU,
        corpus=corpus,
        **filters,
    )
    is_unranked = (sample, filters["class_"], filters["sense"]) == (None, None, None)
    # Hits in text order are found through the index, so all of them can be printed a page at a time, in bounded memory.
    is_paged = limit == 0 and not (uncertain or sort or output) and is_unranked
    with db:
        first_page = read_page(limit=_PAGE_ROWS if is_paged else limit, skip=skip)
        hit_count = 0 if first_page.is_empty() else first_page["hits"][0]
        _log_hit_count(
            hit_count - skip if is_paged else len(first_page),
            hit_count,
            is_sample=bool(sample),
            is_highlighted=output_format == ExampleFormat.TEXT and not output,
        )
        if output:
            _log_written_file(store, output, row_count=len(first_page))
            return
        offsets = range(skip + _PAGE_ROWS, hit_count if is_paged else 0, _PAGE_ROWS)
        pages = chain([first_page], (read_page(limit=_PAGE_ROWS, skip=offset) for offset in offsets))
        _print_pages(pages, output_format, has_context=context is not None)


def _print_pages(pages: Iterable[pl.DataFrame], output_format: ExampleFormat, *, has_context: bool) -> None:
    if output_format == ExampleFormat.CONLLU:
        _print_conllu(pages)
    elif output_format != ExampleFormat.TEXT:
        print_frames((page.drop("object_span", "governor_span") for page in pages), OutputFormat(output_format.value))
    else:
        print_page = print_full_sentences if has_context else print_kwic_lines
        for page in pages:
            print_page(page)


def _print_conllu(pages: Iterable[pl.DataFrame]) -> None:
    """Print each sentence once, also if its hits are on two consecutive pages."""
    previous_key = None
    for page in pages:
        for *key, text in page.select(*_SENTENCE_KEY, "conllu").unique(_SENTENCE_KEY, maintain_order=True).iter_rows():
            if key != previous_key:
                sys.stdout.write(text)
            previous_key = key


def _log_hit_count(row_count: int, hit_count: int, *, is_sample: bool, is_highlighted: bool) -> None:
    if not hit_count:
        logger.info("No sentence fits.")
        return
    message = format_count(hit_count, "hit")
    if row_count != hit_count:
        message = f"{row_count:,} {'drawn at random from' if is_sample else 'of'} {message}"
    if is_highlighted:
        message = f"{message}, {describe_highlighting()}"
    logger.info(f"{message}.")


def _log_written_file(store: Path, path: Path, *, row_count: int) -> None:
    """Log that `path` was written and, if it is a spreadsheet, how to import its labels."""
    message = f"Wrote {format_count(row_count, 'occurrence')} to {path}."
    if path.suffix.lower() in _NON_SPREADSHEET_SUFFIXES:
        logger.info(message)
    else:
        logger.info(f"{message} Fill in its column label, then run:")
        logger.info(shlex.join(["prepdb", "labels", "add", str(store), "NAME", str(path)]))
