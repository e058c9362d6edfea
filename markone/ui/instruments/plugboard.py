"""The plugboard: a mat of wires from the S-units on the left to the A-units on the right."""

import math

import numpy as np
import pygame
from PIL import Image
from pygame import Rect, Surface

from markone.core.arrays import Ints
from markone.core.cabinet import Cabinet
from markone.machine.events import Snapshot
from markone.ui.materials import inner_shadow
from markone.ui.palette import AMBER, BLACK, BLUE, GLOW, SLATE, WELL, WHITE, mix, signed
from markone.ui.shapes import Field, box, polyline_cover, tinted
from markone.ui.sprites import fault_mark

SAMPLE_WIRES = 240
_MAT_WIRES = 700
_MOST_CROSSES = 40
_FINER = 2
_BENDS = 44
_INSULATION = 128, 124, 116


class PlugboardView:
    """Draws a sample of the real wires. Those from lit cells glow: amber if they excite, blue if they inhibit.

    The sample is drawn once, as the pixels of each wire; a card only chooses among them.
    """

    def __init__(self, rect: Rect, cabinet: Cabinet) -> None:
        self.rect, self._cabinet = rect, cabinet
        board = cabinet.plugboard
        self._cells, self._signs = board.cells[0].ravel(), board.signs[0].ravel()
        self._counts = cabinet.retina.gain.shape[1], board.cells.shape[2]
        self._gauge = max(0.9, math.sqrt(rect.width * rect.height) / 330)
        self._strip = max(5, round(min(rect.width * 0.06, 12 * self._gauge)))
        wires = np.random.RandomState(0).permutation(np.flatnonzero(self._signs))
        self._sample = wires[:SAMPLE_WIRES]
        self._mat = self._paint_mat(wires[SAMPLE_WIRES : SAMPLE_WIRES + _MAT_WIRES])
        self._strands = self._map()
        self._face = self._mat.copy()
        self._shown: object = None
        self._firing = b""
        self._traces: dict[tuple[int, bool], tuple[Rect, Image.Image]] = {}
        """The highlighted unit's wires as they have been drawn so far, live or not."""

    def draw(
        self, surface: Surface, snapshot: Snapshot, cabinet: Cabinet | None = None, unit: int | None = None
    ) -> None:
        """`cabinet` brings the faults up to date. With `unit`, that A-unit's wires alone stand out."""
        shown = snapshot.lit.tobytes(), unit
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
                self._highlight(wires[self._signs[wires] != 0][:60], live)
            for x, y in self._routes(marked)[:, _BENDS // 2].tolist():
                fault_mark(self._face, (x, y), 5 * self._gauge)
            self._jacks(0, snapshot.lit.ravel())
            self._firing = b""
        if (firing := snapshot.active.tobytes()) != self._firing:
            self._firing = firing
            self._jacks(1, snapshot.active)
        surface.blit(self._face, self.rect)

    def _routes(self, wires: Ints) -> Field:
        """[wires, points, 2]: a slack curve between each wire's two jacks, always the same one."""
        (width, height), (cells, units) = self.rect.size, self._counts
        slack = np.sin(np.outer(np.sqrt([2, 3, 5, 7]), wires) * 100)
        left, right = (self._cells[wires] + 0.5) / cells, (wires % units + 0.5) / units
        across = [0 * left, 0.7 + 0.6 * slack[0], 0.3 - 0.6 * slack[1], 0 * right + 1]
        down = [left, left + 0.04 + 0.16 * slack[2], right + 0.04 + 0.16 * slack[3], right]
        t = np.linspace(0, 1, _BENDS + 1)
        bezier = np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
        xs, ys = np.transpose(across) @ bezier, np.transpose(down) @ bezier
        return np.stack([self._strip + xs * (width - 2 * self._strip), ys * height], axis=-1)

    def _paint_mat(self, behind: Ints) -> Surface:
        fine, width = (
            Surface((self.rect.width * _FINER, self.rect.height * _FINER), depth=32),
            round(self._gauge * _FINER),
        )
        fine.fill(WELL)
        wires = np.concatenate([behind, self._sample])
        for place, (sign, route) in enumerate(
            zip(self._signs[wires], (self._routes(wires) * _FINER).tolist(), strict=True)
        ):
            nearness = round((place + 1) / len(wires), 1)
            colour = mix(WELL, mix(_INSULATION, signed(sign), 0.14), 0.16 + 0.46 * nearness**2)
            pygame.draw.lines(fine, BLACK, False, route, width + 2)
            pygame.draw.lines(fine, colour, False, route, width)
        mat = pygame.transform.smoothscale(fine, self.rect.size)
        inner_shadow(mat, mat.get_rect(), 8 * self._gauge, 0.7)
        for x in (0, self.rect.width - self._strip):
            box(mat, SLATE, Rect(x, 0, self._strip, self.rect.height), 0, mix(SLATE, BLACK, 0.35))
        return mat

    def _map(self) -> list[tuple[Ints, Field]]:
        """For each wire of the sample: the numbers of the pixels that it touches, and its opacity as a top byte."""
        wires, scratch = [], Surface(self.rect.size, depth=32)
        reach = max(0, self._gauge - 1.2) / 2
        offsets = {(reach * x, reach * y) for x, y in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))}
        for route in self._routes(self._sample):
            strands = [pygame.draw.aalines(scratch, WHITE, False, (route + offset).tolist()) for offset in offsets]
            area = strands[0].unionall(strands)
            red = pygame.surfarray.pixels2d(scratch).T[area.top : area.bottom]
            found = np.flatnonzero(red != 0)
            wires.append((found + area.top * self.rect.width, red.flat[found].astype("<u4") << 24))
            red[:] = 0
        return wires

    def _glow(self, live: Field) -> None:
        (width, height), inner = self.rect.size, self._face.get_rect().inflate(-2 * self._strip, 0)
        for sign, (red, green, blue) in ((-1, mix(BLUE, BLACK, 0.25)), (1, AMBER)):
            if chosen := [self._strands[wire] for wire in np.flatnonzero(live & (self._signs[self._sample] == sign))]:
                numbers, opacities = map(np.concatenate, zip(*chosen, strict=True))
                pixels = np.zeros(width * height, "<u4")
                np.maximum.at(pixels, numbers, opacities | (red << 16 | green << 8 | blue))
                self._face.blit(pygame.image.frombuffer(pixels.data, (width, height), "BGRA"), inner, inner)

    def _highlight(self, wires: Ints, live: Field) -> None:
        self._face.fill((120, 120, 120), self._face.get_rect().inflate(-2 * self._strip, 0), pygame.BLEND_RGB_MULT)
        wires = wires[np.argsort(live[wires])]
        self._traces = {key: trace for key, trace in self._traces.items() if key[0] in wires}
        for wire, route in zip(wires, self._routes(wires).tolist(), strict=True):
            colour = signed(self._signs[wire]) if live[wire] else mix(signed(self._signs[wire]), WELL, 0.6)
            if (key := (wire, live[wire])) not in self._traces:
                gauge = self._gauge * (2.2 if live[wire] else 1.1)
                self._traces[key] = polyline_cover(route, gauge, self._face.get_rect())
            area, cover = self._traces[key]
            self._face.blit(tinted(cover, colour), area)

    def _jacks(self, end: int, firing: Field) -> None:
        """One strip of jacks. Where there are more units than jacks, a jack stands for the first of several."""
        pitch = max(3, round(self._strip / 3))
        rows, dot = self.rect.height // pitch, max(1, pitch * 3 // 5)
        left = end * (self.rect.width - self._strip) + (self._strip - pitch - dot) // 2
        lamps = firing[np.arange(2 * rows) * len(firing) // max(1, 2 * rows)].reshape(rows, 2).T
        colours = np.where(lamps, self._face.map_rgb(GLOW), self._face.map_rgb(WELL))
        xs, ys = (np.add.outer(np.arange(count) * pitch, np.arange(dot)).ravel() for count in (2, rows))
        pygame.surfarray.pixels2d(self._face)[np.ix_(xs + left, ys + 1)] = colours.repeat(dot, 0).repeat(dot, 1)
