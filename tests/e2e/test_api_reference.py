"""Every public function documents its parameters and its result, and the API reference shows that text."""

import dataclasses

import pytest
from support.api_page import (
    API_PAGE,
    list_parameters,
    list_public_functions,
    list_result_classes,
    parse_docstring,
    render_api_page,
)


@pytest.mark.parametrize(("name", "function"), list_public_functions().items(), ids=list_public_functions())
def test_function_documents_each_parameter_and_its_result(name, function):
    docstring = parse_docstring(function)
    documented_names = [entry.arg_name.lstrip("*") for entry in docstring.params if entry.description]
    assert sorted(documented_names) == sorted(parameter.name for parameter in list_parameters(function))
    assert (docstring.returns is None) == (function.__annotations__["return"] in ("None", None))


def test_results_document_each_attribute_and_have_an_html_form():
    for result_class in list_result_classes():
        fields = dataclasses.fields(result_class) if dataclasses.is_dataclass(result_class) else ()
        documented_names = {entry.arg_name for entry in parse_docstring(result_class).params}
        assert {field.name for field in fields if field.name[0] != "_"} <= documented_names, result_class
        assert hasattr(result_class, "_repr_html_"), result_class


def test_api_page_matches_the_docstrings():
    assert API_PAGE.read_text("utf-8") == render_api_page(), "in tests/, run: python -m support.api_page"
