import pygame
import pytest
from PIL import Image, ImageDraw

from markone.errors import InputError
from markone.kiosk.checks.proofs import missing_glyphs
from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.view.page import KioskPage
from markone.ui.page import Painter
from markone.ui.viewport import Viewport
from tests.kiosk.helpers import picture, visitor_at, written

CHAPTER = """
[story.ours]
title = { en = "Our own", ru = "Наш" }
[[story.ours.pages]]
headline = "Built <here> {1962}"
"""


def test_the_museums_colours_are_painted_and_give_way_to_high_contrast(tmp_path):
    museum = load_exhibit(
        written(tmp_path, '[museum]\nbackground = "#000060"\npanel = "#ffc0c0"\naccent = "lime"')
    ).museum
    visitor = visitor_at("preferences", "access.larger_text", changes={"museum": museum})

    def colours():
        kiosk, surface = visitor.kiosk, picture(visitor.kiosk)
        panel, lit = kiosk.viewport.rect(*kiosk.page.stage), kiosk.targets()["access.larger_text"]
        return [surface.get_at(at)[:3] for at in ((1, 1), (panel.centerx, panel.y + 4), (lit.centerx, lit.y + 7))]

    for painted, chosen in zip(colours(), [(0, 0, 96), (255, 192, 192), (0, 255, 0)], strict=True):
        assert painted == pytest.approx(chosen, abs=30)
    visitor.tap("access.high_contrast")
    assert colours() == [(0, 0, 0), (255, 255, 255), (255, 230, 0)]


def test_a_light_logo_on_a_clear_ground_keeps_its_shape_and_gets_no_box(tmp_path):
    logo = Image.new("RGBA", (200, 100))
    ImageDraw.Draw(logo).ellipse((60, 10, 139, 89), "white")
    logo.save(tmp_path / "logo.png")
    exhibit = load_exhibit(written(tmp_path, '[museum]\nlogo = "logo.png"\ncredit = "Our thanks"\nbackground = "navy"'))
    page = KioskPage(Viewport((1920, 1080)), 4, exhibit.languages[0], museum=exhibit.museum)
    page.room(None)
    page.signature(pygame.Rect(900, 0, 1000, 100))
    Painter().paint(surface := pygame.Surface((1920, 1080), depth=32), page)
    disc = pygame.mask.from_threshold(surface, (255, 255, 255), (9, 9, 9)).connected_component().get_bounding_rects()[0]
    assert disc.size == pytest.approx((80, 80), abs=2)
    assert surface.get_at((1895, 5)) == surface.get_at((5, 5))
    assert [lettering.text for _, lettering in page.words] == ["Our thanks"]


def test_an_own_chapter_comes_last_unless_it_is_given_a_place(tmp_path):
    exhibit = load_exhibit(written(tmp_path, CHAPTER))
    english, russian, chinese, _ = exhibit.languages
    chapter = exhibit.museum.story["ours"]
    assert exhibit.chapters[-2:] == ("today", "ours")
    assert [chapter.title.text(language) for language in (english, russian, chinese)] == ["Our own", "Наш", "Our own"]
    assert chapter.pages[0].headline.text(russian) == "Built <here> {1962}"
    assert load_exhibit(written(tmp_path, f'chapters = ["ours", "xor"]{CHAPTER}')).chapters == ("ours", "xor")


def test_a_glyph_that_the_museums_words_lack_is_named(tmp_path):
    [fault] = missing_glyphs(load_exhibit(written(tmp_path, 'languages = ["en"]\n[museum]\ncredit = "猫"')))
    assert "museum.credit" in fault


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[museum]\nbackground = "#808080"', "choose a darker colour"),
        ('[museum]\npanel = "navy"', "choose a lighter colour"),
        ('[museum]\naccent = "1d3557"', 'as "#1d3557"'),
        ('[museum]\nlogo = "absent.png"', "absent.png"),
        ('[museum]\ncredit = { de = "Danke" }', "museum.credit: 'de' is not one of this exhibit's languages"),
        ('[[story.ours.pages]]\nheadline = "A"', "story.ours.title is missing"),
        (CHAPTER.replace("ours", "xor"), "story.xor is a shipped chapter"),
        ('chapters = []\n[[story.xor.pages]]\nheadline = "A"', "'xor' is not among this exhibit's chapters"),
        (f'{CHAPTER}photo = "a.jpg"', "did you mean 'photograph'"),
        ("[screen]\nsecond = 1", "second must be another screen"),
        ('[speech]\nrecordings = "voice"', "menu.headline.wav"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(InputError) as refusal:
        load_exhibit(written(tmp_path, text))
    assert cause in str(refusal.value)
