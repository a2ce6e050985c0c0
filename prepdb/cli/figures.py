"""The options with which a command writes the figures of its result."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger

if TYPE_CHECKING:
    from prepdb.figures.collection import Plottable

FigurePathOption = Annotated[
    Path | None,
    Option(
        "-o",
        "--output",
        metavar="PATH",
        help="Write the main figure to a .pdf, .svg or .png file, or all figures to an .html file or a directory.",
    ),
]
FigureNameOption = Annotated[
    str | None, Option("--figure", metavar="NAME", help="Write only this figure, such as memberships or map-8x2.")
]
FigureFormatOption = Annotated[
    str,
    Option("--figure-format", metavar="FORMAT", help="The format of the files in a directory: pdf, svg, png or html."),
]


@dataclass(frozen=True)
class FigureRequest:
    """The values of the three options. They are validated on construction, before the command computes anything."""

    path: Path | None
    name: str | None
    directory_format: str

    def __post_init__(self) -> None:
        from prepdb.figures.collection import validate_figure_output

        if self.path is not None:
            validate_figure_output(self.path, self.directory_format)
        elif self.name is not None:
            raise PrepdbError(f"--figure {self.name} needs an output path. Add, for example: -o {self.name}.pdf")

    def save_figures(self, result: Plottable) -> None:
        if self.path is not None:
            paths = result.save_figures(self.path, self.name, format=self.directory_format)
            logger.info(f"Wrote {', '.join(map(str, paths))}.")
