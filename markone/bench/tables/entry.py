"""Building a machine from its tables. Whatever they leave out is as the spec and seed would draw it."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from markone.bench import entries
from markone.bench.tables.layout import (
    CARDS,
    FILES,
    PARTS,
    SETUP,
    SPEC,
    WIRING,
    Column,
    Columns,
    Setup,
    columns_of,
    machine_of,
)
from markone.bench.tables.wiring import part_number, read_wiring
from markone.cards.deck import MAX_CARDS, Deck, Framing
from markone.core.plugboard import Plugboard
from markone.errors import InputError
from markone.files.output import check_whole
from markone.files.tables import Row, read_table
from markone.files.toml import read_toml, validate
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.spec.loading import Spec, load_spec
from markone.spec.options import Options


@dataclass(frozen=True)
class Entered:
    machine: Machine
    operator: Operator | None
    """Ready to teach `cards.csv` in its order, if there is one."""
    files: list[Path]
    """Those that were read."""
    unread: list[Path]
    """Other tables in the folder."""


def import_machine(
    path: Path,
    options: Options | None = None,
    *,
    labels: list[str] | None = None,
    framing: Framing | None = None,
    count_from: int = 0,
) -> Entered:
    """From a folder of tables, any of which may be absent, or from a wiring list alone."""
    options, files = options or Options(), _files_in(path) if path.is_dir() else {WIRING: path}
    if SPEC in files and (options.spec or options.settings):
        raise InputError(f"{files[SPEC]} is this machine's spec; edit it, and leave out --spec and --set")
    spec = load_spec(files[SPEC]) if SPEC in files else options.load_spec()
    stated = read_toml(files[SETUP]) if SETUP in files else {}
    if stated.pop(entries.SKIP_CARDS, False):
        files.pop(CARDS, None)
    for key, given in {"labels": labels, "seed": options.seed, "framing": framing}.items():
        if given is not None and stated.setdefault(key, given) != given:
            raise InputError(f"{files[SETUP]} has {key} = {stated[key]!r}; edit it, or leave out that option")
    setup = validate(Setup, stated, files.get(SETUP, "the options"))

    machine = Machine(spec, setup.labels, setup.seed)
    if WIRING in files:
        plugboard = read_wiring(files[WIRING], spec, machine.cabinet, count_from)
        if SPEC not in files:
            spec = _counting_wires(spec, plugboard, options, files[WIRING])
        cabinet = replace(machine.cabinet, plugboard=plugboard)
        machine = Machine.from_state(replace(machine.state, spec=spec, cabinet=cabinet))
    columns = columns_of(machine)
    columns["a_unit"]["slack_volts"].values[:] = np.nan
    for part, name in PARTS.items():
        if name in files:
            _read_parts(files[name], part, columns, count_from)
    machine = machine_of(machine, setup, columns)
    operator = Operator(machine, _read_cards(files[CARDS], machine), shuffles=False) if CARDS in files else None
    unread = [each for each in sorted(path.glob("[!.~]*.[cC][sS][vV]")) if each not in files.values()]
    return Entered(machine, operator, list(files.values()), unread)


def _files_in(folder: Path) -> dict[str, Path]:
    check_whole(folder)
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.~]*")):
        name = path.name.lower()
        if name in files:
            raise InputError(f"{folder} holds both {files[name].name} and {path.name}; move one away")
        if name in FILES:
            files[name] = path
        elif meant := [each for each in get_close_matches(name, FILES, 1, 0.8) if not (folder / each).exists()]:
            raise InputError(f"{path} would not be read; name it {meant[0]}, or move it away")
    if not files:
        raise InputError(f"{folder} holds none of a machine's tables: {', '.join(FILES)}")
    return files


def _counting_wires(spec: Spec, plugboard: Plugboard, options: Options, path: Path) -> Spec:
    """The spec with the list's own number of wires to an A-unit, rounded down where units differ."""
    units = spec.association.units
    inhibitory = int((plugboard.signs < 0).sum()) // units
    excitatory = int((plugboard.signs != 0).sum()) // units - inhibitory
    changes = {}
    for key, wires in (("association.excitatory", excitatory), ("association.inhibitory", inhibitory)):
        if spec.entries[key].value != wires:
            if key in options.settings:
                raise InputError(f"{path} has {wires} such wires to an A-unit, which contradicts the setting {key}")
            changes[key] = {"value": wires, "grade": "inferred", "source": f"counted in {path.name}"}
    return spec.with_settings(changes)


def _read_parts(path: Path, part: str, columns: Columns, first: int) -> None:
    """Lay a table's filled cells over `columns`."""
    own = columns[part]
    parts = len(next(iter(own.values())).values)
    rows: dict[int, Row] = {}
    for row in read_table(path, [part], list(own)):
        number = part_number(row, part, parts, first)
        if rows.setdefault(number, row) is not row:
            raise row.error(f"{part} {number + first} already stands in row {rows[number].line}")
        for name, column in own.items():
            if row.text(name):
                column.values[number] = _value(row, name, column, first)
        if part == "a_unit" and own["slack_volts"].values[number] > own["backlash_volts"].values[number]:
            raise row.error("slack_volts cannot be more than backlash_volts; leave it empty for half of that")
    if part == "a_unit":
        r_units = int(own["r_unit"].high) + 1
        if empty := sorted(set(range(r_units)) - set(own["r_unit"].values.tolist())):
            lines = [row.line for row in rows.values() if row.text("r_unit")]
            raise InputError(
                f"{path}, rows {min(lines)} to {max(lines)}: the source set of R-unit {empty[0] + first} is empty, "
                f"and the labels need {r_units} R-units"
            )


def _value(row: Row, name: str, column: Column, first: int) -> float:
    if column.kind == "flag":
        return entries.flag(row, name)
    if column.kind == "part":
        return part_number(row, name, int(column.high) + 1, first, "the number of labels")
    if column.kind == "whole":
        return row.integer(name, int(column.low), int(column.high))
    value = row.number(name)
    if not column.low - column.rounding <= value <= column.high + column.rounding:
        raise row.error(f"{name} must be from {column.low:g} to {column.high:g}, not {value:g}")
    return value


def _read_cards(path: Path, machine: Machine) -> Deck:
    cards: dict[int, Row] = {}
    for row in read_table(path, ("card", "label", "light")):
        number = row.integer("card", 0, MAX_CARDS)
        if cards.setdefault(number, row) is not row:
            raise row.error(f"card {number} already stands in row {cards[number].line}")
    if not cards:
        raise InputError(f"{path} lists no cards")
    rows, labels = [cards[number] for number in sorted(cards)], machine.labels
    light = np.stack([entries.light(row, "light", len(machine.light)) for row in rows])
    return Deck(tuple(labels), light, np.array([labels.index(entries.label(row, "label", labels)) for row in rows]))
