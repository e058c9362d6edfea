"""Bars, the torus, outlines, fixed positions and fonts, against cells worked out by hand."""

import shutil

import numpy as np
import pytest

from markone.errors import InputError
from markone.files.shipped import ASSETS
from markone.lab.record import read_record, write_record
from markone.lab.runs import perform
from markone.lab.setups import load_setup
from tests.lab.helpers import write

BARS = 'figures = ["horizontal-bar", "vertical-bar"]\n'
FONT = 'typefaces = "my font.ttf"\n'


def setup_of(folder, cards, **settings):
    shutil.copy(ASSETS / "fonts" / "PTS75F.ttf", folder / "my font.ttf")
    text = f'title = "T"\nmachines = 2\n[procedure]\npasses = 1\n[cards]\n{cards}'
    return load_setup(write(folder, text), settings=settings)


def deck_of(folder, cards, **settings):
    setup = setup_of(folder, cards, **settings)
    return setup.scenario.trials(setup.conditions())["main", None].deck


def block(rows, columns, side=20):
    light = np.zeros((side, side), np.uint8)
    light[np.ix_(np.array(rows) % side, np.array(columns) % side)] = 255
    return light


@pytest.mark.parametrize("thick", [1, 3, 4])
def test_a_torus_has_twenty_bars_each_way(tmp_path, thick):
    deck = deck_of(tmp_path, BARS + f'bar_cells = [{thick}, 20]\nwrap = true\npositions = "all"')
    lying = [block(range(top, top + thick), range(20)) for top in range(20)]
    assert len(deck) == 40
    assert {card.tobytes() for card in deck.light[deck.answers == 0]} == {card.tobytes() for card in lying}
    assert {card.tobytes() for card in deck.light[deck.answers == 1]} == {card.T.tobytes() for card in lying}


def test_all_positions_keep_the_figure_on_a_flat_retina(tmp_path):
    deck = deck_of(tmp_path, BARS + 'bar_cells = [15, 4]\npositions = "all"')
    assert len({card.tobytes() for card in deck.light}) == len(deck) == 2 * 17 * 6
    assert set(deck.light.sum(axis=(1, 2))) == {60 * 255}


def test_lengths_are_scaled_to_the_retina(tmp_path):
    deck = deck_of(tmp_path, BARS + "bar_cells = [4, 20]\npositions = [[0, 9]]\nwrap = true", **{"retina.side": 40})
    assert np.array_equal(deck.light[0], block(range(34, 42), range(40), 40))


def test_a_figure_in_any_pose_keeps_its_area_on_a_torus(tmp_path):
    cards = 'figures = ["square", "disc"]\nsize_cells = 10\nshift_cells = 20\nturn_degrees = 90\ncopies = 20\n'
    deck = deck_of(tmp_path, cards + "wrap = true")
    assert deck.light.sum(axis=(1, 2)) / 255 == pytest.approx([100, np.pi * 25] * 20, rel=0.02)


def test_an_outline_in_fixed_positions(tmp_path):
    cards = 'figures = ["square", "disc"]\nsize_cells = 8\noutline_cells = 1\npositions = [[0, 0], [9, -2]]\n'
    deck = deck_of(tmp_path, cards + "wrap = true")
    frame = block(range(6, 14), range(6, 14)) - block(range(7, 13), range(7, 13))
    assert np.array_equal(deck.light[deck.answers == 0], [frame, np.roll(frame, (-2, 9), (0, 1))])
    assert deck.light[-1].sum() / 255 == pytest.approx(np.pi * (4**2 - 3**2), rel=0.05)


def test_a_font_draws_its_own_characters_at_one_size(tmp_path):
    deck = deck_of(tmp_path, FONT + 'figures = "Hx7 ж, e\u0301 square"')
    assert deck.labels == ("H", "x", "7", "ж", "é", "square")
    heights = (deck.light >= 100).any(axis=2).sum(axis=1)
    assert heights[0] in (15, 16)
    assert 10 <= heights[1] <= 12
    assert deck.light[0, 3, 10] == 0
    assert deck.light[0, 10, 10] > 200


def test_a_record_replays_without_the_font(tmp_path):
    setup = setup_of(tmp_path, FONT + 'figures = "ab"\noutline_cells = 1\n[test]\nshift_cells = 1\nfigures = "a"')
    write_record(tmp_path / "r.markone", setup, perform(setup))
    (tmp_path / "my font.ttf").unlink()
    record = read_record(tmp_path / "r.markone")
    assert record.differences(perform(record.setup)) == []


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        (FONT + 'figures = "A漢"', r"my font.ttf has no character '漢' \(U\+6F22\)"),
        (FONT + 'figures = ["A", " "]', "is blank in the font"),
        (FONT + 'figures = "aba"', "'a' stands twice"),
        ('typefaces = ["block", "my font.ttf"]\nfigures = "A7"', "there is no '7'"),
        ('typefaces = "absent.otf"\nfigures = "AB"', "cannot read the font .*absent.otf"),
        ('typefaces = "text.ttf"\nfigures = "AB"', "text.ttf is not a TrueType or OpenType font"),
        ('figures = "AB"\nbar_cells = [4, 20]', "needs horizontal-bar or vertical-bar"),
        (BARS + "bar_cells = [4, 20]\nsize_cells = 9", "size_cells would change nothing"),
        (BARS + "positions = [1, 2]", 'positions: give "all", or offsets'),
        (BARS + 'positions = "all"\ncopies = 10000', "cards are too many"),
        ("dots = 5\nwrap = true", "wrap does not go with cards.dots"),
    ],
)
def test_what_cannot_be_drawn_is_refused(tmp_path, cards, message):
    (tmp_path / "text.ttf").write_text("no font")
    with pytest.raises(InputError, match=message):
        deck_of(tmp_path, cards)
