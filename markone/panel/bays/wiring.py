"""The second bay: the plugboard, with its doors off."""

from pygame import Surface

from markone.machine.events import Snapshot
from markone.panel.bays.bay import Bay, FaultTag
from markone.ui.instruments.plugboard import Plugboard
from markone.ui.materials import engrave
from markone.ui.palette import AMBER, BLUE, INK
from markone.ui.shapes import line


class Wiring(Bay):
    def build(self) -> None:
        backdrop, grid, cabinet = self.backdrop, self.grid, self.desk.session.machine.cabinet
        self.panel(355, 258)
        wires = int((cabinet.plugboard.signs != 0).sum())
        self.stage(3, "PLUGBOARD", f"{wires:,} fixed, random wires", 484, 99, 250)
        self._board = Plugboard(self.well(373, 146, 222, 658), cabinet)
        self._tag = FaultTag(grid, 484, 128, 222, ("broken_wires",))
        for y, colour, words in ((828, AMBER, "+ excites"), (852, BLUE, "\u2212 inhibits")):
            for paint, gauge in ((INK, 6.5), (colour, 3.5)):
                line(backdrop, paint, grid.at(418, y), grid.at(458, y), gauge * self.scale)
            engrave(backdrop, words, grid.text(17), grid.at(470, y), "left")
        self.arrow(352, 650, 1, 0)

    def draw(self, surface: Surface, snapshot: Snapshot, seconds: float) -> None:
        cabinet = self.desk.session.machine.cabinet
        self._board.draw(surface, snapshot, cabinet, self.desk.unit)
        self._tag.draw(surface, cabinet)
