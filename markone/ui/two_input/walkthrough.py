"""The textbook perceptron, taken through its points slowly enough to watch. Nothing here draws."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from markone.core.arrays import Floats
from markone.theory.separation import Separation, separate
from markone.theory.textbook import Convention, Perceptron, Plane, Step

Place = tuple[float, float]
"""The values of the two inputs."""

LOW, HIGH = -0.5, 1.5
"""The range of both inputs."""
ETA = 0.5
MAX_POINTS = 60
LOOK_SECONDS = 0.5
TURN_SECONDS = 0.9
_CLEAN_PASS_SECONDS = 3.0
_GRID = 20
_SKIPPED_EXAMPLES = 4000
_LEAST_DIAL = 2.5


@dataclass(frozen=True)
class Preset:
    """A ready-made set of points, with the rule that shows it best."""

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


class Walkthrough:
    """Points, and a perceptron that learns them. Any change to the points starts the learning again from zero."""

    def __init__(self, preset: str = "clouds") -> None:
        self.running = False
        """Whether each step follows the last by itself. It stays on when learning settles, or there are no points."""
        self.version = 0
        """Changes whenever there is something new to draw."""
        self.load(preset)

    # The points

    def load(self, preset: str) -> None:
        """Replace the points and the rule with those of one of `PRESETS`."""
        chosen = PRESETS[preset]
        self.places = [place for place, _ in chosen.points]
        self.positive = [positive for _, positive in chosen.points]
        self.convention: Convention = chosen.convention
        self._changed(preset)

    def add(self, place: Place, positive: bool) -> bool:
        """Add a point, rounded to a twentieth. Returns False if that place is taken, or there is no room."""
        x, y = (min(max(round(value * _GRID), LOW * _GRID + 1), HIGH * _GRID - 1) / _GRID for value in place)
        if (x, y) in self.places or len(self.places) >= MAX_POINTS:
            return False
        self.places.append((x, y))
        self.positive.append(positive)
        self._changed()
        return True

    def remove(self, index: int) -> None:
        """Remove the point of this index."""
        del self.places[index], self.positive[index]
        self._changed()

    def set_convention(self, convention: Convention) -> None:
        """Change the learning rule, and start again."""
        self.convention = convention
        self._changed(self.preset)

    def nearest(self, place: Place, within: float) -> int | None:
        """The index of the nearest point within this distance, or None."""
        near = [(math.dist(place, other), index) for index, other in enumerate(self.places)]
        return min(near)[1] if near and min(near)[0] <= within else None

    # Learning

    def restart(self) -> None:
        """Put the knobs back to zero."""
        self._learner = self._new_learner()
        self.latest: Step | None = None
        """The example in hand, or the last that was taken."""
        self.wrong: deque[bool] = deque(maxlen=100)
        """Whether each of the latest examples was a mistake."""
        self.examples = 0
        self._seconds = self._length = 0.0
        self.version += 1

    def step(self) -> None:
        """Take the next example, at once finishing any turn that is under way. A settled walkthrough takes none."""
        if self._learner and not self._learner.converged:
            self.latest = self._learner.step()
            self.wrong.append(self.latest.mistake)
            self.examples += 1
            glance = min(LOOK_SECONDS, _CLEAN_PASS_SECONDS / len(self.places))
            self._seconds, self._length = 0.0, LOOK_SECONDS + TURN_SECONDS if self.latest.mistake else glance
            self.version += 1

    def skip(self) -> None:
        """Learn at once until it settles, or for 4,000 examples."""
        for _ in range(_SKIPPED_EXAMPLES):
            self.step()
        self._seconds = self._length

    def advance(self, seconds: float) -> None:
        """Let time pass: finish the present step, and if `running` take more."""
        while seconds > 0:
            if self.running and self._seconds >= self._length:
                self.step()
            if self._seconds >= self._length:
                return
            reached = self._seconds + seconds
            self._seconds, seconds = min(self._length, reached), reached - self._length
            self.version += self._seconds > LOOK_SECONDS or self._seconds == self._length

    # What there is to see

    @property
    def plane(self) -> Plane:
        """The knobs as they stand at this instant, in mid-turn too."""
        if self.latest is None:
            return Plane((0.0, 0.0), 0.0, self.convention)
        before, after = self.latest.before, self.latest.after
        if self._seconds >= self._length:
            return after
        share = (1 - math.cos(math.pi * max(0, self._seconds - LOOK_SECONDS) / TURN_SECONDS)) / 2
        *weights, bias = (old + (new - old) * share for old, new in zip(knobs(before), knobs(after), strict=True))
        return Plane(tuple(weights), bias, self.convention)

    @property
    def turning(self) -> bool:
        """Whether the knobs are moving."""
        return LOOK_SECONDS < self._seconds < self._length

    @property
    def settled(self) -> bool:
        """Whether a whole pass has gone by without a mistake."""
        return self._learner is not None and self._learner.converged and self._seconds >= self._length

    @property
    def mistakes(self) -> int:
        """The mistakes so far."""
        return self._learner.mistakes if self._learner else 0

    @property
    def passes(self) -> int:
        """The passes begun."""
        return math.ceil(self.examples / max(1, len(self.places)))

    @property
    def margin(self) -> float | None:
        """How far the line clears every point; below zero, how far the worst is on the wrong side. None if no line."""
        length = math.hypot(*self.plane.weights)
        return float(self._clearances().min()) / length if length else None

    @property
    def worst(self) -> int:
        """The point that sets the margin."""
        return int(self._clearances().argmin())

    def _clearances(self) -> Floats:
        return self.plane.sums(self.places) * np.where(self.positive, 1.0, -1.0)

    def _changed(self, preset: str | None = None) -> None:
        self.preset = preset
        """The name of the points, until they are edited."""
        self.separation: Separation | None = separate(self.places, self.positive) if self.places else None
        """None if no line parts the points, or if there are none."""
        self.dial = self._dial()
        """The value at the end of a knob's dial. The knobs have no stops."""
        self.restart()

    def _dial(self) -> float:
        """Wide enough for the first passes, so that turns are as large as they can be shown."""
        learner, dial = self._new_learner(), _LEAST_DIAL
        while learner and not learner.converged and len(learner.errors_per_pass) < 40:
            learner.finish_pass()
            while max(map(abs, knobs(learner.plane))) > dial:
                dial *= 2
        return dial

    def _new_learner(self) -> Perceptron | None:
        return Perceptron(self.places, self.positive, self.convention, ETA) if self.places else None


def knobs(plane: Plane) -> tuple[float, ...]:
    """The two weights and the bias."""
    return *plane.weights, plane.bias
