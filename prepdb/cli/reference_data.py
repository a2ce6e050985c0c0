"""The commands that add the user's reference data to a store: metadata, a lexicon or a gold standard."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import prepdb
from prepdb.cli.app import app
from prepdb.cli.options import EncodingOption, StoreArgument
from prepdb.cli.printing import format_count, print_line
from prepdb.cli.tables import print_table

metadata_app = Typer(help="Add metadata from tables that describe files or documents.", no_args_is_help=True)
lexicon_app = Typer(help="Add your own spellings and complex prepositions.", no_args_is_help=True)
gold_app = Typer(help="Add gold standards, against which runs are scored.", no_args_is_help=True)
app.add_typer(metadata_app, name="metadata")
app.add_typer(lexicon_app, name="lexicon")
app.add_typer(gold_app, name="gold")


@metadata_app.command("add")
def add_metadata(
    store: StoreArgument,
    paths: Annotated[
        list[str], Argument(metavar="FILE...", help="Tables in CSV, TSV or xlsx, or a directory or archive of them.")
    ],
    corpus: Annotated[str | None, Option(metavar="NAME", help="The corpus that the tables describe.")] = None,
    file_column: Annotated[str | None, Option(metavar="NAME", help="The column that names the file.")] = None,
    document_column: Annotated[str | None, Option(metavar="NAME", help="The column with the document's id.")] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Join a table to the files or documents that it names.

    Example: prepdb metadata add study speakers.tsv
    """
    result = prepdb.open(store).add_metadata(
        paths, corpus=corpus, file_column=file_column, document_column=document_column, encoding=encoding
    )
    unit = "document" if result.document_column else "file"
    join_columns = " and ".join(filter(None, [result.file_column, result.document_column]))
    described_units = format_count(result.described_count, unit)
    print_line(f"Corpus {result.corpus}: described {described_units}, joined by {join_columns}.")
    print_line(f"  Keys: {', '.join(result.keys)}")
    if result.undescribed_count:
        print_line(f"  Not in the table: {format_count(result.undescribed_count, unit)}")
    if result.unmatched_row_count:
        unmatched_rows = format_count(result.unmatched_row_count, "row")
        print_line(f"  Not in the corpus, so left out: {unmatched_rows}. The first: {result.first_unmatched_row}")


@lexicon_app.command("add")
def add_lexicon(
    store: StoreArgument,
    file: Annotated[
        Path, Argument(metavar="FILE", help="On each line, a unit, or a spelling and what it counts as: bey,bei")
    ],
    language: Annotated[
        str | None, Option(metavar="CODE", help="The language of the entries, if the store has several.")
    ] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Add spellings and units to a language, and recount.

    Example: prepdb lexicon add study my-units.txt
    """
    print_table(prepdb.open(store).add_lexicon(file, language=language, encoding=encoding))


@gold_app.command("add")
def add_gold_standard(
    store: StoreArgument,
    name: Annotated[str, Argument(metavar="NAME", help="The name of the gold standard, which --gold then accepts.")],
    file: Annotated[Path, Argument(metavar="FILE", help="Rows of preposition, class and, optionally, token count.")],
    encoding: EncodingOption = "utf-8",
) -> None:
    """Add a gold standard from a CSV, TSV or xlsx file.

    Example: prepdb gold add study my-classes classes.csv
    """
    pairs = prepdb.open(store).add_gold(name, file, encoding=encoding)
    prepositions = format_count(pairs["preposition"].n_unique(), "preposition")
    classes = format_count(pairs["class"].n_unique(), "class", "classes")
    print_line(f"Gold standard {name}: {prepositions} in {classes}, {format_count(len(pairs), 'pair')}.")
    print_line("To score existing runs on it, repeat their command; they are not fitted again.")
