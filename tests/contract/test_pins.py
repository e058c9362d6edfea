"""Results and frames stay what they were when they were pinned. tests/fixtures/make_pins.py makes the pins."""

import pytest
from PIL import Image, ImageChops

from tests.fixtures import make_pins
from tests.fixtures.make_pins import PANEL_FRAMES, PINS, RUNS, read_pin

SLOW = {name for name in RUNS if name.endswith("-defaults")}
SLOW |= {"travel-and-step", "worn-damage-events", *(f"rosenblatt-1958-fig{number}" for number in (8, 9, 10))}
SLOW |= {"hurried-operator", "hurried", "damage", "two-cards-1958"}


def nearly(number):
    """Means and equations pass through logarithms and sums, whose last digits vary between computers."""
    return None if number is None else pytest.approx(number, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) if name in SLOW else name for name in RUNS]
)
def test_a_run_gives_its_pinned_results(cli, tmp_path, name):
    run = cli("run", *RUNS[name].split(), "--out", "results", "--json")
    assert run.code == 0, run.err
    results, pinned = make_pins.results_of(run.json, tmp_path / "results"), read_pin(name)
    assert results["checksum"] == pinned["checksum"]
    assert results["verdicts"] == pinned["verdicts"]
    assert results["measured"] == [nearly(number) for number in pinned["measured"]]
    for table in ("measures", "curve_sums"):
        for key, number in pinned[table].items():
            assert results[table][key] == nearly(number), key


def test_every_shipped_scenario_is_pinned(cli):
    assert {scenario["name"] for scenario in cli("list", "--json").json} == set(make_pins.SCENARIOS)


def assert_pinned(name, path):
    """Every pixel must match. A frame that differs under other libraries or on another platform skips the test."""
    with Image.open(path) as frame, Image.open(PINS / f"{name}.png") as pinned:
        assert frame.size == pinned.size
        changed = ImageChops.difference(frame.convert("RGB"), pinned.convert("RGB")).getbbox()
    if changed and make_pins.drawn_with() != read_pin("drawn-with"):
        pytest.skip(f"{name} differs, but it was pinned with {read_pin('drawn-with')}")
    assert not changed, f"{path} differs from {PINS / name}.png within the box {changed}"


@pytest.mark.parametrize("name", PANEL_FRAMES)
def test_the_panel_draws_its_pinned_frame(cli, tmp_path, name):
    run = cli("panel", *PANEL_FRAMES[name].split(), "--screenshot", "frame.png")
    assert run.code == 0, run.err
    assert_pinned(name, tmp_path / "frame.png")


@pytest.mark.slow
def test_the_kiosk_draws_its_pinned_frames(cli, tmp_path):
    for name, path in make_pins.take_kiosk_frames(cli, tmp_path).items():
        assert_pinned(name, path)
