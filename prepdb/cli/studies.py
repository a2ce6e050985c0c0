"""The commands that cluster prepositions and score the result."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import prepdb
from prepdb.cli.app import app
from prepdb.cli.figures import FigureFormatOption, FigureNameOption, FigurePathOption, FigureRequest
from prepdb.cli.options import CbowOption, CorpusOption, StoreArgument, ThresholdOption
from prepdb.cli.printing import print_line
from prepdb.cli.tables import print_table
from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.logging import logger

if TYPE_CHECKING:
    import polars as pl

    from prepdb.studies.result import StudyResult

# These columns of `headlines` are equal in all rows of one gold standard and measure.
_SHARED_BASELINE_LABELS = {"frequency": "frequency alone", "frequency_tuned": "tuned", "one_cluster": "one cluster"}

GoldOption = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="Cluster this gold standard's prepositions and score against it alone."),
]
PluginOption = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="Run this Python file first, so that it can register methods."),
]


@app.command("cluster")
def cluster_prepositions(
    store: StoreArgument,
    method: Annotated[
        str, Option(help="The method: nmf, lsc, cmeans, kmeans, som, minisom or one from a plugin.")
    ] = "nmf",
    features: Annotated[str, Option(help="The feature set. Join several with +.")] = "nouns-dep",
    k: Annotated[
        str | None, Option("-k", "--k", help="The number of clusters, such as 17, 5-40, 2-n or 5,10,20.")
    ] = None,
    weighting: Annotated[str | None, Option(help="The weighting. The default is ppmi, or relative for maps.")] = None,
    top: Annotated[int, Option(help="The number of features to keep, or 0 for all.")] = 10_000,
    grid: Annotated[
        str | None, Option(help="The grid of a map, such as 8x2. By default, every grid with k units.")
    ] = None,
    seed: Annotated[int | None, Option(help="The random seed. The default is 0.")] = None,
    softening: Annotated[
        str | None, Option(help="How to soften hard clusters: hard, centroid, preposition or probability.")
    ] = None,
    threshold: ThresholdOption = None,
    fuzzifier: Annotated[
        float | None, Option("-m", help="The fuzzifier of cmeans. By default, it is computed from the data.")
    ] = None,
    option_assignments: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Set an option of the method. Repeatable.")
    ] = None,
    gold: GoldOption = None,
    rows_from: Annotated[
        str | None,
        Option(metavar="NAME", help="The source of the prepositions to cluster: a gold standard, frequency or units."),
    ] = None,
    prepositions: Annotated[str | None, Option(metavar="A,B,…", help="The prepositions to cluster.")] = None,
    repeats: Annotated[
        int, Option(help="The number of refits, with other seeds and bootstrap samples, for each range.")
    ] = 0,
    plugins: PluginOption = None,
    output: FigurePathOption = None,
    figure: FigureNameOption = None,
    figure_format: FigureFormatOption = "pdf",
    corpus: CorpusOption = None,
) -> None:
    """Cluster with one method, and store and score the runs.

    Example: prepdb cluster study --method nmf --features nouns-dep -k 5-40
    """
    figure_request = FigureRequest(output, figure, figure_format)
    _load_plugins(plugins or [])
    method_options: dict[str, Any] = {"m": fuzzifier} | _parse_method_options(method, option_assignments or [])
    result = prepdb.open(store).cluster(
        method=method,
        features=features,
        k=k,
        weighting=weighting,
        top=top,
        grid=grid,
        seed=seed,
        softening=softening,
        thresholds=threshold,
        gold=gold,
        rows_from=rows_from,
        prepositions=prepositions,
        repeats=repeats,
        corpus=corpus,
        **method_options,
    )
    print_study_result(result, with_clusters=True)
    figure_request.save_figures(result)


@app.command("study")
def run_study(
    store: StoreArgument,
    name: Annotated[str, Argument(metavar="STUDY", help="polysemy (2013), classification (2016) or a TOML file.")],
    gold: GoldOption = None,
    cbow: CbowOption = False,
    plugins: PluginOption = None,
    output: FigurePathOption = None,
    figure: FigureNameOption = None,
    figure_format: FigureFormatOption = "pdf",
    corpus: CorpusOption = None,
) -> None:
    """Run or resume the study of one of the two papers, or a study of your own.

    Example: prepdb study study classification
    """
    figure_request = FigureRequest(output, figure, figure_format)
    _load_plugins(plugins or [])
    result = prepdb.open(store).study(name, gold=gold, cbow=cbow, corpus=corpus)
    print_study_result(result)
    figure_request.save_figures(result)


def _load_plugins(paths: list[Path]) -> None:
    from prepdb.clustering.registry import load_plugin

    for path in paths:
        load_plugin(path)


def _parse_method_options(method_names: str, assignments: list[str]) -> dict[str, Any]:
    """Parse the NAME=VALUE `assignments` of --set. A value that is not valid in TOML is a string."""
    from prepdb.clustering.registry import METHODS
    from prepdb.studies.config_schema import list_option_names
    from prepdb.studies.method_arguments import resolve_methods

    methods = [*METHODS.values(), *(method for _, method in resolve_methods(method_names))]
    option_names = [name for method in methods for name in list_option_names(method)]
    options = {}
    for assignment in assignments:
        name, _, text = (component.strip() for component in assignment.partition("="))
        if not text:
            raise PrepdbError(f"--set takes NAME=VALUE, such as m=1.2, not {assignment}.")
        validate_choice("option of a method", name, option_names)
        try:
            options[name] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            options[name] = text
    return options


def print_study_result(result: StudyResult, *, with_clusters: bool = False) -> None:
    from prepdb.studies.result import describe_study_runs

    if with_clusters and result.clusters is not None:
        print_table(result.clusters.select(column for column in result.clusters if column.count() or not len(column)))
        print()
    _print_best_scores(result.headlines)
    for note in result.notes:
        logger.info(note)
    logger.info(f"{describe_study_runs(result)} Query them in runs, scores and headlines.")


def _print_best_scores(best_scores: pl.DataFrame) -> None:
    """Print a table for each gold standard and measure in `best_scores`, which are rows of the view `headlines`."""
    for scores in best_scores.partition_by("gold", "measure", maintain_order=True):
        print_line(_format_score_heading(scores))
        print_table(_format_score_table(scores))
        print()
    if best_scores["tuned"].any():
        logger.info(
            "tuned: k and t were chosen on the gold standard. held out: chosen on other prepositions than those scored."
        )


def _format_score_heading(scores: pl.DataFrame) -> str:
    first_row = scores.row(0, named=True)
    heading = f"{first_row['measure']} on {first_row['gold']}"
    if scores["supervised"].any():
        heading += ", not unsupervised"
    baselines = [
        f"{label} {first_row[column]:.2f}"
        for column, label in _SHARED_BASELINE_LABELS.items()
        if first_row[column] is not None
    ]
    if baselines:
        heading += f" (baselines: {', '.join(baselines)})"
    return heading


def _format_score_table(scores: pl.DataFrame) -> pl.DataFrame:
    """Return the columns of `scores` to print. A column without any value is omitted."""
    import polars as pl

    varying_settings = [name for name in ("weighting", "seed") if scores[name].n_unique() > 1]
    intervals = [
        (_format_decimals(f"{source}_low") + "–" + _format_decimals(f"{source}_high")).alias(source)
        for source in ("seeds", "samples")
    ]
    table = scores.select(
        "run",
        pl.concat_str("method", pl.col("softening").replace("membership", None), separator="/", ignore_nulls=True),
        "features",
        *varying_settings,
        pl.coalesce("grid", pl.col("k").cast(pl.String)).alias("k"),
        _format_decimals("threshold").alias("t"),
        _format_decimals("value").alias("tuned" if scores["tuned"].any() else "score"),
        _format_decimals("cross_validated").alias("held out"),
        _format_decimals("partial_tau").alias("partial"),
        _format_decimals("shuffled"),
        _format_decimals("p_value", digits=3).alias("p"),
        _format_decimals("random_hard").alias("random"),
        _format_decimals("random_soft").alias("soft random"),
        *intervals,
    )
    return table.select(column.fill_null("") if column.has_nulls() else column for column in table if column.count())


def _format_decimals(column: str, digits: int = 2) -> pl.Expr:
    import polars as pl

    return pl.col(column).map_elements(lambda value: f"{value:.{digits}f}", pl.String)
