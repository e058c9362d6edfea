import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import markone
from markone.bench.selftest import selftest
from markone.machine.operator import Operator, load_with_operator
from markone.machine.tables.export import export_machine
from markone.machine.tables.importing import import_machine
from markone.spec.options import Options
from tests.bench.helpers import deck, machine

FOUR = Options(settings={"association.units": 4, "plugboard.max_fan_out": 3, "association.excitatory": 3})
WIRES = ["a_unit,cell,sign", *(f"{unit},{10 * unit + at},{'-+++'[at]}1" for unit in range(4) for at in range(4))]


def write(folder, **tables):
    for name, lines in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(lines))
    return folder


def test_a_round_trip_carries_on_identically(cli, tmp_path):
    labels = ["=1+1", "<b>", "é;x"]
    spec = markone.load_spec("worn", {"association.units": 90, "photocell.linger_seconds": 5.0})
    first = markone.Machine(spec, labels, 2**63 + 5, "fixed")
    cards = deck("ABC")
    operator = Operator(first, type(cards)(tuple(labels), cards.light, cards.answers))
    first.zero()
    operator.run(7)
    first.settle()
    operator.save(tmp_path / "first.markone")
    assert cli("export", "first.markone", "--out", "tables", "--cards", 40).code == 0
    assert cli("import", "tables", "--save", "second.markone").code == 0
    second, follower = load_with_operator(tmp_path / "second.markone")

    assert (second.spec, second.labels, second.framing) == (spec, labels, "fixed")
    assert np.array_equal(second.sums_volts, first.sums_volts)
    ours, theirs = ([(each.seconds, each.label, each.response) for each in it.run(40)] for it in (operator, follower))
    assert ours == theirs
    assert np.array_equal(first.positions, second.positions)
    for each in (first, second):
        each.zero()
        each.settle()
    assert (first.time, first.positions.tolist()) == (second.time, second.positions.tolist())


def test_a_machine_in_mid_turn_is_exported_at_rest_and_left_turning(tmp_path):
    turning = machine(association__units=16, association__threshold=0)
    turning.teach("X")
    turning.advance(0.1)
    export_machine(turning, tmp_path)
    assert set(import_machine(tmp_path).machine.values) == {0.55}
    assert set(turning.values.round(9)) == {0.11}


def test_an_export_replaces_nothing_unasked_and_leaves_no_stale_cards(tmp_path):
    small = machine(association__units=16)
    export_machine(small, tmp_path, deck())
    with pytest.raises(markone.InputError, match="--force"):
        export_machine(small, tmp_path)
    export_machine(small, tmp_path, force=True)
    assert import_machine(tmp_path).operator is None


@pytest.mark.parametrize("origin", ["edited", "no manifest"])
def test_an_export_keeps_cards_that_it_cannot_show_to_be_its_own_and_disowns_them(cli, tmp_path, origin):
    small, folder = machine(association__units=16), tmp_path / "tables"
    export_machine(small, folder, deck())
    if origin == "edited":
        (folder / "cards.csv").write_text((folder / "cards.csv").read_text() + "# checked\n")
    else:
        (folder / ".markone-export.json").unlink()
    cards = (folder / "cards.csv").read_bytes()
    small.save(tmp_path / "small.markone")
    assert "not from this export" in cli("export", "small.markone", "--out", folder, "--force").err
    assert (folder / "cards.csv").read_bytes() == cards
    assert import_machine(folder).operator is None
    assert "Did not read cards.csv" in cli("import", folder, "--save", "again.markone").err


def test_an_export_that_was_killed_is_not_imported(tmp_path):
    export_machine(machine(association__units=16), tmp_path)
    (tmp_path / ".markone-publishing").mkdir()
    with pytest.raises(markone.InputError, match="incomplete"):
        import_machine(tmp_path)


def test_a_short_row_of_a_table_of_parts_is_refused(tmp_path):
    with pytest.raises(markone.InputError, match=r"row 2: .* a separator is missing"):
        import_machine(write(tmp_path, a_units=["a_unit,dead,stuck_motor", "7,1"]))


def test_a_wiring_list_alone_gives_a_machine_for_every_command(cli, tmp_path):
    write(tmp_path, found=WIRES[:-1])
    assert cli("import", "found.csv", "--save", "m.markone", "--set", "association.units=4").code == 0
    entered = markone.Machine.load(tmp_path / "m.markone")
    entered.show(np.isin(np.arange(400), [1, 2, 10, 11, 12, 31, 32]).reshape(20, 20))
    entered.settle()
    assert entered.active.tolist() == [True, False, False, True]
    assert entered.spec.association.inhibitory == 1
    assert cli("selftest", "m.markone", "--no-plots").code == 0
    assert cli("trace", "m.markone", "--cards", 1).code == 0
    assert cli("log", "m.markone", "--out", "log.csv").code == 0
    assert cli("compare", "log.csv", "--machine", "m.markone").code == 0
    assert cli("export", "m.markone", "--out", "again").code == 0
    assert np.array_equal(
        import_machine(tmp_path / "again").machine.cabinet.plugboard.signs, entered.cabinet.plugboard.signs
    )


def test_a_list_as_a_spreadsheet_saves_it_and_counted_from_one(tmp_path):
    clean = import_machine(write(tmp_path, wiring=WIRES), FOUR).machine.cabinet.plugboard
    rows = [line.split(",") for line in WIRES[1:]]
    typed = [f"{int(cell) + 1};{'-1,0' if '-' in sign else 'E'};{int(unit) + 1};faded" for unit, cell, sign in rows]
    (tmp_path / "typed.csv").write_text(
        "\r\n".join(["\ufeffPlugboard;;", ";;", "Cell;Sign;A-unit;Remarks", *typed]), "utf-8"
    )
    entered = import_machine(tmp_path / "typed.csv", FOUR, count_from=1).machine.cabinet.plugboard
    assert np.array_equal(entered.cells, clean.cells)
    assert np.array_equal(entered.signs, clean.signs)
    with pytest.raises(markone.InputError, match="--count-from 1"):
        import_machine(tmp_path / "typed.csv", FOUR)


def test_a_few_measured_constants_are_laid_over_the_spec(tmp_path):
    write(tmp_path, a_units=["a_unit;step_up_volts;value_volts", "17;0,44;", "3;;-1,1"])
    entered = import_machine(tmp_path, Options(settings={"association.units": 32})).machine
    assert entered.values[3] == -1.1
    assert {unit for check in selftest(entered) for unit in check.units} == {17}


def test_faults_of_the_spec_fall_on_wires_that_exist(tmp_path):
    choices = Options(settings={"association.units": 4, "faults.broken_wires": 12})
    board = import_machine(write(tmp_path, wiring=WIRES[:-2]), choices).machine.cabinet.plugboard
    assert board.broken.sum() == board.broken[board.signs != 0].sum() == 12


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"wiring": [*WIRES, "1,0,+1", "2,0,+1", "3,0,+1"]}, "wiring.csv, row 20: cell 0 has more wires than"),
        ({"wiring": [*WIRES, "0,777,+1"]}, "wiring.csv, row 18: cell must be a whole number from 0 to 399"),
        ({"wiring": [*WIRES, "9,7,+1"]}, "wiring.csv, row 18: a_unit must be a whole number from 0 to 3"),
        ({"wiring": [*WIRES, "0,7,2"]}, "wiring.csv, row 18: sign must be"),
        ({"wiring": [*WIRES, WIRES[3]]}, "wiring.csv, row 18: it repeats row 4"),
        ({"wiring": ["a_unit,socket,cell,sign", "0,0,5,e", "0,0,6,e"]}, "wiring.csv, row 3: socket 0 of A-unit 0"),
        ({"wiring": WIRES[:9]}, "no wire to A-unit 2 or any after it.*association.units=2"),
        ({"wiring": WIRES[:1]}, "lists no wires"),
        ({"wiring": WIRES[:-1]}, "contradicts the setting association.excitatory"),
        ({"a_units": ["a_unit,r_unit", "2,0", "3,0"]}, "a_units.csv, rows 2 to 3: the source set of R-unit 1 is empty"),
        ({"a_units": ["a_unit,r_unit", "2,5"]}, "a_units.csv, row 2: r_unit must be a whole number from 0 to 1"),
        ({"a_units": ["a_unit,dead", "2,1", "2,0"]}, "a_units.csv, row 3: a_unit 2 already stands in row 2"),
        ({"a_units": ["a_unit,value_volts", "2,11.5"]}, "a_units.csv, row 2: value_volts must be from -11 to 11"),
        ({"a_units": ["a_unit,step_up_volts", "2,0"]}, "a_units.csv, row 2: step_up_volts must be from"),
        ({"a_units": ["a_unit,slack_volts", "2,0.1"]}, "a_units.csv, row 2: slack_volts cannot be more"),
        ({"cells": ["cell,dead", "2,maybe"]}, "cells.csv, row 2: dead must be 1 or 0"),
        ({"cards": ["card,label,light", "1,A,0 0 0"]}, "cards.csv, row 2: it gives the light on 3 cells"),
        ({"a-units": ["a_unit,dead", "2,1"]}, "name it a_units.csv"),
        ({}, "holds none of"),
    ],
)
def test_impossible_rows_are_named(tmp_path, tables, message):
    with pytest.raises(markone.InputError, match=message):
        import_machine(write(tmp_path, **tables), FOUR, labels=["A", "B", "C"])


def test_no_option_is_ignored(cli):
    cli("export", "--out", "tables", "--set", "association.units=8")
    assert "spec.toml" in cli("import", "tables", "--save", "m.markone", "--set", "faults.stuck_motors=1").err
    assert "seed = 1" in cli("import", "tables", "--save", "m.markone", "--seed", 2).err


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder, small = tmp_path_factory.mktemp("tables"), machine("ideal", retina__side=2, association__units=3)
    export_machine(small, folder, type(deck())(("E", "X"), np.full((2, 2, 2), 200, np.uint8), np.arange(2)))
    return folder


@settings(max_examples=150)
@given(
    name=st.sampled_from(["wiring.csv", "a_units.csv", "cells.csv", "r_units.csv", "cards.csv", "machine.toml"]),
    place=st.floats(0, 1),
    cut=st.integers(0, 12),
    text=st.text('0123456789-.,;e"\n xé²', max_size=6),
)
def test_any_damage_gives_a_refusal_or_a_machine_that_can_be_stored(tiny, name, place, cut, text):
    whole = (tiny / name).read_text()
    at = int(place * len(whole))
    (tiny / name).write_text(whole[:at] + text + whole[at + cut :], "utf-8")
    try:
        entered = import_machine(tiny)
    except markone.InputError:
        return
    finally:
        (tiny / name).write_text(whole)
    entered.operator.save(tiny / "entered.markone")
    assert len(load_with_operator(tiny / "entered.markone")[1].run(2)) == 2
