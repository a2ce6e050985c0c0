"""Description of the user's estimators and functions as JSON values, which runs record."""

import inspect
import math
import sys
from collections.abc import Mapping
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import xxhash

_DISTRIBUTION_NAMES = {"sklearn": "scikit-learn"}
_MAX_DEPTH = 8
_MAX_ITEMS = 100


class ProvenanceRecorder:
    """Describes values, and collects the libraries that they come from.

    Attributes
    ----------
    libraries : dict
        The version of each library, by name.
    is_complete : bool
        Whether the descriptions so far determine the behaviour of their values. That is so only for plain data and for
        scikit-learn's estimators, since any other code can depend on global variables, helpers and files.
    """

    def __init__(self) -> None:
        self.libraries: dict[str, str] = {}
        self.is_complete = True

    def describe_value(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | str):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return f"{value.dtype} array {value.shape} {xxhash.xxh3_64_hexdigest(value.tobytes())}"
        if depth < _MAX_DEPTH:
            if isinstance(value, list | tuple) and len(value) <= _MAX_ITEMS:
                return [self.describe_value(item, depth + 1) for item in value]
            if isinstance(value, dict) and len(value) <= _MAX_ITEMS:
                return self.describe_parameters(value, depth + 1)
            if hasattr(value, "get_params") and not isinstance(value, type):
                return self.describe_estimator(value, depth + 1)
        self.is_complete = False
        return self.describe_definition(value if hasattr(value, "__qualname__") else type(value))

    def describe_parameters(self, parameters: Mapping[Any, Any], depth: int = 0) -> dict[str, Any]:
        return {str(name): self.describe_value(parameters[name], depth) for name in sorted(parameters, key=str)}

    def describe_estimator(self, estimator: Any, depth: int = 0) -> dict[str, Any]:
        estimator_class = type(estimator)
        module_name = estimator_class.__module__
        # A frozen estimator has fitted state, which its parameters do not show.
        if not module_name.startswith("sklearn.") or module_name.startswith("sklearn.frozen"):
            self.is_complete = False
        for base_class in estimator_class.__mro__:
            self.add_library(base_class)
        return {
            "estimator": self.describe_definition(estimator_class),
            "parameters": self.describe_parameters(get_parameters(estimator), depth),
        }

    def describe_definition(self, definition: Any) -> str:
        """Return the import path of a class or function, without private modules."""
        self.add_library(definition)
        modules = str(getattr(definition, "__module__", None) or "").split(".")
        public_modules = [modules[0], *(name for name in modules[1:] if not name.startswith("_"))]
        return ".".join([*public_modules, definition.__qualname__]).lstrip(".")

    def add_library(self, value: Any) -> None:
        """Record the version of the package that defines the module, class or function `value`, if it has one."""
        module_name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        package_name = str(module_name).partition(".")[0]
        if package_name in sys.stdlib_module_names:
            return
        if version := getattr(sys.modules.get(package_name), "__version__", None):
            self.libraries[_DISTRIBUTION_NAMES.get(package_name, package_name)] = str(version)

    def add_referenced_libraries(self, function: FunctionType) -> None:
        """Record the libraries that `function` imports or reaches through its global and closure variables."""
        for name in _list_names(function.__code__):
            self.add_library(function.__globals__.get(name))
            self.add_library(sys.modules.get(name))
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The cell is empty.
                self.add_library(cell.cell_contents)

    def get_libraries(self) -> dict[str, str]:
        return dict(sorted(self.libraries.items()))


def get_parameters(estimator: Any) -> dict[str, Any]:
    """Return the constructor parameters of `estimator` or, if it has no `get_params`, its public attributes."""
    if hasattr(estimator, "get_params"):
        has_deep = "deep" in inspect.signature(estimator.get_params).parameters
        return dict(estimator.get_params(deep=False) if has_deep else estimator.get_params())
    attributes = getattr(estimator, "__dict__", {})
    return {name: value for name, value in attributes.items() if name == name.strip("_")}


def compute_code_hash(definition: Any) -> str:
    """Return a hash of the bytecode of a function, or of the methods of a class. It ignores line numbers."""
    members = vars(definition).values() if isinstance(definition, type) else [definition]
    descriptions = [_describe_code(member.__code__) for member in members if hasattr(member, "__code__")]
    return xxhash.xxh3_64_hexdigest(repr(descriptions).encode())


def _describe_code(constant: Any) -> Any:
    if isinstance(constant, CodeType):
        return constant.co_code, constant.co_names, [_describe_code(item) for item in constant.co_consts]
    # The order of a set differs between processes.
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def _list_names(code: CodeType) -> list[str]:
    nested_names = (name for item in code.co_consts if isinstance(item, CodeType) for name in _list_names(item))
    return [*code.co_names, *nested_names]
