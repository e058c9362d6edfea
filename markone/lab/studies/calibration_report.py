"""A calibration's results, as files and as plain data."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from markone.core.arrays import Floats
from markone.files.csv_writing import csv_text
from markone.lab.claims import RARE
from markone.lab.studies import sampling
from markone.lab.studies.calibration import CHECKS, CRITERIA, LAST_FACTOR, PROBES, Calibration, fit
from markone.lab.studies.journal import Measures
from markone.lab.templates import render
from markone.plots.draws import SampledConstant, draw_constants, draw_region
from markone.plots.style import figure_bytes

BEST_FIT = "best-fit.toml"
FILE_NAMES = ("report.md", "samples.csv", "constants.png", "region.png", BEST_FIT)

_SCORES = [f"{criterion.name}.accuracy" for criterion in CRITERIA[:2]]


def calibration_files(calibration: Calibration, command: str) -> dict[str, bytes | str]:
    """The content of each file, by name. There is a spec only if some draw fits."""
    pictures = _pictures(calibration)
    files: dict[str, bytes | str] = {
        "report.md": calibration_page(calibration, command, list(pictures)),
        "samples.csv": _samples_csv(calibration),
    }
    if best := calibration.best_spec:
        files[BEST_FIT] = best.toml()
    return files | pictures


def calibration_page(calibration: Calibration, command: str, pictures: Sequence[str] = ()) -> str:
    """The report in Markdown. It gives `command` as its source, and shows the picture files named."""
    flaws = [each.key for each in calibration.search.prior.ranges if each.kind == "flaw"]
    present = {key: _values(calibration, key) > 0 for key in flaws if calibration.best}
    return render(
        "calibration.md",
        calibration=calibration,
        command=command,
        pictures=pictures,
        criteria=CRITERIA,
        checks=CHECKS,
        probes=PROBES,
        fit=fit,
        rare=RARE,
        checks_passed=lambda measures: sum(each.holds(measures) for each in CHECKS),
        flaw_shares={key: (each.mean(), each[calibration.fits].mean()) for key, each in present.items()},
        last_machines=LAST_FACTOR * calibration.search.machines,
        flaw_chance=sampling.FLAW_CHANCE,
        least_fits=sampling.LEAST_FITS,
        level=sampling.LEVEL,
        pinned_width=sampling.PINNED_WIDTH,
    )


def calibration_document(calibration: Calibration) -> dict[str, Any]:
    """The results as plain data."""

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
        "followed": {"draws": len(followed), "fit_again": calibration.fit_again}
        | {each.name: each.count(followed) for each in (*CHECKS, *PROBES)},
        "start": results(calibration.start),
        "best": {"draw": best.number, "values": best.values, "results": results(measures)}
        if best and measures
        else None,
    }


def _samples_csv(calibration: Calibration) -> str:
    """A row for each draw. A criterion that was not reached is empty."""
    search, names = calibration.search, [*(each.name for each in CRITERIA), *_SCORES]
    rows = (
        [
            draw.number,
            *draw.values.values(),
            *(f"{found[n].value:.10g}" if n in found else "" for n in names),
            int(fits),
        ]
        for draw, found, fits in zip(search.draws, calibration.tried, calibration.fits, strict=True)
    )
    return csv_text(["draw", *(each.key for each in search.prior.ranges), *names, "fits"], rows)


def _pictures(calibration: Calibration) -> dict[str, bytes]:
    """The two plots, by file name."""
    search, found = calibration.search, {each.key: each for each in calibration.constraints}
    constants = []
    for each in sorted(search.prior.ranges, key=lambda each: -found[each.key].gap if found else 0):
        verdict = found[each.key].verdict if found else "no draw fits"
        constant = SampledConstant(
            each.key,
            _values(calibration, each.key),
            each.low,
            each.high,
            whole=each.whole,
            log=each.kind == "log",
            flaw=each.kind == "flaw",
            verdict=verdict,
            constrained=each.key in found and found[each.key].constrained,
        )
        constants.append(constant)
    fits, learns = np.array(calibration.fits), np.array([CRITERIA[0].holds(each) for each in calibration.tried])
    best = calibration.best.number - 1 if calibration.best else None
    return {
        "constants.png": figure_bytes(draw_constants(constants, fits), "png"),
        "region.png": figure_bytes(draw_region(constants, learns, fits, best), "png"),
    }


def _values(calibration: Calibration, key: str) -> Floats:
    return np.array([draw.values[key] for draw in calibration.search.draws], float)
