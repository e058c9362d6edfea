import csv
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from markone.lab.findings import Measure
from markone.lab.grid import parse_axes
from markone.lab.runs import perform
from markone.lab.setups import load_setup
from markone.lab.studies.journal import JOURNAL_NAME
from markone.lab.studies.sweep import Sweep, plan_sweep
from markone.spec.options import Options
from tests.lab.helpers import Page
from tests.lab.studies.helpers import SCENARIO, contents, journal_lines, write_scenario

GRID = ("--vary", "association.threshold=1..3", "--vary", "cards.noise=0,0.2")


@pytest.fixture
def sweep(cli, tmp_path):
    name = write_scenario(tmp_path)
    return lambda *arguments: cli("sweep", name, "--processes", 1, *arguments)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def draw_bars(folder, half_width=2):
    near, far = 10 - half_width, 10 + half_width
    for label, box in (("tall", (near, 2, far, 18)), ("wide", (2, near, 18, far))):
        (folder / label).mkdir(parents=True, exist_ok=True)
        picture = Image.new("L", (20, 20))
        picture.paste(255, box)
        picture.save(folder / label / "card.png")


def test_each_row_is_what_a_single_run_gives(sweep, tmp_path):
    finished = sweep(*GRID, "--seed", 7, "--spec", "worn", "--set", "procedure.passes=1", "--machines", 3, "--json")
    rows = [row for row in rows_of(tmp_path / "dots-sweep/sweep.csv") if row["measure"] == "main.accuracy"]
    assert len(rows) == len(finished.json["points"]) == 6
    assert len({row["value"] for row in rows}) > 3
    for row, point in zip(rows, finished.json["points"], strict=True):
        settings = {
            "association.threshold": int(row["association.threshold"]),
            "cards.noise": float(row["cards.noise"]),
        }
        setup = load_setup(tmp_path / "dots.toml", "worn", settings | {"procedure.passes": 1}, seed=7, machines=3)
        alone = perform(setup).measures["main.accuracy"]
        assert [float(row[name]) for name in ("value", "low", "high")] == pytest.approx([alone.value, *alone.interval])
        assert (point["settings"], point["measures"]["main.accuracy"]["value"]) == (settings, alone.value)
    assert {"sweep.csv", "sweep.png", "report.html", "record.markone"} < set(contents(tmp_path / "dots-sweep"))


def test_vary_in_a_file_and_in_a_sweep_give_the_same_tables_and_a_sweep_replays(cli, tmp_path):
    draw_bars(tmp_path / "thin", 1)
    draw_bars(tmp_path / "thick", 4)
    text = 'title = "t"\nmachines = 3\n[cards]\nfolder = "thin"\nframing = "fixed"\nnoise = 0.2\n[test]\ncopies = 9\n'
    text += '[vary]\nkey = "cards.folder"\nvalues = ["thin", "thick"]\nmeasures = ["accuracy", "ever_perfect"]\n'
    name = write_scenario(tmp_path, text)
    assert cli("run", name).code == cli("sweep", name, "--processes", 1).code == 0
    for table in ("sweep.csv", "machines.csv"):
        of_run, of_sweep = (rows_of(tmp_path / folder / table) for folder in ("dots", "dots-sweep"))
        same = [
            [
                row | {"passes_to_criterion": ""}
                for row in rows
                if row.get("variant") != "main" and "criterion" not in row.get("measure", "")
            ]
            for rows in (of_run, of_sweep)
        ]
        assert same[0] == same[1] != []
    assert "--vary cards.folder=thin,thick" in Page(tmp_path / "dots-sweep/report.html").text
    for folder in ("thin", "thick"):
        shutil.rmtree(tmp_path / folder)
    assert cli("replay", "dots-sweep").code == 0


@pytest.mark.parametrize(
    "options",
    [
        ("--vary", "potentiometer.travel_volts=1,inf", "--measure", "main.minutes", "--measure", "main.perfect"),
        ("--vary", "potentiometer.step_volts=0.1..2/3/log", "--vary", "procedure.passes=1,2", "--plot", "curves"),
        ("--vary", "training.reinforcement=alpha,gamma", "--vary", "cards.dots=40", "--vary", "procedure.passes=1,2"),
    ],
)
def test_every_shape_of_grid_is_plotted(sweep, tmp_path, options):
    assert sweep(*options, "--machines", 1, "--json").json["points"]
    with Image.open(tmp_path / "dots-sweep/sweep.png") as picture:
        red, _, blue = np.asarray(picture.convert("RGB"), int).T
    assert (blue - red > 60).sum() > 50


def test_users_text_stays_text(cli, tmp_path):
    draw_bars(tmp_path / "=1+1")
    text = 'title = "$x^$ <b>"\nmachines = 1\n[cards]\nfolder = "x"\nframing = "fit"\n'
    finished = cli("sweep", write_scenario(tmp_path, text), "--vary", "cards.folder==1+1")
    assert finished.code == 0, finished.err
    assert rows_of(tmp_path / "dots-sweep/sweep.csv")[0]["cards.folder"] == "'=1+1"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--vary", "association.units=512,900"), "at association.units = 900: "),
        (("--vary", "association.units=100,100.5"), "association.units"),
        (("--vary", "photocell.nois=0,0.1"), "did you mean 'photocell.noise'"),
        (("--vary", "cards.dots=10,401"), "dots cannot be 401"),
        (("--vary", "photocell.noise=0,nan"), "photocell.noise"),
        (("--vary", "cards.dots=10,20", "--set", "cards.dots=5"), "both set and varied"),
        (("--vary", "potentiometer.decay_per_second=0,0.1", "--engine", "ensemble"), "no clock"),
        (("--vary", "cards.dots=10,20", "--variant", "mian"), "did you mean 'main'"),
        (("--vary", "cards.dots=10,20", "--plot", "map"), "two keys"),
        (("--vary", "cards.dots=10,20", "--scheduler", ""), "does not go with"),
        (("--vary", "cards.dots=10,20", "--out", "dots.toml"), "is a file"),
    ],
)
def test_bad_input_is_refused_before_any_work(sweep, performed, tmp_path, options, cause):
    finished = sweep(*options)
    assert (finished.code, performed, list(contents(tmp_path))) == (2, [], ["dots.toml"])
    assert cause in finished.err


def test_a_misspelt_measure_stops_at_the_first_result_and_keeps_it(sweep, performed):
    assert "did you mean 'main.perfect'" in sweep(*GRID, "--measure", "perfect").err
    assert len(performed) == 1
    assert sweep(*GRID, "--measure", "main.perfect").code == 0
    assert len(performed) == 6


def test_settings_need_only_be_possible_at_the_points(sweep):
    assert sweep("--set", "association.units=900", "--vary", "plugboard.max_fan_out=50,60").code == 0


def test_what_a_setting_does_not_reach_is_said(cli, tmp_path):
    variants = '[[variants]]\nname = "free"\nspec = "ideal"\n'
    variants += '[[variants]]\nname = "own"\nset = { "potentiometer.decay_per_second" = 0 }\n'
    options = ("sweep", write_scenario(tmp_path, SCENARIO + variants), "--vary", "potentiometer.decay_per_second=0.1")
    assert "would change nothing" in cli(*options, "--variant", "own").err
    said = cli(*options, "--spec", "worn").err
    assert "'free' keeps its own spec" in said
    assert "'own' keeps its own potentiometer.decay_per_second" in said
    assert "event engine" in said


def test_finished_results_are_replaced_only_by_force(sweep, performed, tmp_path):
    sweep("--vary", "cards.dots=10")
    before = contents(tmp_path / "dots-sweep")
    assert "--force" in sweep(*GRID).err
    performed.limit = 3
    assert sweep(*GRID, "--force").code == 130
    assert sweep(*GRID).code == 2
    assert before.items() < contents(tmp_path / "dots-sweep").items()
    performed.limit = None
    assert sweep(*GRID, "--force").code == 0
    assert len(performed) == 1 + 6
    assert len(rows_of(tmp_path / "dots-sweep/sweep.csv")) == 6 * 7 - 1  # At one point no machine meets the criterion.


def test_an_interrupted_sweep_redoes_only_the_line_that_was_cut(sweep, performed, tmp_path):
    performed.limit = 4
    stopped = sweep(*GRID)
    assert (stopped.code, journal_lines(tmp_path / "dots-sweep")) == (130, 4)
    assert "The same command resumes it" in stopped.err
    journal = tmp_path / "dots-sweep" / JOURNAL_NAME
    journal.write_bytes(journal.read_bytes()[:-20])
    performed.limit = None
    sweep(*GRID)
    assert len(performed) == 4 + 3
    sweep(*GRID, "--out", "whole")
    assert contents(tmp_path / "dots-sweep") == contents(tmp_path / "whole")


def test_a_journal_of_1_0_0_is_refused_by_name_and_kept(sweep, performed, tmp_path):
    journal = tmp_path / "dots-sweep" / JOURNAL_NAME
    journal.parent.mkdir()
    journal.write_bytes(old := b"markone journal 1 " + b"ab" * 32 + b'\n0123456789abcdef ["Sweeping 0", {}]')
    refused = sweep(*GRID)
    assert (refused.code, performed, journal.read_bytes()) == (2, [], old)
    assert "markone 1.0.0" in refused.err
    assert (sweep(*GRID, "--force").code, len(performed), journal.exists()) == (0, 6, False)


def test_a_file_that_appears_meanwhile_is_not_replaced_and_no_work_is_lost(sweep, performed, monkeypatch, tmp_path):
    folder, plots_of = tmp_path / "dots-sweep", Sweep.plots

    def write_meanwhile(*arguments):
        (folder / "sweep.png").write_text("mine")
        return plots_of(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Sweep, "plots", write_meanwhile)
        assert "already exists" in sweep(*GRID).err
    assert sorted(contents(folder)) == ["sweep.png", JOURNAL_NAME]
    assert (folder / "sweep.png").rename(folder / "mine.png").read_text() == "mine"
    assert (sweep(*GRID).code, len(performed)) == (0, 6)


def test_an_interruption_while_the_results_are_published_leaves_none_and_is_resumed(
    sweep, performed, monkeypatch, tmp_path
):
    folder, replace = tmp_path / "dots-sweep", Path.replace

    def interrupted(source, target):
        if Path(target).name == "sweep.png" and Path(target).parent.name == folder.name:
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        assert sweep(*GRID).code == 130
    assert list(contents(folder)) == [JOURNAL_NAME]
    assert (sweep(*GRID).code, len(performed), JOURNAL_NAME in contents(folder)) == (0, 6, False)
    assert {"sweep.csv", "sweep.png"} < set(contents(folder))


def test_the_plots_show_each_points_own_result(tmp_path):
    axes = parse_axes(["cards.dots=30,10,20", "training.reinforcement=alpha,gamma"])
    plan = Sweep(load_setup(tmp_path / write_scenario(tmp_path)), axes)
    values = [point["cards.dots"] + (point["training.reinforcement"] == "gamma") for point in plan.points]
    results = [{"main.accuracy": Measure(value, "")} for value in values]
    assert plan.plots(results).plots[0].values.tolist() == [[30, 31], [10, 11], [20, 21]]
    gamma = plan.plots(results, "curves").plots[0].curves[1]
    assert (gamma.series, gamma.x, gamma.mean) == ("training.reinforcement = gamma", (10, 20, 30), (11, 21, 31))


def test_any_change_of_the_work_is_noticed(sweep, performed, tmp_path):
    performed.limit = 1
    sweep(*GRID)
    changes = [
        ("--seed", 2),
        ("--machines", 5),
        ("--spec", "worn"),
        ("--set", "cards.dots=9"),
        ("--vary", "cards.dots=9"),
    ]
    for change in changes:
        assert "other work" in sweep(*GRID, *change).err
    write_scenario(tmp_path, SCENARIO.replace("passes = 2", "passes = 3"))
    assert "other work" in sweep(*GRID).err
    assert journal_lines(tmp_path / "dots-sweep") == 1


def test_a_changed_image_is_other_work(cli, performed, tmp_path):
    draw_bars(tmp_path / "cards")
    options = (
        "sweep",
        write_scenario(tmp_path, 'title = "T"\nmachines = 1\n[cards]\nfolder = "cards"\nframing = "fit"\n'),
        *GRID,
    )
    performed.limit = 1
    assert cli(*options, "--processes", 1).code == 130
    draw_bars(tmp_path / "cards", half_width=4)
    assert "other work" in cli(*options, "--processes", 1).err


def test_a_job_carries_its_cards_to_a_worker_that_has_no_files(tmp_path):
    draw_bars(tmp_path / "cards")
    name = write_scenario(tmp_path, 'title = "T"\nmachines = 1\n[cards]\nfolder = "cards"\nframing = "fit"\n')
    plan, _ = plan_sweep(str(tmp_path / name), Options(), parse_axes(["retina.side=20,30"]))
    job = pickle.dumps(plan._at(1)[0])
    shutil.rmtree(tmp_path / "cards")
    assert perform(pickle.loads(job), "measures").measures["main.accuracy"].value == 1
