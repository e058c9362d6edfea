"""Machine time, in whole microseconds, on a plain simpy environment."""

from collections import deque
from collections.abc import Callable, Generator
from enum import IntEnum

import simpy

Steps = Generator[simpy.Event, None, None]
"""The body of a simpy process."""


class Rank(IntEnum):
    """The order of things due in the same microsecond, so that it does not depend on when they were scheduled."""

    MOTORS = 0
    CELLS = 1
    RELAYS = 2
    R_UNITS = 3
    FAULTS = 4
    DECAY = 5
    OPERATOR = 6
    OBSERVER = 7


_RANKS = len(Rank)


class Clock:
    """The environment's unit of time is one rank within a microsecond.

    Listeners are called between microseconds and never from inside a process. So they see a machine that has done all
    that was due, and they may give it commands.
    """

    def __init__(self, now_us: int) -> None:
        self.env = simpy.Environment(now_us * _RANKS + Rank.OBSERVER)
        self.now_us = now_us
        self._calls: deque[Callable[[], object]] = deque()
        self._calling = False

    def until(self, time_us: int, rank: Rank) -> simpy.Timeout:
        """The event for a process to yield, in order to wait until that time."""
        return self.env.timeout(max(time_us * _RANKS + rank - self.env.now, 0))

    def run_until(self, time_us: int) -> None:
        """Run everything that is due up to and including `time_us`, which may be the present."""
        self.until(time_us, Rank.OBSERVER)
        end = time_us * _RANKS + Rank.OBSERVER
        self.run_while(lambda: self.env.peek() <= end)

    def run_while(self, condition: Callable[[], bool]) -> None:
        """Run event after event for as long as `condition` holds."""
        env = self.env
        while condition():
            self.now_us = int(env.peek()) // _RANKS
            env.step()
            if self._calls and env.peek() >= (self.now_us + 1) * _RANKS:
                self.call_listeners()

    def call_later(self, call: Callable[[], object]) -> None:
        """Queue a call to a listener, for when this microsecond's work is done."""
        self._calls.append(call)

    def call_listeners(self) -> None:
        """Make the queued calls, in order, unless a process or a listener is running."""
        if self._calls and not self._calling and self.env.active_process is None:
            self._calling = True
            try:
                while self._calls:
                    self._calls.popleft()()
            finally:
                self._calling = False
