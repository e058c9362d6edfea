"""The operator's desk below the bays: commentary, buttons, the speed selector and the strip chart."""

import math
from functools import partial

from pygame import Rect, Surface

from markone.machine.events import Snapshot
from markone.panel.bays.bay import Bay, Drag
from markone.panel.commentary import commentary
from markone.panel.playback import SPEEDS
from markone.ui.instruments.chart import Chart
from markone.ui.materials import enamel, engrave, inner_shadow, keycap
from markone.ui.page import Action, Button, Page
from markone.ui.palette import AMBER, FRAME, GLOW, IVORY, SLATE, mix
from markone.ui.shapes import Point, around, line, square
from markone.ui.sprites import KNOB_REACH, knob
from markone.ui.text import Align, fit, width

_SPANS = 60, 120, 300, 600, 1200
"""Cards across the strip chart, whose paper slows as the run grows."""
_DETENT_DEGREES = 36
_BUTTONS_TOP, _BUTTONS_HEIGHT = 976, 86
_TEACH_LEFT, _TEACH_WIDTH = 580, 392


class Console(Bay):
    """The SEEK slider is there only for a scenario or a record."""

    def build(self) -> None:
        backdrop, view = self.backdrop, self.view
        enamel(backdrop, view.rect(8, 884, 1904, 190), self.scale, mix(SLATE, FRAME, 0.5))
        self._window = self.well(38, 899, 1322, 42)
        inner_shadow(backdrop, self._window, 4 * self.scale, 0.9)
        self._rule("OPERATOR", 38, 302)
        self._rule("TEACH: THIS CARD IS", _TEACH_LEFT, _TEACH_WIDTH)
        self._rule("MACHINE", 996, 364)
        self._build_selector()
        self._build_recorder()

    def compose(self, page: Page, snapshot: Snapshot) -> None:
        playback, window = self.desk.playback, self._window.inflate(-28 * self.scale, 0)
        words, style = commentary(self.desk, snapshot), self.view.text(24, GLOW)
        if len(words) < 130 or width(words, style) < 1.3 * window.width:
            page.write(words, style, window.midleft, "left", window.width)
        else:
            page.lettering(window, fit(words[:600], self.view.text(17, GLOW), window.size, "left", 1.2, prose=True))
        radius, degrees = 30 * self.scale, self._detent(list(SPEEDS).index(playback.speed))
        page.draw(square(self._selector, radius * KNOB_REACH), knob, self._selector, radius, degrees)
        self._chart.span = next(span for span in _SPANS if span >= min(len(playback.wrong), self._longest_span))
        page.draw(self._chart.rect, self._chart.draw, tuple(playback.wrong), playback.cards)
        if playback.length:
            page.draw(self._slider_area.inflate(2, 2), self._paint_slider, playback.lessons, playback.length)
        running = playback.moving and playback.working and not playback.stepping
        self.section(page, self._compose_controls, running, playback.paused, playback.stepping)
        taught = playback.reading.label if playback.reading and playback.machine.turn else None
        self.section(page, self._compose_labels, self.desk.page_labels(), taught)

    def press(self, point: Point) -> Drag | None:
        if math.dist(point, self._selector) < 100 * self.scale and point[1] > self._window.bottom:
            drag = self._choose_speed
        elif self.desk.playback.length and self._slider_area.collidepoint(point):
            drag = self._seek
        else:
            return None
        drag(point)
        return drag

    def scroll(self, point: Point, notches: int) -> None:
        if math.dist(point, self._selector) < 100 * self.scale:
            self.desk.change_speed(notches)
        elif self.view.rect(_TEACH_LEFT, _BUTTONS_TOP, _TEACH_WIDTH, _BUTTONS_HEIGHT).collidepoint(point):
            self.desk.turn_page(-notches)

    def _compose_controls(self, page: Page, running: bool, paused: bool, stepping: bool) -> None:
        desk, legend = self.desk, self.view.legend(17)
        controls: list[tuple[int, int, str, str, Action, bool]] = [
            (38, 98, "RUN", "space", desk.run, running),
            (140, 98, "PAUSE", "space", desk.pause, paused),
            (242, 98, "ONE CARD", "N", partial(desk.run, 1), stepping),
            (996, 84, "ZERO", "Z", desk.zero, False),
            (1084, 84, "SAVE", "S", desk.save, False),
            (1172, 100, "2 INPUTS", "T", partial(desk.toggle_overlay, "two-input"), False),
            (1276, 84, "HELP", "H", partial(desk.toggle_overlay, "help"), False),
        ]
        for x, length, text, hint, action, lit in controls:
            button = Button(text, text, action, lit=lit, hint=hint)
            self.button(page, button, (x, _BUTTONS_TOP, length, _BUTTONS_HEIGHT), legend)

    def _compose_labels(self, page: Page, labels: list[str], taught: str | None) -> None:
        """A TEACH button for each label on the desk's page, and buttons to turn the page if there are more."""
        desk = self.desk
        paged = len(desk.playback.machine.labels) > desk.page_size
        rows = 2 if paged or len(labels) > desk.page_size // 2 else 1
        columns = desk.page_size // 2 if paged else math.ceil(len(labels) / rows)
        pitch, height = (_TEACH_WIDTH + 3 - (42 if paged else 0)) / columns, (_BUTTONS_HEIGHT + 2) / rows
        style = self.view.text((34 if rows == 1 else 23) * (1 if max(map(len, labels)) < 6 else 0.8), face="bold")
        for place, label in enumerate(labels):
            (row, column), hint = divmod(place, columns), str((place + 1) % 10)
            button = Button(f"teach {label}", label, partial(desk.teach, label), lit=label == taught, hint=hint)
            self.button(
                page, button, (_TEACH_LEFT + column * pitch, _BUTTONS_TOP + row * height, pitch - 3, height - 2), style
            )
        if paged:
            for row, (sign, pages) in enumerate((("\u00ab", -1), ("\u00bb", 1))):
                rect = _TEACH_LEFT + _TEACH_WIDTH - 39, _BUTTONS_TOP + row * height, 39, height - 2
                self.button(page, Button(sign, sign, partial(desk.turn_page, pages)), rect, self.view.text(26))

    def _paint_slider(self, surface: Surface, lessons: int, length: int) -> None:
        slot, scale = self._slot, self.scale
        x = slot.x + slot.width * lessons / length
        surface.fill(AMBER, (slot.x, slot.y, x - slot.x, slot.height))
        keycap(surface, Rect(x - 9 * scale, slot.centery - 15 * scale, 18 * scale, 30 * scale))

    def _rule(self, legend: str, x: float, length: float) -> None:
        """An engraved line over a group of buttons, with its name let in."""
        view = self.view
        name = engrave(self.backdrop, legend, view.legend(16, IVORY), view.at(x + length / 2, 961))
        (left, y), (right, _) = view.at(x + 2, 961), view.at(x + length - 2, 961)
        for end, inner in ((left, name.left - 10 * self.scale), (right, name.right + 10 * self.scale)):
            line(self.backdrop, IVORY, (end, y), (inner, y), 1.3 * self.scale, 0.7)
            line(self.backdrop, IVORY, (end, y), (end, y + 7 * self.scale), 1.3 * self.scale, 0.7)

    def _build_selector(self) -> None:
        self._selector = centre = self.view.at(460, 1022)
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
            style = self.view.legend(16, IVORY) if name.isalpha() else self.view.text(17, IVORY)
            engrave(self.backdrop, name.upper() if name.isalpha() else f"{name}\u00d7", style, at, align)
        engrave(self.backdrop, "SPEED", self.view.legend(14, IVORY), self.view.at(460, 1063))

    def _build_recorder(self) -> None:
        view, playback = self.view, self.desk.playback
        window = min(_SPANS[-1] // 4, max(10, len(playback.machine.labels)))
        self._longest_span = next((span for span in _SPANS if span >= 11 * window), _SPANS[-1])
        self._chart = Chart(self.well(1384, 920, 500, 112 if playback.length else 136), _SPANS[0], window)
        engrave(
            self.backdrop,
            f"Errors (red), and their share of the last {window} cards",
            view.text(17, IVORY),
            view.at(1634, 903),
        )
        if playback.length:
            engrave(self.backdrop, "SEEK", view.legend(15, IVORY), view.at(1382, 1053), "left")
            engrave(self.backdrop, f"{playback.length:,}", view.text(17, IVORY), view.at(1884, 1053), "right")
            self._slot = self.well(1444, 1050, 370, 6)
            self._slider_area = self._slot.inflate(24 * self.scale, 34 * self.scale)

    def _choose_speed(self, point: Point) -> None:
        degrees = math.degrees(math.atan2(point[0] - self._selector[0], self._selector[1] - point[1]))
        nearest = min(range(len(SPEEDS)), key=lambda notch: abs(self._detent(notch) - degrees))
        self.desk.change_speed(nearest - list(SPEEDS).index(self.desk.playback.speed))

    def _seek(self, point: Point) -> None:
        self.desk.seek(round((point[0] - self._slot.x) / self._slot.width * (self.desk.playback.length or 0)))

    @staticmethod
    def _detent(place: int) -> float:
        return (place - len(SPEEDS) // 2) * _DETENT_DEGREES
