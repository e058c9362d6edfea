"""Finds a card that is held up in a room, and reads its figure. Lengths in pixels are on the reduced frame.

A card is a plain region with marks inside. Rooms have those too, so one that has not moved must look more like a card
than one that has. The thresholds were chosen by trial, on generated films.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np

from markone.cards.live.rectangles import (
    Array,
    box_round,
    centre,
    extent,
    find_corners,
    fitted_corners,
    is_card_shaped,
    main_tilt,
    rectangle_round,
    side_fit,
    skew_degrees,
    squared,
)
from markone.cards.live.room import SQUARE, Room, Scene, is_skin
from markone.cards.segmentation import Tone, find_figure
from markone.cards.segmentation.constants import MOST_PARTS
from markone.cards.segmentation.morphology import Levels, Mask, bounds, quantile

_FLAT_PIXELS, _COARSE_FLAT_PIXELS = 432, 144
"""The longer side of the flattened card, and of the copy on which its figure is told from rules and dirt."""
_CLEAR_EDGE = 2  # Of the faintest edge.

# Paper.
_PAPER_SHARES = 0.45, 0.65, 0.85  # Of the brightest tone: the levels above which a region may be paper.
_PAPER_BRIGHTNESS, _PAPER_TINT = 0.62, 0.25
_PALEST_INK, _PALEST_BLACK = 0.7, 0.4  # Of white paper; of the chalk on a black card.
_CENTRED, _PRINTED_INK = 0.05, 0.3  # Of the card and the paper: a figure so central and black is no accident.
_LEAST_AREA, _LONGEST_CARD = 0.02, 2.2  # Of the frame; of its own width.
_GOOD_FIT, _USUAL_SKEW_DEGREES = 0.72, 12

# A card whose edge is partly lost is found by rays from its figure.
_BARE, _MARGIN = 0.88, 0.2  # How much of the paper is plain; the least margin, of the figure's size.

# Following a figure from frame to frame. The last is a correlation.
_FIGURE_RIM_PIXELS, _SHAKE_PIXELS, _SAME_LOOK = 4, 16, 0.88

# Marks.
_FAINT_INK, _FAINT_SIZE = 0.5, 0.35  # Of the paper and the card: a still figure may be faint or small, but not both.
_PEN_QUANTILE, _EDGE_INK = 0.75, 0.47
_LEAST_FIGURE_PIXELS, _MOST_MARKS, _LEAST_CONTRAST = 14, 12, 0.15
_SOLID, _STOUT = 0.85, 0.25  # The share that a blob fills of its hull, and of the square on its length.
_SAME_FIGURE = 0.75  # How far a figure's parts are from the largest, of its size.


class _Demand(NamedTuple):
    """A card's least area and greatest offset, as shares of the frame; and its figure's, as shares of the card."""

    area: float
    offset: float
    figure: float
    figure_offset: float


_DEMANDS = _Demand(0.02, 0.5, 0.19, 0.4), _Demand(0.045, 0.28, 0.22, 0.18), _Demand(0.08, 0.2, 0.3, 0.1)
"""By the number of doubts: it is still, its paper is neither white nor black, its figure is a blob, an edge is lost."""


class Edge(IntEnum):
    """How much of a card's edge is seen. It is lost against something as bright."""

    GUESSED, SIDE_LOST, BROKEN, WHOLE = range(4)


class _Part(NamedTuple):
    """A large part of the mask `plain`, the holes in it, and its corners if it has four sides."""

    outline: Array
    marks: list[Array]
    plain: Mask
    corners: Array | None


@dataclass(frozen=True, eq=False)
class Region:
    """A plain part of the scene with marks inside it."""

    outline: Array
    marks: list[Array]
    corners: Array
    """Clockwise from the top left."""
    edge: Edge
    tone: Tone
    """Of the marks."""
    moved: bool

    @property
    def whole(self) -> bool:
        """Whether its edge is seen all round."""
        return self.edge == Edge.WHOLE

    def is_like(self, other: "Region") -> bool:
        """Whether the marks are of about the same tone, size and place."""
        size, apart = extent(other.marks), np.linalg.norm(centre(self.marks) - centre(other.marks))
        return bool(self.tone == other.tone and apart < size / 2 and abs(extent(self.marks) - size) < size / 4)

    def shares_edges(self, other: "Region") -> bool:
        """Whether the cards are in about the same place, whatever is on them."""
        return bool(np.abs(self.corners - other.corners).max() < extent([other.outline]) / 8)


class CardSearch:
    """Looks for cards in one frame."""

    def __init__(self, scene: Scene, room: Room, last: Region | None = None) -> None:
        """A card that is like the `last` one is more readily believed."""
        self._scene, self._room, self._last = scene, room, last

    def held(self, fixtures: Sequence[Region] = ()) -> Region | None:
        """The likeliest card that is none of the `fixtures`: the last, one that moves, or one that is whole."""
        parts = [part for plain in self._plain_parts() for part in _marked_parts(plain)]
        regions: list[Region] = []
        for whole in (True, False):
            if not any(region.moved for region in regions):
                judged = (self._judged(*part) for part in parts if (part.corners is not None) == whole)
                regions += [each for each in judged if each and (each.moved or not any(map(each.is_like, fixtures)))]
        if not regions:
            return None
        followed = [region for region in regions if self._last and self._last.moved and region.is_like(self._last)]
        best = max(followed or regions, key=_rank)
        if not best.whole:
            return best
        # The same card is found several times, and perhaps joined to something behind it.
        best = max(
            (region for region in regions if region.whole and region.is_like(best)),
            key=lambda region: side_fit(region.outline, region.corners),
        )
        corners = fitted_corners(best.outline, best.corners)
        doubtful = side_fit(best.outline, best.corners) < _GOOD_FIT or skew_degrees(corners) > _USUAL_SKEW_DEGREES
        if doubtful and (found := self._sides_round(best.marks, self._scene.filled(best.marks), needs_edges=True)):
            corners = found[0]
        elif doubtful:
            corners = squared(corners)
        return replace(best, corners=corners)

    def _plain_parts(self) -> Iterator[Mask]:
        """Several ways to divide the scene, since a card's edge may be faint, and a shadow on it sharp."""
        yield self._scene.steps <= self._scene.least_step
        yield ~self._scene.edges
        for share in _PAPER_SHARES:
            yield self._scene.grey > share * self._scene.brightest

    def _judged(self, outline: Array, marks: list[Array], plain: Mask, corners: Array | None) -> Region | None:
        """The region, if it can be something held up."""
        edge = Edge.WHOLE
        if corners is None:
            marks = self._likeliest_figure(marks)
        if not 0 < len(marks) <= _MOST_MARKS or extent(marks) < _LEAST_FIGURE_PIXELS:
            return None
        within = self._scene.filled(marks)
        around = (cv2.dilate(within, SQUARE, iterations=4) > within) & plain
        if not around.any():
            return None
        paper, tones = quantile(self._scene.grey[around]), self._scene.grey[within > 0]
        darkest, lightest = quantile(tones, 0.03), quantile(tones, 0.97)
        tone: Tone = "dark" if paper - darkest > lightest - paper else "light"
        ink = darkest if tone == "dark" else lightest
        if abs(ink - paper) < max(_LEAST_CONTRAST * max(ink, paper), 2 * self._scene.least_step):
            return None
        main = max(marks, key=cv2.contourArea)
        if min(paper - darkest, lightest - paper) > abs(ink - paper) / 3:
            return None  # Marks are all darker than their paper, or all lighter.
        if tone == "light" and is_card_shaped(main, plain.shape):
            return None  # It is the wall or the coat behind a card.
        solid = _is_blob((within > 0) & (np.abs(self._scene.grey - ink) < abs(ink - paper) / 2))
        if corners is None:
            if solid and find_corners(main, plain.shape) is not None and not self._room.has_moved(marks):
                return None  # It is furniture before a wall.
            if (found := self._sides_round(marks, within, needs_edges=solid)) is None:
                return None
            corners, edge = found
            outline = np.rint(corners).astype(np.int32)[:, None]
        colour = np.median(self._scene.smooth[around], axis=0)
        white = paper > _PAPER_BRIGHTNESS * self._scene.brightest and np.ptp(colour) < _PAPER_TINT * colour.max()
        moved = self._room.has_moved([outline]) or self._room.has_moved(marks)
        size = extent([main]) / np.sqrt(cv2.contourArea(outline))
        if (
            not moved
            and ink > _FAINT_INK * paper
            and tone == "dark"
            and (size < _FAINT_SIZE or len(marks) > MOST_PARTS)
        ):
            return None  # It is a door or a switchboard.
        region = Region(outline, marks, corners, edge, tone, moved)
        usual = white and ink < _PALEST_INK * paper if tone == "dark" else paper < _PALEST_BLACK * ink
        if not region.whole and not usual and is_skin(colour):
            return None  # It is a gap between fingers, or a crease in a palm.
        doubts = (not moved) + (not usual) + solid + (solid and tone == "light") + (edge <= Edge.SIDE_LOST)
        centred = np.linalg.norm(centre(marks) - centre([outline])) < _CENTRED * extent([outline])
        printed = region.whole and len(marks) == 1 and white and centred and ink < _PRINTED_INK * paper
        if doubts and (printed or (self._last and region.is_like(self._last))):
            doubts -= 1
        return region if doubts < len(_DEMANDS) and self._is_presented(region, _DEMANDS[doubts]) else None

    def _sides_round(self, marks: list[Array], within: Array, *, needs_edges: bool) -> tuple[Array, Edge] | None:
        """A rectangle that is bare but for some marks, by faint edges or else by clear ones."""
        near = cv2.dilate(within, SQUARE, iterations=2)

        def is_bare(corners: Array, plain: Mask) -> bool:
            bare = self._scene.filled([np.rint(corners).astype(np.int32)]) > near
            return bool(np.count_nonzero(plain & bare) > _BARE * np.count_nonzero(bare))

        for least in (1, _CLEAR_EDGE):
            plain = (self._scene.steps <= least * self._scene.least_step) | (near > 0)
            if (found := rectangle_round(marks, plain)) and is_bare(found[0], plain):
                return found[0], Edge.SIDE_LOST if found[1] else Edge.BROKEN
        # A new drawing needs only a margin. It is tilted as the other new edges are.
        if not needs_edges and extent(marks) < (1 - 2 * _MARGIN) * min(near.shape) and self._room.has_moved(marks):
            edges = np.argwhere(self._room.changed & (near == 0))[:, ::-1]
            corners = box_round(marks, _MARGIN, main_tilt(edges))
            if is_bare(corners, plain):
                return corners, Edge.GUESSED
        return None

    def _likeliest_figure(self, marks: list[Array]) -> list[Array]:
        """Of the marks on a wall that a card has merged with: a large one near the middle, and those close to it."""
        size = np.array(self._scene.grey.shape[::-1])
        main = max(marks, key=lambda mark: extent([mark]) * (0.5 - np.linalg.norm(centre([mark]) / size - 0.5)))
        middle, reach = centre([main]), _SAME_FIGURE * extent([main])
        return [mark for mark in marks if np.abs(centre([mark]) - middle).max() < reach]

    def _is_presented(self, region: Region, demand: _Demand) -> bool:
        """Whether a card is large and central enough, and its figure too."""
        area, size = cv2.contourArea(region.outline), np.array(self._scene.grey.shape[::-1])
        middle, side = centre([region.outline]), np.sqrt(area)
        sides = cv2.minAreaRect(region.outline)[1]
        return bool(
            area > demand.area * size.prod()
            and (np.abs(middle / size - 0.5) < demand.offset).all()
            and np.linalg.norm(centre(region.marks) - middle) < demand.figure_offset * side
            and max(extent([mark]) for mark in region.marks) > demand.figure * side
            and max(sides) < _LONGEST_CARD * min(sides)
        )


def read_card(scene: Scene, region: Region) -> Levels:
    """The cover of a card's figure, seen from straight in front and evenly lit, without the fingers."""
    corners = region.corners
    sides = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1).reshape(2, 2).mean(axis=0)
    coarse = np.maximum(8, np.rint(sides / sides.max() * _COARSE_FLAT_PIXELS)).astype(int)
    fine = coarse * round(_FLAT_PIXELS / _COARSE_FLAT_PIXELS)

    def flattened(picture: Array, scale: float, size: Array) -> Array:
        flat = (size * [[0, 0], [1, 0], [1, 1], [0, 1]]).astype(np.float32)
        matrix = cv2.getPerspectiveTransform(((corners + 0.5) * scale - 0.5).astype(np.float32), flat - 0.5)
        return cv2.warpPerspective(picture, matrix, size.tolist())

    tones = flattened(cv2.cvtColor(scene.frame, cv2.COLOR_RGB2GRAY), scene.scale, fine)
    grey = cv2.resize(tones, coarse.tolist(), interpolation=cv2.INTER_AREA).astype(np.float32)
    marks: Array = cv2.dilate(scene.filled(region.marks), SQUARE)
    inside: Array = cv2.erode(scene.filled([region.outline]), SQUARE)
    paper = (flattened(inside & ~marks, 1, coarse) > 250).astype(np.float32)
    window = (_COARSE_FLAT_PIXELS // 3 | 1,) * 2
    usual = float((grey * paper).sum() / max(1, paper.sum()))
    ground = (cv2.blur(grey * paper, window) + usual / 100) / (cv2.blur(paper, window) + 1 / 100)
    ground = cv2.resize(cv2.convertScaleAbs(ground), fine.tolist())
    ink: Array = cv2.subtract(tones, ground)
    if region.tone == "dark":
        ink = cv2.bitwise_not(cv2.divide(tones, ground, scale=255))
    ink *= flattened(marks & inside, 1, fine) > 127
    # The figure is chosen as on a still picture. Its edge is near half the pen's strength, however blurred it is.
    small: Array = cv2.resize(ink, coarse.tolist(), interpolation=cv2.INTER_AREA)
    chosen = cv2.dilate((find_figure(small, "light").cover >= 128).astype(np.uint8), SQUARE)
    ink *= np.asarray(cv2.resize(chosen, fine.tolist(), interpolation=cv2.INTER_NEAREST), np.uint8)
    ink = cv2.GaussianBlur(ink, (3, 3), 0)
    pen = quantile(ink[ink > ink.max() // 2], _PEN_QUANTILE)
    return np.asarray(cv2.convertScaleAbs(ink, alpha=128 / max(1, _EDGE_INK * pen)), np.uint8)


def is_in_view(region: Region, then: Scene, now: Scene) -> bool:
    """Whether the figure of a card that was found in one frame is at about the same place in another."""
    marks = then.filled(region.marks) > 0
    figure, near = then.grey[bounds(marks, _FIGURE_RIM_PIXELS)], now.grey[bounds(marks, _SHAKE_PIXELS)]
    return bool(cv2.matchTemplate(near, figure, cv2.TM_CCOEFF_NORMED).max() > _SAME_LOOK)


def _marked_parts(plain: Mask) -> Iterator[_Part]:
    contours, links = cv2.findContours(plain.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    holes: dict[int, list[Array]] = {}
    for contour, parent in zip(contours, links[0, :, 3].tolist() if contours else (), strict=True):
        if parent >= 0 and len(contour) > _LEAST_FIGURE_PIXELS and cv2.contourArea(contour) > _LEAST_FIGURE_PIXELS:
            holes.setdefault(parent, []).append(contour)
    for number, marks in holes.items():
        if cv2.contourArea(outline := contours[number]) > _LEAST_AREA * plain.size:
            yield _Part(outline, marks, plain, find_corners(outline, plain.shape))


def _rank(region: Region) -> tuple[float, ...]:
    clutter = 0 if region.whole else len(region.marks)
    return region.moved, region.edge, region.tone == "dark", -clutter, cv2.contourArea(region.outline)


def _is_blob(ink: Mask) -> bool:
    """Whether the largest piece is a plain shape, and either stout or the only one: furniture, more than a drawing."""
    pieces = cv2.findContours(ink.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    main = max(pieces, key=cv2.contourArea)
    x, y, width, height = cv2.boundingRect(main)
    area = np.count_nonzero(ink[y : y + height, x : x + width])
    stout, alone = area > _STOUT * max(width, height) ** 2, area > _SOLID * np.count_nonzero(ink)
    return bool((stout or alone) and area > _SOLID * cv2.contourArea(cv2.convexHull(main)))
