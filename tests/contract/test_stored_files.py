"""Whatever users stored with release 1.0.0 opens, and carries on to the values that 1.0.0 itself reached.

tests/fixtures/make_release_1_0_0.py made the files and those values. Neither is ever made again.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from platformdirs import user_state_path

import markone
from tests.contract.helpers import RELEASE
from tests.fixtures import carry_on
from tests.fixtures.make_pins import read_pin

REACHED = json.loads((RELEASE / "reached.json").read_text("utf-8"))
MACHINES = sorted([*RELEASE.glob("machines/*"), *RELEASE.glob("panel/*")])


@pytest.fixture
def command(cli):
    def run(*arguments):
        finished = cli(*arguments)
        assert finished.code == 0, finished.out + finished.err
        return finished.out

    return run


@pytest.fixture
def copy(tmp_path):
    """Copies a stored folder into the current one, for a command that may write in it."""
    return lambda name: shutil.copytree(RELEASE / name, tmp_path / name)


@pytest.mark.parametrize("path", MACHINES, ids=lambda path: path.stem)
def test_a_machine_carries_on_by_hand(path):
    assert carry_on.work_by_hand(path) == REACHED["by hand"][path.stem]


@pytest.mark.parametrize("path", MACHINES, ids=lambda path: path.stem)
def test_a_machine_carries_on_after_it_is_saved_again(tmp_path, path):
    markone.Machine.load(path).save(tmp_path / "again.markone")
    assert carry_on.work_by_hand(tmp_path / "again.markone") == REACHED["by hand"][path.stem]


@pytest.mark.parametrize("phase", REACHED["by operator"])
def test_an_operator_saved_from_the_panel_carries_on(command, phase):
    path = RELEASE / "panel" / f"{phase}.markone"
    assert carry_on.work_by_operator(command, path) == REACHED["by operator"][phase]
    command("panel", path, "--screenshot", "panel.png", "--at", "3", "--size", "640x360")


def test_a_decaying_machine_carries_on_within_the_rounding_of_1_0_0():
    machine = markone.Machine.load(RELEASE / "decay.markone")
    assert carry_on.readings(machine) == REACHED["decay"]["opened"]
    machine.advance(20)
    tick_volts = machine.spec.potentiometer.step_volts / 10_000
    # 1.0.0 rounded each second's loss to a whole tick.
    assert machine.values == pytest.approx(REACHED["decay"]["volts after 20 s"], abs=20 * tick_volts)


def test_a_trained_machine_names_its_cards(command):
    answers = json.loads(command("classify", RELEASE / "machines/trained.markone", RELEASE / "own/letters", "--json"))
    assert [answer["label"] for answer in answers] == ["E"] * 6 + ["X"] * 6


@pytest.mark.parametrize("kind", [kind for kind in REACHED["records"] if kind != "decay"])
def test_a_record_replays(command, kind):
    replay = json.loads(command("replay", RELEASE / "records" / f"{kind}.markone", "--json"))
    assert (replay["matches"], replay["recorded_by"], replay["checksum"]) == (True, "1.0.0", REACHED["records"][kind])


def test_a_record_with_decay_replays_or_says_why_it_differs(cli):
    shutil.copy(RELEASE / "records/decay.markone", "record.markone")
    replay = cli("replay", "record.markone")
    if replay.code == 0:
        assert REACHED["records"]["decay"] in replay.out
    else:
        assert (replay.code, "decay" in replay.out.lower()) == (1, True), replay.out + replay.err


def test_a_records_first_machine_learns_the_stored_cards(command):
    record = RELEASE / "records/own-folder.markone"
    assert carry_on.work_by_operator(command, record) == REACHED["first machine of a record"]


def test_a_results_folder_opens_and_is_replaced_only_by_force(cli, command, copy):
    results = copy("results")
    assert carry_on.work_by_operator(command, results) == REACHED["first machine of a record"]
    (results / "notes.txt").write_text("mine", "utf-8")
    before = {path: path.read_bytes() for path in results.iterdir()}
    assert cli("run", "xor", "--machines", "2", "--out", results).code == 2
    assert {path: path.read_bytes() for path in results.iterdir()} == before

    again = carry_on.run_scenario(command, "xor", "--machines", "2")
    assert json.loads(command("replay", results / "record.markone", "--json"))["checksum"] == again["checksum"]
    assert (results / "notes.txt").read_text("utf-8") == "mine"


def test_exported_tables_carry_on(command):
    assert carry_on.import_tables(command, RELEASE / "tables") == REACHED["tables"]


def test_a_spec_gives_the_same_run(command):
    spec = RELEASE / "own/spec.toml"
    assert carry_on.run_scenario(command, "alphabet-1960", "--machines", "2", "--spec", spec) == REACHED["spec"]


def test_a_copied_scenario_gives_the_same_run(command):
    assert carry_on.run_scenario(command, RELEASE / "own/copied.toml", "--machines", "2") == REACHED["copied.toml"]


def test_a_scenario_of_own_images_gives_the_same_run(command):
    assert carry_on.run_scenario(command, RELEASE / "own/letters.toml", "--machines", "2") == REACHED["letters.toml"]


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(RELEASE.glob("scenarios/*")), ids=lambda path: path.stem)
def test_a_copy_of_any_shipped_scenario_gives_its_pinned_results(command, path):
    """A user's copy keeps its results, however the shipped scenario of that name has been changed since."""
    assert carry_on.run_scenario(command, path, "--machines", "2") == read_pin("scenarios-of-1.0.0")[path.stem]


def test_every_reading_of_a_log_is_compared(cli):
    machine = "--machine", RELEASE / "machines/worn.markone"
    compared = cli("compare", RELEASE / "own/log.csv", *machine, "--json")
    assert {key: compared.json[key] for key in REACHED["log"]} == REACHED["log"]
    rows = (RELEASE / "own/log.csv").read_text("utf-8").splitlines()
    assert rows[-1].startswith("2,value,63,")
    Path("wrong.csv").write_text("\n".join([*rows[:-1], "2,value,63,9.5"]), "utf-8")
    assert cli("compare", "wrong.csv", *machine).code == 1


def test_an_unfinished_sweep_is_kept_until_forced_and_then_ends_with_the_same_values(cli, command, copy):
    """As in 1.0.0, a journal holds for one version only: results of two versions never share a table."""
    folder = copy("unfinished-sweep")
    journal = (folder / "unfinished.journal").read_bytes()
    refused = cli(*carry_on.SWEEP.split(), "--out", folder)
    assert (refused.code, "1.0.0" in refused.err, "--force" in refused.err) == (2, True, True)
    assert (folder / "unfinished.journal").read_bytes() == journal

    command(*carry_on.SWEEP.split(), "--out", folder, "--force")
    rows = {(row["association.threshold"], row["measure"]): row for row in carry_on.read_rows(folder / "sweep.csv")}
    for was in REACHED["sweep"]:
        row = rows[was["association.threshold"], was["measure"]]
        assert [float(row[key]) for key in ("value", "low", "high")] == pytest.approx(
            [float(was[key]) for key in ("value", "low", "high")]
        )


@pytest.fixture
def user_state(monkeypatch, tmp_path):
    """The user's state folder, holding what 1.0.0 wrote there for the shipped exhibit and for hall/exhibit.toml."""
    for name in ("HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    folder = user_state_path("markone", appauthor=False)
    if not folder.is_relative_to(tmp_path):
        pytest.skip("this platformdirs cannot move the user's state folder")
    shutil.copytree(RELEASE / "user-state/markone", folder)


@pytest.mark.usefixtures("user_state")
@pytest.mark.parametrize("exhibit", REACHED["counts"])
def test_counts_are_found_where_1_0_0_kept_them(command, copy, exhibit):
    arguments = [] if exhibit == "shipped" else [copy("hall") / exhibit]
    assert carry_on.export_counts(command, *arguments) == REACHED["counts"][exhibit]


@pytest.mark.slow
@pytest.mark.usefixtures("user_state")
def test_an_exhibit_is_ready_with_its_own_languages_and_cards(command, copy):
    checked = json.loads(command("kiosk", copy("hall") / "exhibit.toml", "--check", "--size", "1280x720", "--json"))
    assert checked["languages"] == ["en", "ru", "zh-Hans", "zh-Hant", "de"]
    assert (checked["cards"], len(checked["chapters"]), checked["faults"]) == (["comb", "cross"], 7, [])


@pytest.mark.slow
@pytest.mark.usefixtures("user_state")
def test_an_exhibit_shows_the_words_of_its_own_language_files(command, copy):
    hall = copy("hall")
    (hall / "two.toml").write_text('languages = ["en", "de"]\n', "utf-8")
    command("kiosk", hall / "two.toml", "--screenshots", "proofs", "--size", "640x360")
    english, german = (next(Path("proofs/640x360", code).glob("*-menu.png")) for code in ("en", "de"))
    with Image.open(english) as first, Image.open(german) as second:
        changed = np.asarray(first) != np.asarray(second)
    assert changed[:90, 160:480].any(), "the menu's headline is translated"
    assert not changed[120:270].any(), "the words on its tiles are not"
