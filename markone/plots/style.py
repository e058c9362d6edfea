"""The style that all plots share: how a figure is made, labelled and turned into a file."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure, SubFigure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from markone.cards.display import data_address
from markone.errors import InputError
from markone.files.shipped import ASSETS
from markone.plots.colours import GREY, INK, RULE, SERIES
from markone.plots.data import Unit
from markone.wording import letter_widths

DASHED = (0, (4, 3))
"""The line style of a reference level."""

Drawing = Callable[[float], Figure]
"""Draws a figure of the width given, in inches."""

PAGE_INCHES = 7.0
"""The width of a report's plots."""

_LEAST_MM, _MOST_MM = 60, 400
_SMALLEST_SCALE = 0.78
"""Keeps the smallest text of a narrow plot above 6 points."""
_SCALED = ("font.size", "legend.fontsize", "axes.titlesize", "axes.labelpad", "lines.linewidth")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LEGEND_WIDTH = 0.96
"""A legend takes at most this share of the figure's width."""
_NO_METADATA = {
    "png": ("Software",),
    "svg": ("Date", "Creator", "Format", "Type"),
    "pdf": ("CreationDate", "Creator", "Producer"),
}
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 3,  # The other type cannot embed the Chinese fonts, which have CFF outlines.
    "font.size": 9.5,
    # DejaVu comes with matplotlib, and is the widest of these: text that fits in it fits in a browser's substitute.
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial", "Liberation Sans"],
    "text.color": INK,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.titlesize": 12.5,
    "figure.labelsize": 8.5,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.labelpad": 7,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=SERIES),
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.6,
}


class _StyledFigure(Figure):
    """Keeps the style when a caller shows or saves it: matplotlib makes ticks and finds fonts only as it draws."""

    scale = 1.0

    def draw(self, renderer: RendererBase) -> None:
        with _style(self.scale):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return figure_bytes(self, "png", dpi=110)


class PlotList(list[Figure]):
    """A list of figures that a notebook shows."""

    def html(self) -> str:
        """The figures as images, on white whatever the notebook's theme."""
        addresses = (data_address(svg_element(figure, "markone").encode(), "image/svg+xml") for figure in self)
        return "".join(f'<div><img alt="A plot" style="max-width: 100%" src="{each}"></div>' for each in addresses)

    _repr_html_ = html


def inches_of(width_mm: float) -> float:
    """The width that a user chose for plots, in inches. Raises `InputError` if they cannot be drawn so."""
    if not _LEAST_MM <= width_mm <= _MOST_MM:
        raise InputError(f"the width of a plot must be from {_LEAST_MM} to {_MOST_MM} mm, not {width_mm:g}")
    return width_mm / 25.4


def text_scale(width_inches: float) -> float:
    """The size of text in a plot of this width, as a share of its size in a report."""
    return max(width_inches / PAGE_INCHES, _SMALLEST_SCALE)


@contextmanager
def new_figure(
    width_inches: float, height_inches: float, title: str = "", footnote: str = "", *, scale: float = 1
) -> Iterator[Figure]:
    """Give an empty figure to draw on inside the block, where the style holds and no text is read as mathematics."""
    with _style(scale):
        figure = _StyledFigure(figsize=(width_inches, height_inches), layout="constrained")
        figure.scale = scale
        if title:
            figure.suptitle(wrapped(title, int(9.5 * width_inches)))
        if footnote:
            figure.supxlabel(footnote, color=GREY)
        yield figure


def figure_bytes(figure: Figure, file_format: str, *, dpi: float = 150, id_salt: str = "markone") -> bytes:
    """Return the figure as the content of a file. It holds no date, so the same figure gives the same bytes.

    Args:
        figure: From `new_figure`.
        file_format: "png", "svg" or "pdf".
        dpi: A PNG's pixels to the inch.
        id_salt: Decides the ids inside an SVG. Two SVGs in one page need different ones.
    """
    content = io.BytesIO()
    with _style(getattr(figure, "scale", 1)), matplotlib.rc_context({"svg.hashsalt": id_salt}):
        figure.savefig(content, format=file_format, dpi=dpi, metadata=dict.fromkeys(_NO_METADATA[file_format]))
    return content.getvalue()


def svg_element(figure: Figure, id_salt: str) -> str:
    """The figure as an `<svg>` element, which serves as a file or inside a page. See `figure_bytes`."""
    document = figure_bytes(figure, "svg", id_salt=id_salt).decode()
    return _NOT_XML.sub("\ufffd", document[document.index("<svg") :])


def add_legend(
    figure: Figure | SubFigure, handles: Sequence[Artist], labels: Sequence[str], edge: Literal["upper", "lower"]
) -> None:
    """Put a legend outside the axes, in as few rows as fit the figure's width, and make the figure that much higher."""
    # matplotlib drops a label that starts with an underscore.
    labels = [f"\u200b{label}" if label.startswith("_") else label for label in labels]
    place: Any = f"outside {edge} center"
    for columns in sorted({math.ceil(len(labels) / rows) for rows in range(1, len(labels) + 1)}, reverse=True):
        legend = figure.legend(handles, labels, loc=place, ncols=columns, handlelength=2.6)
        box = legend.get_window_extent()
        if columns == 1 or box.width <= _LEGEND_WIDTH * figure.figure.bbox.width:
            figure.figure.set_figheight(figure.figure.get_figheight() + box.height / figure.dpi)
            return
        legend.remove()


def number_ticks(axis: Axis, unit: Unit = "number", *, whole: bool = False) -> None:
    """Label an axis with plain numbers, or shares in per cent. Call it once the axis has its scale and its data."""
    factor, suffix = (100, "%") if unit == "share" else (1, "")
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value * factor, 12) + 0.0:,.10g}{suffix}"))
    axis.set_minor_formatter(NullFormatter())
    if axis.get_scale() == "log":
        decades = np.ptp(np.log10(axis.get_view_interval()))
        if decades < 0.8:
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole))
        elif decades < 2.5:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    elif whole:
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def label_text(text: str, most: int = 80) -> str:
    """A user's text as a label: on one line, without control characters, and cut to `most` characters."""
    line = "".join(letter if letter.isprintable() else " " for letter in text)
    return line if len(line) <= most else line[: most - 1] + "\N{HORIZONTAL ELLIPSIS}"


def wrapped(text: str, width: int) -> str:
    """The text in lines of like length, none wider than `width` letters. A Chinese character counts as two."""
    letters = sum(letter_widths(text))
    if letters <= width:
        return text
    even = min(letters / math.ceil(letters / width) + 8, width)
    return textwrap.fill(text, int(even * len(text) / letters))


@contextmanager
def _style(scale: float = 1) -> Iterator[None]:
    """Apply the style, whatever the user's own matplotlib settings are."""
    settings = _SETTINGS | {"font.family": _font_families(), "svg.hashsalt": matplotlib.rcParams["svg.hashsalt"]}
    settings |= {key: scale * _SETTINGS[key] for key in _SCALED}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        # Users' text may be in a script that no font here has. In an SVG, the reader's browser supplies the font.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@cache
def _font_families() -> list[str]:
    """matplotlib's own sans-serif, and then the shipped Chinese fonts."""
    paths = sorted((ASSETS / "fonts").glob("NotoSans*.otf"))
    for path in paths:
        font_manager.fontManager.addfont(path)
    return ["sans-serif", *dict.fromkeys(font_manager.get_font(path).family_name for path in paths)]
