"""The help lists every command in a group, with its whole description, and the command reference repeats it."""

import subprocess
import sys

from support.command_page import COMMAND_PAGE, list_leaf_commands, render_command_page
from typer.main import get_command

from prepdb.cli.app import app

COMMANDS = get_command(app).commands


def get_summary(command):
    return " ".join(command.help.split("\n\n")[0].split())


def test_help_groups_all_commands_and_truncates_no_description(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    output = cli("--help").stdout
    assert output.index("Getting started:") < output.index("  demo ") < output.index("Corpora:")
    for name, command in COMMANDS.items():
        assert f"{name} {get_summary(command)}" in " ".join(output.split())
        for subcommand in getattr(command, "commands", {}).values():
            assert get_summary(subcommand) in " ".join(cli(name, "--help").stdout.split())


def test_every_command_has_an_example_and_describes_its_parameters():
    for top_level_name, top_level_command in COMMANDS.items():
        for name, command in list_leaf_commands(top_level_name, top_level_command).items():
            assert f"Example: prepdb {name}" in command.help
            assert all(parameter.help for parameter in command.params), name


def test_command_reference_matches_the_help():
    assert COMMAND_PAGE.read_text("utf-8") == render_command_page(), "in tests/, run: python -m support.command_page"


def test_help_imports_no_heavy_library():
    script = """
import sys
from prepdb.cli import run_command
run_command(["--help"])
heavy_libraries = {"altair", "duckdb", "numpy", "polars", "pyarrow", "pydantic", "rich"}
print(heavy_libraries & set(sys.modules))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.endswith("set()\n")
