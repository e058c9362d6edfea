"""Options that several commands share."""

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from markone.errors import InputError

if TYPE_CHECKING:
    from markone.machine.machine import Machine
    from markone.spec.loading import Spec
    from markone.spec.options import Options

DEFAULT_SEED = 1

_SEED = typer.Option(min=0, max=2**63 - 1, metavar="N", help="Seed for wiring, card order and noise.")
Seed = Annotated[int, _SEED]
OptionalSeed = Annotated[int | None, _SEED]
SpecName = Annotated[
    str | None,
    typer.Option("--spec", metavar="NAME|FILE", help="ideal, mark-i, worn, replica, or a spec file of your own."),
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one constant of the spec. Repeatable.")
]
EngineOption = Annotated[
    Literal["events", "ensemble"] | None,
    typer.Option(help="Both give the same results. The default is the ensemble, unless a setting depends on time."),
]
Machines = Annotated[int | None, typer.Option(metavar="N", help="How many wirings; the default is the scenario's.")]
StoredMachine = Annotated[
    Path | None,
    typer.Option("--machine", metavar="FILE|FOLDER", help="A stored machine or its tables, in place of a new one."),
]
MachineFile = Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A stored machine, in place of a spec.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value on standard output.")]
CameraName = Annotated[
    str | None,
    typer.Option(
        "--camera", metavar="NUMBER|VIDEO", help="See what is held up to a camera (0 is the first), or in a video."
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace existing files.")]


def example(*lines: str) -> str:
    """The end of a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def command_line(*words: str, **options: int | str | list[str] | None) -> str:
    """The `markone` command with these words and options, for a page to name as its source."""
    for name, given in options.items():
        for value in given if isinstance(given, list) else () if given is None else [given]:
            words += (f"--{name}", str(value))
    return shlex.join(["markone", *words])


def options_of(
    spec: str | None,
    settings: list[str] | None,
    seed: int | None = None,
    variant: str | None = None,
    machine_file: Path | None = None,
) -> "Options":
    from markone.files.toml import parse_settings
    from markone.spec.options import Options

    return Options(spec, parse_settings(settings or ()), seed, variant, machine_file=machine_file)


def chosen_spec(name: str | None, settings: list[str] | None) -> "Spec":
    """The spec that `--spec` and `--set` ask for."""
    return options_of(name, settings).load_spec()


def chosen_machine(file: Path | None, options: "Options") -> "Machine":
    """The machine that a FILE argument or `--machine` names, or else a new one for E and X."""
    from markone.machine.machine import Machine
    from markone.machine.stored import read_stored

    if file and options.machine_file:
        raise InputError("name the machine once: as FILE, or with --machine")
    if file := file or options.machine_file:
        return read_stored(file, options)[0]
    return Machine(options.load_spec(), ("E", "X"), options.seed_or_default)


def pixels_of(size: str) -> tuple[int, int]:
    """The width and height that `--size` asks for."""
    found = re.fullmatch(r"\s*(\d{3,4})\s*[xX\u00d7]\s*(\d{3,4})\s*", size)
    if not (found and 640 <= int(found[1]) <= 7680 and 360 <= int(found[2]) <= 4320):
        raise InputError(f"--size must be WIDTHxHEIGHT, from 640x360 to 7680x4320, not {size!r}")
    return int(found[1]), int(found[2])
