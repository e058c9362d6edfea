"""Figure and ground: which pixels of a picture are the mark that someone made.

`find_figure` reads a card, and is the place to start. `find_page_ink` gives every mark on a page of many figures; read
such a page with `markone.cards.images.read_picture(path, PAGE_PIXELS)`. The stages are `ground` (what the figure lies
on), `polarity`, `background` (estimation and subtraction), `lines` (removal) and `components` (thresholding and
selection). Every threshold is in `constants`.
"""

from typing import Literal, NamedTuple

import numpy as np

from markone.cards.segmentation import constants as c
from markone.cards.segmentation.background import estimate_background, has_edge, subtract
from markone.cards.segmentation.components import ink_strength, select_figure, shape_doubts, texture, threshold
from markone.cards.segmentation.constants import PAGE_PIXELS
from markone.cards.segmentation.ground import (
    find_sheet,
    find_silhouette,
    highlights,
    is_scene,
    is_written_on,
    sheet_shape,
    to_grey,
)
from markone.cards.segmentation.lines import remove_lines
from markone.cards.segmentation.morphology import Levels, Mask, dilate, edges_touched
from markone.cards.segmentation.polarity import darkness_odds

__all__ = ["PAGE_PIXELS", "Segmentation", "Tone", "find_figure", "find_page_ink"]

Tone = Literal["dark", "light"]


class Segmentation(NamedTuple):
    """What was found in a picture."""

    cover: Levels
    """How much of each pixel the figure covers, 0 to 255. It is present from 128, and nowhere on a blank card."""
    polarity: Tone | None = None
    doubts: tuple[str, ...] = ()
    ambiguous: bool = False
    """Whether the other polarity is plausible too."""


def find_figure(picture: Levels, polarity: Tone | None = None, *, page: bool = False) -> Segmentation:
    """Separates a picture's figure from its ground.

    Args:
        picture: Grey [height, width] or RGB [height, width, 3].
        polarity: Whether the figure is darker or lighter than its ground, if that is known.
        page: Keep every mark, and not only those that make up one figure.
    """
    tones, least = to_grey(picture)
    if np.ptp(tones) < least:
        return Segmentation(np.zeros_like(tones))

    # The ground: a wall behind a hand, nothing plain at all, or a sheet on a table.
    if polarity != "light" and not page and (silhouette := find_silhouette(picture)) is not None:
        return Segmentation(silhouette, "dark")
    if not page and is_scene(tones):
        return Segmentation(highlights(~tones if polarity == "dark" else tones), doubts=(c.SCENE_DOUBT,))
    shape = None
    if polarity != "light" and (sheet := find_sheet(picture)) is not None:
        writing = _extract(tones, least, "dark", sheet, page=page)
        if is_written_on(sheet, writing.cover >= 128, tones):
            return writing
        shape = None if writing.polarity else sheet_shape(sheet, tones)
        if shape == "page":
            return writing._replace(ambiguous=not polarity)

    # The polarity, and then the marks of that tone.
    odds = np.inf if polarity else darkness_odds(tones, least)
    unsure = abs(odds) < c.SURE_ODDS or shape == "unsure"
    likelier: Tone = polarity or ("dark" if odds > c.LIGHT_PREFERENCE else "light")
    found = _extract(tones, least, likelier, page=page)
    if unsure and not found.polarity:  # The ground round a large figure at an edge may have passed for a shadow.
        other = _extract(tones, least, "light" if likelier == "dark" else "dark", page=page)
        found = other if edges_touched(other.cover >= 128) == 1 else found
    return found._replace(ambiguous=bool(unsure and found.polarity and not polarity))


def find_page_ink(picture: Levels, polarity: Tone | None = None) -> Levels:
    """How much of each pixel of a page is ink, as in `Segmentation.cover`. Rules, holes and shadows are left out."""
    return find_figure(picture, polarity, page=True).cover


def _extract(
    tones: Levels, least: float, polarity: Tone, sheet: Mask | None = None, *, page: bool = False
) -> Segmentation:
    """The figure of one polarity. `least` is the least contrast that is not noise."""
    negative = polarity == "light"
    tones = ~tones if negative else tones
    if max(tones.shape) <= c.CELL_ART_PIXELS and len(np.unique(tones)) == 2:
        return Segmentation((tones == tones.min()) * np.uint8(255), polarity)

    background, in_view, bold = estimate_background(tones, least, sheet, negative=negative)
    ink = subtract(background, tones, least, in_view, negative=negative)
    doubts: list[str] = []
    for _ in range(2):
        unruled = remove_lines(ink, least, in_view, doubts)
        grain = 0 if bold else min(texture(unruled, in_view), c.NOISIEST_LEVELS if page else c.BOLD_LEVELS)
        marks, cover = threshold(unruled, max(least, grain), page=page)
        figure, clutter = select_figure(marks, in_view, doubts, page=page)
        strength, of_clutter = ink_strength(ink[figure], 0, ink.shape), ink_strength(ink[clutter], 0, ink.shape)
        if c.DARKER * strength >= of_clutter:
            break
        # Black holes or a pen's barrel set the threshold too high for the writing: look again without them.
        ink, least = ink * ~dilate(clutter, c.FRINGE_PIXELS), max(least, c.PALEST_LINE * of_clutter)

    if strength <= c.RESIDUE * np.ptp(tones[in_view]) or not has_edge(figure, tones, background):
        return Segmentation(np.zeros_like(tones))
    doubts += shape_doubts(figure, cover, in_view, pale=strength < (1 - c.AS_DARK) * background.max())
    cover = np.where(figure, np.maximum(cover, 130), np.minimum(cover, 125) * dilate(figure, 3))
    return Segmentation(cover, polarity, tuple(dict.fromkeys(doubts)))
