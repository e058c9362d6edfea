"""What the camera usually sees, and how one frame differs from it. Lengths in pixels are on the reduced frame."""

import cv2
import numpy as np

from markone.cards.card import Picture
from markone.cards.live.rectangles import Array
from markone.cards.segmentation.morphology import Mask, quantile

SQUARE = np.ones((3, 3), np.uint8)
_SEARCH_PIXELS = 320
"""The longer side of the reduced frame."""
_EDGE_LEVELS, _EDGE_NOISES = (5, 13), 2.2  # The faintest edge is a multiple of the noise, within limits.
_COARSE_EDGE = 3  # Of the faintest.
_RIM = 0.15  # The share of the frame at each side by which shake and exposure are judged.
_LANDMARKS, _LEAST_LANDMARKS = 30, 6
_BLACK, _WHITE = 20, 245  # Levels beyond which the sensor is noisy or saturated.
_CHANGE_LEVELS, _MEMORY_FRAMES = 14, 60
_MOVED_SHARE, _BEYOND_SHAKE = 0.2, 1.6  # Of a thing's edges, beyond this multiple of the share that changed elsewhere.
_LEAST_EDGE_PIXELS = 14
_SKIN_GREEN, _SKIN_RED = 0.55, 1.15  # The least green, of the red; the least red, of the blue.


class Scene:
    """One frame, reduced, and its edges."""

    def __init__(self, frame: Picture) -> None:
        self.frame, self.scale = frame, max(1.0, max(frame.shape[:2]) / _SEARCH_PIXELS)
        size = [max(1, round(pixels / self.scale)) for pixels in frame.shape[1::-1]]
        self.small: Array = cv2.resize(frame, size, interpolation=cv2.INTER_AREA)
        self.smooth: Array = cv2.GaussianBlur(self.small, (3, 3), 0)
        self.grey: Array = cv2.cvtColor(self.smooth, cv2.COLOR_RGB2GRAY)
        self.brightest = quantile(self.grey[::4, ::4], 0.98)
        self.steps = colour_steps(self.smooth)
        self.least_step = float(np.clip(_EDGE_NOISES * quantile(self.steps[::4, ::4], 0.35), *_EDGE_LEVELS))
        self.edges: Mask = self.steps > _COARSE_EDGE * self.least_step

    def filled(self, contours: list[Array]) -> Array:
        """255 inside the contours, and 0 elsewhere."""
        return cv2.drawContours(np.zeros_like(self.grey), contours, -1, (255,), cv2.FILLED)


class Room:
    """A small, blurred picture of what is usually there. It follows the camera's shake and its exposure."""

    def __init__(self, scene: Scene) -> None:
        self.reset(scene)

    def reset(self, scene: Scene) -> None:
        """Take a frame as the room, so that nothing in it has moved."""
        self.shape = scene.grey.shape
        self._usual = scene.smooth.astype(np.float32)
        self._rim = np.ones(self.shape, bool)
        self._rim[tuple(slice(round(_RIM * side), -round(_RIM * side)) for side in self.shape)] = False
        self._landmarks = cv2.goodFeaturesToTrack(scene.grey, _LANDMARKS, 0.05, 12, mask=self._rim.astype(np.uint8))
        self._scene, self._exposure, self._shake = scene, 1.0, np.eye(2, 3)
        self.expected: Array = scene.smooth
        """The latest frame as it would be with nothing new in it."""
        self.changed: Mask = np.zeros(self.shape, bool)
        """The edges of the latest frame that are new."""

    def compare(self, scene: Scene) -> None:
        """Find what is new in the next frame, which has the same shape."""
        usual = cv2.convertScaleAbs(self._usual)
        grey = cv2.cvtColor(usual, cv2.COLOR_RGB2GRAY)
        self._scene, self._shake = scene, self._shake_between(grey, scene.grey)
        self._exposure = self._exposure_between(self._shaken(grey, scene.grey), scene.grey)
        self.expected = self._shaken(cv2.convertScaleAbs(self._usual, alpha=self._exposure), scene.smooth)
        # What was too bright for the sensor may stay white when the exposure falls.
        glare = self._shaken(cv2.threshold(usual, _WHITE, 255, cv2.THRESH_BINARY)[1], scene.smooth)
        self.expected = cv2.max(self.expected, cv2.min(glare, scene.smooth))
        difference = cv2.absdiff(scene.grey, cv2.cvtColor(self.expected, cv2.COLOR_RGB2GRAY))
        self.changed = scene.edges & (difference > _CHANGE_LEVELS)

    def learn(self, held: Array) -> None:
        """Slowly take in the latest frame, but for where `held` is not 0."""
        free = (cv2.dilate(held, SQUARE, iterations=4) == 0).astype(np.uint8)
        frame, free = (
            cv2.warpAffine(each, self._shake, self.shape[::-1], flags=cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST)
            for each in (self._scene.smooth, free)
        )
        cv2.accumulateWeighted(frame * np.float32(1 / self._exposure), self._usual, 1 / _MEMORY_FRAMES, free)

    def has_moved(self, contours: list[Array]) -> bool:
        """Whether the edges along some contours are new, more than those elsewhere are."""
        everywhere = self._scene.edges
        along = cv2.drawContours(np.zeros(self.shape, np.uint8), contours, -1, (1,), 5) > 0
        edges, changed = np.count_nonzero(everywhere & along), np.count_nonzero(self.changed & along)
        elsewhere = (np.count_nonzero(self.changed) - changed) / (
            np.count_nonzero(everywhere) - edges + along.size / 100
        )
        return bool(changed > (_MOVED_SHARE + _BEYOND_SHAKE * elsewhere) * max(int(edges), _LEAST_EDGE_PIXELS))

    def _shake_between(self, room: Array, frame: Array) -> Array:
        """The affine map from the room to a frame."""
        if (before := self._landmarks) is None or len(before) < _LEAST_LANDMARKS:
            return np.eye(2, 3)
        room = cv2.convertScaleAbs(room, alpha=self._exposure_between(room, frame))
        after = cv2.calcOpticalFlowPyrLK(room, frame, before, before.copy(), winSize=(15, 15), maxLevel=3)[0]
        shake, agreed = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=1, maxIters=50)
        return np.asarray(shake) if agreed.sum() >= _LEAST_LANDMARKS else np.eye(2, 3)

    def _exposure_between(self, room: Array, frame: Array) -> float:
        pairs = np.stack([frame[::4, ::4], room[::4, ::4]])
        now, usual = pairs[:, self._rim[::4, ::4] & ((pairs > _BLACK) & (pairs < _WHITE)).all(axis=0)]
        return quantile(now / usual) if len(now) > _LANDMARKS else self._exposure

    def _shaken(self, room: Array, frame: Array) -> Array:
        """The room as the shaken camera sees it. What has come into view is taken from the frame."""
        return cv2.warpAffine(room, self._shake, self.shape[::-1], frame.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def colour_steps(picture: Array) -> Array:
    """How much the colour changes round each pixel of an RGB picture, in levels."""
    return cv2.cvtColor(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, SQUARE), cv2.COLOR_RGB2GRAY)


def is_skin(colour: Array) -> bool:
    """Whether an RGB colour could be that of a hand."""
    red, green, blue = colour
    return bool(red > green > _SKIN_GREEN * red and red > _SKIN_RED * blue)
