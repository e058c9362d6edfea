"""One card: a picture and its figure, before the camera frames it."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from markone.cards.segmentation import Tone, find_figure
from markone.errors import InputError, suggestion

Picture = NDArray[np.uint8]
"""Grey [height, width] or RGB [height, width, 3]."""

Polarity = Literal["auto", "dark", "light", "usually-dark", "usually-light"]
"""Whether a figure is darker or lighter than its ground. `usually-` decides only an ambiguous card."""

BLANK_NOTE = "the card is blank: no figure stands out from the ground"
AMBIGUOUS_NOTE = "the figure could be either the dark or the light part; --figure says which"


@dataclass(frozen=True, eq=False)
class Card:
    """A small picture and the figure found on it."""

    name: str
    picture: Picture = field(repr=False)
    """What a viewer shows."""
    figure: NDArray[np.uint8] = field(repr=False)
    """[height, width]: how much of each pixel the figure covers, 0 to 255. It is present from 128."""
    remarks: tuple[str, ...] = ()
    """What was decided in reading the file."""
    shift_cells: tuple[float, float] = (0.0, 0.0)
    """How far right and down the operator slides the card once it is framed."""
    photographed: bool = False
    """Whether the figure was found in the picture. A drawn card's figure is given, and no polarity changes it."""
    polarity: Tone | None = None
    """Whether the figure is darker or lighter than its ground. None if blank, drawn, or without a plain ground."""
    doubts: tuple[str, ...] = ()
    """The reasons why the figure may be wrong, in plain words."""

    @classmethod
    def from_picture(
        cls, name: str, picture: Picture, remarks: tuple[str, ...] = (), figure: Polarity = "auto"
    ) -> "Card":
        """The card that a small picture shows, read in the polarity `figure`. Raises InputError if that is unknown."""
        found = find_figure(picture)
        doubts = (AMBIGUOUS_NOTE, *found.doubts) if found.ambiguous else found.doubts
        card = cls(name, picture, found.cover, remarks, photographed=True, polarity=found.polarity, doubts=doubts)
        return card.with_polarity(figure)

    @property
    def blank(self) -> bool:
        """Whether there is no figure."""
        return bool(self.figure.max() < 128)

    @property
    def ambiguous(self) -> bool:
        """Whether the picture could be read in either polarity, and nothing has settled which."""
        return AMBIGUOUS_NOTE in self.doubts

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should be told. A note does not repeat the card's name."""
        return (*self.remarks, BLANK_NOTE, *self.doubts) if self.blank else (*self.remarks, *self.doubts)

    def with_polarity(self, polarity: Polarity) -> "Card":
        """This card, read in a given polarity. A drawn card is returned as it is.

        Args:
            polarity: "auto" changes nothing. "dark" and "light" overrule what was found. "usually-dark" and
                "usually-light" decide only an ambiguous card.

        Returns:
            The card, which is ambiguous only after "auto".

        Raises:
            InputError: There is no such polarity.
        """
        if polarity not in get_args(Polarity):
            raise InputError(f"there is no polarity {polarity!r}; {suggestion(polarity, get_args(Polarity))}")
        if polarity == "auto" or not self.photographed or (polarity.startswith("usually") and not self.ambiguous):
            return self
        wanted: Tone = "dark" if polarity.endswith("dark") else "light"
        if wanted == self.polarity:
            return replace(self, doubts=tuple(doubt for doubt in self.doubts if doubt != AMBIGUOUS_NOTE))
        found = find_figure(self.picture, wanted)
        return replace(self, figure=found.cover, polarity=found.polarity, doubts=found.doubts)
