import warnings

import matplotlib as mpl
from matplotlib.figure import Figure

from markone.plots.text import plot_font_families


def test_plots_have_glyphs_for_cyrillic_and_both_kinds_of_chinese(tmp_path):
    with mpl.rc_context({"font.family": plot_font_families()}), warnings.catch_warnings(action="error"):
        figure = Figure()
        title = figure.suptitle("Ж 圆 圓")
        figure.savefig(tmp_path / "plot.png")
    assert title.get_window_extent().width > 40
