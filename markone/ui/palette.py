"""The colours. The photographs of the machine are black and white, so all of these are assumed."""

from functools import lru_cache

Colour = tuple[int, int, int]

BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)
ROOM: Colour = (13, 14, 15)
FRAME: Colour = (38, 42, 43)
ENAMEL: Colour = (176, 186, 176)
SLATE: Colour = (70, 79, 79)
WELL: Colour = (17, 18, 19)
STEEL: Colour = (196, 198, 194)
IVORY: Colour = (240, 233, 214)
PAPER: Colour = (244, 237, 217)
INK: Colour = (27, 31, 32)
FADED: Colour = (168, 174, 168)
"""Lesser text on a dark ground."""
SOFT: Colour = (206, 210, 200)
"""Secondary text on the kiosk's dark background."""
RED_INK: Colour = (178, 38, 30)

AMBER: Colour = (255, 176, 56)
"""Positive values, clockwise turns and excitatory wires."""
BLUE: Colour = (96, 196, 255)
"""Negative values, anticlockwise turns and inhibitory wires."""
GLOW: Colour = (255, 214, 138)
GREEN: Colour = (96, 226, 120)
RED: Colour = (255, 78, 60)


@lru_cache(512)
def mix(first: Colour, second: Colour, share: float) -> Colour:
    """`first` with this share of `second`."""
    red, green, blue = (round(one + (other - one) * share) for one, other in zip(first, second, strict=True))
    return red, green, blue


def contrast(first: Colour, second: Colour) -> float:
    """The ratio of two colours' luminances, from 1 to 21, as WCAG 2 defines it."""

    def luminance(colour: Colour) -> float:
        shares = (level / 255 for level in colour)
        red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    darker, lighter = sorted((luminance(first), luminance(second)))
    return lighter / darker


def signed(value: float) -> Colour:
    """Amber for a positive value, and otherwise blue."""
    return AMBER if value > 0 else BLUE
