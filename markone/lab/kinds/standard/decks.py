"""From a scenario's tables to the cards for the lessons and the cards for the test."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from markone.cards.deck import MAX_CARDS, Deck
from markone.cards.figures import TYPEFACES, DrawnFigure, Pose, every_shift, figure_deck
from markone.cards.folders import Folder, read_folder
from markone.cards.listing import find_images, list_folder
from markone.cards.outlines import FontFile
from markone.core.retina import FULL_LIGHT
from markone.core.streams import Stream, random_state
from markone.errors import InputError
from markone.lab.conditions import InputCache, recipe_key
from markone.lab.kinds.standard.stimuli import Cards, FreshCards
from markone.wording import summarise

MAX_CELLS = 100_000_000
"""In all the cards of one deck."""

_LESSONS, _TEST, _LESSON_NOISE, _TEST_NOISE, _HOLDING_OUT = range(5)
_NOISE_STEPS = 1 << 16


def make_decks(
    cards: Cards, test: FreshCards | None, side: int, seed: int, inputs: InputCache, labels: tuple[str, ...] = ()
) -> tuple[Deck, Deck]:
    """(lessons, test). They are the same deck if there is no `test` table, and no folder with test cards of its own.

    Both have `labels`, if any are given, and otherwise the lessons' own.
    """
    fresh = test.over(cards) if test else cards
    _check_size(max(cards.count, fresh.count), side)
    unseen = _other_folder(cards, fresh, side, inputs)
    taught = _source(cards, _LESSONS, side, seed, inputs)
    if test and test.held_out:
        # Noise makes each drawing of a figure a card of its own.
        pictures = replace(taught, groups=None) if cards.figures and cards.noise else taught
        taught, tested = _split(pictures, test.held_out, seed)
    elif unseen:
        tested = unseen
    else:
        source = _source(fresh, _TEST, side, seed, inputs) if test else taught
        tested = inputs.decks.get(_own_test_key(fresh, side), source)
    if unknown := [label for label in taught.labels if labels and label not in labels]:
        raise InputError(f"the cards have the label {unknown[0]!r}, and the machine knows {summarise(labels)}")
    lessons = _copied(_relabelled(taught, labels) if labels else taught, cards, seed, _LESSON_NOISE)
    if tested is taught and not test:
        return lessons, lessons
    return lessons, _copied(_relabelled(tested, lessons.labels), fresh, seed, _TEST_NOISE)


def _check_size(cards: int, side: int) -> None:
    if cards > (most := min(MAX_CARDS, MAX_CELLS // side**2)):
        raise InputError(f"{cards:,} cards are too many: the limit is {most:,} on this retina; ask for fewer copies")


def _source(cards: Cards, draw: int, side: int, seed: int, inputs: InputCache) -> Deck:
    """The cards before noise. Each copy of a drawn figure has its own pose, so those are all made here."""
    random = {"seed": None if cards.folder else seed, "draw": draw if cards.figures else None}

    def make(base: Path) -> Deck:
        if not cards.folder:
            return _drawn(cards, base, side, seed, draw) if cards.figures else _dotted(cards, side, seed)
        folder = _read(base, [cards], side, inputs.notes)
        if folder.held_out:
            inputs.decks[_own_test_key(cards, side)] = folder.deck(cards.framing, folder.held_out[0])
        return folder.deck(cards.framing)

    deck = inputs.deck(_recipe(cards, side) | random, make)
    if deck.light.shape[1:] != (side, side):
        raise InputError(f"the stored cards do not fit a retina of side {side}")
    return deck


def _drawn(cards: Cards, base: Path, side: int, seed: int, draw: int) -> Deck:
    labels, scale = tuple(cards.places or cards.names), side / 20
    (across, down), (least, most) = cards.shift_cells, cards.size_cells
    faces = [face if face in TYPEFACES else FontFile.read(base / face) for face in cards.typefaces]
    bar = (min(cards.bar_cells) * scale, max(cards.bar_cells) * scale) if cards.bar_cells else None
    kinds: list[tuple[DrawnFigure, int, float, float]] = []
    for face, (place, (x, y)), name in itertools.product(faces, (cards.places or {"": [0, 0]}).items(), cards.names):
        figure = DrawnFigure(name, face, Pose(size_cells=most * scale), bar, cards.outline_cells * scale, cards.wrap)
        if cards.positions == "all":
            offsets = [(right / scale, lower / scale) for right, lower in every_shift(figure, side)]
        else:
            offsets = [(x + right, y + lower) for right, lower in cards.positions or [[0, 0]]]
        kinds += [(figure, labels.index(place if cards.places else name), *offset) for offset in offsets]
        _check_size(len(kinds) * cards.copies, side)
    chances = random_state(seed, Stream.CARDS, draw).uniform(-1, 1, (len(kinds) * cards.copies, 4)).tolist()
    figures, answers = [], []
    for (figure, answer, x, y), (dx, dy, turn, size) in zip(itertools.cycle(kinds), chances):
        size_cells = least + (most - least) * (size + 1) / 2
        pose = Pose((x + dx * across) * scale, (y + dy * down) * scale, turn * cards.turn_degrees, size_cells * scale)
        figures.append(replace(figure, pose=pose))
        answers.append(answer)
    return figure_deck(labels, figures, np.array(answers, np.int64), side)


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


def _recipe(cards: Cards, side: int) -> dict[str, Any]:
    return cards.recipe() | {"side": side, "seed": None, "draw": None}


def _own_test_key(cards: Cards, side: int) -> str:
    """Where the input cache keeps the cards of a folder's own test/, if it has one."""
    return recipe_key(_recipe(cards, side) | {"subset": "test"})


def _other_folder(cards: Cards, fresh: Cards, side: int, inputs: InputCache) -> Deck | None:
    """The cards of a separate test folder, without copies of the lessons' cards.

    None if there is no such folder, or if the inputs are a record's that holds the folder only as a whole.
    """
    if not cards.folder or fresh.folder in (None, cards.folder):
        return None

    def make(base: Path) -> Deck:
        folder = _read(base, [cards, fresh], side, inputs.notes)
        if not folder.held_out:
            raise InputError(f"every image in {fresh.folder} is blank, or a copy of one in {cards.folder}")
        if len(list_folder(base / str(cards.folder)).subsets) == 1:  # Saves reading the lessons' cards again.
            inputs.decks.setdefault(recipe_key(_recipe(cards, side)), folder.deck(cards.framing))
        return folder.deck(fresh.framing, "test")

    recipe = _recipe(fresh, side) | {"without_copies_of": cards.folder}
    return inputs.deck(recipe, make) if inputs.folder or recipe_key(recipe) in inputs.decks else None


def _read(base: Path, tables: list[Cards], side: int, notes: list[str]) -> Folder:
    """The first table's folder, with the second's, if any, as its test."""
    paths = [base / str(table.folder) for table in tables]
    for path, table in zip(paths, tables, strict=True):
        _check_size(len(find_images([path])) * table.copies, side)
    test_folder = paths[1] if len(paths) > 1 else None
    folder = read_folder(paths[0], side, test_folder=test_folder, whole_pages=tables[0].framing == "fixed")
    for note in folder.notes:
        for path, table in zip(paths, tables, strict=True):  # A report travels, so it names files as the scenario does.
            note = note.replace(str(path), str(table.folder).rstrip("/"))
        if f"{note}." not in notes:
            notes.append(f"{note}.")
    return folder


def _copied(deck: Deck, cards: Cards, seed: int, draw: int) -> Deck:
    """With each card's copies, in each of which a share of the cells is inverted."""
    if cards.copies > 1 and not cards.figures:
        _check_size(len(deck) * cards.copies, deck.light.shape[-1])
        deck = deck.take(np.tile(np.arange(len(deck)), cards.copies))
    if not cards.noise:
        return deck
    chance = random_state(seed, Stream.CARDS, draw).randint(0, _NOISE_STEPS, deck.light.shape, np.uint16)
    light = np.where(chance < cards.noise * _NOISE_STEPS, FULL_LIGHT - deck.light, deck.light)
    return replace(deck, light=light, picture=None)


def _split(deck: Deck, share: float, seed: int) -> tuple[Deck, Deck]:
    """(kept, held out): that share of each label's pictures, but at least one and never all, with all their copies."""
    originals = deck.originals()
    order = random_state(seed, Stream.CARDS, _HOLDING_OUT).permutation(len(deck))
    order = order[originals[order] == order]
    held = np.zeros(len(deck), bool)
    for answer, label in enumerate(deck.labels):
        cards = order[deck.answers[order] == answer]
        if len(cards) < 2:
            copies = ", not counting copies" if np.count_nonzero(deck.answers == answer) > 1 else ""
            raise InputError(f"test.held_out needs at least two cards of each label, and {label!r} has one{copies}")
        held[cards[: min(max(round(share * len(cards)), 1), len(cards) - 1)]] = True
    return deck.take(np.flatnonzero(~held[originals])), deck.take(np.flatnonzero(held[originals]))


def _relabelled(deck: Deck, labels: tuple[str, ...]) -> Deck:
    if untaught := [label for label in deck.labels if label not in labels]:
        raise InputError(f"the test has the label {untaught[0]!r}, which the lessons lack")
    answers = np.array([labels.index(label) for label in deck.labels], np.int64)[deck.answers]
    return replace(deck, labels=labels, answers=answers)
