import copy
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import markone
from markone.errors import InputError
from markone.files.archive import Archive, read_archive, write_archive
from markone.lab.record import read_record, write_record
from markone.lab.runs import load_setup, perform
from markone.session.sources import open_session
from markone.spec.options import Options
from tests.lab.helpers import SMALL, claim, image_folder, write

FIXTURE = Path(__file__).parents[1] / "fixtures" / "record-v1.markone"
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
        replayed = cli("replay", "small/record.markone", "--engine", engine, "--json")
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
