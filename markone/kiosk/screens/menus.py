"""The screens that offer a choice: of activity, and of the two categories to teach."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from markone.cards.figures import LETTERS
from markone.kiosk.activities.categories import DOODLES, FISH, HOUSE, X_AND_O, Category, letter, outlined
from markone.kiosk.activities.exercise import CARDS, Exercise
from markone.kiosk.activities.stimuli import Stimulus
from markone.kiosk.screens.breaking import BreakIt
from markone.kiosk.screens.hands_on import hands_on
from markone.kiosk.screens.inside import Inside
from markone.kiosk.screens.preferences import language_buttons
from markone.kiosk.screens.story import Chapters, Sources
from markone.kiosk.screens.teaching import begin_lesson, lesson_screen
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.layout import square
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import Icon
from markone.ui.page import Button

_MOST_IN_BAR = 4
_LETTER_COLUMNS = {False: 9, True: 5}
_WORD_COLUMNS = {False: 4, True: 2}
"""By whether the screen is tall."""
_WORDS_ON_A_PAGE = 12
_TALLEST_CHOICE, _LEAST_PICTURE_CHOICE = 460, 290
"""Heights of a button. From the second on, its picture is large and stands above its name."""


class Menu(Screen):
    """The choice of activity."""

    name = "menu"

    def compose(self, page: KioskPage) -> None:
        visit = self.visit
        page.room()
        page.heading(page.say("menu.headline"), page.say("menu.subline"))
        activities: list[tuple[str, Icon, Callable[[Visit], Screen]]] = [
            ("teach", "pencil", ChoosePair),
            ("hands", "knob", hands_on),
            ("inside", "lens", Inside),
            ("break", "bolt", BreakIt),
        ]
        if visit.exhibit.chapters:
            activities.append(("story", "book", Chapters))
        else:
            activities.append(("sources", "book", Sources))
        for (name, icon, screen), rect in zip(activities, page.tiles(len(activities)), strict=True):
            button = Button(
                name, page.say(f"menu.{name}"), partial(self._open, screen), lit=name == "teach" and not visit.lesson
            )
            page.tile(button, rect, page.say(f"menu.{name}_note"), [icon])
        languages = visit.exhibit.languages
        if lesson := visit.lesson:
            yours = Button(
                "yours", page.say("menu.yours"), partial(_resume, visit, lesson), lesson.cards[0].stimulus, True
            )
            page.wide_button(yours, page.action_row(680), 44)
        elif 1 < len(languages) <= _MOST_IN_BAR:
            language_buttons(page, visit, page.action_row(320 * len(languages)), len(languages), 36)

    def _open(self, screen: Callable[[Visit], Screen]) -> None:
        self.visit.go(screen(self.visit))


class ChoosePair(Screen):
    """The choice of what to teach."""

    name = "choose"

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self._choices: list[tuple[str, Sequence[Category], Callable[[], None]]] = [
            ("x_and_o", X_AND_O, partial(_teach, visit, *X_AND_O)),
            ("doodles", [outlined("", HOUSE), outlined("", FISH)], partial(_teach, visit, *DOODLES)),
            ("letters", [letter("A"), letter("B")], lambda: visit.go(ChooseTwo(visit, LETTERS, letter))),
        ]
        if own := visit.exhibit.categories:
            pair = list(own.values())[:2]
            choose = partial(visit.go, ChooseTwo(visit, list(own), own.__getitem__))
            self._choices.append(("museum", pair, partial(_teach, visit, *pair) if len(own) == 2 else choose))

    def compose(self, page: KioskPage) -> None:
        page.room()
        page.heading(page.say("choose.headline"), page.say("choose.subline"))
        for (name, categories, action), rect in zip(self._choices, page.tiles(len(self._choices)), strict=True):
            pictures: list[Icon | Stimulus] = [thing.example for thing in categories if thing.example]
            button = Button(name, page.say(f"choose.{name}"), action, lit=name == "x_and_o")
            page.tile(button, rect, page.say(f"choose.{name}_note"), pictures)


class ChooseTwo(Screen):
    """The choice of two of `labels`, which `make` turns into categories."""

    name = "choose_two"

    def __init__(self, visit: Visit, labels: Sequence[str], make: Callable[[str], Category]) -> None:
        super().__init__(visit)
        self._labels, self._make = labels, make
        self._room = len(LETTERS) if labels is LETTERS else _WORDS_ON_A_PAGE
        self._first: str | None = None
        self._page_number = 0

    def compose(self, page: KioskPage) -> None:
        page.room()
        page.heading(page.say("choose.second" if self._first else "choose.first"), page.say("choose.two_subline"))
        room, columns = self._room, (_LETTER_COLUMNS if self._labels is LETTERS else _WORD_COLUMNS)[page.portrait]
        room = min(room, columns * max(1, (page.inner.height + 14) // (page.least_key + 14)))
        first = self._page_number % math.ceil(len(self._labels) / room) * room
        labels = self._labels[first : first + room]
        area = page.inner
        area = area.inflate(0, min(0, _TALLEST_CHOICE * -(-len(labels) // columns) - area.height))
        for label, rect in zip(labels, page.grid(area, len(labels), columns, 14), strict=True):
            chosen, letters = label == self._first, self._labels is LETTERS
            name = label if letters else self.visit.exhibit.card_name(label, page.language)
            picture = None if letters else self._make(label).example
            button = Button(f"thing.{label}", name, partial(self._pick, label), "tick" if chosen else picture, chosen)
            if picture and rect.height >= _LEAST_PICTURE_CHOICE:
                page.tile(button, rect, "", ["tick" if chosen else picture])
            else:
                page.wide_button(button, rect, (80 if letters else 44) * (0.7 if chosen else 1))
        page.default = next((f"thing.{label}" for label in labels if label != self._first), "more")
        if len(self._labels) > room:
            page.actions([Button("more", page.say("choose.more"), self._more, "next")])

    def _more(self) -> None:
        self._page_number += 1

    def _pick(self, label: str) -> None:
        if self._first in (None, label):
            self._first = None if self._first else label
        elif self._first:
            _teach(self.visit, self._make(self._first), self._make(label))


class ConfirmWipe(Screen):
    """Asks before a new lesson in `categories` takes the place of the visitor's machine."""

    name = "wipe"

    def __init__(self, visit: Visit, lesson: Exercise, categories: tuple[Category, Category]) -> None:
        super().__init__(visit)
        self._lesson, self._categories = lesson, categories

    def compose(self, page: KioskPage) -> None:
        visit, cards = self.visit, self._lesson.cards
        page.room()
        page.heading(page.say("wipe.headline"), page.say("wipe.subline"))
        cells = page.grid(page.inner, len(cards), min(len(cards), 2 if page.portrait else CARDS))
        for card, cell in zip(cards, cells, strict=True):
            page.piece(square(cell).move_to(center=cell.center), paint_card, card.stimulus)
        page.actions(
            [
                Button("keep", page.say("wipe.keep"), partial(_resume, visit, self._lesson), "back", True),
                Button("wipe", page.say("wipe.wipe"), partial(begin_lesson, visit, self._categories), "rubber"),
            ]
        )


def _teach(visit: Visit, first: Category, second: Category) -> None:
    if visit.lesson:
        visit.go(ConfirmWipe(visit, visit.lesson, (first, second)))
    else:
        begin_lesson(visit, (first, second))


def _resume(visit: Visit, lesson: Exercise) -> None:
    visit.go(lesson_screen(visit, lesson))
