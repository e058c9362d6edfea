"""A particular machine as a folder of CSV tables that a spreadsheet can edit: their layout, and writing them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tomli_w
from numpy.typing import NDArray
from pydantic import Field

from markone.cards.card import Polarity
from markone.cards.deck import Deck, Framing
from markone.core.arrays import Ints
from markone.core.plugboard import Plugboard
from markone.core.retina import FULL_LIGHT
from markone.core.streams import MAX_SEED
from markone.files.output import OutputFolder
from markone.files.toml import Table
from markone.machine.machine import Machine
from markone.machine.tables.fields import check_size, light_bytes, light_text, table_text

SPEC, MACHINE, WIRING, CARDS = "spec.toml", "machine.toml", "wiring.csv", "cards.csv"
PARTS = {"cell": "cells.csv", "a_unit": "a_units.csv", "r_unit": "r_units.csv"}
"""The table of each kind of part, by the name of its first column."""
SKIP_CARDS = "skip_cards"
"""The key of machine.toml by which an export disowns a list of cards that it found in its folder."""
FILES = (SPEC, MACHINE, WIRING, *PARTS.values(), CARDS)


class MachineFile(Table):
    """What `machine.toml` holds. Noise is drawn by the counts, so a machine carries on exactly only with them."""

    labels: list[str] = Field(default=["E", "X"])
    seed: int = Field(default=1, ge=0, le=MAX_SEED)
    framing: Framing = "fit"
    figure: Polarity = "auto"
    codes: dict[str, str] | None = None
    seconds: float = Field(default=0, ge=0, le=10**12)
    showings: int = Field(default=0, ge=0, le=10**15)
    lessons: int = Field(default=0, ge=0, le=10**15)
    zeroings: int = Field(default=0, ge=0, le=10**15)


@dataclass(frozen=True)
class PartColumn:
    """One value for each part, and the limits on a typed one. A value of the kind `part` numbers another part."""

    values: NDArray[Any]
    kind: Literal["number", "whole", "part", "flag"]
    low: float = 0
    high: float = 1
    rounding: float = 0
    """How far beyond a limit a value still rounds to it."""


PartColumns = dict[str, dict[str, PartColumn]]
"""By kind of part, then by name."""


def columns_of(machine: Machine) -> PartColumns:
    """Copies of a resting machine's parts, in volts."""
    spec, cabinet, shafts = machine.spec, machine.cabinet, machine.cabinet.shafts
    step, stop, tick = spec.potentiometer.step_volts, shafts.stop_ticks / spec.ticks_per_volt, 1 / spec.ticks_per_volt

    def in_volts(ticks: Ints, low: float, high: float) -> PartColumn:
        return PartColumn(spec.volts(ticks).ravel(), "number", low, high, tick / 4)

    return {
        "cell": {
            "sensitivity": PartColumn(cabinet.retina.gain.flatten(), "number", 0, 100),
            "dead": PartColumn(cabinet.retina.dead.flatten(), "flag"),
            "stuck": PartColumn(cabinet.retina.stuck.flatten(), "flag"),
            "light": PartColumn(machine.light.flatten(), "whole", 0, FULL_LIGHT),
        },
        "a_unit": {
            "r_unit": PartColumn(cabinet.sets.r_unit_of.flatten(), "part", 0, cabinet.code.r_units - 1),
            "threshold": PartColumn(cabinet.relays.thresholds.flatten(), "whole", -1000, 1000),
            "value_volts": in_volts(machine.positions, -stop, stop),
            "step_up_volts": in_volts(shafts.step_up_ticks, tick, 20 * step),
            "step_down_volts": in_volts(shafts.step_down_ticks, tick, 20 * step),
            "backlash_volts": in_volts(shafts.backlash_ticks, 0, 101),
            "slack_volts": in_volts(machine.state.slack_ticks, 0, 101),
            "dead": PartColumn(cabinet.relays.dead.flatten(), "flag"),
            "stuck_motor": PartColumn(shafts.stuck.flatten(), "flag"),
            "reversed_motor": PartColumn(shafts.reversed.flatten(), "flag"),
        },
        "r_unit": {"offset_volts": in_volts(cabinet.r_units.offset_ticks, -10_000, 10_000)},
    }


def _machine_file(machine: Machine) -> dict[str, Any]:
    """The keys of `machine.toml`."""
    state, words = machine.state, machine.cabinet.code.words
    keys = {
        "labels": list(state.labels),
        "seed": state.seed,
        "framing": state.framing,
        "figure": state.figure,
        "seconds": machine.time,
        "showings": state.showings,
        "lessons": state.lessons,
        "zeroings": state.zeroings,
    }
    return keys | {"codes": dict(zip(state.labels, words, strict=True))} if words else keys


def export_machine(
    machine: Machine,
    folder: Path,
    cards: Deck | None = None,
    *,
    force: bool = False,
    also: Mapping[str, str] | None = None,
) -> list[Path]:
    """Write the tables of a machine as it will stand once it has settled, all or nothing.

    Args:
        machine: The machine, which is left as it is.
        folder: Where the tables go.
        cards: The cards to come, in order.
        force: Whether earlier tables may be replaced.
        also: Further files to write with them, by name.

    Returns:
        The files written.

    Raises:
        InputError: The folder cannot be written, holds tables already, or the cards are too many for a table.
    """
    output = OutputFolder(folder, "export", [name for name in FILES if cards or name != CARDS], force=force)
    wires = int(np.count_nonzero(machine.cabinet.plugboard.signs))
    check_size(folder / WIRING, wires * len("0,0,0,excitatory,0\r\n"))
    if cards:
        check_size(folder / CARDS, light_bytes(cards.light))
    machine = machine.copy()
    machine.settle()
    texts = {SPEC: machine.spec.toml(), MACHINE: tomli_w.dumps(_machine_file(machine))}
    if not cards and _holds_other_cards(output):
        texts[MACHINE] += f"# {CARDS} is not from this export. Delete the next line to import it as well.\n"
        texts[MACHINE] += tomli_w.dumps({SKIP_CARDS: True})
    texts[WIRING] = table_text(
        folder / WIRING, ("a_unit", "socket", "cell", "sign", "broken"), _wires(machine.cabinet.plugboard)
    )
    for part, columns in columns_of(machine).items():
        rows = ((number, *row) for number, row in enumerate(zip(*map(_cells, columns.values()), strict=True)))
        texts[PARTS[part]] = table_text(folder / PARTS[part], (part, *columns), rows)
    if cards:
        shown = ((at + 1, cards.labels[answer], light_text(cards.light[at])) for at, answer in enumerate(cards.answers))
        texts[CARDS] = table_text(folder / CARDS, ("card", "label", "light"), shown)
    return output.write({**texts, **(also or {})})


def _holds_other_cards(output: OutputFolder) -> bool:
    """Whether a list of cards will stay in the folder, because no export is known to have written it."""
    return any(path.name.lower() == CARDS for path in output.path.glob("*")) and CARDS not in output.earlier_files()


def _wires(plugboard: Plugboard) -> Iterator[tuple[object, ...]]:
    cells, signs, broken = (array[0].T.tolist() for array in (plugboard.cells, plugboard.signs, plugboard.broken))
    for unit, socket in np.argwhere(plugboard.signs[0].T).tolist():
        sign = "excitatory" if signs[unit][socket] > 0 else "inhibitory"
        yield unit, socket, cells[unit][socket], sign, int(broken[unit][socket])


def _cells(column: PartColumn) -> list[str]:
    """With digits enough to give the same part again, and no more than a spreadsheet keeps."""
    if column.values.dtype == np.float32:
        return [str(value) for value in column.values]
    return [f"{value:.15g}" for value in column.values.tolist()]
