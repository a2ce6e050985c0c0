"""The commands that describe a preposition by its collocates."""

from typing import Annotated

from typer import Argument, Option

import prepdb
from prepdb.cli.app import app
from prepdb.cli.options import CorpusOption, StoreArgument
from prepdb.cli.result_tables import FormatOption, OutputOption, present_result
from prepdb.cli.tables import OutputFormat
from prepdb.query.table_kind import TableKind

PrepositionArgument = Annotated[
    str, Argument(metavar="PREPOSITION", help="A preposition or complex preposition.", show_default=False)
]

_DEFAULT_SKETCH_ROWS = 10


@app.command("sketch")
def show_sketch(
    store: StoreArgument,
    preposition: PrepositionArgument,
    other: Annotated[str | None, Argument(metavar="[OTHER]", help="A second preposition, to compare with.")] = None,
    by: Annotated[
        str | None, Option("--by", metavar="sense", help="Print a separate sketch for each tagged sense.")
    ] = None,
    min_count: Annotated[
        int | None,
        Option(metavar="N", help="The minimum count of a collocate. The default is 2, or 5 with two prepositions."),
    ] = None,
    limit: Annotated[
        int | None,
        Option(
            "-n",
            "--limit",
            metavar="N",
            help="The number of collocates in each list, or 0 for all. By default, up to 10.",
        ),
    ] = None,
    texts: Annotated[
        str | None,
        Option(metavar="UNIT", help="The independent unit: document, file, block, sentence or a metadata key."),
    ] = None,
    output_format: FormatOption = OutputFormat.TABLE,
    output: OutputOption = None,
    corpus: CorpusOption = None,
) -> None:
    """Show a preposition's strongest collocates in every relation, or how two differ.

    Example: prepdb sketch study vor hinter
    """
    from prepdb.cli.sketches import log_examples_command, print_sketch

    table = prepdb.open(store).get_sketch(
        preposition,
        other,
        by=by,
        limit=_DEFAULT_SKETCH_ROWS if limit is None else limit or None,
        min_count=min_count,
        texts=texts,
        output=output,
        corpus=corpus,
    )
    if output or output_format != OutputFormat.TABLE:
        present_result(table, TableKind.COLLOCATES, output=output, output_format=output_format)
    elif len(table):
        print_sketch(table, fit_height=limit is None)
        row = table.row(0, named=True)
        row_preposition = row["preposition"] if other is None else row["favours"] or row["preposition_a"]
        log_examples_command(store, corpus, row_preposition, row["relation"], row["feature"], row.get("sense"))


@app.command("similar")
def show_similar(
    store: StoreArgument,
    preposition: PrepositionArgument,
    features: Annotated[
        str,
        Option(metavar="SETS", help="The features to compare: relations, window-N, cbow or saved sets, joined by +."),
    ] = "nouns-dep",
    min_count: Annotated[int, Option(metavar="N", help="The minimum frequency of a neighbour.")] = 10,
    units: Annotated[bool, Option("--units", help="Let complex prepositions be neighbours.")] = False,
    limit: Annotated[int, Option("-n", "--limit", metavar="N", help="The number of neighbours, or 0 for all.")] = 10,
    output_format: FormatOption = OutputFormat.TABLE,
    output: OutputOption = None,
    corpus: CorpusOption = None,
) -> None:
    """Show the nearest prepositions, and the features that they share.

    Example: prepdb similar study trotz --features nouns-dep+verbs-gov
    """
    from prepdb.cli.sketches import log_examples_command, print_neighbours

    table = prepdb.open(store).find_similar(
        preposition, features, limit=limit or None, min_count=min_count, units=units, output=output, corpus=corpus
    )
    if output or output_format != OutputFormat.TABLE:
        present_result(table, TableKind.COLLOCATES, output=output, output_format=output_format)
    elif len(table):
        print_neighbours(table)
        if row := next((row for row in table.iter_rows(named=True) if row["features"]), None):
            log_examples_command(store, corpus, row["neighbour"], row["relations"][0], row["features"][0])


@app.command("government")
def show_government(
    store: StoreArgument,
    word: Annotated[str | None, Argument(metavar="[WORD]", help="A verb, noun, adjective or preposition.")] = None,
    word_class: Annotated[
        str | None, Option(metavar="CLASS", help="The word class of the governors: verb, noun or adjective.")
    ] = None,
    min_count: Annotated[int, Option(metavar="N", help="The minimum count of a pair of governor and preposition.")] = 3,
    limit: Annotated[int, Option("-n", "--limit", metavar="N", help="The number of pairs, or 0 for all.")] = 20,
    output_format: FormatOption = OutputFormat.TABLE,
    output: OutputOption = None,
    corpus: CorpusOption = None,
) -> None:
    """Show the prepositions that a word governs, or the governors of a preposition.

    Example: prepdb government study auf --word-class verb
    """
    table = prepdb.open(store).government(
        word=word, word_class=word_class, min_count=min_count, limit=limit or None, output=output, corpus=corpus
    )
    present_result(table, TableKind.GOVERNMENT, output=output, output_format=output_format)
