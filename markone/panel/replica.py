"""The panel on a real machine.

The session's machine runs beside it, to pace the operator and to be saved, and takes over the knobs that are measured.
Its commands go to a thread that owns the rig, so that no frame waits for the wire.
"""

import math
import queue
import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import Self

import numpy as np

from markone.bench.rig import Rig
from markone.errors import InputError
from markone.machine.events import COMMANDS, Event, Snapshot
from markone.machine.operator import Reading
from markone.panel.playback import Playback, TurnStart
from markone.session.session import Session
from markone.spec.units import US_PER_SECOND

_POLL_SECONDS = 0.03


class ReplicaPlayback(Playback):
    """Shows a rig's lamps and meters, and passes it the session's commands, at the wall clock's pace.

    It is a context manager: the rig is polled during the block, and an error of the link is raised at its end.
    """

    real = True

    def __init__(self, session: Session, rig: Rig) -> None:
        if session.operator:
            session.operator.stand_by()
        session.machine.settle()
        super().__init__(session)
        self.speed, self.caveat, self._rig = "1", "Lamps, knobs and meters are read over the link", rig
        self._commands: queue.Queue[Event] = queue.Queue()
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._error: Exception | None = None
        self._settled_us = 0
        self._seen = self._read()
        self.machine.listen(self._commands.put, COMMANDS - {"set_values"})

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._leaving.set()
        self._thread.join()
        if self._error and kind is None:
            raise self._error

    @property
    def failure(self) -> str:
        return f"The link has failed: {self._error}" if self._error else ""

    def snapshot(self) -> Snapshot:
        return replace(self._seen, seconds=self.machine.time, light=self.machine.light)

    def tick(self, seconds: float, budget_seconds: float = math.inf) -> None:
        """The model's clock stands still until the rig has carried out every command, so the operator waits for it."""
        machine, reading = self.machine, self._seen
        if self._error:
            self.paused = True
        elif not self._commands.unfinished_tasks:
            if not machine.turn and not np.array_equal(machine.values, reading.values_volts):
                machine.set_values(reading.values_volts)
            super().tick(seconds, budget_seconds)

    def add_reading(self, reading: Reading) -> None:
        super().add_reading(replace(reading, response=self._seen.response))

    def _on_reading(self, reading: Reading) -> None:
        super()._on_reading(replace(reading, response=self._seen.response))

    def _on_event(self, event: Event) -> None:
        if event.kind in ("show", "show_light"):
            super()._on_event(event)

    # On the rig's thread

    def _work(self) -> None:
        try:
            while not self._leaving.is_set():
                try:
                    command = self._commands.get_nowait()
                except queue.Empty:
                    self._poll()
                else:
                    self._obey(command)
                    self._commands.task_done()
        except Exception as error:
            self._error = error
            self._seen = replace(self._seen, driven=self._seen.driven * 0, turning=self._seen.turning * 0)
            with suppress(InputError):
                self._rig.stop()

    def _obey(self, command: Event) -> None:
        rig, spec = self._rig, self.machine.spec
        if command.kind in ("show", "show_light"):
            (rig.switch_on if command.kind == "show" else rig.show_light)(command.arguments[0])
            self._settled_us = rig.time_us + spec.settling_us
            return
        while command.kind in ("teach", "force") and rig.time_us < self._settled_us and not self._leaving.is_set():
            self._poll()
        if self._leaving.is_set():
            return
        before = self._seen.values_volts
        getattr(rig, command.kind)(*command.arguments)
        self.motors = int(np.count_nonzero(driven := rig.driven))
        if self.motors:
            self.start, self.unsaved = TurnStart(before, driven), command.kind != "zero"

    def _poll(self) -> None:
        """The wait is the rig's own, since a simulated rig's clock may run in no other way."""
        due = time.monotonic() + _POLL_SECONDS
        self._rig.wait(round(_POLL_SECONDS * US_PER_SECOND))
        self._seen = self._read()
        self._leaving.wait(due - time.monotonic())

    def _read(self) -> Snapshot:
        rig, side = self._rig, self.machine.spec.retina.side
        driven = rig.driven
        return Snapshot(
            seconds=0,
            light=np.zeros((side, side), np.uint8),
            lit=rig.lit.reshape(side, side),
            active=rig.active,
            values_volts=rig.values_volts,
            driven=driven,
            turning=driven,
            sums_volts=rig.sums_volts,
            states=rig.r_unit_states,
            response=rig.response,
        )
