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
        ("1,1,a\n2,2,a\n3,3,b\n4,4,b\n5,5,c\n", "row 5: the last column must hold two labels"),
        ("1,1,a\n2,2,a\n", "two labels are needed"),
        ("1,1,a\n2,2,\n3,3,b\n", "row 2: the label"),
        ("1,1,a\n2,nan,b\n", "row 2: column 2"),
        ("1,1,a\n2,1e200,b\n", "row 2: 1e200 is out of range"),
        ("label,x,y\n0,0,1\n1,1,0\n", "move the column 'label'"),
        ("x,y,label\n", "no points"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(table, text, cause):
    with pytest.raises(InputError, match=cause):
        read_points(table(text))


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
