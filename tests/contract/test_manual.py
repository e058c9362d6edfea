"""Runs every `sh` and `python` example of today's manual and of release 1.0.0's, page by page, in a new folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.contract.helpers import RELEASE, ROOT, SAMPLES, write_letters

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED_PAGES = sorted(RELEASE.glob("manual/*.txt"))
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FAILED_CHECK = re.compile(r" +# exits 1\b.*")


def examples(page):
    return [(kind, code) for kind, code in FENCE.findall(page.read_text("utf-8")) if kind in ("sh", "python")]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page",
    [pytest.param(page, id=page.name) for page in PAGES if examples(page)]
    + [pytest.param(page, id=f"1.0.0-{page.stem}") for page in RELEASED_PAGES],
)
def test_the_examples_run(page, tmp_path):
    if page in RELEASED_PAGES:
        shutil.copy(write_letters(tmp_path / "letters") / "E" / "0.png", tmp_path / "e.png")
    else:  # Only what a reader finds in a clone.
        shutil.copytree(SAMPLES, tmp_path / SAMPLES.relative_to(ROOT))
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and "XDG" not in key}
    environment |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(tmp_path)}
    # The plugin's entry point is missing where the tests run on a checkout that is not installed.
    environment["PYTEST_PLUGINS"] = "markone.bench.pytest_plugin"
    sh = [FAILED_CHECK.sub(" && exit 9 || test $? = 1", code) for kind, code in examples(page) if kind == "sh"]
    # A page's Python examples are one program, which may use what its commands made. It may also hold tests.
    python = "\n".join(code for kind, code in examples(page) if kind == "python")
    (tmp_path / "test_page.py").write_text(python, "utf-8")
    for script in [*sh, "pytest -q test_page.py" if "def test_" in python else "python test_page.py"]:
        run = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert run.returncode == 0, f"{script}\n{run.stdout}\n{run.stderr}"


def anchors(page):
    """Those that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
