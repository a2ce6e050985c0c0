"""The data classes that describe runs in memory."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from prepdb.runs.kinds import RunKind

if TYPE_CHECKING:
    from prepdb.clustering import Clustering
    from prepdb.corpus.selection import Selection
    from prepdb.evaluation.arrays import BoolArray, FloatArray, NumericArray
    from prepdb.evaluation.silhouette import Silhouette

CLUSTER_COMMAND_STUDY = "cluster"  # This is `runs.study` for a clustering run that belongs to no study file.
EXTERNAL_FEATURES = "external"  # This is `runs.features` for a clustering that was computed outside prepdb.
DEFAULT_FEATURES = "nouns-dep"
DEFAULT_MEASURE = "bcubed_f"
MAX_PREPOSITIONS = 500  # This limits the rows of a clustering run.


class ThresholdSetting(NamedTuple):
    """A softening and its threshold, as in a row of the table `cuts`."""

    softening: str
    threshold: float


HARD_SETTING = ThresholdSetting("hard", 1.0)


@dataclass(frozen=True, kw_only=True)
class RunContext:
    """The command or study that requests runs, and the data that they are computed from.

    `content_hashes` maps the name of each feature set to the hash of its content in `selection`.
    """

    kind: RunKind
    study: str
    selection: Selection
    content_hashes: Mapping[str, str]

    @property
    def is_study_file(self) -> bool:
        return self.kind is RunKind.CLUSTERING and self.study != CLUSTER_COMMAND_STUDY


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """The settings that, together with the corpus content, determine a run. `parameters` is a JSON object."""

    method: str
    method_version: int
    k: int
    seed: int
    prepositions: tuple[str, ...]
    parameters: str = "{}"

    @property
    def approach(self) -> Self:
        """A key that is equal for settings that differ only in the number and arrangement of clusters."""
        return replace(self, k=0)


@dataclass(frozen=True, kw_only=True)
class ClusteringSettings(RunSettings):
    """The settings of a clustering run, which also define its input matrix."""

    features: str
    weighting: str | None
    top: int | None
    grid: str | None

    @property
    def approach(self) -> Self:
        return replace(self, k=0, grid=None)


@dataclass(frozen=True, eq=False)
class Assignments:
    """The clusters that a run assigns to each preposition, for each of its threshold settings.

    Attributes
    ----------
    values : boolean ndarray of shape (n_threshold_settings, n_prepositions, n_clusters)
    polysemy : ndarray of shape (n_prepositions,) or None
        The run's polysemy scores. If present, the polysemy measures use them instead of the numbers of clusters.
    """

    prepositions: tuple[str, ...]
    threshold_settings: Sequence[ThresholdSetting]
    values: BoolArray
    polysemy: FloatArray | None = None

    def select_softening(self, softening: str) -> Self:
        indices = [index for index, setting in enumerate(self.threshold_settings) if setting.softening == softening]
        if len(indices) == len(self.threshold_settings):
            return self
        threshold_settings = [self.threshold_settings[index] for index in indices]
        return replace(self, threshold_settings=threshold_settings, values=self.values[indices])


class TopFeatures(NamedTuple):
    """The columns of the table `cluster_features` for one run."""

    cluster: NumericArray
    rank: NumericArray
    feature: list[str]
    weight: FloatArray


@dataclass(frozen=True, kw_only=True)
class ClusteringRun:
    """A fitted clustering of prepositions."""

    settings: ClusteringSettings
    clustering: Clustering
    assignments: Assignments
    top_features: TopFeatures | None
    silhouette: Silhouette | None


@dataclass(frozen=True, kw_only=True)
class SenseRun:
    """The result of `classify` or `tag`, aggregated by preposition.

    Attributes
    ----------
    memberships : ndarray of shape (n_prepositions, n_classes)
        The share of each preposition's occurrences that is in each class.
    polysemy : ndarray of shape (n_prepositions,)
    min_share : float
        For scoring, a preposition is assigned to each class in which it has at least this share.
    """

    settings: RunSettings
    memberships: FloatArray
    polysemy: FloatArray
    min_share: float
    objective: float | None = None

    @property
    def assignments(self) -> Assignments:
        return Assignments(
            prepositions=self.settings.prepositions,
            threshold_settings=[ThresholdSetting("membership", self.min_share)],
            values=(self.memberships >= self.min_share)[None],
            polysemy=self.polysemy,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredRun:
    """The data of a stored run that scoring requires. `silhouette` has shape (n_prepositions,)."""

    number: int
    settings: RunSettings
    assignments: Assignments
    silhouette: FloatArray | None


@dataclass(frozen=True, kw_only=True)
class Refits:
    """The results of a run's settings with different seeds, and on resamples of the corpus."""

    seeds: Sequence[Assignments] = ()
    samples: Sequence[Assignments] = ()


def encode_parameters(**parameters: Any) -> str:
    """Return the JSON for `RunSettings.parameters`.

    False and empty values are omitted, so that a new optional parameter does not change the existing fingerprints.
    """
    return json.dumps({name: value for name, value in parameters.items() if value})
