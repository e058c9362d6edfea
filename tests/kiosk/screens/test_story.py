"""The story's pages, their sources, and the museum's own."""

import numpy as np
import pygame
import pytest
from PIL import Image

from markone.cards.figures import figure_light
from markone.kiosk.checks.proofs import page_faults
from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.screens.parts import MarkedDeck
from markone.machine.machine import Machine
from markone.ui.instruments.monitor import Monitor
from tests.kiosk.helpers import picture, says, shipped, visitor_at, words, written

OURS = """
chapters = ["ours", "xor"]
[museum]
credit = "A gift of the Friends"
[story.ours]
title = "Our own"
[[story.ours.pages]]
headline = "In our store"
text = "It came in 1967."
photograph = "green.png"
caption = "The crate"
source = "Our register"
[[story.xor.pages]]
headline = "One more"
"""


def read_on(visitor):
    """The texts of this page and of all that follow it."""
    texts = words(visitor.kiosk)
    while visitor.offered("next"):
        visitor.tap("next")
        texts += words(visitor.kiosk)
    return texts


def test_sources_are_in_one_place_and_say_that_the_colours_are_assumed():
    sources = {text for key, text in shipped().languages[0].words.items() if key.endswith(".source")}
    listed = read_on(visitor_at("story", "story.sources"))
    assert len(sources) > 8
    assert sources <= set(listed)
    assert any("colours" in text and "assumed" in text for text in listed)
    assert not sources & set(read_on(visitor_at("story", "ideas", frame_seconds=0.5)))


def test_where_it_stumbled_shows_both_typefaces(monkeypatch):
    visitor, shown = visitor_at("story", "alphabet", "next"), []
    monkeypatch.setattr(MarkedDeck, "compose", lambda board, *_: shown.append(board._deck))
    visitor.wait(0.1)
    assert "Where it stumbled" in words(visitor.kiosk)
    deck = shown[-1]
    cards = {(deck.labels[answer], light.tobytes()) for answer, light in zip(deck.answers, deck.light, strict=True)}
    assert cards >= {(name, figure_light(name, face).tobytes()) for name in "AKZ" for face in ("block", "roman")}


def test_a_marker_shows_whether_its_cell_is_lit():
    cabinet = Machine(shipped().spec, "EX", 1).cabinet
    monitor, surface = Monitor(pygame.Rect(0, 0, 600, 600), 20), pygame.Surface((600, 600), depth=32)
    cells, counts = np.unique(cabinet.plugboard.cells[0, :, 0], return_counts=True)
    brightness = []
    for lit in (False, True):
        monitor.draw(surface, np.full((20, 20), lit), cabinet, unit=0)
        faces = [pygame.Rect(0, 0, 18, 18).move_to(center=monitor.centre(cell)) for cell in cells[counts == 1]]
        brightness.append([np.median(pygame.surfarray.array3d(surface.subsurface(face)).max(axis=2)) for face in faces])
    assert min(brightness[1]) > max(brightness[0]) + 80


@pytest.mark.parametrize("size", [(640, 360), (360, 640)])
def test_the_museums_pages_photograph_source_and_credit_are_shown(tmp_path, size):
    Image.new("RGB", (300, 200), (0, 200, 0)).save(tmp_path / "green.png")
    exhibit = load_exhibit(written(tmp_path, OURS))
    visitor = visitor_at(awake=False, size=size, changes={"museum": exhibit.museum, "chapters": exhibit.chapters})
    kiosk = visitor.kiosk
    assert "A gift of the Friends" in words(kiosk)
    visitor.to_menu()
    visitor.tap("story", "story.sources")
    assert "Our register" in words(kiosk)
    visitor.tap("chapters", "ours")
    assert {"In our store", "It came in 1967.", "The crate"} <= set(words(kiosk))
    assert (pygame.surfarray.array3d(picture(kiosk)) == (0, 200, 0)).all(axis=2).mean() > 0.1
    assert not list(page_faults(kiosk.page))
    assert "One more" in read_on(visitor)
    visitor.tap("finish")
    assert "A gift of the Friends" in words(kiosk)
    assert not list(page_faults(kiosk.page))


def test_an_exhibit_without_chapters_still_gives_the_sources_of_the_drawn_machine():
    visitor = visitor_at("sources", changes={"chapters": []})
    assert says(visitor.kiosk, "meet.source")
    visitor.tap("menu")
    assert visitor.kiosk.screen_name == "menu"
