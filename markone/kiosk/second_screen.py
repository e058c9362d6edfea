"""The second screen: the whole front panel of the visitor's machine, for those who watch.

The machine's engraved lettering is English, as on the real one. Every sentence is in the visitor's language.
"""

import numpy as np
from pygame import Rect, Surface

from markone.cards.card import Picture
from markone.kiosk.activities.pace import paced
from markone.kiosk.activities.stimuli import Drawing, Stimulus
from markone.kiosk.kiosk import Kiosk
from markone.kiosk.screens.waiting import Closed
from markone.kiosk.view.cards import paint_pad
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.machine.machine import Machine
from markone.panel.bays.association import AssociationBay
from markone.panel.bays.header import Header
from markone.panel.bays.response import ResponseBay
from markone.panel.bays.sensory import PlugboardBay, SensoryBay
from markone.panel.desk import Desk
from markone.panel.playback import Playback
from markone.session.session import Session
from markone.ui.app import App
from markone.ui.palette import IVORY, ROOM
from markone.ui.shapes import Size, as_image

_STRIP = Rect(48, 904, 1824, 152)
"""Where the operator's console would be."""
_DRAWING_PIXELS = 400
_TITLE = Rect(24, 10, 556, 54)


class _WatchedDesk(Desk):
    """A desk that nobody works. Its easel follows the view, which does not flash."""

    watched = True

    def __init__(self, view: MachineView) -> None:
        super().__init__(Playback(Session("machine", "", view.machine, None)))
        self.view = view
        self._shown: tuple[int, Picture | None] = -1, None

    def picture(self) -> Picture | None:
        view = self.view
        if self._shown[0] != view.changes:
            self._shown = view.changes, _picture_of(view.card) if view.card else view.snapshot.lit * np.uint8(255)
        return self._shown[1]


def _picture_of(card: Stimulus) -> Picture:
    if not isinstance(card, Drawing):
        return card.picture
    pad = Surface((_DRAWING_PIXELS, _DRAWING_PIXELS), depth=32)
    paint_pad(pad, pad.get_rect(), card)
    return np.asarray(as_image(pad))


class SecondScreen(App):
    """Shows the machine that `kiosk` last showed in this visit, and takes no input. It never runs the machine."""

    def __init__(self, kiosk: Kiosk, size: Size) -> None:
        super().__init__()
        exhibit = kiosk.visit.exhibit
        self._kiosk, self._visit = kiosk, kiosk.visit
        self._untaught = MachineView(Machine(paced(exhibit.spec), ["1", "2"], exhibit.seed))
        self._desk = _WatchedDesk(kiosk.screen.view or self._untaught)
        self._needle_seconds = 0.0
        self.resize(size)

    @property
    def machine(self) -> Machine:
        """The machine on show."""
        return self._desk.view.machine

    def resize(self, size: Size) -> None:
        super().resize(size)
        backdrop = Surface(size, depth=32)
        backdrop.fill(ROOM)
        parts = backdrop, self.viewport, self._desk
        self._bays = [bay(*parts) for bay in (Header, SensoryBay, PlugboardBay, AssociationBay)]
        self._response = ResponseBay(*parts)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        kiosk, shown = self._kiosk, self._desk.view
        view = kiosk.screen.view or (shown if kiosk.visit is self._visit else self._untaught)
        self._visit = kiosk.visit
        if view.machine is not shown.machine:
            shown.machine.listeners.remove(self._desk.playback.subscription)
            self._desk = _WatchedDesk(view)
            self.resize(self.viewport.size)
        playback = self._desk.playback
        self._desk.view, playback.cards, playback.reading = view, view.machine.lessons, view.reading
        self._needle_seconds += seconds
        self.invalidate()

    def compose(self) -> KioskPage:
        kiosk, snapshot = self._kiosk, self._desk.view.snapshot
        page = KioskPage(self.viewport, 1, kiosk.visit.language, museum=kiosk.visit.exhibit.museum)
        if isinstance(kiosk.screen, Closed):
            return page
        self._response.swing_needles(snapshot, self._needle_seconds)
        self._needle_seconds = 0
        page.backdrop(self._response.backdrop)
        for bay in (*self._bays, self._response):
            bay.compose(page, snapshot)
            for name, (rect, align) in bay.remarks.items():
                page.text(rect, page.say(f"second.{name}", count=self.machine.spec.wires), 18, align=align)
        page.text(_TITLE, kiosk.visit.title, 26, IVORY, bold=True)
        words, signature = page.columns(_STRIP, 3, 2)
        page.text(words, kiosk.page.headline or kiosk.visit.title, 56, IVORY, bold=True, align="left")
        page.signature(signature.inflate(0, -40))
        return page
