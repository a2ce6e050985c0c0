"""Validation of the memberships that were computed outside prepdb, and their conversion to an array."""

import math
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from prepdb.clustering.outputs import NOISE_LABEL
from prepdb.common.errors import PrepdbError
from prepdb.corpus.prepositions import resolve_prepositions
from prepdb.evaluation.arrays import FloatArray
from prepdb.io.formats import unescape_formula
from prepdb.io.numbers import normalize_numbers
from prepdb.io.rows import Row
from prepdb.runs.membership_columns import MembershipTable, read_membership_table
from prepdb.runs.membership_sources import resolve_membership_source
from prepdb.runs.models import MAX_PREPOSITIONS

MAX_CLUSTERS = 500

_MISSING_VALUES = ("", "na", "nan", "<na>", "#n/a", "null", "none")
_BOOLEAN_WEIGHTS = {"true": 1.0, "false": 0.0, "wahr": 1.0, "falsch": 0.0}


class ExternalMemberships(NamedTuple):
    """Validated memberships. `weights` has shape (n_prepositions, n_clusters), and is not scaled."""

    prepositions: tuple[str, ...]
    cluster_names: list[str]
    weights: FloatArray


class _Cell(NamedTuple):
    row: Row
    cluster: str
    weight: float


def read_memberships(
    memberships: Any, prepositions: Any, available: Collection[str], *, encoding: str
) -> ExternalMemberships:
    """Return the arguments of `Database.add_clustering` as an array whose rows are in the order of `available`.

    Raise PrepdbError at the first cell that is invalid or names a preposition that is not `available`.
    """
    lowercase_names = {name.lower() for name in available}

    def is_preposition(name: str) -> bool:
        return name.lower() in lowercase_names

    source = resolve_membership_source(memberships, prepositions, is_preposition)
    table = read_membership_table(source, is_preposition, encoding)
    names = _resolve_row_names(table, available)
    cells: dict[tuple[str, str], _Cell] = {}
    for cell in _iterate_cells(table):
        preposition = names[cell.row.get_cell(table.preposition_column)]
        first_cell = cells.setdefault((preposition, cell.cluster), cell)
        if first_cell is not cell:
            raise PrepdbError(
                f"{table.locate_row(cell.row)}: {preposition} already has a membership in the cluster {cell.cluster}, "
                f"in {table.line_unit} {first_cell.row.line}. Keep one of the two."
            )

    used_names = set(names.values())
    rows = tuple(name for name in available if name in used_names)
    clusters = list(dict.fromkeys(cluster for _, cluster in cells))
    if table.cluster_column is not None:
        clusters = sorted(set(clusters) - {str(NOISE_LABEL)}, key=_get_natural_sort_key)
    _validate_size(table.source, len(rows), len(clusters))
    row_indices = {name: index for index, name in enumerate(rows)}
    cluster_indices = {name: index for index, name in enumerate(clusters)}
    weights = np.zeros((len(rows), len(clusters)))
    for (preposition, cluster), cell in cells.items():
        if cluster in cluster_indices:
            weights[row_indices[preposition], cluster_indices[cluster]] = cell.weight
    if not weights.any():
        raise PrepdbError(f"{table.source} puts no preposition in a cluster. Check its labels and weights.")
    return ExternalMemberships(rows, clusters, weights)


def _resolve_row_names(table: MembershipTable, available: Collection[str]) -> dict[str, str]:
    """Return the corpus's name for each spelling in the preposition column."""
    names = {}
    for row in table.rows:
        spelling = row.get_cell(table.preposition_column)
        if not spelling:
            raise PrepdbError(f"{table.locate_row(row)}: the preposition is missing. Add it, or delete the row.")
        if spelling in names:
            continue
        try:
            [names[spelling]] = resolve_prepositions([spelling], available)
        except PrepdbError as error:
            raise PrepdbError(
                f"{table.locate_row(row)}: {error} Each row must name a preposition of the corpus, "
                "and a header must call that column preposition."
            ) from None
    return names


def _iterate_cells(table: MembershipTable) -> Iterator[_Cell]:
    if len(set(table.weight_columns.values())) < len(table.weight_columns):
        raise PrepdbError(f"{table.source} has two columns of weights with the same name. Rename one.")
    texts = [row.get_cell(index) for row in table.rows for index in table.weight_columns]
    numbers = iter(normalize_numbers([pl.Series("weight", texts, pl.String)], table.source)[0])
    for row in table.rows:
        weights = {name: _parse_weight(table, row, name, next(numbers)) for name in table.weight_columns.values()}
        if table.cluster_column is None:
            yield from (_Cell(row, cluster, weight) for cluster, weight in weights.items())
        else:
            label = _parse_label(table, row, row.get_cell(table.cluster_column))
            yield _Cell(row, label, next(iter(weights.values()), 1.0))


def _parse_weight(table: MembershipTable, row: Row, column: str, text: str) -> float:
    try:
        weight = _BOOLEAN_WEIGHTS[text.lower()] if text.lower() in _BOOLEAN_WEIGHTS else float(text)
    except ValueError:
        weight = math.nan
    if 0 <= weight < math.inf:
        return weight
    if text.lower() in _MISSING_VALUES:
        problem = "is missing or NaN. Write 0 for no membership"
    elif weight < 0:
        problem = f"is negative: {text}. Weights must be 0 or more"
    else:
        problem = f"is not a finite number: {text!r}. Correct the cell, or delete a column that holds no weights"
    preposition = row.get_cell(table.preposition_column)
    raise PrepdbError(f"{table.locate_row(row)}: the weight of {preposition} in the column {column} {problem}.")


def _parse_label(table: MembershipTable, row: Row, text: str) -> str:
    """Return the label `text`, with a whole number in canonical form."""
    text = unescape_formula(text)
    subject = f"{table.locate_row(row)}: the cluster of {row.get_cell(table.preposition_column)}"
    if text.lower() in _MISSING_VALUES:
        raise PrepdbError(f"{subject} is missing. Write {NOISE_LABEL} for a preposition in no cluster.")
    if match := re.fullmatch(r"([+−-]?[0-9]{1,18})(?:[.,]0+)?", text):
        label = int(match[1].replace("−", "-"))
        if label < NOISE_LABEL:
            raise PrepdbError(f"{subject} is negative: {text}. Write {NOISE_LABEL} for a preposition in no cluster.")
        return str(label)
    if re.fullmatch(r"[+−-]?(0?[.,][0-9]+|[0-9]+[.,][0-9]{3,})([eE][+-]?[0-9]+)?", text):
        raise PrepdbError(
            f"{subject} is {text}, which looks like a weight. Use the columns preposition, cluster and weight, "
            "or a column of weights for each cluster."
        )
    return text


def _get_natural_sort_key(label: str) -> list[int | str]:
    """Return a key by which V2 precedes V10."""
    return [int(text) if index % 2 else text for index, text in enumerate(re.split(r"([0-9]{1,18})", label))]


def _validate_size(source: str, preposition_count: int, cluster_count: int) -> None:
    if not 2 <= preposition_count <= MAX_PREPOSITIONS:
        raise PrepdbError(
            f"A clustering must have between 2 and {MAX_PREPOSITIONS} prepositions, but {source} has "
            f"{preposition_count:,}. Add or delete rows."
        )
    if cluster_count > MAX_CLUSTERS:
        raise PrepdbError(
            f"{source} has {cluster_count:,} clusters, and the limit is {MAX_CLUSTERS}. "
            "Check that it holds memberships and not features."
        )
