"""Lays out short lists of words side by side, in as many columns as fit in the terminal."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from prepdb.cli.printing import measure_width, pad_text, truncate_end
from prepdb.common.errors import escape_control_characters

_PANEL_GAP = 3
_MAX_WORD_WIDTH = 24


@dataclass(frozen=True)
class Panel:
    """A small table whose first column has words and whose other columns have numbers.

    Attributes:
        rows: Its cells. The first row is the header.
    """

    rows: Sequence[Sequence[str]]

    @cached_property
    def number_widths(self) -> list[int]:
        return [max(map(measure_width, column)) for column in list(zip(*self.rows, strict=True))[1:]]

    @cached_property
    def words(self) -> list[str]:
        return [escape_control_characters(row[0]) for row in self.rows]

    @cached_property
    def width(self) -> int:
        """The width at which only unusually long words are truncated."""
        word_width = min(max(map(measure_width, self.words)), _MAX_WORD_WIDTH)
        return word_width + sum(width + 1 for width in self.number_widths)

    def render_lines(self, width: int) -> list[str]:
        word_width = max(width - sum(number_width + 1 for number_width in self.number_widths), 1)
        lines = [
            pad_text(truncate_end(word, word_width), word_width)
            + "".join(
                f" {pad_text(cell, cell_width, align_right=True)}"
                for cell, cell_width in zip(row[1:], self.number_widths, strict=True)
            )
            for word, row in zip(self.words, self.rows, strict=True)
        ]
        return [lines[0], "-" * width, *lines[1:]]


@dataclass(frozen=True)
class Section:
    """Panels under one title."""

    title: str
    panels: Sequence[Panel]


def render_sections(sections: Sequence[Section], max_width: int) -> Iterator[str]:
    """Yield the lines of `sections`, none of them wider than `max_width`. Their columns are aligned with each other."""
    column_widths = _fit_columns(sections, max_width)
    for section_index, section in enumerate(sections):
        if section_index:
            yield ""
        yield truncate_end(escape_control_characters(section.title), max_width)
        for band_index, band in enumerate(itertools.batched(section.panels, len(column_widths), strict=False)):
            if band_index:
                yield ""
            columns = [panel.render_lines(width) for panel, width in zip(band, column_widths, strict=False)]
            for cells in itertools.zip_longest(*columns, fillvalue=""):
                yield (" " * _PANEL_GAP).join(map(pad_text, cells, column_widths, strict=False)).rstrip()


def _fit_columns(sections: Sequence[Section], max_width: int) -> list[int]:
    """Return the width of each column, for the largest number of columns that fits in `max_width`."""
    for column_count in range(max(len(section.panels) for section in sections), 0, -1):
        widths = [
            max(panel.width for section in sections for panel in section.panels[index::column_count])
            for index in range(column_count)
        ]
        if sum(widths) + _PANEL_GAP * (column_count - 1) <= max_width:
            return widths
    return [max_width]
