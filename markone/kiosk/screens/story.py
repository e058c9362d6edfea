"""The story, in chapters of a page or two."""

from collections.abc import Callable
from functools import partial

from pygame import Rect

from markone.kiosk.screens import stages
from markone.kiosk.screens.farewell import finish_button
from markone.kiosk.view.page import TILES, KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.page import Button
from markone.ui.palette import RED_INK, SLATE
from markone.ui.viewport import grid

PAGES: dict[str, dict[str, Callable[[Visit], Screen]]] = {
    "ideas": {"neuron": stages.Neuron, "rosenblatt": stages.Correction},
    "demonstration": {"trial": stages.LeftRight, "promises": stages.LeftRight},
    "alphabet": {"machine": stages.Alphabet, "typefaces": stages.Alphabet},
    "convergence": {"guarantee": partial(stages.Line, preset="clouds")},
    "xor": {"puzzle": partial(stages.Line, preset="xor")},
    "book": {"limits": stages.MarkOneXor},
    "today": {"heirs": stages.Learned},
}
"""Each chapter's pages, with what runs beside them."""

_PAPER = Rect(24, 186, 724, 708)


class Chapters(Screen):
    name = "story"

    def compose(self, page: KioskPage) -> None:
        chapters = self.visit.exhibit.chapters
        page.room()
        page.heading(page.say("story.headline"), page.say("story.subline"))
        area = TILES if len(chapters) > 4 else TILES.inflate(0, -300)
        for chapter, rect in zip(chapters, grid(area, len(chapters), 4, 20), strict=True):
            button = Button(chapter, "", partial(self._open, chapter), lit=chapter == chapters[0])
            top = page.blank_button(button, rect)
            year = Rect(top.x, top.y + 22, top.width, 84)
            page.text(year, page.say(f"story.{chapter}.when"), 58, bold=True)
            page.text(Rect(top.x + 8, year.bottom, top.width - 16, 120), page.say(f"story.{chapter}.title"), 38)

    def _open(self, chapter: str) -> None:
        self.visit.go(Story(self.visit, chapter))


class Story(Screen):
    def __init__(self, visit: Visit, chapter: str) -> None:
        super().__init__(visit)
        visit.count("chapters")
        self._pages = [(name, leaf) for name in visit.exhibit.chapters for leaf in PAGES[name]]
        self._build: Callable[[Visit], Screen] | None = None
        self._turn_to([name for name, _ in self._pages].index(chapter))

    def update(self, seconds: float) -> None:
        self._stage.update(seconds)

    def compose(self, page: KioskPage) -> None:
        chapter, leaf = self._pages[self._place]
        words = f"story.{chapter}.{leaf}"
        self._stage.compose(page)
        page.heading(page.say(f"{words}.headline"), page.say(f"{words}.live"))
        page.paper(_PAPER)
        margin = _PAPER.inflate(-72, -40)
        page.text(
            Rect(margin.topleft, (margin.width - 110, 52)),
            page.say(f"story.{chapter}.when"),
            36,
            RED_INK,
            bold=True,
            align="left",
        )
        page.text(
            Rect(margin.right - 110, margin.y, 110, 52),
            f"{self._place + 1}/{len(self._pages)}",
            28,
            SLATE,
            align="right",
        )
        page.text(Rect(margin.x, margin.y + 54, margin.width, 506), page.say(f"{words}.text"), 36, align="left")
        page.text(
            Rect(margin.x, margin.bottom - 102, margin.width, 102), page.say(f"{words}.source"), 23, SLATE, align="left"
        )
        back = partial(self._turn_to, self._place - 1) if self._place else None
        onward = Button("next", page.say("keys.next"), partial(self._turn_to, self._place + 1), "next", True)
        last = self._place == len(self._pages) - 1
        page.actions(
            [
                Button("back", page.say("keys.back"), back, "back"),
                Button("chapters", page.say("story.chapters"), lambda: self.visit.go(Chapters(self.visit)), "book"),
                finish_button(page, self.visit) if last else onward,
            ]
        )

    def _turn_to(self, place: int) -> None:
        self._place, (chapter, leaf) = place, self._pages[place]
        self.name = f"story.{leaf}"
        if PAGES[chapter][leaf] is not self._build:
            self._build = PAGES[chapter][leaf]
            self._stage = self._build(self.visit)
            self.watch = self._stage.watch
