import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markone import InputError, Machine
from markone.cards.figures import letter_deck
from markone.files import archive
from markone.files.archive import read_archive, write_archive
from markone.machine.operator import Operator, load_with_operator
from tests.files.helpers import damaged
from tests.machine.helpers import E, X, build, looking_at

DECK = letter_deck("EX", copies=6, seed=4)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "small.markone"
    machine = build({"association.units": 64}, spec="worn")
    operator = Operator(machine, DECK)
    operator.start()
    machine.advance(4.2)
    operator.save(path)
    return path


def rezip(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, content)
    return target


def test_a_machine_saved_in_mid_turn_finishes_the_turn(tmp_path):
    machine = looking_at(E, labels=["<b>", "Ж"])
    machine.teach("Ж")
    machine.advance(0.1)
    machine.save(tmp_path / "m.markone")
    loaded = Machine.load(str(tmp_path / "m.markone"))
    assert loaded.positions.max() == 2000
    loaded.settle()
    assert (loaded.time, loaded.positions.max(), loaded.response) == (0.62, 10_000, "Ж")
    assert loaded.spec == machine.spec


@pytest.mark.parametrize("seconds", [0, 3, 3.05, 4, 4.25, 4.5, 9, 31.3])
def test_the_operator_carries_on_from_any_moment(tmp_path, seconds):
    machine = build({"potentiometer.decay_per_second": 0.01, "faults.strike_seconds": 4}, spec="worn")
    Operator(machine, DECK).start()
    machine.advance(100)
    broken = build({"potentiometer.decay_per_second": 0.01, "faults.strike_seconds": 4}, spec="worn")
    operator = Operator(broken, DECK)
    operator.start()
    broken.advance(seconds)
    operator.save(tmp_path / "m.markone")
    loaded, _ = load_with_operator(tmp_path / "m.markone")
    loaded.advance(100 - seconds)
    assert np.array_equal(loaded.positions, machine.positions)
    assert loaded.lessons == machine.lessons > 20


def test_a_file_cut_short_is_refused_by_name(stored, tmp_path):
    (tmp_path / "cut.markone").write_bytes(stored.read_bytes()[:-40])
    with pytest.raises(InputError, match=r"cut\.markone is cut short"):
        Machine.load(tmp_path / "cut.markone")


def test_an_altered_file_is_refused_by_name(stored, tmp_path):
    path = rezip(stored, tmp_path / "edited.markone", lambda members: members | {"arrays/positions": bytes([1]) * 512})
    with pytest.raises(InputError, match=r"edited\.markone has been altered"):
        Machine.load(path)


def test_a_newer_file_is_refused_by_name(stored, tmp_path):
    path = rezip(stored, tmp_path / "new.markone", lambda _: {"markone.json": json.dumps({"format_version": 99})})
    with pytest.raises(InputError, match=r"new\.markone has format version 99, from a newer markone"):
        Machine.load(path)


def test_a_file_that_unpacks_past_the_limit_is_refused(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2_000_000)
    path = rezip(stored, tmp_path / "big.markone", lambda members: members | {"padding": bytes(2_000_000)})
    with pytest.raises(InputError, match="limit of 2 MB"):
        Machine.load(path)


def exercise(path):
    """Either a refusal that names the file, or a machine that works."""
    try:
        machine, _ = load_with_operator(path)
    except InputError as refusal:
        return str(refusal)
    machine.advance(9)
    machine.show(X)
    machine.zero()
    assert np.abs(machine.snapshot().values_volts).max() <= machine.spec.potentiometer.travel_volts
    return None


@given(st.data())
def test_any_damage_to_the_bytes(stored, data):
    path = stored.with_name("damaged.markone")
    path.write_bytes(data.draw(damaged(stored.read_bytes())))
    if refusal := exercise(path):
        assert "damaged.markone" in refusal


@settings(max_examples=150)
@given(st.data())
def test_any_wrong_content_under_a_right_checksum(stored, data):
    content, path = read_archive(stored), stored.with_name("wrong.markone")
    if data.draw(st.booleans()):
        value = data.draw(st.sampled_from([None, -1, 0, 10**30, "x", [], [1, 0], ["E"], {}]))
        content = replace(content, data=content.data | {data.draw(st.sampled_from(sorted(content.data))): value})
    else:
        name = data.draw(st.sampled_from(sorted(content.arrays)))
        array = content.arrays[name]
        wrong = [array[:0], array[None], array.astype(complex), np.full(array.shape, -(10**6)), array.astype("S1")]
        content = replace(content, arrays={**content.arrays, name: wrong[data.draw(st.integers(0, 4))]})
    write_archive(path, content)
    if refusal := exercise(path):
        assert "wrong.markone" in refusal


def test_a_machine_of_format_1_opens_whole_and_carries_on():
    """The figures are those of the unbroken machine from which the file was saved, in mid-turn."""
    machine, operator = load_with_operator(Path(__file__).parents[1] / "fixtures" / "machine-v1.markone")
    assert (machine.labels, machine.spec.name, len(operator.deck)) == (["E", "X"], "worn", 14)
    assert (machine.time, machine.lessons, np.abs(machine.positions).sum()) == (17.6, 4, 225679)
    assert machine.snapshot().turning.any()
    machine.advance(200)
    assert (machine.lessons, np.abs(machine.positions).sum()) == (52, 652230)
