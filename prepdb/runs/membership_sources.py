"""Conversion of the arrays, dicts and Parquet files that hold memberships to sources for the table reader."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any, override

import numpy as np
import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.io.frames import FrameSource, TableSource, convert_to_polars, is_frame, resolve_table_source

_PARQUET_SUFFIXES = (".parquet", ".pq")
_BINARY_SUFFIXES = (".rds", ".rda", ".rdata", ".npy", ".npz", ".pkl", ".feather")


@dataclass(frozen=True, eq=False)
class _NamedSource(FrameSource):
    name: str

    @override
    def __str__(self) -> str:
        return self.name


def resolve_membership_source(
    memberships: Any, prepositions: Any, is_preposition: Callable[[str], bool]
) -> TableSource:
    """Return `memberships` as a path or frame. `prepositions` names the rows of an array, and is otherwise None."""
    if prepositions is not None:
        return _convert_array(memberships, prepositions)
    if isinstance(memberships, str | os.PathLike):
        return _load_file_source(memberships)
    if isinstance(memberships, Mapping):
        return _convert_mapping(memberships, is_preposition)
    if is_frame(memberships):
        return resolve_table_source(memberships)
    if hasattr(memberships, "to_frame") and hasattr(memberships, "reset_index"):  # It is a pandas Series.
        is_long = memberships.index.nlevels > 1
        return resolve_table_source(memberships.to_frame("weight" if is_long else "cluster"))
    raise PrepdbError(
        f"memberships is of the type {type(memberships).__name__}, which does not name its prepositions. "
        "Pass prepositions=[...] with an array, or pass a data frame, a dict or a path."
    )


def _load_file_source(path: str | os.PathLike[str]) -> TableSource:
    suffix = Path(path).suffix.lower()
    if suffix in _BINARY_SUFFIXES:
        raise PrepdbError(f"{path} has the unsupported format {suffix}. Save it as CSV, in R with write.csv.")
    if suffix not in _PARQUET_SUFFIXES:
        return path
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with Path(os.path.expanduser(path)).open("rb") as file:  # noqa: PTH111
            table = parquet.ParquetFile(file).read()
    except OSError as error:
        raise PrepdbError(f"{path} cannot be read: {error.strerror or error}. Check the path.") from None
    except pa.ArrowException as error:
        raise PrepdbError(f"{path} cannot be read as Parquet ({error}). Save it again, or as CSV.") from None
    # pandas stores an unnamed index as the last column.
    frame = convert_to_polars(table).select(pl.col("^__index_level_0__$"), pl.exclude("__index_level_0__"))
    return _NamedSource(frame, str(path))


def _convert_array(values: Any, prepositions: Any) -> FrameSource:
    if isinstance(values, str | os.PathLike | Mapping):
        raise PrepdbError(f"prepositions applies only to an array, not to a {type(values).__name__}. Omit it.")
    prepositions = getattr(prepositions, "prepositions", prepositions)  # It may be the Matrix that was clustered.
    if not isinstance(prepositions, Iterable):
        raise PrepdbError(f"prepositions must be a list of names, not {prepositions!r:.60}.")
    names = [str(name) for name in (prepositions.split(",") if isinstance(prepositions, str) else prepositions)]
    try:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError:
        raise PrepdbError("The rows of memberships have different lengths. Give each a weight per cluster.") from None
    if array.ndim not in (1, 2) or len(array) != len(names):
        raise PrepdbError(
            f"memberships has the shape {array.shape}, but {len(names)} prepositions require "
            f"({len(names)},) for labels or ({len(names)}, k) for weights."
        )
    if repeated_names := [name for name, count in Counter(names).items() if count > 1]:
        raise PrepdbError(f"prepositions contains {repeated_names[0]} more than once. Name each row once.")
    if array.ndim == 1:
        return _build_source(("preposition", "cluster"), zip(names, array.tolist(), strict=True), "The array")
    rows = [[name, *weights] for name, weights in zip(names, array.tolist(), strict=True)]
    return _build_source(["preposition", *map(str, range(1, array.shape[1] + 1))], rows, "The array")


def _convert_mapping(mapping: Mapping[Any, Any], is_preposition: Callable[[str], bool]) -> FrameSource:
    """Convert a dict from prepositions to labels or weights, from clusters to members, or from columns to values."""
    values = list(mapping.values())
    if "preposition" in mapping and all(map(_is_collection, values)):
        if len(set(map(len, values))) > 1:
            raise PrepdbError("The columns of the dict have different lengths. Give each a value for every row.")
        return _build_source(list(map(str, mapping)), zip(*values, strict=True), "The dict")
    if _are_weight_vectors(values):
        return _convert_array(values, list(mapping))
    cells = [(key, item, weight) for key, value in mapping.items() for item, weight in _list_weighted_items(value)]
    has_cluster_keys = sum(is_preposition(str(key)) for key, _, _ in cells) < sum(
        is_preposition(str(item)) for _, item, _ in cells
    )
    columns = ("cluster", "preposition", "weight") if has_cluster_keys else ("preposition", "cluster", "weight")
    if not has_cluster_keys:  # A preposition with an empty list is noise.
        cells += [(key, -1, 1) for key, value in mapping.items() if _is_collection(value) and not len(value)]
    return _build_source(columns, cells, "The dict")


def _is_collection(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _list_weighted_items(value: Any) -> list[tuple[Any, Any]]:
    if hasattr(value, "items"):
        return list(value.items())
    return [(item, 1) for item in value] if _is_collection(value) else [(value, 1)]


def _are_weight_vectors(values: list[Any]) -> bool:
    """Return whether `values` are sequences of weights, as opposed to labels, which are distinct whole numbers."""
    if not values or not all(isinstance(value, list | tuple | np.ndarray) for value in values):
        return False
    items = [item for value in values for item in value]
    if not all(isinstance(item, Real | np.bool_) for item in items):
        return False
    if not all(isinstance(item, Integral) and not isinstance(item, bool) for item in items):
        return True
    has_repeated_items = any(len(set(value)) < len(value) for value in values)
    return has_repeated_items or (set(map(len, values)) == {2} and set(items) <= {0, 1})


def _build_source(columns: Collection[str], rows: Iterable[Iterable[Any]], name: str) -> FrameSource:
    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    return _NamedSource(pl.DataFrame(texts, dict.fromkeys(columns, pl.String), orient="row"), name)
