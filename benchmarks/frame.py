"""The cost of a frame of the front panel in each state beside a bare one, and the time until the first frame is drawn.

Run: python benchmarks/frame.py
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from pathlib import Path

from markone.panel.desk import Desk  # isort: skip (it silences pygame's greeting)

import numpy as np
import pygame
from PIL import Image, ImageDraw

from markone.panel.app import FrontPanel
from markone.panel.playback import Playback
from markone.session.sources import open_session
from markone.spec.options import Options
from markone.ui.sprites import knob

SIZE, FRAMES, FRAME_SECONDS = (1920, 1080), 300, 1 / 60
RUNS = 3
RATIO_TARGET, FIRST_FRAME_TARGET_SECONDS = 3, 2
BUSY = {
    "training.mode": "forced",
    "operator.card_change_seconds": 0.35,
    "operator.wait_seconds": 0.15,
    "operator.waits_for_motors": False,
}
"""Two new cards a second, with motors that never rest."""

# The real command and frame loop, ended by the first flip. A window that nobody sees stands in for a display.
_FIRST_FRAME = """
import os, sys
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
from markone.cli.main import main
from markone.ui import window
import pygame
class Window(pygame.Window):
    def flip(self):
        super().flip()
        os._exit(0)
pygame.Window, window.HEADLESS_DRIVERS = Window, ()
sys.argv = ["markone", "panel", "--size", "1920x1080"]
main()
sys.exit("no frame was shown")
"""


def bare_frame_seconds() -> float:
    """The yardstick: a blit of the whole background, and 512 of a knob."""
    screen, background = pygame.Surface(SIZE, depth=32), pygame.Surface(SIZE, depth=32)
    background.fill((176, 186, 176))
    sprite = pygame.Surface((28, 28), pygame.SRCALPHA)
    knob(sprite, (14, 14), 10, 0)
    places = [(640 + unit % 32 * 28, 150 + unit // 32 * 34) for unit in range(512)]
    screen.blit(background)
    start = time.process_time()
    for _ in range(FRAMES):
        screen.blit(background)
        for place in places:
            screen.blit(sprite, place)
    return (time.process_time() - start) / FRAMES


def busy_desk(source: str | Path | None = None, spec: str | None = None, speed: str = "1") -> Desk:
    """A desk whose machine is at work, from the first turn of the motors on."""
    playback = Playback(open_session(source, Options(spec=spec, settings=BUSY)))
    playback.speed = speed
    playback.skip(0.5)
    return Desk(playback)


def with_photographs() -> Desk:
    """Its cards are forty grainy pictures of 1600 x 1200 pixels, of rings and bars."""
    rng, folder = np.random.default_rng(1), Path("photographs")
    for number in range(40):
        label = ("ring", "bar")[number % 2]
        picture = Image.fromarray(rng.integers(200, 230, (1200, 1600), np.uint8)).convert("RGB")
        x, y, reach = rng.integers((600, 500, 250), (1000, 700, 400)).tolist()
        pen, corners = ImageDraw.Draw(picture), (x - reach, y - reach, x + reach, y + reach)
        if label == "ring":
            pen.ellipse(corners, outline="black", width=60)
        else:
            pen.line(corners, "black", 60)
        (folder / label).mkdir(parents=True, exist_ok=True)
        picture.save(folder / label / f"{number}.jpg")
    return busy_desk(folder)


def after(command: Callable[[Desk], object]) -> Desk:
    command(desk := busy_desk())
    return desk


def with_two_inputs(preset: str) -> Desk:
    desk = after(lambda desk: desk.toggle_overlay("two-input"))
    desk.two_input.walkthrough.load(preset)
    desk.two_input.walkthrough.running = True
    return desk


STATES: dict[str, Callable[[], Desk]] = {
    "E against X": busy_desk,
    "the usual speed": partial(busy_desk, speed="auto"),
    **{name: partial(busy_desk, name) for name in ("alphabet-1960", "shapes-704", "bivalent-1958", "xor")},
    "worn": partial(busy_desk, spec="worn"),
    "worn alphabet": partial(busy_desk, "alphabet-1960", "worn"),
    "photographs": with_photographs,
    "one A-unit's wires": partial(after, lambda desk: desk.select(100)),
    "the learned values": partial(after, Desk.toggle_values),
    "help": partial(after, lambda desk: desk.toggle_overlay("help")),
    **{f"two inputs, {preset}": partial(with_two_inputs, preset) for preset in ("clouds", "xor")},
}


def frame_seconds(state: str) -> tuple[float, float]:
    """A frame of the panel in this state, running the machine included, and a bare frame before and after it."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        desk, screen = STATES[state](), pygame.Surface(SIZE, depth=32)
        panel = FrontPanel(SIZE, desk)
        panel.draw(screen)
        before, cards, start = bare_frame_seconds(), desk.playback.cards, time.process_time()
        for _ in range(FRAMES):
            panel.update(FRAME_SECONDS)
            panel.draw(screen)
        seconds = (time.process_time() - start) / FRAMES
    if desk.overlay is None and desk.playback.cards == cards:
        raise RuntimeError("the machine was not as busy as the benchmark says")
    return seconds, (before + bare_frame_seconds()) / 2


def first_frame_seconds() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", _FIRST_FRAME], check=True)
    return time.perf_counter() - start


def main() -> None:
    print(f"1920 x 1080, CPU time, means of {FRAMES} frames; the best of {RUNS} runs, for the bare frame too")
    worst = 0.0
    # Each run has a process of its own, so that it finds no sprite that another has made.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name in STATES:
            panel, bare = np.min(list(pool.map(frame_seconds, [name] * RUNS)), axis=0)
            worst = max(worst, panel / bare)
            print(f"{name:20} {panel * 1e3:5.2f} ms   bare {bare * 1e3:.2f} ms   ratio {panel / bare:.2f}")
    print(f"worst frame ratio {worst:.2f} (target: at most {RATIO_TARGET})")
    print(
        f"first frame {first_frame_seconds():.2f} s after the command (target: within {FIRST_FRAME_TARGET_SECONDS} s)"
    )


if __name__ == "__main__":
    main()
