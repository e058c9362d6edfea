"""The shipped responder, on MicroPython, against `plant.py`."""

import random
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import markone
from markone.bench.link.server import Instrument
from tests.bench.helpers import machine
from tests.bench.link.helpers import PLANT, needs_micropython, running

pytestmark = needs_micropython


@pytest.fixture
def built(cli, tmp_path):
    """A wiring list, its model and its responder, as a builder makes them."""
    draw, rows = random.Random(4), ["a_unit,cell,sign"]
    for unit in range(32):
        rows += [
            f"{unit},{cell},{sign}" for cell, sign in zip(draw.sample(range(64), 5), (1, 1, 1, -1, -1), strict=True)
        ]
    (tmp_path / "wiring.csv").write_text("\n".join(rows))
    assert cli("import", "wiring.csv", "--spec", "replica", "--save", "model.markone").code == 0
    assert "not been tried on a board" in cli("responder", "model.markone", "--out", "main.py").out
    return tmp_path


def failures(cli, folder, *faults):
    with running("micropython", PLANT, folder, *faults) as port:
        done = cli("selftest", "model.markone", "--port", port, "--json", "--no-plots")
    assert done.code in (0, 1), done.err
    assert done.code == any(not check["passed"] for check in done.json)
    return {check["name"]: check["units"] for check in done.json if not check["passed"]}, done


def edit(folder, old, new):
    source = (folder / "main.py").read_text()
    assert source.count(old) == 1
    (folder / "main.py").write_text(source.replace(old, new))


@pytest.mark.slow
def test_a_sound_plant_passes(cli, built):
    found, done = failures(cli, built)
    assert found == {}
    assert [check["name"] for check in done.json if check["measured"] is None] == []


@pytest.mark.slow
def test_planted_faults_are_each_named(cli, built):
    faults = "dead_cell=27", "broken_row=56", "seized=2", "reversed=5", "slow_motor=7", "loose_gear=9", "slow_relay=20"
    edit(built, "pulses_us[unit] = way * (LAG_US + SLEW_US)", "pulses_us[unit] = 2 * way * (LAG_US + SLEW_US)")
    edit(built, "return self.reinforce(CODE[number(", "return self.reinforce(CODE[1 - number(")
    assert failures(cli, built, *faults)[0] == {
        "dead cells": [27],
        "broken wires": [32 + 11],
        "relay closing time": [20],
        "stuck motors": [2],
        "reversed motors": [5],
        "stop-to-stop time": [7],
        "step size": [7],
        "backlash": [9],
        "code": [0],
        "pulse length": [],
        "gamma conservation": [0],  # The backward pulse is not doubled.
    }


def test_the_device_ends_a_pulse_when_the_host_falls_silent(built):
    with (
        running("micropython", PLANT, built) as port,
        markone.LinkedRig(port, markone.Machine.load("model.markone")) as rig,
    ):
        rig.pulse(300_000)
        deadline = time.monotonic() + 60
        while len(changes := (built / "current.txt").read_text().split()) < 4 and time.monotonic() < deadline:
            time.sleep(0.02)
        assert changes[1::2] == ["on", "off"]
        assert int(changes[2]) - int(changes[0]) == pytest.approx(300_000, abs=1000)
        rig.wait(300_000)
        assert rig.values_volts == pytest.approx(np.full(32, 0.3 * 1.25), rel=0.3)


def typed(folder, *lines):
    text = "".join(line + "\n" for line in lines).encode("latin-1")
    done = subprocess.run(["micropython", PLANT, folder], input=text, capture_output=True, timeout=60)
    assert done.stderr == b""
    return done.stdout.decode().splitlines()[2:]


@pytest.mark.parametrize(
    "line",
    [
        "MOTOR:PULSE " + "1000001," * 31 + "0",
        "MOTOR:PULSE 5",
        "MOTOR:ZERO #00",
        "TRAINER:TEACH 2",
        "\xff\x00",
        "#",
        "x" * 9000,
    ],
    ids=lambda line: ascii(line[:14]).strip("'"),
)
def test_a_bad_line_is_refused_and_stops_the_motors(built, line):
    replies = typed(built, "MOTOR:PULSE " + ",".join(["900000"] * 32), "LAMP:MOTORS?", line, "LAMP:MOTORS?")
    assert [reply[:5] for reply in replies] == ["OK", "1,1,1", "ERROR", "0,0,0"]


def test_the_end_of_input_stops_the_motors(built):
    typed(built, "MOTOR:PULSE " + ",".join(["900000"] * 32))
    start_us, _, end_us, state = (built / "current.txt").read_text().split()
    assert state == "off"
    assert int(end_us) - int(start_us) < 900_000


def test_the_manual_the_simulator_and_the_responder_have_the_same_commands():
    root = Path(markone.__file__).parents[1]
    name = r"[\"`](\*[A-Z]+\??|[A-Z]+:[A-Z]+\??)[\"` ]"
    commands = set(Instrument(markone.SimulatedRig(machine("replica"))).commands)
    assert set(re.findall(name, (root / "docs/link.md").read_text("utf-8"))) == commands
    assert set(re.findall(name, (root / "assets/responder/responder.py").read_text())) == commands - {"RETINA:LIGHT"}
