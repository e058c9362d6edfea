import csv

import pytest

from markone.errors import InputError
from markone.lab.runs import perform
from markone.lab.setups import load_setup

FIGURES = {number: f"rosenblatt-1958-fig{number}" for number in range(4, 12)} | {12: "bivalent-1958"}
D, U = "disagrees", "untestable"
NOT_AGREED = {
    4: dict.fromkeys(("equation-a", "equation-b", "equation-c", "equation-as-printed"), D),
    5: {"equation": D},
    6: {"equation": U},
    7: {"equation": D, "recall-100": D, "infinite-retina": D, "recall-1000": D, "equation-as-printed": U},
    8: {"equation": D, "many-units": D, "equation-as-printed": U},
    9: {"many-units-by-means": D},
    10: {"alpha-equation": D, "beta-equation": U, "alpha-machines": D, "beta-machines": D},
    11: {"equation": D, "limit-100": D, "generalisation": D, "class-overlap": D},
    12: {"machines-to-print": U},
}


def without_machines(name, settings=None):
    """The measures that need no simulation."""
    setup = load_setup(name, settings=settings, machines=1)
    quiet = {f"panels.{number + 1}.simulate": [] for number in range(len(setup.scenario.panels))}
    setup = setup.with_settings(quiet)
    return setup.scenario.run(setup.conditions()).measures


@pytest.mark.parametrize("figure", [4, 5, 7, 8, 9, 10, 11, 12])
def test_a_scenario_carries_every_reading(shared, figure):
    with (shared / "history" / "rosenblatt_1958_points.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["figure"].rstrip("abc") == f"Fig {figure}"]
    carried = [
        (x, y, series.reading_error)
        for series in load_setup(FIGURES[figure]).scenario.series
        for x, y in zip(series.x, series.printed, strict=True)
    ]
    assert carried == [(float(row["x"]), float(row["y"]), float(row["reading_error"])) for row in rows]


@pytest.mark.parametrize(
    ("figure", "curves", "known_gap", "wrong"),
    [
        (4, "a", 0.016, {"series.2.inhibitory": 2}),
        (4, "b", 0.043, {"series.14.threshold": 10, "series.13.excitatory": 12}),
        (4, "c", 0.016, {"series.15.threshold": 0}),
        (5, "main", 0.022, {"series.2.inhibitory": 2}),
        (7, "wired", 0.017, {"series.1.rule": "mean"}),
        (8, "gamma", 0.014, {"series.1.effective_units": 150}),
        (9, "wired", 0.004, {"series.1.stimuli": 1200}),
        (10, "main.alpha", 0.013, {"series.1.spread": 0.3}),
        (10, "main.gamma", 0.004, {"series.3.share": 0.3}),
        (11, "anywhere", 0.010, {"classes.pc_between": 0.065}),
    ],
)
def test_the_gaps_to_the_print_stay_as_they_are_and_a_wrong_parameter_widens_them(figure, curves, known_gap, wrong):
    metric = f"{curves}.equation_to_print"
    right, changed = (without_machines(FIGURES[figure], settings)[metric].value for settings in (None, wrong))
    assert right <= known_gap + 0.002 < changed
    assert right == pytest.approx(known_gap, abs=0.003)


def test_each_printed_point_is_judged_by_its_own_reading_error():
    """With ten excitatory wires and threshold 1, Pa is 1 - (1 - R)^10."""
    exact = [1 - (1 - lit) ** 10 for lit in (0.1, 0.2, 0.3)]
    settings = {"series.1.printed": [exact[0] + 0.014, exact[1] - 0.016, exact[2] + 0.016]}
    assert without_machines(FIGURES[4], settings)["a.a-x10-y0-t1.equation_misses"].value == 2
    settings["series.1.reading_error"] = 0.017
    assert without_machines(FIGURES[4], settings)["a.a-x10-y0-t1.equation_misses"].value == 0


@pytest.mark.parametrize("figure", [7, 11, 12])
def test_running_only_what_the_claims_need_changes_no_measure(figure):
    setup = load_setup(FIGURES[figure], machines=2)
    assert perform(setup, "claims").judgements == perform(setup).judgements


def test_figure_6_has_seven_curves_over_every_overlap():
    curves = perform(load_setup(FIGURES[6], machines=1)).curves
    equations = {
        curve.series: dict(zip(curve.x, curve.mean, strict=True)) for curve in curves if curve.role == "equation"
    }
    assert len(equations) == 7
    assert all(min(curve) == 0 and curve[1] == 1 for curve in equations.values())
    assert equations["R = 0.2, x = 10, y = 0, threshold 3"][0.5] == pytest.approx(0.4984403)


def test_machines_follow_figure_8():
    setup = load_setup(FIGURES[8], settings={"panels.1.simulate": [{"series": ["ne-100"], "x": [10, 100, 1000]}]})
    findings = setup.scenario.model_copy(update={"panels": setup.scenario.panels[:1]}).run(setup.conditions())
    found = [findings.measures[f"gamma.ne-100.machines_at_{n}"].value for n in (10, 100, 1000)]
    assert found == pytest.approx([0.982, 0.753, 0.586], abs=0.03)
    assert "shown without machines: Ne = 1,000; Ne = 10,000" in findings.plots[0].caption


def test_squares_and_discs_are_learned_when_they_keep_still():
    settings = {"panels.1.roam_cells": 1, "panels.1.simulate": [{"series": ["pg-500"], "x": [1000]}]}
    measures = perform(load_setup(FIGURES[11], settings=settings, machines=5)).measures
    assert measures["anywhere.pg-500.machines_at_1000"].value == 1


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        (FIGURES[8], {"spec": "worn"}, "cannot honour"),
        (FIGURES[8], {"settings": {"association.units": 100}}, "association.units"),
        (FIGURES[8], {"settings": {"panels.1.simulate.1.x": [10.5]}}, "whole number"),
        (FIGURES[8], {"settings": {"panels.1.simulate.1.x": [10**6]}}, "too large to simulate"),
        (FIGURES[8], {"settings": {"panels.1.series": ["ne-10"]}}, "did you mean 'ne-100'"),
        (FIGURES[8], {"settings": {"series.1.printed": [0.5]}}, "printed has 1"),
        (FIGURES[7], {"settings": {"panels.2.side": 30}}, "infinite retina"),
        (FIGURES[11], {"settings": {"build.square_cells": 15}}, "half of the retina"),
        ("bivalent-1958", {"settings": {"association.units": 100}}, "association.units"),
        ("bivalent-1958", {"spec": "mark-i"}, "max_fan_out"),
    ],
)
def test_what_cannot_be_honoured_is_refused(name, options, cause):
    with pytest.raises(InputError, match=cause):
        load_setup(name, **options).check()


@pytest.mark.slow
@pytest.mark.parametrize("figure", FIGURES)
def test_the_shipped_verdicts(figure):
    judgements = perform(load_setup(FIGURES[figure])).judgements
    assert {each.claim.id: each.verdict for each in judgements if each.verdict != "agrees"} == NOT_AGREED[figure]
