"""A replica's circuit for MicroPython, which shares no code with markone: `micropython plant.py FOLDER [FAULT=N ...]`.

It runs FOLDER/main.py, wired as FOLDER/wiring.csv says, on a stand-in for the `machine` module with the shift registers
and multiplexer that `Pins` expects. Its clock is its own, and skips ahead whenever the responder idles. Each change of
the motors' current is added to FOLDER/current.txt.
"""

import math
import random
import sys

FOLDER = sys.argv[1]
FAULTS = {word.split("=")[0]: int(word.split("=")[1]) for word in sys.argv[2:]}
CELLS, UNITS = 64, 32
random.seed(FAULTS.get("seed", 1))


def gauss():
    return (random.random() + random.random() + random.random() - 1.5) * 2


def faulty(kind, number):
    return FAULTS.get(kind) == number


class Optics:
    """Cells whose outputs ramp, and relays that must be held."""

    def __init__(self):
        self.gains = [1 + 0.1 * gauss() for _ in range(CELLS)]
        self.holds = [(5000 + 300 * gauss(), 10000 + 600 * gauss()) for _ in range(UNITS)]
        if "slow_relay" in FAULTS:
            self.holds[FAULTS["slow_relay"]] = 5000, 2_000_000
        self.wires = [[] for _ in range(CELLS)]
        with open(FOLDER + "/wiring.csv") as rows:  # noqa: PTH123
            for number, row in enumerate(rows.read().split()[1:]):
                unit, cell, sign = (int(word) for word in row.split(","))
                if not faulty("broken_row", number):
                    self.wires[cell].append((unit, sign))
        self.levels, self.excess, self.lamps, self.coming = [0] * CELLS, [0] * UNITS, [0] * (CELLS + UNITS), []

    def expose(self, light, now):
        self.follow(math.inf)
        switches, due = [], {}
        for cell in range(CELLS):
            old, new = self.levels[cell], light[cell] * self.gains[cell] * (not faulty("dead_cell", cell))
            self.levels[cell] = new
            if (old >= 0.5) != (new >= 0.5):
                switches.append(
                    (now + int((0.5 - old) / (new - old) * (30000 if new > old else 60000)), cell, new > old)
                )
        self.coming = sorted(switches)
        for when, cell, on in sorted(switches):
            for unit, sign in self.wires[cell]:
                was = self.excess[unit] >= 1
                self.excess[unit] += sign if on else -sign
                if was != (self.excess[unit] >= 1):
                    if unit in due and due[unit][0] <= when:
                        self.coming.append(due[unit])
                    due[unit] = when + int(self.holds[unit][not was]), CELLS + unit, not was
        self.coming = sorted(self.coming + list(due.values()), reverse=True)

    def follow(self, now):
        changed = False
        while self.coming and self.coming[-1][0] <= now:
            _, lamp, self.lamps[lamp] = self.coming.pop()
            changed = True
        return changed


class Motor:
    def __init__(self, number):
        self.rate = (
            1.25 * (1 + 0.05 * gauss()) * (not faulty("seized", number)) * (-1 if faulty("reversed", number) else 1)
        )
        self.rate *= 0.6 if faulty("slow_motor", number) else 1
        self.gap = 0.2 if faulty("loose_gear", number) else 0.02
        self.way = self.goal = self.speed = self.play = self.volts = 0

    def connect(self, way):
        if way != self.way:
            self.way, self.goal = way, way * self.rate * (1 + 0.01 * gauss())

    def advance(self, seconds):
        constant = 0.025 if self.way else 0.03
        left = math.exp(-seconds / constant)
        self.play += self.goal * seconds + (self.speed - self.goal) * constant * (1 - left)
        self.speed = self.goal + (self.speed - self.goal) * left
        taken_up = min(max(self.play, 0), self.gap)
        self.volts, self.play = min(max(self.volts + self.play - taken_up, -5), 5), taken_up
        if abs(self.speed) < 0.001 and not self.way:
            self.speed = 0


class Board:
    """Both the `machine` and the `time` module."""

    def __init__(self):
        self.now = self.moved = 0
        self.optics, self.motors = Optics(), [Motor(number) for number in range(UNITS)]
        self.levels, self.shifted, self.switches, self.dimmer = {}, b"", [0] * CELLS, 0
        self.turning, self.relit, self.loaded = False, False, None
        self.current = open(FOLDER + "/current.txt", "w")  # noqa: PTH123, SIM115

    def ticks_us(self):
        if self.relit:
            self.optics.expose([switch * self.dimmer for switch in self.switches], self.now)
            self.relit, self.loaded = False, None
        self.now += 20
        return self.now % 2**30

    def sleep_us(self, duration):
        self.now += duration

    def catch_up(self):
        if self.optics.follow(self.now):
            self.loaded = None
        if self.turning:
            for motor in self.motors:
                motor.advance((self.now - self.moved) / 1e6)
            self.turning, self.loaded = any(motor.way or motor.speed for motor in self.motors), None
        self.moved = self.now

    def total(self):
        lamps = self.optics.lamps
        return min(max(0.1 * sum(self.motors[unit].volts for unit in range(UNITS) if lamps[CELLS + unit]), -5), 5)

    def pin(self, number, level):
        self.levels[number] = level
        if level and number in (5, 6) and self.shifted:
            bits = [byte >> place & 1 for byte in reversed(self.shifted) for place in range(8)]
            if number == 5:
                self.switches, self.relit = bits, True
                return
            self.catch_up()
            was = self.turning and any(motor.way for motor in self.motors)
            for unit, motor in enumerate(self.motors):
                motor.connect(bits[2 * unit] - bits[2 * unit + 1])
            self.turning = True
            if was != any(bits):
                self.current.write(f"{self.now} {'on' if any(bits) else 'off'}\n")
                self.current.flush()

    def write(self, data):
        self.shifted = bytes(data)

    def read(self, count):
        self.catch_up()
        if self.loaded is None:
            total, data = self.total(), bytearray(count)
            for place, on in enumerate(self.optics.lamps + [total > 0.02, total < -0.02]):  # noqa: RUF005
                if on:
                    data[place >> 3] |= 128 >> (place & 7)
            self.loaded = bytes(data)
        return self.loaded

    def duty_u16(self, duty):
        self.dimmer, self.relit = 1 - duty / 65535, True

    def read_u16(self):
        self.catch_up()
        channel = sum(self.levels[10 + place] << place for place in range(6))
        volts = self.motors[channel].volts if channel < UNITS else self.total() + 0.003 * gauss()
        return min(max(round((volts + 5) / 10 * 1023 + 0.5 * gauss()), 0), 1023) << 6

    def feed(self):
        pass


board = Board()


def the_board(*arguments, **named):
    return board


class Chips:
    SPI = ADC = PWM = WDT = the_board

    class Pin:
        OUT = 1

        def __init__(self, number, mode=0, value=0):
            self.number = number

        def __call__(self, level):
            board.pin(self.number, level)


sys.modules["machine"] = Chips
sys.path.insert(0, FOLDER)
import main  # noqa: E402


class Pins(main.Pins):
    def idle(self, most_us):
        board.now += max(most_us - 40, 0) if most_us else 500


main.time = board
board.ticks_diff = lambda later, earlier: (later - earlier) % 2**30
print("MicroPython on a simulated plant\r\nType help() for more information.")
main.Responder(Pins()).run()
