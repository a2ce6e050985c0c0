"""Resolution of the setting `method`, which may contain names, estimators and functions."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from prepdb.clustering.method import Method
from prepdb.clustering.registry import adapt_method, find_method, get_default_name, validate_method_name


class NamedMethod(NamedTuple):
    name: str
    method: Method


def resolve_methods(value: Any) -> list[NamedMethod]:
    """Return the methods in `value`: one method, a dict of named ones, or a list of these and of (name, method)."""
    methods: list[NamedMethod] = []
    for name, method in _iterate_methods(value):
        if NamedMethod(name, method) in methods:
            continue
        # Two closures can have the same name and provenance, and their runs must not be taken for each other.
        used_names = {item.name for item in methods}
        unique_name, number = name, 1
        while not method.is_identified and unique_name in used_names:
            number += 1
            unique_name = f"{name}-{number}"
        methods.append(NamedMethod(unique_name, method))
    return methods


def _is_named_pair(item: Any) -> bool:
    """Return whether `item` is a tuple of a name and a method, as in the steps of a pipeline."""
    return isinstance(item, tuple) and [isinstance(value, str) for value in item] == [True, False]


def _iterate_methods(value: Any) -> Iterator[tuple[str, Method]]:
    if isinstance(value, str):
        yield from (find_method(name.strip()) for name in value.split(",") if name.strip())
    elif isinstance(value, Mapping):
        for name, method in value.items():
            validate_method_name(name)
            yield name, adapt_method(method)
    elif isinstance(value, Iterable) and not (callable(value) or hasattr(value, "fit")):
        for item in value:
            yield from _iterate_methods(dict([item]) if _is_named_pair(item) else item)
    else:
        method = adapt_method(value)
        yield get_default_name(value), method
