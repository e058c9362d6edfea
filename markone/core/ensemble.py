"""The array engine: many machines learning side by side, with an operator so patient that no clock is needed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from markone.core.arrays import ALL, Bools, Ints, Rows
from markone.core.cabinet import Cabinet, Fault
from markone.core.shafts import running_us

_MAX_CACHED_SIGNALS = 1 << 28
"""Machines times cards times A-units, over all the cached trays."""
_MAX_CACHED_TRAYS = 8
_SIGNALS_AT_ONCE = 1 << 19


@dataclass(frozen=True, eq=False)
class Tray:
    """Labelled cards for a batch of machines: one set for all of them, or a set each."""

    light: NDArray[np.uint8]
    """[1 or machines, cards, side, side]"""
    answers: Ints
    """[1 or machines, cards]"""


@dataclass
class _TrayCache:
    """What a batch has already worked out about one tray."""

    mastered: Bools
    """[machines]: those that answered every card rightly in one call, and whose shafts can no longer move."""
    lessons: int = 0
    activity: Bools | None = None
    """[machines, cards, A-units], where that is the same at every showing."""
    probed: tuple[Ints, Ints] | None = None
    """The positions at the last probe, and the answers that they gave."""


@dataclass(frozen=True)
class Pace:
    """How long things take."""

    card_us: int
    """To change a card and wait for the answer."""
    slew_us: int
    """One step of a motor."""
    lag_us: int


class ArrayBatch:
    """Ends with the same values, answers and times as one event-driven machine for each seed.

    The machines start at rest, with these positions and slack [machines, A-units], time and counts.
    """

    def __init__(
        self, cabinet: Cabinet, pace: Pace, positions: Ints, slack: Ints, time_us: int, showings: int, lessons: int
    ) -> None:
        self.cabinet, self.slack, self.showings, self.lessons = cabinet, slack.copy(), showings, lessons
        self.time_us = np.full(len(cabinet.seeds), time_us, np.int64)
        self._pace = pace
        self._lag_and_coast_us = pace.lag_us + cabinet.shafts.coasting_us(pace.slew_us)
        narrow = cabinet.shafts.stop_ticks * (int(cabinet.sets.sizes.max()) + 1) < 2**30
        self._positions: Ints = positions.astype(np.int32 if narrow else np.int64)
        self._caches: dict[Tray, _TrayCache] = {}

    @property
    def positions(self) -> Ints:
        """[machines, A-units], in ticks."""
        return self._positions.astype(np.int64)

    def train(self, tray: Tray, order: Ints) -> Ints:
        """Show and teach the cards `order` [machines, lessons]. Returns the answer given to each, before teaching."""
        cabinet, machines, cache = self.cabinet, np.arange(len(order))[:, None], self._cache_of(tray)
        for other in self._caches.values():
            if other is not cache:
                other.mastered[:] = False
        cache.lessons += order.shape[1]
        # Working out every card's activity pays only once a good part of the tray is shown.
        if 2 * cache.lessons >= tray.light.shape[1]:
            self._cache_activity(tray, cache)

        answers = np.take_along_axis(tray.answers, order, axis=1)
        numbers = self.lessons + np.arange(order.shape[1])
        wanted = cabinet.code.states[cabinet.rule.told(answers, cabinet.code.labels, cabinet.seeds, numbers)]
        all_showings = self.showings + 1 + np.arange(len(numbers))
        self.lessons += len(numbers)
        self.showings += len(numbers)
        self.time_us += len(numbers) * self._pace.card_us
        if cache.mastered.all():
            return answers

        states = wanted.copy()
        rows: Rows = np.flatnonzero(~cache.mastered) if cache.mastered.any() else ALL
        step = cabinet.cards_at_once()
        for first in range(0, len(numbers), step):
            cards, showings = order[:, first : first + step], all_showings[first : first + step]
            if cache.activity is None:
                active = cabinet.activity(tray.light[machines % len(tray.light), cards], showings)
            else:
                active = cache.activity[machines[rows], cards[rows]]
            disturbances = cabinet.disturbance(active, showings)[rows]
            for card, lesson in enumerate((numbers[first : first + step] + 1).tolist()):
                disturbance = disturbances[:, card % disturbances.shape[1]]
                states[rows, first + card] = self._teach(
                    rows, lesson, active[:, card], disturbance, wanted[rows, first + card]
                )
        if cache.activity is not None and self._rests_when_right():
            shown = np.zeros(cache.activity.shape[:2], bool)
            shown[machines, order] = True
            cache.mastered |= shown.all(axis=1) & (states == wanted).all(axis=(1, 2))
        answers[rows] = cabinet.code.decode(states[rows])
        return answers

    def probe(self, tray: Tray, trial: int = 0) -> Ints:
        """[machines, cards]: the answers as the machines stand. Takes no time and changes nothing."""
        cabinet, cache, positions = self.cabinet, self._cache_of(tray), self._positions
        self._cache_activity(tray, cache)
        if positions.dtype == np.int64 and np.abs(positions).sum(axis=1).max() < 2**30:
            positions = positions.astype(np.int32)  # It adds up faster.
        if cache.activity is None or cabinet.r_units.noisy:
            return cabinet.probe(tray.light, positions, trial, cache.activity)

        # Without noise, only a machine whose shafts have moved since the last probe can answer differently.
        if cache.probed is None:
            moved, answers = np.arange(len(positions)), np.empty(cache.activity.shape[:2], np.int64)
        else:
            moved, answers = np.flatnonzero((positions != cache.probed[0]).any(axis=1)), cache.probed[1]
        step = max(1, _SIGNALS_AT_ONCE // cache.activity[0].size)
        for first in range(0, len(moved), step):
            rows = moved[first : first + step]
            sums = cabinet.sums(cache.activity[rows], positions[rows, None], cabinet.r_units.offset_ticks[rows, None])
            answers[rows] = cabinet.code.decode(cabinet.states(sums))
        cache.probed = positions.copy(), answers
        return answers.copy()

    def strike(self, kind: Fault, mask: Bools) -> None:
        """Give this fault to the parts in `mask` [machines, parts]."""
        self.cabinet = self.cabinet.with_faulty(kind, self.cabinet.faulty(kind) | mask)
        self._caches.clear()

    def settle(self) -> None:
        """Nothing is ever left moving."""

    def take(self, rows: Ints) -> "ArrayBatch":
        """A batch of copies of these machines."""
        cabinet, positions = self.cabinet.take(rows), self._positions[rows]
        taken = ArrayBatch(cabinet, self._pace, positions, self.slack[rows], 0, self.showings, self.lessons)
        taken.time_us = self.time_us[rows]
        return taken

    def _teach(self, rows: Rows, lesson: int, active: Bools, disturbance: Ints, wanted: Ints) -> Ints:
        """One lesson for the machines `rows`. Returns the states in which it found their R-units."""
        cabinet, shafts = self.cabinet, self.cabinet.shafts
        states = cabinet.states(cabinet.sums(active, self._positions[rows], disturbance))
        if shafts.decay_per_lesson:
            self._positions = shafts.decayed(self._positions, shafts.decay_per_lesson, lesson)
        directions = cabinet.rule.directions(states, wanted)
        taught = np.flatnonzero(directions.any(axis=1))
        if len(taught):
            drive = cabinet.rule.drive(active[taught], directions[taught], cabinet.sets)
            moved = taught if isinstance(rows, slice) else rows[taught]
            self._positions[moved], self.slack[moved] = shafts.follow(
                self._positions[moved],
                self.slack[moved],
                shafts.whole_travel(drive, cabinet.seeds, lesson, moved),
                moved,
            )
            longest = np.abs(drive).max(axis=1).astype(np.int64)
            self.time_us[moved] += running_us(longest, self._pace.slew_us) + self._lag_and_coast_us * (longest > 0)
        return states

    def _rests_when_right(self) -> bool:
        """Whether a machine that has once answered a whole tray rightly must do so for ever."""
        rule, cabinet = self.cabinet.rule, self.cabinet
        restless = rule.wrong_label_rate or cabinet.r_units.noisy or cabinet.shafts.decay_per_lesson
        return rule.mode == "error-correction" and not restless

    def _cache_of(self, tray: Tray) -> _TrayCache:
        """An LRU cache, by the tray's identity."""
        cache = self._caches.pop(tray, None) or _TrayCache(np.zeros(len(self._positions), bool))
        self._caches[tray] = cache
        if len(self._caches) > _MAX_CACHED_TRAYS:
            del self._caches[next(iter(self._caches))]
        return cache

    def _cache_activity(self, tray: Tray, cache: _TrayCache) -> None:
        """Work out each card's activity once, if it is the same at every showing and there is room for it."""
        cabinet, cards = self.cabinet, tray.light.shape[1]
        if cache.activity is not None or cabinet.retina.noisy or not cards:
            return
        cached = sum(other.activity.size for other in self._caches.values() if other.activity is not None)
        if cached + cards * self._positions.size > _MAX_CACHED_SIGNALS:
            return
        cache.activity = np.empty((len(self._positions), cards, self._positions.shape[1]), bool)
        step = cabinet.cards_at_once()
        for first in range(0, cards, step):
            light = tray.light[:, first : first + step]
            cache.activity[:, first : first + step] = cabinet.activity(light, np.arange(light.shape[1]))
