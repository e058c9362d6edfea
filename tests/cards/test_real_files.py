import numpy as np
import pytest

from markone.cards.camera import expose
from markone.cards.images import load_card
from markone.cards.listing import find_images
from tests.cards.helpers import overlap


@pytest.fixture
def formats(shared):
    return shared / "data" / "formats"


def test_every_format_file_opens_and_none_is_washed_out(formats):
    files = find_images([formats])
    assert len(files) == 205
    flat = [file.name for file in files if np.ptp(load_card(file).picture) < 100]
    assert flat == []


@pytest.mark.parametrize(
    "patterns",
    [
        ["exif/*"],
        ["pillow/hopper.*", "pillow/hopper_8bit*", "pillow/hopper_16bit*", "pillow/hopper_orientation*"],
        ["pillow/rot*"],
        ["pillow/g4_orientation*"],
        ["pillow/16bit*"],
        ["pillow/*cmyk*"],
        ["pillow/transparent.*"],
        ["pngsuite/tb[bgrw]n[23]*"],
        ["pngsuite/tb?n0g*"],
    ],
    ids=lambda patterns: patterns[0],
)
def test_copies_of_one_picture_look_alike_and_light_the_same_cells(formats, patterns):
    first, *others = (load_card(file) for pattern in patterns for file in sorted(formats.glob(pattern)))
    assert others
    for card in others:
        one, other = (np.atleast_3d(picture).mean(axis=2) for picture in (first.picture, card.picture))
        assert np.abs(one - other).mean() < 10, card.name
        assert ((expose(first) >= 128) == (expose(card) >= 128)).mean() > 0.93, card.name


def test_an_iphone_photo_of_an_arrow_on_ruled_paper_points_up(formats):
    cells = expose(load_card(formats / "heic" / "arrow.heic")) >= 128
    widths = [np.ptp(np.flatnonzero(row)) for row in cells if row.any()]
    assert widths[0] < 5
    assert max(widths) > 15
    assert overlap(cells, cells[:, ::-1]) > 0.7


@pytest.mark.parametrize(
    ("name", "writing"),
    [
        ("page01.jpg", [(0.22, 0.19, 0.52, 0.26), (0.43, 0.5, 0.81, 0.71)]),
        ("page03.jpg", [(0, 0, 1, 0.9)]),
        ("page09.jpg", [(0.13, 0.1, 0.66, 0.7)]),
    ],
)
def test_a_photographed_page_gives_its_writing_and_not_the_table_or_shadow(shared, name, writing):
    """The boxes round the writing are model-read, as shares of the picture: left, top, right, bottom."""
    figure = load_card(shared / "data" / "phone_pages" / name).figure >= 128
    y, x = (np.argwhere(figure) / figure.shape).T
    inside = [(x >= left) & (y >= top) & (x <= right) & (y <= bottom) for left, top, right, bottom in writing]
    assert np.any(inside, axis=0).mean() > 0.98
    assert min(box.mean() for box in inside) > 0.1
    assert figure.mean() < 0.15


def test_the_rules_of_notebook_paper_are_not_lit(shared):
    """Each character was cut out with a margin, so only a rule spans its picture."""
    figures = [load_card(file).figure >= 128 for file in find_images([shared / "data" / "ruled_notes"])]
    assert len(figures) == 48
    assert all(figure.any() for figure in figures)
    assert sum(figure.any(axis=0).mean() > 0.9 for figure in figures) <= 3


@pytest.mark.slow
def test_cropped_font_letters_follow_their_folder(shared):
    cards = [load_card(file, "usually-light") for file in find_images([shared / "data" / "font_letters"])]
    assert np.mean([card.polarity == "dark" for card in cards]) <= 0.01
