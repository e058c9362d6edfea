"""The whole front of the cabinet at one size: it draws frames and takes pygame's events, with or without a window."""

import math
from pathlib import Path

import pygame
from pygame import Event, Surface

from markone.panel.bays.association import Association
from markone.panel.bays.bay import Bay, Drag, Grid, Key
from markone.panel.bays.console import Console
from markone.panel.bays.crown import Crown
from markone.panel.bays.response import Response
from markone.panel.bays.sensory import Sensory
from markone.panel.bays.sheets import Instructions, Query
from markone.panel.bays.wiring import Wiring
from markone.panel.desk import Desk
from markone.panel.keyboard import press_key
from markone.ui.palette import ROOM
from markone.ui.shapes import Point


class Front:
    def __init__(self, size: tuple[int, int], desk: Desk) -> None:
        self.size, self.desk, self.grid = size, desk, Grid(size)
        self._held: Key | None = None
        self._drag: Drag | None = None
        self._pointer: Point = 0, 0
        self._cover: tuple[object, Bay] | None = None
        self._two_input_face: Surface | None = None
        self._build()

    def draw(self, surface: Surface, seconds: float = math.inf) -> None:
        """One frame, `seconds` after the last."""
        if self.desk.sheet == "two-input":
            self._paint_two_input(surface)
        else:
            self._paint(surface, self.showing(), seconds)

    def picture(self) -> Surface:
        surface = Surface(self.size, depth=32)
        self.draw(surface)
        return surface

    def showing(self) -> list[Bay]:
        """The bays, built anew if another machine was opened, or else the sheet that covers them."""
        if self.desk.session is not self._session:
            self._build()
        if (wanted := self.desk.question or self.desk.sheet) is None:
            self._cover = None
            return self.bays
        if self._cover is None or self._cover[0] is not wanted:
            under = Surface(self.size, depth=32)
            self._paint(under, self.bays, math.inf)
            self._cover = wanted, (Query if self.desk.question else Instructions)(under, self.grid, self.desk)
        return [self._cover[1]]

    def handle(self, event: Event) -> None:
        """Positions are in the pixels of the surface that is drawn on."""
        self._pointer = getattr(event, "pos", self._pointer)
        if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_q):
            self.desk.close()
        elif event.type == pygame.DROPFILE:
            self.desk.drop(Path(event.file))
        elif self.desk.sheet == "two-input":
            self._hand_to_two_input(event)
        else:
            self._hand_to_bays(event)

    def _hand_to_two_input(self, event: Event) -> None:
        view = self.desk.two_input
        self._release()
        view.handle(event)
        if view.wants_back or (event.type == pygame.KEYDOWN and event.key == pygame.K_t):
            view.wants_back, self.desk.sheet = False, None

    def _hand_to_bays(self, event: Event) -> None:
        bays = self.showing()
        if event.type == pygame.KEYDOWN:
            press_key(self.desk, self.association.rack, event.key)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._press(bays, event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._release()
        elif event.type == pygame.MOUSEMOTION and self._drag and bays is self.bays:
            self._drag(event.pos)
        elif event.type == pygame.MOUSEWHEEL and event.y:
            for bay in bays:
                bay.scroll(self._pointer, event.y)

    def _build(self) -> None:
        self._session, self._drag = self.desk.session, None
        backdrop = Surface(self.size, depth=32)
        backdrop.fill(ROOM)
        parts = backdrop, self.grid, self.desk
        crown, self.sensory, wiring = Crown(*parts), Sensory(*parts), Wiring(*parts)
        self.association, self.response, self.console = Association(*parts), Response(*parts), Console(*parts)
        self.bays: list[Bay] = [crown, self.sensory, wiring, self.association, self.response, self.console]
        self._cover = None

    def _paint(self, surface: Surface, bays: list[Bay], seconds: float) -> None:
        snapshot = self.desk.session.machine.snapshot()
        surface.blit(bays[0].backdrop)
        for bay in bays:
            bay.draw(surface, snapshot, seconds)
            for key in bay.keys:
                key.draw(surface, self.grid.scale)

    def _paint_two_input(self, surface: Surface) -> None:
        if self._two_input_face is None:
            self._two_input_face = Surface(self.size, depth=32)
            self.desk.two_input.resize(self.size)
        self.desk.two_input.draw(self._two_input_face)
        surface.blit(self._two_input_face)

    def _press(self, bays: list[Bay], point: Point) -> None:
        self._release()
        self._held = next((key for bay in bays for key in bay.keys if key.rect.collidepoint(point)), None)
        if self._held:
            self._held.pressed = True
            self._held.action()
            return
        self._drag = next(filter(None, (bay.press(point) for bay in bays)), None)
        if self._drag is None and bays is self.bays:
            self.desk.unit = self.desk.cell = None

    def _release(self) -> None:
        if self._held:
            self._held.pressed = False
        self._held = self._drag = None
