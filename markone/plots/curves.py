"""Curves and heat maps: the plots of reports and sweeps."""

import hashlib
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from markone import wording
from markone.plots.colours import GREY, INK, SERIES
from markone.plots.data import Curve, HeatMap, Plot, PlotGrid, Role
from markone.plots.style import DASHED, add_legend, figure_bytes, label_text, new_figure, number_ticks, wrapped

_DASHES = ("-", (0, (5, 2)), (0, (1.2, 1.6)), (0, (6, 1.6, 1.2, 1.6)))
"""So that curves which coincide can both be seen, and all can be told apart in black and white."""
_MARKERS = "osD^vP<>Xh"
_ROLE_NAMES: dict[Role, str] = {"printed": "as printed", "equation": "equation", "simulated": "simulated"}
_MOST_MARKED_POINTS = 15
_MOST_TICKS = 12
_MOST_LABELLED_CELLS = 120
_TICK_ROOM = 56
"""Characters of unslanted text that fit along an x axis."""
_LEVEL_ROOM = 0.09
"""The share of the y axis that a level's name takes."""
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def draw_plot(plot: Plot) -> Figure:
    """Draw one plot with its legend."""
    with new_figure(7, 3.5) as figure:
        series = _series([plot])
        _draw_curves(figure.subplots(), plot, series)
        _add_legends(figure, plot.curves, series)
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
        _add_legends(body, [curve for plot in of_curves for curve in plot.curves], series)
    return figure


def svg_element(plot: Plot) -> str:
    """The plot as an `<svg>` element, which serves as a file or inside a page."""
    salt = hashlib.sha256(ascii(plot).encode()).hexdigest()
    document = figure_bytes(draw_plot(plot), "svg", id_salt=salt).decode()
    return _NOT_XML.sub("\ufffd", document[document.index("<svg") :])


def _series(plots: Sequence[Plot]) -> list[str]:
    return list(dict.fromkeys(curve.series or curve.name for plot in plots for curve in plot.curves))


def _roles(curves: Sequence[Curve]) -> list[Role]:
    return [role for role in _ROLE_NAMES if any(curve.role == role for curve in curves)]


def _look(role: Role, number: int, compared: bool) -> dict[str, Any]:
    """Printed points are open, equations are lines, and simulations are dots where they are `compared` with those."""
    colour, marker = SERIES[number % len(SERIES)], _MARKERS[number % len(_MARKERS)]
    if role == "printed":
        return {"color": colour, "ls": "none", "marker": "o", "ms": 7, "mfc": "none", "mew": 0.9, "zorder": 3}
    if role == "equation":
        return {"color": colour, "lw": 1.2, "zorder": 2}
    if compared:
        return {"color": colour, "ls": "none", "marker": "o", "ms": 3.4, "zorder": 4}
    return {"color": colour, "ls": _DASHES[number % len(_DASHES)], "marker": marker, "ms": 3.4, "zorder": 4}


def _draw_curves(axes: Axes, plot: Plot, series: list[str]) -> None:
    compared = len(_roles(plot.curves)) > 1
    for place, curve in enumerate(plot.curves):
        look, x = _look(curve.role, series.index(curve.series or curve.name), compared), np.array(curve.x)
        if plot.x_names:
            # No line joins categories, and the curves stand side by side at each.
            x = x + 0.07 * (place - (len(plot.curves) - 1) / 2)
            axes.vlines(x, curve.low, curve.high, color=look["color"], lw=0.9, zorder=4)
            look |= {"ls": "none", "ms": 5}
        elif curve.role == "simulated" and compared:
            axes.vlines(x, curve.low, curve.high, color=look["color"], lw=0.9, zorder=4)
            axes.plot(x, curve.mean, color=look["color"], lw=0.8, ls=(0, (1, 2)), zorder=2)
        elif curve.role == "simulated":
            axes.fill_between(x, curve.low, curve.high, color=look["color"], alpha=0.16, lw=0)
            if len(x) > _MOST_MARKED_POINTS:
                look["marker"] = ""
        axes.plot(x, curve.mean, **look)
    _label_axes(axes, plot)


def _label_axes(axes: Axes, plot: Plot) -> None:
    axes.set(xlabel=label_text(plot.x_label), ylabel=wrapped(label_text(plot.y_label, 125), 42))
    axes.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
    axes.grid(axis="y")
    axes.margins(x=0.02)
    if plot.y_range:
        low, high = plot.y_range
        margin = 0 if plot.log_y else 0.025 * (high - low)
        axes.set_ylim(low - margin, high + margin)
    _draw_levels(axes, plot.levels)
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
        axes.text(1.01, middle, text, transform=axes.get_yaxis_transform(), va="center", color=GREY, size=8.5)


def _add_legends(figure: Figure | SubFigure, curves: Sequence[Curve], series: list[str]) -> None:
    """Above, a colour for each series. Below, a mark for each role if there are several."""
    if not curves:
        return
    roles = _roles(curves)
    looks: list[dict[str, Any]]
    if len(roles) == 1:
        looks = [_look(roles[0], number, False) for number in range(len(series))]
    else:
        looks = [{"color": SERIES[number % len(SERIES)], "lw": 4} for number in range(len(series))]
        marks: list[dict[str, Any]] = [_look(role, 0, True) | {"color": INK} for role in roles]
        add_legend(figure, [Line2D([], [], **mark) for mark in marks], [_ROLE_NAMES[role] for role in roles], "lower")
    if roles == ["simulated"]:
        marked = {curve.series or curve.name for curve in curves if len(curve.x) <= _MOST_MARKED_POINTS}
        looks = [look if name in marked else look | {"marker": ""} for name, look in zip(series, looks, strict=True)]
    add_legend(figure, [Line2D([], [], **look) for look in looks], [label_text(name) for name in series], "upper")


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
