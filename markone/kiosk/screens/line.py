"""Try a line: the visitor looks for a straight line that parts XOR's four dots, or those of an easier puzzle."""

from functools import partial

from pygame import Rect, Vector2

from markone.kiosk.view.layout import square
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.theory.textbook import Plane
from markone.ui.icons import paint_mark
from markone.ui.input import Finger
from markone.ui.page import Button
from markone.ui.palette import AMBER, GREEN, IVORY
from markone.ui.shapes import Point
from markone.ui.two_input.walkthrough import HIGH, LOW, Walkthrough

_MIDDLE = Vector2(0.5, 0.5)
_LEAST_STROKE = 0.08
_TURN_DEGREES = 45
_SLIDES = (0.3, -0.3)
"""How far from the middle the keys can put the line."""
_TRIES_BEFORE_TELLING = 3
_BUTTON_WIDTH, _SMALL_BUTTON_WIDTH = 420, 290


class HandDrawnLine(Walkthrough):
    """A preset's points, with a line that is placed by hand and never learns."""

    def __init__(self, preset: str) -> None:
        self._plane = Plane((0.0, 0.0), 0.0)
        super().__init__(preset)

    @property
    def plane(self) -> Plane:
        return self._plane

    @property
    def margin(self) -> None:
        """None, so that no rails are drawn beside the line."""

    @property
    def marks(self) -> list[bool]:
        """Whether each point is on its own side; empty while there is no line."""
        return (self._clearances() > 1e-6).tolist() if any(self._plane.weights) else []

    def place(self, through: Vector2, along: Vector2) -> None:
        """Lay the line, with plus on whichever side suits more of the points."""
        normal, scores = along.normalize().rotate(90), {}
        for side in (normal, -normal):
            self._plane = Plane((side.x, side.y), -side.dot(through))
            scores[self._plane] = sum(self.marks)
        self._plane = max(scores, key=scores.__getitem__)
        self.version += 1


class TryALine(Screen):
    """A stroke across the dots lays the line. The keys turn it and slide it. It leads back to the screen `before`."""

    name = "line"

    def __init__(self, visit: Visit, before: Screen, preset: str = "xor") -> None:
        super().__init__(visit)
        self._before, self.line = before, HandDrawnLine(preset)
        self.place = Rect(0, 0, 0, 0)
        """Where the dots were last shown."""
        self._strokes: dict[Finger, Vector2] = {}
        self._tries = self._turns = self._slides = 0

    def press(self, finger: Finger, point: Point) -> None:
        if self.place.collidepoint(point):
            self._strokes[finger] = self._inputs_at(point)

    def drag(self, finger: Finger, point: Point) -> None:
        if finger in self._strokes:
            along = self._inputs_at(point) - self._strokes[finger]
            if along.length() > _LEAST_STROKE:
                self.line.place(self._strokes[finger], along)

    def lift(self, finger: Finger) -> None:
        if self._strokes.pop(finger, None) is not None and self.line.marks:
            self._tries += 1

    def compose(self, page: KioskPage) -> None:
        visit, line, marks = self.visit, self.line, self.line.marks
        solved, xor = bool(marks) and all(marks), line.preset == "xor"
        state, colour = "score" if marks else "try", IVORY
        if solved:
            state, colour = "solved", GREEN
        elif xor and self._tries >= _TRIES_BEFORE_TELLING:
            state, colour = "none", AMBER
        paper, panel = page.split(page.stage, 1, 3.2 if page.portrait else 1.3, gap=20)
        page.room(panel)
        page.paper(paper)
        headline, subline = (page.say(key, right=sum(marks)) for key in (f"line.{state}", f"line.{state}_why"))
        page.heading(headline, subline, colour=colour)
        page.text(
            paper.inflate(-72, -32), page.say("line.dots"), 42 if page.portrait else 50, align="left", spoken=True
        )
        self.place = square(panel.inflate(-64, -64)).move_to(center=panel.center)
        visit.context.instruments.scope(page, self.place, line)
        side = self.place.width // 12
        for (x, y), right in zip(line.places, marks, strict=False):
            across, down = Vector2(x - LOW, HIGH - y) * self.place.width / (HIGH - LOW) + self.place.topleft
            page.piece(Rect(across + side / 4, down - side * 1.25, side, side), paint_mark, right)
        other = partial(self._open, "or" if xor else "xor")
        page.default = "turn"
        page.actions(
            [
                Button("back", page.say("keys.back"), partial(visit.go, self._before), "back", solved),
                Button("turn", page.say("line.turn"), partial(self._move, 1, 0), "clockwise"),
                Button("slide", page.say("line.slide"), partial(self._move, 0, 1), "lower"),
                Button("puzzle", page.say("line.easier" if xor else "line.harder"), other, "dice", state == "none"),
            ]
        )

    def _open(self, preset: str) -> None:
        self.visit.go(TryALine(self.visit, self._before, preset))

    def _inputs_at(self, point: Point) -> Vector2:
        across, down = (Vector2(point) - self.place.topleft) * (HIGH - LOW) / self.place.width
        return Vector2(LOW + across, HIGH - down)

    def _move(self, turns: int, slides: int) -> None:
        self._turns, self._slides, self._tries = self._turns + turns, self._slides + slides, self._tries + 1
        along = Vector2(1, 0).rotate(-_TURN_DEGREES * self._turns)
        self.line.place(_MIDDLE + along.rotate(-90) * _SLIDES[self._slides % len(_SLIDES)], along)


def invite_to_line(page: KioskPage, visit: Visit, rect: Rect) -> Rect:
    """Add the button that opens `TryALine` under `rect`, or beside it if it is low. Returns the room that is left."""
    height = page.action_row().height
    button = Button("line", page.say("line.key"), lambda: visit.go(TryALine(visit, visit.screen)), "pencil")
    if page.access.lowered:
        rest, side = page.columns(rect, rect.width - _SMALL_BUTTON_WIDTH - 16, _SMALL_BUTTON_WIDTH, gap=16)
        page.tile(button, side, "", ["pencil"])
        return rest
    rest, foot = page.rows(rect, rect.height - height - 12, height, gap=12)
    page.wide_button(button, Rect(0, 0, _BUTTON_WIDTH, height).move_to(center=foot.center))
    return rest
