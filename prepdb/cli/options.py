"""The arguments and options that commands in several modules share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

# These are plain assignments because Typer does not resolve aliases that a `type` statement defines.
StoreArgument = Annotated[Path, Argument(metavar="STORE", help="The store's directory.", show_default=False)]
CorpusOption = Annotated[
    list[str] | None,
    Option("--corpus", metavar="NAME", help="The corpus or subcorpus to use. Repeat the option to pool several."),
]
SchedulerOption = Annotated[
    str | None, Option(metavar="ADDRESS", help="The address or scheduler file of a Dask cluster that does the work.")
]
EncodingOption = Annotated[str, Option(metavar="NAME", help="The character encoding of the input, such as latin-1.")]
AllowRepeatsOption = Annotated[
    bool, Option("--allow-repeats", help="Count a file that shares most of its text with another.")
]
LanguageOption = Annotated[
    str | None, Option(metavar="CODE", help="The language, such as de. By default, it is detected for each file.")
]
ParserOption = Annotated[
    str | None, Option(metavar="MODEL", help="Parse raw text with this spaCy pipeline, given by name or directory.")
]
ThresholdOption = Annotated[
    list[float] | None, Option(help="A membership threshold. Repeatable. By default, 0.05, 0.1, … 0.95.")
]
CbowOption = Annotated[bool, Option("--cbow", help="Also run NMF on CBOW vectors, which takes minutes.")]
