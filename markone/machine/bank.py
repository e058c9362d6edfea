"""What the banks of parts have in common: each is one simpy process, and reports its own events."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

import numpy as np
import simpy

from markone.core.arrays import Bools, Ints
from markone.machine.clock import Clock, Steps
from markone.machine.events import EVENT_KINDS, Event, EventKind, Subscription

R_UNIT_EVENTS: frozenset[EventKind] = frozenset({"r_unit_changed", "response_changed"})


class Reporter:
    """Passes events to a machine's listeners, and knows which kinds any of them wants."""

    def __init__(self, clock: Clock) -> None:
        self.listeners: list[Callable[[Event], object]] = []
        self.wanted: frozenset[EventKind] = frozenset()
        self._clock = clock
        self._known: list[Callable[[Event], object]] = []

    def refresh(self) -> bool:
        """Bring `wanted` up to date. Returns whether the listeners have changed."""
        if self._known == self.listeners:
            return False
        self._known = list(self.listeners)
        kinds = (each.kinds if isinstance(each, Subscription) else EVENT_KINDS for each in self._known)
        self.wanted = frozenset().union(*kinds)
        return True

    def report(self, kind: EventKind, units: Ints | None = None, *arguments: Any) -> None:
        """Report an event of this instant, unless `units` is empty."""
        if kind in self.wanted and (units is None or len(units)):
            event = Event(self._clock.now_us, kind, () if units is None else tuple(units.tolist()), arguments)
            self._clock.call_later(partial(self._deliver, event))

    def report_switching(self, before: Bools, after: Bools, on: EventKind, off: EventKind) -> bool:
        """Report the parts of one machine that went off, and those that came on. Returns whether there are any."""
        changed, now_us = (before != after).nonzero()[-1].tolist(), self._clock.now_us
        units: tuple[list[int], list[int]] = [], []
        for unit in changed:
            units[after.item(unit)].append(unit)
        for kind, own in zip((off, on), units, strict=True):
            if own and kind in self.wanted:
                self._clock.call_later(partial(self._deliver, Event(now_us, kind, tuple(own))))
        return bool(changed)

    def _deliver(self, event: Event) -> None:
        for listener in tuple(self.listeners):
            listener(event)


class Bank(ABC):
    """All the parts of one kind, as one process. It does its `work` and then rests, until a control interrupts it.

    A new card switches cells and relays at a hundred separate instants. A bank wakes for each only while it is `heard`.
    Otherwise it sleeps until the last, and anybody who looks sooner is given the state in closed form.
    """

    heard_by: ClassVar[frozenset[EventKind]]
    """The kinds of event that cannot be reported unless the bank wakes for every change."""

    def __init__(self, clock: Clock, reporter: Reporter) -> None:
        self.clock, self.reporter = clock, reporter
        self.heard = False
        self._about_to_start = True
        self._process = clock.env.process(self._run())

    @abstractmethod
    def work(self) -> Steps:
        """What the parts will do from their present state, if nothing disturbs them."""

    def interrupt(self) -> None:
        """Have the process begin its work afresh."""
        if not self._about_to_start:
            self._about_to_start = True
            self._process.interrupt()

    def notice_listeners(self) -> None:
        """Wake for every change from now on, or cease to, as the listeners require."""
        if self.heard != (heard := not self.heard_by.isdisjoint(self.reporter.wanted)):
            self.catch_up()
            self.heard = heard
            self.interrupt()

    def catch_up(self) -> None:  # noqa: B027
        """Make, without a report, any changes that were slept through."""

    def _run(self) -> Steps:
        while True:
            self._about_to_start = False
            with suppress(simpy.Interrupt):
                yield from self.work()
                yield self.clock.env.event()


def first_times(happened: Callable[[Ints], Bools], before_us: Ints, by_us: Ints) -> Ints:
    """For each part, the first microsecond after `before_us` at which something has happened that has by `by_us`."""
    while (unsure := by_us - before_us > 1).any():
        middle_us = (before_us + by_us) // 2
        already = happened(middle_us)
        before_us, by_us = np.where(already, before_us, middle_us), np.where(unsure & already, middle_us, by_us)
    return by_us
