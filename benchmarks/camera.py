"""The cost of a camera frame of 640 x 480, and how often generated films give the clean card's retina.

Run from the checkout: python benchmarks/camera.py [FIRST_SEED [FILMS]]
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from markone.cards.camera import expose
from markone.cards.images import card_from_image
from markone.cards.live.capture import LiveCamera, import_opencv
from markone.cards.live.viewfinder import Viewfinder

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.cards.films import STROKES, film, write_film

TARGET_MS = 30


@contextmanager
def busy_camera() -> Iterator[LiveCamera]:
    """A camera on its own thread, whose film shows another card five times a second."""
    frames = (frame for frame, _ in film(1004, (["X"] * 6 + ["O"] * 6) * 15))
    with tempfile.TemporaryDirectory() as folder, LiveCamera(write_film(Path(folder, "film.avi"), frames)) as camera:
        yield camera


def main(first_seed: int = 5000, films: int = 80) -> None:
    import_opencv()
    costs_ms, agreements, overlaps, blanks, halved = [], [], [], [], []
    for seed in range(first_seed, first_seed + films):
        figure = list(STROKES)[seed % len(STROKES)]
        shots = list(film(seed, [None] * (seed % 3) + [figure] * 5 + [None] * 2))
        clean, viewfinder = expose(card_from_image(shots[2][1])) >= 128, Viewfinder()
        halved.append(np.mean((expose(card_from_image(shots[2][1].reduce(2))) >= 128) == clean))
        for frame, card in shots:
            began = time.process_time()
            seen = viewfinder.see(frame)
            if card:
                costs_ms.append(1000 * (time.process_time() - began))
                lit = seen.light >= 128 if seen else np.zeros_like(clean)
                agreements.append(np.mean(lit == clean) if seen else 0)
                overlaps.append((lit & clean).sum() / (lit | clean).sum())
            else:
                blanks.append(seen is None)
    for least in (0.95, 0.98, 1):
        filmed, reduced = (np.mean(np.array(each) >= least) for each in (agreements, halved))
        print(f"with {least:.0%} of the clean card's cells: {filmed:.1%} of frames; {reduced:.1%} of half-size cards")
    print(f"lit cells, intersection over union: {np.mean(overlaps):.3f}")
    print(f"frames of the empty room that are blank: {np.mean(blanks):.1%}")
    usual, slow = np.quantile(costs_ms, [0.5, 0.95])
    print(f"a frame with a card: median {usual:.1f} ms, 95th percentile {slow:.1f} ms (target {TARGET_MS} ms)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
