"""A trace as a file: CSV for a spreadsheet, and a value change dump (VCD) for a waveform viewer."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

from vcd.writer import VCDWriter

from markone.bench.rig import LAMP_WORDS
from markone.bench.trace import Change, Signal
from markone.files.csv_writing import csv_text
from markone.files.writing import write_file
from markone.spec.units import US_PER_SECOND
from markone.version import __version__

_SCOPES: dict[Signal, str] = {
    "cell": "cells",
    "a_unit": "a_units",
    "motor": "motors",
    "turning": "motors",
    "value_volts": "shafts",
    "sum_volts": "r_units",
    "r_unit": "r_units",
}


def write_csv(path: Path, changes: Iterable[Change]) -> None:
    """Write a row for each change, replacing `path`. Raises `InputError` if it cannot be written."""
    rows = (
        (f"{time_us / US_PER_SECOND:.6f}", signal, unit, LAMP_WORDS[int(value)] if signal == "r_unit" else value)
        for time_us, signal, unit, value in changes
    )
    write_file(path, csv_text(("seconds", "signal", "unit", "value"), rows), force=True)


def write_vcd(path: Path, changes: Iterable[Change], end_us: int) -> None:
    """Write a value change dump, replacing `path`.

    Args:
        path: The file.
        changes: A whole trace. It opens with every signal's first value, of which the response comes last.
        end_us: The time at which the dump ends.

    Raises:
        InputError: The file cannot be written.
    """
    pending, opening = iter(changes), []
    for change in pending:
        opening.append(change)
        if change.signal == "response":
            break
    text, start_us = io.StringIO(), opening[0].time_us
    writer = VCDWriter(text, "1 us", date="", version=f"markone {__version__}", init_timestamp=start_us)
    variables = {}
    for change in sorted([Change(start_us, "event", None, ""), *opening], key=lambda change: change.unit is not None):
        scope = ("markone", _SCOPES[change.signal]) if change.signal in _SCOPES else ("markone",)
        for name, kind, value in _wires(change):
            variables[name] = writer.register_var(scope, name, kind, 1 if kind == "wire" else None, value)
    for change in chain(opening, pending):
        for name, _, value in _wires(change):
            writer.change(variables[name], change.time_us, value)
    writer.close(end_us)
    write_file(path, text.getvalue(), force=True)


def _wires(change: Change) -> Iterator[tuple[str, str, Any]]:
    """The VCD variables that carry a signal: name, type and value. VCD text is ASCII without spaces."""
    _, signal, unit, value = change
    if isinstance(value, str):
        yield signal, "string", quote(value.replace(" ", ":", 1) if signal == "event" else value, safe=":") or "-"
    elif signal == "motor":
        yield f"up_{unit}", "wire", int(value > 0)
        yield f"down_{unit}", "wire", int(value < 0)
    elif signal == "r_unit":
        yield f"r_unit_{unit}", "wire", {1: 1, -1: 0, 0: "z"}[int(value)]
    elif signal.endswith("volts"):
        yield f"{signal}_{unit}", "real", value
    else:
        yield f"{signal}_{unit}", "wire", int(value != 0)
