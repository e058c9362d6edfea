"""Motors with inertia, relays that take time to pull in, the summing amplifier, and swapped leads."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from tests.machine.helpers import BRIGHT, DARK, STEP_VOLTS, E, X, build, lesson, looking_at

ONE_UNIT = {"association.units": 1, "association.threshold": -20, "training.mode": "forced"}
SLEW, SPIN_UP, COAST = 0.2, 0.025, 0.045
INERTIA = {
    "potentiometer.slew_seconds": SLEW,
    "potentiometer.spin_up_seconds": SPIN_UP,
    "potentiometer.coast_seconds": COAST,
}


def integrated(commands, times, start_volts, lag, backlash):
    """The same motor by scipy. It stalls against a stop at 11 V, and its shaft follows it through the backlash."""

    def current(time):
        since, sign = max((each for each in [(-9, 0), *commands] if each[0] <= time), key=lambda each: each[0])
        return sign if since + lag <= time < since + lag + SLEW else 0

    def motor(_, state, sign):
        return state[1], (sign * STEP_VOLTS / SLEW - state[1]) / (SPIN_UP if sign else COAST)

    gear, speed, shaft, path = start_volts, 0.0, start_volts, []
    for start, end in zip([0, *times], times, strict=False):
        gear, speed = solve_ivp(motor, (start, end), (gear, speed), args=(current((start + end) / 2),)).y[:, -1]
        if gear > 11 + backlash / 2:
            gear, speed = 11 + backlash / 2, 0.0
        path.append(shaft := np.clip(shaft, gear - backlash / 2, gear + backlash / 2))
    return np.array(path)


@pytest.mark.parametrize(("lag", "backlash"), [(0, 0), (0.01, 0.03)])
@pytest.mark.parametrize(
    ("start_volts", "commands"),
    [
        (0, [(0, 1)]),
        (0, [(0, 1), (0.12, -1), (0.25, 0)]),
        (0, [(0, -1), (0.23, 1), (0.3, 1)]),
        (10.8, [(0, 1), (0.15, -1)]),
    ],
    ids=["a pulse", "a reversal and a stop", "a pulse into coasting", "into the end stop and back"],
)
def test_a_shaft_follows_the_integrated_motor(start_volts, commands, lag, backlash):
    flaws = {"potentiometer.lag_seconds": lag, "potentiometer.backlash_volts": backlash}
    machine = build(ONE_UNIT | INERTIA | flaws)
    machine.set_values(start_volts)
    path, due = [], {round(time * 1000): sign for time, sign in commands}
    for millisecond in range(1000):
        if millisecond in due:
            machine.teach("EX"[due[millisecond] > 0]) if due[millisecond] else machine.stop()
        machine.advance(0.001)
        path.append(machine.values[0])
    expected = integrated(commands, np.arange(1, 1001) / 1000, start_volts, lag, backlash)
    assert np.abs(path - expected).max() < 0.01 * STEP_VOLTS
    assert np.ptp(expected) > 0.3 * STEP_VOLTS
    assert machine.turn is None


def test_a_coasting_shaft_reports_its_stop_after_the_current_is_cut():
    machine, events = build(ONE_UNIT | INERTIA), []
    machine.set_values(11 - STEP_VOLTS)
    machine.listen(events.append, ["motor_off", "shaft_at_stop"])
    machine.teach("X")
    machine.advance(SLEW + 0.01)
    assert (machine.snapshot().driven[0], machine.snapshot().turning[0]) == (0, 1)
    machine.settle()
    # The pulse falls short of a step by the spin-up, which the coast makes up in this time.
    assert [event.kind for event in events] == ["motor_off", "shaft_at_stop"]
    assert [event.seconds for event in events] == pytest.approx(
        [SLEW, SLEW - COAST * np.log(1 - SPIN_UP / COAST)], abs=1e-4
    )


def test_a_knob_turned_while_it_coasts_goes_on_from_there():
    turned, alone = build(ONE_UNIT | INERTIA), build(ONE_UNIT | INERTIA)
    for machine in (turned, alone):
        machine.teach("X")
    for seconds in (0.1, 0.13):
        turned.advance(seconds)
        turned.set_values(turned.values + 1)
    for machine in (turned, alone):
        machine.settle()
    assert turned.values == pytest.approx(alone.values + 2, abs=0.001)


def test_zeroing_ends_at_the_centre_in_spite_of_inertia():
    machine = build(ONE_UNIT | INERTIA)
    machine.teach("X")
    machine.advance(0.21)
    machine.zero()
    machine.settle()
    assert machine.values[0] == 0


def test_step_noise_is_fresh_for_each_motor_and_pulse():
    machine = build(ONE_UNIT | {"association.units": 512, "potentiometer.step_noise": 0.05})
    lesson(machine, DARK, "X")
    first = machine.values / STEP_VOLTS
    lesson(machine, DARK, "X")
    second = machine.values / STEP_VOLTS - first
    assert (first.mean(), first.std()) == pytest.approx((1, 0.05), abs=3 * 0.05 / 512**0.5)
    assert abs(np.corrcoef(first, second)[0, 1]) < 3 / 512**0.5


RELAY = {
    "association.units": 1,
    "association.inhibitory": 0,
    "photocell.settle_seconds": 0,
    "association.delay_seconds": 0.005,
    "association.pull_in_seconds": 0.02,
    "association.drop_out_seconds": 0.03,
}


@pytest.mark.parametrize("heard", [True, False])
@pytest.mark.parametrize(
    ("flashes_ms", "closed_ms"),
    [
        ([(0, 19)], []),
        ([(0, 15), (16, 31)], []),
        ([(0, 20)], [25, 55]),
        ([(0, 50), (79, 100)], [25, 135]),
        ([(0, 50), (81, 110)], [25, 85, 106, 145]),
    ],
)
def test_a_relay_ignores_a_pulse_shorter_than_its_pull_in_or_drop_out(flashes_ms, closed_ms, heard):
    machine, events, seen = build(RELAY), [], []
    if heard:
        machine.listen(events.append, ["relay_closed", "relay_opened"])
    for millisecond in range(200):
        machine.show(BRIGHT if any(on <= millisecond < off for on, off in flashes_ms) else DARK)
        if machine.active[0] != len(seen) % 2:
            seen.append(millisecond)
        machine.advance(0.001)
    assert seen == closed_ms
    assert [event.time_us for event in events] == [1000 * each for each in closed_ms if heard]


def test_the_amplifier_scales_the_sum_and_meets_its_rails():
    machine = looking_at(E, {"response.gain": 0.01, "response.rail_volts": 4.4})
    for volts, expected in [(1.1, 0.011 * machine.active.sum()), (-11, -4.4), (0.11, 0.0011 * machine.active.sum())]:
        machine.set_values(volts)
        assert machine.sums_volts == pytest.approx([expected], abs=1e-4)
    assert machine.response is None


def test_a_motor_with_swapped_leads_turns_against_its_current():
    machine = build(ONE_UNIT | {"association.units": 2})
    machine.strike("reversed_motors", [1])
    machine.teach("X")
    assert (machine.snapshot().driven.tolist(), machine.snapshot().turning.tolist()) == ([1, 1], [1, -1])
    machine.settle()
    assert machine.values.tolist() == [STEP_VOLTS, -STEP_VOLTS]


@pytest.mark.parametrize(
    "settings", [{}, INERTIA, {"potentiometer.lag_seconds": 0.1, "training.reinforcement": "gamma"}]
)
def test_two_forcing_switches_thrown_together_equal_the_trainers(settings):
    forced, taught, apart = (looking_at(E, settings, "ABCD") for _ in range(3))
    taught.teach("B")
    for machine, seconds in ((forced, 0), (apart, 0.05)):
        machine.force(0, True)
        machine.advance(seconds)
        machine.force(1, False)
    for machine in (forced, taught, apart):
        machine.settle()
    assert np.array_equal(forced.values, taught.values)
    assert np.abs(apart.values[:256]).max() < np.abs(forced.values[:256]).max() / 2


def test_showing_the_same_card_again_does_not_restart_the_cells():
    machine = build()
    for _ in range(12):
        machine.show(X)
        machine.advance(0.01)
    assert np.array_equal(machine.active, looking_at(X).active)
    assert machine.quiet_us == machine.time_us
