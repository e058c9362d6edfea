import io
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from markone.plots.curves import draw_grid, draw_plot
from markone.plots.data import Curve, HeatMap, Plot, PlotGrid
from markone.plots.style import figure_bytes


def plot_of(names, roles=("simulated",), **more):
    curves = [Curve.of(name + role, [0, 1], [0.2, 0.8], role=role, series=name) for name in names for role in roles]
    return Plot("title", "x", "y", curves, **more)


def touches_an_edge(figure):
    pixels = np.asarray(Image.open(io.BytesIO(figure_bytes(figure, "png"))).convert("L"))
    return min(edge.min() for edge in (pixels[:2], pixels[-2:], pixels[:, :2], pixels[:, -2:])) < 250


@pytest.mark.parametrize(
    "names",
    [
        [f"P{kind}, Ne = {count}" for kind, count in zip("rrggg", (100, 200, 100, 200, 500), strict=True)],
        [f"WWWWWWWWWWWW {number}" for number in range(9)],
        [f"{'圆' * 18} {number}" for number in range(4)],
        ["a long name " * 20, "b"],
    ],
)
def test_no_legend_is_clipped(names):
    figure = draw_plot(plot_of(names, ("simulated", "equation", "printed")))
    assert not touches_an_edge(figure)
    figure.draw_without_rendering()
    for legend in figure.legends:
        assert 0 < legend.get_window_extent().x0 < legend.get_window_extent().x1 < figure.bbox.width


def test_a_grids_title_legend_and_plots_keep_apart():
    figure = draw_grid(PlotGrid("$x^$ a long title " * 20, [plot_of([f"noise = {n}" for n in range(10)])], "footnote"))
    assert not touches_an_edge(figure)
    figure.draw_without_rendering()
    parts = [*figure.texts, *figure.subfigs[0].legends, *figure.axes]
    assert len(parts) == 4
    assert not any(one.get_tightbbox().overlaps(other.get_tightbbox()) for one, other in combinations(parts, 2))


def test_the_names_of_close_levels_do_not_overlap():
    figure = draw_plot(plot_of("a", levels={"chance": 0.5, "published: 52%": 0.52, "far": 0.8}))
    figure.draw_without_rendering()
    names = figure.axes[0].texts
    assert sorted(word for name in names for word in name.get_text().split()) == ["52%", "chance", "far", "published"]
    assert not any(one.get_tightbbox().overlaps(other.get_tightbbox()) for one, other in combinations(names, 2))


def test_a_heat_map_puts_each_value_at_its_names():
    values = np.array([[0.1, 0.2], [0.3, np.nan], [0.5, 0.6]])
    axes = draw_grid(PlotGrid("", [HeatMap("", "x", "y", "abc", "AB", values, "right", (0, 1), "share")])).axes[0]
    across, up = ([tick.get_text() for tick in ticks] for ticks in (axes.get_xticklabels(), axes.get_yticklabels()))
    shown = {across[text.get_position()[0]] + up[text.get_position()[1]]: text.get_text() for text in axes.texts}
    assert shown == {"aA": "10%", "aB": "20%", "bA": "30%", "cA": "50%", "cB": "60%"}
    assert axes.images[0].get_array()[1, 2] == 0.6
