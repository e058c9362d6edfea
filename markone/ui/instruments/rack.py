"""The rack of A-units: for each a knob, and a lamp that is lit while the unit fires."""

import math
from operator import methodcaller

import numpy as np
from pygame import Rect, Surface

from markone.core.arrays import Ints
from markone.core.cabinet import Cabinet
from markone.machine.events import Snapshot
from markone.spec.loading import Spec
from markone.ui.cache import sprite_cache
from markone.ui.materials import inner_shadow
from markone.ui.page import Page, Piece
from markone.ui.palette import BLACK, GLOW, RED, SLATE, WELL, WHITE, Colour, mix, signed
from markone.ui.shapes import Point, arc, box, disc, polygon
from markone.ui.sprites import STOP_DEGREES, dial_volts, fault_mark, knob, lamp

_ASSEMBLY = 4, 2
"""Knobs across and down one assembly of eight."""
_KNOBS = math.prod(_ASSEMBLY)
_TALLNESS = 1.22
_LEAST_CELL_WIDTH = 9
NOTCH_DEGREES = 1.25
_DEAD, _STUCK, _HOLE = 1, 2, 4


class Rack:
    """Fills `rect` with the knobs of `units` (by default all), or with as many as are large enough to see."""

    def __init__(self, rect: Rect, spec: Spec, units: range | None = None) -> None:
        self.rect = rect
        units = range(spec.association.units) if units is None else units
        room = int(rect.width * rect.height / (_LEAST_CELL_WIDTH**2 * _TALLNESS * 1.3))
        self.units = units[: max(8, room // 8 * 8)]
        self._degrees_per_volt = STOP_DEGREES / dial_volts(spec)
        self._face = Surface(rect.size, depth=32)
        self._face.fill(WELL)
        self._cells = [cell.move(rect.topleft) for cell in self._mount()]
        self._looks = np.full((len(self.units), 4), np.iinfo(np.int64).min)
        """The arguments of each unit's `knob_tile`, as last composed."""
        self._tiles = [(self._face, cell) for cell in self._cells]
        self._assemblies: dict[int, Piece] = {}

    def cell(self, unit: int) -> Rect:
        """Where on the screen a unit's knob and lamp are."""
        return self._cells[self.units.index(unit)].copy()

    def unit_at(self, point: Point) -> int | None:
        """The unit whose cell holds this pixel, or None."""
        place = Rect(point, (1, 1)).collidelist(self._cells)
        return None if place < 0 else self.units[place]

    def neighbour(self, unit: int, across: int, down: int) -> int:
        """The unit next to this one in that direction, or at the edge this one."""
        x, y = self._cells[self.units.index(unit)].center
        beyond = [
            (abs(cell.centerx - x) + abs(cell.centery - y), place)
            for place, cell in enumerate(self._cells)
            if (np.sign(cell.centerx - x), np.sign(cell.centery - y)) == (across, down)
        ]
        return self.units[min(beyond)[1]] if beyond else unit

    def compose(
        self, page: Page, snapshot: Snapshot, cabinet: Cabinet, selected: int | None = None, *, holes: bool = False
    ) -> None:
        """Add the rack to a page. A turning knob has a bright ring and an arrow, and the `selected` one a frame.

        A dead unit is crossed out, or with `holes` leaves a hole. Each assembly is a piece of its own, so that only
        those in which something has moved visibly are painted again.
        """
        chosen = slice(self.units.start, self.units.stop, self.units.step)
        looks = np.empty_like(self._looks)
        looks[:, 0] = np.rint(snapshot.values_volts[chosen] * (self._degrees_per_volt / NOTCH_DEGREES))
        looks[:, 1], looks[:, 2] = snapshot.active[chosen], snapshot.turning[chosen]
        dead, stuck = cabinet.relays.dead[0, chosen], cabinet.shafts.stuck[0, chosen]
        looks[:, 3] = dead * (_HOLE if holes else _DEAD) + stuck * _STUCK
        self._update(looks)
        page.sprite(self._face, self.rect.topleft)
        page.pieces += self._assemblies.values()
        if selected is not None and selected in self.units:
            cell = self.cell(selected)
            width = max(2, round(cell.width**0.5 / 2))
            page.outline(cell.inflate(2 * width, 2 * width), WHITE, width)

    def _update(self, looks: Ints) -> None:
        changed = np.unique(np.flatnonzero(looks != self._looks) // looks.shape[1])
        wanted = list(map(tuple, looks[changed].tolist()))
        tiles = {look: knob_tile(self._cells[0].size, *look) for look in set(wanted)}
        for place, look in zip(changed.tolist(), wanted, strict=True):
            self._tiles[place] = tiles[look], self._cells[place]
        for first in set((changed // _KNOBS * _KNOBS).tolist()):
            knobs = slice(first, first + _KNOBS)
            blits, area = self._tiles[knobs], self._cells[first].unionall(self._cells[knobs])
            paint = methodcaller("fblits", blits)
            self._assemblies[first] = Piece(tuple(area), looks[knobs].tobytes(), paint, opaque=len(blits) == _KNOBS)
        self._looks = looks

    def _mount(self) -> list[Rect]:
        """Lays out the assemblies that give the largest knobs, and returns each unit's cell on the face."""
        (across, down), (width, height) = _ASSEMBLY, self.rect.size
        assemblies = math.ceil(len(self.units) / (across * down))

        def knob_width(columns: int) -> float:
            return min(width / columns / across, height / math.ceil(assemblies / columns) / down / _TALLNESS)

        columns = max(
            range(1, assemblies + 1), key=lambda count: knob_width(count) * (1.1 if assemblies % count == 0 else 1)
        )
        rows = math.ceil(assemblies / columns)
        gap = max(1, round(knob_width(columns) * 0.1))
        edge = max(1, gap // 3)
        cell_width = max(1, int(((width - gap) / columns - gap - 2 * edge) / across))
        cell_height = max(1, int(((height - gap) / rows - gap - 2 * edge) / down))
        cell_width, cell_height = min(cell_width, cell_height), min(cell_height, round(cell_width * 1.5))
        cells = []
        for number in range(assemblies):
            row, column = divmod(number, columns)
            chassis = Rect(0, 0, across * cell_width, down * cell_height)
            chassis.center = (
                round(gap / 2 + (column + 0.5) * (width - gap) / columns),
                round(gap / 2 + (row + 0.5) * (height - gap) / rows),
            )
            box(
                self._face,
                mix(SLATE, WHITE, 0.3),
                chassis.inflate(2 * edge, 2 * edge),
                2 * edge,
                mix(SLATE, BLACK, 0.4),
            )
            self._face.fill(SLATE, chassis)
            cells += [
                Rect(chassis.x + x * cell_width, chassis.y + y * cell_height, cell_width, cell_height)
                for y in range(down)
                for x in range(across)
            ]
        inner_shadow(self._face, self._face.get_rect(), gap)
        return cells[: len(self.units)]


@sprite_cache(megabytes=8)
def knob_tile(
    size: tuple[int, int], notches: int, active: int, turning: int, faults: int, colour: Colour = SLATE
) -> Surface:
    """One A-unit's lamp and knob on a ground of `colour`. The knob stands at `notches` times `NOTCH_DEGREES`."""
    if faults & _HOLE:
        return Surface(size, depth=32)
    tile = _ground(size, active, turning, bool(faults & _DEAD), colour).copy()
    (centre, radius), degrees = _seat(size), notches * NOTCH_DEGREES
    if notches and not turning:
        disc(tile, signed(notches), centre, radius * 1.3, min(0.42, 0.07 * abs(degrees) ** 0.5))
        reach = max(-STOP_DEGREES, min(STOP_DEGREES, degrees))
        arc(tile, signed(notches), centre, radius * 1.14, radius * 0.24, 0, reach)
    knob(tile, centre, radius, degrees)
    if faults & _STUCK:
        fault_mark(tile, centre, radius * 1.05)
    return tile


@sprite_cache(megabytes=2)
def _ground(size: tuple[int, int], active: int, turning: int, dead: bool, colour: Colour) -> Surface:
    tile = Surface(size, depth=32)
    tile.fill(colour)
    (x, y), radius = _seat(size)
    bulb = x, (y - radius) * 0.44
    if turning:
        disc(tile, signed(turning), (x, y), radius * 1.33)
        tail, rise = x + turning * radius * 0.62, radius * 0.38
        polygon(
            tile,
            signed(turning),
            [(tail, bulb[1] - rise), (tail + turning * 1.8 * rise, bulb[1]), (tail, bulb[1] + rise)],
        )
    else:
        disc(tile, BLACK, (x, y), radius * 1.27, 0.22)
    lamp(tile, bulb, radius * (0.47 if active else 0.38), RED if dead else GLOW, active)
    if dead:
        fault_mark(tile, bulb, radius * 0.55)
    return tile


def _seat(size: tuple[int, int]) -> tuple[Point, float]:
    """The centre and radius of the knob in a cell."""
    radius = min(size[0] * 0.365, size[1] * 0.29)
    return (size[0] // 2, round(size[1] - radius * 1.38)), radius
