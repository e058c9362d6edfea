"""From a spec and seeds to cabinets: the wiring, each part's own spread, and which parts fail."""

import math

import numpy as np

from markone.core import streams
from markone.core.arrays import Bools, Floats, Ints, Seeds
from markone.core.association import Relays
from markone.core.cabinet import FAULTS, Cabinet, Fault
from markone.core.plugboard import draw_plugboard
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


def assemble(spec: Spec, labels: int, seeds: Seeds) -> Cabinet:
    """One cabinet for each seed, divided among the R-units that so many labels need."""
    code, units, association = code_for(spec, labels), spec.association.units, spec.association
    thresholds = association.threshold + _spread(seeds, Stream.RELAY_THRESHOLD, units, association.threshold_spread)
    cabinet = Cabinet(
        seeds=seeds,
        retina=_retina(spec, seeds),
        plugboard=draw_plugboard(
            seeds,
            spec.cells,
            units,
            association.excitatory,
            association.inhibitory,
            spec.plugboard.max_fan_out,
            spec.plugboard.reach_cells,
        ),
        relays=Relays(np.rint(thresholds).astype(np.int16), np.zeros((len(seeds), units), bool)),
        sets=SourceSets.even(units, code.r_units),
        shafts=_shafts(spec, seeds),
        r_units=_r_units(spec, seeds, code.r_units),
        code=code,
        rule=Rule(spec.training.mode, spec.training.reinforcement, spec.training.wrong_label_rate),
    )
    if not microseconds(spec.faults.strike_seconds):
        for kind, mask in planned_faults(spec, cabinet).items():
            cabinet = cabinet.with_faulty(kind, mask)
    return cabinet


def code_for(spec: Spec, labels: int) -> Code:
    """The code for so many labels, if the machine has the R-units for it."""
    code, r_units = Code(spec.response.coding, labels), min(spec.response.units, spec.association.units)
    if labels < 2:
        raise InputError("the machine needs at least two labels to tell apart")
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
    mask = np.zeros_like(cabinet.faulty(kind))
    # Dead and stuck cells come from opposite ends of one order, so that no cell is both.
    index = list(FAULTS).index("dead_cells" if kind == "stuck_cells" else kind)
    order = streams.permutation(cabinet.seeds, Stream.FAULTS, index, mask.shape[1])
    np.put_along_axis(mask, (order[:, ::-1] if kind == "stuck_cells" else order)[:, :count], True, axis=1)
    return mask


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
    return Shafts(
        stop_ticks=round(potentiometer.travel_volts * per_volt) if has_stops else NO_STOP_TICKS,
        zeroing_error_ticks=potentiometer.zeroing_error_volts * per_volt,
        decay_per_lesson=potentiometer.decay_per_lesson,
        step_up_ticks=_whole(step * (1 + potentiometer.imbalance)),
        step_down_ticks=_whole(step * (1 - potentiometer.imbalance)),
        backlash_ticks=np.full(step.shape, round(potentiometer.backlash_volts * per_volt), np.int64),
        stuck=np.zeros(step.shape, bool),
    )


def _r_units(spec: Spec, seeds: Seeds, count: int) -> RUnits:
    response, per_volt = spec.response, spec.ticks_per_volt
    return RUnits(
        dead_zone_ticks=round(response.dead_zone_volts * per_volt),
        noise_ticks=response.noise_volts * per_volt,
        wiper_noise_ticks=spec.potentiometer.wiper_noise_volts * per_volt,
        offset_ticks=_whole(_spread(seeds, Stream.RESPONSE_OFFSET, count, response.offset_volts * per_volt)),
    )


def _spread(seeds: Seeds, stream: Stream, parts: int, deviation: float) -> Floats:
    if not deviation:
        return np.zeros((len(seeds), parts))
    return streams.normal(seeds, stream, 0, parts).astype(np.float64) * deviation


def _whole(ticks: Floats) -> Ints:
    whole: Ints = np.rint(ticks).astype(np.int64)
    return whole
