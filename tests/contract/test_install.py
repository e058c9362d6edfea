"""The installed package, run from an empty folder. These tests download markone's dependencies."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distribution
from importlib.util import find_spec
from itertools import chain

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from typer.main import get_command

from markone.cli.main import app
from tests.contract.helpers import ROOT, write_letters

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
PLATFORMS = [
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "aarch64-manylinux_2_36",
    "x86_64-manylinux_2_36",
]
TARGETS = [*zip(PYTHONS[:-1], PLATFORMS, strict=False), *((PYTHONS[-1], name) for name in PLATFORMS)]
"""Every Python, and every platform for the newest, which is where wheels are missing first."""
EVERY_COMMAND = [
    "",
    "panel --screenshot panel.png --at 4.3",
    "film --out film.webp --seconds 1 --size 640x360",
    "look letters/E/0.png",
    "cut letters/E/0.png --out cut",
    "train letters --save letters.markone",
    "classify letters.markone letters",
    "spec --spec worn --save own.toml",
    "list",
    "new mine.toml",
    "run mine.toml --machines 3",
    "replay mine/record.markone",
    "claims xor --machines 3",
    "theory pa --lit 0.5 --excitatory 5 --inhibitory 5 --threshold 1",
    "textbook and.csv --plot and.png",
    "selftest",
    "trace --cards 1",
    "export --out tables",
    "import tables --save replica.markone",
    "log --cards 2 --out log.csv",
    "compare log.csv",
    "fit log.csv --out fitted",
    "serve",
    "responder --spec replica --out main.py",
    "sweep alphabet-1960 --vary association.threshold=1,2 --machines 2",
    "calibrate --samples 4 --machines 1",
    "fidelity --machines 1",
    "kiosk --new hall",
    "kiosk hall/exhibit.toml --check --size 1280x720",
]


def run(command, folder, environment=None):
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, input="")
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def files_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_the_list_has_every_command():
    assert {line.split()[0] for line in EVERY_COMMAND if line} == set(get_command(app).commands)


def requirements(text):
    return [Requirement(line) for line in text.splitlines() if not line.startswith("#")]


def names(listed):
    return {canonicalize_name(requirement.name) for requirement in listed}


@pytest.fixture
def pins():
    return requirements((ROOT / "constraints.txt").read_text("utf-8"))


@pytest.mark.parametrize("python", PYTHONS)
def test_each_dependency_has_one_pin_within_its_range(pins, python):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = [pin for pin in pins if not pin.marker or pin.marker.evaluate({"python_version": python})]
    for wanted in map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())):
        versions = [each.version for pin in pins if names([pin]) == names([wanted]) for each in pin.specifier]
        assert len(versions) == 1, wanted
        assert versions[0] in wanted.specifier, wanted


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("uv"), reason="needs uv, from the dev extra")
@pytest.mark.parametrize(("version", "platform"), TARGETS)
def test_every_library_is_pinned_to_a_version_with_a_wheel(pins, version, platform):
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--all-extras", "-c", "constraints.txt"]
    command += ["--no-python-downloads"]
    command += ["--python-version", version, "--python-platform", platform, "--only-binary", ":all:", "--no-annotate"]
    resolved = names(requirements(run(command, ROOT, os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"})))
    assert {"numpy", "pillow-heif"} <= resolved
    assert resolved - names(pins) == set()


def test_the_notices_give_the_licence_that_pillow_heifs_wheel_states():
    bundled = distribution("pillow-heif").read_text("licenses/LICENSES_bundled.txt")
    (notice,) = re.findall(r"^\| pillow-heif \|.*", (ROOT / "NOTICES.md").read_text("utf-8"), re.MULTILINE)
    (version,) = re.findall(r"binary wheels: GPLv(\d)", bundled)
    assert f"wheels are under the GPL {version}" in notice


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix" or not (ROOT / ".git").exists(), reason="needs a git checkout on POSIX")
@pytest.mark.parametrize(("version", "source"), [("3.11", "git"), ("3.13", "wheel"), ("3.15", "wheel")])
def test_every_command_runs_from_a_read_only_install(tmp_path, version, source):
    python = shutil.which(f"python{version}")
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip(f"python{version} is not on the PATH")
    install, work, home = tmp_path / "install", tmp_path / "work", tmp_path / "home"
    run([python, "-m", "venv", install], tmp_path)
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run([sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT], tmp_path)
        package = next(tmp_path.glob("markone-*.whl"))
    run([install / "bin/pip", "install", "-c", ROOT / "constraints.txt", package], tmp_path)
    run(["chmod", "-R", "a-w", install], tmp_path)
    before = files_of(install)

    write_letters(work / "letters")
    (work / "and.csv").write_text("0,0,no\n0,1,no\n1,0,no\n1,1,yes\n")
    home.mkdir()
    try:
        for line in EVERY_COMMAND:
            run([install / "bin/markone", *line.split()], work, {"HOME": str(home), "PATH": os.defpath})
        assert (work / "markone-panel.png").stat().st_size > 100_000
        assert files_of(install) == before, "permissions do not bind root, so look as well"
    finally:
        run(["chmod", "-R", "u+w", install], tmp_path)
        shutil.rmtree(install)
