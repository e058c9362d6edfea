"""A simulated visitor, who works a kiosk through real input events on a simulated clock, and the visits it plays."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pygame
from numpy.random import RandomState
from pygame.event import Event

from markone.kiosk.activities.categories import CROSS, FISH, HOUSE, RING, sketch
from markone.kiosk.activities.exercise import CARDS
from markone.kiosk.activities.stimuli import Drawing
from markone.kiosk.checks.staged_camera import StagedCamera
from markone.kiosk.kiosk import LONGEST_FRAME_SECONDS, SETTLING_SECONDS, STAFF_HOLD_SECONDS, Kiosk
from markone.kiosk.screens.drawing import DrawingScreen
from markone.kiosk.screens.hands_on import HandsOn
from markone.kiosk.screens.line import TryALine
from markone.kiosk.screens.teaching import Collect
from markone.kiosk.view.machine_view import HOLD_SECONDS
from markone.ui.shapes import Point

_PRACTICE_SECONDS = 20
_LONGEST_READING_SECONDS = 600
"""The idle time does not run while a page is read aloud."""
_TEST_CARDS, _LEAST_RIGHT = 12, 10
"""Guessing gets this many right once in 50 tries."""
_NEAT = 0.3
_POINTER_EVENTS = (
    pygame.FINGERDOWN, pygame.FINGERDOWN, pygame.FINGERMOTION, pygame.FINGERUP,
    pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP,
)  # fmt: skip


class SoakError(RuntimeError):
    """The exhibit misbehaved without crashing. The message starts with the kind of fault."""


class StuckError(RuntimeError):
    """The kiosk did not get where it should have, in the time allowed."""


class Visitor:
    """Works `kiosk` in frames of `frame_seconds`, and calls `after_frame` after each."""

    def __init__(
        self,
        kiosk: Kiosk,
        rng: RandomState,
        frame_seconds: float = 0.25,
        after_frame: Callable[[], object] = lambda: None,
    ) -> None:
        self.kiosk, self.rng, self.frame_seconds, self.after_frame = kiosk, rng, frame_seconds, after_frame
        self.seconds = 0.0
        """All the time that has been spent."""

    def send(self, event: Event) -> None:
        """Give the kiosk an input event."""
        self.kiosk.handle(event)

    def run_frame(self, seconds: float) -> None:
        """Let one frame pass for the kiosk."""
        self.kiosk.update(seconds)

    def wait(self, seconds: float) -> None:
        """Run frames for at least this long."""
        for _ in range(int(np.ceil(seconds / self.frame_seconds - 1e-9))):
            self.seconds += self.frame_seconds
            self.run_frame(self.frame_seconds)
            self.after_frame()

    def wait_for(self, done: Callable[[], object], most_seconds: float = 30) -> None:
        """Run frames until `done()` is true. Raises StuckError after `most_seconds`."""
        deadline = self.seconds + most_seconds
        while not done():
            if self.seconds > deadline:
                raise StuckError(f"still on {self.kiosk.screen_name!r} after {most_seconds} s")
            self.wait(self.frame_seconds)

    def finger(self, kind: int, point: Point, finger: int = 0) -> None:
        """`kind` is a pygame finger event, and `point` is in the window's pixels."""
        width, height = self.kiosk.page.viewport.size
        self.send(Event(kind, touch_id=1, finger_id=finger, x=point[0] / width, y=point[1] / height))

    def offered(self, name: str) -> bool:
        """Whether the target of this name can be pressed."""
        return name in self.kiosk.page.targets

    def tap_at(self, point: Point) -> None:
        """Touch a point, in the window's pixels, and wait until the kiosk takes the next touch."""
        self.finger(pygame.FINGERDOWN, point)
        self.finger(pygame.FINGERUP, point)
        self.wait(SETTLING_SECONDS + 0.01)

    def tap(self, *names: str) -> None:
        """Press these targets in turn, waiting for each to be offered."""
        for name in names:
            self.wait_for(partial(self.kiosk.takes_touch, name))
            self.tap_at(self.kiosk.targets()[name].center)

    def wake(self) -> None:
        """Touch the invitation, or if there is none the screen somewhere near its middle."""
        width, height = self.kiosk.page.viewport.size
        somewhere = width * self.rng.uniform(0.2, 0.8), height * self.rng.uniform(0.2, 0.8)
        self.tap_at(self.kiosk.targets()["wake"].center if self.offered("wake") else somewhere)

    def to_menu(self) -> None:
        """Go to the menu from any screen of a visit, or from the invitation."""
        if self.kiosk.screen_name == "attract":
            self.wake()
        if self.kiosk.screen_name != "menu":
            self.tap("menu")

    def begin(self, *choices: str) -> None:
        """Start a new lesson from the menu by pressing `choices`, and agree to wipe any earlier one."""
        self.to_menu()
        self.tap("teach", *choices)
        if self.offered("wipe"):
            self.tap("wipe")

    def hold_corner(self) -> None:
        """Hold the corner that asks for the staff PIN."""
        self.finger(pygame.FINGERDOWN, (5, 5))
        self.wait(STAFF_HOLD_SECONDS + 0.1)
        self.finger(pygame.FINGERUP, (5, 5))

    def key(self, action: str) -> None:
        """Press and release a key that has this action."""
        code = next(code for code, meaning in self.kiosk.visit.exhibit.keys.actions.items() if meaning == action)
        self.send(Event(pygame.KEYDOWN, key=code))
        self.send(Event(pygame.KEYUP, key=code))
        self.wait(SETTLING_SECONDS + 0.01)

    @property
    def pad(self) -> pygame.Rect:
        """The pad on show, or whatever else a finger is moved over, in the window's pixels."""
        viewport, screen = self.kiosk.page.viewport, self.kiosk.screen
        assert isinstance(screen, DrawingScreen | HandsOn | TryALine)
        return viewport.rect(*(screen.pad if isinstance(screen, DrawingScreen) else screen.place))

    def draw(self, drawing: Drawing) -> None:
        """Draw on the pad with one finger."""
        pad, (width, height) = self.pad, self.kiosk.viewport.size
        for stroke in drawing.strokes:
            points = (np.array(stroke).clip(0.01, 0.99) * pad.size + pad.topleft).tolist()
            kinds = [pygame.FINGERDOWN, *[pygame.FINGERMOTION] * (len(points) - 1), pygame.FINGERUP]
            for kind, (x, y) in zip(kinds, [*points, points[-1]], strict=True):
                self.send(Event(kind, touch_id=1, finger_id=0, x=x / width, y=y / height))

    def wind(self, degrees: float) -> None:
        """Move a finger clockwise round the middle of the pad."""
        angles = np.radians(np.linspace(0, degrees, 24))
        self.draw(Drawing((tuple(zip(0.5 + 0.35 * np.sin(angles), 0.5 - 0.35 * np.cos(angles), strict=True)),)))
        self.wait(HOLD_SECONDS + 0.1)

    def rub(self, share: float) -> None:
        """Rub a finger over this share of the pad, from its left."""
        across = np.arange(0, share, 0.03).tolist()
        self.draw(Drawing((tuple((x, y) for x in across for y in (0.0, 1.0)),)))
        self.wait(HOLD_SECONDS + 0.1)

    def x_or_o(self, name: int, sloppiness: float = 1.0) -> Drawing:
        """An X (0) or an O (1), of any size and anywhere on the pad."""
        return sketch((CROSS, RING)[name], self.rng, sloppiness, self.rng.uniform(0.04, 0.42), roams=True)

    def give(self, drawing: Drawing, name: int) -> None:
        """Draw a card and name it."""
        self.wait_for(partial(self.offered, "ready_made"))
        self.draw(drawing)
        self.tap(f"name.{name}")

    def teach(self, card: Callable[[int], tuple[Drawing, int]] | None = None, skips: bool = False) -> None:
        """Give the six cards, by default X and O in turn, and wait for the verdict or skip to it."""
        for number in range(CARDS):
            self.give(*(card(number) if card else (self.x_or_o(number % 2), number % 2)))
        if skips:
            self.tap("skip")
        self.wait_for(lambda: self.kiosk.screen_name == "verdict")


def check_learning(visitor: Visitor) -> None:
    """Teach neat Xs and Os, read the answers to new ones off the screen, and then read the alphabet's score.

    Raises SoakError if the motors turn wrongly or the answers are wrong.
    """
    rng = RandomState(0)
    cards = [sketch((CROSS, RING)[number % 2], rng, _NEAT) for number in range(CARDS + _TEST_CARDS)]
    visitor.frame_seconds = 0.5
    visitor.begin("x_and_o")
    for number in range(CARDS):
        _teach_and_check_motors(visitor, cards[number], number % 2)
    visitor.tap("test")
    right = 0
    for number, card in enumerate(cards[CARDS:]):
        visitor.draw(card)
        visitor.wait(2)
        right += _says(visitor, "test.says", thing="XO"[number % 2])
        visitor.tap("rub_out")
    if right < _LEAST_RIGHT:
        raise SoakError(
            f"wrong answers: after being taught X and O, it named {right} of {_TEST_CARDS} neat cards right"
        )
    visitor.tap("start_over", "break")
    if not any(_says(visitor, "parts.score", right=right, total=26) for right in range(14, 27)):
        raise SoakError("wrong answers: after learning the alphabet, it names at most half of the letters right")
    visitor.tap("start_over")


def _teach_and_check_motors(visitor: Visitor, card: Drawing, name: int) -> None:
    """A correction turns the knobs of the active A-units down for the first name, and up for the second."""
    screen = visitor.kiosk.screen
    assert isinstance(screen, Collect)
    machine = screen.exercise.machine
    before_volts = machine.values
    visitor.give(card, name)
    visitor.wait(1.5)
    onward_volts = (machine.values - before_volts)[machine.active] * (1 if name else -1)
    half_step_volts = machine.spec.potentiometer.step_volts / 2
    if (onward_volts < -half_step_volts).any():
        raise SoakError("reversed motors: a correction turned knobs away from the right answer")
    if screen.outcome != "right" and not (onward_volts > 0).any():
        raise SoakError("dead motors: a correction turned no knob")


def _says(visitor: Visitor, key: str, **values: object) -> bool:
    page = visitor.kiosk.page
    return any(lettering.text == page.say(key, **values) for _, lettering in page.words)


def play_visit(visitor: Visitor, number: int) -> None:
    """Play the visit whose turn it is, and leave. Raises StuckError unless the exhibit is then reset."""
    activity = ROUND[number % len(ROUND)]
    kiosk, exhibit = visitor.kiosk, visitor.kiosk.visit.exhibit
    visitor.to_menu()
    kiosk.speak(exhibit.languages[visitor.rng.randint(len(exhibit.languages))])
    visitor.frame_seconds = LONGEST_FRAME_SECONDS
    activity(visitor)
    visitor.wait(0.5)  # Events that are still queued could wake the exhibit again.
    if activity is _mash or visitor.rng.rand() < 0.15:
        visitor.wait_for(lambda: not kiosk.visit.speaking, _LONGEST_READING_SECONDS)
        visitor.wait_for(
            lambda: kiosk.screen_name == "attract",
            exhibit.idle.seconds + exhibit.idle.warning_seconds + _PRACTICE_SECONDS,
        )
        visitor.wait(2)
    else:
        visitor.tap("next_person" if visitor.offered("next_person") else "start_over")
    visit = kiosk.visit
    is_reset = (
        visit.exercise is None and visit.lesson is None and not visit.counted and visit.language is exhibit.languages[0]
    )
    if kiosk.screen_name not in ("attract", "menu") or not is_reset or kiosk.wants_exit:
        raise StuckError(f"the screen {kiosk.screen_name!r} was not reset for the next visitor")


def _teach(visitor: Visitor) -> None:
    visitor.tap("teach", "x_and_o")
    visitor.teach()
    visitor.tap("test")
    visitor.give(visitor.x_or_o(1), 1)
    visitor.tap("menu", "teach", "doodles", "keep")
    _tinker(visitor)


def _hold_up(visitor: Visitor) -> None:
    """Show cards to the camera, unplug it with one in view, draw meanwhile, and plug it in again."""
    kiosk = visitor.kiosk
    camera = kiosk.visit.context.camera
    if not isinstance(camera, StagedCamera):
        return
    visitor.tap("teach", "x_and_o")
    for name in (0, 1):
        camera.hold(visitor.x_or_o(name))
        visitor.wait_for(partial(visitor.offered, "rub_out"))
        visitor.tap(f"name.{name}")
    camera.hold(visitor.x_or_o(0))
    visitor.wait_for(partial(visitor.offered, "rub_out"))
    camera.connected = False
    visitor.give(visitor.x_or_o(0), 0)
    camera.connected = True
    visitor.wait_for(partial(visitor.offered, "rub_out"))
    camera.hold(None)


def _tinker(visitor: Visitor) -> None:
    rng = visitor.rng
    visitor.tap("hands")
    for following in ("motor", "swipe"):
        visitor.wind(rng.uniform(-400, 400))
        visitor.tap(following)
    for following in ("cover", "finish"):
        visitor.rub(rng.uniform(0.1, 1))
        visitor.tap(following)


def _doodle(visitor: Visitor) -> None:
    """A child's cards: any doodle of any size, under any name."""
    rng = visitor.rng
    visitor.tap("teach", "doodles")
    visitor.teach(
        lambda _: (
            sketch((HOUSE, FISH)[rng.randint(2)], rng, 2, rng.uniform(0.05, 0.4), True),
            rng.randint(2),
        ),
        skips=True,
    )
    visitor.tap("hands", "motor", "card", "menu", "inside", *["next"] * 5, "finish")


def _look(visitor: Visitor) -> None:
    visitor.tap("inside", "whole")
    width, height = visitor.kiosk.page.viewport.size
    visitor.tap_at((width * visitor.rng.uniform(0.1, 0.9), height * 0.45))
    visitor.tap("part", "onward")
    visitor.tap("next", "rack", f"knob.{visitor.rng.randint(8)}", "more", "card", "back", "next")


def _break(visitor: Visitor) -> None:
    visitor.tap("break", *visitor.rng.choice(["pull", "scramble"], 4))
    visitor.tap("relearn" if visitor.offered("relearn") else "pull")
    visitor.wait(2)
    visitor.tap("finish")


def _read(visitor: Visitor) -> None:
    if chapters := visitor.kiosk.visit.exhibit.chapters:
        visitor.tap("story", "story.sources", "chapters", chapters[visitor.rng.randint(len(chapters))])
        visitor.wait(4)
        if visitor.offered("line"):
            visitor.tap("line")
            visitor.draw(sketch(CROSS, visitor.rng))
            visitor.tap("turn", "puzzle", "back")
        visitor.tap("next" if visitor.offered("next") else "finish")


def _mash(visitor: Visitor) -> None:
    """Fingers, buttons and keys at random, some of them never let go."""
    kiosk, rng = visitor.kiosk, visitor.rng
    codes = [*kiosk.visit.exhibit.keys.actions, pygame.K_q, pygame.K_F4, pygame.K_LALT]
    width, height = kiosk.page.viewport.size
    for _ in range(60):
        x, y = rng.uniform(-0.05, 1.05, 2)
        if (kind := rng.rand()) < 0.25:
            visitor.send(Event(pygame.KEYDOWN, key=(code := codes[rng.randint(len(codes))])))
            if rng.rand() < 0.9:
                visitor.send(Event(pygame.KEYUP, key=code))
        elif kind < 0.5 and (names := [name for name in kiosk.page.targets if name not in ("start_over", "menu")]):
            visitor.tap_at(kiosk.targets()[names[rng.randint(len(names))]].center)
        else:
            pointer = {"touch_id": 1, "finger_id": rng.randint(10), "x": x, "y": y, "button": rng.randint(1, 4)}
            visitor.send(Event(rng.choice(_POINTER_EVENTS), pointer, pos=(x * width, y * height)))
        if rng.rand() < 0.2:
            visitor.wait(0.5)
    visitor.wait(0.5)  # The last events may still be in the queue.


ROUND = _teach, _mash, _read, _look, _mash, _doodle, _break, _read, _hold_up
