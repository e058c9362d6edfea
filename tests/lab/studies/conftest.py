import os
import signal
from contextlib import suppress

import pytest

from markone.lab.studies import headlines, sweep
from tests.lab.studies.helpers import start


@pytest.fixture
def performed(monkeypatch):
    """The setups run in this process. Ctrl-C strikes once `performed.limit` of them have run."""

    class Performed(list):
        limit = None

    setups, perform = Performed(), sweep.perform

    def counting(setup, *rest, **options):
        if len(setups) == setups.limit:
            raise KeyboardInterrupt
        setups.append(setup)
        return perform(setup, *rest, **options)

    for module in (sweep, headlines):
        monkeypatch.setattr(module, "perform", counting)
    return setups


@pytest.fixture
def python(tmp_path):
    """Starts Python with some arguments. Whatever is left of it is ended with the test."""
    started = []

    def run(*arguments):
        started.append(start(tmp_path, *arguments))
        return started[-1]

    yield run
    for process in started:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
