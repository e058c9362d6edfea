"""The two-input view: a whole panel on which to place points and watch them learned."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import get_args

import pygame
from pygame import Rect, Surface

from markone.theory.textbook import Convention
from markone.ui.two_input.front import Button, Front
from markone.ui.two_input.lesson import HIGH, LOW, Lesson
from markone.ui.two_input.presets import Place

FAST = 2.5
"""Any faster, and the dials' rims would flash more than twice a second."""
_MOST_SECONDS = 0.1
_PICK_WITHIN = 0.06
_NUDGE = 0.1
_ARROWS = {pygame.K_LEFT: (-1, 0), pygame.K_RIGHT: (1, 0), pygame.K_UP: (0, 1), pygame.K_DOWN: (0, -1)}


@dataclass(frozen=True)
class _Control:
    button: Button
    keys: tuple[int, ...]
    act: Callable[[], None]


class TwoInputView:
    """Give it every event, the time that passes and a surface of `size`. `wants_back` is for its owner to clear."""

    def __init__(self, size: tuple[int, int], preset: str = "clouds") -> None:
        self.lesson = Lesson(preset)
        self.wants_back = False
        self._fast = False
        self._pen_positive = True
        self._cursor: Place | None = None
        self._controls = self._make_controls()
        self.resize(size)

    def resize(self, size: tuple[int, int]) -> None:
        self.front = Front(size, [control.button for control in self._controls])
        self.repaint()

    def repaint(self) -> None:
        """Make the next `draw` cover the whole surface."""
        self._shown: tuple[object, ...] | None = None

    def update(self, seconds: float) -> None:
        self.lesson.advance(min(seconds, _MOST_SECONDS) * (FAST if self._fast else 1))

    def draw(self, surface: Surface) -> list[Rect]:
        """Returns what was redrawn: nothing, if nothing has changed."""
        shown = self.lesson.version, self._cursor, *(control.button.lit() for control in self._controls)
        if shown == self._shown:
            return []
        whole, self._shown = self._shown is None, shown
        return self.front.draw(surface, self.lesson, self._cursor, whole=whole)

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.MOUSEBUTTONDOWN and event.button in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
            self._click(event.pos, other=event.button == pygame.BUTTON_RIGHT)
        elif event.type == pygame.KEYDOWN:
            self._press(event.key)

    def _click(self, point: tuple[int, int], *, other: bool) -> None:
        self._cursor = None
        if place := self.front.scope.place_at(point):
            self._mark(place, self._pen_positive != other)
        for control in self._controls:
            if self.front.keys[control.button.name].collidepoint(point):
                control.act()

    def _press(self, key: int) -> None:
        if key in _ARROWS:
            start = self._cursor or ((LOW + HIGH) / 2,) * 2
            x, y = (
                min(max(at + way * _NUDGE, LOW + _NUDGE), HIGH - _NUDGE)
                for at, way in zip(start, _ARROWS[key], strict=True)
            )
            self._cursor = x, y
        elif key in (pygame.K_RETURN, pygame.K_KP_ENTER) and self._cursor:
            self._mark(self._cursor, self._pen_positive)
        for control in self._controls:
            if key in control.keys:
                control.act()

    def _mark(self, place: Place, positive: bool) -> None:
        """Take away the point that is there, or put one."""
        if (index := self.lesson.nearest(place, _PICK_WITHIN)) is None:
            self.lesson.add(place, positive)
        else:
            self.lesson.remove(index)

    def _make_controls(self) -> list[_Control]:
        lesson = self.lesson

        def run() -> None:
            lesson.running = not lesson.running

        def step() -> None:
            lesson.running = False
            lesson.step()

        def hurry() -> None:
            self._fast = not self._fast

        def take_pen(positive: bool) -> None:
            self._pen_positive = positive

        def next_rule() -> None:
            conventions = get_args(Convention)
            lesson.set_convention(conventions[conventions.index(lesson.convention) - 1])

        def back() -> None:
            self.wants_back = True

        def is_loaded(preset: str) -> bool:
            return lesson.preset == preset

        plus, minus = (pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS), (pygame.K_MINUS, pygame.K_KP_MINUS)
        return [
            *(
                _Control(
                    Button(name.upper(), str(number), partial(is_loaded, name)),
                    (pygame.K_0 + number,),
                    partial(lesson.load, name),
                )
                for number, name in enumerate(("clouds", "and", "or", "xor", "empty"), start=1)
            ),
            _Control(Button("+", "+", lambda: self._pen_positive), plus, partial(take_pen, True)),
            _Control(Button("-", "\u2212", lambda: not self._pen_positive), minus, partial(take_pen, False)),
            _Control(Button("RUN", "space", lambda: lesson.running), (pygame.K_SPACE,), run),
            _Control(Button("STEP", "S"), (pygame.K_s,), step),
            _Control(Button("FAST", "F", lambda: self._fast), (pygame.K_f,), hurry),
            _Control(Button("SKIP", "K"), (pygame.K_k,), lesson.skip),
            _Control(Button("ZERO", "Z"), (pygame.K_z,), lesson.restart),
            _Control(Button("RULE", "R"), (pygame.K_r,), next_rule),
            _Control(Button("MARK I", "Esc"), (pygame.K_ESCAPE,), back),
        ]
