import math
from dataclasses import replace

import pytest

from markone import load_spec
from markone.errors import InputError
from markone.lab.runs import perform
from markone.lab.setups import load_setup
from markone.lab.studies import sensitivity
from markone.lab.studies.assumptions import assumption_changes
from markone.lab.studies.sensitivity import constant_changes, vary_assumptions
from tests.lab.helpers import SMALL, claim, write
from tests.lab.studies.helpers import INLINE

NOISY = """
title = "Noisy"
origin = "ibm-704"
machines = 6
[set]
"association.threshold" = { value = 2, range = [1, 30] }
"association.excitatory" = { value = 10, range = [10, 300] }
[cards]
figures = "EX"
copies = 20
[test]
noise = 0.01
[procedure]
passes = 2
[[assumptions]]
key = "test.noise"
range = [0, 0.5]
why = "Unknown."
"""


def test_robustness_names_the_assumptions_that_turn_a_verdict(tmp_path):
    setup = load_setup(write(tmp_path, NOISY + claim(id="tight") + claim(tolerance=1, id="loose")))
    robustness = vary_assumptions(setup, perform(setup), INLINE)
    assert [(each.key, each.value) for each in robustness.flips("tight")] == [
        ("association.threshold", 30),
        ("test.noise", 0.5),
    ]
    assert robustness.depends_on("loose") == []
    assert [(key, value) for key, value, _ in robustness.impossible] == [("association.excitatory", 300)]


def test_robustness_finds_a_verdict_that_turns_only_inside_a_range(tmp_path):
    setup = load_setup(write(tmp_path, NOISY + claim(published=0.75, tolerance=0.08, id="c")))
    robustness = vary_assumptions(setup, perform(setup), INLINE)
    (noise,) = (change.value for change in robustness.flips("c") if change.key == "test.noise")
    assert 0.01 < noise < 0.5
    assert perform(setup.with_settings({"test.noise": noise})).judgements[0].verdict == "agrees"


def test_robustness_takes_every_assumed_range_of_the_spec_but_what_the_user_has_fixed():
    setup = load_setup("alphabet-1960", settings={"photocell.noise": 0.01})
    ranged = {key for key, entry in setup.base.entries.items() if entry.grade == "assumed" and entry.range}
    tried = {key for key, _ in assumption_changes(setup)}
    timed = {key for key in ranged if key.endswith("_seconds")}
    assert tried - timed == ranged - timed - {"photocell.noise"} | {"training.reinforcement"}
    assert tried & timed >= {"photocell.linger_seconds"}
    assert {value for key, value in assumption_changes(setup) if key == "association.threshold"} == {1, 4}


def test_robustness_reaches_timed_assumptions_whatever_engine_was_asked_for(tmp_path):
    text = SMALL.replace("machines = 4", 'origin = "ibm-704"\nmachines = 2')
    text += '[set]\n"photocell.linger_seconds" = { value = 0.0, range = [0, 900] }\n' + claim(tolerance=0.3, id="c")
    setup = replace(load_setup(write(tmp_path, text)), engine="ensemble")
    assert vary_assumptions(setup, perform(setup), INLINE).depends_on("c") == ["photocell.linger_seconds"]


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("association.threshold", [1, 4]),
        ("photocell.noise", [0.2]),
        ("association.units", [256, 1024]),
        ("training.reinforcement", ["gamma"]),
        ("operator.waits_for_motors", [False]),
        ("faults.strike_seconds", []),
    ],
)
def test_the_values_tried(key, values):
    assert [value for changed, value in constant_changes(load_spec()) if changed == key] == values


def test_an_unlimited_constant_without_a_range_is_not_varied():
    settings = {"plugboard.max_fan_out": math.inf}
    setup = load_setup("alphabet-1960", load_spec("mark-i", settings))
    assert "plugboard.max_fan_out" not in dict([*assumption_changes(setup), *constant_changes(setup.base)])


def test_few_machines_serve_unless_they_leave_a_verdict_in_doubt(tmp_path, monkeypatch):
    monkeypatch.setattr(sensitivity, "_MOST_MACHINES", 2)
    setup = load_setup(write(tmp_path, NOISY + claim(tolerance=0.3, id="c")))
    effects = vary_assumptions(setup, perform(setup), INLINE).effects
    unchanged = perform(replace(setup, machines=2)).judgement("c")
    for effect in effects:
        few = perform(replace(setup.with_settings({effect.key: effect.value}), machines=2)).judgement("c")
        assert effect.machines == (6 if few.close and few.measure != unchanged.measure else 2)
        assert effect.before["c"] == perform(replace(setup, machines=effect.machines)).judgement("c")
    assert {effect.machines for effect in effects} == {2, 6}


def test_a_change_that_is_refused_only_as_it_runs_does_not_end_the_study(tmp_path, monkeypatch):
    def refusing(setup, scope, **options):
        if setup.settings.get("association.threshold") == 30:
            raise InputError("no unit fires")
        return perform(setup, scope, **options)

    monkeypatch.setattr(sensitivity, "perform", refusing)
    setup = load_setup(write(tmp_path, NOISY + claim(id="c")))
    found = vary_assumptions(setup, perform(setup), INLINE)
    assert ("association.threshold", 30, "no unit fires") in found.impossible
    assert found.depends_on("c") == ["test.noise"]


@pytest.mark.slow
def test_two_processes_find_what_one_does_and_this_one_runs_no_job(cli, tmp_path, monkeypatch):
    path = write(tmp_path, NOISY + claim(published=0.75, tolerance=0.08))
    alone = cli("claims", path, "--processes", 1).out
    assert "Turns with" in alone
    monkeypatch.setattr(sensitivity, "perform", None)
    assert cli("claims", path, "--processes", 2).out == alone


def test_what_robustness_leaves_out_changes_no_answer():
    setup = load_setup("alphabet-1960", settings={"procedure.passes": 3}, machines=2)
    ends = {(key, end) for key, entry in setup.spec.entries.items() for end in entry.range or () if end != entry.value}
    left_out = ends - set(assumption_changes(setup))
    assert ("potentiometer.slew_seconds", 3) in left_out
    before = perform(setup, "claims").checksum
    assert [end for end in left_out if perform(setup.with_settings(dict([end])), "claims").checksum != before] == []


@pytest.mark.parametrize("name", ["xor", "rosenblatt-1958-fig7", "rosenblatt-1958-fig11"])
def test_a_claim_that_an_assumption_is_said_not_to_reach_stays_as_it_is(name):
    setup = load_setup(name, machines=1)
    before = perform(setup, "claims")
    for assumption in setup.scenario.assumptions:
        reached = setup.scenario.claims_resting_on(assumption.key)
        others = [each for each in setup.scenario.claims if each not in reached]
        changed = setup.with_claims(others).with_settings(
            {assumption.key: (assumption.range or assumption.choices[1:])[0]}
        )
        assert perform(changed, "claims").judgements == [before.judgement(each.id) for each in others] != []


def test_robustness_is_told_in_words_with_choices_and_other_readings(tmp_path):
    text = NOISY.replace('why = "Unknown."', 'name = "noise on the test"\nwhy = "Unknown."')
    text += '[[assumptions]]\nkey = "cards.figures"\nname = "the letters"\nchoices = ["EO"]\nwhy = "Unknown."\n'
    text += claim(id="a") + claim(published=-1, id="b", more='other_reading_of = "a"') + claim(tolerance=1, id="c")
    setup = load_setup(write(tmp_path, text))
    robustness = vary_assumptions(setup, perform(setup), INLINE)
    assert robustness.text("a") == (
        "turns with the other reading, b; with the A-units' threshold at 30; with noise on the test at 0.5"
    )
    assert robustness.text("b") == "turns with the other reading, a"
    assert (
        robustness.text("c") == "holds across our guesses at the A-units' threshold, noise on the test and the letters"
    )
