"""Teach it: the cards, the practice, the verdict, and the test.

All four screens have the same five places for buttons, and a button that recurs keeps its place.
"""

from pygame import Rect

from markone.core.response import NO_ANSWER
from markone.kiosk.activities.categories import DOODLES, Category
from markone.kiosk.activities.exercise import CAMERA_CARDS, CARDS, PRACTICE_CARDS, Exercise
from markone.kiosk.screens.drawing import BenchPlaces, DrawingScreen, ExerciseScreen
from markone.kiosk.screens.hands_on import hands_on
from markone.kiosk.screens.inside import Inside
from markone.kiosk.screens.waiting import finish_button
from markone.kiosk.view.cards import paint_card, paint_pad
from markone.kiosk.view.layout import square
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import paint_mark
from markone.ui.input import Finger
from markone.ui.page import Button
from markone.ui.palette import AMBER, GREEN, IVORY, SOFT, Colour
from markone.ui.shapes import Point

_TURNING_SECONDS = 3.0
_STILL_SECONDS = 2.4
_SLOTS_WIDTH = 472


def begin_lesson(visit: Visit, categories: tuple[Category, Category]) -> None:
    """Open the card, with a new machine in place of any that the visitor had."""
    visit.exercise = visit.lesson = None
    visit.go(Collect(visit, Exercise(visit.exhibit.spec, categories, visit.exhibit.seed, visit.context.rng)))


def lesson_screen(visit: Visit, exercise: Exercise) -> Screen:
    """The screen that goes on from where this exercise stands."""
    if exercise.phase == "taught":
        return Verdict(visit, exercise)
    return Practice(visit, exercise) if exercise.complete else Collect(visit, exercise)


class Collect(DrawingScreen):
    """The visitor draws and names six cards. A lesson that begins at the camera has ten; four can be skipped."""

    name = "teach"

    def press(self, finger: Finger, point: Point) -> None:
        if not self.exercise.complete:
            super().press(finger, point)

    def tell(self, name: int | None) -> None:
        if self.from_camera and not self.exercise.cards:
            self.exercise.by_camera, self.exercise.total_cards = True, CAMERA_CARDS
        super().tell(name)
        if self.named:
            self.visit.lesson = self.exercise

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.stimulus:
            self.visit.count("began_teaching")
        pause_seconds = _STILL_SECONDS if self.outcome == "right" else _TURNING_SECONDS
        if self.named_seconds >= pause_seconds:
            if self.exercise.complete:
                self._practise()
            else:
                self.clear()

    def compose(self, page: KioskPage) -> None:
        page.room()
        headline, subline, colour = self._heading(page)
        beside_slots = None if page.portrait else page.regions.headline.width - _SLOTS_WIDTH - 22
        page.heading(headline, subline, width=beside_slots, colour=colour)
        self._compose_slots(page)
        self.compose_bench(page, self.exercise.example(self.wanted))
        choose = Button("choose", page.say("teach.other_things"), self.visit.context.choose_things, "shapes")
        names = self.name_buttons(page, None if self.blank else self.wanted)
        enough = None
        if len(self.exercise.cards) >= CARDS and not self.exercise.complete:
            enough = Button("enough", page.say("practice.skip"), self._practise, "next")
        page.actions([self.card_button(page), *names, enough, choose])

    def _practise(self) -> None:
        self.exercise.total_cards = len(self.exercise.cards)
        self.visit.go(Practice(self.visit, self.exercise))

    def _compose_slots(self, page: KioskPage) -> None:
        """The latest cards: beside the heading, or on a tall screen between the common buttons."""
        cards, total = self.exercise.cards, self.exercise.total_cards
        first = min(max(0, len(cards) + 1 - CARDS), total - CARDS)
        if page.portrait:
            row = Rect(444, page.regions.bar.y + 28, 392, 58)
        else:
            row = Rect(0, 0, _SLOTS_WIDTH, 72).move_to(right=page.regions.headline.right, top=page.stage.y - 136)
        row = page.mirrored(row)
        for number, slot in enumerate(page.grid(row, CARDS, CARDS, 8), first):
            page.piece(slot, paint_card, cards[number].stimulus if number < len(cards) else None)
        count = page.say("teach.count", number=len(cards) + (not self.named), total=total)
        page.text(Rect(row.x, row.bottom + 4, row.width, 50), count, 30, SOFT)

    def _heading(self, page: KioskPage) -> tuple[str, str, Colour]:
        exercise, wanted, guess = self.exercise, self.wanted, self.shown_guess(page)
        category, thing = exercise.categories[wanted], self.name_of(page, wanted)
        if self.outcome:
            why = page.say(f"teach.{self.outcome}_why", thing=guess)
            return page.say(f"teach.{self.outcome}"), why, GREEN if self.outcome == "right" else AMBER
        if self.asks_for_drawing:
            headline, subline = "teach.blank", "teach.blank_why"
        elif self.finished:
            headline = "teach.picture" if category.own else "teach.tell"
            subline, thing = "teach.guess" if guess else "teach.no_guess", guess or ""
        elif category.own:
            headline, subline = "teach.picture", "test.says_why"
        elif page.by_keys:
            headline, subline = "teach.deal_keys", "teach.draw_why"
        elif exercise.first_card(wanted):
            headline, subline = "teach.copy" if category in DOODLES else "teach.draw_again", "teach.draw_again_why"
        elif category in DOODLES:
            headline, subline = "teach.invent_other" if exercise.cards else "teach.invent", "teach.invent_why"
        else:
            headline, subline = "teach.draw", "teach.draw_why"
        return page.say(headline, thing=thing), page.say(subline, thing=thing), IVORY


class Practice(ExerciseScreen):
    """The machine goes over the cards by itself."""

    name = "practice"
    pauses_idle_timer = True

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        super().__init__(visit, exercise)
        if exercise.phase == "collecting":
            exercise.practise()

    @property
    def guessed(self) -> int:
        """A marked card keeps the guess that the mark judges."""
        judged = self.exercise.judged
        return judged[0] if judged and self.exercise.practised <= PRACTICE_CARDS else super().guessed

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self._end_if_taught()

    def compose(self, page: KioskPage) -> None:
        exercise, places = self.exercise, BenchPlaces.on(page)
        pad = square(places.pad)
        page.room()
        page.heading(page.say(f"practice.{exercise.lens}"), page.say(f"practice.{exercise.lens}_why"))
        page.well(pad, page.say("practice.count", number=exercise.practised))
        page.piece(pad, paint_pad, exercise.shown, exercise.pose)
        if exercise.judged and exercise.practised <= PRACTICE_CARDS:
            page.piece(Rect(pad.right - 116, pad.bottom - 116, 100, 100), paint_mark, exercise.judged[1] == "right")
        self.compose_machine(page, places)
        page.default = "skip"
        page.actions([None, Button("skip", page.say("practice.skip"), self._skip, "next"), None, None, None])

    def _skip(self) -> None:
        self.exercise.skip_practice()
        self._end_if_taught()

    def _end_if_taught(self) -> None:
        if self.exercise.phase == "taught":
            self.visit.count("taught")
            self.visit.exercise = self.exercise
            self.visit.go(Verdict(self.visit, self.exercise))


class Verdict(ExerciseScreen):
    """The cards, marked, and what the machine has learned from them."""

    name = "verdict"

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        super().__init__(visit, exercise)
        exercise.show(None)
        self._marks, self.verdict = exercise.marks(), exercise.verdict()

    def compose(self, page: KioskPage) -> None:
        visit, exercise, instruments = self.visit, self.exercise, self.visit.context.instruments
        page.room()
        colour = GREEN if all(self._marks) and self.verdict != "one_name" else AMBER
        page.heading(page.say(f"verdict.{self.verdict}"), page.say(f"verdict.{self.verdict}_why"), colour=colour)
        cards, knobs = page.split(page.body, 1, 1)
        page.caption(cards, page.say("verdict.score", right=sum(self._marks), total=len(self._marks)), spoken=True)
        marked = sorted(zip(exercise.cards, self._marks, strict=True), key=lambda pair: pair[0].name)
        cells = page.grid(cards, len(marked), (len(marked) + 1) // 2)
        for (card, right), cell in zip(marked, cells, strict=True):
            face, side = square(cell), min(68, min(cell.size) // 3)
            page.piece(face, paint_card, card.stimulus, exercise.lens != "zoomed")
            page.piece(Rect(face.right - side - 4, face.bottom - side - 4, side, side), paint_mark, right)
        rack, dials = page.rows(knobs, 2, 1, gap=12)
        instruments.rack(page, rack, self.view, page.say("parts.rack"))
        instruments.dials(page, Rect(dials.topleft, (dials.width, dials.height + 20)), self.view)
        page.actions(
            [
                Button("test", page.say("verdict.test"), lambda: visit.go(TryOut(visit, exercise)), "pencil", True),
                None,
                Button("inside", page.say("menu.inside"), lambda: visit.go(Inside(visit)), "lens"),
                _hands_button(page, visit, False),
                finish_button(page, visit, lit=False),
            ]
        )


class TryOut(DrawingScreen):
    """The visitor tests the machine on a new card. A wrong answer is corrected, like any other."""

    name = "test"

    def __init__(self, visit: Visit, exercise: Exercise) -> None:
        self._next = int(exercise.rng.randint(2))
        super().__init__(visit, exercise)

    @property
    def wanted(self) -> int:
        return self._next

    def compose(self, page: KioskPage) -> None:
        page.room()
        self._compose_heading(page)
        self.compose_bench(page, None)
        corrected = self.outcome in ("wrong", "unsure")
        card = Button("again", page.say("test.again"), self._again, "again", corrected)
        if not self.named:
            page.default = f"name.{self._next}"
            card = self.card_button(page)
        neither = Button("other", page.say("test.something_else"), lambda: self.tell(None), "dots")
        onward = self.named and not corrected
        page.actions(
            [
                card,
                *self.name_buttons(page, None),
                _hands_button(page, self.visit, onward and not page.by_keys) if self.named else neither,
                finish_button(page, self.visit, lit=onward and page.by_keys),
            ]
        )

    def _compose_heading(self, page: KioskPage) -> None:
        guess = self.shown_guess(page)
        if self.named:
            result = self.outcome or ("other_unsure" if self.guess == NO_ANSWER else "other")
            why = page.say(f"test.{result}_why", thing=self.name_of(page, int(self.guess == 0)))
            page.heading(page.say(f"test.{result}"), why, colour=GREEN if result == "right" else AMBER)
        elif self.asks_for_drawing:
            page.heading(page.say("teach.blank"), page.say("teach.blank_why"))
        elif self.finished:
            page.heading(page.say("test.says" if guess else "test.no_guess", thing=guess), page.say("test.says_why"))
        elif page.by_keys:
            page.heading(page.say("test.deal_keys"), page.say("teach.draw_why"))
        else:
            first, second = (self.name_of(page, name) for name in (0, 1))
            key = "test.draw_own" if self.exercise.categories == DOODLES else "test.draw"
            page.heading(page.say(key, first=first, second=second), page.say("test.draw_why"))

    def _again(self) -> None:
        self._next = 1 - self._next
        self.clear()


def _hands_button(page: KioskPage, visit: Visit, lit: bool) -> Button:
    return Button("hands", page.say("menu.hands"), lambda: visit.go(hands_on(visit)), "knob", lit)
