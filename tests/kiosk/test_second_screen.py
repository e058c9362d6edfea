import gc
import weakref
from dataclasses import replace

import pygame
import pytest

from markone.kiosk.checks.proofs import page_faults
from markone.kiosk.config.settings import ScreenSettings
from markone.kiosk.second_screen import SecondScreen
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.process import open_loop
from markone.kiosk.service.sound import Speaker
from markone.ui.window import Window, start_display, stop_display
from tests.kiosk.helpers import shipped, visitor_at, words


def test_it_shows_the_visitors_machine_until_the_visit_ends_and_then_keeps_nothing_of_it():
    visitor = visitor_at(awake=False)
    kiosk, second = visitor.kiosk, SecondScreen(visitor.kiosk, (640, 360))
    visitor.after_frame = lambda: second.update(visitor.frame_seconds)

    def bays():
        return pygame.image.tobytes(second.picture().subsurface(0, 24, 640, 270), "RGB")

    while not visitor.offered("ready_made"):
        visitor.key("select")
    untaught = bays()
    visitor.tap("ready_made", "name.0")
    visitor.wait(2)
    assert bays() != untaught
    assert kiosk.page.headline in [lettering.text for _, lettering in second.page.words]
    machine = weakref.ref(kiosk.screen.view.machine)
    visitor.tap("menu")
    assert second.machine is machine()
    assert second.machine.values.any()
    visitor.tap("start_over")
    second.picture()
    gc.collect()
    assert machine() is None
    assert not second.machine.values.any()


@pytest.fixture
def open_two(monkeypatch):
    """The real loop on SDL's dummy driver, which has one screen. Gives the loop and the windows that were opened."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    start_display()
    opened, really_open = [], Window.open
    monkeypatch.setattr(Window, "open", lambda window: opened.append(window) or really_open(window))
    exhibit = replace(shipped(), screen=ScreenSettings(second=2))
    yield lambda size: (open_loop(exhibit, Window(size), Speaker(), DailyCounts(), lambda beat: None), opened)
    for window in opened:
        window.close()
    stop_display()


def test_a_touch_of_the_second_window_does_nothing_but_its_keys_are_the_visitors(open_two):
    loop, (_, second) = open_two((640, 360))
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(320, 330), window=second._window))
    loop.frame(0.1)
    assert loop.kiosk.screen_name == "attract"
    assert sum(pygame.transform.average_color(second.surface)[:3]) > 150
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_SPACE, window=second._window))
    loop.frame(0.1)
    assert loop.kiosk.screen_name != "attract"


def test_it_never_covers_the_visitors_screen_and_opens_when_its_own_is_plugged_in(open_two, monkeypatch, caplog):
    loop, opened = open_two(None)
    loop.frame(1)
    assert opened == [loop.window]
    assert "until both screens are connected" in caplog.text
    [desktop] = pygame.display.get_desktop_sizes()
    for screens in (2, 1):
        monkeypatch.setattr(pygame.display, "get_desktop_sizes", lambda screens=screens: [desktop] * screens)
        monkeypatch.setattr(pygame.display, "get_num_displays", lambda screens=screens: screens)
        loop.frame(1)
        loop.frame(1)
        assert sum(window.is_open for window in set(opened)) == screens


def test_its_sentences_follow_the_visitors_language_and_its_lamps_judge_the_guess():
    visitor = visitor_at("teach", "x_and_o")
    kiosk, second = visitor.kiosk, SecondScreen(visitor.kiosk, (1280, 720))
    visitor.after_frame = lambda: second.update(visitor.frame_seconds)

    def lit_lamps():
        picture = second.picture()
        return [name for name, x in (("correct", 1098), ("wrong", 1195)) if sum(picture.get_at((x, 559))[:3]) > 500]

    visitor.tap("ready_made")
    visitor.wait(1)
    assert lit_lamps() == []
    visitor.tap("name.0")
    visitor.wait(0.5)
    assert lit_lamps() == ["wrong"]
    for language in shipped().languages:
        kiosk.speak(language)
        second.update(0)
        sentences = {language.text(key, count=10240) for key in language.words if key.startswith("second.")}
        assert sentences | {kiosk.visit.title} <= set(words(second))
        assert not list(page_faults(second.page))
