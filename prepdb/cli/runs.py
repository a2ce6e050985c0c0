"""The command group `runs`, which compares runs and stores clusterings that were made outside prepdb."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import prepdb
from prepdb.cli.app import app
from prepdb.cli.options import CorpusOption, EncodingOption, StoreArgument, ThresholdOption
from prepdb.cli.printing import print_line
from prepdb.cli.studies import print_study_result
from prepdb.cli.tables import print_table

runs_app = Typer(help="Add clusterings that were made elsewhere, and compare runs.", no_args_is_help=True)
app.add_typer(runs_app, name="runs")


@runs_app.command("compare")
def compare_runs(
    store: StoreArgument,
    a: Annotated[str, Argument(metavar="A", help="Run numbers (12 or 12-40), or a name such as nmf or nmf/window.")],
    b: Annotated[
        str, Argument(metavar="B", help="Other runs, or a baseline: frequency, frequency_tuned or one_cluster.")
    ],
    gold: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The gold standard. By default, the one that matches the clustered prepositions."),
    ] = None,
    measure: Annotated[
        str, Option(metavar="M", help="The measure to compare, such as fuzzy_v or ambiguity_tau.")
    ] = "bcubed_f",
    corpus: CorpusOption = None,
) -> None:
    """Test whether one run or approach beats another.

    k and the threshold are chosen on other prepositions than those scored.

    Example: prepdb runs compare study kmeans/preposition nmf --gold de-fine
    """
    comparisons = prepdb.open(store).compare_runs(a, b, gold=gold, measure=measure, corpus=corpus)
    print_line(f"A: {comparisons['a'][0]}")
    print_line(f"B: {comparisons['b'][0]}")
    print_table(comparisons.drop("a", "b", "verdict"))
    for gold_name, verdict in comparisons["gold", "verdict"].rows():
        print_line(f"{gold_name}: {verdict}")


@runs_app.command("add")
def add_clustering(
    store: StoreArgument,
    name: Annotated[str, Argument(metavar="NAME", help="The name of the run's method and study.")],
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="CSV, TSV, xlsx or Parquet with the columns preposition, cluster and optionally weight, "
            "or with a column of weights for each cluster, as R's write.csv saves a matrix.",
        ),
    ],
    gold: Annotated[
        list[str] | None, Option(metavar="NAME", help="Score against this gold standard; by default all that fit.")
    ] = None,
    measure: Annotated[
        list[str] | None, Option(metavar="NAME", help="Choose the threshold by this measure; by default bcubed_f.")
    ] = None,
    threshold: ThresholdOption = None,
    encoding: EncodingOption = "utf-8",
    corpus: CorpusOption = None,
) -> None:
    """Store a clustering that was made elsewhere as a run, and score it.

    Example: prepdb runs add study fanny memberships.csv
    """
    result = prepdb.open(store).add_clustering(
        name, file, gold=gold, measures=measure, thresholds=threshold, encoding=encoding, corpus=corpus
    )
    print_study_result(result, with_clusters=True)
