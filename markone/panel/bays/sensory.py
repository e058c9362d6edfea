"""The first bay: the card before the camera, and the retina's lamp monitor."""

import pygame
from pygame import Rect, Surface

from markone.core.projection import project
from markone.machine.events import Snapshot
from markone.panel.bays.bay import Bay, Drag, FaultTag, Key
from markone.ui.instruments.easel import Easel
from markone.ui.instruments.monitor import Monitor
from markone.ui.palette import WHITE
from markone.ui.shapes import Point
from markone.wording import counted


class Sensory(Bay):
    def build(self) -> None:
        grid, desk, spec = self.grid, self.desk, self.desk.session.machine.spec
        self.panel(8, 344)
        self.stage(1, "CARD", "stands before the camera", 180, 99, 300)
        self._easel = Easel(self.well(26, 146, 308, 256))
        self.stage(2, "RETINA", f"{counted(spec.cells, 'photocell')}: click to draw", 180, 449, 300)
        self.monitor = Monitor(self.well(26, 496, 308, 308), spec.retina.side)
        self._tag = FaultTag(grid, 180, 478, 300, ("dead_cells", "stuck_cells"))
        self.keys = [
            Key(grid.rect(36, 818, 116, 46), "CLEAR", grid.legend(17), "C", desk.clear_retina),
            Key(
                grid.rect(158, 818, 166, 46),
                "LEARNED",
                grid.legend(17),
                "L",
                desk.toggle_values,
                lambda: desk.shows_values,
            ),
        ]
        self.arrow(180, 417, 0, 1)

    def draw(self, surface: Surface, snapshot: Snapshot, seconds: float) -> None:
        desk, cabinet = self.desk, self.desk.session.machine.cabinet
        self._easel.draw(surface, desk.picture())
        values = project(cabinet, snapshot.values_volts)[desk.r_unit] if desk.shows_values else None
        self.monitor.draw(surface, snapshot.lit, cabinet, unit=desk.unit, values=values)
        self._tag.draw(surface, cabinet)
        if desk.cell is not None:
            cursor = Rect(0, 0, self.monitor.pitch + 5 * self.scale, self.monitor.pitch + 5 * self.scale)
            cursor.center = self.monitor.centre(desk.cell[0] * self.monitor.side + desk.cell[1])
            pygame.draw.rect(surface, WHITE, cursor, max(1, round(2 * self.scale)))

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
