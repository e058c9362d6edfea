"""The exhibit with a camera: a simulated one, and a film on an X server."""

import gc
import time
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from markone.cards.live.capture import sightings
from markone.errors import InputError
from markone.kiosk.activities.categories import letter
from markone.kiosk.activities.lookout import KEPT_SECONDS
from markone.kiosk.activities.stimuli import Drawing, PrintedCard
from markone.kiosk.checks.staged_camera import StagedCamera
from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.screens.teaching import begin_lesson
from markone.kiosk.service.counts import DailyCounts
from tests.cards.films import film, write_film
from tests.kiosk.helpers import (
    kiosk_command,
    says,
    shipped,
    started,
    status_in,
    visitor_at,
    wait_for,
    written,
    x_server,
    xdotool,
)


@pytest.fixture
def camera():
    return StagedCamera()


@pytest.fixture
def visitor(camera):
    return visitor_at("teach", "x_and_o", camera=camera)


def hold_up(visitor, camera, name, seconds=1):
    camera.hold(drawing := visitor.x_or_o(name, 0.3))
    visitor.wait(seconds)
    return drawing.light()


def test_a_card_is_seen_at_once_and_stays_a_while_after_it_is_lowered(visitor, camera):
    machine = visitor.kiosk.screen.exercise.machine
    light = hold_up(visitor, camera, 0, seconds=0.1)
    assert np.array_equal(machine.light, light)
    visitor.wait(1)
    hold_up(visitor, camera, 1, seconds=0.1)  # A glimpse of something else, as it goes down.
    camera.hold(None)
    visitor.wait(KEPT_SECONDS - 1)
    assert np.array_equal(machine.light, light)
    visitor.wait(1.5)
    assert not machine.light.any()


def test_a_named_card_is_not_offered_again_and_a_drawing_is_not_replaced(visitor, camera):
    screen = visitor.kiosk.screen
    hold_up(visitor, camera, 0)
    visitor.tap("name.0")
    visitor.wait(4)
    assert screen.stimulus is None
    visitor.draw(visitor.x_or_o(1))
    hold_up(visitor, camera, 1)
    assert isinstance(screen.stimulus, Drawing)


@pytest.mark.parametrize(("count", "keys"), [(6, ["enough"]), (10, [])])
def test_six_to_ten_cards_held_up_teach_it_and_are_forgotten_with_the_visit(visitor, camera, count, keys):
    visitor.frame_seconds = 0.5
    for number in range(count):
        hold_up(visitor, camera, number % 2, seconds=4)
        assert visitor.offered("enough") == (number >= 6)
        visitor.tap(f"name.{number % 2}")
    visitor.tap(*keys)
    hold_up(visitor, camera, 1, seconds=4)
    visitor.tap("skip")
    assert says(visitor.kiosk, "verdict.score", right=count, total=count)
    visitor.tap("test")
    visitor.wait(2)
    assert says(visitor.kiosk, "test.says", thing="O")
    cards = [weakref.ref(card.stimulus) for card in visitor.kiosk.visit.exercise.cards]
    assert [type(card()) for card in cards] == [PrintedCard] * count
    visitor.tap("start_over")
    gc.collect()
    assert [card() for card in cards] == [None] * count


def test_a_steady_card_takes_the_place_of_the_curators_until_it_is_lowered(visitor, camera):
    begin_lesson(visitor.kiosk.visit, tuple(replace(letter(name), own=True) for name in "EX"))
    screen = visitor.kiosk.screen
    dealt = screen.stimulus
    light = hold_up(visitor, camera, 1, seconds=0.2)
    assert screen.stimulus is dealt
    visitor.wait(1)
    assert np.array_equal(screen.exercise.machine.light, light)
    camera.hold(None)
    visitor.wait(KEPT_SECONDS + 1)
    assert screen.stimulus is not None
    assert not screen.from_camera
    hold_up(visitor, camera, 1)
    visitor.tap("ready_made")
    visitor.wait(1)
    assert not screen.from_camera


class FilmedCamera:
    """Plays a film to the kiosk at the visitor's pace. Every frame takes the path of a device's."""

    connected, seen = True, None

    def __init__(self, video):
        self.frames = sightings(video)

    def latest(self):
        return self.seen

    def play(self, visitor, frames):
        for _ in range(frames):
            self.seen = next(self.frames)
            visitor.wait(0.5)


def hand_sign_score(taught, rest, video):
    """Film (photograph, name) pairs in turn, teach the first lot through the screens, and read the answers to the rest.

    The rest are never named, since naming a card in the test would teach it. One that is not seen counts as wrong.
    """
    wall = np.full((480, 640, 3), 200, np.uint8)
    hands = [np.asarray(Image.open(path).convert("RGB").resize((480, 480))) for path, _ in [*taught, *rest]]
    wide = [np.pad(hand, ((0, 0), (80, 80), (0, 0)), "edge") for hand in hands]
    camera = FilmedCamera(write_film(video, (frame for hand in wide for frame in (hand, hand, hand, wall))))
    visitor = visitor_at("teach", "x_and_o", camera=camera, frame_seconds=0.5)
    for _, name in taught:
        camera.play(visitor, 3)
        visitor.tap(f"name.{name}")
        camera.play(visitor, 1)
        visitor.wait(3)
    visitor.tap("skip", "test")
    assert sorted(visitor.kiosk.visit.exercise.names) == [0] * 5 + [1] * 5
    right = 0
    for _, name in rest:
        camera.play(visitor, 3)
        right += says(visitor.kiosk, "test.says", thing="XO"[name])
        if visitor.offered("rub_out"):
            visitor.tap("rub_out")
        camera.play(visitor, 1)
    return right / len(rest)


def hand_sign_lots(first, second):
    """The first five photographs of each sign, in turn, and the rest."""
    taught = [(sign[number], name) for number in range(5) for name, sign in enumerate((first, second))]
    return taught, [(path, name) for name, sign in enumerate((first, second)) for path in sign[5:]]


@pytest.mark.slow
@pytest.mark.parametrize("signs", ["02", "05", "25"])
def test_a_visit_taught_five_of_each_of_two_hand_signs_names_the_rest(shared, tmp_path, signs):
    pytest.importorskip("cv2")
    photographs = [sorted((shared / "data" / "hand_signs" / sign).iterdir()) for sign in signs]
    score = hand_sign_score(*hand_sign_lots(*photographs), tmp_path / "hands.avi")
    print(f"signs {signs}: right {score:.3f}")
    assert score >= 0.8


def test_only_a_connected_camera_is_mentioned(visitor, camera):
    assert says(visitor.kiosk, "teach.camera")
    camera.connected = False
    visitor.wait(0.2)
    assert not says(visitor.kiosk, "teach.camera")
    assert not says(visitor_at("teach", "x_and_o").kiosk, "teach.camera")


def test_the_key(tmp_path):
    pytest.importorskip("cv2")
    assert shipped().camera is None
    for value, source in {"0": 0, '"2"': 2, '"film.avi"': tmp_path / "film.avi"}.items():
        assert load_exhibit(written(tmp_path, f"camera = {value}")).camera == source
    for value in ("true", "-1", "1.5", '""'):
        with pytest.raises(InputError, match="camera's number"):
            load_exhibit(written(tmp_path, f"camera = {value}"))


@pytest.mark.slow
@pytest.mark.parametrize("size", [(800, 450), (450, 800)], ids=["landscape", "portrait"])
def test_a_whole_visit_by_a_filmed_card(tmp_path, size):
    """Nothing is drawn or dealt, so only cards from the film can get the visitor to the verdict."""
    pytest.importorskip("cv2")
    script = ["X"] * 8 + [None] * 2 + ["O"] * 8 + [None] * 2
    video = write_film(tmp_path / "film.avi", (frame for frame, _ in film(1004, script)), rate=8)
    path, state = written(tmp_path, 'state_folder = "state"\ncamera = "film.avi"'), tmp_path / "state"
    camera = StagedCamera()
    twin = visitor_at(size=size, awake=False, camera=camera)  # goes through the same steps, to tell where things are

    def press(name, screen):
        twin.wait_for(lambda: twin.kiosk.takes_touch(name))
        place = twin.kiosk.targets()[name].center
        twin.tap(name)

        def arrives():
            xdotool(environment, "mousemove", *place, "click", 1)
            time.sleep(1.2)
            return status_in(state)["screen"] == screen

        wait_for(arrives)

    with x_server(size) as environment, started(kiosk_command(path), env=environment | {"SDL_AUDIODRIVER": "none"}):
        wait_for(lambda: status_in(state).get("screen") == "attract")
        press("wake", "teach")
        names = [twin.kiosk.targets()[f"name.{name}"].center for name in (0, 1)]

        def names_a_card():
            names.reverse()
            xdotool(environment, "mousemove", *names[0], "click", 1)
            time.sleep(0.7)
            return status_in(state)["screen"] != "teach"

        wait_for(names_a_card, 120)
        wait_for(lambda: status_in(state)["screen"] == "verdict")
        video.unlink()
        wait_for(lambda: "going on without it" in (state / "kiosk.log").read_text("utf-8"))
        twin.teach(skips=True)
        press("finish", "farewell")
    assert status_in(state)["restarts"] == 0
    assert DailyCounts(state).totals()["taught"] == 1
    assert all(b"\0" not in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
