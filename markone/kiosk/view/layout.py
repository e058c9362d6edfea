"""The visitor's access settings, the regions of a wide or a tall screen, and the ways to cut them into parts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from pygame import Rect

from markone.ui.language import Language
from markone.ui.page import Page
from markone.ui.viewport import LANDSCAPE, PORTRAIT, Viewport, grid

CAPTION_HEIGHT = 56
"""An instrument's caption takes this much room above the instrument."""
LARGER_TEXT = 1.3
TARGET_MM = 20
"""The least size of anything that is pressed."""
_BUTTON_HEIGHT = 140
_TALLEST_KEY = 182
"""`TARGET_MM` on a screen of 10 inches. The keys of a smaller one would leave no room for the machine."""


@dataclass(frozen=True)
class Access:
    """What one visitor has turned on. A new visit starts with the exhibit's own settings."""

    speech: bool = False
    larger_text: bool = False
    high_contrast: bool = False
    lowered: bool = False
    """Whether the top third of the screen is left out of use, for a seated visitor."""


@dataclass(frozen=True)
class Regions:
    """The parts of the design, from left to right. They are shared, and must not be changed."""

    design: Rect
    headline: Rect
    subline: Rect
    stage: Rect
    actions: Rect
    """For the screen's own buttons."""
    bar: Rect
    """For the buttons that every screen has. On a wide screen they stand on either side of `actions`."""


@cache
def regions(portrait: bool, larger_text: bool, lowered: bool, row_height: int) -> Regions:
    """The regions of a wide or a tall screen, on which a row of buttons takes `row_height`."""
    design = Rect((0, 0), PORTRAIT if portrait else LANDSCAPE)
    bar = Rect(24, design.height - 2 - row_height, design.width - 48, row_height)
    if portrait:
        actions = bar.move(0, 6 - row_height)
        headline_height, subline_height = (204, 150) if larger_text else (166, 116)
    else:
        actions = Rect(440, bar.y, 1232, bar.height)
        headline_height, subline_height = (112, 112) if larger_text else (92, 58)
    heading_height = headline_height + subline_height + 18
    top = design.height // 3 if lowered else 18 + heading_height
    headline = Rect(48, top - heading_height, design.width - 96, headline_height)
    subline = Rect(48, headline.bottom + 2, headline.width, subline_height)
    return Regions(design, headline, subline, Rect(24, top, design.width - 48, actions.y - 8 - top), actions, bar)


class LayoutPage(Page):
    """The ways to cut a kiosk page into parts, which follow the orientation, `access` and the direction of reading."""

    def __init__(
        self, viewport: Viewport, pixels_per_mm: float, language: Language, focus: str | None, access: Access
    ) -> None:
        super().__init__(viewport, focus=focus)
        self.pixels_per_mm, self.language, self.access = pixels_per_mm, language, access
        self.portrait = viewport.design == PORTRAIT
        self.regions = regions(self.portrait, access.larger_text, access.lowered, self.key_height(168) + 8)

    @property
    def window(self) -> Rect:
        """The design, and the margins that a screen of another shape leaves around it."""
        left, top = self.viewport.in_design((0, 0))
        return self.regions.design.inflate(2 * math.ceil(-left), 2 * math.ceil(-top))

    @property
    def stage(self) -> Rect:
        """All the room between the heading and the buttons: the panel that `room` draws, or a picture's place."""
        return self.regions.stage.copy()

    @property
    def body(self) -> Rect:
        """The stage within its margins, with room for captions above it."""
        return body_of(self.regions.stage)

    @property
    def least_key(self) -> int:
        """`TARGET_MM` in design units."""
        return math.ceil((TARGET_MM * self.pixels_per_mm + 1) / self.viewport.scale)

    def key_height(self, usual: int) -> int:
        """The `usual` height of a key, or on a small screen more, to reach `TARGET_MM`."""
        return max(usual, min(self.least_key, _TALLEST_KEY))

    @property
    def inner(self) -> Rect:
        """The stage within even margins, for what has no caption: tiles, or a sheet of paper."""
        return self.regions.stage.inflate(-76, -76)

    def columns(self, rect: Rect, *shares: float, gap: int = 40) -> list[Rect]:
        """Parts side by side in reading order, with widths in proportion to `shares`."""
        parts = [Rect(rect.x + start, rect.y, length, rect.height) for start, length in _cut(rect.width, shares, gap)]
        return [self.mirrored(part, rect) for part in parts]

    def rows(self, rect: Rect, *shares: float, gap: int = CAPTION_HEIGHT + 12) -> list[Rect]:
        """Parts from the top down, with heights in proportion to `shares`. The usual gap holds a caption."""
        return [Rect(rect.x, rect.y + start, rect.width, length) for start, length in _cut(rect.height, shares, gap)]

    def split(self, rect: Rect, *shares: float, gap: int | None = None) -> list[Rect]:
        """`columns` on a wide screen, and `rows` on a tall one."""
        cut = self.rows if self.portrait else self.columns
        return cut(rect, *shares) if gap is None else cut(rect, *shares, gap=gap)

    def split_across(self, rect: Rect, *shares: float, gap: int | None = None) -> list[Rect]:
        """`rows` on a wide screen, and `columns` on a tall one: the way to cut a part that `split` gave."""
        cut = self.columns if self.portrait else self.rows
        return cut(rect, *shares) if gap is None else cut(rect, *shares, gap=gap)

    def grid(self, rect: Rect, count: int, columns: int, gap: int = 16) -> list[Rect]:
        """`count` equal cells in reading order. A short last row is centred."""
        return [self.mirrored(cell, rect) for cell in grid(rect, count, columns, gap)]

    def tiles(self, count: int) -> list[Rect]:
        """The places of a menu's `tile` buttons."""
        in_one_column = (self.inner.height + 24) / count - 24 >= self.least_key
        return self.grid(self.inner, count, (1 if in_one_column else 2) if self.portrait else count, 24)

    def mirrored(self, rect: Rect, within: Rect | None = None) -> Rect:
        """`rect`, or in a right-to-left language its mirror image in `within`, by default the whole screen."""
        if not self.language.right_to_left:
            return rect
        whole = within or self.regions.design
        return rect.move_to(right=whole.right - (rect.x - whole.x))

    def action_row(self, width: int | None = None) -> Rect:
        """The place of the screen's own buttons, or the `width` of it that is nearest the middle of the screen."""
        place = self.regions.actions
        width = min(width or place.width, place.width)
        return self._button_row(max(place.x, self.regions.design.centerx - width // 2), width, place)

    def in_bar(self, left: int, width: int) -> Rect:
        """The place of a button that every screen has."""
        return self._button_row(left, width, self.regions.bar)

    def _button_row(self, left: int, width: int, row: Rect) -> Rect:
        """It is taller on a small screen, to reach `TARGET_MM`."""
        height = min(row.height - 8 * self.portrait, max(_BUTTON_HEIGHT + 24 * self.access.larger_text, self.least_key))
        return self.mirrored(Rect(left, row.centery - height // 2, width, height))


def body_of(panel: Rect) -> Rect:
    """A panel within its margins, with room for captions above it."""
    return Rect(panel.x + 38, panel.y + 70, panel.width - 76, panel.height - 108)


def square(rect: Rect) -> Rect:
    """The largest square in `rect`, at the middle of its top."""
    side = min(rect.size)
    return Rect(rect.centerx - side // 2, rect.y, side, side)


def _cut(length: int, shares: Sequence[float], gap: int) -> list[tuple[int, int]]:
    """The start and length of each part."""
    unit = (length - gap * (len(shares) - 1)) / sum(shares)
    starts = accumulate((share * unit + gap for share in shares), initial=0.0)
    return [(round(start), round(share * unit)) for start, share in zip(starts, shares, strict=False)]
