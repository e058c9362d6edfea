import numpy as np
import pytest

from markone.kiosk.activities.damage import alphabet
from markone.kiosk.activities.demonstration import Demonstration, one_or_the_other
from markone.kiosk.config.settings import CHAPTERS
from markone.kiosk.screens.story_demos import PAGES
from markone.theory.separation import separate
from tests.kiosk.helpers import says, shipped, visitor_at, words


def test_inside_opens_the_visitors_own_machine_and_changes_nothing():
    visitor = visitor_at("teach", "x_and_o", frame_seconds=0.5)
    visitor.teach()
    machine = visitor.kiosk.screen.exercise.machine
    values = machine.values
    visitor.tap("menu", "inside", "card", "next")
    visitor.wait(1)
    assert visitor.kiosk.screen.view.machine is machine
    assert says(visitor.kiosk, "inside.light_why", count=machine.lit.sum())
    visitor.tap("next", "next")
    assert says(visitor.kiosk, "inside.knobs_why", count=machine.active.sum())
    assert "O" not in words(visitor.kiosk)
    visitor.tap("next")
    assert "O" in words(visitor.kiosk)
    assert np.array_equal(machine.values, values)


@pytest.mark.parametrize(("corner", "unit"), [("topleft", 0), ("bottomright", 511)])
def test_touching_the_rack_enlarges_the_knob_under_the_finger(corner, unit):
    visitor = visitor_at("inside", "next", size=(1280, 720))
    visitor.tap_at(getattr(visitor.kiosk.targets()["rack"].inflate(-4, -4), corner))
    assert visitor.kiosk.screen.unit == unit


def test_what_is_said_of_a_knob_agrees_with_the_rule_on_screen():
    visitor = visitor_at("inside", "next", "rack")
    screen, awake = visitor.kiosk.screen, set()
    for screen.unit in range(40):
        visitor.wait(0.1)
        counts = next(text for text in words(visitor.kiosk) if text.startswith("Lit +"))
        plus, minus = (int(line.split()[-1]) for line in counts.splitlines())
        assert says(visitor.kiosk, "knobs.silent") == (plus - minus < 2)
        awake.add(plus - minus >= 2)
    assert awake == {True, False}


def test_it_fades_gradually_and_learns_again():
    visitor = visitor_at("break")
    damage, scores = visitor.kiosk.screen.damage, []
    for _ in range(4):
        scores.append(damage.score())
        assert says(visitor.kiosk, "parts.score", right=scores[-1], total=26)
        visitor.tap("pull")
    assert scores[0] == 26 > scores[1] > scores[3] > 5
    visitor.tap("relearn")
    visitor.wait_for(lambda: says(visitor.kiosk, "break.recovered"), 20)
    assert (damage.score(), damage.pulled) == (26, 128)


def test_relearning_gives_up_in_time_and_mending_brings_the_units_back():
    visitor = visitor_at("break", *["pull"] * 15, "relearn")
    visitor.wait_for(lambda: says(visitor.kiosk, "break.struggling"), 20)
    visitor.tap("pull")
    assert says(visitor.kiosk, "break.empty")
    visitor.tap("mend")
    assert visitor.kiosk.screen.damage.pulled == 0


def test_scrambling_breaks_no_part_and_the_next_visitor_gets_a_whole_machine():
    visitor = visitor_at("break", *["scramble"] * 3)
    assert visitor.kiosk.screen.damage.score() < 20
    assert visitor.kiosk.screen.damage.pulled == 0
    visitor.tap("start_over", "break")
    assert visitor.kiosk.screen.damage.score() == 26


def test_the_story_follows_the_curators_chapters():
    assert tuple(PAGES) == CHAPTERS
    visitor = visitor_at("story", "today", changes={"chapters": ("today", "xor")})
    visitor.tap("next")
    assert visitor.kiosk.screen_name == "story.puzzle"
    assert visitor.offered("finish")
    assert not visitor_at(changes={"chapters": ()}).offered("story")


@pytest.mark.parametrize("deck", [alphabet, one_or_the_other])
def test_the_storys_machines_do_learn_what_its_pages_say_and_then_begin_again(deck):
    deck = deck()
    show = Demonstration(shipped().spec, deck, 1, 40 * len(deck), speed=30, until_perfect=True)
    known = []
    for _ in range(400):
        show.advance(0.25)
        known.append((show.machine.answers(deck.light) == deck.answers).all())
    assert not all(known[known.index(True) :])


def test_no_single_layer_could_learn_the_cards_of_the_xor_chapter():
    deck = one_or_the_other()
    assert separate(deck.light.reshape(4, -1) / 255, deck.answers == 1) is None
