from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from markone.cards.card import Card
from markone.cards.pages import count_card_figures, count_figures, cut_page
from markone.files.shipped import ASSETS
from tests.cards.pictures import page, photographed, save

ROWS = ["XOOXXO", "OXXXOO", "XXOXO", "OOX"]


@pytest.mark.parametrize("paper", ["plain", "ruled", "squared"])
@pytest.mark.parametrize("camera", [Image.Image.copy, photographed])
def test_a_page_is_cut_in_reading_order(tmp_path, paper, camera):
    cards = cut_page(save(camera(page(ROWS, paper)), tmp_path / "page.jpg"))
    middles = [card[len(card) // 2 - 6 : len(card) // 2 + 6, len(card) // 2 - 6 : len(card) // 2 + 6] for card in cards]
    assert "".join("X" if middle.min() < 128 else "O" for middle in middles) == "".join(ROWS)
    assert all(card.shape[0] == card.shape[1] < 120 for card in cards)


@pytest.mark.parametrize("rows", [["iiiiii"] * 3, ["======"] * 3, ["555555"] * 3, ["i=5i=5", "5=i"]])
def test_the_parts_of_a_figure_stay_together(tmp_path, rows):
    cards = cut_page(save(page(rows), tmp_path / "page.png"))
    assert [ndimage.label(card < 128, np.ones((3, 3)))[1] for card in cards] == [2] * len("".join(rows))


def written(text, font="NotoSansSC-Regular.otf"):
    image = Image.new("L", (140 * len(text), 200))
    ImageDraw.Draw(image).text((10, 10), text, 255, ImageFont.truetype(ASSETS / "fonts" / font, 120))
    return np.asarray(image) > 127


@pytest.mark.parametrize("text", ["i", "%", "÷", "Ы", "三", "器", "澎", "HELLO", "1958"])
def test_a_character_or_a_word_is_one_figure(text):
    assert count_figures(written(text)) == (1, False)


@pytest.mark.parametrize("share", [0.05, 0.2, 0.3, 0.5])
def test_a_pattern_of_dots_is_no_page(share):
    patterns = np.random.RandomState(0).rand(10, 20, 20) < share
    assert not any(count_figures(dots.repeat(12, 0).repeat(12, 1))[1] for dots in patterns)


@pytest.mark.parametrize(
    ("rows", "found"), [(["X"], (1, False)), (["XO"], (2, False)), (["XO", "OX"], (4, True)), (ROWS, (20, True))]
)
def test_figures_are_counted(rows, found):
    assert count_figures(np.asarray(page(rows).convert("L")) < 128) == found


def test_pages_stop_training_until_they_are_cut(cli):
    for seed, mark in enumerate("XO"):
        save(page([mark * 5] * 4, "ruled", seed), Path("pages", mark, "sheet.png"))
    refused = cli("train", "pages")
    assert (refused.code, refused.out) == (2, "")
    assert "sheet.png (20 figures)" in refused.err
    assert "markone cut" in refused.err
    assert cli("train", "pages", "--whole-pages", "--json").json["held_out_accuracy"] is None

    for mark in "XO":
        assert cli("cut", f"pages/{mark}/sheet.png", "--out", f"cards/{mark}", "--json").json["cards"] == 20
    trained = cli("train", "cards", "--save", "m.markone", "--json").json
    assert (trained["cards"], trained["doubtful"]) == ({"train": 40}, [])
    assert trained["held_out_accuracy"] > 0.9
    for command in (["look"], ["classify", "m.markone"]):
        answer = cli(*command, "pages/X/sheet.png", "--json")
        assert "markone cut" in answer.err
        assert "markone cut" in answer.json[0]["doubts"][0]


def test_a_label_of_one_page_of_solid_shapes_stops_training(cli):
    for label, shape in (("discs", "ellipse"), ("squares", "rectangle")):
        image = Image.new("L", (400, 300), 255)
        for x, y in np.ndindex(4, 3):
            getattr(ImageDraw.Draw(image), shape)((30 + 90 * x, 30 + 90 * y, 75 + 90 * x, 75 + 90 * y), 0)
        save(image, Path("pages", label, "sheet.png"))
    assert "sheet.png (12 figures)" in cli("train", "pages").err


def test_pages_share_a_folder_and_only_force_replaces_cards(cli):
    def names():
        return sorted(file.name for file in Path("X").glob("[!.]*"))

    save(page(["XXX"]), Path("a.png"))
    save(page(["XX"]), Path("b.png"))
    save(page(["X"]), Path("X/a-own.png"))
    assert cli("cut", "a.png", "--out", "X").code == cli("cut", "b.png", "--out", "X").code == 0
    before = names()
    assert before == ["a-001.png", "a-002.png", "a-003.png", "a-own.png", "b-001.png", "b-002.png"]
    save(page(["XX"]), Path("a.png"))
    assert (cli("cut", "a.png", "--out", "X").code, names()) == (2, before)
    assert cli("cut", "a.png", "--out", "X", "--force").code == 0
    assert names() == [name for name in before if name != "a-003.png"]


def test_a_blank_page_writes_nothing(cli):
    refused = cli("cut", save(page([], "ruled"), Path("empty.png")), "--out", "cards")
    assert (refused.code, Path("cards").exists()) == (2, False)
    assert "blank" in refused.err


@pytest.mark.slow
@pytest.mark.parametrize(("name", "words"), [("page01.jpg", 9), ("page09.jpg", 4)])
def test_a_real_photograph_of_joined_writing_is_cut_into_words(cli, shared, name, words):
    photograph = shared / "data/phone_pages" / name
    assert len(cut_page(photograph)) == words
    assert "markone cut" in cli("look", photograph).err


def test_a_page_of_small_writing_is_not_taken_for_a_blank_card(cli):
    sheet = Image.new("RGB", (3000, 3000), (245, 243, 235))
    sheet.paste(page(ROWS), (600, 600))
    assert "markone cut" in cli("look", save(sheet, Path("sheet.png"))).err
    assert cli("cut", "sheet.png", "--out", "cards", "--json").json["cards"] == 20


def test_marks_in_a_textured_scene_are_no_page():
    ink = np.asarray(page(ROWS).convert("L")) < 128
    texture = ndimage.gaussian_filter(np.random.RandomState(0).normal(0, 1, ink.shape), 3)
    for roughness, found in ((0.0, (20, True)), (50.0, (1, False))):
        picture = np.where(ink, 20, 150 + roughness * texture / texture.std()).clip(0, 255).astype(np.uint8)
        assert count_card_figures(Card("scene", picture, ink * np.uint8(255), polarity="dark")) == found
