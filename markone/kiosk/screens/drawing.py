"""The bases of the teaching screens: a pad to draw on, what the machine sees and guesses, and its knobs."""

from functools import partial
from typing import NamedTuple, Self

from pygame import Rect

from markone.core.response import NO_ANSWER
from markone.kiosk.activities.categories import DOODLES
from markone.kiosk.activities.exercise import Exercise, GuessOutcome
from markone.kiosk.activities.lookout import Lookout
from markone.kiosk.activities.stimuli import Drawing, Ink, Stimulus
from markone.kiosk.view.cards import paint_card, paint_pad
from markone.kiosk.view.layout import square
from markone.kiosk.view.machine_view import HOLD_SECONDS, MachineView
from markone.kiosk.view.page import KioskPage
from markone.kiosk.view.painters import paint_frame
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import paint_icon, paint_mark
from markone.ui.input import Finger
from markone.ui.page import Button
from markone.ui.palette import AMBER
from markone.ui.shapes import Point

_PAUSE_SECONDS = 0.9
_LEAST_SIZE = 0.025
_GHOST, _STARK_GHOST = 0.2, 0.45
_JUDGED_SECONDS = 3.5
"""The camera does not replace a named card for this long, so that the outcome can be read."""
GUESS_HEIGHT, _LOW_GUESS_HEIGHT = 176, 136


class BenchPlaces(NamedTuple):
    """Where the parts of a teaching screen lie."""

    pad: Rect
    retina: Rect
    guess: Rect
    rack: Rect
    dials: Rect

    @classmethod
    def on(cls, page: KioskPage) -> Self:
        """On a tall screen the pad is at the bottom, near the hand and the buttons."""
        body = page.body
        if page.portrait:
            side = min(600, round(body.height * 0.6))
            top, bottom = page.rows(body, body.height - side - 68, side)
            pad, beside = page.columns(bottom, side, body.width - side - 40)
            rack, dials = page.columns(top, side, body.width - side - 40)
            retina, guess = page.rows(beside, 1, 1)
            return cls(pad, retina, guess, rack, dials)
        pad, rest = page.columns(body, body.height, body.width - body.height - 40)
        if page.access.lowered:  # Above the guess, the retina would be too small to make out.
            retina, rest = page.columns(rest, body.height, rest.width - body.height - 40)
            rack, bottom = page.rows(rest, rest.height - 68 - _LOW_GUESS_HEIGHT, _LOW_GUESS_HEIGHT)
        else:
            top, bottom = page.rows(rest, rest.height - 68 - GUESS_HEIGHT, GUESS_HEIGHT)
            retina, rack = page.columns(top, top.height, top.width - top.height - 40)
        guess, dials = page.columns(bottom, 5, 6, gap=20)
        return cls(pad, retina, guess, rack, Rect(dials.x, dials.y - 40, dials.width, dials.height + 56))


class ExerciseScreen(Screen):
    """A screen that runs an exercise's machine."""

    view: MachineView

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        super().__init__(visit)
        self.exercise, self.view = exercise, visit.view_of(exercise.machine, exercise.dials)

    def update(self, seconds: float) -> None:
        self.exercise.advance(seconds)
        self.view.update(seconds, self.exercise.shown)

    def name_of(self, page: KioskPage, name: int) -> str:
        """What category 0 or 1 is called in the page's language."""
        thing = self.exercise.categories[name]
        if thing in DOODLES:
            return page.say("teach.second" if name else "teach.first")
        return self.visit.exhibit.card_name(thing.label, page.language) if thing.own else thing.label

    @property
    def guessed(self) -> int:
        """The answer that the screen speaks of: a name, or `NO_ANSWER`."""
        return self.answer

    @property
    def answer(self) -> int:
        """The answer on the machine's lamps at this instant."""
        response = self.view.snapshot.response
        return NO_ANSWER if response is None else self.view.machine.labels.index(response)

    def shown_guess(self, page: KioskPage) -> str | None:
        """The name of the machine's answer, or None if it has none."""
        return None if self.guessed == NO_ANSWER else self.name_of(page, self.guessed)

    def compose_machine(self, page: KioskPage, places: BenchPlaces) -> None:
        """Add the retina, the guess and the knobs."""
        instruments = self.visit.context.instruments
        instruments.monitor(page, places.retina, self.view, page.say("parts.retina"))
        self.compose_guess(page, places.guess)
        instruments.rack(page, places.rack, self.view, page.say("parts.rack"))
        instruments.dials(page, places.dials, self.view)

    def compose_guess(self, page: KioskPage, rect: Rect) -> None:
        """Add the needle between the visitor's two drawings, of which the machine's answer is lit.

        A guess that the turning knobs have undone is crossed. The needle's minus is on the left in every language.
        """
        exercise, inner = self.exercise, rect.inflate(-20, -20)
        page.well(rect, page.say("parts.guess"))
        if inner.width > 2 * inner.height:
            side = min(inner.height, round(inner.width * 0.27))
            width = min(inner.width - 2 * side - 24, round(inner.height * 1.5))
            meter = Rect(0, 0, width, min(inner.height, round(width / 1.4))).move_to(center=inner.center)
            row = Rect(0, 0, width + 2 * side + 24, side).move_to(center=inner.center)
        else:
            side = min(inner.width // 2 - 6, round(inner.height * 0.48))
            height = min(inner.height - side - 10, round(inner.width / 1.5))
            meter = Rect(0, 0, round(height * 1.5), height).move_to(midtop=inner.midtop)
            row = Rect(0, 0, min(inner.width, 3 * side), side).move_to(midbottom=inner.midbottom)
        self.visit.context.instruments.meter(page, meter, float(self.view.snapshot.sums_volts[0]))
        for name, left in enumerate((row.x, row.right - side)):
            face = Rect(left, row.y, side, side)
            page.piece(face, paint_card, exercise.first_card(name) or exercise.example(name), exercise.lens != "zoomed")
            if name == self.answer:
                page.piece(face, paint_frame)
            else:
                page.veil(face)
            if name == self.guessed != self.answer:
                page.piece(face.scale_by(0.4).move_to(bottomright=face.bottomright), paint_mark, False)


class DrawingScreen(ExerciseScreen):
    """The machine looks while the visitor draws. Once the card is named, the next touch of the pad starts a new one.

    A card that is not drawn, whether it is ready-made or comes from a camera, is given to `offer`.
    """

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        super().__init__(visit, exercise)
        self.pad = Rect(0, 0, 0, 0)
        """Where the pad was last shown."""
        self._lookout = visit.context.camera and Lookout(visit.context.camera)
        self._held: Stimulus | None = None
        self.named = False
        self.clear()

    def clear(self) -> None:
        """Empty the pad. The curator's pictures are not for drawing, so one of those is put on it."""
        if self._lookout and not self.named:
            self._lookout.dismiss()
        self._empty()
        if self.exercise.categories[self.wanted].own:
            self.deal()

    def _empty(self) -> None:
        self._ink, self._ready_made = Ink(), False
        self._dealt = False
        self.stimulus: Stimulus | None = None
        self.outcome: GuessOutcome | None = None
        self.guess = NO_ANSWER
        """What the machine said before it was told."""
        self.named = self.asks_for_drawing = False
        self.named_seconds = self._still_seconds = self._unseen_seconds = 0.0
        self.exercise.show(None)

    @property
    def wanted(self) -> int:
        """The category of the next ready-made card."""
        return self.exercise.wanted

    @property
    def blank(self) -> bool:
        """Whether the pad holds nothing larger than a dot."""
        return self.stimulus is None or (isinstance(self.stimulus, Drawing) and self.stimulus.size < _LEAST_SIZE)

    @property
    def from_camera(self) -> bool:
        """Whether the card on the pad was held up to the camera."""
        return self.stimulus is not None and self.stimulus is self._held

    @property
    def finished(self) -> bool:
        """Whether the hand has been still for long enough that it is time to ask what the card is."""
        return not self.blank and (self._ready_made or self._still_seconds >= _PAUSE_SECONDS)

    @property
    def guessed(self) -> int:
        """A named card keeps the guess that the heading judges, although the turning knobs soon give another."""
        return self.guess if self.named else super().guessed

    def press(self, finger: Finger, point: Point) -> None:
        if self.pad.collidepoint(point):
            if self.named or self._ready_made:
                self._empty()
            self._ink.begin(finger, self._on_pad(point))
            self._take_ink()

    def drag(self, finger: Finger, point: Point) -> None:
        if self.pad:
            self._ink.extend(finger, self._on_pad(point))
            self._take_ink()

    def lift(self, finger: Finger) -> None:
        self._ink.end(finger)

    def update(self, seconds: float) -> None:
        if self._lookout:
            self._follow(self._lookout, seconds)
        self._still_seconds += seconds
        if self.named:
            self.named_seconds += seconds
        if self.stimulus is not self.exercise.shown and not self.blank:
            self._unseen_seconds += seconds
            if self._unseen_seconds >= HOLD_SECONDS:
                self._look()
        super().update(seconds)

    def offer(self, stimulus: Stimulus) -> None:
        """Put a finished card on the pad, in place of whatever is there."""
        self._empty()
        self.stimulus, self._ready_made = stimulus, True
        self._look()

    def deal(self) -> None:
        """Put a ready-made card on the pad."""
        self.offer(self.exercise.ready_made(self.wanted))
        self._dealt = True
        if self._lookout and self._lookout.steady:
            self._lookout.dismiss()

    def tell(self, name: int | None) -> None:
        """Name the card; None for neither of the two things."""
        self.asks_for_drawing = self.blank
        if not self.blank:
            self._look()
            self._ink, self.named = Ink(), True
            if self._lookout:
                self._lookout.dismiss()
            self.guess = self.exercise.guess()
            self.outcome = None if name is None else self.exercise.tell(name)

    def name_buttons(self, page: KioskPage, lit: int | None) -> list[Button]:
        """The two "It is" buttons, with that of category `lit` lit. A doodle has no name, so its button shows it."""
        buttons = []
        for name, category in enumerate(self.exercise.categories):
            text = page.say("teach.it_is", thing=self.name_of(page, name))
            page.label(f"name.{name}", text)
            picture = self.exercise.example(name) or (self.stimulus if name == lit else "dots")
            if category in DOODLES:
                text = page.say(
                    ("teach.first_key", "teach.second_key")[name] if picture == "dots" else "teach.it_is_this"
                )
            action = None if self.named else partial(self.tell, name)
            buttons.append(Button(f"name.{name}", text, action, picture, name == lit and not self.named))
        return buttons

    def card_button(self, page: KioskPage) -> Button:
        """Deals a ready-made card to an empty pad, and empties a full one."""
        if self.stimulus is None:
            page.default = "ready_made"
            return Button("ready_made", page.say("teach.ready_made"), self.deal, "card")
        if self._ready_made and self.exercise.categories[self.wanted].own:
            return Button("ready_made", page.say("teach.another"), None if self.named else self.deal, "card")
        return Button("rub_out", page.say("teach.rub_out"), None if self.named else self.clear, "rubber")

    def compose_bench(self, page: KioskPage, ghost: Stimulus | None) -> None:
        """Add the pad and the machine. An empty pad shows `ghost` faintly, as a hint."""
        places = BenchPlaces.on(page)
        self.pad = pad = square(places.pad)
        self.compose_machine(page, places)
        page.well(pad, page.say("parts.your_card"))
        if self._dealt and not self.named:
            page.narrate(page.say("speech.card", thing=self.name_of(page, self.wanted)))
        if self.stimulus:
            page.piece(pad, paint_pad, self.stimulus)
            return
        page.piece(pad, paint_pad, ghost, strength=_STARK_GHOST if page.access.high_contrast else _GHOST)
        if self._lookout and self._lookout.camera.connected:
            page.text(
                Rect(pad.x + 20, pad.y + 16, pad.width - 40, 100),
                page.say("teach.camera"),
                36,
                AMBER,
                bold=True,
                spoken=True,
            )
        if not page.by_keys:
            page.piece(pad, paint_frame)
            page.piece(Rect(pad.centerx - 50, pad.centery - 50, 110, 110), paint_icon, "touch", AMBER)
            hint = Rect(pad.x + 20, pad.bottom - 86, pad.width - 40, 66)
            page.text(hint, page.say("teach.draw_here"), 40, AMBER, bold=True)

    def _follow(self, lookout: Lookout, seconds: float) -> None:
        """Put what is held up on the pad, but never over a drawing. A dealt card gives way to a steady one."""
        lookout.update(seconds)
        if self.named:
            free = lookout.card is not None and self.named_seconds >= _JUDGED_SECONDS
        else:
            free = self.stimulus is None or self.from_camera or (self._dealt and lookout.steady)
        if free and lookout.card is not self.stimulus:
            self._held = lookout.card
            if lookout.card:
                self.offer(lookout.card)
            else:
                self.clear()

    def _on_pad(self, point: Point) -> Point:
        return (point[0] - self.pad.x) / self.pad.width, (point[1] - self.pad.y) / self.pad.height

    def _take_ink(self) -> None:
        if self._ink.drawing and self._ink.drawing is not self.stimulus:
            self.stimulus, self._still_seconds, self.asks_for_drawing = self._ink.drawing, 0, False

    def _look(self) -> None:
        if self.stimulus is not self.exercise.shown:
            self._unseen_seconds = 0
            self.exercise.show(self.stimulus)
