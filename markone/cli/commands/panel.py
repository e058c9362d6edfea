"""`markone panel` and `markone film`."""

from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from markone.cli.options import (
    CameraName,
    Force,
    OptionalSeed,
    Settings,
    SpecName,
    StoredMachine,
    example,
    options_of,
    pixels_of,
)
from markone.cli.output import note, progress, say
from markone.cli.port import Port, connected
from markone.errors import InputError

if TYPE_CHECKING:
    from markone.panel.playback import Playback
    from markone.session.session import Session
    from markone.spec.options import Options

commands = typer.Typer()

_LATEST_SECONDS = 1_000_000

Source = Annotated[
    str | None,
    typer.Argument(
        metavar="[SCENARIO|FOLDER|FILE]",
        help="A scenario, a folder with one subfolder a label, a stored machine or a record. Default: E against X.",
    ),
]
Variant = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which of a scenario's variants; by default its first.")
]
At = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Run the machine for this many of its seconds first.")
]


@commands.command(
    epilog=example("markone panel alphabet-1960", "markone panel --screenshot panel.png --at 4.3 --size 1280x720")
)
def panel(
    source: Source = None,
    screenshot: Annotated[Path | None, typer.Option(metavar="PNG", help="Write a picture; needs no display.")] = None,
    at: At = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="In pixels. A picture is 1920x1080 otherwise.")
    ] = None,
    two_input: Annotated[bool, typer.Option("--two-input", help="Start with the perceptron of two inputs.")] = False,
    camera: CameraName = None,
    port: Port = None,
    variant: Variant = None,
    stored: StoredMachine = None,
    seed: OptionalSeed = None,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
) -> None:
    """Open the front panel."""
    from markone.files.writing import check_writable
    from markone.panel import launch
    from markone.panel.desk import Desk

    pixels = None if size is None else pixels_of(size)
    if screenshot:
        if screenshot.suffix.lower() != ".png":
            raise InputError(f"--screenshot writes a PNG file; give {screenshot} the ending .png")
        check_writable(screenshot, force=force)
    if two_input and (source or stored or spec or settings or variant or seed is not None):
        raise InputError("--two-input has its own points and rule; it takes no file, seed, spec, setting or variant")
    if port is not None and (two_input or at is not None):
        raise InputError("--port shows a real machine as it stands; leave out --at and --two-input")
    if camera is not None and two_input:
        raise InputError("--two-input has its own points; leave out --camera")
    options = options_of(spec, settings, seed, variant, stored)
    with ExitStack() as stack:
        if port is None:
            desk = Desk(_open(source, options, 0 if two_input else _seconds(at)))
        else:
            from markone.panel.replica import ReplicaPlayback

            session = _session(source, options)
            with suppress(InputError):  # It can still be taught by hand.
                session = session.with_cards()
            rig = stack.enter_context(connected(port, session.machine))
            assert rig
            desk = Desk(stack.enter_context(ReplicaPlayback(session, rig)))
        if camera is not None:
            stack.enter_context(launch.watching(desk, camera, still=screenshot is not None))
        if two_input:
            desk.toggle_overlay("two-input")
            desk.two_input.walkthrough.running = at is not None
            desk.two_input.walkthrough.advance(_seconds(at))
        if screenshot:
            launch.screenshot(desk, screenshot, pixels, force=force)
            say(f"The panel is in {screenshot}")
        else:
            launch.launch(desk, pixels, say, runs_on=at is None and port is None and camera is None)


def open_default(seed: int | None = None, spec: str | None = None, settings: list[str] | None = None) -> None:
    """What `markone` alone does."""
    panel(seed=seed, spec=spec, settings=settings)


@commands.command(epilog=example("markone film alphabet-1960 --out alphabet.webp"))
def film(
    source: Source = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Ending in .gif or .webp.")] = Path("markone-film.gif"),
    seconds: Annotated[float, typer.Option(metavar="N", help="Length of the film.")] = 18,
    speed: Annotated[
        str | None,
        typer.Option(
            metavar="1/10|1/3|1|auto|10|100",
            help="Film at one speed. Otherwise the first and last cards go slowly, with a time-lapse between them.",
        ),
    ] = None,
    at: At = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1280x720",
    variant: Variant = None,
    stored: StoredMachine = None,
    seed: OptionalSeed = None,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
) -> None:
    """Film the front panel as an animated GIF or WebP. Needs no display."""
    from markone.files.writing import check_writable
    from markone.panel.film import Film

    film = Film(out, pixels_of(size), seconds, speed, force)
    check_writable(out, force=force)
    playback = _open(source, options_of(spec, settings, seed, variant, stored), _seconds(at))
    with progress("Filming") as advance:
        film.write(playback, advance)
    say(f"The film is in {out} ({out.stat().st_size / 1e6:.1f} MB)")


def _open(source: str | None, options: "Options", at_seconds: float) -> "Playback":
    from markone.panel.playback import Playback

    playback = Playback(_session(source, options))
    playback.skip(at_seconds)
    return playback


def _session(source: str | None, options: "Options") -> "Session":
    from markone.session.sources import open_session

    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress("Reading")))
        opened = open_session(source, options, lambda done, total: bar()(done, total))
    for remark in opened.notes:
        note(remark)
    return opened


def _seconds(at: float | None) -> float:
    if at is not None and not 0 <= at <= _LATEST_SECONDS:
        raise InputError(f"--at must be from 0 to {_LATEST_SECONDS:,} seconds, not {at:g}")
    return at or 0
