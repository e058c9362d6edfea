"""Things that are their own figure, such as a hand or a cut-out: before a plain wall, or new in a known room."""

from typing import Any

import cv2
import numpy as np

from markone.cards.card import Card, Polarity
from markone.cards.live.rectangles import Array, is_card_shaped
from markone.cards.live.room import SQUARE, Room, Scene, colour_steps, is_skin
from markone.cards.segmentation.constants import CONVEX, MOST_PARTS, SEVERAL_DOUBT
from markone.cards.segmentation.ground import find_silhouette
from markone.cards.segmentation.morphology import (
    Levels,
    Mask,
    border,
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

_LEAST_SIZE, _CENTRAL = 0.2, 0.25  # Of the frame: a figure's size, and how near to the middle it must reach.
_BROAD, _PALM_RADII = 0.85, 1.25  # Of the radius of the largest disc in a hand: a palm's, and the way to the wrist.
_ONE_COLOUR_LEVELS = 40

# Before a wall.
_WALL_PIXELS, _WALL_EDGE, _WALL_BORDER = 160, 2, 0.5  # The last is the share of the frame's border that it runs along.
_MOST_HAND_CLUTTER, _MOST_CLUTTER, _MOST_STILL_CLUTTER = 0.16, 0.09, 0.005
"""The share of the frame that is neither wall nor figure: beside a hand, a new thing, and anything else."""
_LEAST_OF_ALL, _SHADOW_WINDOWS, _TINT_LEVELS = 0.12, 16, 20

# In a known room.
_NEW_LEVELS, _LEAST_AREA = 18, 0.012
_SKIN_SHADES = 0.5, 0.75, 1.0, 1.3  # A hand is lit unevenly.
_ONE_THING = 0.6  # The share of all that is new which the figure must be.

# In a picture.
_LEAST_PICTURE, _MOST_PICTURE, _LEAST_HAND = 0.12, 0.9, 0.06  # Of the frame; the last, of the picture.
_BAR_LEVELS, _INSET_PIXELS, _MOST_PICTURED_CLUTTER = 14, 3, 0.04


def before_wall(scene: Scene, room: Room, polarity: Polarity, before: Mask | None) -> tuple[Levels, Mask] | None:
    """One large thing near the middle of a plain wall, with little else. It may be a drawing that fills the view.

    `before` is where such a thing was in the last frame. Returns its cover and where it is, or None.
    """
    plain = (scene.steps <= _WALL_EDGE * scene.least_step).astype(np.uint8)
    numbers = np.asarray(cv2.connectedComponents(plain, connectivity=4)[1])
    rim = border(numbers)
    counts = np.bincount(rim[rim > 0], minlength=1)
    if counts.max() <= _WALL_BORDER * len(rim):
        return None
    wall = numbers == counts.argmax()
    if not _is_one_tint(scene.smooth[::4, ::4][wall[::4, ::4]]):
        return None
    card = Card.from_picture("camera", reduced(scene.small, _WALL_PIXELS), figure=polarity)
    if card.blank or card.polarity is None:
        return None
    figure = enlarged(card.figure >= 128, wall.shape, _WALL_PIXELS)
    if not _is_presented(figure) or np.count_nonzero(label(figure)[1]) > MOST_PARTS:
        return None
    clutter = float(np.mean(~(wall | dilate(hull(figure), len(wall) // _SHADOW_WINDOWS))))
    stays = before is not None and before.shape == figure.shape and (before & figure).sum() > figure.sum() / 2
    colours = card.picture[card.figure >= 128]
    is_hand = edges_touched(figure) == 1 and is_skin(np.median(colours, axis=0)) and _is_one_tint(colours)
    if is_hand and solidity(figure) < CONVEX:
        alone = clutter < _MOST_HAND_CLUTTER
    elif stays or room.has_moved(_outlines(figure)):
        alone = clutter < _MOST_CLUTTER
    else:
        one_thing = SEVERAL_DOUBT not in card.doubts and np.std(colours, axis=0).max() < _ONE_COLOUR_LEVELS
        alone = clutter < _MOST_STILL_CLUTTER and one_thing and not _is_furniture(figure)
    if not alone or figure.sum() < _LEAST_OF_ALL * (~wall).sum():
        return None
    return _without_arm(card.figure) if is_hand else card.figure, figure


def new_in_room(scene: Scene, room: Room, polarity: Polarity) -> tuple[Levels, Mask] | None:
    """A thing of one colour that has come in front of any clutter. Returns its cover and where it is, or None."""
    new = _new(scene, room)
    if new.mean() < _LEAST_AREA:
        return None
    colour = np.median(scene.smooth[new][::7], axis=0).astype(np.uint8)
    shades = np.outer(_SKIN_SHADES if is_skin(colour) else 1, colour).clip(0, 255)
    unlike = np.min([_apart(scene.smooth, (*shade, 0)) for shade in shades.tolist()], axis=0)
    # A pixel at the thing's edge belongs to it if it is more like the thing than like the room.
    own = (unlike < _ONE_COLOUR_LEVELS) & new | (unlike < _apart(scene.smooth, room.expected)) & dilate(new, 5)
    # Where the room has the thing's own colour nothing changes, so gaps of that colour within its hull are filled.
    figure = largest(_opened(own | (unlike < _NEW_LEVELS) & hull(own)))
    if (figure & new).sum() < _ONE_THING * new.sum() or not _is_presented(figure):
        return None
    outline = max(_outlines(figure), key=cv2.contourArea)
    x, y = outline[:, 0].T
    # The gap that something leaves has no edge of its own, and an empty card is no figure.
    sharper = scene.steps[y, x].mean() > colour_steps(room.expected)[y, x].mean() + scene.least_step / 2
    if not sharper or is_card_shaped(outline, figure.shape):
        return None
    darker = scene.grey[figure].mean() < room.expected[figure].mean()
    if polarity == ("light" if darker else "dark"):
        return None
    cover = figure * np.uint8(255)
    is_hand = edges_touched(figure) == 1 and is_skin(colour)
    return _without_arm(reduced(cover, _WALL_PIXELS)) if is_hand else cover, figure


def pictured_hand(scene: Scene, room: Room) -> tuple[Levels, Mask] | None:
    """A hand in a picture that fills part of the frame: one that is held up, or a film between plain bars.

    Returns the hand's cover and where the picture is, or None.
    """
    unlike_corner = _opened(_apart(scene.smooth, (*scene.smooth[0, 0].tolist(), 0)) > _BAR_LEVELS)
    for place in (unlike_corner, _new(scene, room)):
        if not place.any() or not _LEAST_PICTURE < place[box := bounds(place)].size / place.size < _MOST_PICTURE:
            continue
        inside = scene.small[box][_INSET_PIXELS:-_INSET_PIXELS, _INSET_PIXELS:-_INSET_PIXELS]
        cover = find_silhouette(picture := reduced(inside, _WALL_PIXELS)) if inside.size else None
        if cover is None or (hand := cover >= 128).mean() < _LEAST_HAND or edges_touched(hand) != 1:
            continue
        clutter = np.mean((colour_steps(picture) > _ONE_COLOUR_LEVELS) & ~dilate(hand, 7))
        if clutter < _MOST_PICTURED_CLUTTER and is_skin(np.median(picture[hand], axis=0)):
            return _without_arm(cover), hull(place)
    return None


def _new(scene: Scene, room: Room) -> Mask:
    """Where the colour is not one that the room has within a pixel: the camera's shake is not known more exactly."""
    usual = cv2.min(cv2.max(scene.smooth, cv2.erode(room.expected, SQUARE)), cv2.dilate(room.expected, SQUARE))
    return _opened(_apart(scene.smooth, usual) > _NEW_LEVELS)


def _apart(first: Array, second: Any) -> Array:
    """The greatest difference in any channel between an RGB picture and another, or one of OpenCV's colours."""
    red, green, blue = cv2.split(cv2.absdiff(first, second))
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def _is_one_tint(colours: Array) -> bool:
    return bool(np.diff(colours.astype(int)).std(axis=0).max() <= _TINT_LEVELS)


def _opened(mask: Mask) -> Mask:
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, SQUARE) > 0


def _outlines(figure: Mask) -> list[Array]:
    return list(cv2.findContours(figure.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])


def _is_presented(figure: Mask) -> bool:
    """Whether a figure is large, near the middle, and mostly in view."""
    spans = np.array([(part.start, part.stop) for part in bounds(figure)]) / np.array(figure.shape)[:, None]
    central = spans[:, 0].max() < 0.5 + _CENTRAL and spans[:, 1].min() > 0.5 - _CENTRAL
    return bool(central and np.ptp(spans, axis=1).max() >= _LEAST_SIZE and edges_touched(figure) <= 2)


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
    # A hand that is seen from its edge is no broader than the arm, so the palm is the farthest broad place.
    broad = np.argwhere(inside >= _BROAD * inside.max())
    palm = broad[np.linalg.norm(broad - rim.mean(axis=0), axis=1).argmax()]
    arm = rim.mean(axis=0) - palm
    along = (np.moveaxis(np.indices(cover.shape), 0, 2) - palm) @ arm / max(1, np.linalg.norm(arm))
    return np.asarray(cover * (along < _PALM_RADII * inside.max()))
