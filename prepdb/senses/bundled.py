"""Load the bundled, model-written example sentences and their sense inventory."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from prepdb.ingest.grammar.language import load_language

DATA_DIRECTORY = Path(__file__).parents[1] / "data" / "senses"
LANGUAGE_CODES = ("de", "en")

# In "We waited [for|Theme|2|-1] the bus", the object is the second word after "for", and the governor the one before.
_ANNOTATION_PATTERN = re.compile(r"\[([^][|]+)\|(\w+)\|(-?\d+)\|(-?\d+)\]")
_WORD_PATTERN = re.compile(r"\w+")

# The parameters of a stored run include a hash of these column names, in this order.
_EXAMPLE_SCHEMA = (
    {"language": pl.String, "sentence": pl.Int32}
    | dict.fromkeys(("preposition", "label", "word", "before", "after"), pl.String)
    | dict.fromkeys(("object_start", "object_end", "governor_start", "governor_end"), pl.Int32)
)

type _Span = tuple[int, int] | tuple[None, None]


def load_inventory() -> pl.DataFrame:
    """Return one row per sense, with the columns sense, group, inventory and definition."""
    return pl.read_csv(DATA_DIRECTORY / "inventory.tsv", separator="\t", quote_char=None)


def load_examples(directory: Path = DATA_DIRECTORY) -> pl.DataFrame:
    """Return one row per annotated preposition, with the encoder's input columns, `preposition` and `label`.

    The column `sentence` is the line number in the language's file.
    """
    rows = [
        (code, line_number, load_language(code).get_canonical_name(word), label, word, *context)
        for code in LANGUAGE_CODES
        for line_number, line in enumerate((directory / f"{code}.txt").read_text("utf-8").split("\n"), 1)
        if not line.startswith("#")
        for word, label, context in _parse_annotations(line.strip())
    ]
    return pl.DataFrame(rows, _EXAMPLE_SCHEMA, orient="row")


def _parse_annotations(line: str) -> Iterator[tuple[str, str, tuple[str | int | None, ...]]]:
    """Yield the word and label of each annotation in `line`, with its surrounding text and its two spans."""
    for match in _ANNOTATION_PATTERN.finditer(line):
        word, label, object_offset, governor_offset = match.groups()
        before = _ANNOTATION_PATTERN.sub(r"\1", line[: match.start()])
        after = _ANNOTATION_PATTERN.sub(r"\1", line[match.end() :])
        object_span = _find_word_span(before, word, after, int(object_offset))
        governor_span = _find_word_span(before, word, after, int(governor_offset))
        yield word, label, (before, after, *object_span, *governor_span)


def _find_word_span(before: str, word: str, after: str, word_offset: int) -> _Span:
    """Return the character span in the sentence of the word that is `word_offset` words from `word`."""
    if word_offset < 0:
        return list(_WORD_PATTERN.finditer(before))[word_offset].span()
    if word_offset > 0:
        return list(_WORD_PATTERN.finditer(before + word + after, len(before + word)))[word_offset - 1].span()
    return None, None
