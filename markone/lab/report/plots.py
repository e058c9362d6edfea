"""Plots as SVG. Every label stays text: nothing in it is read as markup or mathematics."""

import hashlib
import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from markone.plots.data import Curve, Plot, Role
from markone.plots.text import plot_font_families, shortened

INK, GREY, RULE = "#22201c", "#6b665c", "#e4e0d6"
COLOURS = ("#1f5a8a", "#b5442a", "#3f7d4e", "#b98514", "#7a4a8f", "#2a8c94", "#6b4f35", "#c0608c", "#55606b", "#8a8f1f")

_DASHES = ("-", (0, (5, 2)), (0, (1.2, 1.6)), (0, (6, 1.6, 1.2, 1.6)))
"""So that curves which coincide can both be seen, and all can be told apart in black and white."""
_MARKERS = "osD^vP<>Xh"
_ROLE_NAMES: dict[Role, str] = {"printed": "as printed", "equation": "equation", "simulated": "simulated"}
_MOST_MARKED_POINTS = 15
_LEGEND_CHARACTERS = 112
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "markone",
    "text.parse_math": False,
    "font.size": 9.5,
    "font.family": plot_font_families(),
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.labelpad": 7,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.6,
}


@contextmanager
def style() -> Iterator[None]:
    """The reports' look, whatever the user's own matplotlib settings."""
    with matplotlib.style.context("default"), rc_context(_STYLE), warnings.catch_warnings():
        # The reader's browser sets the text, in any script; the fonts here only measure it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def svg(plot: Plot) -> str:
    """An `<svg>` element, which serves as a file or inside a page."""
    series = list(dict.fromkeys(curve.series or curve.name for curve in plot.curves))
    roles = [role for role in _ROLE_NAMES if any(curve.role == role for curve in plot.curves)]
    with style(), rc_context({"svg.hashsalt": hashlib.sha256(ascii(plot).encode()).hexdigest()}):
        figure = Figure(figsize=(7, 3.5), layout="constrained")
        axes = figure.subplots()
        for curve in plot.curves:
            _draw(axes, curve, series.index(curve.series or curve.name), len(roles) > 1)
        _frame(axes, plot)
        if series:
            _legends(figure, plot, series, roles)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    document = text.getvalue()
    return _NOT_XML.sub("\ufffd", document[document.index("<svg") :])


def _look(role: Role, number: int, compared: bool) -> dict[str, Any]:
    """Printed points are open, equations are lines, and simulations are dots where they are `compared` with those."""
    colour, marker = COLOURS[number % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
    if role == "printed":
        return {"color": colour, "ls": "none", "marker": "o", "ms": 7, "mfc": "none", "mew": 0.9, "zorder": 3}
    if role == "equation":
        return {"color": colour, "lw": 1.2, "zorder": 2}
    if compared:
        return {"color": colour, "ls": "none", "marker": "o", "ms": 3.4, "zorder": 4}
    return {"color": colour, "ls": _DASHES[number % len(_DASHES)], "marker": marker, "ms": 3.4, "zorder": 4}


def _draw(axes: Axes, curve: Curve, number: int, compared: bool) -> None:
    look = _look(curve.role, number, compared)
    if curve.role == "simulated" and compared:
        axes.vlines(curve.x, curve.low, curve.high, color=look["color"], lw=0.9, zorder=4)
        axes.plot(curve.x, curve.mean, color=look["color"], lw=0.8, ls=(0, (1, 2)), zorder=2)
    elif curve.role == "simulated":
        axes.fill_between(curve.x, curve.low, curve.high, color=look["color"], alpha=0.16, lw=0)
        if len(curve.x) > _MOST_MARKED_POINTS:
            look["marker"] = ""
    axes.plot(curve.x, curve.mean, **look)


def _legends(figure: Figure, plot: Plot, series: list[str], roles: list[Role]) -> None:
    """Above, a colour for each series; below, a mark for each role if there are several. The figure grows to fit."""
    looks: list[dict[str, Any]] = [
        _look(roles[0], number, False) if len(roles) == 1 else {"color": COLOURS[number % len(COLOURS)], "lw": 4}
        for number in range(len(series))
    ]
    if roles == ["simulated"] and min(len(curve.x) for curve in plot.curves) > _MOST_MARKED_POINTS:
        looks = [look | {"marker": ""} for look in looks]
    # matplotlib drops a label that starts with an underscore.
    labels = [_short(f"\u200b{name}" if name.startswith("_") else name) for name in series]
    rows = math.ceil(len(labels) / max(1, _LEGEND_CHARACTERS // (max(map(len, labels)) + 8)))
    handles = [Line2D([], [], **look) for look in looks]
    figure.legend(handles, labels, loc="outside upper center", ncols=math.ceil(len(labels) / rows), handlelength=2.6)
    if len(roles) > 1:
        looks = [_look(role, 0, True) | {"color": INK} for role in roles]
        marks = [Line2D([], [], **look) for look in looks]
        figure.legend(marks, [_ROLE_NAMES[role] for role in roles], loc="outside lower center", ncols=len(roles))
    figure.set_figheight(figure.get_figheight() + 0.2 * (rows + (len(roles) > 1)))


def _frame(axes: Axes, plot: Plot) -> None:
    axes.set(xlabel=_short(plot.x_label), ylabel=textwrap.fill(_short(plot.y_label), 45))
    axes.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
    axes.grid(axis="y")
    axes.margins(x=0.02)
    if plot.y_range:
        low, high = plot.y_range
        margin = 0 if plot.log_y else 0.025 * (high - low)
        axes.set_ylim(low - margin, high + margin)
    for name, level in plot.levels.items():
        axes.axhline(level, color=GREY, lw=0.8, ls=(0, (4, 3)), zorder=1)
        beside = axes.get_yaxis_transform()
        axes.text(1.01, level, name.replace(": ", "\n"), transform=beside, va="center", color=GREY, size=8.5)
    whole = all(float(x).is_integer() for curve in plot.curves for x in curve.x)
    if whole and not plot.log_x:
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    _ticks(axes.xaxis, plot.log_x, 1, "")
    _ticks(axes.yaxis, plot.log_y, *((100, "%") if plot.y_unit == "share" else (1, "")))


def _ticks(axis: Axis, log: bool, scale: int, suffix: str) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value * scale, 12) + 0.0:,.10g}{suffix}"))
    axis.set_minor_formatter(NullFormatter())
    if log and np.ptp(np.log10(axis.get_view_interval())) < 2.5:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))


def _short(label: str) -> str:
    return shortened(label, 80)
