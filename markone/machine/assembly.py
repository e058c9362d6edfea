"""From a spec and seeds to cabinets: the wiring, each part's own spread, and which parts fail."""

import math

import numpy as np

from markone.core import streams
from markone.core.arrays import Bools, Floats, Ints, Seeds
from markone.core.association import Relays
from markone.core.cabinet import FAULTS, Cabinet, Fault
from markone.core.inertia import Inertia
from markone.core.plugboard import Plugboard, draw_plugboard
from markone.core.response import Code, RUnits
from markone.core.retina import Retina
from markone.core.rule import Rule
from markone.core.shafts import NO_STOP_TICKS, STEP_TICKS, Shafts
from markone.core.source_sets import SourceSets
from markone.core.streams import Stream
from markone.errors import InputError
from markone.spec.loading import Spec
from markone.spec.units import microseconds

_SLOWEST_MOTOR = 0.05


def assemble(spec: Spec, labels: int | Code, seeds: Seeds, plugboard: Plugboard | None = None) -> Cabinet:
    """One cabinet for each seed, divided among the R-units that so many labels, or this code, need.

    With `plugboard`, that of one machine, they all have its wiring.
    """
    units, association = spec.association.units, spec.association
    code = code_for(spec, labels.labels, labels.words) if isinstance(labels, Code) else code_for(spec, labels)
    thresholds = association.threshold + _spread(seeds, Stream.RELAY_THRESHOLD, units, association.threshold_spread)
    cabinet = Cabinet(
        seeds=seeds,
        retina=_retina(spec, seeds),
        plugboard=_plugboard(spec, seeds, plugboard),
        relays=Relays(np.rint(thresholds).astype(np.int16), np.zeros((len(seeds), units), bool)),
        sets=SourceSets.even(units, code.r_units),
        shafts=_shafts(spec, seeds),
        r_units=_r_units(spec, seeds, code.r_units),
        code=code,
        rule=Rule(spec.training.mode, spec.training.reinforcement, spec.training.wrong_label_rate),
    )
    if not microseconds(spec.faults.strike_seconds):
        for kind, mask in planned_faults(spec, cabinet).items():
            cabinet = cabinet.with_faulty(kind, cabinet.faulty(kind) | mask)
    return cabinet


def code_for(spec: Spec, labels: int, words: tuple[str, ...] | None = None) -> Code:
    """The code for so many labels, if the machine has the R-units for it."""
    code, r_units = Code(spec.response.coding, labels, words), min(spec.response.units, spec.association.units)
    if labels < 2:
        raise InputError("the machine needs at least two labels to tell apart")
    if words and code.r_units > r_units:
        raise InputError(f"the code needs {code.r_units} R-units, and the machine has {r_units}")
    if code.r_units > r_units:
        most = 2**r_units if code.coding == "binary" else r_units
        way_out = "" if code.coding == "binary" else f"; with response.coding=binary they code {2**r_units}"
        raise InputError(f"{labels} labels are too many: {r_units} R-units code at most {most}{way_out}")
    return code


def planned_faults(spec: Spec, cabinet: Cabinet) -> dict[Fault, Bools]:
    """The parts that the spec's fault counts fall on. A larger count keeps the parts of a smaller one."""
    return {kind: choose_parts(cabinet, kind, count) for kind in FAULTS if (count := getattr(spec.faults, kind))}


def choose_parts(cabinet: Cabinet, kind: Fault, count: int) -> Bools:
    """[machines, parts]: the first `count` parts of each machine to suffer this fault."""
    # Dead and stuck cells come from opposite ends of one order, so that no cell is both.
    index, parts = list(FAULTS).index("dead_cells" if kind == "stuck_cells" else kind), cabinet.faulty(kind).shape[1]
    return streams.first_in_order(cabinet.seeds, Stream.FAULTS, index, parts, count, last=kind == "stuck_cells")


def _plugboard(spec: Spec, seeds: Seeds, given: Plugboard | None) -> Plugboard:
    board, units = spec.plugboard, spec.association
    if given is None:
        return draw_plugboard(
            seeds, spec.cells, units.units, units.excitatory, units.inhibitory, board.max_fan_out, board.reach_cells
        )
    if given.cells.shape[2] != units.units or given.cells.max() >= spec.cells:
        raise InputError(f"the plugboard is not for {spec.cells:,} cells and {units.units:,} A-units")
    rows = np.zeros(len(seeds), np.int64)
    return Plugboard(given.cells[rows], given.signs[rows], given.broken[rows])


def _retina(spec: Spec, seeds: Seeds) -> Retina:
    side = spec.retina.side
    gain = np.maximum(1 + _spread(seeds, Stream.CELL_SENSITIVITY, spec.cells, spec.photocell.sensitivity_spread), 0)
    if spec.camera.uneven_lighting:
        # The lamp stands beyond one of the card's four edges.
        slope = 1 - spec.camera.uneven_lighting * (np.arange(side) / max(side - 1, 1))
        lightings = np.stack([np.rot90(np.tile(slope, (side, 1)), turns).ravel() for turns in range(4)])
        gain = gain * lightings[streams.integers(seeds, Stream.LIGHTING, 0, 1, 4)[:, 0]]
    sound = np.zeros(gain.shape, bool)
    return Retina(
        threshold=spec.photocell.threshold,
        noise=spec.photocell.noise,
        placement_error_cells=spec.camera.placement_error_cells,
        gain=gain.astype(np.float32),
        dead=sound,
        stuck=sound,
    )


def _shafts(spec: Spec, seeds: Seeds) -> Shafts:
    potentiometer, per_volt = spec.potentiometer, spec.ticks_per_volt
    speed = 1 + _spread(seeds, Stream.MOTOR_SPEED, spec.association.units, potentiometer.speed_spread)
    step = STEP_TICKS * np.maximum(speed, _SLOWEST_MOTOR)
    has_stops = math.isfinite(potentiometer.travel_volts)
    slew_us, lags = (
        microseconds(potentiometer.slew_seconds),
        (potentiometer.spin_up_seconds, potentiometer.coast_seconds),
    )
    constants = [microseconds(seconds) * STEP_TICKS / slew_us for seconds in lags]
    return Shafts(
        stop_ticks=round(potentiometer.travel_volts * per_volt) if has_stops else NO_STOP_TICKS,
        zeroing_error_ticks=potentiometer.zeroing_error_volts * per_volt,
        decay_per_lesson=potentiometer.decay_per_lesson,
        step_up_ticks=whole_ticks(step * (1 + potentiometer.imbalance)),
        step_down_ticks=whole_ticks(step * (1 - potentiometer.imbalance)),
        backlash_ticks=np.full(step.shape, round(potentiometer.backlash_volts * per_volt), np.int64),
        stuck=np.zeros(step.shape, bool),
        reversed=np.zeros(step.shape, bool),
        inertia=Inertia(*constants) if any(constants) or potentiometer.step_noise else None,
        step_noise=potentiometer.step_noise,
    )


def _r_units(spec: Spec, seeds: Seeds, count: int) -> RUnits:
    response, per_volt = spec.response, spec.ticks_per_volt
    return RUnits(
        dead_zone_ticks=round(response.dead_zone_volts * per_volt),
        noise_ticks=response.noise_volts * per_volt,
        wiper_noise_ticks=spec.potentiometer.wiper_noise_volts * per_volt,
        offset_ticks=whole_ticks(_spread(seeds, Stream.RESPONSE_OFFSET, count, response.offset_volts * per_volt)),
        gain=response.gain,
        rail_ticks=round(response.rail_volts * per_volt) if response.rail_volts * per_volt < 2**62 else None,
    )


def _spread(seeds: Seeds, stream: Stream, parts: int, deviation: float) -> Floats:
    if not deviation:
        return np.zeros((len(seeds), parts))
    return streams.normal(seeds, stream, 0, parts).astype(np.float64) * deviation


def whole_ticks(ticks: Floats) -> Ints:
    whole: Ints = np.rint(ticks).astype(np.int64)
    return whole
