"""Every public grammar rule has a doctest, and the doctest passes."""

import doctest
import importlib
import inspect
import pkgutil
import re

import pytest
from support.block_occurrences import compute_occurrences, compute_syntax_tables, format_dependencies, format_phrase

from prepdb.ingest.grammar import rules
from prepdb.ingest.grammar.schemes import resolve_scheme_name


def collect_rules():
    """Return the public functions of all rule modules by name, except `repair_tree`, which only calls other rules."""
    rules_by_name = {}
    for module_info in pkgutil.iter_modules(rules.__path__):
        module = importlib.import_module(f"{rules.__name__}.{module_info.name}")
        for name, function in inspect.getmembers(module, lambda member: inspect.isfunction(inspect.unwrap(member))):
            if function.__module__ == module.__name__ and not name.startswith("_") and name != "repair_tree":
                rules_by_name[name] = function
    return rules_by_name


RULES_BY_NAME = collect_rules()


def convert_to_conllu(words, dependencies):
    """Convert the doctest notation to CoNLL-U. `im=in/ADP+dem/DET` is a multiword token with two words."""
    rows, forms = [], []
    for token in words.split():
        contraction, components = re.fullmatch(r"(?:([^/]+)=)?(.*)", token).groups()
        if contraction:
            rows.append([f"{len(forms) + 1}-{len(forms) + 2}", contraction, *["_"] * 8])
        for word in components.split("+"):
            form, *annotation = word.split("/")
            if len(annotation) == 1:
                annotation.insert(0, form)
            lemma, tag, feats = [*annotation, "_"][:3]
            forms.append(form)
            rows.append([str(len(forms)), form, lemma, tag, tag, feats, "0", "root", "_", "_"])
    for label, head, dependent in re.findall(r"(\S+)\((\S+), (\S+)\)", dependencies):
        [dependent_row] = [row for row in rows if row[1] == dependent]
        dependent_row[6:8] = str(forms.index(head) + 1), label
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def print_occurrences(words, dependencies, *, language="de", columns="", scheme=None):
    occurrences = compute_occurrences(
        convert_to_conllu(words, dependencies), scheme=scheme and resolve_scheme_name(scheme), language=language
    )
    for occurrence in occurrences.iter_rows(named=True):
        print(format_phrase(occurrence), *(occurrence[column] for column in columns.split()), sep="  ")


def print_phrases(words, dependencies, *, language="de", columns=""):
    phrases, _ = compute_syntax_tables(convert_to_conllu(words, dependencies), language=language)
    for phrase in phrases.iter_rows(named=True):
        print(format_phrase(phrase), *(phrase[column] for column in columns.split()), sep="  ")


def print_dependencies(words, dependencies, *, language="de", roles=""):
    _, links = compute_syntax_tables(convert_to_conllu(words, dependencies), language=language)
    print(*format_dependencies(links.filter(links["role"].is_in(roles.split())) if roles else links))


@pytest.mark.parametrize("name", RULES_BY_NAME)
def test_rule_doctest_passes(name):
    namespace = {function.__name__: function for function in (print_occurrences, print_phrases, print_dependencies)}
    test = doctest.DocTestParser().get_doctest(RULES_BY_NAME[name].__doc__, namespace, name, filename=None, lineno=None)
    result = doctest.DocTestRunner().run(test)
    assert result.attempted
    assert not result.failed
