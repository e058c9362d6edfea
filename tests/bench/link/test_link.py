import csv
import io
import os
import re
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import psutil
import pytest

import markone
from markone.bench.link import client
from markone.bench.link.server import Instrument
from markone.bench.simulated_rig import SimulatedRig
from tests.bench.helpers import faulty, machine
from tests.bench.link.helpers import MARKONE, Cable, needs_terminals, running, terminal

REPLICA = "--spec", "replica"
PLUGIN = "markone.bench.pytest_plugin"


@pytest.fixture
def rig():
    return SimulatedRig(machine("replica"))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(client, "REPLY_SECONDS", 0.5)


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_manuals_checksums_are_right(rig):
    page = (Path(markone.__file__).parents[1] / "docs/link.md").read_text("utf-8")
    command, reply = re.search(r"```text\n(.*)\n(.*)\n", page).groups()
    assert int(command[-2:], 16) == sum(command[:-4].encode()) % 256
    rig.switch_on(np.ones(64, bool))
    rig.wait(10**6)
    assert Instrument(rig).answer(command) == reply


@pytest.mark.parametrize(
    "line",
    [
        b"MOTOR:PULSE " + b"6400001," * 31 + b"0",
        b"MOTOR:PULSE 1",
        b"MOTOR:ZERO #00",
        b"TRAINER:TEACH -1",
        b"\xff?",
        b"#",
    ],
    ids=range(6),
)
def test_a_bad_line_is_refused_and_stops_the_motors(rig, line):
    replies = io.BytesIO()
    commands = b"motor:pulse " + b",".join([b"900000"] * 32) + b"\r\n\nLAMP:MOTORS?\n" + line + b"\nLAMP:MOTORS?"
    Instrument(rig, float("inf")).serve(io.BytesIO(commands), replies)
    assert [reply[:5] for reply in replies.getvalue().splitlines()] == [b"OK", b"1,1,1", b"ERROR", b"0,0,0"]


def test_the_clock_keeps_the_walls_pace(rig, monkeypatch):
    wall = [100.0]
    monkeypatch.setattr(time, "monotonic", lambda: wall[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: wall.append(wall.pop() + seconds))
    instrument = Instrument(rig, speed=4)
    wall[0] += 2
    assert instrument.answer("SYSTEM:TIME?") == "8000000"
    assert (instrument.answer("SYSTEM:WAIT 1000000"), wall) == ("OK", [102.25])


@needs_terminals
@pytest.mark.slow
def test_selftest_through_serve_passes_a_sound_machine_and_names_planted_faults(cli, monkeypatch):
    monkeypatch.setattr(client, "BOOT_SECONDS", 60)  # This device must first import numpy.

    def failures(*settings):
        with running(*MARKONE, "serve", *REPLICA, "--speed", "max", "--meter-bits", 10, *settings) as port:
            done = cli("selftest", *REPLICA, "--port", port, "--json", "--no-plots")
        return done.code, {check["name"]: check["units"] for check in done.json if not check["passed"]}

    assert failures() == (0, {})
    kinds = {"stuck_motors": "stuck motors", "reversed_motors": "reversed motors", "dead_cells": "dead cells"}
    broken = machine("replica", **{f"faults__{kind}": 1 for kind in kinds})
    expected = {name: faulty(broken, kind) for kind, name in kinds.items()}
    assert failures(*(f"--set=faults.{kind}=1" for kind in kinds)) == (1, expected)


@needs_terminals
def test_a_log_over_the_wire_is_the_models_own_with_starting_values(cli, rig, tmp_path):
    with Cable(rig) as cable:
        assert cli("log", *REPLICA, "--port", cable.port, "--cards", 3, "--out", "wire.csv").code == 0
    cli("log", *REPLICA, "--cards", 3, "--out", "model.csv")
    wire = rows(tmp_path / "wire.csv")
    assert [row for row in wire if (row["card"], row["stage"]) != ("0", "value")] == rows(tmp_path / "model.csv")
    assert len(wire) == len(rows(tmp_path / "model.csv")) + 32
    assert cli("compare", "wire.csv", *REPLICA).code == 0


@needs_terminals
@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (lambda reply: b"", "did not answer TRAINER:TEACH"),
        (lambda reply: b"9" + reply[1:], "garbled"),
        (lambda reply: b"\xfe\x1b[2J\n", "garbled"),
        (lambda reply: b"MicroPython v1.24 on 2024-10-25\r\n", "has restarted"),
        (lambda reply: b"ERROR fuse #5D\n", "refused TRAINER:TEACH: fuse"),
        (lambda reply: b"OK #9A\n", "expected a whole number"),
        (lambda reply: None, "unplugged"),
    ],
    ids=["silence", "digit", "noise", "restart", "refusal", "nonsense", "unplugged"],
)
def test_trouble_is_named_stops_the_motors_and_keeps_the_log(cli, tmp_path, impatient, trouble, message):
    forced, lessons = SimulatedRig(machine("replica", training__mode="forced")), []

    def tamper(command, reply):
        lessons.extend(re.findall("TEACH", command))
        return trouble(reply) if "TEACH" in command and len(lessons) == 3 else reply

    with Cable(forced, tamper) as cable:
        done = cli("log", *REPLICA, "--port", cable.port, "--out", "log.csv")
    assert done.code == 2
    assert message in done.err
    assert "as far as card 3 is in log.csv" in done.err
    assert "\x1b" not in done.err
    assert [row["card"] for row in rows(tmp_path / "log.csv") if row["stage"] == "teach"] == ["1", "2"]
    assert len(lessons) == 3
    assert ("did not confirm" in done.err) == forced.driven.any() == (message == "unplugged")


@needs_terminals
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_the_motors_and_keeps_the_log(cli, rig, tmp_path, number, code):
    def tamper(command, reply):
        if "TEACH" in command:
            assert rig.driven.any()
            os.kill(os.getpid(), number)
        return reply

    with Cable(rig, tamper) as cable:
        done = cli("log", *REPLICA, "--port", cable.port, "--out", "log.csv")
    assert (done.code, rig.driven.any()) == (code, False)
    assert "as far as card 1" in done.err
    assert rows(tmp_path / "log.csv")[-1]["stage"] == "response"


@needs_terminals
def test_a_board_that_restarts_on_opening_is_waited_for_and_its_banner_skipped(cli, rig):
    def tamper(command, reply):
        return {1: b"\x00\xffrst:0x1 (POWERON_RESET)\r\n", 2: b"ready\r\n"}.get(len(cable.commands), reply)

    with Cable(rig, tamper) as cable:
        done = cli("log", *REPLICA, "--port", cable.port, "--cards", 1, "--out", "log.csv")
    assert done.code == 0
    assert "POWERON_RESET) / ready" in done.err


@needs_terminals
def test_a_wrong_device_is_refused_before_anything_moves(cli, rig, tmp_path, monkeypatch):
    def refusal(port, *options):
        done = cli("selftest", "--port", port, *options)
        assert (done.code, list(tmp_path.iterdir())) == (2, [])
        return done.err

    with Cable(rig) as cable:
        assert "has 64 cells, and its model has 400" in refusal(cable.port)
    with Cable(rig, lambda command, reply: b"2 #32\n" if "VERSION" in command else reply) as cable:
        assert "version '2'" in refusal(cable.port, *REPLICA)
    monkeypatch.setattr(client, "BOOT_SECONDS", 0.1)
    with Cable(rig, lambda command, reply: b">>> \r\n") as cable:
        assert "responder is not running" in refusal(cable.port)
    with terminal() as (_, port):
        assert "it sent nothing" in refusal(port)
    assert "cannot open" in refusal(tmp_path / "ttyNONE")
    assert "cannot open" in refusal("morse://key")
    monkeypatch.setitem(sys.modules, "serial", None)
    assert 'pip install "markone[link]"' in refusal("COM3")


@pytest.mark.slow
def test_serve_listens_on_this_computer_alone_and_stops_the_motors_between_clients(cli):
    command = [*MARKONE, "serve", *REPLICA, "--listen", "0", "--speed", "max"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"socket://\S+", server.stderr.readline())[0]
            family = psutil.Process(server.pid), *psutil.Process(server.pid).children()
            [listening] = [each.laddr for process in family for each in process.net_connections()]
            assert (listening.ip, url) == ("127.0.0.1", f"socket://127.0.0.1:{listening.port}")
            assert "choose another" in cli("serve", "--listen", listening.port).err
            first = markone.LinkedRig(url, machine("replica"))
            first.pulse(1_000_000)
            first.wait(400_000)
            first._line.close()
            with markone.LinkedRig(url, machine("replica")) as second:
                second.wait(2_000_000)
                assert np.median(second.values_volts) == pytest.approx(0.4 * 1.25, rel=0.1)
        finally:
            server.kill()


@needs_terminals
@pytest.mark.slow
def test_the_fixture_is_on_the_simulator_or_the_wire_and_costs_others_nothing(rig, tmp_path):
    def run(*options):
        command = [sys.executable, "-m", "pytest", "-q", "-p", PLUGIN, *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    project = tomllib.loads((Path(markone.__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["entry-points"]["pytest11"] == {PLUGIN: PLUGIN}
    machine("replica").save(tmp_path / "model.markone")
    (tmp_path / "pytest.ini").write_text("[pytest]\nmarkone_machine = model.markone\n")
    (tmp_path / "test_it.py").write_text(
        "import sys\n"
        "def test_other():\n    assert not {'numpy', 'serial', 'simpy'} & set(sys.modules)\n"
        "def test_rig(rig):\n    rig.pulse(500_000)\n    assert rig.driven.sum() == 32\n"
    )
    assert "2 passed" in run().stdout
    with Cable(rig) as cable:
        assert "2 passed" in run(f"--markone-port={cable.port}").stdout
    assert any(command.startswith("MOTOR:PULSE") for command in cable.commands)
    assert not rig.driven.any()
