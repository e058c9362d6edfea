"""A session at the panel, from whatever the user names."""

from collections.abc import Callable
from pathlib import Path

from markone.lab.sources import open_source
from markone.panel.session import Session
from markone.spec.options import Options

_CAVEATS = {
    "ibm-704": "Reconstructed from the IBM 704, not the Mark I",
    "paper": "From the 1958 paper, not from the Mark I",
    "textbook": "From the textbooks, not from the Mark I",
    "ours": "Not a historical experiment",
}
"""By a scenario's origin: what must be said of it beside the Mark I's nameplate."""


def open_session(
    name: str | Path | None,
    options: Options,
    tell: Callable[[str], None] = lambda note: None,
    progress: Callable[[int, int], None] | None = None,
) -> Session:
    """A session, not yet running. `tell` gets the notes on a folder's images."""
    source = open_source(name, options, progress)
    for note in source.notes:
        tell(note)
    script, precious = source.kind == "scenario", source.kind in ("folder", "machine")
    session = Session(source.title, source.machine, source.operator, script=script, precious=precious)
    session.caveat = _CAVEATS.get(source.origin, "")
    return session
