"""Arabic and Hebrew, in Debian's DejaVu Sans. The expected order is put together by hand, a word at a time."""

from pathlib import Path

import numpy as np
import pygame
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont

from markone.errors import InputError
from markone.kiosk.checks.proofs import missing_glyphs
from markone.kiosk.config.exhibit import load_exhibit
from markone.ui import text
from tests.kiosk.helpers import visitor_at, written

DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
pytestmark = pytest.mark.skipif(not (DEJAVU.exists() and text.can_shape()), reason="DejaVu Sans or FriBiDi is absent")
CARD, OF, PEACE, WORLD = "بطاقة", "من", "שלום", "עולם"


@pytest.fixture(scope="module")
def without_latin(tmp_path_factory):
    """Like Noto Sans Arabic, it has digits and the space but no Latin letters."""
    font, subsetter = TTFont(DEJAVU), subset.Subsetter(subset.Options(drop_tables=["FFTM", "MATH"]))
    subsetter.populate(unicodes=[*map(ord, " 0123456789"), *range(0x590, 0x700)])
    subsetter.subset(font)
    font.save(path := tmp_path_factory.mktemp("font") / "arabic.ttf")
    return path


def ink(line, font, right_to_left=False):
    sprite = text.render(line, text.Style(60, fonts=(font,), right_to_left=right_to_left))
    return pygame.surfarray.array_alpha(sprite.subsurface(sprite.get_bounding_rect(128))) / 255


def place_of(word, line):
    """Where the columns of `word`'s ink are best matched in `line`."""
    word, line = word.sum(axis=1), line.sum(axis=1)
    errors = np.abs(np.lib.stride_tricks.sliding_window_view(line, len(word)) - word).sum(axis=1)
    assert errors.min() < 0.25 * word.sum()
    return errors.argmin()


def test_arabic_letters_join():
    def pieces(word):
        sprite = text.render(word, text.Style(60, fonts=(DEJAVU,)))
        return len(pygame.mask.from_surface(sprite, 60).connected_components())

    assert (pieces("\u0633"), pieces("\u0644"), pieces("\u0645")) == (1, 1, 1)
    assert pieces("\u0633\u0644\u0645") == 1


@pytest.mark.parametrize(
    ("line", "right_to_left", "from_the_left"),
    [
        (f"{CARD} 127 {OF} 480", True, ["480", OF, "127", CARD]),
        (f"{CARD} Mark 704 {OF} 97.5%?", True, ["?", "97.5", OF, "Mark", "704", CARD]),
        (f"Wax {PEACE} 1960 {WORLD}", True, [WORLD, "1960", PEACE, "Wax"]),
        (f"Wax {PEACE} {WORLD} today", False, ["Wax", WORLD, PEACE, "today"]),
    ],
)
def test_words_and_numbers_stand_in_reading_order_in_one_font_or_several(
    without_latin, line, right_to_left, from_the_left
):
    for font in (DEJAVU, without_latin):
        places = [place_of(ink(word, font), ink(line, font, right_to_left)) for word in from_the_left]
        assert places == sorted(places), font.name


@pytest.fixture
def arabic(tmp_path, without_latin):
    words = f"name = 'العربية'\nfont = '{without_latin}'\nmenu.headline = 'ماذا تريد أن تفعل؟ Mark I'"
    written(tmp_path, words, "languages/ar.toml")
    return written(tmp_path, 'languages = ["ar", "en"]')


def test_the_screen_and_the_arrow_keys_are_mirrored(arabic):
    exhibit = load_exhibit(arabic)
    assert missing_glyphs(exhibit) == []
    visitor = visitor_at("preferences", changes={"languages": exhibit.languages})
    kiosk = visitor.kiosk
    mirrored = kiosk.targets()
    kiosk.speak(exhibit.languages[1])
    for name, area in kiosk.targets().items():
        assert mirrored[name].right == pytest.approx(kiosk.viewport.size[0] - area.left, abs=1.5), name
    kiosk.speak(exhibit.languages[0])
    kiosk.handle(pygame.Event(pygame.KEYDOWN, key=pygame.K_LEFT))
    assert mirrored[kiosk.page.focus].x < mirrored["language.ar"].x
    assert kiosk.page.focus == "language.en"


def test_without_fribidi_the_language_is_refused_and_not_shown_backwards(arabic, monkeypatch):
    monkeypatch.setattr("markone.kiosk.config.exhibit.can_shape", lambda: False)
    with pytest.raises(InputError, match="libfribidi0"):
        load_exhibit(arabic)
