"""What the two-input view says about its walkthrough."""

import math

from markone.ui.two_input.walkthrough import ETA, Walkthrough

RULES = {
    "signed": "Answers + when w1 x1 + w2 x2 + b > 0. A point on the line is always a mistake.",
    "threshold": "Answers + when w1 x1 + w2 x2 \u2212 b > 0. A point on the line is called \u2212.",
    "step": "Answers + when w1 x1 + w2 x2 + b \u2265 0. A point on the line is called +.",
}


def signed_number(value: float) -> str:
    """With its sign and two decimals."""
    return f"{round(value, 2) + 0.0:+.2f}".replace("-", "\u2212")


def bound(walkthrough: Walkthrough) -> int | None:
    """The most mistakes that the convergence theorem allows, if it applies."""
    return math.floor(walkthrough.separation.mistake_bound) if walkthrough.separation else None


def news(walkthrough: Walkthrough) -> str:
    """What has just happened."""
    step = walkthrough.latest
    if not walkthrough.places:
        return "Click the screen to place points."
    if step is None:
        return "The knobs are at zero, so there is no line yet. Press STEP or RUN."
    if walkthrough.settled:
        return "Settled: a whole pass without a mistake, so nothing will turn again."
    x, y = (f"{value:g}".replace("-", "\u2212") for value in walkthrough.places[step.index])
    positive = walkthrough.positive[step.index]
    if not step.mistake:
        return f"Right about ({x}, {y}), so nothing turns."
    change = f"{ETA:g} \u00d7 the point is {'added to' if positive else 'taken from'} the weights"
    return f"Wrong about ({x}, {y}): {change}."


def theorem(walkthrough: Walkthrough) -> str:
    """What theory promises for these points."""
    if separation := walkthrough.separation:
        return (
            "A line can part these points, so learning must end. With the bias counted as a third input,\n"
            "the mistakes are at most (radius / widest margin)\u00b2 = "
            f"({separation.radius:.2f} / {separation.margin:.3g})\u00b2."
        )
    if walkthrough.places:
        return "No straight line can part these points, so the knobs will never settle, however long they turn."
    return ""
