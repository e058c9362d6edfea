"""A walk through every screen and every message, for proofreading.

The rarest outcomes are forced, so that their messages can be read.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

from numpy.random import RandomState

from markone.kiosk.activities.categories import CROSS, FISH, HOUSE, RING, sketch
from markone.kiosk.activities.exercise import Diagnosis
from markone.kiosk.activities.stimuli import Drawing
from markone.kiosk.checks.staged_camera import StagedCamera
from markone.kiosk.checks.visitor import Visitor
from markone.kiosk.config.exhibit import Exhibit
from markone.kiosk.config.hours import Hours
from markone.kiosk.config.settings import IdleSettings
from markone.kiosk.kiosk import Kiosk
from markone.kiosk.screens.breaking import BreakIt
from markone.kiosk.screens.drawing import ExerciseScreen
from markone.kiosk.screens.inside import STEPS, Knobs
from markone.kiosk.screens.meet import DOOR_SECONDS, GLIDE_SECONDS
from markone.kiosk.screens.teaching import Verdict
from markone.kiosk.screens.waiting import Attract
from markone.kiosk.view.installation.scene import PARTS

_PIN = "1960"


def for_tour(exhibit: Exhibit) -> Exhibit:
    """A copy of the exhibit that is always open, has the default idle times, and has a staff screen."""
    return replace(exhibit, pin=_PIN, hours=Hours(), idle=IdleSettings())


def tourist(exhibit: Exhibit, size: tuple[int, int]) -> Visitor:
    """A visitor who is ready for `tour`, at a kiosk of this size in pixels."""
    camera = None if exhibit.camera is None else StagedCamera()
    return Visitor(Kiosk(for_tour(exhibit), size, camera=camera), RandomState(4), 0.1)


def tour(visitor: Visitor) -> Iterator[str]:
    """Yields a name at each stop, while the kiosk shows that screen."""
    kiosk = visitor.kiosk
    visitor.wait(30)
    visitor.wait_for(lambda: kiosk.screen.view and kiosk.screen.view.snapshot.turning.any(), 200)
    visitor.wait(0.6)
    yield "attract"
    attract = kiosk.screen
    assert isinstance(attract, Attract)
    attract.said = None, False
    kiosk.invalidate()
    yield "attract-unsure"
    visitor.wait_for(lambda: attract.said and attract.said[1], 200)
    yield "attract-right"
    visitor.to_menu()
    yield "menu"
    for walk in (_teach, _hands_on, _inside, _confuse, _break, _story, _staff):
        yield from walk(visitor)
        if kiosk.screen_name == "attract":
            visitor.to_menu()
    visitor.tap("start_over")
    visitor.wait_for(lambda: kiosk.screen_name == "warning", kiosk.visit.exhibit.idle.seconds)
    yield "warning"


def _teach(visitor: Visitor) -> Iterator[str]:
    kiosk, rng = visitor.kiosk, visitor.rng
    visitor.tap("teach")
    yield "choose"
    visitor.tap("preferences")
    yield "preferences"
    visitor.tap("back")
    yield from _museum(visitor)
    visitor.tap("letters")
    yield "choose-first"
    visitor.tap("thing.M")
    yield "choose-second"
    visitor.tap("thing.W", "ready_made")
    visitor.wait(1)
    yield "teach-ready-made"
    visitor.begin("x_and_o")
    yield "teach-draw"
    visitor.tap("name.0")
    yield "teach-blank"
    for number in range(6):
        visitor.wait_for(lambda: visitor.offered("ready_made"))
        if number == 2:
            visitor.wait(0.5)
            yield "teach-draw-again"
        visitor.draw(sketch((CROSS, RING)[number % 2], rng))
        visitor.wait(1)
        if number == 1:
            yield "teach-tell"
        visitor.tap(f"name.{number % 2}")
        visitor.wait(0.7)
        if number < 3:
            yield f"teach-card-{number + 1}"
    visitor.wait_for(lambda: kiosk.screen_name == "practice")
    visitor.wait(4.7)
    yield "practice"
    visitor.wait_for(lambda: kiosk.screen_name == "verdict")
    visitor.wait(1)
    yield "verdict-learned"
    yield from _forced_verdict(visitor, "narrowly")
    visitor.tap("test")
    yield "test-draw"
    visitor.draw(sketch(RING, rng))
    visitor.wait(1)
    yield "test-says"
    visitor.tap("name.1")
    yield "test-right"
    for name, outline, key in (("wrong", RING, "name.0"), ("something-else", FISH, "other")):
        visitor.tap("again")
        visitor.draw(sketch(outline, rng))
        visitor.tap(key)
        visitor.wait(0.7)
        yield f"test-{name}"
    visitor.tap("menu")
    yield "menu-yours"
    visitor.tap("teach", "doodles")
    yield "wipe"
    visitor.tap("keep")


def _forced_verdict(visitor: Visitor, verdict: Diagnosis) -> Iterator[str]:
    screen = visitor.kiosk.screen
    assert isinstance(screen, Verdict)
    screen.verdict = verdict
    visitor.wait(0.1)
    yield f"verdict-{verdict}"


def _museum(visitor: Visitor) -> Iterator[str]:
    """Teaches the two of the curator's categories that have the longest names."""
    kiosk, exhibit = visitor.kiosk, visitor.kiosk.visit.exhibit
    if not exhibit.categories:
        return
    visitor.tap("museum")
    if kiosk.screen_name == "choose_two":
        yield "museum-choose"
        lengths = {
            f"thing.{label}": max(len(exhibit.card_name(label, language)) for language in exhibit.languages)
            for label in exhibit.categories
        }
        for key in sorted(lengths, key=lengths.__getitem__)[-2:]:
            while not visitor.offered(key):
                visitor.tap("more")
            visitor.tap(key)
    for number in range(6):
        visitor.wait_for(lambda: visitor.offered("ready_made"))
        if number >= 4:
            visitor.wait(0.5)
            yield "museum-draw"
        visitor.tap("ready_made", f"name.{number % 2}")
        if number >= 4:
            yield "museum-card"
    visitor.wait_for(lambda: kiosk.screen_name == "verdict")
    yield "museum-verdict"
    visitor.tap("test", "ready_made")
    yield "museum-test"
    visitor.tap("other", "menu", "inside", "next", "next", "next", "next")
    yield "museum-answer"
    visitor.tap("start_over", "teach")


def _hands_on(visitor: Visitor) -> Iterator[str]:
    visitor.tap("hands")
    yield "hands-knob"
    visitor.wind(-270 if visitor.kiosk.page.default == "left" else 270)
    yield "hands-knob-done"
    visitor.tap("motor")
    yield "hands-motor"
    way = -1 if visitor.kiosk.page.default == "left" else 1
    visitor.wind(-100 * way)
    yield "hands-motor-backwards"
    visitor.wind(370 * way)
    yield "hands-motor-midway"
    visitor.wind(50 * way)
    yield "hands-motor-done"
    for kind in ("swipe", "cover"):
        visitor.tap(kind)
        yield f"hands-{kind}"
        visitor.rub(0.4)
        yield f"hands-{kind}-part"
        visitor.rub(1)
        yield f"hands-{kind}-done"
    visitor.tap("menu", "yours")


def _inside(visitor: Visitor) -> Iterator[str]:
    visitor.tap("inside", "whole")
    visitor.wait(1)
    yield "meet"
    for part in PARTS:
        visitor.tap("part")
        visitor.wait(GLIDE_SECONDS + DOOR_SECONDS)
        yield f"meet-{part}"
    visitor.tap("onward")
    for step in STEPS:
        visitor.wait(0.5)
        yield f"inside-{step}"
        if step == "knobs":
            visitor.tap("rack")
            knobs = visitor.kiosk.screen
            assert isinstance(knobs, Knobs)
            active, turned = knobs.view.snapshot.active, knobs.view.snapshot.values_volts != 0
            for name, units in (("voting", active & turned), ("asleep", ~active)):
                knobs.unit = int(units.argmax())
                visitor.wait(0.1)
                yield f"knobs-{name}"
            knobs.unit = int(active.argmax())
            volts = knobs.exercise.machine.values
            knobs.exercise.machine.set_values(0, [knobs.unit])
            visitor.wait(0.1)
            yield "knobs-at-zero"
            knobs.exercise.machine.set_values(volts)
            visitor.tap("back")
        visitor.tap("finish" if step == STEPS[-1] else "next")
    yield "farewell"
    visitor.tap("next_person")


def _confuse(visitor: Visitor) -> Iterator[str]:
    """Teaches cards that confuse the machine, as children do."""
    kiosk, rng = visitor.kiosk, visitor.rng

    def aside(number: int) -> Drawing:
        ring = sketch(RING, rng, 0.5, 0.15).strokes[0]
        return Drawing((tuple((x + (-0.25, 0.25)[number % 2], y) for x, y in ring),))

    visitor.tap("teach", "doodles")
    yield "teach-invent"
    visitor.give(sketch(HOUSE, rng, 0.3), 0)
    visitor.wait(3)
    yield "teach-invent-other"
    visitor.give(sketch(FISH, rng, 0.3), 1)
    visitor.wait(3.5)
    yield "teach-invent-again"
    lessons: dict[str, Callable[[int], tuple[Drawing, int]]] = {
        "big-and-small": lambda number: (sketch(RING, rng, 0.5, (0.4, 0.12)[number % 2]), number % 2),
        "two-places": lambda number: (aside(number), number % 2),
        "one-name": lambda number: (sketch(FISH, rng, 0.3), 0),
        "same": lambda number: (sketch(HOUSE, rng, 0), number % 2),
    }
    for name, card in lessons.items():
        visitor.begin("doodles")
        for number in range(6):
            visitor.give(*card(number))
        visitor.wait_for(lambda: kiosk.screen_name == "practice")
        if name in ("big-and-small", "two-places"):
            visitor.wait(6)
            yield f"practice-{name}"
        visitor.tap("skip")
        visitor.wait(1)
        yield f"verdict-{name}"
        if name == "one-name":
            visitor.tap("hands", "motor")
            yield "hands-motor-idle"
    yield from _forced_verdict(visitor, "unfinished")
    visitor.tap("test")
    yield "test-draw-own"
    bench = kiosk.screen
    assert isinstance(bench, ExerciseScreen)
    bench.exercise.machine.set_values(0)
    visitor.tap("ready_made")
    yield "test-no-guess"
    visitor.tap("other")
    yield "test-tie"
    visitor.tap("again", "ready_made", "name.0")
    yield "test-unsure"
    visitor.tap("start_over")


def _break(visitor: Visitor) -> Iterator[str]:
    visitor.tap("break")
    screen = visitor.kiosk.screen
    assert isinstance(screen, BreakIt)
    yield "break"
    screen.last_pressed = "pull"
    visitor.wait(0.1)
    yield "break-unharmed"
    visitor.tap("pull", "pull")
    yield "break-pulled"
    visitor.tap("scramble")
    yield "break-scrambled"
    while not visitor.offered("relearn"):
        visitor.tap("pull")
    visitor.tap("relearn")
    yield "break-learning"
    visitor.wait_for(lambda: not screen.damage.learning)
    visitor.wait(0.5)
    yield "break-recovered"
    while screen.damage.pulled < 400 or not visitor.offered("relearn"):
        visitor.tap("pull")
    visitor.tap("relearn")
    visitor.wait_for(lambda: not screen.damage.learning)
    visitor.wait(0.5)
    yield "break-struggling"
    while visitor.offered("pull"):
        visitor.tap("pull")
    yield "break-empty"
    visitor.tap("mend")
    yield "break-mended"
    visitor.tap("menu")


def _story(visitor: Visitor) -> Iterator[str]:
    if not (chapters := visitor.kiosk.visit.exhibit.chapters):
        visitor.tap("sources")
        yield "sources-1"
        visitor.tap("menu")
        return
    visitor.tap("story")
    yield "story"
    visitor.tap("story.sources")
    for number in count(1):
        yield f"sources-{number}"
        if not visitor.offered("next"):
            break
        visitor.tap("next")
    visitor.tap("chapters")
    visitor.tap(chapters[0])
    while True:
        visitor.wait(8)
        yield visitor.kiosk.screen_name.replace(".", "-")
        if visitor.offered("line"):
            yield from _line(visitor)
        if not visitor.offered("next"):
            break
        visitor.tap("next")
    visitor.tap("finish")
    yield "farewell-untaught"


def _line(visitor: Visitor) -> Iterator[str]:
    corner = Drawing((((0.1, 0.35), (0.65, 0.9)),))
    visitor.tap("line")
    yield "line"
    visitor.draw(corner)
    yield "line-tried"
    visitor.tap("turn", "slide")
    yield "line-none"
    visitor.tap("puzzle")
    visitor.draw(corner)
    yield "line-solved"
    visitor.tap("back")


def _staff(visitor: Visitor) -> Iterator[str]:
    kiosk = visitor.kiosk
    visitor.hold_corner()
    visitor.tap("digit.0", "enter")
    yield "pin-refused"
    visitor.tap(*(f"digit.{digit}" for digit in _PIN))
    yield "pin"
    visitor.tap("enter")
    yield "staff"
    visitor.tap("touch_test")
    visitor.wake()
    yield "staff-touch-test"
    visitor.tap("back", "lamp_test")
    yield "staff-lamp-test"
    visitor.hold_corner()
    while kiosk.screen_name == "pin" and visitor.offered("digit.0"):
        visitor.tap("digit.0", "enter")
    yield "pin-barred"
