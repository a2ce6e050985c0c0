"""Layouts, which define the arrangements of clusters that a method fits for each k."""

import re
from collections.abc import Sequence
from typing import NamedTuple, override

from prepdb.clustering.grids import Grid, list_grids
from prepdb.common.errors import PrepdbError

_GRID_PATTERN = re.compile(r"([1-9]\d{0,3})\s*[x×]\s*([1-9]\d{0,3})")


class Shape(NamedTuple):
    """A number of clusters and the name of their arrangement, as in the columns `k` and `grid` of `runs`."""

    k: int
    grid: str | None = None


AUTOMATIC_SHAPE = Shape(0)  # The method determines the number of clusters.


class Layout:
    """The default layout, which has one shape for each k. `settings` are the study settings that only it accepts."""

    settings: tuple[str, ...] = ()

    def parse_shapes(self, names: Sequence[str]) -> tuple[Shape, ...]:
        """Return the shapes that the user's `names` select. An empty result selects all shapes."""
        return ()

    def list_shapes(self, cluster_count: int) -> list[Shape]:
        return [Shape(cluster_count)]

    def get_fit_argument(self, shape: Shape) -> object:
        """Return the second argument of `Method.fit` for `shape`."""
        return None if shape == AUTOMATIC_SHAPE else shape.k


class HexagonalLayout(Layout):
    """The layout of self-organising maps, which has a shape for each grid with k units."""

    settings = ("grid",)

    @override
    def parse_shapes(self, names: Sequence[str]) -> tuple[Shape, ...]:
        return tuple(Shape(grid.unit_count, str(grid)) for grid in map(_parse_grid, names))

    @override
    def list_shapes(self, cluster_count: int) -> list[Shape]:
        return [Shape(cluster_count, str(grid)) for grid in list_grids(cluster_count)]

    @override
    def get_fit_argument(self, shape: Shape) -> Grid:
        return Grid.from_string(str(shape.grid))


def _parse_grid(text: str) -> Grid:
    match = _GRID_PATTERN.fullmatch(text.lower())
    if not match or match.groups() == ("1", "1"):
        raise PrepdbError(f"grid must be columns x rows with two units or more, such as 8x2, not '{text}'.")
    return Grid(int(match[1]), int(match[2]))
