"""Identification of the header and the columns of a table of memberships.

A long table has a row for each preposition and cluster, and a wide one has a column of weights for each cluster.
"""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from prepdb.common.errors import PrepdbError
from prepdb.io.frames import FrameSource, TableSource
from prepdb.io.headers import HeaderRule
from prepdb.io.reader import Table, read_all_tables, select_tables
from prepdb.io.rows import Row, normalize_cell

_NUMBER_PATTERN = re.compile(r"[+−-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?|(?i:true|false|na|nan|[+-]?inf)")


class _Field(StrEnum):
    PREPOSITION = "preposition"
    CLUSTER = "cluster"
    WEIGHT = "weight"
    RUN = "run"


# The names include those that R's melt, as.table, stack and pivot_longer, and pandas' melt, give by default.
_HEADER_NAMES = {
    _Field.PREPOSITION: "preposition prepositions prep präposition praeposition adposition word wort lemma term var1",
    _Field.CLUSTER: "cluster clusters class klasse label group gruppe topic component sense var2 variable name",
    _Field.WEIGHT: "weight weights gewicht membership value wert probability prob share score gamma freq",
    _Field.RUN: "run",
}
_FIELD_BY_HEADER_NAME = {name: field for field, names in _HEADER_NAMES.items() for name in names.split()}


@dataclass(frozen=True, kw_only=True)
class MembershipTable:
    """The rows of a table, and the indices of its columns.

    Attributes:
        line_unit: `line` or `row`, as messages call the number of a row.
        cluster_column: The column of labels in a long table, or None in a wide one.
        weight_columns: The name of each column of weights, by index. A long table has at most one.
    """

    source: str
    line_unit: str
    rows: list[Row]
    preposition_column: int
    cluster_column: int | None
    weight_columns: dict[int, str]

    def locate_row(self, row: Row) -> str:
        return f"{self.source}, {self.line_unit} {row.line}"


def read_membership_table(source: TableSource, is_preposition: Callable[[str], bool], encoding: str) -> MembershipTable:
    """Read the one table of `source`. Raise PrepdbError if its columns are neither long nor wide."""
    rule = HeaderRule(partial(_is_header, is_preposition))
    tables = select_tables(read_all_tables(source, rule, encoding=encoding), lambda table: table.header is not None)
    if len(tables) > 1:
        raise PrepdbError(
            f"Both {tables[0].source} and {tables[1].source} may hold the memberships. Keep one worksheet in the file."
        )
    [table] = tables
    if isinstance(source, FrameSource):
        rows = source.read_rows()
        table = Table(title_rows=[], header=rows[0] if rows else None, body=rows[1:], source=table.source)
    elif all(len(row.cells) == 1 for row in table.rows):
        table = Table.from_rows(list(map(_split_at_spaces, table.rows)), rule, table.source)
    rows = table.body
    if table.header is None:  # Titles precede the first row that has several cells.
        rows = rows[next((index for index, row in enumerate(rows) if row.filled_cell_count > 1), 0) :]
    if not rows:
        raise PrepdbError(f"{table.source} has no memberships. Add a row for each preposition.")
    line_unit = "row" if isinstance(source, FrameSource) else "line"
    names = _list_column_names(table, rows, line_unit)
    preposition_column, cluster_column, weight_columns = _identify_columns(names, rows, table.source)
    return MembershipTable(
        source=table.source,
        line_unit=line_unit,
        rows=rows,
        preposition_column=preposition_column,
        cluster_column=cluster_column,
        weight_columns={index: names[index] or str(number) for number, index in enumerate(weight_columns, 1)},
    )


def _split_at_spaces(row: Row) -> Row:
    """Split a line as R's write.table saves it by default."""
    cells = next(csv.reader(row.cells, delimiter=" ", escapechar="\\"))
    return Row(row.line, list(map(normalize_cell, cells)))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER_PATTERN.fullmatch(cell))


def _is_header(is_preposition: Callable[[str], bool], row: Row, candidates: Sequence[Row]) -> bool:
    """Return whether `row` names columns. A row that may be data with a misspelt preposition is no header."""
    index = candidates.index(row)
    if any(is_preposition(candidate.cells[0]) for candidate in candidates[: index + 1]):
        return False  # The data has begun.
    if index + 1 == len(candidates):
        return _FIELD_BY_HEADER_NAME.get(row.lowercase_cells[0]) is _Field.PREPOSITION
    next_row, cells = candidates[index + 1], row.lowercase_cells
    if len(next_row.cells) < 2 or (row.filled_cell_count == 1 and cells[0] and cells[0] not in ("x", "cluster")):
        return False  # The row is a title, or the table is not split into columns yet.
    if _Field.PREPOSITION in map(_FIELD_BY_HEADER_NAME.get, cells) or not cells[0]:
        return True
    # R's write.table omits the cell above the row names.
    if not _is_number(cells[-1]) and all(len(later.cells) == len(cells) + 1 for later in candidates[index + 1 :]):
        return True
    is_text_above_numbers = not any(map(_is_number, cells[1:])) and all(
        len(later.cells) == len(cells) and all(map(_is_number, later.cells[1:])) for later in candidates[index + 1 :]
    )
    has_row_names_last = not cells[-1] and is_preposition(next_row.cells[-1])
    is_numbered = cells[:2] in (["1", "2"], ["0", "1"]) and not _is_number(next_row.cells[0])
    return is_text_above_numbers or is_numbered or has_row_names_last


def _list_column_names(table: Table, rows: list[Row], line_unit: str) -> list[str]:
    """Return a name for each column that is in use, which is empty if the header has none."""
    width = max(index + 1 for row in rows for index, cell in enumerate(row.cells) if cell)
    if table.header is None:
        return [""] * width
    names = table.header.cells
    if len(rows[0].cells) == len(names) + 1 and rows[0].cells[-1] and names[0]:
        names = ["", *names]
    while not names[-1] and not all(row.get_cell(len(names) - 1) for row in rows):
        names = names[:-1]
    if long_row := next((row for row in rows if any(row.cells[len(names) :])), None):
        raise PrepdbError(
            f"{table.source}, {line_unit} {long_row.line}: the row has more cells than the header has columns. "
            "Name each column, and quote numbers that have a decimal comma."
        )
    return names


def _identify_columns(names: list[str], rows: list[Row], source: str) -> tuple[int, int | None, list[int]]:
    """Return the indices of the preposition column, of the cluster column if there is one, and of the weights."""
    columns = [[row.get_cell(index) for row in rows] for index in range(len(names))]
    is_numeric = [2 * sum(map(_is_number, cells)) > len(cells) - cells.count("") for cells in columns]
    indices: dict[_Field, int] = {}
    for index, name in enumerate(names):
        if field := _FIELD_BY_HEADER_NAME.get(name.lower()):
            indices.setdefault(field, index)
    text_columns = [index for index, cells in enumerate(columns) if any(cells) and not is_numeric[index]]
    preposition_column = indices.get(_Field.PREPOSITION, next(iter(text_columns), None))
    if preposition_column is None:
        raise PrepdbError(
            f"{source} has no column of prepositions. Add a column named preposition, or save the row names too."
        )
    if _Field.RUN in indices and len(set(columns[indices[_Field.RUN]])) > 1:
        raise PrepdbError(f"{source} has several values in its column run. Keep the rows of one run.")
    # A column to the left of the prepositions numbers the rows, unless it has a name of its own.
    remaining = [
        index
        for index, name in enumerate(names)
        if index not in (preposition_column, indices.get(_Field.RUN))
        and (name or any(columns[index]))
        and not (index < preposition_column and name.lower() in ("", "x", "...1", "index", "unnamed: 0", "id"))
    ]
    if not remaining:
        raise PrepdbError(
            f"{source} has only one column. Add a column named cluster, or a column of weights for each cluster."
        )
    cluster_column, weight_column = indices.get(_Field.CLUSTER), indices.get(_Field.WEIGHT)
    if cluster_column in remaining:
        if weight_column is not None:
            return preposition_column, cluster_column, [weight_column]
        if extra_names := [names[index] for index in remaining if index != cluster_column and is_numeric[index]]:
            raise PrepdbError(
                f"{source} has numbers in the column {extra_names[0]} beside the column {names[cluster_column]}. "
                f"Name it weight, delete it, or delete {names[cluster_column]} if each cluster has a column."
            )
        return preposition_column, cluster_column, []
    if len(remaining) == 1:
        return preposition_column, remaining[0], []
    if len(remaining) == 2:
        first, second = remaining
        has_labels = all(cell.isdigit() for cell in columns[first]) and not set(columns[first]) <= {"0", "1"}
        if second == weight_column or not is_numeric[first]:
            return preposition_column, first, [second]
        if has_labels and not any(names):
            raise PrepdbError(
                f"{source} has no header, so its second column may hold labels or weights. "
                "Add the header preposition, cluster, weight, or one with a name for each cluster."
            )
    return preposition_column, None, remaining
