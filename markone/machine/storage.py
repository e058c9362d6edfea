"""The stored form of a machine, and of its operator if it has one.

The wiring and every part's own constants are stored whole, so a file does not depend on how they were drawn. Every
stored name is written out here, so renaming a field of the model changes no file.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from markone.cards.card import Polarity
from markone.cards.deck import Deck, Framing
from markone.core.cabinet import Cabinet, Fault
from markone.files.archive import Archive, read_archive, refusing_damage, write_archive
from markone.files.toml import Table, validate
from markone.machine import arguments
from markone.machine.state import Armatures, MachineState, Momentum, OperatorProgress, OperatorState, Phase, Ramp, Turn
from markone.spec.loading import spec_from_document
from markone.version import __version__

_Arrays = Mapping[str, NDArray[Any]]
_Counter = Annotated[int, Field(ge=0, lt=2**62)]

_CABINET_ARRAYS = {
    "retina.gain": ("retina", "gain"),
    "retina.dead": ("retina", "dead"),
    "retina.stuck": ("retina", "stuck"),
    "plugboard.cells": ("plugboard", "cells"),
    "plugboard.signs": ("plugboard", "signs"),
    "plugboard.broken": ("plugboard", "broken"),
    "relays.thresholds": ("relays", "thresholds"),
    "relays.dead": ("relays", "dead"),
    "sets.r_unit_of": ("sets", "r_unit_of"),
    "shafts.step_up_ticks": ("shafts", "step_up_ticks"),
    "shafts.step_down_ticks": ("shafts", "step_down_ticks"),
    "shafts.backlash_ticks": ("shafts", "backlash_ticks"),
    "shafts.stuck": ("shafts", "stuck"),
    "shafts.reversed": ("shafts", "reversed"),
    "r_units.offset_ticks": ("r_units", "offset_ticks"),
}
"""Each stored name, with the part of a `Cabinet` and the field that hold it."""
_NO_REACH_TICKS = 2**46
"""What version 1 stored for a turn with no reach."""


class _StoredPlace(Table):
    lessons: _Counter
    goal: int | None
    phase: Phase
    due_us: _Counter
    card: _Counter | None


class _StoredOperator(Table):
    labels: list[str]
    shuffles: bool
    progress: _StoredPlace
    breaks: dict[_Counter, dict[Fault, _Counter]] = Field(default={})


class _StoredMachine(Table):
    """The keys of the JSON document."""

    written_by: str
    spec: str
    labels: list[str]
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    framing: Framing
    figure: Polarity
    codes: list[str] | None
    time_us: _Counter
    showings: _Counter
    lessons: _Counter
    zeroings: _Counter
    ramp_starts_us: list[int] = Field(min_length=1)
    turn_us: tuple[_Counter, _Counter] | None
    momentum_since_us: _Counter | None
    operator: _StoredOperator | None


def _from_version_1(archive: Archive) -> Archive:
    """Version 2 adds the figure's polarity, a code of one's own, reversed motors, momentum and relays' armatures."""
    arrays = {**archive.arrays, "shafts.reversed": np.zeros(archive.arrays["shafts.stuck"].shape, bool)}
    if "turn.reach" in arrays and (arrays["turn.reach"] == _NO_REACH_TICKS).all():
        del arrays["turn.reach"]
    return replace(
        archive, data=archive.data | {"figure": "auto", "codes": None, "momentum_since_us": None}, arrays=arrays
    )


_UPGRADES = {1: _from_version_1}


def write_machine(path: Path, state: MachineState, operator: OperatorState | None = None, *, force: bool) -> None:
    """With `operator`, the file also holds the deck, as the retina receives it, and the place reached in it."""
    write_archive(path, machine_archive(state, operator), force=force)


def machine_archive(state: MachineState, operator: OperatorState | None = None) -> Archive:
    """What `write_machine` stores."""
    turn = state.turn
    data: dict[str, Any] = {
        "written_by": __version__,
        "spec": state.spec.toml(),
        "labels": state.labels,
        "seed": state.seed,
        "framing": state.framing,
        "figure": state.figure,
        "codes": state.cabinet.code.words,
        "time_us": state.time_us,
        "showings": state.showings,
        "lessons": state.lessons,
        "zeroings": state.zeroings,
        "ramp_starts_us": [ramp.start_us for ramp in state.ramps],
        "turn_us": (turn.start_us, turn.end_us) if turn else None,
        "momentum_since_us": turn.momentum.since_us if turn and turn.momentum else None,
        "operator": None,
    }
    arrays = {name: getattr(getattr(state.cabinet, part), field) for name, (part, field) in _CABINET_ARRAYS.items()}
    arrays |= {"light": state.light, "positions": state.resting_ticks, "slack": state.slack_ticks}
    arrays["ramps"] = np.array([(ramp.origin, ramp.target) for ramp in state.ramps])
    if turn:
        parts = {"turn.drive": turn.drive, "turn.reach": turn.reach, "turn.done": turn.done}
        arrays |= {name: array for name, array in parts.items() if array is not None}
    if turn and turn.momentum:
        arrays |= {"turn.speeds": turn.momentum.speeds, "turn.full_speeds": turn.momentum.full_speeds}
    if state.armatures:
        arrays |= {"armatures.closed": state.armatures.closed, "armatures.due_us": state.armatures.due_us}
    if operator:
        deck, place = operator.deck, operator.place
        progress = {
            "lessons": place.lessons,
            "goal": place.goal,
            "phase": place.phase,
            "due_us": place.due_us,
            "card": place.card,
        }
        data["operator"] = {"labels": deck.labels, "shuffles": operator.shuffles, "progress": progress}
        if operator.breaks:
            data["operator"]["breaks"] = operator.breaks
        arrays |= {"deck.light": deck.light, "deck.answers": deck.answers}
    return Archive("machine", data, arrays)


def read_machine(path: Path) -> tuple[MachineState, OperatorState | None]:
    """What a file of any version holds. Raises InputError, naming the file, unless it is a possible machine."""
    return machine_from(read_archive(path, "machine"), path)


def machine_from(archive: Archive, path: Path) -> tuple[MachineState, OperatorState | None]:
    """As `read_machine`, for what was read from the file at `path`."""
    with refusing_damage(path):
        archive = archive.upgraded(_UPGRADES)
        stored = validate(_StoredMachine, archive.data, path)
        state = _state(stored, archive.arrays, path)
        state.check()
        return state, _operator(stored.operator, archive.arrays, state) if stored.operator else None


def _state(stored: _StoredMachine, arrays: _Arrays, path: Path) -> MachineState:
    spec = spec_from_document(tomllib.loads(stored.spec), path)
    codes = dict(zip(stored.labels, stored.codes, strict=True)) if stored.codes else None
    new = MachineState.new(spec, stored.labels, stored.seed, stored.framing, stored.figure, codes=codes)
    knobs, starts_us = new.resting_ticks.shape, stored.ramp_starts_us
    levels = _array(arrays, "ramps", (len(starts_us), 2, spec.cells), np.float32)
    turn = momentum = armatures = None
    if stored.momentum_since_us is not None:
        speeds = (_array(arrays, name, knobs, np.float64) for name in ("turn.speeds", "turn.full_speeds"))
        momentum = Momentum(stored.momentum_since_us, *speeds)
    if stored.turn_us:
        reach, done = (_array(arrays, name, knobs) if name in arrays else None for name in ("turn.reach", "turn.done"))
        turn = Turn(*stored.turn_us, _array(arrays, "turn.drive", knobs), reach, done, momentum)
    if "armatures.closed" in arrays:
        armatures = Armatures(
            _array(arrays, "armatures.closed", knobs, bool), _array(arrays, "armatures.due_us", knobs)
        )
    return replace(
        new,
        cabinet=_cabinet(new.cabinet, arrays),
        time_us=stored.time_us,
        showings=stored.showings,
        lessons=stored.lessons,
        zeroings=stored.zeroings,
        light=_array(arrays, "light", new.light.shape, np.uint8),
        ramps=tuple(Ramp(start_us, *pair) for start_us, pair in zip(starts_us, levels, strict=True)),
        resting_ticks=_array(arrays, "positions", knobs),
        slack_ticks=_array(arrays, "slack", knobs),
        turn=turn,
        armatures=armatures,
    )


def _cabinet(cabinet: Cabinet, arrays: _Arrays) -> Cabinet:
    """The cabinet that the spec and seed would give, with the stored arrays in place of its own."""
    # An entered wiring list may have more or fewer sockets to an A-unit than the spec would draw.
    sockets = 1, arrays["plugboard.cells"].shape[1], len(cabinet.sets.r_unit_of)
    for name, (part, field) in _CABINET_ARRAYS.items():
        drawn = getattr(getattr(cabinet, part), field)
        array = _array(arrays, name, sockets if part == "plugboard" else drawn.shape, drawn.dtype)
        cabinet = replace(cabinet, **{part: replace(getattr(cabinet, part), **{field: array})})
    return cabinet


def _operator(stored: _StoredOperator, arrays: _Arrays, machine: MachineState) -> OperatorState:
    cards, at = len(arrays["deck.answers"]), stored.progress
    light = _array(arrays, "deck.light", (cards, *machine.light.shape), np.uint8)
    deck = Deck(tuple(stored.labels), light, _array(arrays, "deck.answers", (cards,)))
    has_card = at.phase != "watching" if at.card is None else at.card < cards
    if not has_card or (at.phase != "resting" and at.due_us < machine.time_us):
        raise ValueError("the operator's place is impossible")
    place = OperatorProgress(at.lessons, at.goal, at.phase, at.due_us, at.card)
    return OperatorState(arguments.deck(deck, machine.spec, machine.labels), stored.shuffles, place, stored.breaks)


def _array(arrays: _Arrays, name: str, shape: tuple[int, ...], dtype: Any = np.int64) -> NDArray[Any]:
    if arrays[name].shape != shape:
        raise ValueError(f"the shape of {name} is impossible")
    return arrays[name].astype(dtype, casting="same_kind")
