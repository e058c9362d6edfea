"""The geometry of cards: four corners from an outline, or from the edges that lie round a figure.

Outlines and marks are OpenCV's contours. Corners are [4, 2], as (x, y), clockwise from the top left.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from markone.cards.segmentation.morphology import Mask, quantile

Array = NDArray[Any]

_STRAIGHT, _FILLED = 0.93, 0.8  # How much of its four sides a card's hull fills, and the card itself, less any fingers.
_LEAST_FIT, _LEAST_SIDE_PIXELS = 0.45, 14
_RAYS, _TILTS = 28, np.radians(np.arange(-30, 30.1, 0.5))
_STRAIGHT_SIDE, _STRAIGHT_SIDES = 0.6, 0.5  # The share of rays that end on a line: for two sides, and over all four.


def find_corners(outline: Array, shape: tuple[int, ...]) -> Array | None:
    """The corners of a card in a frame of this shape. None for any other outline, and for the frame itself."""
    hull = cv2.convexHull(outline)
    x, y, width, height = cv2.boundingRect(hull)
    if len(hull) < 4 or sum((x == 0, y == 0, x + width == shape[1], y + height == shape[0])) > 2:
        return None
    corners = np.asarray(cv2.approxPolyN(hull.astype(np.float32), 4)).reshape(-1, 2)
    area = cv2.contourArea(corners)
    if len(corners) != 4 or cv2.contourArea(hull) < _STRAIGHT * area or cv2.contourArea(outline) < _FILLED * area:
        return None
    if area < _FILLED * np.prod(cv2.minAreaRect(corners)[1]):
        return None
    across, down = (corners - corners.mean(axis=0)).T
    corners = corners[np.argsort(np.arctan2(down, across))]
    if side_fit(outline, corners) < _LEAST_FIT:
        return None
    steps = np.roll(corners, -1, axis=0) - corners
    return np.roll(corners, -int(np.argmax(steps[:, 0] / np.linalg.norm(steps, axis=1).clip(1))), axis=0)


def side_fit(outline: Array, corners: Array) -> float:
    """The share of an outline that follows four sides."""
    return float(np.mean(np.abs(_from_sides(outline, corners)).min(axis=1) < 2))


def fitted_corners(outline: Array, corners: Array) -> Array:
    """The corners where four lines meet that are fitted to the outline, whatever notches and bumps it has."""
    nearest, lines = np.abs(_from_sides(outline, corners)).argmin(axis=1), []
    for side in range(4):
        points = outline[nearest == side]
        if len(points) < _LEAST_SIDE_PIXELS:
            return corners
        across, down, x, y = cv2.fitLine(points[:: 1 + len(points) // (2 * _RAYS)], cv2.DIST_L1, 0, 0.1, 0.01).ravel()
        lines.append((down, -across, across * y - down * x))
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    return meetings[:, :2] / meetings[:, 2:] if np.abs(meetings[:, 2]).min() > 1 / 2 else corners


def skew_degrees(corners: Array) -> float:
    """The larger angle between opposite sides, in degrees."""
    steps = (np.roll(corners, -1, axis=0) - corners) @ (1, 1j)
    return float(np.abs(np.angle(-steps[:2] * steps[2:].conj(), deg=True)).max())


def squared(corners: Array) -> Array:
    """The rectangle round four corners, tilted as most of their sides are."""
    points = corners @ (1, 1j)
    return box_round([corners], 0, np.median(np.angle((np.roll(points, -1) - points) * (1, -1j, -1, 1j))))


def is_card_shaped(mark: Array, shape: tuple[int, ...]) -> bool:
    """Whether a contour has four straight sides, and is no mere strip."""
    return cv2.contourArea(mark) > extent([mark]) ** 2 / 3 and find_corners(mark, shape) is not None


def rectangle_round(marks: list[Array], plain: Mask) -> tuple[Array, bool] | None:
    """The corners of a rectangle round some marks, if the first edges met belong to one; and whether a side is lost."""
    x, y, width, height = cv2.boundingRect(np.vstack(marks))
    middle = centre(marks)
    columns, rows = np.arange(x, x + width, 1 + width // _RAYS), np.arange(y, y + height, 1 + height // _RAYS)
    top, left, bottom, right = max(0, y - 2), max(0, x - 2), y + height + 1, x + width + 1
    views = plain[top::-1, columns].T, plain[rows, right:], plain[bottom:, columns].T, plain[rows, left::-1]
    up, across, down, back = (np.pad(view, ((0, 0), (0, 1))).argmin(axis=1) for view in views)
    edges = (columns, top - up), (right + across, rows), (columns, bottom + down), (left - back, rows)
    sides = [np.column_stack(edge) - middle for edge in edges]
    # [tilts, 4, 2]: which way each side faces. At the card's own tilt, the points of a side are equally far that way.
    angles = _TILTS[:, None] + np.pi / 2 * np.arange(-1, 3)
    facing = np.stack([np.cos(angles), np.sin(angles)], axis=2)
    reaches = [facing[:, side] @ points.T for side, points in enumerate(sides)]
    usual = np.column_stack([np.sort(reach)[:, reach.shape[1] // 2] for reach in reaches])
    straight = np.column_stack(
        [(1 - np.abs(reach - usual[:, [side]]) / 2).clip(0).mean(axis=1) for side, reach in enumerate(reaches)]
    )
    straight *= [np.mean(gap < view.shape[1]) for gap, view in zip((up, across, down, back), views, strict=True)]
    tilt = straight.sum(axis=1).argmax()
    margins = np.array([quantile(gap) for gap in (up, across, down, back)])
    if np.sort(straight[tilt])[-2] < _STRAIGHT_SIDE or straight[tilt].mean() < _STRAIGHT_SIDES or margins.min() < 3:
        return None
    # A lost side is put no farther out than the one opposite.
    lost = straight[tilt] < _STRAIGHT_SIDE
    reach = np.where(lost, np.minimum(usual[tilt], np.roll(usual[tilt], 2)), usual[tilt])
    steps = facing[tilt] * reach[:, None]
    return np.asarray(middle + steps + np.roll(steps, 1, axis=0)), bool(lost.any())


def main_tilt(points: Array) -> float:
    """The angle in radians at which most of some (x, y) line up, across and down; 0 for few points."""
    if len(points) < 2 * _RAYS:
        return 0.0
    turned = points[:: 1 + len(points) // (20 * _RAYS)] @ (1, 1j) * np.exp(-1j * _TILTS[:, None])
    places = np.stack([turned.real, turned.imag], axis=1)
    rows = (places - places.min(axis=2, keepdims=True)).astype(int) // 2
    return float(_TILTS[np.argmax([sum((np.bincount(way) ** 2).sum() for way in ways) for ways in rows])])


def box_round(contours: list[Array], margin: float, tilt: float) -> Array:
    """The corners of the rectangle round some contours at a tilt in radians, with a margin as a share of its size."""
    turn = np.exp(1j * tilt)
    points = np.concatenate(contours).reshape(-1, 2) @ (1, 1j) / turn
    spare = margin * max(np.ptp(points.real), np.ptp(points.imag)) * np.array([-1, 1])
    x, y = (np.array([way.min(), way.max()]) + spare for way in (points.real, points.imag))
    box = (x[[0, 1, 1, 0]] + 1j * y[[0, 0, 1, 1]]) * turn
    return np.column_stack([box.real, box.imag])


def extent(contours: list[Array]) -> int:
    """The longer side of the box round some contours."""
    return max(cv2.boundingRect(np.concatenate(contours))[2:])


def centre(contours: list[Array]) -> Array:
    """The middle of the box round some contours."""
    x, y, width, height = cv2.boundingRect(np.concatenate(contours))
    return np.array([x + width / 2, y + height / 2])


def _from_sides(outline: Array, corners: Array) -> Array:
    """[points, 4]: how far each point of the outline is from each side."""
    steps = np.roll(corners, -1, axis=0) - corners
    normals = steps[:, ::-1] * (1, -1) / np.linalg.norm(steps, axis=1, keepdims=True).clip(1)
    return np.asarray(outline[:, 0] @ normals.T - (corners * normals).sum(axis=1))
