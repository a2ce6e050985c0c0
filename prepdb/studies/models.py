"""The validated definition of a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from prepdb.clustering.layouts import Shape
from prepdb.clustering.method import Method


class ClusterCountRange(NamedTuple):
    """An inclusive range of k. If `maximum` is None, the range extends to the number of rows."""

    minimum: int
    maximum: int | None

    def includes_count(self, cluster_count: int) -> bool:
        return self.minimum <= cluster_count and (self.maximum is None or cluster_count <= self.maximum)


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """One method on one matrix with one seed, over several values of k.

    Attributes
    ----------
    method : str
        The name of `implementation`.
    k_ranges : tuple of ClusterCountRange
        If it is empty, the method determines the number of clusters.
    shapes : tuple of Shape
        If it is empty, each shape that the method's layout has for a k is fitted.
    parameters : str
        The JSON object for `runs.parameters`, which includes `options`.
    """

    method: str
    implementation: Method
    features: str
    weighting: str
    top: int | None
    seed: int
    k_ranges: tuple[ClusterCountRange, ...]
    shapes: tuple[Shape, ...]
    parameters: str
    options: Mapping[str, Any] = field(compare=False)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Study:
    """A set of sweeps on the same prepositions. docs/clustering.md describes the settings."""

    name: str
    sweeps: list[Sweep]
    gold_names: list[str]
    rows_from: str | None
    prepositions: list[str]
    measures: list[str]
    repeat_count: int
