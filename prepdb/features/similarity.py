"""The prepositions that are nearest to one preposition under some feature sets, and the features that they share."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.logging import logger
from prepdb.corpus import Selection
from prepdb.corpus.feature_sets import WINDOW_NAME_PATTERN, validate_feature_set_rows
from prepdb.corpus.prepositions import resolve_rows
from prepdb.corpus.selection import validate_single_language
from prepdb.features.loading import load_weighted_cells, resolve_feature_sets
from prepdb.storage import Store

SHARED_FEATURE_COUNT = 5
# The dimensions of CBOW vectors are not words, so this relation explains a similarity that rests on them alone.
_CBOW_EXPLANATION = "nouns-dep"
_CELL_COLUMNS = "ppmi AS value, count, log_dice"


def find_similar_prepositions(
    store: Store,
    selection: Selection,
    preposition: str,
    features: str | Sequence[str],
    *,
    limit: int | None,
    min_count: int,
    units: bool,
) -> pl.DataFrame:
    """Return the `limit` nearest neighbours of `preposition`, by the cosine of the rows of the PPMI matrix."""
    if limit is not None and limit < 0:
        raise PrepdbError(f"The number of rows cannot be negative, but limit is {limit}.")
    with store.begin_read() as connection:
        validate_single_language(connection, selection)
        set_names = resolve_feature_sets(connection, features)
        for name in set_names:
            if name != "cbow" and not WINDOW_NAME_PATTERN.fullmatch(name):
                validate_feature_set_rows(connection, selection.names, name)
        targets, frequencies, units = resolve_rows(connection, selection, [preposition], set_names, units)
        [target] = targets
        # The target is row 0.
        rows = [target, *(row for row, count in frequencies.items() if row != target and count >= min_count)]
        cells_by_set = {
            name: load_weighted_cells(connection, selection, name, rows=rows, units=units, columns=_CELL_COLUMNS)
            for name in [name for name in set_names if name != "cbow"] or [_CBOW_EXPLANATION]
        }
    vector_cells = [cells for name, cells in cells_by_set.items() if name in set_names]
    if "cbow" in set_names:  # Training writes to the store, so it must run outside the read context.
        from prepdb.features.cbow import load_cbow_cells

        vector_cells.append(load_cbow_cells(store, selection, rows))

    neighbours = (
        pl.DataFrame({"neighbour": rows, "cosine": _compute_cosines(vector_cells, len(rows))})
        .with_columns(
            frequency=pl.Series([frequencies[row] for row in rows]), row=pl.int_range(len(rows), dtype=pl.Int32)
        )
        .filter(pl.col("row") > 0, pl.col("cosine") != 0)
        .sort(pl.col("cosine").round(12), "neighbour", descending=[True, False])
        .slice(0, limit)
    )
    if neighbours.is_empty() and limit != 0:
        logger.info(
            f"No preposition that occurs {min_count} times or more shares a feature with {target} in "
            f"{'+'.join(set_names)}. Lower --min-count, or choose other --features."
        )
    return neighbours.join(
        _find_shared_features(cells_by_set, neighbours), on="row", how="left", maintain_order="left"
    ).select(pl.lit(target).alias("preposition"), pl.exclude("row"))


def _compute_cosines(cell_tables: Sequence[pl.DataFrame], row_count: int) -> pl.Series:
    """Return the cosine of each row with row 0, in the matrix that has `cell_tables` side by side."""
    dot_products, squared_norms = np.zeros(row_count), np.zeros(row_count)
    for cells in cell_tables:
        rows, columns, values = (cells[name].to_numpy() for name in ("row", "column", "value"))
        target_vector = np.zeros(columns.max(initial=-1) + 1)
        target_vector[columns[rows == 0]] = values[rows == 0]
        dot_products += np.bincount(rows, values * target_vector[columns], row_count)
        squared_norms += np.bincount(rows, values**2, row_count)
    norm_products = np.sqrt(squared_norms * squared_norms[0])
    return pl.Series(np.divide(dot_products, norm_products, out=np.zeros(row_count), where=norm_products > 0))


def _find_shared_features(cells_by_set: dict[str, pl.DataFrame], neighbours: pl.DataFrame) -> pl.DataFrame:
    """Return row, and the lists relations, features, counts and neighbour_counts.

    A feature is shared if its PPMI is positive with both prepositions. The lower of its two logDice scores ranks it,
    because the highest PPMI belongs to words that occur once or twice.
    """
    shared_cells = []
    for name, all_cells in cells_by_set.items():
        cells = all_cells.filter(pl.col("value") > 0)
        neighbour_cells = cells.join(neighbours, on="row", how="semi")
        pairs = neighbour_cells.join(cells.filter(row=0), on="column", suffix="_target")
        shared_cells.append(pairs.with_columns(relation=pl.lit(name)))
    return (
        pl.concat(shared_cells)
        .sort(-pl.min_horizontal("log_dice", "log_dice_target"), "relation", "feature")
        .select("row", relations="relation", features="feature", counts="count_target", neighbour_counts="count")
        .group_by("row")
        .agg(pl.all().head(SHARED_FEATURE_COUNT))
    )
