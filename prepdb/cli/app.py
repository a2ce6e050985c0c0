"""The Typer application and its global options."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from prepdb.common.logging import configure_logging

# The sections of `prepdb --help` and of the command reference, in the order of a typical workflow.
COMMAND_GROUPS = {
    "Getting started": ("demo", "run", "info"),
    "Corpora": ("ingest", "subcorpus", "metadata", "lexicon"),
    "Searching and counting": ("examples", "frequencies", "compare", "phrases", "sql"),
    "Collocations": ("sketch", "similar", "government"),
    "Senses": ("tag", "labels", "classify", "name"),
    "Clustering": ("features", "cluster", "study", "runs", "gold"),
    "Output": ("report", "export"),
    "Maintenance": ("recount", "remove", "trust"),
}


class _RootGroup(TyperGroup):
    """The top-level command. It groups its subcommands in the help, and shares its option `--verbose` with them."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        [verbose_option] = (option for option in self.params if "--verbose" in option.opts)
        _configure_subcommands(self, verbose_option)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        name_width = max(map(len, self.commands))
        for title, names in COMMAND_GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(name_width), self.commands[name].short_help) for name in names])


def _configure_subcommands(group: TyperGroup, shared_option: Any) -> None:
    """Give all commands below `group` the `shared_option`, and a summary that lists of commands do not truncate.

    The option needs `expose_value=False`, because the commands' functions do not take it.
    """
    for command in group.commands.values():
        command.params.append(shared_option)
        command.short_help = " ".join((command.help or "").partition("\n\n")[0].split())
        if isinstance(command, TyperGroup):
            _configure_subcommands(command, shared_option)


def _enable_verbose_logging(is_requested: bool) -> None:
    if is_requested:
        configure_logging(verbose=True)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"prepdb {version('prepdb')}")
        raise typer.Exit


app = typer.Typer(
    cls=_RootGroup,
    help="From text to the senses of its prepositions, in tables that you can query.\n\n"
    "Start with `prepdb demo`. `prepdb COMMAND --help` describes a command.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _declare_global_options(
    _version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
    _verbose: Annotated[
        bool,
        typer.Option(
            "--verbose",
            callback=_enable_verbose_logging,
            expose_value=False,
            help="Log each SQL statement and its duration to standard error.",
        ),
    ] = False,
) -> None:
    pass
