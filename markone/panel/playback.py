"""Paces a session's clock for the panel, and keeps the strip chart's history.

The wall clock decides only how far the machine's clock has run, never what happens on it.
"""

import math
import time
from collections import deque
from dataclasses import dataclass

import numpy as np

from markone.core.arrays import Floats, Ints
from markone.machine.events import Event, Snapshot
from markone.machine.operator import Reading
from markone.session.session import Session
from markone.spec.units import US_PER_SECOND, microseconds

SPEEDS = {"1/10": 0.1, "1/3": 1 / 3, "1": 1.0, "auto": None, "10": 10.0, "100": 100.0, "max": math.inf}
"""Machine seconds per real second. `auto` hurries the change of cards and lingers on a turn."""

LONGEST_FRAME_SECONDS = 0.1
"""A stall counts as no longer than this, so the machine does not leap ahead after one."""

_AUTO_FETCH_SECONDS, _AUTO_WATCH_SECONDS, _AUTO_STEP_SECONDS, _AUTO_ZERO_SECONDS = 0.5, 0.7, 1.1, 3.0
_CHARTED_CARDS = 1500
_CAVEATS = {
    "ibm-704": "Reconstructed from the IBM 704, not the Mark I",
    "paper": "From the 1958 paper, not from the Mark I",
    "textbook": "From the textbooks, not from the Mark I",
    "ours": "Not a historical experiment",
}
"""By a scenario's origin: what must be said of it beside the Mark I's nameplate."""


@dataclass(frozen=True)
class TurnStart:
    """The knobs' values when the motors last started, and the direction of each motor."""

    values_volts: Floats
    drive: Ints


class Playback:
    """Runs, pauses, steps and seeks a session. `length` is a scenario's number of lessons, and otherwise None.

    `unsaved` says that there is teaching which no command would repeat, and `wrong` marks the latest cards' errors.
    """

    real = False
    """Whether a real machine is on show, whose knobs, clock and past the panel cannot set."""

    def __init__(self, session: Session) -> None:
        self.title, self.caveat, self.length = session.title, _CAVEATS.get(session.origin, ""), session.length
        self.speed, self.paused = "auto", True
        self._until: int | None = None
        self._seeking = False
        self._attach(session)

    def _attach(self, session: Session) -> None:
        self.session = session
        self.machine, self.operator = machine, operator = session.machine, session.operator
        self.cards, self.right_in_a_row = machine.lessons, 0
        self.wrong: deque[bool] = deque(maxlen=_CHARTED_CARDS)
        self.reading: Reading | None = None
        """How the card on show was judged, if it has been."""
        self.motors = 0
        """How many motors that judgement started."""
        self.start: TurnStart | None = None
        self.card = operator.progress.card if operator else None
        """The card of the deck on show, if there is one."""
        self.changed_by_hand = self.unsaved = False
        self.subscription = machine.listen(self._on_event, ("show", "show_light", "motor_on", "set_values"))
        if operator:
            operator.listeners.append(self._on_reading)

    def snapshot(self) -> Snapshot:
        """The lamps and meters to show."""
        return self.machine.snapshot()

    @property
    def failure(self) -> str:
        """Why the machine can no longer be worked, or an empty text."""
        return ""

    @property
    def working(self) -> bool:
        """Whether the operator is at the controls."""
        return self.session.working

    @property
    def moving(self) -> bool:
        """Whether the clock runs. It stops while there is nothing to wait for."""
        return not self.paused and (self.working or self.machine.quiet_us > self.machine.time_us)

    @property
    def stepping(self) -> bool:
        """Whether it is running only as far as a given card."""
        return self.moving and self._until is not None

    @property
    def fast_forwarding(self) -> bool:
        """Whether the cards go by too fast to look at."""
        return self.moving and (self._seeking or (SPEEDS[self.speed] or 1) > 10)

    @property
    def lessons(self) -> int:
        """Cards that the operator has taught."""
        return self.session.lessons

    @property
    def finished(self) -> bool:
        """Whether a scenario has reached its end."""
        return self.length is not None and self.lessons >= self.length and not self.working

    @property
    def learned(self) -> bool:
        """Whether the last whole pass through the deck, and all since, had no error."""
        cards = len(self.operator.deck) if self.operator else math.inf
        return self.length is None and self.right_in_a_row >= cards + self.lessons % cards

    def run(self, cards: int | None = None) -> None:
        """Start the operator, and pause after this many more cards, if a number is given."""
        self.paused = self._seeking = False
        if self.operator and not self.finished:
            done = self.lessons - (self.operator.progress.phase == "correcting")
            self._until = None if cards is None else done + cards
            self.operator.start(None if self.length is None else self.length - self.lessons)

    def seek(self, lessons: int) -> None:
        """Run at top speed until this many lessons of a scenario are done, restarting it if need be."""
        assert self.operator is not None
        assert self.length is not None
        lessons = max(0, min(self.length, lessons))
        if lessons < self.lessons or self.changed_by_hand:
            self._attach(self.session.restarted())
        self.run()
        self._until, self._seeking = lessons, True
        self._pause_if_due()

    def take_over(self) -> None:
        """Stop the operator, and let the clock run for teaching by hand."""
        if self.operator:
            self.operator.stand_by()
        self.paused, self._until, self._seeking, self.changed_by_hand = False, None, False, True
        self.reading, self.right_in_a_row = None, 0

    def tick(self, seconds: float, budget_seconds: float = math.inf) -> None:
        """Let `seconds` of real time pass, but drop what cannot be computed within `budget_seconds`."""
        machine, deadline = self.machine, time.perf_counter() + budget_seconds
        seconds = min(seconds, LONGEST_FRAME_SECONDS)
        while self.moving:
            us_per_second, due_us = self._rate() * US_PER_SECOND, self._due_us()
            needed = (due_us - machine.time_us) / us_per_second
            if needed > seconds:
                machine.run_until(machine.time_us + round(seconds * us_per_second))
            else:
                machine.run_until(due_us)
            seconds -= needed
            self._pause_if_due()
            if seconds < 0 or time.perf_counter() > deadline:
                return

    def skip(self, machine_seconds: float) -> None:
        """Run the clock for exactly `machine_seconds`. An operator who was stored at rest is not started."""
        self.paused = False
        if self.working or not self.machine.showings:
            self.run()
        self.machine.advance(machine_seconds)

    def add_reading(self, reading: Reading) -> None:
        """Note how a card was judged, just after it was taught."""
        turn = self.machine.turn
        self.reading, self.motors = reading, int(np.count_nonzero(turn.drive)) if turn else 0
        self.cards += 1
        self.wrong.append(not reading.right)

    def _on_reading(self, reading: Reading) -> None:
        self.add_reading(reading)
        self.right_in_a_row = self.right_in_a_row + 1 if reading.right else 0

    def _on_event(self, event: Event) -> None:
        if event.kind in ("show", "show_light"):
            self.reading = None
            self.card = self.operator.progress.card if self.operator and self.working else None
        elif event.kind == "motor_on" and (turn := self.machine.turn):
            self.start = TurnStart(self.machine.values, np.sign(turn.drive[0]))
            self.unsaved |= self.session.source in ("folder", "machine") or not self.working
        elif event.kind == "set_values":
            self.start, self.unsaved, self.changed_by_hand, self.right_in_a_row = None, True, True, 0

    def _pause_if_due(self) -> None:
        correcting = self.operator is not None and self.operator.progress.phase == "correcting"
        if self._until is not None and self.lessons - correcting >= self._until:
            self.paused, self._until, self._seeking = self.working, None, False

    def _due_us(self) -> int:
        return self.operator.progress.due_us if self.operator and self.working else self.machine.quiet_us

    def _rate(self) -> float:
        if rate := math.inf if self._seeking else SPEEDS[self.speed]:
            return rate
        spec = self.machine.spec
        if turn := self.machine.turn:
            length_us = max(turn.end_us - turn.start_us, microseconds(spec.potentiometer.lag_seconds))
            return max(
                spec.potentiometer.slew_seconds / _AUTO_STEP_SECONDS, length_us / US_PER_SECOND / _AUTO_ZERO_SECONDS
            )
        if self.operator is None or not self.working:
            return 1.0
        if self.operator.progress.phase == "watching":
            return spec.operator.wait_seconds / _AUTO_WATCH_SECONDS
        return max(spec.operator.card_change_seconds, 0.001) / _AUTO_FETCH_SECONDS
