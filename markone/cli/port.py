"""`--port`: a real machine in place of the simulator."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from markone.cli.output import note
from markone.errors import InputError
from markone.signals import exiting_on_termination

if TYPE_CHECKING:
    from markone.bench.rig import Rig
    from markone.machine.machine import Machine

Port = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="Work a real machine: /dev/ttyACM0, COM3 or any pyserial URL. It turns its motors."
    ),
]
_BANNER_LINES = 3


@contextmanager
def connected(url: str | None, machine: "Machine") -> Iterator["Rig | None"]:
    """The rig at `url`, or None without one. Its motors are stopped however the block ends, by a signal too."""
    if url is None:
        yield None
        return
    from markone.bench.link.client import LinkedRig

    try:
        with exiting_on_termination(), LinkedRig(url, machine) as rig:
            if rig.banner:
                note(f"Skipped what {url} said as it started: {' / '.join(rig.banner[:_BANNER_LINES])[:200]}")
            note(f"Connected to {rig.info.identity[:100]} at {url}.")
            yield rig
    except BaseException as error:
        remarks = getattr(error, "__notes__", [])
        if isinstance(error, InputError) and remarks:
            raise InputError("\n".join([str(error), *remarks])) from error
        for remark in remarks:
            note(remark)
        raise
