"""The Mark I: its controls, its lamps and its meters."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from markone.cards.camera import expose
from markone.cards.card import Card, Polarity
from markone.cards.deck import Framing, Light
from markone.core.arrays import Bools, Floats, Ints
from markone.core.cabinet import FAULTS, Cabinet, Fault
from markone.core.response import NO_ANSWER
from markone.core.retina import FULL_LIGHT
from markone.core.streams import MAX_SEED
from markone.errors import InputError, suggestion
from markone.machine.assembly import assemble, planned_faults
from markone.machine.clock import Clock, Rank
from markone.machine.events import Command, Event, Happening, Snapshot
from markone.machine.motors import Motors
from markone.machine.photocells import Photocells
from markone.spec.loading import Spec
from markone.spec.units import US_PER_SECOND, microseconds


class Machine:
    """One machine with its own clock, which runs only in `advance` and `settle`. Parts are numbered from 0."""

    def __init__(
        self,
        spec: Spec,
        labels: Sequence[str],
        seed: int = 1,
        framing: Framing = "fit",
        *,
        figure: Polarity = "auto",
        cabinet: Cabinet | None = None,
        start_us: int = 0,
    ) -> None:
        """`cabinet` gives a particular machine's parts, in place of those that the seed would draw."""
        if not isinstance(spec, Spec):
            raise InputError(f"a machine is built from a spec: use markone.load_spec({spec!r})")
        if len(set(labels)) < len(labels) or not all(isinstance(label, str) for label in labels):
            raise InputError(f"labels must be texts, each given once, not {list(labels)!r}")
        if not isinstance(seed, int | np.integer) or not 0 <= seed <= MAX_SEED:
            raise InputError(f"the seed must be a whole number from 0 to {MAX_SEED}, not {seed!r}")
        if framing not in ("fit", "fixed"):
            raise InputError(f"framing must be 'fit' or 'fixed', not {framing!r}")
        self.spec, self.labels, self.seed, self.framing = spec, list(labels), int(seed), framing
        self.cabinet = cabinet or assemble(spec, len(labels), np.array([seed], np.uint64))
        self.figure = figure
        self.clock = Clock(start_us)
        self.listeners: list[Callable[[Event], None]] = []
        self.light: Light = np.zeros((spec.retina.side,) * 2, np.uint8)
        self.showings = self.lessons = self.zeroings = 0

        self._delay_us = microseconds(spec.association.delay_seconds)
        rise_us = microseconds(spec.photocell.settle_seconds)
        fall_us = rise_us + microseconds(spec.photocell.linger_seconds)
        self.photocells = Photocells(rise_us, fall_us, self._delay_us, spec.cells)
        slew_us, lag_us = microseconds(spec.potentiometer.slew_seconds), microseconds(spec.potentiometer.lag_seconds)
        self.motors = Motors(self.cabinet.shafts, slew_us, lag_us, self.cabinet.shafts.zero(self.cabinet.seeds, 0))
        self._last_activity: tuple[Floats, Cabinet, Bools] | None = None

        if (strike_us := microseconds(spec.faults.strike_seconds)) > start_us:
            self.clock.call_at(strike_us, Rank.FAULT, self._strike_planned)
        if spec.potentiometer.decay_per_second:
            self._await_decay()

    # Lamps and meters

    @property
    def time(self) -> float:
        """Machine seconds."""
        return self.clock.now_us / US_PER_SECOND

    @property
    def lit(self) -> Bools:
        """[side, side]: the photocells that fire."""
        return self.cabinet.retina.lit(self.photocells.levels(self.clock.now_us)).reshape(self.light.shape)

    @property
    def active(self) -> Bools:
        """Which A-units fire."""
        return self._active().flatten()

    @property
    def positions(self) -> Ints:
        """The shafts as they stand now, in ticks."""
        return self.motors.positions(self.clock.now_us).flatten()

    @property
    def values(self) -> Floats:
        """The shafts as they stand now, in volts."""
        travel_volts = self.spec.potentiometer.travel_volts
        return self.spec.volts(self.positions).clip(-travel_volts, travel_volts)

    @property
    def sums_volts(self) -> Floats:
        """What each R-unit in use receives."""
        return self.spec.volts(self._sums()[0])

    @property
    def answer(self) -> int:
        """The index of the response in `labels`, or `NO_ANSWER`."""
        return int(self.cabinet.code.decode(self.cabinet.states(self._sums()))[0])

    @property
    def response(self) -> str | None:
        """The label that the R-units name; None if one is undecided or their code is unused."""
        answer = self.answer
        return None if answer == NO_ANSWER else self.labels[answer]

    @property
    def quiet_us(self) -> int:
        """When cells, relays and motors will all be at rest: now, if they are."""
        motors_us = self.motors.turn.end_us if self.motors.turn else 0
        return max(self.clock.now_us, self.photocells.settled_us + self._delay_us, motors_us)

    def snapshot(self) -> Snapshot:
        now_us, sums = self.clock.now_us, self._sums()[0]
        return Snapshot(
            seconds=self.time,
            light=self.light.copy(),
            lit=self.lit,
            active=self.active,
            values_volts=self.values,
            driven=self.motors.driven(now_us)[0],
            turning=self.motors.turning(now_us)[0],
            sums_volts=self.spec.volts(sums),
            states=self.cabinet.states(sums),
            response=self.response,
        )

    # The clock

    def advance(self, seconds: float) -> None:
        """Run the clock on, to the nearest microsecond."""
        if not 0 <= seconds < math.inf:
            raise InputError(f"the clock cannot advance by {seconds} seconds")
        self.clock.run_until(self.clock.now_us + microseconds(seconds))

    def settle(self) -> None:
        """Run the clock until nothing moves."""
        self.clock.run_until(self.quiet_us)

    # Controls

    def show(self, card: Card | ArrayLike) -> None:
        """Put a card before the camera. An array of booleans goes straight to the retina, as if by its switches."""
        if isinstance(card, Card):
            self.show_light(expose(card.with_polarity(self.figure), self.framing, self.spec.retina.side))
            return
        switches = self._retina_sized(card)
        if switches.dtype != bool and not np.isin(switches, (0, 1)).all():
            raise InputError("an array shown to the machine must hold booleans; use load_card for a picture")
        self._announce("show", switches.astype(bool))
        self._expose(switches.astype(np.uint8) * np.uint8(FULL_LIGHT))

    def show_light(self, light: Light) -> None:
        """Put up a card that is already framed: its light on each cell, from 0 to 255."""
        light = self._retina_sized(light).astype(np.uint8)
        self._announce("show_light", light)
        showing = np.array([self.showings + 1])
        self._expose(self.cabinet.retina.place(light[None, None], self.cabinet.seeds, showing)[0, 0])

    def teach(self, label: str | None = None) -> None:
        """The trainer's switch: judge the response at this instant, and start the motors that the rule calls for.

        Any turn under way ends where the shafts stand. Spontaneous training needs no label.
        """
        cabinet = self.cabinet
        if label not in self.labels and not (label is None and cabinet.rule.mode == "spontaneous"):
            raise InputError(f"the machine has no label {label!r}; {suggestion(str(label), self.labels)}")
        self._announce("teach", label)
        answer = np.array([[0 if label is None else self.labels.index(label)]])
        told = cabinet.rule.told(answer, len(self.labels), cabinet.seeds, np.array([self.lessons]))
        self._reinforce(cabinet.code.states[told[0]])

    def force(self, r_unit: int, state: bool) -> None:
        """One R-unit's forcing switch: teach that unit alone to read 1 (True) or 0."""
        wanted = np.zeros((1, self.cabinet.code.r_units), np.int8)
        wanted[0, self._numbers([r_unit], wanted.size, "R-unit")] = 1 if state else -1
        self._announce("force", r_unit, state)
        self._reinforce(wanted)

    def stop(self) -> None:
        """Cut the motors' current."""
        self._announce("stop")
        self._end_turn()

    def zero(self) -> None:
        """Start every motor back to the centre."""
        self._announce("zero")
        self._end_turn()
        self.zeroings += 1
        self.motors.seek(self.clock.now_us, self.cabinet.shafts.zero(self.cabinet.seeds, self.zeroings))
        self._started_turn()

    def set_values(self, values_volts: ArrayLike, units: ArrayLike | None = None) -> None:
        """Turn the knobs of these A-units, or of all, by hand: at once, and no farther than their stops."""
        positions = self.positions
        chosen = self._numbers(np.arange(len(positions)) if units is None else units, len(positions), "A-unit")
        wanted = np.array(values_volts, float)
        if not np.isfinite(wanted).all() or wanted.size not in (1, len(chosen)):
            raise InputError(f"give one finite value in volts, or one for each of the {len(chosen)} knobs")
        self._announce("set_values", wanted, chosen)
        stop_ticks = self.cabinet.shafts.stop_ticks
        positions[chosen] = np.rint(wanted.ravel() * self.spec.ticks_per_volt).clip(-stop_ticks, stop_ticks)
        self.motors.place(self.clock.now_us, positions[None])

    def strike(self, kind: Fault, parts: ArrayLike) -> None:
        """Give these parts a fault from this instant."""
        mask = self._faulty(kind)
        chosen = self._numbers(parts, mask.size, "part")
        self._announce("strike", kind, chosen)
        mask[0, chosen] = True
        self._refit(kind, mask)

    def repair(self, kind: Fault) -> None:
        """Mend every fault of this kind."""
        mask = self._faulty(kind)
        self._announce("repair", kind)
        self._refit(kind, np.zeros_like(mask))

    # Storage

    def save(self, path: str | Path) -> None:
        """Store the machine as it stands, in mid-turn too. An earlier file is replaced whole or not at all."""
        from markone.machine.storage import save_machine

        save_machine(Path(path), self)

    @staticmethod
    def load(path: str | Path) -> "Machine":
        """A stored machine, which carries on exactly as the unbroken one does."""
        from markone.machine.storage import load_machine

        return load_machine(Path(path))

    def schedule_arrivals(self) -> None:
        """Set the alarms for whatever is moving. Only a machine whose state was just restored needs this."""
        self._await_cells()
        if turn := self.motors.turn:
            self.clock.call_at(turn.end_us, Rank.PART, self._finish_turn)

    # Inside the cabinet

    def _active(self) -> Bools:
        levels, cabinet = self.photocells.levels(self.clock.now_us - self._delay_us), self.cabinet
        last = self._last_activity
        if last is None or last[0] is not levels or last[1] is not cabinet:
            active = cabinet.relays.active(cabinet.plugboard.excess(cabinet.retina.lit(levels)))[:, 0]
            last = self._last_activity = levels, cabinet, active
        return last[2]

    def _sums(self) -> Ints:
        active = self._active()
        disturbance = self.cabinet.disturbance(active[:, None], np.array([self.showings]))[:, 0]
        return self.cabinet.sums(active, self.motors.positions(self.clock.now_us), disturbance)

    def _expose(self, light: Light) -> None:
        self.light = light
        self.showings += 1
        levels = self.cabinet.retina.levels(light[None, None], self.cabinet.seeds, np.array([self.showings]))
        self.photocells.expose(self.clock.now_us, levels[0, 0])
        self._await_cells()

    def _await_cells(self) -> None:
        showing, settled_us = self.showings, self.photocells.settled_us
        self._await(settled_us, "cells_settled", showing)
        self._await(settled_us + self._delay_us, "relays_settled", showing)

    def _await(self, time_us: int, kind: Happening, showing: int) -> None:
        def announce() -> None:
            if showing == self.showings:
                self._announce(kind)

        if time_us >= self.clock.now_us:
            self.clock.call_at(time_us, Rank.PART, announce)

    def _reinforce(self, wanted: Ints) -> None:
        """Reinforce toward these states of the R-units; a unit with 0 is left alone."""
        self._end_turn()
        cabinet = self.cabinet
        directions = cabinet.rule.directions(cabinet.states(self._sums()), wanted) * (wanted != 0)
        self.lessons += 1
        if cabinet.shafts.decay_per_lesson:
            self._decay(cabinet.shafts.decay_per_lesson, self.lessons)
        if directions.any():
            self.motors.start(self.clock.now_us, cabinet.rule.drive(self._active(), directions, cabinet.sets))
            self._started_turn()

    def _started_turn(self) -> None:
        if turn := self.motors.turn:
            self.clock.call_at(turn.end_us, Rank.PART, self._finish_turn)
            self._announce("motors_started")

    def _finish_turn(self) -> None:
        turn = self.motors.turn
        if turn and turn.end_us == self.clock.now_us:
            self._end_turn()

    def _end_turn(self) -> None:
        if self.motors.turn:
            self.motors.stop(self.clock.now_us)
            self._announce("motors_stopped")

    def _await_decay(self) -> None:
        def leak() -> None:
            self._decay(self.spec.potentiometer.decay_per_second, self.clock.now_us // US_PER_SECOND)
            self._await_decay()

        self.clock.call_at((self.clock.now_us // US_PER_SECOND + 1) * US_PER_SECOND, Rank.DECAY, leak)

    def _decay(self, share: float, number: int) -> None:
        self.motors.place(
            self.clock.now_us, self.cabinet.shafts.decayed(self.motors.positions(self.clock.now_us), share, number)
        )
        self._announce("decayed")

    def _strike_planned(self) -> None:
        for kind, mask in planned_faults(self.spec, self.cabinet).items():
            self._refit(kind, self.cabinet.faulty(kind) | mask)
        self._announce("faults_struck")

    def _refit(self, kind: Fault, mask: Bools) -> None:
        self.cabinet = self.cabinet.with_faulty(kind, mask)
        self.motors.refit(self.clock.now_us, self.cabinet.shafts)

    def _announce(self, kind: Command | Happening, *arguments: Any) -> None:
        for listener in self.listeners:
            listener(Event(self.clock.now_us, kind, arguments))

    def _faulty(self, kind: Fault) -> Bools:
        if kind not in FAULTS:
            raise InputError(f"there is no fault {kind!r}; {suggestion(kind, FAULTS)}")
        return self.cabinet.faulty(kind).copy()

    def _retina_sized(self, card: ArrayLike) -> Any:
        cells, side = np.asarray(card), self.spec.retina.side
        if cells.shape != (side, side):
            raise InputError(f"the machine takes a card from load_card or a {side} x {side} array, not {cells.shape}")
        return cells

    @staticmethod
    def _numbers(given: ArrayLike, count: int, part: str) -> Ints:
        numbers = np.array(given).ravel()
        if numbers.size and (numbers.dtype.kind not in "iu" or numbers.min() < 0 or numbers.max() >= count):
            raise InputError(f"{part} numbers must be whole numbers from 0 to {count - 1}")
        return numbers.astype(np.int64)
