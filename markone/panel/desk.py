"""What a person at the panel can do, and what they are looking at. Mouse, keys and tests all come through here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from markone.cards.card import Card, Picture
from markone.cards.images import load_card
from markone.errors import InputError
from markone.files.writing import unused_name
from markone.machine.operator import Reading
from markone.panel.playback import SPEEDS, Playback
from markone.session.sources import open_session

if TYPE_CHECKING:
    from markone.ui.two_input.view import TwoInputView

Overlay = Literal["help", "two-input"]

_KEYS_TO_A_PAGE, _WIDE_KEYS_TO_A_PAGE = 10, 4
_LONGEST_NARROW_LABEL = 5
_SAVED_NAME = "machine.markone"
_NOTICE_SECONDS = 7.0


@dataclass(frozen=True)
class Question:
    """Asked before teaching that is not saved would be lost."""

    verb: str
    action: Callable[[], None]


class Desk:
    def __init__(self, session: Playback) -> None:
        self.overlay: Overlay | None = None
        self.question: Question | None = None
        self.closed = self.shows_values = False
        self._sit_at(session)

    def _sit_at(self, session: Playback) -> None:
        self.session, self.notice, self._notice_seconds = session, "", 0.0
        self.unit: int | None = None
        """The A-unit whose wires are shown."""
        self.cell: tuple[int, int] | None = None
        """Where the keyboard's cursor stands on the retina, if it is there."""
        self.r_unit = self.page = 0
        narrow = max(map(len, session.machine.labels)) <= _LONGEST_NARROW_LABEL
        self.page_size = _KEYS_TO_A_PAGE if narrow else _WIDE_KEYS_TO_A_PAGE
        self._dropped: Card | None = None
        self._picture: tuple[int, Picture] | None = None

    # What is on view

    @cached_property
    def two_input(self) -> "TwoInputView":
        """Made when first wanted, since it needs SciPy's optimiser."""
        from markone.ui.two_input.view import TwoInputView

        return TwoInputView((640, 360))

    def say(self, notice: str) -> None:
        """Put a line in place of the commentary for a while."""
        self.notice, self._notice_seconds = notice, _NOTICE_SECONDS

    def picture(self) -> Picture | None:
        """What stands on the easel."""
        session = self.session
        if session.card is None or session.operator is None:
            return (
                self._dropped.picture if self._dropped else session.machine.light if session.machine.showings else None
            )
        if session.hurrying or (make := session.operator.deck.picture) is None:
            return session.machine.light
        if self._picture is None or self._picture[0] != session.card:
            try:
                self._picture = session.card, make(session.card)
            except InputError as error:
                self._picture = session.card, session.machine.light
                self.say(str(error))
        return self._picture[1]

    def select(self, unit: int | None) -> None:
        self.unit, self.notice = unit, ""
        if unit is not None:
            self.cell = None
            self.r_unit = int(self.session.machine.cabinet.sets.r_unit_of[unit])

    def toggle_overlay(self, overlay: Overlay | None) -> None:
        self.overlay = None if overlay == self.overlay else overlay

    def toggle_values(self) -> None:
        self.shows_values, self.unit, self.notice = not self.shows_values, None, ""

    def page_labels(self) -> list[str]:
        """The labels that the TEACH keys now bear."""
        return self.session.machine.labels[self.page * self.page_size :][: self.page_size]

    def turn_page(self, pages: int) -> None:
        self.page = (self.page + pages) % math.ceil(len(self.session.machine.labels) / self.page_size)

    # The clock

    def tick(self, seconds: float, budget_seconds: float = math.inf) -> None:
        """The machine waits while an overlay or a question covers it."""
        if self.overlay == "two-input":
            self.two_input.update(seconds)
        elif self.overlay is None and self.question is None:
            self.session.tick(seconds, budget_seconds)
            self._notice_seconds -= seconds
            if self._notice_seconds < 0 and self.session.working and not self.session.paused:
                self.notice = ""

    def run(self, cards: int | None = None) -> None:
        self.notice = ""
        if self.session.finished and cards is None:
            self.seek(0, then_run=True)
            return
        self.session.run(cards)
        if self.session.operator is None:
            self.say("This machine was saved without cards. Drop an image on the window, or draw on the retina.")

    def pause(self) -> None:
        self.session.paused, self.notice = not self.session.paused, ""

    def run_or_pause(self) -> None:
        if self.session.moving or (self.session.paused and not self.session.working and self.session.machine.turn):
            self.pause()
        else:
            self.run()

    def change_speed(self, notches: int) -> None:
        names = list(SPEEDS)
        self.session.speed = names[max(0, min(len(names) - 1, names.index(self.session.speed) + notches))]

    def seek(self, lessons: int, *, then_run: bool = False) -> None:
        def seek() -> None:
            self.session.seek(lessons)
            self.notice, self._dropped = "", None
            if then_run:
                self.session.run()

        if self.session.length is not None:
            self._guarded("Go back to the record" if self.session.handled else "Seek", seek)

    # Teaching by hand

    def teach(self, label: str) -> None:
        session, machine = self.session, self.session.machine
        self._take_over()
        reading = Reading(session.cards, machine.time, session.card or 0, label, machine.response)
        machine.teach(label)
        session.chart(reading)

    def force(self, r_unit: int, state: bool) -> None:
        self._take_over()
        self.r_unit, machine = r_unit, self.session.machine
        machine.force(r_unit, state)
        outcome = "the motors of its firing A-units turn" if machine.turn else "no motor has to turn"
        self.say(f"R{r_unit + 1} is forced to {state:d}: {outcome}.")

    def switch_cell(self, cell: tuple[int, int], lit: bool | None = None) -> bool:
        """Light or darken one cell of the retina, by default whichever it is not. Returns what it now is."""
        switches = self.session.machine.light >= 128
        lit = not switches[cell] if lit is None else lit
        if switches[cell] != lit:
            switches[cell] = lit
            self._show(switches)
        return lit

    def clear_retina(self) -> None:
        self._show(np.zeros(self.session.machine.light.shape, bool))

    def turn(self, unit: int, volts: float) -> None:
        """Turn a knob by so much."""
        machine = self.session.machine
        machine.set_values(machine.values[unit] + volts, [unit])
        self.select(unit)

    def zero(self) -> None:
        def zero() -> None:
            self._take_over()
            self.session.machine.zero()
            self.session.unsaved = False
            self.say("Zeroing: every motor runs back to the centre, and all that was learned is gone.")

        self._guarded("Zero the knobs", zero)

    # Files

    def save(self, folder: Path = Path()) -> Path | None:
        """Store the machine in `folder` under a name that is not taken. Returns the file, or None if that failed."""
        try:
            path = self._store(folder / _SAVED_NAME)
        except (InputError, OSError) as error:
            self.say(f"Not saved: {error}")
            return None
        self.session.unsaved = False
        self.say(f"Saved as {path.resolve()}")
        return path

    def drop(self, path: Path) -> None:
        """An image goes on the easel; anything else is opened in place of this machine."""
        if self.question is not None:
            return
        self.overlay = None
        try:
            if path.is_dir() or path.suffix.lower() in (".markone", ".toml"):
                opened = open_session(path)
                self._guarded(f"Open {path.name}", lambda: self._open(Playback(opened), list(opened.notes)))
            else:
                self._put_up(load_card(path))
        except InputError as error:
            self.say(str(error).replace(str(path), path.name))

    def close(self) -> None:
        self._guarded("Quit", lambda: setattr(self, "closed", True))

    def answer(self, choice: Literal["save", "drop", "cancel"]) -> None:
        question, self.question = self.question, None
        if question and (choice == "drop" or (choice == "save" and self.save())):
            question.action()

    def _store(self, wanted: Path) -> Path:
        """Another panel may take the same name first, as when several save at a logout."""
        while True:
            path = unused_name(wanted)
            try:
                (self.session.operator or self.session.machine).save(path, force=False)
            except InputError:
                if not path.exists():
                    raise
            else:
                return path

    def _guarded(self, verb: str, action: Callable[[], None]) -> None:
        if self.session.unsaved:
            self.question, self.overlay = Question(verb, action), None
        else:
            action()

    def _open(self, session: Playback, notes: list[str]) -> None:
        self._sit_at(session)
        session.skip(0)
        self.say(" ".join(notes))

    def _take_over(self) -> None:
        self.session.take_over()
        self.notice, self.unit, self.shows_values = "", None, False

    def _put_up(self, card: Card) -> None:
        self._take_over()
        self._dropped = card
        self.session.machine.show(card)
        self.say("".join(f"{Path(card.name).name}: {note}. " for note in card.notes))

    def _show(self, switches: np.ndarray) -> None:
        unit = self.unit
        self._take_over()
        self._dropped, self.unit = None, unit
        self.session.machine.show(switches)
