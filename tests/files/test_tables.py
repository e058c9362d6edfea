import csv
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import markone
from markone import InputError
from markone.files.csv_writing import csv_text
from markone.files.tables import read_table
from markone.files.writing import write_file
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
        "Meter,7\n1960\n" + CLEAN.replace("\n1,", "\n# after lunch\n1,"),
        'unit  start_volts  note\n 0     1.5   Ж\n 1  -0.125   "b c"\n',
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
        ("unit;start_volts\n0;950\n1;1,200\n", "row 3: .*thousands"),
        ("unit,start_volts\n0,950\n1,1.200\n", "row 3: .*thousands"),
        ("unit;start_volts\n0;1.200\n", "row 2: .*thousands"),
        ("unit,start_volts,note\n0,1,25\n", "row 2: '1,25' may be one"),
        ("unit,start_volts,note\n0,-0,5 V\n", "row 2: '-0,5 V' may be one"),
        ("start_volts,unit\n1.5,0\n1,5,\n", "row 3: '1,5' may be one"),
        ("unit,start_volts,note\n0,1,a\n11.5\n", "row 3: .* a separator is missing"),
        ('unit,start_volts\n0,1\n1,"\n2,"\n', "row 3: .*ditto"),
        ('unit,start_volts,note\n0,1,"red\n1,2,blue"\n', "row 2: a quotation mark"),
        ('unit,start_volts,note\n0,1,"red\n1,2,blue\n', "row 2: a quotation mark"),
        ('note,unit,start_volts\nred,0,1\n",1,2\n",2,3\n', "row 3: a quotation mark"),
        ('unit;note;start_volts\n0;";1\n1;";2\n', "row 2: a quotation mark"),
        ("0,1.5\nunit,start_volts\n1,2\n", "row 1: .* above the header"),
        ("0;1\nunit,start_volts\n1,2\n2,2\n", "row 1: .* above the header"),
        ("red,0,high\nnote,unit,start_volts\n", "row 1: .* above the header"),
        ("unit,start_volts\n#0,1\n", "row 2: unit must be a number"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_doubtful_table_is_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.csv", content)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('0,1,red\n1,2,"\n2,3,"\n', [(0, 1, "red"), (1, 2, '"'), (2, 3, '"')]),
        ('0,1,"two lines,\nof words"\n1,2\n', [(0, 1, "two lines,\nof words"), (1, 2, "")]),
        ('0,1.0,25\n1,2,5" wire\n', [(0, 1, "25"), (1, 2, '5" wire')]),
        ("0,950,a\n1,1.200,b\n2,0.5,c\n", [(0, 950, "a"), (1, 1.2, "b"), (2, 0.5, "c")]),
        ("0,2,a\n1,1.125,'-1'\n", [(0, 2, "a"), (1, 1.125, "'-1'")]),
    ],
)
def test_no_row_is_lost_to_a_note(tmp_path, rows, expected):
    assert read(tmp_path / "t.csv", "unit,start_volts,note\n" + rows) == expected


def test_a_stored_file_or_a_workbook_is_named_for_what_it_is(cli, tmp_path):
    markone.Machine(markone.load_spec("ideal"), ["E", "X"]).save(tmp_path / "m.markone")
    assert cli("run", "xor", "--machines", 1, "--out", "xor").code == 0
    with zipfile.ZipFile(tmp_path / "points.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "")
    for command in (["spec", "--spec"], ["textbook"], ["compare"], ["import", "--save", "new.markone"]):
        assert "is a stored machine" in cli(*command, "m.markone").err
        assert "is a stored record" in cli(*command, "xor/record.markone").err
    assert "is a stored machine" in cli("run", "m.markone").err
    assert "save the table as CSV" in cli("textbook", "points.xlsx").err


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_slip_with_a_delimiter_or_a_quote_changes_a_value_in_silence(tmp_path, delimiter):
    header, rows = "unit,start_volts,note\n", "0,1.5,red\n1,-0.25,\n2,3,blue\n3,10.75,\n"
    header, rows = header.replace(",", delimiter), rows.replace(",", delimiter)
    clean = [row[:2] for row in read(tmp_path / "t.csv", header + rows)]
    slips = []
    for at, character in enumerate(rows):
        slips.append(rows[:at] + '"' + rows[at:])
        slips += [rows[:at] + '"' + rows[at:later] + '"' + rows[later:] for later in range(at, len(rows), 3)]
        if character in (delimiter, "."):
            slips.append(rows[:at] + ("," if character == "." else "") + rows[at + 1 :])
    for slip in slips:
        with suppress(InputError):
            assert [row[:2] for row in read(tmp_path / "t.csv", header + slip)] == clean, slip


@given(st.lists(st.sampled_from(["=1+1", "+x", "-x", "@SUM(A1)", "'=1", "'a", 'a,"b";c', "Ж", "-1.5"]), min_size=1))
def test_text_is_never_a_formula_and_reads_back(tmp_path_factory, notes):
    path = tmp_path_factory.getbasetemp() / "notes.csv"
    write_file(path, csv_text(["unit", "note"], [(-1, note) for note in notes]), force=True)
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


def test_a_column_at_once_is_read_as_its_rows_are(tmp_path):
    rows = '0,0.5,"two\nlines"\n\n1,"1,200"\n2,1e999\n3,x\n4,7,25\n5, \u22121.250\n6,0.5\n'
    (tmp_path / "t.csv").write_text("unit,start_volts,note\n" + rows, "utf-8")
    table = read_table(tmp_path / "t.csv", ["unit", "start_volts"], ["note"])
    assert table.lines.tolist() == [2, 5, 6, 7, 8, 9, 10]
    np.testing.assert_array_equal(table.numbers("start_volts"), [0.5, np.nan, np.nan, np.nan, np.nan, -1.25, 0.5])
    for row in table.take(slice(1, 5)):
        with pytest.raises(InputError):
            row.number("start_volts")
