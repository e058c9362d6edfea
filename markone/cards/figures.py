"""Drawn cards: letters and shapes, white on black, in any pose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markone.cards.card import Picture
from markone.cards.deck import MAX_CARDS, Deck, Light
from markone.cards.outlines import FIGURE_UNITS, PIXELS_PER_UNIT, STENCIL_UNITS, stencil
from markone.errors import InputError, suggestion

LETTERS = tuple(ascii_uppercase)
SHAPES = ("square", "diamond", "disc", "ring", "triangle", "horizontal-bar", "vertical-bar")
FIGURES = LETTERS + SHAPES
TYPEFACES = ("block", "roman")

_SAMPLES_PER_CELL = 5
"""Each way. An odd number, so that no cell is exactly half lit."""


@dataclass(frozen=True)
class Pose:
    """Where a figure lies: shifted right and down from the middle of the retina, and turned clockwise."""

    shift_x_cells: float = 0.0
    shift_y_cells: float = 0.0
    turn_degrees: float = 0.0
    size_cells: float = 14.0
    """The width of a figure, or the length of a bar. A letter 14 cells wide is 15 high."""


UPRIGHT = Pose()


def figure_light(name: str, typeface: str = "block", pose: Pose = UPRIGHT, side: int = 20) -> Light:
    """Draw a letter or shape on the retina.

    Args:
        name: A capital from A to Z, or one of `SHAPES`.
        typeface: "block" or "roman". A shape is the same in both.
        pose: Its place, turn and size.
        side: The retina's side, in cells.

    Returns:
        uint8 [side, side]: the light on each photocell, from 0 to 255.

    Raises:
        InputError: There is no such figure or typeface, or the size is not above 0.
    """
    return _project(name, typeface, pose, side, side, _SAMPLES_PER_CELL)


def figure_picture(
    name: str, typeface: str = "block", pose: Pose = UPRIGHT, side: int = 20, pixels: int = 400
) -> Picture:
    """Draw the card of `figure_light` for display. The other arguments and the errors are the same.

    Args:
        pixels: The width and height of the picture.

    Returns:
        Grey uint8 [pixels, pixels].
    """
    return _project(name, typeface, pose, side, pixels, 3)


def letter_deck(
    letters: Sequence[str],
    typeface: str = "block",
    *,
    copies: int = 0,
    shift_cells: float = 3.0,
    turn_degrees: float = 15.0,
    seed: int = 0,
    side: int = 20,
) -> Deck:
    """Draw a deck of letters or shapes: each one upright, and then in random poses.

    Args:
        letters: The figures, which are also the labels: "EX", or ["disc", "square"].
        typeface: "block" or "roman".
        copies: How many more cards of each figure follow the upright one.
        shift_cells: The largest shift each way, in cells of a 20 x 20 retina.
        turn_degrees: The largest turn each way.
        seed: Decides the poses.
        side: The retina's side, in cells. Figures and shifts are scaled to it.

    Returns:
        The deck, in which the labels take turns.

    Raises:
        InputError: There is no such figure or typeface, or the deck would be empty or above 100,000 cards.
    """
    labels = tuple(letters)
    count = len(labels) * (copies + 1)
    if not 0 < count <= MAX_CARDS:
        raise InputError(f"a deck holds 1 to {MAX_CARDS:,} cards, not {count:,}")
    scale = side / 20
    limits = [shift_cells * scale, shift_cells * scale, turn_degrees]
    draws = np.random.RandomState(seed).uniform(-1, 1, (count, 3)) * limits
    draws[: len(labels)] = 0
    poses = [Pose(x, y, turn, UPRIGHT.size_cells * scale) for x, y, turn in draws.tolist()]
    answers = np.arange(count, dtype=np.int64) % len(labels)
    figures = [(labels[answer], typeface, pose) for answer, pose in zip(answers, poses, strict=True)]
    return figure_deck(labels, figures, answers, side)


def figure_deck(
    labels: tuple[str, ...], figures: Sequence[tuple[str, str, Pose]], answers: NDArray[np.int64], side: int
) -> Deck:
    """The deck of these figures, each given as (name, typeface, pose). Equal figures are copies of each other."""
    light = np.stack([figure_light(*figure, side) for figure in figures])
    first_seen: dict[tuple[str, str, Pose], int] = {}
    groups = np.array([first_seen.setdefault(figure, card) for card, figure in enumerate(figures)], np.int64)
    return Deck(labels, light, answers, partial(_card_picture, figures, side), groups)


def _card_picture(figures: Sequence[tuple[str, str, Pose]], side: int, card: int) -> Picture:
    return figure_picture(*figures[card], side)


def _project(name: str, typeface: str, pose: Pose, side: int, pixels: int, samples: int) -> Light:
    if name not in FIGURES:
        raise InputError(f"there is no drawn figure {name!r}; {suggestion(name, FIGURES)}")
    if typeface not in TYPEFACES:
        raise InputError(f"there is no typeface {typeface!r}; {suggestion(typeface, TYPEFACES)}")
    if not pose.size_cells > 0:
        raise InputError(f"size_cells must be above 0, not {pose.size_cells}")
    fine = pixels * samples
    step = PIXELS_PER_UNIT * FIGURE_UNITS / pose.size_cells * side / fine
    turn = math.radians(pose.turn_degrees)
    cos, sin = step * math.cos(turn), step * math.sin(turn)
    x, y = (fine * (0.5 + shift / side) for shift in (pose.shift_x_cells, pose.shift_y_cells))
    middle = STENCIL_UNITS * PIXELS_PER_UNIT / 2
    to_stencil = (cos, sin, middle - cos * x - sin * y, -sin, cos, middle + sin * x - cos * y)
    source = stencil("shapes" if name in SHAPES else typeface, name)
    return np.array(source.transform((fine, fine), Image.Transform.AFFINE, to_stencil).reduce(samples))
