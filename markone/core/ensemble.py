"""Many machines learning side by side, each with an operator patient enough that no clock is needed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from markone.core.arrays import ALL, Bools, Ints, Rows
from markone.core.cabinet import Cabinet, Fault
from markone.core.shafts import decayed, running_us

_MAX_KEPT_SIGNALS = 1 << 27


@dataclass(frozen=True, eq=False)
class Tray:
    """Labelled cards for a batch of machines: one set for all of them, or a set each."""

    light: NDArray[np.uint8]
    """[1 or machines, cards, side, side]"""
    answers: Ints
    """[1 or machines, cards]"""


@dataclass(frozen=True)
class Pace:
    """How long things take, in microseconds."""

    card_us: int
    """To change a card and wait for the answer."""
    slew_us: int
    """One step of a motor."""


class Ensemble:
    """Ends with the same values, answers and times as one event-driven machine for each seed."""

    def __init__(self, cabinet: Cabinet, pace: Pace) -> None:
        self.cabinet = cabinet
        self._pace = pace
        shafts = cabinet.shafts
        narrow = shafts.stop_ticks * (int(cabinet.sets.sizes.max()) + 1) < 2**30
        self._positions: Ints = shafts.zero(cabinet.seeds, 0).astype(np.int32 if narrow else np.int64)
        self._slack = shafts.backlash_ticks // 2
        self._lessons = 0
        self.time_us = np.zeros(len(cabinet.seeds), np.int64)
        self._tray: Tray | None = None
        self._activity: Bools | None = None
        self._mastered = np.zeros(len(cabinet.seeds), bool)

    @property
    def positions(self) -> Ints:
        """[machines, A-units], in ticks."""
        return self._positions.astype(np.int64)

    def train(self, tray: Tray, order: Ints) -> Ints:
        """Show and teach the cards `order` [machines, lessons]. Returns the answer given to each, before teaching."""
        cabinet, machines = self.cabinet, np.arange(len(order))[:, None]
        kept = self._kept_activity(tray)
        answers = np.take_along_axis(tray.answers, order, axis=1)
        numbers = self._lessons + np.arange(order.shape[1])
        wanted = cabinet.code.states[cabinet.rule.told(answers, cabinet.code.labels, cabinet.seeds, numbers)]
        states = wanted.copy()
        rows: Rows = np.flatnonzero(~self._mastered) if self._mastered.any() else ALL
        step = cabinet.cards_at_once()
        for first in range(0, 0 if self._mastered.all() else len(numbers), step):
            cards, showings = order[:, first : first + step], numbers[first : first + step] + 1
            if kept is None:
                active = cabinet.activity(tray.light[machines % len(tray.light), cards], showings)
            else:
                active = kept[machines[rows], cards[rows]]
            disturbances = cabinet.disturbance(active, showings)[rows]
            for card in range(len(showings)):
                disturbance = disturbances[:, card % disturbances.shape[1]]
                states[rows, first + card] = self._teach(rows, active[:, card], disturbance, wanted[rows, first + card])
        self._lessons += len(numbers)
        self.time_us += len(numbers) * self._pace.card_us
        if kept is not None and self._rests_when_right():
            shown = np.zeros(kept.shape[:2], bool)
            shown[machines, order] = True
            self._mastered |= shown.all(axis=1) & (states == wanted).all(axis=(1, 2))
        answers[rows] = cabinet.code.decode(states[rows])
        return answers

    def probe(self, tray: Tray, trial: int = 0) -> Ints:
        """[machines, cards]: the answers as the machines stand. Takes no time and changes nothing."""
        if tray is not self._tray:
            return self.cabinet.probe(tray.light, self._positions, trial)
        if self._mastered.all():
            return np.repeat(tray.answers, len(self._mastered) // len(tray.answers), axis=0)
        return self.cabinet.probe(tray.light, self._positions, trial, self._activity)

    def strike(self, kind: Fault, mask: Bools) -> None:
        """Give this fault to the parts in `mask` [machines, parts]."""
        self.cabinet = self.cabinet.with_faulty(kind, self.cabinet.faulty(kind) | mask)
        self._forget_tray()

    def settle(self) -> None:
        """Nothing is ever left moving."""

    def _teach(self, rows: Rows, active: Bools, disturbance: Ints, wanted: Ints) -> Ints:
        """One lesson for the machines `rows`. Returns the states in which it found their R-units."""
        cabinet, shafts = self.cabinet, self.cabinet.shafts
        states = cabinet.states(cabinet.sums(active, self._positions[rows], disturbance))
        if shafts.decay_per_lesson:
            self._positions = decayed(self._positions, shafts.decay_per_lesson)
        directions = cabinet.rule.directions(states, wanted)
        taught = np.flatnonzero(directions.any(axis=1))
        if len(taught):
            drive = cabinet.rule.drive(active[taught], directions[taught], cabinet.sets)
            moved = taught if isinstance(rows, slice) else rows[taught]
            self._positions[moved], self._slack[moved] = shafts.follow(
                self._positions[moved], self._slack[moved], shafts.travel(drive, moved), moved
            )
            self.time_us[moved] += running_us(np.abs(drive).max(axis=1).astype(np.int64), self._pace.slew_us)
        return states

    def _rests_when_right(self) -> bool:
        """Whether a machine that has once answered a whole tray rightly must do so for ever."""
        rule, cabinet = self.cabinet.rule, self.cabinet
        restless = rule.wrong_label_rate or cabinet.r_units.noisy or cabinet.shafts.decay_per_lesson
        return rule.mode == "error-correction" and not restless

    def _kept_activity(self, tray: Tray) -> Bools | None:
        """The activity for each card of the tray, worked out once, if it is the same at every showing."""
        if tray is not self._tray:
            self._forget_tray()
            self._tray, cabinet, cards = tray, self.cabinet, tray.light.shape[1]
            if not cabinet.retina.noisy and cards * self._positions.size <= _MAX_KEPT_SIGNALS:
                step = max(32, cabinet.cards_at_once())
                pieces = (tray.light[:, first : first + step] for first in range(0, cards, step))
                self._activity = np.hstack([cabinet.activity(piece, np.arange(piece.shape[1])) for piece in pieces])
        return self._activity

    def _forget_tray(self) -> None:
        self._tray = self._activity = None
        self._mastered[:] = False
