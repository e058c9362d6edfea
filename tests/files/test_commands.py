"""Every command that writes a folder keeps the promises of `OutputFolder`."""

import errno
import os

import pytest
from PIL import Image, ImageDraw

from markone.files.output import OutputFolder

SMALL = "--set", "association.units=16"
COMMANDS = {
    "export": ["export", *SMALL, "--out"],
    "trace": ["trace", "--cards", 1, *SMALL, "--out"],
    "cut": ["cut", "page.png", "--out"],
    "kiosk": ["kiosk", "--new"],
    "run": pytest.param(["run", "xor", "--machines", 1, "--out"], marks=pytest.mark.slow),
    "selftest": pytest.param(["selftest", *SMALL, "--out"], marks=pytest.mark.slow),
}
every_command = pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)


@pytest.fixture(autouse=True)
def page(tmp_path):
    picture = Image.new("L", (900, 700), 255)
    for left in range(100, 800, 200):
        for top in range(100, 600, 200):
            ImageDraw.Draw(picture).ellipse((left, top, left + 80, top + 80), outline=0, width=8)
    picture.save(tmp_path / "page.png")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@every_command
def test_the_later_of_two_overlapping_commands_is_refused(cli, tmp_path, monkeypatch, command):
    def after_another_command(output):
        monkeypatch.setattr(OutputFolder, "staging", staging)
        assert cli(*command, "out").code == 0
        first.update(contents(tmp_path / "out"))
        return staging(output)

    staging, first = OutputFolder.staging, {}
    monkeypatch.setattr(OutputFolder, "staging", after_another_command)
    assert cli(*command, "out").code == 2
    assert first
    assert contents(tmp_path / "out") == first


@every_command
def test_force_keeps_the_users_files_and_a_full_disk_keeps_all(cli, tmp_path, monkeypatch, command):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert cli(*command, "out").code == 0
    mine = [tmp_path / "out" / name for name in ("figure-7.svg", "page-099.png", "notes.csv")]
    for path in mine:
        path.write_text("mine")
    assert cli(*command, "out", "--force").code == 0
    assert [path.read_text() for path in mine] == ["mine"] * 3
    before = contents(tmp_path / "out")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in cli(*command, "out", "--force").err
    assert contents(tmp_path / "out") == before


def test_cards_that_a_killed_command_left_are_not_taught(cli, tmp_path):
    for label in "AB":
        assert cli("cut", "page.png", "--out", f"cards/{label}").code == 0
    (tmp_path / "cards" / "B" / ".markone-publishing").mkdir()
    assert "is incomplete" in cli("train", "cards").err
