import pytest

from markone.lab.setups import shipped_names
from tests.lab.helpers import SMALL, Page, claim, write


def test_list_names_every_scenario(cli):
    rows = cli("list", "--json").json
    assert [row["name"] for row in rows] == shipped_names()
    assert {"alphabet-1960": "The alphabet in forty exposures"}.items() <= {r["name"]: r["title"] for r in rows}.items()


def test_a_new_copy_runs_as_its_original_and_replaces_nothing(cli, tmp_path):
    assert cli("new", "mine.toml", "--from", "bars").code == 0
    assert len({cli("run", name, "--machines", 2, "--json").json["checksum"] for name in ("mine.toml", "bars")}) == 1
    assert "copy of bars" in Page(tmp_path / "mine/report.html").text
    assert cli("new", "mine.toml").code == 2
    assert "horizontal-bar" in (tmp_path / "mine.toml").read_text()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "name one scenario"),
        (("bars", "--all"), "name one scenario"),
        (("alphabet",), "did you mean 'alphabet-1960'"),
        (("absent.toml",), "cannot read absent.toml"),
        (("bars", "--machines", 0), "from 1 to 100,000"),
        (("bars", "--machines", 10**9), "from 1 to 100,000"),
        (("bars", "--set", "potentiometer.slew=1"), "did you mean 'potentiometer.slew_seconds'"),
        (("bars", "--set", "noise=1"), "unknown key 'noise'"),
        (("bars", "--set", "potentiomter.step_volts=1"), "did you mean 'potentiometer.step_volts'"),
        (("left-right-1958", "--set", "training.mode=forced"), "would change nothing"),
        (("hurried-operator", "--engine", "ensemble"), "use --engine events"),
        (("--all", "--set", "cards.noise=0.1"), "set only keys of the spec"),
    ],
)
def test_bad_options_are_refused_and_write_nothing(cli, tmp_path, arguments, said):
    finished = cli("run", *arguments)
    assert (finished.code, said in finished.err, list(tmp_path.iterdir())) == (2, True, []), finished.err


def test_a_timed_flaw_selects_the_event_engine_and_says_why(cli, tmp_path):
    write(tmp_path)
    finished = cli("run", "small.toml", "--set", "potentiometer.decay_per_second=0.1", "--json")
    assert finished.json["engine"] == "events"
    assert "time matters with potentiometer.decay_per_second" in finished.err


def test_all_writes_each_report_and_an_index_and_says_what_an_option_missed(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("markone.lab.setups.shipped_names", lambda: ["bars", "left-right-1958"])
    finished = cli("run", "--all", "--machines", 2, "--set", "training.mode=forced", "--json")
    assert [each["name"] for each in finished.json] == ["bars", "left-right-1958"]
    assert "training.mode has no effect on left-right-1958" in finished.err
    links = Page(tmp_path / "reports/index.html").addresses
    assert [(tmp_path / "reports" / link).is_file() for link in links] == [True, True]


def test_a_note_about_several_scenarios_is_given_once_and_names_them(cli, monkeypatch):
    figures = ["rosenblatt-1958-fig4", "rosenblatt-1958-fig5"]
    monkeypatch.setattr("markone.lab.setups.shipped_names", lambda: ["bars", *figures])
    (line,) = [line for line in cli("run", "--all", "--machines", 2).err.splitlines() if "printed points" in line]
    assert line.startswith(", ".join(figures) + ": ")


def test_robustness_reaches_the_report_the_json_and_the_claims_page(cli, tmp_path):
    assumption = '[[assumptions]]\nkey = "cards.noise"\nrange = [0, 0.5]\nwhy = "Unknown."\n[test]\n'
    write(
        tmp_path, 'origin = "paper"' + SMALL + assumption + claim(tolerance=0.4, id="c").replace("It works.", "a|<b>")
    )
    assert cli("run", "small.toml", "--robustness", "--json").json["claims"][0]["depends_on"] == ["cards.noise"]
    assert "turns with cards.noise at 0.5" in Page(tmp_path / "small/report.html").text
    row = cli("claims", "small.toml").out.strip().splitlines()[-1]
    assert row.startswith(r"| small | c | a\|\<b\> | reported | **agrees** |")
    assert "| 60 to 100% | Turns with cards.noise at 0.5 |" in row


@pytest.mark.slow
def test_every_shipped_scenario_writes_a_record_that_replays(cli, tmp_path):
    results = cli("run", "--all", "--machines", 3, "--json").json
    assert [each["name"] for each in results] == shipped_names()
    for each in results:
        assert len({curve["name"] for curve in each["curves"]}) == len(each["curves"]) > 0
        replayed = cli("replay", tmp_path / "reports" / each["name"] / "record.markone", "--json").json
        assert (replayed["matches"], replayed["checksum"]) == (True, each["checksum"])
