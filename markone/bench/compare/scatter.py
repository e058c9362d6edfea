"""How much a log's own readings scatter, from which the default tolerances follow."""

from dataclasses import dataclass

import numpy as np

from markone.bench.compare.follower import Readings
from markone.core.arrays import Floats
from markone.spec.loading import Spec

_PRIOR_STEPS, _PRIOR_READINGS = 0.03, 4
"""The scatter that is assumed of a log too short to show its own, and as how many readings that counts."""
_MOST_STEPS = 0.125
"""More scatter than this is a fault, and not the meter's."""
_MOST_SUM_STEPS = 0.3


@dataclass(frozen=True)
class Scatter:
    """Standard deviations, in volts."""

    idle_volts: float
    """Of the change between two readings of a shaft that did not turn: the meter's noise."""
    pulse_volts: float
    """Of that change over one pulse, about the motor's own mean."""
    sum_volts: float
    """Of a sum about its prediction."""

    def of_values(self, pulses: Floats) -> Floats:
        """Of readings with so many pulses since the last."""
        return np.maximum(self.idle_volts, np.sqrt(pulses) * self.pulse_volts)


def scatter_of(readings: dict[str, Readings], spec: Spec) -> Scatter:
    step_volts, empty = spec.potentiometer.step_volts, np.zeros(0)
    idle = driven = sums = empty
    if values := readings.get("value"):
        errors, units = values["measured"] - values["expected"], values["unit"]
        sure = values["plain"] & (values["doubt_volts"] == 0)
        idle, turned = errors[sure & (values["pulses"] == 0)], sure & (values["pulses"] > 0)
        errors, units, travel = errors[turned], units[turned], (values["expected"] - values["from_volts"])[turned]
        counts, weight = np.bincount(units)[units], np.bincount(units, travel**2)[units]
        speed_errors = np.bincount(units, errors * travel)[units] / np.maximum(weight, 1e-12)
        about_mean = (errors - speed_errors * travel) * np.sqrt(
            counts / np.maximum(counts - 1, 1) / values["pulses"][turned]
        )
        driven = about_mean[counts > 1]
    if read := readings.get("sum"):
        errors, units = read["measured"] - read["expected"], read["unit"]
        sums = np.concatenate([errors[units == unit] - np.median(errors[units == unit]) for unit in np.unique(units)])
    prior_volts, most_volts = _PRIOR_STEPS * step_volts, _MOST_STEPS * step_volts
    idle_volts = min(_deviation(idle, prior_volts), most_volts)
    pulse_volts = max(
        min(_deviation(driven, prior_volts), most_volts), idle_volts, spec.potentiometer.step_noise * step_volts
    )
    gain = spec.response.gain
    return Scatter(
        idle_volts, pulse_volts, min(_deviation(sums, gain * prior_volts), gain * _MOST_SUM_STEPS * step_volts)
    )


def _deviation(errors: Floats, prior: float) -> float:
    """The root mean square, less gross errors. A meter that seldom flickers is not taken for a perfect one."""
    sizes = np.abs(errors)
    typical = np.quantile(np.append(sizes, [prior] * 3 * _PRIOR_READINGS), 0.75)
    usual = sizes[sizes <= 4 * max(float(typical), prior)]
    return float(np.sqrt((np.sum(usual**2) + _PRIOR_READINGS * prior**2) / (len(usual) + _PRIOR_READINGS)))
