import csv
from dataclasses import replace

import pytest

from markone import load_spec
from markone.lab.findings import Measure
from markone.lab.runs import perform
from markone.lab.setups import load_setup
from markone.lab.studies import calibration as calibrations
from markone.lab.studies.calibration import CHECKS, CRITERIA, Search
from markone.lab.studies.calibration_report import calibration_page
from markone.lab.studies.headlines import HeadlineJob, measure_headlines
from markone.lab.studies.sampling import prior_of
from tests.lab.studies.helpers import INLINE, contents

STEP = "potentiometer.step_volts"


def write_spec(folder, **ranges):
    """mark-i with its constants held, but for these of the potentiometer."""
    spec = load_spec("mark-i")
    held = {key: entry.value for key, entry in spec.entries.items() if entry.range}
    free = {f"potentiometer.{name}": {"value": ends[0], "range": ends} for name, ends in ranges.items()}
    (folder / "narrow.toml").write_text(spec.with_settings(held | free).toml(), encoding="utf-8")
    return "narrow.toml"


def searched(monkeypatch, checks_hold, samples=120):
    """A search in a made-up world, where only steps from 0.5 to 1 V fit. Returns it, and the seeds that it used."""
    seeds = []

    def pretend(job):
        seeds.append(job.seed)
        step = job.spec.potentiometer.step_volts
        values = {"alphabet": float(step < 1), "two_typefaces": float(step >= 0.5), "e_x": 1.0}
        found = {}
        for each in job.headlines:
            value = values.get(each.name, 0.4 if checks_hold(step) else 0.04)
            found[each.name] = found[f"{each.name}.accuracy"] = Measure(value, "made up", None, "share")
            if job.stops_at_failure and not each.holds(found):
                break
        return found

    monkeypatch.setattr(calibrations, "measure_headlines", pretend)
    return Search(prior_of(load_spec()), 1, samples, 10).run(INLINE), seeds


def test_the_criteria_are_the_three_reported_results_and_no_check_is_among_them():
    texts = [each.claim.text for each in CRITERIA]
    assert ["40 exposures" in texts[0], "could not be taught" in texts[1], "Without noise" in texts[2]] == [True] * 3
    assert len({each.claim.text for each in (*CRITERIA, *CHECKS)}) == 8
    assert CHECKS[0].scenario not in {each.scenario for each in CRITERIA}


def test_a_known_region_is_recovered_on_wirings_that_are_never_reused(monkeypatch):
    calibration, seeds = searched(monkeypatch, lambda step: True)
    assert calibration.fits == [0.5 <= draw.values[STEP] < 1 for draw in calibration.search.draws]
    named = [(each.key, each.verdict) for each in calibration.constraints if each.verdict != "not constrained"]
    assert named == [(STEP, "pinned down")]
    assert len(set(seeds)) == len(seeds)
    page = calibration_page(calibration, "")
    assert "passes 5 of 5" in page
    assert "pin down 1 and push none to one side" in page
    assert f"| `{STEP}` | pinned down |" in page


@pytest.mark.slow
def test_the_checks_choose_nothing_and_can_fail(monkeypatch):
    first, _ = searched(monkeypatch, lambda step: True)
    second, _ = searched(monkeypatch, lambda step: step != first.best.values[STEP])
    assert second.best == first.best
    assert "passes 0 of 5" in calibration_page(second, "")
    fallen = replace(second, best_measures=second.best_measures | {"alphabet": Measure(0.04, "", None, "share")})
    assert "does not give all three" in calibration_page(fallen, "")


def test_a_headline_is_measured_as_its_scenario_measures_it():
    spec = load_spec("worn", {"association.units": 300})
    found = measure_headlines(HeadlineJob(spec, 5, 2, CHECKS[3:]))
    judgements = perform(load_setup("e-x-noise-1960", spec, seed=5, machines=2), "claims").judgements
    assert [found[each.name] for each in CHECKS[3:]] == [each.share for each in judgements[1:3]]


@pytest.mark.slow
def test_the_best_fit_is_no_evidence_for_what_it_was_fitted_to(cli, performed, tmp_path):
    spec = write_spec(tmp_path, step_volts=[2.5, 3.2], imbalance=[0.05, 0.1])
    options = ("calibrate", "--spec", spec, "--samples", 3, "--machines", 1, "--processes", 1, "--json")
    found = cli(*options).json
    with (tmp_path / "calibration/samples.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    fits = [row for row in rows if (row["alphabet"], row["two_typefaces"], row["e_x"]) == ("1", "1", "1")]
    assert fits == [row for row in rows if row["fits"] == "1"]
    assert len(fits) == found["fits"] > 0

    best = load_spec(tmp_path / "calibration/best-fit.toml")
    assert {key: each.value for key, each in best.entries.items() if each.grade == "fitted"} == found["best"]["values"]
    for each in (*CRITERIA, CHECKS[0]):
        verdict = perform(load_setup(each.scenario, best, machines=1), "claims").judgements[0].verdict
        assert (verdict == "untestable") == (each in CRITERIA)

    whole = len(performed)
    performed.limit = whole + whole // 2
    assert cli(*options, "--out", "cut").code == 130
    performed.limit = None
    cli(*options, "--out", "cut")
    assert len(performed) < 2 * whole + 7
    assert contents(tmp_path / "cut") == contents(tmp_path / "calibration")


@pytest.mark.slow
@pytest.mark.parametrize("edited", [False, True])
def test_no_region_is_a_finding_and_removes_an_earlier_spec_unless_it_was_edited(cli, monkeypatch, tmp_path, edited):
    searched(monkeypatch, lambda step: True, samples=1)
    options = ("calibrate", "--samples", 3, "--machines", 1, "--processes", 1, "--spec")
    assert cli(*options, write_spec(tmp_path, step_volts=[0.6, 0.9])).code == 0
    best = tmp_path / "calibration/best-fit.toml"
    text = best.read_text()
    if edited:
        best.write_text(text + "# My notes")
    narrow = write_spec(tmp_path, step_volts=[0.2, 0.4])
    assert "--force" in cli(*options, narrow).err
    finished = cli(*options, narrow, "--force")
    assert (finished.code, "No region was found" in finished.out) == (0, True)
    left = contents(tmp_path / "calibration")
    assert sorted(set(left) - {best.name}) == ["constants.png", "region.png", "report.md", "samples.csv"]
    assert left.get(best.name, b"").endswith(b"# My notes") == (best.name in left) == edited
    assert ("not from this search" in finished.err) == edited


def test_a_spec_that_cannot_run_the_tasks_is_refused_at_once(cli, performed):
    finished = cli("calibrate", "--set", "response.units=4", "--processes", 1)
    assert (finished.code, "26 labels are too many" in finished.err, performed) == (2, True, [])
