import numpy as np
import pytest
from pygame import Rect, Surface

import markone
from markone.panel.front import Front
from markone.ui import text
from markone.ui.cache import kept
from markone.ui.instruments.chart import Chart
from markone.ui.instruments.meter import Meter
from markone.ui.instruments.rack import Rack
from markone.ui.shapes import arc, disc
from tests.panel.helpers import SIZE, Visitor, dots, letters, pixels, pointer_degrees


def changed_units(visitor, before):
    after, rack = visitor.sees(), visitor.front.association.rack
    inside = {unit: rack.cell(unit).inflate(-2, -2) for unit in rack.units}
    return {unit for unit, r in inside.items() if (after != before)[r.top : r.bottom, r.left : r.right].any()}


def test_the_enlarged_knob_points_where_its_shaft_stands_throughout_a_step():
    visitor = Visitor(letters(), (1920, 1080))
    visitor.desk.session.skip(4)
    for degrees in (1.5, 3, 4.5, 6, 7.5):
        visitor.machine.advance(0.1)
        assert pointer_degrees(visitor.sees(), visitor.front.association.dials[0]) == pytest.approx(degrees, abs=0.6)


def test_exactly_the_turning_knobs_are_marked():
    visitor = Visitor(letters())
    visitor.desk.session.skip(3.9)
    before = visitor.sees()
    visitor.machine.advance(0.101)
    assert changed_units(visitor, before) == set(np.flatnonzero(visitor.machine.active))


@pytest.mark.parametrize("kind", ["dead_a_units", "stuck_motors"])
def test_a_faulty_unit_is_marked(kind):
    visitor = Visitor(letters())
    before = visitor.sees()
    visitor.machine.strike(kind, [3, 500])
    assert changed_units(visitor, before) == {3, 500}


@pytest.mark.parametrize(
    ("kind", "well"), [("dead_cells", (26, 496, 308, 308)), ("broken_wires", (373, 146, 222, 658))]
)
def test_a_fault_shows_without_colour_until_it_is_repaired(kind, well):
    visitor = Visitor(letters())
    visitor.desk.session.skip(3.5)
    rect, whole = visitor.front.grid.rect(*well), visitor.sees()
    before = visitor.sees(rect).mean(axis=2)
    visitor.machine.strike(kind, [5])
    assert (np.abs(visitor.sees(rect).mean(axis=2) - before) > 40).sum() > 5
    visitor.machine.repair(kind)
    assert (visitor.sees() == whole).all()


def test_a_frame_owes_nothing_to_the_frames_before_it():
    visitor = Visitor(letters("worn"))
    screen = visitor.front.picture()
    for _ in range(40):
        visitor.desk.session.skip(0.37)
        visitor.front.draw(screen)
    fresh = Front(SIZE, visitor.desk)
    fresh.association.enlarged = visitor.front.association.enlarged
    assert (pixels(fresh.picture()) == pixels(screen)).all()


@pytest.mark.parametrize(
    ("labels", "settings"),
    [
        ("ab", {"retina.side": 1, "association.units": 1, "response.units": 1}),
        ("ab", {"retina.side": 256, "association.units": 20_000, "training.reinforcement": "gamma"}),
        ("abcdefghijklmnopqrstuvwxyz", {"response.units": 32, "response.coding": "one-each", "retina.side": 7}),
        (["<b>", "[red]", "$x^$" * 300, "\u732b", "\u043a\u043e\u0442", "\0\udc80\n", ""], {"association.units": 7}),
    ],
)
def test_other_machines_are_drawn_and_go_on_learning(labels, settings):
    visitor = Visitor(dots(list(labels), settings), (700, 360))
    before = visitor.sees()
    visitor.desk.session.skip(4.2)
    for keys in ([], ["l"], ["k"]):
        visitor.type(*keys)
        assert (visitor.sees() != before).any()
    assert visitor.desk.session.lessons == 1


@pytest.mark.parametrize("units", [1, 8, 240, 512, 1000])
def test_every_knob_is_inside_the_rack_and_is_found_where_it_is_drawn(units):
    rack = Rack(Rect(13, 7, 615, 373), markone.load_spec("ideal", {"association.units": units}))
    assert all(rack.rect.contains(rack.cell(unit)) for unit in range(units))
    assert [rack.unit_at(rack.cell(unit).center) for unit in range(units)] == list(range(units))


def test_a_needle_overshoots_and_swings_alike_at_any_frame_rate():
    def needle(frames_per_second, seconds):
        meter, face = Meter(Rect(0, 0, 300, 200)), Surface((300, 200), depth=32)
        for _ in range(round(frames_per_second * seconds)):
            meter.draw(face, 50, 1 / frames_per_second)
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


def test_text_is_never_markup_and_no_two_labels_look_alike():
    style = text.Style(24)
    labels = ["b", "<b>b", "\u043a\u043e\u0442", "\u732b", "\u72d7", "\U0010fff0", "\U0010fff1", "\0"]
    drawn = {text.render(label, style).get_view("0").raw for label in labels}
    assert len(drawn) == len(labels)
    assert text.missing("<b> \u043a\u043e\u0442 \u732b \U0010fff0", style) == {"\U0010fff0"}


def test_long_text_fits_and_keeps_its_end():
    first, second = (text.render("a long label " * 9 + end, text.Style(24), 120) for end in "12")
    assert first.width <= 124
    assert first.get_view("0").raw != second.get_view("0").raw
    lines = text.wrap("\u732b" * 30 + " " + "w" * 40 + " and words", text.Style(20), 100)
    assert max(text.width(line, text.Style(20)) for line in lines) <= 100
    assert "".join(lines).count("w") == 41


def test_kept_sprites_stay_within_their_memory_and_the_least_used_go_first():
    made = []

    @kept(megabytes=0.1)
    def sprite(number):
        made.append(number)
        return Surface((100, 100), depth=32)

    for number in (1, 2, 1, 3, 1, 2):
        sprite(number)
    assert made == [1, 2, 3, 2]
