import numpy as np
import pytest
from pygame import Rect, Surface

import markone
from markone.ui.cache import sprite_cache
from markone.ui.instruments.chart import Chart
from markone.ui.instruments.meter import Meter
from markone.ui.instruments.rack import Rack
from markone.ui.shapes import arc, disc
from tests.ui.helpers import pixels


@pytest.mark.parametrize("units", [1, 8, 240, 512, 1000])
def test_every_knob_is_inside_the_rack_and_is_found_where_it_is_drawn(units):
    rack = Rack(Rect(13, 7, 615, 373), markone.load_spec("ideal", {"association.units": units}))
    assert all(rack.rect.contains(rack.cell(unit)) for unit in range(units))
    assert [rack.unit_at(rack.cell(unit).center) for unit in range(units)] == list(range(units))


def test_a_needle_overshoots_and_swings_alike_at_any_frame_rate():
    def needle(frames_per_second, seconds):
        meter, face = Meter(Rect(0, 0, 300, 200)), Surface((300, 200), depth=32)
        for _ in range(round(frames_per_second * seconds)):
            meter.swing(50, 1 / frames_per_second)
            meter.draw(face)
        picture = pixels(face)
        return np.nonzero((picture[..., 0] > 150) & (picture[..., 1] < 90))[1].mean()

    assert needle(10, 0.1) == pytest.approx(needle(120, 0.1), abs=0.3)
    assert 150 < needle(10, 0.1) < needle(10, 3) < needle(10, 0.2)


def test_the_chart_has_a_red_stroke_for_each_error():
    face = Surface((500, 130), depth=32)
    Chart(face.get_rect()).draw(face, [True, False, False, True, True, False, True])
    red = (pixels(face) == (178, 38, 30)).all(axis=2).any(axis=0)
    assert (np.diff(red.astype(int)) == 1).sum() == 4


def test_shapes_cover_their_true_area():
    face = Surface((100, 100), depth=32)
    disc(face, (255, 0, 0), (50.3, 49.6), 20)
    arc(face, (0, 255, 0), (50, 50), 40, 6, -30, 100)
    red, green, _ = pixels(face).sum(axis=(0, 1)) / 255
    assert (red, green) == pytest.approx((np.pi * 400, np.radians(130) * 40 * 6), rel=0.01)


def test_cached_sprites_stay_within_their_memory_and_the_least_used_go_first():
    made = []

    @sprite_cache(megabytes=0.1)
    def sprite(number):
        made.append(number)
        return Surface((100, 100), depth=32)

    for number in (1, 2, 1, 3, 1, 2):
        sprite(number)
    assert made == [1, 2, 3, 2]
