import pygame
import pytest
from pygame.event import Event

from markone.kiosk.activities.categories import CROSS, sketch
from markone.kiosk.config.keys import Keys
from tests.kiosk.helpers import click, picture, says, visitor_at


def on_pad(visitor, x, y):
    pad = visitor.pad
    return pad.x + x * pad.width, pad.y + y * pad.height


def pin_pad():
    """The one screen on which every press acts, however soon it follows the last."""
    visitor = visitor_at(changes={"pin": "1234"})
    visitor.key("staff")
    return visitor, visitor.kiosk.targets()["digit.1"].center


def digits(kiosk):
    return sum(lettering.text.count("•") for _, lettering in kiosk.page.words)


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("mouse_first", [True, False])
def test_a_tap_that_arrives_as_finger_and_mouse_acts_once(marked, mouse_first):
    visitor, point = pin_pad()
    copies = [lambda: visitor.tap_at(point), lambda: click(visitor.kiosk, point, touch=marked)]
    for copy in copies[::-1] if mouse_first else copies:
        copy()
    assert digits(visitor.kiosk) == 1


def test_a_finger_made_from_the_mouse_is_dropped_but_two_real_clicks_act_twice():
    visitor, (x, y) = pin_pad()
    visitor.kiosk.handle(Event(pygame.FINGERDOWN, touch_id=-1, finger_id=0, x=x / 640, y=y / 360))
    assert digits(visitor.kiosk) == 0
    click(visitor.kiosk, (x, y))
    click(visitor.kiosk, (x, y))
    click(visitor.kiosk, (x, y), button=3)
    assert digits(visitor.kiosk) == 2


def test_a_stroke_that_arrives_as_finger_and_mouse_is_one_stroke():
    visitor = visitor_at("teach", "x_and_o")
    for finger, mouse, at in (
        (pygame.FINGERDOWN, pygame.MOUSEBUTTONDOWN, 0.2),
        (pygame.FINGERMOTION, pygame.MOUSEMOTION, 0.8),
    ):
        visitor.finger(finger, on_pad(visitor, at, at))
        visitor.kiosk.handle(Event(mouse, pos=on_pad(visitor, at, at)))
    assert len(visitor.kiosk.screen.stimulus.strokes) == 1


def test_a_double_tap_does_not_act_on_the_next_screen_too():
    visitor = visitor_at()
    point = visitor.kiosk.targets()["teach"].center
    click(visitor.kiosk, point)
    visitor.wait(0.1)
    click(visitor.kiosk, point)
    assert visitor.kiosk.screen_name == "choose"


@pytest.mark.parametrize("size", [(800, 450), (1000, 1000), (2000, 500), (720, 1280)])
def test_fingers_follow_the_window_and_targets_lie_where_they_are_drawn(size):
    visitor = visitor_at(size=(300, 300))
    visitor.wait(1)
    visitor.kiosk.resize(size)
    surface = picture(visitor.kiosk)
    amber = pygame.mask.from_threshold(surface, (240, 180, 90), (25, 30, 30)).connected_component()
    x, y = amber.centroid()
    assert visitor.kiosk.targets()["teach"].collidepoint(x, y)
    visitor.kiosk.handle(Event(pygame.FINGERDOWN, touch_id=7, finger_id=0, x=x / size[0], y=y / size[1]))
    assert visitor.kiosk.screen_name == "choose"


def test_two_fingers_make_two_strokes():
    visitor = visitor_at("teach", "x_and_o")
    for kind, y in ((pygame.FINGERDOWN, 0.1), (pygame.FINGERMOTION, 0.5), (pygame.FINGERMOTION, 0.9)):
        for finger, x in enumerate((0.25, 0.75)):
            visitor.finger(kind, on_pad(visitor, x, y), finger)
    strokes = visitor.kiosk.screen.stimulus.strokes
    assert [[round(x, 2) for x, _ in stroke] for stroke in strokes] == [[0.25] * 3, [0.75] * 3]


def test_a_stroke_that_leaves_the_pad_stays_on_it_and_presses_nothing():
    visitor = visitor_at("teach", "x_and_o")
    visitor.finger(pygame.FINGERDOWN, on_pad(visitor, 0.5, 0.5))
    for kind in (pygame.FINGERMOTION, pygame.FINGERUP):
        visitor.finger(kind, visitor.kiosk.targets()["start_over"].center)
    assert visitor.kiosk.screen.stimulus.strokes[0][-1][1] == 1


def test_a_stuck_finger_does_not_stop_others_from_drawing_and_pressing():
    visitor = visitor_at("teach", "x_and_o")
    visitor.finger(pygame.FINGERDOWN, (600, 150), finger=9)
    visitor.give(sketch(CROSS, visitor.rng), 0)
    assert says(visitor.kiosk, "teach.unsure")


def test_the_first_touch_wakes_and_does_nothing_else():
    visitor = visitor_at(awake=False)
    point = visitor.kiosk.targets()["wake"].center
    click(visitor.kiosk, point)
    click(visitor.kiosk, point, touch=True)
    visitor.wait(0.5)
    click(visitor.kiosk, point)
    assert says(visitor.kiosk, "teach.draw", thing="X")


def test_one_remapped_key_alone_teaches_tests_and_resets():
    visitor = visitor_at(awake=False, changes={"keys": Keys(select="z")})
    seen = []
    for _ in range(36):
        visitor.kiosk.handle(Event(pygame.KEYDOWN, key=pygame.K_z))
        visitor.kiosk.handle(Event(pygame.KEYUP, key=pygame.K_z))
        visitor.wait(3.5 if visitor.kiosk.screen_name == "teach" else 1.5)
        seen.append(visitor.kiosk.screen_name)
        if seen[-2:] == ["farewell", "attract"]:
            break
    assert list(dict.fromkeys(seen)) == ["teach", "practice", "verdict", "test", "farewell", "attract"]


def test_keys_reach_every_target_both_ways_and_show_which():
    visitor = visitor_at("inside", "next")
    frames = []
    for action in ("next", "previous"):
        for _ in visitor.kiosk.targets():
            visitor.key(action)
            frames.append(visitor.kiosk.page.pieces[-1].area)
    assert {pygame.Rect(area).center for area in frames} == {
        visitor.kiosk.page.viewport.rect(*target.rect.inflate(14, 14)).center
        for target in visitor.kiosk.page.targets.values()
    }


def test_the_language_changes_in_mid_lesson_and_loses_nothing():
    visitor = visitor_at("teach", "x_and_o")
    visitor.give(sketch(CROSS, visitor.rng), 0)
    visitor.tap("preferences", "language.ru")
    assert (visitor.kiosk.visit.language.code, len(visitor.kiosk.screen.exercise.cards)) == ("ru", 1)
    visitor.key("language")
    assert visitor.kiosk.visit.language.code == "zh-Hans"


def test_no_key_leaves_the_exhibit():
    visitor = visitor_at(changes={"pin": "1234"})
    for name, code in vars(pygame).items():
        if name.startswith("K_"):
            visitor.kiosk.handle(Event(pygame.KEYDOWN, key=code, mod=pygame.KMOD_ALT | pygame.KMOD_CTRL))
            visitor.kiosk.update(0.3)
    visitor.kiosk.handle(Event(pygame.QUIT))
    assert not visitor.kiosk.wants_exit
