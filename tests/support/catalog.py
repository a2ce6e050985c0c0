"""The public tables, views and macros of a store, with example arguments for the table macros."""

import re

from prepdb.storage.definitions import get_definition_script

_ARGUMENTS = {
    **dict.fromkeys(("corpora", "corpora_a", "corpus_names"), "'sample'"),
    "counts": "'cooccurrences'",
    "feature_name": "'Stadt'",
    "hits": "'occurrences'",
    "number": "latest_run('classify')",
    "of_column": "'case'",
    "other": "'mit'",
    "relation_name": "'nouns-dep'",
    "some_sentences": "'sentences'",
    "some_tokens": "'tokens'",
    "source": "'occurrences'",
    "study_name": "'cluster'",
    "target": "'in'",
    "width": "3",
}
_ARGUMENTS_BY_MACRO = {
    "by_typicality": {"source": "'occurrence_classes'"},
    "occurrence_senses_of": {"number": "latest_run('tag')"},
    "shares_of": {"source": "'occurrence_senses'"},
}


def list_public_relations(kinds="TABLE IF NOT EXISTS|OR REPLACE VIEW"):
    """Return the names of the tables and views in the schema main, in the order of their definitions."""
    return re.findall(rf"CREATE (?:{kinds}) (\w+)[ \n]", get_definition_script())


def list_public_macros():
    """Return the name and parameter list of each macro in the schema main, and whether it is a table macro."""
    matches = re.findall(r"CREATE OR REPLACE MACRO (\w+)\((.*?)\) AS( TABLE)?", get_definition_script(), re.DOTALL)
    return sorted((name, " ".join(parameters.split()), bool(table)) for name, parameters, table in matches)


def format_example_call(name, parameters, second_corpus="sample"):
    """Return a call of the table macro `name` on the corpus `sample`, with its required `parameters` only."""
    arguments = _ARGUMENTS | {"corpora_b": f"'{second_corpus}'"} | _ARGUMENTS_BY_MACRO.get(name, {})
    required = [parameter for parameter in parameters.split(", ") if parameter and ":=" not in parameter]
    return f"{name}({', '.join(arguments[parameter] for parameter in required)})"
