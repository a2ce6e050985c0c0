"""The commands for the user's labels of single occurrences."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import prepdb
from prepdb.cli.app import app
from prepdb.cli.filters import PrepositionsArgument
from prepdb.cli.options import CorpusOption, EncodingOption, StoreArgument
from prepdb.cli.printing import format_command, format_count, print_line
from prepdb.cli.tables import print_table

if TYPE_CHECKING:
    from prepdb.senses.labels.comparison import LabelComparison

_MAX_PRINTED_SENSES = 20  # A larger confusion matrix would not fit in a terminal.

labels_app = Typer(help="Sample, add and compare your own labels of single occurrences.", no_args_is_help=True)
app.add_typer(labels_app, name="labels")


@labels_app.command("add")
def add_labels(
    store: StoreArgument,
    name: Annotated[str, Argument(metavar="NAME", help="A new label set, or one to add to.")],
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="The sheets, with their column label filled in.")
    ] = None,
    column: Annotated[
        str | None, Option(metavar="KEY", help="Take the labels from this MISC key or extra column of the corpus.")
    ] = None,
    encoding: EncodingOption = "utf-8",
    corpus: CorpusOption = None,
) -> None:
    """Add labels from sheets or from the corpus's own files.

    Example: prepdb labels add study mine mit.xlsx
    """
    result = prepdb.open(store).add_labels(name, files, column=column, encoding=encoding, corpus=corpus)
    label_count = len(result.labels)
    label_frequencies = result.labels["label"].value_counts().sort("count", "label", descending=[True, False])
    print_line(
        f"Label set {name}: {format_count(label_count, 'label')}, "
        f"{result.added_count:,} new and {result.changed_count:,} changed."
    )
    print_line(f"  {', '.join(f'{label} {count:,}' for label, count in label_frequencies.rows())}")
    if unused_count := label_count - result.occurrence_count:
        print_line(f"  Not on a counted occurrence, so neither trained nor scored on: {unused_count:,}")
    if result.orphaned_count:
        print_line(f"  Kept for a sentence that is not in the corpus now: {result.orphaned_count:,}")
    if result.sampled_count:
        print_line(f"  From the sheets of random samples: {result.sampled_count:,}")
        command = format_command("frequencies", store, *result.sampled_prepositions, "--of", "sense", "--labels", name)
        print_line(f"Correct the shares: {command}")
    print_line(f"Train on it: {format_command('tag', store, '--labels', name)}")


@labels_app.command("sample")
def sample_for_labelling(
    store: StoreArgument,
    prepositions: PrepositionsArgument = None,
    *,
    sample: Annotated[
        int, Option(metavar="N", help="The number of occurrences to draw for each named preposition and group.")
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="The sheet to write: .xlsx, .csv or .tsv.")],
    by: Annotated[str | None, Option(metavar="KEY", help="Sample each group of this key, such as genre.")] = None,
    seed: Annotated[
        int | None, Option(metavar="S", help="The random seed. Without it, the rows of labelled samples are left out.")
    ] = None,
    corpus: CorpusOption = None,
) -> None:
    """Write a random sample to label, whose labels can correct the shares of senses.

    Example: prepdb labels sample study mit --sample 100 -o mit.xlsx
    """
    sheet = prepdb.open(store).sample_for_labelling(
        prepositions, sample=sample, by=by, seed=seed, output=output, corpus=corpus
    )
    print_line(f"Wrote sample {sheet['sample'][0]} to {output}: {format_count(len(sheet), 'row')} in random order.")
    print_line("Fill in the column label from the top. You can stop at any row, but skip none.")
    print_line(f"Then: {format_command('labels', 'add', store, 'NAME', output)}")


@labels_app.command("compare")
def compare_labels(
    store: StoreArgument,
    a: Annotated[str, Argument(metavar="A", help="The label set to use as the reference.")],
    b: Annotated[str, Argument(metavar="B", help="Another label set, or tag for the current tags.")],
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write the disagreements as a sheet to adjudicate.")
    ] = None,
    corpus: CorpusOption = None,
) -> None:
    """Measure the agreement of two label sets, or of a label set and the tags.

    Example: prepdb labels compare study anna ben -o disagreements.xlsx
    """
    result = prepdb.open(store).compare_labels(a, b, output=output, corpus=corpus)
    print_line(f"{a} and {b} agree on {result.agreement:.1%} of {format_count(result.count, 'word')}.")
    kappa, alpha = ("undefined" if math.isnan(value) else f"{value:.3f}" for value in (result.kappa, result.alpha))
    print_line(f"Cohen's kappa {kappa}, Krippendorff's alpha {alpha}")
    if result.unpaired_count:
        print_line(f"Left out, since only one side has a label: {format_count(result.unpaired_count, 'word')}")
    _print_sense_scores(result)
    _print_confusion_matrix(result)
    if output:
        print()
        print_line(f"Wrote {format_count(len(result.disagreements), 'disagreement')} to {output}.")
        command = format_command("labels", "add", store, result.reference, output)
        print_line(f"Fill in the column label, and add it to a set: {command}")


def _print_sense_scores(result: LabelComparison) -> None:
    print()
    print_line(f"Precision and recall of {result.candidate}, with {result.reference} as the reference:")
    table = result.senses.with_row_index("#", 1)
    print_table(table.rename(lambda name: name.removesuffix("_count")))


def _print_confusion_matrix(result: LabelComparison) -> None:
    """Print the matrix with the senses' numbers as its column headings. The rarest senses share the last column."""
    import polars as pl

    heading, *senses = result.confusion.columns
    counts = result.confusion.drop(heading).to_numpy()
    columns = {str(number): column for number, column in enumerate(counts.T[:_MAX_PRINTED_SENSES], 1)}
    if len(senses) > _MAX_PRINTED_SENSES:
        columns["other"] = counts[:, _MAX_PRINTED_SENSES:].sum(axis=1)
    cells = pl.DataFrame(columns).select(pl.all().cast(pl.String).replace("0", "."))
    print()
    print_line(
        f"Confusion matrix, with a row for each label of {result.reference} and a column for {result.candidate}:"
    )
    table = pl.DataFrame({"sense": senses}).with_row_index("#", 1).hstack(cells)
    print_table(table, right_aligned_columns=list(columns))
