"""Exceptions whose messages are written for users, and helpers that build those messages."""

import difflib
from collections.abc import Iterable

_MAX_LISTED_CHOICES = 12
_CONTROL_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))} | {9: "\\t", 10: "\\n"}


def escape_control_characters(text: str) -> str:
    """Return `text` with its control characters escaped, so that corpus text cannot control the terminal."""
    return text.translate(_CONTROL_ESCAPES)


class PrepdbError(Exception):
    """An error that the user can fix. The message names the cause and the remedy."""

    def __str__(self) -> str:
        return "\n".join(map(escape_control_characters, super().__str__().split("\n")))


class InsufficientDataError(PrepdbError):
    """The corpus has too few prepositions for the requested analysis."""


class WorkerError(PrepdbError):
    """The workers or their scheduler were lost. The input is valid, so completed work is worth keeping."""


class LineError(PrepdbError):
    """An error at one line of a block. The caller adds the number of lines that precede the block."""

    def __init__(self, path: str, line: int, problem: str) -> None:
        super().__init__(path, line, problem)
        self.path, self.line, self.problem = path, line, problem

    def __str__(self) -> str:
        return escape_control_characters(f"{self.path}, line {self.line}: {self.problem}")


def describe_encoding_error(encoding: str) -> str:
    return f"the text is not {encoding}. Ingest this file separately, naming its encoding: --encoding latin-1"


def create_unknown_name_error(kind: str, name: str, choices: Iterable[str]) -> PrepdbError:
    """Return the error for a `name` that is not in `choices`. It lists close matches, or else the first choices."""
    choice_by_lower_case = {choice.lower(): choice for choice in choices}
    close_matches = difflib.get_close_matches(str(name).lower(), choice_by_lower_case, n=4)
    distinct_choices = list(choice_by_lower_case.values())
    message = f"There is no {kind} '{name}'."
    if close_matches:
        message += f" Did you mean {' or '.join(choice_by_lower_case[match] for match in close_matches)}?"
    if distinct_choices and (not close_matches or len(close_matches) < len(distinct_choices) <= _MAX_LISTED_CHOICES):
        ending = ", …" if len(distinct_choices) > _MAX_LISTED_CHOICES else "."
        message += f" Choose from: {', '.join(distinct_choices[:_MAX_LISTED_CHOICES])}{ending}"
    return PrepdbError(message)


def validate_choice(kind: str, name: str, choices: Iterable[str]) -> str:
    """Return `name`. Raise PrepdbError unless it is one of `choices`; `kind` says in the message what it names."""
    choices = list(choices)
    if name not in choices:
        raise create_unknown_name_error(kind, name, choices)
    return name
