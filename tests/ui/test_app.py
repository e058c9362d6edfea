"""The viewport, the page and the frame loop, through a small app."""

import os

import pygame
import pytest
from pygame import Rect, Surface

from markone.ui.app import App
from markone.ui.page import Button, Page
from markone.ui.viewport import Viewport
from markone.ui.window import FrameLoop, Window, has_display, start_display, stop_display
from tests.ui.helpers import pixels

PORTRAIT = 1080, 1920


def paint_button(surface, area, lit, pressed):
    surface.fill("red" if lit else "blue", area)


class Switch(App):
    """A button that lights when it is pressed, under a green bar, on a portrait design."""

    def __init__(self, size):
        super().__init__()
        self.lit = False
        self.resize(size)

    def viewport_for(self, size):
        return Viewport(size, PORTRAIT)

    def compose(self):
        page = Page(self.viewport)
        page.button(Button("switch", "", self.toggle, lit=self.lit), (0, 960, 540, 960), paint_button)
        page.button(Button("disabled", "", None), (540, 0, 540, 960), paint_button)
        page.piece((0, 1200, 1080, 200), paint_bar)
        return page

    def toggle(self):
        self.lit = not self.lit

    def on_touch(self, touch):
        if touch.phase == "down" and (name := self.page.target_at(touch.point)):
            self.page.targets[name].action()


def paint_bar(surface, area):
    surface.fill("green", area)


def click(point):
    return pygame.Event(pygame.MOUSEBUTTONDOWN, pos=point, button=1)


def test_a_portrait_design_is_letterboxed_and_points_map_both_ways():
    viewport = Viewport((1000, 480), PORTRAIT)
    assert viewport.rect(0, 0, *PORTRAIT) == Rect(365, 0, 270, 480)
    assert viewport.in_design(viewport.at(100, 1700)) == pytest.approx((100, 1700))


def test_a_button_is_hit_exactly_where_it_is_painted_and_a_disabled_one_is_not():
    app = Switch((100, 48))
    app.toggle()
    picture = app.picture()
    for point in ((x, y) for x in range(100) for y in (5, 23, 24, 47)):
        assert (app.page.target_at(point) == "switch") == (picture.get_at(point) == pygame.Color("red"))


def test_only_what_changed_is_redrawn_with_all_that_lies_over_it():
    app, surface = Switch((108, 192)), Surface((108, 192), depth=32)
    assert app.draw(surface) == [surface.get_rect()]
    app.handle(click((100, 10)))
    assert app.draw(surface) == []
    app.handle(click((10, 100)))
    assert app.draw(surface) == [Rect(0, 96, 54, 96)]
    assert (pixels(surface) == pixels(app.picture())).all()
    assert (surface.get_at((10, 100)), surface.get_at((10, 130))) == (pygame.Color("red"), pygame.Color("green"))


@pytest.fixture
def loop(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    start_display()
    window = Window((640, 360))
    window.open()
    loop = FrameLoop(Switch(window.size), window)
    loop.frame(0)
    yield loop
    stop_display()


def test_the_window_is_shown_again_only_after_a_change_or_an_exposure(loop, monkeypatch):
    flips = []
    monkeypatch.setattr(Window, "flip", lambda window: flips.append(loop.app.seconds))
    for event in (None, click((300, 300)), None, pygame.Event(pygame.WINDOWEXPOSED)):
        if event:
            pygame.event.post(event)
        loop.run(lambda: 1, frames=1)
    assert flips == [2, 4]


def test_a_window_that_is_being_resized_is_stretched_until_its_size_holds(loop):
    loop.window._opened.size = 1280, 720
    pygame.event.post(click((600, 600)))
    loop.frame(0.1)
    assert (loop.app.viewport.size, loop.app.lit) == ((640, 360), True)
    assert loop.window.surface.get_at((600, 700)) == pygame.Color("red")
    loop.frame(0.2)
    assert loop.app.viewport.size == (1280, 720)
    assert (pixels(loop.window.surface) == pixels(loop.app.picture())).all()


def test_windows_is_asked_for_real_pixels_before_the_display_starts(monkeypatch):
    hints = []
    monkeypatch.delenv("SDL_WINDOWS_DPI_AWARENESS", raising=False)
    monkeypatch.setattr(pygame.display, "init", lambda: hints.append(os.environ.get("SDL_WINDOWS_DPI_AWARENESS")))
    has_display()
    assert hints == ["permonitorv2"]
