"""The options that select occurrences, which all commands that search share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Argument, Option

PrepositionsArgument = Annotated[
    list[str] | None,
    Argument(
        metavar="[PREPOSITION]...",
        help="Prepositions, complex prepositions or pronominal adverbs. By default, all prepositions.",
        show_default=False,
    ),
]
SampleOption = Annotated[int | None, Option("--sample", metavar="N", help="Draw a random sample of N occurrences.")]
SeedOption = Annotated[int, Option("--seed", help="The random seed. The same seed draws the same sample.")]

# The metavariable and the help of the option for each of the FilterArguments.
_FILTER_OPTIONS = {
    "noun": ("LEMMA", "Keep the occurrences with this noun among their objects."),
    "object": ("LEMMA", "Keep those with this first object, of any word class."),
    "verb": ("LEMMA", "Keep those that this verb governs, such as 'sich freuen'."),
    "governor": ("LEMMA", "Keep those with this governor, of any word class."),
    "where": ("SQL", "Keep those that satisfy this condition on the columns of phrases or on metadata."),
    "relation": ("NAME", "Keep those with a feature in this relation or saved feature set."),
    "feature": ("LEMMA", "Keep those with this word in the relation of --relation."),
    "class_": ("N", "Keep those in this class of classify."),
    "sense": ("NAME", "Keep those that are tagged with this sense."),
    "run": ("N", "Take classes or senses from this run instead of the latest."),
}


def add_filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` an option for each filter, in place of its parameter `filters`, which receives their values."""

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        filters = {name: arguments.pop(name) for name in _FILTER_OPTIONS}
        command(filters=filters, **arguments)

    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        parameters += map(_create_filter_parameter, _FILTER_OPTIONS) if parameter.name == "filters" else [parameter]
    vars(run_command)["__signature__"] = inspect.Signature(parameters)
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command


def _create_filter_parameter(name: str) -> inspect.Parameter:
    metavar, help_text = _FILTER_OPTIONS[name]
    option = Option(f"--{name.removesuffix('_')}", metavar=metavar, help=help_text)
    annotation = Annotated[int | None, option] if name == "run" else Annotated[str | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
