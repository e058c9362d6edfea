"""From a scenario's tables to the cards for the lessons and the cards for the test."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from markone.cards.card import Picture
from markone.cards.deck import MAX_CARDS, Deck
from markone.cards.figures import Pose, figure_light, figure_picture
from markone.cards.folders import find_images, read_folder
from markone.cards.images import read_picture
from markone.core.retina import FULL_LIGHT
from markone.core.streams import Stream, random_state
from markone.errors import InputError
from markone.lab.kinds.standard.sections import Cards, FreshCards
from markone.lab.scenario import InputCache

MAX_CELLS = 100_000_000
"""In all the cards of one deck."""

_LESSONS, _TEST, _LESSON_NOISE, _TEST_NOISE, _HOLDING_OUT = range(5)
_NOISE_STEPS = 1 << 16


def make_decks(cards: Cards, test: FreshCards | None, side: int, seed: int, inputs: InputCache) -> tuple[Deck, Deck]:
    """(lessons, test). With no `test` table they are the same deck."""
    _check_size(max(cards.count, test.over(cards).count if test else 0), side)
    taught = _source(cards, _LESSONS, side, seed, inputs)
    if test is None:
        taught = _copied(taught, cards, seed, _LESSON_NOISE)
        return taught, taught
    fresh = test.over(cards)
    if test.held_out:
        taught, tested = _split(taught, test.held_out, seed)
    else:
        tested = _relabelled(_source(fresh, _TEST, side, seed, inputs), taught.labels)
    return _copied(taught, cards, seed, _LESSON_NOISE), _copied(tested, fresh, seed, _TEST_NOISE)


def _check_size(cards: int, side: int) -> None:
    if cards > (most := min(MAX_CARDS, MAX_CELLS // side**2)):
        raise InputError(f"{cards:,} cards are too many: the limit is {most:,} on this retina; ask for fewer copies")


def _source(cards: Cards, draw: int, side: int, seed: int, inputs: InputCache) -> Deck:
    """The cards before noise. Each copy of a drawn figure has its own pose, so those are all made here."""
    random = {"seed": None if cards.folder else seed, "draw": draw if cards.figures else None}

    def make(folder: Path) -> Deck:
        if cards.folder:
            return _read(cards, folder / cards.folder, side, inputs.notes)
        return _drawn(cards, side, seed, draw) if cards.figures else _dotted(cards, side, seed)

    deck = inputs.deck(cards.recipe() | {"side": side} | random, make)
    if deck.light.shape[1:] != (side, side):
        raise InputError(f"the stored cards do not fit a retina of side {side}")
    return deck


def _drawn(cards: Cards, side: int, seed: int, draw: int) -> Deck:
    labels = tuple(cards.places or cards.figures)
    kinds = list(itertools.product(cards.typefaces, (cards.places or {"": [0, 0]}).items(), cards.figures))
    (across, down), (least, most), scale = cards.shift_cells, cards.size_cells, side / 20
    chances = random_state(seed, Stream.CARDS, draw).uniform(-1, 1, (cards.count, 4)).tolist()
    figures, answers = [], []
    for (typeface, (place, (x, y)), figure), (dx, dy, turn, size) in zip(itertools.cycle(kinds), chances):
        size_cells = least + (most - least) * (size + 1) / 2
        pose = Pose((x + dx * across) * scale, (y + dy * down) * scale, turn * cards.turn_degrees, size_cells * scale)
        figures.append((figure, typeface, pose))
        answers.append(labels.index(place if cards.places else figure))
    light = np.stack([figure_light(*figure, side) for figure in figures])
    return Deck(labels, light, np.array(answers, np.int64), partial(_drawn_picture, figures, side))


def _dotted(cards: Cards, side: int, seed: int) -> Deck:
    assert cards.dots
    count = cards.patterns * len(cards.labels)
    if cards.dots > side**2:
        raise InputError(f"dots cannot be {cards.dots:,}: it must be from 1 to {side**2:,}, the cells of the retina")
    state, light = random_state(seed, Stream.CARDS, _LESSONS), np.zeros((count, side**2), np.uint8)
    for card in light:
        card[state.permutation(side**2)[: cards.dots]] = FULL_LIGHT
    answers = np.arange(count, dtype=np.int64) % len(cards.labels)
    return Deck(tuple(cards.labels), light.reshape(count, side, side), answers)


def _read(cards: Cards, path: Path, side: int, notes: list[str]) -> Deck:
    assert cards.folder
    _check_size(len(find_images([path])) * cards.copies, side)
    folder = read_folder(path, side)
    # A report travels, so it names files as the scenario does.
    remarks = (note.replace(str(path), cards.folder.rstrip("/")) + "." for note in folder.notes)
    notes += [remark for remark in remarks if remark not in notes]
    return replace(folder.deck(cards.framing), picture=partial(_file_picture, folder.files))


def _copied(deck: Deck, cards: Cards, seed: int, draw: int) -> Deck:
    """With each card's copies, in each of which a share of the cells is inverted."""
    if cards.copies > 1 and not cards.figures:
        _check_size(len(deck) * cards.copies, deck.light.shape[-1])
        deck = deck.take(np.tile(np.arange(len(deck)), cards.copies))
    if not cards.noise:
        return deck
    chance = random_state(seed, Stream.CARDS, draw).randint(0, _NOISE_STEPS, deck.light.shape, np.uint16)
    light = np.where(chance < cards.noise * _NOISE_STEPS, FULL_LIGHT - deck.light, deck.light)
    return Deck(deck.labels, light, deck.answers)


def _split(deck: Deck, share: float, seed: int) -> tuple[Deck, Deck]:
    """(kept, held out): that share of each label's cards is held out, but at least one and never all."""
    order = random_state(seed, Stream.CARDS, _HOLDING_OUT).permutation(len(deck))
    held = np.zeros(len(deck), bool)
    for answer, label in enumerate(deck.labels):
        cards = order[deck.answers[order] == answer]
        if len(cards) < 2:
            raise InputError(f"test.held_out needs at least two cards of each label, and {label!r} has one")
        held[cards[: min(max(round(share * len(cards)), 1), len(cards) - 1)]] = True
    return deck.take(np.flatnonzero(~held)), deck.take(np.flatnonzero(held))


def _relabelled(deck: Deck, labels: tuple[str, ...]) -> Deck:
    if untaught := [label for label in deck.labels if label not in labels]:
        raise InputError(f"the test has the label {untaught[0]!r}, which the lessons lack")
    answers = np.array([labels.index(label) for label in deck.labels], np.int64)[deck.answers]
    return replace(deck, labels=labels, answers=answers)


def _drawn_picture(figures: Sequence[tuple[str, str, Pose]], side: int, card: int) -> Picture:
    return figure_picture(*figures[card], side)


def _file_picture(files: Sequence[Path], card: int) -> Picture:
    return read_picture(files[card])[0]
