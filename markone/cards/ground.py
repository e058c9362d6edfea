"""Telling figure from ground: in either polarity, under uneven light, on grainy or ruled paper."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from markone.cards.exposure import FAINTEST_TONES, develop
from markone.cards.lighting import bare_ground, evened, ink_on, is_evenly_lit, is_shadow
from markone.cards.polarity import figure_is_dark, pen_sign
from markone.cards.regions import (
    Mask,
    Tones,
    border,
    closed,
    darkest,
    flooded,
    lightest,
    pieces_with,
    spread,
    stroke_width,
)
from markone.cards.scenes import highlights, is_scene
from markone.cards.sheet import find_sheet

_CELL_ART_PIXELS = 24
"""A two-tone picture up to this size was drawn cell by cell, and none of its pixels is a speck."""
_FINE_LINE_PIXELS = 256
"""In a smaller picture a pen's line is not much finer than a narrow shadow."""


class Segmentation(NamedTuple):
    """What was found in a picture."""

    cover: NDArray[np.uint8]
    polarity: Literal["dark", "light"] | None = None
    ambiguous: bool = False
    doubts: tuple[str, ...] = ()


def find_figure(picture: NDArray[np.uint8], polarity: Literal["dark", "light"] | None = None) -> Segmentation:
    """How much of each pixel the figure covers, 0 to 255; all 0 on a blank card."""
    tones = _tones(picture)
    if np.ptp(tones) < FAINTEST_TONES:
        return Segmentation(np.zeros(tones.shape, np.uint8))
    if is_scene(tones):
        cover = highlights(-tones if polarity == "dark" else tones)
        return Segmentation(cover, doubts=("the picture has no plain ground",))
    seen = evened(tones)
    pen = pen_sign(seen)
    dark = polarity == "dark" if polarity else (pen > 0 if pen else figure_is_dark(seen))
    ambiguous = not polarity and not pen and 0.15 < (border(seen) > (seen.min() + seen.max()) / 2).mean() < 0.85
    if max(tones.shape) <= _CELL_ART_PIXELS and len(np.unique(tones)) == 2:
        shares = (tones == (tones.min() if dark else tones.max())).astype(np.float32)
    elif (
        polarity != "light"
        and (sheet := find_sheet(picture)) is not None
        and (on := _on_sheet(tones, sheet)) is not None
    ):
        shares, dark, ambiguous = on, True, False
    else:
        shares = _on_card(seen, pen, not dark)
    cover = np.asarray(np.rint(255 * shares), dtype=np.uint8)
    return (
        Segmentation(cover, "dark" if dark else "light", bool(ambiguous)) if cover.max() >= 128 else Segmentation(cover)
    )


def _tones(picture: NDArray[np.uint8]) -> Tones:
    """The brightness; or one colour alone, where that shows far more, as blue does of yellow ink."""
    if picture.ndim == 2:
        return picture.astype(np.float32)
    channels = np.moveaxis(picture, 2, 0).astype(np.float32, order="C")
    brightness = 0.299 * channels[0] + 0.587 * channels[1] + 0.114 * channels[2]
    best = max(channels, key=lambda channel: float(np.ptp(channel)))
    return np.asarray(best if np.ptp(best) > 2 * np.ptp(brightness) else brightness)


def _on_sheet(tones: Tones, sheet: Mask) -> Tones | None:
    """What is drawn on a sheet; None if the sheet is itself a bold figure, through which the table shows."""
    ground = bare_ground(tones, max(tones.shape) // 16)
    cover = develop(ink_on(ground, tones) * sheet, sheet)
    marks = cover > 0.5
    if not marks.any():
        return None
    pen = stroke_width(marks)
    written = pen < 0.08 * np.sqrt(sheet.sum()) and marks.sum() > 8 * pen**2
    table = np.median(tones[~sheet])
    unlike_table = all(abs(np.median(tones[part]) - table) > FAINTEST_TONES for part in (marks, sheet))
    return cover if written or (unlike_table and marks.mean() > 0.01) else None


def _on_card(seen: Tones, pen: int, negative: bool) -> Tones:
    if np.ptp(seen) < FAINTEST_TONES:
        return np.zeros_like(seen)
    tones = 255 - seen if negative else seen
    if is_evenly_lit(tones):
        return develop(tones.max() - tones)
    ground = bare_ground(tones, max(tones.shape) // (16 if pen else 8))
    if pen and (under_lines := _ground_of_line_drawing(tones, ground, negative)) is not None:
        return develop(ink_on(under_lines, tones, negative=negative))
    ink = ink_on(ground, tones, negative=negative)
    paper, shade = float(np.quantile(ground, 0.98)), float(ground.min())
    cover = develop(ink) if ink.max() > 0.15 * (paper - shade) else np.zeros_like(ink)
    if shade - tones.min() < 0.3 * (paper - tones.min()):
        # Something broad at the edge is as dark as any ink. It is a bold figure, unless it is a shadow.
        broad = pieces_with(tones < (paper + shade) / 2, ground < (paper + shade) / 2)
        if not _lies_beside(cover > 0.5, broad, tones) and not is_shadow(broad, seen):
            cover = develop(np.maximum(np.median(tones[~broad]) - tones, 0))
    return cover if _has_edge(cover > 0.5, tones) else np.zeros_like(cover)


def _ground_of_line_drawing(tones: Tones, ground: Tones, negative: bool) -> Tones | None:
    """Beside a drawing in fine lines, even a narrow or deep band from the edge is shadow. None for any other card."""
    size = max(tones.shape)
    if size < _FINE_LINE_PIXELS:
        return None
    without_lines = closed(tones, size // 64)
    ink = ink_on(without_lines, tones, negative=negative)
    lines = develop(ink) > 0.5
    if not lines.any() or lines.sum() < 0.5 * size * stroke_width(lines):
        return None
    enclosed = flooded(without_lines) - without_lines > 0.5 * np.median(ink[lines])
    return np.where(enclosed, ground, without_lines)


def _lies_beside(marks: Mask, broad: Mask, tones: Tones) -> bool:
    """Whether the marks are a figure of their own: apart from the broad region, and strokes or of another tone."""
    apart = marks & ~pieces_with(marks, spread(broad, 3))
    if not broad.any() or apart.sum() <= 0.5 * marks.sum():
        return False
    other_tone = abs(np.quantile(tones[apart], 0.25) - np.median(tones[broad])) > 0.12 * np.ptp(tones)
    return bool(other_tone or apart.sum() > 8 * stroke_width(apart) ** 2)


def _has_edge(marks: Mask, tones: Tones) -> bool:
    """A figure has an edge, or else great contrast. A pool of lamplight has neither."""
    if not marks.any() or marks.all() or np.ptp(tones) > 160:
        return True
    window = max(3, max(tones.shape) // 16)
    steps = lightest(tones, window) - darkest(tones, window)
    step = np.median(steps[marks & spread(~marks, 3)]) - np.quantile(steps, 0.05)  # Less what grain alone gives.
    return bool(step > 0.5 * (np.median(tones[~marks]) - np.quantile(tones[marks], 0.1)))
