import os
import signal
import socket
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec

import pytest

from markone.errors import InputError
from markone.lab.studies import jobs
from markone.lab.studies.jobs import Runner, open_pool
from tests.lab.studies.helpers import await_lines, contents, journal_lines, write_scenario

SHORT = ("--vary", "association.threshold=1..3", "--vary", "photocell.noise=0,0.2", "--spec", "worn")
LONG = ("--vary", "cards.dots=41..70", "--set", "procedure.passes=8", "--spec", "worn", "--machines", 10)
GUARDED = ("-m", "tests.lab.studies.loopback")

needs_dask = pytest.mark.skipif(not find_spec("distributed"), reason="the extra `cluster` is not installed")
needs_groups = pytest.mark.skipif(not hasattr(os, "killpg"), reason="there are no process groups here")


@pytest.fixture
def sweep(tmp_path):
    return "sweep", write_scenario(tmp_path)


def test_two_processes_give_the_files_of_one(cli, sweep, tmp_path):
    assert cli(*sweep, *SHORT, "--processes", 1, "--out", "a").code == 0
    assert cli(*sweep, *SHORT, "--processes", 2, "--out", "b").code == 0
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.slow
@needs_groups
def test_killed_or_interrupted_and_resumed_it_gives_the_same_files(cli, sweep, python, performed, tmp_path):
    cli(*sweep, *LONG, "--processes", 1, "--out", "whole")
    folder, command = tmp_path / "cut", ("-m", "markone", *sweep, *LONG, "--processes", 2, "--out", "cut")

    killed = python(*command)
    await_lines(killed, folder, 3)
    killed.kill()
    # The workers share these pipes, which therefore end only when every worker has.
    killed.communicate(timeout=120)
    assert killed.returncode == -signal.SIGKILL

    interrupted = python(*command)
    await_lines(interrupted, folder, journal_lines(folder) + 3)
    os.killpg(interrupted.pid, signal.SIGINT)
    _, said = interrupted.communicate(timeout=120)
    assert (interrupted.returncode, "Traceback" in said) == (130, False), said

    kept = journal_lines(folder)
    performed.clear()
    cli(*sweep, *LONG, "--processes", 1, "--out", "cut")
    assert len(performed) == 30 - kept
    assert contents(folder) == contents(tmp_path / "whole")


@pytest.mark.parametrize("asked", [None, 62, 256])
def test_windows_gets_no_more_processes_than_it_allows(monkeypatch, asked):
    """The executor is the real one, which enforces the limit on Windows; only its processes are not started."""
    monkeypatch.setattr(ProcessPoolExecutor, "submit", lambda *arguments: None)
    monkeypatch.setattr(jobs, "cores", lambda: 128)
    monkeypatch.setattr(sys, "platform", "win32")
    with open_pool(1000, asked) as pool:
        assert pool.workers == 61


def test_a_worker_that_dies_is_reported():
    with pytest.raises(InputError, match="workers were lost"), open_pool(2, 2) as pool:
        Runner(pool).map("Dying", os._exit, 2, lambda number: 1)


def test_a_worker_of_another_version_is_refused():
    with pytest.raises(InputError, match=r"install 0\.0\.0 there"):
        jobs._work("0.0.0", dict, ())


@pytest.mark.slow
@needs_dask
@needs_groups
def test_a_dask_cluster_gives_the_files_of_one_process(cli, sweep, python, tmp_path):
    cli(*sweep, *LONG, "--processes", 1, "--out", "here")
    cluster = python(*GUARDED, "cluster")
    address = cluster.stdout.readline().strip()
    assert address.startswith("tcp://127.0.0.1:"), cluster.communicate()
    client = python(*GUARDED, *sweep, *LONG, "--scheduler", address, "--out", "there")
    _, said = client.communicate(timeout=300)
    assert client.returncode == 0, said
    shares = list(map(int, cluster.communicate(timeout=120)[0].split()))
    assert (sum(shares) >= 30, len(shares), all(shares)) == (True, 2, True)
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


@pytest.mark.slow
@needs_dask
@needs_groups
def test_a_cluster_that_is_lost_loses_no_result(sweep, python, tmp_path, monkeypatch):
    monkeypatch.setenv("CONNECT_SECONDS", "10")
    cluster = python(*GUARDED, "cluster")
    address = cluster.stdout.readline().strip()
    client = python(*GUARDED, *sweep, *LONG, "--scheduler", address)
    await_lines(client, tmp_path / "dots-sweep", 2)
    os.kill(client.pid, signal.SIGSTOP)
    cluster.kill()
    cluster.communicate()
    with socket.socket() as held:
        # The client will try the port again, so the test keeps it.
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", int(address.rpartition(":")[2])))
        os.kill(client.pid, signal.SIGCONT)
        _, said = client.communicate(timeout=120)
    assert (client.returncode, "Traceback" in said) == (2, False), said
    assert "the same command resumes the work" in said
    assert journal_lines(tmp_path / "dots-sweep") >= 2


@pytest.mark.slow
@needs_dask
@needs_groups
def test_an_unreachable_scheduler_is_named(sweep, python, monkeypatch):
    monkeypatch.setenv("CONNECT_SECONDS", "1")
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        client = python(*GUARDED, *sweep, *SHORT, "--scheduler", address)
        _, said = client.communicate(timeout=120)
    assert (client.returncode, "Traceback" in said) == (2, False), said
    assert f"cannot reach a Dask scheduler at {address}" in said


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("127.0.0.1:8786", 'pip install "markone[cluster]"'),
        ("", "needs a host and a port"),
        (":8786", "needs a host and a port"),
        ("127.0.0.1:99999", "needs a host and a port"),
    ],
)
def test_without_dask_or_an_address_the_cause_is_named(cli, sweep, monkeypatch, address, cause):
    monkeypatch.setitem(sys.modules, "distributed", None)
    finished = cli(*sweep, *SHORT, "--scheduler", address)
    assert finished.code == 2
    assert cause in finished.err
