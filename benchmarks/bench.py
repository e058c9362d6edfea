"""`compare` on a log of 1,000 cards of a Mark I against `csv.reader`, and `trace` of 100 cards on a worn machine.

    python benchmarks/bench.py [PATH_OF_MARKONE_1.0.0]

Times are the CPU seconds of the whole command, the best of three. With the executable of release 1.0.0, the same
commands are also run once by that. It needs a POSIX system.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OURS = [sys.executable, "-m", "markone"]
LOG = "log --cards 1000 --out log.csv --force"
COMPARE = "compare log.csv"
TRACE = "trace --spec worn --cards 100 --force"
RUNS = 3


def cost(program: list[str], arguments: str, folder: str) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of one command, which must succeed."""
    environment = {key: value for key, value in os.environ.items() if program is OURS or key != "PYTHONPATH"}
    process = subprocess.Popen(
        [*program, *arguments.split()],
        cwd=folder,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"`markone {arguments}` failed"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def parsing_seconds(path: Path) -> float:
    """To split every row into its cells, and keep none."""
    start = time.process_time()
    with path.open(newline="") as file:
        for _ in csv.reader(file):
            pass
    return time.process_time() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        cost(OURS, LOG, folder)
        parsing = min(parsing_seconds(Path(folder, "log.csv")) for _ in range(RUNS))
        comparing, megabytes = min(cost(OURS, COMPARE, folder) for _ in range(RUNS))
        tracing, _ = min(cost(OURS, TRACE, folder) for _ in range(RUNS))
        print(f"compare, 1,000 cards: {comparing:.2f} s and {megabytes:.0f} MB (target: at most 3 s and 300 MB)")
        print(f"compare ratio to csv.reader, which takes {parsing:.2f} s: {comparing / parsing:.1f}")
        print(f"trace, 100 worn cards: {tracing:.2f} s")
        if sys.argv[1:]:
            release = [str(Path(sys.argv[1]).absolute())]
            seconds, most = cost(release, COMPARE, folder)
            print(f"1.0.0 compare: {seconds:.1f} s and {most:,.0f} MB, {seconds / comparing:.1f} times as long")
            seconds, _ = cost(release, TRACE, folder)
            print(f"1.0.0 trace: {seconds:.1f} s, {seconds / tracing:.1f} times as long (target: at least 4)")
