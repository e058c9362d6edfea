"""Random cards of the kinds that people bring. Each kind takes a seed, and gives a picture and the figure on it."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from tests.cards.helpers import as_jpeg


def arc(x, y, width, height, start=0, end=360):
    angles = np.radians(np.linspace(start, end, 24))
    return list(zip(x + width * np.cos(angles), y + height * np.sin(angles), strict=True))


GLYPHS = {
    "X": [[(0.1, 0), (0.9, 1)], [(0.9, 0), (0.1, 1)]],
    "O": [arc(0.5, 0.5, 0.42, 0.5)],
    "E": [[(0.8, 0), (0.2, 0), (0.2, 1), (0.8, 1)], [(0.2, 0.5), (0.7, 0.5)]],
    "T": [[(0.1, 0), (0.9, 0)], [(0.5, 0), (0.5, 1)]],
    "H": [[(0.15, 0), (0.15, 1)], [(0.85, 0), (0.85, 1)], [(0.15, 0.5), (0.85, 0.5)]],
    "L": [[(0.2, 0), (0.2, 1), (0.8, 1)]],
    "A": [[(0.1, 1), (0.5, 0), (0.9, 1)], [(0.2, 0.65), (0.8, 0.65)]],
    "Z": [[(0.15, 0), (0.85, 0), (0.15, 1), (0.85, 1)]],
    "M": [[(0, 1), (0, 0), (0.5, 0.7), (1, 0), (1, 1)]],
    "K": [[(0.2, 0), (0.2, 1)], [(0.8, 0), (0.22, 0.5), (0.8, 1)]],
    "P": [[(0.25, 1), (0.25, 0)], arc(0.25, 0.25, 0.45, 0.25, -90, 90)],
    "J": [[(0.1, 0), (0.9, 0)], [(0.6, 0), *arc(0.4, 0.75, 0.2, 0.25, 0, 180)]],
    "i": [[(0.5, 0.35), (0.5, 1)], arc(0.5, 0.08, 0.02, 0.02)],
    "1": [[(0.3, 0.25), (0.55, 0), (0.45, 1)], [(0.15, 1), (0.8, 1)]],
    "4": [[(0.65, 1), (0.65, 0), (0.1, 0.7), (0.9, 0.7)]],
    "5": [[(0.38, 0), (0.85, 0)], [(0.28, 0.05), *arc(0.45, 0.7, 0.33, 0.3, -130, 140)]],
    "+": [[(0, 0.5), (1, 0.5)], [(0.5, 0), (0.5, 1)]],
    "-": [[(0, 0.5), (1, 0.5)]],
    "|": [[(0.5, 0), (0.5, 1)]],
    "rectangle": [[(0, 0.15), (1, 0.15), (1, 0.85), (0, 0.85), (0, 0.15)]],
    "triangle": [[(0.5, 0), (1, 1), (0, 1), (0.5, 0)]],
}
PENS = [(20, 20, 20), (30, 40, 140), (60, 90, 200), (190, 40, 50), (110, 110, 110), (20, 100, 60)]
FONTS = ["DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSerif-Bold", "DejaVuSans-BoldOblique"]
FONTS += ["DejaVuSansMono-Bold", "STIXGeneral", "STIXGeneralBol", "cmss10", "cmtt10"]


class Paper:
    """A sheet with one glyph, on which a kind draws whatever else it has. Lengths are in pixels."""

    def __init__(self, seed, longest=(60, 700), share=(0.25, 0.6), glyphs=GLYPHS, stray=0.12):
        self.random = np.random.RandomState(seed)
        side = np.exp(self.between(*np.log(longest)))
        self.size = np.array(self.pick([(1, 1), (1, 0.75), (0.75, 1)])) * side // 1
        self.x, self.y = np.meshgrid(*map(np.arange, self.size))
        self.tones = np.ones((*self.x.shape, 3)) * self.between(200, 250) * self.random.uniform(0.96, 1, 3)
        self.colour, self.skew = self.pick(PENS), self.pick([0, 1]) * self.between(-4, 4)
        self.height = self.size.min() * self.between(*share)
        self.pen = max(1.4, self.height * self.between(0.012, 0.09))
        self.middle = self.size * (0.5 + self.random.uniform(-stray, stray, 2))
        strokes = [self.middle + (np.array(stroke) - 0.5) * self.height for stroke in GLYPHS[self.pick(list(glyphs))]]
        self.figure = self.cover(strokes, self.pen, self.between(-8, 8), wobble=0.015 * self.height)

    def between(self, low, high):
        return self.random.uniform(low, high)

    def pick(self, choices):
        return choices[self.random.randint(len(choices))]

    def cover(self, strokes, pen, degrees, wobble=0.0):
        image = Image.new("L", tuple(3 * self.size.astype(int)))
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        for stroke in map(np.array, strokes):
            along = np.linspace(0, len(stroke) - 1, 1 + max(24, len(stroke) - 1))
            points = np.column_stack([np.interp(along, range(len(stroke)), axis) for axis in stroke.T])
            points += wobble * np.sin(np.linspace(0, self.random.uniform(3, 9, 2), len(points)) + self.between(0, 6))
            points = (points - self.middle) @ [[cos, sin], [-sin, cos]] + self.middle
            ImageDraw.Draw(image).line((3 * points).ravel().tolist(), 255, round(3 * pen), "curve")
        return np.asarray(image.reduce(3)) / 255

    def paint(self, cover, colour):
        self.tones = np.minimum(self.tones, self.tones + cover[..., None] * (np.array(colour) - self.tones))

    def rule(self, across=(), down=(), colour=None, pen=None, wobble=0.0):
        (width, height), far = self.size, 0.2 * self.size.max()
        strokes = [[(-far, y), (width + far, y)] for y in across] + [[(x, -far), (x, height + far)] for x in down]
        pen = pen or max(1, min(self.pen * self.between(0.3, 1.1), self.size.max() / 40))
        self.paint(self.cover(strokes, pen, self.skew, wobble), colour or self.colour)

    def spaced(self, axis, gap):
        return np.arange(self.between(0, gap), self.size[axis], gap)

    def lay_on_table(self):
        """The picture grows, to show a plain or grained table round the sheet."""
        margins = [(self.random.uniform(0.08, 0.3, 2) * length).astype(int) for length in self.x.shape]
        self.figure, sheet = (
            ndimage.rotate(np.pad(layer, margins), 1.5 * self.skew, reshape=False, order=1)
            for layer in (self.figure, np.ones_like(self.x))
        )
        tones = np.pad(self.tones, [*margins, (0, 0)], "edge")
        tones = ndimage.rotate(tones, 1.5 * self.skew, reshape=False, order=1, mode="nearest")
        grain = ndimage.gaussian_filter(self.random.randn(*sheet.shape), (1.5, 20))
        table = np.multiply.outer(
            1 + self.pick([0, 0.12]) * grain / grain.std(),
            self.pick([(150, 100, 50), (60, 60, 60), (130, 130, 130), (40, 70, 50), (25, 25, 25)]),
        )
        self.tones = table + sheet[..., None] * (tones - table)
        self.x, self.y = np.meshgrid(*map(np.arange, sheet.shape[::-1]))

    def write(self):
        self.paint(self.figure, self.colour)
        return self

    def erase(self):
        self.figure = 0 * self.figure
        return self

    def photograph(self, negative=False):
        slope = self.pick([0, 0.15, 0.35]) * self.pick([self.x, self.y]) / max(self.x.shape)
        tones = (255 - self.tones if negative else self.tones) * (1 - slope[..., None])
        tones = tones + self.random.normal(0, self.pick([0, 1, 2, 4]), self.x.shape)[..., None]
        picture = tones.clip(0, 255).round().astype(np.uint8)
        if self.pick([False, False, True]):
            picture = np.asarray(Image.fromarray(picture).convert("L"))
        return as_jpeg(picture, self.pick([60, 90])) if self.pick([False, True]) else picture, self.figure


def clean(seed):
    return Paper(seed, (28, 700), (0.3, 0.75), stray=0.06).write().photograph(negative=seed % 3 == 0)


def ruled(seed):
    paper = Paper(seed)
    colour = paper.pick([(120, 150, 220), (170, 190, 230), (130, 130, 130), paper.colour])
    paper.rule(across=paper.spaced(1, paper.height * paper.between(0.45, 1.5)), colour=colour)
    if paper.pick([False, True]):
        paper.rule(down=[paper.size[0] * paper.between(0.08, 0.45)], colour=(220, 90, 100))
    return paper.write().photograph()


def squared(seed):
    paper = Paper(seed, (150, 700))
    gap = paper.height * paper.between(0.25, 0.8)
    colour = paper.pick([(120, 150, 220), (150, 150, 150), (30, 30, 30)])
    paper.rule(paper.spaced(1, gap), paper.spaced(0, gap), colour, pen=max(1, paper.pen * paper.between(0.2, 0.5)))
    return paper.write().photograph()


def streaked(seed):
    paper = Paper(seed, (150, 700))
    paper.rule(down=paper.size[0] * paper.random.uniform(0.03, 0.97, paper.pick([1, 2])), colour=(40, 40, 40))
    return paper.write().photograph()


def boxed(seed):
    paper = Paper(seed, (100, 700), (0.2, 0.4), [*GLYPHS][:17], stray=0.05)
    (x, y), half = paper.middle + paper.height * paper.random.uniform(-0.2, 0.2, 2), paper.between(0.6, 0.9)
    sides = [[(-1, -1), (1, -1)], [(1, -1), (1, 1)], [(1, 1), (-1, 1)], [(-1, 1), (-1, -1)]]
    strokes = [(x, y) + half * paper.height * np.array(side) for side in sides]
    wobble = paper.pick([0, 0.015]) * paper.height
    cover = paper.cover(strokes, max(1, paper.pen * paper.between(0.4, 1)), paper.skew, wobble)
    paper.paint(cover, paper.pick([(20, 20, 20), paper.colour]))
    return paper.write().photograph()


def grid_cell(seed):
    """A nought or a cross, cut from a grid that was drawn with the same pen."""
    paper = Paper(seed, (36, 200), (0.4, 0.65), "XO", stray=0.07)
    across, down = (
        [length * abs(end - paper.between(0, 0.12)) for end in paper.pick([(0, 1), (0, 1), (0,), (1,)])]
        for length in paper.size[::-1]
    )
    wobble = paper.pick([0, 0.012]) * paper.size.max()
    paper.rule(across, down, pen=paper.pen * paper.between(0.8, 2), wobble=wobble)
    return paper.write().photograph(negative=seed % 2)


def punched(seed, blank=False):
    paper = Paper(seed, (200, 700), (0.15, 0.45), stray=0.08)
    along, inward = paper.pick([(paper.y, paper.x), (paper.y, paper.x[:, ::-1]), (paper.x, paper.y)])
    radius = paper.size.max() * paper.between(0.01, 0.03)
    for place in paper.pick([(0.35, 0.65), (0.15, 0.5, 0.85), (0.1, 0.37, 0.63, 0.9)]):
        distance = np.hypot(along - place * along.max(), inward - 0.03 * paper.size.max() - radius)
        paper.paint(np.clip(radius - distance, 0, 1), (25, 25, 25))
    if paper.pick([False, True]):
        paper.rule(across=paper.spaced(1, paper.size[1] / 9), colour=(150, 170, 220), pen=1.2)
    return (paper.erase() if blank else paper.write()).photograph()


def on_table(seed, blank=False):
    paper = Paper(seed, (150, 500))
    if paper.pick([False, False, True]):
        paper.rule(across=paper.spaced(1, paper.size[1] / 9), colour=(140, 160, 220), pen=1.2)
    (paper.erase() if blank else paper.write()).lay_on_table()
    return paper.photograph()


def shadowed(seed, blank=False):
    paper = Paper(seed, (120, 700))
    paper = paper.erase() if blank else paper.write()
    angle, x, y = paper.between(0, 6.3), paper.x / paper.size[0], paper.y / paper.size[1]
    across = (x - 0.5) * np.cos(angle) + (y - 0.5) * np.sin(angle) + paper.between(-0.2, 0.2)
    inside = paper.pick([across, 0.15 - abs(across), paper.between(0.35, 0.6) - np.hypot(x, y - 1)])
    paper.tones *= 1 - paper.between(0.2, 0.55) * np.clip(inside / paper.pick([0.005, 0.1]), 0, 1)[..., None]
    return paper.photograph()


def solid(seed):
    paper = Paper(seed, (28, 500), (0.25, 0.6))
    x, y = (2 * (axis - middle) / paper.height for axis, middle in zip((paper.x, paper.y), paper.middle, strict=True))
    shapes = [np.hypot(x, y), np.maximum(abs(x), abs(y)), abs(x) + abs(y), np.maximum(abs(x), 3.5 * abs(y))]
    shapes += [abs(np.hypot(x, y) - 0.72) / 0.28, np.maximum(y, 2 * abs(x) - y)]
    paper.figure = np.clip((1 - paper.pick(shapes)) * paper.height / 2, 0, 1)
    return paper.write().photograph(negative=seed % 2)


def printed(seed, margin=0.0):
    """A letter of a typeface, cropped to its edges."""
    paper = Paper(seed, (24, 250))
    font = Path(matplotlib.get_data_path(), "fonts", "ttf", paper.pick(FONTS) + ".ttf")
    image = Image.new("L", (400, 400))
    letter = paper.pick("ABCDEFGHJKLMNOPQRSTUVWXYZ23456789aegk")
    ImageDraw.Draw(image).text((60, 20), letter, 255, ImageFont.truetype(font, 250))
    image = Image.fromarray(np.pad(image.crop(image.getbbox()), round(200 * margin)))
    paper.figure = np.asarray(image.resize(tuple(paper.size.astype(int)), Image.Resampling.BOX)) / 255
    return paper.write().photograph(negative=seed % 2)


def printed_with_margin(seed):
    return printed(seed, margin=(0.02, 0.05, 0.2)[seed % 3])


def cropped(seed):
    """A handwritten glyph, cropped to its edges."""
    paper = Paper(seed, (60, 300), (0.6, 0.7), [*GLYPHS][:12]).write()
    (box,) = ndimage.find_objects((paper.figure > 0.5).astype(int))
    paper.figure, paper.tones, paper.x, paper.y = paper.figure[box], paper.tones[box], paper.x[box], paper.y[box]
    return paper.photograph(negative=seed % 2)


def empty(seed):
    if seed % 4:
        return (punched, on_table, shadowed)[seed % 4 - 1](seed, blank=True)
    paper = Paper(seed, (150, 700)).erase()
    gap = paper.size[1] / paper.between(4, 20)
    down = paper.pick([paper.spaced(0, gap), [0.15 * paper.size[0]]])
    paper.rule(paper.spaced(1, gap), down, paper.pick([(120, 150, 220), (60, 60, 60)]), pen=paper.between(1, 2))
    return paper.photograph()


KINDS = [clean, ruled, squared, streaked, boxed, grid_cell, punched, on_table, shadowed, solid]
KINDS += [printed, printed_with_margin, cropped, empty]


def is_right(card, figure):
    """Whether a card shows the figure that was drawn, and nothing else, to within 2% of the figure's size."""
    seen, meant = card.figure >= 128, figure > 0.5
    if not seen.any() or not meant.any():
        return seen.any() == meant.any()
    size = np.ptp(np.argwhere(meant), axis=0).max()
    stray, missed = ndimage.distance_transform_edt(~meant)[seen], ndimage.distance_transform_edt(~seen)[meant]
    near = max(2, 0.02 * size)
    return min(np.mean(stray <= near), np.mean(missed <= near)) > 0.85 and stray.max() < max(3, 0.25 * size)
