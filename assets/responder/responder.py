"""A responder for markone's line protocol, version 1, in MicroPython. Copy it to a board as main.py.

It has run only against a simulated plant: no board was tried. Change `Pins` to suit your circuit, and try it with the
motors' supply off first. The cells, relays, summing amplifiers and comparators are hardware; this is the trainer.
"""

import select
import sys
import time

CELLS = 64
R_UNIT_OF = [0] * 32  # the source set of each A-unit
CODE = [[-1], [1]]  # for each label, the state of each R-unit
MODE = "error-correction"  # or "forced", or "spontaneous"
REINFORCEMENT = "ALPHA"  # or "GAMMA"
LAG_US = 0  # a step's pulse is the lag and the slew
SLEW_US = 200000
LONGEST_PULSE_US = 1000000  # no motor ever has current for longer at a time
STEP_VOLTS = 0.25
VALUE_VOLTS = 5.0  # the converter spans a wiper from minus this to plus this
SUM_VOLTS = 5.0  # and a summing amplifier
METER_BITS = 10

A_UNITS, R_UNITS = len(R_UNIT_OF), len(CODE[0])
COUNTS = 2**METER_BITS - 1
LONGEST_LINE = 40 + max(CELLS, 12 * A_UNITS)


class Pins:
    """All that touches the hardware. The pin numbers are a Raspberry Pi Pico's.

    Two chains of 74HC595 drive the lamps and the H-bridges (up, down for each motor). A chain of 74HC165 reads the
    cells, the relays and the comparators (1, 0 for each R-unit). Multiplexers bring the wipers, and then the sums, to
    the converter. Pull the motors' enable line (active low) up with a resistor, so that a reset turns them off.
    """

    def __init__(self):
        from machine import ADC, PWM, SPI, WDT, Pin

        self._spi = SPI(0, 1_000_000, sck=Pin(2), mosi=Pin(3), miso=Pin(4))
        self._lamp_latch, self._motor_latch, self._load = (Pin(number, Pin.OUT, value=1) for number in (5, 6, 7))
        self._dimmer = PWM(Pin(8), freq=20_000, duty_u16=65535)  # on the lamps' enable line
        self._address = [Pin(number, Pin.OUT) for number in range(10, 20)]
        self._adc, self._new_watchdog, self._watchdog = ADC(26), WDT, None
        self.set_motors([0] * A_UNITS)
        Pin(9, Pin.OUT, value=0)  # the motors' enable line

    def _shift_out(self, bits, latch):
        data = bytearray((len(bits) + 7) // 8)
        for number, bit in enumerate(bits):
            data[len(data) - 1 - number // 8] |= bit << number % 8
        self._spi.write(data)
        latch(0)
        latch(1)

    def set_lamps(self, switches, level):
        self._shift_out(switches, self._lamp_latch)
        self._dimmer.duty_u16(65535 - level * 257)

    def set_motors(self, ways):
        """+1, -1 or 0 for each motor."""
        if any(ways) and not self._watchdog:
            self._watchdog = self._new_watchdog(timeout=2000)  # resets the board if this program ever hangs
        self._shift_out([bit for way in ways for bit in (way > 0, way < 0)], self._motor_latch)

    def read_lamps(self):
        """Bytes, highest bit first: the cells, the A-units, and two bits for each R-unit."""
        self._load(0)
        self._load(1)
        return self._spi.read((CELLS + A_UNITS + 2 * R_UNITS + 7) // 8)

    def read_meter(self, channel):
        """From 0 to COUNTS."""
        for place, pin in enumerate(self._address):
            pin(channel >> place & 1)
        time.sleep_us(20)
        return self._adc.read_u16() >> 16 - METER_BITS

    def ticks_us(self):
        if self._watchdog:
            self._watchdog.feed()
        return time.ticks_us()

    def idle(self, most_us):
        """There is nothing to do for so long."""


def number(text, least, most):
    if not least <= int(text) <= most:
        raise ValueError(f"expected a whole number from {least} to {most}")
    return int(text)


def checksum(text):
    return f" #{sum(text.encode()) % 256:02X}"


def listed(numbers):
    return ",".join(str(each) for each in numbers)


def bit(data, place):
    return data[place // 8] >> 7 - place % 8 & 1


class Responder:
    """Every loop calls `tend`, which is what ends a pulse, whatever the host does."""

    def __init__(self, pins):
        self.pins, self.reinforcement = pins, REINFORCEMENT
        self.ticks, self.now_us = pins.ticks_us(), 0
        self.stop()

    # Motors

    def stop(self):
        self.start([0] * A_UNITS)

    def start(self, pulses_us, rounds=0):
        """The only way in which a motor gets current, and always with a time at which that ends."""
        self.ways = [(pulse > 0) - (pulse < 0) for pulse in pulses_us]
        self.pins.set_motors(self.ways)
        self.read_clock()
        self.ends_us = [self.now_us + min(abs(pulse), LONGEST_PULSE_US) for pulse in pulses_us]
        self.rounds = rounds  # of zeroing, still to come
        self.plan()
        return max(self.ends_us) - self.now_us

    def plan(self):
        ends_us = [self.ends_us[motor] for motor in range(A_UNITS) if self.ways[motor]]
        self.due_us = min(ends_us) if ends_us else self.now_us + SLEW_US if self.rounds else None

    def read_clock(self):
        ticks = self.pins.ticks_us()
        self.ticks, self.now_us = ticks, self.now_us + time.ticks_diff(ticks, self.ticks)

    def tend(self):
        self.read_clock()
        if self.due_us is None or self.now_us < self.due_us:
            return
        if any(self.ways):
            self.ways = [self.ways[motor] if self.ends_us[motor] > self.now_us else 0 for motor in range(A_UNITS)]
            self.pins.set_motors(self.ways)
            self.plan()
        else:
            self.zero(self.rounds - 1)

    def zero(self, rounds):
        """One round: pulse each shaft most of the way home, and let it coast. One that comes no nearer is given up."""
        self.stop()
        pulses_us, count_volts = [0] * A_UNITS, 2 * VALUE_VOLTS / COUNTS
        for motor, volts in enumerate(self.meters(0, A_UNITS, VALUE_VOLTS)):
            was, self.zeroing[motor] = self.zeroing[motor], volts
            if was is None or (volts * was > 0 and abs(was) > 2 * STEP_VOLTS and abs(volts) > abs(was) - count_volts):
                self.zeroing[motor] = None
            elif abs(volts) > count_volts:
                pulse_us = LAG_US + int(0.7 * SLEW_US * abs(volts) / STEP_VOLTS)
                pulses_us[motor] = -pulse_us if volts > 0 else pulse_us
        if rounds and any(pulses_us):
            self.start(pulses_us, rounds)

    def reinforce(self, wanted):
        """`wanted` is +1 or -1 for each R-unit that is taught, and 0 for one that is left alone."""
        self.stop()
        lamps, states, pulses_us = self.pins.read_lamps(), self.states(), [0] * A_UNITS
        for r_unit in range(R_UNITS):
            way = states[r_unit] * abs(wanted[r_unit]) if MODE == "spontaneous" else wanted[r_unit]
            members = [unit for unit in range(A_UNITS) if R_UNIT_OF[unit] == r_unit]
            on = sum(bit(lamps, CELLS + unit) for unit in members)
            gamma = self.reinforcement == "GAMMA"
            if (MODE == "error-correction" and states[r_unit] == way) or not on or (gamma and on == len(members)):
                continue
            for unit in members:
                if bit(lamps, CELLS + unit):
                    pulses_us[unit] = way * (LAG_US + SLEW_US)
                elif gamma:
                    pulses_us[unit] = -way * (LAG_US + SLEW_US * on // (len(members) - on))
        return self.start(pulses_us)

    # Lamps and meters

    def lamps(self, first, count):
        data = self.pins.read_lamps()
        return "".join(str(bit(data, first + place)) for place in range(count))

    def states(self):
        data, first = self.pins.read_lamps(), CELLS + A_UNITS
        states = [bit(data, first + 2 * r_unit) - bit(data, first + 2 * r_unit + 1) for r_unit in range(R_UNITS)]
        return [state or 1 for state in states] if MODE == "spontaneous" else states

    def meters(self, first, count, range_volts):
        volts = []
        for channel in range(first, first + count):
            volts.append(round((2 * self.pins.read_meter(channel) / COUNTS - 1) * range_volts, 4))
            self.tend()
        return volts

    def switch(self, bits, level):
        if len(bits) != CELLS or bits.strip("01"):
            raise ValueError(f"expected {CELLS} digits, each 0 or 1")
        self.pins.set_lamps([digit == "1" for digit in bits], level)

    def time_lamps(self, bits, duration_us):
        """The longest time between two looks, and when each lamp was last seen to change."""
        self.stop()
        data, times_us, gap_us = self.pins.read_lamps(), [-1] * (CELLS + A_UNITS), 1
        self.switch(bits, 255)
        self.tend()
        start_us = looked_us = self.now_us
        while looked_us - start_us < duration_us:
            self.pins.idle(0)
            before, data = data, self.pins.read_lamps()
            self.tend()
            gap_us, looked_us = max(gap_us, self.now_us - looked_us), self.now_us
            if data != before:
                for place in range(len(times_us)):
                    if bit(data, place) != bit(before, place):
                        times_us[place] = looked_us - start_us
        return str(gap_us) + "," + listed(times_us)

    def wait(self, duration_us):
        end_us = self.now_us + duration_us
        while self.now_us < end_us:
            self.pins.idle(min(end_us, self.due_us or end_us) - self.now_us)
            self.tend()

    # The protocol

    def query(self, name):
        if name == "*IDN?":
            return "markone,reference responder,0,1"
        if name == "*OPT?":
            return "DIMMER,GAMMA"
        if name == "SYSTEM:VERSION?":
            return 1
        if name == "SYSTEM:SIZE?":
            return listed([CELLS, A_UNITS, R_UNITS, len(CODE), LONGEST_PULSE_US])
        if name == "SYSTEM:METERS?":
            return listed([2 * VALUE_VOLTS / COUNTS, VALUE_VOLTS, 2 * SUM_VOLTS / COUNTS, SUM_VOLTS])
        if name == "SYSTEM:TIME?":
            return self.now_us
        if name == "LAMP:CELLS?":
            return self.lamps(0, CELLS)
        if name == "LAMP:AUNITS?":
            return self.lamps(CELLS, A_UNITS)
        if name == "LAMP:RUNITS?":
            return listed(self.states())
        if name == "LAMP:RESPONSE?":
            states = self.states()
            return CODE.index(states) if states in CODE else -1
        if name == "LAMP:MOTORS?":
            if self.rounds and not any(self.ways):  # between two rounds, zeroing is still under way
                return listed(0 if volts is None else -1 if volts > 0 else 1 for volts in self.zeroing)
            return listed(self.ways)
        if name == "MEASURE:VALUES?":
            return listed(self.meters(0, A_UNITS, VALUE_VOLTS))
        if name == "MEASURE:SUMS?":
            return listed(self.meters(A_UNITS, R_UNITS, SUM_VOLTS))
        raise ValueError("there is no such command, or not with these arguments")

    def obey(self, name, given):
        if name == "SYSTEM:ECHO?":
            return listed(given)
        if name == "RETINA:TIME?" and len(given) == 2:
            return self.time_lamps(given[0], number(given[1], 0, 86_400_000_000))
        if name == "TRAINER:TEACH" and len(given) == 1:
            return self.reinforce(CODE[number(given[0], -1 if MODE == "spontaneous" else 0, len(CODE) - 1)])
        if name == "TRAINER:FORCE" and len(given) == 2:
            chosen, way = number(given[0], 0, R_UNITS - 1), 2 * number(given[1], 0, 1) - 1
            return self.reinforce([way * (r_unit == chosen) for r_unit in range(R_UNITS)])
        if name == "SYSTEM:WAIT" and len(given) == 1:
            self.wait(number(given[0], 0, 1_000_000))
        elif name == "RETINA:SWITCHES" and len(given) in (1, 2):
            self.switch(given[0], number(given[1], 0, 255) if given[1:] else 255)
        elif name == "TRAINER:SELECT" and len(given) == 2 and given[0].upper() in ("ALPHA", "GAMMA", "DEFAULT"):
            self.reinforcement = given[0].upper().replace("DEFAULT", REINFORCEMENT)  # there is no decay to connect
        elif name == "MOTOR:PULSE" and len(given) == A_UNITS:
            self.start([number(each, -LONGEST_PULSE_US, LONGEST_PULSE_US) for each in given])
        elif name == "MOTOR:ZERO" and not given:
            self.zeroing = [0] * A_UNITS  # each shaft's volts at the last round, or None once it is given up
            self.zero(12 + int(2 * VALUE_VOLTS / STEP_VOLTS * SLEW_US / LONGEST_PULSE_US))
        elif name == "MOTOR:STOP" and not given:
            self.stop()
        elif name == "*RST" and not given:
            self.stop()
            self.reinforcement = REINFORCEMENT
        else:
            return self.query(None if given else name)
        return "OK"

    def answer(self, line):
        signed = "#" in line
        try:
            if signed and checksum(line[:-4]) != line[-4:].upper():
                raise ValueError("garbled: the checksum is wrong")
            name, _, given = (line[:-4] if signed else line).partition(" ")
            reply = str(self.obey(name.upper().lstrip(":"), given.strip().split(",") if given else []))
        except ValueError as error:
            self.stop()
            reply = "ERROR " + str(error).replace("#", "?")
        reply += (checksum(reply) if signed else "") + "\n"
        for first in range(0, len(reply), 64):
            sys.stdout.write(reply[first : first + 64])
            self.tend()

    def run(self):
        """Until the input ends. Any exception, Ctrl-C included, stops the motors."""
        stream, poller, line = sys.stdin.buffer, select.poll(), bytearray()
        poller.register(sys.stdin, select.POLLIN)
        try:
            while True:
                self.tend()
                if not poller.poll(0 if self.due_us else 1):
                    continue
                byte = stream.read(1)
                if not byte:
                    return
                if byte not in b"\r\n":
                    if len(line) < LONGEST_LINE:
                        line.append(byte[0] if 32 <= byte[0] < 127 else ord("?"))
                elif line:
                    self.answer(line.decode().strip())
                    line = bytearray()
        finally:
            self.stop()


if __name__ == "__main__":
    Responder(Pins()).run()
