"""Teach it: six cards, the practice, the verdict, and the test."""

from pygame import Rect

from markone.core.response import NO_ANSWER
from markone.kiosk.activities.exercise import CARDS, Exercise
from markone.kiosk.screens.drawing import PAD, DrawingScreen, ExerciseScreen
from markone.kiosk.screens.inside import Inside
from markone.kiosk.screens.waiting import finish_button
from markone.kiosk.view.cards import paint_card, paint_pad
from markone.kiosk.view.page import SOFT, KioskPage
from markone.kiosk.visit import Visit
from markone.ui.icons import paint_mark
from markone.ui.input import Finger
from markone.ui.page import Button
from markone.ui.palette import AMBER, GREEN, IVORY
from markone.ui.shapes import Point
from markone.ui.viewport import grid

_TURNING_SECONDS = 3.0
_STILL_SECONDS = 2.4
_SLOTS = Rect(1400, 50, 472, 72)
_BESIDE_SLOTS = 1330
_MARKED_CARDS = Rect(62, 256, 978, 616)


class Collect(DrawingScreen):
    """The visitor draws and names the six cards."""

    name = "teach"

    def press(self, finger: Finger, point: Point) -> None:
        if len(self.exercise.cards) < CARDS:
            super().press(finger, point)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.named_seconds >= (_STILL_SECONDS if self.outcome == "right" else _TURNING_SECONDS):
            if len(self.exercise.cards) < CARDS:
                self.clear()
            else:
                self.visit.go(Practice(self.visit, self.exercise))

    def compose(self, page: KioskPage) -> None:
        exercise, wanted = self.exercise, self.exercise.wanted
        page.room()
        self._compose_heading(page)
        for number, slot in enumerate(grid(_SLOTS, CARDS, CARDS, 8)):
            page.piece(slot, paint_card, exercise.cards[number].stimulus if number < len(exercise.cards) else None)
        number = len(exercise.cards) + (not self.named)
        page.text(Rect(_SLOTS.x, 126, _SLOTS.width, 44), page.say("teach.count", number=number, total=CARDS), 30, SOFT)
        self.compose_pad(page, exercise.example(wanted))
        self.compose_machine(page)
        page.actions([self.card_button(page, wanted), *self.name_buttons(page, None if self.blank else wanted)])

    def _compose_heading(self, page: KioskPage) -> None:
        exercise, colour = self.exercise, IVORY
        thing = self.name_of(page, exercise.wanted)
        if self.outcome:
            colour = GREEN if self.outcome == "right" else AMBER
            headline, subline = (
                page.say(f"teach.{self.outcome}"),
                page.say(f"teach.{self.outcome}_why", thing=self.shown_guess(page)),
            )
        elif self.asks_for_drawing:
            headline, subline = page.say("teach.blank"), page.say("teach.blank_why")
        elif self.finished:
            guess = self.shown_guess(page)
            headline = page.say("teach.tell")
            subline = page.say("teach.guess", thing=guess) if guess else page.say("teach.no_guess")
        elif exercise.example(exercise.wanted) is None:
            headline = page.say("teach.invent_other" if exercise.cards else "teach.invent")
            subline = page.say("teach.invent_why", thing=thing)
        else:
            again = any(card.name == exercise.wanted for card in exercise.cards)
            headline = page.say("teach.draw_again" if again else "teach.draw", thing=thing)
            subline = page.say("teach.draw_again_why" if again else "teach.draw_why")
        page.heading(headline, subline, width=_BESIDE_SLOTS, colour=colour)


class Practice(ExerciseScreen):
    """The machine goes over the cards by itself."""

    name = "practice"
    pauses_idle_timer = True

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        super().__init__(visit, exercise)
        exercise.practise()

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.exercise.phase == "taught":
            self.visit.count("taught")
            self.visit.exercise = self.exercise
            self.visit.go(Verdict(self.visit, self.exercise))

    def compose(self, page: KioskPage) -> None:
        exercise = self.exercise
        page.room()
        page.heading(page.say(f"practice.{exercise.lens}"), page.say(f"practice.{exercise.lens}_why"))
        page.well(PAD, page.say("parts.your_card"))
        page.piece(PAD, paint_pad, exercise.shown, exercise.pose)
        self.compose_machine(page)
        page.text(page.in_bar(460, 1000), page.say("practice.count", number=exercise.practised), 44, IVORY, bold=True)


class Verdict(ExerciseScreen):
    """The six cards, marked, and what the machine has learned from them."""

    name = "verdict"

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        super().__init__(visit, exercise)
        self._marks, self.verdict = exercise.marks(), exercise.verdict()

    def compose(self, page: KioskPage) -> None:
        exercise = self.exercise
        page.room()
        colour = GREEN if self.verdict == "learned" else AMBER
        page.heading(page.say(f"verdict.{self.verdict}"), page.say(f"verdict.{self.verdict}_why"), colour=colour)
        page.caption(_MARKED_CARDS, page.say("verdict.score", right=sum(self._marks), total=CARDS))
        marked = sorted(zip(exercise.cards, self._marks, strict=True), key=lambda pair: pair[0].name)
        for (card, right), cell in zip(marked, grid(_MARKED_CARDS, CARDS, CARDS // 2, 8), strict=True):
            face = Rect(cell.centerx - 126, cell.y + 4, 252, 252)
            page.piece(face, paint_card, card.stimulus, exercise.lens != "zoomed")
            page.piece(Rect(face.right - 44, face.bottom - 68, 68, 68), paint_mark, right)
            page.text(Rect(cell.x, face.bottom + 2, cell.width, 46), self.name_of(page, card.name), 34, bold=True)
        self.compose_knobs(page)
        page.actions(
            [
                Button(
                    "test", page.say("verdict.test"), lambda: self.visit.go(TryOut(self.visit, exercise)), "next", True
                )
            ]
        )


class TryOut(DrawingScreen):
    """The visitor tests the machine on a new card. A wrong answer is corrected, like any other."""

    name = "test"

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        super().__init__(visit, exercise)
        self._next = int(exercise.rng.randint(2))

    def compose(self, page: KioskPage) -> None:
        page.room()
        guess = self.shown_guess(page)
        if self.named:
            result = self.outcome or ("other_unsure" if self.guess == NO_ANSWER else "other")
            why = page.say(f"test.{result}_why", thing=self.name_of(page, int(self.guess == 0)))
            page.heading(page.say(f"test.{result}"), why, colour=GREEN if result == "right" else AMBER)
        elif self.asks_for_drawing:
            page.heading(page.say("teach.blank"), page.say("teach.blank_why"))
        elif self.finished:
            page.heading(
                page.say("test.says", thing=guess) if guess else page.say("test.no_guess"), page.say("test.says_why")
            )
        else:
            first, second = (self.name_of(page, name) for name in (0, 1))
            page.heading(page.say("test.draw", first=first, second=second), page.say("test.draw_why"))
        self.compose_pad(page, None)
        self.compose_machine(page)
        page.actions(self._buttons(page))

    def _buttons(self, page: KioskPage) -> list[Button]:
        visit = self.visit
        if self.named:
            corrected = self.outcome in ("wrong", "unsure")
            return [
                Button("again", page.say("test.again"), self._again, "pencil", corrected),
                Button("inside", page.say("menu.inside"), lambda: visit.go(Inside(visit)), "lens"),
                finish_button(page, visit, lit=not corrected),
            ]
        if self.stimulus is None:
            return [self.card_button(page, self._next), finish_button(page, visit, lit=False)]
        page.default = f"name.{self._next}"
        other = Button("other", page.say("test.something_else"), lambda: self.tell(None), "dots")
        return [self.card_button(page, self._next), *self.name_buttons(page, None), other]

    def _again(self) -> None:
        self._next = 1 - self._next
        self.clear()
