"""The model, made to follow a replica through its log.

Each stage is predicted from what the replica itself did at the stage before: A-units from its cells, sums from its
A-units and knobs, and knobs from their last readings, its own decision and its own pulse. So errors do not pile up, and
a fault shows at its own part alone. What the log leaves open is carried along as a *doubt*, which widens the next
tolerance.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markone.bench.compare.log import runs
from markone.bench.compare.model import ReplicaModel
from markone.bench.compare.predictor import NOISE_DEVIATIONS, TIMING_DOUBT_STEPS, UNREAD, Predictor, Suspects
from markone.bench.compare.steps import LogStep
from markone.bench.logs import SHOWINGS, SWITCHES
from markone.core.arrays import Floats, Ints
from markone.core.response import NO_ANSWER
from markone.core.shafts import STEP_TICKS
from markone.spec.units import US_PER_SECOND, microseconds

Readings = dict[str, NDArray[Any]]
"""Columns of equal length: `card`, `line`, `unit`, `expected`, `measured`, and whatever else bears on that stage."""


def follow(
    steps: Sequence[LogStep],
    model: ReplicaModel,
    coarse: bool,
    suspects: Suspects,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Readings]:
    """Every reading beside the model's prediction, by stage. The model is left as it is.

    Raises:
        InputError: The log's times contradict its order.
    """
    follower = _Follower(model, coarse, suspects)
    for number, step in enumerate(steps):
        follower.order = number
        if step.times_us is not None:
            follower.scan(step, step.times_us)
            continue
        follower.reach(step)
        if step.stage in SHOWINGS:
            follower.show(step)
            if progress:
                progress(number, len(steps))
        elif step.stage in ("teach", "force", "motor"):
            follower.pulse(step, _same_turn(steps, number))
        else:
            getattr(follower, step.stage)(step)
    return follower.readings()


def _same_turn(steps: Sequence[LogStep], number: int) -> Iterator[LogStep]:
    """The steps that follow one, until the next card or the next switch that starts the motors."""
    for later in range(number + 1, len(steps)):
        if steps[later].card != steps[number].card or steps[later].stage in (*SHOWINGS, "teach", "force", "zero"):
            return
        yield steps[later]


class _GrowingArray:
    """Rows of one type and shape, in one buffer. Joining a long log's pieces at the end would take twice the memory."""

    def __init__(self, like: NDArray[Any]) -> None:
        self._buffer, self._dtype, self._row_shape = bytearray(), like.dtype, like.shape[1:]

    def extend(self, rows: NDArray[Any]) -> None:
        self._buffer += rows.astype(self._dtype, casting="same_kind", copy=False).tobytes()

    def array(self) -> NDArray[Any]:
        return np.frombuffer(self._buffer, self._dtype).reshape(-1, *self._row_shape)


class _Follower(Predictor):
    def __init__(self, model: ReplicaModel, coarse: bool, suspects: Suspects) -> None:
        super().__init__(model, coarse, suspects)
        self._columns: dict[str, dict[str, _GrowingArray]] = defaultdict(dict)
        self.order = 0
        """The number of the step in hand."""
        self._start_us = self._reading_us = self.machine.time_us
        self._pulsed: list[LogStep] = []
        """Later steps that the last pulse has already taken into account."""
        self._touched = False

    def readings(self) -> dict[str, Readings]:
        """All that was noted, by stage."""
        return {
            stage: {name: each.array() for name, each in columns.items()} for stage, columns in self._columns.items()
        }

    # Time

    def reach(self, step: LogStep) -> None:
        """Run the model to the step's time, or failing that at the pace of the spec's operator."""
        machine, operator, now_us = self.machine, self.spec.operator, self.machine.time_us
        at_rest_us = machine.turn.end_us if machine.turn and operator.waits_for_motors else now_us
        due_us = max(now_us, self._reading_us)
        if step.stage in (*SHOWINGS, "value", *SWITCHES) or (step.stage == "motor" and not self._was_pulsed(step)):
            due_us = max(due_us, at_rest_us)
        if step.time_us is None:
            due_us += microseconds(operator.card_change_seconds) if step.stage in SHOWINGS else 0
        elif self._coarse:
            due_us = max(due_us, self._start_us + step.time_us)
        elif (due_us := self._start_us + step.time_us) < now_us:
            raise step.error("its time is earlier than that of what came before; give seconds on those rows too")
        if due_us > now_us:
            if now_us < self._settled_us:
                self._forget_lamps()
            elif machine.turn:
                self._forget_sums()
            machine.run_until(due_us)

    def scan(self, step: LogStep, times_us: Ints) -> None:
        """Take readings that each have their own time: one by one, until nothing can change between the rest."""
        machine, spec, rows = self.machine, self.spec, len(times_us)
        orderly = (np.diff(times_us) >= 0).all() and np.bincount(step.units).max() == 1
        steady_us = max(self._settled_us, microseconds(spec.faults.strike_seconds))
        for first, end in runs(times_us):
            self.reach(part := step.part(first, end))
            if (
                orderly
                and not spec.potentiometer.decay_per_second
                and machine.time_us >= max(steady_us, machine.quiet_us)
            ):
                self.reach(part := step.part(first, rows))
                getattr(self, step.stage)(part)
                return
            getattr(self, step.stage)(part)

    # Switches

    def show(self, step: LogStep) -> None:
        assert step.light is not None
        self._lit_before = (
            self.machine.lit.ravel() if self.machine.time_us >= self._settled_us else np.full(self.spec.cells, UNREAD)
        )
        self._light, self._placed = step.light, step.stage != "switches"
        if self._placed:
            self.machine.show_light(step.light)
        else:
            self.machine.show(step.light > 0)
        self._settled_us = self.machine.time_us + self.spec.settling_us
        self._reading_us = self.machine.time_us + microseconds(self.spec.operator.wait_seconds)
        self._forget_lamps()

    def zero(self, _: LogStep) -> None:
        self.machine.zero()
        (rested := self.machine.copy()).settle()
        shafts, self._touched = self._shafts, True
        shafts.restart(slice(None), rested.values)
        error_volts = NOISE_DEVIATIONS * math.sqrt(2) * self.spec.potentiometer.zeroing_error_volts
        shafts.doubt_volts += error_volts + TIMING_DOUBT_STEPS * self._step_volts
        shafts.plain[:], shafts.direction[:], shafts.misread_volts[:] = False, 0, 0
        self._forget_sums()

    def stop(self, _: LogStep) -> None:
        self._cut_turn()
        self.machine.stop()

    def pulse(self, step: LogStep, following: Iterable[LogStep]) -> None:
        """Turn the motors that the replica did, for as long as it did."""
        if self._was_pulsed(step):
            return
        later: list[LogStep] = list(following)
        if step.stage == "motor":
            later = list(takewhile(lambda each: each.stage in ("motor", "turn", "stop"), later))
        self._pulsed = [step, *later]
        motor_rows, lengths = ([each for each in self._pulsed if each.stage == stage] for stage in ("motor", "turn"))
        stops = [each for each in later if each.stage == "stop"]
        self._cut_turn()
        self._touched, units = True, self.spec.association.units
        steps, unsure, due = (
            (np.zeros(units), np.zeros(units), True) if step.stage == "motor" else self._reinforcement(step, later)
        )
        slew, lag = self.spec.potentiometer.slew_seconds, self.spec.potentiometer.lag_seconds

        for rows in motor_rows:
            switched_on = rows.values != 0
            at_once = rows.time_us is None or step.time_us is None or self._coarse or rows is motor_rows[0]
            current = switched_on | at_once
            if step.stage != "motor":
                commanded = np.sign(steps[rows.units])
                self._note("motor", rows, commanded, current & (unsure[rows.units] == 0))
            chosen = rows.units[current]
            steps[chosen] = np.where(
                np.sign(steps[chosen]) == rows.values[current], steps[chosen], rows.values[current]
            )
            unsure[chosen] = 0
            if not at_once:
                assert rows.time_us is not None
                off, seconds = (
                    rows.units[~switched_on],
                    (self._start_us + rows.time_us - self.machine.time_us) / US_PER_SECOND,
                )
                steps[off] = np.sign(steps[off]) * max(seconds - lag, 0) / slew

        if lengths:
            longest, measured = np.abs(steps).max(), float(lengths[0].values[0])
            if step.stage != "motor" and not stops and (longest or not due):
                self._note("turn", lengths[0], longest * slew + lag if longest else 0.0)
            if longest:
                steps *= max(measured - lag, 0) / slew / longest
            elif measured and not due:  # A pulse that is due may find no unit active.
                unsure[:] = np.maximum(unsure, measured / slew)
        elif stops and (stops[0].time_us is None or self._coarse):
            unsure = np.maximum(unsure, np.abs(steps))
        self._drive(steps, unsure)
        self._reading_us = self.machine.time_us
        self._forget_sums()

    def turn(self, step: LogStep) -> None:
        if not self._was_pulsed(step):
            self._note("turn", step, 0.0)

    # Lamps and meters

    def cell(self, step: LogStep) -> None:
        light = self.machine.light.ravel()[step.units]
        self._note(
            "cell",
            step,
            self.machine.lit.ravel()[step.units],
            ~self._cells_in_doubt()[step.units],
            light=light,
            settled=np.full(len(light), self.machine.time_us >= self._settled_us),
        )
        self._cells[step.units] = step.values

    def a_unit(self, step: LogStep) -> None:
        active, unsure, excess, exact = (each[step.units] for each in self._predicted_activity())
        # Where only the threshold is in doubt, the judge finds it from the whole log.
        self._note("a_unit", step, active, exact | ~unsure, excess=excess)
        self._a_units[step.units] = step.values

    def sum(self, step: LogStep) -> None:
        sums, columns = self._predicted_sums()
        self._note("sum", step, sums[step.units], **{name: column[step.units] for name, column in columns.items()})
        self._sums[step.units] = step.values

    def r_unit(self, step: LogStep) -> None:
        self._note_decisions("r_unit", step)
        self._states[step.units] = step.values

    def response(self, step: LogStep) -> None:
        code, answer = self.machine.cabinet.code, int(step.values[-1])
        units = np.arange(code.r_units)
        if (self._states != UNREAD).all():
            named = code.decode_one(self._states[None])
            self._note("lamps_response", step, named, states=self._states[None].repeat(len(step.values), 0))
        elif answer != NO_ANSWER:
            bits = replace(
                step, units=units, values=code.states[answer] * 1.0, lines=step.lines[-1:].repeat(len(units))
            )
            self._note_decisions("response", bits)
            self._states = code.states[answer].copy()
        else:
            # Some R-unit is undecided or the code is unused. The likeliest culprit is the sum nearest to zero.
            sums = np.where(np.isnan(self._sums), self._predicted_sums()[0], self._sums)
            if code.decode_one(self._decided(sums)[None]) != NO_ANSWER:
                nearest = np.array([np.abs(sums).argmin()])
                self._note_decisions(
                    "response", replace(step, units=nearest, values=np.zeros(1), lines=step.lines[-1:])
                )
            else:
                self._note(
                    "lamps_response", step, NO_ANSWER, states=self._decided(sums)[None].repeat(len(step.values), 0)
                )
            if code.r_units == 1:
                self._states[:] = 0

    def value(self, step: LogStep) -> None:
        machine, shafts, units = self.machine, self._shafts, step.units
        expected = machine.values[units]
        moving = machine.snapshot().turning[units] != 0 if machine.turn else np.zeros(len(units), bool)
        if step.card or self._touched:
            doubt_volts = shafts.doubt_volts + NOISE_DEVIATIONS * shafts.start_spread_volts
            self._note(
                "value",
                step,
                expected,
                doubt_volts=doubt_volts[units] + moving * TIMING_DOUBT_STEPS * self._step_volts,
                plain=shafts.plain[units] & ~moving,
                uncertain_volts=shafts.uncertain_volts(machine.values)[units].astype(np.float32),
                from_volts=shafts.from_volts[units],
                **{name: getattr(shafts, name)[units] for name in ("up_steps", "down_steps", "pulses", "reversals")},
            )
            # The shaft may be where it was read, or the reading may be wrong. A sum is not blamed for either.
            errors = np.abs(step.values - expected)
            shafts.misread_volts[units] = errors * (errors > self._step_volts / 2)
        else:
            self._note("start", step, step.values)
        machine.set_values(step.values[~moving], units[~moving])
        shafts.restart(units[~moving], machine.values[units[~moving]])
        if machine.turn:
            shafts.plain &= machine.turn.drive[0] == 0

    # Bookkeeping

    def _drive(self, steps: Floats, unsure_steps: Floats) -> None:
        machine, shafts, own = self.machine, self._shafts, self.machine.cabinet.shafts
        direction, pot = np.sign(steps), self.spec.potentiometer
        lengths = np.abs(steps) * STEP_TICKS
        delivered = own.inertia.pulse(0, np.ones(len(steps)), 0, lengths, np.inf)[0] if own.inertia else lengths
        shafts.up_steps += delivered / STEP_TICKS * (direction > 0)
        shafts.down_steps += delivered / STEP_TICKS * (direction < 0)
        shafts.pulses += direction != 0
        shafts.reversals += direction * (direction * shafts.direction < 0)
        # Until a motor has turned, nobody knows where it stands within its backlash.
        first, backlash_volts = (direction != 0) & (shafts.direction == 0), self.spec.volts(own.backlash_ticks[0])
        shafts.reversals += first * direction / 2
        shafts.doubt_volts += first * backlash_volts / 2 + unsure_steps * self._step_volts
        suspects = list(self._suspects.motors)
        shafts.misread_volts[suspects] += 2 * np.abs(steps[suspects]) * self._step_volts
        near_stop = (
            machine.values * own.wired(direction[None])[0] + 1.5 * np.abs(steps) * self._step_volts > pot.travel_volts
        )
        shafts.plain &= (
            ~near_stop & (unsure_steps == 0) & ((direction == 0) | (np.abs(steps) * self._step_volts > backlash_volts))
        )
        shafts.direction = np.where(unsure_steps > 0, 0, np.where(direction != 0, direction, shafts.direction))
        machine.pulse(steps * pot.slew_seconds + direction * pot.lag_seconds)

    def _cut_turn(self) -> None:
        if self.machine.turn:
            moving = self.machine.snapshot().turning != 0
            self._shafts.doubt_volts += moving * TIMING_DOUBT_STEPS * self._step_volts
            self._shafts.plain &= ~moving

    def _was_pulsed(self, step: LogStep) -> bool:
        return any(step is each for each in self._pulsed)

    def _note_decisions(self, stage: str, step: LogStep) -> None:
        """A decision is judged by the replica's own sum, where that was read."""
        predicted, columns = self._predicted_sums()
        unread = np.isnan(self._sums)
        sums = np.where(unread, predicted, self._sums)
        own = {name: (column * unread)[step.units] for name, column in columns.items()}
        self._note(stage, step, self._decided(sums)[step.units], sum_volts=sums[step.units], **own)

    def _note(self, stage: str, step: LogStep, expected: ArrayLike, judged: ArrayLike = True, **columns: Any) -> None:
        columns |= {"line": step.lines, "unit": step.units, "measured": step.values}
        columns |= {"order": np.int32(self.order), "card": np.int32(step.card)}
        columns |= {"expected": np.asarray(expected), "judged": np.asarray(judged)}
        noted = self._columns[stage]
        for name, column in columns.items():
            rows = column if column.ndim else column.repeat(len(step.units))
            if name not in noted:
                noted[name] = _GrowingArray(rows)
            noted[name].extend(rows)
