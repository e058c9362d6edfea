import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from markone import InputError
from markone.files.writing import check_writable, unused_name, write_file


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("earlier")
    return path


def test_a_full_disk_leaves_the_earlier_file_whole(earlier, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"results\.csv: No space left"):
        write_file(earlier, "later", force=True)
    assert earlier.read_text() == "earlier"
    assert list(earlier.parent.iterdir()) == [earlier]


def test_a_kill_leaves_the_earlier_file_whole(earlier):
    script = (
        "import os, pathlib, sys; from markone.files.writing import write_file;"
        "os.fsync = lambda _: os._exit(9); write_file(pathlib.Path(sys.argv[1]), 'later', force=True)"
    )
    assert subprocess.run([sys.executable, "-c", script, earlier], check=False).returncode == 9
    assert earlier.read_text() == "earlier"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_replacing_keeps_permissions_and_links(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    write_file(link, "later", force=True)
    assert (earlier.read_text(), earlier.stat().st_mode & 0o777, link.is_symlink()) == ("later", 0o600, True)


def test_what_cannot_or_should_not_be_written_is_refused_beforehand(earlier):
    for path, force, message in [
        (earlier, False, "--force"),
        (earlier.parent, True, "is a folder"),
        (earlier / "below", True, "cannot write"),
    ]:
        with pytest.raises(InputError, match=message):
            check_writable(path, force=force)
    check_writable(earlier, force=True)
    check_writable(earlier.parent / "new" / "file", force=False)
    assert list(earlier.parent.iterdir()) == [earlier]


def test_an_unused_name(earlier):
    assert unused_name(earlier).name == "results-2.csv"


@pytest.mark.parametrize("hard_links", [True, False])
def test_a_file_that_appears_during_the_write_is_not_replaced(tmp_path, monkeypatch, hard_links):
    def unsupported(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not hard_links:
        monkeypatch.setattr(os, "link", unsupported)
    write_file(tmp_path / "free", "mine")
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "contested").write_text("theirs"))
    with pytest.raises(InputError, match="contested already exists"):
        write_file(tmp_path / "contested", "mine")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"free": "mine", "contested": "theirs"}


def test_a_missing_drive_is_named(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match="there is no drive"):  # noqa: PT012
        patch.setattr(Path, "exists", lambda _: False)
        check_writable(tmp_path / "file", force=False)
