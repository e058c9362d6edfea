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

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import cast

from pygame import Rect

from markone.kiosk.activities.stimuli import Stimulus
from markone.kiosk.config.museum import Museum, Photograph, Words
from markone.kiosk.view import painters
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.layout import CAPTION_HEIGHT, LARGER_TEXT, Access, LayoutPage
from markone.ui import materials
from markone.ui.fonts import Face
from markone.ui.icons import Icon, paint_icon
from markone.ui.language import Language
from markone.ui.page import Button
from markone.ui.palette import AMBER, BLACK, ENAMEL, FRAME, INK, IVORY, SOFT, WHITE, Colour
from markone.ui.text import Align, Lettering, Style, fit, has_right_to_left
from markone.ui.viewport import Viewport

_MIRRORED_ALIGN: dict[Align, Align] = {"left": "right", "centre": "centre", "right": "left"}
_MIRRORED_ICON: dict[Hashable, Icon] = {"next": "back", "back": "next"}
_SQUEEZED_SHARE, _LEAST_SQUEEZED_SIZE = 0.7, 28
_LEAST_HEIGHT_FOR_NOTE = 130
_TALLEST_WORDS_BESIDE_PICTURES = 200
_TALLEST_UNSTRETCHED_BUTTON = 190


class KioskPage(LayoutPage):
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
        super().__init__(viewport, pixels_per_mm, language, focus, access)
        self.museum, self.by_keys = museum, by_keys
        """Whether the visitor is using keys or arcade buttons, and not the screen."""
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

    # Fixtures

    def room(self, panel: Rect | bool | None = True) -> None:
        """The dark background, with an enamel panel on it: on the stage, in a given place, or with None nowhere."""
        plain, colours = self.access.high_contrast, self.museum.colours
        if not plain:
            self.fixture_at(Rect((0, 0), self.viewport.size), painters.paint_room, colours.background)
        rect = self.stage if panel is True else panel
        if rect and plain:
            self.fixture(rect, painters.paint_white)
        elif rect:
            self.fixture(rect, materials.enamel, colours.panel or ENAMEL)

    def well(self, rect: Rect, caption: str = "") -> None:
        """The bezel of an instrument."""
        self.fixture(rect, materials.recess)
        if caption:
            self.caption(rect, caption)

    def sharpen(self, rect: Rect) -> None:
        """In high contrast, raise the contrast of the instrument that has just been added there."""
        if self.access.high_contrast:
            self.piece(rect, painters.paint_starker)

    def veil(self, rect: Rect) -> None:
        """Dim what has just been added there. In high contrast it stays easy to make out."""
        self.piece(rect, painters.paint_veil, 150 if self.access.high_contrast else 70)

    def paper(self, rect: Rect) -> None:
        """A sheet of paper to write on."""
        self.fixture(rect, painters.paint_white if self.access.high_contrast else painters.paint_paper)

    # The museum's own

    def photograph(self, rect: Rect, photograph: Photograph) -> Rect:
        """The whole picture, as large as it fits in the middle of `rect`. Returns its place."""
        place = _place_of(photograph, rect)
        self.piece(place, painters.paint_photograph, photograph)
        return place

    def signature(self, rect: Rect) -> None:
        """The credit line and the logo, whichever are given, at the far end of `rect` on the dark background."""
        words = rect.copy()
        if logo := self.museum.logo:
            place = _place_of(logo, Rect(rect.topleft, (min(320, rect.width // 3), rect.height))).move_to(
                right=rect.right
            )
            self.piece(self.mirrored(place, rect), painters.paint_logo, logo)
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
        from_top: bool = False,
    ) -> None:
        """Text fitted to `rect`, in the fonts of `language` or else of the page. "left" is where lines begin.

        It is centred in the height, unless it starts `from_top`.
        """
        lettering = self._fitted(rect, text, size, colour, bold, align, language)
        self.lettering(self.viewport.rect(*rect), replace(lettering, from_top=True) if from_top else lettering)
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
            self.button(button, rect, painters.paint_plain_button, self.viewport.scale, button.action is not None)
        else:
            tallest = round(_TALLEST_UNSTRETCHED_BUTTON * self.viewport.scale)
            colours = colour if button.action else FRAME, self.museum.colours.accent
            self.button(button, rect, painters.paint_button, tallest, *colours)
        self.labels.setdefault(button.name, (button.text,))
        if button.action and button.lit:
            self.default = button.name
        rim = round(min(*rect.size, _TALLEST_UNSTRETCHED_BUTTON) * 0.055)
        top = Rect(rect.x + rim + 8, rect.y + rim + 4, rect.width - 2 * rim - 16, rect.height - 3.6 * rim - 8)
        return top.move_to(center=rect.center) if self.access.high_contrast else top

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
        if beside:
            place, words = self.columns(top, 1, 1 + words_share, gap=24)
        else:
            place, words = self.rows(top, 1, words_share if note else 0.55, gap=0)
        side = min(210, place.height - 24, (place.width - 24) // len(pictures) - 10)
        row = Rect(0, 0, len(pictures) * (side + 14) - 14, side).move_to(center=place.center)
        for picture, cell in zip(pictures, self.grid(row, len(pictures), len(pictures), 14), strict=True):
            self.icon(picture, INK, cell)
        align: Align = "left" if beside else "centre"
        if words.height < _LEAST_HEIGHT_FOR_NOTE or not note:
            self.text(words, button.text, 52, bold=True, align=align)
            return
        if beside and not self.access.larger_text:
            words = words.inflate(0, min(0, _TALLEST_WORDS_BESIDE_PICTURES - words.height))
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
        self.piece(place, painters.paint_badge, letter)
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
            return painters.YELLOW
        return BLACK if sum(colour) < 384 else WHITE


def _ink(button: Button) -> Colour:
    return INK if button.action else SOFT


def _place_of(photograph: Photograph, rect: Rect) -> Rect:
    height, width = photograph.pixels.shape[:2]
    return Rect(0, 0, width, height).fit(rect)
