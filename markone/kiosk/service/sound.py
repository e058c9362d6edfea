"""Relay clicks and motor whirr that follow a machine's events."""

import math

from markone.kiosk.service.speaker import Speaker
from markone.machine.events import Event, EventKind, Subscription
from markone.machine.machine import Machine

_AUDIBLE: frozenset[EventKind] = frozenset({"relay_closed", "relay_opened", "motor_on", "motor_off"})
_LEAST_CLICK_GAP_SECONDS = 0.06
_LEAST_HUM_SECONDS = 0.12
_TEST_HUM_SECONDS = 1.5


class Sound:
    """Listens to one machine at a time. What it has heard reaches the speaker in `play`, once a frame."""

    def __init__(self, volume: float = 60, speaker: Speaker | None = None) -> None:
        self.volume = volume
        """Per cent."""
        self.muted = False
        self._speaker = speaker or Speaker()
        self._machine: Machine | None = None
        self._subscription = Subscription(self._hear, _AUDIBLE)
        self._relays = self._motors = 0
        self._turning = False
        self._quiet_seconds = self._hum_seconds = 0.0
        self._humming: tuple[float, str | None] = 0, self.device

    @property
    def device(self) -> str | None:
        """The audio driver's name, or None when nothing can be heard."""
        return self._speaker.device

    def follow(self, machine: Machine | None) -> None:
        """Listen to this machine, and let go of the last."""
        if self._machine:
            self._machine.listeners.remove(self._subscription)
        self._machine, self._turning = machine, False
        if machine:
            machine.listeners.append(self._subscription)

    def test(self) -> None:
        """A clatter and a moment's whirr, for the staff."""
        self._relays = self._motors = 100
        self._hum_seconds = _TEST_HUM_SECONDS

    def play(self, seconds: float) -> None:
        """`seconds` of wall time have passed. However fast the machine runs, clicks keep apart and turns are heard."""
        gain = 0 if self.muted else (self.volume / 100) ** 2
        self._quiet_seconds += seconds
        if self._relays and self._quiet_seconds >= _LEAST_CLICK_GAP_SECONDS:
            if gain:
                self._speaker.click((self._relays > 2) + (self._relays > 20), gain * _swell(self._relays))
            self._relays, self._quiet_seconds = 0, 0
        loudness = gain * _swell(self._motors) if self._turning or self._hum_seconds > 0 else 0
        self._hum_seconds = max(0, self._hum_seconds - seconds)
        if (loudness, self.device) != self._humming:
            self._humming = loudness, self.device
            self._speaker.hum(loudness)

    def _hear(self, event: Event) -> None:
        if event.kind == "motor_on":
            self._motors, self._turning, self._hum_seconds = len(event.units), True, _LEAST_HUM_SECONDS
        elif event.kind == "motor_off":
            self._turning = bool(self._machine and self._machine.turn)
        else:
            self._relays += len(event.units)


def _swell(parts: int) -> float:
    """More parts are louder, but one alone is still heard."""
    return min(1, 0.4 + 0.06 * math.sqrt(parts))
