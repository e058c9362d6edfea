"""The menu, and the choice of language."""

from functools import partial

from pygame import Rect

from markone.kiosk.config.languages import Language
from markone.kiosk.screens.breaking import BreakIt
from markone.kiosk.screens.choosing import ChoosePair
from markone.kiosk.screens.inside import Inside
from markone.kiosk.screens.story import Chapters
from markone.kiosk.view.page import TILES, KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import Icon
from markone.ui.page import Button
from markone.ui.viewport import grid

_MOST_IN_BAR = 4


class Menu(Screen):
    name = "menu"

    def compose(self, page: KioskPage) -> None:
        visit = self.visit
        page.room()
        page.heading(page.say("menu.headline"), page.say("menu.subline"))
        activities: list[tuple[str, Icon, type[Screen]]] = [
            ("teach", "pencil", ChoosePair),
            ("inside", "lens", Inside),
            ("break", "bolt", BreakIt),
        ]
        if visit.exhibit.chapters:
            activities.append(("story", "book", Chapters))
        for (name, icon, screen), rect in zip(
            activities, grid(TILES, len(activities), len(activities), 24), strict=True
        ):
            button = Button(name, page.say(f"menu.{name}"), partial(self._open, screen), lit=name == "teach")
            page.tile(button, rect, page.say(f"menu.{name}_note"), [icon])
        languages = visit.exhibit.languages
        if 1 < len(languages) <= _MOST_IN_BAR:
            width = 320 * len(languages)
            _language_buttons(page, visit, page.in_bar(1896 - width, width), len(languages), 36)

    def _open(self, screen: type[Screen]) -> None:
        self.visit.go(screen(self.visit))

    @property
    def offers_languages(self) -> bool:
        return len(self.visit.exhibit.languages) <= _MOST_IN_BAR


class Languages(Screen):
    name = "languages"

    def compose(self, page: KioskPage) -> None:
        page.room()
        page.heading(page.say("keys.language"))
        count = len(self.visit.exhibit.languages)
        _language_buttons(page, self.visit, TILES.inflate(-300 * (count <= 4), -140), max(2, (count + 1) // 2), 64)
        page.default = f"language.{page.language.code}"


def choose_language(visit: Visit, language: Language) -> None:
    visit.language, visit.aside = language, None


def _language_buttons(page: KioskPage, visit: Visit, area: Rect, columns: int, size: int) -> None:
    languages = visit.exhibit.languages
    for language, rect in zip(languages, grid(area, len(languages), columns, 16), strict=True):
        icon: Icon | None = "tick" if language is visit.language else None
        button = Button(f"language.{language.code}", language.name, partial(choose_language, visit, language), icon)
        page.wide_button(button, rect, size, language)
