import copy
import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

import markone
from markone.errors import InputError
from markone.files.archive import Archive, read_archive, write_archive
from markone.files.toml import read_toml
from markone.lab.kinds import KINDS
from markone.lab.kinds.paper1958.recall import RecallFigure, RecallPanel
from markone.lab.kinds.standard.experiment import StandardScenario
from markone.lab.kinds.standard.sections import Procedure
from markone.lab.kinds.standard.stimuli import Cards, FreshCards
from markone.lab.record import read_record, write_record
from markone.lab.runs import perform
from markone.lab.setups import find_scenario, load_setup
from markone.session.sources import open_session
from markone.spec.loading import load_spec
from markone.spec.options import Options
from tests.lab.helpers import SMALL, claim, image_folder, write

FIXTURE = Path(__file__).parents[1] / "fixtures" / "record-v1.markone"
OLD_RECORDS = FIXTURE.parent / "release-1.0.0" / "records"
WITH_FILES = """
title = "Files"
spec = "own.toml"
machines = 2
[cards]
folder = "cards"
framing = "fit"
[test]
held_out = 0.25
[[variants]]
name = "main"
[[variants]]
name = "other"
spec = "other.toml"
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("record")
    setup = load_setup(write(folder, SMALL + claim(tolerance=0.5)), settings={"cards.noise": 0.1}, machines=2)
    write_record(folder / "record.markone", setup, perform(setup))
    return read_archive(folder / "record.markone")


def rewritten(archive, path, change):
    data = copy.deepcopy(archive.data)
    change(data)
    write_archive(path, Archive("record", data, archive.arrays))
    return path


def test_a_record_replays_with_its_scenario_specs_and_images_gone(cli, tmp_path):
    home = tmp_path / "elsewhere"
    image_folder(home / "cards")
    write(home, 'extends = "worn"\nassociation.units = 200\n', "own.toml")
    write(home, "association.units = 100\n", "other.toml")
    path = write(home, WITH_FILES + claim())
    ran, lessons = (
        cli("run", path, "--set", "photocell.noise=0.1", "--seed", 5, "--json").json,
        open_session(path, Options(seed=5)),
    )
    shutil.rmtree(home)
    for engine in ("events", "ensemble"):
        replayed = cli("replay", "small", "--engine", engine, "--json")
        assert (replayed.code, replayed.json["matches"], replayed.json["checksum"]) == (0, True, ran["checksum"])
    stored = open_session(tmp_path / "small/record.markone")
    assert np.array_equal(stored.operator.deck.light, lessons.operator.deck.light)
    assert (stored.machine.seed, stored.machine.spec.association.units, stored.machine.spec.photocell.noise) == (
        5,
        200,
        0.1,
    )


@pytest.mark.parametrize(
    "tables",
    [
        {"cards": {"folder": "FOLDER/cards", "framing": "fit"}},
        {"variants": [{"name": "main", "spec": "FOLDER/own.toml"}]},
    ],
    ids=str,
)
def test_a_record_opens_no_file_that_it_names(archive, tmp_path, tables):
    image_folder(tmp_path / "cards")
    write(tmp_path, "", "own.toml")
    tables = copy.deepcopy(tables)
    table = tables.get("cards") or tables["variants"][0]
    table |= {key: value.replace("FOLDER", str(tmp_path)) for key, value in table.items()}
    with pytest.raises(InputError, match="the record does not hold"):
        read_record(rewritten(archive, tmp_path / "r.markone", lambda data: data["scenario"].update(tables)))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda data: data["results"].update(checksum="0"), "the checksum differs"),
        (lambda data: data["results"]["curves"][0]["mean"].__setitem__(1, 0.123), "'main.accuracy' differs in mean"),
        (lambda data: data["results"]["claims"][0].update(verdict="disagrees"), "differs in verdict"),
        (lambda data: data["results"]["claims"][0].update(id="other"), "claim 'other' is missing from the replay"),
        (lambda data: data["results"]["measures"][0].update(high=0.5), "'main.accuracy' differs in high (was 0.5, is"),
        (lambda data: data["spec"]["association"]["threshold"].update(value=3), "the checksum differs"),
    ],
)
def test_a_mismatch_exits_1_and_names_both_versions(cli, archive, tmp_path, change, said):
    path = rewritten(archive, tmp_path / "r.markone", lambda data: (change(data), data.update(version="0.9")))
    finished = cli("replay", path)
    assert (finished.code, said in finished.out) == (1, True)
    assert f"recorded by markone 0.9 and replayed by markone {markone.__version__}" in finished.out


def test_a_record_takes_no_other_settings(archive, tmp_path):
    with pytest.raises(InputError, match="has its own spec"):
        open_session(rewritten(archive, tmp_path / "r.markone", lambda data: None), Options(spec="worn"))


def test_a_record_that_is_cut_short_is_refused_by_name(cli, archive, tmp_path):
    path = rewritten(archive, tmp_path / "r.markone", lambda data: None)
    path.write_bytes(path.read_bytes()[:-40])
    finished = cli("replay", path)
    assert (finished.code, "r.markone is cut short" in finished.err) == (2, True)


@settings(max_examples=80)
@given(choices=st.data(), value=st.sampled_from([None, -1, 0.5, 10**30, "x", [], {}, [[]], {"a": 1}, True]))
def test_any_damage_under_a_good_checksum_gives_a_refusal_or_a_comparison(archive, tmp_path_factory, choices, value):
    def change(data):
        while True:
            key = choices.draw(st.sampled_from(list(data) if isinstance(data, dict) else range(len(data))))
            if not (isinstance(data[key], dict | list) and data[key] and choices.draw(st.booleans())):
                data[key] = value
                return
            data = data[key]

    path = rewritten(archive, tmp_path_factory.mktemp("damaged") / "r.markone", change)
    try:
        record = read_record(path)
        outcome = perform(record.setup)
    except InputError:
        return
    assert record.differences(outcome) or outcome.checksum == archive.data["results"]["checksum"]


def test_a_record_of_format_1_opens_and_replays(cli):
    assert cli("replay", FIXTURE, "--json").json["matches"]


def test_a_change_of_time_alone_is_a_mismatch(cli, archive, tmp_path):
    path = rewritten(
        archive, tmp_path / "r.markone", lambda data: data["spec"]["operator"]["wait_seconds"].update(value=9)
    )
    finished = cli("replay", path, "--json")
    (difference,) = finished.json["differences"]
    assert (finished.code, finished.json["checksum"]) == (1, archive.data["results"]["checksum"])
    assert difference.startswith("the measure 'main.minutes' differs in value")
    assert finished.json["reasons"] == []


def test_a_replay_says_what_it_compared(cli, archive, tmp_path):
    path = rewritten(archive, tmp_path / "r.markone", lambda data: None)
    assert "matches. Compared: the checksum, 7 measures, 1 curve and 1 claim." in cli("replay", path).out
    assert cli("replay", path, "--json").json["compared"] == {"measures": 7, "curves": 1, "claims": 1}
    assert "stores only the measures that its curves and claims use" in cli("replay", FIXTURE).out


def test_the_stored_names_are_those_of_format_2(archive):
    data, results = archive.data, archive.data["results"]
    tables = [data, data["decks"][0], data["decks"][0]["recipe"], data["scenario"]["procedure"], results]
    tables += [results[name][0] for name in ("measures", "curves", "claims")]
    assert archive.version == 2
    assert [" ".join(table) for table in tables] == [
        "version first_format_version name scenario spec settings seed machines specs decks notes results "
        "tables start sweep",
        "recipe labels",
        "copies draw figures places seed shift_cells side size_cells turn_degrees typefaces",
        "passes lessons test_every order until until_on",
        "checksum measures curves claims",
        "name value low high",
        "name role x mean low high",
        "id text quotation grade source works metric published compare tolerance measured share_of_machines verdict "
        "close_call comment",
    ]


@contextmanager
def other_defaults(kind, changes):
    """Changes the defaults `{table: {key: value}}` of one kind of scenario, as a later release might."""
    try:
        with pytest.MonkeyPatch.context() as patch:
            for table, defaults in changes.items():
                for key, value in defaults.items():
                    patch.setattr(table.model_fields[key], "default", value)
            for table in (*changes, kind):
                table.model_rebuild(force=True)
            yield
    finally:
        for table in (*changes, kind):
            table.model_rebuild(force=True)


def matches(path):
    record = read_record(path)
    return not record.differences(perform(record.setup))


VARIANTS = """
[[variants]]
name = "main"
[[variants]]
name = "short"
set = { "procedure.lessons" = 5 }
[[variants]]
name = "other-source"
set = { "test.dots" = 40 }
"""


def test_a_record_of_either_format_outlives_a_change_of_defaults(tmp_path):
    path = write(tmp_path, 'title = "t"\nmachines = 2\n[cards]\nfigures = "AB"\n[procedure]\n' + VARIANTS)
    write_record(tmp_path / "r.markone", setup := load_setup(path), before := perform(setup))
    cards = {"size_cells": [9, 11], "typefaces": ["roman"], "copies": 2, "noise": 0.2, "patterns": 3}
    with other_defaults(StandardScenario, {Cards: cards, Procedure: {"passes": 4, "test_every": 3}}):
        assert perform(load_setup(path)).checksum != before.checksum
        assert matches(tmp_path / "r.markone")
        assert matches(FIXTURE)


def test_a_record_of_a_paper_figure_outlives_a_change_of_defaults_and_of_shipped_files(tmp_path, monkeypatch):
    settings = {"panels.1.simulate": [{"series": ["ne-500"], "x": [10]}], "panels.2.simulate": []}
    write(tmp_path, tomli_w.dumps(read_toml(find_scenario("rosenblatt-1958-fig7")) | {"claims": []}))
    setup = load_setup(tmp_path / "small.toml", settings=settings, machines=1)
    write_record(tmp_path / "r.markone", setup, before := perform(setup))
    with other_defaults(RecallFigure, {RecallPanel: {"repeated_wires": True}}):
        assert perform(load_setup(tmp_path / "small.toml", settings=settings, machines=1)).checksum != before.checksum
        assert matches(tmp_path / "r.markone")
    changed = load_spec("ideal", {"association.threshold": 5})
    monkeypatch.setattr("markone.spec.loading._shipped", lambda name: changed)
    with pytest.raises(InputError, match=r"cannot honour association\.threshold"):
        setup.check()
    assert matches(tmp_path / "r.markone")


def test_a_record_outlives_a_change_of_the_shipped_specs_and_figures(tmp_path, monkeypatch):
    path = write(tmp_path, SMALL + '[[variants]]\nname = "main"\n[[variants]]\nname = "worn"\nspec = "worn"\n')
    write_record(tmp_path / "r.markone", setup := load_setup(path), before := perform(setup))
    changed = load_spec("mark-i", {"association.threshold": 5})
    monkeypatch.setattr("markone.spec.loading._shipped", lambda name: changed)
    assert perform(load_setup(path)).checksum != before.checksum
    monkeypatch.setattr("markone.lab.kinds.standard.stimuli.FIGURES", ["Z"])
    monkeypatch.setattr("markone.lab.kinds.standard.decks.figure_deck", None)
    assert matches(tmp_path / "r.markone")
    assert matches(FIXTURE)


def left_to_default(value, key=""):
    """The dotted keys of a scenario that no file or record gave."""
    if isinstance(value, list):
        return [found for item in value for found in left_to_default(item, key)]
    if not isinstance(value, BaseModel) or isinstance(value, FreshCards):
        return []
    own = [f"{key}.{name}" for name in type(value).model_fields if name not in value.model_fields_set]
    return own + [found for name, inner in value for found in left_to_default(inner, f"{key}.{name}")]


def test_no_key_of_any_kind_of_1_0_0_record_takes_todays_default():
    scenarios = [read_record(path).setup.scenario for path in OLD_RECORDS.glob("*.markone")]
    assert {scenario.kind for scenario in scenarios} == set(KINDS)
    assert left_to_default(scenarios) == []
    assert ".cards.noise" in left_to_default(load_setup("bars").scenario)


def test_an_old_record_is_told_of_a_mended_fault_only_if_it_bore_on_the_run(cli, tmp_path):
    finished = cli("replay", OLD_RECORDS / "decay.markone")
    assert (finished.code, "uses decay, which has been mended" in finished.out) == (1, True)
    old = read_archive(FIXTURE)
    old.data["results"]["checksum"] = "0"
    write_archive(tmp_path / "old.markone", old)
    setup = load_setup(write(tmp_path), settings={"potentiometer.decay_per_lesson": 0.01})
    outcome = perform(setup)
    write_record(tmp_path / "new.markone", setup, replace(outcome, findings=replace(outcome.findings, evidence=b"")))
    for name in ("old.markone", "new.markone"):
        replayed = cli("replay", name, "--json").json
        assert (replayed["matches"], replayed["reasons"]) == (False, [])


def test_an_old_record_that_held_out_copies_of_its_lessons_replays_as_it_was_with_a_warning(cli, tmp_path):
    old = read_archive(OLD_RECORDS / "own-folder.markone")
    assert cli("replay", OLD_RECORDS / "own-folder.markone", "--json").json["warnings"] == []
    light, answers = old.arrays["light-0"], old.arrays["answers-0"]
    first_of_label = np.unique(answers, return_index=True)[1][answers]
    write_archive(tmp_path / "r.markone", replace(old, arrays={**old.arrays, "light-0": light[first_of_label]}))
    assert "copies of taught cards" in cli("replay", "r.markone").out
