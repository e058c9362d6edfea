"""The third bay: the rack of A-units, and three of its knobs enlarged."""

import numpy as np

from markone.machine.events import Snapshot
from markone.panel.bays.bay import Bay, Drag, FaultTag
from markone.panel.playback import TurnStart
from markone.ui.instruments.dial import Dial
from markone.ui.instruments.rack import Rack
from markone.ui.materials import engrave
from markone.ui.page import Page
from markone.ui.palette import GLOW, INK, IVORY
from markone.ui.shapes import Point, polyline
from markone.ui.sprites import dial_volts

_DIAL_XS = 640, 956, 1272
_DRAG_PER_STEP = 10
"""How far up or down the pointer goes to turn a small knob by one step."""


class AssociationBay(Bay):
    """`enlarged` lists the A-unit on each of the `dials`."""

    def build(self) -> None:
        view, spec = self.view, self.desk.playback.machine.spec
        self.enamel(616, 984)
        self.rack = Rack(self.well(634, 146, 922, 560), spec)
        units, shown = spec.association.units, len(self.rack.units)
        count = f"{units:,} motor-driven knobs hold all that it learns"
        if shown < units:
            count += f" (the first {shown:,} are shown)"
        self.stage(
            4,
            "ASSOCIATION UNITS",
            f"{count}. A lit lamp: the unit fires. A bright ring: its knob is turning.",
            1100,
            99,
            930,
        )
        self._tag = FaultTag(view, 1440, 99, 270, ("dead_a_units", "stuck_motors", "reversed_motors"))
        self.dials = [Dial(view.rect(x, 712, 164, 164), spec) for x in _DIAL_XS[:units]]
        self._readouts = [self.well(x + 172, 776, 112, 34) for x in _DIAL_XS[:units]]
        for x in _DIAL_XS[:units]:
            engrave(self.backdrop, "FIRES", view.legend(16), view.at(x + 206, 838), "left")
        self.enlarged = [shown * (2 * place + 1) // (2 * len(self.dials)) for place in range(len(self.dials))]
        self._start: TurnStart | None = None
        self._bracket_source_sets()
        self.arrow(613, 650, 1, 0)

    def compose(self, page: Page, snapshot: Snapshot) -> None:
        playback, selected = self.desk.playback, self.desk.unit
        cabinet, start = playback.machine.cabinet, playback.start
        self._choose()
        self.rack.compose(page, snapshot, cabinet, selected)
        if not self.desk.watched:
            self._tag.compose(page, cabinet)
        for dial, readout, unit in zip(self.dials, self._readouts, self.enlarged, strict=True):
            volts, turning = float(snapshot.values_volts[unit]), int(snapshot.turning[unit])
            from_volts, stuck = float(start.values_volts[unit]) if start else None, bool(cabinet.shafts.stuck[0, unit])
            page.draw(dial.rect.inflate(4, 4), dial.draw, volts, turning, from_volts, stuck=stuck)
            self.readout(page, readout, volts, 2, 23)
        self.section(page, self._compose_names, [(unit, bool(snapshot.active[unit])) for unit in self.enlarged])

    def _compose_names(self, page: Page, enlarged: list[tuple[int, bool]]) -> None:
        """For each enlarged knob: its number, whether it fires, and a frame round its place in the rack."""
        view = self.view
        for x, (unit, fires) in zip(_DIAL_XS, enlarged, strict=False):
            page.write(f"A-unit {unit}", view.text(20, face="bold"), view.at(x + 228, 754), max_width=126 * self.scale)
            self.lamp(page, view.at(x + 185, 838), 12 * self.scale, GLOW, fires)
            if unit in self.rack.units:
                cell = self.rack.cell(unit)
                page.outline(cell, IVORY, max(1, round(self.scale)))

    def press(self, point: Point) -> Drag | None:
        desk, spec = self.desk, self.desk.playback.machine.spec
        unit, dial = self._knob_at(point)
        if unit is None:
            return None
        desk.select(unit)
        last = point

        def turn(point: Point) -> None:
            nonlocal last
            if dial is None:
                steps = int((last[1] - point[1]) / (_DRAG_PER_STEP * self.scale))
                if steps:
                    desk.turn(unit, steps * spec.potentiometer.step_volts)
                    last = point[0], last[1] - steps * _DRAG_PER_STEP * self.scale
            else:
                volts, last = dial.volts_at(point) - dial.volts_at(last), point
                if 0 < abs(volts) < dial_volts(spec):
                    desk.turn(unit, volts)

        return turn

    def scroll(self, point: Point, notches: int) -> None:
        if (unit := self._knob_at(point)[0]) is not None:
            self.desk.turn(unit, notches * self.desk.playback.machine.spec.potentiometer.step_volts)

    def _knob_at(self, point: Point) -> tuple[int | None, Dial | None]:
        for unit, dial in zip(self.enlarged, self.dials, strict=True):
            if dial.rect.collidepoint(point):
                return unit, dial
        return self.rack.unit_at(point), None

    def _choose(self) -> None:
        """Enlarge the selected knob, and beside it knobs of the latest turn."""
        start, selected = self.desk.playback.start, self.desk.unit
        if selected is not None and selected not in self.enlarged:
            self.enlarged[0] = selected
        if start is None or start is self._start:
            return
        self._start = start
        for place, unit in enumerate(self.enlarged):
            driven = np.setdiff1d(np.flatnonzero(start.drive[: len(self.rack.units)]), self.enlarged)
            if unit != selected and not start.drive[unit] and len(driven):
                self.enlarged[place] = int(driven[len(driven) * (2 * place + 1) // (2 * len(self.enlarged))])

    def _bracket_source_sets(self) -> None:
        """Beside the rack, which stretch of it feeds which R-unit."""
        feeds = self.desk.playback.machine.cabinet.sets.r_unit_of[: len(self.rack.units)]
        if (np.diff(feeds) < 0).any():
            return
        top, bottom = self.rack.cell(0).top, self.rack.cell(self.rack.units[-1]).bottom
        x, hook = self.view.at(1568, 0)[0], 5 * self.scale
        for r_unit in np.unique(feeds).tolist():
            first, last = top + (bottom - top) * np.searchsorted(feeds, [r_unit, r_unit + 1]) / len(feeds)
            first, last = first + hook / 2, last - hook / 2
            polyline(self.backdrop, INK, [(x - hook, first), (x, first), (x, last), (x - hook, last)], 1.6 * self.scale)
            engrave(self.backdrop, f"R{r_unit + 1}", self.view.text(15), (x + 15 * self.scale, (first + last) / 2))
