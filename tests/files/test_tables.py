import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markone import InputError
from markone.files.tables import read_rows, read_table, write_table
from tests.files.helpers import damaged

CLEAN = "unit,start_volts,note\n0,1.5,Ж\n1,-0.125,b c\n"


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = read_table(path, ["unit", "start_volts"], ["note"])
    return [(row.integer("unit", 0, 9), row.number("start_volts"), row.text("note")) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Measured in March, by meter\n\n" + CLEAN,
        "Knobs;;\n;;\n" + CLEAN.replace(",", ";").replace(".", ",") + ";;\n;;\n",
        CLEAN.replace("\n", ",,\n\n"),
        'Note , Unit , Start volts\n"Ж", 0.0, "1,5"\nb c, 1, "\u22120,125"',
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, content):
    assert read(tmp_path / "t.csv", content) == [(0, 1.5, "Ж"), (1, -0.125, "b c")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no table"),
        ("0,1.5\n1,2\n", "no header row"),
        ("unit,start_volt\n0,1\n", "did you mean 'start_volts'"),
        ("unit,note\n0,a\n", "'start_volts' is missing"),
        ("unit,start_volts\n0,1\n\n1,high\n", "row 4: start_volts must be a number, not 'high'"),
        ("unit,start_volts\n0,nan\n", "must be a number"),
        ("unit,start_volts\n0,1,5\n", "row 2: it has 3 cells"),
        ('unit,start_volts\n0,"1,234"\n', "thousands"),
        ("unit;start_volts\n0;1,5\n1;1.234\n", "thousands"),
        ("unit,start_volts\n12,1\n", "unit must be a whole number from 0 to 9"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_doubtful_table_is_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.csv", content)


@pytest.mark.parametrize(("first", "is_title"), [("My points, 1960", True), (",Points,", True), (",,yes", False)])
def test_a_title_is_told_from_a_row_with_gaps(tmp_path, first, is_title):
    (tmp_path / "t.csv").write_text(f"{first}\n0,1,yes\n1,1,no\n")
    assert read_rows(tmp_path / "t.csv")[0].line == (2 if is_title else 1)


@given(st.lists(st.sampled_from(["=1+1", "+x", "-x", "@SUM(A1)", "'=1", "'a", 'a,"b";c', "Ж", "-1.5"]), min_size=1))
def test_text_is_never_a_formula_and_reads_back(tmp_path_factory, notes):
    path = tmp_path_factory.getbasetemp() / "notes.csv"
    write_table(path, ["unit", "note"], [(-1, note) for note in notes])
    cells = [row[1] for row in csv.reader(path.read_text("utf-8-sig").splitlines())]
    assert all(cell == "-1.5" or cell[0] not in "=+-@" for cell in cells)
    assert [(row.number("unit"), row.text("note")) for row in read_table(path, ["unit", "note"])] == [
        (-1, note) for note in notes
    ]


@given(damaged(CLEAN.encode()))
def test_any_damage_gives_a_refusal_or_rows(tmp_path_factory, content):
    try:
        rows = read(tmp_path_factory.getbasetemp() / "damaged.csv", content)
    except InputError:
        return
    assert all(0 <= unit <= 9 for unit, _, _ in rows)
