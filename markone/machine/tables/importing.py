"""Building a machine from its tables. Whatever they leave out is as the spec and seed would draw it."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from markone.cards.deck import MAX_CARDS, Deck, Framing
from markone.core.arrays import Bools, Floats, Ints
from markone.core.cabinet import Cabinet
from markone.core.plugboard import Plugboard
from markone.core.source_sets import SourceSets
from markone.errors import InputError
from markone.files.output import check_whole
from markone.files.rows import Row
from markone.files.tables import read_table
from markone.files.toml import read_toml, validate
from markone.machine.assembly import assemble, choose_parts, whole_ticks
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.machine.state import MachineState
from markone.machine.tables import fields
from markone.machine.tables.export import (
    CARDS,
    FILES,
    MACHINE,
    PARTS,
    SKIP_CARDS,
    SPEC,
    WIRING,
    MachineFile,
    PartColumn,
    PartColumns,
    columns_of,
)
from markone.spec.loading import Spec, load_spec
from markone.spec.options import Options
from markone.spec.schema import MAX_WIRES
from markone.spec.units import microseconds

_SIGNS = dict.fromkeys(("excitatory", "e", "+", "1"), 1) | dict.fromkeys(("inhibitory", "i", "-", "-1"), -1)
_MOST_SOCKETS = 800


@dataclass(frozen=True)
class ImportedMachine:
    """A machine built from tables."""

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
) -> ImportedMachine:
    """Build a machine from a folder of tables, any of which may be absent, or from a wiring list alone.

    Args:
        path: The folder, or the wiring list.
        options: The spec and seed, where the folder gives none.
        labels: The labels in code order, where the folder gives none; by default E and X.
        framing: How the machine frames images, where the folder does not say.
        count_from: The number of a table's first part, 0 or 1.

    Raises:
        InputError: A table is faulty, or contradicts another or an argument.
    """
    options, files = options or Options(), _files_in(path) if path.is_dir() else {WIRING: path}
    if SPEC in files and (options.spec or options.settings):
        raise InputError(f"{files[SPEC]} is this machine's spec; edit it, and leave out --spec and --set")
    spec = load_spec(files[SPEC]) if SPEC in files else options.load_spec()
    stated = read_toml(files[MACHINE]) if MACHINE in files else {}
    if stated.pop(SKIP_CARDS, False):
        files.pop(CARDS, None)
    for key, given in {"labels": labels, "seed": options.seed, "framing": framing}.items():
        if given is not None and stated.setdefault(key, given) != given:
            raise InputError(f"{files[MACHINE]} has {key} = {stated[key]!r}; edit it, or leave out that option")
    machine_file = validate(MachineFile, stated, files.get(MACHINE, "the options"))

    machine = Machine(spec, machine_file.labels, machine_file.seed, codes=machine_file.codes)
    if WIRING in files:
        plugboard = _read_wiring(files[WIRING], spec, machine.cabinet, count_from)
        if SPEC not in files:
            spec = counting_wires(spec, plugboard, options.settings, files[WIRING])
        cabinet = replace(machine.cabinet, plugboard=plugboard)
        machine = Machine.from_state(replace(machine.state, spec=spec, cabinet=cabinet))
    columns = columns_of(machine)
    columns["a_unit"]["slack_volts"].values[:] = np.nan
    for part, name in PARTS.items():
        if name in files:
            _read_parts(files[name], part, columns, count_from)
    machine = _machine_with(machine, machine_file, columns)
    operator = Operator(machine, _read_cards(files[CARDS], machine), shuffles=False) if CARDS in files else None
    unread = [each for each in sorted(path.glob("[!.~]*.[cC][sS][vV]")) if each not in files.values()]
    return ImportedMachine(machine, operator, list(files.values()), unread)


def read_plugboard(path: Path, spec: Spec, count_from: int = 0) -> Plugboard:
    """The plugboard of a wiring list, with no broken wires but those that it lists. Raises `InputError` by row."""
    sound = spec.with_settings({"faults.broken_wires": 0})
    return _read_wiring(path, sound, assemble(sound, 2, np.zeros(1, np.uint64)), count_from)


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


def counting_wires(spec: Spec, plugboard: Plugboard, settings: Collection[str], path: Path) -> Spec:
    """The spec with the list's own number of wires to an A-unit, rounded down where units differ.

    Raises `InputError` if that contradicts one of the user's `settings`.
    """
    units = spec.association.units
    inhibitory = int((plugboard.signs < 0).sum()) // units
    excitatory = int((plugboard.signs != 0).sum()) // units - inhibitory
    changes = {}
    for key, wires in (("association.excitatory", excitatory), ("association.inhibitory", inhibitory)):
        if spec.entries[key].value != wires:
            if key in settings:
                raise InputError(f"{path} has {wires} such wires to an A-unit, which contradicts the setting {key}")
            changes[key] = {"value": wires, "grade": "inferred", "source": f"counted in {path.name}"}
    return spec.with_settings(changes)


def _read_parts(path: Path, part: str, columns: PartColumns, first: int) -> None:
    """Override `columns` with the cells that a table fills."""
    own = columns[part]
    parts = len(next(iter(own.values())).values)
    rows: dict[int, Row] = {}
    for row in read_table(path, [part], list(own)):
        number = _part_number(row, part, parts, first)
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


def _value(row: Row, name: str, column: PartColumn, first: int) -> float:
    if column.kind == "flag":
        return fields.flag(row, name)
    if column.kind == "part":
        return _part_number(row, name, int(column.high) + 1, first, "the number of labels")
    if column.kind == "whole":
        return row.integer(name, int(column.low), int(column.high))
    value = row.number(name)
    if not column.low - column.rounding <= value <= column.high + column.rounding:
        raise row.error(f"{name} must be from {column.low:g} to {column.high:g}, not {value:g}")
    return value


def _machine_with(like: Machine, machine_file: MachineFile, columns: PartColumns) -> Machine:
    """The machine with the spec and wiring of `like`, and these parts. A slack of NaN is half the backlash."""
    spec, old = like.spec, like.cabinet
    cell, unit, r_unit = ({name: each.values[None] for name, each in columns[part].items()} for part in PARTS)

    def ticks(values_volts: Floats) -> Ints:
        return whole_ticks(values_volts * spec.ticks_per_volt)

    backlash = ticks(unit["backlash_volts"])
    cabinet: Cabinet = replace(
        old,
        retina=replace(old.retina, gain=cell["sensitivity"], dead=cell["dead"], stuck=cell["stuck"]),
        relays=replace(old.relays, thresholds=unit["threshold"], dead=unit["dead"]),
        sets=SourceSets(unit["r_unit"][0]),
        shafts=replace(
            old.shafts,
            step_up_ticks=ticks(unit["step_up_volts"]),
            step_down_ticks=ticks(unit["step_down_volts"]),
            backlash_ticks=backlash,
            stuck=unit["stuck_motor"],
            reversed=unit["reversed_motor"],
        ),
        r_units=replace(old.r_units, offset_ticks=ticks(r_unit["offset_volts"])),
    )
    slack, light = unit["slack_volts"], cell["light"].reshape(like.light.shape)
    state = replace(
        MachineState.new(
            spec, machine_file.labels, framing=machine_file.framing, figure=machine_file.figure, cabinet=cabinet
        ),
        time_us=microseconds(machine_file.seconds),
        showings=machine_file.showings,
        lessons=machine_file.lessons,
        zeroings=machine_file.zeroings,
        resting_ticks=cabinet.shafts.within_stops(ticks(unit["value_volts"])),
        slack_ticks=np.where(np.isnan(slack), backlash // 2, ticks(np.nan_to_num(slack))),
    )
    return Machine.from_state(state.settled_on(light) if machine_file.showings or light.any() else state)


def _read_cards(path: Path, machine: Machine) -> Deck:
    cards: dict[int, Row] = {}
    for row in read_table(path, ("card", "label", "light")):
        number = row.integer("card", 0, MAX_CARDS)
        if cards.setdefault(number, row) is not row:
            raise row.error(f"card {number} already stands in row {cards[number].line}")
    if not cards:
        raise InputError(f"{path} lists no cards")
    rows, labels = [cards[number] for number in sorted(cards)], machine.labels
    light = np.stack([fields.light(row, "light", len(machine.light)) for row in rows])
    return Deck(tuple(labels), light, np.array([labels.index(fields.label(row, "label", labels)) for row in rows]))


def _read_wiring(path: Path, spec: Spec, drawn: Cabinet, first: int) -> Plugboard:
    """Parts are counted from `first`. Wires that the list does not call broken or sound break as the spec says."""
    rows = read_table(path, ("a_unit", "cell", "sign"), ("socket", "broken"), omissible=["broken"])
    units, limit = spec.association.units, spec.plugboard.max_fan_out
    most_sockets = min(_MOST_SOCKETS, MAX_WIRES // units)
    numbered = bool(rows.column("socket").any())
    readers: dict[str, Callable[[Row], int]] = {
        "a_unit": lambda row: _part_number(row, "a_unit", units, first, "association.units"),
        "cell": lambda row: _part_number(row, "cell", spec.cells, first, "retina.side"),
        "sign": _sign,
        "socket": lambda row: _part_number(row, "socket", most_sockets, first) if numbered else 0,
    }
    columns = np.column_stack([rows.convert(read, name) for name, read in readers.items()])
    faulty = np.isnan(columns.sum(axis=1)).tolist()
    wires: list[tuple[int, int]] = []
    first_rows: dict[tuple[int, ...], int] = {}
    fan_out: Counter[int] = Counter()
    filled: Counter[int] = Counter()
    for index, (unit, cell, sign, given_socket) in enumerate(np.nan_to_num(columns).astype(int).tolist()):
        if faulty[index]:
            for read in readers.values():
                read(rows[index])
        socket = given_socket if numbered else filled[unit]
        earlier = first_rows.setdefault((unit, socket) if numbered else (unit, cell, sign), index)
        if earlier != index and numbered:
            raise rows[index].error(
                f"socket {socket + first} of A-unit {unit + first} already has the wire of row {rows[earlier].line}"
            )
        if earlier != index:
            raise rows[index].error(
                f"it repeats row {rows[earlier].line}; if two wires do run side by side, add a socket column"
            )
        if socket >= most_sockets:
            raise rows[index].error(f"A-unit {unit + first} has more than the limit of {most_sockets} wires")
        if fan_out[cell] >= limit:
            raise rows[index].error(f"cell {cell + first} has more wires than plugboard.max_fan_out = {limit:g} allows")
        fan_out[cell] += 1
        filled[unit] += 1
        wires.append((socket, unit))
    if not wires:
        raise InputError(f"{path} lists no wires")
    if bare := sorted(set(range(units)) - set(filled)):
        raise InputError(f"{path} gives no wire to A-unit {bare[0] + first}{_why_bare(bare, units)}")

    shape = 1, max(socket for socket, _ in wires) + 1, units
    board = Plugboard(np.zeros(shape, np.int32), np.zeros(shape, np.int8), np.zeros(shape, bool))
    breaks = 0 if microseconds(spec.faults.strike_seconds) else spec.faults.broken_wires
    places = tuple(np.array(wires).T)
    board.cells[0][places], board.signs[0][places] = columns[:, 1], columns[:, 2]
    board.broken[:] = wires_to_break(replace(drawn, plugboard=board), breaks)
    stated = rows.column("broken") != 0
    flags = rows.take(stated).convert(lambda row: fields.flag(row, "broken"), "broken")
    for row in rows.take(stated).take(np.isnan(flags)):
        fields.flag(row, "broken")
    board.broken[0][places[0][stated], places[1][stated]] = flags
    return board


def wires_to_break(cabinet: Cabinet, count: int) -> Bools:
    """[1, sockets, A-units]: the first `count` wires of a wiring list to break. An empty socket is never among them."""
    present = cabinet.plugboard.signs != 0
    end_to_end = replace(cabinet, plugboard=replace(cabinet.plugboard, broken=np.zeros((1, present.sum()), bool)))
    chosen = np.zeros(present.shape, bool)
    chosen[present] = choose_parts(end_to_end, "broken_wires", count)[0]
    return chosen


def _part_number(row: Row, column: str, parts: int, first: int, key: str = "") -> int:
    """The part that a cell names, counted from 0. `key` is the constant that says how many there are."""
    try:
        return row.integer(column, first, first + parts - 1) - first
    except InputError as error:
        if row.number(column) == parts and not first:
            raise InputError(f"{error}; if the table counts from 1, add --count-from 1") from None
        if key:
            raise InputError(f"{error} ({key} sets how many there are)") from None
        raise


def _sign(row: Row) -> int:
    word = fields.keyword(row, "sign").replace("\u2212", "-")
    if word not in _SIGNS:
        raise row.error(f"sign must be excitatory or inhibitory (or +1 or -1), not {row.text('sign')!r}")
    return _SIGNS[word]


def _why_bare(bare: list[int], units: int) -> str:
    if bare[0] + len(bare) == units:
        return f" or any after it; if the machine has only {bare[0]}, set association.units={bare[0]}"
    return "; if the table counts from 1, add --count-from 1" if bare[0] == 0 else ""
