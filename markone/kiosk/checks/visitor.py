"""A simulated visitor, who works a kiosk through the events that real hands make. Time is only what is handed in."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pygame
from numpy.random import RandomState
from pygame.event import Event

from markone.kiosk.activities.lesson import CARDS
from markone.kiosk.activities.samples import Drawing
from markone.kiosk.activities.things import CROSS, RING, sketch
from markone.kiosk.kiosk import SETTLING_SECONDS, STAFF_HOLD_SECONDS, Kiosk
from markone.kiosk.screens.bench import PAD
from markone.ui.shapes import Point


class SoakError(RuntimeError):
    """The exhibit misbehaved without crashing. The message starts with the kind of fault."""


class StuckError(RuntimeError):
    """The kiosk did not get where it should have, in the time allowed."""


class Visitor:
    def __init__(
        self,
        kiosk: Kiosk,
        chance: RandomState,
        frame_seconds: float = 0.25,
        after_frame: Callable[[], object] = lambda: None,
    ) -> None:
        self.kiosk, self.chance, self.frame_seconds, self.after_frame = kiosk, chance, frame_seconds, after_frame
        self.seconds = 0.0
        """All the time that has been spent."""

    def send(self, event: Event) -> None:
        self.kiosk.handle(event)

    def run_frame(self, seconds: float) -> None:
        self.kiosk.update(seconds)

    def wait(self, seconds: float) -> None:
        for _ in range(int(np.ceil(seconds / self.frame_seconds - 1e-9))):
            self.seconds += self.frame_seconds
            self.run_frame(self.frame_seconds)
            self.after_frame()

    def wait_for(self, done: Callable[[], object], most_seconds: float = 30) -> None:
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
        return name in self.kiosk.page.targets

    def tap_at(self, point: Point) -> None:
        self.finger(pygame.FINGERDOWN, point)
        self.finger(pygame.FINGERUP, point)
        self.wait(SETTLING_SECONDS + 0.01)

    def tap(self, *names: str) -> None:
        """Press these targets in turn, waiting for each to be offered."""
        for name in names:
            self.wait_for(partial(self.offered, name))
            self.tap_at(self.kiosk.targets()[name].center)

    def wake(self) -> None:
        width, height = self.kiosk.page.viewport.size
        self.tap_at((width * self.chance.uniform(0.2, 0.8), height * self.chance.uniform(0.2, 0.8)))

    def hold_corner(self) -> None:
        self.finger(pygame.FINGERDOWN, (5, 5))
        self.wait(STAFF_HOLD_SECONDS + 0.1)
        self.finger(pygame.FINGERUP, (5, 5))

    def key(self, action: str) -> None:
        code = next(code for code, meaning in self.kiosk.visit.exhibit.keys.actions.items() if meaning == action)
        self.send(Event(pygame.KEYDOWN, key=code))
        self.send(Event(pygame.KEYUP, key=code))
        self.wait(SETTLING_SECONDS + 0.01)

    def draw(self, drawing: Drawing) -> None:
        viewport = self.kiosk.viewport
        pad, (width, height) = viewport.rect(*PAD), viewport.size
        for stroke in drawing.strokes:
            points = (np.array(stroke).clip(0.01, 0.99) * pad.size + pad.topleft).tolist()
            kinds = [pygame.FINGERDOWN, *[pygame.FINGERMOTION] * (len(points) - 1), pygame.FINGERUP]
            for kind, (x, y) in zip(kinds, [*points, points[-1]], strict=True):
                self.send(Event(kind, touch_id=1, finger_id=0, x=x / width, y=y / height))

    def x_or_o(self, name: int, sloppiness: float = 1.0) -> Drawing:
        """Of any size, and anywhere on the pad."""
        return sketch((CROSS, RING)[name], self.chance, sloppiness, self.chance.uniform(0.04, 0.42), roams=True)

    def give(self, drawing: Drawing, name: int) -> None:
        """Draw a card and name it."""
        self.wait_for(partial(self.offered, "ready_made"))
        self.draw(drawing)
        self.tap(f"name.{name}")

    def teach(self, card: Callable[[int], tuple[Drawing, int]] | None = None) -> None:
        """Give the six cards, by default X and O in turn, and wait for the verdict."""
        for number in range(CARDS):
            self.give(*(card(number) if card else (self.x_or_o(number % 2), number % 2)))
        self.wait_for(lambda: self.kiosk.screen_name == "verdict")
