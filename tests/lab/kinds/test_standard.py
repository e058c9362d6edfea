import pickle
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from markone.cards.figures import figure_light
from markone.core.projection import project
from markone.errors import InputError
from markone.lab.conditions import InputCache
from markone.lab.kinds.standard import teaching
from markone.lab.kinds.standard.decks import make_decks
from markone.lab.kinds.standard.sections import Procedure
from markone.lab.kinds.standard.stimuli import Cards, FreshCards
from markone.lab.kinds.standard.trial import Trial, TrialPhase
from markone.lab.runs import perform
from markone.lab.setups import load_setup, shipped_names
from markone.machine.operator import Operator
from markone.processes import map_on_all_cores
from markone.session.sources import open_session
from markone.spec.loading import load_spec
from markone.spec.options import Options
from tests.lab.helpers import SMALL, claim, image_folder, write

DAMAGED = SMALL + "[test]\ncopies = 3\nnoise = 0.05\n[damage]\ndead_a_units = 200\ndead_cells = 30\npasses = 1\n"


def decks(tmp_path, test=None, side=20, **cards):
    return make_decks(Cards(**cards), None if test is None else FreshCards(**test), side, 1, InputCache(tmp_path))


def trial_of(tmp_path, spec="worn"):
    cards = {"figures": "EXO", "shift_cells": 2, "copies": 3}
    deck, test = decks(tmp_path, {}, **cards)
    phase = TrialPhase([Cards(**cards)], deck, Procedure(passes=2))
    return Trial(load_spec(spec), Cards(**cards), FreshCards(), deck, test, [phase], "ensemble")


def test_plain_figures_are_each_letter_in_each_typeface(tmp_path):
    deck, test = decks(tmp_path, figures="AB", typefaces=["block", "roman"])
    assert test is deck
    assert (deck.labels, deck.answers.tolist()) == (("A", "B"), [0, 1, 0, 1])
    assert np.array_equal(deck.light[3], figure_light("B", "roman"))


def test_places_are_labels_and_a_test_draws_new_poses(tmp_path):
    places = {"left": [-5, 0], "right": [5, 0]}
    deck, test = decks(tmp_path, {}, figures="square", size_cells=6, places=places, shift_cells=[2, 7], copies=30)
    assert deck.labels == ("left", "right")
    assert not deck.light[deck.answers == 0][:, :, 10:].any()
    assert not deck.light[deck.answers == 1][:, :, :10].any()
    assert deck.light.any(axis=(0, 2)).all()
    assert not np.array_equal(deck.light, test.light)


def test_sizes_and_turns_span_their_ranges(tmp_path):
    areas = decks(tmp_path, figures=["square", "disc"], size_cells=[4, 12], copies=60)[0].light[::2].sum((1, 2)) / 255
    assert 15 < areas.min() < 25
    assert 125 < areas.max() < 148
    bars = decks(tmp_path, figures=["horizontal-bar", "disc"], turn_degrees=90, copies=40)[0].light[::2] >= 128
    heights = bars.any(axis=2).sum(axis=1)
    assert heights.min() <= 5 < 14 <= heights.max()


def test_dots_are_counted_and_noise_inverts_its_share_of_them(tmp_path):
    deck, test = decks(tmp_path, {"noise": 0.25, "copies": 5}, dots=52, patterns=10, labels=["a", "b", "c"])
    assert (deck.light == 255).sum(axis=(1, 2)).tolist() == [52] * 30
    assert (test.light != np.tile(deck.light, (5, 1, 1))).mean() == pytest.approx(0.25, abs=0.01)


def test_held_out_cards_are_never_taught(tmp_path):
    image_folder(tmp_path / "cards")
    deck, test = decks(tmp_path, {"held_out": 0.25}, folder="cards", framing="fixed")
    assert (np.bincount(deck.answers).tolist(), np.bincount(test.answers).tolist()) == ([3, 3], [1, 1])
    assert not {card.tobytes() for card in deck.light} & {card.tobytes() for card in test.light}


def test_a_test_keeps_the_labels_of_the_lessons(tmp_path):
    assert decks(tmp_path, {"figures": "CA"}, figures="ABC")[1].answers.tolist() == [2, 0]
    with pytest.raises(InputError, match="'Z', which the lessons lack"):
        decks(tmp_path, {"figures": "AZ"}, figures="ABC")


@pytest.mark.parametrize("spec", ["mark-i", "worn"])
@pytest.mark.parametrize(
    "text", [SMALL, DAMAGED, DAMAGED.replace("passes = 3", "lessons = 7").replace("passes = 1", "")]
)
def test_both_engines_give_the_same_results(tmp_path, spec, text):
    path = write(tmp_path, text)
    by_events, together = (perform(load_setup(path, spec, engine=engine)) for engine in ("events", "ensemble"))
    assert by_events.document() == together.document()
    assert by_events.measures == together.measures
    assert (by_events.findings.engine, together.findings.engine) == ("events", "ensemble")


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in shipped_names() if name != "hurried-operator"])
def test_both_engines_give_one_checksum_for_every_shipped_scenario_on_the_cabinet(name):
    if not load_setup(name).scenario.constants():
        pytest.skip("it does not fit the cabinet")
    assert len({perform(load_setup(name, machines=2, engine=each)).checksum for each in ("events", "ensemble")}) == 1


def run_trial(trial, seed, machines, tests):
    conditions = load_setup("bars", seed=seed, machines=machines).conditions()
    return teaching.run_trials([(trial, tests)], replace(conditions, processes=1))[0]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hurried-operator", "rosenblatt-1958-fig4", "convergence"])
def test_other_cores_share_a_run_and_change_no_result(name, monkeypatch):
    setup, reports, here = load_setup(name, machines=12), [], []
    alone = perform(setup, processes=1).document()

    def sharing(function, jobs, after_item, **options):
        def slowly(job):
            here.append(job)
            if len(here) == 1:
                time.sleep(8)
            return function(job)

        results = map_on_all_cores(slowly, jobs, after_item, **options | {"least_seconds": 1})
        assert len(here) < len(jobs)
        return results

    monkeypatch.setattr("markone.lab.conditions.map_on_all_cores", sharing)
    assert perform(setup, processes=2, progress=lambda done, total: reports.append(done / total)).document() == alone
    assert reports[-1] == 1


def test_a_machine_depends_on_neither_its_batch_nor_the_others(tmp_path, monkeypatch):
    trial = trial_of(tmp_path)
    together = run_trial(trial, 5, 7, [0, 2]).scores.digests
    monkeypatch.setattr("markone.machine.ensemble._BATCH_BYTES", 1)
    assert np.array_equal(run_trial(trial, 5, 7, [0, 2]).scores.digests, together)
    assert np.array_equal(run_trial(trial, 5, 3, [0, 2]).scores.digests, together[:3])
    assert len(np.unique(together, axis=0)) == 7


def test_memory_follows_the_batch_and_not_the_machines(tmp_path, monkeypatch):
    monkeypatch.setattr("markone.machine.ensemble._BATCH_BYTES", 5_000_000)
    trial = trial_of(tmp_path, "mark-i")
    tracemalloc.start()
    run_trial(trial, 1, 300, [2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_the_checksum_follows_seed_values_and_answers_but_not_timing(tmp_path):
    path = write(tmp_path)

    def checksum(seed=1, **settings):
        return perform(load_setup(path, "ideal", settings, seed=seed), "measures").checksum

    others = [checksum(2), checksum(potentiometer={"step_volts": 0.1}), checksum(test={"noise": 0.3})]
    assert len({checksum(), *others}) == 4
    assert checksum(potentiometer={"slew_seconds": 0.1}) == checksum()


def test_the_measures_are_what_one_machine_does_by_hand(tmp_path):
    path = write(tmp_path)
    setup, session = load_setup(path, seed=9, machines=1), open_session(path, Options(seed=9))
    machine = session.machine.copy()
    readings = Operator(machine, session.operator.deck, shuffles=False).run(len(session.operator.deck))
    minutes, right = machine.time / 60, []
    for light, answer in zip(session.operator.deck.light[:12], session.operator.deck.answers[:12], strict=True):
        machine.show_light(light)
        machine.settle()
        right.append(machine.response == machine.labels[answer])
    measures = {name: measure.value for name, measure in perform(setup).measures.items()}
    assert len(readings) == 36
    assert measures["main.training_accuracy"] == np.mean([reading.right for reading in readings]) < 1
    assert measures["main.accuracy"] == np.mean(right)
    assert measures["main.minutes"] == pytest.approx(minutes)


def test_cheaper_scopes_give_the_same_measurements(tmp_path):
    text = SMALL + '[vary]\nkey = "cards.noise"\nvalues = [0, 0.3]\n'
    text += claim("main.accuracy@2") + claim("main.ever_perfect") + claim("lowest(main.accuracy, main.accuracy[0.3])")
    setup = load_setup(write(tmp_path, text.replace("passes = 3", "passes = 3\n[test]")), "worn")
    full = perform(setup)
    assert perform(setup, "claims").judgements == perform(setup, "measures").judgements == full.judgements
    curves = {curve.name: curve for curve in full.curves}
    assert full.judgements[0].measured == curves["main.accuracy"].mean[2]
    assert (
        full.judgements[2].measured == curves["main.accuracy by cards.noise"].mean[1] < curves["main.accuracy"].mean[3]
    )


def test_damage_comes_after_training(tmp_path):
    outcome = perform(load_setup(write(tmp_path, SMALL + "[damage]\ndead_a_units = 512\n")))
    assert outcome.curves[0].mean[-1] > 0.7
    assert outcome.measures["main.accuracy"].value == 0


def test_a_machine_with_no_trainer_is_scored_by_its_better_naming():
    curve = perform(load_setup("left-right-1958", machines=10), "measures", ["spontaneous"]).curves[0]
    assert curve.mean[0] == 0.5 < 0.6 < curve.mean[-1]


def test_a_variant_keeps_its_own_setting_and_the_run_says_so(tmp_path):
    variants = '[[variants]]\nname = "a"\n[[variants]]\nname = "b"\nset = { association.threshold = 2 }\n'
    setup = load_setup(write(tmp_path, SMALL + variants), settings={"association.threshold": 40})
    outcome = perform(setup)
    assert outcome.measures["a.accuracy"].value == 0 < outcome.measures["b.accuracy"].value
    assert setup.remarks == ["The variant 'b' keeps its own association.threshold, whatever is set."]


def test_a_checked_setup_can_be_sent_to_a_worker_without_its_files(tmp_path):
    cards = image_folder(tmp_path / "cards")
    setup = load_setup(write(tmp_path, 'title = "t"\nmachines = 2\n[cards]\nfolder = "cards"\nframing = "fit"\n'))
    setup.check()
    cards.rename(tmp_path / "gone")
    assert perform(pickle.loads(pickle.dumps(setup)), "measures").measures["main.accuracy"].value == 1


def test_the_projection_shows_the_side_that_each_label_lies_on():
    session = open_session("left-right-1958", Options(variant="forced"))
    machine = session.machine.copy()
    Operator(machine, session.operator.deck, shuffles=False).run(len(session.operator.deck))
    (cells,) = project(machine.cabinet, machine.values)
    assert cells[:, :10].sum() < 0 < cells[:, 10:].sum()
    assert cells.sum() == pytest.approx((3 - 1) * machine.values.sum())


def test_nine_wirings_in_ten_learn_the_alphabet_within_forty_exposures():
    assert perform(load_setup("alphabet-1960"), "claims").measures["main.perfect@40"].value >= 0.9
