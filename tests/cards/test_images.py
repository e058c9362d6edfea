import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from markone.cards.camera import expose
from markone.cards.images import card_from_image, load_card
from markone.errors import InputError
from tests.cards.helpers import drawn, overlap, photo, retina
from tests.files.helpers import damaged

COVER = drawn(size=160, pen=4)[:, 20:140].round()
GREY = photo(COVER, paper=255, ink=0)


def lit(path, framing="fit"):
    return expose(load_card(path), framing) >= 128


def on_nothing(tone, alpha=COVER):
    layers = [np.where(alpha > 0, tone, 0)] * 3 + [255 * alpha]
    return Image.fromarray(np.dstack(layers).astype(np.uint8))


def as_mode(mode):
    return Image.fromarray(GREY).convert("RGB").convert(mode)


EXACT = {
    **{f"grey.{suffix}": as_mode("L") for suffix in ("png", "bmp", "tif", "gif", "pgm", "jp2")},
    "palette.png": as_mode("P"),
    "bit.png": as_mode("1"),
    "bit.pbm": as_mode("1"),
    "cmyk.tif": as_mode("CMYK"),
    "lab.tif": as_mode("LAB"),
    "sixteen.png": Image.fromarray(GREY.astype(np.uint16) * 257),
    "twelve-in-sixteen.tif": Image.fromarray(GREY.astype(np.uint16) * 16),
    "sliver.png": Image.fromarray(GREY.astype(np.uint16) + 300),
    "integer.tif": Image.fromarray(GREY.astype(np.int32) * 100_000),
    "float.tif": Image.fromarray(GREY.astype(np.float32) / 255),
    "signed-float.tif": Image.fromarray(GREY.astype(np.float32) - 1000),
    "float-with-gaps.tif": Image.fromarray(np.where(COVER, np.nan, 1).astype(np.float32)),
    "negative.png": Image.fromarray(255 - GREY),
    "dark-ink.png": on_nothing(0),
    "light-ink.png": on_nothing(255),
    "light-ink-grey.png": on_nothing(255).convert("LA"),
    "light-ink.gif": on_nothing(255),
    "dark-ink.gif": on_nothing(0),
    "faint-ink.png": on_nothing(0, COVER / 4),
}
LOSSY = {
    **{f"colour.{suffix}": as_mode("RGB") for suffix in ("jpg", "webp", "avif")},
    "cmyk.jpg": as_mode("CMYK"),
    "light-ink.webp": on_nothing(255),
    "light-ink.avif": on_nothing(255),
}


@pytest.mark.parametrize("name", [*EXACT, *LOSSY])
@pytest.mark.parametrize("framing", ["fit", "fixed"])
def test_one_drawing_gives_one_retina_in_every_mode_and_format(tmp_path, name, framing):
    (EXACT | LOSSY)[name].save(tmp_path / name)
    assert overlap(lit(tmp_path / name, framing), retina(GREY, framing)) >= (1 if name in EXACT else 0.93)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_upright(tmp_path, suffix, orientation):
    stored = [GREY, GREY[:, ::-1], GREY[::-1, ::-1], GREY[::-1]]
    stored += [GREY.T, np.rot90(GREY), GREY[::-1, ::-1].T, np.rot90(GREY, -1)]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(stored[orientation - 1]).convert("RGB").save(tmp_path / f"a.{suffix}", exif=exif, quality=95)
    picture = load_card(tmp_path / f"a.{suffix}").picture
    assert np.abs(np.atleast_3d(picture)[..., 0] - GREY.astype(int)).mean() < 2


@pytest.mark.parametrize(("paper", "ink"), [(255, 0), (0, 255)])
def test_transparent_corners_of_a_card_are_not_figure(tmp_path, paper, ink):
    alpha = np.full_like(GREY, 255)
    alpha[:15, :15] = alpha[-15:, -15:] = 0
    Image.fromarray(np.dstack([photo(COVER, paper, ink), alpha])).save(tmp_path / "a.png")
    assert (lit(tmp_path / "a.png") == retina(GREY)).all()


@pytest.mark.parametrize("mode", ["1", "P"])
def test_a_hairline_survives_shrinking(tmp_path, mode):
    Image.fromarray(photo(drawn(size=2400, pen=1.5).round(), 255, 0)).convert(mode).save(tmp_path / "a.png")
    card = load_card(tmp_path / "a.png")
    assert card.picture.shape == (768, 768)
    assert overlap(expose(card) >= 128, retina(photo(drawn()))) > 0.8


@pytest.mark.parametrize("suffix", ["gif", "tif", "webp", "png"])
def test_a_file_of_several_frames_says_which_was_used(tmp_path, suffix):
    others = [Image.fromarray(GREY[::-1]), Image.fromarray(GREY[:, ::-1])]
    Image.fromarray(GREY).save(tmp_path / f"a.{suffix}", save_all=True, append_images=others, lossless=True)
    assert load_card(tmp_path / f"a.{suffix}").notes == ("the file holds 3 frames; frame 1 was used",)
    assert (lit(tmp_path / f"a.{suffix}") == retina(GREY)).all()


def test_the_content_decides_the_format(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "a.jpg", "PNG")
    assert (load_card(tmp_path / "a.jpg").picture == GREY).all()
    Image.fromarray(GREY).save(tmp_path / "b.png", "EPS")
    with pytest.raises(InputError, match=r"b\.png is damaged, or is not a PNG"):
        load_card(tmp_path / "b.png")


def test_what_cannot_be_read_is_named(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "folder.png").mkdir()
    (tmp_path / "cut.png").write_bytes(encoded("PNG")[:-60])
    for name in ("empty.png", "folder.png", "cut.png", "absent.png"):
        with pytest.raises(InputError, match=name):
            load_card(tmp_path / name)


def encoded(kind):
    stream = io.BytesIO()
    Image.fromarray(GREY[::4, ::4]).convert("RGB").save(stream, kind)
    return stream.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "AVIF", "PPM", "JPEG2000"])
@settings(max_examples=30)
@given(draws=st.data())
def test_damage_gives_a_card_or_a_refusal(tmp_path_factory, kind, draws):
    path = tmp_path_factory.getbasetemp() / "damaged.png"
    path.write_bytes(draws.draw(damaged(encoded(kind))))
    try:
        outcome = expose(load_card(path)).shape
    except InputError as error:
        outcome = str(error)
    assert outcome == (20, 20) or "damaged.png" in outcome


@pytest.mark.parametrize("side", [17_400, 60_000])
def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path, side):
    data = bytearray(encoded("PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "vast.png").write_bytes(data)
    usual = Image.MAX_IMAGE_PIXELS
    with pytest.raises(InputError, match=r"vast\.png is larger than the limit of 300 megapixels"):
        load_card(tmp_path / "vast.png")
    assert usual == Image.MAX_IMAGE_PIXELS


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_200_megapixels_are_read_within_2_gigabytes(tmp_path, suffix):
    path = tmp_path / f"phone.{suffix}"
    Image.fromarray(GREY).convert("RGB").resize((12_240, 16_320), Image.Resampling.NEAREST).save(path, compress_level=1)
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)\n"
        "from markone.cards import camera, images\n"
        "sys.stdout.buffer.write(camera.expose(images.load_card(sys.argv[1])).tobytes())"
    )
    env = {"OMP_NUM_THREADS": "1"}
    run = subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=True, env=env)
    assert run.stderr == b""
    assert overlap(np.frombuffer(run.stdout, np.uint8).reshape(20, 20) >= 128, retina(GREY)) > 0.85


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_a_mask_of_zeros_and_ones_is_seen(tmp_path, mode):
    Image.fromarray(COVER.astype(np.uint8)).convert(mode).save(tmp_path / "a.png")
    assert (lit(tmp_path / "a.png") == retina(GREY)).all()


@pytest.mark.parametrize("name", ["scan.pdf", "scan.png"])
def test_a_pdf_is_called_one(tmp_path, name):
    Image.fromarray(GREY).save(tmp_path / name, "PDF")
    with pytest.raises(InputError, match=f"{name} is a PDF: save it as PNG or JPEG"):
        load_card(tmp_path / name)


def test_a_polarity_can_be_given(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "a.png")
    assert load_card(tmp_path / "a.png", figure="light").polarity == "light"
    with pytest.raises(InputError, match="did you mean 'dark'"):
        load_card(tmp_path / "a.png", figure="drak")


def test_an_image_in_memory_is_read_and_left_as_it_was(tmp_path):
    as_mode("RGB").resize((3600, 4800)).save(tmp_path / "a.jpg")
    with Image.open(tmp_path / "a.jpg") as image:
        assert overlap(expose(card_from_image(image)) >= 128, retina(GREY)) > 0.9
        assert np.asarray(image).shape == (4800, 3600, 3)
    for array in (GREY.copy(), np.dstack([GREY] * 3)):
        card = card_from_image(array)
        assert ((expose(card) >= 128) == retina(GREY)).all()
        assert not np.shares_memory(card.picture, array)


@pytest.mark.parametrize("array", [GREY / 255, GREY[0], np.dstack([GREY] * 2), GREY[:0]])
def test_other_arrays_are_refused(array):
    with pytest.raises(InputError, match=r"must be uint8|has no pixels"):
        card_from_image(array)
