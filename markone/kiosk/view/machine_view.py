"""A machine's state, filtered for display: knobs move freely, but lamps never flash."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter

from markone.core.arrays import Floats, Ints
from markone.kiosk.activities.stimuli import Stimulus
from markone.machine.events import Event
from markone.machine.machine import Machine
from markone.machine.operator import Reading

HOLD_SECONDS = 0.3
"""The least time between two changes of the lamps. A flash is two changes, so there are under two a second."""
DIALS = 4


class MachineView:
    """Listens to a machine. It also chooses the knobs to enlarge, two at each of the first turns, and keeps them.

    `dials` is a list in which to keep that choice, so that it can outlast the view.
    """

    def __init__(self, machine: Machine, dials: list[int] | None = None) -> None:
        self.machine, self.snapshot = machine, machine.snapshot()
        self.card: Stimulus | None = None
        """The card that the lamps of `snapshot` show, if `update` is told of it."""
        self.changes = 0
        """Goes up whenever the lamps change."""
        self.dials = [] if dials is None else dials
        self.from_volts: Floats | None = None
        """Where the knobs stood before they turned for the card on show."""
        self.turning_by_hand: Ints | None = None
        """For each knob 1, -1 or 0, to be shown in place of the motors' own directions."""
        self.reading: Reading | None = None
        """How the card on show was judged, if it has been. It waits for the lamps of that card."""
        self._reading: Reading | None = None
        self._held_seconds = HOLD_SECONDS
        self._subscription = machine.listen(self._hear, ("show_light", "teach", "motor_on"))

    def close(self) -> None:
        """Stop listening to the machine."""
        self.machine.listeners.remove(self._subscription)

    def update(self, seconds: float, card: Stimulus | None = None) -> None:
        """Refresh `snapshot` and `card`, but hold the lamps if they changed within `HOLD_SECONDS`."""
        self._held_seconds += seconds
        now, last = self.machine.snapshot(), self.snapshot
        if self.turning_by_hand is not None:
            now = replace(now, turning=self.turning_by_hand)
        lamps = (now.lit, last.lit), (now.active, last.active), (now.turning, last.turning), (now.states, last.states)
        if all(np.array_equal(*pair) for pair in lamps) and card is self.card and self._reading is self.reading:
            self.snapshot = now
        elif self._held_seconds >= HOLD_SECONDS:
            self.snapshot, self.card, self.reading, self._held_seconds = now, card, self._reading, 0
            self.changes += 1
        else:
            self.snapshot = replace(last, values_volts=now.values_volts)

    def _hear(self, event: Event) -> None:
        if event.kind == "show_light":
            self.from_volts = self._reading = None
        elif event.kind == "teach":
            self._reading = Reading(self.machine.lessons, event.seconds, 0, event.arguments[0], self.machine.response)
        else:
            self.from_volts = self.machine.values
            if len(self.dials) < DIALS:
                self._choose_dials()

    def _choose_dials(self) -> None:
        """Of the knobs that now turn for the first time, those that a similar card is the likeliest to wake again."""
        snapshot, board = self.machine.snapshot(), self.machine.cabinet.plugboard
        blurred = gaussian_filter(snapshot.lit.astype(float), 1.2).ravel()
        excitation = (board.signs[0] * blurred[board.cells[0]]).sum(axis=0)
        fresh = (snapshot.driven != 0) & (
            np.abs(snapshot.values_volts) < self.machine.spec.potentiometer.step_volts / 2
        )
        ranked = [unit for unit in np.argsort(-excitation).tolist() if fresh[unit] and unit not in self.dials]
        self.dials += ranked[: min(DIALS // 2, DIALS - len(self.dials))]
