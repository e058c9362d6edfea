import os
import sys

import numpy as np
import pytest
from PIL import Image

from markone.cards import listing
from markone.cards.camera import expose
from markone.cards.figures import Pose, figure_picture
from markone.cards.folders import read_folder
from markone.cards.images import load_card
from markone.cards.listing import find_images
from markone.errors import InputError


def put(path, letter=None, turn=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = figure_picture(letter, pose=Pose(turn_degrees=turn), pixels=40) if letter else np.zeros((9, 9), np.uint8)
    Image.fromarray(picture).save(path, "PNG")
    return path


@pytest.fixture
def letters(tmp_path):
    for letter in "XE":
        for turn in (9, 0):
            put(tmp_path / letter / f"{turn}.png", letter, turn)
    return tmp_path


def test_a_folder_becomes_a_deck_under_each_framing(letters):
    calls = []
    folder = read_folder(letters, side=12, progress=lambda *call: calls.append(call))
    assert (folder.labels, folder.notes) == (("E", "X"), ())
    assert folder.files == tuple(letters / name for name in ("E/0.png", "E/9.png", "X/0.png", "X/9.png"))
    assert calls == [(1, 4), (2, 4), (3, 4), (4, 4)]
    for framing in ("fit", "fixed"):
        deck = folder.deck(framing)
        assert deck.answers.tolist() == [0, 0, 1, 1]
        assert np.array_equal(deck.light, [expose(load_card(file), framing, 12) for file in folder.files])
        assert np.array_equal(deck.take(np.array([3])).picture(0), load_card(folder.files[3]).picture)


def test_clutter_changes_nothing(letters):
    clean = read_folder(letters)
    for name in (".DS_Store", "E/._0.png", "E/Thumbs.db", "__MACOSX/E/._0.png", "X/notes.txt", "read me.txt", ".git/a"):
        (letters / name).parent.mkdir(parents=True, exist_ok=True)
        (letters / name).write_text("clutter")
    cluttered = read_folder(letters)
    assert (cluttered.labels, cluttered.files, cluttered.notes) == (clean.labels, clean.files, ())
    assert find_images([letters]) == list(clean.files)


def test_an_image_with_no_ending_or_an_odd_one_is_read(letters):
    odd = [put(letters / "E" / name, "E", turn) for name, turn in [("scan 4", 4), ("scan.2020.01", 5)]]
    assert set(odd) < set(read_folder(letters).files) == set(find_images([letters]))


def test_any_name_and_depth_in_one_order(tmp_path):
    names = ["B/z.PNG", "a b/Deep/er/1.JPG", "a b/c.png", "cafe\u0301/1.png", "буква/ё.png", "字/一.Tiff"]
    for turn, name in reversed(list(enumerate(names))):
        put(tmp_path / name, "E", turn)
    folder = read_folder(tmp_path)
    assert folder.labels == ("B", "a b", "caf\u00e9", "буква", "字")
    assert folder.files == tuple(tmp_path / name for name in names)


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that are not UTF-8")
def test_links_that_loop_and_names_in_another_encoding(letters):
    (letters / "E" / "up").symlink_to(letters)
    put(letters / os.fsdecode(b"caf\xe9") / "1.png", "C")
    folder = read_folder(letters)
    assert folder.labels == ("E", "X", "caf\\xe9")
    assert len(folder.files) == 5


def test_an_unreadable_image_stops_the_run(letters):
    (letters / "X" / "torn.png").write_text("torn")
    with pytest.raises(InputError, match=r"torn\.png"):
        read_folder(letters)


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        ({}, "holds no images; make one subfolder"),
        ({"1.png": "E"}, "images but no label folders"),
        ({"E/1.png": "E"}, "only one label, 'E'"),
        ({"E/1.png": "E", "X/notes.txt": None}, "label folder .*X holds no images; add some"),
        ({"E/1.png": "E", "X/1.pdf": None}, r"1\.pdf: this kind of file is not read"),
        ({"E/1.png": "E", "X/1.png": None}, "every image of the label 'X' is blank"),
    ],
)
def test_a_folder_that_cannot_be_learned_is_explained(tmp_path, cards, message):
    for name, letter in cards.items():
        if put(tmp_path / name, letter).suffix == ".txt":
            (tmp_path / name).write_text("words")
    with pytest.raises(InputError, match=message):
        read_folder(tmp_path)


@pytest.mark.parametrize(
    ("name", "letter", "words", "cards"),
    [
        ("X/twin.png", "E", "same picture is under two labels", 5),
        ("X/nothing.png", None, "blank", 4),
        ("loose.png", "E", "not in a label folder", 4),
        ("X/drawing.svg", None, "not read", 4),
    ],
)
def test_oddities_are_noted(letters, name, letter, words, cards):
    path = put(letters / name, letter)
    folder = read_folder(letters)
    (note,) = folder.notes
    assert str(path) in note
    assert words in note
    assert len(folder.files) == len(folder.deck("fit").light) == cards


def test_files_are_found_in_the_order_given(letters):
    odd = put(letters / "scan.dat", "E")
    assert find_images([odd, str(letters / "X")]) == [odd, letters / "X/0.png", letters / "X/9.png"]
    (letters / "empty").mkdir()
    for name, message in (("empty", "empty holds no images"), ("absent", "absent does not exist")):
        with pytest.raises(InputError, match=message):
            find_images([letters / name])
    with pytest.raises(InputError, match=r"cannot read the folder .*absent"):
        read_folder(letters / "absent")


def test_too_many_cards_are_refused_before_any_is_read(letters, monkeypatch):
    (letters / "E" / "0.png").write_text("torn")
    monkeypatch.setattr(listing, "MAX_CARDS", 3)
    with pytest.raises(InputError, match="limit of 3 images"):
        read_folder(letters)
    with pytest.raises(InputError, match="limit of 3 images"):
        find_images([letters / "E", letters / "X"])
