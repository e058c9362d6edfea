"""The drawn installation, and the screens that show it: attract, meet the machine and the farewell."""

import numpy as np
import pygame
import pytest

from markone.kiosk.checks.proofs import page_faults
from markone.kiosk.view.installation import bays
from markone.kiosk.view.installation.scene import PARTS
from tests.kiosk.helpers import picture, says, visitor_at, words
from tests.kiosk.screens.test_screens import most_changes_in_a_second

WIDE, TALL = (640, 360), (360, 640)


def pixels(kiosk, place):
    """[height, width, 3] of a place on the cabinet."""
    surface = picture(kiosk)
    area = kiosk.screen.shot.on_screen.area(place).clip(kiosk.screen.shot.window)
    return pygame.surfarray.array3d(surface.subsurface(area)).swapaxes(0, 1).astype(int)


def test_the_bays_have_the_proportions_of_the_photograph():
    shot = (kiosk := visitor_at(awake=False, size=(1920, 1080)).kiosk).page and kiosk.screen.shot
    areas = [shot.area_of(part) for part in PARTS[1:]]
    assert [round(area.width / areas[0].width, 1) for area in areas] == [1, 2, 2, 1, 1]
    whole = areas[0].unionall(areas)
    assert round(whole.width / whole.height, 1) == 1.7


def test_the_lamps_that_are_drawn_are_the_cells_that_fire():
    visitor = visitor_at(awake=False, size=(1280, 720))
    visitor.wait(2)
    red = pixels(visitor.kiosk, (8, 17, 58, 58))[..., 0]
    rows, columns = (((np.arange(20) + 0.5) * length / 20).astype(int) for length in red.shape)
    lit = visitor.kiosk.screen.view.snapshot.lit
    assert 40 < lit.sum() < 300
    assert np.array_equal(red[np.ix_(rows, columns)] > 190, lit)


def test_knobs_response_lamps_and_meters_follow_the_machine():
    visitor = visitor_at(awake=False, size=(1280, 720))
    places = bays.KNOBS, bays.RESPONSES, bays.NEEDLES, bays.DOORS
    before = [pixels(visitor.kiosk, place) for place in places]
    visitor.wait(20)
    changed = [(pixels(visitor.kiosk, place) != old).any() for place, old in zip(places, before, strict=True)]
    assert changed == [True, True, True, False]


def test_no_letter_on_the_easel_is_cut_off_by_the_edge_of_its_card():
    deck = visitor_at(awake=False).kiosk.screen.show.deck
    for card in range(len(deck)):
        ink = deck.picture(card) > 128
        assert ink.sum() == ink[1:-1, 1:-1].sum() > 0


@pytest.mark.parametrize("frame_seconds", [1 / 60, 0.11, 1])
def test_the_card_the_retina_and_the_mark_agree_in_every_frame(frame_seconds):
    visitor = visitor_at(awake=False, frame_seconds=frame_seconds)
    screen, marks = visitor.kiosk.screen, set()
    deck, twin = screen.show.deck, screen.show.machine.copy()
    lit, labels = (
        {},
        {light.tobytes(): deck.labels[answer] for light, answer in zip(deck.light, deck.answers, strict=True)},
    )

    def check():
        if card := screen.view.card:
            if (key := card.framed.tobytes()) not in lit:
                twin.show_light(card.framed)
                twin.settle()
                lit[key] = twin.snapshot().lit
            assert np.array_equal(screen.view.snapshot.lit, lit[key])
            right = screen.said[0] == labels[key]
            assert says(visitor.kiosk, "attract.right" if right else "attract.wrong")
            assert not (right and screen.view.snapshot.turning.any())
            marks.add(right)

    visitor.after_frame = check
    visitor.wait(20)
    assert marks == {True, False}


@pytest.mark.parametrize("size", [WIDE, TALL])
@pytest.mark.parametrize("part", PARTS)
def test_a_touch_moves_in_on_that_part_and_the_card_is_one_tap_away(part, size):
    visitor = visitor_at(awake=False, size=size)
    kiosk = visitor.kiosk
    assert kiosk.page
    far = kiosk.screen.shot
    visitor.tap_at(far.area_of(part).center)
    visitor.wait(1)
    assert says(kiosk, f"meet.{part}")
    assert kiosk.screen.shot.projection.scale > 1.02 * far.projection.scale
    visitor.tap("onward")
    assert kiosk.screen_name == "teach"


def test_the_keys_reach_every_part_and_a_touch_reaches_a_neighbour():
    visitor = visitor_at("inside", "whole")
    kiosk = visitor.kiosk
    while kiosk.page.focus != "part":
        visitor.key("next")
    for part in PARTS:
        visitor.key("select")
        visitor.wait(1.5)
        assert says(kiosk, f"meet.{part}")
    visitor.tap_at(kiosk.screen.shot.area_of("response").center)
    assert says(kiosk, "meet.response")


def test_the_doors_open_on_the_wires():
    visitor = visitor_at("inside", "whole")
    assert visitor.kiosk.page
    middle = 110, 30, 70, 80
    assert pixels(visitor.kiosk, middle).mean() > 170
    visitor.tap_at(visitor.kiosk.screen.shot.area_of("plugboard").center)
    visitor.wait(3)
    wires = pixels(visitor.kiosk, middle)
    assert wires.mean() < 90
    assert (wires[..., 0] - wires[..., 2] > 80).any(), "no wire glows amber"


def test_look_inside_starts_at_the_camera():
    assert says(visitor_at("inside").kiosk, "inside.camera_why")


@pytest.mark.slow
def test_neither_the_lamps_nor_moving_about_flash():
    assert 0 < most_changes_in_a_second(visitor_at(awake=False), 8) <= 4
    visitor = visitor_at("inside", "whole")
    visitor.after_frame = lambda: visitor.finger(pygame.FINGERDOWN, visitor.kiosk.targets()["part"].center)
    assert 0 < most_changes_in_a_second(visitor, 9) <= 4


@pytest.mark.parametrize("size", [WIDE, TALL])
def test_the_last_page_shows_the_visitors_cards_and_scores(size):
    visitor = visitor_at("teach", "x_and_o", size=size, frame_seconds=0.5)
    visitor.teach()
    visitor.tap("test")
    visitor.give(visitor.x_or_o(1, 0.2), 1)
    exercise = visitor.kiosk.visit.exercise
    visitor.tap("finish")
    kiosk = visitor.kiosk
    painted = [look for piece in kiosk.page.pieces if isinstance(piece.look, tuple) for look in piece.look[1:2]]
    assert all((card.stimulus, False) in painted for card in exercise.cards)
    assert {"It gets 6 of your 6 cards right", "New cards: 1 of 1 right", "What it learned"} <= set(words(kiosk))
    assert not list(page_faults(kiosk.page))
    visitor.wait(40)
    assert kiosk.screen_name == "farewell"
    visitor.wait(6)
    assert kiosk.screen_name == "attract"
