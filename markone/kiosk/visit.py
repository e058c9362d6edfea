"""One person's time at the exhibit. A reset discards all of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from numpy.random import RandomState

from markone.cards.live.sighting import Camera
from markone.core.arrays import Floats
from markone.kiosk.activities.damage import learn_alphabet
from markone.kiosk.activities.exercise import Exercise, pretaught_exercise
from markone.kiosk.config.exhibit import Exhibit
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.view.instruments import InstrumentPool
from markone.kiosk.view.layout import Access
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.machine.machine import Machine
from markone.ui.input import Finger
from markone.ui.shapes import Point


class Screen:
    """What is on show. Points are in the design, and only touches that miss every target arrive here."""

    name = ""
    view: MachineView | None = None
    """The machine that is seen and heard."""
    pauses_idle_timer = False
    """Whether the visitor can only wait for it to end, so that its time does not count as idle."""
    allows_fast_presses = False
    """Whether its targets may be pressed in quick succession."""

    def __init__(self, visit: "Visit") -> None:
        self.visit = visit

    def update(self, seconds: float) -> None:
        """Let time pass."""

    def compose(self, page: KioskPage) -> None:
        """Add everything that the screen shows to `page`."""
        raise NotImplementedError

    def press(self, finger: Finger, point: Point) -> None:
        """A finger comes down."""

    def drag(self, finger: Finger, point: Point) -> None:
        """A finger moves."""

    def lift(self, finger: Finger) -> None:
        """A finger lifts."""


@dataclass(frozen=True)
class KioskContext:
    """The parts of the kiosk that every visit shares."""

    exhibit: Exhibit
    counts: DailyCounts
    instruments: InstrumentPool
    rng: RandomState
    start_over: Callable[[], None]
    """Ends the visit, and invites the next person."""
    choose_things: Callable[[], None]
    """Opens the choice of what to teach."""
    camera: Camera | None = None

    @cached_property
    def alphabet_volts(self) -> Floats:
        """Learned once, for every visitor to break."""
        return learn_alphabet(self.exhibit.spec, self.exhibit.seed)


class Visit:
    """One visitor's state: the language, the screen, their own machine and what has been counted."""

    screen: Screen

    def __init__(self, context: KioskContext) -> None:
        self.context, self.exhibit = context, context.exhibit
        self.language = context.exhibit.languages[0]
        self.access = Access()
        self.aside: Screen | None = None
        """A screen that stands in front of `screen` for a moment, while that one waits."""
        self.exercise: Exercise | None = None
        """The visitor's own machine, once it is taught."""
        self.lesson: Exercise | None = None
        """The same from its first card on, while it is still being taught."""
        self.pressed_at: Point | None = None
        """Where the last target was pressed, in the window's pixels; None if by a key."""
        self.press_seconds: tuple[float, float] | None = None
        """The kiosk's time at the visitor's first press, and at their last."""
        self.speaking = False
        """Whether speech is thought to be going on. A screen that ends by itself should wait for it."""
        self.counted: set[str] = set()
        self._view: MachineView | None = None

    @property
    def title(self) -> str:
        """The exhibit's title in the visit's language."""
        return self.exhibit.titles.get(self.language.code) or self.language.text("title")

    def taught_exercise(self) -> Exercise:
        """The visitor's own machine, or if they have taught none, a new one that knows X and O."""
        return self.exercise or pretaught_exercise(self.exhibit.spec, self.exhibit.seed, self.context.rng)

    def go(self, screen: Screen) -> None:
        """Show this screen, and close any that stands in front."""
        self.screen, self.aside = screen, None

    def count(self, activity: str) -> None:
        """Count the visit, and this activity in it, once each."""
        for name in ("visits", activity):
            if name not in self.counted:
                self.counted.add(name)
                self.context.counts.count(name)

    def count_end(self) -> None:
        """Count the time from first press to last, the language and the last screen, if the visit was counted."""
        if self.counted and self.press_seconds:
            counts, (first, last) = self.context.counts, self.press_seconds
            counts.count("seconds", round(last - first))
            counts.count(f"language.{self.language.code}")
            counts.count(f"ended.{self.screen.name}")

    def view_of(self, machine: Machine, dials: list[int] | None = None) -> MachineView:
        """The visit's `MachineView` of this machine. That of any other machine is closed."""
        if self._view is None or self._view.machine is not machine:
            if self._view:
                self._view.close()
            self._view = MachineView(machine, dials)
        return self._view
