"""The camera: films that the tests draw, through `look` and through the thread that serves a frame loop."""

import sys
import threading
import time
import weakref

import numpy as np
import pytest
from PIL import Image, ImageDraw

from markone.cards.camera import expose
from markone.cards.images import card_from_image
from markone.cards.live import capture
from markone.cards.live.capture import LiveCamera
from tests.cards.films import SIZE, STROKES, clean_card, film, is_same_retina, room, write_film
from tests.kiosk.helpers import wait_for

cv2 = pytest.importorskip("cv2")


def frames_of(seed, script, **options):
    return [frame for frame, _ in film(seed, script, **options)]


def seen_in(frames):
    from markone.cards.live.viewfinder import Viewfinder

    return list(map(Viewfinder().see, frames))


@pytest.fixture
def quick_camera(monkeypatch):
    monkeypatch.setattr(capture, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(capture, "ATTENTION_SECONDS", 0.3)


def test_look_gives_every_frame_and_stores_nothing(cli, tmp_path):
    shots = list(film(1004, [None, None, "T", "T", "T", None]))
    write_film(tmp_path / "film.avi", [frame for frame, _ in shots])
    frames = cli("look", "--camera", "film.avi", "--json").json
    assert [(each["frame"], each["blank"]) for each in frames] == [
        (n, card is None) for n, (_, card) in enumerate(shots)
    ]
    assert cli("look", "--camera", "film.avi").out.count("blank") == 2
    assert [path.name for path in tmp_path.iterdir()] == ["film.avi"]
    shots[2][1].save(tmp_path / "clean.png")
    clean = np.array([list(row) for row in cli("look", "clean.png", "--json").json[0]["retina"]])
    for each in frames:
        lit = np.array([list(row) for row in each["retina"]])
        assert (lit == "0").all() if each["blank"] else is_same_retina(lit, clean)


@pytest.mark.slow
def test_nine_frames_in_ten_give_the_clean_card_and_the_room_is_blank():
    right, blank = [], []
    for seed in range(1000, 1024):
        figure = list(STROKES)[seed % len(STROKES)]
        shots = list(film(seed, [None] * (seed % 3) + [figure] * 4 + [None] * 2))
        clean = expose(card_from_image(shots[2][1])) >= 128
        for (_, card), seen in zip(shots, seen_in(frame for frame, _ in shots), strict=True):
            if card:
                right.append(seen is not None and is_same_retina(seen.light >= 128, clean))
            else:
                blank.append(seen is None)
    assert np.mean(right) >= 0.9
    assert np.mean(blank) >= 0.95


def test_a_steady_card_is_one_sighting_and_the_next_card_is_another():
    seen = seen_in(frames_of(1004, ["E"] * 8 + ["O"] * 2, shake=0))
    assert None not in seen
    assert (len(set(seen[:8])), len(set(seen))) == (1, 2)


def test_a_card_with_nothing_on_it_is_blank():
    assert seen_in(frames_of(1002, [None, "nothing", "nothing"])) == [None] * 3


def test_a_cut_out_on_a_stick_before_a_wall():
    wall = Image.new("L", SIZE, 200)
    held = wall.copy()
    ImageDraw.Draw(held).polygon([(320, 90), (470, 340), (170, 340)], 40)
    ImageDraw.Draw(held).line([(320, 340), (320, 480)], 40, 8)
    empty, seen = seen_in(np.asarray(each.convert("RGB")) for each in (wall, held))
    assert empty is None
    assert is_same_retina(seen.light >= 128, expose(card_from_image(held)) >= 128)


def shaken(pictures, seed=0):
    """Frames from a camera that shakes by a few pixels, and whose exposure jumps."""
    rng = np.random.default_rng(seed)
    for picture in pictures:
        moved = np.asarray(picture.rotate(0, translate=rng.integers(-5, 6, 2).tolist()))[8:-8, 8:-8]
        yield (moved * rng.uniform(0.7, 1)).astype(np.uint8)


def test_a_cut_out_that_enters_a_cluttered_room_and_leaves_again():
    empty, shape = room(np.random.default_rng(3)), Image.new("L", SIZE)
    ImageDraw.Draw(shape).polygon([(320, 90), (470, 340), (170, 340)], 255)
    held = Image.composite(Image.new("RGB", SIZE, (200, 30, 30)), empty, shape)
    seen = seen_in(shaken([empty, empty, held, held, empty]))
    assert [each is None for each in seen] == [True, True, False, False, True]
    assert is_same_retina(seen[3].light >= 128, expose(card_from_image(shape)) >= 128)
    assert seen_in(shaken([held, empty])) == [None, None]  # The gap that it leaves is no figure.


@pytest.mark.parametrize("held_up", [False, True], ids=["between bars", "held up"])
def test_a_picture_of_a_hand_that_fills_part_of_the_frame(held_up):
    hand, skin = Image.new("RGB", (400, 400), (205, 205, 210)), (200, 140, 110)
    ImageDraw.Draw(hand).ellipse([130, 180, 270, 330], skin)
    for x, y in ((200, 400), (130, 50), (260, 50)):
        ImageDraw.Draw(hand).line([200, 260, x, y], skin, 80 if y == 400 else 34)
    empty = room(np.random.default_rng(3)) if held_up else Image.new("RGB", SIZE)
    frame = empty.copy()
    frame.paste(hand, (120, 40))
    (alone,) = seen_in([np.asarray(hand)])
    seen = seen_in(map(np.asarray, [empty, frame] if held_up else [frame]))[-1]
    assert is_same_retina(seen.light >= 128, alone.light >= 128)


@pytest.fixture
def poster():
    """A room with a poster that looks just like a card, and the same with a card held in front of it."""
    rng = np.random.default_rng(3)
    empty = room(rng)
    empty.paste(clean_card("E", rng).resize((190, 190)), (130, 130))
    held = empty.copy()
    held.paste(clean_card("O", rng).resize((380, 380)), (110, 60))
    return empty, held


def test_a_poster_that_never_moves_becomes_part_of_the_room_and_stays_so(poster, monkeypatch):
    from markone.cards.live import viewfinder

    monkeypatch.setattr(viewfinder, "FIXTURE_FRAMES", 3)
    empty, held = poster
    finder = viewfinder.Viewfinder()
    assert [finder.see(frame) is None for frame in shaken([empty] * 5)] == [False] * 3 + [True] * 2
    finder.forget()
    assert [finder.see(frame) is None for frame in shaken([empty] + [held] * 5)] == [True] + [False] * 5


def test_a_poster_that_a_card_uncovers_is_part_of_the_room(poster):
    empty, held = poster
    assert [each is None for each in seen_in(shaken([empty, held, empty, empty]))] == [False, False, True, True]


def test_a_card_stays_while_its_edge_is_hidden():
    card = Image.new("RGB", SIZE, "grey")
    card.paste("white", (170, 90, 470, 390))
    ImageDraw.Draw(card).ellipse([230, 150, 410, 330], outline="black", width=12)
    lost = room(np.random.default_rng(3))
    lost.paste(card.crop((224, 144, 416, 336)), (224, 144))
    first, second = seen_in(map(np.asarray, (card, lost)))
    assert first is second is not None


@pytest.mark.parametrize("size", [(1, 1), (3, 40), (16, 12), (330, 2)])
def test_frames_that_are_too_small_to_show_anything(size):
    frames = [np.full((*size[::-1], 3), level, np.uint8) for level in (0, 255, 100, 100)]
    assert seen_in(frames) == [None] * 4


class Device:
    """Stands in for `cv2.VideoCapture` of a webcam."""

    def __init__(self, frame):
        self.frame, self.plugged, self.running = frame, True, threading.Event()
        self.running.set()

    def read(self):
        time.sleep(0.02)
        self.running.wait()
        return self.plugged, self.frame

    def get(self, key):
        return 0

    def release(self):
        pass


@pytest.fixture
def device(monkeypatch, quick_camera):
    device = Device(frames_of(1004, ["T"])[0][..., ::-1].copy())
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: device)
    return device


def test_a_camera_that_is_unplugged_is_picked_up_again(device, caplog):
    with LiveCamera(0) as camera:
        wait_for(camera.latest)
        device.plugged = False
        wait_for(lambda: not camera.connected and caplog.text)
        assert camera.latest() is None
        assert caplog.text.count("camera 0 gives no picture") == 1
        device.plugged = True
        wait_for(camera.latest)


def test_a_camera_that_hangs_keeps_nobody_waiting(device):
    with LiveCamera(0) as camera:
        wait_for(camera.latest)
        device.running.clear()
        wait_for(lambda: camera.latest() is None)
        assert not camera.connected
        device.running.set()


def test_a_camera_that_nobody_asks_forgets_the_figure_and_the_room(device):
    with LiveCamera(0) as camera:
        wait_for(camera.latest)
        viewfinder = camera._viewfinder
        kept = [weakref.ref(each) for each in (viewfinder._room, viewfinder._held_in, camera.latest())]
        wait_for(lambda: all(each() is None for each in kept))
        assert camera.connected


def test_the_panel_shows_what_is_held_up_and_clears_when_it_is_lost(device):
    from markone.panel.desk import Desk
    from markone.panel.playback import Playback
    from markone.session.sources import open_session

    desk = Desk(Playback(open_session(None)))
    machine = desk.playback.machine
    with LiveCamera(0) as desk.camera:
        wait_for(lambda: desk.tick(0.1) or (desk.camera.latest() and machine.lit.any()))
        assert is_same_retina(machine.lit, desk.camera.latest().light >= 128)
        desk.teach("E")
        device.plugged = False
        wait_for(lambda: desk.tick(0.1) or "no picture" in desk.notice)
    assert machine.values.any()
    assert not machine.light.any()


def test_a_picture_of_the_panel_with_a_film(cli, tmp_path):
    for name, figure in {"card": "T", "room": None}.items():
        write_film(tmp_path / f"{name}.avi", frames_of(1004, [None, figure]))
        assert cli("panel", "--camera", f"{name}.avi", "--screenshot", f"{name}.png", "--size", "640x360").code == 0
    assert (tmp_path / "card.png").read_bytes() != (tmp_path / "room.png").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--camera", "absent.avi"], "neither a camera's number nor a video"),
        (["--camera", "text.avi"], "not a video"),
        (["--camera", "-1"], "from 0 to 99"),
        (["--camera", "text.avi", "text.avi"], "either images or --camera"),
        ([], "either images or --camera"),
        (["--camera", "text.avi", "--contact-sheet", "sheet.png"], "never stored"),
    ],
)
def test_refusals(cli, tmp_path, arguments, cause):
    (tmp_path / "text.avi").write_text("no film")
    finished = cli("look", *arguments)
    assert (finished.code, cause in " ".join(finished.err.split())) == (2, True)


@pytest.mark.parametrize("command", [("look", "--camera", "0"), ("kiosk", "exhibit.toml", "--check")])
def test_without_the_extra(cli, tmp_path, monkeypatch, command):
    (tmp_path / "exhibit.toml").write_text("camera = 0")
    monkeypatch.setitem(sys.modules, "cv2", None)
    finished = cli(*command)
    assert (finished.code, "markone[camera]" in finished.err) == (2, True)
