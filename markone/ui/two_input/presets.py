"""Ready-made sets of points."""

from dataclasses import dataclass

from markone.theory.textbook import Convention

Place = tuple[float, float]


@dataclass(frozen=True)
class Preset:
    points: tuple[tuple[Place, bool], ...]
    """Each place with whether it is positive, in the order shown."""
    convention: Convention = "signed"


def _gate(*outputs: int) -> tuple[tuple[Place, bool], ...]:
    return tuple(zip(((0, 0), (0, 1), (1, 0), (1, 1)), map(bool, outputs), strict=True))


_ABOVE = ((1.25, 1.05), (1.2, 0.6), (0.75, 1.25), (0.8, 0.75), (0.3, 1.15), (0.0, 1.3))
_BELOW = ((0.45, -0.15), (-0.15, 0.7), (0.85, 0.05), (0.35, 0.4), (0.05, 0.15), (1.2, -0.25))

PRESETS = {
    "clouds": Preset(
        tuple(point for above, below in zip(_ABOVE, _BELOW, strict=True) for point in ((above, True), (below, False)))
    ),
    "and": Preset(_gate(0, 0, 0, 1)),
    "or": Preset(_gate(0, 1, 1, 1)),
    # Under the signed convention XOR's weights cycle through zero, where there is no line to watch.
    "xor": Preset(_gate(0, 1, 1, 0), "threshold"),
    "empty": Preset(()),
}
