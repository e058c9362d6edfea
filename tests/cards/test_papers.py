"""Ground that people's paper really has, on random cards of each kind. A share may be misread, but seldom silently."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from markone.cards.card import Card
from markone.cards.segmentation import find_page_ink
from tests.cards import papers
from tests.cards.helpers import card_of, disc, drawn, grid, overlap, photo, retina

SEEDS = range(5000, 5040)


@pytest.mark.slow
@pytest.mark.parametrize("kind", papers.KINDS, ids=lambda kind: kind.__name__)
def test_most_cards_of_each_kind_are_right_and_the_rest_are_doubted(kind):
    cards = [(card_of(picture), figure) for picture, figure in map(kind, SEEDS)]
    wrong = [card for card, figure in cards if not papers.is_right(card, figure)]
    assert len(wrong) <= len(SEEDS) / 4
    assert sum(not card.notes for card in wrong) <= len(SEEDS) / 10


def test_clean_cards_are_rarely_doubted():
    assert sum(bool(card_of(papers.clean(seed)[0]).notes) for seed in SEEDS[:20]) <= 1


def sketch(*steps, size=(400, 300), paper=240):
    """A grey picture. Each step is a method of ImageDraw and its arguments."""
    image = Image.new("L", size, paper)
    for method, *arguments in steps:
        getattr(ImageDraw.Draw(image), method)(*arguments)
    return np.asarray(image)


E = [("line", [230, 90, 160, 90, 160, 200, 230, 200], 30, 5), ("line", [160, 145, 220, 145], 30, 5)]
GROUNDS = {
    "rule": [("line", [0, 230, 400, 230], 120, 2)],
    "skewed rules as dark as the pen": [("line", [0, y, 400, y + 14], 30, 2) for y in range(-5, 300, 58)],
    "streak through the letter": [("line", [195, 0, 195, 300], 0, 2)],
    "grid": [("line", xy, 0, 1) for at in range(10, 400, 30) for xy in ([at, 0, at, 300], [0, at, 400, at])],
    "box": [("rectangle", [110, 50, 290, 240], None, 30, 3)],
    "box that the letter crosses": [("rectangle", [100, 30, 300, 185], None, 30, 2)],
    "two boxes": [("rectangle", [at, at, 400 - at, 300 - at], None, 30, 2) for at in (12, 55)],
    "box under a title": [
        ("rectangle", [110, 50, 290, 240], None, 30, 3),
        ("ellipse", [150, 15, 250, 40], None, 30, 3),
    ],
    "underline": [("line", [60, 215, 340, 215], 30, 2)],
    "punched holes": [("ellipse", [14, y, 34, y + 20], 0) for y in (60, 220)],
    "pen": [("line", [340, 60, 310, 300], 20, 12)],
    "frame": [("rectangle", [0, 0, 399, 299], None, 30, 25)],
}


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("negative", [False, True])
def test_the_letter_alone_is_lit(ground, negative):
    picture = sketch(*GROUNDS[ground], *E)
    assert overlap(retina(~picture if negative else picture), retina(sketch(*E))) > 0.85


def test_faint_pencil_is_seen_beside_black_holes():
    pencil = [(method, points, 190, width) for method, points, _, width in E]
    assert overlap(retina(sketch(*GROUNDS["punched holes"], *pencil)), retina(sketch(*E))) > 0.85


@pytest.mark.parametrize("ground", ["skewed rules as dark as the pen", "grid", "punched holes"])
def test_paper_with_nothing_on_it_is_blank(ground):
    assert card_of(sketch(*GROUNDS[ground])).blank


def test_an_empty_sheet_on_a_table_is_blank_unless_the_figure_is_said_to_be_light():
    card = card_of(sketch(("rectangle", [60, 45, 340, 255], 235), paper=60))
    assert (card.blank, card.polarity, card.ambiguous) == (True, None, True)
    assert card.with_polarity("usually-dark").blank
    assert (card.with_polarity("light").figure >= 128).sum() == 281 * 211


FIGURES = {
    "bar": [("line", [0, 150, 400, 150], 0, 8)],
    "cross": [("line", [0, 150, 400, 150], 0, 8), ("line", [200, 0, 200, 300], 0, 8)],
    "rectangle": GROUNDS["box"],
    "window": [*GROUNDS["box"], ("line", [200, 50, 200, 240], 30, 3), ("line", [110, 145, 290, 145], 30, 3)],
    "ring round a dot": [("ellipse", [100, 50, 300, 250], None, 0, 4), ("ellipse", [180, 130, 220, 170], 0)],
    "tally": [("line", [x, 20, x, 280], 0, 6) for x in (80, 160, 240, 320)],
    "P": [("line", [150, 20, 150, 280], 0, 3), ("arc", [90, 20, 210, 120], -90, 90, 0, 3)],
    "cropped H": [("line", xy, 0, 24) for xy in ([11, 0, 11, 300], [388, 0, 388, 300], [0, 150, 400, 150])],
    "cropped T": [("line", xy, 0, 24) for xy in ([0, 11, 400, 11], [200, 0, 200, 300])],
    "cropped L": [("line", xy, 0, 24) for xy in ([11, 0, 11, 300], [0, 288, 400, 288])],
    "cropped E": [("line", [11, 0, 11, 300], 0, 24), *(("line", [0, y, 400, y], 0, 24) for y in (11, 150, 288))],
    "cropped Z": [
        ("line", [0, 11, 400, 11], 0, 24),
        ("line", [390, 11, 10, 288], 0, 24),
        ("line", [0, 288, 400, 288], 0, 24),
    ],
    "umlaut at the top": [
        ("ellipse", [130, 50, 270, 270], None, 0, 10),
        *(("ellipse", [x, 14, x + 18, 32], 0) for x in (165, 217)),
    ],
}


@pytest.mark.parametrize("figure", FIGURES)
def test_lines_that_are_the_figure_stay(figure):
    picture = sketch(*FIGURES[figure])
    assert ((card_of(picture).figure >= 128) == (picture < 128)).all()


@pytest.mark.parametrize(("height", "middle", "margin"), [(28, 1, 0), (28, 0.85, 0), (132, 1, 1), (300, 0.85, 0)])
def test_a_bold_e_cropped_to_its_edges_is_lit(height, middle, margin):
    x, y = grid(height)
    letter = (x < 0.3) | (abs(y - 0.5) > 0.29) | ((abs(y - 0.5) < 0.1) & (x < middle))
    letter = np.pad(letter, ((0, 0), (0, margin)))
    assert ((card_of(photo(letter, 255, 0)).figure >= 128) == letter).all()


@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize(
    "mark", [("ellipse", [14, 9, 32, 27], None, 0, 2), ("line", [14, 9, 32, 27, 23, 18, 32, 9, 14, 27], 0, 2)]
)
def test_a_cell_of_a_drawn_grid_gives_its_mark(mark, negative):
    frame = [("rectangle", [0, 0, 45, 37], 0), ("rectangle", [5, 1, 43, 32], 255)]
    picture = sketch(*frame, mark, size=(46, 38))
    assert ((card_of(~picture if negative else picture).figure >= 128) == (sketch(mark, size=(46, 38)) < 128)).all()


def test_a_hand_before_a_wall_is_its_silhouette():
    x, y = grid()
    hand = np.maximum(disc(0.2, y=0.55), (abs(x - 0.5) < 0.1) & (y > 0.5))
    hand = np.maximum(hand, drawn([(0.4, 0.5), (0.3, 0.12)], [(0.55, 0.5), (0.6, 0.1)], pen=18))
    lamp = 1 - ((x - 0.5) ** 2 + (y - 0.5) ** 2)
    picture = np.dstack([photo(hand, 190, skin, lamp, grain=2) for skin in (225, 175, 140)])
    assert overlap(card_of(picture).figure >= 128, hand > 0.5) > 0.95


DOUBTFUL = {
    "several figures": sketch(*E, ("ellipse", [290, 100, 380, 200], None, 30, 5), ("line", [30, 90, 60, 200], 30, 5)),
    "run off": sketch(*E, *(("line", [0, y, 400, y + 200], 60, 2) for y in range(-200, 300, 40))),
    "hide a stroke": sketch(*E, ("line", [0, 200, 400, 200], 30, 5)),
    "hard shadow": photo(disc(0.3), 170, 40, np.where(grid()[0] > 0.5, 0.4, 1)),
    "no plain ground": np.asarray(
        Image.fromarray(np.random.RandomState(0).randint(0, 256, (9, 9), np.uint8)).resize((200, 200))
    ),
    "either the dark or the light": photo(grid(20)[0] < 0.5, 255, 0),
}


@pytest.mark.parametrize("reason", DOUBTFUL)
def test_a_doubtful_card_gives_its_reason(reason):
    card = card_of(DOUBTFUL[reason])
    assert any(reason in doubt for doubt in card.doubts)
    assert set(card.doubts) <= set(card.notes)


def test_only_an_ambiguous_card_follows_the_usual_polarity():
    unsure, sure = card_of(DOUBTFUL["either the dark or the light"]), card_of(sketch(*E))
    for tone, lit in (("dark", unsure.picture < 128), ("light", unsure.picture >= 128)):
        settled = unsure.with_polarity(f"usually-{tone}")
        assert (settled.polarity, settled.ambiguous, settled.doubts) == (tone, False, ())
        assert ((settled.figure >= 128) == lit).all()
    assert sure.with_polarity("usually-light") is sure.with_polarity("auto") is sure
    assert (sure.polarity, sure.with_polarity("light").polarity) == ("dark", "light")


def test_a_strip_too_narrow_to_be_a_sheet_is_read():
    assert not card_of(sketch(("rectangle", [0, 36, 767, 59], 230), size=(768, 96), paper=20)).blank


def test_no_polarity_changes_a_drawn_card():
    card = Card("drawn", *[sketch(*E)] * 2)
    assert card.with_polarity("dark") is card.with_polarity("light") is card


@pytest.mark.parametrize("ground", ["rules", "table", "boxes"])
def test_a_page_keeps_every_mark_and_loses_its_lines(ground):
    corners = [(x, y) for x in range(100, 600, 100) for y in range(100, 500, 100)]
    marks = [("line", [x + 30, y + 25, x + 30, y + 70, x + 70, y + 70], 20 + y // 4, 4) for x, y in corners]
    lines = {
        "rules": [("line", [0, y, 700, y + 10], 130, 2) for y in range(10, 900, 50)],
        "table": [("rectangle", [x, y, x + 100, y + 100], None, 30, 1) for x, y in corners],
        "boxes": [("rectangle", [x + 12, y + 12, x + 88, y + 88], None, 30, 2) for x, y in corners],
    }
    ink = find_page_ink(sketch(*lines[ground], *marks, size=(700, 900)))
    assert overlap(ink >= 128, sketch(*marks, size=(700, 900)) < 200) > 0.9
