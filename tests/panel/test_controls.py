import random
from pathlib import Path

import numpy as np
import pygame
import pytest
from PIL import Image

from markone.cards.figures import figure_picture
from markone.machine.machine import Machine
from markone.panel.commentary import commentary
from markone.panel.playback import Playback
from markone.session.sources import open_session
from markone.spec.options import Options
from markone.ui.shapes import around
from tests.panel.helpers import SIZE, Visitor, dots, letters, settle


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def visitor():
    """Before an untaught machine that is looking at its first card."""
    playback = letters()
    playback.skip(3.5)
    return Visitor(playback)


@pytest.fixture
def teacher(visitor):
    """Who has taught it one card by hand."""
    visitor.type("1")
    settle(visitor.desk)
    return visitor


def says(visitor):
    return commentary(visitor.desk, visitor.machine.snapshot())


@pytest.mark.parametrize("teach", [lambda v: v.push("X"), lambda v: v.type("2")], ids=["mouse", "key"])
def test_teaching_by_hand_turns_the_firing_knobs_and_sends_the_operator_away(visitor, teach):
    teach(visitor)
    assert "gave no answer" in says(visitor)
    settle(visitor.desk)
    assert visitor.machine.values == pytest.approx(0.55 * visitor.machine.active)
    assert (visitor.machine.response, list(visitor.desk.playback.wrong)) == ("X", [True])
    teach(visitor)
    assert "nothing turns" in says(visitor)


def test_run_pause_and_one_card(visitor):
    playback = visitor.desk.playback
    visitor.push("PAUSE")
    assert not playback.moving
    for cards, step in ((1, lambda: visitor.push("ONE CARD")), (2, lambda: visitor.type("n"))):
        step()
        settle(visitor.desk)
        assert (playback.lessons, visitor.machine.turn) == (cards, None)
    visitor.type("SPACE")
    assert playback.moving
    visitor.type("SPACE")
    assert not playback.moving


def test_the_speed_selector(visitor):
    visitor.drag(visitor.panel.viewport.at(530, 1040))
    assert visitor.desk.playback.speed == "max"
    visitor.type("EQUALS", "MINUS")
    assert visitor.desk.playback.speed == "100"


def test_drawing_on_the_retina_leaves_no_gaps_and_a_click_toggles(visitor):
    centre, wanted = visitor.panel.sensory.monitor.centre, np.zeros((20, 20), bool)
    visitor.push("CLEAR")
    visitor.drag(centre(62), centre(77))
    visitor.drag(centre(65))
    visitor.type("r", "LEFT", "DOWN", "RETURN")
    settle(visitor.desk)
    wanted[3, 2:18] = wanted[11, 9] = True
    wanted[3, 5] = False
    assert (visitor.machine.lit == wanted).all()


def test_a_clicked_knob_shows_its_wires_on_the_retina(visitor):
    monitor, board = visitor.panel.sensory.monitor, visitor.machine.cabinet.plugboard
    visitor.push("CLEAR")
    settle(visitor.desk)
    unit = next(unit for unit in range(300, 512) if len(set(board.cells[0, :, unit])) == 20)
    visitor.drag(visitor.panel.association.rack.cell(unit).center)
    picture = visitor.sees()
    brightest = [picture[y - 1 : y + 2, x - 1 : x + 2].max() for x, y in map(monitor.centre, range(400))]
    assert set(np.flatnonzero(np.array(brightest) > 120)) == set(board.cells[0, :, unit])
    assert unit in visitor.panel.association.enlarged
    assert not visitor.machine.values.any()


def test_a_knob_turns_by_drag_wheel_key_and_dial_but_not_past_its_stop(visitor):
    bay, values = visitor.panel.association, lambda: visitor.machine.values[9]
    x, y = bay.rack.cell(9).center
    visitor.drag((x, y), (x, y - 16))
    assert values() == pytest.approx(3 * 0.55)
    visitor.send(pygame.MOUSEMOTION, pos=(x, y))
    visitor.send(pygame.MOUSEWHEEL, y=-1)
    visitor.type("j")
    assert values() == pytest.approx(0.55)
    visitor.panel.picture()
    centre = bay.dials[bay.enlarged.index(9)].rect.center
    visitor.drag(around(centre, 30, 0), around(centre, 30, -75))
    assert values() == pytest.approx(0.55 - 5.5, abs=0.001)
    visitor.type(*"j" * 30)
    assert values() == -11
    assert np.count_nonzero(visitor.machine.values) == 1


def test_arrows_walk_the_rack_as_it_is_laid_out(visitor):
    visitor.type("k", "LEFT", "RIGHT", "RIGHT", "RIGHT", "RIGHT", "DOWN")
    assert visitor.desk.unit == 12


def test_a_forcing_switch_moves_only_its_own_source_set():
    playback = dots(list("abcdefgh"))
    playback.skip(3.5)
    visitor = Visitor(playback)
    row, feeds = visitor.panel.response.rows[1], playback.machine.cabinet.sets.r_unit_of
    visitor.drag((row.switch[0] - row.reach, row.switch[1]))
    settle(visitor.desk)
    assert visitor.machine.values == pytest.approx(-0.55 * (visitor.machine.active & (feeds == 1)))


def test_every_one_of_many_labels_can_be_taught():
    playback = dots([f"label {number}" for number in range(256)])
    playback.skip(3.5)
    visitor = Visitor(playback)
    visitor.push("\u00ab")
    visitor.push("label 255")
    settle(visitor.desk)
    assert visitor.machine.response == "label 255"
    visitor.type("PAGEDOWN", "PAGEDOWN", "2")
    assert playback.reading.label == "label 5"


def test_saving_never_replaces_a_file_and_keeps_a_turn_under_way(visitor):
    Path("machine.markone").write_text("mine")
    visitor.type("1")
    visitor.desk.tick(0.1)
    visitor.type("s", "s")
    assert Path("machine.markone").read_text() == "mine"
    assert "machine-3.markone" in says(visitor)
    stored = Machine.load("machine-2.markone")
    stored.settle()
    settle(visitor.desk)
    assert stored.values.any()
    assert stored.values.tolist() == visitor.machine.values.tolist()


def test_quitting_asks_before_teaching_is_lost(teacher):
    teacher.send(pygame.QUIT)
    teacher.type("1", "z", "SPACE")
    teacher.push("CANCEL")
    assert (teacher.desk.closed, teacher.machine.lessons) == (False, 1)
    teacher.type("q")
    teacher.push("SAVE FIRST")
    assert teacher.desk.closed
    assert Machine.load("machine.markone").values.any()


def test_a_failed_save_does_not_go_on_to_quit(teacher, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    teacher.type("q", "s")
    assert not teacher.desk.closed
    assert "No space left" in says(teacher)
    assert teacher.desk.playback.unsaved


def test_a_run_that_can_be_repeated_is_dropped_without_asking(visitor):
    visitor.desk.playback.skip(60)
    visitor.type("q")
    assert visitor.desk.closed


def test_zeroing_asks_and_then_takes_motor_time(teacher):
    teacher.type("z")
    teacher.desk.tick(0.1)
    assert teacher.machine.turn is None
    teacher.type("d")
    teacher.desk.tick(0.1)
    assert 0 < np.abs(teacher.machine.values).max() < 0.55
    settle(teacher.desk)
    assert not teacher.machine.values.any()


def test_seeking_asks_before_it_undoes_a_hand():
    visitor = Visitor(Playback(open_session("bars", Options())))
    visitor.type("RIGHT")
    settle(visitor.desk)
    visitor.type("k", "u", "ESCAPE", "HOME")
    assert visitor.machine.values.any()
    visitor.type("d")
    assert not visitor.machine.values.any()
    visitor.drag(visitor.panel.viewport.at(1444 + 370 / 4, 1053))
    settle(visitor.desk)
    assert visitor.desk.playback.lessons == pytest.approx(visitor.desk.playback.length / 4, abs=1)


def test_a_dropped_image_goes_before_the_camera(teacher):
    Image.fromarray(255 - figure_picture("T")).save("\u0442 card.PNG")
    teacher.drop(Path("\u0442 card.PNG"))
    settle(teacher.desk)
    assert teacher.machine.lit[:8].sum(axis=1).max() > 2 * teacher.machine.lit[14].sum() > 0
    assert teacher.desk.picture()[0, 0].min() == 255


@pytest.mark.parametrize("name", ["notes.txt", "cut.png", "cut.markone", "cut.toml", "absent.jpg", "empty"])
def test_a_bad_dropped_file_is_named_and_changes_nothing(teacher, name):
    if name == "empty":
        Path(name).mkdir()
    elif name != "absent.jpg":
        Path(name).write_bytes(b"\x89PNG nonsense")
    machine, light = teacher.machine, teacher.machine.light.copy()
    teacher.drop(Path(name).resolve())
    assert name in says(teacher)
    assert teacher.desk.question is None
    assert teacher.machine is machine
    assert (machine.light == light).all()


def test_a_dropped_machine_takes_the_place_of_this_one_after_asking(teacher):
    dots(["a", "b", "c"], {"retina.side": 9, "association.units": 60}).machine.save("other.markone")
    teacher.drop("other.markone")
    assert teacher.machine.labels == ["E", "X"]
    teacher.push("DO NOT SAVE")
    teacher.push("c")
    assert teacher.desk.playback.reading.label == "c"
    teacher.push("RUN")
    assert "without cards" in says(teacher)


@pytest.mark.parametrize(("opens", "closes"), [("HELP", "ESCAPE"), ("2 INPUTS", "ESCAPE"), ("2 INPUTS", "t")])
def test_the_machine_waits_behind_an_overlay(visitor, opens, closes):
    before, time = visitor.sees(), visitor.machine.time
    visitor.push(opens)
    visitor.desk.tick(0.1)
    assert (visitor.sees() != before).mean() > 0.5
    visitor.type(closes)
    assert visitor.machine.time == time
    assert (visitor.sees() == before).all()


@pytest.mark.slow
@pytest.mark.parametrize("source", [None, "xor"])
def test_mashing_breaks_nothing(source):
    dice, visitor = random.Random(2), Visitor(Playback(open_session(source, Options(spec="worn"))), (640, 400))
    names = [*"abcdhijklnoruz1290", "SPACE", "TAB", "HOME", "END", "LEFT", "RIGHT", "UP", "DOWN", "RETURN", "ESCAPE"]
    screen = visitor.panel.picture()
    for _ in range(400):
        visitor.type(dice.choice(names))
        visitor.drag(*[(dice.uniform(-5, 645), dice.uniform(-5, 405)) for _ in range(dice.randint(1, 3))])
        visitor.send(pygame.MOUSEWHEEL, y=dice.randint(-3, 3))
        visitor.desk.tick(0.1, 0.002)
        visitor.panel.swing_needles(0.1)
        visitor.panel.draw(screen)
    assert visitor.machine.showings + visitor.machine.lessons > 0
    assert np.abs(visitor.machine.values).max() <= 11


def test_a_finger_presses_buttons_and_a_second_finger_does_not_steal_a_stroke(visitor):
    def finger(kind, point, number):
        visitor.send(kind, touch_id=1, finger_id=number, x=point[0] / SIZE[0], y=point[1] / SIZE[1])

    centre = visitor.panel.sensory.monitor.centre
    finger(pygame.FINGERDOWN, visitor.button("CLEAR").center, 0)
    finger(pygame.FINGERDOWN, centre(62), 1)
    finger(pygame.FINGERMOTION, centre(300), 0)
    finger(pygame.FINGERUP, centre(300), 0)
    finger(pygame.FINGERMOTION, centre(65), 1)
    settle(visitor.desk)
    assert np.flatnonzero(visitor.machine.lit).tolist() == [62, 63, 64, 65]


def test_a_held_key_teaches_once_but_goes_on_turning_a_knob(visitor):
    for key in (pygame.K_1, pygame.K_1, pygame.K_k):
        visitor.send(pygame.KEYDOWN, key=key)
    settle(visitor.desk)
    before = visitor.machine.values[0]
    for _ in range(3):
        visitor.send(pygame.KEYDOWN, key=pygame.K_u)
    assert (visitor.machine.lessons, visitor.machine.values[0] - before) == (1, pytest.approx(3 * 0.55))
