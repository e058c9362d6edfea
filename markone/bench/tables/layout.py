"""The folder's files and columns, and the passage between a machine's parts and those columns."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from markone.cards.card import Polarity
from markone.cards.deck import Framing
from markone.core.arrays import Floats, Ints
from markone.core.cabinet import Cabinet
from markone.core.retina import FULL_LIGHT
from markone.core.source_sets import SourceSets
from markone.core.streams import MAX_SEED
from markone.files.toml import Table
from markone.machine.machine import Machine
from markone.machine.state import MachineState
from markone.spec.units import microseconds

SPEC, SETUP, WIRING, CARDS = "spec.toml", "machine.toml", "wiring.csv", "cards.csv"
PARTS = {"cell": "cells.csv", "a_unit": "a_units.csv", "r_unit": "r_units.csv"}
"""The table of each kind of part, by the name of its first column."""
FILES = (SPEC, SETUP, WIRING, *PARTS.values(), CARDS)


class Setup(Table):
    """What `machine.toml` holds. Noise is drawn by the counts, so a machine carries on exactly only with them."""

    labels: list[str] = Field(default=["E", "X"])
    seed: int = Field(default=1, ge=0, le=MAX_SEED)
    framing: Framing = "fit"
    figure: Polarity = "auto"
    seconds: float = Field(default=0, ge=0, le=10**12)
    showings: int = Field(default=0, ge=0, le=10**15)
    lessons: int = Field(default=0, ge=0, le=10**15)
    zeroings: int = Field(default=0, ge=0, le=10**15)


@dataclass(frozen=True)
class Column:
    """One value for each part, and what an entered one may be. A `part` is the number of another part."""

    values: NDArray[Any]
    kind: Literal["number", "whole", "part", "flag"]
    low: float = 0
    high: float = 1
    rounding: float = 0
    """How far beyond a limit a value still rounds to it."""


Columns = dict[str, dict[str, Column]]
"""By kind of part, then by name."""


def columns_of(machine: Machine) -> Columns:
    """Copies of a resting machine's parts, in volts."""
    spec, cabinet, shafts = machine.spec, machine.cabinet, machine.cabinet.shafts
    step, stop, tick = spec.potentiometer.step_volts, shafts.stop_ticks / spec.ticks_per_volt, 1 / spec.ticks_per_volt

    def in_volts(ticks: Ints, low: float, high: float) -> Column:
        return Column(spec.volts(ticks).ravel(), "number", low, high, tick / 4)

    return {
        "cell": {
            "sensitivity": Column(cabinet.retina.gain.flatten(), "number", 0, 100),
            "dead": Column(cabinet.retina.dead.flatten(), "flag"),
            "stuck": Column(cabinet.retina.stuck.flatten(), "flag"),
            "light": Column(machine.light.flatten(), "whole", 0, FULL_LIGHT),
        },
        "a_unit": {
            "r_unit": Column(cabinet.sets.r_unit_of.flatten(), "part", 0, cabinet.code.r_units - 1),
            "threshold": Column(cabinet.relays.thresholds.flatten(), "whole", -1000, 1000),
            "value_volts": in_volts(machine.positions, -stop, stop),
            "step_up_volts": in_volts(shafts.step_up_ticks, tick, 20 * step),
            "step_down_volts": in_volts(shafts.step_down_ticks, tick, 20 * step),
            "backlash_volts": in_volts(shafts.backlash_ticks, 0, 101),
            "slack_volts": in_volts(machine.state.slack_ticks, 0, 101),
            "dead": Column(cabinet.relays.dead.flatten(), "flag"),
            "stuck_motor": Column(shafts.stuck.flatten(), "flag"),
        },
        "r_unit": {"offset_volts": in_volts(cabinet.r_units.offset_ticks, -10_000, 10_000)},
    }


def machine_of(like: Machine, setup: Setup, columns: Columns) -> Machine:
    """The machine with the spec and wiring of `like`, and these parts. A slack of NaN is half the backlash."""
    spec, old = like.spec, like.cabinet
    cell, unit, r_unit = ({name: each.values[None] for name, each in columns[part].items()} for part in PARTS)

    def ticks(values_volts: Floats) -> Ints:
        whole: Ints = np.rint(values_volts * spec.ticks_per_volt).astype(np.int64)
        return whole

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
        ),
        r_units=replace(old.r_units, offset_ticks=ticks(r_unit["offset_volts"])),
    )
    slack, light = unit["slack_volts"], cell["light"].reshape(like.light.shape)
    state = replace(
        MachineState.new(spec, setup.labels, framing=setup.framing, figure=setup.figure, cabinet=cabinet),
        time_us=microseconds(setup.seconds),
        showings=setup.showings,
        lessons=setup.lessons,
        zeroings=setup.zeroings,
        resting_ticks=cabinet.shafts.within_stops(ticks(unit["value_volts"])),
        slack_ticks=np.where(np.isnan(slack), backlash // 2, ticks(np.nan_to_num(slack))),
    )
    return Machine.from_state(state.settled_on(light) if setup.showings or light.any() else state)


def setup_of(machine: Machine) -> dict[str, Any]:
    """The keys of `machine.toml`."""
    state = machine.state
    return {
        "labels": list(state.labels),
        "seed": state.seed,
        "framing": state.framing,
        "figure": state.figure,
        "seconds": machine.time,
        "showings": state.showings,
        "lessons": state.lessons,
        "zeroings": state.zeroings,
    }
