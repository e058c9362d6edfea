"""What a person at the panel can do, and what they have selected. Mouse, keys and tests all act through it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from markone.cards.card import Card, Picture
from markone.cards.images import load_card
from markone.cards.live.sighting import Camera, Sighting
from markone.errors import InputError
from markone.files.writing import unused_name
from markone.machine.operator import Reading
from markone.panel.playback import SPEEDS, Playback
from markone.session.sources import open_session

if TYPE_CHECKING:
    from markone.ui.two_input.view import TwoInputView

Overlay = Literal["help", "two-input"]

_LABELS_PER_PAGE, _WIDE_LABELS_PER_PAGE = 10, 4
_LONGEST_NARROW_LABEL = 5
_SAVED_NAME = "machine.markone"
_NOTICE_SECONDS = 7.0


@dataclass(frozen=True)
class Question:
    """Asked before teaching that is not saved would be lost."""

    verb: str
    action: Callable[[], None]


class Desk:
    """The panel's commands and its state apart from the machine. `closed` is set when the user has quit."""

    watched = False
    """Whether the panel is only looked at, so that the bays offer nothing to press and write no sentences."""

    def __init__(self, playback: Playback) -> None:
        self.overlay: Overlay | None = None
        self.question: Question | None = None
        self.closed = self.shows_values = False
        self.camera: Camera | None = None
        self._sighting: Sighting | None = None
        self._had_camera = False
        self._load(playback)

    def _load(self, playback: Playback) -> None:
        self.playback, self.notice, self._notice_seconds = playback, "", 0.0
        self.unit: int | None = None
        """The A-unit whose wires are shown."""
        self.cell: tuple[int, int] | None = None
        """Where the keyboard's cursor stands on the retina, if it is there."""
        self.r_unit = self.page = 0
        narrow = max(map(len, playback.machine.labels)) <= _LONGEST_NARROW_LABEL
        self.page_size = _LABELS_PER_PAGE if narrow else _WIDE_LABELS_PER_PAGE
        self._dropped: Card | None = None
        self._picture: tuple[int, Picture] | None = None

    # What is on view

    @cached_property
    def two_input(self) -> "TwoInputView":
        """The two-input view. It is made on first use, since it imports SciPy's optimiser."""
        from markone.ui.two_input.view import TwoInputView

        return TwoInputView((640, 360))

    def say(self, notice: str) -> None:
        """Show a notice in place of the commentary for a while."""
        self.notice, self._notice_seconds = notice, _NOTICE_SECONDS

    def picture(self) -> Picture | None:
        """The picture on the easel, or None."""
        playback = self.playback
        if playback.card is None or playback.operator is None:
            return (
                self._dropped.picture
                if self._dropped
                else playback.machine.light
                if playback.machine.showings
                else None
            )
        if playback.fast_forwarding or (make := playback.operator.deck.picture) is None:
            return playback.machine.light
        if self._picture is None or self._picture[0] != playback.card:
            try:
                self._picture = playback.card, make(playback.card)
            except InputError as error:
                self._picture = playback.card, playback.machine.light
                self.say(str(error))
        return self._picture[1]

    def select(self, unit: int | None) -> None:
        """Show the wires and value of an A-unit, or of none."""
        self.unit, self.notice = unit, ""
        if unit is not None:
            self.cell = None
            self.r_unit = int(self.playback.machine.cabinet.sets.r_unit_of[unit])

    def toggle_overlay(self, overlay: Overlay | None) -> None:
        """Open an overlay, or close it if it is open. None closes any."""
        self.overlay = None if overlay == self.overlay else overlay

    def toggle_values(self) -> None:
        """Switch the retina's monitor between the light and the learned values."""
        self.shows_values, self.unit, self.notice = not self.shows_values, None, ""

    def page_labels(self) -> list[str]:
        """The labels on the TEACH buttons."""
        return self.playback.machine.labels[self.page * self.page_size :][: self.page_size]

    def turn_page(self, pages: int) -> None:
        """Move the TEACH buttons on through the labels, wrapping round."""
        self.page = (self.page + pages) % math.ceil(len(self.playback.machine.labels) / self.page_size)

    # The clock

    def tick(self, seconds: float, budget_seconds: float = math.inf) -> None:
        """Let time pass, as in `Playback.tick`. The machine waits while an overlay or a question covers it."""
        if self.overlay == "two-input":
            self.two_input.update(seconds)
        elif self.overlay is None and self.question is None:
            self.playback.tick(seconds, budget_seconds)
            self._notice_seconds -= seconds
            if self._notice_seconds < 0 and self.playback.working and not self.playback.paused:
                self.notice = ""
            if self.camera:
                self._follow(self.camera)

    def run(self, cards: int | None = None) -> None:
        """Start the operator, for this many cards or without end. A finished scenario starts again."""
        self.notice = ""
        if self.playback.finished and cards is None:
            self.seek(0, then_run=True)
            return
        self.playback.run(cards)
        if self.playback.operator is None:
            self.say("This machine was saved without cards. Drop an image on the window, or draw on the retina.")

    def pause(self) -> None:
        """Stop the machine's clock, or start it again."""
        self.playback.paused, self.notice = not self.playback.paused, ""

    def run_or_pause(self) -> None:
        """Pause if anything is moving; otherwise resume a paused turn, or start the operator."""
        if self.playback.moving or (self.playback.paused and not self.playback.working and self.playback.machine.turn):
            self.pause()
        else:
            self.run()

    def change_speed(self, notches: int) -> None:
        """Turn the speed selector; positive is faster."""
        if self._refuses("A real machine keeps its own pace."):
            return
        names = list(SPEEDS)
        self.playback.speed = names[max(0, min(len(names) - 1, names.index(self.playback.speed) + notches))]

    def seek(self, lessons: int, *, then_run: bool = False) -> None:
        """Go to this lesson of a scenario or record. Asks first if that would lose teaching."""

        def seek() -> None:
            self.playback.seek(lessons)
            self.notice, self._dropped = "", None
            if then_run:
                self.playback.run()

        if self.playback.length is not None and not self._refuses("A real machine cannot go back or skip."):
            self._confirm("Go back to the record" if self.playback.changed_by_hand else "Seek", seek)

    # Teaching by hand

    def teach(self, label: str) -> None:
        """Tell the machine that the card on show has this label."""
        playback, machine = self.playback, self.playback.machine
        self._take_over()
        reading = Reading(playback.cards, machine.time, playback.card or 0, label, machine.response)
        machine.teach(label)
        playback.add_reading(reading)

    def force(self, r_unit: int, state: bool) -> None:
        """Throw an R-unit's forcing switch to 0 or 1."""
        self._take_over()
        self.r_unit, machine = r_unit, self.playback.machine
        machine.force(r_unit, state)
        outcome = "the motors of its firing A-units turn" if machine.turn else "no motor has to turn"
        self.say(f"R{r_unit + 1} is forced to {state:d}: {outcome}.")

    def switch_cell(self, cell: tuple[int, int], lit: bool | None = None) -> bool:
        """Light or darken one cell of the retina; by default, toggle it. Returns whether it is lit."""
        switches = self.playback.machine.light >= 128
        lit = not switches[cell] if lit is None else lit
        if switches[cell] != lit:
            switches[cell] = lit
            self._show(switches)
        return lit

    def show_sighting(self, sighting: Sighting | None) -> None:
        """Put what the camera sees on the easel; None leaves the retina dark."""
        self._take_over()
        machine = self.playback.machine
        self._dropped = Card("camera", sighting.figure, sighting.figure) if sighting else None
        if sighting is None:
            machine.show_light(np.zeros_like(machine.light))
        elif sighting.light.shape == machine.light.shape:
            machine.show_light(sighting.light)
        else:  # A machine with another retina has been opened since.
            machine.show(Card("camera", sighting.figure, sighting.figure))

    def clear_retina(self) -> None:
        """Darken every cell."""
        self._show(np.zeros(self.playback.machine.light.shape, bool))

    def turn(self, unit: int, volts: float) -> None:
        """Turn an A-unit's knob by `volts`, and select it."""
        if self._refuses("Turn that knob on the machine itself."):
            return
        machine = self.playback.machine
        machine.set_values(machine.values[unit] + volts, [unit])
        self.select(unit)

    def zero(self) -> None:
        """Run every knob back to zero. Asks first if that would lose teaching."""

        def zero() -> None:
            self._take_over()
            self.playback.machine.zero()
            self.playback.unsaved = False
            self.say("Zeroing: every motor runs back to the centre, and all that was learned is gone.")

        self._confirm("Zero the knobs", zero)

    # Files

    def save(self, folder: Path = Path()) -> Path | None:
        """Store the machine in `folder` under a name that is not taken. Returns the file, or None if that failed."""
        try:
            path = self._store(folder / _SAVED_NAME)
        except (InputError, OSError) as error:
            self.say(f"Not saved: {error}")
            return None
        self.playback.unsaved = False
        self.say(f"Saved as {path.resolve()}")
        return path

    def drop(self, path: Path) -> None:
        """An image goes on the easel; anything else is opened in place of this machine."""
        if self.question is not None:
            return
        self.overlay = None
        try:
            if path.is_dir() or path.suffix.lower() in (".markone", ".toml"):
                if self._refuses("A real machine is on show; quit, and name the cards with the command."):
                    return
                opened = open_session(path)
                self._confirm(f"Open {path.name}", lambda: self._open(Playback(opened), list(opened.notes)))
            else:
                self._show_card(load_card(path))
        except InputError as error:
            self.say(str(error).replace(str(path), path.name))

    def close(self) -> None:
        """Quit. Asks first if that would lose teaching."""
        self._confirm("Quit", lambda: setattr(self, "closed", True))

    def answer(self, choice: Literal["save", "drop", "cancel"]) -> None:
        """Answer the open question. If saving fails, the action that was asked about is not done."""
        question, self.question = self.question, None
        if question and (choice == "drop" or (choice == "save" and self.save())):
            question.action()

    def _store(self, wanted: Path) -> Path:
        """Another panel may take the same name first, as when several save at a logout."""
        while True:
            path = unused_name(wanted)
            try:
                (self.playback.operator or self.playback.machine).save(path, force=False)
            except InputError:
                if not path.exists():
                    raise
            else:
                return path

    def _refuses(self, reason: str) -> bool:
        """Say why not, if a real machine is on show."""
        if self.playback.real:
            self.say(reason)
        return self.playback.real

    def _confirm(self, verb: str, action: Callable[[], None]) -> None:
        if self.playback.unsaved:
            self.question, self.overlay = Question(verb, action), None
        else:
            action()

    def _open(self, playback: Playback, notes: list[str]) -> None:
        self._load(playback)
        playback.skip(0)
        self.say(" ".join(notes))

    def _take_over(self) -> None:
        self.playback.take_over()
        self.notice, self.unit, self.shows_values = "", None, False

    def _follow(self, camera: Camera) -> None:
        """A card that is lowered is taken off the easel, unless another has been put there."""
        if (sighting := camera.latest()) is not self._sighting:
            on_easel = self._sighting and self._dropped and self._dropped.figure is self._sighting.figure
            if sighting or (on_easel and self.playback.card is None):
                self.show_sighting(sighting)
            self._sighting = sighting
        if self._had_camera and not camera.connected:
            self.say("The camera gives no picture. It will be used again when it does.")
        self._had_camera = camera.connected

    def _show_card(self, card: Card) -> None:
        self._take_over()
        self._dropped = card
        self.playback.machine.show(card)
        self.say("".join(f"{Path(card.name).name}: {note}. " for note in card.notes))

    def _show(self, switches: np.ndarray) -> None:
        unit = self.unit
        self._take_over()
        self._dropped, self.unit = None, unit
        self.playback.machine.show(switches)
