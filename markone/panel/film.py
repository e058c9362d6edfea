"""Films of the panel, drawn from the running machine a frame at a time."""

import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from PIL import Image
from pygame import Surface

from markone.errors import InputError
from markone.files.writing import write_file
from markone.panel.app import FrontPanel
from markone.panel.commentary import recent_errors
from markone.panel.desk import Desk
from markone.panel.playback import SPEEDS, Playback
from markone.ui.palette import AMBER, BLUE, GLOW, GREEN, RED, SLATE
from markone.ui.shapes import as_image
from markone.ui.sprites import lamp

FRAME_SECONDS = 0.08
MOST_SECONDS = 300
MOST_GIF_PIXELS = 700_000_000
"""Over all frames, which are held in memory at a byte a pixel."""
_FRAMES_PER_JUMP = 6
_MOST_PASSES = 20
_LEAST_CLEAN_CARDS = 30


@dataclass(frozen=True)
class Film:
    """A GIF or WebP of `seconds`, to be written to `path`. Raises `InputError` for an impossible request.

    With no `speed`, it has three parts: the first cards, the learning in time-lapse, and the last cards.
    """

    path: Path
    size: tuple[int, int]
    seconds: float
    speed: str | None = None
    force: bool = False
    """Whether the film may replace a file."""

    def __post_init__(self) -> None:
        speeds = [name for name, rate in SPEEDS.items() if rate != math.inf]
        if self.path.suffix.lower() not in (".gif", ".webp"):
            raise InputError(f"a film is a GIF or a WebP file; give {self.path} the ending .gif or .webp")
        if self.speed not in (None, *speeds):
            raise InputError(f"--speed must be one of {', '.join(speeds)}, not {self.speed!r}")
        most_seconds = MOST_GIF_PIXELS / math.prod(self.size) * FRAME_SECONDS
        most_seconds = min(most_seconds, MOST_SECONDS) if self.path.suffix.lower() == ".gif" else MOST_SECONDS
        if not 1 <= self.seconds <= most_seconds:
            raise InputError(f"a film of this kind and --size must last from 1 to {math.floor(most_seconds)} --seconds")

    def write(self, playback: Playback, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Run the playback and write the film. `progress(done, total)` follows the frames.

        Raises `InputError` if the machine has no cards, or the file cannot be written or must not be replaced.
        """
        if playback.operator is None:
            raise InputError(f"{playback.title} was saved without cards, so there is nothing to film")
        count, packed = max(2, round(self.seconds / FRAME_SECONDS)), io.BytesIO()
        frames = self._frames(playback, count, progress)
        options = {"save_all": True, "duration": round(FRAME_SECONDS * 1000), "loop": 0}
        if self.path.suffix.lower() == ".webp":
            _LazyAnimation(frames, count).save(
                packed, "WEBP", quality=70, method=3, kmin=count, kmax=count + 1, **options
            )
        else:
            palette = _palette(first := next(frames))
            coloured = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in chain([first], frames))
            next(coloured).save(packed, "GIF", append_images=coloured, **options)
        write_file(self.path, packed.getvalue(), force=self.force)

    def _frames(self, playback: Playback, count: int, progress: Callable[[int, int], None]) -> Iterator[Image.Image]:
        desk, surface = Desk(playback), Surface(self.size, depth=32)
        panel = FrontPanel(self.size, desk)
        playback.speed = self.speed or "auto"
        playback.run()
        lapse = range(0) if self.speed else range(count * 3 // 10, count * 8 // 10, _FRAMES_PER_JUMP)
        first, last = playback.lessons, _last_lesson(playback) if lapse else 0
        for frame in range(count):
            if frame in lapse:
                share = (lapse.index(frame) + 1) / len(lapse)
                _skip_to(playback, first + round((last - first) * share**1.5))
                desk.say(f"Time-lapse: {recent_errors(playback)}.")
            elif lapse and frame == lapse[-1] + _FRAMES_PER_JUMP:
                desk.say("")
            panel.swing_needles(FRAME_SECONDS)
            panel.draw(surface)
            progress(frame + 1, count)
            yield as_image(surface)
            if not lapse or not lapse[0] <= frame < lapse[-1] + _FRAMES_PER_JUMP:
                desk.tick(FRAME_SECONDS)


class _LazyAnimation(Image.Image):
    """An animation whose frames are made as Pillow asks for them, so that only one is in memory."""

    def __init__(self, frames: Iterator[Image.Image], count: int) -> None:
        super().__init__()
        self.n_frames, self._frames, self._frame = count, frames, -1
        self.seek(0)

    def seek(self, frame: int) -> None:
        while self._frame < frame:
            image = next(self._frames)
            self.im, self._mode, self._size = image.im, image.mode, image.size
            self._frame += 1

    def tell(self) -> int:
        return self._frame


def _last_lesson(playback: Playback) -> int:
    """Where the time-lapse should end: soon after the last error, found by running a copy of the machine.

    An experiment of several phases is filmed to its end.
    """
    assert playback.operator is not None
    if playback.length and playback.operator.breaks:
        return playback.length
    machine, deck = playback.machine, playback.operator.deck
    twin = playback.session.copy().operator
    assert twin
    end = playback.length or playback.lessons + min(_MOST_PASSES * len(deck), 20_000)
    errors = [reading.lesson for reading in twin.run(end - playback.lessons) if not reading.right]
    clean = max(_LEAST_CLEAN_CARDS, 2 * len(machine.labels))
    return min(end - 4, max(errors, default=playback.lessons) + clean)


def _skip_to(playback: Playback, lessons: int) -> None:
    """On to the card of this number, and half way through the turn that it starts, if any."""
    machine = playback.machine
    while playback.operator and playback.working and playback.lessons < lessons:
        machine.run_until(playback.operator.progress.due_us)
    if turn := machine.turn:
        machine.run_until(max(machine.time_us, (turn.start_us + turn.end_us) // 2))


def _palette(frame: Image.Image) -> Image.Image:
    """One palette for the whole film: the first frame's colours, and those of lamps that are not yet lit in it."""
    lamps = Surface((frame.width, frame.height // 5), depth=32)
    lamps.fill(SLATE)
    for place, colour in enumerate((AMBER, BLUE, GLOW, GREEN, RED)):
        centre = (place + 0.5) * lamps.width / 5, lamps.height / 2
        lamps.fill(colour, (place * lamps.width / 5, 0, lamps.width / 40, lamps.height))
        lamp(lamps, centre, lamps.height / 3, colour)
    sample = Image.new("RGB", (frame.width, frame.height + lamps.height))
    sample.paste(frame)
    sample.paste(as_image(lamps), (0, frame.height))
    return sample.reduce(2).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=200)
