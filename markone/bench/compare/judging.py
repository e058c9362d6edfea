"""From readings and their predictions to a verdict on each part."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from markone.bench.compare.follower import Readings
from markone.bench.compare.model import ReplicaModel
from markone.bench.compare.predictor import NOISE_DEVIATIONS
from markone.bench.compare.results import Mismatch, PartKind, PartVerdict, Tolerances
from markone.bench.compare.scatter import scatter_of
from markone.bench.logs import NOTHING
from markone.bench.rig import LAMP_WORDS, SPREAD_DEVIATIONS, SPREAD_MARGIN
from markone.core.arrays import Bools, Floats, Ints
from markone.core.response import NO_ANSWER
from markone.wording import counted

SPEED_LIMIT = 0.075
"""The share by which a motor's mean travel may differ from the model's."""
_BACKLASH_LIMIT_STEPS = 0.1
_VALUE_STEPS, _SUM_STEPS, _TURN_SHARE = 0.1, 0.5, 0.1
"""The least default tolerances of one reading."""
_METER_SHARE = 0.02
"""The share of a sum by which a meter's scale may be out."""
_READING_DEVIATIONS, _MEAN_DEVIATIONS = 6, 4.5
"""Normal scatter passes these once in 500 million readings, and once in 150,000 means."""
_ROUNDING = 1e-9


@dataclass
class _Tally:
    """All the parts of one kind. Each array is [parts]."""

    readings: Ints
    errors: Floats
    tested: Bools
    findings: dict[int, str] = field(default_factory=dict)


class Judge:
    """Judges one log's readings. Afterwards each numeric stage has a column `tolerance`."""

    def __init__(self, readings: dict[str, Readings], model: ReplicaModel, tolerances: Tolerances) -> None:
        self.model, machine = model, model.machine
        self.readings, self._machine, self._spec, self._given = readings, machine, machine.spec, tolerances
        self._scatter, self._step_volts = scatter_of(readings, machine.spec), machine.spec.potentiometer.step_volts
        self._first: dict[tuple[str, int], tuple[int, Mismatch]] = {}
        units = self._spec.association.units
        self._find_thresholds()
        self._tallies: dict[PartKind, _Tally] = {
            "cell": self._lamps("cell", self._spec.cells),
            "a_unit": self._lamps("a_unit", units),
            "motor": self._motors(units),
            "r_unit": self._r_units(machine.cabinet.code.r_units),
        }
        self._pulses()

    @property
    def mismatches(self) -> list[Mismatch]:
        return [mismatch for _, mismatch in sorted(self._first.values(), key=lambda each: each[0])]

    def failed(self, kind: PartKind) -> list[int]:
        return sorted(self._tallies[kind].findings)

    def verdicts(self) -> Iterator[PartVerdict]:
        for kind, tally in self._tallies.items():
            for unit, (count, error, tested) in enumerate(
                zip(tally.readings.tolist(), tally.errors.tolist(), tally.tested, strict=True)
            ):
                verdict = "fail" if unit in tally.findings else "pass" if tested else "untested"
                mean = None if np.isnan(error) else round(error, 9) + 0.0
                yield PartVerdict(kind, unit, count, mean, verdict, tally.findings.get(unit, ""))  # type: ignore[arg-type]

    def _find_thresholds(self) -> None:
        """Predict each A-unit's lamp by the threshold within its range that explains the most readings."""
        ranges, relays = self.model.threshold_range, self._machine.cabinet.relays
        if not (ranges.any() and (read := self.readings.get("a_unit"))):
            return
        units, shifts = read["unit"], np.array(sorted(range(-ranges.max(), ranges.max() + 1), key=abs))

        def fires(shift: Ints) -> Bools:
            thresholds = relays.thresholds[0] + np.clip(shift, -ranges, ranges)
            return np.asarray((read["excess"] >= thresholds[units]) & ~relays.dead[0][units])

        wrong = [
            np.bincount(units, read["judged"] & (fires(shift) != read["measured"]), len(ranges)) for shift in shifts
        ]
        read["expected"] = np.where(ranges[units] > 0, fires(shifts[np.argmin(wrong, axis=0)]), read["expected"])

    def _lamps(self, stage: PartKind, parts: int) -> _Tally:
        if not (read := self.readings.get(stage)):
            return _Tally(np.zeros(parts, int), np.full(parts, np.nan), np.zeros(parts, bool))
        judged, should = read["judged"], read["expected"].astype(bool)
        wrong = judged & (read["measured"] != should)
        on, off, missed, extra = (
            np.bincount(read["unit"][each], minlength=parts)
            for each in (judged & should, judged & ~should, wrong & should, wrong & ~should)
        )
        tally = _Tally(on + off, _ratio(missed + extra, on + off), (on > 0) & (off > 0))
        for unit in self._blame(stage, stage, wrong):
            fired = on[unit] - missed[unit] + extra[unit]
            habit = "it never fires; " if not fired else "it always fires; " if fired == on[unit] + off[unit] else ""
            tally.findings[unit] = (
                f"{habit}its lamp is wrong in {missed[unit] + extra[unit]:,} of {on[unit] + off[unit]:,} readings"
            )
        return tally

    def _motors(self, parts: int) -> _Tally:
        tally = _Tally(np.zeros(parts, int), np.full(parts, np.nan), np.zeros(parts, bool))
        if read := self.readings.get("value"):
            self._shafts(read, tally)
        if current := self.readings.get("motor"):
            for unit in self._blame("motor", "motor", current["judged"] & (current["measured"] != current["expected"])):
                tally.findings[unit] = "its current is not what the rule calls for"
        return tally

    def _shafts(self, read: Readings, tally: _Tally) -> None:
        parts, units, step_volts = len(tally.tested), read["unit"], self._step_volts
        errors, travel = read["measured"] - read["expected"], read["expected"] - read["from_volts"]
        deviation = self._scatter.of_values(read["pulses"])
        allowed = self._unmeasured_speed_limits(read, errors, travel)
        speed_limit = np.maximum(allowed, SPEED_LIMIT)
        if self._given.value_volts is None:
            own_volts = SPEED_LIMIT * np.abs(travel) + (speed_limit - SPEED_LIMIT)[units] * read["uncertain_volts"]
            read["tolerance"] = np.maximum(_VALUE_STEPS * step_volts, _READING_DEVIATIONS * deviation + own_volts)
        else:
            read["tolerance"] = self._given.value_volts + allowed[units] * read["uncertain_volts"]
        read["tolerance"] += read["doubt_volts"]
        out = np.abs(errors) > read["tolerance"] + _ROUNDING

        # A reading tests a motor if it should have moved by more than is in doubt.
        telling = (read["pulses"] > 0) & (np.abs(travel) > read["doubt_volts"] + step_volts / 10)
        if self.model.is_nominal:  # Its limits may be so wide that even a seized motor would be within them.
            telling &= np.abs(travel) > read["tolerance"]
        tally.readings = np.bincount(units[telling], minlength=parts)
        tally.errors = _ratio(
            *(np.bincount(units[telling], each[telling], parts) for each in (errors * np.sign(travel), read["pulses"]))
        )
        tally.tested = tally.readings > 0

        found_by_unit = self._mean_errors(read, deviation, speed_limit, out)
        for unit in self._blame("motor", "value", out):
            own = out & (units == unit)
            gross = (
                f"its value is out in {counted(int(own.sum()), 'reading')}, by up to {np.abs(errors[own]).max():.3g} V"
            )
            tally.findings[unit] = _likeliest(found_by_unit[unit]) if unit in found_by_unit else gross

    def _unmeasured_speed_limits(self, read: Readings, errors: Floats, travel: Floats) -> Floats:
        """The share by which each motor may be fast or slow for being unmeasured.

        That is what the self-test allows, and any error up to `SPEED_LIMIT` that the unmeasured motors have in common.
        """
        spread, units = self.model.speed_spread, read["unit"]
        if not spread.any():
            return spread
        sure = read["plain"] & (read["doubt_volts"] < self._step_volts / 10) & (spread > 0)[units]
        speeds = _ratio(*(np.bincount(units[sure], (each * travel)[sure]) for each in (errors, travel)))
        speeds = speeds[np.isfinite(speeds)]
        common = min(abs(float(np.median(speeds))), SPEED_LIMIT) if speeds.size else 0
        return np.where(spread > 0, SPREAD_MARGIN + SPREAD_DEVIATIONS * spread + common, 0)

    def _mean_errors(
        self, read: Readings, deviation: Floats, speed_limit: Floats, out: Bools
    ) -> dict[int, list[tuple[float, str]]]:
        """The strength and description of each fault that a motor's readings show together. Marks them in `out`."""
        rows = np.flatnonzero(read["plain"] & (read["pulses"] > 0))
        own, parts = {name: column[rows] for name, column in read.items()}, len(speed_limit)
        units, weights = own["unit"], 1 / (deviation[rows] ** 2 + own["doubt_volts"] ** 2)
        errors, travel = own["measured"] - own["expected"], own["expected"] - own["from_volts"]

        def total(each: Floats) -> Floats:
            return np.bincount(units, weights * each, parts).astype(float)

        def beyond_speed(each: Floats) -> Floats:
            """What is left once an unmeasured speed has explained as much as its spread makes likely."""
            variance = self.model.speed_spread**2
            speeds: Floats = variance * total(each * travel) / (1 + variance * total(travel**2))
            return np.asarray(each - travel * speeds[units])

        causes = {
            "": (travel, speed_limit),
            " upward": (travel * (own["down_steps"] == 0), speed_limit),
            " downward": (travel * (own["up_steps"] == 0), speed_limit),
            "backlash": (-own["reversals"], np.full(parts, _BACKLASH_LIMIT_STEPS * self._step_volts)),
        }
        found_by_unit: dict[int, list[tuple[float, str]]] = defaultdict(list)
        for cause, (effect, limit) in causes.items():
            left, telling = (beyond_speed(errors), beyond_speed(effect)) if cause == "backlash" else (errors, effect)
            information = total(effect * telling)
            size = np.nan_to_num(_ratio(total(effect * left), information))
            strength = np.abs(size) * np.sqrt(information)
            found = (np.abs(size) > limit) & (strength > _MEAN_DEVIATIONS)
            if cause != "backlash":  # A good motor may lie near the edge of its spread, and be read a little beyond it.
                found &= (self.model.speed_spread == 0) | ((size**2 - limit**2) * information > _MEAN_DEVIATIONS**2)
            for unit in np.flatnonzero(found).tolist():
                found_by_unit[unit].append((strength[unit], _describe(cause, size[unit])))
            if self._given.value_volts is None:
                beyond = found[units] & (left * effect * np.sign(size[units]) > limit[units] * effect * telling)
                first_time = beyond & ~out[rows]
                read["tolerance"][rows[first_time]] = (limit[units] * np.abs(effect))[first_time]
                out[rows[beyond]] = True
        return found_by_unit

    def _r_units(self, parts: int) -> _Tally:
        tally = _Tally(np.zeros(parts, int), np.full(parts, np.nan), np.zeros(parts, bool))
        for stage in ("r_unit", "response"):
            if read := self.readings.get(stage):
                sums, margin = read["sum_volts"], self._sum_tolerance(read, read["sum_volts"]) + _ROUNDING
                low, high = (
                    self._machine.cabinet.states(np.rint((sums + each) * self._spec.ticks_per_volt).astype(np.int64))
                    for each in (-margin, margin)
                )
                tally.readings += np.bincount(read["unit"], minlength=parts)
                for unit in self._blame("r_unit", stage, (read["measured"] < low) | (read["measured"] > high)):
                    tally.findings[unit] = "its decision contradicts its sum"
        if read := self.readings.get("lamps_response"):
            # The R-unit at fault is the first whose lamp is not as the response has it.
            named = self._machine.cabinet.code.states[read["measured"].astype(int)]
            read["unit"] = (named != read["states"]).argmax(axis=1)
            for unit in self._blame("r_unit", "lamps_response", read["measured"] != read["expected"]):
                tally.findings[unit] = "the response is not the one that the R-units' lamps spell"
        if read := self.readings.get("sum"):
            errors, counts = read["measured"] - read["expected"], np.bincount(read["unit"], minlength=parts)
            read["tolerance"] = self._sum_tolerance(read, read["expected"])
            tally.readings += counts
            tally.errors = _ratio(np.bincount(read["unit"], errors, parts), counts)
            for unit in self._blame("r_unit", "sum", np.abs(errors) > read["tolerance"] + _ROUNDING):
                worst = np.abs(errors[read["unit"] == unit]).max()
                tally.findings[unit] = (
                    f"its sum is out by {tally.errors[unit]:+.3g} V on average, and by up to {worst:.3g} V"
                )
        tally.tested = tally.readings > 0
        return tally

    def _sum_tolerance(self, read: Readings, sums_volts: Floats) -> Floats:
        scatter, response, gain = self._scatter, self._spec.response, self._spec.response.gain
        noise = np.hypot(
            response.noise_volts, gain * self._spec.potentiometer.wiper_noise_volts * np.sqrt(read["active"])
        )
        doubt_volts = read["doubt_volts"] + read["spread_volts"]
        if self._given.sum_volts is not None:
            return np.asarray(self._given.sum_volts + doubt_volts + NOISE_DEVIATIONS * noise)
        # The knobs' readings each have noise, and may all share half a count of bias.
        knobs = gain * np.sqrt(read["active"] * scatter.idle_volts**2 / 2 + read["pulses"] * scatter.pulse_volts**2)
        bias = gain * (
            read["active"] * scatter.idle_volts / 2 + SPEED_LIMIT * read["unread_volts"]
        ) + _METER_SHARE * np.abs(sums_volts)
        random = _READING_DEVIATIONS * np.maximum(np.hypot(knobs, noise), scatter.sum_volts)
        tolerance: Floats = np.maximum(_SUM_STEPS * gain * self._step_volts, random + bias) + doubt_volts
        return tolerance

    def _pulses(self) -> None:
        if read := self.readings.get("turn"):
            given, errors = self._given.turn_seconds, np.abs(read["measured"] - read["expected"])
            slew, driven = self._spec.potentiometer.slew_seconds, read["expected"] > 0
            # The median of a normal error's size is 0.674 deviations. More than 5% of jitter is a fault.
            jitter = min(np.median(errors[driven]) / 0.674, slew / 20) if driven.sum() > 10 else 0
            default = max(_TURN_SHARE * slew, _READING_DEVIATIONS * jitter)
            read["tolerance"] = np.full(len(errors), default if given is None else given)
            self._blame("turn", "turn", errors > read["tolerance"] + _ROUNDING)

    def _blame(self, kind: str, stage: str, out: Bools) -> list[int]:
        """Note the first of each part's readings that are `out`, and return those parts."""
        read, rows = self.readings[stage], np.flatnonzero(out)
        units, firsts = np.unique(read["unit"][rows], return_index=True)
        for unit, row in zip(units.tolist(), rows[firsts].tolist(), strict=True):
            order = int(read["order"][row])
            if (kind, unit) not in self._first or order < self._first[kind, unit][0]:
                self._first[kind, unit] = order, self._mismatch(stage, row)
        blamed: list[int] = units.tolist()
        return blamed

    def _mismatch(self, stage: str, row: int) -> Mismatch:
        read = {name: column[row].item() for name, column in self.readings[stage].items() if column.ndim == 1}
        values: list[float | str] = [round(read["expected"], 10), read["measured"]]
        if stage == "lamps_response":
            values = [NOTHING if each == NO_ANSWER else self._machine.labels[int(each)] for each in values]
        elif stage in ("r_unit", "response"):
            values = [LAMP_WORDS[int(each)] for each in values]
        elif stage in ("cell", "a_unit", "motor"):
            values = [int(each) for each in values]
        unit = None if stage in ("turn", "lamps_response") else read["unit"]
        return Mismatch(
            read["card"],
            stage.removeprefix("lamps_"),
            unit,
            values[0],
            values[1],
            round(read.get("tolerance", 0), 10),
            read["line"],
        )


def _likeliest(causes: list[tuple[float, str]]) -> str:
    """The first of the causes that explain about as much as any, and backlash too if it is among them."""
    best = max(strength for strength, _ in causes)
    likely = [text for strength, text in causes if strength**2 > best**2 - _MEAN_DEVIATIONS**2]
    return ", or ".join([likely[0], *(text for text in likely[1:] if "backlash" in text)])


def _describe(cause: str, size: float) -> str:
    """A motor's fault in words. `size` is volts of backlash, or the share by which its travel is out."""
    if cause == "backlash":
        return f"it has {abs(size):.2g} V {'more' if size > 0 else 'less'} backlash than the model"
    if size < -1.25:
        return "it turns the wrong way" + (f" when driven{cause}" if cause else "")
    if size < -0.9:
        return f"it does not turn{cause}"
    return f"it turns {abs(size):.0%} too {'fast' if size > 0 else 'slowly'}{cause}"


def _ratio(total: Floats | Ints, count: Floats | Ints) -> Floats:
    """NaN where there is no count."""
    ratio: Floats = np.divide(total, count, out=np.full(len(count), np.nan), where=count > 0)
    return ratio
