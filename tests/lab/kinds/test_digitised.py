import numpy as np
import pytest

from markone.errors import InputError
from markone.lab.kinds.standard.digitised import read_points
from markone.lab.runs import perform
from markone.lab.setups import load_setup
from tests.lab.helpers import SMALL, claim, write

CURVE = '[[curves]]\nname = "paper"\nfile = "points.csv"\n'
CLAIM = claim("gap(paper)", 0.0, 0.02, "at-most")


def outcome_of(folder, points, more="", scope="report"):
    (folder / "points.csv").write_text("".join(f"{x:.9f}, {y:.9f}\n" for x, y in points))
    return perform(load_setup(write(folder, SMALL + CURVE + more + CLAIM)), scope)


@pytest.mark.parametrize(
    "text",
    [
        "0, 0.5\n10, 0.875\n20.5, 1.0\n",
        "Figure 3 of Hay 1960\nExposures,Per cent correct\n20.5,100\n0,50\n10,87.5\n",
        "\ufeffx;y\r\n0;50 %\r\n10;87,5 %\r\n20,5;100 %\r\n;\r\n",
        "Accuracy,Exposures,Remarks\n50,0,faint\n87.5,10,\n100,20.5,\n",
        "# read by hand\n0\t.5\n10\t.875\n20.5\t1.004\n",
    ],
)
def test_points_are_read_however_they_were_saved(tmp_path, text):
    (tmp_path / "points.csv").write_text(text, encoding="utf-8")
    assert read_points(tmp_path / "points.csv").tolist() == [[0, 10, 20.5], [0.5, 0.875, 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\nsoon,all\n", "rows of two numbers"),
        ("0,0.5\n1,\n2,1\n", "row 2"),
        ("0,\n1,0.5\n2,1\n", "row 1"),
        ("O,0.5\n1,0.7\n2,1\n", "row 1"),
        ("trials,per cent errors\n0,50\n", "row 1: y must be the share that was right"),
        ("0,0,5\n1,0,7\n", "a curve has two"),
        ("0,50\n1,70\n2,170\n", "row 3: y must be"),
        ("0,0.5\n1,0.7\n2,85\n", "row 3: y must be"),
    ],
)
def test_a_row_that_is_no_point_is_refused(tmp_path, text, cause):
    (tmp_path / "points.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_points(tmp_path / "points.csv")


def test_a_curve_agrees_while_it_lies_on_the_run_and_not_once_a_point_is_moved(tmp_path):
    mean = perform(load_setup(write(tmp_path))).curves[0].mean
    points = [(1, mean[1]), (1.5, (mean[1] + mean[2]) / 2), (3.03, mean[3])]
    on = outcome_of(tmp_path, points)
    assert (on.judgements[0].verdict, on.judgements[0].measured) == ("agrees", pytest.approx(0, abs=1e-8))
    assert [curve.role for curve in on.findings.plots[0].curves] == ["simulated", "printed"]
    in_lessons = outcome_of(tmp_path, [(12 * x, y) for x, y in points], 'x = "lessons"\n', "claims")
    assert in_lessons.judgements[0].measured == pytest.approx(0, abs=1e-8)
    moved = outcome_of(tmp_path, [(1, mean[1] - 0.1), *points[1:]], "reading_error = 0.03\n")
    assert (moved.judgements[0].verdict, moved.judgements[0].measured) == ("disagrees", pytest.approx(0.07))
    assert len(np.unique(moved.judgements[0].measure.by_machine)) > 1


def test_points_beyond_the_run_are_drawn_but_not_judged(tmp_path):
    outcome = outcome_of(tmp_path, [(1, 0.5), (40, 1)])
    assert outcome.judgements[0].verdict == "untestable"
    assert "goes only from 0 to 3" in outcome.findings.notes[0]


def test_a_curve_over_the_varied_setting_replays_without_its_file(cli, tmp_path):
    vary = 'x = "vary"\n[vary]\nkey = "damage.dead_a_units"\nvalues = "0..512/2"\n'
    outcome = outcome_of(tmp_path, [(512, 0.25)], vary)
    assert outcome.judgements[0].measured == 0.25  # With no A-unit left, no card is answered.
    assert outcome.findings.plots[-1].curves[-1].role == "printed"
    assert cli("run", "small.toml").code == 0
    (tmp_path / "points.csv").unlink()
    assert cli("replay", "small").code == 0
