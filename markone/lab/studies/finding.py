"""A calibration's finding, in words and tables. Every sentence follows from the numbers."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import compress
from statistics import fmean, median
from typing import Any

import numpy as np

from markone import wording
from markone.files.tables import csv_text
from markone.lab.claims import judge
from markone.lab.findings import Listing
from markone.lab.studies.calibration import CHECKS, CRITERIA, LAST_FACTOR, PROBES, Calibration, fit
from markone.lab.studies.constraints import LEAST_FITS, LEVEL, PINNED_WIDTH
from markone.lab.studies.headlines import Headline
from markone.lab.studies.jobs import Measures
from markone.lab.studies.prior import FLAW_CHANCE, Draw
from markone.plots.calibration import SampledConstant, draw_constants, draw_region
from markone.plots.style import figure_bytes

_SCORES = [f"{criterion.name}.accuracy" for criterion in CRITERIA[:2]]


def sections(calibration: Calibration) -> list[Listing]:
    """A caption comes before its table, and a table may be empty."""
    found = [_region(calibration)]
    if calibration.best:
        found += [_constants(calibration), _choices(calibration)]
    return [*found, _results(calibration), _method(calibration)]


def samples_csv(calibration: Calibration) -> str:
    """A row for each draw. A criterion that was not reached is empty."""
    search, names = calibration.search, [*(each.name for each in CRITERIA), *_SCORES]
    rows = (
        [draw.number, *draw.values.values(), *(f"{found[n].value:.10g}" if n in found else "" for n in names), +fits]
        for draw, found, fits in zip(search.draws, calibration.tried, calibration.fits, strict=True)
    )
    return csv_text(["draw", *(each.key for each in search.prior.dimensions), *names, "fits"], rows)


def pictures(calibration: Calibration) -> dict[str, bytes]:
    """The two plots, by file name."""
    search, found = calibration.search, {each.key: each for each in calibration.constraints}
    constants = []
    for each in sorted(search.prior.dimensions, key=lambda each: -found[each.key].gap if found else 0):
        verdict = found[each.key].verdict if found else "no draw fits"
        constant = SampledConstant(
            each.key,
            np.array([draw.values[each.key] for draw in search.draws], float),
            each.low,
            each.high,
            whole=each.whole,
            log=each.kind == "log",
            flaw=each.kind == "flaw",
            verdict=verdict,
            constrained=verdict.startswith(("pinned", "leans")),
        )
        constants.append(constant)
    fits, learns = np.array(calibration.fits), np.array([CRITERIA[0].holds(each) for each in calibration.tried])
    best = calibration.best.number - 1 if calibration.best else None
    return {
        "constants.png": figure_bytes(draw_constants(constants, fits), "png"),
        "region.png": figure_bytes(draw_region(constants, learns, fits, best), "png"),
    }


def document(calibration: Calibration) -> dict[str, Any]:
    def results(measures: Measures) -> dict[str, Any]:
        return {
            each.name: {"value": measures[each.name].value, "holds": each.holds(measures), "fitted": each in CRITERIA}
            for each in (*CRITERIA, *CHECKS)
        }

    best, measures, followed = calibration.best, calibration.best_measures, calibration.followed
    return {
        "samples": calibration.search.samples,
        "fits": sum(calibration.fits),
        "left_out": [key for keys in calibration.search.prior.left_out.values() for key in keys],
        "constants": [asdict(each) for each in calibration.constraints],
        "followed": {"draws": len(followed), "fit_again": sum(map(fit, followed))}
        | {each.name: _count(each, followed) for each in (*CHECKS, *PROBES)},
        "start": results(calibration.start),
        "best": {"draw": best.number, "values": best.values, "results": results(measures)}
        if best and measures
        else None,
    }


def _region(calibration: Calibration) -> Listing:
    samples, fits, followed = calibration.search.samples, sum(calibration.fits), calibration.followed
    rows = [
        (each.title, each.claim.metric, _needed(each, calibration.start), f"{_count(each, calibration.tried):,}")
        for each in CRITERIA
    ]
    if fits:
        text = (
            f"{fits:,} of {samples:,} draws ({wording.number(fits / samples, 'share')}) give the three reported "
            f"results together. Of the first {len(followed)}, {sum(map(fit, followed))} do so again on new wirings."
        )
    else:
        text = (
            f"No region was found: none of {wording.counted(samples, 'draw')} gives the three reported results "
            f"together. With 95% confidence, any region holds less than "
            f"{wording.number(1 - 0.05 ** (1 / samples), 'share')} of the prior. No spec was written."
        )
    return Listing("The region", ("criterion", "metric", "needs", "draws left"), rows, text)


def _constants(calibration: Calibration) -> Listing:
    if sum(calibration.fits) < LEAST_FITS:
        text = f"Fewer than {LEAST_FITS} draws fit, which is too few to judge any constant. Raise --samples."
        return Listing("The constants", (), (), text)
    constraints, draws = calibration.constraints, calibration.search.draws
    flaws = {each.key for each in calibration.search.prior.dimensions if each.kind == "flaw"}
    fits = list(compress(draws, calibration.fits))

    def span(key: str, percentiles: tuple[float, float, float], among: Sequence[Draw]) -> str:
        present = f"; present in {fmean(draw.values[key] > 0 for draw in among):.0%}" if key in flaws else ""
        return "{1:g} ({0:g} to {2:g})".format(*percentiles) + present

    free = [each.key for each in constraints if each.verdict == "not constrained"]
    rows = [
        (c.key, c.verdict, f"{c.p:.2g}", span(c.key, c.drawn, draws), span(c.key, c.fitting, fits))
        for c in constraints
        if c.key not in free
    ]
    pinned = sum(each.verdict == "pinned down" for each in constraints)
    text = (
        f"Of {wording.counted(len(constraints), 'constant')}, the record pins down {pinned or 'none'} and pushes "
        f"{len(rows) - pinned or 'none'} to one side."
    ) + (f" The test finds no constraint on {wording.listed(free)}." if free else "")
    header = ("constant", "verdict", "p", "drawn: median (middle 90%)", "fitting")
    return Listing("The constants", header, rows, text)


def _choices(calibration: Calibration) -> Listing:
    followed = calibration.followed

    def row(title: str, each: Headline) -> tuple[str, str, str]:
        score = median(measures[f"{each.name}.accuracy"].value for measures in followed)
        return title, f"{_count(each, followed)} of {len(followed)}", wording.number(score, "share")

    alphabet = wording.number(median(measures[_SCORES[0]].value for measures in followed), "share")
    text = (
        'Neither the second typeface nor the training behind "could not be taught" is on record. Here the draws that '
        "fit meet other choices, under the same criterion. One error is enough to fail the task, and one clean test "
        f"to learn it: these draws end the alphabet itself with a median of {alphabet} right. The second "
        "perceptron of E against X is our own too, and a limit on association.threshold may come from its few wires."
    )
    rows = [row("As fitted", CRITERIA[1]), *(row(each.title, each) for each in PROBES)]
    return Listing(
        "How much rests on our own choices", ("two typefaces", "draws that still fail", "median right"), rows, text
    )


def _results(calibration: Calibration) -> Listing:
    search, best, followed = calibration.search, calibration.best_measures, calibration.followed

    def cell(each: Headline, measures: Measures) -> str:
        return f"{measures[each.name].text}: {'yes' if each.holds(measures) else 'no'}"

    rows = [
        [each.title, "fitted" if each in CRITERIA else "check", _needed(each, calibration.start)]
        + [cell(each, calibration.start)]
        + ([cell(each, best), f"{_count(each, followed)} of {len(followed)}"] if best else [])
        for each in (*CRITERIA, *CHECKS)
    ]
    text = f"Measured on {LAST_FACTOR * search.machines:,} new wirings, with 95% intervals."
    if best:
        text += (
            f" The best fit {'gives' if fit(best) else 'does not give'} all three fitted results again, which is no "
            f"evidence for it. The checks had no part in the fit, and it passes "
            f"{sum(each.holds(best) for each in CHECKS)} of {len(CHECKS)}; {search.prior.spec.name} passes "
            f"{sum(each.holds(calibration.start) for each in CHECKS)}."
        )
    header = ["result", "role", "needs", search.prior.spec.name, *(("best fit", "region") if best else ())]
    return Listing("The best fit, and the checks" if best else "The spec as given", header, rows, text)


def _method(calibration: Calibration) -> Listing:
    search, prior = calibration.search, calibration.search.prior
    text = (
        f"Each draw from {prior.spec.name} (seed {search.seed}) is tried on {search.machines} wirings of its own. "
        "Constants are drawn evenly over their ranges, or evenly in the logarithm over a tenfold range; a flaw is "
        f"present with chance {FLAW_CHANCE:g}. p is from a permutation test of the greatest standardised gap between "
        f"fits and draws at any decile of any constant. A constant is constrained at p up to {LEVEL:g}, and pinned "
        f"down if the fits' middle 90% is also at most {PINNED_WIDTH:g} of the draws'. "
        "These assumed constants were left out:"
    )
    return Listing(
        "Method", ("constants", "why"), [(", ".join(keys), why) for why, keys in prior.left_out.items()], text
    )


def _needed(headline: Headline, measures: Measures) -> str:
    return judge(headline.claim, measures[headline.name]).acceptance


def _count(headline: Headline, results: Sequence[Measures]) -> int:
    return sum(map(headline.holds, results))
