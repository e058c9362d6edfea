"""The `markone` command."""

import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from markone.cli import commands
from markone.cli.commands.panel import open_default
from markone.cli.options import OptionalSeed, Settings, SpecName, example
from markone.cli.output import printable
from markone.errors import InputError
from markone.version import __version__

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(import_module(f"{commands.__name__}.{module.name}").commands)


@app.callback(invoke_without_command=True, epilog=example("markone", "markone train --help"))
def start(
    context: typer.Context,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """The Mark I Perceptron of 1960. With no command, opens the front panel and learns E against X."""
    if version:
        print(f"markone {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        open_default(seed, spec, settings)
    elif spec or settings or seed is not None:
        raise InputError(f"put --seed, --spec and --set after the command: markone {context.invoked_subcommand} --...")


def main() -> None:
    """Run the command line: bad input exits 2 with its message, and Ctrl-C exits 130."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="markone")
    except (InputError, OSError) as error:
        print(printable(f"markone: {error}"), file=sys.stderr)
        sys.exit(2)
