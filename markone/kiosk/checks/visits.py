"""What simulated visitors do in the soak test: whole visits, random mashing, and a lesson whose outcome is known."""

import pygame
from numpy.random import RandomState
from pygame.event import Event

from markone.kiosk.activities.lesson import CARDS
from markone.kiosk.activities.samples import Drawing
from markone.kiosk.activities.things import CROSS, FISH, HOUSE, RING, sketch
from markone.kiosk.checks.visitor import SoakError, StuckError, Visitor
from markone.kiosk.screens.teaching import Collect

_PRACTICE_SECONDS = 20
_TEST_CARDS, _LEAST_RIGHT = 12, 10
"""Guessing gets this many right once in 50 tries."""
_NEAT = 0.3
_POINTER_EVENTS = (
    pygame.FINGERDOWN, pygame.FINGERDOWN, pygame.FINGERMOTION, pygame.FINGERUP,
    pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP,
)  # fmt: skip


def check_learning(visitor: Visitor) -> None:
    """Teach neat Xs and Os, then read the answers to fresh ones off the screen. Raises SoakError if it goes wrong."""
    kiosk, chance = visitor.kiosk, RandomState(0)
    cards = [sketch((CROSS, RING)[number % 2], chance, _NEAT) for number in range(CARDS + _TEST_CARDS)]
    if kiosk.screen_name == "attract":
        visitor.wake()
    visitor.frame_seconds = 0.5
    visitor.tap("teach", "x_and_o")
    for number in range(CARDS):
        _teach_and_check_motors(visitor, cards[number], number % 2)
    visitor.tap("test")
    right = 0
    for number, card in enumerate(cards[CARDS:]):
        visitor.draw(card)
        visitor.wait(2)
        right += _says(visitor, "test.says", thing="XO"[number % 2])
        visitor.tap("rub_out")
    if right < _LEAST_RIGHT:
        raise SoakError(f"wrong answers: after a lesson on X and O, it named {right} of {_TEST_CARDS} neat cards right")
    visitor.tap("start_over", "break")
    if not any(_says(visitor, "parts.score", right=right, total=26) for right in range(14, 27)):
        raise SoakError("wrong answers: after learning the alphabet, it names at most half of the letters right")
    visitor.tap("start_over")


def _teach_and_check_motors(visitor: Visitor, card: Drawing, name: int) -> None:
    """A correction turns the knobs of the active A-units down for the first name, and up for the second."""
    screen = visitor.kiosk.screen
    assert isinstance(screen, Collect)
    machine = screen.lesson.machine
    before_volts = machine.values
    visitor.give(card, name)
    visitor.wait(1.5)
    onward_volts = (machine.values - before_volts)[machine.active] * (1 if name else -1)
    half_step_volts = machine.spec.potentiometer.step_volts / 2
    if (onward_volts < -half_step_volts).any():
        raise SoakError("reversed motors: a correction turned knobs away from the right answer")
    if screen.outcome != "right" and not (onward_volts > 0).any():
        raise SoakError("dead motors: a correction turned no knob")


def _says(visitor: Visitor, key: str, **values: object) -> bool:
    page = visitor.kiosk.page
    return any(lettering.text == page.say(key, **values) for _, lettering in page.words)


def play_visit(visitor: Visitor, number: int) -> None:
    """Play the visit whose turn it is, and leave. Raises StuckError unless the exhibit is then reset."""
    activity = ROUND[number % len(ROUND)]
    kiosk, exhibit = visitor.kiosk, visitor.kiosk.visit.exhibit
    if kiosk.screen_name == "attract":
        visitor.wake()
    kiosk.speak(exhibit.languages[visitor.chance.randint(len(exhibit.languages))])
    visitor.frame_seconds = 0.5
    activity(visitor)
    if activity is _mash or visitor.chance.rand() < 0.15:
        visitor.frame_seconds = 1
        visitor.wait_for(
            lambda: kiosk.screen_name == "attract",
            exhibit.idle.seconds + exhibit.idle.warning_seconds + _PRACTICE_SECONDS,
        )
        visitor.wait(2)
    else:
        visitor.wait(0.5)
        visitor.tap("next_person" if visitor.offered("next_person") else "start_over")
    visit = kiosk.visit
    is_reset = visit.lesson is None and not visit.counted and visit.language is exhibit.languages[0]
    if kiosk.screen_name not in ("attract", "menu") or not is_reset or kiosk.wants_exit:
        raise StuckError(f"the screen {kiosk.screen_name!r} was not reset for the next visitor")


def _teach(visitor: Visitor) -> None:
    visitor.tap("teach", "x_and_o")
    visitor.teach()
    visitor.tap("test")
    visitor.give(visitor.x_or_o(1), 1)
    visitor.tap("finish")


def _doodle(visitor: Visitor) -> None:
    """A child's cards: any doodle of any size, under any name."""
    chance = visitor.chance
    visitor.tap("teach", "doodles")
    visitor.teach(
        lambda _: (
            sketch((HOUSE, FISH)[chance.randint(2)], chance, 2, chance.uniform(0.05, 0.4), True),
            chance.randint(2),
        )
    )
    visitor.tap("menu", "inside", "next", "next", "next", "next", "finish")


def _look(visitor: Visitor) -> None:
    visitor.tap("inside", "next", "rack", f"knob.{visitor.chance.randint(8)}", "more", "card", "back", "next")


def _break(visitor: Visitor) -> None:
    visitor.tap("break", *visitor.chance.choice(["pull", "scramble"], 4))
    visitor.tap("relearn" if visitor.offered("relearn") else "pull")
    visitor.wait(2)
    visitor.tap("finish")


def _read(visitor: Visitor) -> None:
    if chapters := visitor.kiosk.visit.exhibit.chapters:
        visitor.tap("story", chapters[visitor.chance.randint(len(chapters))])
        visitor.wait(4)
        visitor.tap("next" if visitor.offered("next") else "finish")


def _mash(visitor: Visitor) -> None:
    """Fingers, buttons and keys at random, some of them never let go."""
    kiosk, chance = visitor.kiosk, visitor.chance
    codes = [*kiosk.visit.exhibit.keys.actions, pygame.K_q, pygame.K_F4, pygame.K_LALT]
    width, height = kiosk.page.viewport.size
    for _ in range(60):
        x, y = chance.uniform(-0.05, 1.05, 2)
        if (kind := chance.rand()) < 0.25:
            visitor.send(Event(pygame.KEYDOWN, key=(code := codes[chance.randint(len(codes))])))
            if chance.rand() < 0.9:
                visitor.send(Event(pygame.KEYUP, key=code))
        elif kind < 0.5 and (names := [name for name in kiosk.page.targets if name not in ("start_over", "menu")]):
            visitor.tap(names[chance.randint(len(names))])
        else:
            pointer = {"touch_id": 1, "finger_id": chance.randint(10), "x": x, "y": y, "button": chance.randint(1, 4)}
            visitor.send(Event(chance.choice(_POINTER_EVENTS), pointer, pos=(x * width, y * height)))
        if chance.rand() < 0.2:
            visitor.wait(0.5)


ROUND = _teach, _mash, _read, _look, _mash, _doodle, _break, _read
