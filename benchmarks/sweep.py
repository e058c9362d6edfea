"""A whole `markone sweep`, start-up and plot included, on one process and on two."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from markone.processes import cores

SWEEP = "two-typefaces-1960 --variant main --machines 20 --vary photocell.noise=0.01..0.2/48"


def timed(processes: int) -> tuple[float, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        options = [*SWEEP.split(), "--processes", str(processes), "--out", folder]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "markone", "sweep", *options], check=True, capture_output=True)
        return time.perf_counter() - start, (Path(folder) / "sweep.csv").read_bytes()


if __name__ == "__main__":
    (one_seconds, one), (two_seconds, two) = timed(1), timed(2)
    assert one == two, "the two must write the same file"
    print(f"a sweep of 48 points on {cores()} cores: one process {one_seconds:.1f} s, two {two_seconds:.1f} s")
    print(f"sweep ratio: {one_seconds / two_seconds:.2f} (target: at least 1.6)")
