"""Plots show the spread of machines, and can be read narrow and in greyscale."""

from dataclasses import replace

import numpy as np
import pytest

from markone.cards.display import cell_image, labelled_images
from markone.plots.curves import draw_plot
from markone.plots.data import Curve, Gallery, Histogram, Plot
from markone.plots.galleries import draw_gallery
from markone.plots.histograms import draw_histograms
from tests.plots.test_curves import plot_of, touches_an_edge


def test_the_pale_band_holds_the_middle_nine_tenths_of_machines():
    machines = np.arange(101.0)[:, None] * [1, 2]
    curve = replace(Curve.of("a", [0, 1], [50, 100]), by_machine=machines)
    band = draw_plot(Plot("", "x", "y", [curve])).axes[0].collections[0]
    assert set(map(tuple, band.get_paths()[0].vertices)) == {(0, 5), (0, 95), (1, 10), (1, 190)}


@pytest.mark.parametrize("roles", [("simulated",), ("equation",), ("printed",), ("simulated", "equation", "printed")])
def test_no_two_curves_differ_by_colour_alone(roles):
    lines = draw_plot(plot_of("abcdef", roles)).axes[0].lines
    looks = [
        (line.get_marker(), line.get_markerfacecolor() == "none", str(line._unscaled_dash_pattern))
        for line in lines
        if line.get_alpha() is None
    ]
    assert len(set(looks)) == len(looks) == 6 * len(roles)


@pytest.mark.parametrize(
    "values", [[1.0, 1.0], [0.0, 0.0], [0.5, np.nan, 0.75, 0.75], np.arange(53) / 52, np.geomspace(1e-6, 3, 40)]
)
def test_a_histogram_counts_every_machine_once_and_shows_the_mark(values):
    values = np.array(values)
    axes = draw_histograms([Histogram("t", "x", values, "share", 0.85, agreeing=values >= 0.75)]).axes[0]
    every, agreeing = (patch.get_data().values.sum() for patch in axes.patches)
    assert (every, agreeing) == (np.isfinite(values).sum(), (values >= 0.75).sum())
    assert axes.get_xlim()[0] < axes.lines[0].get_xdata()[0] == 0.85 < axes.get_xlim()[1]
    assert axes.texts[0].get_text() == "reported: 85%"


@pytest.mark.parametrize("size", [0.3, 1])
def test_the_sign_of_a_value_survives_greyscale(size):
    negative, positive = (np.asarray(cell_image(np.full((4, 4), sign * size), 1).convert("L")) for sign in (-1, 1))
    assert np.ptp(positive) == 0
    assert np.ptp(negative) > 50


def test_a_colour_scale_gives_the_volts_of_every_picture():
    cells = np.array([[-2.0, 1.0], [0.0, 1.0]])
    assert labelled_images([("a", cells), ("b", cells / 2)], True)[1] == ["\u22122 V", "0", "+2 V"]
    images, ends = labelled_images([("a", cells), ("b", cells / 20)], True)
    assert ([label for label, _ in images], ends[-1]) == (["a\npeak 2 V", "b\npeak 0.1 V"], "+peak")


def test_nothing_is_clipped_in_the_narrowest_plots():
    long, inches = "A long name for one thing " * 3, 60 / 25.4
    plot = replace(plot_of([long, "b"], levels={"published: 85%": 0.85}), x_label=long, y_label=long)
    assert not touches_an_edge(draw_plot(plot, inches))
    assert not touches_an_edge(draw_histograms([Histogram(long, long, np.arange(9.0), reported=4)], inches))
    assert not touches_an_edge(draw_gallery(Gallery("", [(long, np.eye(4))] * 7, signed=True), inches))
