import pygame
import pytest

from markone.kiosk.config.keys import Keys
from markone.ui.input import InputReader, KeyPress, Scroll, Touch, key_code
from markone.ui.two_input.view import TwoInputView
from tests.kiosk.helpers import visitor_at
from tests.panel.helpers import Visitor, letters

US = "qwertyuiopasdfghjklzxcvbnm"
RUSSIAN = dict(zip(US, "йцукенгшщзфывапролдячсмить", strict=True))
SCANCODES = {"[": 47, ";": 51, ",": 54, "-": 45, "2": 31} | {key: ord(key) - ord("a") + 4 for key in US}
"""The USB keyboard standard's numbers for the keys of a US keyboard."""


def event(place, types, kind=pygame.KEYDOWN):
    return pygame.Event(kind, key=ord(types), scancode=SCANCODES[place])


def type_in_russian(app, places):
    for place in places:
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            app.handle(event(place, RUSSIAN[place], kind))


def test_every_russian_letter_is_the_latin_one_on_its_key():
    assert "".join(chr(key_code(event(place, RUSSIAN[place]))) for place in US) == US


@pytest.mark.parametrize(
    ("place", "types", "meant"),
    [
        pytest.param("q", "a", "a", id="azerty"),
        pytest.param(";", "m", "m", id="azerty-m"),
        pytest.param("m", ",", ",", id="azerty-comma"),
        pytest.param("q", "'", "'", id="dvorak-apostrophe"),
        pytest.param("x", "q", "q", id="dvorak"),
        pytest.param("y", "z", "z", id="qwertz"),
        pytest.param("2", "\u010d", "2", id="lithuanian-digit"),
        pytest.param("[", "\u0445", "[", id="russian-bracket"),
        pytest.param("-", "\u0e02", "-", id="thai-minus"),
        pytest.param("s", "\u03c3", "s", id="greek"),
    ],
)
def test_a_key_is_the_ascii_character_that_it_types_or_else_the_us_key_at_its_place(place, types, meant):
    assert chr(key_code(event(place, types))) == meant


def test_a_letter_key_remapped_to_an_arrow_is_the_arrow():
    assert key_code(pygame.Event(pygame.KEYDOWN, key=pygame.K_LEFT, scancode=4)) == pygame.K_LEFT


def test_the_panel_the_two_input_view_and_arcade_buttons_work_under_a_russian_layout():
    panel = Visitor(letters()).panel
    type_in_russian(panel, "lq")
    assert (panel.desk.shows_values, panel.wants_exit) == (True, True)

    view = TwoInputView((640, 360))
    type_in_russian(view, "k")
    assert view.walkthrough.settled

    kiosk = visitor_at(changes={"keys": Keys(next="x", select="z")}).kiosk
    type_in_russian(kiosk, "lxz")
    assert (kiosk.visit.language.code, kiosk.screen_name) == ("ru", "hands.knob")


def test_a_held_key_repeats_until_it_is_released_under_any_layout_or_the_focus_goes():
    reader = InputReader()
    down, up_in_russian = event("z", "z"), event("z", RUSSIAN["z"], pygame.KEYUP)
    events = down, down, up_in_russian, down, pygame.Event(pygame.WINDOWFOCUSLOST), down
    presses = [press for each in events if (press := reader.read(each, (640, 360), 0))]
    assert presses == [KeyPress(pygame.K_z, repeat) for repeat in (False, True, False, False)]


def test_the_wheel_turns_where_the_pointer_last_was_and_fingers_are_in_pixels():
    reader = InputReader()
    finger = pygame.Event(pygame.FINGERMOTION, touch_id=3, finger_id=1, x=0.5, y=0.25)
    assert reader.read(finger, (640, 360), 0) == Touch("move", (3, 1), (320, 90))
    assert reader.read(pygame.Event(pygame.MOUSEWHEEL, y=-2), (640, 360), 0) == Scroll((320, 90), -2)
