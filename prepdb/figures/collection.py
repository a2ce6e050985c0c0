"""Selecting among the figures of a result, for `plot` and for output files."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.logging import logger
from prepdb.common.paths import PathLike, resolve_path

if TYPE_CHECKING:
    from prepdb.figures.figure import Chart, Figure

FIGURE_SUFFIXES = (".pdf", ".svg", ".png", ".html")


class Plottable(ABC):
    """A result that has figures."""

    @abstractmethod
    def _build_figures(self) -> list[Figure]:
        """Return the figures, with the main one first. Of several variants, the first is the default."""

    def list_figures(self) -> list[str]:
        """Return the names that `plot` and `save_figures` accept, with the main figure first."""
        return list(_index_figures(self._build_figures()))

    def plot(self, figure: str | None = None) -> Chart:
        """Return a figure as an Altair chart, with its title, caption and key.

        Args:
            figure: A name from `list_figures`. By default, the result's main figure.

        Returns:
            The chart, which a notebook displays.

        Raises:
            PrepdbError: If the result has no such figure.
        """
        from prepdb.figures.figure import assemble_chart

        return assemble_chart(_select_figure(_index_figures(self._build_figures()), figure))

    def save_figures(self, path: PathLike, figure: str | None = None, *, format: str = "pdf") -> list[Path]:
        """Write figures at their size in print.

        Args:
            path: A file that ends in .pdf, .svg, .png or .html, or else a directory, which gets a file for each figure.
            figure: A name from `list_figures`. By default a directory or a page gets all figures, each in its default
                variant, and an image file gets the main one.
            format: The format of the files in a directory: pdf, svg, png or html.

        Returns:
            The paths of the files.

        Raises:
            PrepdbError: If the result has no such figure, or the format is unknown.
        """
        from prepdb.figures.rendering import render_figure
        from prepdb.io.atomic import AtomicFileGroup

        suffix = validate_figure_output(path, format)
        figures = self._build_figures()
        figures_by_name = _index_figures(figures)
        selected_parts = _select_figure(figures_by_name, figure)
        names = [figure] if figure else list(dict.fromkeys(part.name for part in figures))
        if _is_directory(path):
            parts_by_path = {
                Path(path, f"{name}{f'-{number}' if len(figures_by_name[name]) > 1 else ''}{suffix}"): [part]
                for name in names
                for number, part in enumerate(figures_by_name[name], 1)
            }
        elif suffix == ".html":
            parts_by_path = {Path(path): [part for name in names for part in figures_by_name[name]]}
        else:
            parts_by_path = {Path(path): selected_parts}
            if len(names) > 1:
                logger.info(f"An image holds one figure, here {names[0]}. The others are: {', '.join(names[1:])}.")
        with AtomicFileGroup() as files:
            for file_path, parts in parts_by_path.items():
                files.stage_file(file_path).write_bytes(render_figure(parts, suffix))
        return list(parts_by_path)


def validate_figure_output(path: PathLike, directory_format: str) -> str:
    """Return the extension of the files to write at `path`. Raise PrepdbError if it is not that of a figure."""
    validate_choice("figure format", directory_format, [suffix[1:] for suffix in FIGURE_SUFFIXES])
    suffix = f".{directory_format}" if _is_directory(path) else Path(path).suffix.lower()
    if suffix not in FIGURE_SUFFIXES:
        raise PrepdbError(
            f"The file extension of {path} names no format of figures. Use .pdf, .svg, .png, .html or a directory."
        )
    return suffix


def _is_directory(path: PathLike) -> bool:
    return not Path(path).suffix or resolve_path(path).is_dir()


def _index_figures(figures: Sequence[Figure]) -> dict[str, list[Figure]]:
    """Return the parts of each figure by name. `map-8x2` names a variant, and `map` the first variant."""
    figures_by_name: dict[str, list[Figure]] = {}
    for figure in figures:
        parts = figures_by_name.setdefault(figure.name, [])
        if not parts or parts[0].variant == figure.variant:
            parts.append(figure)
    return figures_by_name | {f"{figure.name}-{figure.variant}": [figure] for figure in figures if figure.variant}


def _select_figure(figures_by_name: dict[str, list[Figure]], name: str | None) -> list[Figure]:
    if not figures_by_name:
        raise PrepdbError("The result has no figure, because it is empty or its runs were removed. Compute it again.")
    if name is None:
        return next(iter(figures_by_name.values()))
    validate_choice("figure", name, figures_by_name)
    return figures_by_name[name]
