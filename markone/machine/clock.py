"""Machine time: a plain simpy environment that counts whole microseconds."""

from collections.abc import Callable
from enum import IntEnum

import simpy
from simpy.events import EventPriority


class Rank(IntEnum):
    """The order of things due in the same microsecond, so that it does not depend on when they were scheduled."""

    PART = 2
    FAULT = 3
    DECAY = 4
    OPERATOR = 5
    OBSERVER = 6


class Alarm(simpy.Event):
    """A timeout at an absolute time, with a rank."""

    def __init__(self, env: simpy.Environment, time_us: int, rank: Rank) -> None:
        super().__init__(env)
        self._ok, self._value = True, None
        env.schedule(self, EventPriority(rank), time_us - env.now)


class Clock:
    def __init__(self, now_us: int = 0) -> None:
        self.env = simpy.Environment(now_us)

    @property
    def now_us(self) -> int:
        return int(self.env.now)

    def alarm(self, time_us: int, rank: Rank) -> Alarm:
        return Alarm(self.env, time_us, rank)

    def call_at(self, time_us: int, rank: Rank, action: Callable[[], None]) -> None:
        self.alarm(time_us, rank).callbacks.append(lambda _: action())

    def run_until(self, time_us: int) -> None:
        """Unlike `Environment.run`, this accepts the present, and runs what is due at exactly `time_us`."""
        end = self.alarm(time_us, Rank.OBSERVER)
        while not end.processed:
            self.env.step()
