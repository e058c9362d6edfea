"""The story, in chapters of a page or two, and its sources."""

import math
from collections.abc import Callable
from functools import partial

from pygame import Rect

from markone.kiosk.config.museum import MuseumPage
from markone.kiosk.screens.story_demos import PAGES, story_places
from markone.kiosk.screens.waiting import finish_button
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.page import Button
from markone.ui.palette import RED_INK, SLATE, SOFT

_SOURCES_ON_A_PAGE = 4
_SHORT_TEXT = 160
"""Characters."""
_CAPTION_HEIGHT = 100


Leaf = str | MuseumPage
"""A page of the story: a key of `PAGES`' inner tables, or one of the museum's own."""


def _leaves(visit: Visit) -> list[tuple[str, Leaf]]:
    """Every page of the exhibit's story, with its chapter."""
    own = visit.exhibit.museum.story
    return [
        (name, leaf)
        for name in visit.exhibit.chapters
        for leaf in (*PAGES.get(name, ()), *(own[name].pages if name in own else ()))
    ]


def _of_chapter(page: KioskPage, chapter: str, part: str) -> str:
    """A chapter's "title" or "when"."""
    if chapter in PAGES:
        return page.say(f"story.{chapter}.{part}")
    return page.quote(getattr(page.museum.story[chapter], part))


def _of_leaf(page: KioskPage, chapter: str, leaf: Leaf, part: str) -> str:
    """A page's "headline", "text" or "source"."""
    return page.say(f"story.{chapter}.{leaf}.{part}") if isinstance(leaf, str) else page.quote(getattr(leaf, part))


class Chapters(Screen):
    """The choice of chapter."""

    name = "story"

    def compose(self, page: KioskPage) -> None:
        chapters, visit = self.visit.exhibit.chapters, self.visit
        page.room()
        page.heading(page.say("story.headline"), page.say("story.subline"))
        columns = 2 + (len(chapters) > 8) if page.portrait else max(4, math.ceil(len(chapters) / 2))
        area = page.inner
        area.inflate_ip(0, min(0, 320 * math.ceil(len(chapters) / columns) - area.height))
        for chapter, rect in zip(chapters, page.grid(area, len(chapters), columns, 20), strict=True):
            button = Button(chapter, "", partial(self._open, chapter), lit=chapter == chapters[0])
            year, title = page.rows(page.blank_button(button, rect).inflate(-16, -8), 4, 5, gap=0)
            words = _of_chapter(page, chapter, "when"), _of_chapter(page, chapter, "title")
            page.text(year, words[0], min(58, year.height * 0.7), bold=True)
            page.text(title, words[1], 38)
            page.label(chapter, *words)
        page.actions([Button("story.sources", page.say("story.sources"), lambda: visit.go(Sources(visit)), "book")])

    def _open(self, chapter: str) -> None:
        self.visit.go(Story(self.visit, chapter))


class Sources(Screen):
    """What the drawn installation and each page of the story rest on."""

    name = "sources"
    _first = 0

    def compose(self, page: KioskPage) -> None:
        entries = [(page.say("meet.all"), page.say("meet.source"))]
        entries += [
            (_of_leaf(page, *place, "headline"), source)
            for place in _leaves(self.visit)
            if (source := _of_leaf(page, *place, "source"))
        ]
        page.room(None)
        page.heading(page.say("story.sources"), page.say("story.sources_why"))
        count, sheet = min(len(entries), _SOURCES_ON_A_PAGE), page.stage
        sheet.height = min(sheet.height, 330 * count)
        page.paper(sheet)
        rows = page.rows(sheet.inflate(-76, -40), *[1] * count, gap=10)
        for (headline, source), row in zip(entries[self._first :], rows, strict=False):
            above, beside = page.split(row.inflate(0, min(0, 210 - row.height)), 1, 2.6, gap=4 if page.portrait else 40)
            page.text(above, headline, 36, RED_INK, bold=True, align="left", spoken=True)
            page.text(beside, source, 34, align="left", spoken=True, from_top=page.portrait)
        more = self._first + _SOURCES_ON_A_PAGE < len(entries)
        if not self.visit.exhibit.chapters:
            return
        page.actions(
            [
                Button("back", page.say("keys.back"), partial(self._turn, -1) if self._first else None, "back"),
                Button(
                    "chapters",
                    page.say("story.chapters"),
                    lambda: self.visit.go(Chapters(self.visit)),
                    "book",
                    not more,
                ),
                Button("next", page.say("keys.next"), partial(self._turn, 1) if more else None, "next", more),
            ]
        )

    def _turn(self, by: int) -> None:
        self._first += by * _SOURCES_ON_A_PAGE


class Story(Screen):
    """One page of text beside its demonstration or photograph, starting at the first page of `chapter`."""

    def __init__(self, visit: Visit, chapter: str) -> None:
        super().__init__(visit)
        visit.count("chapters")
        self._pages = _leaves(visit)
        self._build: Callable[[Visit], Screen] | None = None
        self._stage: Screen | None = None
        self._turn_to([name for name, _ in self._pages].index(chapter))

    def update(self, seconds: float) -> None:
        if self._stage:
            self._stage.update(seconds)

    def compose(self, page: KioskPage) -> None:
        chapter, leaf = self._pages[self._place]
        if isinstance(leaf, str):
            assert self._stage
            self._stage.compose(page)
            self._compose_text(page, story_places(page)[0], 42)
            subline = page.say(f"story.{chapter}.{leaf}.live")
        else:
            self._compose_own(page, leaf)
            subline = _of_chapter(page, chapter, "title")
        page.heading(_of_leaf(page, chapter, leaf, "headline"), subline)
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

    def _compose_own(self, page: KioskPage, leaf: MuseumPage) -> None:
        """A photograph without a text has the whole stage. A short text alone has a small sheet, and large type."""
        page.room(None)
        if leaf.photograph is None:
            sheet, short = page.stage, len(page.quote(leaf.text)) <= _SHORT_TEXT
            if short:
                sheet.inflate_ip(min(0, 1300 - sheet.width), min(0, 820 - sheet.height))
            self._compose_text(page, sheet, 56 if short else 42)
            return
        paper, picture = story_places(page) if leaf.text.texts else (None, page.stage)
        if leaf.caption.texts:
            picture.height -= _CAPTION_HEIGHT
        shown = page.photograph(picture, leaf.photograph)
        if leaf.caption.texts:
            caption = Rect(picture.x, shown.bottom + 8, picture.width, _CAPTION_HEIGHT - 8)
            page.text(caption, page.quote(leaf.caption), 30, SOFT, spoken=True, from_top=True)
        if paper:
            self._compose_text(page, paper, 42)

    def _compose_text(self, page: KioskPage, paper: Rect, size: int) -> None:
        chapter, leaf = self._pages[self._place]
        page.paper(paper)
        margin = paper.inflate(-72, -32)
        top, text = page.rows(margin, 52, margin.height - 52, gap=0)
        when, number = page.columns(top, top.width - 130, 130, gap=0)
        page.text(when, _of_chapter(page, chapter, "when"), 36, RED_INK, bold=True, align="left")
        page.text(number, f"{self._place + 1}/{len(self._pages)}", 28, SLATE, align="right")
        page.text(text, _of_leaf(page, chapter, leaf, "text"), size, align="left", spoken=True)

    def _turn_to(self, place: int) -> None:
        self._place, (chapter, leaf) = place, self._pages[place]
        self.name = f"story.{leaf if isinstance(leaf, str) else chapter}"
        build = PAGES[chapter][leaf] if isinstance(leaf, str) else None
        if build is not self._build:
            self._build, self._stage = build, build(self.visit) if build else None
            self.view = self._stage.view if self._stage else None
