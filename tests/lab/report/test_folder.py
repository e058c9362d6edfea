import errno
import os

import pytest

from markone.lab import runs
from markone.lab.runs import perform
from markone.lab.studies import sensitivity
from tests.lab.helpers import SMALL, claim, write


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_earlier_results_are_refused_before_the_work_and_replaced_only_by_force(cli, tmp_path, monkeypatch):
    write(tmp_path, SMALL + claim("main.perfect"))
    cli("run", "small.toml")
    (tmp_path / "small/notes.txt").write_text("mine")
    before = contents(tmp_path / "small")
    write(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("markone.lab.runs.perform", None)
        refused = cli("run", "small.toml")
    assert (refused.code, "--force" in refused.err, contents(tmp_path / "small")) == (2, True, before)
    assert cli("run", "small.toml", "--force").code == 0
    assert set(contents(tmp_path / "small")) == set(before) - {"figure-2.svg"}


@pytest.mark.parametrize(("error", "code"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 130)])
def test_a_failure_on_the_last_file_leaves_all_the_earlier_results(cli, tmp_path, monkeypatch, error, code):
    write(tmp_path)
    cli("run", "small.toml")
    before, calls = contents(tmp_path / "small"), []

    def fsync(file):
        calls.append(file)
        if len(calls) == len(before):
            raise error

    monkeypatch.setattr(os, "fsync", fsync)
    assert cli("run", "small.toml", "--seed", 2, "--force").code == code
    assert contents(tmp_path / "small") == before


def test_force_keeps_every_file_that_it_did_not_write(cli, tmp_path):
    write(tmp_path, SMALL + claim("main.perfect"))
    write(tmp_path / "small", "mine", "figure-7.svg")
    assert cli("run", "small.toml").code == 0
    write(tmp_path / "small", "retouched", "figure-2.svg")
    write(tmp_path)
    assert cli("run", "small.toml", "--force").code == 0
    after = contents(tmp_path / "small")
    assert (after["figure-7.svg"], after["figure-2.svg"]) == (b"mine", b"retouched")


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (("run", "bars"), "bars/report.html"),
        (("run", "--all"), "reports/bars/results.csv"),
        (("run", "--all"), "reports/index.html"),
        (("claims", "small.toml", "--out", "out/claims.md"), "out/claims.md"),
    ],
)
def test_a_file_that_appears_during_the_work_is_not_replaced(cli, tmp_path, monkeypatch, command, file):
    def overtaken(*arguments, **options):
        write((tmp_path / file).parent, "the other run's", (tmp_path / file).name)
        return perform(*arguments, **options)

    write(tmp_path)
    monkeypatch.setattr("markone.lab.setups.shipped_names", lambda: ["bars"])
    monkeypatch.setattr(sensitivity, "perform", overtaken)
    monkeypatch.setattr(runs, "perform", overtaken)
    finished = cli(*command, "--machines", 1)
    assert (finished.code, "--force" in finished.err) == (2, True)
    assert contents(tmp_path) == {"small.toml": SMALL.encode(), file: b"the other run's"}


def test_all_leaves_every_earlier_report_if_a_later_scenario_is_interrupted(cli, tmp_path, monkeypatch):
    def interrupted(setup, **options):
        if setup.name == "xor":
            raise KeyboardInterrupt
        return perform(setup, **options)

    monkeypatch.setattr("markone.lab.setups.shipped_names", lambda: ["bars", "xor"])
    assert cli("run", "--all", "--machines", 1).code == 0
    before = contents(tmp_path / "reports")
    monkeypatch.setattr(runs, "perform", interrupted)
    assert cli("run", "--all", "--machines", 1, "--seed", 2, "--force").code == 130
    assert contents(tmp_path / "reports") == before
