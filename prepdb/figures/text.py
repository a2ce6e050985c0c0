"""The size of figures, and the measurement and wrapping of their text."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# All lengths are in pixels. When FIGURE_WIDTH is printed at PRINT_WIDTH_CM, text of FONT_SIZE has 8.5 pt.
FIGURE_WIDTH = 640
PRINT_WIDTH_CM = 16
PADDING = 8
CONTENT_WIDTH = FIGURE_WIDTH - 2 * PADDING
FONT_FAMILY = "Helvetica, Arial, Liberation Sans, sans-serif"
FONT_SIZE = 12
TITLE_FONT_SIZE = 14
LINE_HEIGHT = 15

# The widths of Helvetica's characters, as multiples of the font size and rounded up.
_CHARACTERS_BY_WIDTH = {
    0.23: "ijl'",
    0.28: " ft,.:;!/I[]·",
    0.34: "r()-",
    0.5: "cksvxyzJ",
    0.56: "abdeghnopquL0123456789–_?",
    0.68: "ABEFKPSTVXYZß&+=<>×",
    0.78: "wCDGHNOQRU",
    0.95: "mMW%",
}
_WIDTH_BY_CHARACTER = {character: width for width, text in _CHARACTERS_BY_WIDTH.items() for character in text}
_DEFAULT_CHARACTER_WIDTH = 0.7


@lru_cache(maxsize=10_000)
def measure_text(text: str, font_size: float = FONT_SIZE) -> float:
    """Return an estimate of the width of `text`, which needs no font file."""
    return font_size * sum(map(_measure_character, text))


def measure_longest_text(texts: Iterable[str]) -> float:
    return max(map(measure_text, texts), default=0)


def wrap_words(words: Iterable[str], max_width: float, font_size: float = FONT_SIZE) -> list[str]:
    """Join `words` with spaces into lines of at most `max_width`. A word that is wider has a line of its own."""
    lines: list[str] = []
    line_width = 0.0
    for word in words:
        word_width = measure_text(word, font_size)
        line_width += measure_text(" ", font_size) + word_width
        if lines and line_width <= max_width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
            line_width = word_width
    return lines


def wrap_text(text: str, max_width: float = CONTENT_WIDTH, font_size: float = FONT_SIZE) -> list[str]:
    """Split `text` into lines of at most `max_width`, inside a word only if that word is wider than a line."""
    fragments = [fragment for word in text.split() for fragment in split_word(word, max_width, font_size)]
    return wrap_words(fragments, max_width, font_size)


def split_word(word: str, max_width: float, font_size: float = FONT_SIZE) -> list[str]:
    """Split `word` into as few fragments of at most `max_width` as possible."""
    if measure_text(word, font_size) <= max_width:
        return [word]
    fragments = [""]
    for character in word:
        if measure_text(fragments[-1] + character, font_size) > max_width:
            fragments.append("")
        fragments[-1] += character
    return fragments


def _measure_character(character: str) -> float:
    if character in _WIDTH_BY_CHARACTER:
        return _WIDTH_BY_CHARACTER[character]
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    return _WIDTH_BY_CHARACTER.get(unicodedata.normalize("NFD", character)[0], _DEFAULT_CHARACTER_WIDTH)
