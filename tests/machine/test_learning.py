import numpy as np
import pytest

from markone import InputError, Machine
from markone.cards.figures import LETTERS, letter_deck
from markone.machine.ensemble import Ensemble
from markone.machine.operator import Operator
from markone.machine.recording import play, record
from markone.spec.loading import load_spec
from tests.machine.helpers import BRIGHT, DARK, STEP_VOLTS, C, E, X, build, lesson, looking_at, plain_activity

GAMMA = {"training.reinforcement": "gamma"}


def test_an_untrained_machine_gives_no_answer():
    assert looking_at(E).response is None


def test_activity_is_what_the_wiring_list_gives():
    machine = looking_at(C)
    assert np.array_equal(machine.active, plain_activity(machine, C))
    assert machine.cabinet.plugboard.signs[0, :, 7].tolist() == [1] * 10 + [-1] * 10


@pytest.mark.parametrize(("excitatory", "inhibitory", "fires"), [(3, 1, True), (2, 1, False), (1, 3, False)])
def test_inhibition_counts_against_excitation(excitatory, inhibitory, fires):
    machine = looking_at(BRIGHT, {"association.excitatory": excitatory, "association.inhibitory": inhibitory})
    assert machine.active.tolist() == [fires] * 512


def test_cells_settle_and_relays_follow_after_their_delay():
    machine = build()
    machine.show(E)
    machine.advance(0.049)
    assert not machine.lit.any()
    machine.advance(0.002)
    assert np.array_equal(machine.lit, E)
    machine.advance(0.018)
    assert not machine.active.any()
    machine.advance(0.002)
    assert np.array_equal(machine.active, plain_activity(machine, E))
    machine.settle()
    assert machine.time == 0.12


def test_a_cell_fires_from_its_threshold():
    machine = build({"photocell.threshold": 0.25})
    light = (np.arange(400) % 256).astype(np.uint8).reshape(20, 20)
    machine.show_light(light)
    machine.settle()
    assert np.array_equal(machine.lit, light >= 64)


def test_under_alpha_only_active_units_of_wrong_r_units_move():
    machine = looking_at(E, labels="ABCD")
    lesson(machine, E, "A")
    before = machine.values
    lesson(machine, E, "C")
    second_set = np.arange(512) >= 256
    assert np.array_equal(machine.values - before, (machine.active & second_set) * STEP_VOLTS)


def test_nothing_moves_on_a_right_answer():
    machine = build()
    lesson(machine, E, "E")
    before, time = machine.values, machine.time
    machine.teach("E")
    machine.settle()
    assert machine.response == "E"
    assert np.array_equal(machine.values, before)
    assert machine.time == time


def test_forced_training_reinforces_a_right_answer_too():
    machine = build({"training.mode": "forced"})
    lesson(machine, E, "X")
    lesson(machine, E, "X")
    assert np.array_equal(machine.values, machine.active * 2 * STEP_VOLTS)


def test_spontaneous_training_reinforces_the_machines_own_answer():
    machine = looking_at(E, {"training.mode": "spontaneous"})
    assert machine.response == "X"
    lesson(machine, E, "E")
    assert np.array_equal(machine.values, machine.active * STEP_VOLTS)
    machine.set_values(-STEP_VOLTS)
    lesson(machine, E, None)
    assert machine.values.min() == -2 * STEP_VOLTS


def test_under_gamma_each_sets_total_holds_to_rounding():
    machine = build(GAMMA, labels="ABCD")
    lesson(machine, E, "B")
    for positions, active, sign in zip(
        np.split(machine.positions, 2), np.split(machine.active, 2), (1, -1), strict=True
    ):
        on, off = active.sum(), (~active).sum()
        assert np.all(positions[active] == sign * 10_000)
        assert np.all(positions[~active] == -sign * round(10_000 * on / off))
        assert abs(positions.sum()) <= off / 2


def test_gammas_backward_motors_run_for_their_share_of_the_step():
    machine = looking_at(E, GAMMA)
    machine.teach("X")
    machine.advance(0.05)
    assert np.array_equal(machine.positions, np.where(machine.active, 1000, -1000))
    machine.advance(0.4)
    assert np.array_equal(machine.snapshot().driven, machine.active)


@pytest.mark.parametrize("threshold", [-20, 20])
def test_under_gamma_nothing_moves_when_all_or_none_are_active(threshold):
    machine = build(GAMMA | {"association.threshold": threshold})
    lesson(machine, E, "X")
    assert not machine.values.any()


def test_the_dead_zone_is_no_answer_up_to_its_edge():
    machine = looking_at(E, {"response.dead_zone_volts": 1.1})
    unit = [np.flatnonzero(machine.active)[0]]
    for value, response in [(1.1, None), (1.11, "X"), (-1.1, None), (-1.11, "E")]:
        machine.set_values(value, unit)
        assert machine.response == response


def test_an_unused_code_is_no_answer():
    machine = looking_at(E, labels="ABC")
    machine.set_values(1)
    assert machine.snapshot().states.tolist() == [1, 1]
    assert machine.response is None


def test_one_r_unit_each_answers_only_when_exactly_one_is_on():
    machine = looking_at(E, {"response.coding": "one-each"}, labels="ABCD")
    for signs, response in [((-1, -1, 1, -1), "C"), ((1, -1, 1, -1), None), ((-1, -1, -1, -1), None)]:
        machine.set_values(np.repeat(signs, 128))
        assert machine.response == response


def test_a_forcing_switch_teaches_its_own_r_unit_alone():
    machine = looking_at(E, labels="ABCD")
    machine.force(1, True)
    machine.settle()
    assert np.array_equal(machine.values, (machine.active & (np.arange(512) >= 256)) * STEP_VOLTS)


@pytest.mark.parametrize(("coding", "most"), [("binary", 256), ("one-each", 8)])
def test_more_labels_than_the_machine_can_code(coding, most):
    labels = [str(number) for number in range(most + 1)]
    assert build({"response.coding": coding}, labels[:-1]).cabinet.code.r_units == 8
    with pytest.raises(InputError, match=f"{most + 1} labels are too many.*at most {most}"):
        build({"response.coding": coding}, labels)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda machine: machine.teach("e"), "did you mean 'E'"),
        (lambda machine: machine.show(np.ones((3, 3), bool)), "20 x 20"),
        (lambda machine: machine.show(np.full((20, 20), 200)), "booleans"),
        (lambda machine: machine.advance(-1), "cannot advance"),
        (lambda machine: machine.set_values(1, [512]), "0 to 511"),
        (lambda machine: machine.set_values(float("nan")), "finite"),
        (lambda machine: machine.strike("stuck_motor", [1]), "stuck_motors"),
        (lambda _: Machine("mark-i", ["E", "X"]), "load_spec"),
        (lambda _: build(labels="EE"), "once"),
        (lambda _: build(labels="E"), "two labels"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse(looking_at(DARK))


def test_ideal_equals_a_plain_loop_perceptron():
    deck = letter_deck("EFXC", copies=4, seed=2)
    machine = build(labels=deck.labels, spec="ideal")
    activity = [np.flatnonzero(plain_activity(machine, light >= 128)) for light in deck.light]
    weights = [0] * 512
    for reading in Operator(machine, deck).run(5 * len(deck)):
        for bit in range(2):
            units = [unit for unit in activity[reading.card] if unit // 256 == bit]
            target = 1 if deck.answers[reading.card] >> bit & 1 else -1
            if target * sum(weights[unit] for unit in units) <= 0:
                for unit in units:
                    weights[unit] += target
    assert np.array_equal(machine.values, np.array(weights) * STEP_VOLTS)
    assert max(weights) > 2


def test_nine_wirings_in_ten_learn_the_alphabet_within_forty_exposures():
    deck = letter_deck(LETTERS)
    ensemble = Ensemble(load_spec(), deck.labels, machines=50)
    ensemble.train(deck, passes=40)
    assert (ensemble.answers(deck) == deck.answers).all(axis=1).mean() >= 0.9


def test_a_recording_plays_back_to_the_same_machine():
    original, copy = build(spec="worn"), build(spec="worn")
    commands = record(original)
    Operator(original, letter_deck("EX", copies=5)).run(12)
    lesson(original, X, "E")
    play(copy, commands)
    copy.settle()
    assert np.array_equal(copy.positions, original.positions)
    assert copy.time == original.time
