import time
from unittest.mock import create_autospec

import pygame
import pytest

from markone.kiosk.kiosk import Kiosk
from markone.kiosk.service.loop import Loop
from markone.kiosk.service.process import describe_crash
from markone.kiosk.service.sound import Sound
from markone.ui.viewport import Viewport
from markone.ui.window import Window, start_display, stop_display


class Rig:
    """The real loop and window on SDL's dummy drivers, round a mock of the screens."""

    def __init__(self, window_size=None, screen=1):
        self.kiosk = create_autospec(Kiosk, instance=True)
        self.kiosk.configure_mock(touches=0, screen_name="attract", wants_exit=False)
        start_display()
        self.window, self.beats = Window(window_size, screen=screen, locked=True), []
        self.window.open()
        self.kiosk.viewport = Viewport(self.window.surface.size)
        self.loop = Loop(self.kiosk, self.window, Sound(), self.beats.append)
        self.loop.frame(0)

    def send(self, kind, **details):
        pygame.event.post(pygame.Event(kind, details))
        self.loop.frame(0.01)


@pytest.fixture
def open_rig(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    rigs = []

    def open_rig(**choices):
        rigs.append(Rig(**choices))
        return rigs[-1]

    yield open_rig
    for rig in rigs:
        rig.window.close()
    stop_display()


@pytest.mark.parametrize(("window_size", "closes"), [(None, False), ((640, 360), True)])
def test_a_request_to_close_works_only_on_an_ordinary_window(open_rig, window_size, closes):
    rig = open_rig(window_size=window_size)
    rig.send(pygame.QUIT)
    assert rig.loop.finished == closes
    assert pygame.mouse.get_visible() == closes


def test_a_screen_that_is_unplugged_and_comes_back_is_painted_afresh(open_rig, monkeypatch):
    rig = open_rig()
    rig.kiosk.reset_mock()
    with monkeypatch.context() as unplugged:
        unplugged.setattr(pygame.display, "get_desktop_sizes", list)
        rig.loop.frame(1)
    rig.kiosk.resize.assert_not_called()
    rig.loop.frame(1)
    rig.kiosk.resize.assert_called_with(rig.window.surface.get_size())
    assert len(rig.beats) == 3


def test_an_absent_second_screen_falls_back_to_the_first_and_says_so(open_rig, caplog):
    assert open_rig(screen=2).window.surface.get_size() == pygame.display.get_desktop_sizes()[0]
    assert "screen 2 is not connected" in caplog.text


def test_a_jump_of_the_clock_does_not_reach_the_screens(open_rig, monkeypatch):
    rig, steps = open_rig(), []

    def update(seconds):
        steps.append(seconds)
        monkeypatch.setattr(time, "time", lambda: (-1) ** len(steps) * 1e9)
        rig.kiosk.wants_exit = len(steps) == 4

    rig.kiosk.update.side_effect = update
    rig.loop.run()
    assert all(0 <= seconds < 1000 for seconds in steps)
    assert len(steps) == 4


def test_a_crash_is_logged_by_place_and_never_quotes_a_drawing():
    stroke = [(0.123456 + 0.5, 0.5)]
    with pytest.raises(ValueError, match="623456") as crash:
        raise ValueError(f"bad stroke {stroke}")
    logged = describe_crash(crash.value)
    assert "test_loop.py" in logged
    assert "623456" not in logged
