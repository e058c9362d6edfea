"""Each part's own constants, measured from a replica's log."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from markone.bench.compare import Comparison, compare
from markone.bench.compare.follower import Readings
from markone.bench.compare.log import Log
from markone.bench.compare.model import ReplicaModel, without_drawn_faults
from markone.bench.compare.results import PartKind
from markone.bench.compare.scatter import Scatter, scatter_of
from markone.core.arrays import Floats
from markone.core.cabinet import Cabinet
from markone.core.retina import FULL_LIGHT
from markone.machine.assembly import whole_ticks
from markone.machine.machine import Machine

_DETERMINED_STEPS = 0.1
"""A motor's constant counts as determined once its standard error is below this share of a step."""
_STUCK_STEPS = 0.05
_GROSS_DEVIATIONS = 6
_KNOWN_SENSITIVITY = 0.2
"""The widest range within which a cell's sensitivity counts as determined."""
_CLOSE_STEPS, _CLOSE_SENSITIVITY = 0.015, 0.06
"""`_DETERMINED_STEPS` and `_KNOWN_SENSITIVITY` for a part not measured before. They are tighter, since `compare` then
trusts the result in place of the spec's spread, and would fail a good part that was measured roughly."""
_LEAST_PROOF = 3
"""Readings that must all go wrong before a part is called dead or stuck."""


@dataclass(frozen=True)
class Estimate:
    """One constant of one part. `name` is its column in the machine's tables."""

    kind: PartKind
    unit: int
    name: str
    before: float
    after: float
    uncertainty: float | None
    """One standard error, or half the range that fits. None if the log cannot determine it."""
    readings: int


@dataclass(frozen=True, repr=False)
class Fit:
    machine: Machine
    """As the replica stood when the log began, with the measured constants."""
    estimates: list[Estimate]
    rms_volts_before: float | None
    """The error of the knobs' readings under the given model. None if the log has none."""
    rms_volts_after: float | None


def fit(log: Log, machine: Machine, *, progress: Callable[[int, int], None] | None = None) -> Fit:
    """Measure steps, backlash, offsets, thresholds and sensitivities. What the log cannot determine stays as it was.

    Faults that the seed drew are dropped, unless the log bears them out.

    Args:
        log: From `read_log`.
        machine: The model, as the replica stood when the log began. It is left as it is.
        progress: Called with (done, total) as the log is followed, which is more than once.

    Raises:
        InputError: The log is faulty, or does not fit the machine.
    """
    cabinet, estimates, rms_volts_before = _measured(compare(log, machine, progress=progress), machine)
    state = machine.state
    same = cabinet.shafts.backlash_ticks == state.cabinet.shafts.backlash_ticks
    slack = np.where(same, state.slack_ticks, cabinet.shafts.backlash_ticks // 2)
    fitted = Machine.from_state(replace(state, cabinet=cabinet, slack_ticks=slack))
    return Fit(fitted, estimates, rms_volts_before, _rms_volts(compare(log, fitted, progress=progress).by_stage))


def _measured(compared: Comparison, machine: Machine) -> tuple[Cabinet, list[Estimate], float | None]:
    """A drawn constant that stays undetermined keeps its value, by which `compare` knows that it is unmeasured."""
    readings, model, estimates = compared.by_stage, compared.model, []
    cabinet = without_drawn_faults(machine) if model.is_nominal else machine.cabinet
    scatter = scatter_of(readings, machine.spec)
    for stage, measure in (("cell", _cells), ("a_unit", _a_units), ("value", _motors), ("sum", _r_units)):
        cabinet, found = measure(readings.get(stage), cabinet, model, scatter)
        estimates += found
    return cabinet, estimates, _rms_volts(readings)


def _rms_volts(readings: dict[str, Readings]) -> float | None:
    read = readings.get("value")
    return float(np.sqrt(np.mean((read["measured"] - read["expected"]) ** 2))) if read else None


def _by_unit(read: Readings | None, parts: int) -> Iterator[Readings]:
    """Each part's own readings; an empty dictionary for one that has none."""
    order = np.argsort(read["unit"], kind="stable") if read else np.zeros(0, int)
    edges = np.searchsorted(read["unit"][order] if read else order, np.arange(parts + 1))
    for first, last in pairwise(edges):
        yield {name: column[order[first:last]] for name, column in read.items()} if read and last > first else {}


def _motors(
    read: Readings | None, cabinet: Cabinet, model: ReplicaModel, scatter: Scatter
) -> tuple[Cabinet, list[Estimate]]:
    spec, shafts, names = model.machine.spec, cabinet.shafts, ("step_up_volts", "step_down_volts", "backlash_volts")
    step_volts, estimates = spec.potentiometer.step_volts, []
    old = spec.volts(np.vstack([shafts.step_up_ticks, shafts.step_down_ticks, shafts.backlash_ticks])).T
    new, stuck, swapped = old.copy(), shafts.stuck.copy(), shafts.reversed.copy()
    for unit, own in enumerate(_by_unit(read, len(old))):
        errors, count = np.full(3, np.inf), 0
        if own and (used := own["plain"] & (own["pulses"] > 0)).any():
            own = {name: column[used] for name, column in own.items()}
            moved, net = own["measured"] - own["from_volts"], own["up_steps"] - own["down_steps"]
            deviations = np.hypot(scatter.of_values(own["pulses"]), own["doubt_volts"])
            speed, information = np.sum(moved * net / deviations**2), np.sum(net**2 / deviations**2)
            count = len(moved)
            if information * (_DETERMINED_STEPS * step_volts) ** 2 > 1:
                stuck[0, unit] = abs(speed / information) < _STUCK_STEPS * step_volts
                swapped[0, unit] = speed < 0 and not stuck[0, unit]
                if not stuck[0, unit]:
                    causes = np.column_stack([own["up_steps"], -own["down_steps"], -own["reversals"]])
                    most_steps = _CLOSE_STEPS if model.speed_spread[unit] else _DETERMINED_STEPS
                    new[unit], errors = _motor(
                        causes, moved * np.sign(speed), deviations, old[unit], step_volts, most_steps
                    )
                    new[unit, :2] = new[unit, 1::-1] if swapped[0, unit] else new[unit, :2]
        for name, was, now, error in zip(names, old[unit], new[unit], errors, strict=True):
            estimates.append(Estimate("motor", unit, name, was, now, error if np.isfinite(error) else None, count))
        for name, before, after in (("stuck_motor", shafts.stuck, stuck), ("reversed_motor", shafts.reversed, swapped)):
            if before[0, unit] != after[0, unit]:
                estimates.append(Estimate("motor", unit, name, int(before[0, unit]), int(after[0, unit]), 0, count))
    up, down, backlash = whole_ticks(new.T[:, None] * spec.ticks_per_volt)
    shafts = replace(
        shafts,
        step_up_ticks=up.clip(1),
        step_down_ticks=down.clip(1),
        backlash_ticks=backlash,
        stuck=stuck,
        reversed=swapped,
    )
    return replace(cabinet, shafts=shafts), estimates


def _motor(
    causes: Floats, moved: Floats, deviations: Floats, old: Floats, step_volts: float, most_steps: float
) -> tuple[Floats, Floats]:
    """(constants, standard errors) by weighted least squares. An error beyond `most_steps` is given as infinite.

    Backlash that cannot be told stays as it was, and a step that cannot is scaled as the other direction's is.
    """
    free, tied = np.eye(3), np.array([[1, old[1] / old[0], 0]]).T
    for basis in (free, free[:, :2], np.hstack([tied, free[:, 2:]]), tied):
        design, left = causes @ basis / deviations[:, None], (moved - causes @ old) / deviations
        kept = np.ones(len(moved), bool)
        for _ in range(2):
            covariance = np.linalg.inv(design[kept].T @ design[kept] + np.eye(basis.shape[1]) / (100 * step_volts) ** 2)
            change = covariance @ design[kept].T @ left[kept]
            misses = np.abs(left - design @ change)
            kept = misses <= _GROSS_DEVIATIONS * max(1, np.median(misses))
        constants, errors = old + basis @ change, np.sqrt(np.diag(basis @ covariance @ basis.T))
        if errors.max() < most_steps * step_volts and constants[2] >= 0:
            seen = np.abs(causes).sum(axis=0) > 0
            return constants, np.where((errors > 0) & seen, errors, np.inf)
    return old, np.full(3, np.inf)


def _r_units(
    read: Readings | None, cabinet: Cabinet, model: ReplicaModel, scatter: Scatter
) -> tuple[Cabinet, list[Estimate]]:
    """The offset is the median error of the sum, whose standard error is 1.25 times a mean's."""
    spec, estimates = model.machine.spec, []
    old = spec.volts(cabinet.r_units.offset_ticks[0])
    new = old.copy()
    for unit, own in enumerate(_by_unit(read, len(old))):
        error, sure = (
            None,
            own["doubt_volts"] < spec.potentiometer.step_volts * spec.response.gain / 2 if own else np.zeros(0, bool),
        )
        if sure.sum() >= _LEAST_PROOF:
            errors = (own["measured"] - own["expected"])[sure]
            new[unit] = spec.volts(model.machine.cabinet.r_units.offset_ticks[0])[unit] + np.median(errors)
            error = 1.25 * scatter.sum_volts / np.sqrt(len(errors))
        estimates.append(Estimate("r_unit", unit, "offset_volts", old[unit], new[unit], error, int(sure.sum())))
    return replace(
        cabinet, r_units=replace(cabinet.r_units, offset_ticks=whole_ticks(new[None] * spec.ticks_per_volt))
    ), estimates


def _a_units(
    read: Readings | None, cabinet: Cabinet, model: ReplicaModel, _: Scatter
) -> tuple[Cabinet, list[Estimate]]:
    """A threshold lies above every excess at which the unit stayed off, and at or below every one at which it fired."""
    old, estimates = cabinet.relays, []
    thresholds, dead = old.thresholds.copy(), old.dead.copy()
    lowest, highest = (model.machine.cabinet.relays.thresholds[0] + sign * model.threshold_range for sign in (-1, 1))
    for unit, own in enumerate(_by_unit(read, thresholds.size)):
        error, count = None, int(own["judged"].sum()) if own else 0
        if count:
            excess, fired = own["excess"][own["judged"]], own["measured"][own["judged"]] == 1
            low, high = excess[~fired].max(initial=-100) + 1, excess[fired].min(initial=100)
            if not fired.any() and np.sum(excess >= highest[unit]) >= _LEAST_PROOF and not dead[0, unit]:
                dead[0, unit] = True
                estimates.append(Estimate("a_unit", unit, "dead", 0, 1, 0, count))
            elif max(low, lowest[unit]) < min(high, highest[unit]):
                pass  # Several thresholds within the spec's spread fit.
            elif low <= high and fired.any() and not fired.all():
                thresholds[0, unit], error = np.clip(thresholds[0, unit], low, high), (high - low) / 2
        estimates.append(
            Estimate("a_unit", unit, "threshold", int(old.thresholds[0, unit]), int(thresholds[0, unit]), error, count)
        )
    return replace(cabinet, relays=replace(old, thresholds=thresholds, dead=dead)), estimates


def _cells(read: Readings | None, cabinet: Cabinet, model: ReplicaModel, _: Scatter) -> tuple[Cabinet, list[Estimate]]:
    """Sensitivity is known only from grey light, on both sides of a cell's threshold."""
    old, estimates = cabinet.retina, []
    gain, faults = old.gain.copy(), {"dead": old.dead.copy(), "stuck": old.stuck.copy()}
    for unit, own in enumerate(_by_unit(read, gain.size)):
        error, count = None, int(own["settled"].sum()) if own else 0
        if count:
            light, fired = own["light"][own["settled"]] / FULL_LIGHT, own["measured"][own["settled"]] == 1
            proofs = {
                "dead": 0 if fired.any() else np.sum(light == 1),
                "stuck": np.sum(light == 0) if fired.all() else 0,
            }
            for name, mask in faults.items():
                if proofs[name] >= _LEAST_PROOF and not mask[0, unit]:
                    mask[0, unit] = True
                    estimates.append(Estimate("cell", unit, name, 0, 1, 0, count))
            if (light[fired] > 0).all() and fired.any() and light[~fired].any():
                low, high = old.threshold / light[fired].min(), old.threshold / light[~fired].max()
                if 0 < high - low < (_CLOSE_SENSITIVITY if model.gain_below[unit] else _KNOWN_SENSITIVITY):
                    gain[0, unit], error = (low + high) / 2, (high - low) / 2
        estimates.append(
            Estimate("cell", unit, "sensitivity", float(old.gain[0, unit]), float(gain[0, unit]), error, count)
        )
    return replace(cabinet, retina=replace(old, gain=gain, dead=faults["dead"], stuck=faults["stuck"])), estimates
