"""The way through a lesson: how soon it starts, how it is left and found again, and what the buttons do."""

import numpy as np
import pygame
import pytest
from numpy.random import RandomState
from PIL import Image

from markone.cards.figures import figure_picture
from markone.kiosk.activities.categories import CROSS, FISH, HOUSE, RING, letter, sketch
from markone.kiosk.activities.stimuli import Drawing
from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.painters import paint_frame
from markone.ui.icons import paint_mark
from tests.kiosk.helpers import says, shipped, visitor_at, words, written

SIZES = [(640, 360), (360, 640)]


def taught(*keys, **options):
    visitor = visitor_at("teach", "x_and_o", frame_seconds=0.25, **options)
    visitor.teach()
    visitor.tap(*keys)
    return visitor


def looks(kiosk, kind):
    """The area and the arguments of each piece of this kind."""
    pieces = (piece for piece in kiosk.page.pieces if isinstance(piece.look, tuple))
    return [(piece.area, piece.look[1]) for piece in pieces if piece.look[0] == kind]


@pytest.mark.parametrize("size", SIZES)
def test_the_knobs_turn_after_two_taps_and_one_drawing(size):
    visitor = visitor_at(awake=False, size=size)
    visitor.wake()
    visitor.give(sketch(CROSS, visitor.rng), 0)
    assert np.count_nonzero(visitor.kiosk.screen.view.machine.snapshot().turning) > 40
    assert visitor.kiosk.touches == 2 + len(CROSS)


@pytest.mark.parametrize("language", shipped().languages[1:], ids=lambda language: language.code)
def test_an_invitation_starts_the_visit_in_its_own_language(language):
    visitor = visitor_at(awake=False)
    invitation = language.text("attract.touch")
    visitor.tap_at(next(area for area, lettering in visitor.kiosk.page.words if lettering.text == invitation).center)
    assert language.text("teach.draw", thing="X") in words(visitor.kiosk)


@pytest.mark.parametrize("size", SIZES)
def test_the_needle_moves_during_a_stroke_and_the_answer_is_the_visitors_own_drawing(size):
    visitor = visitor_at("teach", "doodles", size=size)
    kiosk, drawings = visitor.kiosk, [sketch(outline, visitor.rng, 0) for outline in (HOUSE, FISH)]
    for name, drawing in enumerate(drawings):
        visitor.give(drawing, name)
    visitor.wait(3.5)
    assert [volts for _, volts in looks(kiosk, "meter")] == [0]
    pad, kind = visitor.pad, pygame.FINGERDOWN
    for point in np.array(drawings[1].strokes[0]) * pad.size + pad.topleft:
        visitor.finger(kind, point)
        kind = pygame.FINGERMOTION
    visitor.wait(0.8)
    [(_, volts)], [(framed, _)] = looks(kiosk, "meter"), looks(kiosk, paint_frame)
    assert volts == kiosk.screen.exercise.machine.sums_volts[0] > 0
    assert dict(looks(kiosk, paint_card))[framed][0] is kiosk.screen.exercise.cards[1].stimulus
    assert not any("Thing" in text for text in words(kiosk))


def test_the_lit_drawing_follows_the_needle_and_the_undone_guess_is_crossed():
    visitor = visitor_at("teach", "x_and_o")
    for name, outline in enumerate((CROSS, RING)):
        visitor.give(sketch(outline, visitor.rng), name)
    visitor.wait(2)
    [(meter, volts)], [(framed, _)], [(crossed, right)] = (
        looks(visitor.kiosk, kind) for kind in ("meter", paint_frame, paint_mark)
    )
    assert volts > 0
    assert right == (False,)
    assert crossed[0] < meter[0] < framed[0]


def test_in_practice_only_a_wrong_answer_turns_the_knobs_and_skipping_it_changes_nothing():
    watcher, skipper = (visitor_at("teach", "x_and_o", frame_seconds=0.25) for _ in range(2))
    for visitor in (watcher, skipper):
        for number in range(6):
            visitor.give(visitor.x_or_o(number % 2, 2), number % 2)
    exercise, turns = watcher.kiosk.screen.exercise, []

    def note(event):
        name = next(card.name for card in exercise.cards if card.stimulus is exercise.shown)
        turns.append(exercise.machine.answer != name)

    exercise.machine.listen(note, ["motor_on"])
    watcher.wait_for(lambda: watcher.offered("test"))
    skipper.tap("skip")
    assert len(turns) > 1
    assert all(turns)
    assert skipper.kiosk.screen_name == "verdict"
    assert skipper.seconds < watcher.seconds - 8
    assert np.array_equal(skipper.kiosk.visit.exercise.machine.values, exercise.machine.values)


def face(rng, smiling):
    across = np.linspace(-0.5, 0.5, 9)
    mouth = np.column_stack([across, 0.45 + (1 if smiling else -1) * (0.12 - across**2)])
    eyes = [np.array([[x, -0.45], [x, -0.25]]) for x in (-0.35, 0.35)]
    return sketch((*RING, *eyes, mouth), rng, 0.3)


@pytest.mark.parametrize("seed", range(6))
def test_smileys_and_sad_faces_are_learned_and_nobody_is_blamed(seed):
    visitor = visitor_at("teach", "doodles", seed=seed, frame_seconds=1)
    visitor.teach(lambda number: (face(visitor.rng, number % 2), number % 2))
    assert says(visitor.kiosk, "verdict.score", right=6, total=6)
    assert visitor.kiosk.page.headline.startswith("It has learned your cards")


@pytest.mark.parametrize(("cards", "screen"), [(2, "teach"), (6, "practice"), (None, "verdict")])
def test_the_menu_leads_back_to_the_machine_and_a_new_lesson_asks_first(cards, screen):
    visitor = visitor_at("teach", "x_and_o", frame_seconds=0.25) if cards else taught()
    for number in range(cards or 0):
        visitor.give(visitor.x_or_o(number % 2), number % 2)
    kiosk, exercise = visitor.kiosk, visitor.kiosk.screen.exercise
    for way in (("break", "menu", "yours"), ("teach", "doodles", "keep")):
        visitor.tap("menu", *way)
        assert (kiosk.screen_name, kiosk.screen.exercise) == (screen, exercise)
    visitor.tap("menu", "teach", "doodles", "wipe")
    assert not kiosk.screen.exercise.machine.values.any()
    visitor.tap("menu")
    assert not visitor.offered("yours")


@pytest.mark.parametrize("size", SIZES)
def test_keys_keep_their_places_from_the_first_card_to_the_last_test(size):
    visitor, places = visitor_at("teach", "x_and_o", size=size, frame_seconds=0.25), {}

    def note():
        for name, area in visitor.kiosk.targets().items():
            assert places.setdefault(name, area) == area, name

    visitor.after_frame = note
    visitor.teach()
    visitor.tap("test", "ready_made", "name.0", "again", "ready_made", "other")
    assert not places["test"].colliderect(places["finish"])
    assert not places["other"].colliderect(places["name.1"])


@pytest.mark.parametrize(("pause_seconds", "acts"), [(0.0, False), (0.25, False), (1.0, True)])
def test_a_key_that_has_just_appeared_under_a_finger_ignores_it(pause_seconds, acts):
    visitor = taught()
    visitor.wait(1)
    point = visitor.kiosk.targets()["test"].center
    visitor.tap_at(point)
    visitor.wait(pause_seconds)
    visitor.tap_at(point)
    assert visitor.kiosk.screen_name == "test"
    assert (visitor.kiosk.screen.stimulus is not None) == acts


def test_the_curators_pictures_are_dealt_and_never_asked_to_be_drawn(tmp_path):
    for label, figure in (("cabinet", "X"), ("camera", "O")):
        (tmp_path / "cards" / label).mkdir(parents=True)
        Image.fromarray(figure_picture(figure, pixels=60)).save(tmp_path / "cards" / label / "1.png")
    own = load_exhibit(written(tmp_path, 'cards = "cards"'))
    visitor, seen = visitor_at("teach", "museum", frame_seconds=0.5, changes={"categories": own.categories}), set()
    visitor.after_frame = lambda: seen.update(words(visitor.kiosk))
    visitor.tap(*["name.0", "name.1"] * 3, "test", "name.0", "again")
    assert "It gets 6 of your 6 cards right" in seen
    assert not [text for text in seen if "draw" in text.lower()]


def test_no_picture_of_the_curators_is_dealt_twice_while_there_are_others(tmp_path):
    for label, figures in (("straight", "XEH"), ("round", "OSC")):
        (tmp_path / "cards" / label).mkdir(parents=True)
        for figure in figures:
            Image.fromarray(figure_picture(figure, pixels=60)).save(tmp_path / "cards" / label / f"{figure}.png")
    own = load_exhibit(written(tmp_path, 'cards = "cards"'))
    visitor = visitor_at("teach", "museum", frame_seconds=0.5, changes={"categories": own.categories})
    visitor.tap(*["name.0", "name.1"] * 3)
    assert len({card.light.tobytes() for card in visitor.kiosk.visit.lesson.cards}) == 6


def test_a_card_from_elsewhere_is_taught_like_a_drawing_and_tests_are_scored():
    visitor = taught("test")
    for name in (0, 0, 1):
        visitor.kiosk.screen.offer(next(letter("X").ready_made(RandomState(name))))
        visitor.tap(f"name.{name}", "again")
    visitor.give(Drawing(()), 0)
    assert visitor.kiosk.visit.exercise.tests == [True, True, False]
