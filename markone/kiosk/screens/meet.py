"""Meet the machine: the whole installation at work, and a closer look at whichever part is touched."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal

from pygame import Surface

from markone.kiosk.activities.demonstration import Demonstration, crooked_letters
from markone.kiosk.view.installation import scene
from markone.kiosk.view.installation.scene import PARTS, Shot
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.input import Finger
from markone.ui.page import Button
from markone.ui.shapes import Point

GLIDE_SECONDS, DOOR_SECONDS = 1.0, 1.0
_REST_SECONDS = 0.6
_CARDS = 40


class AtWork(Screen):
    """A screen on which an operator teaches E and X, over and over. Its machine's clock starts at `start_us`."""

    view: MachineView

    def __init__(self, visit: Visit, start_us: int = 0) -> None:
        super().__init__(visit)
        exhibit = visit.exhibit
        self.show = Demonstration(exhibit.spec, crooked_letters(), exhibit.seed, _CARDS, start_us=start_us)
        self.view = visit.view_of(self.show.machine)
        self.shot: Shot | None = None
        """The view of the installation that was last composed."""

    def update(self, seconds: float) -> None:
        self.show.advance(seconds)
        if not self.show.changing_card:
            self.view.update(seconds, self.show.card)


class Meet(AtWork):
    """Moves in on `part`, one of `PARTS`, or with None shows it all. The lit button leads `onward` by `go_onward`."""

    name = "meet"

    def __init__(
        self, visit: Visit, part: str | None, onward: Literal["teach", "inside"], go_onward: Callable[[], None]
    ) -> None:
        super().__init__(visit)
        self._onward, self._go_onward = onward, go_onward
        self.part: str | None = None
        self._left: str | None = None
        self._wanted = part
        self._seconds = math.inf
        """Since the move to `part` began."""
        self._overview: tuple[Shot, Surface] | None = None
        self._page: KioskPage | None = None
        self._move_to(part)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self._seconds += seconds
        self._move_to(self._wanted)

    def press(self, finger: Finger, point: Point) -> None:
        if self.shot and self._page and (part := self.shot.part_at(self._page.viewport.at(*point))):
            self._move_to(part)

    def compose(self, page: KioskPage) -> None:
        words, window = f"meet.{self.part or 'all'}", page.stage.inflate(-8, -8)
        page.room(None)
        page.heading(page.say(words), page.say(f"{words}_why"))
        page.well(window)
        self._page, self.shot = page, Shot.of(page, self.part, window)
        if self._seconds < GLIDE_SECONDS:
            self._compose_glide(page, Shot.of(page, None, window), Shot.of(page, self._left, window), self.shot)
        else:
            scene.compose_installation(page, self.shot, self.view)
            if self.part == "plugboard":
                openness = scene.eased((self._seconds - GLIDE_SECONDS) / DOOR_SECONDS)
                scene.compose_open_plugboard(page, self.shot, self.view, self.visit.context.instruments, openness)
        following = PARTS[(PARTS.index(self.part) + 1) % len(PARTS)] if self.part else PARTS[0]
        page.actions(
            [
                Button("whole", page.say("meet.whole"), partial(self._move_to, None) if self.part else None, "lens"),
                Button("part", page.say("meet.next"), partial(self._move_to, following), "next"),
                Button(
                    "onward",
                    page.say(f"menu.{self._onward}"),
                    self._go_onward,
                    "pencil" if self._onward == "teach" else "eye",
                    lit=True,
                ),
            ]
        )

    def _compose_glide(self, page: KioskPage, whole: Shot, start: Shot, end: Shot) -> None:
        if self._overview is None or self._overview[0] != whole:
            self._overview = whole, scene.picture_of(whole, self.view)
        share = self._seconds / GLIDE_SECONDS
        page.draw(
            page.viewport.rect(*page.stage.inflate(-8, -8)),
            scene.paint_glide,
            self._overview[1],
            whole,
            start,
            end,
            share,
        )

    def _move_to(self, part: str | None) -> None:
        """The last move is first finished and rested from, so that drumming fingers cannot make the picture flash."""
        self._wanted = part
        if part != self.part and self._seconds >= GLIDE_SECONDS + _REST_SECONDS:
            self._left, self.part, self._seconds, self._overview = self.part, part, 0, None
