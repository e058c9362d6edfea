import subprocess
import sys
from datetime import date

import pytest

from markone.kiosk.checks import proofs
from markone.kiosk.service.counts import DailyCounts
from tests.kiosk.helpers import kiosk_command, written


@pytest.mark.slow
def test_a_new_exhibit_passes_its_own_check(cli):
    assert len(cli("kiosk", "--new", "зал 1", "--json").json["files"]) == 5
    checked = cli("kiosk", "зал 1/exhibit.toml", "--check", "--size", "1280x720", "--json")
    assert (checked.code, checked.json["faults"]) == (0, [])
    assert "no staff PIN" in checked.err


def test_an_edited_language_is_not_replaced_without_force(cli, tmp_path):
    edited = written(tmp_path, "mine", "hall/languages/ru.toml")
    assert cli("kiosk", "--new", "hall").code == 2
    assert edited.read_text() == "mine"
    assert not (tmp_path / "hall/exhibit.toml").exists()
    assert cli("kiosk", "--new", "hall", "--force").code == 0


def test_screenshots_replace_only_their_own_earlier_pictures_and_only_with_force(cli, tmp_path, monkeypatch):
    def shoot(*stops, options=()):
        monkeypatch.setattr(proofs, "tour", lambda _: iter(stops))
        return cli("kiosk", path, "--screenshots", "proofs", "--size", "640x360", *options).code

    path, folder = written(tmp_path, 'languages = ["en"]'), tmp_path / "proofs/640x360/en"
    written(folder, "mine", "notes.png")
    assert shoot("first", "second") == 0
    assert shoot("other") == 2
    assert shoot("other", options=["--force"]) == 0
    assert sorted(file.name for file in folder.iterdir()) == ["001-other.png", "notes.png"]


def test_a_new_exhibit_is_written_whole_or_not_at_all(cli, tmp_path):
    (tmp_path / "hall/languages/zh-Hant.toml").mkdir(parents=True)
    mine = written(tmp_path, "mine", "hall/exhibit.toml")
    assert cli("kiosk", "--new", "hall", "--force").code == 2
    assert mine.read_text() == "mine"


def test_counts_do_not_replace_a_file_that_appears_after_the_early_check(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(DailyCounts, "totals", lambda _: written(tmp_path, "mine", "out.csv") and {})
    assert cli("kiosk", "--counts", "out.csv").code == 2
    assert (tmp_path / "out.csv").read_text() == "mine"


def test_check_fails_on_a_missing_glyph_and_names_it(cli, tmp_path):
    checked = cli("kiosk", written(tmp_path, 'title = "Robot \U0001f916"'), "--check")
    assert checked.code == 2
    assert "U+1F916 ROBOT FACE" in checked.err


def test_counts_export_from_the_folder_beside_the_exhibit_file(cli, tmp_path):
    path = written(tmp_path, 'state_folder = "state"', "hall/exhibit.toml")
    counts = DailyCounts(tmp_path / "hall/state", lambda: date(2030, 5, 6))
    counts.count("visits")
    counts.save()
    assert cli("kiosk", path, "--counts", "out.csv").code == 0
    assert (tmp_path / "out.csv").read_text().split() == ["date,visits", "2030-05-06,1"]
    assert "--force" in cli("kiosk", path, "--counts", "out.csv").err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--check", "--soak", "3"], "--soak does not go with --check"),
        (["--size", "800x600"], "--size does not go with the fullscreen exhibit"),
        (["--new", "a", "--seed", "2"], "--seed does not go with --new"),
        (["--windowed", "--size", "big"], "--size must be"),
        (["gone.toml"], "cannot read gone.toml"),
    ],
)
def test_bad_input_is_refused(cli, arguments, cause):
    refused = cli("kiosk", *arguments)
    assert refused.code == 2
    assert cause in refused.err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only on Linux does an unset DISPLAY mean no screen")
def test_with_no_display_it_says_so_and_does_not_keep_trying(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    monkeypatch.delenv("DISPLAY", raising=False)
    command = kiosk_command(written(tmp_path, 'state_folder = "state"'))
    done = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert done.returncode == 2
    assert "needs a display" in done.stderr
