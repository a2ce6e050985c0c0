"""Writes docs/api.md from the docstrings of the public API. Usage, in tests/: python -m support.api_page"""

import annotationlib
import ast
import importlib
import inspect
import re
from pathlib import Path

from docstring_parser import DocstringStyle, parse

import prepdb
from support.paths import ROOT

API_PAGE = ROOT / "docs" / "api.md"
INTRODUCTION = """# API reference

This page is generated from the docstrings, which `help()` also shows. [Python](python.md) introduces the API.
Tables are Polars frames. Every error that you can correct raises `prepdb.PrepdbError`.
"""


def list_public_functions():
    """Return the functions of the package and the methods of `Database`, by the name under which users call them."""
    functions = {f"prepdb.{name}": getattr(prepdb, name) for name in prepdb.__all__}
    functions |= {f"db.{name}": method for name, method in list_public_methods(prepdb.Database).items()}
    return {name: function for name, function in functions.items() if inspect.isfunction(function)}


def list_public_methods(result_class):
    """Return the methods that prepdb defines for `result_class`, in alphabetical order."""
    methods = inspect.getmembers(result_class, inspect.isfunction)
    return {name: method for name, method in methods if name[0] != "_" and method.__module__.startswith("prepdb.")}


def list_result_classes():
    """Return the classes of prepdb that the methods of `Database` return. They are imported only for type checking."""
    annotations = " ".join(str(function.__annotations__.get("return")) for function in list_public_functions().values())
    modules = {
        alias.name: node.module
        for path in Path(prepdb.database.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("prepdb.")
        for alias in node.names
    }
    names = sorted(set(re.findall(r"\w+", annotations)) & modules.keys())
    return [getattr(importlib.import_module(modules[name]), name) for name in names]


def parse_docstring(documented_object):
    return parse(inspect.getdoc(documented_object) or "", DocstringStyle.GOOGLE)


def list_parameters(function):
    """Return the parameters of `function`, except `self`, without evaluating their annotations."""
    signature = inspect.signature(function, annotation_format=annotationlib.Format.STRING)
    return [parameter for parameter in signature.parameters.values() if parameter.name != "self"]


def format_default(parameter):
    if parameter.default is parameter.empty:
        return ""
    is_literal = isinstance(parameter.default, str | int | float | tuple | None)
    return f"`{parameter.default!r}`" if is_literal else "built in"


def format_description(docstring):
    paragraphs = [docstring.short_description, docstring.long_description]
    separator = "\n\n" if docstring.blank_after_short_description else "\n"
    return separator.join(filter(None, paragraphs))


def format_cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def render_function(name, function):
    docstring = parse_docstring(function)
    parameters = {parameter.name: parameter for parameter in list_parameters(function)}
    positional_names = [
        f"*{name}" if parameter.kind is parameter.VAR_POSITIONAL else name
        for name, parameter in parameters.items()
        if parameter.kind not in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
    ]
    call = ", ".join(positional_names + ["…"] * (len(positional_names) < len(parameters)))
    lines = [f"### {name}", "", f"`{name}({call})`", "", format_description(docstring)]
    if docstring.params:
        lines += ["", "| Parameter | Default | Meaning |", "|---|---|---|"]
    for entry in docstring.params:
        default = format_default(parameters[entry.arg_name.lstrip("*")])
        lines.append(f"| `{entry.arg_name}` | {default} | {format_cell(entry.description)} |")
    if docstring.returns:
        returned_text = inspect.cleandoc(re.split(r"(?m)^Returns:\n|^Raises:\n", inspect.getdoc(function))[1])
        lines += ["", f"**Returns:** {' '.join(returned_text.split())}"]
    for entry in docstring.raises:
        lines += ["", f"**Raises** `{entry.type_name}`**:** {' '.join(entry.description.split())}"]
    return "\n".join(lines)


def render_class(result_class):
    docstring = parse_docstring(result_class)
    rows = [f"| `{entry.arg_name}` | {format_cell(entry.description)} |" for entry in docstring.params]
    for name, method in list_public_methods(result_class).items():
        parameter_names = [parameter.name for parameter in list_parameters(method)]
        if "connection" not in parameter_names and inspect.getdoc(method):  # users have no connection to pass
            summary = format_cell(parse_docstring(method).short_description)
            rows.append(f"| `{name}({', '.join(parameter_names)})` | {summary} |")
    table = ["", "| Attribute | Meaning |", "|---|---|", *rows] if rows else []
    return "\n".join([f"### {result_class.__name__}", "", format_description(docstring), *table])


def render_api_page():
    functions = [render_function(name, function) for name, function in list_public_functions().items()]
    classes = map(render_class, list_result_classes())
    return "\n\n".join([INTRODUCTION.strip(), "## Functions and methods", *functions, "## Results", *classes]) + "\n"


if __name__ == "__main__":
    API_PAGE.write_text(render_api_page(), "utf-8")
