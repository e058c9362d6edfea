import csv
import re
import shlex
from xml.etree import ElementTree

import pytest

from tests.lab.helpers import SMALL, Page, claim, image_folder, write

COMMENTED = SMALL + claim(tolerance=0.3, more='if_agrees = "Splendid."\nif_disagrees = "Alas."')


def test_a_run_writes_a_page_that_stands_alone_and_agrees_with_its_numbers(cli, tmp_path):
    write(tmp_path, COMMENTED)
    result = cli("run", "small.toml", "--seed", 7, "--json").json
    folder = tmp_path / "small"
    assert {path.name for path in folder.glob("[!.]*")} == {
        "report.html",
        "results.csv",
        "record.markone",
        *("machines.csv", "confusion.csv", "citation.bib"),
        *("figure-1.svg", "histograms.svg", "cards-1.svg", "values-1.svg", "values-2.svg"),
    }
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
    labels = ("&lt;b&gt;", "[red]", "$x^$", "=1+1")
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


def told_by_a_run(cli, tmp_path, text):
    """All that the terminal, the report, its plots and the claims page say."""
    write(tmp_path, 'origin = "paper"' + text + claim() + claim("main.perfect") + claim("main.ever_perfect"))
    finished = cli("run", "small.toml")
    return " ".join([finished.out, Page(tmp_path / "small/report.html").text, cli("claims", "small.toml").out])


STILL = SMALL.replace("shift_cells = 1.5", "")
FOLDER = '\ntitle = "t"\nmachines = 2\n[cards]\nfolder = "cards"\nframing = "fit"\n'
VARIED = '[vary]\nkey = "association.units"\nvalues = [50, 100]\n'


@pytest.mark.parametrize("text", [SMALL + VARIED, STILL + "[test]\ncopies = 2\n", FOLDER + "[test]\n"])
def test_a_score_on_the_taught_cards_is_never_called_a_test(cli, tmp_path, text):
    image_folder(tmp_path / "cards")
    told = told_by_a_run(cli, tmp_path, text)
    assert "Taught cards answered rightly" in told
    assert re.findall(r".{30}\b[Tt]est(?:s|ed)?\b.{30}", told) == []


def test_a_score_on_new_cards_is_called_a_test(cli, tmp_path):
    told = told_by_a_run(cli, tmp_path, SMALL + "[test]\n")
    assert "Test cards answered rightly" in told
    assert "A test of 12 cards made afresh in the same way" in told
    assert "aught cards" not in told


def test_a_report_says_which_variants_have_a_test_and_how_much_of_it_is_new(cli, tmp_path):
    variants = (
        '[[variants]]\nname = "main"\n[[variants]]\nname = "more"\nset = { "test.typefaces" = ["block", "roman"] }\n'
    )
    told = told_by_a_run(cli, tmp_path, STILL + variants)
    for words in ("Cards answered rightly", "of the taught cards", "of the test cards", "; 12 of them also among"):
        assert words in told


def test_a_report_says_what_each_variant_did(cli, tmp_path):
    text = SMALL.replace("copies = 4", "copies = 4\nturn_degrees = 5\nnoise = 0.07\nsize_cells = [9, 12]")
    text += '[damage]\ndead_cells = 3\ndead_a_units = 20\npasses = 1\n[[variants]]\nname = "main"\n'
    told = told_by_a_run(cli, tmp_path, text + '[[variants]]\nname = "b"\nset = { "photocell.noise" = 0.1 }\n')
    assert (
        "3 passes through 12 cards: E, X and O in block, 9 to 12 cells wide, shifted up to 1.5 cells each way, turned "
        "up to 5°, 7% of cells inverted; then 3 dead cells and 20 dead A-units; then 1 pass through the same "
        "cards The cards that were"
    ) in told
    assert "spec mark-i; photocell.noise = 0.1 As above As above" in told
