"""The real window, under Xvfb, driven by xdotool."""

import signal
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from markone.machine.machine import Machine
from markone.panel.playback import Playback
from markone.session.sources import open_session
from markone.spec.options import Options
from tests.kiosk.helpers import started, wait_for, x_server, xdotool
from tests.panel.helpers import Visitor, letters, pointer_degrees
from tests.ui.helpers import KEYCODES, pixels, set_layout

SIZE = 1280, 720


class Screen:
    """`twin` is the same panel without a window, which tells where things are and how they should look."""

    def __init__(self, environment, process, twin):
        self.environment, self.process, self.twin = environment, process, twin
        self.id = wait_for(lambda: xdotool(environment, "search", "--onlyvisible", "--class", ".").strip())
        self.wait_to_show(twin.sees())
        self.do("windowfocus", self.id)

    def do(self, *arguments):
        xdotool(self.environment, *arguments)

    def grab(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.environment["DISPLAY"])).astype(int)

    def wait_to_show(self, wanted):
        height, width, _ = wanted.shape
        wait_for(lambda: (np.abs(self.grab()[:height, :width] - wanted) > 8).mean() < 0.001)

    def teach_x(self, *keys):
        """With these keys of xdotool's, and wait until the knobs are seen at rest."""
        self.do("key", *keys)
        self.twin.type("2")
        self.twin.panel.picture()
        self.twin.machine.settle()
        self.wait_to_show(self.twin.sees())

    def push(self, legend):
        x, y = self.twin.button(legend).center
        self.do("mousemove", x, y, "click", 1)


@contextmanager
def panel(folder, layout=None, **settings):
    """An untaught machine that looks at a card, and waits."""
    playback = letters(**settings)
    playback.skip(3.5)
    playback.machine.save(path := folder / "start.markone")
    twin = Visitor(Playback(open_session(path, Options())), SIZE)
    twin.desk.playback.skip(0)
    command = [sys.executable, "-m", "markone", "panel", path, "--size", "{}x{}".format(*SIZE)]
    with x_server(SIZE) as environment:
        if layout:
            set_layout(environment, layout)
        with started(command, env=environment, cwd=folder) as process:
            yield Screen(environment, process, twin)


def test_teaching_a_card_changes_the_knobs_and_quitting_offers_to_save(tmp_path):
    with panel(tmp_path) as screen:
        rack, active = screen.twin.panel.association.rack, screen.twin.machine.active
        before = screen.grab()
        screen.push("X")
        screen.twin.push("X")
        screen.twin.panel.picture()
        screen.twin.machine.settle()
        screen.wait_to_show(screen.twin.sees())
        changed = (screen.grab() != before).any(axis=2)
        cells = [rack.cell(unit).inflate(-2, -2) for unit in rack.units]
        assert [changed[cell.top : cell.bottom, cell.left : cell.right].any() for cell in cells] == active.tolist()

        screen.do("key", "q", "s")
        assert screen.process.wait(60) == 0
    assert Machine.load(tmp_path / "machine.markone").values.tolist() == (0.55 * active).tolist()


@pytest.mark.slow
def test_a_knob_is_seen_at_three_angles_within_one_step_and_ctrl_c_keeps_the_teaching(tmp_path):
    with panel(tmp_path, potentiometer__slew_seconds=1.2) as screen:
        dial, angles = screen.twin.panel.association.dials[0], [0.5]

        def three_angles():
            degrees = pointer_degrees(screen.grab(), dial)
            if angles[-1] + 0.6 < degrees < 7:
                angles.append(degrees)
            return len(angles) > 3

        screen.do("key", "minus", "minus", "minus", "2")
        wait_for(three_angles)
        screen.process.send_signal(signal.SIGINT)
        assert screen.process.wait(60) == 130
    assert 0 < Machine.load(tmp_path / "machine.markone").values.max() <= 0.55


@pytest.mark.slow
def test_a_resized_window_is_drawn_afresh(tmp_path):
    with panel(tmp_path) as screen:
        screen.do("windowsize", screen.id, 800, 600)
        screen.wait_to_show(pixels(Visitor(screen.twin.desk.playback, (800, 600)).panel.picture()))
        screen.do("key", "q")
        assert screen.process.wait(60) == 0


@pytest.mark.slow
@pytest.mark.parametrize("end", ["SIGTERM", "SIGHUP", "windowkill", "windowclose"])
def test_a_signal_or_the_loss_of_the_window_keeps_the_teaching(tmp_path, end):
    """`windowkill` cuts the X connection, and `windowclose` destroys the window without asking."""
    with panel(tmp_path) as screen:
        screen.teach_x("2")
        if end.startswith("SIG"):
            screen.process.send_signal(getattr(signal, end))
        else:
            screen.do(end, screen.id)
            screen.do("mousemove", 9, 9, "key", "l")
        assert screen.process.wait(60) > 0
    assert Machine.load(tmp_path / "machine.markone").values.tolist() == (0.55 * screen.twin.machine.active).tolist()


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "places"), [("ru", "t4qs"), ("gr", "t4qs"), ("fr", "t4as"), ("us(dvorak)", "k4x;")])
def test_letters_and_digits_work_under_other_layouts(tmp_path, layout, places):
    """`places` are the keys of a US keyboard at which the layout has T, 4, Q and S."""
    t, four, q, s = (KEYCODES[place] for place in places)
    with panel(tmp_path, layout) as screen:
        screen.teach_x(KEYCODES["2"])
        for key, name in ((t, "t"), (four, "4"), (s, "s"), (t, "t")):
            screen.do("key", key)
            screen.twin.type(name)
            for _ in range(20):
                screen.twin.panel.update(0.1)
            screen.wait_to_show(screen.twin.sees())
        screen.do("key", q, s)
        assert screen.process.wait(60) == 0
    assert Machine.load(tmp_path / "machine.markone").values.any()
