"""Detection of the header row of a table, which may follow a title."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from prepdb.io.rows import Row

_MAX_HEADER_CANDIDATES = 10


@dataclass(frozen=True)
class HeaderRule:
    """The definition of the header of one kind of table.

    The candidates are the first rows that have at least `min_filled_cells`. The header is the first candidate for
    which `is_header(row, candidates)` is true.
    """

    is_header: Callable[[Row, Sequence[Row]], bool]
    min_filled_cells: int = 1

    def find_header_index(self, rows: Sequence[Row]) -> int | None:
        eligible_indices = (index for index, row in enumerate(rows) if row.filled_cell_count >= self.min_filled_cells)
        indices = list(islice(eligible_indices, _MAX_HEADER_CANDIDATES))
        candidates = [rows[index] for index in indices]
        return next((index for index in indices if self.is_header(rows[index], candidates)), None)


def _is_label_header(row: Row, _candidates: Sequence[Row]) -> bool:
    names = set(row.lowercase_cells)
    # An export of `occurrences` has a column `label` too. Only that table has the column `slot`.
    return {"label", "sentence", "position"} <= names and "slot" not in names


# This rule is defined in this layer because the readers of labels and of gold standards both apply it.
LABEL_HEADER = HeaderRule(_is_label_header)
