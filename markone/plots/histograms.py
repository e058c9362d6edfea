"""How the machines of a run differ: histograms, with the reported figure marked."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from markone.core.arrays import Floats
from markone.plots.colours import BLUE, FADED, GREY, INK
from markone.plots.data import Histogram
from markone.plots.style import PAGE_INCHES, label_text, new_figure, number_ticks, text_scale, wrapped
from markone.wording import number

_MOST_BARS = 26


def draw_histograms(histograms: Sequence[Histogram], width_inches: float = PAGE_INCHES) -> Figure:
    """Draw the histograms two in a row, or one above another if the figure is narrow."""
    scale = text_scale(width_inches)
    columns = 2 if len(histograms) > 1 and width_inches / scale > 5.8 else 1
    rows, letters = math.ceil(len(histograms) / columns), int(11.5 * width_inches / scale / columns)
    with new_figure(width_inches, 2.45 * rows * scale, scale=scale) as figure:
        for place, histogram in enumerate(histograms, 1):
            _draw(figure.add_subplot(rows, columns, place), histogram, letters)
    return figure


def _draw(axes: Axes, histogram: Histogram, letters: int) -> None:
    known, marks = ~np.isnan(histogram.values), [] if histogram.reported is None else [histogram.reported]
    values = histogram.values[known]
    edges = _edges(values, marks, histogram.unit == "share")
    counts = np.histogram(values, edges)[0]
    agreeing = counts if histogram.agreeing is None else np.histogram(values[histogram.agreeing[known]], edges)[0]
    # One outline with gaps between the bars is much faster to draw than a rectangle for each.
    gap = 0.06 * (edges[1] - edges[0])
    sides = np.column_stack([edges[:-1] + gap, edges[1:] - gap]).ravel()
    for heights, colour in ((counts, FADED), (agreeing, BLUE)):
        axes.stairs(np.column_stack([heights, 0 * heights]).ravel()[:-1], sides, fill=True, color=colour, lw=0)
    low, high = min([edges[0], *marks]), max([edges[-1], *marks])
    axes.set(xlim=(low - 0.03 * (high - low), high + 0.03 * (high - low)), ylim=(0, 1.25 * max(counts.max(), 1)))
    for mark in marks:
        axes.axvline(mark, color=INK, lw=1.1, ls=(0, (4, 2)))
        text, right = f"{histogram.reported_as}: {number(mark, histogram.unit)}", mark > (low + high) / 2
        place, beside = ("data", "axes fraction"), (-4 if right else 4, -2)
        side = "right" if right else "left"
        axes.annotate(text, (mark, 1), beside, place, "offset points", ha=side, va="top", size="small")
    axes.set_title(wrapped(label_text(histogram.title, 2 * letters), letters), size="medium", y=1)
    axes.set_xlabel(wrapped(label_text(histogram.x_label, 3 * letters), letters + 4), size="small", color=GREY)
    axes.set_ylabel("Machines", size="small", color=GREY)
    number_ticks(axes.xaxis, histogram.unit)
    whole = histogram.unit == "number" and bool((values % 1 == 0).all())
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1).tick_values(low, high)
    lowest, highest = (0, 1) if histogram.unit == "share" and low > -0.1 and high < 1.1 else (-np.inf, np.inf)
    if min([values.min(), *marks]) >= 0:
        lowest = 0
    axes.set_xticks([tick for tick in ticks if max(low, lowest) - 1e-9 <= tick <= min(high, highest) + 1e-9])
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))


def _edges(values: Floats, marks: Sequence[float], is_share: bool) -> Floats:
    """Bins of equal width. Where values come in steps, as counts of cards do, each bin holds equally many steps."""
    distinct = np.unique(values.round(9))
    span = max(float(np.ptp([*distinct, *marks])), 0.05 if is_share else 0) or max(abs(distinct[0]), 1.0)
    step = float(np.diff(distinct).min()) if len(distinct) > 1 else span / _MOST_BARS
    step = min(step, span / 4)
    width = step * math.ceil(span / _MOST_BARS / step - 1e-9)
    top = distinct[-1] + step / 2
    count = max(math.ceil((top - distinct[0]) / width + 1e-9), 1)
    return np.asarray(top - width * np.arange(max(count, math.ceil(span / width) if len(distinct) == 1 else 0), -1, -1))
