"""The cost of a frame of each kiosk screen beside a bare one.

Run: python benchmarks/kiosk_frames.py
"""

import math
import time
from collections.abc import Callable, Iterator

from frame import FRAME_SECONDS, FRAMES, RATIO_TARGET, SIZE, bare_frame_seconds  # isort: skip (it silences pygame)

import pygame
from camera import busy_camera
from numpy.random import RandomState

from markone.kiosk.checks.tour import tourist
from markone.kiosk.checks.visitor import Visitor
from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.kiosk import Kiosk
from markone.kiosk.screens.story_demos import PAGES
from markone.kiosk.view.installation.scene import PARTS

Hand = Callable[[int], None] | None
"""What the visitor does at each frame."""


def scenes(visitor: Visitor) -> Iterator[tuple[str, Hand]]:
    """Leads the kiosk to each screen at its busiest."""

    def scribble(frame: int) -> None:
        pad = visitor.pad
        point = pad.centerx + 250 * math.sin(frame / 9), pad.centery + 250 * math.cos(frame / 13)
        visitor.finger(pygame.FINGERMOTION if frame else pygame.FINGERDOWN, point)

    def pressing(name: str) -> Hand:
        def press(frame: int) -> None:
            if frame % 60 == 0 and visitor.offered(name):
                for kind in (pygame.FINGERDOWN, pygame.FINGERUP):
                    visitor.finger(kind, visitor.kiosk.targets()[name].center)

        return press

    yield "attract", None
    visitor.to_menu()
    yield "menu", None
    visitor.tap("teach")
    yield "choose", None
    visitor.tap("letters")
    yield "choose two", None
    visitor.tap("menu", "teach", "x_and_o")
    yield "drawing", scribble
    visitor.tap("name.0")
    yield "turning", None
    for number in range(1, 6):
        visitor.give(visitor.x_or_o(number % 2), number % 2)
    visitor.wait(5)
    yield "practice", None
    visitor.wait_for(lambda: visitor.offered("test"))
    yield "verdict", None
    visitor.tap("test")
    yield "test", scribble
    visitor.tap("preferences", "access.high_contrast", "back", "rub_out")
    yield "high contrast", scribble
    visitor.tap("preferences", "access.high_contrast", "back")
    visitor.tap("menu", "hands")
    yield "one knob", scribble
    for kind in ("motor", "swipe", "cover"):
        visitor.tap(kind)
        yield kind, scribble
    visitor.tap("menu", "inside", "whole")
    yield "meet", None
    for part in PARTS:
        visitor.tap("part")
        yield f"meet {part}", None
    visitor.tap("onward")
    yield "camera", pressing("card")
    visitor.tap("next", "next", "next")
    yield "inside", pressing("card")
    visitor.tap("rack")
    yield "knobs", pressing("more")
    visitor.tap("back", "next", "next")
    yield "learned", None
    visitor.tap("menu", "break")
    yield "breaking", pressing("pull")
    visitor.tap(*["pull"] * 5, "relearn")
    yield "relearning", None
    visitor.tap("menu", "story", "ideas")
    for _ in range(sum(map(len, PAGES.values()))):
        yield visitor.kiosk.screen_name, None
        if visitor.offered("line"):
            visitor.tap("line")
            yield "line", scribble
            visitor.tap("back")
        visitor.tap("next" if visitor.offered("next") else "finish")
    yield "farewell", None


def with_camera(surface: pygame.Surface) -> float:
    """The drawing screen's ratio while a camera's thread reads a film. The longest frame is by the clock."""
    with busy_camera() as camera:
        kiosk, waits, cards = Kiosk(load_exhibit(), SIZE, camera=camera), [], set()
        Visitor(kiosk, RandomState(0)).begin("x_and_o")
        kiosk.draw(surface)
        start = time.thread_time()
        for _ in range(FRAMES):
            began = time.perf_counter()
            kiosk.update(FRAME_SECONDS)
            kiosk.draw(surface)
            waits.append(time.perf_counter() - began)
            cards.add(camera.latest())
            time.sleep(max(0, FRAME_SECONDS - waits[-1]))
        seconds = (time.thread_time() - start) / FRAMES
    ratio = seconds / bare_frame_seconds()
    print(f"{'live camera':18} ratio {ratio:5.2f}   cards {len(cards):12}   longest frame {max(waits) * 1e3:3.0f} ms")
    return ratio


def main() -> None:
    visitor, surface = tourist(load_exhibit(), SIZE), pygame.Surface(SIZE, depth=32)
    kiosk, worst = visitor.kiosk, 0.0
    print(f"1920 x 1080, CPU time, means of {FRAMES} frames; a screen's first frame is shown apart")
    for name, hand in scenes(visitor):
        start = time.process_time()
        kiosk.draw(surface)
        first, redrawn, start = time.process_time() - start, 0, time.process_time()
        for frame in range(FRAMES):
            if hand:
                hand(frame)
            kiosk.update(FRAME_SECONDS)
            redrawn += bool(kiosk.draw(surface))
        ratio = (time.process_time() - start) / FRAMES / bare_frame_seconds()
        worst = max(worst, ratio)
        print(f"{name:18} ratio {ratio:5.2f}   frames redrawn {redrawn:3}   first frame {first * 1e3:3.0f} ms")
    worst = max(worst, with_camera(surface))
    print(f"worst frame ratio {worst:.2f} (target: at most {RATIO_TARGET})")


if __name__ == "__main__":
    main()
