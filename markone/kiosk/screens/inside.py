"""Look inside: one card, followed from light to wires to knobs to answer, and then what was learned."""

import math
from functools import partial

from pygame import Rect

from markone.core.projection import project
from markone.kiosk.activities.exercise import pretaught_exercise
from markone.kiosk.screens import parts
from markone.kiosk.screens.drawing import ExerciseScreen
from markone.kiosk.screens.parts import lit_wires
from markone.kiosk.screens.waiting import finish_button
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.instruments import paint_frame, paint_veil
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Visit
from markone.ui.page import Button
from markone.ui.viewport import grid

STEPS = ("light", "wires", "knobs", "answer", "learned")
_BAYS = parts.RETINA, parts.WIRES, parts.RACK, parts.ANSWER
_MAP = Rect(660, 256, 600, 600)
_ASSEMBLY = 8
_WIRED = Rect(62, 256, 600, 600)
_ENLARGED = Rect(704, 256, 780, 600)
_DIAL = Rect(1510, 256, 370, 340)


class Inside(ExerciseScreen):
    """Opens the visitor's own machine, or one taught X and O if there is none."""

    name = "inside"

    def __init__(self, visit: Visit) -> None:
        visit.count("looked_inside")
        super().__init__(
            visit, visit.exercise or pretaught_exercise(visit.exhibit.spec, visit.exhibit.seed, visit.context.rng)
        )
        self.step, self._card = 0, -1
        self.next_card()

    def next_card(self) -> None:
        """Show the next of the cards that were taught."""
        self._card = (self._card + 1) % len(self.exercise.cards)
        self.exercise.show(self.exercise.cards[self._card].stimulus)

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
        if step == "learned":
            self._compose_map(page)
        else:
            self._compose_path(page)
        last = self.step == len(STEPS) - 1
        page.actions(
            [
                Button("back", page.say("keys.back"), partial(self._turn, -1) if self.step else None, "back"),
                Button("card", page.say("inside.another"), None if last else self.next_card, "card"),
                finish_button(page, self.visit)
                if last
                else Button("next", page.say("keys.next"), partial(self._turn, 1), "next", True),
            ]
        )

    def _compose_path(self, page: KioskPage) -> None:
        visit, exercise = self.visit, self.exercise
        page.well(parts.CARD, page.say("parts.card"))
        page.piece(
            Rect(parts.CARD.centerx - 112, parts.CARD.y + 6, 224, 224),
            paint_card,
            exercise.shown,
            exercise.lens != "zoomed",
        )
        guess = self.shown_guess(page) if STEPS[self.step] == "answer" else None
        parts.compose_card_path(page, visit.context.instruments, self.view, guess, dials=False)
        for name, left in ((0, parts.METER.x), (1, parts.METER.centerx + 5)):
            sign = Rect(left + 20, parts.METER.bottom + 6, 36, 52)
            page.text(sign, "+" if name else "\u2212", 36, bold=True)
            page.piece(Rect(sign.topright, (52, 52)), paint_card, exercise.example(name), exercise.lens != "zoomed")
        for bay in _BAYS[self.step + 1 : -1]:
            page.piece(bay, paint_veil)
        page.piece(_BAYS[self.step].inflate(18, 18), paint_frame)
        page.target("rack", parts.RACK, partial(self._enlarge, page))

    def _compose_map(self, page: KioskPage) -> None:
        machine = self.exercise.machine
        values = project(machine.cabinet, machine.values)[0]
        self.visit.context.instruments.learned(page, _MAP, values, page.say("parts.learned"))
        for name, left in ((0, 150), (1, 1410)):
            page.piece(
                Rect(left + 20, 300, 320, 320), paint_card, self.exercise.example(name), self.exercise.lens != "zoomed"
            )
            key = "inside.plus" if name else "inside.minus"
            page.text(Rect(left - 60, 640, 480, 170), page.say(key, thing=self.name_of(page, name)), 38, bold=True)

    def _turn(self, by: int) -> None:
        self.step += by

    def _enlarge(self, page: KioskPage) -> None:
        """At the knob nearest the finger; by keys, at the first that fires."""
        unit = int(self.view.snapshot.active.argmax())
        if point := self.visit.pressed_at:
            rack = self.visit.context.instruments.rack_at(page, parts.RACK, self.view)
            unit = min(rack.units, key=lambda unit: math.dist(rack.cell(unit).center, point))
        self.visit.go(Knobs(self, unit))


class Knobs(ExerciseScreen):
    """One assembly of the rack, enlarged, and the cells that one of its A-units watches."""

    name = "knobs"

    def __init__(self, inside: Inside, unit: int) -> None:
        super().__init__(inside.visit, inside.exercise)
        self._inside, self.unit = inside, unit

    def compose(self, page: KioskPage) -> None:
        instruments, view, unit = self.visit.context.instruments, self.view, self.unit
        page.room()
        page.heading(
            page.say("knobs.headline"), page.say("knobs.subline", count=view.machine.spec.association.threshold)
        )
        instruments.monitor(page, _WIRED, view, page.say("knobs.watches", number=unit + 1), unit)
        first = unit - unit % _ASSEMBLY
        units = range(first, first + _ASSEMBLY)
        instruments.rack(
            page, _ENLARGED, view, page.say("knobs.these", first=first + 1, last=first + _ASSEMBLY), units, unit
        )
        for other, cell in zip(units, grid(_ENLARGED, _ASSEMBLY, _ASSEMBLY // 2, 0), strict=True):
            page.target(f"knob.{other - first}", cell, partial(self._select, other))
        page.default = f"knob.{unit - first}"
        page.caption(_DIAL, page.say("parts.knob", number=unit + 1))
        instruments.dial(page, _DIAL, view, unit, 0)
        page.text(Rect(_DIAL.x, _DIAL.bottom + 6, _DIAL.width, 120), lit_wires(page, view, unit), 32)
        page.text(Rect(_DIAL.x, _DIAL.bottom + 130, _DIAL.width, 140), self._vote(page), 34, bold=True)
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
