"""The commands that add corpora to a store, subdivide or recount them, and remove data."""

from typing import Annotated

from typer import Argument, Option

import prepdb
from prepdb.cli.app import app
from prepdb.cli.ingest_summary import print_ingest_summary
from prepdb.cli.options import (
    AllowRepeatsOption,
    EncodingOption,
    LanguageOption,
    ParserOption,
    SchedulerOption,
    StoreArgument,
)
from prepdb.cli.printing import format_count, print_line


@app.command("ingest")
def ingest_corpus(
    store: StoreArgument,
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="Files, directories, archives or globs; - for standard input.")
    ],
    corpus: Annotated[
        str | None,
        Option(metavar="NAME", help="The corpus to add to. By default, it is named after the file or directory."),
    ] = None,
    encoding: EncodingOption = "utf-8",
    columns: Annotated[
        str | None, Option(help="Override the detected columns, as in id,form,lemma,_,xpos,feats,head,deprel.")
    ] = None,
    scheme: Annotated[
        str | None, Option(help="Override the detected scheme: ud, tiger-nested, tiger-flat, parzu, sud or stanford.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Fail on the first broken sentence.")] = False,
    scheduler: SchedulerOption = None,
    allow_repeats: AllowRepeatsOption = False,
    language: LanguageOption = None,
    parser: ParserOption = None,
) -> None:
    """Read CoNLL files, verticals or raw text into a corpus.

    Example: prepdb ingest study parsed/ --corpus web
    """
    result = prepdb.open(store).ingest(
        paths,
        corpus=corpus,
        encoding=encoding,
        columns=columns,
        scheme=scheme,
        strict=strict,
        scheduler=scheduler,
        allow_repeats=allow_repeats,
        language=language,
        parser=parser,
    )
    print_ingest_summary(result)


@app.command("subcorpus")
def define_subcorpus(
    store: StoreArgument,
    name: Annotated[str, Argument(metavar="NAME", help="The name of the subcorpus, which --corpus then accepts.")],
    condition: Annotated[
        str, Argument(metavar="CONDITION", help="An SQL condition on file, path, sent_id, document or metadata keys.")
    ],
    corpus: Annotated[
        str | None, Option(metavar="NAME", help="The corpus to select from, if the store has several.")
    ] = None,
) -> None:
    """Define a subcorpus by a condition on files or metadata.

    Example: prepdb subcorpus study old-fiction "genre = 'fiction' AND year < 1900"
    """
    token_count = prepdb.open(store).subcorpus(name, condition=condition, corpus=corpus)
    print_line(f"Subcorpus {name}: {format_count(token_count, 'token')}.")


@app.command("recount")
def recount_corpora(
    store: StoreArgument,
    corpus: Annotated[
        list[str] | None, Option(metavar="NAME", help="The corpus to recount. By default, every corpus.")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="Count all files of the corpus as this language.")
    ] = None,
) -> None:
    """Derive occurrences and counts again from the stored tokens.

    Example: prepdb recount study
    """
    recounted_corpora = prepdb.open(store).recount(corpus=corpus or None, language=language)
    print_line(f"Recounted: {', '.join(recounted_corpora) or 'nothing'}.")


@app.command("remove")
def remove_data(
    store: StoreArgument,
    corpus: Annotated[str | None, Option(metavar="NAME", help="Remove this corpus or subcorpus.")] = None,
    file: Annotated[
        list[str] | None, Option(metavar="NAME", help="Remove only this file of the corpus. Repeatable.")
    ] = None,
    features: Annotated[str | None, Option(metavar="NAME", help="Remove this saved feature set.")] = None,
    gold: Annotated[str | None, Option(metavar="NAME", help="Remove this gold standard and the scores on it.")] = None,
    study: Annotated[str | None, Option(metavar="NAME", help="Remove all runs of this study.")] = None,
    run: Annotated[list[int] | None, Option(metavar="N", help="Remove this run. Repeatable.")] = None,
    labels: Annotated[str | None, Option(metavar="NAME", help="Remove this label set and the scores on it.")] = None,
    vectors: Annotated[
        bool, Option("--vectors", help="Remove the encoder's vectors and the checkpoints of --all.")
    ] = False,
    metadata: Annotated[
        list[str] | None, Option(metavar="KEY", help="Remove this key of the added metadata. Repeatable.")
    ] = None,
    lexicon: Annotated[
        str | None, Option(metavar="CODE", help="Remove all lexicon entries that were added to this language.")
    ] = None,
) -> None:
    """Remove data from a store.

    Example: prepdb remove study --corpus web --file broken.conllu
    """
    prepdb.open(store).remove(
        corpus=corpus,
        files=file or None,
        features=features,
        gold=gold,
        study=study,
        runs=run or (),
        labels=labels,
        vectors=vectors,
        metadata=metadata or None,
        lexicon=lexicon,
    )
    print_line("Removed.")
