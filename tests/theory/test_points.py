from xml.etree import ElementTree

import pytest
from hypothesis import given
from PIL import Image

from markone.errors import InputError
from markone.theory.points import read_points
from tests.files.helpers import damaged

CLEAN = "x,y,label\n0,0.5,no\n0,1,no\n1.5,0,no\n1,1,yes\n"


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "points.csv").write_bytes(text.encode())
        return tmp_path / "points.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.split("\n", 1)[1],
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        "My points of 1960\nMeasured in May,by me,\n,,\n" + CLEAN + ",,\n\n",
        CLEAN.replace("0,1,no", "0, 1, NO "),
        CLEAN.replace("no", "-1").replace("yes", "+1"),
        CLEAN.replace("0,no", "0,0.0").replace("no", "0").replace("yes", "1"),
        CLEAN.replace("no", "9").replace("yes", "10"),
        CLEAN.replace("no", "-").replace("yes", "+"),
        CLEAN.replace("0,no", "0,cafe\u0301").replace("no", "caf\u00e9"),
        "My points, 1960\n,Points,\n" + CLEAN.split("\n", 1)[1],
        "# x y label\n" + CLEAN.split("\n", 1)[1].replace(",", "   "),
        CLEAN.replace(",", " ").replace(".", ","),
        CLEAN.replace("no", "'-1'").replace("yes", "'1'"),
        CLEAN.replace("no", "'-ve'").replace("yes", "'+ve'"),
        CLEAN.replace("x,y,", "0,1,"),
        "Class,x,y\nno,0,0.5\nno,0,1\nno,1.5,0\nyes,1,1\n",
        "kind,x,y\nno,0,0.5\nno,0,1\nno,1.5,0\nyes,1,1\n",
        CLEAN.replace("no", "(1)").replace("yes", "1"),
        "y,x1,x2\n0,0,0.5\n0,0,1\n0,1.5,0\n1,1,1\n",
        "x,y,kind,note\n0,0.5,no,first\n0,1,no\n1.5,0,no,\n1,1,yes,last\n",
        "x1,x2,y\n0,0.5,n\n0,1,n\n1.5,0,n\n1,1,y\n",
        ",x,y,label\n0,0,0.5,False\n1,0,1,False\n2,1.5,0,False\n3,1,1,True\n",
    ],
)
def test_a_table_as_people_save_it(table, text):
    points = read_points(table(text))
    assert points.inputs.tolist() == [[0, 0.5], [0, 1], [1.5, 0], [1, 1]]
    assert points.positive.tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1O,2,a\n1,1,a\n2,2,b\n", "row 1: column 1 must be a number, not '1O'"),
        ("O,O,a\n1,1,a\n2,2,b\n", "row 1: column 1"),
        ("O,O,y\n1,1,y\n2,2,n\n", "row 1: column 1"),
        ("x,kind\n1O,a\n1,a\n2,b\n", "row 2: column 1"),
        ("0,0,yse\n1,1,yes\n2,2,no\n3,3,no\n4,4,yes\n", "row 1: .* 'yse'"),
        ("1,1,a\n2,2,a\n3,3,b\n4,4,b\n5,5,c\n", "row 5: column 3 must hold two labels"),
        ("1,1,a\n2,2,a\n", "two labels are needed"),
        ("1,1,a\n2,2,\n3,3,b\n", "row 2: the label"),
        ("1,1,a\n2,nan,b\n", "row 2: column 2"),
        ("1,1,a\n2,1e200,b\n", "row 2: 1e200 is out of range"),
        ("class,target,x\n0,0,1\n1,1,0\n", "name one with --label"),
        (",,yes\n0,1,yes\n1,1,no\n", "row 1: column 1"),
        ("1O,a\n1,1,a\n2,2,b\n", "row 1: .*narrower"),
        ("a,b,y\n0,5,0,5,no\n1,5,1,5,yes\n", "row 2: .*wider than the header"),
        ("Petals\npetal length,kind\n0,5,no\n1,5,yes\n", "row 3: .*wider than the header"),
        ("id,a,b,y\n0,0,no\n1,1,yes\n", "row 2: .*narrower than the header"),
        ("a;y\n950;no\n1.200;yes\n", "row 3: .*thousands"),
        ('0,yes\n1,"\n2,"\n', "row 2: .*ditto"),
        ("no,0,0\nyes,1,1\n", "--label 1"),
        ("day,a,y\n1,0,no\n2,5,no\n3,1,yes\n4,2,no\n", "--ignore 'day' or --keep 'day'"),
        ("x,y,label\n", "no points"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(table, text, cause):
    with pytest.raises(InputError, match=cause):
        read_points(table(text))


@pytest.mark.parametrize(
    ("heading", "numbers"),
    [
        ("Id", "1 2 3 4"),
        ("PassengerId", "7 90 412 800"),
        ("sample_id", "a1 a2 b1 b2"),
        ("#", "1 2 3 4"),
        ("Nr.", "2 1 4 5"),
        ("Unnamed: 0", "0 1 2 3"),
        ("", "0 1 0 1"),
        ("", "Ann Bob Cy Di"),
        (None, "1 2 3 4"),
    ],
)
def test_row_numbers_do_not_make_xor_separable(cli, table, heading, numbers):
    rows = map(",".join, zip(numbers.split(), ["0,0,no", "1,1,no", "0,1,yes", "1,0,yes"], strict=True))
    header = "" if heading is None else f"{heading},a,b,xor\n"
    result = cli("textbook", table(header + "\n".join(rows)), "--passes", 5, "--json")
    assert (result.json["separable"], result.json["left_out"]) == (False, [heading or "1"])
    assert "Left out" in result.err


@pytest.mark.parametrize(
    ("header", "options"),
    [("x,y,kind", {}), ("", {}), ("id,y,kind", {"keep": ["ID"]}), ("day,y,kind", {"keep": ["1"]})],
)
def test_an_input_that_counts_the_rows_is_kept(table, header, options):
    points = read_points(table(header + "\n1,5,a\n2,3,a\n3,9,b\n4,7,b\n"), **options)
    assert points.inputs[:, 0].tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("units", ["-,-,", "cm,kg,", "(cm),(kg),(name)", "m/s,kPa,-", "-,-,-"])
def test_a_row_of_units_does_not_name_the_columns(table, units):
    assert read_points(table(f"height,weight,kind\n{units}\n1,2,a\n3,5,b\n")).names == ("height", "weight")


def test_numbers_that_may_be_serial_are_pointed_out(table):
    points = read_points(table("student,hours,pass\n101,1,0\n102,3,1\n103,2,1\n104,0,0\n"))
    assert (points.names, "--ignore 'student'" in points.notes[0]) == (("student", "hours"), True)


def test_columns_are_chosen_by_heading_or_number(cli, table):
    path = table("name,and,a,b,or\nAnn,0,0,0,0\nBob,0,0,1,1\nCy,0,1,0,1\nDi,1,1,1,1\n")
    result = cli("textbook", path, "--label", "AND", "--ignore", "name", "--ignore", 5, "--json").json
    assert (result["inputs"], result["outputs"]) == (["a", "b"], [0, 0, 0, 1])
    assert "did you mean 'name'" in cli("textbook", path, "--ignore", "nmae").err
    assert cli("textbook", path, "--ignore", "and", "--label", "and").code == 2


def test_one_label_against_the_rest(table):
    points = read_points(table("a,class_id\n0,low\n1,low\n3,mid\n7,high\n"), "low")
    assert (points.positive.tolist(), points.negative_label) == ([True, True, False, False], "mid, high")
    with pytest.raises(InputError, match="row 1: no other row has the label '2'"):
        read_points(table("0,1,2\n5,5,0\n6,6,0\n7,7,1\n8,9,1\n"), "1")


def test_the_positive_label_does_not_depend_on_the_order_of_rows(table):
    assert read_points(table("1,dog\n2,Cat\n")).positive_label == "dog"
    assert read_points(table("2,Cat\n1,dog\n")).positive_label == "dog"
    assert read_points(table("2,Cat\n1,dog\n"), "cat").positive.tolist() == [True, False]
    with pytest.raises(InputError, match="did you mean 'Cat'"):
        read_points(table("2,Cat\n1,dog\n"), "cta")


@given(content=damaged(CLEAN.encode()))
def test_damage_gives_a_refusal_or_points(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "damaged-points.csv"
    path.write_bytes(content)
    try:
        points = read_points(path)
    except InputError as error:
        refusal = str(error)
    else:
        refusal = None
        assert 0 < points.positive.sum() < len(points.inputs)
    assert refusal is None or path.name in refusal


def test_the_command_on_and_and_xor(cli, table):
    options = "--convention", "threshold", "--eta", 0.5, "--passes", 20
    learned = cli("textbook", table("0,0,0\n0,1,0\n1,0,0\n1,1,1\n"), *options, "--json").json
    keys = "weights", "bias", "passes", "mistakes", "converged", "separable", "mistake_bound"
    assert [learned[key] for key in keys] == [[1, 0.5], 1, 6, 10, True, True, 51]
    xor = table("0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    failed = cli("textbook", xor, *options, "--json").json
    assert [failed[key] for key in keys] == [[-0.5, 0], -0.5, 20, 77, False, False, None]
    said = cli("textbook", xor, *options).out
    assert "2 positive (1)" in said
    assert "Not separable" in said


@pytest.mark.parametrize("option", [("--eta", 0), ("--eta", "nan"), ("--passes", 0), ("--plot", "plot.gif")])
def test_bad_options_are_refused(cli, table, option):
    refused = cli("textbook", table(CLEAN), *option)
    assert refused.code == 2
    assert option[0][2:] in refused.err


def test_a_plot_keeps_labels_as_text_and_replaces_nothing(cli, table, tmp_path):
    path = table("$x^$,<b>,label\n0,0,[red]\n0,1,$y^$\n1,0,$y^$\n1,1,[red]\n")
    assert "[red]" in cli("textbook", path, "--passes", 5, "--plot", "plot.svg").out
    drawn = (tmp_path / "plot.svg").read_bytes()
    assert ElementTree.fromstring(drawn).tag.endswith("svg")
    assert cli("textbook", path, "--plot", "plot.svg").code == 2
    assert (tmp_path / "plot.svg").read_bytes() == drawn


def test_a_plot_of_three_inputs(cli, table, tmp_path):
    assert cli("textbook", table("0,0,1,a\n1,2,3,b\n"), "--plot", "plot.png").code == 0
    with Image.open(tmp_path / "plot.png") as picture:
        assert (181, 68, 42) in {colour for _, colour in picture.convert("RGB").getcolors(100_000)}
