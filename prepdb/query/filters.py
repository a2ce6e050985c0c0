"""The filters that every search accepts."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import TypedDict


class FilterArguments(TypedDict, total=False):
    """The keyword arguments that all searching methods share.

    Attributes:
        noun: Keep occurrences with this noun among their objects.
        object: Keep occurrences with this first object, of any word class.
        verb: Keep occurrences that this verb governs, such as `sich freuen`.
        governor: Keep occurrences with this governor, of any word class.
        where: An SQL condition on the columns of `phrases` and on metadata keys.
        relation: Keep occurrences that have a feature in this relation, window or saved feature set.
        feature: The feature that they must have in `relation`.
        class_: Keep occurrences in this class of `classify`, by number or name.
        sense: Keep occurrences with this sense of `tag`.
        run: The run that classes or senses refer to. By default, the latest.
    """

    noun: str | None
    object: str | None
    verb: str | None
    governor: str | None
    where: str | None
    relation: str | None
    feature: str | None
    class_: int | str | None
    sense: str | None
    run: int | None


@dataclass(frozen=True, kw_only=True)
class OccurrenceFilter:
    """The `FilterArguments` of a search, as the user typed them. A field that is None imposes no condition.

    Attributes:
        prepositions: Prepositions, units or pronominal adverbs. A string is split at its commas.
    """

    prepositions: str | Iterable[str] | None = None
    noun: str | None = None
    object: str | None = None
    verb: str | None = None
    governor: str | None = None
    relation: str | None = None
    feature: str | None = None
    where: str | None = None
    class_: int | str | None = None
    sense: str | None = None
    run: int | None = None

    def list_conditions(self) -> list[tuple[str, int | str]]:
        """Return the name and value of each field that is set, except `prepositions`."""
        items = ((field.name, getattr(self, field.name)) for field in fields(self) if field.name != "prepositions")
        return [(name, value) for name, value in items if value is not None]


def document_filters[F: Callable[..., object]](method: F) -> F:
    """Replace `**filters` by the `FilterArguments` in the signature and the docstring that `help(method)` shows."""
    signature = inspect.signature(method)
    filter_parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in FilterArguments.__annotations__.items()
    ]
    *own_parameters, _ = signature.parameters.values()
    vars(method)["__signature__"] = signature.replace(parameters=[*own_parameters, *filter_parameters])
    descriptions = textwrap.dedent((FilterArguments.__doc__ or "").partition("Attributes:")[2]).strip()
    method.__doc__ = re.sub(
        r"(?m)^( *)\*\*filters:.*", lambda line: textwrap.indent(descriptions, line[1]), method.__doc__ or ""
    )
    return method
