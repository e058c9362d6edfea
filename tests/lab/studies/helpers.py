import os
import subprocess
import sys
import time
from pathlib import Path

from markone.lab.studies.jobs import Runner, open_pool
from markone.lab.studies.journal import JOURNAL_NAME

INLINE = Runner(open_pool(1).__enter__())
ROOT = Path(__file__).resolve().parents[3]
SCENARIO = """
title = "Dots"
machines = 4
[cards]
dots = 60
patterns = 12
[procedure]
passes = 2
"""


def write_scenario(folder, text=SCENARIO):
    (folder / "dots.toml").write_text(text, encoding="utf-8")
    return "dots.toml"


def start(folder, *arguments):
    """A Python process that leads a process group of its own, as a command typed in a shell does."""
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def journal_lines(folder):
    journal = folder / JOURNAL_NAME
    return journal.read_bytes().count(b"\n") if journal.exists() else 0


def await_lines(process, folder, count):
    """Until the running command has kept so many results."""
    while journal_lines(folder) < count:
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if not file.name.startswith(".")}
