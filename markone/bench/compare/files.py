"""A comparison as a table of parts and a plot."""

from dataclasses import astuple

import numpy as np

from markone.bench.compare.results import PART_NAMES, Comparison, PartKind, PartVerdict
from markone.files.csv_writing import csv_text
from markone.plots.comparison import PartCourse, PartErrors, draw_comparison
from markone.plots.data import Unit
from markone.plots.style import figure_bytes
from markone.wording import capitalised

TABLE_NAME, PLOT_NAME = "parts.csv", "parts.png"

_ERRORS: dict[PartKind, str] = {
    "cell": "Wrong lamps",
    "a_unit": "Wrong lamps",
    "motor": "Mean error of a step (V)",
    "r_unit": "Mean error of the sum (V)",
}
_STAGES: dict[PartKind, str] = {"cell": "cell", "a_unit": "a_unit", "motor": "value", "r_unit": "sum"}
_MOST_COURSES, _LEAST_COURSES = 8, 2


def comparison_files(result: Comparison, title: str) -> dict[str, bytes | str]:
    """The content of each file, by name."""
    header = ("kind", "unit", "readings", "mean_error", "verdict", "finding")
    kinds = []
    for kind, y_label in _ERRORS.items():
        parts = [part for part in result.parts if part.kind == kind]
        name, errors = PART_NAMES[kind], np.array([part.mean_error for part in parts], float)
        limits = result.by_stage.get(_STAGES[kind], {}).get("tolerance", np.zeros(1))
        unit: Unit = "share" if kind in ("cell", "a_unit") else "number"
        kinds.append(
            PartErrors(
                f"{capitalised(name)}s",
                y_label,
                unit,
                errors,
                [part.verdict for part in parts],
                float(np.median(limits)),
            )
        )
    read = [part for part in result.parts if _STAGES[part.kind] in result.by_stage]
    shown = [part for part in read if part.verdict == "fail"][:_MOST_COURSES]
    motors = sorted(
        (part for part in read if (part.kind, part.verdict) == ("motor", "pass")),
        key=lambda part: -abs(part.mean_error or 0),
    )
    shown += motors[: max(_LEAST_COURSES - len(shown), len(shown) % 2)]
    figure = draw_comparison(title, kinds, [_course(result, part) for part in shown])
    return {TABLE_NAME: csv_text(header, map(astuple, result.parts)), PLOT_NAME: figure_bytes(figure, "png")}


def _course(result: Comparison, part: PartVerdict) -> PartCourse:
    read = result.by_stage[_STAGES[part.kind]]
    own = (read["unit"] == part.unit) & read["judged"]
    tolerances = read.get("tolerance", np.zeros(len(own)))
    title = f"{capitalised(str(part))}: {part.finding or 'among the worst that pass'}"
    y_label = "Reading less the model's" + (" (V)" if "tolerance" in read else "")
    return PartCourse(title, y_label, read["card"][own], (read["measured"] - read["expected"])[own], tolerances[own])
