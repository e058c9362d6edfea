"""What can be checked on Linux of the README's promise for Windows. `make lint` also checks types for it."""

import ast
import subprocess
import sys

import pytest

from tests.contract.helpers import ROOT

POSIX_PROGRAMS = {"ps", "bash", "sh", "chmod", "kill"}
IMPORT_WITHOUT_POSIX = """
import asyncio, importlib, os, pkgutil, signal, sys
import psutil, pytest

for name in ("SIGALRM", "SIGCONT", "SIGHUP", "SIGKILL", "SIGPIPE", "SIGQUIT", "SIGSTOP", "SIGUSR1", "pthread_sigmask"):
    delattr(signal, name)
for name in ("geteuid", "killpg", "mkfifo", "setsid"):
    delattr(os, name)
sys.modules |= dict.fromkeys(["fcntl", "pty", "resource", "termios"])

import markone
for module in pkgutil.walk_packages(markone.__path__, "markone."):
    if module.name != "markone.__main__":
        importlib.import_module(module.name)
sys.exit(pytest.main(["--collect-only", "-qq", "-p", "no:cacheprovider"]))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="here the whole suite shows it")
def test_every_module_and_test_imports_without_the_names_that_windows_lacks():
    run = subprocess.run([sys.executable, "-c", IMPORT_WITHOUT_POSIX], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-3000:] + run.stderr


def test_only_tests_that_can_be_skipped_run_posix_programs():
    found = []
    for path in ROOT.glob("tests/**/*.py"):
        for statement in ast.parse(path.read_bytes()).body:
            if any("skipif" in ast.unparse(mark) for mark in getattr(statement, "decorator_list", ())):
                continue
            commands = [node for node in ast.walk(statement) if isinstance(node, ast.List) and node.elts]
            for command in commands:
                if isinstance(program := command.elts[0], ast.Constant) and program.value in POSIX_PROGRAMS:
                    found.append(f"{path}:{command.lineno}")
    assert found == []
