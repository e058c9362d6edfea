"""A replica's parts beside the model: every part's mean error, and the course of the worst."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from markone.core.arrays import Floats
from markone.plots.colours import ALLOWED, BLUE, GREY, RED
from markone.plots.data import Unit
from markone.plots.style import add_legend, label_text, new_figure, number_ticks, wrapped

_MARKS = {"pass": ("o", BLUE), "fail": ("X", RED), "untested": ("|", GREY)}
_MOST_NUMBERED = 8


@dataclass(frozen=True)
class PartErrors:
    """All the parts of one kind, by number."""

    title: str
    y_label: str
    y_unit: Unit
    errors: Floats
    verdicts: Sequence[str]
    least_range: float
    """The plot reaches at least so far either way, so that a trifle does not look large."""


@dataclass(frozen=True)
class PartCourse:
    """One part's readings, less the model's."""

    title: str
    y_label: str
    cards: Floats
    errors: Floats
    tolerances: Floats


def draw_comparison(title: str, kinds: Sequence[PartErrors], courses: Sequence[PartCourse]) -> Figure:
    """Two plots to a row: first each kind of part, then each course."""
    rows = (len(kinds) + len(courses) + 1) // 2
    with new_figure(11, 2.7 * rows, label_text(title)) as figure:
        for place, kind in enumerate(kinds, 1):
            axes = figure.add_subplot(rows, 2, place, title=kind.title, xlabel="Number", ylabel=kind.y_label)
            axes.axhline(0, color=GREY, linewidth=0.7)
            errors = np.nan_to_num(kind.errors)
            for verdict, (marker, colour) in _MARKS.items():
                units = np.flatnonzero(np.array(kind.verdicts) == verdict)
                axes.plot(
                    units,
                    errors[units],
                    marker,
                    color=colour,
                    markersize=7 if verdict != "pass" else 4 if len(errors) < 100 else 2,
                )
                for unit in units.tolist() if verdict == "fail" and len(units) <= _MOST_NUMBERED else ():
                    axes.annotate(
                        str(unit), (unit, errors[unit]), (7, 0), textcoords="offset points", color=RED, va="center"
                    )
            axes.set_xlim(-0.9, len(errors) - 0.1)
            axes.update_datalim([(0, -kind.least_range), (0, kind.least_range)])
            axes.set_ylim(-0.05, 1.05) if kind.y_unit == "share" else axes.margins(y=0.15)
            number_ticks(axes.xaxis, whole=True)
            number_ticks(axes.yaxis, kind.y_unit)
        for place, course in enumerate(courses, len(kinds) + 1):
            axes = figure.add_subplot(
                rows, 2, place, title=wrapped(course.title, 60), xlabel="Card", ylabel=course.y_label
            )
            axes.fill_between(
                course.cards, -course.tolerances, course.tolerances, step="mid", color=ALLOWED, linewidth=0
            )
            out = np.abs(course.errors) > course.tolerances
            for verdict, chosen in (("pass", ~out), ("fail", out)):
                marker, colour = _MARKS[verdict]
                axes.plot(
                    course.cards[chosen],
                    course.errors[chosen],
                    marker,
                    color=colour,
                    markersize=2.5 if verdict == "pass" else 6,
                )
            number_ticks(axes.xaxis, whole=True)
            number_ticks(axes.yaxis)
        handles = [Line2D([], [], marker=marker, color=colour, linestyle="") for marker, colour in _MARKS.values()]
        add_legend(figure, [*handles, Line2D([], [], color=ALLOWED, linewidth=8)], [*_MARKS, "tolerance"], "lower")
    return figure
