import weakref
from datetime import datetime

import pygame
import pytest
from pygame.event import Event

from markone.kiosk.activities.categories import FISH, sketch
from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.config.settings import IdleSettings
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.sound import Sound
from tests.kiosk.helpers import picture, visitor_at, written


class Ears(Sound):
    machine = None

    def follow(self, machine):
        super().follow(machine)
        self.machine = machine


def test_a_minute_idle_then_twenty_seconds_of_warning_then_attract():
    visitor = visitor_at("teach", frame_seconds=0.5)
    for seconds, screen in ((59, "choose"), (1, "warning"), (19, "warning"), (1, "attract")):
        visitor.wait(seconds)
        assert visitor.kiosk.screen_name == screen


def test_a_touch_ends_the_warning_and_does_nothing_else():
    visitor = visitor_at("teach", frame_seconds=1)
    key = visitor.kiosk.targets()["x_and_o"].center
    visitor.wait(70)
    visitor.tap_at(key)
    visitor.wait(50)
    assert visitor.kiosk.screen_name == "choose"


def test_watching_the_practice_is_not_idleness():
    visitor = visitor_at("teach", "x_and_o", frame_seconds=0.5, changes={"idle": IdleSettings(seconds=10)})
    visitor.teach()
    visitor.wait(5)
    assert visitor.kiosk.screen_name == "verdict"


def test_start_over_works_during_the_warning():
    visitor = visitor_at("teach", frame_seconds=1)
    visitor.wait(70)
    visitor.tap("start_over")
    assert visitor.kiosk.screen_name == "menu"


def stuck_touch(visitor):
    visitor.finger(pygame.FINGERMOTION, 100 + visitor.rng.normal(0, 3, 2), finger=5)


def stuck_key(visitor):
    visitor.kiosk.handle(Event(pygame.KEYDOWN, key=pygame.K_RIGHT))


def chattering_key(visitor):
    stuck_key(visitor)
    visitor.kiosk.handle(Event(pygame.KEYUP, key=pygame.K_RIGHT))


def restless_palm(visitor):
    """Contacts that come and go within 40 mm."""
    finger, point = visitor.rng.randint(4), 100 + visitor.rng.uniform(-18, 18, 2)
    for kind in (pygame.FINGERUP, pygame.FINGERDOWN, pygame.FINGERMOTION):
        visitor.finger(kind, point, finger)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "seconds"), [(stuck_touch, 82), (stuck_key, 82), (chattering_key, 122), (restless_palm, 122)]
)
def test_a_stuck_contact_neither_holds_off_the_reset_nor_wakes_it_again(fault, seconds):
    visitor = visitor_at("teach", "x_and_o", frame_seconds=1)
    visitor.finger(pygame.FINGERDOWN, (100, 100), finger=5)
    visitor.after_frame = lambda: fault(visitor)
    visitor.wait(seconds)
    for _ in range(10):
        assert visitor.kiosk.screen_name == "attract"
        visitor.wait(1)
    visitor.finger(pygame.FINGERDOWN, (320, 330), finger=8)
    assert visitor.kiosk.screen_name == "teach"


@pytest.mark.slow
def test_a_queue_that_presses_only_one_key_is_not_taken_for_a_fault():
    visitor, seen = visitor_at(frame_seconds=1), set()
    for _ in range(130):
        visitor.key("select")
        seen.add(visitor.kiosk.screen_name)
    assert "farewell" in seen
    assert "warning" not in seen


def test_a_reader_who_presses_only_next_is_not_taken_for_a_fault():
    visitor = visitor_at("story", "ideas", frame_seconds=1)
    for _ in range(4):
        visitor.wait(25)
        visitor.tap("next")
    assert visitor.kiosk.screen_name == "story.machine"


@pytest.mark.parametrize("way", ["start_over", "next_person", "countdown", "idle", "mid-practice"])
def test_no_reset_leaves_a_drawing_a_machine_or_a_language_behind(way):
    visitor = visitor_at("language.ru", "teach", "doodles", frame_seconds=0.5, sound=Sound())
    kiosk, surface = visitor.kiosk, pygame.Surface((640, 360), depth=32)
    for number in range(6):
        visitor.give(sketch(FISH, visitor.rng), number % 2)
        kiosk.draw(surface)
    exercise = kiosk.screen.exercise
    traces = [weakref.ref(thing) for thing in (exercise, exercise.machine, *(card.stimulus for card in exercise.cards))]
    del exercise
    if way == "mid-practice":
        visitor.wait(7)
    else:
        visitor.tap("test", "menu", "inside", "next")
    kiosk.draw(surface)
    if way in ("next_person", "countdown"):
        visitor.tap(*["next"] * 4, "finish")
    if way in ("countdown", "idle"):
        visitor.wait(46 if way == "countdown" else 81)
    else:
        visitor.tap("start_over" if way == "mid-practice" else way)
    assert [trace() for trace in traces] == [None] * 8
    visitor.to_menu()
    kiosk.draw(surface)
    assert surface.get_buffer().raw == picture(visitor_at().kiosk).get_buffer().raw


@pytest.mark.parametrize("keys", [("inside", *["next"] * 5), ("break",), ("story", "today")], ids=lambda keys: keys[0])
def test_each_activity_ends_on_the_next_person(keys):
    visitor = visitor_at("language.ru", *keys, "finish", "next_person")
    assert (visitor.kiosk.screen_name, visitor.kiosk.visit.language.code) == ("attract", "en")


def test_outside_opening_hours_it_is_dark_and_silent_until_touched(tmp_path):
    own = load_exhibit(written(tmp_path, 'hours.daily = "10:00-17:00"\nsound.attract = true'))
    clock, ears = [datetime(2027, 1, 5, 12)], Ears()
    visitor = visitor_at(
        awake=False, frame_seconds=1, changes={"hours": own.hours, "sound": own.sound}, now=lambda: clock[0], sound=ears
    )
    visitor.wait(1)
    assert ears.machine is not None
    clock[0] = datetime(2027, 1, 5, 23)
    visitor.wait(1)
    assert not pygame.surfarray.array3d(picture(visitor.kiosk)).any()
    assert ears.machine is None
    visitor.wake()
    assert visitor.kiosk.screen_name == "teach"
    visitor.wait(81)
    assert visitor.kiosk.screen_name == "closed"
    clock[0] = datetime(1970, 1, 6, 12)
    visitor.wait(1)
    assert visitor.kiosk.screen_name == "attract"


def test_attract_is_silent_by_default_and_a_lesson_is_heard():
    ears = Ears()
    visitor = visitor_at(awake=False, sound=ears)
    visitor.wait(1)
    assert ears.machine is None
    visitor.wake()
    assert ears.machine is visitor.kiosk.screen.exercise.machine


def test_a_visit_and_each_activity_in_it_count_once():
    counts = DailyCounts()
    visitor = visitor_at(
        "break", "menu", "break", "menu", "inside", "start_over", "break", frame_seconds=1, counts=counts
    )
    visitor.wait(81)
    totals = counts.totals()
    assert {name: totals[name] for name in totals if name != "seconds"} == {
        "visits": 2,
        "broke_it": 2,
        "looked_inside": 1,
        "idle_resets": 1,
        "language.en": 2,
        "ended.break": 1,
        "ended.inside": 1,
    }
