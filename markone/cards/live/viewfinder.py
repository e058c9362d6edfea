"""Turns a camera's frames into a figure that stays the same while the thing held up does."""

from collections import deque

import cv2
import numpy as np

from markone.cards.camera import expose
from markone.cards.card import Card, Picture, Polarity
from markone.cards.deck import Framing, Light
from markone.cards.live.held import CardSearch, Edge, Region, is_in_view, read_card
from markone.cards.live.rectangles import centre
from markone.cards.live.room import Room, Scene
from markone.cards.live.sighting import Sighting
from markone.cards.live.silhouettes import before_wall, new_in_room, pictured_hand
from markone.cards.segmentation.morphology import Levels, Mask, bounds

FIXTURE_FRAMES = 450
"""A card that was there from the first frame and has not moved in so many is taken to be part of the room."""
_MOST_FIXTURES = 8
_SECOND_SIZE, _MOST_INK_PIXELS = 0.8, 25_000  # A bolder figure is reduced, for speed.
_MOST_MISSED_FRAMES = 8
"""A card that is not found, though its figure is still in view, is kept for so long."""
_NEW_FIGURE, _NEW_LEVELS = 0.04, 110
"""One frame that changes this share of the cells by so much shows another figure, unless the card is the same."""
_DRIFT, _DRIFT_LEVELS, _MEDIAN_FRAMES = 0.02, 40, 9
"""The median of the last frames is shown once this share of the cells is so far on the other side of firing."""
_OUTVOTING_FRAMES = 3
"""From so many frames until the median is full, it also corrects a shaking card that was slightly misread."""


class Viewfinder:
    """Reads the frames of one camera, in order. It keeps the last, the figure, and the room with its fixtures."""

    def __init__(self, side: int = 20, framing: Framing = "fit", figure: Polarity = "auto") -> None:
        """The arguments are those of `expose` and `Card.with_polarity`."""
        self._side, self._framing, self._figure = side, framing, figure
        self._fixtures: deque[Region] = deque(maxlen=_MOST_FIXTURES)
        self.forget()

    def forget(self) -> None:
        """Drop every picture. Only the outlines of posters and the like are kept."""
        self._room: Room | None = None
        self._held: Region | None = None
        self._held_in: Scene | None = None
        self._silhouette: Mask | None = None
        self._sighting: Sighting | None = None
        self._lights: deque[Light] = deque(maxlen=_MEDIAN_FRAMES)
        self._still_frames = self._missed_frames = 0

    def see(self, frame: Picture) -> Sighting | None:
        """What is held up in an RGB frame, or None. It is the same object for as long as it looks the same."""
        scene = Scene(frame)
        if self._room is None or self._room.shape != scene.grey.shape:
            self.forget()
            self._room = Room(scene)
        else:
            self._room.compare(scene)
        if self._figure != "light" and (found := pictured_hand(scene, self._room)):
            self._held, self._silhouette = None, found[1]
            self._steady(found[0], same_card=False, shaken=False)
            return self._sighting
        held = CardSearch(scene, self._room, self._held).held(self._fixtures)
        same = bool(self._held and self._held_in and is_in_view(self._held, self._held_in, scene))
        if same and not held and self._missed_frames < _MOST_MISSED_FRAMES:
            self._missed_frames += 1
            return self._sighting
        shaken = bool(held and self._held and (centre(held.marks) != centre(self._held.marks)).all())
        self._follow(held, scene, self._room, same)
        cover = self._cover(scene, self._room)
        if cover is None or cover.max() < 128:
            self._sighting = None
        else:
            self._steady(cover[bounds(cover >= 128, 4)] if self._framing == "fit" else cover, same, shaken)
        return self._sighting

    def _steady(self, cover: Levels, same_card: bool, shaken: bool) -> None:
        """Show a new figure at once, and otherwise the median of the last frames if it has drifted from the shown."""
        light, shown = self._exposed(cover), self._sighting
        changed = np.mean(np.abs(light - shown.light.astype(int)) > _NEW_LEVELS) if shown else 1
        if not shown or (changed > _NEW_FIGURE and not same_card):
            self._sighting = Sighting(cover, light)
            self._lights.clear()
        self._lights.append(light)
        if shown and len(self._lights) >= _OUTVOTING_FRAMES:
            usual = np.median(self._lights, axis=0)
            beyond = np.where(shown.light >= 128, 127.5 - usual, usual - 127.5)
            misread = shaken and len(self._lights) < _MEDIAN_FRAMES and np.mean(beyond > 0) > _NEW_FIGURE
            if misread or np.mean(beyond > _DRIFT_LEVELS) > _DRIFT:
                self._sighting = Sighting(cover, usual.astype(np.uint8))

    def _exposed(self, cover: Levels) -> Light:
        """Framing widens strokes in steps, and a ragged edge can add one. A card is framed twice, for the narrower."""
        size = min(1, np.sqrt(_MOST_INK_PIXELS / np.count_nonzero(cover)))
        sizes = [size, size * _SECOND_SIZE] if self._silhouette is None else [1]
        covers = [np.asarray(cv2.resize(cover, None, fx=each, fy=each), np.uint8) for each in sizes]
        return np.asarray(np.min([expose(Card("camera", each, each), self._framing, self._side) for each in covers], 0))

    def _cover(self, scene: Scene, room: Room) -> Levels | None:
        """The figure of the card, or else of a silhouette. The room learns the rest of the frame."""
        held, found = self._held, None
        if not held or held.edge == Edge.GUESSED or not (held.whole or held.moved):
            found = before_wall(scene, room, self._figure, self._silhouette)
        if not found and not (held and held.moved):
            found = new_in_room(scene, room, self._figure)
        cover, self._silhouette = found or (None, None)
        if self._silhouette is not None:
            room.learn(self._silhouette.astype(np.uint8))
            return cover
        room.learn(scene.filled([np.rint(held.corners).astype(np.int32)] if held else []))
        if held is None or (self._figure in ("dark", "light") and self._figure != held.tone):
            return None
        return read_card(scene, held)

    def _follow(self, held: Region | None, scene: Scene, room: Room, same_card: bool) -> None:
        """Take this frame's card. One that proves to be part of the room is noted, and not offered again."""
        before = self._held
        if before and held and (held.is_like(before) or (same_card and held.moved == before.moved)):
            self._still_frames = self._still_frames + 1 if self._still_frames and not held.moved else 0
            is_fixture = self._still_frames > FIXTURE_FRAMES
        else:
            self._still_frames = int(bool(held and not held.moved))
            # A moving card has gone, and there is another that was in the room all along.
            uncovered = before and before.moved and not same_card and held and not held.shares_edges(before)
            is_fixture = bool(uncovered and self._still_frames)
            if before and not (held and held.moved and (held.shares_edges(before) or not before.moved)):
                # What a card uncovers as it goes is not new, though it may never have been seen.
                room.reset(scene)
                held = held if is_fixture else held and CardSearch(scene, room).held(self._fixtures)
        if held and is_fixture:
            self._fixtures.append(held)
        self._held = None if is_fixture else held
        self._held_in, self._missed_frames = scene if self._held else None, 0
