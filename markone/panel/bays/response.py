"""The last bay: the R-units with their lamps, forcing switches and meters, and the answer that they spell."""

import math
from dataclasses import dataclass

import numpy as np

from markone.machine.events import Snapshot
from markone.machine.operator import Reading
from markone.panel.bays.bay import Bay, Drag
from markone.ui.instruments.meter import Meter
from markone.ui.materials import engrave, inner_shadow
from markone.ui.page import Page
from markone.ui.palette import AMBER, BLUE, ENAMEL, FADED, GLOW, GREEN, INK, RED, mix
from markone.ui.shapes import Point, square
from markone.ui.sprites import SWITCH_REACH, dial_volts, lamp, switch
from markone.ui.text import write

_ROWS = 8
_ROWS_TOP, _ROWS_HEIGHT = 166, 368


@dataclass(frozen=True)
class RUnitRow:
    """One R-unit: a switch between its lamps for 0 and 1. A cabinet of more than eight has no room for meters."""

    switch: Point
    reach: float
    radius: float
    meter: Meter | None

    def side_at(self, point: Point) -> bool | None:
        """Whether a point is on the side of 1, if it is on the switch or its lamps."""
        across, down = point[0] - self.switch[0], point[1] - self.switch[1]
        return across > 0 if abs(across) < self.reach + 1.4 * self.radius and abs(down) < 1.4 * self.radius else None


class ResponseBay(Bay):
    """`rows` has a row for each R-unit of the cabinet; those that the task does not use are dimmed."""

    def build(self) -> None:
        backdrop, view, machine = self.backdrop, self.view, self.desk.playback.machine
        self.enamel(1603, 309)
        self.stage(5, "RESPONSE", "R-units add up the firing knobs", 1757, 99, 290)
        self._used = machine.cabinet.code.r_units
        full_volts = 10 ** math.ceil(math.log10(dial_volts(machine.spec) * machine.cabinet.sets.sizes.max() / 60))
        rows = self._used if self._used > _ROWS else min(_ROWS, machine.spec.response.units)
        self.rows = [self._row(number, rows, full_volts) for number in range(rows)]
        self._meter = Meter(view.rect(1657, 544, 200, 128), full_volts)
        if len(machine.labels) == 2 and self._used == 1 and max(map(len, machine.labels)) <= 6:
            for x, label in zip((1630, 1884), machine.labels, strict=False):
                engrave(backdrop, label, view.text(26, face="bold"), view.at(x, 596), max_width=46 * self.scale)
        self._sum = self.well(1757, 681, 100, 26)
        self._answer = self.well(1625, 724, 265, 80)
        inner_shadow(backdrop, self._answer, 6 * self.scale, 0.9)
        write(backdrop, "ANSWER", view.legend(14, FADED), view.at(1634, 738), "left")
        for x, word in ((1671, "CORRECT"), (1817, "WRONG")):
            engrave(backdrop, word, view.legend(17), view.at(x, 838), "left")
        self.arrow(1603, 650, 1, 0)

    def swing_needles(self, snapshot: Snapshot, seconds: float) -> bool:
        """Move each needle toward its R-unit's sum for `seconds`. Returns whether any is still moving."""
        meters = [(row.meter, number) for number, row in enumerate(self.rows[: self._used]) if row.meter]
        meters.append((self._meter, self.desk.r_unit))
        moving = [meter.swing(float(snapshot.sums_volts[number]), seconds) for meter, number in meters]
        return any(moving)

    def compose(self, page: Page, snapshot: Snapshot) -> None:
        desk, reading = self.desk, self.desk.playback.reading
        self.section(page, self._compose_switches, snapshot.states.tolist(), self._leans(snapshot))
        for meter in (*(row.meter for row in self.rows[: self._used] if row.meter), self._meter):
            page.add(meter.rect, meter.degrees, meter.draw)
        self.readout(page, self._sum, float(snapshot.sums_volts[desk.r_unit]), 1, 20)
        self.section(page, self._compose_answer, desk.r_unit, snapshot.response, reading)

    def _compose_switches(self, page: Page, states: list[int], leans: list[int]) -> None:
        for row, state, lean in zip(self.rows[: self._used], states, leans, strict=False):
            x, y = row.switch
            self.lamp(page, (x - row.reach, y), row.radius, BLUE, state < 0)
            self.lamp(page, (x + row.reach, y), row.radius, AMBER, state > 0)
            radius = row.radius * 0.85
            page.draw(square(row.switch, radius * SWITCH_REACH), switch, row.switch, radius, lean)

    def _compose_answer(self, page: Page, r_unit: int, response: str | None, reading: Reading | None) -> None:
        view = self.view
        page.write(f"Sum on R{r_unit + 1}", view.text(18), view.at(1745, 694), "right")
        answer, style = response, view.text(58, GLOW, "bold")
        if answer is None:
            answer, style = ("?", view.text(58, FADED)) if self.desk.watched else ("none", view.text(30, FADED))
        elif len(answer) > 7:
            style = view.text(32, GLOW, "bold")
        middle = self._answer.centerx, self._answer.centery + 3 * self.scale
        page.write(answer, style, middle, max_width=245 * self.scale)
        if reading and reading.response != response:
            was, place = f"was {'none' if reading.response is None else reading.response}", view.at(1881, 738)
            if self.desk.watched:
                was, place = f"{reading.response or '?'} \u2192", view.at(1718, 772)
            page.write(was, view.text(19, mix(RED, GLOW, 0.4), "bold"), place, "right", 90 * self.scale)
        self.lamp(page, view.at(1647, 838), 17 * self.scale, GREEN, reading is not None and reading.right)
        self.lamp(page, view.at(1793, 838), 17 * self.scale, RED, reading is not None and not reading.right)

    def press(self, point: Point) -> Drag | None:
        for number, row in enumerate(self.rows[: self._used]):
            if (state := row.side_at(point)) is not None:
                self.desk.force(number, state)
            elif row.meter and row.meter.rect.collidepoint(point):
                self.desk.r_unit = number
        return None

    def _leans(self, snapshot: Snapshot) -> list[int]:
        """A switch is held over for as long as the firing units of its source set are being driven."""
        sets = self.desk.playback.machine.cabinet.sets
        leans: list[int] = np.sign(sets.total(snapshot.driven.astype(int) * snapshot.active)).tolist()
        return leans

    def _row(self, number: int, rows: int, full_volts: float) -> RUnitRow:
        backdrop, view, scale = self.backdrop, self.view, self.scale
        ink = INK if number < self._used else mix(INK, ENAMEL, 0.5)
        if rows <= _ROWS:
            left, middle, reach, radius, y = 1622, 1732, 48, 14.0, _ROWS_TOP + (number + 0.5) * _ROWS_HEIGHT / _ROWS
            meter = Meter(view.rect(1818, y - 21.5, 72, 43), full_volts)
            meter.draw(backdrop, 0)
            heads = number == 0
        else:
            column, place = divmod(number, down := math.ceil(rows / 2))
            left, reach, radius = 1614 + 146 * column, 32, min(12, _ROWS_HEIGHT / down * 0.42)
            middle, y, meter, heads = left + 84, _ROWS_TOP + (place + 0.5) * _ROWS_HEIGHT / down, None, place == 0
        row = RUnitRow(view.at(middle, y), reach * scale, radius * scale, meter)
        engrave(backdrop, f"R{number + 1}", view.text(20 if meter else 16, ink, "bold"), view.at(left, y), "left")
        if heads:
            for offset, word in ((-reach, "0"), (0, "FORCE" if meter else ""), (reach, "1")):
                style = view.text(18, face="bold") if offset else view.legend(14)
                engrave(backdrop, word, style, view.at(middle + offset, _ROWS_TOP - 9))
            engrave(backdrop, "SUM" if meter else "", view.legend(14), view.at(1854, _ROWS_TOP - 9))
        if number >= self._used:
            lamp(backdrop, view.at(middle - reach, y), row.radius, BLUE, 0)
            lamp(backdrop, view.at(middle + reach, y), row.radius, AMBER, 0)
            switch(backdrop, row.switch, row.radius * 0.85)
        return row
