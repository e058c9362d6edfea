"""Reading a wiring list: one row for each wire."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from markone.bench.entries import flag, keyword
from markone.core.cabinet import Cabinet
from markone.core.plugboard import Plugboard
from markone.errors import InputError
from markone.files.tables import Row, read_table
from markone.machine.assembly import choose_parts
from markone.spec.loading import Spec
from markone.spec.schema import MAX_WIRES
from markone.spec.units import microseconds

_SIGNS = dict.fromkeys(("excitatory", "e", "+", "1"), 1) | dict.fromkeys(("inhibitory", "i", "-", "-1"), -1)
_MOST_SOCKETS = 800


def read_wiring(path: Path, spec: Spec, drawn: Cabinet, first: int) -> Plugboard:
    """Parts are counted from `first`. Wires that the list does not call broken or sound break as the spec says."""
    rows = read_table(path, ("a_unit", "cell", "sign"), ("socket", "broken"), omissible=["broken"])
    units, limit = spec.association.units, spec.plugboard.max_fan_out
    most_sockets = min(_MOST_SOCKETS, MAX_WIRES // units)
    numbered = any(row.text("socket") for row in rows)
    wires: dict[tuple[int, int], tuple[int, int, Row]] = {}
    first_rows: dict[tuple[int, ...], int] = {}
    fan_out: Counter[int] = Counter()
    filled: Counter[int] = Counter()
    for row in rows:
        unit = part_number(row, "a_unit", units, first, "association.units")
        cell, sign = part_number(row, "cell", spec.cells, first, "retina.side"), _sign(row)
        socket = part_number(row, "socket", most_sockets, first) if numbered else filled[unit]
        earlier = first_rows.setdefault((unit, socket) if numbered else (unit, cell, sign), row.line)
        if earlier != row.line and numbered:
            raise row.error(f"socket {socket + first} of A-unit {unit + first} already has the wire of row {earlier}")
        if earlier != row.line:
            raise row.error(f"it repeats row {earlier}; if two wires do run side by side, add a socket column")
        if socket >= most_sockets:
            raise row.error(f"A-unit {unit + first} has more than the limit of {most_sockets} wires")
        if fan_out[cell] >= limit:
            raise row.error(f"cell {cell + first} has more wires than plugboard.max_fan_out = {limit:g} allows")
        fan_out[cell] += 1
        filled[unit] += 1
        wires[socket, unit] = cell, sign, row
    if not wires:
        raise InputError(f"{path} lists no wires")
    if bare := sorted(set(range(units)) - set(filled)):
        raise InputError(f"{path} gives no wire to A-unit {bare[0] + first}{_why_bare(bare, units)}")

    shape = 1, max(socket for socket, _ in wires) + 1, units
    board = Plugboard(np.zeros(shape, np.int32), np.zeros(shape, np.int8), np.zeros(shape, bool))
    breaks = 0 if microseconds(spec.faults.strike_seconds) else spec.faults.broken_wires
    end_to_end = replace(drawn, plugboard=replace(board, broken=np.zeros((1, len(wires)), bool)))
    for place, by_spec in zip(sorted(wires), choose_parts(end_to_end, "broken_wires", breaks)[0], strict=True):
        board.cells[0][place], board.signs[0][place], row = wires[place]
        board.broken[0][place] = flag(row, "broken") if row.text("broken") else by_spec
    return board


def part_number(row: Row, column: str, parts: int, first: int, key: str = "") -> int:
    """The part that a cell names, counted from 0. `key` is the constant that says how many there are."""
    try:
        return row.integer(column, first, first + parts - 1) - first
    except InputError as error:
        if row.number(column) == parts and not first:
            raise InputError(f"{error}; if the table counts from 1, add --count-from 1") from None
        raise InputError(f"{error}" + f" ({key} sets how many there are)" * bool(key)) from None


def _sign(row: Row) -> int:
    word = keyword(row, "sign").replace("\u2212", "-")
    if word not in _SIGNS:
        raise row.error(f"sign must be excitatory or inhibitory (or +1 or -1), not {row.text('sign')!r}")
    return _SIGNS[word]


def _why_bare(bare: list[int], units: int) -> str:
    if bare[0] + len(bare) == units:
        return f" or any after it; if the machine has only {bare[0]}, set association.units={bare[0]}"
    return "; if the table counts from 1, add --count-from 1" if bare[0] == 0 else ""
