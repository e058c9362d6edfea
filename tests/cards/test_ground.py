import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from scipy.ndimage import maximum_filter

from markone.cards.camera import expose
from markone.cards.figures import LETTERS, figure_picture
from tests.cards.helpers import HOOK, as_jpeg, card_of, disc, drawn, grid, overlap, photo, retina, shadows

PEN = drawn()
X, Y = grid()
RULED = np.where((Y + 0.03 * X) * 9 % 1 < 0.05, 0.75, 1)
SQUARED = np.where((Y * 12 % 1 < 0.07) | (X * 12 % 1 < 0.07), 0.7, 1)
DUST = np.random.RandomState(1).rand(*X.shape) < 0.001


def found(picture):
    return card_of(picture).figure >= 128


def shows(picture, cover):
    """Whether the figure that is found and the one that was drawn lie within two pixels of each other."""
    seen, meant = found(picture), cover > 0.5
    return seen.any() and min(maximum_filter(meant, 5)[seen].mean(), maximum_filter(seen, 5)[meant].mean()) > 0.97


@pytest.mark.parametrize("shadow", shadows())
@pytest.mark.parametrize("cover", [PEN, drawn(pen=16), disc(0.33)], ids=["pen", "marker", "disc"])
def test_the_drawing_is_seen_and_not_the_shadow(shadow, cover):
    assert shows(photo(cover, 170, 40, shadows()[shadow], grain=3), cover)


@pytest.mark.parametrize(("half_width", "light"), [(0.03, 0.5), (0.06, 0.45), (0.1, 0.5)])
@pytest.mark.parametrize("slope", [0, 0.5, 1])
def test_a_narrow_deep_shadow_across_a_fine_pen(half_width, light, slope):
    (x, y), cover = grid(600), drawn(size=600, pen=2.5)
    band = 1 - (1 - light) * np.clip((half_width - abs(x - 0.5 - slope * (y - 0.5))) / 0.02 + 0.5, 0, 1)
    assert shows(photo(cover, 185, 100, band, grain=2), cover)


def test_a_blot_in_a_fine_drawing_is_kept():
    cover = np.maximum(drawn(size=600, pen=2.5), disc(0.1, size=600))
    assert shows(photo(cover, grain=2), cover)


def test_grain_does_not_give_a_pool_of_light_an_edge():
    x, y = grid(600)
    light = 1 - 0.7 * ((x - 0.5) ** 2 + (y - 0.5) ** 2)
    assert all(card_of(photo(0 * x, 185, light=light, grain=grain)).blank for grain in (2, 4, 8))


@pytest.mark.parametrize(
    "picture",
    [
        pytest.param(photo(PEN, 230, 205, grain=1), id="faint pencil"),
        pytest.param(photo(PEN, 50, 210, 1 - 0.4 * X, grain=4), id="chalk"),
        pytest.param(photo(PEN, 30, 220, shadows()["soft"], grain=2), id="white figure half in shadow"),
        pytest.param(photo(PEN, 128, 20, grain=20), id="grain"),
        pytest.param(photo(PEN, 220, 50, RULED, grain=2), id="ruled"),
        pytest.param(photo(PEN, 220, 50, SQUARED, grain=2), id="squared"),
        pytest.param(photo(np.maximum(PEN, DUST)), id="dust"),
        pytest.param(photo(np.maximum(PEN, disc(0.012, 0.93, 0.08))), id="blot"),
        pytest.param(photo(np.maximum(PEN / 3, disc(0.008, 0.9, 0.9)), 240, 0), id="speck darker than the pen"),
        pytest.param(photo(PEN, 220, 50, np.where(np.maximum(abs(X - 0.5), abs(Y - 0.5)) < 0.43, 1, 0.3)), id="table"),
        pytest.param(photo(np.maximum(PEN, X < 0.04), 240, 10), id="scanner's edge"),
        pytest.param(photo(PEN, 190, 40, np.where(abs(X - 0.8) < 0.02, 0.6, 1)), id="crease"),
        pytest.param(as_jpeg(photo(PEN, 255, 0), 15), id="jpeg"),
        pytest.param(np.dstack([photo(PEN, 255, ink) for ink in (255, 255, 0)]), id="yellow on white"),
        pytest.param(np.dstack([photo(PEN, *tones) for tones in ((0, 255), (130, 0), (0, 0))]), id="red on green"),
    ],
)
def test_the_drawing_is_seen_on_any_ground(picture):
    assert shows(picture, PEN)


@pytest.mark.parametrize(
    "picture",
    [
        *(pytest.param(photo(0 * X, tone), id=f"plain {tone}") for tone in (0, 128, 255)),
        *(pytest.param(photo(0 * X, 180, grain=grain), id=f"grain {grain}") for grain in (1, 4, 12, 30)),
        *(pytest.param(photo(0 * grid(side)[0], 200, grain=6), id=f"{side} pixels") for side in (20, 28, 64, 700)),
        *(
            pytest.param(photo(0 * X, light=shadows()[shadow], grain=3), id=shadow)
            for shadow in ("slope", "hard", "diagonal", "soft", "lamp")
        ),
        pytest.param(photo(0 * X, light=RULED, grain=2), id="ruled"),
        pytest.param(photo(DUST * 1.0), id="dust"),
        pytest.param(as_jpeg(photo(0 * X, grain=5), 40), id="jpeg"),
    ],
)
def test_a_blank_card_is_reported_and_stays_dark(picture):
    card = card_of(picture)
    assert card.blank
    assert "blank" in card.notes[0]
    assert not expose(card).any()
    assert not expose(card, "fixed").any()


@pytest.mark.parametrize(
    "part",
    [
        pytest.param(disc(0.01, 0.35, 0.2), id="dot of an i"),
        pytest.param(drawn([(0.35, 0.2), (0.62, 0.2)]), id="bar"),
        pytest.param(drawn([(0.66, 0.3), (0.72, 0.28)]), id="broken end"),
    ],
)
def test_the_parts_of_a_figure_are_kept(part):
    assert found(photo(np.maximum(drawn(HOOK), part)))[part > 0.9].all()


@pytest.mark.parametrize("typeface", ["block", "roman"])
@pytest.mark.parametrize("size", [28, 120])
@pytest.mark.parametrize("ink", [0, 255])
def test_letters_cropped_to_their_edges_keep_their_polarity(typeface, size, ink):
    wrong = []
    for letter in LETTERS:
        image = Image.fromarray(figure_picture(letter, typeface, pixels=160))
        cover = np.asarray(image.crop(image.getbbox()).resize((size, size), Image.Resampling.BOX)) / 255
        if overlap(found(photo(cover, 255 - ink, ink)), cover > 0.5) < 0.7:
            wrong.append(letter)
    # Cropped so, these are equally a notch or two holes on a card of the other tone.
    assert set(wrong) <= ({"B", "E", "F", "L"} if typeface == "block" else set())


def test_a_small_figure_on_a_large_card_is_found():
    cover = np.pad(drawn(size=30, pen=1.5), ((40, 330), (300, 70)))
    assert shows(photo(cover, 255, 0), cover)
    assert retina(photo(cover, 255, 0)).any(axis=1).sum() >= 17


@given(st.tuples(st.integers(1, 130), st.integers(1, 130)).flatmap(lambda shape: arrays(np.uint8, shape)))
@pytest.mark.filterwarnings("error")
def test_any_picture_is_blank_or_lights_the_retina(picture):
    card = card_of(picture)
    for framing in ("fit", "fixed"):
        assert (expose(card, framing) >= 128).any() != card.blank


@given(
    st.tuples(st.integers(1, 300), st.integers(1, 300)),
    st.tuples(st.integers(1, 12), st.integers(1, 12), st.just(3)).flatmap(lambda shape: arrays(np.uint8, shape)),
    st.sampled_from(["auto", "dark", "light"]),
)
@pytest.mark.filterwarnings("error")
def test_any_blocks_of_colour_give_a_card_in_any_polarity(size, blocks, polarity):
    picture = np.asarray(Image.fromarray(blocks).resize(size, Image.Resampling.NEAREST))
    card = card_of(picture).with_polarity(polarity)
    assert card.figure.shape == picture.shape[:2]
    assert card.polarity in (None, polarity) or polarity == "auto"
    assert (expose(card) >= 128).any() != card.blank
