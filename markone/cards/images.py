"""Image files become cards."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from markone.cards.card import Card, Picture, Polarity
from markone.cards.viewer import PICTURE_PIXELS, shrunk, view
from markone.errors import InputError

MAX_PIXELS = 300_000_000

FORMATS = {
    "PNG": (".png", ".apng"),
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    "TIFF": (".tif", ".tiff"),
    "GIF": (".gif",),
    "BMP": (".bmp",),
    "WEBP": (".webp",),
    "AVIF": (".avif",),
    "HEIF": (".heic", ".heif", ".hif"),
    "PPM": (".pbm", ".pgm", ".ppm", ".pnm", ".pfm"),
    "JPEG2000": (".jp2", ".j2k"),
}
"""The formats that are opened, whatever a file is called. None of them starts another program, as EPS would."""

SUFFIXES = frozenset(suffix for suffixes in FORMATS.values() for suffix in suffixes)


def load_card(path: str | Path, figure: Polarity = "auto") -> Card:
    """The unframed card in an image file.

    Args:
        path: The file.
        figure: Whether the figure is darker or lighter than its ground, as for `Card.with_polarity`.

    Returns:
        The card. Its `doubts` give any reason to distrust the figure that was found.

    Raises:
        InputError: The file cannot be read. The message names it.
    """
    return Card.from_picture(str(path), *read_picture(Path(path)), figure)


def card_from_image(image: Image.Image | Picture, figure: Polarity = "auto", name: str = "picture") -> Card:
    """The unframed card in an image that is in memory. The image is neither altered nor closed.

    Args:
        image: A Pillow image, or a uint8 array: grey [height, width] or RGB [height, width, 3].
        figure: Whether the figure is darker or lighter than its ground, as for `Card.with_polarity`.
        name: What messages call the card.

    Returns:
        The card, as from `load_card`.

    Raises:
        InputError: The image is empty or damaged, or the array has another type or shape.
    """
    if not isinstance(image, Image.Image):
        pixels = np.asarray(image)
        if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
            given = f"{pixels.dtype} {list(pixels.shape)}"
            raise InputError(f"{name} must be uint8 [height, width] or [height, width, 3], but is {given}")
        image = Image.fromarray(pixels)
    if 0 in image.size:
        raise InputError(f"{name} has no pixels")
    with _decoding(name):
        picture = view(image)
    return Card.from_picture(name, picture, figure=figure)


def read_picture(
    path: Path, longest_pixels: int = PICTURE_PIXELS, most_pixels: int = MAX_PIXELS, *, oversampling: int = 2
) -> tuple[Picture, tuple[str, ...]]:
    """A small copy of what a viewer shows of an image file, and remarks on how it was read.

    A large JPEG is decoded at a reduced size, of at least `oversampling` times that of the copy.
    """
    _register_heif()
    with _decoding(path, most_pixels), Image.open(path, formats=list(FORMATS)) as image:
        # The further images in a phone's JPEG (MPO) are previews and depth maps, which no viewer shows.
        frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        remarks = (f"the file holds {frames} frames; frame {image.tell() + 1} was used",) if frames > 1 else ()
        image.draft(None, shrunk(image.size, oversampling * longest_pixels))
        return view(image, longest_pixels), remarks


def is_image(path: Path) -> bool:
    """Whether a file is an image: by its suffix, or else by its content."""
    if path.suffix.lower() in SUFFIXES:
        return True
    _register_heif()
    with suppress(InputError):
        if path.is_file():
            with _decoding(path), Image.open(path, formats=list(FORMATS)):
                return True
    return False


@cache
def _register_heif() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()


@contextmanager
def _decoding(path: Path | str, most_pixels: int = MAX_PIXELS) -> Iterator[None]:
    """Applies the size limit, and turns whatever a decoder raises into an InputError."""
    usual_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, most_pixels
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(f"{path} is larger than the limit of {most_pixels // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        with suppress(OSError), Path(path).open("rb") as file:
            if file.read(5) == b"%PDF-":
                raise InputError(f"{path} is a PDF: save it as PNG or JPEG") from error
        raise InputError(
            f"{path} is damaged, or is not a PNG, JPEG, TIFF, GIF, BMP, WebP, AVIF, HEIC, PNM or JPEG 2000 image"
        ) from error
    except MemoryError as error:
        raise InputError(f"{path} is too large for this computer's memory; save a smaller copy") from error
    except Exception as error:  # Decoders report damage with a dozen kinds of exception.
        cause = getattr(error, "strerror", None) or f"the image is damaged ({str(error).strip()})"
        raise InputError(f"cannot read {path}: {cause}") from error
    finally:
        Image.MAX_IMAGE_PIXELS = usual_limit
