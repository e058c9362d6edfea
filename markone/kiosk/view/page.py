"""The kiosk's page: the toolkit's, with the layout and the parts that every screen shares.

A screen is written once, for a wide screen (1920 x 1080) and a tall one (1080 x 1920). It names no fixed place. It cuts
`page.body` into parts, and so follows the orientation, larger text, the lowered layout and right-to-left languages:

    page.room()
    page.heading(page.say("teach.tell"), page.say("teach.no_guess"))
    card, machine = page.split(page.body, 2, 3)       # side by side if wide, one above the other if tall
    retina, guess = page.columns(machine, 1, 1)       # always side by side, in reading order
    page.well(square(card), page.say("parts.card"))   # the caption stands in the gap above
    page.actions([Button("next", page.say("keys.next"), self._next, "next", lit=True)])

`page.body` is 1796 x 600 or 956 x 1138, and as little as 1796 x 426 or 956 x 816 when lowered. Where one cut does not
suit both shapes, ask `page.portrait`. A screen that reads touches keeps the rectangles of its last `compose`. Colours
and type sizes are given for the usual look, and the page adapts them to high contrast and larger text.

Speech needs no code in a screen. The heading is spoken whenever it changes, followed by each text that was given
`spoken=True` and by whatever `narrate` adds: use that for what only a picture shows. Leave out texts that change all
the time. A button's text is spoken when the keys move to it; `label` gives the words for a target that shows none.
Take the words from `say` or `quote`, by which the curator's recordings are found.

A prompt that speaks of touching has a twin in the language files, whose key ends in `_keys`. `say` gives the twin to a
visitor who uses keys. The arcade buttons for "It is A" and "It is B" press the targets `name.0` and `name.1`.

The museum's logo and credit line go where a screen calls `signature`, and its pictures where it calls `photograph`.
"""

import math
from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import cast

import pygame
from PIL import Image
from pygame import Rect, Surface

from markone.kiosk.activities.stimuli import Stimulus
from markone.kiosk.config.museum import Museum, Photograph, Words
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.layout import CAPTION_HEIGHT, LARGER_TEXT, Access, regions
from markone.ui import materials, palette
from markone.ui.cache import sprite_cache
from markone.ui.icons import Icon, paint_icon
from markone.ui.language import Language
from markone.ui.page import Button, Page
from markone.ui.palette import AMBER, BLACK, ENAMEL, FRAME, INK, IVORY, PAPER, ROOM, WELL, WHITE, Colour, mix
from markone.ui.shapes import box, disc
from markone.ui.text import Align, Face, Lettering, Style, fit, has_right_to_left, write
from markone.ui.viewport import PORTRAIT, Viewport, grid

TARGET_MM = 20
"""The least size of anything that is pressed."""
SOFT = palette.SOFT
_YELLOW: Colour = (255, 230, 0)
_MIRRORED_ALIGN: dict[Align, Align] = {"left": "right", "centre": "centre", "right": "left"}
_MIRRORED_ICON: dict[Hashable, Icon] = {"next": "back", "back": "next"}
_SQUEEZED_SHARE, _LEAST_SQUEEZED_SIZE = 0.7, 28
_GAP = 16
_BUTTON_HEIGHT = 140
_LEAST_HEIGHT_FOR_NOTE = 130
_TALLEST_UNSTRETCHED_BUTTON = 190


class KioskPage(Page):
    """A page in one language, on a screen with `pixels_per_mm`. Rectangles and type sizes are in design units.

    A button's icon is the name of an `Icon` or a `Stimulus`. A lit button is the one to press next.
    """

    def __init__(
        self,
        viewport: Viewport,
        pixels_per_mm: float,
        language: Language,
        focus: str | None = None,
        access: Access = Access(),  # noqa: B008  (it is frozen)
        museum: Museum = Museum(),  # noqa: B008
        by_keys: bool = False,
    ) -> None:
        super().__init__(viewport, focus=focus)
        self.pixels_per_mm, self.language, self.access, self.museum = pixels_per_mm, language, access, museum
        self.by_keys = by_keys
        """Whether the visitor is using keys or arcade buttons, and not the screen."""
        self.portrait = viewport.design == PORTRAIT
        self.regions = regions(self.portrait, access.larger_text, access.lowered)
        self.default: str | None = None
        """The target that the select key presses, unless the visitor moves the focus."""
        self.headline = ""
        self.narration: list[str] = []
        """What is spoken of the page, in order."""
        self.labels: dict[str, tuple[str, ...]] = {}
        """What is spoken of each target."""
        self.languages_of: dict[str, Language] = {}
        """Of the targets whose words are not in the page's language."""
        self.keys_of: dict[str, tuple[str, ...]] = {}
        """The key of each text that `say` or `quote` has given, and the values in its blanks."""

    def say(self, key: str, /, **values: object) -> str:
        """The language file's text for `key`, with `values` in its blanks."""
        key = self.language.key_for_buttons(key) if self.by_keys else key
        text = self.language.text(key, **values)
        self.keys_of[text] = (
            key,
            *(str(values[blank]) for blank in sorted(values) if self.language.has_blank(key, blank)),
        )
        return text

    def quote(self, words: Words) -> str:
        """Like `say`, for a text of the exhibit file."""
        text = words.text(self.language)
        self.keys_of[text] = (words.key,)
        return text

    def narrate(self, *texts: str) -> None:
        """Add to what is spoken of the page, without showing it."""
        self.narration += filter(None, texts)

    def label(self, name: str, *texts: str) -> None:
        """Give the words that are spoken when the keys move to the target `name`."""
        self.labels[name] = texts

    # Layout

    @property
    def stage(self) -> Rect:
        """All the room between the heading and the buttons: the panel that `room` draws, or a picture's place."""
        return self.regions.stage.copy()

    @property
    def body(self) -> Rect:
        """The stage within its margins, with room for captions above it."""
        stage = self.regions.stage
        return Rect(stage.x + 38, stage.y + 70, stage.width - 76, stage.height - 108)

    @property
    def least_key(self) -> int:
        """`TARGET_MM` in design units."""
        return math.ceil((TARGET_MM * self.pixels_per_mm + 1) / self.viewport.scale)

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

    def grid(self, rect: Rect, count: int, columns: int, gap: int = _GAP) -> list[Rect]:
        """`count` equal cells in reading order. A short last row is centred."""
        return [self.mirrored(cell, rect) for cell in grid(rect, count, columns, gap)]

    def tiles(self, count: int) -> list[Rect]:
        """The places of a menu's `tile` buttons."""
        return self.grid(self.inner, count, 1 if self.portrait else count, 24)

    def mirrored(self, rect: Rect, within: Rect | None = None) -> Rect:
        """`rect`, or in a right-to-left language its mirror image in `within`, by default the whole screen."""
        if not self.language.right_to_left:
            return rect
        whole = within or self.regions.design
        return rect.move_to(right=whole.right - (rect.x - whole.x))

    def action_row(self, width: int | None = None) -> Rect:
        """The place of the screen's own buttons, or the middle `width` of it."""
        place = self.regions.actions
        width = min(width or place.width, place.width)
        return self._button_row(place.centerx - width // 2, width, place)

    def in_bar(self, left: int, width: int) -> Rect:
        """The place of a button that every screen has."""
        return self._button_row(left, width, self.regions.bar)

    def _button_row(self, left: int, width: int, row: Rect) -> Rect:
        """It is taller on a small screen, to reach `TARGET_MM`."""
        height = min(row.height - 8 * self.portrait, max(_BUTTON_HEIGHT + 24 * self.access.larger_text, self.least_key))
        return self.mirrored(Rect(left, row.centery - height // 2, width, height))

    # Fixtures

    def room(self, panel: Rect | bool | None = True) -> None:
        """The dark background, with an enamel panel on it: on the stage, in a given place, or with None nowhere."""
        plain, colours = self.access.high_contrast, self.museum.colours
        if not plain:
            self.fixture(self.regions.design, _paint_room, colours.background)
        rect = self.stage if panel is True else panel
        if rect and plain:
            self.fixture(rect, _paint_white)
        elif rect:
            self.fixture(rect, materials.enamel, colours.panel or ENAMEL)

    def well(self, rect: Rect, caption: str = "") -> None:
        """The bezel of an instrument."""
        self.fixture(rect, materials.recess)
        if caption:
            self.caption(rect, caption)

    def paper(self, rect: Rect) -> None:
        """A sheet of paper to write on."""
        self.fixture(rect, _paint_white if self.access.high_contrast else _paint_paper)

    # The museum's own

    def photograph(self, rect: Rect, photograph: Photograph) -> Rect:
        """The whole picture, as large as it fits in the middle of `rect`. Returns its place."""
        place = _place_of(photograph, rect)
        self.piece(place, _paint_photograph, photograph)
        return place

    def signature(self, rect: Rect) -> None:
        """The credit line and the logo, whichever are given, at the far end of `rect` on the dark background."""
        words = rect.copy()
        if logo := self.museum.logo:
            place = _place_of(logo, Rect(rect.topleft, (min(320, rect.width // 3), rect.height))).move_to(
                right=rect.right
            )
            # A light logo with a clear ground is read onto black, which would show as a box.
            self.piece(self.mirrored(place, rect), _paint_photograph, logo, lighten=not logo.pixels[0, 0].any())
            words.width -= place.width + 20
        if credit := self.quote(self.museum.credit):
            self.text(self.mirrored(words, rect), credit, 28, SOFT, align="right")

    # Text

    def text(
        self,
        rect: Rect,
        text: str,
        size: float,
        colour: Colour = INK,
        *,
        bold: bool = False,
        align: Align = "centre",
        language: Language | None = None,
        spoken: bool = False,
    ) -> None:
        """Text fitted to `rect`, in the fonts of `language` or else of the page. "left" is where lines begin."""
        self.lettering(self.viewport.rect(*rect), self._fitted(rect, text, size, colour, bold, align, language))
        if spoken:
            self.narrate(text)

    def caption(self, rect: Rect, text: str, *, spoken: bool = False) -> None:
        """A line above the instrument in `rect`."""
        self.text(Rect(rect.x, rect.y - CAPTION_HEIGHT, rect.width, 52), text, 30, bold=True, spoken=spoken)

    def heading(self, headline: str, subline: str = "", *, width: int | None = None, colour: Colour = IVORY) -> None:
        """The screen's one instruction, and a line that explains it. With `width`, they leave their far end free."""
        lines = (self.regions.headline, headline, 66, colour, True), (self.regions.subline, subline, 38, SOFT, False)
        for place, text, size, ink, bold in lines:
            rect = self.mirrored(Rect(place.topleft, (min(width or place.width, place.width), place.height)))
            self.text(rect, text, size, ink, bold=bold, align="left")
        self.headline = headline
        self.narration[:0] = filter(None, (headline, subline))

    # Buttons

    def blank_button(self, button: Button, rect: Rect, colour: Colour = IVORY) -> Rect:
        """A button with nothing on it. Returns the part that may be written on."""
        if self.access.high_contrast:
            self.button(button, rect, _paint_plain_button, self.viewport.scale, button.action is not None)
        else:
            tallest = round(_TALLEST_UNSTRETCHED_BUTTON * self.viewport.scale)
            self.button(
                button, rect, _paint_button, tallest, colour if button.action else FRAME, self.museum.colours.accent
            )
        self.labels.setdefault(button.name, (button.text,))
        if button.action and button.lit:
            self.default = button.name
        rim = round(min(*rect.size, _TALLEST_UNSTRETCHED_BUTTON) * 0.055)
        return Rect(rect.x + rim + 8, rect.y + rim + 4, rect.width - 2 * rim - 16, rect.height - 3.6 * rim - 8)

    def wide_button(self, button: Button, rect: Rect, size: float = 38, language: Language | None = None) -> None:
        """A button with its icon beside its text."""
        top, ink = self.blank_button(button, rect), _ink(button)
        if language:
            self.languages_of[button.name] = language
        if button.icon is not None:
            side = 56 if isinstance(button.icon, str) else min(top.height - 12, 92)
            room = Rect(top.x, top.y, top.width - side - 24, top.height)
            used = self._fitted(room, button.text, size, ink, True, "centre", language).width / self.viewport.scale
            left = top.x + 4 + max(0, int(room.width - used) // 2)
            self.icon(button.icon, ink, self.mirrored(Rect(left, top.centery - side // 2, side, side), top))
            top = self.mirrored(room.move_to(centerx=round(left + side + 16 + used / 2)), top)
        self.text(top, button.text, size, ink, bold=True, language=language)

    def small_button(self, button: Button, rect: Rect, colour: Colour = IVORY) -> None:
        """A button with its icon, or a tuple of icons, above its text. A long text takes the icon's room too."""
        top = self.blank_button(button, rect, colour)
        text = Rect(top.x, top.centery + 8, top.width, 54 if self.access.larger_text else 44)
        if not self._fitted(text, button.text, 30, INK, True, "centre", None, squeeze=False).fits:
            text = top
        elif button.icon is not None:
            icons = button.icon if type(button.icon) is tuple else (button.icon,)
            row = Rect(0, top.centery - 45, 64 * len(icons) - 14, 50).move_to(centerx=top.centerx)
            for icon, cell in zip(icons, self.grid(row, len(icons), len(icons), 14), strict=True):
                self.icon(icon, _ink(button), cell)
        self.text(text, button.text, 30, _ink(button), bold=True)

    def tile(self, button: Button, rect: Rect, note: str, pictures: Sequence[Icon | Stimulus]) -> None:
        """A large button for a menu: pictures, and below or beside them its text and, if there is room, a note."""
        top = self.blank_button(button, rect).inflate(-16, -8)
        self.label(button.name, button.text, note)
        beside = top.width > 2 * top.height
        words_share = 2 if self.access.larger_text else 1
        place, words = (
            self.columns(top, 1, 1 + words_share, gap=24) if beside else self.rows(top, 1, words_share, gap=0)
        )
        side = min(210, place.height - 24, (place.width - 24) // len(pictures) - 10)
        row = Rect(0, 0, len(pictures) * (side + 14) - 14, side).move_to(center=place.center)
        for picture, cell in zip(pictures, self.grid(row, len(pictures), len(pictures), 14), strict=True):
            self.icon(picture, INK, cell)
        align: Align = "left" if beside else "centre"
        if words.height < _LEAST_HEIGHT_FOR_NOTE:
            self.text(words, button.text, 52, bold=True, align=align)
            return
        title, below = self.rows(words, 2, 3 if beside else 2 + words_share, gap=0)
        self.text(title, button.text, min(58, title.height * 0.75), bold=True, align=align)
        self.text(below, note, 35, align=align)

    def actions(self, buttons: Sequence[Button | None]) -> None:
        """The screen's own buttons, in a row. None keeps a place empty, so that the others do not move."""
        row = self.action_row(420 * len(buttons))
        for button, rect in zip(buttons, self.grid(row, len(buttons), len(buttons)), strict=True):
            if button and len(buttons) > 3:
                self.small_button(button, rect)
            elif button:
                self.wide_button(button, rect)

    def badge(self, name: str, letter: str) -> None:
        """Mark the target `name` with the letter of the arcade button that presses it, and have that spoken."""
        target = self.targets[name].rect
        place = self.mirrored(Rect(target.x + 12, target.y + 12, 50, 50), target)
        self.piece(place, _paint_badge, letter)
        self.narrate(self.say("speech.button", letter=letter), *self.labels.get(name, ()))

    def icon(self, icon: Hashable, colour: Colour, rect: Rect) -> None:
        """An `Icon` by its name, or a `Stimulus`, in the square `rect`. Arrows follow the direction of reading."""
        if not isinstance(icon, str):
            self.piece(rect, paint_card, cast(Stimulus, icon))
            return
        turned = _MIRRORED_ICON.get(icon, icon) if self.language.right_to_left else icon
        self.piece(rect, paint_icon, cast(Icon, turned), self._shade(colour))

    def _fitted(
        self,
        rect: Rect,
        text: str,
        size: float,
        colour: Colour,
        bold: bool,
        align: Align,
        language: Language | None,
        squeeze: bool = True,
    ) -> Lettering:
        """Larger text takes the room that there is, and is never smaller than the usual.

        Words may shrink further before any is cut off, where they were written for more room: in the lowered layout,
        and in a language file of an earlier release.
        """
        language = language or self.language
        face: Face = "bold" if bold else "text"
        font = language.fonts.bold if bold else language.fonts.regular
        backwards = language.right_to_left and has_right_to_left(text)
        style = Style(size * self.viewport.scale, self._shade(colour), face, fonts=(font,), right_to_left=backwards)
        box, align = self.viewport.rect(*rect).size, _MIRRORED_ALIGN[align] if language.right_to_left else align
        if (
            self.access.larger_text
            and (large := fit(text, style._replace(size=style.size * LARGER_TEXT), box, align)).fits
        ):
            return large
        usual = fit(text, style, box, align)
        if usual.fits or not (squeeze and (self.access.lowered or language.unused)):
            return usual
        smaller = min(size, max(size * _SQUEEZED_SHARE, _LEAST_SQUEEZED_SIZE))
        return fit(text, style._replace(size=smaller * self.viewport.scale), box, align)

    def _shade(self, colour: Colour) -> Colour:
        """In high contrast, dark ink is black, amber is yellow, and any other light ink is white."""
        if not self.access.high_contrast:
            return colour
        if colour == AMBER:
            return _YELLOW
        return BLACK if sum(colour) < 384 else WHITE


def square(rect: Rect) -> Rect:
    """The largest square in `rect`, at the middle of its top."""
    side = min(rect.size)
    return Rect(rect.centerx - side // 2, rect.y, side, side)


def _cut(length: int, shares: Sequence[float], gap: int) -> list[tuple[int, int]]:
    """The start and length of each part."""
    unit = (length - gap * (len(shares) - 1)) / sum(shares)
    starts = accumulate((share * unit + gap for share in shares), initial=0.0)
    return [(round(start), round(share * unit)) for start, share in zip(starts, shares, strict=False)]


def _ink(button: Button) -> Colour:
    return INK if button.action else SOFT


def _paint_badge(surface: Surface, rect: Rect, letter: str) -> None:
    disc(surface, WHITE, rect.center, rect.width / 2 - 1)
    disc(surface, BLACK, rect.center, rect.width * 0.44)
    write(surface, letter, Style(rect.height * 0.66, WHITE, "bold"), rect.center)


def _paint_white(surface: Surface, rect: Rect, scale: float) -> None:
    box(surface, WHITE, rect, 8 * scale)


def _paint_plain_button(surface: Surface, rect: Rect, lit: bool, pressed: bool, scale: float, enabled: bool) -> None:
    rim = max(2, round(6 * scale))
    box(surface, BLACK, rect, 3 * rim)
    if enabled:
        box(surface, _YELLOW if lit else WHITE, rect.inflate(-2 * rim, -2 * rim), 2 * rim)


def _paint_room(surface: Surface, rect: Rect, scale: float, colour: Colour | None) -> None:
    top, bottom = (colour, mix(colour, BLACK, 0.25)) if colour else (mix(ROOM, FRAME, 0.75), mix(WELL, FRAME, 0.35))
    box(surface, top, rect, 0, bottom)


def _place_of(photograph: Photograph, rect: Rect) -> Rect:
    height, width = photograph.pixels.shape[:2]
    return Rect(0, 0, width, height).fit(rect)


def _paint_photograph(surface: Surface, rect: Rect, photograph: Photograph, lighten: bool = False) -> None:
    surface.blit(_scaled(photograph, rect.size), rect, special_flags=pygame.BLEND_RGB_MAX if lighten else 0)


@sprite_cache(megabytes=8)
def _scaled(photograph: Photograph, size: tuple[int, int]) -> Surface:
    picture = Image.fromarray(photograph.pixels).resize(size, Image.Resampling.BICUBIC)
    return pygame.image.frombytes(picture.convert("RGB").tobytes(), size, "RGB")


def _paint_paper(surface: Surface, rect: Rect, scale: float) -> None:
    materials.shadow(surface, rect, 6 * scale, 0.4)
    box(surface, PAPER, rect, 8 * scale)


def _paint_button(
    surface: Surface, rect: Rect, lit: bool, pressed: bool, tallest: int, colour: Colour, accent: Colour | None
) -> None:
    """A button above `tallest` pixels is a low one stretched in the middle, so that its rim stays slim."""
    if lit and accent:
        lit, colour = False, accent
    if rect.height <= tallest:
        materials.keycap(surface, rect, lit=lit, pressed=pressed, colour=colour)
        return
    low, end = Surface((rect.width, tallest), pygame.SRCALPHA), tallest // 4
    materials.keycap(low, low.get_rect(), lit=lit, pressed=pressed, colour=colour)
    middle = low.subsurface(0, end, rect.width, tallest - 2 * end)
    surface.blit(low, rect, (0, 0, rect.width, end))
    surface.blit(pygame.transform.scale(middle, (rect.width, rect.height - 2 * end)), (rect.x, rect.y + end))
    surface.blit(low, (rect.x, rect.bottom - end), (0, tallest - end, rect.width, end))
