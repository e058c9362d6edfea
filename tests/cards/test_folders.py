import itertools
import os
import pickle
import shutil
import sys
from concurrent.futures import wait
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageOps

import markone
from markone import processes
from markone.cards import folders, listing
from markone.cards.camera import expose
from markone.cards.figures import Pose, figure_picture, letter_deck
from markone.cards.folders import read_folder
from markone.cards.images import load_card
from markone.cards.listing import find_images
from markone.errors import InputError
from markone.session.sources import open_session
from markone.spec.options import Options
from tests.cards.pictures import clear_letter, corner, save, scribble, write_scribbles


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


def test_folders_and_decks_pickle_with_their_pictures(letters):
    folder = pickle.loads(pickle.dumps(read_folder(letters)))
    assert repr(folder) == "<Folder of 4 cards, labels E, X>"
    deck = pickle.loads(pickle.dumps(folder.deck("fixed").take([3, 0])))
    assert repr(deck) == "<Deck of 2 cards, 20 x 20, labels E, X>"
    assert np.array_equal(deck.picture(0), np.asarray(Image.open(letters / "X" / "9.png")))
    assert pickle.loads(pickle.dumps(letter_deck("EX"))).picture(1).shape == (400, 400)
    with pytest.raises(InputError, match="did you mean 'fixed'"):
        folder.deck("fixd")


@pytest.mark.parametrize(
    "places",
    [
        {"train": "train/{}", "test": "test/{}"},
        {"train": "Training/{}", "test": "TEST/{}", "validation": "val/{}"},
        {"train": "training_set/{}", "validation": "Validation data/{}"},
        {"train": "{}/train", "test": "{}/test"},
        {"train": "{}", "test": "test/{}"},
        {"train": "train/{}"},
    ],
)
def test_training_and_test_cards_are_told_apart(tmp_path, places):
    seeds, files = itertools.count(), {}
    for subset, place in places.items():
        files[subset] = [
            save(scribble(next(seeds)), tmp_path / place.format(label) / f"{number}.png")
            for label in "ab"
            for number in range(2)
        ]
    folder = read_folder(tmp_path)
    assert (folder.labels, folder.notes, list(folder.files)) == (("a", "b"), (), files["train"])
    assert {"train", *folder.held_out} == set(places)
    for subset, paths in files.items():
        deck = folder.deck("fit", subset)
        assert deck.answers.tolist() == [0, 0, 1, 1]
        assert np.array_equal(deck.light, [expose(load_card(path)) for path in paths])


def test_a_train_can_be_a_label(tmp_path):
    for seed, label in enumerate(["bus", "test tube", "train"]):
        save(scribble(seed), tmp_path / label / "1.png")
    assert read_folder(tmp_path).labels == ("bus", "test tube", "train")


def test_test_cards_need_labels_that_are_taught(tmp_path):
    write_scribbles(tmp_path / "train", range(4))
    loose = save(scribble(8), tmp_path / "test" / "1.png")
    folder = read_folder(tmp_path)
    assert (folder.held_out, folder.notes) == ((), (f"left out {loose}: not in a label folder",))
    save(scribble(9), tmp_path / "test" / "c" / "1.png")
    with pytest.raises(InputError, match="the label 'c', which the training cards lack"):
        read_folder(tmp_path)


@pytest.mark.parametrize("name", ["letters.zip", "letters.tar.gz", "LETTERS.7Z"])
def test_an_archive_must_be_unpacked(tmp_path, name):
    (tmp_path / name).write_bytes(b"packed")
    for read in (read_folder, lambda path: find_images([path])):
        with pytest.raises(InputError, match="unpack it"):
            read(tmp_path / name)
    with pytest.raises(InputError, match="unpack it"):
        read_folder(tmp_path)


def write_polarities(folder, polarities):
    """Under each label, four clear cards and a bold L that could be read either way."""
    for label, polarity in polarities.items():
        for turn in range(4):
            save(clear_letter(label, polarity, 9 * turn), folder / label / f"{turn}.png")
        save(corner(polarity).transpose(Image.Transpose.TRANSPOSE if label == "X" else 0), folder / label / "L.png")
    return folder


def share_lit(folder, label):
    return np.mean(folder.deck("fixed").light[folder.files.index(folder.files[0].parents[1] / label / "L.png")] >= 128)


@pytest.mark.parametrize(
    ("polarities", "figure"),
    [
        ({"E": "dark", "X": "dark"}, "usually-dark"),
        ({"E": "light", "X": "light"}, "usually-light"),
        ({"E": "dark", "X": "light"}, "auto"),
    ],
)
def test_the_folder_settles_an_ambiguous_card(tmp_path, polarities, figure):
    folder = read_folder(write_polarities(tmp_path, polarities))
    assert load_card(tmp_path / "E" / "L.png").ambiguous
    assert (folder.figure, folder.doubts) == (figure, {})
    assert [share_lit(folder, label) for label in "EX"] == pytest.approx([5 / 9] * 2, abs=0.05)


def test_in_a_mixed_folder_clear_cards_keep_their_own_polarity_and_the_others_are_named(tmp_path):
    for label in "EX":
        for turn, polarity in enumerate(["dark", "light"] * 2):
            save(clear_letter(label, polarity, 9 * turn), tmp_path / label / f"{turn}.png")
    bold = save(corner("dark"), tmp_path / "X" / "L.png")
    folder = read_folder(tmp_path)
    assert (folder.figure, list(folder.doubts)) == ("auto", [bold])
    assert str(bold) in folder.notes[0]
    assert not folder.deck("fixed").light[:8, 0].any()


def test_a_given_polarity_overrules_the_folder(tmp_path):
    folder = read_folder(write_polarities(tmp_path, {"E": "dark", "X": "dark"}), figure="light")
    assert folder.figure == "light"
    assert share_lit(folder, "E") == pytest.approx(4 / 9, abs=0.05)


@pytest.mark.parametrize("polarity", ["dark", "light"])
def test_look_train_and_classify_read_an_ambiguous_card_alike(cli, polarity):
    folder = write_polarities(Path("cards"), {"E": polarity, "X": polarity})
    bold = folder / "E" / "L.png"
    alone, overruled = (cli("look", bold, "--json", *options) for options in ([], ["--figure", polarity]))
    assert "--figure" in alone.json[0]["doubts"][0]
    assert str(bold) in alone.err
    assert overruled.json[0] in cli("look", folder, "--json").json

    assert cli("train", folder, "--save", "m.markone", "--json").json["figure"] == f"usually-{polarity}"
    assert cli("classify", "m.markone", bold, "--json").json == [{"file": str(bold), "label": "E"}]
    machine = markone.Machine.load("m.markone")
    machine.show(load_card(bold))
    assert np.array_equal(machine.light, expose(load_card(bold, polarity), machine.framing))


def test_a_session_takes_the_training_cards_and_their_polarity(tmp_path):
    write_polarities(tmp_path / "cards/train", {"E": "light", "X": "light"})
    save(scribble(1), tmp_path / "cards/test/E/1.png")
    session = open_session(tmp_path / "cards", Options())
    assert (session.machine.labels, session.machine.figure) == (["E", "X"], "usually-light")
    assert len(session.operator.deck) == 10
    with pytest.raises(InputError, match="unpack it"):
        open_session(shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "cards"), Options())


@pytest.mark.slow
def test_tightly_cropped_letters_do_not_invert(shared):
    """They are all light on dark."""
    folder = read_folder(shared / "data/font_letters")
    inverted = [image.path for image in folder.images if image.polarity == "dark"]
    print("inverted font letters", len(inverted), "of", len(folder.images))
    assert len(inverted) <= 0.01 * len(folder.images)


@pytest.mark.parametrize(("others", "polarity"), [(10, "dark"), (60, "light")])
def test_only_a_large_majority_of_tight_crops_overrules_one(tmp_path, others, polarity):
    for seed in range(others + 1):
        image = scribble(seed, 60, pen=2)
        image = image.crop((0, 0, 60, ImageOps.invert(image).getbbox()[3] - 1))
        save(ImageOps.invert(image) if seed else image, tmp_path / "ab"[seed % 2] / f"{seed}.png")
    folder = read_folder(tmp_path)
    odd = folder.images[0]
    assert not load_card(odd.path).ambiguous
    assert (folder.figure, odd.polarity) == ("usually-light", polarity)
    assert any("folder's polarity" in doubt for doubt in odd.doubts) == (polarity == "light")


def test_workers_give_the_same_images_and_leave_the_largest_to_the_main_process(letters, monkeypatch):
    alone, read_here, counts = read_folder(letters), [], []
    Image.open(letters / "X" / "0.png").resize((200, 200)).save(letters / "X" / "large.png")
    pool, read_picture = processes.process_pool, folders.read_picture
    futures = []

    @contextmanager
    def watched_pool(workers):
        with pool(workers) as executor:
            yield SimpleNamespace(submit=lambda *job: futures.append(executor.submit(*job)) or futures[-1])

    def read_last(path, **options):
        wait(futures)
        read_here.append(path.name)
        return read_picture(path, **options)

    monkeypatch.setattr(processes, "cores", lambda: 2)
    monkeypatch.setattr(processes, "process_pool", watched_pool)
    monkeypatch.setattr(folders, "read_picture", read_last)
    monkeypatch.setattr(folders, "_LEAST_IMAGE_SECONDS", 1)
    monkeypatch.setattr(folders, "_MOST_WORKER_PIXELS", 100**2)
    together = read_folder(letters, progress=lambda *count: counts.append(count))
    assert read_here == ["0.png", "large.png"]
    assert counts == [(done, 5) for done in range(1, 6)]
    assert together.files[:4] == alone.files
    assert np.array_equal(together.deck().light[:4], alone.deck().light)
