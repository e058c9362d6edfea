import numpy as np

from markone.cards.figures import letter_deck
from markone.machine.operator import Operator
from tests.machine.helpers import build

DECK = letter_deck("EX", copies=6, seed=4)


def test_a_run_takes_four_seconds_a_card_and_half_a_second_a_mistake():
    machine = build()
    readings = Operator(machine, DECK).run(30)
    mistakes = sum(not reading.right for reading in readings)
    assert mistakes > 2
    assert machine.time == 30 * 4 + mistakes * 0.5
    assert [reading.seconds for reading in readings[:2]] == [4, 8.5]


def test_each_pass_shows_every_card_in_a_new_order():
    cards = [reading.card for reading in Operator(build(), DECK).run(28)]
    assert sorted(cards[:14]) == sorted(cards[14:]) == list(range(14))
    assert cards[:14] != cards[14:]


def test_a_hurried_operator_gets_a_different_machine():
    slow_motors = {"potentiometer.slew_seconds": 16}
    patient, hurried = build(slow_motors), build(slow_motors | {"operator.waits_for_motors": False})
    for machine in (patient, hurried):
        Operator(machine, DECK).run(2)
        machine.stop()
    assert hurried.time == 8
    assert np.abs(hurried.positions).max() == 2500
    assert np.abs(patient.positions).max() >= 10_000


def test_the_run_does_not_depend_on_how_the_clock_is_advanced():
    results = []
    for frames in ([200.0], [0.016] * 12_500, [0, 3, 1, 0.5, 0, 195.5]):
        machine = build(spec="worn")
        Operator(machine, DECK).start()
        for seconds in frames:
            machine.advance(seconds)
        results.append((machine.time, machine.lessons, machine.positions.tolist()))
    assert results[0] == results[1] == results[2]


def test_standing_by_leaves_the_untaught_card_for_later():
    machine = build()
    operator = Operator(machine, DECK)
    operator.start()
    machine.advance(3.5)
    card = operator.progress.card
    operator.stand_by()
    machine.advance(0.1)
    operator.start(1)
    machine.advance(3.9)
    assert machine.lessons == 0
    machine.advance(60)
    assert (machine.lessons, operator.progress.card, operator.working) == (1, card, False)
