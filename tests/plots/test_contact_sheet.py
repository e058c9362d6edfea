from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from PIL.ImageColor import getrgb

from markone.cards.display import CELL_LIT
from markone.plots import contact_sheet
from markone.plots.colours import RED
from tests.cards.pictures import clear_letter, page, save


@pytest.fixture
def texts(monkeypatch):
    """All that is written on any figure."""
    written, write = [], Figure.text

    def text(figure, x, y, words, **style):
        written.append(words.lstrip("\N{LEFT-TO-RIGHT MARK}").replace("\\", "/"))
        return write(figure, x, y, words, **style)

    monkeypatch.setattr(Figure, "text", text)
    return written


@pytest.fixture
def cards(tmp_path):
    for label, name in (("$x^$", "E"), ("Ж字", "X")):
        for turn in range(4):
            save(clear_letter(name, "dark", 9 * turn), tmp_path / "cards" / label / f"{turn}.png")
    save(page(["XO"]), tmp_path / "cards/Ж字/two.png")
    return tmp_path / "cards"


@pytest.mark.parametrize("command", ["look", "train"])
def test_the_doubtful_card_comes_first_with_its_reason(cli, cards, texts, command):
    assert cli(command, cards, "--contact-sheet", "sheet.png").code == 0
    assert texts[2] == "Ж字/two.png"
    assert texts[3].startswith("several separate figures")
    assert texts[-8:] == [f"{label}/{turn}.png" for label in ("$x^$", "Ж字") for turn in range(4)]
    pixels = np.asarray(Image.open("sheet.png").convert("RGB"))
    red, lit = (np.argwhere((pixels == getrgb(colour)).all(axis=2)) / pixels.shape[:2] for colour in (RED, CELL_LIT))
    assert (red.max(axis=0) < 0.5).all()
    assert (lit.max(axis=0) > 0.8).all()


def test_a_large_folder_shows_some_of_every_label(cli, cards, texts, monkeypatch):
    monkeypatch.setattr(contact_sheet, "MAX_TILES", 3)
    cli("look", cards, "--contact-sheet", "sheet.png")
    assert texts[1].startswith("3 of 9 pictures")
    assert [text for text in texts if text.endswith(".png")] == ["Ж字/two.png", "$x^$/0.png", "Ж字/0.png"]


def test_a_letter_that_no_font_has_is_given_by_number(cli, texts):
    cli("look", save(clear_letter("E", "dark"), Path("\U00013000.png")), "--contact-sheet", "sheet.png")
    assert texts[2] in ("/U00013000.png", "\U00013000.png")
    assert contact_sheet._fonts_for("aЖ字\U000e0fff")[1] == {"\U000e0fff"}


def test_no_file_is_lost_to_a_contact_sheet(cli, cards):
    Path("sheet.png").write_text("mine")
    assert (cli("look", cards, "--contact-sheet", "sheet.png").code, Path("sheet.png").read_text()) == (2, "mine")
    assert cli("look", cards, "--contact-sheet", "sheet.png", "--force").code == 0
    card = cards / "Ж字" / "0.png"
    before = card.read_bytes()
    assert (cli("look", cards, "--contact-sheet", card, "--force").code, card.read_bytes()) == (2, before)
    assert cli("train", cards, "--contact-sheet", "m.png", "--save", "m.png").code == 2
    assert ".png" in cli("look", cards, "--contact-sheet", "sheet.pdf").err
