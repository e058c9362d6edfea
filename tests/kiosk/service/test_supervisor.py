"""The supervisor, with a small script in place of the exhibit."""

import os
import signal
import subprocess
import sys
import textwrap

import psutil
import pytest

from markone.errors import InputError
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.status import logging_to
from markone.kiosk.service.supervisor import Supervisor, Timeouts
from tests.kiosk.helpers import is_alive, kiosk_command, started, status_in, wait_for, written

BRISK = Timeouts(hang=1.5, first_pause=0.01)
PRELUDE = """
import os, sys, time
from markone.kiosk.service.reports import report
def beat(touches=0):
    report("beat", {"touches": touches, "screen": "attract", "display": "x11", "sound": None})
"""


def supervise(folder, *lives):
    scripts = iter(lives)
    with logging_to(folder):
        Supervisor(lambda _: [sys.executable, "-c", PRELUDE + next(scripts)], folder, BRISK).run()
    return status_in(folder)


def test_only_the_staff_exit_ends_it(tmp_path):
    status = supervise(tmp_path, "beat(); sys.exit(0)", "1 / 0", "beat(); report('exit')")
    assert (status["state"], status["restarts"], status["last_touch"]) == ("stopped", 2, None)
    assert "ZeroDivisionError" in (tmp_path / "kiosk.log").read_text()


def test_a_process_that_stops_beating_is_killed_however_much_it_prints(tmp_path):
    hanging = "beat(); report('log', os.getpid())\nwhile True: print('chatter', flush=True); time.sleep(0.01)"
    status = supervise(tmp_path, hanging, "report('exit')")
    log = (tmp_path / "kiosk.log").read_text()
    assert "hung" in status["last_restart_cause"]
    assert not is_alive(int(log.splitlines()[1].split()[-1]))
    assert log.count("chatter") == 1


@pytest.mark.slow
def test_a_slow_start_is_not_a_hang(tmp_path):
    assert supervise(tmp_path, f"time.sleep({BRISK.hang * 1.3}); beat(); report('exit')")["restarts"] == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_process_frozen_as_it_starts_gets_no_more_time(tmp_path):
    status = supervise(tmp_path, "import signal; os.kill(os.getpid(), signal.SIGSTOP)", "report('exit')")
    assert int(status["last_restart_cause"].split()[-2]) < BRISK.start / 2


def test_counts_and_the_last_touch_outlive_a_crash(tmp_path):
    status = supervise(tmp_path, "beat(1); report('count', ['visits', 1]); os._exit(9)", "beat(); report('exit')")
    assert status["last_touch"] is not None
    assert DailyCounts(tmp_path).totals() == {"visits": 1}


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("names", [["SIGHUP"], ["SIGTERM"], ["SIGTERM", "SIGHUP", "SIGTERM"]])
def test_a_stop_signal_saves_every_count_once_even_those_still_in_the_pipe(tmp_path, names):
    exhibit = f"""
import signal
signal.signal(signal.SIGTERM, signal.SIG_IGN)
beat()
for name in {names}:
    os.kill(os.getppid(), getattr(signal, name))
    for _ in range(100): report('count', ['visits', 1])
"""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    status = supervise(tmp_path, exhibit)
    signal.signal(signal.SIGHUP, before)
    assert (status["state"], status["restarts"]) == ("stopped", 0)
    assert DailyCounts(tmp_path).totals() == {"visits": 100 * len(names)}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_hangup_of_the_whole_group_as_xinit_sends_it_stops_the_real_exhibit_cleanly(tmp_path):
    command = kiosk_command(written(tmp_path, 'state_folder = "."'))
    with started(command, start_new_session=True) as supervisor:
        wait_for(lambda: status_in(tmp_path).get("sound") == "dummy")
        children = psutil.Process(supervisor.pid).children(recursive=True)
        os.killpg(supervisor.pid, signal.SIGHUP)
        assert supervisor.wait(60) == 0
    assert (status_in(tmp_path)["state"], status_in(tmp_path)["restarts"]) == ("stopped", 0)
    assert wait_for(lambda: not any(is_alive(child.pid) for child in children))


def test_a_refusal_ends_the_first_start_but_not_a_later_one(tmp_path):
    refusing = "report('refused', 'no display'); sys.exit(2)"
    with pytest.raises(InputError, match="no display"):
        supervise(tmp_path, refusing)
    assert supervise(tmp_path, "beat()", refusing, "report('exit')")["restarts"] == 2


def test_pauses_double_up_to_a_limit():
    assert [Timeouts().pause(failures, was_shown=True) for failures in (1, 2, 3, 4, 5, 10**6)] == [0, 1, 2, 4, 5, 5]
    assert Timeouts().pause(10**6, was_shown=False) == 30


def test_a_folder_that_cannot_be_made_stops_nothing(tmp_path, capsys):
    (tmp_path / "file").touch()
    supervise(tmp_path / "file" / "state", "beat(1); report('count', ['visits', 1])", "report('exit')")
    assert capsys.readouterr().err.count("the exhibit goes on without it") == 1


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_a_full_disk_is_not_taken_for_a_hang_and_spoils_no_file(tmp_path):
    supervise(tmp_path, "report('count', ['visits', 1]); report('exit')")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    exhibit = PRELUDE + "for n in range(25): beat(n); report('count', ['visits', 1]); time.sleep(0.1)\nreport('exit')"
    script = f"""
        import resource, sys
        from pathlib import Path
        from markone.kiosk.service.status import logging_to
        from markone.kiosk.service.supervisor import Timeouts, Supervisor
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        with logging_to(folder := Path({str(tmp_path)!r})):
            Supervisor(lambda _: [sys.executable, "-B", "-c", {exhibit!r}], folder, Timeouts(hang=1.5, save=0.2)).run()
    """
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0
    assert "cannot write" in done.stderr
    assert "restarting" not in done.stderr
    assert "Traceback" not in done.stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
