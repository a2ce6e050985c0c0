"""The adapter that makes a `Method` of a scikit-learn-style estimator.

scikit-learn is imported only inside functions, because the registry imports this module for every study.
"""

import copy
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from prepdb.clustering.functions import K_PARAMETER_NAMES, SEED_PARAMETER_NAMES, get_integer
from prepdb.clustering.geometry import compute_distances, compute_gram_coordinates, normalize_rows
from prepdb.clustering.method import Method
from prepdb.clustering.outputs import InvalidOutputError, convert_output, describe_exception
from prepdb.clustering.provenance import ProvenanceRecorder, compute_code_hash, get_parameters
from prepdb.clustering.result import Clustering
from prepdb.common.errors import PrepdbError
from prepdb.evaluation.arrays import FloatArray

# A full covariance matrix of more features takes too long to invert, and 800 MB for the default of 10,000.
MAX_COVARIANCE_FEATURES = 1000

# The first of these fitted attributes, times its sign, is the objective.
_OBJECTIVE_SIGNS = {"inertia_": 1, "reconstruction_err_": 1, "lower_bound_": -1, "bound_": 1}
_LABEL_ATTRIBUTES = ("labels_", "row_labels_")


def adapt_estimator(estimator: Any) -> Method:
    """Return a method that fits copies of `estimator`. In a pipeline, k and the options apply to the last step."""
    try:
        template = estimator() if isinstance(estimator, type) else _copy_estimator(estimator)
    except Exception as error:
        raise PrepdbError(
            f"Creating a copy of {get_estimator_name(estimator)} raised {describe_exception(error)}. "
            "Pass an instance that sklearn.base.clone or copy.deepcopy can copy, or a function that creates one."
        ) from error
    steps = _list_steps(template)
    parameters = get_parameters(steps[-1])
    k_name = _find_k_name(parameters)
    seeds = [get_integer(getattr(step, name)) for step, name in _find_seed_parameters(steps)]
    swept_names = (k_name, *SEED_PARAMETER_NAMES)

    recorder = ProvenanceRecorder()
    provenance = recorder.describe_estimator(steps[-1])
    for name in swept_names:  # The columns k and seed record them.
        provenance["parameters"].pop(name, None)
    if len(steps) > 1:
        provenance["preprocessing"] = [recorder.describe_estimator(step) for step in steps[:-1]]
    if not recorder.is_complete:
        provenance["code"] = compute_code_hash(type(steps[-1]))
    return Method(
        fit=partial(_fit_copy, template, k_name),
        default_softenings=(),
        accepts_k=k_name is not None,
        requires_k=k_name == "n_components",
        default_k=get_integer(parameters[k_name]) if k_name else None,
        default_seed=next((seed for seed in reversed(seeds) if seed is not None), 0),
        requires_features=True,
        requires_nonnegative=any(map(_requires_nonnegative, steps)),
        options={name: object for name in parameters if name not in swept_names},
        provenance={**provenance, "libraries": recorder.get_libraries()},
        is_identified=recorder.is_complete,
    )


def get_estimator_name(estimator: Any) -> str:
    """Return the class name of `estimator`, or those of a pipeline's steps joined by +."""
    if isinstance(estimator, type):
        return estimator.__name__
    return "+".join(type(step).__name__ for step in _list_steps(estimator))


def _copy_estimator(estimator: Any) -> Any:
    """Return an unfitted copy of `estimator`, or a deep copy if it does not follow scikit-learn's conventions."""
    from sklearn.base import clone

    with suppress(TypeError, RuntimeError, AttributeError):
        return clone(estimator)
    return copy.deepcopy(estimator)


def _list_steps(estimator: Any) -> list[Any]:
    """Return the estimators of a pipeline, including those of nested ones, or else only `estimator`."""
    from sklearn.pipeline import Pipeline

    if not isinstance(estimator, Pipeline):
        return [estimator]
    steps = [step for _, step in estimator.steps if step is not None and not isinstance(step, str)]
    return [nested_step for step in steps for nested_step in _list_steps(step)] or [estimator]


def _find_k_name(parameters: dict[str, Any]) -> str | None:
    if parameters.get("distance_threshold") is not None:  # It replaces n_clusters in agglomerative clustering.
        return None
    return next((name for name in K_PARAMETER_NAMES if name in parameters), None)


def _find_seed_parameters(estimators: list[Any]) -> Iterator[tuple[Any, str]]:
    """Yield each of `estimators` that has a seed, after those that its parameters contain, with the seed's name."""
    for estimator in estimators:
        parameters = get_parameters(estimator)
        yield from _find_seed_parameters(_list_nested_estimators(list(parameters.values())))
        yield from ((estimator, name) for name in SEED_PARAMETER_NAMES if name in parameters)


def _list_nested_estimators(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [estimator for item in value for estimator in _list_nested_estimators(item)]
    return [value] if hasattr(value, "get_params") and not isinstance(value, type) else []


def _requires_nonnegative(estimator: Any) -> bool:
    with suppress(AttributeError):  # It does not inherit from BaseEstimator.
        return bool(estimator.__sklearn_tags__().input_tags.positive_only)
    return False


def _set_parameters(estimator: Any, parameters: dict[str, Any]) -> None:
    if hasattr(estimator, "set_params"):
        estimator.set_params(**parameters)
        return
    for name, value in parameters.items():
        setattr(estimator, name, value)


def _configure_steps(template: Any, parameters: dict[str, Any], seed: int) -> list[Any]:
    """Return the steps of a copy of `template`. `seed` replaces the last seed, and each other one that is not fixed."""
    steps = _list_steps(copy.deepcopy(template))
    _set_parameters(steps[-1], parameters)
    for index, (estimator, name) in enumerate(reversed(list(_find_seed_parameters(steps)))):
        if index == 0 or get_integer(getattr(estimator, name)) is None:
            _set_parameters(estimator, {name: seed})
    return steps


def _fit_copy(
    template: Any, k_name: str | None, matrix: FloatArray, k: int | None, seed: int, /, **options: Any
) -> Clustering:
    """Fit a copy of `template` on the dense `matrix` or, if that fails, on its sparse form."""
    from scipy.sparse import csr_matrix

    parameters = {**options, k_name: k} if k_name and k else options
    steps = _configure_steps(template, parameters, seed)
    try:
        output = _fit_steps(steps, matrix.copy())
    except (TypeError, ValueError, AttributeError) as dense_error:
        steps = _configure_steps(template, parameters, seed)
        try:
            output = _fit_steps(steps, csr_matrix(matrix))
        except Exception:
            raise dense_error from None
    clustering = convert_output(output, len(matrix), k)
    components: Any = getattr(steps[-1], "components_", None)
    has_components = len(steps) == 1 and np.shape(components) == (clustering.memberships.shape[1], matrix.shape[1])
    return replace(
        clustering,
        objective=_get_objective(steps[-1]),
        converged=bool(getattr(steps[-1], "converged_", True)),
        components=normalize_rows(np.asarray(components, float)) if has_components else None,
    )


def _fit_steps(steps: list[Any], matrix: Any) -> Any:
    """Return the labels or weights of the last of `steps`."""
    is_dense = isinstance(matrix, np.ndarray)
    for step in steps[:-1]:
        matrix = step.fit_transform(matrix) if hasattr(step, "fit_transform") else step.fit(matrix).transform(matrix)
        if is_dense and hasattr(matrix, "toarray"):
            matrix = matrix.toarray()
    return _compute_output(steps[-1], _convert_input(steps[-1], matrix) if is_dense else matrix)


def _convert_input(estimator: Any, matrix: Any) -> Any:
    """Return the pairwise matrix or the Gram coordinates of `matrix` if `estimator` needs them, or else `matrix`."""
    parameters = {name: value for name, value in get_parameters(estimator).items() if isinstance(value, str)}
    is_square = np.shape(matrix) == (len(matrix), len(matrix))  # An earlier step may have computed the pairs.
    if "precomputed" in (parameters.get("metric"), parameters.get("affinity")) and not is_square:
        distances = compute_distances(np.asarray(matrix), np.asarray(matrix), "cosine")
        distances = (distances + distances.T) / 2
        return distances if parameters.get("metric") == "precomputed" else np.maximum(1 - distances, 0)
    if parameters.get("covariance_type") in ("full", "tied") and np.shape(matrix)[1] > MAX_COVARIANCE_FEATURES:
        return compute_gram_coordinates(matrix)
    return matrix


def _compute_output(estimator: Any, matrix: Any) -> Any:
    """Fit `estimator`. Labels take precedence over `transform`, which for k-means and its like returns distances."""
    if hasattr(estimator, "predict_proba"):
        estimator.fit(matrix)
        return estimator.predict_proba(matrix)
    if hasattr(estimator, "fit_predict"):
        return estimator.fit_predict(matrix)
    weights = None
    if hasattr(estimator, "fit_transform"):
        weights = estimator.fit_transform(matrix)
    else:
        estimator.fit(matrix)
    for name in _LABEL_ATTRIBUTES:
        if hasattr(estimator, name):
            return getattr(estimator, name)
    if hasattr(estimator, "predict"):
        return estimator.predict(matrix)
    if weights is None and not hasattr(estimator, "transform"):
        raise InvalidOutputError(
            "has none of predict_proba, fit_predict, labels_, predict and transform. "
            "Pass a function that fits it and returns the memberships."
        )
    return estimator.transform(matrix) if weights is None else weights


def _get_objective(estimator: Any) -> float:
    for name, sign in _OBJECTIVE_SIGNS.items():
        if isinstance(value := getattr(estimator, name, None), float | np.floating):
            return sign * float(value)
    return np.nan
