import math

import numpy as np
import pytest
from pygame import Surface

from markone.panel.app import FrontPanel
from markone.panel.playback import Playback
from markone.session.sources import open_session
from markone.spec.options import Options
from markone.ui.page import Painter
from tests.panel.helpers import SIZE, Visitor, dots, letters, pointer_degrees
from tests.ui.helpers import pixels


def changed_units(visitor, before):
    after, rack = visitor.sees(), visitor.panel.association.rack
    inside = {unit: rack.cell(unit).inflate(-2, -2) for unit in rack.units}
    return {unit for unit, r in inside.items() if (after != before)[r.top : r.bottom, r.left : r.right].any()}


def test_the_enlarged_knob_points_where_its_shaft_stands_throughout_a_step():
    visitor = Visitor(letters(), (1920, 1080))
    visitor.desk.playback.skip(4)
    for degrees in (1.5, 3, 4.5, 6, 7.5):
        visitor.machine.advance(0.1)
        assert pointer_degrees(visitor.sees(), visitor.panel.association.dials[0]) == pytest.approx(degrees, abs=0.6)


def test_exactly_the_turning_knobs_are_marked():
    visitor = Visitor(letters())
    visitor.desk.playback.skip(3.9)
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
    visitor.desk.playback.skip(3.5)
    rect, whole = visitor.panel.viewport.rect(*well), visitor.sees()
    before = visitor.sees(rect).mean(axis=2)
    visitor.machine.strike(kind, [5])
    assert (np.abs(visitor.sees(rect).mean(axis=2) - before) > 40).sum() > 5
    visitor.machine.repair(kind)
    assert (visitor.sees() == whole).all()


def test_a_frame_owes_nothing_to_the_frames_before_it():
    visitor = Visitor(letters("worn"))
    screen = visitor.panel.picture()
    for _ in range(40):
        visitor.desk.playback.skip(0.37)
        visitor.panel.swing_needles(math.inf)
        visitor.panel.draw(screen)
    fresh = FrontPanel(SIZE, visitor.desk)
    fresh.association.enlarged = visitor.panel.association.enlarged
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
    visitor.desk.playback.skip(4.2)
    for keys in ([], ["l"], ["k"]):
        visitor.type(*keys)
        assert (visitor.sees() != before).any()
    assert visitor.desk.playback.lessons == 1


@pytest.mark.parametrize("source", [None, "bars"])
def test_partial_redraws_leave_no_stale_pixel_and_a_panel_at_rest_redraws_nothing(source):
    visitor = Visitor(Playback(open_session(source, Options(spec="worn"))), (701, 433))
    panel, screen = visitor.panel, Surface((701, 433), depth=32)
    visitor.desk.playback.skip(3.5)
    for key in [
        "1",
        "k",
        "RIGHT",
        "u",
        "u",
        "l",
        "r",
        "DOWN",
        "RETURN",
        "h",
        "ESCAPE",
        "MINUS",
        "SPACE",
        "n",
        "c",
        "t",
        "4",
        "t",
        "TAB",
        "o",
    ]:
        visitor.type(key)
        for _ in range(3):
            panel.update(0.1)
            panel.draw(screen)
        Painter().paint(whole := Surface(screen.size, depth=32), panel.page)
        assert (pixels(screen) == pixels(whole)).all(), key
    for _ in range(60):
        panel.update(0.1)
        redrawn = panel.draw(screen)
    assert redrawn == []
    assert (pixels(screen) == visitor.sees()).all()
