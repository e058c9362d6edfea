"""The plugboard: a mat of wires from the S-units on the left to the A-units on the right."""

import math

import numpy as np
import pygame
from PIL import Image, ImageDraw
from pygame import Rect, Surface

from markone.core.arrays import Ints
from markone.core.cabinet import Cabinet
from markone.machine.events import Snapshot
from markone.panel.kit.materials import inner_shadow
from markone.panel.kit.palette import AMBER, BLACK, BLUE, GLOW, SLATE, WELL, WHITE, mix, signed
from markone.panel.kit.shapes import Field, Point, box, polyline, tinted
from markone.panel.kit.sprites import fault_mark

SAMPLE_WIRES = 240
_MAT_WIRES = 700
_MOST_CROSSES = 12
_FINER = 2
_BENDS = 44


class Plugboard:
    """Draws a sample of the real wires. Those from lit cells glow: amber if they excite, blue if they inhibit.

    The sample is drawn once, as a map of which wire lies on top at each pixel; a card only recolours the map.
    """

    def __init__(self, rect: Rect, cabinet: Cabinet) -> None:
        self.rect, self._cabinet = rect, cabinet
        board = cabinet.plugboard
        self._cells, self._signs = board.cells[0].ravel(), board.signs[0].ravel()
        self._counts = cabinet.retina.gain.shape[1], board.cells.shape[2]
        self._gauge = max(0.9, math.sqrt(rect.width * rect.height) / 330)
        self._strip = max(3, round(min(rect.width * 0.06, 12 * self._gauge)))
        wires = np.random.RandomState(0).permutation(np.flatnonzero(self._signs))
        self._sample = wires[:SAMPLE_WIRES]
        self._mat = self._lay_mat(wires[SAMPLE_WIRES : SAMPLE_WIRES + _MAT_WIRES])
        self._pixels, self._owners, self._cover = self._map()
        self._face = self._mat.copy()
        self._shown: object = None

    def draw(
        self, surface: Surface, snapshot: Snapshot, cabinet: Cabinet | None = None, unit: int | None = None
    ) -> None:
        """`cabinet` brings the faults up to date. With `unit`, that A-unit's wires alone stand out."""
        shown = snapshot.lit.tobytes(), snapshot.active.tobytes(), unit
        if shown != self._shown or (cabinet is not None and cabinet is not self._cabinet):
            self._shown, self._cabinet = shown, cabinet or self._cabinet
            broken = self._cabinet.plugboard.broken[0].ravel()
            live = snapshot.lit.ravel()[self._cells] & ~broken
            self._face.blit(self._mat)
            if unit is None:
                self._glow(live[self._sample])
                marked = np.flatnonzero(broken)[:_MOST_CROSSES]
            else:
                wires = np.arange(unit, len(live), self._counts[1])
                marked = wires[broken[wires]]
                self._single_out(wires[self._signs[wires] != 0][:60], live)
            for wire in marked.tolist():
                fault_mark(self._face, self._route(wire)[_BENDS // 2], 5 * self._gauge)
            self._jacks(0, snapshot.lit.ravel())
            self._jacks(1, snapshot.active)
        surface.blit(self._face, self.rect)

    def _route(self, wire: int) -> list[Point]:
        """A slack curve between the wire's two jacks, always the same one."""
        width, height = self.rect.size
        start = np.array([self._strip, (self._cells[wire] + 0.5) / self._counts[0] * height])
        end = np.array([width - self._strip, (wire % self._counts[1] + 0.5) / self._counts[1] * height])
        slack = np.sin(wire * np.sqrt([2, 3, 5, 7]) * 100) * [0.7, 1, 0.7, 1]
        first = start + np.array([width * (0.7 + 0.85 * slack[0]), height * (0.04 + 0.16 * slack[1])])
        second = end + np.array([-width * (0.7 + 0.85 * slack[2]), height * (0.04 + 0.16 * slack[3])])
        t = np.linspace(0, 1, _BENDS + 1)[:, None]
        curve = (1 - t) ** 3 * start + 3 * t * (1 - t) ** 2 * first + 3 * t**2 * (1 - t) * second + t**3 * end
        return list(map(tuple, curve.tolist()))

    def _fine_route(self, wire: int) -> list[Point]:
        return [(x * _FINER, y * _FINER) for x, y in self._route(wire)]

    def _lay_mat(self, behind: Ints) -> Surface:
        image = Image.new("RGB", (self.rect.width * _FINER, self.rect.height * _FINER), WELL)
        pen, wires, width = (
            ImageDraw.Draw(image),
            [*behind.tolist(), *self._sample.tolist()],
            round(self._gauge * _FINER),
        )
        for place, wire in enumerate(wires):
            route, nearness = self._fine_route(wire), (place + 1) / len(wires)
            pen.line(route, BLACK, width + 2)
            pen.line(
                route,
                mix(WELL, mix((128, 124, 116), signed(self._signs[wire]), 0.14), 0.16 + 0.46 * nearness**2),
                width,
            )
        mat = Surface(self.rect.size, depth=32)
        mat.blit(pygame.image.frombytes(image.reduce(_FINER).tobytes(), self.rect.size, "RGB"))
        inner_shadow(mat, mat.get_rect(), 8 * self._gauge, 0.7)
        for x in (0, self.rect.width - self._strip):
            box(mat, SLATE, Rect(x, 0, self._strip, self.rect.height), 0, mix(SLATE, BLACK, 0.35))
        return mat

    def _map(self) -> tuple[Ints, Ints, Field]:
        """For every pixel that a wire of the sample touches: its number, the wire, and how much of it is covered."""
        pixels, cover = [], []
        scratch = Surface(self.rect.size, depth=32)
        reach = max(0, self._gauge - 1.2) / 2
        offsets = {(reach * x, reach * y) for x, y in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))}
        for wire in self._sample.tolist():
            route = np.array(self._route(wire))
            strands = [pygame.draw.aalines(scratch, WHITE, False, (route + offset).tolist()) for offset in offsets]
            area = strands[0].unionall(strands)
            red = pygame.surfarray.pixels2d(scratch).T[area.top : area.bottom]
            found = np.flatnonzero(red != 0)
            pixels.append(found + area.top * self.rect.width)
            cover.append(red.flat[found] & 255)
            red[:] = 0
        owners = np.repeat(np.arange(len(pixels)), [len(some) for some in pixels])
        return np.concatenate(pixels).astype(np.int32), owners.astype(np.int16), np.concatenate(cover).astype(np.uint8)

    def _glow(self, live: Field) -> None:
        width, height = self.rect.size
        for sign, colour in ((-1, mix(BLUE, BLACK, 0.25)), (1, AMBER)):
            chosen = np.flatnonzero((live & (self._signs[self._sample] == sign)).take(self._owners))
            cover = np.zeros(width * height, np.uint8)
            np.maximum.at(cover, self._pixels.take(chosen), self._cover.take(chosen))
            wires = tinted(cover.reshape(height, width), colour)
            self._face.blit(wires, (self._strip, 0), wires.get_rect().inflate(-2 * self._strip, 0))

    def _single_out(self, wires: Ints, live: Field) -> None:
        self._face.fill((120, 120, 120), self._face.get_rect().inflate(-2 * self._strip, 0), pygame.BLEND_RGB_MULT)
        for wire in sorted(wires.tolist(), key=lambda wire: bool(live[wire])):
            colour = signed(self._signs[wire]) if live[wire] else mix(signed(self._signs[wire]), WELL, 0.6)
            polyline(self._face, colour, self._route(wire), self._gauge * (2.2 if live[wire] else 1.1))

    def _jacks(self, end: int, firing: Field) -> None:
        """One strip of jacks. Where there are more units than jacks, a jack stands for the first of several."""
        pitch = max(3, round(self._strip / 3))
        rows, dot = self.rect.height // pitch, max(1, pitch * 3 // 5)
        left = end * (self.rect.width - self._strip) + (self._strip - pitch - dot) // 2
        for jack, fires in enumerate(firing[np.arange(2 * rows) * len(firing) // max(1, 2 * rows)].tolist()):
            self._face.fill(GLOW if fires else WELL, (left + jack % 2 * pitch, jack // 2 * pitch + 1, dot, dot))
