"""Storage and scoring of a clustering that was computed outside prepdb. It forms a study of one run."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from prepdb.clustering import DEFAULT_THRESHOLDS, Clustering, assign_by_membership
from prepdb.clustering.geometry import compute_row_shares
from prepdb.clustering.registry import BUILT_IN_METHOD_NAMES
from prepdb.common.errors import PrepdbError
from prepdb.corpus.feature_sets import get_saved_feature_sets
from prepdb.corpus.prepositions import get_frequencies_including_units, get_preposition_frequencies
from prepdb.corpus.selection import Selection, validate_name, validate_single_language
from prepdb.runs.gold_standards import describe_caveats, read_gold_standards, select_gold_standards
from prepdb.runs.kinds import RunKind
from prepdb.runs.membership_tables import ExternalMemberships, read_memberships
from prepdb.runs.models import (
    DEFAULT_MEASURE,
    EXTERNAL_FEATURES,
    HARD_SETTING,
    Assignments,
    ClusteringRun,
    ClusteringSettings,
    Refits,
    RunContext,
    ThresholdSetting,
)
from prepdb.runs.repository import add_runs, find_run
from prepdb.runs.scoring import ScoringRequest
from prepdb.runs.versions import assign_method_versions
from prepdb.sql import get_statement
from prepdb.storage import Connection, Store
from prepdb.studies.config import BUNDLED_STUDIES, RESERVED_STUDY_NAMES
from prepdb.studies.config_schema import StudyConfig, SweepConfig
from prepdb.studies.result import StudyResult, complete_study


def add_clustering(
    store: Store,
    selection: Selection,
    name: str,
    memberships: Any,
    *,
    prepositions: Any,
    settings: dict[str, Any],
    encoding: str,
) -> StudyResult:
    """Store and score `memberships`. `settings` has the arguments `gold`, `measures` and `thresholds`."""
    settings = {key: value for key, value in settings.items() if value is not None}
    config = StudyConfig.parse_settings({"name": name, **settings})
    thresholds = sorted(set(SweepConfig.parse_settings(settings).thresholds))
    with store.begin_read() as connection:
        _validate_clustering_name(connection, name)
        validate_single_language(connection, selection)
        all_gold_standards = read_gold_standards(connection, selection)
        gold_standards, notes = select_gold_standards(all_gold_standards, config.gold, selection)
        available_rows = _list_available_rows(connection, selection)
        content_hashes = {EXTERNAL_FEATURES: selection.compute_content_hash(connection, EXTERNAL_FEATURES)}
    context = RunContext(kind=RunKind.CLUSTERING, study=name, selection=selection, content_hashes=content_hashes)
    run = _build_run(name, read_memberships(memberships, prepositions, available_rows, encoding=encoding), thresholds)

    def store_run(connection: Connection) -> ScoringRequest:
        [versioned_run] = assign_method_versions(connection, context, [run], [name])
        is_new = find_run(connection, context, versioned_run.settings) is None
        [run_number] = add_runs(connection, context, [versioned_run])
        return ScoringRequest(
            context=context,
            settings_by_run={run_number: versioned_run.settings},
            new_runs={run_number: versioned_run} if is_new else {},
            gold_standards=gold_standards,
            measures=config.measures or [DEFAULT_MEASURE],
            compute_refits=lambda _: {run_number: Refits()},
        )

    return complete_study(store, store_run, notes + describe_caveats(gold_standards, run.settings.prepositions))


def _validate_clustering_name(connection: Connection, name: str) -> None:
    validate_name("clustering", name)
    feature_sets = connection.fetch_column(get_statement("runs.study_features"), {"study": name})
    is_reserved = name in (*BUILT_IN_METHOD_NAMES, *BUNDLED_STUDIES, *RESERVED_STUDY_NAMES)
    if is_reserved or set(feature_sets) - {EXTERNAL_FEATURES}:
        raise PrepdbError(f"{name} is the name of a method, study or command. Choose another, such as my-{name}.")


def _list_available_rows(connection: Connection, selection: Selection) -> dict[str, int]:
    """Return the frequency of each preposition, each unit and each row of a saved feature set."""
    saved_rows = get_preposition_frequencies(connection, selection, list(get_saved_feature_sets(connection)))
    frequencies = get_frequencies_including_units(connection, selection)
    return frequencies | {row: frequency for row, frequency in saved_rows.items() if row not in frequencies}


def _build_run(name: str, external: ExternalMemberships, thresholds: Sequence[float]) -> ClusteringRun:
    memberships = compute_row_shares(external.weights)
    threshold_settings = _list_threshold_settings(external, thresholds)
    # Rounding keeps a weight such as 0.3 at its threshold, whatever the rounding error of the row's sum.
    values = assign_by_membership(
        memberships.round(12), np.array([setting.threshold for setting in threshold_settings]).round(12)
    )
    parameters = {"thresholds": list(thresholds)} if thresholds else {}
    settings = ClusteringSettings(
        method=name,
        method_version=1,
        k=len(external.cluster_names),
        seed=0,
        prepositions=external.prepositions,
        parameters=json.dumps({**parameters, "automatic_k": True, "clusters": external.cluster_names}),
        features=EXTERNAL_FEATURES,
        weighting=None,
        top=None,
        grid=None,
    )
    return ClusteringRun(
        settings=settings,
        clustering=Clustering(memberships, np.nan),
        assignments=Assignments(external.prepositions, threshold_settings, values),
        top_features=None,
        silhouette=None,
    )


def _list_threshold_settings(external: ExternalMemberships, thresholds: Sequence[float]) -> list[ThresholdSetting]:
    """Return `thresholds` or the default ones. Memberships without grades have one setting, which keeps them all."""
    if not thresholds:
        max_cluster_count = int(np.count_nonzero(external.weights, axis=1).max())
        if max_cluster_count == 1:
            return [HARD_SETTING]
        is_graded = not np.isin(external.weights, (0, 1)).all()
        thresholds = DEFAULT_THRESHOLDS.tolist() if is_graded else [1 / max_cluster_count]
    return [ThresholdSetting("membership", threshold) for threshold in thresholds]
