"""Breaks the physics on purpose, one way at a time, in a copy of the package. The tests must notice each."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = [
    f"tests/machine/test_{name}.py" for name in ("motors", "learning", "flaws", "events", "real_parts", "ensemble")
] + ["tests/core"]
"""Those most likely to fail come first, since a run ends at its first failure."""
MUTANTS = {
    "no stop": ("core/shafts.py", "return positions.clip(-bound, bound)", "return positions"),
    "instant slew": ("machine/motors.py", "np.where(self._powered, running, turn.drive)", "turn.drive"),
    "inactive units move": ("core/rule.py", "sets.spread(directions) * active", "sets.spread(directions)"),
    "inhibition flipped": ("core/plugboard.py", "(live_signs < 0)", "(live_signs > 0)"),
    "right answers are reinforced": ("core/rule.py", "wanted * (states != wanted)", "wanted"),
    "gamma turns back a / N": ("core/rule.py", "// np.maximum(off, 1)", "// sets.sizes"),
    "no dead zone": ("machine/assembly.py", "round(response.dead_zone_volts * per_volt)", "0"),
    "relays have no delay": ("machine/relays.py", "microseconds(state.spec.association.delay_seconds)", "0"),
    "cells settle at once": ("machine/photocells.py", "if elapsed_us >= self._fall_us:", "if True:"),
    "a relay needs more than its threshold": ("core/association.py", "excess >= self", "excess > self"),
    "fan-out is not limited": ("core/plugboard.py", "if max_fan_out < sockets * units:", "if False:"),
    "a cut turn completes its step": ("machine/motors.py", "if self.clock.now_us >= self.turn.end_us:", "if True:"),
    "a new card stops the motors": (
        "machine/machine.py",
        "self.showings += 1",
        "self.showings += 1; self._motors.stop()",
    ),
    "backlash is ignored": ("core/shafts.py", "travel - (taken_up - slack)", "travel"),
    "stuck motors turn": ("core/shafts.py", "travel * ~self.stuck[rows]", "travel"),
    "cell noise is never fresh": ("core/retina.py", "Stream.CELL_NOISE, showings", "Stream.CELL_NOISE, showings * 0"),
    "the cells' events are dropped": (
        "machine/photocells.py",
        "Rank.CELLS)\n                self._switch(lit[:, number, None])",
        "Rank.CELLS)",
    ),
    "the relays' events are dropped": (
        "machine/relays.py",
        "delay_us, Rank.RELAYS)\n                self._switch(closed[:, number])",
        "delay_us, Rank.RELAYS)",
    ),
    "a relay pulls in at once": ("machine/relays.py", "(inputs, self._pull_in_us,", "(inputs, 0,"),
    "the amplifier has no rails": ("core/response.py", "output.clip(-self.rail_ticks, self.rail_ticks)", "output"),
    "every pulse is alike": ("core/shafts.py", "if self.step_noise:", "if False:"),
    "the motors' events are dropped": ("machine/motors.py", "(end_us)\n        self._switch_off()", "(end_us)"),
    "gamma's early cut-off is dropped": ("machine/motors.py", "self._powered[0, motors] = False", "pass"),
    "a stop is reported a tick late": ("machine/motors.py", "backlash + room,", "backlash + room + 1,"),
    "small decay rounds to nothing": (
        "core/shafts.py",
        "np.copysign(dither, positions)",
        "np.copysign(0.5, positions)",
    ),
    "decay turns stuck shafts": ("core/shafts.py", "loss * ~self.stuck", "loss"),
    "a probe is never asked again": ("core/ensemble.py", "= ~self._positions,", "= self._positions,"),
    "a lesson after a correction is skipped": ("core/ensemble.py", "place += 1", "place += 2"),
    "local wires reach too far": ("core/plugboard.py", "centre + reach,", "centre + reach + 1,"),
}


def mutated(name, right, wrong):
    source = (ROOT / "markone" / name).read_text("utf-8")
    assert source.count(right) == 1, f"{name} must hold {right!r} exactly once"
    return source.replace(right, wrong)


def suite_passes(mutation=None):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("markone", "assets", "docs", "tests"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        if mutation:
            (copy / "markone" / mutation[0]).write_text(mutated(*mutation), "utf-8")
        command = [sys.executable, "-m", "pytest", "-xq", *TESTS]
        run = subprocess.run(
            command, cwd=copy, env=os.environ | {"PYTHONPATH": folder}, capture_output=True, check=False
        )
    assert run.returncode in (0, 1), run.stdout.decode()
    return run.returncode == 0


if __name__ == "__main__":
    assert suite_passes(), "the tests fail with nothing broken"
    survivors = []
    for title, mutation in MUTANTS.items():
        if suite_passes(mutation):
            survivors.append(title)
        print(f"{'SURVIVED' if title in survivors else 'caught':9}{title}", flush=True)
    sys.exit(bool(survivors))
