import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygame import Rect, Surface

from markone.ui.two_input import commentary
from markone.ui.two_input.instrument import TwoInputInstrument
from markone.ui.two_input.scope import Scope
from markone.ui.two_input.view import FAST, TwoInputView
from markone.ui.two_input.walkthrough import LOOK_SECONDS, MAX_POINTS, TURN_SECONDS, Walkthrough, knobs


def click(view, point, button=1):
    view.handle(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=point, button=button))


def press(view, *keys):
    for key in keys:
        view.handle(pygame.Event(pygame.KEYDOWN, key=key))


def pixels(surface):
    return pygame.image.tobytes(surface, "RGB")


def test_and_ends_on_the_textbook_weights():
    walkthrough = Walkthrough("and")
    walkthrough.set_convention("threshold")
    walkthrough.skip()
    assert (walkthrough.settled, walkthrough.passes, knobs(walkthrough.plane)) == (True, 6, (1, 0.5, 1))


@pytest.mark.parametrize("convention", ["signed", "threshold", "step"])
def test_xor_never_settles(convention):
    walkthrough = Walkthrough("xor")
    walkthrough.set_convention(convention)
    walkthrough.skip()
    assert not walkthrough.settled
    assert walkthrough.mistakes >= walkthrough.passes == 1000
    assert "never settle" in commentary.theorem(walkthrough)


@pytest.mark.parametrize("preset", ["clouds", "and", "or"])
def test_watching_gives_what_skipping_gives_within_the_bound(preset):
    watched, skipped = Walkthrough(preset), Walkthrough(preset)
    watched.running = True
    for seconds in (*[0.07] * 100, 200):
        watched.advance(seconds)
    skipped.skip()
    assert watched.settled
    assert watched.plane == skipped.plane
    assert 0 < watched.mistakes <= commentary.bound(watched)
    assert watched.margin > 0.1


def test_the_knobs_wait_then_turn_smoothly_on_a_mistake():
    walkthrough = Walkthrough("empty")
    walkthrough.add((1, 0.5), True)
    walkthrough.step()
    walkthrough.advance(LOOK_SECONDS)
    assert knobs(walkthrough.plane) == (0, 0, 0)
    walkthrough.advance(TURN_SECONDS / 2)
    assert walkthrough.turning
    assert knobs(walkthrough.plane) == pytest.approx((0.25, 0.125, 0.25))
    walkthrough.advance(TURN_SECONDS)
    assert knobs(walkthrough.plane) == (0.5, 0.25, 0.5)


def test_the_fastest_pace_flashes_less_than_twice_a_second():
    assert (LOOK_SECONDS + TURN_SECONDS) / FAST > 0.5


def test_the_board_takes_only_so_many_points_and_one_to_a_place():
    walkthrough = Walkthrough("empty")
    assert [walkthrough.add((0, 0), True), walkthrough.add((0.01, 0), False)] == [True, False]
    for number in range(MAX_POINTS + 5):
        walkthrough.add((number % 10 / 10, 0.1 + number // 10 / 10), True)
    assert len(walkthrough.places) == MAX_POINTS


@pytest.mark.parametrize("convention", ["signed", "threshold", "step"])
def test_each_side_of_the_line_has_the_colour_of_its_answer(convention):
    walkthrough, scope, surface = Walkthrough("and"), Scope(Rect(10, 20, 300, 300)), Surface((320, 340), depth=32)
    walkthrough.set_convention(convention)
    walkthrough.skip()
    scope.draw(surface, walkthrough)
    for place in ((1.3, 1.3), (1.35, 0.85), (0.35, 0.35), (-0.3, 1.3)):
        colour = surface.get_at([round(at) for at in scope.point_of(place)])
        assert (colour.r > colour.b) == walkthrough.plane.outputs([place])[0]


@pytest.mark.parametrize("rect", [Rect(20, 30, 480, 300), Rect(20, 30, 200, 420), Rect(20, 30, 300, 300)])
def test_the_instrument_keeps_within_its_rect(rect):
    surface, walkthrough = Surface((520, 480), depth=32), Walkthrough("xor")
    walkthrough.skip()
    TwoInputInstrument(rect).draw(surface, walkthrough)
    surface.set_colorkey((0, 0, 0))
    assert surface.get_bounding_rect() == rect


def test_points_are_placed_and_removed_with_the_mouse_in_a_letterboxed_window():
    view = TwoInputView((700, 700))
    click(view, view.targets()["EMPTY"].center)
    for place, button in (((0, 0), 1), ((1, 0.5), 3), ((0.5, 1), 1), ((0, 0), 1)):
        click(view, view.layout.scope.point_of(place), button)
    assert (view.walkthrough.places, view.walkthrough.positive) == ([(1, 0.5), (0.5, 1)], [False, True])


def test_keys_alone_place_points_learn_them_and_leave():
    view = TwoInputView((640, 360))
    press(view, pygame.K_5, pygame.K_UP, pygame.K_RETURN, pygame.K_MINUS, *[pygame.K_LEFT] * 5, pygame.K_RETURN)
    assert (view.walkthrough.places, view.walkthrough.positive) == ([(0.5, 0.6), (0, 0.6)], [True, False])
    press(view, pygame.K_k, pygame.K_ESCAPE)
    assert view.walkthrough.settled
    assert view.wants_exit


KEYS = [*map(ord, "1245sssfzr  -"), pygame.K_UP, pygame.K_RETURN]


@settings(max_examples=12)
@given(st.lists(st.sampled_from(KEYS) | st.tuples(st.integers(0, 300), st.integers(0, 359)), min_size=5, max_size=25))
def test_redrawing_what_changed_gives_the_whole_picture_and_stillness_redraws_nothing(actions):
    view, surface, shown = TwoInputView((640, 360)), Surface((640, 360), depth=32), Surface((640, 360), depth=32)
    for action in actions:
        click(view, action) if isinstance(action, tuple) else press(view, action)
        for _ in range(7):
            view.update(0.1)
        for area in view.draw(surface):
            shown.blit(surface, area, area)
    assert view.draw(surface) == []
    view.resize((640, 360))
    view.draw(surface)
    assert pixels(shown) == pixels(surface)
