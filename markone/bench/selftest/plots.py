"""The self-test's measurements on one sheet."""

import io
import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from markone.bench.selftest.checks import Check
from markone.bench.selftest.procedure import Report
from markone.files.writing import write_atomically
from markone.lab.report.plots import COLOURS, GREY, INK, RULE, style

_SOUND, _FAULT, _LIMITS, _NOMINAL = COLOURS[0], "#c2341d", "#dfe9dc", GREY
_AXIS_WORDS = {"V": "volts", "s": "seconds", "of full light": "share of full light at which it fires"}
_MOST_NUMBERED = 6
_MOST_CURVES = 200


def draw(report: Report, path: Path, title: str) -> None:
    """`path` is a PNG file. Green is what the data sheet allows, and red is out of tolerance."""
    with style():
        figure = Figure(figsize=(15, 14), layout="constrained")
        failed = [check.name for check in report if not check.passed]
        verdict = f"failed on {', '.join(failed)}" if failed else "every check passed"
        figure.suptitle("\n" + textwrap.fill(f"Self-test of {title}: {verdict}", 130) + "\n", fontsize=15)
        figure.supxlabel("Green: what the data sheet allows.   Dashed: nominal.   Red: at fault.\n", color=GREY)
        panels = iter(figure.subplots(4, 3, gridspec_kw={"hspace": 0.08, "wspace": 0.05}).flat)
        _retina(next(panels), report)
        _scatter(next(panels), report["cell response"])
        _fan_out(next(panels), report)
        _wires(next(panels), report)
        _scatter(next(panels), report["relay thresholds"], report["dead A-units"])
        _activity(next(panels), report)
        _travel(next(panels), report)
        for name in ("stop-to-stop time", "step size", "backlash", "zeroing", "gamma conservation"):
            _scatter(next(panels), report[name])
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=110)
    write_atomically(path, image.getvalue())


def _title(axes: Axes, text: str, *checks: Check) -> None:
    faults = sum(len(check.findings) for check in checks)
    colour = _FAULT if faults else INK
    axes.set_title(text + f": {faults} at fault" * bool(faults), loc="left", color=colour, fontweight="bold")


def _listed(name: str, parts: list[int]) -> str:
    """A legend's entry, with the parts' numbers unless there are too many to read."""
    return f"{name}: {', '.join(map(str, parts))}" if len(parts) <= _MOST_NUMBERED else name


def _legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[1]:
        axes.legend(loc="upper left", ncols=2, labelcolor=_FAULT, borderpad=0, handletextpad=0.2, columnspacing=1)


def _scatter(axes: Axes, check: Check, unmeasured: Check | None = None) -> None:
    """Every part's reading between its limits. The parts that `unmeasured` names are marked along the foot."""
    assert check.scatter
    readings, parts = check.scatter.readings, np.arange(check.scatter.readings.shape[1])
    low, high = check.scatter.low.min(axis=0), check.scatter.high.max(axis=0)
    edges = np.repeat(parts, 2) + np.tile([-0.5, 0.5], len(parts))
    leeway = 0.4 * (check.unit == "wires")
    axes.fill_between(edges, low.repeat(2) - leeway, high.repeat(2) + leeway, color=_LIMITS, linewidth=0)
    axes.axhline(check.expected or 0, color=_NOMINAL, linewidth=0.8, linestyle="--")
    outside = (readings < check.scatter.low) | (readings > check.scatter.high)
    across = np.broadcast_to(parts, readings.shape)
    axes.plot(across[~outside], readings[~outside], ".", color=_SOUND, markersize=3 if len(parts) > 40 else 12)
    if outside.any():
        label, size = _listed("out of tolerance", check.units), 3 if outside.sum() > 40 else 12
        axes.plot(across[outside], readings[outside], ".", color=_FAULT, markersize=size, label=label)
    axes.margins(x=0.02, y=0.25)
    if unmeasured and (silent := unmeasured.units + unmeasured.suspects):
        foot = axes.get_ylim()[0]
        axes.plot(silent, np.full(len(silent), foot), "x", color=_FAULT, label=_listed("never fires", silent))
    _legend(axes)
    axes.set(xlabel=check.part, ylabel=_AXIS_WORDS.get(check.unit, check.unit))
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    checks = [check, unmeasured] if unmeasured else [check]
    _title(axes, " and ".join([check.name.capitalize(), *(each.name for each in checks[1:])]), *checks)


def _retina(axes: Axes, report: Report) -> None:
    side, cells = report.papers.sheet.retina.side, report.cells
    nominal = report.papers.sheet.photocell.threshold
    reach = max(np.abs(cells.firing_light[cells.working] - nominal).max(initial=0), 0.05)
    mesh = axes.pcolormesh(cells.firing_light.reshape(side, side), cmap="PuOr", edgecolor=RULE, linewidth=10 / side)
    mesh.set_clim(nominal - reach, nominal + reach)
    axes.set(aspect=1, anchor="W", ylim=(side, 0))
    axes.figure.colorbar(mesh, axes.inset_axes((1.05, 0, 0.05, 1)), label="share of full light")
    for faulty, marker, name in ((cells.dead, "x", "dead"), (cells.stuck, "o", "stuck")):
        parts = np.flatnonzero(faulty).tolist()
        rows, columns = np.add(np.divmod(parts, side), 0.5)
        axes.plot(columns, rows, marker, color=_FAULT, label=_listed(name, parts) if parts else None)
    if not cells.working.all():
        axes.legend(loc="upper left", bbox_to_anchor=(-0.05, -0.08), labelcolor=_FAULT, handletextpad=0.2)
    axes.locator_params(integer=True)
    _title(axes, "Firing light of each cell", report["dead cells"], report["stuck cells"])


def _fan_out(axes: Axes, report: Report) -> None:
    check = report["fan-out"]
    assert check.scatter
    fan_out = check.scatter.readings[0]
    bins = np.arange(fan_out.min() - 0.5, fan_out.max() + 1)
    axes.hist(fan_out, bins.tolist() if len(bins) < 100 else 50, color=_SOUND, rwidth=0.85)
    if check.expected is not None and check.expected < 3 * fan_out.max():
        axes.axvline(check.expected + 0.5, color=_NOMINAL, linestyle="--", label=f"limit, {check.expected:g}")
        axes.legend()
    axes.set(xlabel="live wires from a cell", ylabel="cells")
    _title(axes, "Fan-out", check)


def _wires(axes: Axes, report: Report) -> None:
    papers, check = report.papers, report["broken wires"]
    units, plugged = papers.cells.shape[1], np.flatnonzero(papers.signs)
    shown = plugged[:: len(plugged) // 20_000 + 1]
    axes.plot(shown % units, papers.cells.flat[shown], ".", color=_SOUND, markersize=1, alpha=0.35)
    for wires, marker, name in ((check.units, "x", "broken"), (check.suspects, "+", "suspect")):
        if wires:
            axes.plot(
                np.mod(wires, units),
                papers.cells.flat[wires],
                marker,
                color=_FAULT,
                label=_listed(name, wires),
                markeredgewidth=2,
            )
    axes.set_ylim(top=1.12 * papers.sheet.cells)
    _legend(axes)
    axes.set(xlabel="A-unit", ylabel="cell")
    _title(axes, "Wires", check)


def _activity(axes: Axes, report: Report) -> None:
    activity = report.activity
    low, high = (np.clip(activity.expected + sign * activity.allowance, 0, 1) for sign in (-1, 1))
    axes.fill_between(activity.lit, low, high, color=_LIMITS, linewidth=0)
    axes.plot(activity.lit, activity.expected, "--", color=_NOMINAL, linewidth=1, label="Pa, from the 1958 equation")
    axes.plot(activity.lit, activity.measured, "o", color=_SOUND if activity.check.passed else _FAULT, label="measured")
    axes.set(xlabel="share of the cells lit", ylabel="share of the A-units firing", xlim=(0, 1))
    axes.legend()
    _title(axes, "A-unit activity", activity.check)


def _travel(axes: Axes, report: Report) -> None:
    stuck = report["stuck motors"]
    faulty = sorted({*stuck.units, *report["linearity"].units})
    for run in report.motors.runs:
        axes.plot(run.seconds, run.volts[:, :_MOST_CURVES], color=_SOUND, linewidth=0.6, alpha=0.15)
        axes.plot(run.seconds, run.volts[:, faulty[:_MOST_CURVES]], color=_FAULT, linewidth=1.2)
    if 0 < len(faulty) <= _MOST_NUMBERED:
        axes.text(
            0.98, 0.86, "motor " + ", ".join(map(str, faulty)), color=_FAULT, ha="right", transform=axes.transAxes
        )
    axes.set(xlabel="seconds", ylabel="volts")
    _title(axes, "Shafts running in from the stops", stuck, report["linearity"])
