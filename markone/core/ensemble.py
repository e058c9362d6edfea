"""The array engine: many machines learning side by side, with an operator so patient that no clock is needed.

Each source set learns on its own, since it feeds one R-unit and only that unit's error turns it. So the engine keeps a
row for each set of each machine, and works only on the rows that can still change.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markone.core.arrays import ALL, Bools, Floats, Ints, Rows, slices, with_arrays
from markone.core.cabinet import Cabinet, Fault, probe_showings
from markone.core.shafts import Shafts, running_us
from markone.core.source_sets import SetRows, by_row
from markone.errors import InputError

_MAX_CACHED_SIGNALS = 1 << 28
"""Machines times cards times A-units, over all the cached trays."""
_MAX_CACHED_TRAYS = 8
_SIGNALS_AT_ONCE = 1 << 17
_SIGNALS_AHEAD, _MOST_LESSONS_AHEAD = 1 << 13, 32
"""For a few sets, numpy's calls cost more than their work, so several lessons are looked at in one call."""


@dataclass(frozen=True, eq=False)
class Tray:
    """Labelled cards for a batch of machines. The first axis, of the machines, has length 1, since all share them."""

    light: NDArray[np.uint8]
    """[1, cards, side, side]"""
    answers: Ints
    """[1, cards]"""

    def __post_init__(self) -> None:
        if len(self.light) != 1 or self.answers.shape != self.light.shape[:2]:
            raise InputError("a tray needs light [1, cards, side, side] and answers [1, cards]")

    def __len__(self) -> int:
        return len(self.answers[0])


@dataclass
class _TrayCache:
    """What a batch has already worked out about one tray."""

    mastered: Bools
    """[rows]: the sets that are known to be right on every card, so that its lessons cannot move their shafts."""
    answers: Ints
    """[machines, cards], at the last probe."""
    probed: Ints | None = None
    """The positions at the last probe."""
    totals_ticks: Ints = field(init=False)
    """[rows, cards]: the values of the active units then, added up."""
    lessons: int = 0
    activity: Bools | None = None
    """[rows, cards, width], where that is the same at every showing."""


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
        self.cabinet, self.showings, self.lessons = cabinet, showings, lessons
        self.time_us = np.full(len(cabinet.seeds), time_us, np.int64)
        self._pace, self._r_units = pace, len(cabinet.sets.sizes)
        self._lag_and_coast_us = pace.lag_us + cabinet.shafts.coasting_us(pace.slew_us)
        narrow = cabinet.shafts.stop_ticks * (cabinet.sets.width + 1) < 2**30
        self._positions: Ints = cabinet.sets.as_rows(positions.astype(np.int32 if narrow else np.int64))
        self._slack: Ints = cabinet.sets.as_rows(slack)
        self._shafts = _shafts_as_rows(cabinet)
        self._sizes = np.tile(cabinet.sets.sizes, len(positions))[:, None]
        self._caches: dict[Tray, _TrayCache] = {}

    @property
    def positions(self) -> Ints:
        """[machines, A-units], in ticks."""
        return self.cabinet.sets.from_rows(self._positions).astype(np.int64)

    @property
    def slack(self) -> Ints:
        """[machines, A-units], in ticks."""
        return self.cabinet.sets.from_rows(self._slack)

    def train(self, tray: Tray, order: Ints) -> Ints:
        """Show and teach the cards `order` [machines, lessons]. Returns the answer given to each, before teaching."""
        cabinet, cache, count = self.cabinet, self._cache_of(tray), order.shape[1]
        for other in self._caches.values():
            if other is not cache:
                other.mastered[:] = False
        cache.lessons += count
        # Working out every card's activity pays only once a good part of the tray is shown.
        if 2 * cache.lessons >= len(tray):
            self._cache_activity(tray, cache)

        answers: Ints = tray.answers[0, order]
        numbers = self.lessons + np.arange(count)
        showings = self.showings + 1 + np.arange(count)
        self.lessons += count
        self.showings += count
        self.time_us += count * self._pace.card_us
        if cache.mastered.all():
            return answers

        learning = ~cache.mastered.reshape(-1, self._r_units)
        rows, machines = np.flatnonzero(learning), np.flatnonzero(learning.any(axis=1))
        columns = np.flatnonzero(learning[machines])
        told = cabinet.rule.told(answers, cabinet.code.labels, cabinet.seeds, numbers)[machines]
        states = cabinet.code.states.take(told.T, axis=0).reshape(count, -1)
        wanted, longest = states[:, columns], np.zeros(states.shape, np.int32)
        for part in slices(count, cabinet.cards_at_once()):
            shown = self._show(tray, cache, order[:, part], showings[part], rows)
            states[part, columns], longest[part, columns] = self._teach(rows, numbers[part] + 1, *shown, wanted[part])

        # The operator waits for the slowest motor of any set.
        slowest = np.maximum.reduce(
            [longest[:, unit :: self._r_units] for unit in range(self._r_units)], dtype=np.int64
        )
        turning_us = running_us(slowest, self._pace.slew_us) + self._lag_and_coast_us * (slowest > 0)
        self.time_us[machines] += turning_us.sum(axis=0)
        if cache.activity is not None and self._rests_when_right() and count >= len(tray):
            seen = np.zeros((len(order), len(tray)), bool)
            seen[machines[:, None], order[machines]] = True
            cache.mastered[rows] = np.all(seen, axis=1)[rows // self._r_units] & (states[:, columns] == wanted).all(
                axis=0
            )
        answers[machines] = cabinet.code.decode(states.reshape(count, -1, self._r_units)).T
        return answers

    def probe(self, tray: Tray, trial: int = 0) -> Ints:
        """[machines, cards]: the answers as the machines stand. Takes no time and changes nothing."""
        cabinet, cache, showings = self.cabinet, self._cache_of(tray), probe_showings(trial, len(tray))
        self._cache_activity(tray, cache)
        if cache.activity is None:
            for cards in slices(len(showings), cabinet.cards_at_once()):
                activity = cabinet.sets.as_rows(cabinet.activity(tray.light[0, cards], showings[cards]))
                totals = _totals_ticks(activity, np.arange(len(activity)), self._positions)
                cache.answers[:, cards] = cabinet.code.decode(self._states(totals, activity, showings[cards], ALL))
            return cache.answers.copy()

        if cache.probed is None:
            cache.probed, cache.totals_ticks = ~self._positions, np.empty(cache.activity.shape[:2], np.int64)
        moved = np.flatnonzero(by_row(np.logical_or, self._positions != cache.probed))
        cache.probed[moved] = positions = self._positions.take(moved, axis=0)
        cache.totals_ticks[moved] = _totals_ticks(cache.activity, moved, positions)
        # Without noise, only a machine whose shafts have moved since the last probe can answer differently.
        machines = ALL if cabinet.r_units.noisy else np.unique(moved // self._r_units)
        states = self._states(cache.totals_ticks, cache.activity, showings, machines)
        if self._rests_when_right():
            right = (states == cabinet.code.states[tray.answers[0]]).all(axis=1)
            cache.mastered.reshape(-1, self._r_units)[machines] = right
        cache.answers[machines] = cabinet.code.decode(states)
        return cache.answers.copy()

    def strike(self, kind: Fault, mask: Bools) -> None:
        """Give this fault to the parts in `mask` [machines, parts]."""
        self.cabinet = self.cabinet.with_faulty(kind, self.cabinet.faulty(kind) | mask)
        self._shafts = _shafts_as_rows(self.cabinet)
        self._caches.clear()

    def settle(self) -> None:
        """Nothing is ever left moving."""

    def take(self, rows: Ints) -> "ArrayBatch":
        """A batch of copies of these machines."""
        cabinet, positions = self.cabinet.take(rows), self.positions[rows]
        taken = ArrayBatch(cabinet, self._pace, positions, self.slack[rows], 0, self.showings, self.lessons)
        taken.time_us = self.time_us[rows]
        return taken

    def _show(self, tray: Tray, cache: _TrayCache, cards: Ints, showings: Ints, rows: Ints) -> tuple[Bools, Ints, Ints]:
        """What the sets `rows` receive from `cards` [machines, lessons].

        Returns:
            A table [entries, width] of activity; each set's entry in it [lessons, rows]; and the disturbance of its
            R-unit [lessons, rows].
        """
        if cache.activity is None:
            activity = self.cabinet.sets.as_rows(self.cabinet.activity(tray.light[0], showings, cards))
            places = np.broadcast_to(np.arange(len(showings))[:, None], (len(showings), len(rows)))
        else:
            activity, places = cache.activity, cards[rows // self._r_units].T
        table, entries = activity.reshape(-1, activity.shape[2]), rows * activity.shape[1] + places
        # With noise no set is ever mastered, so `rows` are all of them.
        shown = table.take(entries.T, axis=0) if self.cabinet.r_units.noisy else activity
        disturbance = self._disturbance(shown, showings).transpose(1, 0, 2).reshape(-1, len(activity))[:, rows]
        return table, entries, np.broadcast_to(disturbance, entries.shape)

    def _teach(
        self, rows: Ints, lessons: Ints, table: Bools, entries: Ints, disturbances: Ints, wanted: Ints
    ) -> tuple[Ints, Ints]:
        """Give these lessons to the sets `rows`.

        Returns:
            [lessons, rows] of the state in which each lesson found the R-unit, and of the longest drive of a motor.
        """
        cabinet, shafts, positions = self.cabinet, self._shafts, self._positions.take(rows, axis=0)
        states, longest = np.empty_like(wanted), np.zeros(wanted.shape, np.int32)
        place, most_ahead = 0, 1 if shafts.decay_per_lesson else _MOST_LESSONS_AHEAD
        ahead = max(1, min(_SIGNALS_AHEAD // positions.size, most_ahead))
        while place < len(lessons):
            # The states found hold up to the first lesson that turns a motor. The later ones are looked at again.
            coming = slice(place, place + ahead)
            active = table.take(entries[coming], axis=0)
            sums = cabinet.r_units.amplified(np.einsum("lrw,rw->lr", active, positions), disturbances[coming])
            states[coming] = found = cabinet.states(sums)
            directions = cabinet.rule.directions(found, wanted[coming])
            if shafts.decay_per_lesson:
                positions = shafts.decayed(positions, shafts.decay_per_lesson, int(lessons[place]))
            if not len(due := directions.ravel().nonzero()[0]):
                place += ahead
                continue
            first = int(due[0]) // len(rows)
            taught, place = directions[first].nonzero()[0], place + first
            moved = rows[taught]
            drive = cabinet.rule.drive(
                active[first].take(taught, 0), directions[first, taught, None], SetRows(self._sizes[moved])
            )
            travel = shafts.whole_travel(drive, self._step_noise(moved, int(lessons[place])), moved)
            if not shafts.rigid:
                travel, self._slack[moved] = shafts.through_gears(self._slack.take(moved, 0), travel, moved)
            positions[taught] = shafts.within_stops(positions.take(taught, 0) + travel)
            longest[place, taught] = by_row(np.maximum, np.abs(drive))
            place += 1
        self._positions[rows] = positions
        return states, longest

    def _states(self, totals_ticks: Ints, activity: Bools, showings: Ints, machines: Rows) -> Ints:
        """[machines, cards, R-units]: the states of these machines' R-units, given every set's totals and activity."""
        disturbance = self._disturbance(activity, showings)[machines]
        return self.cabinet.states(
            self.cabinet.r_units.amplified(self._by_machine(totals_ticks)[machines], disturbance)
        )

    def _step_noise(self, rows: Ints, lesson: int) -> Floats | None:
        if not self._shafts.step_noise:
            return None
        machines, sets = np.divmod(rows, self._r_units)
        noise = self.cabinet.shafts.pulse_noise(self.cabinet.seeds[machines], lesson)
        return None if noise is None else self.cabinet.sets.as_rows(noise)[np.arange(len(rows)) * self._r_units + sets]

    def _disturbance(self, activity: Bools, showings: Ints) -> Ints:
        """`Cabinet.disturbance`, for the activity [rows, cards, width] of every set."""
        return self.cabinet.r_units.disturbance(
            lambda: self._by_machine(SetRows.total(activity)[..., 0]), self.cabinet.seeds, showings
        )

    def _by_machine(self, per_set: Ints) -> Ints:
        """[rows, cards] seen as [machines, cards, R-units]."""
        return per_set.reshape(-1, self._r_units, per_set.shape[1]).transpose(0, 2, 1)

    def _rests_when_right(self) -> bool:
        """Whether a set that has once been right on a whole tray must be so for ever."""
        rule, cabinet = self.cabinet.rule, self.cabinet
        restless = rule.wrong_label_rate or cabinet.r_units.noisy or cabinet.shafts.decay_per_lesson
        return rule.mode == "error-correction" and not restless

    def _cache_of(self, tray: Tray) -> _TrayCache:
        """An LRU cache, by the tray's identity."""
        self._caches[tray] = cache = self._caches.pop(tray, None) or _TrayCache(
            np.zeros(len(self._positions), bool), np.empty((len(self.time_us), len(tray)), np.int64)
        )
        if len(self._caches) > _MAX_CACHED_TRAYS:
            del self._caches[next(iter(self._caches))]
        return cache

    def _cache_activity(self, tray: Tray, cache: _TrayCache) -> None:
        """Work out each card's activity once, if it is the same at every showing and there is room for it."""
        cabinet, cards = self.cabinet, len(tray)
        if cache.activity is not None or cabinet.retina.noisy:
            return
        cached = sum(other.activity.size for other in self._caches.values() if other.activity is not None)
        if cached + cards * self._positions.size > _MAX_CACHED_SIGNALS:
            return
        cache.activity = np.empty((len(self._positions), cards, cabinet.sets.width), bool)
        for part in slices(cards, cabinet.cards_at_once()):
            light = tray.light[0, part]
            cache.activity[:, part] = cabinet.sets.as_rows(cabinet.activity(light, np.arange(len(light))))


def _shafts_as_rows(cabinet: Cabinet) -> Shafts:
    """The shafts with a row for each set. The spare places copy a real shaft, and are never active."""
    shafts = cabinet.shafts
    return with_arrays(shafts, lambda array: cabinet.sets.as_rows(array, array[:, None, :1]))


def _totals_ticks(activity: Bools, rows: Ints, positions: Ints) -> Ints:
    """[rows, cards]: the `positions` [rows, width] of the units active in those `rows` of `activity`, summed."""
    # A product of floats is the fastest way, and is exact while every partial sum fits in the mantissa.
    most = by_row(np.add, np.abs(positions)).max(initial=0)
    exact: Any = np.float32 if most < 2**24 else np.float64 if most < 2**53 else np.int64
    values, totals = positions.astype(exact)[..., None], np.empty((len(rows), activity.shape[1]), np.int64)
    for part in slices(len(rows), max(1, _SIGNALS_AT_ONCE // activity[0].size)):
        totals[part] = (activity.take(rows[part], axis=0).view(np.uint8).astype(exact) @ values[part])[..., 0]
    return totals
