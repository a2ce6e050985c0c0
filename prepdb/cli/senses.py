"""The commands that assign senses to occurrences, and that name classes."""

from typing import Annotated

from typer import Argument, Option

import prepdb
from prepdb.cli.app import app
from prepdb.cli.figures import FigureFormatOption, FigureNameOption, FigurePathOption, FigureRequest
from prepdb.cli.options import CorpusOption, SchedulerOption, StoreArgument
from prepdb.cli.printing import print_line
from prepdb.cli.summary import log_verdict, print_classes, print_next_steps, print_paragraph, print_senses

ModelOption = Annotated[
    str | None, Option(metavar="MODEL", help="Use another encoder, given by its Hugging Face name or directory.")
]
AllOption = Annotated[
    bool, Option("--all", help="Encode every occurrence. Repeat an interrupted command to resume it.")
]
GoldOption = Annotated[list[str] | None, Option(metavar="NAME", help="Score against this gold standard alone.")]


@app.command("tag")
def tag_occurrences(
    store: StoreArgument,
    prepositions: Annotated[
        list[str] | None,
        Argument(metavar="[PREPOSITION...]", help="Tag only these prepositions, completely unless --sample is given."),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Tag N occurrences of each preposition, in each group of --by.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="KEY", help="Sample each group of this metadata key, file, subcorpus or expression.")
    ] = None,
    bin_width: Annotated[
        float | None, Option("--bin", metavar="WIDTH", help="Group the key's numbers or years: 10 gives decades.")
    ] = None,
    labels: Annotated[str | None, Option(metavar="NAME", help="Retrain on this label set.")] = None,
    model: ModelOption = None,
    encode_all: AllOption = False,
    gold: GoldOption = None,
    scheduler: SchedulerOption = None,
    output: FigurePathOption = None,
    figure: FigureNameOption = None,
    figure_format: FigureFormatOption = "pdf",
    corpus: CorpusOption = None,
) -> None:
    """Give each occurrence a named sense, such as Time or Goal.

    Example: prepdb tag study über --sample 200 --by genre
    """
    figure_request = FigureRequest(output, figure, figure_format)
    result = prepdb.open(store).tag(
        prepositions=",".join(prepositions) if prepositions else None,
        sample=sample,
        by=by,
        bin=bin_width,
        labels=labels,
        model=model,
        all=encode_all,
        gold=gold,
        scheduler=scheduler,
        corpus=corpus,
    )
    print_senses(result, max_lines=10)
    print()
    if result.retraining:
        print_paragraph(result.retraining.describe_outcome())
    log_verdict(result.verdict, result.notes)
    print_next_steps(store, result, corpora=corpus)
    figure_request.save_figures(result)


@app.command("classify")
def classify_prepositions(
    store: StoreArgument,
    prepositions: Annotated[
        str | None, Option(metavar="A,B,…", help="The prepositions to classify. By default, the frequent ones.")
    ] = None,
    encoder: Annotated[bool, Option("--encoder", help="Cluster contextual vectors instead of counts alone.")] = False,
    model: ModelOption = None,
    encode_all: AllOption = False,
    gold: GoldOption = None,
    seed: Annotated[int, Option(help="The random seed. The same seed gives the same tables.")] = 0,
    scheduler: SchedulerOption = None,
    output: FigurePathOption = None,
    figure: FigureNameOption = None,
    figure_format: FigureFormatOption = "pdf",
    corpus: CorpusOption = None,
) -> None:
    """Find each preposition's senses and the classes that they form. Needs no labels.

    Example: prepdb classify study
    """
    figure_request = FigureRequest(output, figure, figure_format)
    result = prepdb.open(store).classify(
        prepositions=prepositions,
        gold=gold,
        seed=seed,
        encoder=encoder,
        model=model,
        all=encode_all,
        scheduler=scheduler,
        corpus=corpus,
    )
    print_classes(result, max_lines=8)
    print()
    log_verdict(result.verdict, result.notes)
    print_next_steps(store, result, corpora=corpus)
    figure_request.save_figures(result)


@app.command("name")
def name_class(
    store: StoreArgument,
    class_: Annotated[str, Argument(metavar="CLASS", help="The number or current name of the class.")],
    name: Annotated[str, Argument(metavar="NAME", help="The new name. An empty string removes the name.")],
    run: Annotated[
        int | None, Option(metavar="N", help="The run that found the class. By default, the latest.")
    ] = None,
) -> None:
    """Name a class of classify. Later runs that find the same class keep the name.

    Example: prepdb name study 3 time
    """
    prepdb.open(store).name_class(class_, name, run=run)
    print_line(f"Class {class_} is now {name or 'unnamed'}.")
