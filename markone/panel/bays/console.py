"""The operator's desk below the bays: commentary, keys, the speed selector and the strip chart."""

import math
from collections.abc import Callable
from functools import partial

from pygame import Rect, Surface

from markone.machine.events import Snapshot
from markone.panel.bays.bay import Bay, Drag, Key
from markone.panel.commentary import commentary
from markone.panel.session import SPEEDS
from markone.ui.instruments.chart import Chart
from markone.ui.materials import enamel, engrave, inner_shadow, key
from markone.ui.palette import AMBER, FRAME, GLOW, IVORY, SLATE, mix
from markone.ui.shapes import Point, around, line
from markone.ui.sprites import knob
from markone.ui.text import Align, paragraph, width, write

_SPANS = 60, 120, 300, 600, 1200
"""Cards across the strip chart, whose paper slows as the run grows."""
_DETENT_DEGREES = 36
_KEYS_TOP, _KEYS_HEIGHT = 976, 86
_TEACH_LEFT, _TEACH_WIDTH = 580, 392


class Console(Bay):
    def build(self) -> None:
        backdrop, grid, desk, session = self.backdrop, self.grid, self.desk, self.desk.session
        enamel(backdrop, grid.rect(8, 884, 1904, 190), self.scale, mix(SLATE, FRAME, 0.5))
        self._window = self.well(38, 899, 1322, 42)
        inner_shadow(backdrop, self._window, 4 * self.scale, 0.9)
        self._fixed = [
            self._key(
                38, "RUN", "space", desk.run, lambda: session.moving and session.working and not session.stepping
            ),
            self._key(140, "PAUSE", "space", desk.pause, lambda: session.paused),
            self._key(242, "ONE CARD", "N", partial(desk.run, 1), lambda: session.stepping),
            self._key(996, "ZERO", "Z", desk.zero, bool, 84),
            self._key(1084, "SAVE", "S", desk.save, bool, 84),
            self._key(1172, "2 INPUTS", "T", partial(desk.show_sheet, "two-input"), bool, 100),
            self._key(1276, "HELP", "H", partial(desk.show_sheet, "help"), bool, 84),
        ]
        self._rule("OPERATOR", 38, 302)
        self._rule("TEACH: THIS CARD IS", _TEACH_LEFT, _TEACH_WIDTH)
        self._rule("MACHINE", 996, 364)
        self._page = -1
        self._build_selector()
        self._build_recorder()
        self._turn_page()

    def draw(self, surface: Surface, snapshot: Snapshot, seconds: float) -> None:
        session, window = self.desk.session, self._window.inflate(-28 * self.scale, 0)
        words, style = commentary(self.desk, snapshot), self.grid.text(24, GLOW)
        if len(words) < 130 or width(words, style) < 1.3 * window.width:
            write(surface, words, style, window.midleft, "left", window.width)
        else:
            paragraph(surface, words[:600], self.grid.text(17, GLOW), window, leading=1.2)
        knob(surface, self._selector, 30 * self.scale, self._detent(list(SPEEDS).index(session.speed)))
        self._chart.span = next(span for span in _SPANS if span >= min(len(session.wrong), self._longest_span))
        self._chart.draw(surface, session.wrong, session.cards)
        if session.length:
            x = self._slot.x + self._slot.width * session.lessons / session.length
            surface.fill(AMBER, (self._slot.x, self._slot.y, x - self._slot.x, self._slot.height))
            key(
                surface,
                Rect(x - 9 * self.scale, self._slot.centery - 15 * self.scale, 18 * self.scale, 30 * self.scale),
            )
        self._turn_page()

    def press(self, point: Point) -> Drag | None:
        if math.dist(point, self._selector) < 100 * self.scale and point[1] > self._window.bottom:
            drag = self._choose_speed
        elif self.desk.session.length and self._slot.inflate(24 * self.scale, 34 * self.scale).collidepoint(point):
            drag = self._seek
        else:
            return None
        drag(point)
        return drag

    def scroll(self, point: Point, notches: int) -> None:
        if math.dist(point, self._selector) < 100 * self.scale:
            self.desk.change_speed(notches)
        elif self.grid.rect(_TEACH_LEFT, _KEYS_TOP, _TEACH_WIDTH, _KEYS_HEIGHT).collidepoint(point):
            self.desk.turn_page(-notches)

    def _key(
        self, x: float, legend: str, hint: str, action: Callable[[], object], lit: Callable[[], bool], width: float = 98
    ) -> Key:
        return Key(self.grid.rect(x, _KEYS_TOP, width, _KEYS_HEIGHT), legend, self.grid.legend(17), hint, action, lit)

    def _rule(self, legend: str, x: float, length: float) -> None:
        """An engraved line over a group of keys, with its name let in."""
        grid = self.grid
        name = engrave(self.backdrop, legend, grid.legend(16, IVORY), grid.at(x + length / 2, 961))
        (left, y), (right, _) = grid.at(x + 2, 961), grid.at(x + length - 2, 961)
        for end, inner in ((left, name.left - 10 * self.scale), (right, name.right + 10 * self.scale)):
            line(self.backdrop, IVORY, (end, y), (inner, y), 1.3 * self.scale, 0.7)
            line(self.backdrop, IVORY, (end, y), (end, y + 7 * self.scale), 1.3 * self.scale, 0.7)

    def _build_selector(self) -> None:
        self._selector = centre = self.grid.at(460, 1022)
        for place, name in enumerate(SPEEDS):
            degrees = self._detent(place)
            line(
                self.backdrop,
                IVORY,
                around(centre, 35 * self.scale, degrees),
                around(centre, 42 * self.scale, degrees),
                2 * self.scale,
            )
            align: Align = "centre" if not degrees else "left" if degrees > 0 else "right"
            at = around(centre, (49 + 9 * abs(math.cos(math.radians(degrees)))) * self.scale, degrees)
            style = self.grid.legend(16, IVORY) if name.isalpha() else self.grid.text(17, IVORY)
            engrave(self.backdrop, name.upper() + "\u00d7" * (not name.isalpha()), style, at, align)
        engrave(self.backdrop, "SPEED", self.grid.legend(14, IVORY), self.grid.at(460, 1063))

    def _build_recorder(self) -> None:
        grid, session = self.grid, self.desk.session
        window = min(_SPANS[-1] // 4, max(10, len(session.machine.labels)))
        self._longest_span = next((span for span in _SPANS if span >= 11 * window), _SPANS[-1])
        self._chart = Chart(self.well(1384, 920, 500, 112 if session.length else 136), _SPANS[0], window)
        engrave(
            self.backdrop,
            f"Errors (red), and their share of the last {window} cards",
            grid.text(17, IVORY),
            grid.at(1634, 903),
        )
        if session.length:
            engrave(self.backdrop, "SEEK", grid.legend(15, IVORY), grid.at(1382, 1053), "left")
            engrave(self.backdrop, f"{session.length:,}", grid.text(17, IVORY), grid.at(1884, 1053), "right")
            self._slot = self.well(1444, 1050, 370, 6)

    def _turn_page(self) -> None:
        """Lay out the keys of the labels on the desk's page."""
        desk, grid = self.desk, self.grid
        if desk.page == self._page:
            return
        self._page, self.keys, labels = desk.page, list(self._fixed), desk.page_labels()
        paged = len(desk.session.machine.labels) > desk.page_size
        rows = 2 if paged or len(labels) > desk.page_size // 2 else 1
        columns = desk.page_size // 2 if paged else math.ceil(len(labels) / rows)
        pitch, height = (_TEACH_WIDTH + 3 - 42 * paged) / columns, (_KEYS_HEIGHT + 2) / rows
        for place, label in enumerate(labels):
            rect = grid.rect(
                _TEACH_LEFT + place % columns * pitch, _KEYS_TOP + place // columns * height, pitch - 3, height - 2
            )
            style = grid.text((34 if rows == 1 else 23) * (1 if max(map(len, labels)) < 6 else 0.8), face="bold")
            self.keys.append(
                Key(
                    rect, label, style, str((place + 1) % 10), partial(desk.teach, label), partial(self._teaches, label)
                )
            )
        for row, (sign, pages) in enumerate((("\u00ab", -1), ("\u00bb", 1)) * paged):
            rect = grid.rect(_TEACH_LEFT + _TEACH_WIDTH - 39, _KEYS_TOP + row * height, 39, height - 2)
            self.keys.append(Key(rect, sign, grid.text(26), "", partial(desk.turn_page, pages)))

    def _teaches(self, label: str) -> bool:
        session = self.desk.session
        return session.reading is not None and session.reading.label == label and session.machine.turn is not None

    def _choose_speed(self, point: Point) -> None:
        degrees = math.degrees(math.atan2(point[0] - self._selector[0], self._selector[1] - point[1]))
        self.desk.session.speed = min(enumerate(SPEEDS), key=lambda speed: abs(self._detent(speed[0]) - degrees))[1]

    def _seek(self, point: Point) -> None:
        self.desk.seek(round((point[0] - self._slot.x) / self._slot.width * (self.desk.session.length or 0)))

    @staticmethod
    def _detent(place: int) -> float:
        return (place - len(SPEEDS) // 2) * _DETENT_DEGREES
