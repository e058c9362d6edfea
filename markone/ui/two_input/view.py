"""The two-input view: a whole panel on which to place points and watch them being learned."""

from functools import partial
from typing import get_args

import pygame
from pygame import Rect, Surface

from markone.theory.textbook import Convention
from markone.ui.app import App
from markone.ui.input import ARROWS, MINUS_KEYS, PLUS_KEYS, KeyPress, Touch
from markone.ui.instruments.chart import Chart
from markone.ui.materials import enamel, engrave, keycap, plate, recess
from markone.ui.page import Action, Button, Page
from markone.ui.palette import FADED, FRAME, GLOW, GREEN, INK, IVORY, RED, ROOM, SLATE, Colour
from markone.ui.shapes import Size, box, square, stamp
from markone.ui.sprites import LAMP_REACH, lamp
from markone.ui.text import Style, fit, write
from markone.ui.two_input import commentary
from markone.ui.two_input.instrument import WeightDials
from markone.ui.two_input.scope import Scope, marker
from markone.ui.two_input.walkthrough import HIGH, LOW, MAX_POINTS, PRESETS, Place, Walkthrough, knobs
from markone.ui.viewport import Box, Viewport

FAST = 2.5
"""Any faster, and the dials' rims would flash more than twice a second."""
_LONGEST_FRAME_SECONDS = 0.1
_PICK_WITHIN = 0.06
_CURSOR_STEP = 0.1
_TRACKING = 0.08
_KNOB_NAMES = "WEIGHT W1", "WEIGHT W2", "BIAS B"
_COUNTER_NAMES = "PASS", "MISTAKES", "AT MOST", "MARGIN"
_HELP = "Click to place a point or take it away. The right button places the other kind. Arrows and Enter work too."

ButtonGroups = dict[str, list[Button]]


class TwoInputView(App):
    """The textbook perceptron in a window of `size` pixels. Its MARK I button sets `wants_exit`."""

    def __init__(self, size: Size, preset: str = "clouds") -> None:
        super().__init__()
        self.walkthrough = Walkthrough(preset)
        self._fast = False
        self._pen_positive = True
        self._cursor: Place | None = None
        self.resize(size)

    def resize(self, size: Size) -> None:
        super().resize(size)
        self.layout = _Layout(self.viewport, self._buttons())

    def update(self, seconds: float) -> None:
        super().update(seconds)
        version = self.walkthrough.version
        self.walkthrough.advance(min(seconds, _LONGEST_FRAME_SECONDS) * (FAST if self._fast else 1))
        if self.walkthrough.version != version:
            self.invalidate()

    def compose(self) -> Page:
        return self.layout.compose(self.walkthrough, self._cursor, self._buttons())

    def on_touch(self, touch: Touch) -> None:
        if touch.phase != "down":
            return
        self._cursor = None
        if place := self.layout.scope.place_at(touch.point):
            self._toggle_point(place, self._pen_positive != touch.secondary)
        elif name := self.page.target_at(touch.point):
            self.page.targets[name].action()

    def on_key(self, press: KeyPress) -> None:
        if press.key in ARROWS:
            (x, y), (across, down) = self._cursor or ((LOW + HIGH) / 2,) * 2, ARROWS[press.key]
            self._cursor = _on_screen(x + across * _CURSOR_STEP), _on_screen(y - down * _CURSOR_STEP)
        elif press.key in (pygame.K_RETURN, pygame.K_KP_ENTER) and self._cursor:
            self._toggle_point(self._cursor, self._pen_positive)
        elif action := self.page.shortcuts.get(press.key):
            action()

    def _buttons(self) -> ButtonGroups:
        walkthrough = self.walkthrough

        def button(name: str, hint: str, keys: tuple[int, ...], action: Action, lit: bool = False) -> Button:
            return Button(name, name, action, lit=lit, hint=hint, keys=keys)

        running, fast, positive = walkthrough.running, self._fast, self._pen_positive
        return {
            "POINTS": [
                button(name.upper(), digit, (ord(digit),), partial(walkthrough.load, name), walkthrough.preset == name)
                for digit, name in zip("12345", PRESETS, strict=True)
            ],
            "PEN": [
                button("+", "+", PLUS_KEYS, partial(self._take_pen, True), positive),
                button("-", "\u2212", MINUS_KEYS, partial(self._take_pen, False), not positive),
            ],
            "LEARNING": [
                button("RUN", "space", (pygame.K_SPACE,), self._toggle_running, running),
                button("STEP", "S", (pygame.K_s,), self._step),
                button("FAST", "F", (pygame.K_f,), self._toggle_fast, fast),
                button("SKIP", "K", (pygame.K_k,), walkthrough.skip),
                button("ZERO", "Z", (pygame.K_z,), walkthrough.restart),
                button("RULE", "R", (pygame.K_r,), self._next_rule),
            ],
            "BACK TO": [button("MARK I", "Esc", (pygame.K_ESCAPE, pygame.K_t), self._leave)],
        }

    def _toggle_point(self, place: Place, positive: bool) -> None:
        if (index := self.walkthrough.nearest(place, _PICK_WITHIN)) is None:
            self.walkthrough.add(place, positive)
        else:
            self.walkthrough.remove(index)

    def _take_pen(self, positive: bool) -> None:
        self._pen_positive = positive

    def _toggle_running(self) -> None:
        self.walkthrough.running = not self.walkthrough.running

    def _toggle_fast(self) -> None:
        self._fast = not self._fast

    def _step(self) -> None:
        self.walkthrough.running = False
        self.walkthrough.step()

    def _next_rule(self) -> None:
        conventions = get_args(Convention)
        self.walkthrough.set_convention(conventions[conventions.index(self.walkthrough.convention) - 1])

    def _leave(self) -> None:
        self.wants_exit = True


class _Layout:
    """The view's instruments and backdrop at one size."""

    def __init__(self, view: Viewport, groups: ButtonGroups) -> None:
        self._view = view
        self.scope = Scope(view.rect(76, 138, 720, 720))
        dials = [view.rect(890 + 330 * column, 138, 300, 250) for column in range(3)]
        self._dials, self._dials_area = WeightDials(dials), dials[0].unionall(dials).inflate(0, 6)
        self._readouts = [view.rect(1050 + 330 * column, 396, 112, 42) for column in range(3)]
        self._counters = [view.rect(890 + 168 * (at % 2), 738 + 92 * (at // 2), 148, 50) for at in range(4)]
        self._chart = Chart(view.rect(1240, 738, 610, 142), window=12)
        self._button_rects: dict[str, Box] = {}
        self._backdrop = Surface(view.size, depth=32)
        self._paint_panels()
        self._paint_button_row(groups)

    def compose(self, walkthrough: Walkthrough, cursor: Place | None, groups: ButtonGroups) -> Page:
        view, page, version = self._view, Page(self._view), walkthrough.version
        page.backdrop(self._backdrop)
        page.add(
            self.scope.rect,
            (version, cursor),
            lambda surface: self.scope.draw(surface, walkthrough, cursor),
            opaque=True,
        )
        page.add(self._dials_area, version, lambda surface: self._dials.draw(surface, walkthrough))
        wrong, examples = tuple(walkthrough.wrong), walkthrough.examples
        page.draw(self._chart.rect, self._chart.draw, wrong, examples)
        for window, text in zip((*self._readouts, *self._counters), _readings(walkthrough), strict=True):
            page.write(text, Style(window.height * 0.64, GLOW, "bold"), window.center, max_width=window.width * 0.9)
        self._compose_commentary(page, walkthrough)
        legend = view.legend(22, INK, _TRACKING)
        for buttons in groups.values():
            for button in buttons:
                page.button(button, self._button_rects[button.name], _paint_button, button.text, legend, view.scale)
        return page

    def _compose_commentary(self, page: Page, walkthrough: Walkthrough) -> None:
        view, rule = self._view, self._view.rect(890, 452, 960, 36)
        text = f"{walkthrough.convention.capitalize()} rule. {commentary.RULES[walkthrough.convention]}"
        page.write(text, view.text(21), rule.center, max_width=rule.width)
        wrong = walkthrough.latest is not None and walkthrough.latest.mistake
        colour = GREEN if walkthrough.settled else RED if wrong else GLOW
        centre, radius = view.at(932, 582), 15 * view.scale
        page.draw(square(centre, radius * LAMP_REACH), lamp, centre, radius, colour, walkthrough.settled or wrong)
        news = commentary.news(walkthrough)
        page.write(news, view.text(27, IVORY, "bold"), view.at(972, 582), "left", 858 * view.scale)
        theorem, area = commentary.theorem(walkthrough), view.rect(972, 614, 858, 62)
        if len(walkthrough.places) == MAX_POINTS:
            theorem += f" The screen holds no more than {MAX_POINTS} points."
        page.lettering(area, fit(theorem, view.text(22, FADED), area.size, "left", 1.3, prose=True))

    def _paint_panels(self) -> None:
        backdrop, view, scale = self._backdrop, self._view, self._view.scale
        backdrop.fill(ROOM)
        box(backdrop, FRAME, view.rect(0, 0, *view.design), 8 * scale)
        write(backdrop, "TWO-INPUT PERCEPTRON", Style(36 * scale, IVORY, "sign", 0.12), view.at(30, 40), "left")
        remark = "The textbook's model, small enough to see whole. It was not a part of the Mark I."
        write(backdrop, remark, view.text(22, FADED), view.at(1890, 38), "right")
        for name, (x, y, width, height) in {"INPUTS": (12, 72, 824, 846), "KNOBS": (844, 72, 1064, 424)}.items():
            enamel(backdrop, view.rect(x, y, width, height), scale)
            plate(backdrop, view.rect(x + width / 2 - 110, y + 15, 220, 36), name, view.legend(21, IVORY, _TRACKING))
        enamel(backdrop, view.rect(844, 504, 1064, 414), scale)
        news = view.rect(890, 546, 960, 142)
        for area in (self.scope.rect, news, self._chart.rect, *self._readouts, *self._counters):
            recess(backdrop, area, scale)
        self._engrave("X2", 46, 160)
        self._engrave("X1", 782, 882)
        write(backdrop, _HELP, view.text(17), view.at(76, 884), "left", 680 * scale)
        for column, name in enumerate(_KNOB_NAMES):
            engrave(backdrop, name, view.legend(22, INK, _TRACKING), view.at(1034 + 330 * column, 417), "right")
        names = *_COUNTER_NAMES, "MISTAKES IN THE LAST 12 EXAMPLES"
        for name, area in zip(names, (*self._counters, self._chart.rect), strict=True):
            engrave(backdrop, name, view.legend(18, INK, _TRACKING), (area.centerx, area.top - 18 * scale))

    def _paint_button_row(self, groups: ButtonGroups) -> None:
        view, x = self._view, 50
        enamel(self._backdrop, view.rect(12, 926, 1896, 144), view.scale, SLATE)
        for title, buttons in groups.items():
            self._engrave(title, x + len(buttons) * 61 - 4, 950, IVORY)
            for button in buttons:
                self._button_rects[button.name] = x, 968, 114, 64
                write(self._backdrop, button.hint, view.text(18, IVORY), view.at(x + 57, 1047))
                x += 122
            x += 40

    def _engrave(self, text: str, x: float, y: float, colour: Colour = INK) -> None:
        engrave(self._backdrop, text, self._view.legend(20, colour, _TRACKING), self._view.at(x, y))


def _readings(walkthrough: Walkthrough) -> list[str]:
    """The three knobs' values, and then the four counters'."""
    bound, margin = commentary.bound(walkthrough), walkthrough.margin
    return [
        *map(commentary.signed_number, knobs(walkthrough.plane)),
        f"{walkthrough.passes:,}",
        f"{walkthrough.mistakes:,}",
        f"{bound:,}" if bound is not None else "no end" if walkthrough.places else "\u2013",
        "\u2013" if margin is None else commentary.signed_number(margin),
    ]


def _paint_button(surface: Surface, area: Rect, lit: bool, _: bool, text: str, style: Style, scale: float) -> None:
    """These buttons latch: one stays down for as long as it is lit."""
    top = keycap(surface, area, lit=lit, pressed=lit)
    if text in ("+", "-"):
        stamp(surface, marker(16 * scale, text == "+"), top.center)
    else:
        write(surface, text, style, top.center, max_width=top.width * 0.9)


def _on_screen(value: float) -> float:
    return min(max(value, LOW + _CURSOR_STEP), HIGH - _CURSOR_STEP)
