import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import markone
from markone.cli.main import app
from tests.contract.helpers import write_letters

COMMANDS = sorted(get_command(app).commands)
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_an_example(cli, command):
    result = cli(command, "--help")
    assert result.code == 0
    assert f"markone {command}" in result.out.split("Example:")[1]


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
    assert process.returncode == 130
    assert (tmp_path / "m.markone").read_text() == "earlier"


def test_the_version_is_the_same_everywhere(cli):
    version = cli("--version").out.split()[1]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")
