import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from markone.cards.figures import FIGURES, LETTERS, TYPEFACES, Pose, figure_light, figure_picture, letter_deck
from markone.errors import InputError


def cells(*arguments, **options):
    return figure_light(*arguments, **options) >= 128


def test_the_block_c_is_the_one_in_the_photograph():
    c = cells("C")
    assert np.argwhere(c).min(axis=0).tolist() == [2, 3]
    assert np.argwhere(c).max(axis=0).tolist() == [16, 16]
    assert (c[9].sum(), c[:, 10].sum()) == (4, 6)
    assert not c[[2, 2, 16, 16], [3, 16, 3, 16]].any()


@pytest.mark.parametrize("typeface", TYPEFACES)
def test_figures_are_whole_and_distinct_on_the_retina(typeface):
    figures = {name: cells(name, typeface) for name in FIGURES}
    assert [name for name, lit in figures.items() if ndimage.label(lit, np.ones((3, 3)))[1] != 1] == []
    assert [pair for pair in combinations(FIGURES, 2) if (figures[pair[0]] ^ figures[pair[1]]).sum() < 10] == []


def test_the_typefaces_differ_in_every_letter():
    assert min((cells(letter) ^ cells(letter, "roman")).sum() for letter in LETTERS) >= 15


def test_a_pose_shifts_right_and_down_turns_clockwise_and_scales():
    assert np.array_equal(cells("F", pose=Pose(2, -1)), np.roll(cells("F"), (-1, 2), axis=(0, 1)))
    assert np.array_equal(cells("F", pose=Pose(turn_degrees=90)), np.rot90(cells("F"), -1))
    assert cells("square", pose=Pose(size_cells=6)).sum() == 36
    assert cells("square", pose=Pose(size_cells=6), side=40)[17:23, 17:23].all()
    assert figure_light("square", pose=Pose(0.4))[10, 17] == 102


def test_the_picture_is_the_card_that_the_retina_sees():
    pose = Pose(1.3, -2, 20, 11)
    shrunk = Image.fromarray(figure_picture("R", "roman", pose)).reduce(20)
    assert np.abs(np.asarray(shrunk, int) - figure_light("R", "roman", pose)).mean() < 3


def test_a_deck_starts_upright_and_follows_its_seed():
    deck = letter_deck("EX", copies=3, seed=1)
    assert (deck.labels, deck.answers.tolist()) == (("E", "X"), [0, 1] * 4)
    assert np.array_equal(deck.light[:2], [figure_light("E"), figure_light("X")])
    assert len(np.unique(deck.light, axis=0)) == 8
    assert np.array_equal(deck.light, letter_deck("EX", copies=3, seed=1).light)
    assert not np.array_equal(deck.light, letter_deck("EX", copies=3, seed=2).light)
    assert np.abs(np.asarray(Image.fromarray(deck.picture(5)).reduce(20), int) - deck.light[5]).mean() < 3


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: figure_light("disk"), "did you mean 'disc'"),
        (lambda: figure_light("E", "Roman"), "did you mean 'roman'"),
        (lambda: figure_light("E", pose=Pose(size_cells=0)), "size_cells must be above 0"),
        (lambda: letter_deck("EX", copies=10**6), "1 to 100,000 cards"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises(InputError, match=message):
        draw()


def test_drawn_cards_do_not_wait_for_scipy():
    script = (
        "import sys; from markone.cards import figures, folders, strokes; figures.letter_deck('EX')\n"
        "print({'scipy', 'pillow_heif'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
