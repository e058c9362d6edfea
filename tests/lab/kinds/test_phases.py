"""Phases, criteria, wiring, codes and stored machines, checked against machines that are worked by hand."""

import numpy as np
import pytest

from markone.cards.figures import figure_light
from markone.errors import InputError
from markone.lab.runs import perform
from markone.lab.setups import load_setup
from markone.machine.machine import Machine
from markone.machine.operator import load_with_operator
from markone.panel.film import Film
from markone.panel.playback import Playback
from markone.session.sources import open_session
from markone.spec.loading import load_spec
from markone.spec.options import Options
from tests.lab.helpers import SMALL, Page, claim, image_folder, write

HEAD = 'title = "Phases"\nmachines = 5\n[cards]\nfigures = "EFCO"\n'
TESTS = '[tests.block]\n[tests.roman]\ntypefaces = "roman"\n'
STORY = (
    HEAD
    + TESTS
    + """
[[phases]]
name = "first"
passes = 12
until = 1.0
[[phases]]
name = "added"
add = { typefaces = "roman" }
passes = 2
order = "fixed"
[[phases]]
name = "hurt"
damage = { dead_a_units = 150, dead_cells = 20 }
[[phases]]
name = "again"
lessons = 11
until = 1.0
until_on = "roman"
[[phases]]
name = "last"
damage = { dead_a_units = 150 }
"""
)


def shown(machine, letter, typeface):
    machine.show_light(figure_light(letter, typeface))
    machine.settle()
    return machine.response


def taught(machine, typeface):
    for letter in "EFCO":
        shown(machine, letter, typeface)
        machine.teach(letter)
        machine.settle()


def right(machine, typeface):
    return np.mean([shown(machine, letter, typeface) == letter for letter in "EFCO"])


def test_each_machine_stops_at_its_criterion_and_goes_on_as_it_would_by_hand(tmp_path):
    phases = (
        '[[phases]]\nname = "a"\nuntil = 1.0\n[[phases]]\nname = "b"\ncards = { typefaces = "roman" }\npasses = 1\n'
    )
    text = HEAD + TESTS + '[procedure]\norder = "fixed"\npasses = 30\n' + phases
    rows = perform(load_setup(write(tmp_path, text), "ideal")).findings.machines
    for row in rows:
        machine, passes = Machine(load_spec("ideal"), list("EFCO"), row["seed"]), 0
        while right(machine, "block") < 1:
            taught(machine, "block")
            passes += 1
        assert (row["passes_to_criterion@a"], row["roman.accuracy@a"]) == (passes, right(machine, "roman"))
        taught(machine, "roman")
        assert (row["block.accuracy"], row["roman.accuracy"]) == (right(machine, "block"), right(machine, "roman"))
        assert row["accuracy"] == (row["block.accuracy"] + row["roman.accuracy"]) / 2
    assert len({row["passes_to_criterion"] for row in rows}) > 1


def test_passes_to_a_clean_test_are_read_off_each_machines_curve_and_confusion_adds_up(tmp_path):
    outcome = perform(load_setup(write(tmp_path, HEAD + "[procedure]\npasses = 2\n"), machines=12))
    curves, rows = outcome.curves[0].by_machine, outcome.findings.machines
    expected = [list(curve).index(1) if 1 in curve else None for curve in curves]
    assert [row["passes_to_criterion"] for row in rows] == expected
    assert None in expected != [None] * 12
    counts = outcome.findings.confusions[0].counts
    assert (counts.sum(), np.trace(counts)) == (12 * 4, round(curves[:, -1].sum() * 4))


def test_phases_depend_on_neither_engine_nor_the_other_machines(tmp_path):
    path = write(tmp_path, STORY + claim("main.roman.accuracy@hurt") + claim("main.passes_to_criterion@first"))
    together, by_events = (perform(load_setup(path, "worn", engine=each)) for each in ("ensemble", "events"))
    assert together.document() == by_events.document()
    assert perform(load_setup(path, "worn", machines=2)).findings.machines == together.findings.machines[:2]
    assert perform(load_setup(path, "worn"), "claims").judgements == together.judgements


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (STORY, {}),
        (STORY, {"operator.waits_for_motors": False, "operator.card_change_seconds": 0, "operator.wait_seconds": 0.1}),
        (SMALL + "[damage]\ndead_a_units = 300\npasses = 1\n", {}),
        (HEAD + "[[phases]]\ndamage = { dead_a_units = 300 }\npasses = 2\n", {}),
    ],
)
def test_the_panel_ends_where_machine_0_of_the_run_does(cli, tmp_path, text, settings):
    path, options = write(tmp_path, text), Options("worn", settings, seed=3)
    setup = load_setup(path, "worn", settings, seed=3)
    last = Machine.from_state(setup.scenario.last_machine(setup.conditions())[0])
    playback = Playback(open_session(path, options))
    playback.seek(playback.length // 2)
    playback.tick(1)
    playback.session.save(tmp_path / "half.markone")
    playback.speed = "max"
    playback.run()
    playback.tick(1)
    resumed, operator = load_with_operator(tmp_path / "half.markone")
    operator.run(playback.length - operator.progress.lessons)
    resumed.settle()
    assert last.cabinet.faulty("dead_a_units").sum() >= 300
    for machine in (playback.machine, resumed):
        assert np.array_equal(machine.values, last.values)
        assert np.array_equal(machine.cabinet.faulty("dead_a_units"), last.cabinet.faulty("dead_a_units"))


def test_a_trace_and_a_film_run_through_the_damage(cli, tmp_path):
    path = write(tmp_path, HEAD + "[procedure]\npasses = 1\n[damage]\ndead_a_units = 512\npasses = 1\n")
    assert cli("trace", path, "--cards", 99, "--json").json["cards"] == 8
    playback = Playback(open_session(path))
    Film(tmp_path / "film.gif", seconds=2, size=(640, 360)).write(playback)
    assert (playback.lessons, playback.machine.cabinet.faulty("dead_a_units").all()) == (8, True)


def test_a_claim_about_a_criterion_that_no_machine_meets_disagrees(cli, tmp_path):
    write(tmp_path, HEAD + claim("main.passes_to_criterion", 20, 0, "at-most"))
    (judged,) = cli("run", "small.toml", "--set", "association.threshold=40", "--json").json["claims"]
    assert (judged["verdict"], judged["measured"]) == ("disagrees", None)
    assert cli("replay", "small").code == 0


def test_a_later_phase_may_bring_new_labels_and_never_teaches_held_out_cards(tmp_path):
    image_folder(tmp_path / "a")
    phases = '[[phases]]\n[[phases]]\nadd = { figures = "TO", copies = 4, shift_cells = 2 }\n'
    text = f'title = "t"\n[cards]\nfolder = "a"\nframing = "fixed"\n[test]\nheld_out = 0.25\n[tests.old]\n{phases}'
    setup = load_setup(write(tmp_path, text))
    (trial,) = setup.scenario.trials(setup.conditions()).values()
    assert trial.deck.labels == ("E", "X", "T", "O")
    assert [len(phase.deck) for phase in trial.phases] == [6, 12]
    assert (len(trial.test), trial.repeated_cards, len(trial.on("old").test), trial.on("old").repeated_cards) == (
        4,
        0,
        2,
        0,
    )


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("[[phases]]\npasses = 2\nlessons = 3\n", {}, "not both"),
        ("[[phases]]\ncards = {}\nadd = {}\n", {}, "not both"),
        ('[[phases]]\nname = "a"\n[[phases]]\nname = "a"\n', {}, "same name"),
        ('[[phases]]\nname = "40"\n', {}, "needs a letter"),
        ("[[phases]]\nadd = { held_out = 0.5 }\n", {}, "belongs in \\[test\\]"),
        ("[[phases]]\nadd = { patterns = 5 }\n", {}, "does not go with"),
        ("[[phases]]\ndamage = { dead_a_units = 300 }\n" * 2, {}, "phase-2.*512"),
        ("[[phases]]\npasses = 2\n", {"procedure.passes": 5}, "every phase gives its own"),
        (TESTS + '[procedure]\nuntil = 1.0\nuntil_on = "rman"\n', {}, "did you mean 'roman'"),
        (TESTS + '[procedure]\nuntil_on = "roman"\n', {}, "needs until"),
        (TESTS + claim("main.rman.accuracy"), {}, "did you mean 'roman'"),
        (claim("main.accuracy@first"), {}, "no named phase"),
        ('[tests.z]\nfigures = "Z"\n', {}, "which the lessons lack"),
        ('[code]\nE = "0"\n', {}, "one word for each label"),
        ('[wiring]\nfile = "none.csv"\n', {}, "none.csv"),
        ('[wiring]\nfile = "none.csv"\n', {"plugboard.reach_cells": 2}, "wiring comes from a file"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(tmp_path, text, settings, cause):
    with pytest.raises(InputError, match=cause):
        load_setup(write(tmp_path, HEAD + text), settings=settings).check()


def test_a_wiring_list_and_a_code_reach_every_machine_and_the_record(cli, tmp_path):
    rows = [f"{unit + 1};{(unit * 7 + wire * 41) % 400 + 1};+" for unit in range(60) for wire in range(3)]
    (tmp_path / "wires.csv").write_text("A-unit;Cell;Sign\n" + "\n".join(rows))
    text = HEAD + '[set]\n"association.units" = 60\n"association.threshold" = 2\n[wiring]\nfile = "wires.csv"\n'
    text += '[code]\nE = "001"\nF = "010"\nC = "100"\nO = "111"\n[procedure]\norder = "fixed"\npasses = 2\n'
    assert "set wiring.count_from = 1" in cli("run", write(tmp_path, text)).err
    run = cli("run", "small.toml", "--set", "wiring.count_from=1", "--save", "m.markone", "--json")
    assert run.code == 0, run.err
    machine = Machine.load(tmp_path / "m.markone")
    assert machine.cabinet.plugboard.cells[0, :, 5].tolist() == [35, 76, 117]
    assert machine.cabinet.code.words == ("001", "010", "100", "111")
    curve = run.json["curves"][0]
    assert curve["low"] == pytest.approx(curve["high"])  # One wiring and one order leave no spread.
    assert curve["mean"][-1] == right(machine, "block") > 0
    assert "3 excitatory and 0 inhibitory" in Page(tmp_path / "small/report.html").text
    (tmp_path / "wires.csv").unlink()
    assert cli("replay", "small").code == 0


def test_a_run_goes_on_from_a_saved_machine_as_if_it_had_not_stopped(cli, tmp_path):
    write(tmp_path, HEAD.replace("= 5", "= 1") + '[procedure]\norder = "fixed"\npasses = 1\n')
    assert cli("run", "small.toml", "--spec", "worn", "--seed", 8, "--save", "one.markone").code == 0
    assert cli("run", "small.toml", "--machine", "one.markone", "--save", "two.markone", "--out", "on").code == 0
    setup = load_setup(tmp_path / "small.toml", "worn", {"procedure.passes": 2}, seed=8)
    unbroken = Machine.from_state(setup.scenario.last_machine(setup.conditions())[0])
    assert np.array_equal(Machine.load(tmp_path / "two.markone").values, unbroken.values)
    assert not np.array_equal(Machine.load(tmp_path / "one.markone").values, unbroken.values)
    assert "--force" in cli("run", "small.toml", "--save", "one.markone", "--out", "other").err
    assert "--machine one.markone" in Page(tmp_path / "on/report.html").text
    (tmp_path / "one.markone").unlink()
    assert cli("replay", "on").code == 0


def test_settings_lie_on_top_of_a_machines_tables_and_its_wiring_stays(cli, tmp_path):
    write(tmp_path, HEAD + '[set]\n"association.units" = 100\n"training.mode" = "forced"\n')
    Machine(load_spec(), list("OCFEZ"), 4).save(tmp_path / "m.markone")
    assert cli("export", "m.markone", "--out", "tables").code == 0
    swept = cli(
        "sweep", "small.toml", "--machine", "tables", "--vary", "association.threshold=1,40", "--processes", 1, "--json"
    )
    first, second = (point["measures"]["main.accuracy"]["value"] for point in swept.json["points"])
    assert first > second == 0
    assert "keeps its own association.units" in swept.err
    assert "overrules tables, with training.mode = forced in place of error-correction" in swept.err
    assert "already wired" in cli("run", "small.toml", "--machine", "m.markone", "--set", "association.units=9").err
    assert load_setup(tmp_path / "small.toml", machine=tmp_path / "tables/wiring.csv").inputs.start.labels == tuple(
        "EFCO"
    )
    assert "standard scenario" in cli("run", "xor", "--machine", "m.markone").err
    assert "the machine knows O, C" in cli("run", "bars", "--machine", "m.markone").err


def test_the_user_is_told_what_the_scenario_overrules_in_the_chosen_spec(tmp_path):
    variant = '[[variants]]\nname = "a"\nset = { "photocell.noise" = 0.5 }\n'
    path = write(tmp_path, HEAD + '[set]\n"association.units" = 100\n"retina.side" = 20\n' + variant)
    assert load_setup(path).remarks == []
    assert load_setup(path, "ideal").remarks == [
        "The scenario overrules the spec ideal, with association.units = 100 in place of 512.",
        "The variant 'a' overrules the spec ideal, with photocell.noise = 0.5 in place of 0.0.",
    ]
    assert len(open_session(path, Options("ideal", {"association.units": 64})).notes) == 1
