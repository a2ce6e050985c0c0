"""The commands that query or export a store: sql, features and export."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

import prepdb
from prepdb.cli.app import app
from prepdb.cli.options import CorpusOption, StoreArgument
from prepdb.cli.printing import print_line
from prepdb.cli.tables import TEXT_TABLE_SUFFIX, OutputFormat, print_frames, write_text_table
from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger

_STANDARD_INPUT = "-"
_STANDARD_OUTPUT_PATHS = ("-", "/dev/stdout")


class _QueryCommand(TyperCommand):
    """A command whose query may start with an SQL comment, which would otherwise be parsed as an option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # A comment that a statement follows ends in a line break. With a leading space, it is a positional argument.
        arguments = [f" {argument}" if re.match(r"--.*\n", argument) else argument for argument in args]
        return super().parse_args(ctx, arguments)


@app.command("sql", cls=_QueryCommand)
def run_query(
    store: StoreArgument,
    query: Annotated[
        str, Argument(metavar="QUERY", help="The SQL text, a file that contains it, or - for standard input.")
    ] = _STANDARD_INPUT,
    output_format: Annotated[
        OutputFormat | None,
        Option(
            "--format",
            case_sensitive=False,
            help="table, csv, tsv, xlsx, json or parquet. By default, it follows the extension of -o.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write the result to this file.")
    ] = None,
    write: Annotated[bool, Option("--write", help="Allow statements that change the store or a file.")] = False,
) -> None:
    """Run an SQL query on a store.

    Example: prepdb sql study "FROM ppmi WHERE preposition = 'nach' ORDER BY count DESC LIMIT 10"
    """
    from prepdb.io.writers import TABLE_WRITERS

    file_writers = TABLE_WRITERS.with_writers({TEXT_TABLE_SUFFIX: write_text_table})
    if output_format is None:
        suffix = file_writers.get_suffix(output) if output and output.suffix else TEXT_TABLE_SUFFIX
        output_format = OutputFormat.from_suffix(suffix)
    frames = prepdb.open(store).stream(_read_query(query), write=write, printable=output_format != OutputFormat.PARQUET)
    if output is None or str(output) in _STANDARD_OUTPUT_PATHS:
        print_frames(frames, output_format)
    else:
        file_writers.write_file(frames, output, suffix=output_format.suffix)


@app.command("features")
def write_features(
    store: StoreArgument,
    feature_sets: Annotated[
        list[str],
        Argument(metavar="SET...", help="The feature sets: relations, cbow, window-N[-left|-right] or saved sets."),
    ],
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Write .xlsx, .csv, .tsv, .parquet, .npz or .txt. By default, CSV is printed.",
        ),
    ] = None,
    weighting: Annotated[str, Option(help="The weighting, such as ppmi, counts, relative, sqrt or log-dice.")] = "ppmi",
    top: Annotated[int | None, Option(metavar="N", help="Keep the N features that most prepositions share.")] = None,
    min_count: Annotated[int, Option(metavar="N", help="The minimum count of a cell.")] = 1,
    min_feature_count: Annotated[
        int, Option(metavar="N", help="The minimum total count of a feature in the chosen rows.")
    ] = 1,
    min_frequency: Annotated[int, Option(metavar="N", help="The minimum frequency of a preposition.")] = 1,
    prepositions: Annotated[
        str | None, Option(metavar="A,B,…", help="The prepositions that are the rows. By default, all.")
    ] = None,
    units: Annotated[bool, Option("--units", help="Give complex prepositions rows of their own.")] = False,
    wide: Annotated[
        bool, Option("--wide", help="Write a column for each feature, instead of a row for each cell.")
    ] = False,
    define: Annotated[
        str | None, Option(metavar="QUERY", help="Save this query, or the query in this file, as the feature set SET.")
    ] = None,
    corpus: CorpusOption = None,
) -> None:
    """Write a feature matrix, or define a feature set.

    Example: prepdb features study nouns-dep --weighting ppmi --top 10000 -o nouns.npz
    """
    from prepdb.features.output import validate_matrix_path

    db = prepdb.open(store)
    if output:
        validate_matrix_path(output)
    if define is not None:
        db.define_features("+".join(feature_sets), query=_read_query(define))
        logger.info(f"Saved the feature set {feature_sets[0]}.")
        if not output:
            return
    matrix = db.features(
        feature_sets,
        weighting=weighting,
        top=top,
        min_count=min_count,
        min_feature_count=min_feature_count,
        min_frequency=min_frequency,
        prepositions=prepositions,
        units=units,
        corpus=corpus,
    )
    if output:
        matrix.save(output, wide=wide)
        logger.info(f"Wrote {matrix.shape[0]:,} prepositions × {matrix.shape[1]:,} features to {output}.")
    else:
        print_frames([matrix.to_polars(wide=wide)], OutputFormat.CSV)


@app.command("export")
def export_store(
    store: StoreArgument,
    output: Annotated[
        Path,
        Option("-o", "--output", metavar="PATH", help="The output directory, a workbook, or a file for one table."),
    ],
    table: Annotated[
        list[str] | None, Option(metavar="NAME", help="Write only this table or view. Repeatable.")
    ] = None,
    run: Annotated[
        int | None, Option(metavar="N", help="Write only the results of this run, even if it is stale.")
    ] = None,
    conllu: Annotated[bool, Option("--conllu", help="Write the corpus as CoNLL-U instead.")] = False,
    occurrences: Annotated[
        bool, Option("--occurrences", help="Also write each occurrence, with its sense and labels.")
    ] = False,
    output_format: Annotated[
        str | None, Option("--format", help="The format of the files in a directory: parquet, csv, tsv, xlsx or json.")
    ] = None,
    corpus: CorpusOption = None,
) -> None:
    """Write the result tables, or a corpus as CoNLL-U.

    Example: prepdb export study -o results/
    """
    written_paths = prepdb.open(store).export(
        output, tables=table, run=run, conllu=conllu, occurrences=occurrences, format=output_format, corpus=corpus
    )
    for path in written_paths:
        print_line(str(path))


def _read_query(argument: str) -> str:
    """Return the SQL that `argument` supplies: standard input for "-", the content of a file, or `argument` itself."""
    # os.path.isfile accepts a query that is too long to be a path. A missing .sql file is an error, not a query.
    is_path = os.path.isfile(argument) or (argument.endswith(".sql") and " " not in argument)  # noqa: PTH113
    try:
        if argument == _STANDARD_INPUT:
            if sys.stdin.isatty():
                logger.info("Type a query, then Ctrl-D.")
            return sys.stdin.buffer.read().decode("utf-8-sig")
        return Path(argument).read_text("utf-8-sig") if is_path else argument
    except UnicodeError:
        source = "standard input" if argument == _STANDARD_INPUT else argument
        raise PrepdbError(f"The query in {source} is not UTF-8. Save it as UTF-8.") from None
