import os
import re
import shutil
import signal
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path

import pytest
from typer.main import get_command

import markone
from markone.cli import output
from markone.cli.main import app
from markone.version import RELEASE_YEAR
from tests.contract.helpers import ROOT, write_letters

COMMANDS = sorted(get_command(app).commands)
WITH_A_PATH = [
    "look {}",
    "cut {} --out cards",
    "train {}",
    "classify {} e.png",
    "spec --spec {}.toml",
    "spec --save {}.toml",
    "new {}.toml",
    "run {}.toml",
    "run xor --out {}",
    "replay {}",
    "textbook {}",
    "trace {}",
    "export --out {}",
    "import {} --save m.markone",
    "log --out {}.csv",
    "compare {}",
    "sweep alphabet-1960 --vary association.threshold=1,2 --out {}",
    "kiosk --new {}",
    "kiosk {} --check",
    "panel --screenshot {}.png",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_an_example(cli, command):
    result = cli(command, "--help")
    assert result.code == 0
    assert f"markone {command}" in result.out.split("Example:")[1]


def test_help_lists_each_command_once_by_job_with_no_summary_cut_short(cli):
    listing = cli("--help").out.partition("Show this message and exit.")[2]
    names = re.findall(r"^  ([a-z]+)  +[A-Z]", listing, re.MULTILINE)
    assert sorted(names) == COMMANDS
    assert names[:2] == ["panel", "train"]
    assert "..." not in listing


def test_list_groups_the_scenarios_by_origin(cli):
    origins = re.findall(r"^[a-z][\w-]+ +(\S+)", cli("list").out, re.MULTILINE)
    assert [origin for origin, _ in groupby(origins)] == ["mark-i", "ibm-704", "paper", "textbook", "ours"]


def test_help_loads_no_heavy_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "markone", "--help"], capture_output=True, text=True
    )
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "PIL", "pydantic", "pygame", "scipy", "matplotlib"}


def test_options_before_the_command_are_not_ignored(cli):
    result = cli("--spec", "worn", "list")
    assert (result.code, "after the command" in result.err) == (2, True)


def test_a_decimal_may_be_typed_without_its_zero(cli):
    cli("spec", "--set", "potentiometer.imbalance=.2", "--save", "own.toml")
    assert markone.load_spec("own.toml").potentiometer.imbalance == 0.2


def test_labels_reach_a_pipe_whole_whatever_the_code_page(cli, tmp_path):
    write_letters(tmp_path / "letters", {"кошка": "E", "狗": "X"}, count=4)
    cli("train", "letters", "--framing", "fit", "--save", "m.markone")

    def piped(image):
        command = [sys.executable, "-m", "markone", "classify", "m.markone", image]
        return subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)

    shutil.copy("letters/кошка/0.png", "e.png")
    assert "кошка" in piped("e.png").stdout.decode("utf-8")
    assert "пёс.png" in piped("пёс.png").stderr.decode("utf-8")


@pytest.fixture(params=["missing drive", "under a file", "too long", "loop of links"])
def impossible_path(request, tmp_path):
    """A path that can be neither read nor written."""
    if request.param == "missing drive":
        if sys.platform != "win32":
            pytest.skip("only Windows has drives")
        return next(f"{letter}:/place" for letter in "QRSTUVW" if not Path(f"{letter}:/").exists())
    if request.param == "too long":
        return "place" * 60
    if request.param == "under a file":
        (tmp_path / "obstacle").touch()
    elif sys.platform == "win32":
        pytest.skip("making a link needs a privilege")
    else:
        (tmp_path / "obstacle").symlink_to("obstacle")
    return "obstacle/place"


def test_an_impossible_path_is_refused_by_name(cli, impossible_path):
    for line in WITH_A_PATH:
        refused = cli(*line.format(impossible_path).split())
        assert (refused.code, "place" in refused.err, "Errno" in refused.err) == (2, True, False), (line, refused.err)


def test_a_path_of_which_no_part_exists_is_refused_as_on_a_missing_drive(cli, monkeypatch, tmp_path):
    exists = Path.exists
    missing = {tmp_path, *tmp_path.parents}
    monkeypatch.setattr(Path, "exists", lambda path, **options: path not in missing and exists(path, **options))
    refused = cli("log", "--out", "model.csv")
    assert (refused.code, "no drive" in refused.err) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_output_to_a_full_disk_is_an_error(options):
    with Path("/dev/full").open("w") as full:
        run = subprocess.run([sys.executable, "-m", "markone", "list", *options], stdout=full, stderr=subprocess.PIPE)
    assert run.returncode != 0
    assert b"markone: No space left on device" in run.stderr
    assert b"Traceback" not in run.stderr


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_exits_cleanly_and_leaves_the_earlier_file(tmp_path):
    write_letters(tmp_path / "letters", count=30)
    (tmp_path / "m.markone").write_text("earlier")
    command = [sys.executable, "-m", "markone", "train", "letters", "--passes=1000", "--save=m.markone", "--force"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"Reading images" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    # Python ends by the signal if that arrived within an `exec`, as in an import. A shell shows 130 for both.
    assert process.returncode in (130, -signal.SIGINT)
    assert (tmp_path / "m.markone").read_text() == "earlier"


def test_the_version_is_the_same_everywhere(cli):
    version = cli("--version").out.split()[1]
    assert f"\nversion: {version}\ndate-released: {RELEASE_YEAR}-" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_a_delayed_bar_is_silent_for_quick_work_and_reaches_a_pipe_during_slow_work(capsys, monkeypatch):
    with output.progress("Quick", delayed=True) as advance:
        advance(1, 1)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(output, "_QUIET_SECONDS", 0.01)
    shown, deadline = "", time.monotonic() + 30
    with output.progress("Slow", delayed=True) as advance:
        advance(1, 4)
        while "25%" not in shown and time.monotonic() < deadline:
            time.sleep(0.1)
            shown += capsys.readouterr().err
    assert "Slow" in shown
    assert "25%" in shown
