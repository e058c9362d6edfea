"""The fidelity page and the calibration's report, in Markdown."""

import re
from collections.abc import Iterable, Sequence

from markone import wording
from markone.lab.findings import Listing, Measure
from markone.lab.studies.fidelity import COLUMNS, EVENTS_DIVISOR, Effect, Survey
from markone.lab.studies.jobs import Measures
from markone.spec.loading import Spec, load_spec
from markone.spec.schema import MEANINGS
from markone.wording import markdown


def calibration_page(sections: Sequence[Listing], command: str, pictures: Iterable[str]) -> str:
    parts = ["# Calibration", _fenced(command)]
    for section in sections:
        rows = [[_text(cell) for cell in row] for row in section.rows]
        parts += [f"## {section.title}", _text(section.caption), _table(map(markdown, section.header), rows)]
    return "\n\n".join([*filter(None, parts), *(f"![{name}]({name})" for name in pictures)]) + "\n"


def fidelity_page(survey: Survey, start: Measures, effects: Sequence[Effect], command: str) -> str:
    grades = [entry.grade for entry in survey.spec.entries.values()]
    tally = wording.listed([f"{grades.count(grade)} {grade}" for grade in sorted(set(grades), key=grades.count)])
    opening = (
        "The record gives the Mark I's structure, but hardly any electrical value and no timing. Of the "
        f"{len(grades)} constants of {markdown(survey.spec.name)}, the grades are {tally}. "
        "This page is written by a command:"
    )
    parts = ["# Fidelity", opening, _fenced(command), constants_section(survey.spec)]
    return "\n\n".join([*parts, *_effects(survey, start, effects)]) + "\n"


def constants_section(spec: Spec) -> str:
    """Every constant, in a table for each part, and then the sources by number."""
    worn, sources = load_spec("worn"), dict[str, int]()
    tables: dict[str, list[list[str]]] = {}
    for key, meaning in MEANINGS.items():
        entry, other = spec.entries[key], worn.entries[key]
        cited = [sources.setdefault(each.source or "None given.", len(sources) + 1) for each in (entry, other)]
        span = " to ".join(map(wording.constant, entry.range or ()))
        values = [wording.constant(each.value) for each in (entry, other)]
        grade = " / ".join(dict.fromkeys((entry.grade, other.grade)))
        numbers = " / ".join(map(str, dict.fromkeys(cited)))
        tables.setdefault(key.split(".")[0], []).append(
            [f"`{key}`", meaning, *values, entry.unit, span, grade, numbers]
        )
    header = ["constant", "meaning", markdown(spec.name), "worn", "unit", "range", "grade", "source"]
    parts = [
        "## The constants",
        "A range is our guess at the plausible values. Where a grade or source has two parts, the second is for worn.",
    ]
    for part, rows in tables.items():
        parts += [f"### {part.capitalize()}", _table(header, rows)]
    return "\n\n".join([*parts, "### Sources", "\n".join(f"{n}. {markdown(text)}" for text, n in sources.items())])


def _effects(survey: Survey, start: Measures, effects: Sequence[Effect]) -> list[str]:
    legend = [
        [title, f"`{each.scenario}`", markdown(start[each.name].meaning), start[each.name].text]
        for title, each in COLUMNS.items()
    ]
    method = (
        "Each constant in turn is taken to the ends of its range; one with no range to its other choices, or to half "
        f"and twice its value. Every run uses the same {wording.counted(survey.machines, 'wiring')} and card orders "
        f"(seed {survey.seed}). Rows marked \u2020 need the event engine, and compare the first "
        f"{-(-survey.machines // EVENTS_DIVISOR)}. A scenario keeps its own settings, such as the 240 A-units of E/X. "
        "Figures are changes in percentage points, greatest first. One is **bold** if the 95% intervals before and "
        "after do not overlap; the others may be sampling noise. A dot is no change at all. Flaws can matter together "
        "where none does alone, which `markone calibrate` explores."
    )
    moved: dict[str, float] = {}
    for effect in effects:
        moved[effect.change.key] = max(moved.get(effect.change.key, 0), _size(effect))
    rows = [
        [f"`{each.change.key}`", wording.constant(each.change.value) + " \u2020" * _is_timed(each)]
        + [_shift(each.before[column.name], each.after[column.name]) for column in COLUMNS.values()]
        for each in sorted(effects, key=lambda each: -moved[each.change.key])
        if moved[each.change.key]
    ]
    parts = [
        "## How much each moves the results",
        _table(["column", "scenario", "measure", f"{markdown(survey.spec.name)} (95% interval)"], legend),
        method,
        _table(["constant", "taken to", *COLUMNS], rows, right_from=1),
    ]
    refused = [f"`{key}` = {wording.constant(value)}" for key, value in survey.impossible]
    tried = {*moved, *(key for key, _ in survey.impossible)}
    for lead, items in (
        ("No change in any column", [f"`{key}`" for key, size in moved.items() if not size]),
        ("Cannot be built, or has too few R-units for the alphabet", refused),
        ("No other value to try", [f"`{key}`" for key in MEANINGS if key not in tried]),
    ):
        parts += [f"{lead}: {wording.listed(items)}."] if items else []
    return parts


def _is_timed(effect: Effect) -> bool:
    return bool(effect.change.examination.spec.clock_reasons())


def _size(effect: Effect) -> float:
    return max(abs(effect.after[each.name].value - effect.before[each.name].value) for each in COLUMNS.values())


def _shift(before: Measure, after: Measure) -> str:
    points = 100 * (after.value - before.value)
    if not points:
        return "\u00b7"
    text = f"{points:+.0f}" if abs(points) >= 9.95 or round(points, 9).is_integer() else f"{points:+.1f}"
    text = text if float(text) else "0.0"
    if not (before.interval and after.interval):
        return text
    apart = before.interval[1] < after.interval[0] or after.interval[1] < before.interval[0]
    return f"**{text}**" if apart else text


def _text(text: str) -> str:
    """Plain text, with the spec's keys set as code."""
    escaped = markdown(text)
    for key in MEANINGS:
        escaped = re.sub(rf"(?<!\S){re.escape(markdown(key))}(?![\w\\])", f"`{key}`", escaped)
    return escaped


def _fenced(command: str) -> str:
    return f"```console\n{' '.join(command.split())}\n```"


def _table(header: Iterable[str], rows: Sequence[Sequence[str]], right_from: int | None = None) -> str:
    titles = list(header)
    rule = ["--:" if right_from is not None and number >= right_from else "---" for number in range(len(titles))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (titles, rule, *rows)) if rows else ""
