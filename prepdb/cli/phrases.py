"""The command that writes the table of phrases."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import prepdb
from prepdb.cli.app import app
from prepdb.cli.filters import PrepositionsArgument, SampleOption, SeedOption, add_filter_options
from prepdb.cli.options import CorpusOption, StoreArgument
from prepdb.cli.printing import format_count
from prepdb.cli.tables import print_table
from prepdb.common.logging import logger
from prepdb.query.filters import FilterArguments

_PRINTED_ROW_COUNT = 20


@app.command("phrases")
@add_filter_options
def export_phrases(
    store: StoreArgument,
    prepositions: PrepositionsArgument = None,
    *,
    filters: FilterArguments,
    sample: SampleOption = None,
    seed: SeedOption = 0,
    text: Annotated[bool, Option("--text", help="Add the sentence as the column text.")] = False,
    limit: Annotated[
        int | None,
        Option(
            "-n",
            "--limit",
            metavar="N",
            help=f"The number of rows, or 0 for all. Without -o, the default is {_PRINTED_ROW_COUNT}.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write .csv, .tsv, .xlsx, .parquet or .json.")
    ] = None,
    corpus: CorpusOption = None,
) -> None:
    """Write a row for each occurrence, with its syntax, sense and metadata.

    Example: prepdb phrases study ohne unter mit -o phrases.csv
    """
    options: dict[str, Any] = {**filters, "sample": sample, "seed": seed, "text": text, "corpus": corpus}
    db = prepdb.open(store)
    if output is not None:
        row_count = db.export_phrases(output, prepositions, limit=limit, **options)
        logger.info(f"Wrote {format_count(row_count, 'phrase')} to {output}.")
        return
    if not prepositions and not any(options.values()):
        options["corpus"] = _choose_printed_corpus(db)
    if limit is None and sample is None:
        limit = _PRINTED_ROW_COUNT
    phrases = db.get_phrases(prepositions, limit=limit, **options)
    print_table(phrases)
    if len(phrases) == limit:
        logger.info(f"Showing the first {format_count(len(phrases), 'phrase')}. Write all with -o FILE.")


def _choose_printed_corpus(db: prepdb.Database) -> str | None:
    """Return the first corpus if the store has several, so that the bare command derives the syntax of any store."""
    names = db.sql("FROM corpora")["corpus"].sort()
    if len(names) < 2:
        return None
    logger.info(f"These are the phrases of {names[0]}. Choose with --corpus: {', '.join(names)}.")
    return str(names[0])
