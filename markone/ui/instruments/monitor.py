"""The lamp monitor: a lamp for each photocell, ruled in blocks of five."""

from collections.abc import Callable, Hashable

import numpy as np
import pygame
from pygame import Rect, Surface

from markone.core.arrays import Bools, Floats
from markone.core.cabinet import Cabinet
from markone.ui.cache import sprite_cache
from markone.ui.palette import AMBER, BLACK, BLUE, GLOW, INK, SLATE, WELL, WHITE, Colour, mix, signed
from markone.ui.shapes import Field, Point, disc, line, stamp
from markone.ui.sprites import fault_mark, lamp

_LEAST_LAMP_PITCH = 5
_SHADES = 8


class Monitor:
    """Fills `rect`, with the square of lamps in its middle."""

    def __init__(self, rect: Rect, side: int) -> None:
        self.rect, self.side = rect, side
        pitch = min(rect.size) / (side + 0.4)
        self.pitch = float(int(pitch)) if pitch >= _LEAST_LAMP_PITCH else pitch
        self._corner = (rect.width - side * self.pitch) // 2, (rect.height - side * self.pitch) // 2
        rows, columns = np.divmod(np.arange(side**2), side)
        self._centres = (self._corner + (np.column_stack([columns, rows]) + 0.5) * self.pitch).astype(int)
        self._dark = self._unlit()
        self._face = self._dark.copy()
        self._shown: object = None
        self._cabinet: Cabinet | None = None

    def cell_at(self, point: Point) -> tuple[int, int] | None:
        """Row and column."""
        column, row = (int((point[axis] - self.rect[axis] - self._corner[axis]) // self.pitch) for axis in (0, 1))
        return (row, column) if 0 <= row < self.side and 0 <= column < self.side else None

    def centre(self, cell: int) -> Point:
        """Where on the screen the lamp of a cell is, counting row by row."""
        x, y = self._centre(cell)
        return x + self.rect.x, y + self.rect.y

    def draw(
        self,
        surface: Surface,
        lit: Bools,
        cabinet: Cabinet | None = None,
        *,
        unit: int | None = None,
        values: Floats | None = None,
    ) -> None:
        """`cabinet` adds a cross on each faulty cell, and with `unit` a + or - on each cell wired to that A-unit.
        That sign is filled if the cell is lit, and hollow if it is dark.

        `values` [side, side] replaces the lamps by signs, as large as each cell's share of the greatest value.
        """
        shades = None if values is None else _shades(values)
        if (shown := self.look(lit, unit, values)) != self._shown or cabinet is not self._cabinet:
            self._shown, self._cabinet = shown, cabinet
            self._face.blit(self._dark)
            if self.pitch < _LEAST_LAMP_PITCH:
                self._pixels(lit, shades)
            elif shades is None:
                self._stamp_cells(lit, lambda _: _bulb(self.pitch, True))
            else:
                self._stamp_cells(shades, lambda shade: _value(self.pitch, shade))
            if cabinet is not None:
                self._marks(cabinet, unit, lit)
        surface.blit(self._face, self.rect)

    @staticmethod
    def look(lit: Bools, unit: int | None = None, values: Floats | None = None) -> Hashable:
        """Equal for those arguments of `draw` that give the same picture."""
        if values is None:
            return lit.tobytes(), unit
        return None if unit is None else lit.tobytes(), unit, _shades(values).tobytes()

    def _stamp_cells(self, kinds: Field, sprite_of: Callable[[int], Surface]) -> None:
        """On each cell whose kind is not zero, the sprite of that kind. The sprites have even sides."""
        cells = np.flatnonzero(kinds)
        wanted = kinds.flat[cells].tolist()
        sprites = {kind: (sprite := sprite_of(kind), sprite.width // 2) for kind in set(wanted)}
        places = zip(map(sprites.__getitem__, wanted), self._centres[cells].tolist(), strict=True)
        self._face.fblits([(sprite, (x - half, y - half)) for (sprite, half), (x, y) in places])

    def _centre(self, cell: int) -> Point:
        x, y = self._centres[cell].tolist()
        return x, y

    def _unlit(self) -> Surface:
        face = Surface(self.rect.size, depth=32)
        face.fill(WELL)
        if self.pitch >= _LEAST_LAMP_PITCH:
            (left, top), length, rule = self._corner, self.side * self.pitch, max(1, round(self.pitch / 18))
            for block in range(5, self.side, 5):
                face.fill(SLATE, (left + block * self.pitch - (rule + 1) // 2, top, rule, length))
                face.fill(SLATE, (left, top + block * self.pitch - (rule + 1) // 2, length, rule))
            for cell in range(self.side**2):
                stamp(face, _bulb(self.pitch, False), self._centre(cell))
        return face

    def _pixels(self, lit: Bools, shades: np.ndarray | None) -> None:
        """A retina too fine for lamps."""
        if shades is None:
            colours = np.where(lit[..., None], GLOW, WELL)
        else:
            colours = np.where(shades[..., None] > 0, AMBER, BLUE) * np.abs(shades[..., None]) // _SHADES
        cells = pygame.image.frombytes(colours.astype(np.uint8).tobytes(), lit.shape, "RGB")
        self._face.blit(pygame.transform.scale(cells, (round(self.side * self.pitch),) * 2), self._corner)

    def _marks(self, cabinet: Cabinet, unit: int | None, lit: Bools) -> None:
        pitch, board = max(self.pitch, 9), cabinet.plugboard
        for cell in np.flatnonzero(cabinet.retina.dead[0] | cabinet.retina.stuck[0]).tolist():
            stamp(self._face, _fault(self.pitch), self._centre(cell))
        if unit is None:
            return
        cells, signs, broken = (array[0, :, unit] for array in (board.cells, board.signs, board.broken))
        self._face.fill((150, 150, 150), special_flags=pygame.BLEND_RGB_MULT)
        for cell in np.unique(cells[signs != 0]).tolist():
            x, y = self._centre(cell)
            wires = np.flatnonzero((cells == cell) & (signs != 0))
            for place, wire in enumerate(wires):
                shift = ((place + 0.5) / len(wires) - 0.5) * pitch
                at = x + shift, y + shift
                radius = pitch * (0.52 if len(wires) == 1 else 0.4)
                stamp(self._face, _marker(radius, int(signs[wire]), bool(lit.flat[cell])), at)
                if broken[wire]:
                    stamp(self._face, _fault(pitch * 1.3), at)


def paint_sign(surface: Surface, rect: Rect, sign: int) -> None:
    """The + or - of the monitor's values, for a key to them."""
    stamp(surface, _sign(rect.width / 2 - 2, sign, 1.0), rect.center)


def _shades(values: Floats) -> Field:
    shades: Field = np.rint(values / (np.abs(values).max() or 1) * _SHADES).astype(np.int8)
    return shades


def _clear(reach: float) -> tuple[Surface, Point]:
    half = int(reach) + 2
    return Surface((2 * half, 2 * half), pygame.SRCALPHA), (half, half)


@sprite_cache(megabytes=1)
def _bulb(pitch: float, lit: bool) -> Surface:
    sprite, middle = _clear(pitch)
    lamp(sprite, middle, pitch * (0.42 if lit else 0.33), GLOW, lit)
    return sprite


@sprite_cache(megabytes=1)
def _fault(pitch: float) -> Surface:
    sprite, middle = _clear(pitch)
    fault_mark(sprite, middle, pitch * 0.45)
    return sprite


def _value(pitch: float, shade: int) -> Surface:
    share = abs(shade) / _SHADES
    return _sign(pitch * (0.36 + 0.14 * share), 1 if shade > 0 else -1, 0.12 + 0.88 * share**0.7)


@sprite_cache(megabytes=1)
def _marker(radius: float, sign: int, lit: bool) -> Surface:
    sprite, middle = _clear(1.3 * radius)
    if lit:
        disc(sprite, WHITE, middle, 1.22 * radius)
        stamp(sprite, _sign(0.95 * radius, sign, 1.0), middle)
    else:
        disc(sprite, signed(sign), middle, radius)
        stamp(sprite, _sign(0.86 * radius - 1, sign, 0.0, signed(sign)), middle)
    return sprite


@sprite_cache(megabytes=2)
def _sign(radius: float, sign: int, brightness: float, ink: Colour = INK) -> Surface:
    sprite, (x, y) = _clear(radius + 1)
    disc(sprite, BLACK, (x, y), radius + 1)
    disc(sprite, mix(WELL, mix(signed(sign), WHITE, 0.1), brightness), (x, y), radius)
    line(sprite, ink, (x - radius * 0.55, y), (x + radius * 0.55, y), radius * 0.3)
    if sign > 0:
        line(sprite, ink, (x, y - radius * 0.55), (x, y + radius * 0.55), radius * 0.3)
    return sprite
