"""What a viewer shows of an opened image: upright, in 8 bits, on a backdrop, and small."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps

from markone.cards.card import Picture

PICTURE_PIXELS = 768
"""The longest side of a card's picture."""

_BAND_PIXELS = 4_000_000
_BYTE_MODES = ("L", "RGB", "RGBA")
_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L")


def view(image: Image.Image, longest_pixels: int = PICTURE_PIXELS) -> Picture:
    """The current frame. It is converted a band at a time, so that a large image is in memory only once."""
    width, height = shrunk(image.size, longest_pixels)
    image.load()
    levels = _black_and_white(image) if image.mode in _DEEP_MODES else None
    if image.mode in _BYTE_MODES and _brightest(image.crop((0, 0, 1, 1))) <= 1 and _brightest(image) == 1:
        image = image.point(lambda value: min(255, 255 * value))  # A mask, saved with the values 0 and 1.
    narrow = None
    for top, band in _bands(image):
        plain = _plain(band) if levels is None else _eight_bit(band, *levels)
        narrow = narrow or Image.new(plain.mode, (width, image.height))
        narrow.paste(plain.resize((width, band.height), Image.Resampling.HAMMING), (0, top))
    assert narrow is not None
    small = _in_srgb(narrow.resize((width, height), Image.Resampling.HAMMING), image.info.get("icc_profile"))
    small.getexif()[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    ImageOps.exif_transpose(small, in_place=True)
    pixels = np.asarray(small)
    if small.mode == "RGBA":
        pixels = _on_backdrop(pixels)
    is_grey = pixels.ndim == 3 and all(np.array_equal(pixels[..., 0], pixels[..., at]) for at in (1, 2))
    return np.array(pixels[..., 0] if is_grey else pixels)


def shrunk(size: tuple[int, int], longest_pixels: int) -> tuple[int, int]:
    """A width and height, reduced in proportion if either is above the limit."""
    scale = min(1.0, longest_pixels / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _brightest(image: Image.Image) -> int:
    """The highest value in any channel but alpha."""
    return int(np.max(np.reshape(image.getextrema(), (-1, 2))[:3]))


def _bands(image: Image.Image) -> Iterator[tuple[int, Image.Image]]:
    rows = max(1, _BAND_PIXELS // image.width)
    for top in range(0, image.height, rows):
        yield top, image if rows >= image.height else image.crop((0, top, image.width, min(top + rows, image.height)))


def _plain(band: Image.Image) -> Image.Image:
    """In a mode that can be averaged: a palette or 1-bit image would lose its thin lines in shrinking."""
    mode = "RGBA" if band.has_transparency_data else {"1": "L", "L": "L", "CMYK": "CMYK"}.get(band.mode, "RGB")
    return band if band.mode == mode else band.convert(mode)


def _black_and_white(image: Image.Image) -> tuple[float, float]:
    """The values of a 16-bit or float image to show as black and white. A narrow range is stretched."""
    low, high = np.inf, -np.inf
    for _, band in _bands(image):
        values = np.asarray(band, dtype=np.float32)
        low = min(low, float(values.min(initial=np.inf, where=np.isfinite(values))))
        high = max(high, float(values.max(initial=-np.inf, where=np.isfinite(values))))
    for white in (1, 255, 65535):
        if low >= 0 and white / 4 <= high <= white:
            return 0, white
    return (low, high) if high - low > abs(high) / 10 else (0, max(high, 1))


def _eight_bit(band: Image.Image, black: float, white: float) -> Image.Image:
    values = np.asarray(band, dtype=np.float64)
    shares = np.nan_to_num((values - black) / (white - black)).clip(0, 1)
    grey = Image.fromarray(np.rint(255 * shares).astype(np.uint8))
    if "transparency" not in band.info:
        return grey
    return Image.merge("RGBA", [grey, grey, grey, Image.fromarray(values != band.info["transparency"]).convert("L")])


def _in_srgb(small: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and small.mode != "L":
        with suppress(ImageCms.PyCMSError):  # Viewers ignore a profile that does not fit the image.
            mode = "RGBA" if small.mode == "RGBA" else "RGB"
            srgb = ImageCms.createProfile("sRGB")
            small = ImageCms.profileToProfile(small, BytesIO(profile), srgb, outputMode=mode) or small
    return small.convert("RGB") if small.mode == "CMYK" else small


def _on_backdrop(rgba: NDArray[np.uint8]) -> Picture:
    """On white, unless the ink is so light that it needs black, or the image has a dark ground of its own."""
    if rgba[..., 3].min() == 255:
        return rgba[..., :3]
    colour, alpha = rgba[..., :3].astype(np.float32), rgba[..., 3:] / np.float32(255)
    seen = colour[alpha[..., 0] >= 0.8 * alpha.max()]
    darkest, usual, lightest = np.percentile(seen.mean(axis=1), [0.2, 50, 99.8])
    backdrop = 0 if usual > 160 and darkest > 100 else 255
    if alpha.mean() > 0.75 and lightest - darkest > 64:
        backdrop = 0 if usual < 64 else 255
    return np.asarray(np.rint(colour * alpha + backdrop * (1 - alpha)), dtype=np.uint8)
