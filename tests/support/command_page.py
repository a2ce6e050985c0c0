"""Writes docs/commands.md from the help texts of the commands. Usage, in tests/: python -m support.command_page"""

from typer.main import get_command

from prepdb.cli.app import COMMAND_GROUPS, app
from support.api_page import format_cell
from support.paths import ROOT

COMMAND_PAGE = ROOT / "docs" / "commands.md"
INTRODUCTION = """# Command reference

This page is generated from the help texts, which `prepdb COMMAND --help` also shows. The [glossary](glossary.md)
explains the terms, and each command has a [Python method](python.md).

Commands write their results to standard output, and notices and errors to standard error. Every command accepts
`--verbose`, which logs each SQL statement with its duration. `prepdb --version` prints the version."""


def list_leaf_commands(name, command):
    """Return the commands that can be run under `name`, by their full names, such as `labels add`."""
    if not hasattr(command, "commands"):
        return {name: command}
    return {f"{name} {subcommand_name}": subcommand for subcommand_name, subcommand in command.commands.items()}


def format_placeholder(parameter):
    """Return the text that stands for the value of `parameter`, which is empty for a flag."""
    if getattr(parameter, "is_flag", False):
        return ""
    return parameter.metavar or max(parameter.opts, key=len).lstrip("-").upper()


def render_parameter(parameter):
    names = ", ".join(parameter.opts) if parameter.param_type_name == "option" else ""
    default = "required" if parameter.required else ""
    if not parameter.required and parameter.default is not None and parameter.default is not False:
        default = f"`{parameter.default}`"
    usage = f"{names} {format_placeholder(parameter)}".strip()
    return f"| `{format_cell(usage)}` | {default} | {format_cell(parameter.help)} |"


def render_command(name, command):
    description, example = command.help.split("Example: ")
    parameters = [parameter for parameter in command.params if "--verbose" not in parameter.opts]
    arguments = [format_placeholder(parameter) for parameter in parameters if parameter.param_type_name == "argument"]
    usage = " ".join(["prepdb", name, *arguments, *(["[OPTIONS]"] if len(parameters) > len(arguments) else [])])
    table = ["| Argument or option | Default | Meaning |", "|---|---|---|", *map(render_parameter, parameters)]
    example_block = f"```bash\n{example.strip()}\n```"
    return "\n\n".join([f"### {name}", f"`{usage}`", description.strip(), example_block, "\n".join(table)])


def render_command_page():
    top_level_commands = get_command(app).commands
    index_rows, sections = ["| Group | Commands |", "|---|---|"], []
    for title, names in COMMAND_GROUPS.items():
        commands = {}
        for name in names:
            commands |= list_leaf_commands(name, top_level_commands[name])
        links = (f"[{name}](#{name.replace(' ', '-')})" for name in commands)
        index_rows.append(f"| {title} | {', '.join(links)} |")
        sections += [f"## {title}", *(render_command(name, command) for name, command in commands.items())]
    return "\n\n".join([INTRODUCTION, "\n".join(index_rows), *sections]) + "\n"


if __name__ == "__main__":
    COMMAND_PAGE.write_text(render_command_page(), "utf-8")
