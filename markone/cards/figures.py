"""Drawn cards: letters and shapes, white on black, in any pose."""

import itertools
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
from markone.cards.outlines import FIGURE_UNITS, PIXELS_PER_UNIT, FontFile, depth, stencil
from markone.errors import InputError, suggestion

LETTERS = tuple(ascii_uppercase)
BARS = ("horizontal-bar", "vertical-bar")
SHAPES = ("square", "diamond", "disc", "ring", "triangle", *BARS)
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


@dataclass(frozen=True)
class DrawnFigure:
    """Everything that decides a drawn card. Lengths are in cells of the retina that it is drawn on."""

    name: str
    typeface: str | FontFile = "block"
    pose: Pose = UPRIGHT
    bar_cells: tuple[float, float] | None = None
    """The thickness and length of a bar, in place of the pose's size. Other figures ignore it."""
    outline_cells: float = 0
    """The width of the line, inside the figure's edge, that is all that is drawn; 0 for a solid figure."""
    wrap: bool = False
    """Whether what leaves the retina on one side comes back on the other."""

    def light(self, side: int) -> Light:
        """Return uint8 [side, side], as `figure_light` does."""
        return _project(self, side, side, _SAMPLES_PER_CELL)

    def picture(self, side: int, pixels: int = 400) -> Picture:
        """Return grey uint8 [pixels, pixels], as `figure_picture` does."""
        return _project(self, side, pixels, 3)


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
    return DrawnFigure(name, typeface, pose).light(side)


def figure_picture(
    name: str, typeface: str = "block", pose: Pose = UPRIGHT, side: int = 20, pixels: int = 400
) -> Picture:
    """Draw the card of `figure_light` for display. The other arguments and the errors are the same.

    Args:
        pixels: The width and height of the picture.

    Returns:
        Grey uint8 [pixels, pixels].
    """
    return DrawnFigure(name, typeface, pose).picture(side, pixels)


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
    figures = [DrawnFigure(labels[answer], typeface, pose) for answer, pose in zip(answers, poses, strict=True)]
    return figure_deck(labels, figures, answers, side)


def figure_deck(labels: tuple[str, ...], figures: Sequence[DrawnFigure], answers: NDArray[np.int64], side: int) -> Deck:
    """The deck of these figures. Equal figures are copies of each other."""
    light = np.stack([figure.light(side) for figure in figures])
    first_seen: dict[DrawnFigure, int] = {}
    groups = np.array([first_seen.setdefault(figure, card) for card, figure in enumerate(figures)], np.int64)
    return Deck(labels, light, answers, partial(_card_picture, figures, side), groups)


def every_shift(figure: DrawnFigure, side: int) -> list[tuple[int, int]]:
    """The shifts by whole cells, right and down, that give different cards with the whole figure on the retina."""
    light = figure.light(side)
    if figure.wrap:  # A figure that goes right round is the same after a shift along itself.
        shifts = [(x, y) for y in reversed(range(side)) for x in reversed(range(side))]
        different = {hash(np.roll(light, (y, x), (0, 1)).tobytes()): (x, y) for x, y in shifts}
        return sorted(different.values(), key=lambda shift: shift[::-1])
    left, top, right, bottom = Image.fromarray(light).getbbox() or (0, 0, side, side)
    return [(x, y) for y in range(-top, side - bottom + 1) for x in range(-left, side - right + 1)]


def _card_picture(figures: Sequence[DrawnFigure], side: int, card: int) -> Picture:
    return figures[card].picture(side)


def _check(figure: DrawnFigure) -> None:
    if not isinstance(figure.typeface, FontFile):
        if figure.name not in FIGURES:
            raise InputError(f"there is no drawn figure {figure.name!r}; {suggestion(figure.name, FIGURES)}")
        if figure.typeface not in TYPEFACES:
            raise InputError(f"there is no typeface {figure.typeface!r}; {suggestion(figure.typeface, TYPEFACES)}")
    if not figure.pose.size_cells > 0:
        raise InputError(f"size_cells must be above 0, not {figure.pose.size_cells}")


def _project(figure: DrawnFigure, side: int, pixels: int, samples: int) -> Light:
    _check(figure)
    pose, fine = figure.pose, pixels * samples
    source: str | FontFile | tuple[float, float] = "shapes" if figure.name in SHAPES else figure.typeface
    size_cells, shifts = pose.size_cells, [pose.shift_x_cells, pose.shift_y_cells]
    if figure.bar_cells and figure.name in BARS:
        across, down = figure.bar_cells if figure.name == "vertical-bar" else figure.bar_cells[::-1]
        source, size_cells = (across * 20 / side, down * 20 / side), FIGURE_UNITS * side / 20
        # A bar of an odd number of cells lies half a cell off centre, so that it covers whole cells.
        shifts = [shift - 0.5 * ((side - cells) % 2 == 1) for shift, cells in zip(shifts, (across, down), strict=True)]
    image = (depth if figure.outline_cells else stencil)(source, figure.name)
    step = PIXELS_PER_UNIT * FIGURE_UNITS / size_cells * side / fine
    turn = math.radians(pose.turn_degrees)
    cos, sin = step * math.cos(turn), step * math.sin(turn)

    def placed(x: float, y: float) -> Image.Image:
        to_stencil = (cos, sin, image.width / 2 - cos * x - sin * y, -sin, cos, image.height / 2 + sin * x - cos * y)
        drawn = image.transform((fine, fine), Image.Transform.AFFINE, to_stencil)
        if not figure.outline_cells:
            return drawn
        inside = np.asarray(drawn) * (size_cells / FIGURE_UNITS)
        return Image.fromarray(((inside > 0) & (inside < figure.outline_cells)) * np.uint8(255))

    x, y = (fine * (0.5 + shift / side) for shift in shifts)
    if not figure.wrap:
        return np.array(placed(x, y).reduce(samples))
    reach = math.hypot(*image.size) / 2 / step
    columns, rows = (np.arange((at + reach) % fine - reach, fine + reach, fine) for at in (x, y))
    turns_round = [np.asarray(placed(*centre)) for centre in itertools.product(columns, rows)]
    return np.array(Image.fromarray(np.max(turns_round, axis=0)).reduce(samples))
