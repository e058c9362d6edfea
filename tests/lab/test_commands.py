import csv
import errno
import os
import re
import shlex
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from markone.lab import runs
from markone.lab.runs import shipped_names
from tests.lab.helpers import SMALL, claim, image_folder, write

MANIFEST = ".markone-run.json"
COMMENTED = SMALL + claim(tolerance=0.3, more='if_agrees = "Splendid."\nif_disagrees = "Alas."')


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.text += data


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != MANIFEST}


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


def test_a_run_writes_a_page_that_stands_alone_and_agrees_with_its_numbers(cli, tmp_path):
    write(tmp_path, COMMENTED)
    result = cli("run", "small.toml", "--seed", 7, "--json").json
    folder = tmp_path / "small"
    assert set(contents(folder)) == {"report.html", "results.csv", "record.markone", "figure-1.svg"}
    (curve,), (judged,) = result["curves"], result["claims"]
    assert all(low <= mean <= high for low, mean, high in zip(curve["low"], curve["mean"], curve["high"], strict=True))
    assert (judged["measured"], judged["published"], judged["verdict"]) == (curve["mean"][-1], 1, "agrees")
    rows = list(csv.DictReader((folder / "results.csv").read_text().splitlines()))
    assert [float(row["mean"]) for row in rows if row["kind"] == "simulated"] == curve["mean"]
    page = Page(folder / "report.html")
    assert {"svg", "img"} <= set(page.tags)
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    for words in (result["checksum"], "seed 7", "A book; a note on it", "Machine time", "Splendid.", "slew_seconds"):
        assert words in page.text
    assert "Alas." not in page.text


def test_the_page_follows_the_settings_and_its_command_repeats_the_run(cli, tmp_path):
    write(tmp_path, COMMENTED)
    options = ("--spec", "worn", "--set", "association.threshold=30", "--set", 'cards.figures=["E", "disc"]')
    first = cli("run", "small.toml", *options, "--json")
    text = Page(tmp_path / "small/report.html").text
    assert (first.code, "Alas." in text, "Splendid." in text) == (0, True, False)
    command = shlex.split(re.search(r"made with markone (.*?) Grades:", text)[1])
    assert cli(*command, "--out", "again", "--json").json == first.json


def test_labels_and_titles_stay_text_everywhere(cli, tmp_path):
    labels = ("<b>", "[red]", "$x^$", "=1+1")
    image_folder(tmp_path / "cards", labels, copies=1)
    title = "=<script>[red]$x^$ 中"
    text = f'title = "{title}"\nmachines = 2\n[cards]\nfolder = "cards"\nframing = "fit"\n'
    text += f'[[variants]]\nname = "main"\ntitle = "{title}"\n'
    write(tmp_path, text + claim().replace("It works.", title))
    assert cli("run", "small.toml").out.count(title) == 2
    page = Page(tmp_path / "small/report.html")
    assert "script" not in page.tags
    assert all(label in page.text for label in (*labels, title))
    assert title in "".join(ElementTree.parse(tmp_path / "small/figure-1.svg").getroot().itertext())
    assert f"claim,'{title}," in (tmp_path / "small/results.csv").read_text(encoding="utf-8")
    assert str(tmp_path) not in page.text


def test_earlier_results_are_refused_before_the_work_and_replaced_only_by_force(cli, tmp_path, monkeypatch):
    write(tmp_path, SMALL + claim("main.perfect"))
    cli("run", "small.toml")
    (tmp_path / "small/notes.txt").write_text("mine")
    before = contents(tmp_path / "small")
    write(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("markone.lab.runs.perform", None)
        refused = cli("run", "small.toml")
    assert (refused.code, "--force" in refused.err, contents(tmp_path / "small")) == (2, True, before)
    assert cli("run", "small.toml", "--force").code == 0
    assert set(contents(tmp_path / "small")) == set(before) - {"figure-2.svg"}


@pytest.mark.parametrize(("error", "code"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 130)])
def test_a_failure_on_the_last_file_leaves_all_the_earlier_results(cli, tmp_path, monkeypatch, error, code):
    write(tmp_path)
    cli("run", "small.toml")
    before, calls = contents(tmp_path / "small"), []

    def fsync(file):
        calls.append(file)
        if len(calls) == len(before):
            raise error

    monkeypatch.setattr(os, "fsync", fsync)
    assert cli("run", "small.toml", "--seed", 2, "--force").code == code
    assert contents(tmp_path / "small") == before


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
    finished = cli("run", "small.toml", "--set", "potentiometer.lag_seconds=0.1", "--json")
    assert finished.json["engine"] == "events"
    assert "time matters with potentiometer.lag_seconds" in finished.err


def test_all_writes_each_report_and_an_index_and_says_what_an_option_missed(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "shipped_names", lambda: ["bars", "left-right-1958"])
    finished = cli("run", "--all", "--machines", 2, "--set", "training.mode=forced", "--json")
    assert [each["name"] for each in finished.json] == ["bars", "left-right-1958"]
    assert "training.mode has no effect on left-right-1958" in finished.err
    links = Page(tmp_path / "reports/index.html").addresses
    assert [(tmp_path / "reports" / link).is_file() for link in links] == [True, True]


def test_robustness_reaches_the_report_the_json_and_the_claims_page(cli, tmp_path):
    assumption = '[[assumptions]]\nkey = "cards.noise"\nrange = [0, 0.5]\nwhy = "Unknown."\n[test]\n'
    write(
        tmp_path, 'origin = "paper"' + SMALL + assumption + claim(tolerance=0.4, id="c").replace("It works.", "a|<b>")
    )
    assert cli("run", "small.toml", "--robustness", "--json").json["claims"][0]["depends_on"] == ["cards.noise"]
    assert "turns with cards.noise = 0.5" in Page(tmp_path / "small/report.html").text
    row = cli("claims", "small.toml").out.strip().splitlines()[-1]
    assert row.startswith(r"| small | c | a\|\<b\> | reported | 60 to 100% |")
    assert "Turns with `cards.noise = 0.5`" in row


@pytest.mark.slow
def test_every_shipped_scenario_writes_a_record_that_replays(cli, tmp_path):
    results = cli("run", "--all", "--machines", 3, "--json").json
    assert [each["name"] for each in results] == shipped_names()
    for each in results:
        assert len({curve["name"] for curve in each["curves"]}) == len(each["curves"]) > 0
        replayed = cli("replay", tmp_path / "reports" / each["name"] / "record.markone", "--json").json
        assert (replayed["matches"], replayed["checksum"]) == (True, each["checksum"])
