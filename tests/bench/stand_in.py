"""A hobby replica and its logger, in plain Python. It shares no code with markone.

Its motors are stepped every 2 ms. They spin up, coast against friction and have backlash; its relays, its pulse and its
10-bit converter are as imperfect as real ones.
"""

import random
from functools import cache

SIDE, UNITS, THRESHOLD = 8, 32, 2
STEP_VOLTS, STOP_VOLTS, PULSE_SECONDS, BACKLASH_VOLTS, DEAD_ZONE_VOLTS = 0.25, 5.0, 0.2, 0.03, 0.12
COUNT_VOLTS = 10 / 1024
SPEC = f"""
retina.side = {SIDE}
association = {{ units = {UNITS}, excitatory = 4, inhibitory = 3, threshold = {THRESHOLD} }}
potentiometer = {{ travel_volts = {STOP_VOLTS}, step_volts = {STEP_VOLTS}, slew_seconds = {PULSE_SECONDS}, backlash_volts = {BACKLASH_VOLTS} }}
response = {{ units = 2, dead_zone_volts = {DEAD_ZONE_VOLTS} }}
"""  # noqa: E501
SPREADS = {
    "photocell.sensitivity_spread": 0.05,
    "camera.uneven_lighting": 0.1,
    "association.threshold_spread": 0.3,
    "potentiometer.speed_spread": 0.05,
    "potentiometer.zeroing_error_volts": 0.02,
    "response.offset_volts": 0.05,
}
"""The data sheet's settings for a replica after `vary`."""
FAULTS = ("slow", "seized", "reversed", "loose gear", "broken wire", "dead cell", "offset")


@cache
def travel_in_full_speed_seconds(pulse_ms):
    speed = travel = 0.0
    for tick in range(0, 1000, 2):
        share_on = min(max((pulse_ms - tick) / 2, 0), 1)
        speed = max(
            speed + share_on * (1 - speed) * 0.002 / 0.025 - (1 - share_on) * (speed * 0.002 / 0.045 + 0.004), 0
        )
        travel += speed * 0.002
    return travel


class Replica:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.wires = [
            list(zip(chance.sample(range(SIDE**2), 7), [1] * 4 + [-1] * 3, strict=True)) for _ in range(UNITS)
        ]
        self.speeds = [chance.gauss(1, 0.05) * STEP_VOLTS / PULSE_SECONDS for _ in range(UNITS)]
        self.backlash = [BACKLASH_VOLTS] * UNITS
        self.shafts, self.gears = [0.0] * UNITS, [chance.uniform(-0.5, 0.5) * BACKLASH_VOLTS for _ in range(UNITS)]
        self.dead_cell, self.offset = None, 0.0
        self.thresholds, self.sensitivities = [THRESHOLD] * UNITS, None

    def vary(self):
        """Spread every kind of part, and show the cards in grey light under a lamp at the left."""
        gauss = self.chance.gauss
        self.thresholds, self.offset = [round(gauss(THRESHOLD, 0.3)) for _ in range(UNITS)], gauss(0, 0.05)
        self.sensitivities = [gauss(1, 0.05) * (1 - 0.1 * (cell % SIDE) / (SIDE - 1)) for cell in range(SIDE**2)]
        self.shafts = [gauss(0, 0.02) for _ in range(UNITS)]
        self.gears = [gear + shaft for gear, shaft in zip(self.gears, self.shafts, strict=True)]
        return self

    def write_tables(self, folder, *, measured=True):
        """As a builder would: the data sheet, the wiring list, and each motor's step over 12 pulses."""
        folder.mkdir()
        (folder / "spec.toml").write_text(SPEC)
        (folder / "machine.toml").write_text('labels = ["H", "V"]\n')
        rows = [f"{unit},{cell},{sign:+d}" for unit, wires in enumerate(self.wires) for cell, sign in wires]
        (folder / "wiring.csv").write_text("\n".join(["a_unit,cell,sign", *rows]))
        if measured:
            steps = [self.step_volts(unit) + self.chance.gauss(0, 0.001) for unit in range(UNITS)]
            rows = [f"{unit},{step:.4f},{step:.4f}" for unit, step in enumerate(steps)]
            (folder / "a_units.csv").write_text("\n".join(["a_unit,step_up_volts,step_down_volts", *rows]))
        return folder

    def step_volts(self, unit):
        return self.speeds[unit] * travel_in_full_speed_seconds(200)

    def plant(self, fault):
        """Returns the part at fault, as (kind, unit). It is one that the cards exercise."""
        cards = [self.card()[0] for _ in range(100)]
        busy = [unit for unit in range(UNITS) if 15 < sum(self.fires(unit, card) for card in cards) < 85]
        unit = self.chance.choice(busy)
        if fault == "dead cell":
            self.dead_cell = self.chance.randrange(SIDE**2)
            return "cell", self.dead_cell
        if fault == "broken wire":
            del self.wires[unit][0]
            return "a_unit", unit
        if fault == "offset":
            self.offset += 0.8 if self.sensitivities else 0.4
            return "r_unit", 0
        self.speeds[unit] *= {"slow": 0.85, "crawling": 0.6, "seized": 0, "reversed": -1}.get(fault, 1)
        self.backlash[unit] += 0.1 * (fault == "loose gear")
        return "motor", unit

    def card(self):
        """A bar of two or three cells' width, with a few cells wrong."""
        vertical, width = self.chance.random() < 0.5, self.chance.choice((2, 3))
        first = self.chance.randrange(SIDE - width + 1)
        on = {cell for cell in range(SIDE**2) if first <= divmod(cell, SIDE)[vertical] < first + width}
        return on ^ set(self.chance.sample(range(SIDE**2), 3)), "HV"[vertical]

    def fires(self, unit, lit):
        return sum(sign for cell, sign in self.wires[unit] if cell in lit) >= self.thresholds[unit]

    def meter(self, volts):
        return round(round(volts / COUNT_VOLTS + self.chance.gauss(0, 0.5)) * COUNT_VOLTS, 4)

    def turn(self, unit, direction, pulse_ms):
        play = self.backlash[unit] / 2
        travel = direction * self.speeds[unit] * self.chance.gauss(1, 0.01) * travel_in_full_speed_seconds(pulse_ms)
        self.gears[unit] = gear = min(max(self.gears[unit] + travel, -STOP_VOLTS - play), STOP_VOLTS + play)
        self.shafts[unit] = min(max(self.shafts[unit], gear - play), gear + play)

    def rows(self, cards):
        """(card, stage, unit, value) for everything that can be read."""
        for number in range(1, cards + 1):
            switches, label = self.card()
            shown = "switches", "", " ".join(map(str, sorted(switches)))
            if self.sensitivities:
                light = [
                    self.chance.choice((255, 255, self.chance.randrange(256))) * (cell in switches)
                    for cell in range(SIDE**2)
                ]
                switches = {cell for cell, level in enumerate(light) if level / 255 * self.sensitivities[cell] >= 0.5}
                shown = "light", "", " ".join(map(str, light))
            lit = switches - {self.dead_cell}
            active = [self.fires(unit, lit) for unit in range(UNITS)]
            total = self.offset + sum(shaft for shaft, fires in zip(self.shafts, active, strict=True) if fires)
            seen = total + self.chance.gauss(0, 0.01)
            response = "V" if seen > DEAD_ZONE_VOLTS else "H" if seen < -DEAD_ZONE_VOLTS else "(none)"
            pulse_ms = 0 if response == label else round(self.chance.gauss(200, 2))
            yield number, *shown
            yield from ((number, "cell", cell, int(cell in lit)) for cell in range(SIDE**2))
            yield from ((number, "a_unit", unit, int(fires)) for unit, fires in enumerate(active))
            yield number, "sum", 0, self.meter(total)
            yield number, "r_unit", 0, {"V": 1, "H": 0}.get(response, "undecided")
            yield from [
                (number, "response", "", response),
                (number, "teach", "", label),
                (number, "turn", "", pulse_ms / 1000),
            ]
            for unit in range(UNITS):
                if active[unit] and pulse_ms:
                    self.turn(unit, 1 if label == "V" else -1, pulse_ms)
                yield number, "value", unit, self.meter(self.shafts[unit])

    def write_log(self, path, cards=200, keep=lambda row: True):
        rows = (row for row in self.rows(cards) if row[1] in ("switches", "light", "teach") or keep(row))
        path.write_text("\n".join(["card,stage,unit,value", *(",".join(map(str, row)) for row in rows)]))
        return path
