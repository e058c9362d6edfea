"""Places the toolkit's instruments on a kiosk page."""

from collections.abc import Callable, Hashable, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

import numpy as np
from pygame import Rect, Surface
from scipy.ndimage import gaussian_filter

from markone.core.arrays import Floats
from markone.kiosk.view.machine_view import DIALS, MachineView
from markone.kiosk.view.page import KioskPage
from markone.machine.machine import Machine
from markone.ui.instruments.chart import Chart
from markone.ui.instruments.dial import Dial
from markone.ui.instruments.meter import Meter
from markone.ui.instruments.monitor import Monitor
from markone.ui.instruments.plugboard import PlugboardView
from markone.ui.instruments.rack import Rack
from markone.ui.palette import GLOW
from markone.ui.two_input.instrument import TwoInputInstrument
from markone.ui.two_input.scope import Scope
from markone.ui.two_input.walkthrough import Walkthrough
from markone.ui.viewport import grid

Instrument = TypeVar("Instrument")


class InstrumentPool:
    """Builds each instrument when it is first painted, and keeps it. Plugboards show the wiring of `wired`."""

    def __init__(self, wired: Machine) -> None:
        self._wired = wired
        self._built: dict[Hashable, Any] = {}
        self._boards: dict[Hashable, PlugboardView] = {}

    def wipe(self) -> None:
        """Erase every image of a card. A plugboard is slow to build, so it is darkened and kept."""
        self._built.clear()
        for board in self._boards.values():
            board.draw(Surface((1, 1), depth=32), self._wired.snapshot())

    def monitor(self, page: KioskPage, rect: Rect, view: MachineView, caption: str, unit: int | None = None) -> None:
        """The retina's lamps; with `unit`, also the cells that are wired to that A-unit."""
        page.well(rect, caption)
        lit, cabinet = view.snapshot.lit, view.machine.cabinet
        self._place(
            page,
            rect,
            "monitor",
            (lit.tobytes(), unit),
            lambda area: Monitor(area, len(lit)),
            lambda monitor, surface: monitor.draw(surface, lit, cabinet, unit=unit),
            opaque=True,
        )

    def monitor_at(self, page: KioskPage, rect: Rect, view: MachineView) -> Monitor:
        """The monitor that is painted there, to ask it where its lamps are."""
        return self._get(page.viewport.rect(*rect), "monitor", lambda area: Monitor(area, len(view.snapshot.lit)))

    def learned(self, page: KioskPage, rect: Rect, values: Floats, caption: str) -> None:
        """The knobs' values, projected onto the retina. Smoothing hides the randomness of the wiring."""
        page.well(rect, caption)
        values = gaussian_filter(values, 0.8)
        brightest = np.quantile(np.abs(values), 0.93)
        values = values.clip(-brightest, brightest)
        self._place(
            page,
            rect,
            "monitor",
            Monitor.look(values > 0, values=values),
            lambda area: Monitor(area, len(values)),
            lambda monitor, surface: monitor.draw(surface, values > 0, values=values),
            opaque=True,
        )

    def plugboard(self, page: KioskPage, rect: Rect, view: MachineView, caption: str) -> None:
        """The wires, of which those from lit cells glow."""
        page.well(rect, caption)
        area, snapshot = page.viewport.rect(*rect), view.snapshot
        look = snapshot.lit.tobytes(), snapshot.active.tobytes()
        page.add(area, look, lambda surface: self.board(area).draw(surface, snapshot))
        page.sharpen(rect)

    def board(self, area: Rect) -> PlugboardView:
        """The plugboard that fills these pixels."""
        if tuple(area) not in self._boards:
            self._boards[tuple(area)] = PlugboardView(area, self._wired.cabinet)
        return self._boards[tuple(area)]

    def rack(
        self,
        page: KioskPage,
        rect: Rect,
        view: MachineView,
        caption: str,
        units: range | None = None,
        selected: int | None = None,
    ) -> None:
        """The knobs of `units`, by default all. A dead unit leaves a hole."""
        page.well(rect, caption)
        self.rack_at(page, rect, view, units).compose(page, view.snapshot, view.machine.cabinet, selected, holes=True)
        page.sharpen(rect)

    def rack_at(self, page: KioskPage, rect: Rect, view: MachineView, units: range | None = None) -> Rack:
        """The rack that is painted there, to ask it where its knobs are."""
        return self._get(page.viewport.rect(*rect), ("rack", units), lambda area: Rack(area, view.machine.spec, units))

    def dial(self, page: KioskPage, rect: Rect, view: MachineView, unit: int | None, from_volts: float | None) -> None:
        """One enlarged knob, with a wedge from `from_volts`. With no `unit` it stands at zero."""
        state: tuple[float, int, float | None] = 0, 0, None
        if unit is not None:
            state = float(view.snapshot.values_volts[unit]), int(view.snapshot.turning[unit]), from_volts
        self._place(
            page,
            rect,
            "dial",
            state,
            lambda area: Dial(area, view.machine.spec),
            lambda dial, surface: dial.draw(surface, *state),
        )

    def dials(self, page: KioskPage, rect: Rect, view: MachineView) -> None:
        """The enlarged knobs, in a row or else a square. Each has its number from the first time that it turns."""
        cells = grid(rect, DIALS, DIALS if rect.width > 1.8 * rect.height else DIALS // 2, 0)
        for cell, unit in zip_longest(cells, view.dials):
            from_volts = None if view.from_volts is None or unit is None else float(view.from_volts[unit])
            side = min(cell.width, cell.height - 30)
            face = Rect(cell.x, cell.centery - (side + 30) // 2, cell.width, side)
            self.dial(page, face, view, unit, from_volts)
            if unit is not None:
                page.text(Rect(cell.x, face.bottom - 2, cell.width, 32), page.say("parts.knob", number=unit + 1), 23)

    def meter(self, page: KioskPage, rect: Rect, volts: float) -> None:
        """A meter with its needle at `volts`."""
        self._place(page, rect, "meter", volts, Meter, lambda meter, surface: meter.draw(surface, volts))

    def chart(self, page: KioskPage, rect: Rect, wrong: Sequence[bool], span: int, caption: str) -> None:
        """The strip chart of the last `span` cards."""
        page.well(rect, caption)
        marks = tuple(wrong)
        self._place(
            page,
            rect,
            "chart",
            marks,
            lambda area: Chart(area, span),
            lambda chart, surface: chart.draw(surface, marks),
        )

    def two_inputs(self, page: KioskPage, rect: Rect, walkthrough: Walkthrough) -> None:
        """The two-input perceptron's screen and knobs."""
        look, draw = (walkthrough, walkthrough.version), lambda scope, surface: scope.draw(surface, walkthrough)
        self._place(page, rect, "scope", look, TwoInputInstrument, draw, opaque=True)

    def scope(self, page: KioskPage, rect: Rect, walkthrough: Walkthrough) -> None:
        """The two-input perceptron's screen alone."""
        page.well(rect)
        look, draw = (walkthrough, walkthrough.version), lambda scope, surface: scope.draw(surface, walkthrough)
        self._place(page, rect, "bare scope", look, Scope, draw, opaque=True)

    def _place(
        self,
        page: KioskPage,
        rect: Rect,
        kind: Hashable,
        look: Hashable,
        build: Callable[[Rect], Instrument],
        draw: Callable[[Instrument, Surface], None],
        opaque: bool = False,
    ) -> None:
        area = page.viewport.rect(*rect)
        page.add(area, (kind, look), lambda surface: draw(self._get(area, kind, build), surface), opaque=opaque)
        page.sharpen(rect)

    def _get(self, area: Rect, kind: Hashable, build: Callable[[Rect], Instrument]) -> Instrument:
        key = *area, kind
        if key not in self._built:
            if len(self._built) > 24:
                self._built.clear()
            self._built[key] = build(area)
        instrument: Instrument = self._built[key]
        return instrument


def answer_window(page: KioskPage, rect: Rect, answer: str | None, caption: str) -> None:
    """The machine's answer in lights, or a question mark."""
    page.well(rect, caption)
    text = answer or "?"
    page.text(rect.inflate(-20, -10), text, min(130, rect.height * 0.68) if len(text) < 2 else 64, GLOW, bold=True)
