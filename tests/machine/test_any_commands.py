"""Arbitrary commands, given alike to an unbroken machine and to one that is saved and loaded at arbitrary moments."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from markone import Machine
from markone.core.cabinet import FAULTS
from markone.machine.recording import play, record
from tests.machine.helpers import BRIGHT, DARK, C, E, X, build

SMALL = {"association.units": 48, "potentiometer.travel_volts": 1.2, "association.threshold": 1}
VARIETIES = [
    ("mark-i", {}),
    ("mark-i", {"training.mode": "forced", "training.reinforcement": "gamma", "association.threshold": -1}),
    ("worn", {"training.mode": "forced", "potentiometer.lag_seconds": 0.1, "photocell.linger_seconds": 0.3}),
    ("worn", {"faults.strike_seconds": 0.4, "training.wrong_label_rate": 0.3, "faults.stuck_motors": 20}),
    ("worn", {"potentiometer.decay_per_second": 0.1, "potentiometer.decay_per_lesson": 0.1}),
    ("mark-i", {"potentiometer.spin_up_seconds": 0.05, "potentiometer.coast_seconds": 0.1, "training.mode": "forced"}),
    ("worn", {"association.pull_in_seconds": 0.03, "association.drop_out_seconds": 0.2, "faults.strike_seconds": 0.4}),
]
labels = st.sampled_from("ECX")


class AnyCommands(RuleBasedStateMachine):
    @initialize(variety=st.sampled_from(VARIETIES), seed=st.integers(0, 9))
    def begin(self, variety, seed):
        self.new = lambda: build(SMALL | variety[1], "ECX", variety[0], seed)
        self.reset()

    @rule()
    def reset(self):
        self.unbroken, self.broken = self.new(), self.new()
        self.commands = record(self.unbroken)
        self.last = 0, self.unbroken.positions
        self.moved_without_motors = False
        # One machine wakes for every event, and the other sleeps through them.
        self.unbroken.listeners.append(self.notice)

    def notice(self, event):
        self.moved_without_motors |= event.kind in ("set_values", "decayed")

    def give(self, command, *arguments):
        for machine in (self.unbroken, self.broken):
            getattr(machine, command)(*arguments)

    @rule(card=st.sampled_from([E, C, X, DARK, BRIGHT]), by_camera=st.booleans())
    def show(self, card, by_camera):
        self.give(*(("show_light", card * np.uint8(255)) if by_camera else ("show", card)))

    @rule(label=labels)
    def teach(self, label):
        self.give("teach", label)

    @rule(card=st.sampled_from([E, C, X]), label=labels, share=st.sampled_from([0, 0.3, 1]))
    def start_a_turn_and_run_part_of_it(self, card, label, share):
        self.give("show", card)
        self.give("settle")
        self.give("teach", label)
        self.give("advance", share * (self.unbroken.quiet_us / 1e6 - self.unbroken.time))

    @rule(r_unit=st.integers(0, 1), state=st.booleans())
    def force(self, r_unit, state):
        self.give("force", r_unit, state)

    @rule(command=st.sampled_from(["zero", "stop", "settle"]))
    def press(self, command):
        self.give(command)

    @rule(unit=st.integers(0, 47), value=st.floats(-3, 3))
    def turn_a_knob(self, unit, value):
        self.give("set_values", value, [unit])

    @rule(kind=st.sampled_from(list(FAULTS)), parts=st.lists(st.integers(0, 47), max_size=20))
    def strike_or_repair(self, kind, parts):
        self.give(*(("strike", kind, parts) if parts else ("repair", kind)))

    @rule(seconds=st.sampled_from([0, 1e-6, 0.01, 0.06, 0.25, 0.499999, 0.5, 1]))
    def advance(self, seconds):
        self.give("advance", seconds)

    @rule()
    def save_and_load(self):
        with tempfile.TemporaryDirectory() as folder:
            self.broken.save(Path(folder) / "m.markone")
            self.broken = Machine.load(Path(folder) / "m.markone")

    @invariant()
    def the_physics_holds(self):
        machine, (then_us, before) = self.unbroken, self.last
        elapsed_us, shafts = machine.time_us - then_us, machine.cabinet.shafts
        assert elapsed_us >= 0
        assert np.abs(machine.positions).max() <= round(1.2 / 0.55 * 10_000)
        if not self.moved_without_motors:
            fastest = np.maximum(shafts.step_up_ticks, shafts.step_down_ticks)[0]
            assert np.all(np.abs(machine.positions - before) <= fastest * elapsed_us / 500_000 + 3 * (elapsed_us > 0))
        self.last, self.moved_without_motors = (machine.time_us, machine.positions), False

    @invariant()
    def saving_changes_nothing(self):
        assert_alike(self.unbroken, self.broken)

    def teardown(self):
        if hasattr(self, "commands"):
            replayed = self.new()
            play(replayed, self.commands)
            replayed.run_until(self.unbroken.time_us)
            assert_alike(self.unbroken, replayed)


def assert_alike(one, other):
    expected = vars(one.snapshot())
    for name, value in vars(other.snapshot()).items():
        assert np.array_equal(value, expected[name]), name


TestAnyCommands = pytest.mark.slow(AnyCommands.TestCase)
TestAnyCommands.settings = settings(max_examples=80, stateful_step_count=40)
