"""The two ends of a wire that markone can supply: `serve` and `responder`."""

import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from markone.cli.options import (
    Force,
    MachineFile,
    OptionalSeed,
    Settings,
    SpecName,
    StoredMachine,
    chosen_machine,
    example,
    options_of,
)
from markone.cli.output import note, say
from markone.errors import InputError

commands = typer.Typer()

_FASTEST = 10_000


@commands.command(epilog=example("echo '*IDN?' | markone serve", "markone serve --spec replica --listen 5025"))
def serve(
    file: MachineFile = None,
    listen: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="PORT", help="Serve on 127.0.0.1; 0 takes a free port.")
    ] = None,
    speed: Annotated[
        str,
        typer.Option(
            metavar="N|max", help="Machine seconds in a real one. At max, time passes only when a client waits."
        ),
    ] = "1",
    meter_bits: Annotated[
        int | None, typer.Option(min=4, max=24, metavar="N", help="Read through converters, and not exact meters.")
    ] = None,
    stored: StoredMachine = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
) -> None:
    """Make the simulator an instrument, which speaks the line protocol on standard input and output."""
    from markone.bench.link.server import Instrument
    from markone.bench.simulated_rig import SimulatedRig

    pace = _pace(speed)
    machine = chosen_machine(file, options_of(spec, settings, seed, machine_file=stored))
    instrument = Instrument(SimulatedRig(machine, meter_bits), pace)
    if listen is None:
        instrument.serve(sys.stdin.buffer, sys.stdout.buffer)
    else:
        instrument.listen(listen, lambda url: note(f"Serving at {url} until Ctrl-C."))


@commands.command(epilog=example("markone responder --machine replica.markone --out main.py"))
def responder(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The program to write.")],
    file: MachineFile = None,
    stored: StoredMachine = None,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
) -> None:
    """Write a MicroPython program by which a replica of this machine speaks the line protocol."""
    from markone.bench.link.responder import responder_source
    from markone.files.writing import write_file

    write_file(
        out, responder_source(chosen_machine(file, options_of(spec, settings, machine_file=stored))), force=force
    )
    say(f"Wrote {out}. Fit its class Pins to your circuit; it has not been tried on a board.")


def _pace(speed: str) -> float:
    try:
        if speed == "max" or 1 <= float(speed) <= _FASTEST:
            return math.inf if speed == "max" else float(speed)
    except ValueError:
        pass
    raise InputError(f"--speed must be from 1 to {_FASTEST:,}, or max, not {speed!r}")
