"""A rig at the far end of a wire."""

import math
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from markone.bench.link import protocol
from markone.bench.link.protocol import bits_text, numbers_text, parse_bits, parse_integers
from markone.bench.rig import LampTimes, Rig, RigInfo, Voltmeter
from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats, Ints
from markone.core.retina import FULL_LIGHT
from markone.core.rule import Reinforcement
from markone.errors import InputError, missing_extra
from markone.machine import arguments
from markone.machine.machine import Machine
from markone.spec.units import US_PER_SECOND

if TYPE_CHECKING:
    from serial import SerialBase

_Reply = TypeVar("_Reply")

REPLY_SECONDS = 2.0
"""How long a device may be silent when a reply is due."""
BOOT_SECONDS = 6.0
"""How long it may take to answer at first, since opening the port restarts some boards."""
_CALL_SECONDS = 0.5
_WAIT_PIECE_US = 200_000
"""A device answers nothing while it waits, so this is the longest by which a stop can be late."""
_LARGEST = 10**18 - 1
_SHOWN_CHARACTERS = 60


class LinkError(InputError):
    """The device cannot be reached, is silent, refuses a command, or sends something that cannot be trusted."""


class _Line:
    """Commands and replies on a port. Nothing is ever sent twice, since a lesson would then be taught twice."""

    def __init__(self, url: str) -> None:
        try:
            import serial
        except ImportError as error:
            raise LinkError(missing_extra("link", "--port")) from error
        self.url, self._received, self._busy_until = url, bytearray(), 0.0
        self.in_step = False
        """Whether the next line to arrive will be the reply to the next command."""
        try:
            self._port: SerialBase = serial.serial_for_url(
                url, protocol.BAUD, timeout=0, exclusive=True, do_not_open=True
            )
            if not url.lower().startswith("rfc2217:"):  # which has no time-out for writing
                self._port.write_timeout = 5 * REPLY_SECONDS
            self._port.open()
        except (OSError, ValueError) as error:
            cause = error.__context__ if isinstance(error.__context__, OSError) else error
            hint = "is it plugged in, and not in use? `python -m serial.tools.list_ports` lists the ports"
            raise LinkError(f"cannot open {url}: {getattr(cause, 'strerror', None) or cause}; {hint}") from error

    def close(self) -> None:
        with suppress(OSError):
            self._port.close()

    def send(self, command: str) -> None:
        # Any half of a command that Ctrl-C or a glitch left at the device is ended with a checksum that fails.
        text = ("" if self.in_step else "#\n") + protocol.signed(command) + "\n"
        self.in_step = False
        with self._unplugging():
            self._port.write(text.encode())

    def synchronise(self, seconds: float) -> list[str]:
        """Call until the device echoes, and return whatever else it said, such as a boot banner."""
        deadline, heard = time.monotonic() + seconds, list[str]()
        while time.monotonic() < deadline:
            self.send(f"SYSTEM:ECHO? {(token := secrets.token_hex(4))}")
            call_ends = time.monotonic() + _CALL_SECONDS
            while time.monotonic() < call_ends and (line := self._read(_CALL_SECONDS)) is not None:
                if (reply := protocol.verified(line)) == token:
                    self.in_step = True
                    return heard
                if reply is None:
                    heard.append(line)
        heard += [self._received.decode("ascii", "replace")] if self._received else []
        if any(">>>" in line for line in heard):
            raise LinkError(f"{self.url} is at MicroPython's prompt, so the responder is not running; reset the board")
        said = f"it sent only {_shown(heard[-1])}" if heard else "it sent nothing"
        raise LinkError(
            f"{self.url} did not answer within {seconds:g} s: {said}; is a responder running, at {protocol.BAUD} baud?"
        )

    def ask(self, command: str, parse: Callable[[str], _Reply], busy_us: int = 0) -> _Reply:
        name = command.split()[0]
        if not self.in_step:
            self.synchronise(REPLY_SECONDS + max(self._busy_until - time.monotonic(), 0))
        self._busy_until = time.monotonic() + busy_us / US_PER_SECOND
        self.send(command)
        patience = REPLY_SECONDS + busy_us / US_PER_SECOND + len(command) * 10 / protocol.BAUD
        if (line := self._read(patience)) is None:
            raise LinkError(f"{self.url} did not answer {name} within {patience:.0f} s; has it hung, or lost power?")
        if (reply := protocol.verified(line)) is None:
            raise LinkError(
                f"{self.url} answered {name} with {_shown(line)}, which fails its checksum: the line is garbled, "
                "or the device has restarted"
            )
        if reply.startswith("ERROR"):
            raise LinkError(f"{self.url} refused {name}: {reply.removeprefix('ERROR').strip()[:200]}")
        try:
            parsed = parse(reply)
        except ValueError as error:
            raise LinkError(f"{self.url} answered {name} with {_shown(reply)}: {error}") from error
        self.in_step = True
        return parsed

    def _read(self, seconds: float) -> str | None:
        """The next line that is not empty, or None after `seconds` and the time that its bytes take on the wire."""
        start = time.monotonic()
        while True:
            # The clock is read first, so that a reply which came while this process was held up is not missed.
            waited = time.monotonic() - start
            # Reads do not block: pyserial would otherwise wait for a fixed number of bytes, or take them one by one.
            with self._unplugging():
                arrived = b"" if b"\n" in self._received else self._port.read(1 << 16)
            self._received = (self._received + arrived).lstrip()
            if b"\n" in self._received:
                line, _, self._received = self._received.partition(b"\n")
                return line.decode("ascii", "replace").strip()
            if waited > seconds + min(len(self._received) * 10 / protocol.BAUD, 5 * seconds):
                return None
            if not arrived:
                time.sleep(min(waited / 4, 0.005))

    @contextmanager
    def _unplugging(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LinkError(f"lost {self.url}: is the cable unplugged, or the device off? ({error})") from error


class LinkedRig(Rig):
    """A machine that speaks the line protocol. Connecting stops its motors, and so does closing.

    Every method raises `LinkError`, an `InputError`, if the link fails.

    Args:
        url: A serial port, such as /dev/ttyACM0 or COM3, or any URL that pyserial takes, such as socket://127.0.0.1:5025.
        machine: Its model, which gives the labels and must be of the same size.

    Attributes:
        banner: The lines that the device sent before it answered.
    """

    def __init__(self, url: str, machine: Machine) -> None:
        self._line, self.labels = _Line(url), machine.labels
        try:
            self.banner = self._line.synchronise(BOOT_SECONDS)
            if (version := self._line.ask("SYSTEM:VERSION?", str)) != str(protocol.VERSION):
                raise LinkError(
                    f"{url} speaks version {_shown(version)} of the protocol, and this is {protocol.VERSION}"
                )
            self._do("*RST")
            self.info = self._describe()
            _check_size(url, self.info, machine)
        except BaseException:
            self._line.close()
            raise

    def __exit__(self, kind: object = None, error: object = None, *details: object) -> None:
        try:
            self.close()
        except LinkError:
            if not isinstance(error, BaseException):
                raise
            error.add_note("The device did not confirm that its motors are off. It ends each pulse by itself.")

    def close(self) -> None:
        try:
            self.stop()
            self._do("*RST")
        finally:
            self._line.close()

    def _describe(self) -> RigInfo:
        ask = self._line.ask
        cells, a_units, r_units, labels, longest_us = self._integers("SYSTEM:SIZE?", 5, 1, _LARGEST).tolist()
        meters = ask("SYSTEM:METERS?", lambda text: _volts(text, 4, signed=False)).tolist()
        return RigInfo(
            identity=ask("*IDN?", str),
            cells=cells,
            a_units=a_units,
            r_units=r_units,
            labels=labels,
            longest_pulse_us=longest_us,
            values_meter=Voltmeter(meters[0], meters[1] or math.inf),
            sums_meter=Voltmeter(meters[2], meters[3] or math.inf),
            features=frozenset(ask("*OPT?", str).lower().split(",")) - {"0"},
        )

    def switch_on(self, cells: ArrayLike, level: int = FULL_LIGHT) -> None:
        self._do(f"RETINA:SWITCHES {bits_text(self._switches(cells, level))},{level}")

    def show_light(self, light: ArrayLike) -> Light:
        levels = self._light(light)
        if "grey" in self.info.features:
            self._do(f"RETINA:LIGHT {numbers_text(levels.tolist())}")
            return levels
        self.switch_on(lit := levels > FULL_LIGHT // 2)
        cast: Light = lit * np.uint8(FULL_LIGHT)
        return cast

    def teach(self, label: str | None) -> int:
        number = -1 if label is None else self.labels.index(arguments.label(label, self.labels))
        return int(self._integers(f"TRAINER:TEACH {number}", 1, 0, _LARGEST)[0])

    def force(self, r_unit: int, state: bool) -> int:
        number = arguments.numbers([r_unit], self.info.r_units, "R-unit")[0]
        command = f"TRAINER:FORCE {number},{arguments.switch(state):d}"
        return int(self._integers(command, 1, 0, _LARGEST)[0])

    def pulse(self, durations_us: ArrayLike) -> None:
        self._do(f"MOTOR:PULSE {numbers_text(self._durations(durations_us).tolist())}")

    def zero(self) -> None:
        self._do("MOTOR:ZERO")

    def stop(self) -> None:
        if not self._line.in_step:
            self._line.send("MOTOR:STOP")  # at once, and even if no reply can get back
        self._do("MOTOR:STOP")

    def select(self, reinforcement: Reinforcement | None = None, *, decay: bool = True) -> None:
        self._do(f"TRAINER:SELECT {(reinforcement or 'default').upper()},{decay:d}")

    @property
    def time_us(self) -> int:
        return int(self._integers("SYSTEM:TIME?", 1, 0, _LARGEST)[0])

    def wait(self, duration_us: int) -> None:
        for done_us in range(0, arguments.count(duration_us, "the microseconds to wait"), _WAIT_PIECE_US):
            piece_us = min(duration_us - done_us, _WAIT_PIECE_US)
            self._do(f"SYSTEM:WAIT {piece_us}", piece_us)

    def time_lamps(self, cells: ArrayLike, duration_us: int) -> LampTimes:
        command = f"RETINA:TIME? {bits_text(self._switches(cells, FULL_LIGHT))},{duration_us}"
        times_us = self._integers(command, 1 + self.info.cells + self.info.a_units, -1, _LARGEST, duration_us)
        return LampTimes(int(times_us[0]), *np.split(times_us[1:], [self.info.cells]))

    @property
    def lit(self) -> Bools:
        return self._line.ask("LAMP:CELLS?", lambda text: parse_bits(text, self.info.cells))

    @property
    def active(self) -> Bools:
        return self._line.ask("LAMP:AUNITS?", lambda text: parse_bits(text, self.info.a_units))

    @property
    def driven(self) -> Ints:
        return self._integers("LAMP:MOTORS?", self.info.a_units, -1, 1)

    @property
    def values_volts(self) -> Floats:
        return self._line.ask("MEASURE:VALUES?", lambda text: _volts(text, self.info.a_units))

    @property
    def sums_volts(self) -> Floats:
        return self._line.ask("MEASURE:SUMS?", lambda text: _volts(text, self.info.r_units))

    @property
    def r_unit_states(self) -> Ints:
        return self._integers("LAMP:RUNITS?", self.info.r_units, -1, 1)

    @property
    def response(self) -> str | None:
        number = int(self._integers("LAMP:RESPONSE?", 1, -1, len(self.labels) - 1)[0])
        return self.labels[number] if number >= 0 else None

    def _do(self, command: str, busy_us: int = 0) -> None:
        self._line.ask(command, _expect_ok, busy_us)

    def _integers(self, command: str, count: int, least: int, most: int, busy_us: int = 0) -> Ints:
        return self._line.ask(command, lambda text: parse_integers(text, count, least, most), busy_us)


def _expect_ok(reply: str) -> None:
    if reply != "OK":
        raise ValueError("expected OK")


def _volts(text: str, count: int, *, signed: bool = True) -> Floats:
    volts = np.array(text.split(","), float)
    if len(volts) != count or not np.isfinite(volts).all() or not (signed or volts.min() >= 0):
        raise ValueError(f"expected {count} numbers of volts")
    return volts


def _shown(line: str) -> str:
    return ascii(line[:_SHOWN_CHARACTERS]) + ("..." if len(line) > _SHOWN_CHARACTERS else "")


def _check_size(url: str, info: RigInfo, machine: Machine) -> None:
    for parts, real, modelled in (
        ("cells", info.cells, machine.spec.cells),
        ("A-units", info.a_units, machine.spec.association.units),
        ("labels", info.labels, len(machine.labels)),
        ("R-units in use", info.r_units, machine.cabinet.code.r_units),
    ):
        if real != modelled:
            raise LinkError(
                f"{url} has {real} {parts}, and its model has {modelled}; give its own with --machine or --spec"
            )
