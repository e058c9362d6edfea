"""The bases of the teaching screens: a pad to draw on, what the machine sees and guesses, and its knobs."""

from functools import partial

from pygame import Rect

from markone.core.response import NO_ANSWER
from markone.kiosk.activities.categories import DOODLES
from markone.kiosk.activities.exercise import Exercise, GuessOutcome
from markone.kiosk.activities.stimuli import Drawing, Ink, Stimulus
from markone.kiosk.view.cards import paint_pad
from markone.kiosk.view.instruments import answer_window, paint_frame
from markone.kiosk.view.machine_view import HOLD_SECONDS, MachineView
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import paint_icon
from markone.ui.input import Finger
from markone.ui.page import Button
from markone.ui.palette import AMBER
from markone.ui.shapes import Point

PAD = Rect(62, 256, 600, 600)
_RETINA = Rect(704, 256, 336, 336)
_GUESS = Rect(704, 664, 336, 192)
_RACK = Rect(1082, 256, 776, 410)
_DIALS = Rect(1082, 678, 776, 208)

_PAUSE_SECONDS = 0.9
_LEAST_SIZE = 0.025
_GHOST = 0.2


class ExerciseScreen(Screen):
    """A screen that runs an exercise's machine."""

    view: MachineView

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        super().__init__(visit)
        self.exercise, self.view = exercise, visit.view_of(exercise.machine)

    def update(self, seconds: float) -> None:
        self.exercise.advance(seconds)
        self.view.update(seconds)

    def name_of(self, page: KioskPage, name: int) -> str:
        """What category 0 or 1 is called in the page's language."""
        thing = self.exercise.categories[name]
        if thing in DOODLES:
            return page.say("teach.thing", number=name + 1)
        return self.visit.exhibit.card_name(thing.label, page.language) if thing.own else thing.label

    def shown_guess(self, page: KioskPage) -> str | None:
        """The name of the machine's answer, or None if it has none."""
        response = self.view.snapshot.response
        return None if response is None else self.name_of(page, self.exercise.machine.labels.index(response))

    def compose_machine(self, page: KioskPage) -> None:
        """Add the retina, the guess and the knobs."""
        instruments = self.visit.context.instruments
        instruments.monitor(page, _RETINA, self.view, page.say("parts.retina"))
        answer_window(page, _GUESS, self.shown_guess(page), page.say("parts.guess"))
        self.compose_knobs(page)

    def compose_knobs(self, page: KioskPage) -> None:
        """Add the rack and the enlarged knobs."""
        instruments = self.visit.context.instruments
        instruments.rack(page, _RACK, self.view, page.say("parts.rack"))
        instruments.dials(page, _DIALS, self.view)


class DrawingScreen(ExerciseScreen):
    """The machine looks while the visitor draws. Once the card is named, the next touch of the pad starts a new one."""

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        super().__init__(visit, exercise)
        self.clear()

    def clear(self) -> None:
        """Empty the pad."""
        self._ink, self._ready_made = Ink(), False
        self.stimulus: Stimulus | None = None
        self.outcome: GuessOutcome | None = None
        self.guess = NO_ANSWER
        """What the machine said before it was told."""
        self.named = self.asks_for_drawing = False
        self.named_seconds = self._still_seconds = self._unseen_seconds = 0.0
        self.exercise.show(None)

    @property
    def blank(self) -> bool:
        """Whether the pad holds nothing larger than a dot."""
        return self.stimulus is None or (isinstance(self.stimulus, Drawing) and self.stimulus.size < _LEAST_SIZE)

    @property
    def finished(self) -> bool:
        """Whether the hand has been still for long enough that it is time to ask what the card is."""
        return not self.blank and (self._ready_made or self._still_seconds >= _PAUSE_SECONDS)

    def shown_guess(self, page: KioskPage) -> str | None:
        """A named card keeps the guess that the heading judges, although the turning knobs soon give another."""
        if not self.named:
            return super().shown_guess(page)
        return None if self.guess == NO_ANSWER else self.name_of(page, self.guess)

    def press(self, finger: Finger, point: Point) -> None:
        if PAD.collidepoint(point):
            if self.named or self._ready_made:
                self.clear()
            self._ink.begin(finger, _on_pad(point))
            self._take_ink()

    def drag(self, finger: Finger, point: Point) -> None:
        self._ink.extend(finger, _on_pad(point))
        self._take_ink()

    def lift(self, finger: Finger) -> None:
        self._ink.end(finger)

    def update(self, seconds: float) -> None:
        self._still_seconds += seconds
        if self.named:
            self.named_seconds += seconds
        if self.stimulus is not self.exercise.shown and not self.blank:
            self._unseen_seconds += seconds
            if self._unseen_seconds >= HOLD_SECONDS:
                self._look()
        super().update(seconds)

    def deal(self, name: int) -> None:
        """Put a ready-made card of category `name` on the pad."""
        self.clear()
        self.stimulus, self._ready_made = self.exercise.ready_made(name), True
        self._look()

    def tell(self, name: int | None) -> None:
        """Name the card; None for neither of the two things."""
        self.asks_for_drawing = self.blank
        if not self.blank:
            self._look()
            self._ink, self.named = Ink(), True
            self.guess = self.exercise.guess()
            self.outcome = None if name is None else self.exercise.tell(name)

    def name_buttons(self, page: KioskPage, lit: int | None) -> list[Button]:
        """The two "It is" buttons, with that of category `lit` lit."""
        return [
            Button(
                f"name.{name}",
                page.say("teach.it_is", thing=self.name_of(page, name)),
                None if self.named else partial(self.tell, name),
                self.exercise.example(name),
                lit=name == lit and not self.named,
            )
            for name in (0, 1)
        ]

    def card_button(self, page: KioskPage, name: int) -> Button:
        """Deals a ready-made card to an empty pad, and empties a full one."""
        if self.stimulus is None:
            page.default = "ready_made"
            return Button("ready_made", page.say("teach.ready_made"), lambda: self.deal(name), "card")
        return Button("rub_out", page.say("teach.rub_out"), None if self.named else self.clear, "rubber")

    def compose_pad(self, page: KioskPage, ghost: Stimulus | None) -> None:
        """Add the pad. An empty one shows `ghost` faintly, as a hint."""
        page.well(PAD, page.say("parts.your_card"))
        if self.stimulus:
            page.piece(PAD, paint_pad, self.stimulus)
            return
        page.piece(PAD, paint_pad, ghost, strength=_GHOST)
        page.piece(PAD, paint_frame)
        page.piece(Rect(PAD.centerx - 50, PAD.centery - 50, 110, 110), paint_icon, "touch", AMBER)
        page.text(
            Rect(PAD.x + 20, PAD.bottom - 86, PAD.width - 40, 66), page.say("teach.draw_here"), 40, AMBER, bold=True
        )

    def _take_ink(self) -> None:
        if self._ink.drawing and self._ink.drawing is not self.stimulus:
            self.stimulus, self._still_seconds, self.asks_for_drawing = self._ink.drawing, 0, False

    def _look(self) -> None:
        if self.stimulus is not self.exercise.shown:
            self._unseen_seconds = 0
            self.exercise.show(self.stimulus)


def _on_pad(point: Point) -> Point:
    return (point[0] - PAD.x) / PAD.width, (point[1] - PAD.y) / PAD.height
