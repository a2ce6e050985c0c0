"""The summary that classify, tag and run print: the main results, their reliability and the next commands."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from prepdb.cli.printing import (
    format_command,
    format_count,
    get_terminal_width,
    measure_width,
    pad_text,
    print_line,
    truncate_end,
)
from prepdb.common.errors import escape_control_characters
from prepdb.common.logging import logger

if TYPE_CHECKING:
    import polars as pl

    from prepdb.senses.induction.classify import ClassificationResult
    from prepdb.senses.tagging.tag import TaggingResult

_MIN_LINE_WIDTH = 40
_MAX_LINE_WIDTH = 100
_MAX_POLYSEMOUS_PREPOSITIONS = 6
# Further members do not raise the rank of a class. The report's classes.js ranks classes by the same formula.
_MAX_RANKED_MEMBERS = 6


def print_senses(result: TaggingResult, *, max_lines: int) -> None:
    """Print a line for each of the first prepositions or, if there is only one, for each of its senses."""
    share_tables = result.shares.partition_by("preposition", maintain_order=True)
    tagged_count = sum(shares["n"][0] for shares in share_tables)
    total_count = result.polysemy["frequency"].sum()
    interval_note = ", with 95% intervals" if result.shares["low"].is_not_null().any() else ""
    print_line(f"Named senses of {tagged_count:,} of {total_count:,} occurrences{interval_note}:")
    rows = [(shares["preposition"][0], _format_sense_shares(shares)) for shares in share_tables[:max_lines]]
    if len(rows) == 1:
        [(preposition, senses)] = rows
        rows = [(preposition, [sense]) for sense in senses[:max_lines]]
    _print_labelled_lists(rows)


def print_classes(result: ClassificationResult, *, max_lines: int) -> None:
    """Print the most informative classes, which are stable and have several members, and the most polysemous words."""
    import polars as pl

    classes = format_count(len(result.classes), "class", "classes")
    occurrences = format_count(int(result.polysemy["frequency"].sum()), "occurrence")
    heading = f"{classes} of {len(result.polysemy)} prepositions, from {occurrences}."
    print_line(f"{heading} The clearest, in short:" if max_lines else heading)

    relevance = pl.col("stability") * pl.col("members").list.len().clip(upper_bound=_MAX_RANKED_MEMBERS).sqrt()
    top_classes = result.classes.sort(relevance, descending=True, maintain_order=True).head(max_lines)
    line_width = _get_line_width()
    _print_labelled_lists(
        (_join_to_width(f"{class_number:>2} ", members, line_width // 2), label.split(", "))
        for class_number, label, members in top_classes["class", "label", "members"].rows()
    )

    polysemy = result.polysemy.sort("senses", descending=True, maintain_order=True).head(_MAX_POLYSEMOUS_PREPOSITIONS)
    sense_counts = [
        f"{preposition} ({format_count(sense_count, 'sense')})"
        for preposition, sense_count in polysemy["preposition", "senses"].rows()
    ]
    print_line(_join_to_width("Most polysemous: ", sense_counts, line_width))


def print_paragraph(text: str) -> None:
    """Print `text`, wrapped."""
    for line in textwrap.wrap(text, _get_line_width(), break_on_hyphens=False):
        print_line(line)


def log_verdict(verdict: str, notes: Iterable[str]) -> None:
    """Log `verdict` and the distinct `notes`, wrapped. A DetailNote is omitted, as `info --details` has it."""
    from prepdb.runs.reliability import DetailNote

    distinct_notes = dict.fromkeys(note for note in notes if not isinstance(note, DetailNote))
    for paragraph in (verdict, *distinct_notes):
        for line in textwrap.wrap(paragraph, _get_line_width(), break_on_hyphens=False):
            logger.info(line)


def print_next_steps(
    store: Path,
    result: ClassificationResult | TaggingResult | None,
    *,
    corpora: list[str] | None,
    report_path: Path | None = None,
) -> None:
    """Print the commands that show more of `result`. `report_path` replaces the command that writes the report."""
    corpus_options = [argument for corpus in corpora or () for argument in ("--corpus", corpus)]
    if result:
        print_line(f"Sentences: {format_command('examples', store, *result.example_arguments, *corpus_options)}")
    print_line(f"Details:   {format_command('info', store, '--details')}")
    print_line(f"Report:    {report_path or format_command('report', store, *corpus_options)}")


def _format_sense_shares(shares: pl.DataFrame) -> list[str]:
    return [
        f"{sense} {share:.0%}" if low is None else f"{sense} {share:.0%} ({100 * low:.0f}–{100 * high:.0f})"
        for sense, share, low, high in shares["sense", "share", "low", "high"].rows()
    ]


def _get_line_width() -> int:
    return max(min(get_terminal_width(), _MAX_LINE_WIDTH), _MIN_LINE_WIDTH)


def _print_labelled_lists(rows: Iterable[tuple[str, list[str]]]) -> None:
    """Print a line for each (label, items) pair, with the lists aligned and shortened to the line's width."""
    line_width = _get_line_width()
    truncated_rows = [(truncate_end(escape_control_characters(label), line_width // 2), items) for label, items in rows]
    label_width = max((measure_width(label) for label, _ in truncated_rows), default=0)
    for label, items in truncated_rows:
        print_line(_join_to_width(f"  {pad_text(label, label_width)}  ", items, line_width))


def _join_to_width(prefix: str, items: list[str], max_width: int) -> str:
    """Return `prefix` followed by as many `items` as fit in `max_width`. If none fits, the first is truncated."""
    line = prefix
    for item_count in range(len(items), 0, -1):
        line = escape_control_characters(prefix + ", ".join(items[:item_count]))
        if measure_width(line) <= max_width:
            break
    return truncate_end(line, max_width)
