"""The live simulations that run beside the pages of the story."""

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
from markone.kiosk.screens.line import invite_to_line
from markone.kiosk.screens.parts import MarkedDeck, lit_wires
from markone.kiosk.view.instruments import answer_window
from markone.kiosk.view.layout import body_of
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.two_input.walkthrough import Walkthrough

_FEW_WIRES = {"association.excitatory": 3, "association.inhibitory": 1, "association.threshold": 2}
_LINE_REST_SECONDS = 5.0


def story_places(page: KioskPage) -> list[Rect]:
    """The place of a page's text, and that of what runs beside it."""
    text_share = 940 if page.access.larger_text or (page.portrait and page.access.lowered) else 724
    return page.split(page.stage, text_share, 1320 if page.portrait else 1128, gap=20)


def _panel_body(page: KioskPage) -> Rect:
    """Add the room, with a panel beside the text. Returns the panel within its margins."""
    panel = story_places(page)[1]
    page.room(panel)
    return body_of(panel)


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
