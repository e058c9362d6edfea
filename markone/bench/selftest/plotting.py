"""Which of the self-test's measurements are plotted."""

import numpy as np

from markone.bench.selftest import SelfTestReport
from markone.bench.selftest.checks import Check
from markone.plots.parts import (
    ActivityCurve,
    CellMap,
    FanOuts,
    PartChart,
    PartReadings,
    ShaftRuns,
    WireMap,
    draw_parts,
)
from markone.plots.style import figure_bytes

_AXIS_LABELS = {"V": "volts", "s": "seconds", "of full light": "share of full light at which it fires"}
_SHAFT_CHECKS = ("stuck motors", "reversed motors", "linearity")
_TIMED_CHECKS = ("relay closing time", "relay opening time", "stop-to-stop time", "start-up lag")
_OTHER_CHECKS = ("step size", "backlash", "zeroing", "gamma conservation")


def selftest_png(report: SelfTestReport, name: str) -> bytes:
    """A PNG of the report's fifteen charts. `name` says which machine was tested."""
    failed = [check.name for check in report if not check.passed]
    verdict = f"failed on {', '.join(failed)}" if failed else "every check passed"
    return figure_bytes(draw_parts(f"Self-test of {name}: {verdict}", _charts(report)), "png", dpi=110)


def _charts(report: SelfTestReport) -> list[PartChart]:
    def faults(*names: str) -> int:
        return sum(len(report[name].findings) for name in names)

    def readings(name: str) -> PartChart:
        return PartChart(name.capitalize(), faults(name), _readings(report[name]))

    blueprint, spec, cells, activity = report.blueprint, report.blueprint.data_sheet, report.cells, report.activity
    firing_light = np.where(cells.working, cells.firing_light, np.nan).reshape(spec.retina.side, -1)
    dead, stuck = np.flatnonzero(cells.dead).tolist(), np.flatnonzero(cells.stuck).tolist()
    fan_out, wires, dead_units = report["fan-out"], report["broken wires"], report["dead A-units"]
    runs = [(run.seconds, run.volts) for run in report.motors.runs]
    return [
        PartChart(
            "Firing light of each cell",
            faults("dead cells", "stuck cells"),
            CellMap(firing_light, spec.photocell.threshold, dead, stuck),
        ),
        readings("cell response"),
        PartChart("Fan-out", faults("fan-out"), FanOuts(_readings(fan_out).readings[0], fan_out.expected)),
        PartChart(
            "Wires",
            faults("broken wires"),
            WireMap(blueprint.cells, spec.cells, np.flatnonzero(blueprint.signs), wires.units, wires.suspects),
        ),
        PartChart(
            "Relay thresholds and dead A-units",
            faults("relay thresholds", "dead A-units"),
            _readings(report["relay thresholds"], dead_units.units + dead_units.suspects),
        ),
        PartChart(
            "A-unit activity",
            len(activity.check.findings),
            ActivityCurve(
                activity.lit, activity.measured, activity.expected, activity.tolerance, activity.check.passed
            ),
        ),
        PartChart(
            "Shafts stepped from stop to stop",
            faults(*_SHAFT_CHECKS),
            ShaftRuns(runs, sorted({unit for name in _SHAFT_CHECKS for unit in report[name].units})),
        ),
        *map(readings, _TIMED_CHECKS + _OTHER_CHECKS),
    ]


def _readings(check: Check, silent: list[int] | None = None) -> PartReadings:
    assert check.readings
    readings, low, high = check.readings.values, check.readings.low, check.readings.high
    if check.unit == "wires":
        # Widen the band to just under half a wire beyond the whole numbers that it allows, so that it can be seen.
        low, high = np.ceil(low) - 0.4, np.floor(high) + 0.4
    y_label = _AXIS_LABELS.get(check.unit, check.unit)
    return PartReadings(check.part, y_label, readings, low, high, check.expected or 0, silent or ())
