"""The cost of a frame of the front panel beside a bare one, and the time until the first frame is drawn.

Run: python benchmarks/frame.py
"""

import subprocess
import sys
import time

from markone.panel.desk import Desk  # isort: skip (it silences pygame's greeting)

import pygame

from markone.panel.app import FrontPanel
from markone.panel.playback import Playback
from markone.session.sources import open_session
from markone.spec.options import Options
from markone.ui.sprites import knob

SIZE, FRAMES, FRAME_SECONDS = (1920, 1080), 300, 1 / 60
RATIO_TARGET, FIRST_FRAME_TARGET_SECONDS = 4, 2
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


def panel_frame_seconds() -> float:
    """Running the machine and drawing it, from the first turn of the motors on, with no sprite made beforehand."""
    playback = Playback(open_session(None, Options(settings=BUSY)))
    playback.speed = "1"
    playback.skip(0.5)
    desk = Desk(playback)
    panel = FrontPanel(SIZE, desk)
    screen, turning = panel.picture(), 0
    start = time.process_time()
    for _ in range(FRAMES):
        panel.update(FRAME_SECONDS)
        panel.draw(screen)
        turning += playback.machine.turn is not None
    seconds = (time.process_time() - start) / FRAMES
    if turning < FRAMES or playback.cards < 2 * FRAMES * FRAME_SECONDS:
        raise RuntimeError("the machine was not as busy as the benchmark says")
    return seconds


def first_frame_seconds() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", _FIRST_FRAME], check=True)
    return time.perf_counter() - start


def main() -> None:
    before, panel, after = bare_frame_seconds(), panel_frame_seconds(), bare_frame_seconds()
    bare = (before + after) / 2
    print(f"panel frame {panel * 1e3:.2f} ms, bare frame {bare * 1e3:.2f} ms (1920 x 1080, mean of {FRAMES})")
    print(f"frame ratio {panel / bare:.2f} (target: at most {RATIO_TARGET})")
    print(
        f"first frame {first_frame_seconds():.2f} s after the command (target: within {FIRST_FRAME_TARGET_SECONDS} s)"
    )


if __name__ == "__main__":
    main()
