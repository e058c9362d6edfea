"""Reading folders: time must follow the number of cards, and memory the retinas and not the photographs."""

import tempfile
import time
import timeit
import tracemalloc
from pathlib import Path

from PIL import Image

from markone.cards.camera import expose
from markone.cards.figures import Pose, figure_light, figure_picture
from markone.cards.folders import read_folder
from markone.cards.strokes import card_from_strokes


def write_folder(folder: Path, cards: int, pixels: int) -> Path:
    for number in range(cards):
        letter, turn = "EX"[number % 2], 7 * (number % 4)
        (folder / letter).mkdir(parents=True, exist_ok=True)
        picture = Image.fromarray(255 - figure_picture(letter, "roman", Pose(turn_degrees=turn), pixels=100))
        picture.resize((pixels, pixels)).save(folder / letter / f"{number}.jpg")
    return folder


def reading_seconds(folder: Path) -> float:
    return min(timeit.repeat(lambda: read_folder(folder), timer=time.process_time, number=1, repeat=3))


def peak_bytes(folder: Path) -> int:
    """Of Python's and numpy's allocations, which are all that outlives the reading of one file."""
    tracemalloc.start()
    read_folder(folder)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (reading_seconds(write_folder(Path(scratch, f"scans{n}"), n, 100)) for n in (50, 500))
        small, large = (peak_bytes(write_folder(Path(scratch, f"photos{n}"), n, 2000)) for n in (4, 40))
    drawn = timeit.timeit(lambda: figure_light("E", pose=Pose(1, 1, 9)), timer=time.process_time, number=5000) / 5000
    cross = [[(0.2, 0.2), (0.7, 0.8)], [(0.7, 0.2), (0.2, 0.8)]]
    stroked = timeit.timeit(lambda: expose(card_from_strokes(cross)), timer=time.process_time, number=200) / 200
    print(f"a card: scanned {many / 500 * 1e3:.1f} ms, strokes {stroked * 1e3:.1f} ms, drawn {drawn * 1e6:.0f} us")
    print(f"ten times the cards, time ratio: {many / few:.1f} (target: at most 11)")
    print(f"ten times the photographs, peak memory ratio: {large / small:.2f} (target: near 1)")
