"""Each flaw against an expectation worked out without the model. Statistical bounds are about four standard errors."""

from statistics import NormalDist

import numpy as np
import pytest

from markone import load_spec
from markone.core.cabinet import FAULTS
from tests.machine.helpers import BRIGHT, DARK, STEP_VOLTS, E, X, build, lesson, looking_at, plain_activity

PHI = NormalDist().cdf
ALL_ACTIVE = {"association.threshold": -20, "training.mode": "forced"}


def seen(machine, light):
    machine.show_light(np.broadcast_to(np.uint8(light), machine.light.shape))
    machine.settle()
    return machine.lit


def faulty(machine, kind):
    return machine.cabinet.faulty(kind)[0]


def test_every_flaw_is_off_in_mark_i_and_worn_has_each_kind():
    exact, worn = load_spec("mark-i"), load_spec("worn")
    differing = [key for key, entry in worn.entries.items() if entry.value != exact.entries[key].value]
    assert all(exact.entries[key].value == 0 for key in differing)
    assert {f"faults.{kind}" for kind in FAULTS} - set(differing) == {"faults.reversed_motors"}  # A slip, and not wear.
    assert {"photocell.noise", "potentiometer.speed_spread"} <= set(differing)


def test_sensitivity_spread_is_fixed():
    machine = build({"photocell.sensitivity_spread": 0.2, "retina.side": 100})
    lit = seen(machine, 153)
    assert lit.mean() == pytest.approx(PHI((1 - 0.5 / 0.6) / 0.2), abs=0.016)
    assert np.array_equal(seen(machine, 153), lit)


def test_cell_noise_is_fresh_for_each_card_and_not_for_each_read():
    machine = build({"photocell.noise": 0.1, "retina.side": 100})
    first = seen(machine, 153)
    machine.advance(1)
    assert np.array_equal(machine.lit, first)
    assert first.mean() == pytest.approx(PHI(1), abs=0.015)
    assert (first & seen(machine, 153)).mean() == pytest.approx(PHI(1) ** 2, abs=0.018)


def test_the_last_card_lingers():
    machine = looking_at(E, {"photocell.linger_seconds": 0.9})
    machine.show(X)
    machine.advance(0.499)
    assert np.array_equal(machine.lit, E | X)
    machine.advance(0.002)
    assert np.array_equal(machine.lit, X)


def test_a_flashed_card_falls_from_the_level_that_it_reached():
    machine = build()
    machine.show(BRIGHT)
    machine.advance(0.08)
    machine.show(DARK)
    machine.advance(0.037)  # 0.8 falls to 0.5 in 0.0375 s
    assert machine.lit.all()
    machine.advance(0.001)
    assert not machine.lit.any()


def test_uneven_lighting_darkens_one_side():
    lit = seen(build({"camera.uneven_lighting": 0.8}), 255)
    lines = sum(1 - 0.8 * line / 19 >= 0.5 for line in range(20))
    expected = np.tile(np.arange(20) < lines, (20, 1))
    assert any(np.array_equal(lit, np.rot90(expected, turns)) for turns in range(4))


def test_placement_error_moves_the_card_by_its_deviation():
    machine, light, centres = build({"camera.placement_error_cells": 0.7}), np.zeros((20, 20), np.uint8), []
    light[8:12, 8:12] = 255
    for _ in range(800):
        machine.show_light(light)
        centres.append([np.average(np.arange(20), weights=machine.light.sum(axis)) for axis in (0, 1)])
    assert np.mean(centres, axis=0) == pytest.approx([9.5, 9.5], abs=0.1)
    assert np.std(centres, axis=0) == pytest.approx([0.7, 0.7], rel=0.1)
    assert abs(np.corrcoef(np.transpose(centres))[0, 1]) < 0.14


def test_dead_and_stuck_cells():
    machine = build({"faults.dead_cells": 150, "faults.stuck_cells": 250})
    assert (seen(machine, 255).sum(), seen(machine, 0).sum()) == (250, 250)
    machine = build({"faults.dead_cells": 7, "faults.stuck_cells": 4})
    assert (seen(machine, 255).sum(), seen(machine, 0).sum()) == (393, 4)


def test_broken_wires_carry_nothing():
    machine = looking_at(E, {"faults.broken_wires": 900})
    broken = set(np.flatnonzero(faulty(machine, "broken_wires")).tolist())
    assert len(broken) == 900
    assert np.array_equal(machine.active, plain_activity(machine, E, broken))
    assert not np.array_equal(machine.active, plain_activity(machine, E))


def test_threshold_spread():
    machine = looking_at(DARK, {"association.threshold_spread": 2.0, "association.units": 10_000}, spec="ideal")
    assert machine.active.mean() == pytest.approx(PHI(-1.5 / 2), abs=0.017)


def test_dead_a_units_never_fire():
    assert looking_at(E, ALL_ACTIVE | {"faults.dead_a_units": 12}).active.sum() == 500


def test_speed_spread_is_fixed():
    machine = build(ALL_ACTIVE | {"potentiometer.speed_spread": 0.1})
    lesson(machine, E, "X")
    first = machine.values
    lesson(machine, E, "X")
    assert first.mean() == pytest.approx(STEP_VOLTS, rel=0.018)
    assert first.std() == pytest.approx(0.1 * STEP_VOLTS, rel=0.125)
    assert np.allclose(machine.values, 2 * first)


def test_imbalance_drifts_upward():
    machine = build(ALL_ACTIVE | {"potentiometer.imbalance": 0.1})
    lesson(machine, E, "X")
    assert np.allclose(machine.values, 1.1 * STEP_VOLTS)
    lesson(machine, E, "E")
    assert np.allclose(machine.values, 0.2 * STEP_VOLTS)


def test_lag_delays_the_whole_step():
    machine = looking_at(E, ALL_ACTIVE | {"potentiometer.lag_seconds": 0.2})
    machine.teach("X")
    machine.advance(0.2)
    assert not machine.values.any()
    machine.advance(0.25)
    assert np.all(machine.values == STEP_VOLTS / 2)
    machine.settle()
    assert machine.time == 0.82


def test_backlash_is_lost_on_each_reversal():
    machine, values = build(ALL_ACTIVE | {"potentiometer.backlash_volts": 0.11}), []
    for label in "XXEEX":
        lesson(machine, E, label)
        values.append(machine.values[0])
    assert values == pytest.approx(np.cumsum([0.55 - 0.055, 0.55, -0.44, -0.55, 0.44]))


@pytest.mark.parametrize(
    ("key", "deviation_volts"), [("potentiometer.wiper_noise_volts", 0.1 * 512**0.5), ("response.noise_volts", 0.1)]
)
def test_noise_in_the_sum(key, deviation_volts):
    machine, sums = looking_at(E, ALL_ACTIVE | {key: 0.1}), []
    for _ in range(800):
        machine.show(E)
        sums.append(machine.sums_volts[0])
    assert machine.sums_volts[0] == sums[-1]
    assert np.std(sums) == pytest.approx(deviation_volts, rel=0.1)
    assert abs(np.mean(sums)) < deviation_volts * 0.14
    assert not machine.values.any()


def test_r_unit_offsets_are_fixed():
    settings = {"response.offset_volts": 2.0, "response.coding": "one-each", "response.units": 26}
    machines = [build(settings, "ABCDEFGHIJKLMNOPQRSTUVWXYZ", seed=seed) for seed in range(30)]
    offsets = [machine.sums_volts for machine in machines]
    assert np.std(offsets) == pytest.approx(2, rel=0.1)
    machines[0].show(E)
    assert np.array_equal(machines[0].sums_volts, offsets[0])


def test_decay_with_time_is_exponential():
    machine = build({"potentiometer.decay_per_second": 0.02})
    machine.set_values(-10)
    machine.advance(30)
    assert np.allclose(machine.values, -10 * 0.98**30, atol=0.001)


def test_decay_with_lessons_levels_off_at_step_over_rate():
    machine = build(ALL_ACTIVE | {"potentiometer.decay_per_lesson": 0.25})
    for _ in range(8):
        lesson(machine, E, "X")
    assert np.allclose(machine.values, STEP_VOLTS * (1 - 0.75**8) / 0.25, atol=0.001)


def test_imperfect_zeroing_is_fresh_each_time():
    machine = build({"potentiometer.zeroing_error_volts": 0.2})
    new = machine.values
    machine.set_values(5)
    machine.zero()
    machine.settle()
    assert [new.std(), machine.values.std()] == pytest.approx([0.2, 0.2], rel=0.125)
    assert abs(machine.values.mean()) < 0.036
    assert abs(np.corrcoef(new, machine.values)[0, 1]) < 0.18


def test_zeroing_finds_the_centre_despite_slow_motors_and_backlash():
    machine = build({"potentiometer.speed_spread": 0.3, "potentiometer.backlash_volts": 0.3})
    machine.set_values(np.linspace(-11, 11, 512))
    machine.zero()
    machine.settle()
    assert not machine.values.any()


def test_stuck_motors_never_turn():
    machine = build(ALL_ACTIVE | {"faults.stuck_motors": 3})
    lesson(machine, E, "X")
    assert np.array_equal(machine.values, ~faulty(machine, "stuck_motors") * STEP_VOLTS)
    assert (machine.values == 0).sum() == 3


def test_a_fault_strikes_in_mid_turn():
    machine = looking_at(E, ALL_ACTIVE | {"faults.stuck_motors": 3, "faults.strike_seconds": 0.22})
    machine.teach("X")
    machine.settle()
    assert sorted(machine.positions.tolist()) == [2000] * 3 + [10_000] * 509


def test_a_repaired_motor_turns_the_rest_of_the_step():
    machine = looking_at(E, ALL_ACTIVE)
    machine.strike("stuck_motors", [5])
    machine.teach("X")
    machine.advance(0.1)
    machine.repair("stuck_motors")
    machine.settle()
    assert machine.positions[4:6].tolist() == [10_000, 8000]


def test_the_trainer_gives_wrong_labels_at_the_rate():
    machine, told = looking_at(E, ALL_ACTIVE | {"training.wrong_label_rate": 0.3}, labels="ABCD"), []
    for _ in range(1000):
        machine.teach("C")
        told.append(tuple(machine.snapshot().driven[[0, -1]].tolist()))
    shares = [told.count(code) / 1000 for code in [(-1, -1), (1, -1), (-1, 1), (1, 1)]]
    assert shares == pytest.approx([0.1, 0.1, 0.7, 0.1], abs=0.05)


def test_flaws_leave_the_wiring_and_one_another_alone():
    plain, one, two = build(), build({"faults.stuck_motors": 9}), build({"faults.stuck_motors": 9}, spec="worn")
    assert np.array_equal(plain.cabinet.plugboard.cells, two.cabinet.plugboard.cells)
    assert np.array_equal(faulty(one, "stuck_motors"), faulty(two, "stuck_motors"))


@pytest.mark.parametrize("start_volts", [0.55, -0.55])
def test_decay_of_less_than_a_tick_a_second_adds_up(start_volts):
    machine = build({"potentiometer.decay_per_second": 0.00004, "association.units": 2})
    machine.set_values(start_volts)
    machine.advance(20_000)
    assert machine.values == pytest.approx(start_volts * (1 - 0.00004) ** 20_000, abs=0.0005)


def test_decay_of_less_than_a_tick_a_lesson_adds_up():
    machine = looking_at(DARK, {"potentiometer.decay_per_lesson": 0.00004, "association.units": 2})
    machine.set_values(0.55)
    for _ in range(2000):
        machine.teach("E")
    assert machine.values == pytest.approx(0.55 * (1 - 0.00004) ** 2000, abs=0.0005)


@pytest.mark.parametrize("key", ["potentiometer.decay_per_second", "potentiometer.decay_per_lesson"])
def test_decay_leaves_a_seized_shaft_alone(key):
    machine = looking_at(DARK, {key: 0.5})
    machine.set_values(2.2)
    machine.strike("stuck_motors", [1])
    machine.teach("E")
    machine.advance(1)
    assert machine.values[:2] == pytest.approx([1.1, 2.2])
