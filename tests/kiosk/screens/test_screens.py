"""Every screen of the tour, in every language."""

import re
from dataclasses import replace

import numpy as np
import pygame
import pytest

from markone.errors import InputError
from markone.kiosk.checks.proofs import layout_faults, page_faults, stops, write_screenshots
from markone.kiosk.config.settings import ScreenSettings
from markone.ui.language import Language
from markone.ui.text import missing
from markone.ui.viewport import LANDSCAPE, PORTRAIT
from tests.kiosk.helpers import picture, shipped, visitor_at


def luminance(colours):
    shares = np.asarray(colours) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize(
    "size", [(1280, 720), *(pytest.param(size, marks=pytest.mark.slow) for size in (LANDSCAPE, PORTRAIT))]
)
def test_nothing_is_clipped_or_overlaps_no_glyph_is_missing_and_every_text_is_shown(size, monkeypatch):
    asked, text = set(), Language.text
    monkeypatch.setattr(Language, "text", lambda self, key, **values: asked.add(key) or text(self, key, **values))
    letterings = set()
    for _, stop, kiosk in stops(replace(shipped(), camera=0), size):
        assert not list(page_faults(kiosk.page)), stop
        letterings |= {lettering for _, lettering in kiosk.page.words}
        if not stop.startswith("attract"):
            assert kiosk.page.targets["start_over"].rect.centery == kiosk.page.regions.bar.centery, stop
    assert not {letter for lettering in letterings for letter in missing(lettering.text, lettering.style)}
    only_with_own_cards = {"choose.museum", "choose.museum_note", "choose.more", "teach.another", "teach.picture"}
    as_the_machine_answers = {f"story.{word}" for word in ("left", "right", "yes", "no", "fires", "silent")}
    only_heard_or_by_keys = {key for key in shipped().languages[0].words if re.match(r"speech\.|.*_keys$", key)}
    only_on_a_second_screen = {key for key in shipped().languages[0].words if key.startswith("second.")}
    only_without_chapters = {"menu.sources", "menu.sources_note"}
    asked |= only_heard_or_by_keys | only_on_a_second_screen | only_without_chapters
    assert set(shipped().languages[0].words) - asked - as_the_machine_answers == only_with_own_cards


@pytest.mark.slow
def test_text_stands_out_from_its_ground_and_partial_redraws_leave_no_stale_pixel():
    exhibit, size = replace(shipped(), languages=shipped().languages[:2]), (960, 540)
    running = pygame.Surface(size, depth=32)
    for _, stop, kiosk in stops(exhibit, size):
        kiosk.draw(running)
        assert running.get_buffer().raw == picture(kiosk).get_buffer().raw, stop
        page, bare = kiosk.page, pygame.Surface(size, depth=32)
        for piece in (*page.fixtures, *page.pieces):
            if all(piece.look is not lettering for _, lettering in page.words):
                piece.paint(bare)
        for area, lettering in page.words:
            if lettering.text:
                ground = luminance(pygame.surfarray.array3d(bare.subsurface(lettering.covers(area)))) + 0.05
                ink = luminance(lettering.style.colour) + 0.05
                assert np.quantile(np.maximum(ground / ink, ink / ground), 0.05) >= 4.5, (stop, lettering.text)


@pytest.mark.slow
def test_keys_are_20_mm_on_the_smallest_screen_allowed():
    assert layout_faults(replace(shipped(), screen=ScreenSettings(diagonal_inches=10)), (1280, 720), (800, 1280)) == []


def test_small_keys_and_long_texts_are_faults():
    narrow = visitor_at("teach", size=(800, 600), changes={"screen": ScreenSettings(diagonal_inches=10)})
    assert any("under 20 mm" in fault for fault in page_faults(narrow.kiosk.page))
    wordy = visitor_at(awake=False, changes={"titles": {"en": "A very long title " * 20}})
    assert any("too long" in fault for fault in page_faults(wordy.kiosk.page))
    page = visitor_at().kiosk.page
    page.heading("Another headline")
    assert any("overlap" in fault for fault in page_faults(page))


def test_a_machine_whose_knobs_never_turn_is_refused():
    spec = shipped().spec.with_settings({"association.threshold": 30}, source="A test.")
    with pytest.raises(InputError, match="can learn"):
        layout_faults(replace(shipped(), spec=spec), (640, 360))


def test_eight_languages_fit():
    english = shipped().languages[0]
    visitor = visitor_at(awake=False, changes={"languages": [replace(english, code=str(n)) for n in range(8)]})
    assert not list(page_faults(visitor.kiosk.page))
    visitor.wake()
    visitor.tap("preferences")
    assert not list(page_faults(visitor.kiosk.page))
    assert visitor.offered("language.7")


@pytest.mark.parametrize(
    "keys",
    [(), ("teach",), ("teach", "x_and_o"), ("inside",), ("inside", "next", "rack"), ("break", "pull"), ("story",)],
)
def test_a_screen_where_nothing_moves_redraws_nothing(keys):
    visitor, surface = visitor_at(*keys), pygame.Surface((640, 360), depth=32)
    visitor.wait(1)
    assert visitor.kiosk.draw(surface) == [surface.get_rect()]
    for _ in range(10):
        visitor.wait(0.1)
        assert visitor.kiosk.draw(surface) == []


def most_changes_in_a_second(visitor, seconds):
    """How often any patch of the screen goes from light to dark or back. Two changes make a flash."""
    surface, frames = pygame.Surface((640, 360), depth=32), []

    def film():
        visitor.kiosk.draw(surface)
        frames.append(luminance(pygame.surfarray.array3d(pygame.transform.smoothscale(surface, (32, 18)))))

    earlier, visitor.frame_seconds = visitor.after_frame, 1 / 30
    visitor.after_frame = lambda: (earlier(), film())
    visitor.wait(seconds)
    extreme, way, changes = frames[0], np.zeros_like(frames[0]), []
    for frame in frames:
        turned = (np.abs(frame - extreme) >= 0.1) & (np.sign(frame - extreme) != way)
        way = np.where(turned, np.sign(frame - extreme), way)
        extreme = np.where(turned | ((frame - extreme) * way > 0), frame, extreme)
        changes.append(turned)
    return np.lib.stride_tricks.sliding_window_view(np.array(changes), 30, axis=0).sum(axis=-1).max()


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys", [("break", *["pull"] * 10, "relearn"), *(("story", chapter) for chapter in shipped().chapters)], ids=str
)
def test_nothing_flashes_more_than_twice_a_second(keys):
    assert most_changes_in_a_second(visitor_at(*keys), 6) <= 4


@pytest.mark.slow
def test_practice_and_drumming_fingers_do_not_flash():
    visitor = visitor_at("teach", "x_and_o")
    for number in range(6):
        visitor.give(visitor.x_or_o(number % 2), number % 2)
    assert 0 < most_changes_in_a_second(visitor, 12) <= 4

    def drum():
        targets = visitor.kiosk.targets()
        visitor.finger(pygame.FINGERDOWN, targets.get("menu", targets.get("story")).center)

    visitor.after_frame = drum
    assert 2 < most_changes_in_a_second(visitor, 3) <= 4


@pytest.mark.slow
def test_screenshots_are_written_for_each_language_and_replace_nothing(tmp_path):
    exhibit = replace(shipped(), languages=shipped().languages[1:3], chapters=("xor",))
    proof = write_screenshots(exhibit, tmp_path, [(640, 360)])
    assert sorted(proof.files) == sorted(tmp_path.glob("640x360/*/*.png"))
    assert {file.parent.name for file in proof.files} == {"ru", "zh-Hans"}
    assert pygame.image.load(proof.files[0]).size == (640, 360)
    proof.files[0].unlink()
    with pytest.raises(InputError, match="--force"):
        write_screenshots(exhibit, tmp_path, [(640, 360)])
    assert not proof.files[0].exists()
