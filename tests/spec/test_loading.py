import math
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markone import InputError, Machine, load_spec
from markone.spec.loading import SHIPPED_SPECS
from markone.spec.schema import MEANINGS
from tests.files.helpers import damaged

OWN = """# Measured on a replica
extends = "worn"

[association]
threshold = 3

[potentiometer.slew_seconds]
value = 0.25
grade = "documented"
source = "Журнал, p. 4"
"""


@pytest.mark.parametrize("name", SHIPPED_SPECS)
def test_every_constant_has_a_unit_a_grade_and_a_source(name):
    entries = load_spec(name).entries
    assert set(entries) == set(MEANINGS)
    for key, entry in entries.items():
        assert entry.source.endswith("."), key
        assert entry.unit or isinstance(entry.value, str | bool), key
        if entry.range:
            assert entry.grade in ("assumed", "fitted")
            assert entry.range[0] <= entry.value <= entry.range[1], key
            for end in entry.range:
                load_spec(name, {key: end})


def test_a_setting_does_not_inherit_the_grade_of_the_value_that_it_replaces():
    assert load_spec().entries["association.units"].grade == "reported"
    entry = load_spec("mark-i", {"association.units": 240}).entries["association.units"]
    assert (entry.value, entry.grade, entry.unit) == (240, "assumed", "A-units")


@pytest.mark.parametrize("content", [OWN.encode(), OWN.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_file_of_ones_own_changes_only_what_it_names(tmp_path, content):
    (tmp_path / "replica.toml").write_bytes(content)
    spec = load_spec(tmp_path / "replica.toml")
    assert (spec.name, spec.association.threshold, spec.potentiometer.slew_seconds) == ("replica", 3, 0.25)
    assert spec.entries["potentiometer.slew_seconds"].source == "Журнал, p. 4"
    assert spec.photocell == load_spec("worn").photocell


def test_extends_is_relative_to_the_file(tmp_path):
    (tmp_path / "a.toml").write_text(OWN, "utf-8")
    (tmp_path / "b.toml").write_text('extends = "a.toml"')
    assert load_spec(tmp_path / "b.toml").association.threshold == 3


@pytest.mark.parametrize("name", SHIPPED_SPECS)
def test_a_written_spec_reads_back_the_same(tmp_path, name):
    (tmp_path / "copy.toml").write_text(load_spec(name).toml(), "utf-8")
    assert load_spec(tmp_path / "copy.toml") == load_spec(name)


def test_fan_out_is_unlimited_in_ideal_alone():
    assert [load_spec(name).plugboard.max_fan_out for name in SHIPPED_SPECS] == [math.inf, 40, 40, 40]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("potentiometer.slew_second", 1, "did you mean 'potentiometer.slew_seconds'"),
        ("step_volts", 1, "did you mean 'potentiometer.step_volts'"),
        ("association.units", 0, "association.units cannot be 0: it must be at least 1 and at most 100,000"),
        ("association.units", 10**9, "at most 100,000"),
        ("association.units", 2.5, "association.units cannot be 2.5"),
        ("association.units", True, "association.units cannot be True"),
        ("association.units", 801, "plugboard.max_fan_out = 40; raise it to at least 41"),
        ("potentiometer.slew_seconds", math.nan, "potentiometer.slew_seconds cannot be nan"),
        ("potentiometer.travel_volts", math.nan, "potentiometer.travel_volts cannot be nan"),
        ("potentiometer.travel_volts", -1, "it must be above 0"),
        ("potentiometer.step_volts", "0,5", "potentiometer.step_volts cannot be '0,5'"),
        ("potentiometer.slew_seconds", {"value": 500, "unit": "ms"}, "must be given in 's'"),
        ("training.mode", "force", "'forced'"),
        ("faults.stuck_motors", 513, "from 0 to 512"),
    ],
)
def test_a_bad_setting_is_named(key, value, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_spec("mark-i", {key: value})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[potentiometer]\nstep_volts = 0,5", "write decimals with a point"),
        ("extends = \u201cworn\u201d".encode(), "straight quotes"),
        (b"[training]\nmode = forced", "needs quotes"),
        (b'extends = "C:\\Users\\me\\a.toml"', "write paths with /"),
        ('extends = "worn"'.encode("utf-16"), "not UTF-8"),
        (b"", "is empty"),
        (b'extends = "own.toml"', "extends itself"),
        (b'extends = "marki"', "did you mean 'mark-i'"),
        (b"[retina.side]\nvalue = 20\ngrad = 'reported'", "did you mean 'grade'"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    (tmp_path / "own.toml").write_bytes(content)
    with pytest.raises(InputError, match=re.escape(message)):
        load_spec(tmp_path / "own.toml")


@given(damaged(OWN.encode()))
def test_any_damage_gives_a_refusal_or_a_working_spec(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    path.write_bytes(content)
    try:
        spec = load_spec(path)
    except InputError:
        return
    assert len(Machine(spec, ["a", "b"]).values) == spec.association.units


@given(
    st.dictionaries(st.sampled_from(sorted(MEANINGS)), st.sampled_from([0, 1, 0.001, 0.9, 10, 100, 3600]), max_size=5)
)
def test_any_accepted_settings_give_a_working_machine(settings):
    try:
        machine = Machine(load_spec("worn", settings), ["a", "b"])
    except InputError:
        return
    machine.show_light(machine.light + 200)
    machine.advance(1)
    machine.teach("b")
    machine.advance(1)
    machine.zero()
    assert abs(machine.values).max() <= machine.spec.potentiometer.travel_volts


def test_the_manual_gives_the_meaning_of_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "specs.md").read_text("utf-8")
    assert dict(re.findall(r"^\| `(\w+\.\w+)` \| (.*?) \|", manual, re.MULTILINE)) == MEANINGS
