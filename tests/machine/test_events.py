"""What the parts report, and when."""

import numpy as np
import pytest

from markone import InputError, Operator, letter_deck
from tests.machine.helpers import BRIGHT, DARK, E, X, build, looking_at

ALL_ACTIVE = {"association.threshold": -20, "training.mode": "forced"}
RESTLESS = {
    "association.units": 40,
    "association.threshold": 1,
    "photocell.linger_seconds": 0.3,
    "potentiometer.lag_seconds": 0.05,
    "potentiometer.decay_per_second": 0.02,
    "potentiometer.travel_volts": 0.6,
    "training.reinforcement": "gamma",
    "training.mode": "forced",
    "operator.waits_for_motors": False,
    "operator.card_change_seconds": 0.3,
    "operator.wait_seconds": 0.11,
    "faults.strike_seconds": 1.1,
}
DECK = letter_deck("EXO", copies=2, seed=1)


def heard(machine, *kinds):
    events = []
    machine.listen(events.append, kinds)
    return events


def test_a_shaft_reports_its_stop_at_the_exact_time():
    machine = looking_at(DARK, ALL_ACTIVE | {"potentiometer.step_volts": 0.5, "potentiometer.slew_seconds": 0.4})
    machine.set_values([10.75, 10.875, 11, 10.25], [3, 4, 5, 6])
    machine.run_until(1_000_000)
    events = heard(machine, "motor_on", "shaft_at_stop", "motor_off")
    machine.teach("X")
    machine.settle()
    everyone = tuple(range(512))
    assert [(event.seconds, event.kind, event.units) for event in events] == [
        (1.0, "motor_on", everyone),
        (1.1, "shaft_at_stop", (4,)),
        (1.2, "shaft_at_stop", (3,)),  # 0.25 V at 1.25 V a second
        (1.4, "motor_off", everyone),
    ]


def test_lag_and_backlash_delay_a_shaft_but_not_its_current():
    machine = looking_at(DARK, ALL_ACTIVE | {"potentiometer.lag_seconds": 0.1, "potentiometer.backlash_volts": 0.22})
    machine.strike("stuck_motors", [0])
    start_us, events = machine.time_us, heard(machine, "motor_on", "shaft_started", "motor_off")
    machine.teach("X")
    machine.settle()
    # Half the backlash is a fifth of a step. The first tick takes 50 microseconds more.
    assert [(event.time_us - start_us, len(event.units)) for event in events] == [
        (0, 512),
        (200_050, 511),
        (600_000, 512),
    ]


def test_a_knob_turned_in_mid_turn_meets_its_stop_sooner():
    machine = looking_at(DARK, ALL_ACTIVE)
    start_us, events = machine.time_us, heard(machine, "shaft_at_stop")
    machine.teach("X")
    machine.advance(0.1)
    machine.set_values(11 - 0.11, [7])
    machine.settle()
    assert [(event.time_us - start_us, event.units) for event in events] == [(200_000, (7,))]


def test_gamma_cuts_the_inactive_motors_off_early():
    machine = looking_at(E, {"training.reinforcement": "gamma"})
    active, start, events = machine.active, machine.time, heard(machine, "motor_off")
    machine.teach("X")
    machine.settle()
    assert [event.units for event in events] == [tuple(np.flatnonzero(~active)), tuple(np.flatnonzero(active))]
    assert events[0].seconds - start == pytest.approx(0.5 * active.sum() / (~active).sum(), abs=50e-6)


def test_cells_switch_at_their_threshold_and_relays_a_delay_later():
    machine = build({"association.threshold": 1, "association.inhibitory": 0, "photocell.linger_seconds": 0.3})
    events = heard(machine, "cell_on", "cell_off", "relay_closed", "relay_opened")
    card = DARK.copy()
    card[2, 5] = True
    machine.show(card)
    machine.advance(1)
    machine.show(DARK)
    machine.settle()
    wired = tuple(np.flatnonzero((machine.cabinet.plugboard.cells[0] == 45).any(axis=0)))
    assert [(event.time_us, event.kind, event.units) for event in events] == [
        (50_000, "cell_on", (45,)),
        (70_000, "relay_closed", wired),
        (1_200_001, "cell_off", (45,)),
        (1_220_001, "relay_opened", wired),
    ]


def test_the_response_changes_as_the_sum_leaves_the_dead_zone():
    machine = looking_at(DARK, ALL_ACTIVE | {"association.units": 1, "response.dead_zone_volts": 0.11})
    machine.set_values(-0.275)
    start_us, events = machine.time_us, heard(machine, "response_changed")
    machine.teach("X")
    machine.settle()
    assert [(event.time_us - start_us, *event.arguments) for event in events] == [(150_000, None), (350_050, "X")]


@pytest.mark.parametrize(
    "settings",
    [
        RESTLESS,
        RESTLESS | {"photocell.settle_seconds": 0, "association.delay_seconds": 0},
        RESTLESS | {"association.pull_in_seconds": 0.01, "association.drop_out_seconds": 0.15},
        RESTLESS | {"potentiometer.spin_up_seconds": 0.02, "potentiometer.coast_seconds": 0.05},
    ],
)
def test_the_events_alone_give_the_lamps_of_a_machine_that_nobody_hears(settings):
    """The silent twin is read a microsecond before each event and at it, so no event is early, late or missing."""
    loud, silent = build(settings, "EXO", "worn"), build(settings, "EXO", "worn")
    events = []
    loud.listeners.append(events.append)
    for machine in (loud, silent):
        Operator(machine, DECK).start()
    first = silent.snapshot()
    loud.advance(2.5)
    lamps = {"cell": first.lit.ravel(), "relay": first.active, "motor": first.driven != 0}
    response = first.response

    def check(time_us):
        silent.run_until(time_us)
        front = silent.snapshot()
        for name, shown in {"cell": front.lit.ravel(), "relay": front.active, "motor": front.driven != 0}.items():
            assert np.array_equal(lamps[name], shown), (name, time_us)
        assert response == front.response, time_us

    for before, event in zip([None, *events], events, strict=False):
        if before and event.time_us > before.time_us:
            check(before.time_us)
            check(event.time_us - 1)
        part, _, change = event.kind.partition("_")
        if part in lamps:
            lamps[part][list(event.units)] = change in ("on", "closed")
        elif event.kind == "response_changed":
            (response,) = event.arguments
    check(loud.time_us)
    assert {"shaft_at_stop", "response_changed", "faults_struck", "decayed"} <= {event.kind for event in events}
    assert np.array_equal(loud.positions, silent.positions)


def test_a_listener_who_comes_late_hears_only_what_follows():
    early, late = build(spec="worn"), build(spec="worn")
    all_events, late_events = [], []
    early.listeners.append(all_events.append)
    for machine in (early, late):
        machine.show(E)
        machine.advance(0.055)
    late.listeners.append(late_events.append)
    for machine in (early, late):
        machine.settle()
    assert late_events == [event for event in all_events if event.time_us > 55_000]
    assert {"cell_on", "relay_closed"} <= {event.kind for event in late_events}


def test_a_listener_may_give_commands():
    machine = looking_at(BRIGHT, ALL_ACTIVE)
    machine.set_values(11 - 0.11, [0])
    machine.listen(lambda _: machine.stop(), ["shaft_at_stop"])
    machine.teach("X")
    machine.advance(5)
    assert machine.values[:2] == pytest.approx([11, 0.11])


def test_a_listener_may_send_the_operator_away_and_back():
    machine = build(labels="EXO")
    operator = Operator(machine, DECK)
    subscription = machine.listen(lambda _: operator.stand_by(), ["teach"])
    assert len(operator.run(5)) == 1
    machine.listeners.remove(subscription)
    operator.listeners.append(lambda _: (operator.stand_by(), operator.start()))
    operator.start()
    machine.advance(40)
    assert machine.lessons == 11


def test_a_listener_that_fails_leaves_the_machine_sound():
    machine, unheard = build(), looking_at(X)
    subscription = machine.listen(lambda _: 1 / 0, ["cell_on"])
    machine.show(X)
    with pytest.raises(ZeroDivisionError):
        machine.settle()
    machine.listeners.remove(subscription)
    machine.settle()
    assert np.array_equal(machine.active, unheard.active)


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match="did you mean 'motor_on'"):
        build().listen(print, ["motors_on"])
