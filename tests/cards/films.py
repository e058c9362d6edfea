"""Films of a card that is held up in a cluttered room. Drawn with Pillow; nothing here is shared with the reader."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIZE = 640, 480
_RING = [(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 40)]
STROKES = {
    "X": [[(-1, -1), (1, 1)], [(1, -1), (-1, 1)]],
    "O": [_RING],
    "E": [[(0.7, -1), (-0.7, -1), (-0.7, 1), (0.7, 1)], [(-0.7, 0), (0.5, 0)]],
    "T": [[(-0.9, -1), (0.9, -1)], [(0, -1), (0, 1)]],
    "A": [[(-0.9, 1), (0, -1), (0.9, 1)], [(-0.5, 0.3), (0.5, 0.3)]],
    "house": [[(-0.8, -0.1), (0, -1), (0.8, -0.1), (0.8, 1), (-0.8, 1), (-0.8, -0.1), (0.8, -0.1)]],
    "=": [[(-1, -0.5), (1, -0.5)], [(-1, 0.5), (1, 0.5)]],
    "disc": [_RING],
}


def clean_card(figure, rng):
    """Dark ink on pale paper or, one time in ten, chalk on black."""
    width, height = [(600, 600), (600, 440), (440, 600)][rng.integers(3)]
    paper, ink = rng.integers(205, 250) - rng.integers(0, 22, 3), rng.integers(5, 70) + rng.integers(0, 45, 3)
    if rng.random() < 0.1:
        paper, ink = ink // 3, paper
    card = Image.new("RGB", (width, height), tuple(paper))
    reach, pen = min(width, height) * rng.uniform(0.2, 0.36), int(rng.integers(9, 45))
    middle = np.array([width, height]) / 2 + rng.uniform(-20, 20, 2)
    for stroke in STROKES.get(figure, ()):
        points = [tuple(middle + reach * np.array(point)) for point in stroke]
        if figure == "disc":
            ImageDraw.Draw(card).polygon(points, tuple(ink))
        ImageDraw.Draw(card).line(points, tuple(ink), pen, "curve")
    return card


def room(rng):
    """A wall with furniture, bright rectangles, dark shapes and cables."""
    wall = rng.integers(60, 200) + rng.integers(-20, 20, 3)
    picture = Image.new("RGB", SIZE, tuple(wall))
    draw = ImageDraw.Draw(picture)
    for _ in range(rng.integers(15, 70)):
        x, y = rng.uniform(-40, SIZE)
        box = [x, y, x + rng.uniform(12, 190), y + rng.uniform(12, 170)]
        shades = rng.integers(0, 256, 3), np.full(3, rng.integers(200, 256)), np.full(3, rng.integers(0, 60))
        colour, shape = tuple(shades[rng.choice(3, p=[0.6, 0.2, 0.2])]), rng.random()
        if shape < 0.6:
            draw.rectangle(box, colour)
        elif shape < 0.85:
            draw.ellipse(box, colour)
        else:
            draw.line([x, y, *rng.uniform(0, SIZE)], colour, int(rng.integers(2, 9)))
    return picture


def film(seed, script, shake=1.0):
    """For each entry of `script`, a figure's name or None: an RGB frame, and the clean card that is up in it."""
    rng = np.random.default_rng(seed)
    scene, cards = room(rng), {figure: clean_card(figure, rng) for figure in dict.fromkeys(script) if figure}
    scale, place, tilt = rng.uniform(0.3, 0.66), np.array(SIZE) / 2 + rng.uniform(-1, 1, 2) * (90, 35), rng.normal(0, 6)
    skin, grip = tuple((np.array([225, 170, 140]) * rng.uniform(0.4, 1)).astype(int)), rng.uniform(0.25, 0.75)
    brightness, grain, blur = rng.uniform(0.55, 1.05), rng.uniform(1, 7), rng.uniform(0.3, 1.3)
    lamp = 1 + np.add.outer(*(np.linspace(-1, 1, n, dtype="f") * rng.uniform(-0.12, 0.12) for n in SIZE[::-1]))
    noise = rng.standard_normal((SIZE[1] + 50, SIZE[0] + 50, 3), "f") * grain
    for number, figure in enumerate(script):
        picture = scene.copy()
        if figure:
            card = cards[figure]
            held = Image.new("RGBA", (card.width + 240, card.height + 240))
            held.paste(card, (120, 120))
            y = 120 + grip * card.height
            ImageDraw.Draw(held).ellipse([0, y - 60, 125, y + 110], skin)
            ImageDraw.Draw(held).ellipse([60, y - 22, 170, y + 22], skin)
            held = held.resize((round(held.width * scale), round(held.height * scale)), Image.Resampling.BILINEAR)
            held = held.rotate(tilt + shake * rng.normal(0, 1.5), Image.Resampling.BILINEAR, expand=True)
            corner = place + shake * rng.normal(0, 4, 2) - np.array(held.size) / 2
            picture.paste(held, tuple(corner.astype(int)), held)
        exposure = float(brightness * (1 + 0.25 * np.sin(number / 4 + seed)))
        y, x = rng.integers(50, size=2)
        tones = np.asarray(picture.filter(ImageFilter.GaussianBlur(blur))) * (exposure * lamp[..., None])
        yield (tones + noise[y : y + SIZE[1], x : x + SIZE[0]]).clip(0, 255).astype(np.uint8), cards.get(figure)


def write_film(path, frames, rate=30):
    """Store RGB frames as Motion JPEG, as a webcam sends them."""
    import cv2

    writer = None
    for frame in frames:
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, frame.shape[1::-1])
        writer.write(np.ascontiguousarray(frame[..., ::-1]))
    writer.release()
    return path


def is_same_retina(lit, clean):
    """At least 95% of the cells agree."""
    return np.mean(lit == clean) >= 0.95
