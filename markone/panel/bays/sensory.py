"""The first two bays: the card and the retina, and the plugboard that carries their light to the A-units."""

import pygame
from pygame import Rect

from markone.core.projection import project
from markone.machine.events import Snapshot
from markone.panel.bays.bay import Bay, Drag, FaultTag
from markone.ui.instruments.easel import Easel
from markone.ui.instruments.monitor import Monitor
from markone.ui.instruments.plugboard import PlugboardView
from markone.ui.page import Button, Page
from markone.ui.palette import AMBER, BLUE, INK, WHITE
from markone.ui.shapes import Point, line
from markone.wording import counted


class SensoryBay(Bay):
    """The card before the camera, and the retina's lamp monitor, on which one can draw."""

    def build(self) -> None:
        view, spec = self.view, self.desk.playback.machine.spec
        self.enamel(8, 344)
        self.stage(1, "CARD", "stands before the camera", 180, 99, 300)
        self._easel = Easel(self.well(26, 146, 308, 256))
        cells = counted(spec.cells, "photocell")
        self.stage(2, "RETINA", f"{cells}: click to draw", 180, 449, 300)
        self.monitor = Monitor(self.well(26, 496, 308, 308), spec.retina.side)
        self._tag = FaultTag(view, 180, 478, 300, ("dead_cells", "stuck_cells"))
        self.arrow(180, 417, 0, 1)

    def compose(self, page: Page, snapshot: Snapshot) -> None:
        desk, cabinet = self.desk, self.desk.playback.machine.cabinet
        picture, lit, unit = desk.picture(), snapshot.lit, desk.unit
        page.add(self._easel.rect, id(picture), lambda surface: self._easel.draw(surface, picture), opaque=True)
        values = project(cabinet, snapshot.values_volts)[desk.r_unit] if desk.shows_values else None
        page.add(
            self.monitor.rect,
            (Monitor.look(lit, unit, values), id(cabinet)),
            lambda surface: self.monitor.draw(surface, lit, cabinet, unit=unit, values=values),
            opaque=True,
        )
        self._tag.compose(page, cabinet)
        if desk.cell is not None:
            cursor = Rect(0, 0, self.monitor.pitch + 5 * self.scale, self.monitor.pitch + 5 * self.scale)
            cursor.center = self.monitor.centre(desk.cell[0] * self.monitor.side + desk.cell[1])
            page.outline(cursor, WHITE, max(1, round(2 * self.scale)))
        if not desk.watched:
            self.section(page, self._compose_buttons, desk.shows_values)

    def _compose_buttons(self, page: Page, shows_values: bool) -> None:
        desk, legend = self.desk, self.view.legend(17)
        self.button(page, Button("CLEAR", "CLEAR", desk.clear_retina, hint="C"), (36, 818, 116, 46), legend)
        learned = Button("LEARNED", "LEARNED", desk.toggle_values, lit=shows_values, hint="L")
        self.button(page, learned, (158, 818, 166, 46), legend)

    def press(self, point: Point) -> Drag | None:
        if (first := self.monitor.cell_at(point)) is None:
            return None
        lit, last = self.desk.switch_cell(first), pygame.Vector2(point)

        def paint(point: Point) -> None:
            steps = int(last.distance_to(point) / self.monitor.pitch * 2) + 1
            for step in range(1, steps + 1):
                x, y = last.lerp(point, step / steps)
                if cell := self.monitor.cell_at((x, y)):
                    self.desk.switch_cell(cell, lit)
            last.update(point)

        return paint


class PlugboardBay(Bay):
    """The plugboard, with its doors off."""

    def build(self) -> None:
        backdrop, view, cabinet = self.backdrop, self.view, self.desk.playback.machine.cabinet
        self.enamel(355, 258)
        wires = int((cabinet.plugboard.signs != 0).sum())
        self.stage(3, "PLUGBOARD", f"{wires:,} fixed, random wires", 484, 99, 250)
        self._board = PlugboardView(self.well(373, 146, 222, 658), cabinet)
        self._tag = FaultTag(view, 484, 128, 222, ("broken_wires",))
        for y, colour, words in ((828, AMBER, "+ excites"), (852, BLUE, "\u2212 inhibits")):
            for paint, gauge in ((INK, 6.5), (colour, 3.5)):
                line(backdrop, paint, view.at(418, y), view.at(458, y), gauge * self.scale)
            self.remark(words.split()[1], words, 470, y, 120, "left")
        self.arrow(352, 650, 1, 0)

    def compose(self, page: Page, snapshot: Snapshot) -> None:
        cabinet = self.desk.playback.machine.cabinet
        unit = self.desk.unit
        look = snapshot.lit.tobytes(), snapshot.active.tobytes(), id(cabinet), unit
        page.add(
            self._board.rect, look, lambda surface: self._board.draw(surface, snapshot, cabinet, unit), opaque=True
        )
        self._tag.compose(page, cabinet)
