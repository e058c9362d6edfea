"""What runs beside each page of the story. Every one is the simulation itself."""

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
from markone.kiosk.screens.board import Board
from markone.kiosk.screens.cabinet import lit_wires
from markone.kiosk.view.instruments import answer_window
from markone.kiosk.view.page import KioskPage
from markone.kiosk.view.watch import Watch
from markone.kiosk.visit import Screen, Visit
from markone.ui.two_input.walkthrough import Walkthrough

PANEL = Rect(768, 186, 1128, 708)
_LARGE = Rect(806, 256, 600, 600)
_BESIDE = Rect(1446, 256, 412, 600)
_RETINA = Rect(806, 256, 330, 330)
_ANSWER = Rect(806, 660, 330, 196)
_RIGHT = Rect(1176, 256, 682, 600)
_FEW_WIRES = {"association.excitatory": 3, "association.inhibitory": 1, "association.threshold": 2}
_LINE_REST_SECONDS = 5.0


class Stage(Screen):
    """A machine that trains itself in the right half of the screen."""

    watch: Watch

    def __init__(self, visit: Visit, show: Demonstration) -> None:
        super().__init__(visit)
        self.show, self.watch = show, visit.watching(show.machine)
        self.instruments = visit.context.instruments

    def update(self, seconds: float) -> None:
        self.show.advance(seconds)
        self.watch.update(seconds)

    def compose_sight(self, page: KioskPage, translated: bool = False) -> None:
        answer = self.watch.snapshot.response
        page.room(PANEL)
        self.instruments.monitor(page, _RETINA, self.watch, page.say("parts.retina"))
        answer_window(
            page, _ANSWER, page.say(f"story.{answer}") if answer and translated else answer, page.say("parts.answer")
        )


def _two_letters(visit: Visit) -> Demonstration:
    return Demonstration(visit.exhibit.spec, crooked_letters(), visit.exhibit.seed, 40)


class Neuron(Stage):
    """The A-unit that fires for most nearly half of the cards."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, _two_letters(visit))
        cabinet, light = self.show.machine.cabinet, self.show.deck.light
        self._unit = int(abs(cabinet.activity(light[None], self.show.deck.answers)[0].mean(axis=0) - 0.5).argmin())

    def compose(self, page: KioskPage) -> None:
        page.room(PANEL)
        self.instruments.monitor(page, _LARGE, self.watch, page.say("story.neuron"), self._unit)
        page.text(Rect(_BESIDE.x, 270, _BESIDE.width, 130), lit_wires(page, self.watch, self._unit), 38, bold=True)
        threshold = self.show.machine.spec.association.threshold
        page.text(Rect(_BESIDE.x, 410, _BESIDE.width, 190), page.say("story.threshold", count=threshold), 32)
        fires = page.say("story.fires" if self.watch.snapshot.active[self._unit] else "story.silent")
        answer_window(page, Rect(_BESIDE.x, 660, _BESIDE.width, 196), fires, "")


class Correction(Stage):
    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, _two_letters(visit))

    def compose(self, page: KioskPage) -> None:
        self.compose_sight(page)
        self.instruments.rack(page, Rect(_RIGHT.topleft, (_RIGHT.width, 410)), self.watch, page.say("parts.rack"))
        self.instruments.dials(page, Rect(_RIGHT.x, 682, _RIGHT.width, 200), self.watch)


class LeftRight(Stage):
    def __init__(self, visit: Visit) -> None:
        spec, deck = visit.exhibit.spec.with_settings(_FEW_WIRES, source="The kiosk."), left_and_right()
        super().__init__(visit, Demonstration(spec, deck, visit.exhibit.seed, len(deck), speed=2.5))

    def compose(self, page: KioskPage) -> None:
        self.compose_sight(page, translated=True)
        wrong = self.show.wrong
        caption = page.say("story.mistakes", mistakes=sum(wrong), cards=len(wrong))
        self.instruments.chart(page, Rect(_RIGHT.topleft, (_RIGHT.width, 460)), wrong, 60, caption)
        page.text(Rect(_RIGHT.x, 736, _RIGHT.width, 120), page.say("story.chart"), 32)


class Marked(Stage):
    """The whole deck stands beside the machine, ticked as it is learned."""

    def __init__(self, visit: Visit, show: Demonstration) -> None:
        super().__init__(visit, show)
        self.board = Board(show.deck, self.watch)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self.board.update(seconds)


class Alphabet(Marked):
    def __init__(self, visit: Visit) -> None:
        deck, exhibit = alphabet(), visit.exhibit
        super().__init__(
            visit, Demonstration(exhibit.spec, deck, exhibit.seed, 40 * len(deck), speed=30, until_perfect=True)
        )

    def compose(self, page: KioskPage) -> None:
        page.room(PANEL)
        rounds = -(-len(self.show.wrong) // len(self.show.deck))
        self.instruments.monitor(page, _RETINA, self.watch, page.say("parts.retina"))
        answer_window(page, _ANSWER, str(rounds), page.say("story.rounds"))
        self.board.compose(page, _RIGHT, 6)


class MarkOneXor(Marked):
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


class Learned(Stage):
    def __init__(self, visit: Visit) -> None:
        super().__init__(visit, Demonstration(visit.exhibit.spec, noughts_and_crosses(), visit.exhibit.seed, 16))
        self._changes = -1

    def compose(self, page: KioskPage) -> None:
        if self._changes != self.watch.changes:
            self._changes = self.watch.changes
            self._values = project(self.show.machine.cabinet, self.watch.snapshot.values_volts)[0]
        self.compose_sight(page)
        self.instruments.learned(page, _RIGHT.inflate(-82, 0), self._values, page.say("parts.learned"))


class Line(Screen):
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
        self.visit.context.instruments.two_inputs(page, PANEL, self.walkthrough)
