"""Whole visits to the fullscreen exhibit on an X server, which is sent real pointer and key events."""

import time
from contextlib import contextmanager

import pytest

from markone.kiosk.activities.categories import CROSS, RING, sketch
from markone.kiosk.screens.drawing import PAD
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
def exhibit(folder):
    """With no sound device."""
    path = written(folder, 'state_folder = "state"')
    with x_server(SIZE) as environment, started(kiosk_command(path), env=environment | {"SDL_AUDIODRIVER": "none"}):
        stand = Stand(environment, folder / "state")
        stand.reach("attract")
        yield stand
    assert status_in(stand.state)["restarts"] == 0
    assert DailyCounts(stand.state).totals()["taught"] == 1


def test_a_whole_visit_with_the_pointer(tmp_path):
    twin = visitor_at(size=SIZE)  # goes through the same steps, to tell where the keys are
    pad = twin.kiosk.page.viewport.rect(*PAD)

    def press(name):
        stand.send("mousemove", *twin.kiosk.targets()[name].center, "click", 1, "sleep", 0.4)
        twin.tap(name)

    def draw(outline):
        twin.draw(drawing := sketch(outline, twin.rng, 0.5))
        for stroke in drawing.strokes:
            moves = [("mousemove", int(pad.x + x * pad.width), int(pad.y + y * pad.height)) for x, y in stroke]
            stand.send(*moves[0], "mousedown", 1, *(word for move in moves[1:] for word in move), "mouseup", 1)

    with exhibit(tmp_path) as stand:
        stand.send("mousemove", *twin.kiosk.targets()["teach"].center, "click", 1)
        stand.reach("menu")
        for name, screen in (("teach", "choose"), ("x_and_o", "teach")):
            press(name)
            stand.reach(screen)
        for number in range(6):
            draw((CROSS, RING)[number % 2])
            press(f"name.{number % 2}")
            time.sleep(1)
        stand.reach("verdict")
        twin.wait_for(lambda: twin.offered("test"))
        press("test")
        stand.reach("test")
        draw(RING)
        press("name.1")
        for name, screen in (("inside", "inside"), ("menu", "menu"), ("break", "break"), ("finish", "farewell")):
            press(name)
            stand.reach(screen)
        press("next_person")
        stand.reach("menu")


def test_a_whole_visit_with_keys_alone(tmp_path):
    def select_until(screen, pause):
        wait_for(lambda: stand.screen == screen or stand.send("key", "Return", "sleep", pause), 120)

    with exhibit(tmp_path) as stand:
        stand.send("mousemove", 500, 400, "key", "space")
        stand.reach("menu")
        select_until("practice", 0.7)
        stand.reach("verdict")
        for screen in ("test", "farewell", "menu"):
            select_until(screen, 2)
        stand.send("key", "Right", "key", "Return")
        stand.reach("inside")
        stand.send("key", "Escape")
        stand.reach("menu")


def test_arcade_buttons_work_under_a_russian_layout(tmp_path):
    path = written(tmp_path, 'state_folder = "state"\n[keys]\nnext = "x"\nselect = "z"\nstart_over = "1"')
    with x_server(SIZE) as environment:
        set_layout(environment, "ru")
        with started(kiosk_command(path), env=environment):
            stand = Stand(environment, tmp_path / "state")
            stand.reach("attract")
            stand.send("mousemove", 500, 400)
            for places, screen in (("z", "menu"), ("xz", "inside"), ("1", "menu")):
                stand.send("key", *(KEYCODES[place] for place in places))
                stand.reach(screen)
