import numpy as np
import pytest

import markone
from tests.machine.helpers import DARK, SLEW_SECONDS, STEP_VOLTS, TRAVEL_VOLTS, E, X, lesson, looking_at


def test_half_a_step_at_half_the_slew_time():
    machine = looking_at(E)
    active = machine.active
    machine.teach("X")
    assert not machine.values.any()
    machine.advance(SLEW_SECONDS / 2)
    assert np.array_equal(machine.values, active * STEP_VOLTS / 2)
    machine.settle()
    assert np.array_equal(machine.values, active * STEP_VOLTS)
    assert machine.time == 0.62
    assert 50 < active.sum() < 256


def test_the_motors_stop_at_exactly_the_slew_time():
    machine = looking_at(E)
    machine.teach("E")
    machine.advance(SLEW_SECONDS - 1e-6)
    assert np.array_equal(machine.snapshot().turning, -1 * machine.active)
    machine.advance(1e-6)
    assert not machine.snapshot().driven.any()
    machine.advance(9)
    assert machine.values.min() == -STEP_VOLTS


def test_a_stop_leaves_a_part_step():
    machine = looking_at(E)
    machine.teach("X")
    machine.advance(0.1)
    machine.stop()
    machine.advance(5)
    assert np.allclose(machine.values, machine.active * STEP_VOLTS / 5)


def test_another_lesson_ends_the_turn_where_the_shafts_stand():
    machine = looking_at(E)
    machine.teach("X")
    machine.advance(0.1)
    machine.teach("E")
    machine.advance(0.4)
    assert np.allclose(machine.values, machine.active * STEP_VOLTS * (0.2 - 0.8))
    machine.settle()
    assert np.allclose(machine.values, machine.active * STEP_VOLTS * (0.2 - 1))


def test_a_new_card_changes_no_motor_and_is_judged_on_where_the_shafts_are():
    machine = looking_at(E, {"potentiometer.slew_seconds": 10})
    latched = machine.active
    machine.teach("X")
    machine.show(X)
    machine.advance(1)
    shared = (latched & machine.active).sum()
    assert shared > 5
    assert machine.sums_volts == pytest.approx([shared * STEP_VOLTS / 10])
    machine.settle()
    assert np.array_equal(machine.values, latched * STEP_VOLTS)


def test_the_answer_flips_in_mid_turn():
    machine = looking_at(E)
    machine.set_values(-STEP_VOLTS / 2)
    machine.teach("X")
    responses = []
    for _ in range(4):
        responses.append(machine.response)
        machine.advance(SLEW_SECONDS / 4)
    assert responses == ["E", "E", None, "X"]


@pytest.mark.parametrize(("label", "sign"), [("X", 1), ("E", -1)])
def test_a_shaft_halts_at_its_stop_in_mid_turn(label, sign):
    machine = looking_at(E, {"training.mode": "forced"})
    machine.set_values(sign * (TRAVEL_VOLTS - STEP_VOLTS / 2))
    machine.teach(label)
    machine.advance(SLEW_SECONDS * 0.75)
    assert np.all(machine.positions[machine.active] == sign * 200_000)
    assert machine.snapshot().driven.any()
    assert not machine.snapshot().turning.any()
    machine.settle()
    machine.teach("E" if label == "X" else "X")
    machine.settle()
    assert np.allclose(machine.values[machine.active], sign * (TRAVEL_VOLTS - STEP_VOLTS))


@pytest.mark.parametrize(("spec", "end_volts"), [("mark-i", TRAVEL_VOLTS), ("ideal", 30 * STEP_VOLTS)])
def test_only_the_ideal_machine_has_no_stops(spec, end_volts):
    machine = looking_at(E, {"training.mode": "forced"}, spec=spec)
    for _ in range(30):
        lesson(machine, E, "X")
    assert machine.values.max() == end_volts


def test_zeroing_takes_the_time_of_the_farthest_shaft():
    machine = looking_at(DARK)
    machine.set_values([4 * STEP_VOLTS, -STEP_VOLTS], [0, 1])
    start = machine.time
    machine.zero()
    machine.advance(2 * SLEW_SECONDS)
    assert machine.values[:2].tolist() == [2 * STEP_VOLTS, 0]
    machine.settle()
    assert machine.time - start == pytest.approx(4 * SLEW_SECONDS, abs=1e-9)
    assert not machine.values.any()


def test_a_knob_turned_by_hand_meets_the_stop():
    machine = looking_at(DARK)
    machine.set_values([1e30, -1.1], [3, 4])
    assert machine.positions[2:6].tolist() == [0, 200_000, -20_000, 0]


def test_watching_changes_nothing():
    quiet, watched = looking_at(E, spec="worn"), looking_at(E, spec="worn")
    watched.listeners.append(lambda _: watched.snapshot())
    for card, label in [(E, "X"), (X, "E"), (E, "E")]:
        for machine, frames in [(quiet, 1), (watched, 40)]:
            machine.teach(label)
            machine.show(card)
            for _ in range(frames):
                machine.advance(0.4 / frames)
                machine.snapshot()
    assert np.array_equal(quiet.positions, watched.positions)
    assert quiet.time == watched.time


def test_a_pulse_gives_each_motor_current_for_its_own_time_and_is_recorded():
    spec = markone.load_spec("mark-i", {"association.units": 4, "potentiometer.lag_seconds": 0.1})
    pulsed, again = markone.Machine(spec, "EX"), markone.Machine(spec, "EX")
    recording = markone.record(pulsed)
    pulsed.pulse([0.6, -1.1, 0.05, 0])
    markone.play(again, recording)
    for each in (pulsed, again):
        each.settle()
        assert (each.time, each.values.tolist()) == (1.1, pytest.approx([0.55, -1.1, 0, 0]))
