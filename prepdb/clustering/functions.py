"""The adapter that makes a `Method` of a function of the user's."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from inspect import Parameter
from numbers import Integral
from types import FunctionType
from typing import Any

from prepdb.clustering.method import Method
from prepdb.clustering.outputs import convert_output
from prepdb.clustering.provenance import ProvenanceRecorder, compute_code_hash
from prepdb.clustering.result import Clustering
from prepdb.common.errors import PrepdbError
from prepdb.evaluation.arrays import FloatArray

K_PARAMETER_NAMES = ("n_clusters", "k", "n_components", "num_clusters", "n_topics")
SEED_PARAMETER_NAMES = ("random_state", "seed", "random_seed")

_POSITIONAL_KINDS = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC_KINDS = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_DEFAULT_SIGNATURE = inspect.signature(lambda matrix, k, seed, /: None)


def adapt_function(function: Callable[..., Any]) -> Method:
    """Return a method that calls `function(matrix, k, seed)`, or with as many of these arguments as it has."""
    signature = _get_signature(function)
    matrix_parameter, *parameters = signature.parameters.values()
    parameters = [parameter for parameter in parameters if parameter.kind not in _VARIADIC_KINDS]
    k_parameter, seed_parameter = _find_swept_parameters(parameters)
    options = {item.name: item.default for item in parameters if item not in (k_parameter, seed_parameter)}
    if required_names := [name for name, default in options.items() if default is Parameter.empty]:
        raise PrepdbError(
            f"The function {get_function_name(function)} requires the argument {required_names[0]}, but it receives "
            "only the matrix, k and seed. Add a default, or bind the argument with functools.partial."
        )

    def fit(matrix: FloatArray, k: int | None, seed: int, **option_values: Any) -> Clustering:
        call = signature.bind_partial()
        call.arguments.update({matrix_parameter.name: matrix.copy(), **option_values})
        if k_parameter and k is not None:
            call.arguments[k_parameter.name] = k
        if seed_parameter:
            call.arguments[seed_parameter.name] = seed
        output = function(*call.args, **call.kwargs)
        if not isinstance(output, Clustering):
            return convert_output(output, len(matrix), k)
        memberships = convert_output(output.memberships, len(matrix), k).memberships
        return replace(output, memberships=memberships)

    return Method(
        fit=fit,
        default_softenings=(),
        accepts_k=k_parameter is not None,
        requires_k=k_parameter is not None and k_parameter.default is Parameter.empty,
        default_k=get_integer(k_parameter and k_parameter.default),
        default_seed=get_integer(seed_parameter and seed_parameter.default) or 0,
        requires_features=True,
        options=dict.fromkeys(options, object),
        provenance=_describe_function(function, options),
        is_identified=False,
    )


def get_function_name(function: Any) -> str:
    definition = _get_definition(function)
    return str(definition.__name__).strip("<>")


def get_integer(value: object) -> int | None:
    """Return `value` if it is an integer of any type, or else None."""
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None


def _get_signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some compiled functions have no signature.
        return _DEFAULT_SIGNATURE
    parameters = list(signature.parameters.values())
    if any(parameter.kind is Parameter.VAR_POSITIONAL for parameter in parameters[:2]):
        return _DEFAULT_SIGNATURE
    if not parameters or parameters[0].kind not in _POSITIONAL_KINDS or parameters[0].name in K_PARAMETER_NAMES:
        raise PrepdbError(
            f"The first parameter of the function {get_function_name(function)} must be the matrix. "
            "Define it as function(matrix, k, seed), or pass an estimator itself."
        )
    return signature


def _find_swept_parameters(parameters: Sequence[Parameter]) -> tuple[Parameter | None, Parameter | None]:
    """Return the parameters for k and for the seed: by name, or else the next required positional ones."""
    parameters_by_name = {parameter.name: parameter for parameter in parameters}
    named_parameters = [
        next((parameters_by_name[name] for name in names if name in parameters_by_name), None)
        for names in (K_PARAMETER_NAMES, SEED_PARAMETER_NAMES)
    ]
    positional_parameters = (
        parameter
        for parameter in parameters
        if parameter.kind in _POSITIONAL_KINDS
        and parameter.default is Parameter.empty
        and parameter not in named_parameters
    )
    k_parameter, seed_parameter = (parameter or next(positional_parameters, None) for parameter in named_parameters)
    return k_parameter, seed_parameter


def _get_definition(function: Any) -> Any:
    """Return the function behind partial applications and decorators, or the class of a callable object."""
    while isinstance(function, partial):
        function = function.func
    function = inspect.unwrap(function)
    return function if hasattr(function, "__qualname__") else type(function)


def _describe_function(function: Any, options: dict[str, Any]) -> dict[str, Any]:
    recorder = ProvenanceRecorder()
    definition = _get_definition(function)
    if isinstance(definition, FunctionType):
        recorder.add_referenced_libraries(definition)
    return {
        "function": recorder.describe_definition(definition),
        "code": compute_code_hash(definition),
        "parameters": recorder.describe_parameters(options),
        "libraries": recorder.get_libraries(),
    }
