"""Teaching survives every end of the panel that gives no chance to ask."""

import os
import signal
import sys
from pathlib import Path

import pygame
import pytest
from PIL import Image

from markone.cards.figures import figure_picture
from markone.machine.machine import Machine
from markone.panel import desk as desk_module
from markone.panel import launch
from markone.panel.app import FrontPanel
from markone.panel.desk import Desk
from markone.ui.window import Window
from tests.panel.helpers import letters, settle

SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = {number: signal.signal(number, signal.default_int_handler) for number in SIGNALS}
    yield
    for number, handler in before.items():
        assert signal.signal(number, handler) in (signal.default_int_handler, signal.SIG_IGN)


@pytest.fixture
def at_first_frame(monkeypatch):
    """Opens the panel's window on SDL's dummy driver, and has something happen when it is first shown."""
    monkeypatch.setattr("markone.ui.window.HEADLESS_DRIVERS", ())
    return lambda happen: monkeypatch.setattr(Window, "flip", lambda window: happen())


@pytest.fixture
def taught():
    desk = Desk(letters())
    desk.playback.skip(3.5)
    desk.teach("X")
    settle(desk)
    assert desk.playback.machine.values.any()
    return desk


def run(desk, tell=print):
    launch.launch(desk, (640, 360), tell)


def is_saved(desk, path="machine.markone"):
    return Machine.load(path).values.tolist() == desk.playback.machine.values.tolist()


def write_cards():
    for label in "LT":
        Path("cards", label).mkdir(parents=True)
        Image.fromarray(figure_picture(label, pixels=80)).save(f"cards/{label}/1.png")


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_saves_what_was_learned_from_a_folder(cli, at_first_frame, number):
    write_cards()
    at_first_frame(lambda: signal.raise_signal(number))
    done = cli("panel", "cards", "--at", 20, "--size", "640x360")
    assert done.code == 128 + number
    assert "machine.markone" in done.out
    saved = Machine.load("machine.markone")
    assert (saved.labels, saved.values.any()) == (["L", "T"], True)


def test_a_signal_saves_it_with_no_display_too(cli, monkeypatch):
    write_cards()
    teach = Machine.teach

    def interrupted(machine, label):
        if machine.values.any():
            signal.raise_signal(signal.SIGTERM)
        teach(machine, label)

    monkeypatch.setattr(Machine, "teach", interrupted)
    assert cli("panel", "cards").code == 128 + signal.SIGTERM
    assert Machine.load("machine.markone").values.any()


def test_a_run_that_can_be_repeated_leaves_no_file(cli, at_first_frame):
    at_first_frame(lambda: signal.raise_signal(signal.SIGTERM))
    assert cli("panel", "--at", 20, "--size", "640x360").code == 128 + signal.SIGTERM
    assert not list(Path().iterdir())


def test_a_signal_waits_for_the_end_of_the_frame_and_more_do_not_spoil_the_save(taught, at_first_frame, monkeypatch):
    fsync, steps = os.fsync, []
    monkeypatch.setattr(os, "fsync", lambda file: (signal.raise_signal(signal.SIGINT), fsync(file)))
    at_first_frame(lambda: (signal.raise_signal(signal.SIGINT), steps.append("frame ended")))
    with pytest.raises(KeyboardInterrupt):
        run(taught)
    assert steps == ["frame ended"]
    assert is_saved(taught)


def test_a_second_ctrl_c_breaks_into_a_long_frame(taught, at_first_frame):
    at_first_frame(lambda: (signal.raise_signal(signal.SIGINT), signal.raise_signal(signal.SIGINT), sys.exit("waited")))
    with pytest.raises(KeyboardInterrupt):
        run(taught)
    assert is_saved(taught)


def test_an_ignored_signal_stays_ignored(at_first_frame):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    at_first_frame(lambda: (signal.raise_signal(signal.SIGTERM), pygame.event.post(pygame.Event(pygame.QUIT))))
    run(desk := Desk(letters()))
    assert desk.closed


def test_a_crash_saves_although_the_terminal_is_gone(taught, at_first_frame, monkeypatch):
    def no_terminal(text):
        raise OSError(5, "Input/output error")

    monkeypatch.setattr(FrontPanel, "compose", lambda panel: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(taught, no_terminal)
    assert is_saved(taught)


def test_choosing_not_to_save_saves_nothing(taught, at_first_frame):
    at_first_frame(lambda: [pygame.event.post(pygame.Event(pygame.KEYDOWN, key=ord(key))) for key in "qd"])
    run(taught)
    assert not list(Path().iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not remove the current folder")
def test_the_home_folder_serves_if_the_current_one_cannot_be_written(taught, at_first_frame, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("gone").mkdir()
    monkeypatch.chdir("gone")
    (tmp_path / "gone").rmdir()
    at_first_frame(lambda: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit):
        run(taught)
    assert is_saved(taught, tmp_path / "machine.markone")


def test_two_panels_that_choose_one_name_both_keep_their_machines(taught, monkeypatch):
    unused_name = desk_module.unused_name

    def raced(wanted):
        path = unused_name(wanted)
        if path == wanted:
            path.write_text("the other panel's")
        return path

    monkeypatch.setattr(desk_module, "unused_name", raced)
    taught.save()
    assert Path("machine.markone").read_text() == "the other panel's"
    assert is_saved(taught, "machine-2.markone")
