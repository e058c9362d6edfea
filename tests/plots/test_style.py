import io
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from PIL import Image

from markone.plots.curves import draw_plot
from markone.plots.data import Curve, Plot
from markone.plots.style import figure_bytes, new_figure

HOSTILE = r"_$x^$ \frac <b>&"


def plot_named(name):
    return Plot("", name, name, [Curve.of(name, [0, 1], [0, 1])], levels={name: 0.5}, x_names=[name, "b"])


def ink_of(text):
    with new_figure(1, 1, text) as figure:
        return figure_bytes(figure, "png")


def test_plots_have_glyphs_for_cyrillic_and_both_kinds_of_chinese():
    """Letters that a font lacks are drawn as one box for their whole script."""
    assert len({ink_of(letter) for letter in "ЖЯ圆圓"}) == 4


@pytest.mark.parametrize(("file_format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_every_format_is_the_same_whatever_the_date_and_the_users_settings(file_format, start, monkeypatch):
    first = figure_bytes(draw_plot(plot_named("圆 " + HOSTILE)), file_format)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    with mpl.rc_context({"font.size": 30, "savefig.facecolor": "red", "text.usetex": True}):
        assert figure_bytes(draw_plot(plot_named("圆 " + HOSTILE)), file_format) == first
    assert first.startswith(start)


def test_users_text_stays_text():
    svg = ElementTree.fromstring(figure_bytes(draw_plot(plot_named(HOSTILE + "\x00")), "svg"))
    assert "".join(svg.itertext()).count(HOSTILE) == 5


def test_a_figure_looks_the_same_when_its_caller_pickles_and_saves_it():
    saved = io.BytesIO()
    draw_plot(plot_named(HOSTILE)).savefig(saved, format="png", dpi=150)
    ours = io.BytesIO(figure_bytes(draw_plot(plot_named(HOSTILE)), "png"))
    assert np.array_equal(Image.open(saved), Image.open(ours))
