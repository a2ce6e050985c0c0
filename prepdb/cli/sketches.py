"""Prints word sketches and similar prepositions, with the command that shows the sentences behind a row."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from prepdb.cli.panels import Panel, Section, render_sections
from prepdb.cli.printing import get_terminal_width, measure_width, truncate_end
from prepdb.cli.tables import COLUMN_GAP, print_table
from prepdb.common.logging import logger

SIGNIFICANCE_LEVEL = 0.05
MIN_PANEL_ROWS = 3
_RESERVED_LINES = 4  # for the notes below a sketch, and the shell's prompt
_MIN_FEATURES_WIDTH = 20


def print_sketch(table: pl.DataFrame, *, fit_height: bool) -> None:
    """Print the result of `Database.get_sketch`. With `fit_height`, shorten the lists to fit in the terminal."""
    build_sections = _build_difference_sections if "favours" in table.columns else _build_sketch_sections
    is_height_limited = fit_height and sys.stdout.isatty()
    max_lines = shutil.get_terminal_size().lines - _RESERVED_LINES
    row_count = int(table["rank"].max())  # type: ignore[arg-type]
    while True:
        sections = build_sections(table.filter(pl.col("rank") <= row_count))
        lines = list(render_sections(sections, get_terminal_width()))
        if not is_height_limited or len(lines) <= max_lines or row_count <= MIN_PANEL_ROWS:
            break
        row_count -= 1
    print(*lines, sep="\n", flush=True)
    if "favours" in table.columns:
        logger.info(f"* p < {SIGNIFICANCE_LEVEL} over texts, after Holm's correction for all tested collocates.")


def print_neighbours(table: pl.DataFrame) -> None:
    """Print the result of `Database.find_similar`."""
    names_relations = table["relations"].explode(empty_as_null=False).drop_nulls().n_unique() > 1
    text_table = pl.DataFrame(
        {
            "neighbour": table["neighbour"],
            "cosine": [f"{cosine:.3f}" for cosine in table["cosine"]],
            "frequency": [f"{frequency:,}" for frequency in table["frequency"]],
        }
    )
    occupied_width = sum(max(map(measure_width, [column.name, *column])) + COLUMN_GAP for column in text_table)
    max_width = max(get_terminal_width() - occupied_width, _MIN_FEATURES_WIDTH)
    descriptions = [_describe_shared_features(row, names_relations, max_width) for row in table.iter_rows(named=True)]
    heading = truncate_end(f"shared features (with {table['preposition'][0]}/with the neighbour)", max_width)
    print_table(
        text_table.with_columns(pl.Series(heading, descriptions)), right_aligned_columns=["cosine", "frequency"]
    )
    sys.stdout.flush()


def log_examples_command(
    store: Path, corpora: Sequence[str] | None, preposition: str, relation: str, feature: str, sense: str | None = None
) -> None:
    """Log the command that shows the sentences in which `preposition` has `feature`."""
    arguments = ["prepdb", "examples", str(store), preposition, "--relation", relation, "--feature", feature]
    if sense is not None:
        arguments += ["--sense", sense]
    for corpus in corpora or ():
        arguments += ["--corpus", corpus]
    logger.info(f"For the sentences of a row: {shlex.join(arguments)}")


def _build_sketch_sections(table: pl.DataFrame) -> list[Section]:
    """Return a section for each sense, with a panel for each relation."""
    sections = []
    for sense_suffix, sense_rows in _split_by_sense(table):
        panels = [
            Panel([(relation, "count", "logDice"), *map(_format_collocate, rows.iter_rows(named=True))])
            for (relation,), rows in sense_rows.group_by("relation", maintain_order=True)
        ]
        sections.append(Section(table["preposition"][0] + sense_suffix, panels))
    return sections


def _build_difference_sections(table: pl.DataFrame) -> list[Section]:
    """Return a section for each sense and relation, with a panel for either preposition and one for both."""
    name_a, name_b = table["preposition_a"][0], table["preposition_b"][0]
    count_headings = (truncate_end(name_a, 8), truncate_end(name_b, 8))
    headings = {name_a: f"more with {name_a}", None: "shared", name_b: f"more with {name_b}"}
    sections = []
    for sense_suffix, sense_rows in _split_by_sense(table):
        for (relation,), rows in sense_rows.group_by("relation", maintain_order=True):
            panels = []
            for favoured_name, heading in headings.items():
                panel_rows = rows.filter(pl.col("favours").eq_missing(favoured_name)).iter_rows(named=True)
                panels.append(Panel([(heading, *count_headings), *map(_format_difference, panel_rows)]))
            sections.append(Section(relation + sense_suffix, panels))
    return sections


def _split_by_sense(table: pl.DataFrame) -> list[tuple[str, pl.DataFrame]]:
    """Return the rows of each sense, with the suffix that names it in a title."""
    if "sense" not in table.columns:
        return [("", table)]
    return [(f", sense {sense}", rows) for (sense,), rows in table.group_by("sense", maintain_order=True)]


def _format_collocate(row: dict[str, Any]) -> tuple[str, str, str]:
    return row["feature"], f"{row['count']:,}", f"{row['log_dice']:.1f}"


def _format_difference(row: dict[str, Any]) -> tuple[str, str, str]:
    is_significant = row["p_corrected"] is not None and row["p_corrected"] < SIGNIFICANCE_LEVEL
    return f"{'*' if is_significant else ' '}{row['feature']}", f"{row['count_a']:,}", f"{row['count_b']:,}"


def _describe_shared_features(row: dict[str, Any], names_relations: bool, max_width: int) -> str:
    """Return as many of a neighbour's shared features as fit in `max_width`."""
    columns = (row[name] or () for name in ("relations", "features", "counts", "neighbour_counts"))
    entries = [
        f"{f'{relation}:' if names_relations else ''}{feature} {count}/{neighbour_count}"
        for relation, feature, count, neighbour_count in zip(*columns, strict=True)
    ]
    while len(entries) > 1 and measure_width(", ".join(entries)) > max_width:
        entries.pop()
    return truncate_end(", ".join(entries), max_width)
