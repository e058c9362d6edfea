"""A loop that is shared with workers gives what the plain loop gives."""

import os
import subprocess
import sys

import pytest

from markone import processes
from markone.processes import map_on_all_cores

SCRIPT = """
import os, time
from markone import processes

print("started")
processes.cores = lambda: 2
def here(item):
    time.sleep(0.01)
    return "here"
done = []
results = processes.map_on_all_cores(here, range(3000), lambda: done.append(1), least_seconds=0.001, in_worker=str)
first = results.count("here")
print(0 < first < 3000, results[first:] == [str(item) for item in range(first, 3000)], len(done))
"""


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(processes, "cores", lambda: 2)


def test_a_script_with_no_main_guard_runs_once_and_is_helped_from_the_end(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, check=True)
    assert (done.stdout.splitlines(), done.stderr) == (["started", "True True 3000"], "")


def slow_int(text):
    processes.time.sleep(0.01)
    return int(text)


def test_the_first_error_in_order_is_raised(two_cores):
    with pytest.raises(ValueError, match="early"):
        map_on_all_cores(slow_int, ["1"] * 40 + ["early", "2", "late"], lambda: None, least_seconds=1, in_worker=int)


def test_the_work_of_a_lost_worker_is_done_here(two_cores):
    results = map_on_all_cores(slow_int, range(40), lambda: None, least_seconds=1, in_worker=os._exit)
    assert results == list(range(40))


def test_a_short_loop_starts_no_worker(two_cores, monkeypatch):
    monkeypatch.setattr(processes, "process_pool", lambda workers: pytest.fail("a pool was started"))
    assert map_on_all_cores(str, range(3), lambda: None, least_seconds=0.004) == ["0", "1", "2"]


def test_leaving_the_pool_while_results_are_on_their_way_does_not_hang():
    code = (
        "from markone.processes import process_pool\n"
        "with process_pool(1) as pool:\n"
        "    futures = [pool.submit(bytes, 20_000_000) for _ in range(50)]\n"
        "    futures[1].result()\n"
        "    __import__('time').sleep(0.03)\n"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60).stderr == b""
