import threading
import time

import numpy as np
import pytest

import markone
from markone.bench.simulated_rig import SimulatedRig
from markone.panel.app import FrontPanel
from markone.panel.commentary import commentary
from markone.panel.desk import Desk
from markone.panel.replica import ReplicaPlayback
from markone.session.sources import open_session
from markone.spec.options import Options
from tests.bench.link.helpers import Cable, needs_terminals


def session(**settings):
    return open_session(None, Options("replica", {key.replace("__", "."): each for key, each in settings.items()}))


def frames_until(desk, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        desk.tick(0.1)
        time.sleep(0.002)


def test_the_operator_teaches_the_real_machine_and_its_knobs_are_shown_and_saved(tmp_path):
    rig = SimulatedRig(session(faults__reversed_motors=32, training__mode="forced").machine)
    with ReplicaPlayback(session(training__mode="forced"), rig) as playback:
        desk, model = Desk(playback), session(training__mode="forced")
        desk.run(1)
        model.operator.run(1)
        frames_until(desk, lambda: playback.snapshot().driven.any())
        assert playback.motors == model.machine.active.sum()
        frames_until(desk, lambda: np.allclose(playback.machine.values, -model.machine.values, atol=0.001))
        saved = markone.Machine.load(desk.save(tmp_path))
    assert np.abs(saved.values).max() > 0.2
    assert saved.values == pytest.approx(rig.values_volts, abs=0.001)


def test_the_operator_notes_the_real_machines_answer():
    real = session().machine
    real.set_values(2)
    with ReplicaPlayback(session(response__dead_zone_volts=4.9), SimulatedRig(real)) as playback:
        desk = Desk(playback)
        desk.run(1)
        frames_until(desk, lambda: playback.reading)
    assert (playback.reading.response, playback.machine.response) == ("X", None)


def test_frames_go_on_while_the_wire_hangs_and_then_say_why():
    rig, entered, released = SimulatedRig(session().machine), threading.Event(), threading.Event()

    def hang(label):
        entered.set()
        released.wait(60)
        raise markone.LinkError("no answer")

    rig.teach = hang
    playback = ReplicaPlayback(session(), rig).__enter__()
    panel = FrontPanel((640, 360), desk := Desk(playback))
    desk.teach("E")
    assert entered.wait(60)
    panel.update(0.1)
    panel.picture()
    assert not playback.failure
    released.set()
    frames_until(desk, lambda: playback.failure)
    assert "no answer" in commentary(desk, playback.snapshot())
    with pytest.raises(markone.LinkError):
        playback.__exit__(None)


def test_what_a_real_machine_cannot_do_is_refused():
    desk = Desk(ReplicaPlayback(session(), SimulatedRig(session().machine)))
    desk.turn(3, 1.0)
    assert "on the machine itself" in desk.notice
    desk.change_speed(2)
    assert (desk.playback.speed, desk.playback.machine.values.any()) == ("1", False)


@needs_terminals
def test_a_screenshot_moves_nothing(cli, tmp_path):
    with Cable(SimulatedRig(session().machine)) as cable:
        done = cli("panel", "--spec", "replica", "--port", cable.port, "--screenshot", "p.png", "--size", "640x360")
    assert (done.code, (tmp_path / "p.png").exists()) == (0, True)
    assert not [command for command in cable.commands if command.startswith(("TRAINER", "MOTOR:P", "MOTOR:Z"))]
