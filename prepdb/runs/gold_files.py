"""Parsing of a gold standard from a table of prepositions, classes and, optionally, token counts."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from prepdb.common.errors import PrepdbError
from prepdb.io.frames import TableSource
from prepdb.io.headers import LABEL_HEADER, HeaderRule
from prepdb.io.reader import Table, check_single_headerless_table, parse_integer, read_all_tables, select_tables
from prepdb.io.rows import Row

_MAX_COLUMNS = 100
_MIN_FILLED_CELLS = 2  # A row with fewer cells at the top of the table is a title.

# If the table has token counts, a pair must reach all three minimums.
_MIN_PREPOSITION_TOKENS = 5
_MIN_CLASS_TOKENS = 2
_MIN_CLASS_SHARE = 0.05

_CHECK_MARKS = {"x", "1", "0", "+"}  # These are the cells of a table that has one column per class.


class _Field(StrEnum):
    PREPOSITION = "preposition"
    CLASS = "class"
    COUNT = "count"


type _ColumnIndices = dict[_Field, list[int]]
type _Pair = tuple[str, str]
type _Mentions = dict[str, tuple[str, str]]  # the first spelling and its location, by case-folded class name

_HEADER_NAMES = {
    _Field.PREPOSITION: "preposition prepositions prep präposition praeposition adposition word wort lemma",
    _Field.CLASS: "class classes klasse sense senses bedeutung label category kategorie function supersense",
    _Field.COUNT: "count counts n freq frequency tokens anzahl häufigkeit",
}
_FIELD_BY_HEADER_NAME = {name: field for field, names in _HEADER_NAMES.items() for name in names.split()}


def read_gold_file(path: TableSource, encoding: str = "utf-8") -> list[_Pair]:
    """Return the distinct (preposition, class) pairs of the tables in the file or data frame `path`, sorted."""
    if any(table.header for table in read_all_tables(path, LABEL_HEADER, encoding=encoding, errors="replace")):
        raise PrepdbError(
            f"{path} labels single occurrences, while a gold standard lists the classes of each preposition. "
            "Add it with: prepdb labels add STORE NAME FILE"
        )
    tables = read_all_tables(path, HeaderRule(_is_gold_header, _MIN_FILLED_CELLS), encoding=encoding)
    best_rank = max(map(_rank_table, tables))
    tables = select_tables(tables, lambda table: _rank_table(table) == best_rank)
    check_single_headerless_table(tables, "preposition, class")

    token_counts: Counter[_Pair] = Counter()
    uncounted_pairs: set[_Pair] = set()
    first_mentions: _Mentions = {}
    for table in tables:
        start_index = _validate_shape(table)
        rows = table.body[start_index:] if table.header is None else table.body
        columns = _identify_columns(table, rows, location=f"{table.source}, line {table.rows[start_index].line}")
        table_counts = _count_tokens(rows, columns, table.source, first_mentions)
        if _Field.COUNT in columns:
            token_counts.update(table_counts)
        else:
            uncounted_pairs.update(table_counts)
    _check_single_classes(first_mentions)
    pairs = uncounted_pairs.union(_select_frequent_pairs(token_counts))
    if not pairs:
        condition = f" with at least {_MIN_PREPOSITION_TOKENS} tokens" if token_counts else ""
        raise PrepdbError(f"{path} has no preposition{condition}. Add a row for each preposition and class.")
    return sorted(pairs)


def _match_field(cell: str) -> _Field | None:
    """Return the field that the header `cell` names, ignoring a leading `#` and a trailing number."""
    return _FIELD_BY_HEADER_NAME.get(re.sub(r"^[# ]+|[ _\d:]+$", "", cell.lower()))


def _is_gold_header(row: Row, _candidates: Sequence[Row]) -> bool:
    # A name for the class column must match exactly, because `nach, class1` is a plausible data row.
    return any(
        _match_field(cell) is _Field.PREPOSITION or _FIELD_BY_HEADER_NAME.get(cell.lower()) is _Field.CLASS
        for cell in row.cells
    )


def _rank_table(table: Table) -> tuple[int, bool]:
    """Return a key that is highest for the worksheets with data. A legend or a list of classes names fewer fields."""
    header_fields = set(map(_match_field, table.header.cells)) if table.header else set()
    has_two_columns = any(row.filled_cell_count >= _MIN_FILLED_CELLS for row in table.rows)
    return len(header_fields & {_Field.PREPOSITION, _Field.CLASS}), has_two_columns


def _count_columns(table: Table) -> int:
    return max((len(row.cells) for row in table.rows), default=0)


def _validate_shape(table: Table) -> int:
    """Return the index in `table.rows` of the first row that is not a title. Raise PrepdbError for a wrong shape."""
    if (column_count := _count_columns(table)) > _MAX_COLUMNS:
        raise PrepdbError(
            f"{table.source} has {column_count:,} columns, and the limit is {_MAX_COLUMNS}. "
            "Use one row for each preposition and class."
        )
    for index, row in enumerate(table.rows):
        if row.filled_cell_count >= _MIN_FILLED_CELLS:
            return index
    raise PrepdbError(
        f"{table.source} has fewer than two columns. Separate preposition and class by a tab, comma or semicolon."
    )


def _identify_columns(table: Table, rows: list[Row], *, location: str) -> _ColumnIndices:
    """Return the column indices of each field. Fields that the header omits are assumed to be in the default order."""
    header_cells = [] if table.header is None else table.header.cells
    values = [{row.get_cell(index).casefold() for row in rows} - {""} for index in range(_count_columns(table))]
    columns: _ColumnIndices = {}
    for index, cell in enumerate(header_cells):
        if field := _match_field(cell):
            columns.setdefault(field, []).append(index)

    named_indices = {index for indices in columns.values() for index in indices}
    unassigned = [index for index, column_values in enumerate(values) if column_values and index not in named_indices]
    for field in (_Field.PREPOSITION, _Field.CLASS):
        if field in columns:
            continue
        if not _is_next_column_plausible(field, [values[index] for index in unassigned]):
            raise PrepdbError(
                f"{location}: the {field} column cannot be identified. "
                "Add a header with preposition and class, and put each class in a separate row."
            )
        columns[field] = [unassigned.pop(0)]

    # Further classes may follow in the same row, in columns that are numbered or share values with the first.
    # A second inventory, such as `class` beside `sense`, shares no value and is ignored.
    first_index, *further_indices = columns[_Field.CLASS]
    numbered_indices = {index for index in further_indices if header_cells[index][-1].isdigit()}
    columns[_Field.CLASS] = [first_index] + [
        index
        for index in [*further_indices, *unassigned]
        if index in numbered_indices or values[index] & values[first_index]
    ]
    if table.header is None and unassigned:
        index = unassigned[0]
        if _is_mostly_numeric(values[index]) and index not in columns[_Field.CLASS]:
            columns[_Field.COUNT] = [index]
    return columns


def _is_next_column_plausible(field: _Field, unassigned_values: list[set[str]]) -> bool:
    """Return whether the first unassigned column can be `field`, given the distinct values of each such column."""
    if not unassigned_values:
        return False
    if field is _Field.PREPOSITION:
        return not _is_mostly_numeric(unassigned_values[0])
    return len(unassigned_values) == 1 or not unassigned_values[0] <= _CHECK_MARKS


def _is_mostly_numeric(values: set[str]) -> bool:
    return 2 * sum(value[0].isdigit() for value in values) > len(values)


def _count_tokens(rows: list[Row], columns: _ColumnIndices, path: str, first_mentions: _Mentions) -> Counter[_Pair]:
    """Return the token count of each pair; a row without a count column counts as one token.

    Class names that differ only in letter case are merged under the first spelling. New names are added to
    `first_mentions`.
    """
    token_counts: Counter[_Pair] = Counter()
    for row in rows:
        if row.has_comment_prefix and columns[_Field.PREPOSITION][0] == 0:
            continue  # No preposition starts with `# `, so the row is commented out.
        cells = {field: list(filter(None, map(row.get_cell, indices))) for field, indices in columns.items()}
        for field, field_cells in cells.items():
            if not field_cells:
                raise PrepdbError(f"{path}, line {row.line}: the {field} is missing. Fill it in or delete the row.")
        preposition, class_names = cells[_Field.PREPOSITION][0], cells[_Field.CLASS]
        if _match_field(preposition) is _Field.PREPOSITION and _match_field(class_names[0]):
            continue  # Concatenated files repeat the header.
        count = parse_integer(cells.get(_Field.COUNT, ["1"])[0], column="count", path=path, line=row.line)
        for class_name in class_names:
            spelling, _ = first_mentions.setdefault(class_name.casefold(), (class_name, f"{path}, line {row.line}"))
            token_counts[preposition.lower(), spelling] += count
    return token_counts


def _check_single_classes(first_mentions: _Mentions) -> None:
    """Raise PrepdbError if a class name is a list that includes another class."""
    for folded_name, (spelling, location) in first_mentions.items():
        items = re.split(r"\s*[,;|]\s*", folded_name)
        if len(items) > 1 and not first_mentions.keys().isdisjoint(items):
            raise PrepdbError(f"{location}: {spelling!r} is several classes. Put each in a separate row.")


def _select_frequent_pairs(token_counts: Counter[_Pair]) -> list[_Pair]:
    totals: Counter[str] = Counter()
    for (preposition, _), count in token_counts.items():
        totals[preposition] += count
    return [
        (preposition, class_name)
        for (preposition, class_name), count in token_counts.items()
        if totals[preposition] >= _MIN_PREPOSITION_TOKENS
        and count >= _MIN_CLASS_TOKENS
        and count / totals[preposition] >= _MIN_CLASS_SHARE
    ]
