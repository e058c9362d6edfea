"""The simulator as an instrument: it answers the line protocol on a pair of streams, or on a local socket."""

import math
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from markone.bench.link import protocol
from markone.bench.link.protocol import bits_text, numbers_text, parse_bits, parse_integers
from markone.bench.rig import Rig
from markone.core.retina import FULL_LIGHT
from markone.core.rule import Reinforcement
from markone.errors import InputError
from markone.spec.units import US_PER_SECOND
from markone.version import __version__

LOCAL_HOST = "127.0.0.1"
_SYSTEMS: dict[str, Reinforcement | None] = {"ALPHA": "alpha", "GAMMA": "gamma", "DEFAULT": None}


class Instrument:
    """Answers commands from a rig whose clock runs only while it waits.

    Args:
        rig: The rig.
        speed: Its seconds for each of the wall clock's. With `inf`, time passes only in commands that wait.
    """

    def __init__(self, rig: Rig, speed: float = 1) -> None:
        self._rig, self._speed, self._epoch = rig, speed, (time.monotonic(), rig.time_us)
        info = rig.info
        sizes = info.cells, info.a_units, info.r_units, info.labels, info.longest_pulse_us
        meters = [
            volts if volts < math.inf else 0
            for meter in (info.values_meter, info.sums_meter)
            for volts in (meter.resolution_volts, meter.range_volts)
        ]
        self._bare: dict[str, Callable[[], object]] = {
            "*IDN?": lambda: f"markone,simulator,0,{__version__}",
            "*OPT?": lambda: ",".join(sorted(info.features)).upper() or 0,
            "*RST": self._reset,
            "SYSTEM:VERSION?": lambda: protocol.VERSION,
            "SYSTEM:SIZE?": lambda: numbers_text(sizes),
            "SYSTEM:METERS?": lambda: numbers_text(meters),
            "SYSTEM:TIME?": lambda: rig.time_us,
            "LAMP:CELLS?": lambda: bits_text(rig.lit),
            "LAMP:AUNITS?": lambda: bits_text(rig.active),
            "LAMP:RUNITS?": lambda: numbers_text(rig.r_unit_states.tolist()),
            "LAMP:MOTORS?": lambda: numbers_text(rig.driven.tolist()),
            "LAMP:RESPONSE?": lambda: -1 if rig.response is None else rig.labels.index(rig.response),
            "MEASURE:VALUES?": lambda: numbers_text(rig.values_volts.tolist()),
            "MEASURE:SUMS?": lambda: numbers_text(rig.sums_volts.tolist()),
            "MOTOR:ZERO": rig.zero,
            "MOTOR:STOP": rig.stop,
        }
        self._with_arguments: dict[str, Callable[[str], object]] = {
            "SYSTEM:ECHO?": str,
            "SYSTEM:WAIT": lambda text: rig.wait(_integer(text, 0, protocol.LONGEST_WAIT_US)),
            "RETINA:SWITCHES": self._switch,
            "RETINA:LIGHT": self._show,
            "RETINA:TIME?": self._time_lamps,
            "TRAINER:TEACH": self._teach,
            "TRAINER:FORCE": self._force,
            "TRAINER:SELECT": self._select,
            "MOTOR:PULSE": lambda text: rig.pulse(
                parse_integers(text, info.a_units, -info.longest_pulse_us, info.longest_pulse_us)
            ),
        }

    @property
    def commands(self) -> list[str]:
        """The name of every command."""
        return [*self._bare, *self._with_arguments]

    def answer(self, line: str) -> str:
        """The reply to one line, which has a checksum if the line has one. An error stops the motors."""
        command = protocol.verified(line) if "#" in line else line
        self._catch_up()
        try:
            reply = self._obey(command)
        except ValueError as error:
            self._rig.stop()
            reply = f"ERROR {error}".replace("#", "?")
        self._keep_pace()
        return protocol.signed(reply) if "#" in line else reply

    def serve(self, commands: BinaryIO, replies: BinaryIO) -> None:
        """Answer each line until the stream ends, and then stop the motors."""
        with suppress(ConnectionError):
            while line := commands.readline(protocol.LONGEST_LINE):
                if text := line.decode("ascii", "replace").strip():
                    replies.write(self.answer(text).encode("ascii", "replace") + b"\n")
                    replies.flush()
        self._catch_up()
        self._rig.stop()

    def listen(self, port: int, announce: Callable[[str], None]) -> None:
        """Serve one client after another, on this computer alone, for ever. Port 0 takes any that is free.

        `announce` is given the URL once clients can connect.

        Raises:
            InputError: The port is taken or forbidden.
        """
        try:
            server = socket.create_server((LOCAL_HOST, port))
        except OSError as error:
            raise InputError(f"cannot listen on port {port}: {error.strerror}; choose another") from error
        with server:
            announce(f"socket://{LOCAL_HOST}:{server.getsockname()[1]}")
            server.settimeout(0.5)  # Windows does not deliver Ctrl-C during a wait for a client.
            while True:
                with suppress(TimeoutError, ConnectionError), server.accept()[0] as client:
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    with client.makefile("rb") as commands, client.makefile("wb") as replies:
                        self.serve(commands, replies)

    def _obey(self, command: str | None) -> str:
        if command is None:
            raise ValueError("garbled: the checksum is wrong")
        name, _, given = command.partition(" ")
        name, given = name.upper().removeprefix(":"), given.strip()
        if name in self._with_arguments:
            result = self._with_arguments[name](given)
        elif name not in self._bare:
            raise ValueError(f"there is no command {name[:40]!a}")
        elif given:
            raise ValueError(f"{name} takes no argument")
        else:
            result = self._bare[name]()
        return "OK" if result is None else str(result)

    def _lead_us(self) -> int:
        """How far the rig's clock is ahead of the wall's."""
        wall_us = round((time.monotonic() - self._epoch[0]) * self._speed * US_PER_SECOND)
        return self._rig.time_us - self._epoch[1] - wall_us

    def _catch_up(self) -> None:
        if self._speed < math.inf:
            self._rig.wait(max(-self._lead_us(), 0))

    def _keep_pace(self) -> None:
        if self._speed < math.inf:
            time.sleep(max(self._lead_us(), 0) / US_PER_SECOND / self._speed)

    def _reset(self) -> None:
        self._rig.stop()
        self._rig.select()

    def _switch(self, text: str) -> None:
        bits, _, level = text.partition(",")
        self._rig.switch_on(parse_bits(bits, self._rig.info.cells), _integer(level or str(FULL_LIGHT), 0, FULL_LIGHT))

    def _show(self, text: str) -> None:
        self._rig.show_light(parse_integers(text, self._rig.info.cells, 0, FULL_LIGHT))

    def _time_lamps(self, text: str) -> str:
        bits, _, duration = text.partition(",")
        cells, duration_us = parse_bits(bits, self._rig.info.cells), _integer(duration, 0, protocol.LONGEST_WATCH_US)
        self._rig.stop()
        times = self._rig.time_lamps(cells, duration_us)
        return numbers_text([times.resolution_us, *times.cells_us.tolist(), *times.a_units_us.tolist()])

    def _teach(self, text: str) -> int:
        number = _integer(text, -1, self._rig.info.labels - 1)
        return self._rig.teach(self._rig.labels[number] if number >= 0 else None)

    def _force(self, text: str) -> int:
        r_unit, _, state = text.partition(",")
        return self._rig.force(_integer(r_unit, 0, self._rig.info.r_units - 1), bool(_integer(state, 0, 1)))

    def _select(self, text: str) -> None:
        system, _, decay = text.upper().partition(",")
        if system not in _SYSTEMS:
            raise ValueError("expected ALPHA, GAMMA or DEFAULT")
        self._rig.select(_SYSTEMS[system], decay=bool(_integer(decay, 0, 1)))


def _integer(text: str, least: int, most: int) -> int:
    return int(parse_integers(text, 1, least, most)[0])
