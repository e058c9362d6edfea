"""benchmarks/commands.py has a row for every command and public call. Nothing is timed here."""

import re
from pathlib import Path

import typer

import markone
from benchmarks.commands import CALLS, COMMANDS, NOT_CALLED
from markone.cli.main import app

CALLED = {name for row in CALLS.values() for name in re.findall(r"(\w+)\(", f"{row.setup} {row.work}")}


def test_every_command_has_a_row():
    assert {row.work.split()[0] for row in COMMANDS.values()} == {"--help", *typer.main.get_command(app).commands}


def test_every_public_name_has_a_row():
    assert {*markone.__all__, "MarkIClassifier"} - CALLED == NOT_CALLED


def test_every_method_in_the_manual_has_a_row():
    named = set(re.findall(r"(\w+)\(", (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")))
    classes = markone.Machine, markone.Ensemble, markone.Operator, markone.RunResult, markone.Folder
    methods = {name for name in named for each in classes if hasattr(each, name)}
    assert len(methods) > 20
    assert methods - CALLED == set()
