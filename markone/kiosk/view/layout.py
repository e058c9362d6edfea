"""Where the heading, the stage and the bar lie on a wide or a tall screen, and the visitor's access settings."""

from dataclasses import dataclass
from functools import cache

from pygame import Rect

from markone.ui.viewport import LANDSCAPE, PORTRAIT

CAPTION_HEIGHT = 56
"""An instrument's caption takes this much room above the instrument."""
LARGER_TEXT = 1.3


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
def regions(portrait: bool, larger_text: bool, lowered: bool) -> Regions:
    """The regions of a wide or a tall screen."""
    design = Rect((0, 0), PORTRAIT if portrait else LANDSCAPE)
    if portrait:
        bar = Rect(24, 1742, 1032, 176)
        actions = bar.move(0, -170)
        headline_height, subline_height = (204, 150) if larger_text else (166, 116)
    else:
        bar = Rect(24, 902, 1872, 176)
        actions = Rect(440, bar.y, 1232, bar.height)
        headline_height, subline_height = (112, 112) if larger_text else (92, 58)
    heading_height = headline_height + subline_height + 18
    top = design.height // 3 if lowered else 18 + heading_height
    headline = Rect(48, top - heading_height, design.width - 96, headline_height)
    subline = Rect(48, headline.bottom + 2, headline.width, subline_height)
    return Regions(design, headline, subline, Rect(24, top, design.width - 48, actions.y - 8 - top), actions, bar)
