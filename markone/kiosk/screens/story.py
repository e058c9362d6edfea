"""The story, in chapters of a page or two. Beside each page the simulation itself runs."""

from collections.abc import Callable
from functools import partial

from pygame import Rect

from markone.core.projection import project
from markone.kiosk.activities.damage import alphabet
from markone.kiosk.activities.demonstration import (
    Demonstration,
    crooked_letters,
    left_and_right,
    noughts_and_crosses,
    one_or_the_other,
)
from markone.kiosk.screens.line import invite_to_line
from markone.kiosk.screens.parts import MarkedDeck, lit_wires
from markone.kiosk.screens.waiting import finish_button
from markone.kiosk.view.instruments import answer_window
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import TILES, KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.page import Button
from markone.ui.palette import RED_INK, SLATE
from markone.ui.two_input.walkthrough import Walkthrough
from markone.ui.viewport import grid

PANEL = Rect(768, 186, 1128, 708)
_LARGE = Rect(806, 256, 600, 600)
_BESIDE = Rect(1446, 256, 412, 600)
_RETINA = Rect(806, 256, 330, 330)
_ANSWER = Rect(806, 660, 330, 196)
_RIGHT = Rect(1176, 256, 682, 600)
_FEW_WIRES = {"association.excitatory": 3, "association.inhibitory": 1, "association.threshold": 2}
_LINE_REST_SECONDS = 5.0


class StoryDemo(Screen):
    """A machine that trains itself in the right half of the screen."""

    view: MachineView

    def __init__(self, visit: Visit, show: Demonstration) -> None:
        super().__init__(visit)
        self.show, self.view = show, visit.view_of(show.machine)
        self.instruments = visit.context.instruments

    def update(self, seconds: float) -> None:
        self.show.advance(seconds)
        self.view.update(seconds)

    def compose_sight(self, page: KioskPage, translated: bool = False) -> None:
        """Add the retina and the answer, which if `translated` is a key of the language file."""
        answer = self.view.snapshot.response
        page.room(PANEL)
        self.instruments.monitor(page, _RETINA, self.view, page.say("parts.retina"))
        answer_window(
            page, _ANSWER, page.say(f"story.{answer}") if answer and translated else answer, page.say("parts.answer")
        )


def _two_letters(visit: Visit) -> Demonstration:
    return Demonstration(visit.exhibit.spec, crooked_letters(), visit.exhibit.seed, 40)


class Neuron(StoryDemo):
    """The wires of one A-unit: the one that fires for closest to half of the cards."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, _two_letters(visit))
        cabinet, light = self.show.machine.cabinet, self.show.deck.light
        self._unit = int(abs(cabinet.activity(light[None], self.show.deck.answers)[0].mean(axis=0) - 0.5).argmin())

    def compose(self, page: KioskPage) -> None:
        page.room(PANEL)
        self.instruments.monitor(page, _LARGE, self.view, page.say("story.neuron"), self._unit)
        page.text(Rect(_BESIDE.x, 270, _BESIDE.width, 130), lit_wires(page, self.view, self._unit), 38, bold=True)
        threshold = self.show.machine.spec.association.threshold
        page.text(Rect(_BESIDE.x, 410, _BESIDE.width, 190), page.say("story.threshold", count=threshold), 32)
        fires = page.say("story.fires" if self.view.snapshot.active[self._unit] else "story.silent")
        answer_window(page, Rect(_BESIDE.x, 660, _BESIDE.width, 196), fires, "")


class Correction(StoryDemo):
    """The knobs turning at each error."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, _two_letters(visit))

    def compose(self, page: KioskPage) -> None:
        self.compose_sight(page)
        self.instruments.rack(page, Rect(_RIGHT.topleft, (_RIGHT.width, 410)), self.view, page.say("parts.rack"))
        self.instruments.dials(page, Rect(_RIGHT.x, 682, _RIGHT.width, 200), self.view)


class LeftRight(StoryDemo):
    """The demonstration of 1958, with its errors on the strip chart."""

    def __init__(self, visit: Visit) -> None:
        spec, deck = visit.exhibit.spec.with_settings(_FEW_WIRES, source="The kiosk."), left_and_right()
        super().__init__(visit, Demonstration(spec, deck, visit.exhibit.seed, len(deck), speed=2.5))

    def compose(self, page: KioskPage) -> None:
        self.compose_sight(page, translated=True)
        wrong = self.show.wrong
        caption = page.say("story.mistakes", mistakes=sum(wrong), cards=len(wrong))
        self.instruments.chart(page, Rect(_RIGHT.topleft, (_RIGHT.width, 460)), wrong, 60, caption)
        page.text(Rect(_RIGHT.x, 736, _RIGHT.width, 120), page.say("story.chart"), 32)


class MarkedDeckDemo(StoryDemo):
    """The whole deck is shown beside the machine, and ticked as it is learned."""

    def __init__(self, visit: Visit, show: Demonstration) -> None:
        super().__init__(visit, show)
        self.board = MarkedDeck(show.deck, self.view)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self.board.update(seconds)


class Alphabet(MarkedDeckDemo):
    """The 26 letters being learned."""

    def __init__(self, visit: Visit) -> None:
        deck, exhibit = alphabet(), visit.exhibit
        super().__init__(
            visit, Demonstration(exhibit.spec, deck, exhibit.seed, 40 * len(deck), speed=30, until_perfect=True)
        )

    def compose(self, page: KioskPage) -> None:
        page.room(PANEL)
        rounds = -(-len(self.show.wrong) // len(self.show.deck))
        self.instruments.monitor(page, _RETINA, self.view, page.say("parts.retina"))
        answer_window(page, _ANSWER, str(rounds), page.say("story.rounds"))
        self.board.compose(page, _RIGHT, 6)


class MarkOneXor(MarkedDeckDemo):
    """The Mark I learning exclusive or."""

    def __init__(self, visit: Visit) -> None:
        exhibit = visit.exhibit
        super().__init__(
            visit, Demonstration(exhibit.spec, one_or_the_other(), exhibit.seed, 80, speed=1.5, until_perfect=True)
        )

    def compose(self, page: KioskPage) -> None:
        self.compose_sight(page, translated=True)
        self.board.compose(
            page, _RIGHT.inflate(0, 20).move(0, 10), 2, [page.say(f"story.{label}") for label in self.show.deck.labels]
        )


class Learned(StoryDemo):
    """The learned values, projected onto the retina."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, Demonstration(visit.exhibit.spec, noughts_and_crosses(), visit.exhibit.seed, 16))
        self._changes = -1

    def compose(self, page: KioskPage) -> None:
        if self._changes != self.view.changes:
            self._changes = self.view.changes
            self._values = project(self.show.machine.cabinet, self.view.snapshot.values_volts)[0]
        self.compose_sight(page)
        self.instruments.learned(page, _RIGHT.inflate(-82, 0), self._values, page.say("parts.learned"))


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
        rect = invite_to_line(page, self.visit, PANEL) if self.walkthrough.preset == "xor" else PANEL
        self.visit.context.instruments.two_inputs(page, rect, self.walkthrough)


PAGES: dict[str, dict[str, Callable[[Visit], Screen]]] = {
    "ideas": {"neuron": Neuron, "rosenblatt": Correction},
    "demonstration": {"trial": LeftRight, "promises": LeftRight},
    "alphabet": {"machine": Alphabet, "typefaces": Alphabet},
    "convergence": {"guarantee": partial(TwoInputDemo, preset="clouds")},
    "xor": {"puzzle": partial(TwoInputDemo, preset="xor")},
    "book": {"limits": MarkOneXor},
    "today": {"heirs": Learned},
}
"""Each chapter's pages, with what runs beside them."""

_PAPER = Rect(24, 186, 724, 708)


class Chapters(Screen):
    """The choice of chapter."""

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
    """One page of text beside its demonstration, starting at the first page of `chapter`."""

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
            self.view = self._stage.view
