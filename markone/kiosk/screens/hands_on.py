"""Hands on: turn a knob, be the motor, swipe units out, and cover the eye.

Each has a place to touch, and two buttons that do the same for a visitor who uses keys.
"""

import math
from collections.abc import Iterable
from functools import partial
from typing import ClassVar

import numpy as np
from pygame import Rect, Surface, Vector2

from markone.kiosk.activities.exercise import Exercise
from markone.kiosk.activities.tinkering import Tinkering
from markone.kiosk.screens.drawing import GUESS_HEIGHT, ExerciseScreen
from markone.kiosk.screens.waiting import finish_button
from markone.kiosk.view.cards import paint_pad
from markone.kiosk.view.layout import square
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.cache import sprite_cache
from markone.ui.icons import Icon, paint_icon, paint_mark
from markone.ui.input import Finger
from markone.ui.page import Button
from markone.ui.palette import AMBER, BLACK, GREEN, INK, IVORY, PAPER, RED_INK, SLATE, STEEL, Colour, mix, signed
from markone.ui.shapes import Canvas, Point, arc, around, disc, line, polygon, stamp
from markone.ui.sprites import STOP_DEGREES, dial_volts, lamp

_BUTTON_WIDTH, _BUTTON_HEIGHT = 250, 160
_CRANK_DEGREES = 300
"""Of the crank, for one step of the knobs."""
_TRACK, _RIM = 0.44, 0.32
"""Radii, as shares of the crank's place."""
_BRUSH = 44
"""The radius of a fingertip, in design units."""


def hands_on(visit: Visit) -> Screen:
    """The first of the four, on the visitor's own machine, or on one taught X and O if there is none."""
    visit.count("hands_on")
    return TurnKnob(visit, visit.taught_exercise(), 0)


class HandsOn(ExerciseScreen):
    """The card and the needle, beside the thing to be worked. Every card starts from the machine as it was taught."""

    kind: ClassVar[str]
    icon: ClassVar[Icon]

    def __init__(self, visit: Visit, taught: Exercise, turn: int) -> None:
        self.tinkering, self._taught, self._turn = Tinkering(taught, turn), taught, turn
        self.prepare()
        super().__init__(visit, self.tinkering.exercise)
        self.name = f"hands.{self.kind}"
        self.place = Rect(0, 0, 0, 0)
        """Where the thing to be touched was last shown."""
        self.touched = False
        self._first_guess = self.guessed
        self._fingers: dict[Finger, Vector2] = {}

    def prepare(self) -> None:
        """Choose how the card is held."""

    def stroke(self, start: Vector2, end: Vector2) -> None:
        """A finger that came down on `place` has moved."""
        raise NotImplementedError

    def compose_work(self, page: KioskPage, rect: Rect) -> list[Button]:
        """Add the thing to be worked, set `place`, and return the two buttons."""
        raise NotImplementedError

    @property
    def grip(self) -> Point:
        """Where to show a hand, until the visitor has used theirs."""
        return self.place.center

    @property
    def state(self) -> str:
        """The key of the heading, in the language file's table `hands`."""
        return f"{self.kind}_done" if self.done else self.kind

    @property
    def done(self) -> bool:
        """Whether the visitor has brought about what there is to see."""
        return self.guessed != self._first_guess

    def press(self, finger: Finger, point: Point) -> None:
        if self.place.collidepoint(point):
            self._fingers[finger] = Vector2(point)
            self.drag(finger, point)

    def drag(self, finger: Finger, point: Point) -> None:
        if finger in self._fingers:
            self.stroke(self._fingers[finger], Vector2(point))
            self._fingers[finger], self.touched = Vector2(point), True

    def lift(self, finger: Finger) -> None:
        self._fingers.pop(finger, None)

    def compose(self, page: KioskPage) -> None:
        visit, tinkering, guess = self.visit, self.tinkering, self.shown_guess(page)
        card, needle, work, row = _places(page)
        page.room()
        headline, subline = page.say(f"hands.{self.state}"), page.say(f"hands.{self.state}_why")
        page.heading(headline, subline, colour=GREEN if self.done else IVORY)
        page.narrate(page.say("hands.says", thing=guess) if guess else page.say("test.other_unsure"))
        page.well(card, page.say("parts.card"))
        page.piece(card, paint_pad, tinkering.card.stimulus, tinkering.pose)
        page.piece(Rect(card.right - 76, card.bottom - 76, 68, 68), paint_mark, self.guessed == tinkering.card.name)
        self.compose_guess(page, needle)
        another = Button("card", page.say("hands.another"), partial(self._open, type(self), 1), "card")
        buttons = [*self.compose_work(page, work), another]
        for button, rect in zip(
            buttons, page.grid(row, 3, 3 if page.portrait else row.width // _BUTTON_WIDTH), strict=True
        ):
            page.small_button(button, rect)
        if not (self.touched or page.by_keys):
            page.piece(Rect(0, 0, 110, 110).move_to(center=self.grip), _paint_hand)
        following = ACTIVITIES.index(type(self)) + 1
        tabs = [
            Button(
                kind.kind,
                page.say(f"hands.{kind.kind}_key"),
                None if isinstance(self, kind) else partial(self._open, kind, 0),
                kind.icon,
                self.done and number == following,
            )
            for number, kind in enumerate(ACTIVITIES)
        ]
        page.actions([*tabs, finish_button(page, visit, lit=self.done and following == len(tabs))])

    def _open(self, kind: type["HandsOn"], onward: int) -> None:
        self.visit.go(kind(self.visit, self._taught, self._turn + onward))


class Turning(HandsOn):
    """Something round that follows the finger, beside the rack."""

    @property
    def grip(self) -> Point:
        return around(self.place.center, self.place.width * 0.2, 12)

    def turn(self, degrees: float) -> None:
        """Turn it clockwise by so much."""
        raise NotImplementedError

    def stroke(self, start: Vector2, end: Vector2) -> None:
        before, after = start - self.place.center, end - self.place.center
        if min(before.length(), after.length()) > self.place.width / 12:  # At the hub a tremor is a half turn.
            self.turn((before.angle_to(after) + 180) % 360 - 180)

    def compose_rack(self, page: KioskPage, rect: Rect, caption: str, unit: int | None = None) -> None:
        """Add the rack, with `unit` framed, and set `place` beside it."""
        side = min(rect.height, round(rect.width * 0.54))
        wheel, rack = page.columns(rect, side, rect.width - side - 40)
        self.place = square(wheel).move_to(center=wheel.center)
        page.caption(self.place, caption)
        self.visit.context.instruments.rack(page, rack, self.view, page.say("parts.rack"), selected=unit)

    def turn_buttons(self, page: KioskPage, degrees: float, way: int) -> list[Button]:
        """Buttons that each turn it by `degrees`. The keys start on that which turns it this `way`."""
        page.default = "right" if way > 0 else "left"
        buttons = [
            Button("left", page.say("hands.left"), partial(self._nudge, -degrees), "again"),
            Button("right", page.say("hands.right"), partial(self._nudge, degrees), "clockwise"),
        ]
        return buttons[::-1] if page.language.right_to_left and page.portrait else buttons

    def _nudge(self, degrees: float) -> None:
        self.touched = True
        self.turn(degrees)


class TurnKnob(Turning):
    """One knob, on a card where it has the casting vote."""

    kind, icon = "knob", "knob"

    def prepare(self) -> None:
        self.unit = self.tinkering.show_close_call()

    def turn(self, degrees: float) -> None:
        machine = self.tinkering.machine
        reach_volts = dial_volts(machine.spec)
        volts = machine.values[self.unit] + degrees / STOP_DEGREES * reach_volts
        machine.set_values(np.clip(volts, -reach_volts, reach_volts), [self.unit])

    def compose_work(self, page: KioskPage, rect: Rect) -> list[Button]:
        self.compose_rack(page, rect, page.say("parts.knob", number=self.unit + 1), self.unit)
        from_volts = float(self.tinkering.from_volts[self.unit])
        self.visit.context.instruments.dial(page, self.place, self.view, self.unit, from_volts)
        return self.turn_buttons(page, STOP_DEGREES * 0.3, -1 if self._first_guess == 1 else 1)


class BeTheMotor(Turning):
    """A crank that turns all the awake knobs, on a card that the machine has wrong."""

    kind, icon = "motor", "bolt"

    def prepare(self) -> None:
        self.tinkering.show_mistake()

    @property
    def done(self) -> bool:
        return self.tinkering.cranked == self.tinkering.way or self._first_guess == self.tinkering.card.name

    @property
    def state(self) -> str:
        if self._first_guess == self.tinkering.card.name:
            return "motor_idle"
        if not self.done and self.guessed == self.tinkering.card.name:
            return "motor_midway"
        return "motor_backwards" if self.tinkering.cranked * self.tinkering.way < -0.1 else super().state

    def turn(self, degrees: float) -> None:
        if not self.done:
            self.tinkering.crank(degrees / _CRANK_DEGREES)
            way = 0 if self.done else int(np.sign(self.tinkering.cranked))
            self.view.turning_by_hand = self.tinkering.machine.active * way

    def compose_work(self, page: KioskPage, rect: Rect) -> list[Button]:
        way = self.tinkering.way
        self.compose_rack(page, rect, page.say("hands.crank"))
        page.fixture(self.place, _paint_track, way)
        page.piece(self.place, _paint_crank, round(self.tinkering.cranked * _CRANK_DEGREES))
        return self.turn_buttons(page, _CRANK_DEGREES / 4, way)


class Brushing(HandsOn):
    """A field of parts, which the finger marks as it passes."""

    def prepare(self) -> None:
        self.centres = np.zeros((0, 2))
        """Of the parts on show, in design units. A very small window shows only the first of them."""
        self.marked = np.zeros(self.count(), bool)
        self._laid_out: object = None

    def count(self) -> int:
        """The number of parts."""
        raise NotImplementedError

    def apply(self) -> None:
        """Make the machine agree with `marked`."""
        raise NotImplementedError

    def stroke(self, start: Vector2, end: Vector2) -> None:
        path, offsets = np.array(end - start), self.centres - np.array(start)
        along = (offsets @ path / max(path @ path, 1)).clip(0, 1)
        self.marked[: len(along)] |= np.hypot(*(offsets - along[:, None] * path).T) < _BRUSH

    def update(self, seconds: float) -> None:
        """A finger may move many times in a frame, and the machine is changed once."""
        if self.marked.any():
            self.apply()
        super().update(seconds)

    def lay_out(self, page: KioskPage, rect: Rect, pixels: Iterable[Point]) -> None:
        """Set `place`, and if it has moved read where each part is."""
        self.place = rect
        if self._laid_out != (layout := (tuple(rect), page.viewport.size)):
            self._laid_out, self.centres = layout, np.array([page.viewport.in_design(pixel) for pixel in pixels])

    def brush_buttons(self, page: KioskPage, more: str, undo: str, icons: tuple[Icon, Icon]) -> list[Button]:
        """A button that marks the next eighth of the parts, and one that starts afresh."""
        page.default = "more"
        restart = partial(self._open, type(self), 0)
        return [
            Button("more", page.say(more), None if self.marked.all() else self._mark_more, icons[0]),
            Button("undo", page.say(undo), restart if self.marked.any() else None, icons[1]),
        ]

    def _mark_more(self) -> None:
        left = np.flatnonzero(~self.marked)
        self.touched = True
        self.marked[left[: math.ceil(len(self.marked) / 8)]] = True


class SwipeOut(Brushing):
    """The rack, from which a finger wipes A-units."""

    kind, icon = "swipe", "pull"

    def count(self) -> int:
        return self.tinkering.dead.size

    def apply(self) -> None:
        self.tinkering.pull(self.marked)

    def compose_work(self, page: KioskPage, rect: Rect) -> list[Button]:
        instruments = self.visit.context.instruments
        instruments.rack(page, rect, self.view, page.say("break.left", count=int((~self.tinkering.dead).sum())))
        rack = instruments.rack_at(page, rect, self.view)
        self.lay_out(page, rect, (rack.cell(unit).center for unit in rack.units))
        return self.brush_buttons(page, "break.pull_key", "break.mend_key", ("pull", "plug"))


class CoverEye(Brushing):
    """The retina, over which a finger lays paper."""

    kind, icon = "cover", "eye"

    def count(self) -> int:
        return self.tinkering.covered.size

    def apply(self) -> None:
        self.tinkering.cover(self.marked.reshape(self.tinkering.covered.shape))

    def compose_work(self, page: KioskPage, rect: Rect) -> list[Button]:
        instruments, covered = self.visit.context.instruments, self.tinkering.covered
        rect = square(rect)
        instruments.monitor(page, rect, self.view, page.say("hands.covered", count=int(covered.sum())))
        monitor = instruments.monitor_at(page, rect, self.view)
        self.lay_out(page, rect, map(monitor.centre, range(covered.size)))
        centres = tuple(map(monitor.centre, np.flatnonzero(covered).tolist()))
        page.draw(monitor.rect, _paint_cover, centres, monitor.pitch)
        return self.brush_buttons(page, "hands.cover_more", "hands.uncover", ("covered_eye", "eye"))


ACTIVITIES: tuple[type[HandsOn], ...] = TurnKnob, BeTheMotor, SwipeOut, CoverEye


def _places(page: KioskPage) -> tuple[Rect, Rect, Rect, Rect]:
    """Those of the card, the needle, the thing to be worked, and its buttons."""
    body = page.body
    if page.portrait:
        side = round(body.height * 0.24)
        top, rest = page.rows(body, side, body.height - side - 68)
        card, needle = page.columns(top, side, top.width - side - 40)
        height = page.key_height(_BUTTON_HEIGHT)
        work, buttons = page.rows(rest, rest.height - height - 24, height, gap=24)
        return card, needle, work, buttons
    width = _BUTTON_WIDTH if body.height >= 3 * page.least_key + 32 else 2 * _BUTTON_WIDTH + 16
    left, work, buttons = page.columns(body, 520, body.width - 600 - width, width)
    card, needle = page.rows(left, left.height - 68 - GUESS_HEIGHT, GUESS_HEIGHT)
    return square(card), needle, work, buttons


def _paint_hand(surface: Surface, rect: Rect) -> None:
    disc(surface, BLACK, rect.center, rect.width / 2 - 1, 0.8)
    paint_icon(surface, rect.inflate(-rect.width // 4, -rect.height // 4), "touch", AMBER)


def _paint_cover(surface: Surface, centres: tuple[Point, ...], pitch: float) -> None:
    paper, half, side = mix(PAPER, SLATE, 0.45), pitch // 2, math.ceil(pitch)
    for x, y in centres:
        surface.fill(paper, (x - half, y - half, side, side))


def _paint_track(surface: Surface, rect: Rect, scale: float, way: int) -> None:
    """The crank's rim, within an arrow that shows the way to turn it."""
    centre, track, width, end = rect.center, rect.width * _TRACK, rect.width * 0.04, way * _CRANK_DEGREES
    arc(surface, SLATE, centre, track, width, 0, end)
    barbs = [around(centre, track + side * 1.3 * width, end) for side in (-1, 1)]
    polygon(surface, SLATE, [*barbs, around(centre, track, end + way * 14)])
    arc(surface, INK, centre, rect.width * _RIM, rect.width * 0.07, 0, 360)


def _paint_crank(surface: Surface, rect: Rect, degrees: int) -> None:
    """Its spokes and handle, and lamps along the arrow for as far as it has come."""
    centre, rim = rect.center, rect.width * _RIM
    for passed in range(10, abs(degrees) + 1, 10):
        at = around(centre, rect.width * _TRACK, math.copysign(passed, degrees))
        lamp(surface, at, rect.width * 0.014, signed(degrees))
    for spoke in range(3):
        line(surface, INK, centre, around(centre, rim, degrees + 120 * spoke), rect.width * 0.05)
    stamp(surface, _boss(rect.width * 0.08, STEEL), centre)
    stamp(surface, _boss(rect.width * 0.08, RED_INK), around(centre, rim, degrees))


@sprite_cache(megabytes=1)
def _boss(radius: float, colour: Colour) -> Surface:
    canvas = Canvas(radius)
    canvas.paint(INK, canvas.inside(canvas.r - 1))
    canvas.paint(colour, canvas.inside(canvas.r - 0.8), 0.9 - 0.2 * canvas.y)
    canvas.paint(IVORY, 0.5 * canvas.spot(-0.25, -0.35, 0.35))
    return canvas.surface()
