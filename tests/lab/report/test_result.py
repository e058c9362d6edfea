"""`markone.run`, and what its report says of machines, sources and close calls."""

import csv
import re
from collections import Counter

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import markone
from markone.lab.report.machines import histograms
from tests.lab.helpers import SMALL, Page, claim, write

HARD = SMALL.replace("machines = 4", "machines = 12").replace("passes = 3", "passes = 2")
TITLE = "<b>50% & $x$ {"
QUOTED = claim(id="said", published=0.9, tolerance=0, compare="at-least", more="quotation = true")
SOURCES = '["Principles of Neurodynamics", "New York Times, 8 July 1958"]'
SCENARIO = 'origin = "mark-i"' + HARD.replace("Small", TITLE)
SCENARIO += QUOTED.replace('["A book", "a note on it"]', SOURCES).replace("It works.", "It never errs.")
SCENARIO += claim("main.perfect", tolerance=0, id="clean", more="single_run = true")


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    return write(tmp_path_factory.mktemp("scenario"), SCENARIO)


@pytest.fixture(scope="module")
def result(scenario):
    return markone.run(scenario, seed=3)


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    return result.write(tmp_path_factory.mktemp("results")).parent


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_it_gives_and_writes_what_the_command_does(cli, tmp_path, scenario, result, folder):
    printed = cli("run", scenario, "--seed", 3, "--json").json
    assert [result.checksum, result.claims, result.curves] == [printed[key] for key in ("checksum", "claims", "curves")]
    files = [{path.name: path.read_bytes() for path in each.iterdir()} for each in (folder, tmp_path / "small")]
    assert files[0] == files[1]
    with pytest.raises(markone.InputError, match="force"):
        result.write(folder)


def test_settings_reach_the_run(scenario):
    changed = markone.run(scenario, machines=2, set={"procedure.passes": 5})
    assert (len(changed.machines), changed.curves[0]["x"][-1]) == (2, 5)
    with pytest.raises(markone.InputError, match=r"procedure\.passes"):
        markone.run(scenario, set={"procedure.passes": -1})


def test_rows_and_confusion_are_those_of_single_machines(result, folder):
    trial = result.setup.scenario.trials(result.setup.conditions())["main", None]
    spec, deck = trial.spec, trial.deck
    rows, confused = rows_of(folder / "machines.csv"), Counter()
    assert list(rows[0])[:4] == ["variant", "machine", "seed", "accuracy"]
    for row, given in zip(rows, result.machines, strict=True):
        assert row == {key: "" if value is None else str(value) for key, value in given.items()}
        machine = markone.Machine(spec, deck.labels, int(row["seed"]))
        markone.Operator(machine, deck).run(2 * len(deck))
        machine.settle()
        answers = machine.answers(deck)
        assert float(row["accuracy"]) == np.mean(answers == deck.answers)
        confused.update(zip(np.take(deck.labels, deck.answers), np.take([*deck.labels, ""], answers), strict=True))
    assert len({row["accuracy"] for row in rows}) > 2
    assert {(row["label"], row["answer"]): int(row["count"]) for row in rows_of(folder / "confusion.csv")} == confused


def test_a_report_of_no_error_is_marked_on_the_machines_accuracies(result):
    clean, said, *_ = histograms(result.setup, result.outcome)
    accuracies = [row["accuracy"] for row in result.machines]
    assert (clean.values.tolist(), clean.reported, said.reported) == (accuracies, 1, 0.9)
    assert clean.agreeing.tolist() == [each == 1 for each in accuracies]


def test_the_page_leads_with_the_plot_and_says_what_was_quoted_and_read(folder):
    text = Page(folder / "report.html").text
    assert text.index("Plot 1.") < text.index("“It never errs.”") < text.index("Quoted from (reported)")
    assert "“It works" not in text
    for reference in (
        "not read F. Rosenblatt (1961). Principles",
        "read United Press International",
        "not checked A book",
    ):
        assert reference in text


def test_bibtex_keeps_a_title_as_text(result, folder):
    entries = (folder / "citation.bib").read_text("utf-8")
    assert entries.startswith(result.bibtex)
    assert r"title = {{\textless{}b\textgreater{}50\% \& \$x\$ \textbraceleft{}}}," in result.bibtex
    assert result.checksum in result.bibtex
    assert entries.count("{") == entries.count("}")
    assert "rosenblatt1961" in re.findall(r"@misc\{(.*),", entries)


@pytest.mark.parametrize("close", [True, False])
def test_a_close_call_shows_wherever_the_verdict_does(cli, tmp_path, monkeypatch, result, close):
    mean = float(np.mean([row["accuracy"] for row in result.machines]))
    path = write(tmp_path, HARD + claim(published=mean if close else 0.1, tolerance=0, compare="at-least"))
    monkeypatch.setattr("markone.lab.setups.SCENARIOS", tmp_path)
    monkeypatch.setattr("markone.lab.report.folder.drawings", lambda report: {"figure-1": lambda width: Figure()})
    told = [cli("run", "--all", "--seed", 3).out, cli("run", "small", "--seed", 3).out]
    told += [(tmp_path / name).read_text() for name in ("reports/index.html", "small/report.html", "small/results.csv")]
    again = markone.run(path, seed=3)
    told.append(again._repr_html_())
    assert ["a close call" in " ".join(text.lower().split()) for text in told] == [close] * 6
    assert again.claims[0]["close_call"] is close


def test_a_notebook_shows_users_text_as_text(result, tmp_path):
    deck = markone.letter_deck("EX")
    deck = markone.Deck((TITLE, '"><script>'), deck.light, deck.answers)
    spec = markone.load_spec()
    for thing in (result, deck, markone.Machine(spec, deck.labels), markone.Ensemble(spec, deck.labels, 2)):
        page = Page(write(tmp_path, thing._repr_html_(), "shown.html"))
        assert TITLE in page.text
        assert "img" in page.tags
        assert "script" not in page.tags


@pytest.mark.slow
def test_every_plot_is_written_for_print_at_the_width_asked(result, tmp_path):
    result.write(tmp_path, print_width_mm=85)
    stems = {path.stem for path in tmp_path.glob("*.svg")}
    assert {"figure-1", "histograms", "cards-1", "values-1"} < stems
    assert [figure.get_figwidth() for figure in result.plot(127)] == [5] * len(stems)
    for stem in stems:
        with Image.open(tmp_path / f"{stem}.png") as image:
            assert image.width / image.info["dpi"][0] * 25.4 == pytest.approx(85, abs=0.1)
        points = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", (tmp_path / f"{stem}.pdf").read_bytes())[1]
        assert float(points) / 72 * 25.4 == pytest.approx(85)


@pytest.mark.parametrize("width", ["0", "5000", "nan"])
def test_an_impossible_width_is_refused_before_the_run(cli, monkeypatch, width):
    monkeypatch.setattr("markone.lab.runs.perform", None)
    refused = cli("run", "bars", "--print-width-mm", width)
    assert (refused.code, "from 60 to 400 mm" in refused.err) == (2, True)
