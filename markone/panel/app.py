"""The front panel as an `App`: it lays out the bays, and routes input to them and to the desk."""

import math
from collections.abc import Callable
from pathlib import Path

import pygame
from pygame import Event, Surface

from markone.panel.bays.association import AssociationBay
from markone.panel.bays.bay import Bay, Drag
from markone.panel.bays.console import Console
from markone.panel.bays.header import Header
from markone.panel.bays.response import ResponseBay
from markone.panel.bays.sensory import PlugboardBay, SensoryBay
from markone.panel.desk import Desk
from markone.panel.keyboard import REPEATING, press_key
from markone.panel.overlays import HelpOverlay, QuestionOverlay
from markone.ui.app import App
from markone.ui.input import Finger, KeyPress, Scroll, Touch
from markone.ui.page import Page, Painter
from markone.ui.palette import ROOM
from markone.ui.shapes import Size


class FrontPanel(App):
    """The panel for `desk` in a window of `size` pixels.

    An update spends at most `budget_seconds` on running the machine. F11 calls `toggle_fullscreen`.
    """

    def __init__(
        self,
        size: Size,
        desk: Desk,
        budget_seconds: float = math.inf,
        toggle_fullscreen: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__()
        self.desk, self._budget_seconds, self._toggle_fullscreen = desk, budget_seconds, toggle_fullscreen
        self._finger: Finger = None
        self._pressed: str | None = None
        self._drag: Drag | None = None
        self._overlay: tuple[object, Bay] | None = None
        """The overlay on show, with the desk's request that it was built for."""
        self._needles_moving = False
        self.resize(size)

    def resize(self, size: Size) -> None:
        super().resize(size)
        self._build()

    def handle(self, event: Event) -> None:
        if event.type == pygame.QUIT:
            self.desk.close()
        elif event.type == pygame.DROPFILE:
            self.desk.drop(Path(event.file))
        super().handle(event)
        self.wants_exit = self.desk.closed

    def update(self, seconds: float) -> None:
        super().update(seconds)
        playback = self.desk.playback
        if playback.moving or playback.real or self._needles_moving or self.desk.overlay == "two-input":
            self.invalidate()
        notice = self.desk.notice
        self.desk.tick(seconds, self._budget_seconds)
        if self.desk.notice != notice:
            self.invalidate()
        self._needle_seconds = seconds

    def swing_needles(self, seconds: float) -> None:
        """Let time pass for the meters alone, and show the machine as it is now."""
        self._needle_seconds = seconds
        self.invalidate()

    def picture(self) -> Surface:
        """The whole frame on a new surface, with the needles at rest."""
        self.swing_needles(math.inf)
        return super().picture()

    def compose(self) -> Page:
        desk = self.desk
        if desk.playback is not self._playback:
            self._build()
        if (wanted := desk.question or desk.overlay) is None:
            self._overlay = None
            return self._page_of(self.bays)
        if wanted == "two-input":
            return self._two_input().page
        if self._overlay is None or self._overlay[0] is not wanted:
            self._needle_seconds = math.inf
            Painter().paint(under := Surface(self.viewport.size, depth=32), self._page_of(self.bays))
            self._overlay = wanted, (QuestionOverlay if desk.question else HelpOverlay)(under, self.viewport, desk)
        return self._page_of([self._overlay[1]])

    def on_touch(self, touch: Touch) -> None:
        if self.desk.overlay == "two-input":
            self._two_input().on_touch(touch)
            self._after_two_input()
        elif touch.secondary:
            return
        elif touch.phase == "down":
            self._press(touch)
        elif touch.finger != self._finger:
            return
        elif touch.phase == "up":
            self._pressed = self._drag = None
        elif self._drag and not self._covered:
            self._drag(touch.point)

    def on_scroll(self, scroll: Scroll) -> None:
        if not self._covered:
            for bay in self.bays:
                bay.scroll(scroll.point, scroll.notches)

    def on_key(self, press: KeyPress) -> None:
        desk = self.desk
        if press.alt or (press.repeat and press.key not in REPEATING):
            return
        if press.key == pygame.K_F11:
            self._toggle_fullscreen()
        elif press.key == pygame.K_q:
            desk.close()
        elif desk.overlay == "two-input":
            self._two_input().on_key(press)
            self._after_two_input()
        elif desk.question:
            self.invalidate()
            if answer := self.page.shortcuts.get(press.key):
                answer()
        elif desk.overlay:
            desk.toggle_overlay(None)
        else:
            press_key(desk, self.association.rack, press.key)

    @property
    def _covered(self) -> bool:
        return self.desk.question is not None or self.desk.overlay is not None

    def _build(self) -> None:
        """Lay out the bays for this size and this machine."""
        self._playback, self._needle_seconds = self.desk.playback, math.inf
        self._drag = self._overlay = None
        backdrop = Surface(self.viewport.size, depth=32)
        backdrop.fill(ROOM)
        parts = backdrop, self.viewport, self.desk
        header, self.sensory, plugboard = Header(*parts), SensoryBay(*parts), PlugboardBay(*parts)
        self.association, self.response, console = AssociationBay(*parts), ResponseBay(*parts), Console(*parts)
        self.bays: list[Bay] = [header, self.sensory, plugboard, self.association, self.response, console]

    def _page_of(self, bays: list[Bay]) -> Page:
        page, snapshot = Page(self.viewport, pressed=self._pressed), self.desk.playback.snapshot()
        self._needles_moving, self._needle_seconds = self.response.swing_needles(snapshot, self._needle_seconds), 0
        page.backdrop(bays[0].backdrop)
        for bay in bays:
            bay.compose(page, snapshot)
        return page

    def _press(self, touch: Touch) -> None:
        self._finger, self._pressed, self._drag = touch.finger, self.page.target_at(touch.point), None
        if self._pressed:
            self.page.targets[self._pressed].action()
        elif not self._covered:
            self._drag = next(filter(None, (bay.press(touch.point) for bay in self.bays)), None)
            if self._drag is None:
                self.desk.unit = self.desk.cell = None

    def _two_input(self) -> App:
        view = self.desk.two_input
        if view.viewport.size != self.viewport.size:
            view.resize(self.viewport.size)
        return view

    def _after_two_input(self) -> None:
        view = self.desk.two_input
        view.invalidate()
        self._pressed = self._drag = None
        if view.wants_exit:
            view.wants_exit, self.desk.overlay = False, None
