"""A machine, and its operator if it has one, as the plain data of a `.markone` file.

The wiring and every part's own constants are stored whole, so the file does not depend on how they were drawn.
"""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import markone
from markone.cards.card import Polarity
from markone.cards.deck import Deck, Framing
from markone.core.cabinet import Cabinet
from markone.files.archive import Archive, read_archive, refusing_damage, write_archive
from markone.files.toml import Table, validate
from markone.machine.assembly import assemble
from markone.machine.machine import Machine
from markone.machine.motors import Turn
from markone.machine.operator import Operator, Progress
from markone.machine.photocells import Ramp
from markone.spec.loading import spec_from_document
from markone.spec.units import microseconds

Arrays = Mapping[str, NDArray[Any]]
Counter = Annotated[int, Field(ge=0, lt=2**62)]
_PARTS = ("retina", "plugboard", "relays", "sets", "shafts", "r_units")
_TURN_ARRAYS = ("drive", "reach", "done")


class _Operator(Table):
    labels: list[str]
    shuffles: bool
    progress: Progress


class _Machine(Table):
    written_by: str
    spec: str
    labels: list[str]
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    framing: Framing
    figure: Polarity
    time_us: Counter
    showings: Counter
    lessons: Counter
    zeroings: Counter
    ramp_starts_us: list[int] = Field(min_length=1)
    turn_us: tuple[Counter, Counter] | None
    operator: _Operator | None


def save_machine(path: Path, machine: Machine, operator: Operator | None = None) -> None:
    """With `operator`, the file also holds the deck, as the retina receives it, and the place reached in it."""
    ramps, motors, turn = machine.photocells.ramps, machine.motors, machine.motors.turn
    data = {
        "written_by": markone.__version__,
        "spec": machine.spec.toml(),
        "labels": machine.labels,
        "seed": machine.seed,
        "framing": machine.framing,
        "figure": machine.figure,
        "time_us": machine.clock.now_us,
        "showings": machine.showings,
        "lessons": machine.lessons,
        "zeroings": machine.zeroings,
        "ramp_starts_us": [ramp.start_us for ramp in ramps],
        "turn_us": turn and (turn.start_us, turn.end_us),
        "operator": operator
        and {"labels": operator.deck.labels, "shuffles": operator.shuffles, "progress": asdict(operator.progress)},
    }
    arrays = {f"{part}.{name}": array for part, name, array in _part_arrays(machine.cabinet)}
    arrays |= {"light": machine.light, "positions": motors.resting, "slack": motors.slack}
    arrays["ramps"] = np.array([(ramp.origin, ramp.target) for ramp in ramps])
    if turn:
        arrays |= {f"turn.{name}": getattr(turn, name) for name in _TURN_ARRAYS}
    if operator:
        arrays |= {"deck.light": operator.deck.light, "deck.answers": operator.deck.answers}
    write_archive(path, Archive("machine", data, arrays))


def load_machine(path: Path) -> Machine:
    """The machine alone: any stored operator stays away."""
    return _load(path, with_operator=False)[0]


def load_with_operator(path: Path) -> tuple[Machine, Operator | None]:
    return _load(path, with_operator=True)


def _load(path: Path, *, with_operator: bool) -> tuple[Machine, Operator | None]:
    archive = read_archive(path, "machine")
    with refusing_damage(path):
        archive = archive.upgraded({1: lambda old: replace(old, data=old.data | {"figure": "auto"})})
        stored = validate(_Machine, archive.data, path)
        spec = spec_from_document(tomllib.loads(stored.spec), path)
        drawn = assemble(spec, len(stored.labels), np.array([stored.seed], np.uint64))
        cabinet = _restore_parts(drawn, archive.arrays)
        machine = Machine(
            spec,
            stored.labels,
            stored.seed,
            stored.framing,
            figure=stored.figure,
            cabinet=cabinet,
            start_us=stored.time_us,
        )
        _restore_motion(machine, stored, archive.arrays)
        if stored.operator is None or not with_operator:
            return machine, None
        return machine, _restore_operator(machine, stored.operator, archive.arrays)


def _part_arrays(cabinet: Cabinet) -> Iterator[tuple[str, str, NDArray[Any]]]:
    for part in _PARTS:
        for field in fields(getattr(cabinet, part)):
            if isinstance(array := getattr(getattr(cabinet, part), field.name), np.ndarray):
                yield part, field.name, array


def _restore_parts(drawn: Cabinet, arrays: Arrays) -> Cabinet:
    cabinet = drawn
    # An entered wiring list may have more or fewer sockets to an A-unit than the spec would draw.
    sockets = 1, arrays["plugboard.cells"].shape[1], len(drawn.sets.r_unit_of)
    for part, name, like in _part_arrays(drawn):
        array = _array(arrays, f"{part}.{name}", sockets if part == "plugboard" else like.shape, like.dtype)
        cabinet = replace(cabinet, **{part: replace(getattr(cabinet, part), **{name: array})})
    plugboard, shafts = cabinet.plugboard, cabinet.shafts
    _require(0 <= plugboard.cells.min() <= plugboard.cells.max() < cabinet.retina.gain.size, "the wiring")
    _require(np.array_equal(np.unique(cabinet.sets.r_unit_of), np.arange(cabinet.code.r_units)), "the source sets")
    _require(
        min(shafts.step_up_ticks.min(), shafts.step_down_ticks.min(), shafts.backlash_ticks.min() + 1) > 0, "a motor"
    )
    return cabinet


def _restore_motion(machine: Machine, stored: _Machine, arrays: Arrays) -> None:
    motors, starts_us = machine.motors, stored.ramp_starts_us
    machine.showings, machine.lessons, machine.zeroings = stored.showings, stored.lessons, stored.zeroings
    machine.light = _array(arrays, "light", machine.light.shape, np.uint8)
    levels = _array(arrays, "ramps", (len(starts_us), 2, machine.spec.cells), np.float32)
    machine.photocells.ramps = [Ramp(start_us, *pair) for start_us, pair in zip(starts_us, levels, strict=True)]
    remembered_us = stored.time_us - microseconds(machine.spec.association.delay_seconds)
    _require(starts_us[0] <= remembered_us and max(starts_us) <= stored.time_us, "the photocells' history")
    motors.resting, motors.slack = (_array(arrays, name, motors.resting.shape) for name in ("positions", "slack"))
    _require(np.abs(motors.resting).max() <= motors.shafts.stop_ticks, "a shaft's position")
    if stored.turn_us:
        turn_arrays = (_array(arrays, f"turn.{name}", motors.resting.shape) for name in _TURN_ARRAYS)
        motors.turn = Turn(*stored.turn_us, *turn_arrays)
    machine.schedule_arrivals()


def _restore_operator(machine: Machine, stored: _Operator, arrays: Arrays) -> Operator:
    cards, progress = len(arrays["deck.answers"]), stored.progress
    light = _array(arrays, "deck.light", (cards, *machine.light.shape), np.uint8)
    answers = _array(arrays, "deck.answers", (cards,))
    _require(0 <= answers.min() <= answers.max() < len(stored.labels), "a card's label")
    _require(progress.card in range(cards) or (progress.card is None and progress.phase != "watching"), "the card")
    _require(
        progress.lessons >= 0 and (progress.phase == "resting" or progress.due_us >= machine.clock.now_us), "the place"
    )
    return Operator(machine, Deck(tuple(stored.labels), light, answers), shuffles=stored.shuffles, progress=progress)


def _array(arrays: Arrays, name: str, shape: tuple[int, ...], dtype: Any = np.int64) -> NDArray[Any]:
    _require(arrays[name].shape == shape, f"the shape of {name}")
    return arrays[name].astype(dtype, casting="same_kind")


def _require(condition: object, subject: str) -> None:
    if not condition:
        raise ValueError(f"{subject} is impossible")
