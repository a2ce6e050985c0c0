"""Manage the names that users assign to the classes of `classify`."""

from prepdb.common.errors import PrepdbError
from prepdb.corpus.selection import validate_name
from prepdb.runs.kinds import RunKind
from prepdb.runs.sense_runs import read_class_names, resolve_class_number, resolve_sense_run
from prepdb.sql import get_statement
from prepdb.storage import Connection


def rename_class(connection: Connection, class_: int | str, name: str, run: int | None = None) -> None:
    """Set the name of a class of `run`, or of the latest classify run. An empty `name` removes the name."""
    run_number, _ = resolve_sense_run(connection, RunKind.CLASSIFY, run)
    set_class_name(connection, run_number, resolve_class_number(connection, run_number, class_), name)


def set_class_name(connection: Connection, run_number: int, class_number: int, name: str) -> None:
    """Store `name`. Raise PrepdbError if it is invalid, is a number or belongs to another class of the run."""
    if name:
        validate_name("class", name)
    conflicting_classes = {
        existing_name: number
        for number, existing_name in read_class_names(connection, run_number).items()
        if existing_name and number != class_number
    }
    if name.isdigit() or name in conflicting_classes:
        raise PrepdbError(f"{name} already refers to class {conflicting_classes.get(name, name)}. Choose another name.")
    connection.execute(get_statement("senses.set_class_name"), {"run": run_number, "class": class_number, "name": name})


def inherit_class_names(connection: Connection, run_number: int) -> list[str]:
    """Copy to each unnamed class the name of the matching class of another run.

    Return the names in the previous run that no class of this run has.
    """
    parameters = {"run": run_number}
    if not connection.fetch_rows(get_statement("senses.find_named_class"), parameters):
        return []
    names = read_class_names(connection, run_number)
    for class_number, name in connection.fetch_rows(get_statement("senses.matching_class_names"), parameters):
        if names[class_number] is None and (not name or name not in names.values()):
            names[class_number] = name
            set_class_name(connection, run_number, class_number, name)
    previous_names = connection.fetch_rows(get_statement("senses.previous_class_names"), parameters)
    return [name for (name,) in previous_names if name not in names.values()]
