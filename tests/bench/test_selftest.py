import ast
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import markone
import markone.bench.selftest as package
from markone.bench.rig import Voltmeter
from markone.bench.selftest import blueprint_of, examine, selftest
from markone.bench.simulated_rig import SimulatedRig
from markone.core.plugboard import Plugboard
from markone.core.rule import Rule
from markone.core.shafts import Shafts
from markone.machine.state import MachineState
from tests.bench.helpers import altered, faulty, machine

CHECK_OF = {
    "dead_cells": "dead cells",
    "stuck_cells": "stuck cells",
    "broken_wires": "broken wires",
    "dead_a_units": "dead A-units",
    "stuck_motors": "stuck motors",
}


def failures(report):
    return {check.name: check.units for check in report if not check.passed}


def small(**settings):
    return machine(association__units=48, **settings)


def test_a_sound_machine_measures_as_its_spec_says(cli, tmp_path):
    done = cli("selftest", "--json")
    checks = {check["name"]: check for check in done.json}
    assert done.code == 0
    assert all(check["passed"] and check["units"] == [] and check["measured"] is not None for check in done.json)
    assert checks["stop-to-stop time"]["measured"] == pytest.approx(2 * 11 / 0.55 * 0.5, rel=1e-4)
    assert checks["step size"]["measured"] == pytest.approx(0.55)
    assert checks["A-unit activity against Pa"]["measured"] == pytest.approx(0.2517, abs=0.01)
    assert Image.open(tmp_path / "selftest/selftest.png").width > 1000


def test_three_stuck_motors_are_named_and_nothing_else(cli):
    done = cli("selftest", "--set", "faults.stuck_motors=3", "--seed", 5, "--json", "--no-plots")
    stuck = faulty(machine(seed=5, faults__stuck_motors=3), "stuck_motors")
    assert done.code == 1
    assert [check["units"] for check in done.json if not check["passed"]] == [stuck]
    assert len(stuck) == 3


@pytest.mark.parametrize("kind", CHECK_OF)
def test_each_hard_fault_alone(kind):
    broken = small(**{f"faults__{kind}": 3})
    assert failures(selftest(broken)) == {CHECK_OF[kind]: faulty(broken, kind)}


def assert_finds_all_that_can_be_found(broken):
    report, cabinet = selftest(broken), broken.cabinet
    assert set(failures(report)) <= set(CHECK_OF.values())
    for kind in CHECK_OF.keys() - {"broken_wires"}:
        assert report[CHECK_OF[kind]].units == faulty(broken, kind)
    wires, board = report["broken wires"], cabinet.plugboard
    assert set(wires.units) <= set(faulty(broken, "broken_wires"))
    can_show = ~(cabinet.retina.dead | cabinet.retina.stuck)[0][board.cells] & ~cabinet.relays.dead[:, None]
    assert set(np.flatnonzero(board.broken & can_show)) <= {*wires.units, *wires.suspects}


def test_every_fault_together_in_worn_parts():
    assert_finds_all_that_can_be_found(machine("worn"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2, 22))
def test_any_seed(seed):
    assert selftest(machine("ideal" if seed % 2 else "mark-i", seed)).passed
    assert_finds_all_that_can_be_found(machine("worn", seed, labels="ABCDE"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"association__excitatory": 3, "association__inhibitory": 1},
        {"association__threshold": 8},
        {"association__threshold": -2, "training__mode": "spontaneous", "training__reinforcement": "gamma"},
        {"retina__side": 3, "association__units": 8},
        {"retina__side": 40, "association__units": 3000},
        {"plugboard__max_fan_out": 26},
        {"potentiometer__travel_volts": 0.2},
        {"potentiometer__speed_spread": 1, "potentiometer__imbalance": -0.9, "potentiometer__backlash_volts": 30},
        {"potentiometer__zeroing_error_volts": 20, "potentiometer__backlash_volts": 0.1},
        {"potentiometer__slew_seconds": 0.00001},
        {"photocell__noise": 0.3, "camera__placement_error_cells": 3, "response__noise_volts": 5},
    ],
    ids=str,
)
def test_sound_machines_of_other_builds_pass(settings):
    assert failures(selftest(machine(**settings))) == {}


def test_flaws_within_the_data_sheet_are_measured_and_pass():
    flaws = {
        "start-up lag": ("potentiometer__lag_seconds", 0.07),
        "backlash": ("potentiometer__backlash_volts", 0.8),
        "decay per second": ("potentiometer__decay_per_second", 0.03),
        "decay per lesson": ("potentiometer__decay_per_lesson", 0.01),
        "R-unit noise": ("response__noise_volts", 0.4),
    }
    flawed = small(photocell__linger_seconds=0.9, **dict(flaws.values()))
    report = selftest(flawed)
    assert report.passed
    for name, (_, value) in flaws.items():
        assert report[name].measured == pytest.approx(value, rel=0.1 if "noise" in name else 0.01)
    assert report["cell fall time"].measured == pytest.approx(1.0, rel=0.02)
    assert set(failures(selftest(flawed, small().spec))) >= {*flaws, "cell fall time"}


def test_single_parts_out_of_tolerance_are_named():
    odd = altered(small(labels="ABC"), "shafts", step_up_ticks={7: 8000}, backlash_ticks={9: 3000})
    odd = altered(altered(odd, "relays", thresholds={11: 4}), "retina", gain={13: 0.7})
    odd = altered(odd, "r_units", offset_ticks={1: 2000})
    assert failures(selftest(odd)) == {
        "cell response": [13],
        "relay thresholds": [11],
        "stop-to-stop time": [7],
        "backlash": [9],
        "step size": [7],
        "R-unit offset": [1],
    }


def test_the_motor_of_a_dead_a_unit_is_still_tested():
    broken = small()
    broken.strike("dead_a_units", [3, 4])
    broken.strike("stuck_motors", [4])
    assert failures(selftest(broken)) == {"dead A-units": [3, 4], "stuck motors": [4]}


def test_several_broken_wires_of_one_unit_are_named():
    broken, wires = small(), [5, 5 + 48, 5 + 48 * 12, 5 + 48 * 19]
    broken.strike("broken_wires", wires)
    assert failures(selftest(broken)) == {"broken wires": wires}


def test_a_wire_is_only_suspected_where_another_part_would_look_the_same():
    sound = small()
    twins = altered(sound, "plugboard", cells={48: sound.cabinet.plugboard.cells.flat[0]}, broken={48: True})
    check = selftest(twins)["broken wires"]
    assert (check.passed, check.units, check.suspects) == (False, [], [0, 48])

    sound.strike("stuck_cells", [sound.cabinet.plugboard.cells.flat[1]])
    sound.strike("broken_wires", [1])
    report = selftest(sound)
    assert (report["broken wires"].units, report["broken wires"].suspects) == ([], [1])
    assert report["relay thresholds"].passed


def test_a_cell_that_may_only_be_weak_is_not_called_dead():
    check = selftest(small(photocell__sensitivity_spread=0.3))["dead cells"]
    assert check.suspects
    assert not check.units


def test_faults_that_have_yet_to_strike_are_found(cli):
    settings = "--set", "association.units=48", "--set", "faults.stuck_motors=2", "--set", "faults.strike_seconds=1e6"
    done = cli("selftest", *settings, "--no-plots")
    stuck = faulty(small(faults__stuck_motors=2), "stuck_motors")
    assert done.code == 1
    assert f"stuck motors: {stuck[0]} {stuck[1]}\n" in done.out
    assert "strike at" in done.err


def test_a_stuck_motor_is_not_blamed_again_for_not_decaying():
    broken = machine(association__units=8, faults__stuck_motors=1, potentiometer__decay_per_lesson=0.01)
    assert failures(selftest(broken)) == {"stuck motors": faulty(broken, "stuck_motors")}


def flipped(self, lit, excess=Plugboard.excess):
    return -excess(self, lit)


def leaking(self, active, directions, sets, drive=Rule.drive):
    return drive(self, active, directions, sets) + 500 * ~active


def instant(self, drive, rows=None):
    return np.sign(drive) * np.int64(2**40)


def bowed(self, volts):
    return volts + 0.4 * np.sin(volts * np.pi / 11) * (np.abs(volts) <= 11)


@pytest.mark.parametrize(
    ("part", "method", "wrong", "checks"),
    [
        (Shafts, "within_stops", lambda self, positions: positions, {"end stops"}),
        (Shafts, "zero", lambda self, seeds, zeroing: np.full(self.stuck.shape, 900), {"zeroing"}),
        (Shafts, "travel", instant, {"stop-to-stop time"}),
        (Voltmeter, "read", bowed, {"linearity"}),
        (Rule, "drive", leaking, {"idle motors", "gamma conservation"}),
        (Plugboard, "excess", flipped, {"relay thresholds"}),
    ],
)
def test_wrong_physics_fails(monkeypatch, part, method, wrong, checks):
    monkeypatch.setattr(part, method, wrong)
    monkeypatch.setattr(MachineState, "check", lambda _: None)
    assert checks <= set(failures(selftest(machine(association__units=8))))


@pytest.mark.slow
def test_another_data_sheet_fails_fan_out_activity_and_dead_zone():
    sheet = machine(plugboard__max_fan_out=30, association__threshold=3, response__dead_zone_volts=1).spec
    sound = machine()
    found = failures(selftest(sound, sheet))
    assert found["fan-out"] == np.flatnonzero(np.bincount(sound.cabinet.plugboard.cells.ravel()) > 30).tolist()
    assert {"A-unit activity against Pa", "dead zone"} <= set(found)


def through_ten_bits(tested, model=None):
    return selftest(model or tested, rig=SimulatedRig(tested, meter_bits=10))


@pytest.mark.parametrize("name", ["mark-i", "replica", pytest.param("worn", marks=pytest.mark.slow)])
def test_sound_parts_pass_through_a_ten_bit_meter_in_a_quarter_of_an_hour(name):
    report = through_ten_bits(machine(name, **{f"faults__{kind}": 0 for kind in CHECK_OF}))
    assert failures(report) == {}
    assert [check.name for check in report if check.measured is None] == []
    assert report.seconds < 15 * 60


def test_a_ten_bit_meter_has_1024_readings():
    meter = SimulatedRig(machine(), meter_bits=10).info.values_meter
    readings = np.unique(meter.read(np.linspace(-20, 20, 50_000)))
    assert (len(readings), readings[0], readings[-1]) == (1024, -11, pytest.approx(11))


@pytest.mark.parametrize(
    ("settings", "checks"),
    [
        ({"association__delay_seconds": 2}, {"relay closing time", "relay opening time"}),
        ({"association__drop_out_seconds": 0.02}, {"relay opening time"}),
        ({"potentiometer__slew_seconds": 1, "potentiometer__step_volts": 1.1}, {"pulse length"}),
        ({"training__mode": "forced"}, {"learning rule"}),
        ({"response__gain": 0.9}, {"R-unit gain"}),
        ({"potentiometer__coast_seconds": 0.1}, {"start-up lag", "step size"}),
    ],
)
def test_a_departure_from_the_data_sheet_fails_its_own_checks(settings, checks):
    assert set(failures(through_ten_bits(small(**settings), small()))) == checks


@pytest.mark.slow
def test_low_rails_are_found():
    assert "R-unit rails" in failures(selftest(machine("replica", response__rail_volts=3), machine("replica").spec))


def test_reversed_motors_are_named_and_nothing_else():
    broken = small(faults__reversed_motors=2)
    assert failures(through_ten_bits(broken)) == {"reversed motors": faulty(broken, "reversed_motors")}


def test_a_rule_that_never_corrects_is_found(monkeypatch):
    monkeypatch.setattr(markone.Machine, "teach", lambda self, label: None)
    assert failures(through_ten_bits(small())) == {"learning rule": [0]}


def test_an_inverted_code_is_found():
    sound = small(labels="ABCD")
    codes = {"A": "01", "B": "11", "C": "00", "D": "10"}
    assert failures(through_ten_bits(markone.Machine(sound.spec, "ABCD", codes=codes), sound)) == {"code": [1]}


def test_a_machine_that_does_not_end_its_pulses_is_stopped():
    class Latching(SimulatedRig):
        driven = np.zeros(48)

        def pulse(self, durations_us):
            self.driven = np.sign(durations_us)

        def stop(self):
            self.driven = np.zeros(48)

    with pytest.raises(markone.InputError, match="does not end its motors' pulses"):
        selftest(small(), rig=(rig := Latching(small())))
    assert not rig.driven.any()


def test_a_relay_that_does_not_connect_its_motor_is_named(monkeypatch):
    drive = Rule.drive
    monkeypatch.setattr(Rule, "drive", lambda *arguments: drive(*arguments) * (np.arange(48) != 5))
    assert failures(through_ten_bits(small()))["reinforced motors"] == [5]


def test_a_rig_gets_its_knobs_back():
    trained = small()
    trained.set_values(values := np.linspace(-9, 9, 48))
    selftest(trained, rig=(rig := SimulatedRig(trained)))
    assert rig.values_volts == pytest.approx(values, abs=0.001)


def test_the_blueprint_does_not_show_the_faults():
    sound, broken = blueprint_of(small()), blueprint_of(small(**{f"faults__{kind}": 3 for kind in CHECK_OF}))
    assert sound.data_sheet == broken.data_sheet
    assert all(np.array_equal(getattr(sound, name), getattr(broken, name)) for name in ("cells", "signs", "r_unit_of"))
    assert set(vars(sound)) == {"data_sheet", "cells", "signs", "r_unit_of", "code"}


def test_the_tests_need_only_the_front_of_the_cabinet():
    rig = SimulatedRig(small(faults__stuck_motors=1))

    class Front:
        def __getattribute__(self, name):
            assert not name.startswith("_")
            found = getattr(rig, name)
            assert not isinstance(found, markone.Machine)
            return found

    assert list(failures(examine(Front(), blueprint_of(small())))) == ["stuck motors"]
    for path in Path(package.__file__).parent.glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        if path.stem != "__init__":
            assert not {node.attr for node in nodes if isinstance(node, ast.Attribute)} & {"cabinet", "_machine"}
            assert "markone.machine.machine" not in {node.module for node in nodes if isinstance(node, ast.ImportFrom)}


@pytest.mark.slow
def test_a_stored_machine_is_tested_and_left_as_it_was(cli, tmp_path):
    stored, path = small(), tmp_path / "$x^$.markone"
    stored.show(np.eye(20, dtype=bool))
    stored.teach("E")
    stored.strike("dead_cells", [21])
    stored.save(path)
    before = path.read_bytes()
    done = cli("selftest", path, "--json", "--out", "plots")
    assert [check["units"] for check in done.json if not check["passed"]] == [[21]]
    assert path.read_bytes() == before
    assert "--force" in cli("selftest", path, "--out", "plots").err
    assert "leave those options out" in cli("selftest", path, "--seed", 2).err
    assert "association.units" in cli("selftest", path, "--against", "worn").err


def test_the_machine_in_memory_is_left_as_it_was():
    tested = small(potentiometer__decay_per_second=0.1)
    tested.set_values(2.0)
    before = tested.snapshot()
    selftest(tested)
    assert (tested.time, tested.showings) == (0, 0)
    assert np.array_equal(tested.values, before.values_volts)
