import numpy as np
import pytest
from PIL import Image

from markone.cards.figures import figure_picture
from markone.kiosk.activities.categories import CROSS, FISH, HOUSE, RING, sketch
from markone.kiosk.activities.stimuli import Drawing
from markone.kiosk.checks.proofs import layout_faults, page_faults
from markone.kiosk.config.exhibit import load_exhibit
from tests.kiosk.helpers import says, visitor_at, words, written


def moved(drawing, x, y=0):
    return Drawing(tuple(tuple((a + x, b + y) for a, b in stroke) for stroke in drawing.strokes))


def turns_of(visitor):
    """A list that gains, at each turn of the motors, the number of knobs that turn."""
    machine, turns = visitor.kiosk.screen.exercise.machine, []
    machine.listen(lambda event: turns.append(len(event.units)), ["motor_on"])
    return turns


def share_right(visitor, drawings):
    """Tests with each drawing on the pad, for the names in turn, and never corrects."""
    visitor.tap("test")
    right = []
    for number, drawing in enumerate(drawings):
        visitor.draw(drawing)
        visitor.wait(1)
        right.append(visitor.kiosk.screen.exercise.machine.answer == number % 2)
        visitor.tap("rub_out")
    return np.mean(right)


@pytest.mark.slow
@pytest.mark.parametrize(("sloppiness", "least"), [(1, 0.9), (2, 0.8)])
def test_three_of_each_teach_it_fresh_ones(sloppiness, least):
    shares, machine_seconds = [], []
    for seed in range(50):
        visitor = visitor_at("teach", "x_and_o", seed=seed, frame_seconds=0.25, changes={"seed": seed})
        began = visitor.seconds
        visitor.teach(lambda number, v=visitor: (v.x_or_o(number % 2, sloppiness), number % 2))
        machine_seconds.append(visitor.seconds - began)
        shares.append(share_right(visitor, [visitor.x_or_o(number % 2, sloppiness) for number in range(20)]))
    print(f"right {np.mean(shares):.3f}; seconds: mean {np.mean(machine_seconds):.1f}, most {max(machine_seconds)}")
    assert np.mean(shares) >= least
    assert np.mean(machine_seconds) < 30


def test_a_visit_shows_many_turns_of_many_knobs_and_is_soon_over():
    visitor = visitor_at("teach", "x_and_o")
    turns, began = turns_of(visitor), visitor.seconds
    visitor.teach()
    assert len(turns) >= 4
    assert min(turns) > 40
    assert visitor.seconds - began < 30
    assert says(visitor.kiosk, "verdict.learned")


def test_knobs_turn_after_a_wrong_guess_and_stillness_is_explained():
    visitor = visitor_at("teach", "x_and_o")
    kiosk, turns = visitor.kiosk, turns_of(visitor)
    cross, ring = sketch(CROSS, visitor.rng), sketch(RING, visitor.rng)
    for drawing, name, outcome, count in ((cross, 0, "unsure", 1), (ring, 1, "wrong", 2), (cross, 0, "right", 2)):
        visitor.give(drawing, name)
        assert says(kiosk, f"teach.{outcome}")
        assert len(turns) == count


def test_the_guess_on_show_is_the_one_that_the_heading_judges():
    visitor = visitor_at("teach", "x_and_o")
    for outline, name, guess in ((CROSS, 0, None), (RING, 1, "X")):
        visitor.give(sketch(outline, visitor.rng), name)
        visitor.wait(2)
        assert visitor.kiosk.screen.exercise.machine.answer == name
        assert visitor.kiosk.screen.shown_guess(visitor.kiosk.page) == guess


def test_it_asks_for_the_thing_that_has_fewer_cards():
    visitor = visitor_at("teach", "x_and_o")
    for key, thing, name in (("draw", "X", 1), ("draw", "X", 0), ("draw_again", "X", 0), ("draw_again", "O", 1)):
        visitor.wait_for(lambda: visitor.offered("ready_made"))
        assert says(visitor.kiosk, f"teach.{key}", thing=thing)
        visitor.give(visitor.x_or_o(name), name)


@pytest.mark.parametrize(
    "doodles",
    [((RING, 0.3, 0), (CROSS, 0.3, 0)), ((RING, 0.4, 0), (RING, 0.1, 0)), ((RING, 0.15, -0.3), (RING, 0.15, 0.3))],
    ids=["shape", "size", "place"],
)
def test_ready_made_cards_follow_the_visitors_own_doodles(doodles):
    visitor = visitor_at("teach", "doodles", frame_seconds=0.5)
    drawings = [moved(sketch(outline, visitor.rng, 0.3, half_width), x) for outline, half_width, x in doodles]
    for name, drawing in enumerate(drawings):
        visitor.give(drawing, name)
    visitor.tap(*["ready_made", "name.0", "ready_made", "name.1"] * 2)
    visitor.wait_for(lambda: says(visitor.kiosk, "verdict.learned"))
    for card in visitor.kiosk.screen.exercise.cards[2:]:
        assert card.stimulus.size == pytest.approx(drawings[card.name].size, rel=0.25)
        assert card.stimulus.middle == pytest.approx(drawings[card.name].middle, abs=0.05)
    assert share_right(visitor, drawings) == 1


def test_the_enlarged_knobs_keep_their_identity_and_take_part_in_most_turns():
    visitor = visitor_at("teach", "x_and_o")
    view, moving, numbers = visitor.kiosk.screen.view, [], []
    view.machine.listen(lambda event: moving.append(len(set(event.units) & set(view.dials))), ["motor_on"])

    def shown():
        return [text for text in words(visitor.kiosk) if text.startswith("Knob ")]

    visitor.after_frame = lambda: numbers.append(shown())
    visitor.teach()
    visitor.after_frame = lambda: None
    visitor.tap("menu", "break", "menu", "yours")
    assert len(shown()) == 4
    assert all(each == shown()[: len(each)] for each in numbers)
    assert np.mean(np.array(moving) > 0) > 0.5


def test_small_and_off_centre_drawings_are_recognised():
    visitor = visitor_at("teach", "x_and_o", size=(1920, 1080))
    visitor.teach(lambda number: (sketch((CROSS, RING)[number % 2], visitor.rng, 0.5, 0.4), number % 2))
    corners = [(x, y) for x in (-0.42, 0.42) for y in (-0.42, 0.42)]
    tiny = [moved(sketch(shape, visitor.rng, 0.5, 0.04), *at) for at in corners for shape in (CROSS, RING)]
    assert share_right(visitor, tiny) == 1


@pytest.mark.parametrize("strokes", [(), (((0.5, 0.5),),)], ids=["nothing", "a dot"])
def test_a_blank_card_teaches_nothing_and_says_so(strokes):
    visitor = visitor_at("teach", "x_and_o")
    visitor.give(Drawing(strokes), 0)
    assert says(visitor.kiosk, "teach.blank")
    assert not visitor.kiosk.screen.exercise.cards


def scribble(rng):
    return Drawing((tuple(map(tuple, rng.uniform(0, 1, (7, 2)))),))


@pytest.mark.parametrize(
    ("card", "verdict"),
    [
        (lambda rng, number: (sketch(HOUSE, rng, 0), number % 2), "same"),
        (lambda rng, number: (sketch(HOUSE, rng, 0.4), number % 2), "narrowly"),
        (lambda rng, number: (sketch((HOUSE, FISH)[number % 2], rng, 0.4), 1), "one_name"),
        (lambda rng, number: (sketch((CROSS, RING)[number % 2], rng, 0.4), (0, 1, 1, 1, 0, 1)[number]), "learned"),
        (lambda rng, number: (scribble(rng), number % 2), "narrowly"),
    ],
    ids=["the very same", "one doodle", "one name", "a lie", "scribbles"],
)
def test_mischief_ends_in_time_with_a_true_account(card, verdict):
    visitor = visitor_at("teach", "doodles")
    began = visitor.seconds
    visitor.teach(lambda number: card(visitor.rng, number))
    exercise = visitor.kiosk.screen.exercise
    right = (
        exercise.machine.answers([card.light for card in exercise.cards]) == [c.name for c in exercise.cards]
    ).sum()
    assert visitor.seconds - began < 36
    assert says(visitor.kiosk, f"verdict.{verdict}")
    assert says(visitor.kiosk, "verdict.score", right=right, total=6)


@pytest.mark.parametrize(
    ("make", "lens"),
    [
        (lambda rng, name: sketch(RING, rng, 0.6, (0.38, 0.12)[name], roams=True), "centred"),
        (lambda rng, name: moved(sketch(RING, rng, 0.6, 0.15), (-0.25, 0.25)[name]), "still"),
        (lambda rng, name: sketch((CROSS, RING)[name], rng, 0.6, (0.38, 0.12)[name]), "zoomed"),
    ],
    ids=["big and small", "left and right", "a big X and a small O"],
)
def test_size_and_place_are_taught_when_nothing_else_tells_the_two_apart(make, lens):
    visitor, told = visitor_at("teach", "doodles"), []
    visitor.after_frame = lambda: told.append(says(visitor.kiosk, f"practice.{lens}"))
    visitor.teach(lambda number: (make(visitor.rng, number % 2), number % 2))
    assert any(told)
    assert share_right(visitor, [make(visitor.rng, number % 2) for number in range(10)]) >= 0.9


def test_something_else_is_explained_and_turns_nothing_but_a_mistake_is_corrected():
    visitor = visitor_at("teach", "x_and_o")
    visitor.teach()
    visitor.tap("test")
    turns = turns_of(visitor)
    visitor.draw(sketch(FISH, visitor.rng))
    visitor.tap("other")
    assert says(visitor.kiosk, "test.other")
    assert not turns
    assert visitor.kiosk.page.default == "hands"
    visitor.tap("again")
    visitor.give(sketch(CROSS, visitor.rng, 0), 1)
    assert says(visitor.kiosk, "test.wrong_why", thing="O")
    assert len(turns) == 1
    assert visitor.kiosk.page.default == "again"


def test_any_two_letters_can_be_taught_from_ready_made_cards():
    visitor = visitor_at("teach", "letters", "thing.Q", "thing.Q", "thing.E", "thing.K")
    for number in range(6):
        visitor.tap("ready_made", f"name.{number % 2}")
    visitor.tap("test", "ready_made")
    visitor.wait(1)
    exercise = visitor.kiosk.screen.exercise
    assert exercise.machine.labels == ["E", "K"]
    assert visitor.kiosk.page.default == f"name.{exercise.machine.answer}"


def test_the_curators_cards_are_taught_under_their_names_even_if_the_files_go(tmp_path):
    labels = ["&lt;", "{thing}", *"ABCDEFGHJKL"]
    for label, figure in zip(labels, "XOABCDEFGHJKL", strict=True):
        (tmp_path / "cards" / label).mkdir(parents=True)
        Image.fromarray(figure_picture(figure, pixels=60)).save(tmp_path / "cards" / label / "1.png")
    own = load_exhibit(written(tmp_path, 'cards = "cards"\n[card_names.en]\n"&lt;" = "[red] cat"'))
    for file in own.cards.files:
        file.unlink()
    visitor = visitor_at("teach", "museum", changes={"categories": own.categories, "card_names": own.card_names})
    assert not list(page_faults(visitor.kiosk.page))
    visitor.tap("thing.&lt;", "more", "thing.{thing}")
    assert visitor.kiosk.screen.exercise.example(0).picture.shape[0] == 60, "it was not read at the start"
    assert {"It is [red] cat", "It is {thing}"} <= set(words(visitor.kiosk))
    for number in range(6):
        visitor.tap("ready_made", f"name.{number % 2}")
    visitor.wait_for(lambda: says(visitor.kiosk, "verdict.learned"))


@pytest.mark.slow
@pytest.mark.parametrize("count", [2, 14])
def test_a_card_name_that_is_too_long_to_teach_is_a_fault(tmp_path, count):
    for figure in "ABCDEFGHIJKLMN"[:count]:
        (tmp_path / "cards" / figure).mkdir(parents=True)
        Image.fromarray(figure_picture(figure, pixels=60)).save(tmp_path / "cards" / figure / "1.png")
    for name, fits in (("Steam engine", True), ("Stephenson's steam engine of 1829, " * 3, False)):
        text = f'cards = "cards"\nlanguages = ["en"]\nchapters = []\n[card_names.en]\n{figure} = "{name}"'
        assert (not layout_faults(load_exhibit(written(tmp_path, text)), (1280, 720))) == fits


def test_a_worn_machine_can_be_taught():
    visitor = visitor_at("teach", "x_and_o", changes={"spec": load_exhibit(spec_name="worn").spec})
    visitor.teach()
    assert share_right(visitor, [visitor.x_or_o(number % 2, 0.5) for number in range(10)]) >= 0.8
