import os

import numpy as np
import psutil
import pygame
import pytest

from markone.kiosk.service.mixer import SEARCH_SECONDS, Mixer, clatter, whirr
from markone.kiosk.service.reports import parse
from markone.kiosk.service.sound import Sound, Speaker
from markone.ui.window import stop_display
from tests.kiosk.helpers import is_alive, wait_for, written


@pytest.fixture
def speaker():
    speaker = Speaker()
    yield speaker
    speaker.close()


@pytest.fixture
def patch_mixer_process(tmp_path, monkeypatch):
    """Has the mixer's process run this code first, with `pygame` and the `folder` of the test at hand."""

    def patch(code):
        written(tmp_path, f"import pathlib, pygame\nfolder = pathlib.Path(__file__).parent\n{code}", "sitecustomize.py")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    return patch


def test_a_device_may_be_absent_come_later_and_be_unplugged(monkeypatch, capsys):
    def devices_reported(now_seconds):
        mixer.check_device(now_seconds)
        mixer.click(0, 1)
        mixer.knock(1)
        mixer.hum(1)
        return [content for kind, content in map(parse, capsys.readouterr().out.split("\n")) if kind == "device"]

    pygame.display.init()
    mixer = Mixer()
    monkeypatch.setenv("SDL_AUDIODRIVER", "absent")
    assert devices_reported(0) == []
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    assert devices_reported(SEARCH_SECONDS - 1) == []
    assert devices_reported(SEARCH_SECONDS) == ["dummy"]
    assert pygame.mixer.Channel(0).get_busy()
    pygame.event.post(pygame.Event(pygame.AUDIODEVICEREMOVED, which=0, iscapture=0))
    assert devices_reported(100) == [None]
    assert devices_reported(101) == ["dummy"]
    pygame.mixer.quit()
    stop_display()


def test_frames_go_on_while_the_device_is_being_opened(speaker, patch_mixer_process, tmp_path):
    patch_mixer_process("""
import time
init = pygame.mixer.init
def slow_init(*arguments, **named):
    (folder / "opening").touch()
    while not (folder / "go on").exists():
        time.sleep(0.01)
    init(*arguments, **named)
pygame.mixer.init = slow_init
class Channel(pygame.mixer.Channel):
    def play(self, *arguments, **named):
        (folder / "whirring").touch()
pygame.mixer.Channel = Channel
""")
    sound = Sound(60, speaker)
    speaker.open()
    wait_for((tmp_path / "opening").exists)
    for _ in range(1000):
        sound.test()
        sound.play(0.1)
    assert sound.device is None
    assert not pygame.mixer.get_init()

    (tmp_path / "go on").touch()
    assert wait_for(lambda: sound.device) == "dummy"
    sound.play(0.1)
    wait_for((tmp_path / "whirring").exists)


def test_frames_go_on_when_the_mixer_freezes_or_dies(speaker):
    speaker.open()
    wait_for(lambda: speaker.device)
    [mixer] = (child for child in psutil.Process().children() if is_alive(child.pid) and "mixer" in child.cmdline()[-1])
    mixer.suspend()
    for _ in range(100_000):
        speaker.click(0, 1)
    mixer.kill()
    assert wait_for(lambda: speaker.device is None)


def test_the_noises_neither_clip_nor_pop():
    loop, click = whirr(), clatter(14, seed=0)
    assert 0.5 < max(abs(loop).max(), abs(click).max()) < 1
    assert abs(loop[0] - loop[-1]) <= abs(np.diff(loop)).max()
    assert abs(click[-1]) < 0.01
