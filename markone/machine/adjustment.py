"""Settings applied to a machine that is already built, and perhaps trained or measured."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from markone.core.arrays import Bools, Ints
from markone.core.cabinet import FAULTS, Cabinet, Fault
from markone.errors import InputError
from markone.machine.assembly import assemble, choose_parts, whole_ticks
from markone.machine.machine import Machine
from markone.machine.state import MachineState
from markone.spec.loading import Spec
from markone.spec.schema import KEYS
from markone.spec.units import microseconds


def adjusted(state: MachineState, settings: Mapping[str, Any] | Spec) -> MachineState:
    """The same machine, at rest, with some constants changed. With no change it is left as it stands.

    Its wiring and its values in volts stay. Each part's own constants move as the spec's do, so that a motor which was
    measured 10% slow stays 10% slow. Faults that the old spec's counts chose give way to those of the new counts.

    Args:
        state: The machine.
        settings: Values by dotted key, or the whole of the new spec.

    Raises:
        InputError: A setting is impossible, or would make it another machine: its size, wiring or code.
    """
    old, spec = state.spec, settings if isinstance(settings, Spec) else state.spec.with_settings(settings)
    changed = [name for name in KEYS if old.value_of(name) != spec.value_of(name)]
    if built := [name for name in changed if KEYS[name].built_in]:
        raise InputError(f"{built[0]} cannot be changed on a machine that is already wired")
    if not changed:
        return replace(state, spec=spec)
    machine = Machine.from_state(state)
    machine.settle()
    state, own = machine.state, machine.cabinet
    was, new = (assemble(each, own.code, own.seeds) for each in (old, spec))
    scale = spec.ticks_per_volt / old.ticks_per_volt

    def shifted(ticks: Ints, before: Ints, after: Ints) -> Ints:
        return whole_ticks((ticks - before) * scale) + after

    gain = np.divide(own.retina.gain, was.retina.gain, where=was.retina.gain > 0, out=np.ones_like(own.retina.gain))
    backlash = shifted(own.shafts.backlash_ticks, was.shafts.backlash_ticks, new.shafts.backlash_ticks).clip(0)
    up, down = (
        whole_ticks(getattr(own.shafts, name) * getattr(new.shafts, name) / getattr(was.shafts, name)).clip(1)
        for name in ("step_up_ticks", "step_down_ticks")
    )
    same_cells = np.array_equal(was.retina.gain, new.retina.gain)
    offsets = shifted(own.r_units.offset_ticks, was.r_units.offset_ticks, new.r_units.offset_ticks)
    cabinet: Cabinet = replace(
        new,
        retina=replace(new.retina, gain=own.retina.gain if same_cells else gain * new.retina.gain),
        plugboard=own.plugboard,
        relays=replace(new.relays, thresholds=own.relays.thresholds - was.relays.thresholds + new.relays.thresholds),
        sets=own.sets,
        shafts=replace(new.shafts, step_up_ticks=up, step_down_ticks=down, backlash_ticks=backlash),
        r_units=replace(new.r_units, offset_ticks=offsets),
    )
    for kind in FAULTS:
        mask = own.faulty(kind)
        if {f"faults.{kind}", "faults.strike_seconds"} & set(changed):
            mask = mask & ~_chosen(old, own, kind, state.time_us) | _chosen(spec, own, kind, state.time_us)
        cabinet = cabinet.with_faulty(kind, mask)
    same_gears = np.array_equal(backlash, own.shafts.backlash_ticks)
    return replace(
        state,
        spec=spec,
        cabinet=cabinet,
        resting_ticks=cabinet.shafts.within_stops(whole_ticks(state.resting_ticks * scale)),
        slack_ticks=state.slack_ticks if same_gears else backlash // 2,
    ).settled_on(state.light)


def _chosen(spec: Spec, cabinet: Cabinet, kind: Fault, time_us: int) -> Bools:
    """The parts that a spec's count has given this fault by then."""
    struck = microseconds(spec.faults.strike_seconds) <= time_us
    return choose_parts(cabinet, kind, getattr(spec.faults, kind) if struck else 0)
