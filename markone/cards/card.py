"""One card, as it stands on the easel before the camera has framed it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
"""Grey [height, width] or RGB [height, width, 3]."""

Polarity = Literal["auto", "dark", "light", "usually-dark", "usually-light"]
"""Whether a figure is darker or lighter than its ground. `usually-` decides only an ambiguous card."""

BLANK_NOTE = "the card is blank: no figure stands out from the ground"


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

    @property
    def blank(self) -> bool:
        return bool(self.figure.max() < 128)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the owner of the card should be told. A note does not repeat the card's name."""
        return (*self.remarks, BLANK_NOTE) if self.blank else self.remarks
