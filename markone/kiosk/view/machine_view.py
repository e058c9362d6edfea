"""A machine's state, filtered for display: knobs move freely, but lamps never flash."""

from dataclasses import replace

import numpy as np

from markone.cards.card import Picture
from markone.core.arrays import Floats
from markone.machine.events import Event
from markone.machine.machine import Machine

HOLD_SECONDS = 0.3
"""The least time between two changes of the lamps. A flash is two changes, so there are under two a second."""
DIALS = 4


class MachineView:
    """Listens to a machine. It also chooses the knobs to enlarge, so that some take part in every turn."""

    def __init__(self, machine: Machine) -> None:
        self.machine, self.snapshot = machine, machine.snapshot()
        self.picture: Picture | None = None
        self.changes = 0
        """Goes up whenever the lamps change."""
        self.dials = list(range(DIALS))
        self.from_volts: Floats | None = None
        """Where the knobs stood before they turned for the card on show."""
        self._last_turned = [0] * DIALS
        self._held_seconds = HOLD_SECONDS
        self._subscription = machine.listen(self._hear, ("show_light", "motor_on"))

    def close(self) -> None:
        """Stop listening to the machine."""
        self.machine.listeners.remove(self._subscription)

    def update(self, seconds: float, picture: Picture | None = None) -> None:
        """Refresh `snapshot` and `picture`, but hold the lamps if they changed within `HOLD_SECONDS`."""
        self._held_seconds += seconds
        now, last = self.machine.snapshot(), self.snapshot
        lamps = (now.lit, last.lit), (now.active, last.active), (now.turning, last.turning), (now.states, last.states)
        if all(np.array_equal(*pair) for pair in lamps) and picture is self.picture:
            self.snapshot = now
        elif self._held_seconds >= HOLD_SECONDS:
            self.snapshot, self.picture, self._held_seconds = now, picture, 0
            self.changes += 1
        else:
            self.snapshot = replace(last, values_volts=now.values_volts)

    def _hear(self, event: Event) -> None:
        if event.kind == "show_light":
            self.from_volts = None
        else:
            self._choose_dials(event.time_us)

    def _choose_dials(self, now_us: int) -> None:
        machine = self.machine
        self.from_volts = machine.values
        driven = machine.snapshot().driven
        lean = self.from_volts * driven
        free = (driven != 0) & (lean < machine.spec.potentiometer.travel_volts)
        # A knob that has gone this way before is likely to again, so its dial can keep it.
        others = [unit for unit in np.argsort(-lean, kind="stable").tolist() if free[unit] and unit not in self.dials]
        spare = sorted((slot for slot in range(DIALS) if not free[self.dials[slot]]), key=self._last_turned.__getitem__)
        for slot, unit in zip(spare[: max(0, len(spare) - DIALS // 2)], others, strict=False):
            self.dials[slot] = unit
        for slot, unit in enumerate(self.dials):
            if free[unit]:
                self._last_turned[slot] = now_us
