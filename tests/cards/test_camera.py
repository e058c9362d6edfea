import numpy as np
import pytest
from scipy import ndimage

from markone.cards.camera import expose
from markone.cards.figures import FIGURES, figure_light
from markone.errors import InputError
from tests.cards.helpers import HOOK, card_of, disc, drawn, grid, overlap, photo, retina


def block(rows, columns):
    cells = np.zeros((20, 20), bool)
    cells[rows, columns] = True
    return cells


def extent(cells):
    return tuple(int(length) + 1 for length in np.ptp(np.argwhere(cells), axis=0))


PATTERNS = {
    **{name: figure_light(name) >= 128 for name in FIGURES},
    "one cell": block(3, 4),
    "line": block(slice(None), 7),
    "square at the edge": block(slice(7, 13), slice(0, 6)),
    "square and a stray cell": block(slice(2, 8), slice(2, 8)) | block(17, 17),
    "dots": np.random.RandomState(0).rand(20, 20) < 0.3,
}


@pytest.mark.parametrize("name", PATTERNS)
@pytest.mark.parametrize("ink", [0, 255])
def test_a_clean_picture_of_the_retina_arrives_cell_for_cell(name, ink):
    assert (retina(photo(PATTERNS[name], 255 - ink, ink), "fixed") == PATTERNS[name]).all()


@pytest.mark.parametrize("name", ["E", "X", "ring", "line", "square at the edge"])
@pytest.mark.parametrize("times", [2, 5, 16])
def test_so_does_an_enlargement_of_it(name, times):
    enlarged = np.kron(PATTERNS[name], np.ones((times, times)))
    assert (retina(photo(enlarged, 255, 0), "fixed") == PATTERNS[name]).all()


def test_in_doubt_white_is_lit():
    for cells in (block(slice(None), slice(0, 10)), np.random.RandomState(0).rand(20, 20) < 0.5):
        assert (retina(photo(cells, 0, 255), "fixed") == cells).all()


@pytest.mark.parametrize(("scale", "x", "y", "pen"), [(0.4, 0.2, 0.7, 1), (1.7, 0.5, 0.45, 2), (1, 0.7, 0.3, 9)])
def test_fit_forgets_size_place_and_pen(scale, x, y, pen):
    moved = drawn((np.array(HOOK) - 0.5) * scale + (x, y), pen=pen)
    assert overlap(retina(photo(moved)), retina(photo(drawn()))) > 0.7


def test_fit_widens_a_thin_pen_until_a_quarter_is_lit():
    assert 0.25 <= retina(photo(disc(0.3) - disc(0.295))).mean() <= 0.35


@pytest.mark.parametrize("width", [3, 4, 6, 18])
def test_a_solid_figure_keeps_its_shape(width):
    x, y = grid()
    bar = (abs(x - 0.4) < width / 60) & (abs(y - 0.5) < 18 / 60)
    assert expose(card_of(photo(bar))).sum() / 255 == pytest.approx(18 * width, rel=0.08)


@pytest.mark.parametrize("radius_cells", [2, 3, 8])
def test_fixed_keeps_size_and_place(radius_cells):
    light = expose(card_of(photo(disc(radius_cells / 20, 0.45, 0.55))), "fixed")
    assert light.sum() / 255 == pytest.approx(np.pi * radius_cells**2, rel=0.06)
    assert ndimage.center_of_mass(light) == pytest.approx((10.5, 8.5), abs=0.1)


@pytest.mark.parametrize("pen", [1, 5, 10, 12])
def test_fixed_shows_a_thin_line_unbroken(pen):
    cells = retina(photo(disc(0.37) - disc(0.37 - pen / 240)), "fixed")
    assert ndimage.label(~cells)[1] == 2
    assert cells.mean() < 0.22


def test_fixed_shows_the_whole_of_a_wide_card_unstretched():
    assert extent(retina(photo(disc(0.2)[60:180]), "fixed")) == (8, 8)


def test_slant_and_proportion_still_show():
    upright, leaning = (retina(photo(drawn([(0.5 + lean, 0.2), (0.5 - lean, 0.8)]))) for lean in (0, 0.12))
    assert extent(leaning)[1] >= extent(upright)[1] + 5
    height, width = extent(retina(photo(drawn([(0.2, 0.35), (0.8, 0.35), (0.8, 0.65), (0.2, 0.65), (0.2, 0.35)]))))
    assert width >= height + 3


@pytest.mark.parametrize("side", [4, 12, 72])
@pytest.mark.parametrize("framing", ["fit", "fixed"])
def test_other_retinas(side, framing):
    light = expose(card_of(photo(drawn())), framing, side)
    assert light.shape == (side, side)
    assert 0 < (light >= 128).mean() < 0.7


def test_an_unknown_framing_is_refused():
    with pytest.raises(InputError, match="did you mean 'fixed'"):
        expose(card_of(photo(drawn())), "fixd")
