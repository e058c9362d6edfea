"""The lesson's three knobs: a weight for each input, and the bias."""

from collections.abc import Sequence

from pygame import Rect, Surface

from markone.spec.loading import load_spec
from markone.ui.instruments.dial import Dial
from markone.ui.two_input.lesson import Lesson, knobs

_MARKS = 10


class Knobs:
    """Three dials, drawn over whatever is there. A wedge on each shows how far the latest mistake has turned it."""

    def __init__(self, rects: Sequence[Rect]) -> None:
        scale = load_spec("ideal", {"potentiometer.travel_volts": _MARKS, "potentiometer.step_volts": 1})
        self._dials = [Dial(rect, scale) for rect in rects]

    def draw(self, surface: Surface, lesson: Lesson) -> None:
        plane, marks = lesson.plane, _MARKS / lesson.dial
        before, after = (lesson.latest.before, lesson.latest.after) if lesson.latest else (plane, plane)
        for dial, value, old, new in zip(self._dials, knobs(plane), knobs(before), knobs(after), strict=True):
            dial.show(surface, value * marks, ((new > old) - (new < old)) * lesson.turning, old * marks)
