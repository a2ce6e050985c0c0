"""The commands that print frequency tables: frequencies and compare."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import prepdb
from prepdb.cli.app import app
from prepdb.cli.filters import PrepositionsArgument, add_filter_options
from prepdb.cli.options import CorpusOption, StoreArgument
from prepdb.cli.printing import format_count
from prepdb.cli.result_tables import FormatOption, LimitOption, present_result, print_cross_table
from prepdb.cli.tables import OutputFormat
from prepdb.common.logging import logger
from prepdb.query.filters import FilterArguments
from prepdb.query.table_kind import TableKind

if TYPE_CHECKING:
    import polars as pl

OfOption = Annotated[
    str | None,
    Option(
        "--of",
        metavar="VALUE",
        help="Count the shares of case, sense, a column of phrases, a relation or an SQL expression.",
    ),
]
TextsOption = Annotated[
    str | None,
    Option("--texts", metavar="UNIT", help="The independent unit: document, file, block, sentence or a metadata key."),
]
LabelsOption = Annotated[
    str | None, Option("--labels", metavar="NAME", help="Correct the shares of senses with this set's random sample.")
]
TableOrFigureOption = Annotated[
    Path | None,
    Option(
        "-o",
        "--output",
        metavar="FILE",
        help="Write a table (.xlsx, .csv, .tsv, .parquet, .json, .tex) or a figure (.pdf, .svg, .png, .html).",
    ),
]

_FEW_TEXTS = 10
_MIN_NOTED_TOTAL = 100


@app.command("frequencies")
@add_filter_options
def show_frequencies(
    store: StoreArgument,
    prepositions: PrepositionsArgument = None,
    by: Annotated[
        list[str] | None,
        Option(
            "--by",
            metavar="KEY",
            help="Group by file, subcorpus, a metadata key or anything that --of takes. Repeatable.",
        ),
    ] = None,
    of: OfOption = None,
    bin_width: Annotated[
        float | None, Option("--bin", metavar="WIDTH", help="Group the key's numbers or years: 10 gives decades.")
    ] = None,
    min_count: Annotated[int, Option(metavar="N", help="Leave out the groups with fewer occurrences.")] = 0,
    wide: Annotated[bool, Option("--wide", help="Print a cross-table, with a column for each value or group.")] = False,
    texts: TextsOption = None,
    labels: LabelsOption = None,
    *,
    filters: FilterArguments,
    limit: LimitOption = 60,
    output_format: FormatOption = OutputFormat.TABLE,
    output: TableOrFigureOption = None,
    corpus: CorpusOption = None,
) -> None:
    """Count any search per million, or the shares of its cases, senses or other values.

    Example: prepdb frequencies study wegen --of case --by file
    """
    # The printed cross-table shows the counts too, so it is built from the long table.
    prints_cross_table = wide and output is None and output_format == OutputFormat.TABLE
    table = prepdb.open(store).frequencies(
        prepositions=prepositions,
        by=by,
        of=of,
        bin=bin_width,
        min_count=min_count,
        wide=wide and not prints_cross_table,
        texts=texts,
        labels=labels,
        output=output,
        corpus=corpus,
        **filters,
    )
    kind = TableKind.for_frequencies(of)
    if table.is_empty():
        logger.info(f"No row has {min_count:,} occurrences. Lower --min-count." if min_count else "No occurrence fits.")
    if prints_cross_table and len(table):
        print_cross_table(table, kind, max_rows=limit)
    else:
        present_result(table, kind, output=output, output_format=output_format, max_rows=limit)
    if table.is_empty() or (wide and not prints_cross_table):
        return
    if kind is TableKind.SHARES and table["undecided"].sum():
        logger.info(_describe_undecided_occurrences(table, column=str(of)))
    if kind is TableKind.RATES and table["preposition"].n_unique() > 1 and "subcorpus" not in (by or ()):
        logger.info(f"In all: {format_count(int(table['count'].sum()), 'occurrence')}.")
    if not wide and "estimator" not in table.columns:
        _log_text_counts(table["texts"], table["total" if of else "tokens"], is_default_unit=texts is None)


@app.command("compare")
@add_filter_options
def compare_corpora(
    store: StoreArgument,
    corpus_a: Annotated[str, Argument(metavar="A", help="A corpus or subcorpus.")],
    corpus_b: Annotated[str, Argument(metavar="B", help="Another corpus or subcorpus, which may contain A.")],
    prepositions: PrepositionsArgument = None,
    of: OfOption = None,
    min_count: Annotated[int, Option(metavar="N", help="The minimum count of an item in A and B together.")] = 5,
    texts: TextsOption = None,
    labels: LabelsOption = None,
    *,
    filters: FilterArguments,
    limit: LimitOption = 25,
    output_format: FormatOption = OutputFormat.TABLE,
    output: TableOrFigureOption = None,
) -> None:
    """Show how two corpora differ in prepositions, senses, collocates or any search.

    Example: prepdb compare study parliament fiction über --of verbs-gov
    """
    table = prepdb.open(store).compare(
        corpus_a,
        corpus_b,
        prepositions=prepositions,
        of=of,
        min_count=min_count,
        texts=texts,
        labels=labels,
        output=output,
        **filters,
    )
    kind = TableKind.for_comparison(of)
    present_result(
        table, kind, output=output, output_format=output_format, max_rows=limit, side_names=(corpus_a, corpus_b)
    )
    if table.is_empty():
        return
    logger.info(
        f"A log ratio above 0 leans to {corpus_a}. The p by texts is corrected for {format_count(len(table), 'test')}; "
        "the intervals are not."
    )
    if kind is TableKind.SHARE_COMPARISON:
        undecided_a, undecided_b = table.unique("preposition").select("undecided_a", "undecided_b").sum().row(0)
        if undecided_a or undecided_b:
            logger.info(
                f"Undecided, and so left out: {undecided_a:,} uses in {corpus_a} and {undecided_b:,} in {corpus_b}."
            )
    if "tag_p" in table.columns:
        logger.info("The p of tags says whether the tags differ. Only the p by texts allows for the tagger's errors.")
    else:
        text_counts = table.select("texts_a", "texts_b").min_horizontal()
        totals = table.select("total_a", "total_b").min_horizontal()
        _log_text_counts(text_counts, totals, is_default_unit=texts is None)


def _describe_undecided_occurrences(shares: pl.DataFrame, *, column: str) -> str:
    if column.lower() not in ("case", "shown_case", "object_case"):
        return "Undecided uses are in no share, since they have no value."
    message = "Undecided uses are in no share, since their forms show no single case."
    if not shares["total"].sum():
        message += " Outside German, use --of object_case."
    return message


def _log_text_counts(text_counts: pl.Series, totals: pl.Series, *, is_default_unit: bool) -> None:
    """Log why intervals are missing or wide, if that is due to few texts rather than to small denominators `totals`."""
    max_text_count = max(text_counts)
    if 1 in text_counts:
        logger.info("A figure from a single text has no interval.")
    if is_default_unit and 1 < max_text_count < _FEW_TEXTS and max(totals) >= _MIN_NOTED_TOTAL:
        logger.info(
            f"The intervals allow for differences between only {max_text_count} texts, so they are wide. If these "
            "texts are all that you speak of, add --texts block."
        )
