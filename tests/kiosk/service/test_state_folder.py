import json
import shutil
from pathlib import Path

import pytest
from platformdirs import user_state_path

from markone.errors import InputError
from markone.kiosk.service import state_folder
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.state_folder import ID_FILE, claim_state_folder
from tests.kiosk.helpers import written


def visit(folder, times):
    """Run the exhibit in this folder, making it if need be."""
    counts = DailyCounts(claim_state_folder(written(folder, "")))
    for _ in range(times):
        counts.count("visits")
    counts.save()


def written_by_1_0_0(name, visits):
    folder = user_state_path("markone", appauthor=False) / "kiosk" / name
    return written(folder, json.dumps({"2026-05-06": {"visits": visits}}), "counts.json")


@pytest.fixture
def export(cli):
    """The total of visits that --counts exports for the exhibit in a folder, and its notes."""

    def run(folder):
        finished = cli("kiosk", Path(folder) / "exhibit.toml", "--counts", "out.csv", "--force")
        assert finished.code == 0
        return sum(int(row.split(",")[1]) for row in Path("out.csv").read_text().split()[1:]), finished.err

    return run


@pytest.fixture(params=["writable", "read-only"])
def either_kind_of_folder(request, monkeypatch):
    """Permissions would not stop root, so the refusal is planted."""
    write_file = state_folder.write_file

    def refusing(path, *arguments, **named):
        if path.name == ID_FILE and request.param == "read-only":
            raise InputError("read-only")
        write_file(path, *arguments, **named)

    monkeypatch.setattr(state_folder, "write_file", refusing)


@pytest.mark.usefixtures("either_kind_of_folder")
def test_folders_of_one_name_share_nothing_and_keep_their_counts_when_they_move(export, monkeypatch):
    for times, wing in enumerate(["east", "west", "north"], 1):
        visit(f"{wing}/hall", times)
    assert [export(f"{wing}/hall") for wing in ("east", "west", "north")] == [(1, ""), (2, ""), (3, "")]
    Path("east/hall").rename("east/foyer")
    Path("west").rename("south")
    visit("south/hall", 10)
    assert [export(folder)[0] for folder in ("east/foyer", "south/hall", "north/hall")] == [1, 12, 3]
    monkeypatch.chdir("north/hall")
    assert export(".") == (3, "")


@pytest.mark.usefixtures("either_kind_of_folder")
def test_a_copy_starts_from_none_and_takes_nothing_from_the_original(export):
    visit("hall", 5)
    shutil.copytree("hall", "annexe/hall")
    visit("annexe/hall", 1)
    Path("hall").rename("first")
    Path("annexe/hall").rename("second")
    assert [export(folder)[0] for folder in ("second", "first")] == [1, 5]


def test_a_move_to_another_disk_keeps_the_counts(export):
    visit("hall", 5)
    shutil.copytree("hall", "stick/gallery")
    shutil.rmtree("hall")
    assert export("stick/gallery") == (5, "")


def test_a_new_exhibit_in_the_place_of_a_moved_one_starts_from_none(export):
    visit("hall", 5)
    Path("hall").rename("old")
    visit("hall", 1)
    assert [export(folder)[0] for folder in ("hall", "old", "hall")] == [1, 5, 1]


def test_two_files_in_one_folder_are_two_exhibits(tmp_path):
    folders = [claim_state_folder(written(tmp_path / "hall", "", name)) for name in ("a.toml", "b.toml")]
    (tmp_path / "hall").rename(tmp_path / "foyer")
    assert [claim_state_folder(tmp_path / "foyer" / name) for name in ("a.toml", "b.toml")] == folders
    assert folders[0] != folders[1]


def test_a_deleted_id_loses_no_counts(export):
    visit("hall", 5)
    Path("hall", ID_FILE).unlink()
    assert export("hall") == (5, "")


@pytest.mark.usefixtures("either_kind_of_folder")
def test_counts_of_1_0_0_go_to_one_exhibit_once_and_the_other_is_told(export):
    written_by_1_0_0("hall-exhibit", 100)
    visit("east/hall", 1)
    visit("west/hall", 2)
    Path("east/hall").rename("east/foyer")
    assert [export("east/foyer") for _ in range(2)] == [(101, "")] * 2
    visits, notes = export("west/hall")
    assert visits == 2
    assert "hall-exhibit holds earlier counts" in notes


def test_an_empty_table_is_explained_and_the_counts_of_a_folder_renamed_under_1_0_0_are_pointed_out(export):
    earlier = written_by_1_0_0("hall-exhibit", 100).parent
    written("foyer", "")
    visits, notes = export("foyer")
    assert visits == 0
    assert "the table is empty, because" in notes
    assert f"{earlier} holds counts that no exhibit has claimed" in notes
    written("foyer", f"state_folder = {json.dumps(earlier.as_posix())}")
    assert export("foyer") == (100, "")


def test_state_that_cannot_be_written_stops_nothing(user_state, tmp_path):
    user_state.touch()
    path = written(tmp_path, "")
    assert claim_state_folder(path) == claim_state_folder(path)
