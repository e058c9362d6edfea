import errno
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import pytest

from markone import InputError
from markone.files import output
from markone.files.output import OutputFolder, check_whole

EARLIER = {"a.csv": "earlier a", "plots/1.svg": "earlier 1", "gone/2.svg": "earlier 2"}
LATER = {"a.csv": "later a", "plots/1.svg": "later 1", "more/3.svg": "later 3"}
MOVES = 8
"""Three files and the manifest move out, and as many move in."""
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def everything(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_text() for path in folder.rglob("*")}


def visible(folder):
    return {name: text for name, text in everything(folder).items() if text and not name.startswith(".")}


@pytest.fixture
def folder(tmp_path):
    OutputFolder(tmp_path / "out", "run").write(EARLIER)
    return tmp_path / "out"


def publish_in_a_process(folder, preparation):
    script = f"import os, pathlib, sys\nfrom markone.files.output import OutputFolder\n{preparation}\n"
    script += f"OutputFolder(pathlib.Path(sys.argv[1]), 'run', force=True).write({LATER})"
    return subprocess.run([sys.executable, "-c", script, folder], check=False, capture_output=True, text=True)


def signal_at_move(number, move):
    return f"""
real, moves = pathlib.Path.replace, []
def replace(source, target):
    moves.append(source)
    if len(moves) == {move}:
        os.kill(os.getpid(), {int(number)})
    return real(source, target)
pathlib.Path.replace = replace
"""


def test_force_replaces_earlier_results_and_removes_those_left_over(folder):
    assert OutputFolder(folder, "run", force=True).write(LATER) == [folder / name for name in LATER]
    assert visible(folder) == LATER
    assert sorted(path.name for path in folder.iterdir()) == [".markone-run.json", "a.csv", "more", "plots"]


def test_files_that_the_user_added_or_edited_stay(folder):
    theirs = {"gone/2.svg": "edited", "plots/7.svg": "added"}
    for name, text in theirs.items():
        (folder / name).write_text(text)
    OutputFolder(folder, "run", ["plots/*.svg"], force=True).write(LATER)
    assert visible(folder) == LATER | theirs


@pytest.mark.parametrize("manifest", [None, "{", "[1]"])
def test_nothing_is_removed_without_a_manifest(folder, manifest):
    (folder / ".markone-run.json").unlink()
    if manifest:
        (folder / ".markone-run.json").write_text(manifest)
    OutputFolder(folder, "run", force=True).write(LATER)
    assert visible(folder) == EARLIER | LATER


def test_no_name_reaches_outside_the_folder(folder):
    outside = folder.parent / "thesis"
    outside.write_text("mine")
    (folder / ".markone-run.json").write_text(json.dumps({"../thesis": sha256(b"mine").hexdigest()}))
    OutputFolder(folder, "run", force=True).write(LATER)
    with pytest.raises(InputError, match="cannot be the name"):
        OutputFolder(folder, "run", force=True).write({"../../../thesis": "later"})
    assert outside.read_text() == "mine"


def test_two_kinds_share_a_folder(folder):
    OutputFolder(folder, "trace", ["trace.csv"]).write({"trace.csv": "trace"})
    OutputFolder(folder, "run", force=True).write(LATER)
    assert visible(folder) == LATER | {"trace.csv": "trace"}


def test_refusal_comes_before_the_work_and_changes_nothing(folder):
    before = everything(folder.parent)
    for path, kind, names, force, message in [
        (folder, "run", [], False, "--force"),
        (folder, "other", ["a.csv"], False, "--force"),
        (folder, "other", ["plots/*.svg"], False, "--force"),
        (folder, "run", ["plots"], True, "is a folder"),
        (folder, "run", ["a.csv/below"], True, "is a file"),
        (folder / "a.csv", "run", [], True, "is a file"),
        (folder / "a.csv" / "below", "run", [], True, "cannot write"),
    ]:
        with pytest.raises(InputError, match=message):
            OutputFolder(path, kind, names, force=force)
    OutputFolder(folder.parent / "new" / "deeper", "run", ["a.csv"])
    assert everything(folder.parent) == before


def test_of_overlapping_writers_only_one_publishes(tmp_path):
    def publish(number):
        try:
            return writers[number].write({f"{name}-{number % 2}": str(number) for name in range(20)})
        except InputError as error:
            return str(error)

    writers = [OutputFolder(tmp_path, "run") for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(publish, range(4)))
    (winner,) = [number for number, result in enumerate(results) if "--force" not in str(result)]
    assert list(visible(tmp_path).values()) == [str(winner)] * 20


@pytest.mark.parametrize("move", range(MOVES))
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_move_restores_the_folder(folder, monkeypatch, move, error):
    def replace(source, target):
        if next(moves) == move:
            raise error
        return real(source, target)

    before, real, moves = everything(folder), Path.replace, iter(range(100))
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises((InputError, KeyboardInterrupt)):
        OutputFolder(folder, "run", force=True).write(LATER)
    assert everything(folder) == before


def test_a_failure_while_staging_leaves_no_new_folder(tmp_path):
    with pytest.raises(ZeroDivisionError), OutputFolder(tmp_path / "new" / "deeper", "run").staging() as draft:
        (draft / "a").write_text(str(1 / 0))
    assert everything(tmp_path) == {}


@posix
def test_a_limit_on_file_size_leaves_the_folder_as_it_was(folder):
    before = everything(folder)
    result = publish_in_a_process(folder, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))")
    assert f"InputError: cannot write {folder / '.markone-run.json'}: File too large" in result.stderr
    assert everything(folder) == before


@posix
def test_sigterm_while_publishing_restores_the_folder(folder):
    before = everything(folder)
    assert publish_in_a_process(folder, signal_at_move(signal.SIGTERM, 6)).returncode == 128 + signal.SIGTERM
    assert everything(folder) == before


@posix
@pytest.mark.parametrize("move", [2, 6])
def test_a_kill_leaves_no_mixture_and_the_next_writer_restores_the_folder(folder, monkeypatch, move):
    before = everything(folder)
    assert publish_in_a_process(folder, signal_at_move(signal.SIGKILL, move)).returncode == -signal.SIGKILL
    assert len({text.split()[0] for text in visible(folder).values()}) == 1
    with pytest.raises(InputError, match="incomplete"):
        check_whole(folder)
    monkeypatch.setattr(output, "_ABANDONED_SECONDS", 0)
    with pytest.raises(InputError, match="--force"):
        OutputFolder(folder, "run")
    check_whole(folder)
    assert everything(folder) == before
