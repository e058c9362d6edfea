"""Whole visits to the fullscreen exhibit on an X server, which is sent real pointer and key events."""

import time
from contextlib import contextmanager

import pytest

from markone.kiosk.activities.categories import CROSS, RING, sketch
from markone.kiosk.service.counts import DailyCounts
from tests.kiosk.helpers import kiosk_command, started, status_in, visitor_at, wait_for, written, x_server, xdotool
from tests.ui.helpers import KEYCODES, set_layout

pytestmark = pytest.mark.slow
SIZE = 1024, 768
"""Not the design's shape, so that the picture is letterboxed."""


class Stand:
    def __init__(self, environment, state):
        self.environment, self.state = environment, state

    @property
    def screen(self):
        return status_in(self.state).get("screen")

    def reach(self, screen):
        wait_for(lambda: self.screen == screen)
        time.sleep(0.3)

    def send(self, *words):
        xdotool(self.environment, *words)


@contextmanager
def exhibit(folder, size=SIZE):
    """With no sound device."""
    path = written(folder, 'state_folder = "state"')
    with x_server(size) as environment, started(kiosk_command(path), env=environment | {"SDL_AUDIODRIVER": "none"}):
        stand = Stand(environment, folder / "state")
        stand.reach("attract")
        yield stand
    assert status_in(stand.state)["restarts"] == 0
    assert DailyCounts(stand.state).totals()["taught"] == 1


@pytest.mark.parametrize("size", [SIZE, SIZE[::-1]], ids=["landscape", "portrait"])
def test_a_whole_visit_with_the_pointer(tmp_path, size):
    twin = visitor_at(size=size, awake=False)  # goes through the same steps, to tell where things are

    def press(name, screen=None):
        began = twin.seconds
        twin.wait_for(lambda: twin.kiosk.takes_touch(name))
        pause = 1.2 if twin.seconds > began else 0
        stand.send("sleep", pause, "mousemove", *twin.kiosk.targets()[name].center, "click", 1, "sleep", 0.4)
        twin.tap(name)
        if screen:
            stand.reach(screen)

    def stroke(points):
        moves = [("mousemove", int(x), int(y)) for x, y in points]
        stand.send(*moves[0], "mousedown", 1, *(word for move in moves[1:] for word in move), "mouseup", 1)

    def draw(outline):
        pad = twin.pad
        twin.draw(drawing := sketch(outline, twin.rng, 0.5))
        for line in drawing.strokes:
            stroke((pad.x + x * pad.width, pad.y + y * pad.height) for x, y in line)

    with exhibit(tmp_path, size) as stand:
        press("wake", "teach")
        for number in range(6):
            draw((CROSS, RING)[number % 2])
            press(f"name.{number % 2}")
        stand.reach("practice")
        press("skip", "verdict")
        press("test", "test")
        draw(RING)
        press("name.1")
        press("hands", "hands.knob")
        for name in ("motor", "swipe", "cover"):
            pad = twin.pad
            stroke([pad.move(0, 20).midtop, pad.move(-20, 0).midright, pad.move(0, -20).midbottom])
            press(name, f"hands.{name}")
        for name, screen in (("menu", "menu"), ("yours", "verdict"), ("inside", "inside"), ("menu", "menu")):
            press(name, screen)
        for name, screen in (("break", "break"), ("finish", "farewell"), ("next_person", "attract")):
            press(name, screen)


def test_arcade_buttons_work_under_a_russian_layout(tmp_path):
    path = written(tmp_path, 'state_folder = "state"\n[keys]\nnext = "x"\nselect = "z"\nstart_over = "1"')
    with x_server(SIZE) as environment:
        set_layout(environment, "ru")
        with started(kiosk_command(path), env=environment):
            stand = Stand(environment, tmp_path / "state")
            stand.reach("attract")
            stand.send("mousemove", 500, 400)
            for places, screen in (("z", "teach"), ("1", "menu"), ("xz", "hands.knob")):
                stand.send("key", *(KEYCODES[place] for place in places))
                stand.reach(screen)
