"""The interface through which studies use a clustering method, whether it is built in or the user's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from prepdb.clustering.geometry import Metric
from prepdb.clustering.layouts import Layout
from prepdb.clustering.result import Clustering
from prepdb.clustering.softening import assign_by_centroid, assign_by_preposition, assign_by_probability
from prepdb.evaluation.arrays import FloatArray

DISTANCE_SOFTENINGS = {
    "centroid": assign_by_centroid,
    "preposition": assign_by_preposition,
    "probability": assign_by_probability,
}
DEFAULT_HARD_SOFTENINGS = ("hard", "preposition", "probability")
DEFAULT_SOFT_SOFTENINGS = ("membership",)

# An option is an `int`, a `float`, one of a tuple of strings, or with `object` any value that JSON can represent.
type OptionType = type | tuple[str, ...]
type FitArguments = tuple[Any, Any, int]


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    """A clustering method.

    Attributes
    ----------
    fit : callable
        Called as `fit(matrix, size, seed, **options)`. `layout` supplies `size`, which is k by default.
    fit_batch : callable or None
        Receives the positional arguments of several calls of `fit`, on matrices with equally many rows, and returns
        the same results as those calls.
    prepare_input : callable or None
        Converts a matrix to the first argument of `fit`. It is called once for all fits on that matrix.
    default_softenings : tuple of str
        A method is hard if they include "hard". If they are empty, they depend on whether `fit` returns labels.
    accepts_k, requires_k : bool
        Whether `fit` accepts and requires a number of clusters. It receives None to determine that number itself.
    default_k, default_seed : int
        The values for a sweep that does not set `k` or `seed`.
    requires_features : bool
        Whether `fit` requires the feature matrix. Otherwise it receives Gram coordinates.
    requires_nonnegative : bool
        Whether a column with negative values must be split into two.
    options : mapping
        The keyword parameters of `fit` that a study can set, with their types.
    provenance : mapping
        The estimator or function of the user's, its parameters and the library versions. Each run records it.
    is_identified : bool
        Whether `version` and `provenance` determine the results. If not, a stored run never replaces a fit.
    version : int
        Increment it whenever the method's results change, so that stored runs are not reused.
    """

    fit: Callable[..., Clustering]
    fit_batch: Callable[[Sequence[FitArguments]], list[Clustering]] | None = None
    prepare_input: Callable[[FloatArray], Any] | None = None
    layout: Layout = field(default_factory=Layout)
    default_softenings: tuple[str, ...] = DEFAULT_SOFT_SOFTENINGS
    default_weighting: str = "ppmi"
    metric: Metric = "cosine"
    accepts_k: bool = True
    requires_k: bool = True
    default_k: int | None = None
    default_seed: int = 0
    requires_features: bool = False
    requires_nonnegative: bool = False
    options: Mapping[str, OptionType] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)
    is_identified: bool = True
    version: int = 1

    @property
    def is_external(self) -> bool:
        """Whether `fit` runs code from outside prepdb, which may fail and may not be thread-safe."""
        return bool(self.provenance)

    @property
    def supported_softenings(self) -> tuple[str, ...]:
        if not self.default_softenings:
            return ("hard", *DISTANCE_SOFTENINGS, *DEFAULT_SOFT_SOFTENINGS)
        return ("hard", *DISTANCE_SOFTENINGS) if "hard" in self.default_softenings else self.default_softenings

    def get_default_softenings(self, clustering: Clustering) -> tuple[str, ...]:
        return self.default_softenings or (
            DEFAULT_HARD_SOFTENINGS if clustering.is_from_labels else DEFAULT_SOFT_SOFTENINGS
        )

    def record_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return the entries of `runs.parameters` that describe this method with `options`."""
        if not self.is_external:
            return dict(options)
        return {**self.provenance, "parameters": {**self.provenance["parameters"], **options}}
