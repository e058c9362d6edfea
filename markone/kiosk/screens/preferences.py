"""The visitor's choice of language and access settings, shown in front of another screen."""

from dataclasses import replace
from functools import partial

from pygame import Rect

from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import Icon
from markone.ui.language import Language
from markone.ui.page import Button
from markone.ui.palette import SLATE

_SWITCHES: dict[str, Icon] = {
    "speech": "speaker",
    "larger_text": "letters",
    "high_contrast": "contrast",
    "lowered": "lower",
}
"""The fields of `Access`."""


class Preferences(Screen):
    """A language is chosen with one press, which closes the screen. The switches show their effect at once."""

    name = "preferences"

    def compose(self, page: KioskPage) -> None:
        visit, count = self.visit, len(self.visit.exhibit.languages)
        page.room()
        page.heading(page.say("access.headline"), page.say("access.subline"))
        columns = 2 if page.portrait else 4
        # Measured from the bottom, so that no switch moves from under the finger that presses it.
        pitch = page.key_height(176) + 16
        switches = Rect(0, 0, page.inner.width, pitch * len(_SWITCHES) // columns - 16)
        switches.midbottom = page.inner.midbottom
        free = Rect(page.inner.topleft, (switches.width, switches.y - 40 - page.inner.y))
        if count > 1:
            place = Rect(0, 0, free.width, min(pitch * -(-count // columns) - 16, free.height))
            language_buttons(page, visit, place.move_to(midbottom=free.midbottom), min(count, columns), 52)
            free.height -= place.height + 40
        if (side := min(free.height, 220)) >= 120:
            page.icon("access", SLATE, Rect(0, 0, side, side).move_to(center=free.center))
        for (name, icon), rect in zip(_SWITCHES.items(), page.grid(switches, len(_SWITCHES), columns), strict=True):
            on, text = getattr(visit.access, name), page.say(f"access.{name}")
            page.label(f"access.{name}", text, page.say("speech.on" if on else "speech.off"))
            button = Button(f"access.{name}", text, partial(switch, visit, name), "tick" if on else icon, on)
            page.wide_button(button, rect, 42)
        page.actions([Button("back", page.say("keys.back"), self._close, "back")])
        page.default = f"language.{page.language.code}" if count > 1 else "back"

    def _close(self) -> None:
        self.visit.aside = None


def switch(visit: Visit, name: str) -> None:
    """Turn the access setting of this name on, or off."""
    visit.access = replace(visit.access, **{name: not getattr(visit.access, name)})


def choose_language(visit: Visit, language: Language) -> None:
    """Switch the visit's language, and close the preferences if they are open."""
    visit.language, visit.aside = language, None


def language_buttons(page: KioskPage, visit: Visit, area: Rect, columns: int, size: int) -> None:
    """A button for each of the exhibit's languages, in its own words and font."""
    languages = visit.exhibit.languages
    for language, rect in zip(languages, page.grid(area, len(languages), columns), strict=True):
        icon: Icon | None = "tick" if language is visit.language else None
        button = Button(f"language.{language.code}", language.name, partial(choose_language, visit, language), icon)
        page.wide_button(button, rect, size, language)
