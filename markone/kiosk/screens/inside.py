"""Look inside: one card, followed from the lens to light, wires, knobs and answer, and then what was learned."""

import math
from functools import partial

from pygame import Rect

from markone.core.projection import project
from markone.kiosk.screens.drawing import ExerciseScreen
from markone.kiosk.screens.meet import Meet
from markone.kiosk.screens.parts import lit_wires
from markone.kiosk.screens.waiting import finish_button
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.installation.scene import Shot, compose_installation
from markone.kiosk.view.instruments import answer_window
from markone.kiosk.view.layout import square
from markone.kiosk.view.page import KioskPage
from markone.kiosk.view.painters import paint_frame
from markone.kiosk.visit import Visit
from markone.ui.page import Button
from markone.ui.viewport import grid

STEPS = ("camera", "light", "wires", "knobs", "answer", "learned")
_ASSEMBLY = 8


class Inside(ExerciseScreen):
    """Opens the visitor's own machine, or one taught X and O if there is none."""

    name = "inside"

    def __init__(self, visit: Visit) -> None:
        visit.count("looked_inside")
        super().__init__(visit, visit.taught_exercise())
        self.step, self._card = 0, -1
        self.next_card()
        self.update(0)

    def next_card(self) -> None:
        """Show the next of the cards that were taught."""
        self._card = (self._card + 1) % len(self.exercise.cards)
        self.exercise.show(self.exercise.cards[self._card].stimulus)

    def update(self, seconds: float) -> None:
        self.exercise.advance(seconds)
        self.exercise.machine.settle()
        self.view.update(seconds, self.exercise.shown)

    def compose(self, page: KioskPage) -> None:
        page.room()
        step, snapshot = STEPS[self.step], self.view.snapshot
        counts = {
            "light": snapshot.lit.sum(),
            "wires": self.exercise.machine.spec.wires,
            "knobs": snapshot.active.sum(),
        }
        headline = f"{self.step + 1}/{len(STEPS)}   " + page.say(f"inside.{step}")
        page.heading(headline, page.say(f"inside.{step}_why", count=counts.get(step)))
        {"camera": self._compose_camera, "learned": self._compose_map}.get(step, self._compose_path)(page)
        last = self.step == len(STEPS) - 1
        page.actions(
            [
                Button("back", page.say("keys.back"), partial(self._turn, -1), "back")
                if self.step
                else Button("whole", page.say("meet.whole"), self._meet, "lens"),
                Button("card", page.say("inside.another"), None if last else self.next_card, "card"),
                finish_button(page, self.visit)
                if last
                else Button("next", page.say("keys.next"), partial(self._turn, 1), "next", True),
            ]
        )

    @property
    def _true_size(self) -> bool:
        return self.exercise.lens != "zoomed"

    def _compose_camera(self, page: KioskPage) -> None:
        body = page.body
        side = body.height * 0.45 if page.portrait else body.height
        picture, retina = page.split(body, (body.height - 68 if page.portrait else body.width - 40) - side, side)
        page.well(picture, page.say("parts.camera"))
        compose_installation(page, Shot.of(page, "camera", picture), self.view, self._true_size)
        self.visit.context.instruments.monitor(page, square(retina), self.view, page.say("parts.retina"))

    def _compose_path(self, page: KioskPage) -> None:
        instruments, view, step = self.visit.context.instruments, self.view, self.step - 1
        if page.portrait:
            sight, middle, result = page.rows(page.body, 3, 4.6, 2.5)
            wires, rack = page.columns(middle, 1, 2.4)
        else:
            sight, wires, rack, result = page.columns(page.body, 300, 330, 776, 270)
        card, retina = page.split_across(sight, 1, 1 if page.portrait else 1.27)
        vote, answer = page.split_across(result, 1, 1)
        page.well(card, page.say("parts.card"))
        page.piece(square(card.inflate(-12, -12)), paint_card, view.card, self._true_size)
        instruments.monitor(page, retina, view, page.say("parts.retina"))
        instruments.plugboard(page, wires, view, page.say("parts.wires"))
        instruments.rack(page, rack, view, page.say("parts.rack"))
        guess = self.shown_guess(page) if STEPS[self.step] == "answer" else None
        self._compose_vote(page, vote, float(view.snapshot.sums_volts[0]) if guess else 0)
        if guess and self.exercise.categories[self.guessed].example is None:
            page.well(answer, page.say("parts.answer"))
            drawing = self.exercise.example(self.guessed)
            page.piece(square(answer.inflate(-12, -12)), paint_card, drawing, self._true_size)
        else:
            answer_window(page, answer, guess, page.say("parts.answer"))
        page.narrate(page.say("parts.answer") if guess else "", guess or "")
        stages = retina, wires, rack, answer
        for stage in stages[step + 1 : -1]:
            page.veil(stage)
        page.piece(stages[step].inflate(18, 18), paint_frame)
        page.target("rack", rack, partial(self._enlarge, page, rack))
        page.label("rack", page.say("parts.rack"))

    def _compose_vote(self, page: KioskPage, rect: Rect, volts: float) -> None:
        """The needle, over the two things that it swings between. Minus is on the left in every language."""
        meter = Rect(0, 0, 3, 2).fit(Rect(rect.topleft, (rect.width, rect.height - 58))).move_to(top=rect.top)
        page.caption(rect, page.say("parts.sum"))
        self.visit.context.instruments.meter(page, meter, volts)
        for name, left in enumerate((meter.centerx - 112, meter.centerx + 16)):
            sign = Rect(left, meter.bottom + 6, 40, 52)
            page.text(sign, "+" if name else "\u2212", 36, bold=True)
            page.piece(Rect(sign.topright, (52, 52)), paint_card, self.exercise.example(name), self._true_size)

    def _compose_map(self, page: KioskPage) -> None:
        machine = self.exercise.machine
        if page.portrait:
            place, below = page.rows(page.body, 3, 2, gap=30)
            sides = page.columns(below, 1, 1)
        else:
            first, place, second = page.columns(page.body, 1, 1.1, 1)
            sides = [first, second]
        values = project(machine.cabinet, machine.values)[0]
        self.visit.context.instruments.learned(page, square(place), values, page.say("parts.learned"))
        for name, side in enumerate(sides):
            card, words = page.rows(side, 3, 2, gap=10)
            page.piece(square(card), paint_card, self.exercise.example(name), self._true_size)
            text = page.say("inside.plus" if name else "inside.minus", thing=self.name_of(page, name))
            page.text(words, text, 38, bold=True, spoken=True)

    def _turn(self, by: int) -> None:
        self.step += by

    def _meet(self) -> None:
        self.visit.go(Meet(self.visit, None, "inside", lambda: self.visit.go(Inside(self.visit))))

    def _enlarge(self, page: KioskPage, rect: Rect) -> None:
        """At the knob nearest the finger; by keys, at the first that fires."""
        unit = int(self.view.snapshot.active.argmax())
        if point := self.visit.pressed_at:
            rack = self.visit.context.instruments.rack_at(page, rect, self.view)
            unit = min(rack.units, key=lambda unit: math.dist(rack.cell(unit).center, point))
        self.visit.go(Knobs(self, unit))


class Knobs(ExerciseScreen):
    """One assembly of the rack, enlarged, and the cells that one of its A-units watches."""

    name = "knobs"

    def __init__(self, inside: Inside, unit: int) -> None:
        super().__init__(inside.visit, inside.exercise)
        self._inside, self.unit = inside, unit

    def update(self, seconds: float) -> None:
        self._inside.update(seconds)

    def compose(self, page: KioskPage) -> None:
        instruments, view, unit = self.visit.context.instruments, self.view, self.unit
        page.room()
        page.heading(
            page.say("knobs.headline"), page.say("knobs.subline", count=view.machine.spec.association.threshold)
        )
        if page.portrait:
            height = max(round((page.body.height - 68) * 4 / 9), 2 * page.key_height(0))
            top, enlarged = page.rows(page.body, page.body.height - 68 - height, height)
            wired, beside = page.columns(top, 3, 2)
        else:
            wired, enlarged, beside = page.columns(page.body, 600, 780, 350)
        dial, lit, vote = page.rows(beside, 330, 120, 140, gap=6)
        instruments.monitor(page, wired, view, page.say("knobs.watches", number=unit + 1), unit)
        first = unit - unit % _ASSEMBLY
        units = range(first, first + _ASSEMBLY)
        instruments.rack(
            page, enlarged, view, page.say("knobs.these", first=first + 1, last=first + _ASSEMBLY), units, unit
        )
        for other, cell in zip(units, grid(enlarged, _ASSEMBLY, _ASSEMBLY // 2, 0), strict=True):
            page.target(f"knob.{other - first}", cell, partial(self._select, other))
            page.label(f"knob.{other - first}", page.say("parts.knob", number=other + 1))
        page.default = f"knob.{unit - first}"
        page.caption(dial, page.say("parts.knob", number=unit + 1))
        instruments.dial(page, dial, view, unit, 0)
        page.text(lit, lit_wires(page, view, unit), 32)
        page.text(vote, self._vote(page), 34, bold=True, spoken=True)
        more = partial(self._select, (unit + _ASSEMBLY) % len(view.snapshot.active))
        page.actions(
            [
                Button("back", page.say("keys.back"), partial(self.visit.go, self._inside), "back"),
                Button("card", page.say("inside.another"), self._inside.next_card, "card"),
                Button("more", page.say("knobs.more"), more, "next"),
            ]
        )

    def _vote(self, page: KioskPage) -> str:
        snapshot = self.view.snapshot
        if not snapshot.active[self.unit]:
            return page.say("knobs.silent")
        if not (volts := snapshot.values_volts[self.unit]):
            return page.say("knobs.neutral")
        return page.say("knobs.votes", thing=self.name_of(page, int(volts > 0)))

    def _select(self, unit: int) -> None:
        self.unit = unit
