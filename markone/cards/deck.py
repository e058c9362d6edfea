"""A labelled stack of cards, as the retina receives them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from markone.wording import summarise

Framing = Literal["fit", "fixed"]
Light = NDArray[np.uint8]
"""Light on each photocell, 0 (dark) to 255 (fully lit). An exact cell fires from 128."""

MAX_CARDS = 100_000
_MOST_SHOWN = 52


@dataclass(frozen=True, repr=False)
class Deck:
    """Labelled cards, ready for an `Operator` or an `Ensemble` to show. `len(deck)` counts them.

    Attributes:
        labels: The names of the classes.
        light: uint8 [cards, side, side]: the light on each photocell, from 0 (dark) to 255.
        answers: int64 [cards]: the index in `labels` of each card's label.
        picture: Given a card's index, returns its picture for display: grey [height, width] or RGB
            [height, width, 3]. None if the cards have no pictures.
        groups: int64 [cards]: equal for cards that are copies of one picture, which a split must keep together. It
            suits the `groups` of scikit-learn's splitters. None if no copies were looked for.
    """

    labels: tuple[str, ...]
    light: Light
    answers: NDArray[np.int64]
    picture: Callable[[int], NDArray[np.uint8]] | None = None
    groups: NDArray[np.int64] | None = None

    def __len__(self) -> int:
        return len(self.answers)

    def __repr__(self) -> str:
        side = self.light.shape[-1]
        return f"<Deck of {len(self):,} cards, {side} x {side}, labels {summarise(self.labels)}>"

    def _repr_html_(self) -> str:
        from markone.cards.display import pictures_html, summary_html

        each = max(_MOST_SHOWN // len(self.labels), 1)
        shown = [card for label in np.unique(self.answers) for card in np.flatnonzero(self.answers == label)[:each]]
        pictures = [(self.labels[self.answers[card]], self.light[card] / 255) for card in shown[:_MOST_SHOWN]]
        caption = "The light on the retina" + (f", for {len(pictures)} of them" if len(pictures) < len(self) else "")
        facts = {"cards": f"{len(self):,}", "labels": summarise(self.labels, 8)}
        return summary_html("Deck", facts, (caption, pictures_html(pictures)))

    def take(self, cards: Sequence[int] | NDArray[np.int64]) -> "Deck":
        """Select cards.

        Args:
            cards: Their indices, in the order wanted. An index may repeat.

        Returns:
            A deck of those cards, with the same labels.

        Raises:
            IndexError: An index is outside the deck.
        """
        chosen = np.arange(len(self))[list(cards) if isinstance(cards, Sequence) else cards]
        picture = None if self.picture is None else partial(_selected_picture, self.picture, chosen)
        groups = None if self.groups is None else self.groups[chosen]
        return Deck(self.labels, self.light[chosen], self.answers[chosen], picture, groups)

    def originals(self) -> NDArray[np.int64]:
        """[cards]: the index of the first card in each card's group of copies; its own if it has no copy."""
        if self.groups is None:
            return np.arange(len(self))
        _, first, group = np.unique(self.groups, return_index=True, return_inverse=True)
        return first[group]


def joined(decks: Sequence[Deck]) -> Deck:
    """The cards of several decks that have the same labels, one deck after another."""
    if len(decks) == 1:
        return decks[0]
    light, answers = np.concatenate([deck.light for deck in decks]), np.concatenate([deck.answers for deck in decks])
    return Deck(
        decks[0].labels, light, answers, partial(_joined_picture, decks) if all(d.picture for d in decks) else None
    )


def _joined_picture(decks: Sequence[Deck], card: int) -> NDArray[np.uint8]:
    for deck in decks:
        if card < len(deck) and deck.picture:
            return deck.picture(card)
        card -= len(deck)
    raise IndexError("the card is outside the deck")


def _selected_picture(
    picture: Callable[[int], NDArray[np.uint8]], chosen: NDArray[np.int64], card: int
) -> NDArray[np.uint8]:
    return picture(int(chosen[card]))
