"""Numbers and lists as they are put to a reader, the same in reports, the terminal and the claims page."""

import math
import re
from collections.abc import Sequence

from markone.lab.claims import Judgement
from markone.lab.findings import Measure
from markone.plots.data import Unit


def number(value: float, unit: Unit = "number") -> str:
    """Three or four figures. A share that falls short of all, or exceeds none, is never rounded to look like it."""
    if unit == "share":
        digits = next((n for n in range(1, 8) if round(100 * value, n) not in (0, 100)), 0)
        text = f"{100 * value:.{digits}f}"
        return (text.removesuffix(".0") if math.isclose(value * 100, round(value * 100)) else text) + "%"
    if abs(value) >= 99.95:
        return f"{value:,.0f}"
    return f"{value:.3g}" if math.isclose(value, float(f"{value:.3g}")) else f"{value:#.3g}"


def estimate(measure: Measure) -> str:
    """The value, with its interval in brackets."""
    text = number(measure.value, measure.unit)
    return f"{text} ({span})" if (span := interval(measure)) else text


def interval(measure: Measure) -> str:
    """Empty where the value is exact."""
    if not measure.interval or measure.interval[0] == measure.interval[1]:
        return ""
    low, high = (number(end, measure.unit) for end in measure.interval)
    return f"{low.removesuffix('%')} to {high}"


def published(judgement: Judgement) -> str:
    value = judgement.claim.published
    return "none" if value is None else number(value, _unit(judgement))


def measured(judgement: Judgement) -> str:
    return number(judgement.measure.value, judgement.measure.unit) if judgement.measure else "none"


def acceptance(judgement: Judgement) -> str:
    """The values that count as agreement; empty for a claim that has no test."""
    claim, unit = judgement.claim, _unit(judgement)
    if claim.published is None or claim.untestable:
        return ""
    low, high = (round(claim.published + sign * claim.tolerance, 12) for sign in (-1, 1))
    if unit == "share":
        low, high = max(low, 0), min(high, 1)
    least, most = number(low, unit), number(high, unit)
    around = f"{number(claim.published)} ± {number(claim.tolerance)}"
    near = f"exactly {most}" if low == high else f"{least.removesuffix('%')} to {most}" if unit == "share" else around
    return {"near": near, "at-least": f"at least {least}", "at-most": f"at most {most}"}[claim.compare]


def setting(key: str, value: object) -> str:
    return f"{key} = {constant(value)}"


def constant(value: object) -> str:
    if isinstance(value, list):
        return constant(value[0]) if len(value) == 2 and value[0] == value[1] else ", ".join(map(constant, value))
    if isinstance(value, float):
        return "unlimited" if math.isinf(value) else f"{value:g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def markdown(text: object) -> str:
    """Text that stays text in a cell of a Markdown table."""
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(str(text).split()))


def _unit(judgement: Judgement) -> Unit:
    return judgement.measure.unit if judgement.measure else "number"
