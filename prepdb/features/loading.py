"""Loading of a feature matrix. This module selects the rows and feature sets, and SQL weights the cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prepdb.common.errors import PrepdbError, create_unknown_name_error, validate_choice
from prepdb.corpus import Selection, ensure_list
from prepdb.corpus.feature_sets import (
    BUILT_IN_FEATURE_SETS,
    WINDOW_NAME_PATTERN,
    get_saved_feature_sets,
    validate_feature_set_rows,
)
from prepdb.corpus.prepositions import resolve_rows
from prepdb.features.matrix import Matrix, concatenate_matrices
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection, Store
from prepdb.storage.batches import create_tables_in_batches

# Each weighting is an SQL expression over the columns of the view `associations`.
WEIGHTINGS = {
    "ppmi": "ppmi",
    "counts": "count",
    "relative": "relative",
    "sqrt": "sqrt(relative)",
    "smoothed-ppmi": "smoothed_ppmi",
    "local-mi": "local_mi",
    "log-likelihood": "log_likelihood",
    "log-dice": "log_dice",
    "t-score": "t_score",
}
MAX_WINDOW_WIDTH = 50

_WEIGHTING_ALIASES = {"count": "counts", "logdice": "log-dice"}
_OUTER_WINDOW_TABLE = "outer_window_counts"


@dataclass(frozen=True, kw_only=True)
class MatrixOptions:
    """The weighting and the selection of rows and columns. `Database.features` documents them and has the defaults."""

    weighting: str
    top: int | None
    min_count: int
    min_feature_count: int
    min_frequency: int
    prepositions: str | Iterable[str] | None
    units: bool


def load_matrix(store: Store, selection: Selection, features: str | Sequence[str], options: MatrixOptions) -> Matrix:
    """Return the matrix of the feature sets `features`, concatenated by column."""
    weight_expression = WEIGHTINGS[resolve_weighting(options.weighting)]
    if options.top is not None and options.top < 1:
        raise PrepdbError(f"top must be 1 or more, not {options.top}. Omit it to keep every feature.")
    with store.begin_read() as connection:
        set_names = resolve_feature_sets(connection, features)
        for name in get_saved_feature_sets(connection).keys() & set_names:
            validate_feature_set_rows(connection, selection.names, name)
        rows, frequencies, units = resolve_rows(connection, selection, options.prepositions, set_names, options.units)
        rows = [row for row in rows if frequencies[row] >= options.min_frequency]
        if not rows:
            raise PrepdbError(
                f"{selection} has no preposition with a frequency of at least {options.min_frequency}. Lower "
                "--min-frequency, or add text."
            )
        cells = {
            name: load_weighted_cells(
                connection,
                selection,
                name,
                rows=rows,
                units=units,
                columns=f"({weight_expression})::DOUBLE AS value",
                top=options.top,
                min_count=options.min_count,
                min_feature_count=options.min_feature_count,
            )
            for name in set_names
            if name != "cbow"
        }
    if "cbow" in set_names:  # Training writes to the store, so it must run outside the read context.
        from prepdb.features.cbow import load_cbow_cells

        cells["cbow"] = load_cbow_cells(store, selection, rows)
    row_frequencies = np.array([frequencies[row] for row in rows], np.int64)
    return concatenate_matrices({name: _build_matrix(rows, row_frequencies, cells[name]) for name in set_names})


def load_weighted_cells(
    connection: Connection,
    selection: Selection,
    set_name: str,
    *,
    rows: list[str],
    units: bool,
    columns: str,
    top: int | None = None,
    min_count: int = 1,
    min_feature_count: int = 1,
) -> pl.DataFrame:
    """Return row, column, feature and `columns` for each cell of the counted feature set `set_name`.

    `columns` is an SQL select list over the measures of the view `associations`, and row is an index into `rows`.
    """
    count_query = _prepare_count_query(connection, selection, set_name, units)
    parameters = {
        "corpora": selection.names,
        "rows": rows,
        "top": top,
        "min_count": min_count,
        "min_feature_count": min_feature_count,
    }
    return connection.fetch_frame(
        get_statement("features.cells").format(counts=count_query, columns=columns), parameters
    )


def resolve_weighting(name: str) -> str:
    """Return the key of `WEIGHTINGS` that `name` refers to, or raise PrepdbError."""
    normalized_name = name.lower().replace("_", "-")
    return validate_choice("weighting", _WEIGHTING_ALIASES.get(normalized_name, normalized_name), WEIGHTINGS)


def resolve_feature_sets(connection: Connection, features: str | Sequence[str]) -> list[str]:
    """Return the distinct feature sets in `features`, which is a list of names or a string like `nouns-dep+verbs-gov`.

    Raise PrepdbError if a name is unknown or the width of a window is out of range.
    """
    known_names = [*BUILT_IN_FEATURE_SETS, *get_saved_feature_sets(connection)]
    names = list(dict.fromkeys(name.strip() for item in ensure_list(features) or [""] for name in item.split("+")))
    for name in names:
        if name in known_names:
            continue
        window_match = WINDOW_NAME_PATTERN.fullmatch(name)
        if not window_match:
            raise create_unknown_name_error("feature set", name, known_names)
        if not 1 <= int(window_match[1]) <= MAX_WINDOW_WIDTH:
            raise PrepdbError(f"The width of a window must be 1 to {MAX_WINDOW_WIDTH} words, not {window_match[1]}.")
    return names


def _prepare_count_query(connection: Connection, selection: Selection, set_name: str, units: bool) -> str:
    """Return a query for the counts of a feature set. For a window, first create the temporary table that it reads."""
    window_match = WINDOW_NAME_PATTERN.fullmatch(set_name)
    if not window_match:
        return get_statement("features.relation_counts").format(relation=quote_literal(set_name), units=units)
    window = {"width": int(window_match[1]), "side": quote_literal(window_match[2] or "both"), "units": units}
    outer_query = get_statement("features.outer_window_counts").format(corpora=quote_list(selection.names), **window)
    create_tables_in_batches(
        connection,
        {_OUTER_WINDOW_TABLE: outer_query},
        selection.list_segments(connection),
        max_partitions=connection.limits.max_window_partitions,
    )
    return get_statement("features.window_counts").format(outer_counts=quote_literal(_OUTER_WINDOW_TABLE), **window)


def _build_matrix(rows: list[str], frequencies: NDArray[np.int64], cells: pl.DataFrame) -> Matrix:
    """Return the matrix of `cells`, which has the columns row, column, feature and value."""
    column_indices = cells["column"].to_numpy()
    # Every cell of a column has the same feature, so any of them provides the label.
    label_cell_indices = np.zeros(column_indices.max(initial=-1) + 1, np.intp)
    label_cell_indices[column_indices] = np.arange(len(cells))
    labels = cells["feature"].gather(label_cell_indices)
    return Matrix(rows, frequencies, labels, cells.drop("feature").filter(pl.col("value") != 0))
