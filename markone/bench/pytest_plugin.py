"""Fixtures by which a builder's tests run on the simulator, or with `--markone-port` on the machine itself.

pytest loads this wherever markone is installed, so it imports nothing more until a test asks for a fixture.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from markone.bench.rig import Rig
    from markone.machine.machine import Machine

_METER_BITS = 10


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("markone")
    group.addoption("--markone-port", metavar="URL", help="Put the `rig` fixture on the machine at this pyserial URL.")
    parser.addini("markone_machine", "The stored machine, or folder of tables, of the `rig` fixture.", type="paths")


@pytest.fixture
def rig_model(request: pytest.FixtureRequest) -> "Machine":
    """The model of the machine under test: that of the setting `markone_machine`, or else a Mark I for E and X."""
    from markone.machine.machine import Machine
    from markone.machine.stored import read_stored
    from markone.spec.loading import load_spec
    from markone.spec.options import Options

    paths = request.config.getini("markone_machine")
    if len(paths) > 1:
        raise pytest.UsageError("markone_machine names one machine; put a path with spaces in quotes")
    return read_stored(paths[0], Options())[0] if paths else Machine(load_spec(), ("E", "X"))


@pytest.fixture
def rig(request: pytest.FixtureRequest, rig_model: "Machine") -> Iterator["Rig"]:
    """A `markone.Rig`: `rig_model` through 10-bit meters, or the machine at `--markone-port`."""
    from markone.bench.link.client import LinkedRig, LinkError
    from markone.bench.simulated_rig import SimulatedRig

    url = request.config.getoption("markone_port")
    try:
        opened = SimulatedRig(rig_model, _METER_BITS) if url is None else LinkedRig(url, rig_model)
    except LinkError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    with opened:
        yield opened
