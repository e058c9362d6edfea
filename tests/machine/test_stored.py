"""`--machine`, on the commands that run one machine."""

import numpy as np
import pytest

from markone import Machine, Operator, read_folder
from tests.contract.helpers import write_letters
from tests.machine.helpers import build


@pytest.fixture
def stored(cli, tmp_path):
    """A folder of letters, and a small worn machine both as a file and as tables."""
    write_letters(tmp_path / "letters", count=4)
    build({"association.units": 64}, spec="worn", seed=5).save(tmp_path / "own.markone")
    assert cli("export", "own.markone", "--out", "tables").code == 0
    return tmp_path


@pytest.mark.parametrize("machine", ["own.markone", "tables"])
def test_train_goes_on_from_a_machine_with_settings_on_top(cli, stored, machine):
    options = "--passes", 1, "--set", "training.mode=forced"
    assert cli("train", "letters", "--machine", machine, *options, "--save", "once.markone").code == 0
    again = cli("train", "letters", "--machine", "once.markone", "--passes", 1, "--save", "twice.markone")
    assert "from zeroed knobs" in again.err
    expected = build({"association.units": 64, "training.mode": "forced"}, spec="worn", seed=5)
    for _ in range(2):
        Operator(expected, read_folder("letters").deck("fit")).run(8)
    assert np.array_equal(Machine.load("twice.markone").values, expected.values)


def test_cross_validation_does_not_profit_from_what_the_machine_already_knows(cli, stored):
    first = cli("train", "letters", "--machine", "own.markone", "--passes", 1, "--save", "once.markone", "--json").json
    second = cli("train", "letters", "--machine", "once.markone", "--passes", 1, "--json").json
    assert second["confusion"] == first["confusion"]


def test_train_takes_some_of_a_machines_labels(cli, stored):
    build(labels="XOE").save("three.markone")
    assert (
        cli("train", "letters", "--machine", "three.markone", "--save", "out.markone", "--json").json["accuracy"] == 1
    )
    assert cli("classify", "out.markone", "letters/E/0.png", "--json").json[0]["label"] == "E"


@pytest.mark.parametrize(
    "command",
    [
        ("panel", "--screenshot", "p.png", "--size", "640x360"),
        ("panel", "letters", "--screenshot", "p.png", "--size", "640x360"),
        ("film", "letters", "--out", "f.gif", "--seconds", 1, "--size", "640x360"),
        ("look", "letters/E/0.png"),
        ("log", "--cards", 1, "--out", "log.csv"),
        ("trace", "--cards", 1),
    ],
    ids=lambda command: command[0],
)
def test_a_command_takes_tables_and_settings(cli, stored, command):
    assert cli(*command, "--machine", "tables", "--set", "association.threshold=1").code == 0
    refused = cli(*command, "--machine", "tables", "--set", "association.units=9", "--force")
    assert (refused.code, "association.units cannot be changed" in refused.err) == (2, True)


def test_settings_reach_the_exported_tables(cli, stored):
    assert cli("export", "own.markone", "--set", "association.threshold=5", "--out", "changed").code == 0
    assert cli("import", "changed", "--save", "changed.markone").code == 0
    before, after = (Machine.load(name).cabinet.relays.thresholds for name in ("own.markone", "changed.markone"))
    assert (after - before == 3).all()


def test_a_spec_or_seed_for_a_stored_machine_is_refused(cli, stored):
    for option in (("--spec", "worn"), ("--seed", 2)):
        assert "its own spec and seed" in cli("train", "letters", "--machine", "own.markone", *option).err
