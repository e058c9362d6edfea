"""A whole visit to the fullscreen exhibit on an X server, by someone who has two buttons and cannot see."""

import os
import shutil
import time

import pytest

from markone.kiosk.service.counts import DailyCounts
from tests.kiosk.helpers import kiosk_command, shipped, started, status_in, wait_for, written, x_server, xdotool

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is absent")]
ENGLISH = shipped().languages[0]

EAVESDROPPER = """#!/bin/sh
text=$(cat)
printf '%s' "$text" | {real} "$@" > "{folder}/$$.wav" || exit
printf '%s\\n' "$text" >> "{folder}/heard"
head -c 400 "{folder}/$$.wav"
rm "{folder}/$$.wav"
"""
"""The real synthesiser speaks each text. It is written down, and cut short so that the visit is quick."""


class BlindVisitor:
    def __init__(self, environment, transcript):
        self.environment, self.transcript = environment, transcript

    @property
    def heard(self):
        return self.transcript.read_text("utf-8").splitlines()

    def press(self, key):
        """Every press must be answered in words."""
        before = len(self.heard)
        xdotool(self.environment, "key", key)
        wait_for(lambda: len(self.heard) > before)
        while len(self.heard) > before:
            before = len(self.heard)
            time.sleep(0.35)

    def choose(self, key, **values):
        """Listen until this is the last thing said, and select it."""
        wait_for(lambda: self.heard[-1] == ENGLISH.text(key, **values))
        self.press("Return")

    def seek(self, key):
        """Move through the choices to this one."""
        for _ in range(12):
            if self.heard[-1] != ENGLISH.text(key):
                self.press("Right")
        assert self.heard[-1] == ENGLISH.text(key)


@pytest.mark.parametrize("size", [(800, 450), (450, 800)], ids=["landscape", "portrait"])
def test_a_whole_visit_by_keys_and_speech_alone(tmp_path, size):
    written(tmp_path, EAVESDROPPER.format(real=shutil.which("espeak-ng"), folder=tmp_path), "espeak-ng").chmod(0o755)
    path, state = written(tmp_path, 'state_folder = "state"'), tmp_path / "state"
    sound = {"SDL_AUDIODRIVER": "dummy", "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    with x_server(size) as environment, started(kiosk_command(path), env=environment | sound):
        wait_for(lambda: status_in(state).get("sound"))
        assert status_in(state)["display"] == f"x11 {size[0]}x{size[1]}"
        visitor = BlindVisitor(environment, written(tmp_path, "", "heard"))
        xdotool(environment, "mousemove", 200, 200)
        visitor.press("space")
        assert visitor.heard[0] == ENGLISH.text("speech.help")
        for thing in "XOXOXO":
            visitor.choose("teach.ready_made")
            visitor.choose("teach.it_is", thing=thing)
        visitor.choose("practice.skip")
        visitor.choose("verdict.test")
        assert ENGLISH.text("verdict.learned") in visitor.heard
        visitor.choose("teach.ready_made")
        cards = {ENGLISH.text("speech.card", thing=thing): thing for thing in "XO"}
        shown = wait_for(lambda: cards.get(visitor.heard[-2]))
        visitor.choose("teach.it_is", thing=shown)
        visitor.seek("keys.finish")
        visitor.press("Return")
        wait_for(lambda: ENGLISH.text("farewell.taught") in visitor.heard)
        visitor.seek("farewell.next_person")
        xdotool(environment, "key", "Return")
        wait_for(lambda: status_in(state)["screen"] != "farewell")
    assert status_in(state)["restarts"] == 0
    assert "speech" not in (state / "kiosk.log").read_text("utf-8").replace(tmp_path.name, "")
    totals = DailyCounts(state).totals()
    assert (totals["taught"], totals["ended.farewell"]) == (1, 1)
