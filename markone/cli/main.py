"""The `markone` command."""

import atexit
import errno
import gc
import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from markone.cli import commands
from markone.cli.commands.panel import open_default
from markone.cli.options import OptionalSeed, Settings, SpecName, example
from markone.cli.output import printable
from markone.cli.overview import Overview
from markone.errors import InputError
from markone.version import __version__

app = typer.Typer(cls=Overview, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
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
    """Run the command line. Bad input or a failed file operation exits 2 with its cause, and Ctrl-C exits 130."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe or file gets the system's code page, which lacks most of the world's letters.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    atexit.register(gc.freeze)  # The last collection would take a tenth of a second, and free nothing of use.
    try:
        app(prog_name="markone")
    except (InputError, OSError) as error:
        _refuse(error)
    except RuntimeError as error:
        # Before Python 3.13, pathlib reports a loop of symbolic links in this way.
        if isinstance(error.__context__, OSError) and error.__context__.errno == errno.ELOOP:
            _refuse(error.__context__)
        raise


def _refuse(error: InputError | OSError) -> NoReturn:
    cause = str(error)
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    print(printable(f"markone: {cause}"), file=sys.stderr)
    sys.exit(2)
