"""The categories that can be taught, each with ready-made cards for a visitor who cannot draw."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import count

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from markone.cards.camera import expose
from markone.cards.card import Card
from markone.cards.deck import Deck
from markone.cards.figures import Pose, figure_picture
from markone.errors import InputError
from markone.kiosk.activities.stimuli import Drawing, PrintedCard, Stimulus

Outline = tuple[NDArray[np.float64], ...]
"""Strokes from -1 to 1."""

_DOODLE_SLOPPINESS = 0.4


def _arc(width: float, height: float, first: float, last: float, x: float = 0.0) -> NDArray[np.float64]:
    angles = np.radians(np.linspace(first, last, 33))
    return np.column_stack([x + width * np.cos(angles), height * np.sin(angles)])


CROSS: Outline = np.array([[-1.0, -1.0], [1, 1]]), np.array([[1.0, -1.0], [-1, 1]])
RING: Outline = (_arc(1, 1, -90, 270),)
HOUSE: Outline = (
    np.array([[-0.9, -0.1], [0, -1], [0.9, -0.1], [-0.9, -0.1]]),
    np.array([[-0.7, -0.1], [-0.7, 1], [0.7, 1], [0.7, -0.1]]),
)
FISH: Outline = (np.vstack([[[1, 0.5]], _arc(0.7, 0.5, -25, -335, x=-0.3), [[1, -0.5], [1, 0.5]]]),)


def sketch(
    outline: Outline, rng: RandomState, sloppiness: float = 1.0, half_width: float = 0.3, roams: bool = False
) -> Drawing:
    """The outline as a hand draws it, in the middle of the pad or, if it `roams`, wherever it fits.

    At a sloppiness of 1 the standard deviations are: rotation 9 degrees, aspect and shear 0.18, and each end of a
    stroke 15% of the half-width, across and down.
    """
    slips = rng.normal(0, 0.15 * sloppiness, (len(outline), 2, 2))
    strokes = [
        stroke + np.linspace(start, end, len(stroke)) for stroke, (start, end) in zip(outline, slips, strict=True)
    ]
    angle, aspect, shear = rng.normal(0, sloppiness, 3) * (math.radians(9), 0.18, 0.18)
    cos, sin = math.cos(angle), math.sin(angle)
    hand = np.array([[math.exp(aspect), 0], [shear, 1]]) @ [[cos, sin], [-sin, cos]]
    points = np.vstack(strokes) @ hand
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    scale = min(half_width, 0.9 / extent.max())
    corner = 0.02 + (0.96 - extent * scale) * (rng.uniform(size=2) if roams else 0.5)
    placed = [((stroke @ hand - low) * scale + corner).tolist() for stroke in strokes]
    return Drawing(tuple(tuple((x, y) for x, y in stroke) for stroke in placed))


def redrawn(drawing: Drawing, rng: RandomState) -> Drawing:
    """A close copy of a drawing, of about its size and in its place."""
    middle, half_width = drawing.middle, drawing.size / 2
    outline = tuple((np.array(stroke) - middle) / half_width for stroke in drawing.strokes)
    copy = sketch(outline, rng, _DOODLE_SLOPPINESS, half_width)
    placed = [(np.array(stroke) + middle - 0.5).clip(0, 1).tolist() for stroke in copy.strokes]
    return Drawing(tuple(tuple((x, y) for x, y in stroke) for stroke in placed))


@dataclass(frozen=True, eq=False)
class Category:
    """One of the two things that a visitor teaches the machine to tell apart."""

    label: str
    example: Stimulus | None
    """A typical card. A visitor's own doodle has none."""
    ready_made: Callable[[RandomState], Iterator[Stimulus]]
    """Deals cards of the category without end. None comes twice while there are others."""
    own: bool = False
    """Whether it is one of the curator's, whose label has a name in each language."""


def outlined(label: str, outline: Outline, sloppiness: float = 0.6) -> Category:
    """A category whose cards are sketches of `outline`."""
    return Category(label, sketch(outline, RandomState(0), 0), partial(_sketches, outline, sloppiness))


def doodle(label: str, stand_in: Outline) -> Category:
    """A category that the visitor invents. Its first ready-made card shows `stand_in`."""
    return Category(label, None, partial(_sketches, stand_in, _DOODLE_SLOPPINESS))


def _sketches(outline: Outline, sloppiness: float, rng: RandomState) -> Iterator[Drawing]:
    return (sketch(outline, rng, sloppiness) for _ in count())


@cache
def letter(name: str) -> Category:
    """A category whose cards are printed copies of a letter, in varying sizes and angles."""

    def printed(pose: Pose) -> PrintedCard:
        picture = figure_picture(name, pose=pose, pixels=200)
        return PrintedCard(picture, expose(Card(name, picture, picture)))

    return Category(
        name,
        printed(Pose(size_cells=12)),
        lambda rng: (printed(Pose(0, 0, rng.uniform(-8, 8), rng.uniform(10, 13))) for _ in count()),
    )


def from_deck(label: str, deck: Deck) -> Category:
    """One label of the curator's cards. If a card's file has gone, the retina's view stands in for its picture."""
    cards = np.flatnonzero(deck.answers == deck.labels.index(label))

    def printed(card: int) -> PrintedCard:
        try:
            return PrintedCard(deck.picture(card) if deck.picture else deck.light[card], deck.light[card])
        except InputError:
            return PrintedCard(deck.light[card], deck.light[card])

    def shuffled(rng: RandomState) -> Iterator[PrintedCard]:
        return (printed(card) for _ in count() for card in rng.permutation(cards).tolist())

    return Category(label, printed(int(cards[0])), shuffled, own=True)


X_AND_O = outlined("X", CROSS), outlined("O", RING)
DOODLES = doodle("first", HOUSE), doodle("second", FISH)
