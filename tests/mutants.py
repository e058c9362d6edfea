"""Breaks the physics on purpose, one way at a time, in a copy of the package. The tests must notice each."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MUTANTS = {
    "no stop": ("core/shafts.py", "return positions.clip(-bound, bound)", "return positions"),
    "instant slew": ("machine/motors.py", "turn.drive if now_us >= turn.end_us else", "turn.drive if True else"),
    "inactive units move": ("core/rule.py", "sets.spread(directions) * active", "sets.spread(directions)"),
    "inhibition flipped": ("core/plugboard.py", "(live_signs < 0)", "(live_signs > 0)"),
    "right answers are reinforced": ("core/rule.py", "wanted * (states != wanted)", "wanted"),
    "gamma turns back a / N": ("core/rule.py", "// np.maximum(off, 1)", "// sets.sizes"),
    "no dead zone": ("machine/assembly.py", "round(response.dead_zone_volts * per_volt)", "0"),
    "relays have no delay": ("machine/machine.py", "self.clock.now_us - self._delay_us", "self.clock.now_us"),
    "cells settle at once": ("machine/photocells.py", "if elapsed_us >= self._fall_us:", "if True:"),
    "a relay needs more than its threshold": ("core/association.py", "excess >= self", "excess > self"),
    "fan-out is not limited": ("core/plugboard.py", "if max_fan_out < sockets * units:", "if False:"),
    "a cut turn completes its step": (
        "machine/machine.py",
        "self.motors.stop(self.clock.now_us)",
        "self.motors.stop(self.motors.turn.end_us)",
    ),
    "a new card stops the motors": ("machine/machine.py", "self.showings += 1", "self.showings += 1; self._end_turn()"),
    "backlash is ignored": ("core/shafts.py", "travel - (taken_up - slack)", "travel"),
    "stuck motors turn": ("core/shafts.py", "travel * ~self.stuck[rows]", "travel"),
    "cell noise is never fresh": ("core/retina.py", "Stream.CELL_NOISE, showings", "Stream.CELL_NOISE, showings * 0"),
}


def suite_passes(mutation=None):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("markone", "assets", "docs", "tests"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        if mutation:
            name, right, wrong = mutation
            source = (copy / "markone" / name).read_text("utf-8")
            assert source.count(right) == 1, f"{name} must hold {right!r} exactly once"
            (copy / "markone" / name).write_text(source.replace(right, wrong), "utf-8")
        # The state machine is left out: it is slow to shrink a failure, and the exact tests must suffice.
        command = [sys.executable, "-m", "pytest", "-xq", "tests/core", "tests/machine", "-k", "not any"]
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
