"""The story, in chapters of a page or two. Beside each page the simulation itself runs."""

import math
from collections.abc import Callable
from functools import partial

from pygame import Rect

from markone.cards.deck import Deck
from markone.core.projection import project
from markone.kiosk.activities.damage import alphabet
from markone.kiosk.activities.demonstration import (
    Demonstration,
    crooked_letters,
    left_and_right,
    noughts_and_crosses,
    one_or_the_other,
    two_typefaces,
)
from markone.kiosk.config.museum import MuseumPage
from markone.kiosk.screens.line import invite_to_line
from markone.kiosk.screens.parts import MarkedDeck, lit_wires
from markone.kiosk.screens.waiting import finish_button
from markone.kiosk.view.instruments import answer_window
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.page import Button
from markone.ui.palette import RED_INK, SLATE, SOFT
from markone.ui.two_input.walkthrough import Walkthrough

_FEW_WIRES = {"association.excitatory": 3, "association.inhibitory": 1, "association.threshold": 2}
_LINE_REST_SECONDS = 5.0
_SOURCES_ON_A_PAGE = 4
_SHORT_TEXT = 160
"""Characters."""
_CAPTION_HEIGHT = 100


def story_places(page: KioskPage) -> list[Rect]:
    """The place of a page's text, and that of what runs beside it."""
    text_share = 940 if page.access.larger_text or (page.portrait and page.access.lowered) else 724
    return page.split(page.stage, text_share, 1320 if page.portrait else 1128, gap=20)


def _panel_body(page: KioskPage) -> Rect:
    """Add the room, with a panel beside the text. Returns the panel within its margins."""
    panel = story_places(page)[1]
    page.room(panel)
    return Rect(panel.x + 38, panel.y + 70, panel.width - 76, panel.height - 108)


class StoryDemo(Screen):
    """A machine that trains itself beside the text."""

    view: MachineView

    def __init__(self, visit: Visit, show: Demonstration) -> None:
        super().__init__(visit)
        self.show, self.view = show, visit.view_of(show.machine)
        self.instruments = visit.context.instruments

    def update(self, seconds: float) -> None:
        self.show.advance(seconds)
        self.view.update(seconds)

    def compose_sight(self, page: KioskPage, translated: bool = False) -> Rect:
        """Add the retina and the answer, which if `translated` is a key of the language file. Returns the room left."""
        answer = self.view.snapshot.response
        shown = page.say(f"story.{answer}") if answer and translated else answer
        return self.compose_column(page, shown, page.say("parts.answer"))

    def compose_column(self, page: KioskPage, text: str | None, caption: str) -> Rect:
        """Add the retina over a window that shows `text`. Returns the room left."""
        column, rest = page.columns(_panel_body(page), 330, 682)
        retina, window = page.rows(column, 330, 200)
        self.instruments.monitor(page, retina, self.view, page.say("parts.retina"))
        answer_window(page, window, text, caption)
        return rest


def _two_letters(visit: Visit) -> Demonstration:
    return Demonstration(visit.exhibit.spec, crooked_letters(), visit.exhibit.seed, 40)


class Neuron(StoryDemo):
    """The wires of one A-unit: the one that fires for closest to half of the cards."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, _two_letters(visit))
        cabinet, light = self.show.machine.cabinet, self.show.deck.light
        self._unit = int(abs(cabinet.activity(light, self.show.deck.answers)[0].mean(axis=0) - 0.5).argmin())

    def compose(self, page: KioskPage) -> None:
        cells, beside = page.columns(_panel_body(page), 600, 412)
        lit, rule, result = page.rows(beside, 140, 220, 170, gap=14)
        self.instruments.monitor(page, cells, self.view, page.say("story.neuron"), self._unit)
        page.text(lit, lit_wires(page, self.view, self._unit), 38, bold=True)
        threshold = self.show.machine.spec.association.threshold
        page.text(rule, page.say("story.threshold", count=threshold), 32)
        fires = page.say("story.fires" if self.view.snapshot.active[self._unit] else "story.silent")
        answer_window(page, result, fires, "")


class Correction(StoryDemo):
    """The knobs turning at each error."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, _two_letters(visit))

    def compose(self, page: KioskPage) -> None:
        rack, dials = page.rows(self.compose_sight(page), 410, 190, gap=14)
        self.instruments.rack(page, rack, self.view, page.say("parts.rack"))
        self.instruments.dials(page, dials, self.view)


class LeftRight(StoryDemo):
    """The demonstration of 1958, with its errors on the strip chart."""

    def __init__(self, visit: Visit) -> None:
        spec, deck = visit.exhibit.spec.with_settings(_FEW_WIRES, source="The kiosk."), left_and_right()
        super().__init__(visit, Demonstration(spec, deck, visit.exhibit.seed, len(deck), speed=2.5))

    def compose(self, page: KioskPage) -> None:
        chart, key = page.rows(self.compose_sight(page, translated=True), 440, 150, gap=14)
        wrong = self.show.wrong
        caption = page.say("story.mistakes", mistakes=sum(wrong), cards=len(wrong))
        self.instruments.chart(page, chart, wrong, 60, caption)
        page.text(key, page.say("story.chart"), 32)


class MarkedDeckDemo(StoryDemo):
    """The whole deck is shown beside the machine, and ticked as it is learned."""

    def __init__(self, visit: Visit, show: Demonstration) -> None:
        super().__init__(visit, show)
        self.board = MarkedDeck(show.deck, self.view)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self.board.update(seconds)


class Alphabet(MarkedDeckDemo):
    """The deck of `letters` being learned."""

    def __init__(self, visit: Visit, letters: Callable[[], Deck] = alphabet) -> None:
        deck, exhibit = letters(), visit.exhibit
        super().__init__(
            visit, Demonstration(exhibit.spec, deck, exhibit.seed, 40 * len(deck), speed=30, until_perfect=True)
        )

    def compose(self, page: KioskPage) -> None:
        cards = len(self.show.deck)
        rest = self.compose_column(page, str(math.ceil(len(self.show.wrong) / cards)), page.say("story.rounds"))
        # An even number of columns keeps a letter's two typefaces side by side.
        self.board.compose(page, rest, 2 * round(math.sqrt(cards * rest.width / rest.height) / 2))


class MarkOneXor(MarkedDeckDemo):
    """The Mark I learning exclusive or."""

    def __init__(self, visit: Visit) -> None:
        exhibit = visit.exhibit
        super().__init__(
            visit, Demonstration(exhibit.spec, one_or_the_other(), exhibit.seed, 80, speed=1.5, until_perfect=True)
        )

    def compose(self, page: KioskPage) -> None:
        names = [page.say(f"story.{label}") for label in self.show.deck.labels]
        self.board.compose(page, self.compose_sight(page, translated=True), 2, names)


class Learned(StoryDemo):
    """The learned values, projected onto the retina."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, Demonstration(visit.exhibit.spec, noughts_and_crosses(), visit.exhibit.seed, 16))
        self._changes = -1

    def compose(self, page: KioskPage) -> None:
        if self._changes != self.view.changes:
            self._changes = self.view.changes
            self._values = project(self.show.machine.cabinet, self.view.snapshot.values_volts)[0]
        self.instruments.learned(page, self.compose_sight(page), self._values, page.say("parts.learned"))


class TwoInputDemo(Screen):
    """The textbook perceptron with two inputs, which begins again a little while after it has settled."""

    def __init__(self, visit: Visit, preset: str) -> None:
        super().__init__(visit)
        self.walkthrough = Walkthrough(preset)
        self.walkthrough.running = True
        self._rest_seconds = 0.0

    def update(self, seconds: float) -> None:
        self.walkthrough.advance(1.5 * seconds)
        self._rest_seconds = self._rest_seconds + seconds if self.walkthrough.settled else 0
        if self._rest_seconds > _LINE_REST_SECONDS:
            self.walkthrough.restart()

    def compose(self, page: KioskPage) -> None:
        page.room(None)
        panel = story_places(page)[1]
        rect = invite_to_line(page, self.visit, panel) if self.walkthrough.preset == "xor" else panel
        self.visit.context.instruments.two_inputs(page, rect, self.walkthrough)


PAGES: dict[str, dict[str, Callable[[Visit], Screen]]] = {
    "ideas": {"neuron": Neuron, "rosenblatt": Correction},
    "demonstration": {"trial": LeftRight, "promises": LeftRight},
    "alphabet": {"machine": Alphabet, "typefaces": partial(Alphabet, letters=two_typefaces)},
    "convergence": {"guarantee": partial(TwoInputDemo, preset="clouds")},
    "xor": {"puzzle": partial(TwoInputDemo, preset="xor")},
    "book": {"limits": MarkOneXor},
    "today": {"heirs": Learned},
}
"""Each chapter's pages, with what runs beside them."""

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
