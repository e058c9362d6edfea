import pygame
import pytest
from pygame import Rect, Surface

from markone.ui import text


def test_text_is_never_markup_and_no_two_labels_look_alike():
    style = text.Style(24)
    labels = ["b", "<b>b", "\u043a\u043e\u0442", "\u732b", "\u72d7", "\U0010fff0", "\U0010fff1", "\0"]
    drawn = {text.render(label, style).get_view("0").raw for label in labels}
    assert len(drawn) == len(labels)
    assert text.missing("<b> \u043a\u043e\u0442 \u732b \U0010fff0", style) == {"\U0010fff0"}


def test_long_text_fits_and_keeps_its_end():
    first, second = (text.render("a long label " * 9 + end, text.Style(24), 120) for end in "12")
    assert first.width <= 124
    assert first.get_view("0").raw != second.get_view("0").raw
    lines = text.wrap("\u732b" * 30 + " " + "w" * 40 + " and words", text.Style(20), 100)
    assert max(text.width(line, text.Style(20)) for line in lines) <= 100
    assert "".join(lines).count("w") == 41


def test_a_label_shrinks_only_a_little_and_says_if_it_does_not_fit_while_prose_shrinks_until_it_does():
    words, style = "some words to fit " * 8, text.Style(40)
    label, prose = (text.fit(words, style, (300, 100), "left", prose=prose) for prose in (False, True))
    assert (label.fits, label.style.size) == (False, 28)
    assert (prose.fits, " ".join(prose.lines)) == (True, words.strip())
    surface = Surface((500, 300), pygame.SRCALPHA)
    prose.paint(surface, box := Rect(100, 100, 300, 100))
    assert box.contains(surface.get_bounding_rect())


@pytest.mark.parametrize("align", ["left", "centre"])
def test_two_lines_part_between_sentences_and_otherwise_leave_no_word_alone(align):
    def lines(words, longest):
        return text.fit(words, text.Style(30), (round(text.width(longest, text.Style(30))) + 4, 100), align).lines

    assert lines("Pull parts out. How much does it forget?", "Pull parts out. How much does it") == (
        "Pull parts out.",
        "How much does it forget?",
    )
    assert " " in lines("It was wrong, so the knobs turn", "It was wrong, so the knobs")[1]
