import pygame

from markone.kiosk.service.sound import Sound
from tests.kiosk.helpers import says, visitor_at

PIN = {"pin": "2718"}


def enter(visitor, digits):
    visitor.hold_corner()
    visitor.tap(*(f"digit.{digit}" for digit in digits), "enter")


def test_with_no_pin_there_is_no_staff_screen():
    visitor = visitor_at()
    visitor.hold_corner()
    visitor.key("staff")
    assert visitor.kiosk.screen_name == "menu"


def test_a_tap_or_a_swipe_in_the_corner_is_not_a_hold():
    visitor = visitor_at(changes=PIN)
    visitor.tap_at((5, 5))
    visitor.wait(4)
    visitor.finger(pygame.FINGERDOWN, (5, 5))
    visitor.finger(pygame.FINGERMOTION, (200, 30))
    visitor.wait(4)
    assert visitor.kiosk.screen_name == "menu"


def test_only_the_pin_opens_it_and_its_keys_work():
    sound = Sound(60)
    visitor = visitor_at(changes=PIN, sound=sound)
    enter(visitor, "27181")
    assert says(visitor.kiosk, "staff.refused")
    enter(visitor, "2718")
    visitor.tap(*["louder"] * 5, "quieter", "lamp_test", "back", "touch_test", "back")
    assert sound.volume == 90
    assert not visitor.kiosk.wants_exit
    visitor.tap("exit")
    assert visitor.kiosk.wants_exit


def test_three_wrong_pins_bar_it_for_a_minute_through_any_reset():
    visitor = visitor_at(changes=PIN, frame_seconds=0.5)
    for _ in range(3):
        enter(visitor, "1")
    visitor.tap("start_over")
    visitor.hold_corner()
    assert not visitor.offered("digit.2")
    visitor.wait(56)
    enter(visitor, "2718")
    assert visitor.kiosk.screen_name == "staff"


def test_a_staff_screen_that_is_left_open_locks_itself():
    visitor = visitor_at(changes=PIN, frame_seconds=1)
    enter(visitor, "2718")
    visitor.wait(81)
    visitor.wake()
    assert visitor.kiosk.screen_name == "teach"
