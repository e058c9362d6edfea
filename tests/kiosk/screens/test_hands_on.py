"""The visitor's hands on their machine, and on the line of the XOR page."""

import numpy as np
import pytest

from markone.kiosk.activities.categories import FISH, HOUSE, sketch
from markone.kiosk.activities.stimuli import Drawing
from markone.kiosk.checks.proofs import page_faults
from markone.kiosk.view.layout import Access
from tests.kiosk.helpers import says, visitor_at

SIZES = [(1280, 720), (720, 1280)]


def at_own_machine(*keys, seed=0, **options):
    visitor = visitor_at("teach", "doodles", seed=seed, frame_seconds=0.5, **options)
    visitor.teach(lambda number: (sketch((HOUSE, FISH)[number % 2], visitor.rng), number % 2), skips=True)
    visitor.tap("hands", *keys)
    return visitor, visitor.kiosk.screen.view.machine, visitor.kiosk.visit.exercise.machine


@pytest.mark.parametrize("seed", range(6))
def test_one_knob_moves_the_needle_by_its_own_value_and_tips_the_answer(seed):
    visitor, machine, own = at_own_machine(seed=seed, size=SIZES[seed % 2])
    assert np.array_equal(machine.values, own.values)
    answer, needle = machine.answer, machine.sums_volts[0]
    visitor.wind(300 if answer == 0 else -300)
    [change_volts] = (machine.values - own.values)[machine.values != own.values]
    assert machine.sums_volts[0] - needle == pytest.approx(change_volts)
    assert machine.answer == 1 - answer
    assert says(visitor.kiosk, "hands.knob_done")


@pytest.mark.parametrize("seed", range(6))
def test_the_crank_makes_the_very_correction_that_the_motors_would(seed):
    visitor, machine, _ = at_own_machine("motor", *["card"] * (seed % 2), seed=seed)
    name, twin = visitor.kiosk.screen.tinkering.card.name, machine.copy()
    assert machine.answer == 1 - name
    twin.teach(twin.labels[name])
    twin.settle()
    visitor.wind(-90 if name else 90)
    assert says(visitor.kiosk, "hands.motor_backwards")
    visitor.wind(700 if name else -700)
    assert machine.values == pytest.approx(twin.values, abs=0.25 * machine.spec.potentiometer.step_volts)
    assert machine.answer == name
    assert says(visitor.kiosk, "hands.motor_done")


@pytest.mark.parametrize("size", SIZES)
def test_a_swipe_pulls_the_units_that_it_passes_and_the_visitors_machine_keeps_them(size):
    visitor, machine, own = at_own_machine("swipe", size=size)
    visitor.draw(Drawing((((0, 0), (1, 0)),)))
    visitor.wait(0.5)
    dead = machine.cabinet.faulty("dead_a_units")[0]
    assert dead[0]
    assert 20 < dead.sum() < 100
    assert not dead[256:].any()
    assert says(visitor.kiosk, "break.left", count=512 - dead.sum())
    visitor.rub(1)
    assert machine.response is None
    visitor.tap("undo")
    assert says(visitor.kiosk, "break.left", count=512)
    assert not own.cabinet.faulty("dead_a_units").any()


@pytest.mark.parametrize("size", SIZES)
def test_covered_cells_go_dark_and_the_rest_stay_lit(size):
    visitor, machine, _ = at_own_machine("cover", size=size)
    before = machine.lit
    visitor.rub(0.45)
    assert before[:, :9].any()
    assert not machine.lit[:, :9].any()
    assert np.array_equal(machine.lit[:, 11:], before[:, 11:])
    visitor.tap("undo")
    assert np.array_equal(visitor.kiosk.screen.view.machine.lit, before)


def test_the_select_key_alone_does_all_four():
    visitor, headlines = visitor_at("hands"), set()
    for _ in range(40):
        if visitor.kiosk.screen_name == "farewell":
            break
        visitor.key("select")
        visitor.wait(0.4)
        headlines.add(visitor.kiosk.page.headline)
    words = visitor.kiosk.visit.language.words
    assert visitor.kiosk.screen_name == "farewell"
    assert {words[f"hands.{kind}_done"] for kind in ("knob", "motor", "swipe", "cover")} <= headlines


@pytest.mark.parametrize("size", SIZES)
def test_everything_fits_within_reach_and_in_larger_text(size):
    visitor = visitor_at("hands", size=size)
    visitor.kiosk.visit.access = Access(larger_text=True, lowered=True)
    for name in ("motor", "swipe", "cover", "knob", "menu", "teach", "x_and_o"):
        visitor.tap(name)
        assert not list(page_faults(visitor.kiosk.page)), name


@pytest.mark.parametrize("size", SIZES)
def test_no_line_parts_xor_but_one_parts_the_easier_dots(size):
    visitor = visitor_at("story", "xor", "line", size=size)
    for stroke, right in ((((0.5, 0.1), (0.5, 0.9)), 2), (((0.1, 0.35), (0.65, 0.9)), 3)):
        visitor.draw(Drawing((stroke,)))
        assert says(visitor.kiosk, "line.score", right=right)
    for ends in visitor.rng.uniform(0, 1, (30, 2, 2)):
        visitor.draw(Drawing((tuple(map(tuple, ends)),)))
        assert any(says(visitor.kiosk, "line.none", right=right) for right in (2, 3))
    visitor.tap("puzzle")
    visitor.draw(Drawing((((0.1, 0.35), (0.65, 0.9)),)))
    assert says(visitor.kiosk, "line.solved")
    visitor.tap("back")
    assert visitor.offered("line")


def test_the_select_key_alone_tries_lines_and_finds_its_way_back():
    visitor, seen = visitor_at("story", "xor", "line"), []
    while visitor.kiosk.screen_name == "line" and len(seen) < 20:
        seen.append(visitor.kiosk.page.headline)
        visitor.key("select")
    assert any("No line can" in headline for headline in seen)
    assert seen[-1] == visitor.kiosk.visit.language.text("line.solved")
    assert visitor.offered("line")
