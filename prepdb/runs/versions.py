"""Method versions for the runs whose settings do not determine their results.

The result of a user's function can depend on anything, such as a global variable or a file. So it is computed each
time and compared with the stored runs. Equal results share a version, and a different result starts a new one.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from prepdb.runs.models import ClusteringRun, RunContext, RunSettings
from prepdb.runs.repository import find_runs
from prepdb.sql import get_statement
from prepdb.storage import Connection

MEMBERSHIP_TOLERANCE = 1e-12

type _StoredRuns = Mapping[RunSettings, tuple[int, int]]  # A value has the number and the k of a run.


def assign_method_versions(
    connection: Connection, context: RunContext, runs: Sequence[ClusteringRun], method_names: Collection[str]
) -> list[ClusteringRun]:
    """Return `runs` with a version for each of `method_names` under which no stored run has other memberships."""
    stored_runs = find_runs(connection, context)
    versions = {}
    for name in method_names:
        runs_by_version: dict[int, dict[RunSettings, tuple[int, int]]] = defaultdict(dict)
        for settings, number in stored_runs.items():
            if settings.method == name:
                runs_by_version[settings.method_version][_get_request_key(settings)] = (number, settings.k)
        method_runs = [run for run in runs if run.settings.method == name]
        versions[name] = _select_version(connection, method_runs, runs_by_version)
    return [
        replace(run, settings=replace(run.settings, method_version=versions[run.settings.method]))
        if run.settings.method in versions
        else run
        for run in runs
    ]


def _get_request_key(settings: RunSettings) -> RunSettings:
    """Return `settings` without the method version and, if the method has determined it, without k."""
    has_automatic_k = json.loads(settings.parameters).get("automatic_k")
    return replace(settings, method_version=0, k=0 if has_automatic_k else settings.k)


def _select_version(
    connection: Connection, runs: Sequence[ClusteringRun], runs_by_version: Mapping[int, _StoredRuns]
) -> int:
    """Return the latest version unless `runs` contradict it, or else an earlier one that they repeat, or a new one."""
    for index, version in enumerate(sorted(runs_by_version, reverse=True)):
        stored_runs = runs_by_version[version]
        pairs = [(run, stored_runs[key]) for run in runs if (key := _get_request_key(run.settings)) in stored_runs]
        has_equal_k = all(run.settings.k == k for run, (_, k) in pairs)
        runs_by_number = {number: run for run, (number, _) in pairs}
        if (pairs or index == 0) and has_equal_k and _has_stored_memberships(connection, runs_by_number):
            return version
    parameters = {"method": runs[0].settings.method}
    [last_version] = connection.fetch_column(get_statement("runs.last_method_version"), parameters)
    return last_version + 1


def _has_stored_memberships(connection: Connection, runs_by_number: Mapping[int, ClusteringRun]) -> bool:
    """Return whether each run has the memberships that are stored under its number."""
    if not runs_by_number:
        return True
    stored = {number: np.zeros_like(run.clustering.memberships) for number, run in runs_by_number.items()}
    rows = connection.fetch_rows(get_statement("runs.method_memberships"), {"runs": list(runs_by_number)})
    for number, prepositions, clusters, weights in rows:
        row_indices = {name: index for index, name in enumerate(runs_by_number[number].settings.prepositions)}
        stored[number][[row_indices[name] for name in prepositions], np.array(clusters) - 1] = weights
    return all(
        np.allclose(stored[number], run.clustering.memberships, rtol=0, atol=MEMBERSHIP_TOLERANCE)
        for number, run in runs_by_number.items()
    )
