"""Turns a camera's frames into a figure that stays the same while the thing held up does."""

import numpy as np
from numpy.typing import NDArray

from markone.cards.camera import expose
from markone.cards.card import Card, Picture, Polarity
from markone.cards.deck import Framing
from markone.cards.live.held import Region, Scene
from markone.cards.live.sighting import Sighting
from markone.cards.segmentation import find_figure
from markone.cards.segmentation.constants import CONVEX, MOST_PARTS, SEVERAL_DOUBT
from markone.cards.segmentation.morphology import (
    Levels,
    Mask,
    bounds,
    dilate,
    distance_to,
    edges_touched,
    enlarged,
    fill_basins,
    hull,
    label,
    largest,
    reduced,
    solidity,
)

_WALL_PIXELS = 160
_HALF_INK = 150
"""The cover at half the pen's strength, which is where a stroke's edge lies however blurred it is."""
_LEAST_SIZE, _CENTRAL = 0.2, 0.25
"""Before a wall, as shares of the frame: a figure's size, and how near to the middle it must reach."""
_MOST_CLUTTER, _MOST_STILL_CLUTTER = 0.09, 0.005
"""The share of the frame that is neither wall nor figure: beside a hand or a new thing, and beside anything else."""
_LEAST_OF_ALL, _SHADOW_WINDOWS, _ONE_COLOUR_LEVELS = 0.12, 16, 40
_SKIN_GREEN, _SKIN_RED, _PALM_RADII = 0.55, 1.15, 1.1
_NEW_FIGURE, _DRIFT = 0.04, 0.015
"""Shares of the cells. One frame that changes so many is another figure; the running mean needs far fewer."""
_CHANGED_LEVELS, _MEAN_FRAMES = 110, 4


class Viewfinder:
    """Reads the frames of one camera, in order. Between them it keeps only the figure, and the room small and grey."""

    def __init__(self, side: int = 20, framing: Framing = "fit", figure: Polarity = "auto") -> None:
        """The arguments are those of `expose` and `Card.with_polarity`."""
        self._side, self._framing, self._figure = side, framing, figure
        self._room: NDArray[np.float32] | None = None
        self._held: Region | None = None
        self._on_wall: Mask | None = None
        self._sighting: Sighting | None = None
        self._mean = np.zeros((side, side))

    def see(self, frame: Picture) -> Sighting | None:
        """What is held up in an RGB frame, or None. It is the same object for as long as it looks the same."""
        card = self._card(frame)
        if card is None or card.blank:
            self._sighting = None
            return None
        light = expose(card, self._framing, self._side)
        self._mean += (light - self._mean) / _MEAN_FRAMES
        if self._sighting is None or _changed(light, self._sighting.light) > _NEW_FIGURE:
            self._sighting, self._mean = Sighting(card.figure, light), light.astype(np.float64)
        elif _changed(self._mean, self._sighting.light) > _DRIFT:
            self._sighting = Sighting(card.figure, np.rint(self._mean).astype(np.uint8))
        return self._sighting

    def _card(self, frame: Picture) -> Card | None:
        scene, before, self._on_wall = Scene(frame, self._room), self._on_wall, None
        held = scene.held()
        if self._held and not (held and held.is_like(self._held)):
            # What a card uncovers as it goes is not new, though it may never have been seen.
            scene.take_as_room()
            held = scene.held()
        self._room, self._held = scene.room(held), held
        if held is None or not held.whole:
            if (wall := scene.wall()) is not None and (card := self._before_wall(scene, wall, before)):
                return card
            if held is None:
                return None
        if self._figure in ("dark", "light") and self._figure != held.tone:
            return None
        cover = find_figure(scene.flattened(held), held.tone).cover
        cover = np.interp(range(256), [0, _HALF_INK, 255], [0, 128, 255]).astype(np.uint8)[cover]
        return Card("camera", cover, cover)

    def _before_wall(self, scene: Scene, wall: Mask, before: Mask | None) -> Card | None:
        """A hand, a cut-out, or a drawing that fills the view: one large thing near the middle, and little else."""
        card = Card.from_picture("camera", reduced(scene.small, _WALL_PIXELS), figure=self._figure)
        if card.blank or card.polarity is None:
            return None
        figure = enlarged(card.figure >= 128, wall.shape, _WALL_PIXELS)
        spans = np.array([(part.start, part.stop) for part in bounds(figure)]) / np.array(figure.shape)[:, None]
        central = spans[:, 0].max() < 0.5 + _CENTRAL and spans[:, 1].min() > 0.5 - _CENTRAL
        if not central or np.ptp(spans, axis=1).max() < _LEAST_SIZE:
            return None
        if np.count_nonzero(label(figure)[1]) > MOST_PARTS:
            return None
        clutter = float(np.mean(~(wall | dilate(hull(figure), len(wall) // _SHADOW_WINDOWS))))
        stays = before is not None and before.shape == figure.shape and (before & figure).sum() > figure.sum() / 2
        colours = card.picture[card.figure >= 128]
        red, green, blue = np.median(colours, axis=0)
        is_hand = edges_touched(figure) == 1 and red > green > _SKIN_GREEN * red and red > _SKIN_RED * blue
        if stays or (is_hand and solidity(figure) < CONVEX) or scene.is_new(figure):
            plain = clutter < _MOST_CLUTTER
        else:
            one_thing = SEVERAL_DOUBT not in card.doubts and np.std(colours, axis=0).max() < _ONE_COLOUR_LEVELS
            plain = clutter < _MOST_STILL_CLUTTER and one_thing and not _is_furniture(figure)
        if not plain or edges_touched(figure) > 2 or figure.sum() < _LEAST_OF_ALL * (~wall).sum():
            return None
        self._on_wall = figure
        cover = _without_arm(card.figure) if is_hand else card.figure
        return Card("camera", cover, cover)


def _is_furniture(figure: Mask) -> bool:
    """Whether the largest of several pieces is a stout, upright rectangle."""
    box = (main := largest(figure))[bounds(main)]
    return bool(main.sum() < figure.sum() and box.mean() > CONVEX and max(box.shape) < 3 * min(box.shape))


def _without_arm(cover: Levels) -> Levels:
    """A hand is cut off below its palm, or it would be framed by how much arm is in view."""
    figure = cover >= 128
    inside = distance_to(np.pad(fill_basins(figure * np.uint8(255)), 1) == 0)[1:-1, 1:-1]
    rim = np.argwhere(figure & np.pad(np.zeros(np.subtract(figure.shape, 2), bool), 1, constant_values=True))
    if len(rim) < inside.max() / 2:  # It is a stick, and no arm.
        return cover
    palm = np.array(np.unravel_index(inside.argmax(), inside.shape))
    arm = rim.mean(axis=0) - palm
    along = (np.moveaxis(np.indices(cover.shape), 0, 2) - palm) @ arm / max(1, np.linalg.norm(arm))
    return np.asarray(cover * (along < _PALM_RADII * inside.max()))


def _changed(light: NDArray[np.uint8] | NDArray[np.float64], before: NDArray[np.uint8]) -> float:
    return float(np.mean(np.abs(light - before.astype(np.float64)) > _CHANGED_LEVELS))
