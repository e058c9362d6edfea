"""How the two-input view looks. It is laid out on 1920 x 1080 and scaled to fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pygame import Rect, Surface

from markone.ui.instruments.chart import Chart
from markone.ui.materials import enamel, engrave, key, plate, recess
from markone.ui.palette import FADED, FRAME, GLOW, GREEN, INK, IVORY, RED, ROOM, SLATE, Colour
from markone.ui.shapes import Point, box, stamp
from markone.ui.sprites import lamp
from markone.ui.text import Face, Style, paragraph, write
from markone.ui.two_input import commentary
from markone.ui.two_input.knobs import Knobs
from markone.ui.two_input.lesson import MAX_POINTS, Lesson, knobs
from markone.ui.two_input.presets import Place
from markone.ui.two_input.scope import Scope, marker

_WIDTH, _HEIGHT = 1920, 1080
_KNOB_NAMES = ("WEIGHT W1", "WEIGHT W2", "BIAS B")
_COUNTERS = ("PASS", "MISTAKES", "AT MOST", "MARGIN")
_KEY_GROUPS = (("POINTS", 5), ("PEN", 2), ("LEARNING", 6), ("BACK TO", 1))
_HELP = "Click to place a point or take it away. The right button places the other kind. Arrows and Enter work too."


@dataclass(frozen=True)
class Button:
    name: str
    shortcut: str
    lit: Callable[[], bool] = lambda: False


class Front:
    def __init__(self, size: tuple[int, int], buttons: Sequence[Button]) -> None:
        self._scale = min(size[0] / _WIDTH, size[1] / _HEIGHT)
        self._origin = (size[0] - _WIDTH * self._scale) / 2, (size[1] - _HEIGHT * self._scale) / 2
        self._buttons = buttons
        self.scope = Scope(self._rect(76, 138, 720, 720))
        self._dials = [self._rect(890 + 330 * column, 138, 300, 250) for column in range(3)]
        self._knobs = Knobs(self._dials)
        self._readouts = [self._rect(1050 + 330 * column, 396, 112, 42) for column in range(3)]
        self._news = self._rect(890, 546, 960, 142)
        self._counters = [self._rect(890 + 168 * (at % 2), 738 + 92 * (at // 2), 148, 50) for at in range(4)]
        self._chart = Chart(self._rect(1240, 738, 610, 142), window=12)
        self.keys: dict[str, Rect] = {}
        self._backdrop = Surface(size, depth=32)
        self._paint_cabinet()
        self._paint_keyboard()
        self._shown: dict[Callable[[Surface, Lesson], list[Rect]], object] = {}

    def draw(self, surface: Surface, lesson: Lesson, cursor: Place | None, *, whole: bool) -> list[Rect]:
        """Redraws the parts that have changed, or with `whole` everything, and returns where."""
        changed = [self.scope.rect]
        if whole:
            self._shown.clear()
            changed.append(surface.blit(self._backdrop))
        self.scope.draw(surface, lesson, cursor)
        progress = lesson.examples, lesson.settled, lesson.latest, lesson.convention, tuple(lesson.places)
        for part, state in (
            (self._draw_knobs, lesson.version),
            (self._draw_record, (*progress, lesson.separation)),
            (self._draw_keys, [button.lit() for button in self._buttons]),
        ):
            if self._shown.get(part) != state:
                self._shown[part] = state
                changed += part(surface, lesson)
        return changed

    def _draw_knobs(self, surface: Surface, lesson: Lesson) -> list[Rect]:
        areas = self._clear(surface, *self._dials, *self._readouts, self._counters[3])
        self._knobs.draw(surface, lesson)
        for readout, value in zip(self._readouts, knobs(lesson.plane), strict=True):
            self._read_out(surface, readout, commentary.figure(value))
        margin = lesson.margin
        self._read_out(surface, self._counters[3], "\u2013" if margin is None else commentary.figure(margin))
        return areas

    def _draw_record(self, surface: Surface, lesson: Lesson) -> list[Rect]:
        rule = self._rect(890, 452, 960, 36)
        areas = self._clear(surface, self._news, rule, *self._counters[:3])
        text = f"{lesson.convention.capitalize()} rule. {commentary.RULES[lesson.convention]}"
        write(surface, text, self._style(21), rule.center, max_width=rule.width)
        wrong = lesson.latest is not None and lesson.latest.mistake
        light = GREEN if lesson.settled else RED if wrong else GLOW
        lamp(surface, self._point(932, 582), 15 * self._scale, light, lesson.settled or wrong)
        write(
            surface,
            commentary.news(lesson),
            self._style(27, IVORY, "bold"),
            self._point(972, 582),
            "left",
            858 * self._scale,
        )
        full = f" The screen holds no more than {MAX_POINTS} points." * (len(lesson.places) == MAX_POINTS)
        paragraph(surface, commentary.theorem(lesson) + full, self._style(22, FADED), self._rect(972, 614, 858, 62))
        bound = commentary.bound(lesson)
        limit = f"{bound:,}" if bound is not None else "no end" if lesson.places else "\u2013"
        for counter, text in zip(self._counters, (f"{lesson.passes:,}", f"{lesson.mistakes:,}", limit), strict=False):
            self._read_out(surface, counter, text)
        self._chart.draw(surface, lesson.wrong, lesson.examples)
        return [*areas, self._chart.rect]

    def _draw_keys(self, surface: Surface, lesson: Lesson) -> list[Rect]:
        areas = self._clear(surface, *(rect.inflate(0, rect.height / 3) for rect in self.keys.values()))
        for button in self._buttons:
            top = key(surface, self.keys[button.name], lit=button.lit(), pressed=button.lit())
            if button.name in ("+", "-"):
                stamp(surface, marker(16 * self._scale, button.name == "+"), top.center)
            else:
                write(surface, button.name, self._style(22, INK, "legend"), top.center, max_width=top.width * 0.9)
        return areas

    def _paint_cabinet(self) -> None:
        backdrop, scale = self._backdrop, self._scale
        backdrop.fill(ROOM)
        box(backdrop, FRAME, self._rect(0, 0, _WIDTH, _HEIGHT), 8 * scale)
        write(backdrop, "TWO-INPUT PERCEPTRON", Style(36 * scale, IVORY, "sign", 0.12), self._point(30, 40), "left")
        remark = "The textbook's model, small enough to see whole. It was not a part of the Mark I."
        write(backdrop, remark, self._style(22, FADED), self._point(1890, 38), "right")
        for name, (x, y, width, height) in {
            "INPUTS": (12, 72, 824, 846),
            "KNOBS": (844, 72, 1064, 424),
            "": (844, 504, 1064, 414),
        }.items():
            enamel(backdrop, self._rect(x, y, width, height), scale)
            if name:
                plate(
                    backdrop, self._rect(x + width / 2 - 110, y + 15, 220, 36), name, self._style(21, IVORY, "legend")
                )
        for rect in (self.scope.rect, self._news, self._chart.rect, *self._readouts, *self._counters):
            recess(backdrop, rect, scale)
        self._legend("X2", 46, 160)
        self._legend("X1", 782, 882)
        write(backdrop, _HELP, self._style(17), self._point(76, 884), "left", 680 * scale)
        for column, name in enumerate(_KNOB_NAMES):
            engrave(backdrop, name, self._style(22, INK, "legend"), self._point(1034 + 330 * column, 417), "right")
        for name, rect in zip(
            (*_COUNTERS, "MISTAKES IN THE LAST 12 EXAMPLES"), (*self._counters, self._chart.rect), strict=True
        ):
            engrave(backdrop, name, self._style(18, INK, "legend"), (rect.centerx, rect.top - 18 * scale))

    def _paint_keyboard(self) -> None:
        enamel(self._backdrop, self._rect(12, 926, 1896, 144), self._scale, SLATE)
        buttons, x = iter(self._buttons), 50
        for title, count in _KEY_GROUPS:
            self._legend(title, x + count * 61 - 4, 950, IVORY)
            for _ in range(count):
                button = next(buttons)
                self.keys[button.name] = self._rect(x, 968, 114, 64)
                write(self._backdrop, button.shortcut, self._style(18, IVORY), self._point(x + 57, 1047))
                x += 122
            x += 40

    def _clear(self, surface: Surface, *areas: Rect) -> list[Rect]:
        return [surface.blit(self._backdrop, area, area) for area in areas]

    def _read_out(self, surface: Surface, window: Rect, text: str) -> None:
        write(surface, text, Style(window.height * 0.64, GLOW, "bold"), window.center, max_width=window.width * 0.9)

    def _legend(self, text: str, x: float, y: float, colour: Colour = INK) -> None:
        engrave(self._backdrop, text, self._style(20, colour, "legend"), self._point(x, y))

    def _style(self, size: float, colour: Colour = INK, face: Face = "text") -> Style:
        return Style(size * self._scale, colour, face, 0.08 if face == "legend" else 0)

    def _point(self, x: float, y: float) -> Point:
        return self._origin[0] + x * self._scale, self._origin[1] + y * self._scale

    def _rect(self, x: float, y: float, width: float, height: float) -> Rect:
        return Rect(self._point(x, y), (round(width * self._scale), round(height * self._scale)))
