"""The model of a replica: a machine, and how far each of its constants can be trusted.

A machine has a value for every constant, but where nobody gave one, the seed drew it. Such a value says nothing about
the part on the builder's bench. It is recognised by drawing it again, so it needs no mark in any table or file.
"""

from dataclasses import dataclass, replace

import numpy as np

from markone.bench.rig import SPREAD_DEVIATIONS
from markone.core.arrays import Floats, Ints
from markone.core.cabinet import Cabinet
from markone.machine.assembly import assemble, planned_faults
from markone.machine.machine import Machine
from markone.machine.tables.importing import wires_to_break

_SPREADS = (
    "photocell.sensitivity_spread",
    "camera.uneven_lighting",
    "association.threshold_spread",
    "potentiometer.speed_spread",
    "potentiometer.zeroing_error_volts",
    "response.offset_volts",
)


@dataclass(frozen=True)
class ReplicaModel:
    """A machine whose constants may be nominal. Each array has a value for each part: 0 if it was measured."""

    machine: Machine
    gain_below: Floats
    """How far a cell's sensitivity times its lighting may lie below the machine's."""
    gain_above: Floats
    threshold_range: Ints
    """By how many wires an A-unit's threshold may differ from the machine's, either way."""
    speed_spread: Floats
    """The standard deviation of a motor's speed, as a share."""
    start_spread_volts: Floats
    """The standard deviation of where zeroing left a shaft."""
    offset_spread_volts: Floats
    """The standard deviation of an R-unit's offset."""
    is_nominal: bool = False
    """Whether any drawn constant or fault has been set aside."""


def as_given(machine: Machine) -> ReplicaModel:
    """The model that takes every constant of `machine` as measured."""
    cells, units = np.zeros(machine.spec.cells, np.float32), machine.spec.association.units
    return ReplicaModel(
        machine,
        cells,
        cells,
        np.zeros(units, int),
        np.zeros(units),
        np.zeros(units),
        np.zeros(machine.cabinet.code.r_units),
    )


def without_draws(machine: Machine) -> ReplicaModel:
    """The model in which whatever the seed drew is nominal, within the spec's spread, and no drawn fault strikes."""
    spec, own = machine.spec, without_drawn_faults(machine)
    faults = {key: 0 for key in spec.entries if key.startswith("faults.")}
    if not any(spec.entries[key].value for key in (*_SPREADS, *faults)):
        return as_given(machine)
    sound = spec.with_settings(faults)
    drawn, nominal = (
        assemble(each, own.code, own.seeds, own.plugboard)
        for each in (sound, sound.with_settings(dict.fromkeys(_SPREADS, 0)))
    )
    cells, relays = own.retina.gain == drawn.retina.gain, own.relays.thresholds == drawn.relays.thresholds
    up, down = (
        getattr(own.shafts, name) == getattr(drawn.shafts, name) for name in ("step_up_ticks", "step_down_ticks")
    )
    r_units = own.r_units.offset_ticks == drawn.r_units.offset_ticks
    cabinet = replace(
        own,
        retina=replace(own.retina, gain=np.where(cells, nominal.retina.gain, own.retina.gain)),
        relays=replace(own.relays, thresholds=np.where(relays, nominal.relays.thresholds, own.relays.thresholds)),
        shafts=replace(
            own.shafts,
            step_up_ticks=np.where(up, nominal.shafts.step_up_ticks, own.shafts.step_up_ticks),
            step_down_ticks=np.where(down, nominal.shafts.step_down_ticks, own.shafts.step_down_ticks),
        ),
        r_units=replace(own.r_units, offset_ticks=np.where(r_units, 0, own.r_units.offset_ticks)),
    )
    state = machine.state
    zeroed = state.resting_ticks == own.shafts.zero(own.seeds, state.zeroings)
    gain_range = SPREAD_DEVIATIONS * spec.photocell.sensitivity_spread
    return ReplicaModel(
        Machine.from_state(replace(state, spec=sound, cabinet=cabinet, resting_ticks=state.resting_ticks * ~zeroed)),
        gain_below=cells[0] * (1 - (1 - spec.camera.uneven_lighting) * (1 - gain_range)),
        gain_above=cells[0] * gain_range,
        threshold_range=relays[0] * round(SPREAD_DEVIATIONS * spec.association.threshold_spread),
        speed_spread=(up | down)[0] * spec.potentiometer.speed_spread,
        start_spread_volts=zeroed[0] * spec.potentiometer.zeroing_error_volts,
        offset_spread_volts=r_units[0] * spec.response.offset_volts,
        is_nominal=True,
    )


def without_drawn_faults(machine: Machine) -> Cabinet:
    """The machine's cabinet, without the faults that its spec's counts placed by chance."""
    cabinet = machine.cabinet
    for kind, drawn in planned_faults(machine.spec, cabinet).items():
        if kind == "broken_wires":
            drawn |= wires_to_break(cabinet, machine.spec.faults.broken_wires).reshape(drawn.shape)
        cabinet = cabinet.with_faulty(kind, cabinet.faulty(kind) & ~drawn)
    return cabinet
