"""Copies of a picture never stand on both sides of a scenario's split."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from markone.errors import InputError
from markone.lab.conditions import InputCache
from markone.lab.kinds.standard.decks import make_decks
from markone.lab.kinds.standard.stimuli import Cards, FreshCards
from tests.cards.pictures import write_scribbles

SCENARIO = 'title = "Scribbles"\nmachines = 2\n[cards]\nfolder = "cards"\nframing = "fit"\n'


def decks(base, test=None, seed=1, **cards):
    tables = Cards(**(cards or {"folder": "cards", "framing": "fit"})), None if test is None else FreshCards(**test)
    return make_decks(*tables, 20, seed, InputCache(base))


def most_alike(taught, tested):
    """The highest correlation between a taught card and a test card."""
    one, other = (deck.light.reshape(len(deck), -1) for deck in (taught, tested))
    return np.corrcoef(one, other)[: len(one), len(one) :].max()


@pytest.mark.parametrize("alteration", ["exact", "turned"])
def test_held_out_cards_take_their_copies_with_them(tmp_path, alteration):
    write_scribbles(tmp_path / "cards", range(12))
    write_scribbles(tmp_path / "cards", range(12), alteration, " copy")
    for seed in range(3):
        taught, tested = decks(tmp_path, {"held_out": 0.34}, seed)
        assert (len(taught), len(tested)) == (16, 8)
        assert most_alike(taught, tested) < 0.9


def test_a_separate_test_folder_loses_its_copies(tmp_path):
    write_scribbles(tmp_path / "cards", range(8))
    write_scribbles(tmp_path / "more", range(4), "smaller")
    with pytest.raises(InputError, match="every image in more is blank, or a copy of one in cards"):
        decks(tmp_path, {"folder": "more"})
    write_scribbles(tmp_path / "more", range(8, 11))
    taught, tested = decks(tmp_path, {"folder": "more"})
    assert (len(taught), len(tested)) == (8, 3)
    assert most_alike(taught, tested) < 0.9


@pytest.mark.parametrize("test", [None, {}, {"noise": 0.1}])
def test_a_folders_own_test_cards_are_the_test(tmp_path, test):
    write_scribbles(tmp_path / "cards/train", range(8))
    write_scribbles(tmp_path / "cards/test", range(6, 11))
    taught, tested = decks(tmp_path, test)
    assert (taught.labels, len(taught), len(tested)) == (("a", "b"), 8, 3)


def test_drawings_in_one_pose_are_copies_unless_they_are_noisy(tmp_path):
    with pytest.raises(InputError, match="'E' has one, not counting copies"):
        decks(tmp_path, {"held_out": 0.5}, figures="EX", copies=4)
    assert len(decks(tmp_path, {"held_out": 0.5}, figures="EX", copies=4, noise=0.1)[1]) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folders", "table", "words"),
    [
        (["cards", "cards/."], "[test]\nheld_out = 0.3\n", "held out of the lessons"),
        (["cards", "more"], '[test]\nfolder = "more"\n', "A test of 4 cards: the images in more"),
        (["cards/train", "cards/test"], "", "A test of 4 cards that the folder keeps for testing"),
    ],
)
def test_a_record_makes_the_same_split_without_the_files(cli, folders, table, words):
    write_scribbles(Path(folders[0]), range(12))
    write_scribbles(Path(folders[1]), range(4, 16), "turned", " copy")
    Path("s.toml").write_text(SCENARIO + table)
    assert cli("run", "s.toml", "--out", "out").code == 0
    assert words in " ".join(Path("out/report.html").read_text(encoding="utf-8").split())
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    assert cli("replay", "out/record.markone").code == 0
