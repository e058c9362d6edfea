"""What the model expects of a replica next, given all that has been read of it so far."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from markone.bench.compare.model import ReplicaModel
from markone.bench.compare.steps import LogStep
from markone.bench.rig import SPREAD_DEVIATIONS
from markone.cards.segmentation.morphology import dilate, erode, padded
from markone.core.arrays import Bools, Floats, Ints
from markone.core.retina import exact_levels
from markone.core.shafts import STEP_TICKS
from markone.machine.assembly import whole_ticks
from markone.machine.machine import Machine

NOISE_DEVIATIONS = 5
"""Noise of the spec's own is taken to stay within so many standard deviations."""
_LEVEL_DOUBT = 0.02
"""No real cell's threshold is known better than this share of full light."""
_UNSURE_PULSE_STEPS = 1.5
"""How far a motor may have turned if the log does not show whether it did."""
TIMING_DOUBT_STEPS = 0.15
"""For a shaft that is read or stopped in mid-turn, since no logger's clock is exact."""
UNREAD = 9
"""Stands for a lamp that was not read."""


@dataclass(frozen=True)
class Suspects:
    """Parts that are known to be faulty, so that the model cannot speak for them where the log is silent."""

    cells: Sequence[int] = ()
    a_units: Sequence[int] = ()
    motors: Sequence[int] = ()
    r_units: Sequence[int] = ()


class ShaftHistory:
    """What each motor has been through since its shaft was last read. Each array is [A-units]."""

    def __init__(self, model: ReplicaModel) -> None:
        values_volts, self._step_volts = model.machine.values, model.machine.spec.potentiometer.step_volts
        units = len(values_volts)
        self.up_steps, self.down_steps, self.pulses, self.reversals = np.zeros((4, units))
        self.doubt_volts, self.misread_volts, self.direction = np.zeros((3, units))
        self.plain = np.ones(units, bool)
        """Whether its travel is simply that of its pulses: no stop, no cut and no unknown slack."""
        self.from_volts, self.start_spread_volts = values_volts, model.start_spread_volts.copy()

    def uncertain_volts(self, values_volts: Floats) -> Floats:
        """The travel that an error of speed applies to. Up and down cancel, unless a stop may have come between."""
        both_ways = (self.up_steps + self.down_steps) * self._step_volts
        return np.where(self.plain, np.abs(values_volts - self.from_volts), both_ways)

    def restart(self, units: Ints | slice, volts: Floats) -> None:
        for since in (
            self.up_steps,
            self.down_steps,
            self.pulses,
            self.reversals,
            self.doubt_volts,
            self.start_spread_volts,
        ):
            since[units] = 0
        self.plain[units], self.from_volts[units] = True, volts


class Predictor:
    """The model's machine, with the present card's readings, which override it. Its follower keeps both up to date."""

    def __init__(self, model: ReplicaModel, coarse: bool, suspects: Suspects) -> None:
        self._model, machine, state = model, model.machine, model.machine.state
        # The replica's noise from pulse to pulse is not the one that the seed gives.
        cabinet = replace(state.cabinet, shafts=replace(state.cabinet.shafts, step_noise=0))
        self.machine, self.spec = Machine.from_state(replace(state, cabinet=cabinet)), machine.spec
        self._coarse, self._suspects, self._step_volts = coarse, suspects, machine.spec.potentiometer.step_volts
        self._shafts = ShaftHistory(model)
        self._light, self._placed, self._settled_us = machine.light, False, machine.time_us
        self._lit_before: Bools | Ints = machine.lit.ravel()
        self._forget_lamps()

    def _forget_lamps(self) -> None:
        self._cells = np.full(self.spec.cells, UNREAD, np.int8)
        self._a_units = np.full(self.spec.association.units, UNREAD, np.int8)
        self._forget_sums()

    def _forget_sums(self) -> None:
        self._sums = np.full(self.machine.cabinet.code.r_units, np.nan)
        self._states: Ints = np.full(len(self._sums), UNREAD, np.int8)

    def _cells_in_doubt(self) -> Bools:
        """Those that noise, the card's placing or an unfinished change could put on either side of the threshold."""
        spec, retina = self.spec, self.machine.cabinet.retina
        light = exact_levels(self._light[None, None]).reshape(self._light.shape)
        least = most = light
        if self._placed and (shift := NOISE_DEVIATIONS * spec.camera.placement_error_cells):
            window, share = 2 * math.ceil(shift) + 1, min(2 * shift, 1)
            least = light + share * (erode(padded(light, 1), window)[1:-1, 1:-1] - light)
            most = light + share * (dilate(light, window) - light)
        margin = _LEVEL_DOUBT + NOISE_DEVIATIONS * retina.noise
        # However weak an unmeasured cell may be, it is faulty unless it fires in full light.
        weakest = np.minimum(
            retina.gain, np.maximum(retina.gain - self._model.gain_below, retina.threshold + margin + 1e-6)
        )
        may_fire = retina.lit((most.ravel() * (retina.gain + self._model.gain_above) + margin)[None])[0, 0]
        must_fire = retina.lit((least.ravel() * weakest - margin)[None])[0, 0]
        unsure: Bools = may_fire & ~must_fire
        return unsure | (self._lit_before != must_fire) if self.machine.time_us < self._settled_us else unsure

    def _predicted_activity(self) -> tuple[Bools, Bools, Ints, Bools]:
        """(active, in doubt, excess, whether the excess is exact) for each A-unit, from the cells as they were read."""
        cabinet, model = self.machine.cabinet, self.machine.lit.ravel()
        read, unsure = self._cells != UNREAD, self._cells_in_doubt()
        unsure[list(self._suspects.cells)] = True
        settled = self.machine.time_us >= self._settled_us
        lit, unsure = np.where(read, self._cells == 1, model), unsure & ~(read & settled)
        board = cabinet.plugboard
        excess = board.excess(lit[None, None])
        active = self.machine.active if np.array_equal(lit, model) else cabinet.relays.active(excess)[0, 0]
        most = least = excess
        if unsure.any():
            sure = board.excess((lit & ~unsure)[None, None])
            open_signs = board.signs * ~board.broken * unsure[board.cells]
            most, least = (sure + np.sum(open_signs == sign, axis=1)[:, None] * sign for sign in (1, -1))
        either_way = self._model.threshold_range
        in_doubt = cabinet.relays.active(most + either_way) & ~cabinet.relays.active(least - either_way)
        return active, in_doubt[0, 0], excess[0, 0], (most == least)[0, 0]

    def _activity(self) -> tuple[Bools, Bools]:
        """(active, in doubt) for each A-unit, as it was read or else as predicted."""
        read = self._a_units != UNREAD
        if read.all():
            return self._a_units == 1, ~read
        active, unsure, *_ = self._predicted_activity()
        unsure[list(self._suspects.a_units)] = True
        return np.where(read, self._a_units == 1, active), unsure & ~read

    def _predicted_sums(self) -> tuple[Floats, dict[str, Floats]]:
        """Each R-unit's sum without noise, and what its tolerance depends on."""
        machine, shafts, cabinet = self.machine, self._shafts, self.machine.cabinet
        (active, unsure), values = self._activity(), machine.values
        sums = self.spec.volts(cabinet.sums(active[None], machine.positions[None], cabinet.r_units.offset_ticks)[0])
        doubts = shafts.doubt_volts + shafts.misread_volts
        if machine.turn:
            doubts = doubts + (machine.turn.drive[0] != 0) * TIMING_DOUBT_STEPS * self._step_volts

        def total(each: Floats) -> Floats:
            return np.bincount(cabinet.sets.r_unit_of, each).astype(float, copy=False)

        unread_volts, gain = np.abs(values - shafts.from_volts) * active, cabinet.r_units.gain
        spread_volts = self._model.offset_spread_volts
        if self._model.is_nominal:
            knobs = np.hypot(self._model.speed_spread * shafts.uncertain_volts(values), shafts.start_spread_volts)
            spread_volts = np.hypot(gain * np.sqrt(total(knobs**2 * active)), spread_volts)
        return sums, {
            "doubt_volts": total(doubts * (active | unsure) + np.abs(values) * unsure) * gain,
            "spread_volts": SPREAD_DEVIATIONS * spread_volts,
            "active": total(active * 1.0),
            "pulses": total(shafts.pulses * active),
            "unread_volts": total(unread_volts),
        }

    def _decided(self, sums_volts: Floats) -> Ints:
        return self.machine.cabinet.states(whole_ticks(sums_volts * self.spec.ticks_per_volt))

    def _reinforcement(self, step: LogStep, later: list[LogStep]) -> tuple[Floats, Floats, bool]:
        """By the replica's activity and decision: each motor's steps, those in doubt, and whether a pulse is due."""
        machine, cabinet = self.machine, self.machine.cabinet
        rule, sets, wanted = cabinet.rule, cabinet.sets, np.zeros(cabinet.code.r_units, np.int8)
        if step.stage == "force":
            wanted[step.units] = step.values
        else:
            answer = np.array([[max(int(step.values[0]), 0)]])
            wanted[:] = cabinet.code.states[
                rule.told(answer, cabinet.code.labels, cabinet.seeds, np.array([machine.lessons]))[0, 0]
            ]

        (sums, doubt_volts), (active, unsure) = self._deciding_sums(), self._activity()
        step_volts = self.spec.response.gain * self._step_volts

        def way_at(shift_volts: Floats | float) -> Ints:
            states = np.where(self._states != UNREAD, self._states, self._decided(sums + shift_volts))
            return np.asarray(rule.directions(states, wanted) * (wanted != 0))

        # Near the edge of the dead zone, what the motors then did shows the decision. Very near, nothing else does.
        way, near, very_near = way_at(0), doubt_volts + step_volts / 2, doubt_volts + step_volts / 4
        options, open_sets = np.stack([way_at(-near), way_at(near)], axis=1), way_at(-very_near) != way_at(very_near)
        for r_unit in np.flatnonzero(options[:, 0] != options[:, 1]).tolist():
            if (seen := self._seen_direction(r_unit, later, active, unsure)) is not None:
                nearest = np.abs(options[r_unit] - (wanted[r_unit] if seen == UNREAD else seen)).argmin()
                way[r_unit], open_sets[r_unit] = options[r_unit, nearest], False
        steps = rule.drive(active[None], way[None], sets)[0] / STEP_TICKS
        may_turn = ((way != 0) | open_sets)[sets.r_unit_of]
        in_doubt = (
            may_turn
            * (unsure | (open_sets[sets.r_unit_of] & (active | (rule.reinforcement == "gamma"))))
            * _UNSURE_PULSE_STEPS
        )
        if rule.reinforcement == "gamma":
            in_doubt = in_doubt + may_turn * (sets.total(unsure) * 4 / sets.sizes)[sets.r_unit_of]
        return steps, in_doubt * (1 + (rule.mode == "spontaneous")), bool(may_turn.any())

    def _deciding_sums(self) -> tuple[Floats, Floats]:
        """(sum, doubt) for each R-unit: as it was read, or else as predicted."""
        (predicted, columns), response, unread = self._predicted_sums(), self.spec.response, np.isnan(self._sums)
        wipers = self.spec.potentiometer.wiper_noise_volts * response.gain * columns["active"] ** 0.5
        noise, drift = np.hypot(response.noise_volts, wipers), response.gain * columns["unread_volts"] / 10
        doubt_volts = unread * (columns["doubt_volts"] + columns["spread_volts"] + NOISE_DEVIATIONS * noise + drift)
        doubt_volts[list(self._suspects.r_units)] = 1e9
        return np.where(unread, predicted, self._sums), doubt_volts

    def _seen_direction(self, r_unit: int, later: list[LogStep], active: Bools, unsure: Bools) -> float | None:
        """The way that a source set then turned, where the log shows it; `UNREAD` if it shows only that it did."""
        cabinet = self.machine.cabinet
        in_set, r_units = cabinet.sets.r_unit_of == r_unit, cabinet.code.r_units
        members = in_set & active & ~unsure
        for step in later:
            own = members[step.units] if step.stage in ("motor", "value") else np.zeros(0, bool)
            if step.stage == "motor" and own.any():
                return float(np.median(step.values[own]))
            if step.stage == "turn" and (
                not step.values[0] or (r_units == 1 and self.spec.training.mode != "spontaneous")
            ):
                return UNREAD if step.values[0] else 0
            at_rest = self.spec.operator.waits_for_motors and (step.time_us is None or self._coarse)
            if step.stage == "value" and at_rest:
                moves = step.values - self.machine.values[step.units]
                if cabinet.rule.reinforcement != "gamma":  # A unit in doubt whose shaft moved was active.
                    own = own | ((in_set & unsure)[step.units] & (np.abs(moves) > self._step_volts / 2))
                known = self._shafts.doubt_volts[step.units] < self._step_volts / 4
                free = np.abs(step.values) < self.spec.potentiometer.travel_volts - self._step_volts / 2
                if (witnesses := own & known & free).any():
                    return float(np.median(moves[witnesses])) / self._step_volts
        return None
