"""The whole exhibit on an X server. How long a restart takes is measured in benchmarks/restart.py."""

import os
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pygame
import pytest

from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.kiosk import Kiosk
from tests.kiosk.helpers import (
    is_alive,
    kiosk_command,
    started,
    status_in,
    wait_for,
    written,
    x_server,
    xdotool,
)

pytestmark = pytest.mark.slow
SIZE = (1280, 720)
PIN = "4711"


@dataclass
class Running:
    supervisor: subprocess.Popen
    environment: dict
    path: Path

    @property
    def status(self):
        return status_in(self.path.parent / "state")

    def on_screen(self, restarts=0):
        """The id of the exhibit process, once it has drawn a frame in a visible window."""
        wait_for(lambda: (self.status.get("state"), self.status.get("restarts")) == ("running", restarts))
        assert self.xdotool("search", "--onlyvisible", "--pid", self.status["pid"])
        return self.status["pid"]

    def xdotool(self, *arguments):
        return xdotool(self.environment, *arguments)

    def click(self, point):
        self.xdotool("mousemove", *point, "click", 1, "sleep", 0.7)


def way_out(path):
    """Where to click on the PIN screen in order to exit, learned from a twin of the exhibit."""
    twin, points = Kiosk(load_exhibit(path), SIZE), []
    twin.handle(pygame.Event(pygame.KEYDOWN, key=pygame.K_F1))
    for name in (*(f"digit.{digit}" for digit in PIN), "enter", "exit"):
        twin.update(1)
        points.append(twin.targets()[name].center)
        twin.page.targets[name].action()
    return points


@contextmanager
def running(folder):
    path = written(folder, f'state_folder = "state"\n[staff]\npin = "{PIN}"')
    with x_server(SIZE) as environment:
        environment["SDL_AUDIODRIVER"] = "absent"
        with started(kiosk_command(path), env=environment) as supervisor:
            yield Running(supervisor, environment, path)


def test_it_comes_back_after_a_kill_and_a_stop_even_if_its_file_is_cut_short(tmp_path):
    with running(tmp_path) as exhibit:
        os.kill(exhibit.on_screen(), signal.SIGKILL)
        stopped = exhibit.on_screen(restarts=1)
        assert exhibit.status["last_restart_cause"] == "it was ended by signal 9"
        exhibit.path.write_bytes(exhibit.path.read_bytes()[:-3])
        os.kill(stopped, signal.SIGSTOP)
        exhibit.on_screen(restarts=2)
        assert not is_alive(stopped)
        assert "hung" in exhibit.status["last_restart_cause"]
        assert "exhibit.toml is not valid TOML" in exhibit.status["fault"]


def test_the_first_tap_counts_no_key_leaves_and_the_staff_exit_ends_both(tmp_path):
    with running(tmp_path) as exhibit:
        pid = exhibit.on_screen()
        assert exhibit.status["display"] == "x11 1280x720"
        exhibit.click((600, 400))
        wait_for(lambda: exhibit.status["last_touch"] and exhibit.status["screen"] != "attract")
        exhibit.xdotool("key", "alt+F4", "ctrl+q", "ctrl+c", "ctrl+w", "F11", "super", "q", "F1")
        wait_for(lambda: exhibit.status["screen"] == "pin")
        *digits, enter, leave = way_out(exhibit.path)
        for point in digits:
            exhibit.click(point)
        wait_for(lambda: exhibit.click(enter) or exhibit.status["screen"] == "staff")
        wait_for(lambda: exhibit.click(leave) or exhibit.supervisor.poll() is not None)
        assert exhibit.supervisor.wait(60) == 0
        assert not is_alive(pid)
        assert (exhibit.status["state"], exhibit.status["restarts"]) == ("stopped", 0)


@pytest.mark.parametrize(("ending", "code"), [("SIGTERM", 0), ("SIGHUP", 0), ("SIGINT", 130), ("SIGKILL", -9)])
def test_ending_the_supervisor_leaves_no_orphan_even_a_stopped_one(tmp_path, ending, code):
    with running(tmp_path) as exhibit:
        pid = exhibit.on_screen()
        os.kill(pid, signal.SIGSTOP)
        exhibit.supervisor.send_signal(getattr(signal, ending))
        assert exhibit.supervisor.wait(60) == code
        assert wait_for(lambda: not is_alive(pid))
