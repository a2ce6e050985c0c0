"""The registry of the clustering methods that commands and study files can name."""

import inspect
import re
import sys
from dataclasses import replace
from importlib import metadata, util
from pathlib import Path
from typing import Any

from prepdb.clustering.cmeans import cmeans
from prepdb.clustering.estimators import adapt_estimator, get_estimator_name
from prepdb.clustering.functions import adapt_function, get_function_name
from prepdb.clustering.kmeans import kmeans
from prepdb.clustering.layouts import HexagonalLayout
from prepdb.clustering.lsc import lsc, prepare_lsc_input
from prepdb.clustering.method import DEFAULT_HARD_SOFTENINGS, Method
from prepdb.clustering.minisom import minisom
from prepdb.clustering.nmf import SCALINGS, nmf, prepare_nmf_input
from prepdb.clustering.outputs import describe_exception
from prepdb.clustering.som import SomTask, som, train_soms
from prepdb.common.errors import PrepdbError, create_unknown_name_error

ENTRY_POINT_GROUP = "prepdb.methods"
_NAME_PATTERN = re.compile(r"\w[\w.+-]*")

_SOM_METHOD = Method(
    fit=som,
    fit_batch=lambda calls: train_soms([SomTask(*arguments) for arguments in calls]),
    layout=HexagonalLayout(),
    default_softenings=("hard", "centroid", "preposition"),
    default_weighting="relative",
    metric="euclidean",
)
METHODS = {
    "kmeans": Method(fit=kmeans, default_softenings=DEFAULT_HARD_SOFTENINGS),
    "cmeans": Method(fit=cmeans, options={"m": float}),
    "lsc": Method(fit=lsc, prepare_input=prepare_lsc_input, requires_features=True, requires_nonnegative=True),
    "nmf": Method(
        fit=nmf,
        prepare_input=prepare_nmf_input,
        requires_features=True,
        requires_nonnegative=True,
        options={"scaling": tuple(SCALINGS)},
        version=2,
    ),
    "som": _SOM_METHOD,
    "minisom": replace(_SOM_METHOD, fit=minisom, fit_batch=None),
}
BUILT_IN_METHOD_NAMES = tuple(METHODS)


def register_method(name: str, method: object) -> None:
    """Add `method` to METHODS. It replaces an earlier method of that `name`, unless that one is built in."""
    validate_method_name(name)
    METHODS[name] = adapt_method(method)


def validate_method_name(name: object) -> None:
    """Raise PrepdbError unless a method of the user's can be called `name`."""
    if not isinstance(name, str) or not _NAME_PATTERN.fullmatch(name):
        raise PrepdbError(
            f"{name!r} is not a valid method name. Use letters, digits, _, ., + and -, and begin with a letter."
        )
    if name in BUILT_IN_METHOD_NAMES:
        raise PrepdbError(f"{name} is the name of a built-in method. Choose another, such as my-{name}.")


def find_method(name: str) -> tuple[str, Method]:
    """Return the registered spelling of `name` and its method. Case and hyphens matter only between two candidates.

    A name that is not registered is looked up among the entry points of the installed packages.
    """
    if name not in METHODS:
        candidates = {_normalize_name(candidate): candidate for candidate in reversed(METHODS)}
        name = candidates.get(_normalize_name(name), name)
    if name not in METHODS:
        _load_entry_point(name)
    return name, METHODS[name]


def adapt_method(method: Any) -> Method:
    """Return the `Method` for an estimator, an estimator class, a function or a registered name."""
    if isinstance(method, Method):
        return method
    if isinstance(method, str):
        return find_method(method)[1]
    if name := _find_built_in_name(method):
        return METHODS[name]
    if _is_estimator(method):
        return adapt_estimator(method)
    if callable(method):
        return adapt_function(method)
    raise PrepdbError(
        f"method must be a name in quotes, an estimator with a fit method or a function, not {method!r:.80}."
    )


def get_default_name(method: Any) -> str:
    """Return the value of `runs.method` for an estimator or function that the user has not named."""
    if built_in_name := _find_built_in_name(method):
        return built_in_name
    name = get_estimator_name(method) if _is_estimator(method) else get_function_name(method)
    return f"my-{name}" if name in BUILT_IN_METHOD_NAMES else name


def load_plugin(path: Path) -> None:
    """Run the Python file at `path`, which calls `register_method`."""
    specification = util.spec_from_file_location(f"prepdb_plugin_{path.stem}", path)
    if not (path.is_file() and specification and specification.loader):
        raise PrepdbError(f"--plugin {path} is not a Python file. Name a .py file that calls prepdb.register_method.")
    module = sys.modules[specification.name] = util.module_from_spec(specification)
    try:
        specification.loader.exec_module(module)
    except Exception as error:
        raise PrepdbError(f"The plugin {path} raised {describe_exception(error)}. Fix the file.") from error


def _normalize_name(name: str) -> str:
    return name.lower().replace("-", "")


def _is_estimator(method: object) -> bool:
    return any(inspect.isroutine(getattr(method, name, None)) for name in ("fit", "fit_predict", "fit_transform"))


def _find_built_in_name(function: object) -> str | None:
    return next((name for name in BUILT_IN_METHOD_NAMES if METHODS[name].fit is function), None)


def _load_entry_point(name: str) -> None:
    entry_points = metadata.entry_points(group=ENTRY_POINT_GROUP)
    if name not in entry_points.names:
        error = create_unknown_name_error("method", name, [*METHODS, *sorted(entry_points.names)])
        raise PrepdbError(
            f"{error} To add a method, call prepdb.register_method, on the command line in a file that --plugin names."
        )
    try:
        method = entry_points[name].load()
    except Exception as error:
        raise PrepdbError(
            f"Loading the method {name} from {entry_points[name].value} raised {describe_exception(error)}. "
            "Reinstall its package."
        ) from error
    register_method(name, method)
