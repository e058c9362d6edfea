"""Finds what is held up in a room, and gives it flat and evenly lit for `cards.segmentation` to read.

A card is a plain region with marks inside. Rooms have those too, so one that has not moved must look more like a card
than one that has. The thresholds were chosen by trial, on generated films.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from markone.cards.card import Picture
from markone.cards.live.rectangles import (
    Array,
    centre,
    extent,
    find_corners,
    fitted_corners,
    is_card_shaped,
    rectangle_round,
    side_fit,
    skew_degrees,
    squared,
)
from markone.cards.segmentation import Tone
from markone.cards.segmentation.morphology import Mask, border, quantile

SEARCH_PIXELS = 320
"""The longer side of the copy that is searched. Other lengths in pixels are on that copy."""
_FLAT_PIXELS = 224
_SQUARE = np.ones((3, 3), np.uint8)

# Edges. The faintest is a multiple of the noise, within limits; a wall's and a coarse one are multiples of that.
_EDGE_LEVELS, _EDGE_NOISES, _WALL_EDGE, _COARSE_EDGE = (5, 13), 2.2, 2, 3
_WALL_BORDER = 0.5  # The share of the frame's border that a wall runs along.

# Movement.
_CHANGE_LEVELS, _ROOM_MEMORY_FRAMES = 14, 60
_MOVED_SHARE, _BEYOND_SHAKE = 0.2, 1.6  # Of a thing's edges, beyond this multiple of the share that changed elsewhere.

# Paper.
_PAPER_SHARES = 0.45, 0.65, 0.85  # Of the brightest tone: the levels above which a region may be paper.
_PAPER_BRIGHTNESS, _PAPER_TINT = 0.62, 0.25
_PALEST_INK, _PALEST_BLACK = 0.7, 0.4  # Of white paper; of the chalk on a black card.
_LEAST_AREA, _LONGEST_CARD = 0.02, 2.2  # Of the frame; of its own width.
_GOOD_FIT, _USUAL_SKEW_DEGREES = 0.72, 12

# A card whose edge is partly lost is found by rays from its figure.
_BARE, _MARGIN = 0.88, 0.2  # How much of the paper is plain; the least margin, of the figure's size.

# Marks.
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


@dataclass(frozen=True, eq=False)
class Region:
    """A plain part of the scene with marks inside it."""

    outline: Array
    marks: list[Array]
    corners: Array
    """Clockwise from the top left."""
    whole: bool
    """Whether its edge is seen all round. Part of it may be lost against something as bright."""
    tone: Tone
    """Of the marks."""
    moved: bool

    def is_like(self, other: "Region") -> bool:
        """Whether the marks are of about the same tone, size and place."""
        size, apart = extent(other.marks), np.linalg.norm(centre(self.marks) - centre(other.marks))
        return bool(self.tone == other.tone and apart < size / 2 and abs(extent(self.marks) - size) < size / 4)


class Scene:
    """One frame, reduced, and where it differs from `room`, the blurred grey picture of what is usually there."""

    def __init__(self, frame: Picture, room: Array | None) -> None:
        self.frame, self._scale = frame, max(1.0, max(frame.shape[:2]) / SEARCH_PIXELS)
        size = [max(1, round(pixels / self._scale)) for pixels in frame.shape[1::-1]]
        self.small: Array = cv2.resize(frame, size, interpolation=cv2.INTER_AREA)
        self._smooth: Array = cv2.GaussianBlur(self.small, (3, 3), 0)
        self._grey: Array = cv2.cvtColor(self._smooth, cv2.COLOR_RGB2GRAY)
        self._brightest = quantile(self._grey[::4, ::4], 0.98)
        self._steps: Array = cv2.cvtColor(
            cv2.morphologyEx(self._smooth, cv2.MORPH_GRADIENT, _SQUARE), cv2.COLOR_RGB2GRAY
        )
        self._least_step = float(np.clip(_EDGE_NOISES * quantile(self._steps[::4, ::4], 0.35), *_EDGE_LEVELS))
        self._edges: Mask = self._steps > _COARSE_EDGE * self._least_step

        self._tones = self._grey.astype(np.float32)
        self._room = self._tones if room is None or room.shape != self._tones.shape else room
        exposure = np.median((self._tones[::4, ::4] + 1) / (self._room[::4, ::4] + 1))
        self._room = np.minimum(self._room * exposure, 255)
        self._changed: Mask = self._edges & (np.abs(self._tones - self._room) > _CHANGE_LEVELS)

    def take_as_room(self) -> None:
        """Forget the room, so that nothing in this frame has moved."""
        self._room, self._changed = self._tones, np.zeros_like(self._changed)

    def room(self, held: Region | None) -> Array:
        """The room after this frame. It slowly takes in whatever stays, but for the card that is `held`."""
        updated: Array = self._room + (self._tones - self._room) / _ROOM_MEMORY_FRAMES
        if held:
            card = cv2.dilate(self._filled([cv2.convexHull(held.outline)]), _SQUARE, iterations=4)
            np.copyto(updated, self._room, where=card > 0)
        return updated

    def held(self) -> Region | None:
        """The likeliest card: one that moves, and then one that is whole, white and large."""
        regions = [region for plain in self._plain_parts() for region in self._regions(plain)]
        if not regions:
            return None
        best = max(regions, key=_rank)
        if not best.whole:
            return best
        # The same card is found several times, and perhaps joined to something behind it.
        best = max(
            (region for region in regions if region.whole and region.is_like(best)),
            key=lambda region: side_fit(region.outline, region.corners),
        )
        corners = fitted_corners(best.outline, best.corners)
        doubtful = side_fit(best.outline, best.corners) < _GOOD_FIT or skew_degrees(corners) > _USUAL_SKEW_DEGREES
        if doubtful and (found := self._sides_round(best.marks, self._filled(best.marks), needs_edges=True)):
            corners = found[0]
        elif doubtful:
            corners = squared(corners)
        return replace(best, corners=corners)

    def wall(self) -> Mask | None:
        """The plain region that runs round most of the frame, if there is one."""
        plain = (self._steps <= _WALL_EDGE * self._least_step).astype(np.uint8)
        numbers = np.asarray(cv2.connectedComponents(plain, connectivity=4)[1])
        rim = border(numbers)
        counts = np.bincount(rim[rim > 0], minlength=1)
        return numbers == counts.argmax() if counts.max() > _WALL_BORDER * len(rim) else None

    def is_new(self, figure: Mask) -> bool:
        """Whether a figure has moved, or was not in the room before."""
        return self._has_moved(list(cv2.findContours(figure.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]))

    def flattened(self, region: Region) -> Picture:
        """The card from straight in front, in grey and evenly lit, with nothing on it but its marks."""
        corners = region.corners
        sides = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1).reshape(2, 2).mean(axis=0)
        width, height = np.maximum(8, np.rint(sides / sides.max() * _FLAT_PIXELS)).astype(int).tolist()
        flat = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)

        def warped(picture: Array, scale: float, times: int = 1) -> Array:
            matrix = cv2.getPerspectiveTransform(((corners + 0.5) * scale - 0.5).astype(np.float32), flat * times)
            return cv2.warpPerspective(picture, matrix, (width * times, height * times))

        # Averaged from twice the size, so that a fine line is not missed.
        colours = cv2.resize(warped(self.frame, self._scale, 2), (width, height), interpolation=cv2.INTER_AREA)
        grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY).astype(np.float32)
        marks: Array = cv2.dilate(self._filled(region.marks), _SQUARE)
        inside: Array = cv2.erode(self._filled([region.outline]), _SQUARE)
        paper = (warped(inside & ~marks, 1) > 250).astype(np.float32)
        window = (_FLAT_PIXELS // 3 | 1,) * 2
        usual = float((grey * paper).sum() / max(1, paper.sum()))
        ground = (cv2.blur(grey * paper, window) + usual / 100) / (cv2.blur(paper, window) + 1 / 100)
        even = grey / np.maximum(ground, 1) * 220 if region.tone == "dark" else grey - ground + 30
        plain = 220 if region.tone == "dark" else 30
        return np.where(warped(marks & inside, 1) > 127, even, plain).clip(0, 255).astype(np.uint8)

    def _plain_parts(self) -> Iterator[Mask]:
        """Several ways to divide the scene, since a card's edge may be faint, and a shadow on it sharp."""
        yield self._steps <= self._least_step
        yield ~self._edges
        for share in _PAPER_SHARES:
            yield self._grey > share * self._brightest

    def _regions(self, plain: Mask) -> Iterator[Region]:
        contours, links = cv2.findContours(plain.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
        holes: dict[int, list[Array]] = {}
        for contour, parent in zip(contours, links[0, :, 3].tolist() if contours else (), strict=True):
            if parent >= 0 and len(contour) > _LEAST_FIGURE_PIXELS and cv2.contourArea(contour) > _LEAST_FIGURE_PIXELS:
                holes.setdefault(parent, []).append(contour)
        for number, marks in holes.items():
            large = cv2.contourArea(contours[number]) > _LEAST_AREA * plain.size
            if large and (region := self._judged(contours[number], marks, plain)):
                yield region

    def _judged(self, outline: Array, marks: list[Array], plain: Mask) -> Region | None:
        """The region, if it can be something held up."""
        corners = find_corners(outline, plain.shape)
        whole, lost = corners is not None, False
        if corners is None:
            marks = self._likeliest_figure(marks)
        if not 0 < len(marks) <= _MOST_MARKS or extent(marks) < _LEAST_FIGURE_PIXELS:
            return None
        within = self._filled(marks)
        around = (cv2.dilate(within, _SQUARE, iterations=4) > within) & plain
        if not around.any():
            return None
        paper, tones = quantile(self._grey[around]), self._grey[within > 0]
        darkest, lightest = quantile(tones, 0.03), quantile(tones, 0.97)
        tone: Tone = "dark" if paper - darkest > lightest - paper else "light"
        ink = darkest if tone == "dark" else lightest
        if abs(ink - paper) < max(_LEAST_CONTRAST * max(ink, paper), 2 * self._least_step):
            return None
        main = max(marks, key=cv2.contourArea)
        if min(paper - darkest, lightest - paper) > abs(ink - paper) / 3:
            return None  # Marks are all darker than their paper, or all lighter.
        if tone == "light" and is_card_shaped(main, plain.shape):
            return None  # It is the wall or the coat behind a card.
        solid = _is_blob((within > 0) & (np.abs(self._grey - ink) < abs(ink - paper) / 2))
        if corners is None:
            if solid and find_corners(main, plain.shape) is not None:
                return None  # It is furniture before a wall.
            if (found := self._sides_round(marks, within, needs_edges=solid)) is None:
                return None
            corners, lost = found
            outline = np.rint(corners).astype(np.int32)[:, None]
        colour = np.median(self._smooth[around], axis=0)
        white = paper > _PAPER_BRIGHTNESS * self._brightest and np.ptp(colour) < _PAPER_TINT * colour.max()
        region = Region(outline, marks, corners, whole, tone, self._has_moved([outline]) or self._has_moved(marks))
        usual = white and ink < _PALEST_INK * paper if tone == "dark" else paper < _PALEST_BLACK * ink
        doubts = (not region.moved) + (not usual) + solid + (solid and tone == "light") + lost
        return region if doubts < len(_DEMANDS) and self._is_presented(region, _DEMANDS[doubts]) else None

    def _sides_round(self, marks: list[Array], within: Array, *, needs_edges: bool) -> tuple[Array, bool] | None:
        """As `rectangle_round`, by faint edges or else by clear ones, if all is bare between them and the marks."""
        near = cv2.dilate(within, _SQUARE, iterations=2)
        plains = [(self._steps <= least * self._least_step) | (near > 0) for least in (1, _WALL_EDGE)]
        guesses = [(rectangle_round(marks, plain), plain) for plain in plains]
        # A new drawing needs no edge at all, only a margin.
        if not needs_edges and extent(marks) < (1 - 2 * _MARGIN) * min(near.shape) and self._has_moved(marks):
            reach = np.array(cv2.boundingRect(np.vstack(marks))[2:]) / 2 + _MARGIN * extent(marks)
            guesses.append(((centre(marks) + reach * [[-1, -1], [1, -1], [1, 1], [-1, 1]], True), plains[1]))
        for found, plain in guesses:
            if found:
                bare = self._filled([np.rint(found[0]).astype(np.int32)]) > near
                if np.count_nonzero(plain[bare]) > _BARE * np.count_nonzero(bare):
                    return found
        return None

    def _likeliest_figure(self, marks: list[Array]) -> list[Array]:
        """Of the marks on a wall that a card has merged with: a large one near the middle, and those close to it."""
        size = np.array(self._grey.shape[::-1])
        main = max(marks, key=lambda mark: extent([mark]) * (0.5 - np.linalg.norm(centre([mark]) / size - 0.5)))
        middle, reach = centre([main]), _SAME_FIGURE * extent([main])
        return [mark for mark in marks if np.abs(centre([mark]) - middle).max() < reach]

    def _is_presented(self, region: Region, demand: _Demand) -> bool:
        """Whether a card is large and central enough, and its figure too."""
        area, size = cv2.contourArea(region.outline), np.array(self._grey.shape[::-1])
        middle, side = centre([region.outline]), np.sqrt(area)
        sides = cv2.minAreaRect(region.outline)[1]
        return bool(
            area > demand.area * size.prod()
            and (np.abs(middle / size - 0.5) < demand.offset).all()
            and np.linalg.norm(centre(region.marks) - middle) < demand.figure_offset * side
            and max(extent([mark]) for mark in region.marks) > demand.figure * side
            and max(sides) < _LONGEST_CARD * min(sides)
        )

    def _has_moved(self, contours: list[Array]) -> bool:
        """Whether the edges along some contours are new, more than elsewhere: the camera itself may shake."""
        along = cv2.drawContours(np.zeros_like(self._grey), contours, -1, (1,), 5) > 0
        edges, changed = np.count_nonzero(self._edges & along), np.count_nonzero(self._changed & along)
        elsewhere = (np.count_nonzero(self._changed) - changed) / (
            np.count_nonzero(self._edges) - edges + along.size / 100
        )
        return bool(changed > (_MOVED_SHARE + _BEYOND_SHAKE * elsewhere) * max(int(edges), _LEAST_FIGURE_PIXELS))

    def _filled(self, contours: list[Array]) -> Array:
        return cv2.drawContours(np.zeros_like(self._grey), contours, -1, (255,), cv2.FILLED)


def _rank(region: Region) -> tuple[bool, bool, bool, float]:
    return region.moved, region.whole, region.tone == "dark", cv2.contourArea(region.outline)


def _is_blob(ink: Mask) -> bool:
    """Whether the largest piece is a plain shape, and either stout or the only one: furniture, more than a drawing."""
    pieces = cv2.findContours(ink.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    main = max(pieces, key=cv2.contourArea)
    x, y, width, height = cv2.boundingRect(main)
    area = np.count_nonzero(ink[y : y + height, x : x + width])
    stout, alone = area > _STOUT * max(width, height) ** 2, area > _SOLID * np.count_nonzero(ink)
    return bool((stout or alone) and area > _SOLID * cv2.contourArea(cv2.convexHull(main)))
