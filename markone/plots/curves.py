"""Curves and heat maps: the plots of reports and sweeps."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from markone import wording
from markone.plots.colours import GREY, INK, SERIES
from markone.plots.data import Curve, HeatMap, Plot, PlotGrid, Role
from markone.plots.style import (
    DASHED,
    PAGE_INCHES,
    add_legend,
    label_text,
    new_figure,
    number_ticks,
    text_scale,
    wrapped,
)

_DASHES = ("-", (0, (5, 2)), (0, (1.2, 1.6)), (0, (6, 1.6, 1.2, 1.6)), (0, (2.6, 1.2)), (0, (6, 1.4, 1, 1.4, 1, 1.4)))
"""So that curves which coincide can both be seen, and all can be told apart in black and white."""
_MARKERS = "osD^vP<>Xh"
_ROLE_NAMES: dict[Role, str] = {"printed": "as printed", "equation": "equation", "simulated": "simulated"}
_MOST_MARKED_POINTS = 15
_SPREAD_ALPHA, _INTERVAL_ALPHA = 0.09, 0.26
_MOST_TICKS = 12
_MOST_LABELLED_CELLS = 120
_TICK_ROOM = 56
"""Characters of unslanted text that fit along an x axis."""
_LEVEL_ROOM = 0.09
"""The share of the y axis that a level's name takes."""


def draw_plot(plot: Plot, width_inches: float = PAGE_INCHES) -> Figure:
    """Draw one plot with its legend."""
    scale = text_scale(width_inches)
    with new_figure(width_inches, 3.5 * scale, scale=scale) as figure:
        series = _series([plot])
        _draw_curves(figure.subplots(), plot, series)
        _add_legends(figure, [plot], series)
    return figure


def draw_grid(grid: PlotGrid) -> Figure:
    """Draw plots and heat maps side by side, up to three in a row."""
    columns = 2 if len(grid.plots) == 4 else min(len(grid.plots), 3)
    rows = math.ceil(len(grid.plots) / columns)
    of_curves = [plot for plot in grid.plots if isinstance(plot, Plot)]
    series = _series(of_curves)
    width = max(5.6 * columns, 7)
    with new_figure(width, 4 * rows + 0.5, label_text(grid.title, 140), grid.footnote) as figure:
        # Only in a subfigure does a legend keep clear of the title.
        body = figure.add_subfigure(figure.add_gridspec()[0])
        for number, plot in enumerate(grid.plots, 1):
            axes = body.add_subplot(rows, columns, number)
            axes.set_title(wrapped(label_text(plot.title, 120), 55))
            if isinstance(plot, Plot):
                _draw_curves(axes, plot, series)
            else:
                _draw_heat_map(axes, plot)
        _add_legends(body, of_curves, series)
    return figure


def _series(plots: Sequence[Plot]) -> list[str]:
    return list(dict.fromkeys(curve.series or curve.name for plot in plots for curve in plot.curves))


def _roles(curves: Sequence[Curve]) -> list[Role]:
    return [role for role in _ROLE_NAMES if any(curve.role == role for curve in curves)]


def _beside_equations(curves: Sequence[Curve]) -> bool:
    """Whether lines are kept for equations, so that simulations are dots."""
    roles = _roles(curves)
    return "equation" in roles and len(roles) > 1


def _look(role: Role, number: int, as_dots: bool) -> dict[str, Any]:
    """A series has its own colour, dashes and marker, so that it can be followed in greyscale.

    Printed points are open, equations are lines, and simulations are filled.
    """
    line = {"color": SERIES[number % len(SERIES)], "ls": _DASHES[number % len(_DASHES)]}
    marker = _MARKERS[number % len(_MARKERS)]
    if role == "printed":
        return line | {"ls": "none", "marker": marker, "ms": 6.5, "mfc": "none", "mew": 0.9, "zorder": 3}
    if role == "equation":
        return line | {"lw": 1.2, "zorder": 2}
    return line | {"marker": marker, "ms": 3.6, "zorder": 4} | ({"ls": "none"} if as_dots else {})


def _draw_curves(axes: Axes, plot: Plot, series: list[str]) -> None:
    as_dots = _beside_equations(plot.curves)
    for place, curve in enumerate(plot.curves):
        look, x = _look(curve.role, series.index(curve.series or curve.name), as_dots), np.array(curve.x)
        colour, spread = look["color"], curve.spread
        if plot.x_names:
            # No line joins categories, and the curves stand side by side at each.
            x = x + min(0.12, 0.7 / len(plot.curves)) * (place - (len(plot.curves) - 1) / 2)
            look |= {"ls": "none", "ms": 5}
        if plot.x_names or (curve.role == "simulated" and (as_dots or len(x) == 1)):
            if spread is not None:
                axes.vlines(x, *spread, color=colour, lw=5, alpha=2 * _SPREAD_ALPHA, zorder=1)
            axes.vlines(x, curve.low, curve.high, color=colour, lw=0.9, zorder=4)
            if not plot.x_names:
                axes.plot(x, curve.mean, color=colour, lw=0.6, alpha=0.5, zorder=2)
        elif curve.role == "simulated":
            if spread is not None:
                axes.fill_between(x, *spread, color=colour, alpha=_SPREAD_ALPHA, lw=0)
                axes.plot(x, spread.T, color=colour, ls=look["ls"], lw=0.5, alpha=0.6)
            axes.fill_between(x, curve.low, curve.high, color=colour, alpha=_INTERVAL_ALPHA, lw=0)
            if len(x) > _MOST_MARKED_POINTS:  # Staggered, so that curves which coincide show all their markers.
                every = math.ceil(len(x) / 8)
                look["markevery"] = (place * every // len(plot.curves), every)
        elif curve.role == "printed" and not as_dots and curve.is_estimate:  # The reading error.
            axes.vlines(x, curve.low, curve.high, color=colour, lw=0.9, zorder=3)
        axes.plot(x, curve.mean, **look)
    _label_axes(axes, plot)


def _letters(figure: Figure | SubFigure) -> int:
    """How many letters fit in a line of a legend."""
    width = figure.figure.get_figwidth()
    return 90 if width >= PAGE_INCHES else int(12 * width / text_scale(width)) - 6


def _label_axes(axes: Axes, plot: Plot) -> None:
    axes.set(
        xlabel=wrapped(label_text(plot.x_label), _letters(axes.figure) - 8),
        ylabel=wrapped(label_text(plot.y_label, 125), 42),
    )
    axes.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
    axes.grid(axis="y")
    axes.margins(x=0.02)
    if plot.y_range:
        low, high = plot.y_range
        margin = 0 if plot.log_y else 0.025 * (high - low)
        axes.set_ylim(low - margin, high + margin)
    _draw_levels(axes, plot.levels)
    _draw_marks(axes, plot.x_marks)
    number_ticks(axes.yaxis, plot.y_unit)
    if plot.x_names:
        _name_ticks(axes.xaxis, plot.x_names)
        axes.set_xlim(-0.5, len(plot.x_names) - 0.5)
    else:
        number_ticks(axes.xaxis, whole=all(float(x).is_integer() for curve in plot.curves for x in curve.x))


def _draw_levels(axes: Axes, levels: Mapping[str, float]) -> None:
    """A dashed line for each level, named in the right margin. Names that would overlap are stacked."""
    for level in levels.values():
        axes.axhline(level, color=GREY, lw=0.8, ls=DASHED, zorder=1)
    room = _LEVEL_ROOM * np.ptp(axes.get_ylim()) if axes.get_yscale() == "linear" else 0
    groups: list[list[str]] = []
    for name in sorted(levels, key=lambda name: -levels[name]):
        if groups and levels[groups[-1][-1]] - levels[name] <= room:
            groups[-1].append(name)
        else:
            groups.append([name])
    for names in groups:
        text = "\n".join(label_text(name).replace(": ", "\n") for name in names)
        middle = (levels[names[0]] + levels[names[-1]]) / 2
        axes.text(1.01, middle, text, transform=axes.get_yaxis_transform(), va="center", color=GREY, size="small")


def _draw_marks(axes: Axes, marks: Mapping[str, float]) -> None:
    """A line for each mark, named above the axes. A name that would run into the one before it stands higher."""
    room = _TICK_ROOM * 1.3 * min(1, axes.figure.figure.get_figwidth() / PAGE_INCHES) / np.ptp(axes.get_xlim())
    ends: list[float] = []
    for name, x in marks.items():
        axes.axvline(x, color=GREY, lw=0.7, zorder=1)
        text = label_text(name, 24)
        row = next((row for row, end in enumerate(ends) if end <= x), len(ends))
        ends[row : row + 1] = [x + (len(text) + 1) / room]
        place: dict[str, Any] = {"xycoords": axes.get_xaxis_transform(), "textcoords": "offset points"}
        axes.annotate(text, (x, 1), (0, 2 + 10 * row), va="bottom", color=GREY, size="small", **place)


def _add_legends(figure: Figure | SubFigure, plots: Sequence[Plot], series: list[str]) -> None:
    """Above, the look of each series. Below, what the marks and bands stand for."""
    if not (curves := [curve for plot in plots for curve in plot.curves]):
        return
    key: dict[str, Artist] = {}
    looks: list[tuple[str, dict[str, Any]]]
    if as_dots := _beside_equations(curves):
        looks = [(name, _look("simulated", number, False) | {"lw": 1.2, "ms": 5}) for number, name in enumerate(series)]
        marks: dict[Role, dict[str, Any]] = {role: _look(role, 0, True) | {"color": INK} for role in _roles(curves)}
        key = {_ROLE_NAMES[role]: Line2D([], [], **mark) for role, mark in marks.items()}
    else:
        drawn = list(dict.fromkeys((curve.series or curve.name, curve.role) for curve in curves))
        times = Counter(name for name, _ in drawn)
        looks = [
            (name if times[name] == 1 else f"{name}, {_ROLE_NAMES[role]}", _look(role, series.index(name), False))
            for name, role in drawn
        ]
    if any(curve.spread is not None for curve in curves):
        bars = as_dots or any(plot.x_names for plot in plots)
        band = Patch(color=INK, alpha=_INTERVAL_ALPHA + _SPREAD_ALPHA, lw=0)
        key["95% interval of the mean"] = Line2D([], [], color=INK, ls="none", marker="|", ms=10) if bars else band
        key["middle 90% of machines"] = Patch(color=INK, alpha=_SPREAD_ALPHA, lw=0)
    if key:
        add_legend(figure, list(key.values()), list(key), "lower")
    names = [wrapped(label_text(name), _letters(figure)) for name, _ in looks]
    add_legend(figure, [Line2D([], [], **look) for _, look in looks], names, "upper")


def _draw_heat_map(axes: Axes, heat_map: HeatMap) -> None:
    values, (low, high) = heat_map.values, heat_map.value_range
    image = axes.imshow(values.T, "Blues", origin="lower", aspect="auto", vmin=low, vmax=high)
    bar = axes.figure.colorbar(image, ax=axes, label=wrapped(label_text(heat_map.value_label, 125), 42))
    number_ticks(bar.ax.yaxis, heat_map.unit)
    axes.set(xlabel=label_text(heat_map.x_label, 55), ylabel=label_text(heat_map.y_label, 45))
    _name_ticks(axes.xaxis, heat_map.x_names)
    _name_ticks(axes.yaxis, heat_map.y_names)
    if values.size > _MOST_LABELLED_CELLS or len(values) > _MOST_TICKS:
        return
    for (x, y), value in np.ndenumerate(values):
        if not math.isnan(value):
            ink = "white" if value - low > 0.55 * (high - low) else INK
            text = wording.number(float(value), heat_map.unit)
            axes.text(x, y, text, ha="center", va="center", size=8 if len(values) < 8 else 5.5, color=ink)


def _name_ticks(axis: Axis, names: Sequence[str]) -> None:
    """Name some or all of the places 0, 1, 2 and so on; on a slant if the names would touch."""
    places = range(0, len(names), math.ceil(len(names) / _MOST_TICKS))
    labels = [label_text(names[place], 20) for place in places]
    if axis is axis.axes.xaxis and (max(map(len, labels)) + 2) * len(labels) > _TICK_ROOM:
        axis.set_ticks(places, labels, rotation=35, ha="right", rotation_mode="anchor")
    else:
        axis.set_ticks(places, labels)
