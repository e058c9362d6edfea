"""No historical verdict is a foregone conclusion: for each, some change of the machine or the data turns it."""

import pytest

from markone.lab.runs import perform
from markone.lab.setups import load_setup, shipped_names
from markone.theory.activity import pa_as_printed
from markone.theory.learning import recall_gamma
from tests.fixtures.make_pins import read_pin

HISTORICAL = ("mark-i", "ibm-704", "paper")
FIG = "rosenblatt-1958-fig"


def redrawn(equation=None):
    """The print as an exact draughtsman would have drawn it, from this equation or the figure's own."""

    def settings(figure):
        return {
            f"series.{number}.printed": [round((equation or figure.equation)(series, x), 3) for x in series.x]
            for number, series in enumerate(figure.series, 1)
            if getattr(series, "system", "") != "beta"
        }

    return settings


def beta_drawn_as_gamma(figure):
    beta = figure.series[1]
    return {"series.2.printed": [recall_gamma(beta.pa, beta.units, beta.share, beta.responses, x) for x in beta.x]}


TURNS = {
    # (scenario, claim): (machines, the change)
    ("alphabet-1960", "no-errors-after-40"): (4, {"association.threshold": 5}),
    ("two-typefaces-1960", "never-learned"): (4, {"association.excitatory": 5}),
    ("two-typefaces-1960", "right-85-percent"): (10, {"training.wrong_label_rate": 0.03}),
    ("two-typefaces-1960", "right-85-percent-untaught"): (
        10,
        {"variants.4.set.phases.2.add": {"typefaces": "block", "noise": 0.01}},
    ),
    **{
        ("two-cards-1958", f"after-fifty-{rule}"): (20, {"training.mode": "forced", "response.offset_volts": 300})
        for rule in ("alpha", "gamma")
    },
    ("e-x-noise-1960", "both-perfect"): (4, {"association.threshold": 4}),
    ("e-x-noise-1960", "one-held"): (4, {"cards.noise": 0.4}),
    ("e-x-noise-1960", "one-fell"): (4, {"cards.noise": 0.35}),
    ("eight-letters-1960", "random-positions"): (2, {"cards.shift_cells": 1}),
    ("eight-letters-1960", "taught-positions"): (2, {"association.units": 128}),
    ("left-right-1958", "corrective-97"): (4, {"association.threshold": 4}),
    ("left-right-1958", "forced-97"): (4, {"association.threshold": 4}),
    ("left-right-1958", "spontaneous-97"): (10, {"cards.size_cells": 3}),
    ("shapes-704", "square-diamond"): (100, {"procedure.lessons": 4}),
    ("shapes-704", "e-f"): (4, {"association.units": 10}),
    ("shapes-704", "e-x"): (4, {"association.units": 10}),
    ("spontaneous-1958", "separates-with-decay"): (20, {"potentiometer.decay_per_lesson": 0.1}),
    ("bivalent-1958", "printed-bits-independent"): (1, {"series.2.printed": [0.3, 0.6, 0.8, 0.9, 0.95]}),
    ("bivalent-1958", "machine-bits-independent"): (4, {"training.reinforcement": "alpha"}),
    **{(f"{FIG}4", f"equation-{panel}"): (1, redrawn()) for panel in "abc"},
    (f"{FIG}4", "equation-as-printed"): (1, redrawn(lambda series, x: pa_as_printed(x, *series.wiring))),
    **{(f"{FIG}4", f"machines-{panel}"): (4, {"build.side": 4}) for panel in "abc"},
    **{(f"{FIG}{number}", "equation"): (1, redrawn()) for number in (5, 7, 8, 11)},
    (f"{FIG}5", "machines"): (4, {"build.side": 4}),
    (f"{FIG}6", "machines"): (10, {"build.side": 4}),
    (f"{FIG}7", "recall-100"): (10, {"series.1.effective_units": 900}),
    (f"{FIG}7", "infinite-retina"): (10, {"series.1.effective_units": 900}),
    (f"{FIG}7", "recall-1000"): (100, {"series.1.effective_units": 400}),
    (f"{FIG}8", "recall-10"): (10, {"series.1.effective_units": 20}),
    (f"{FIG}8", "recall-100"): (10, {"series.1.effective_units": 20}),
    (f"{FIG}8", "recall-1000"): (10, {"series.1.effective_units": 500}),
    (f"{FIG}8", "alpha-by-means"): (20, {"panels.2.compare": "sum"}),
    (f"{FIG}8", "many-units"): (1, {"panels.1.side": 100}),
    (f"{FIG}8", "large-retina"): (1, {"panels.3.side": 20}),
    (f"{FIG}9", "equation"): (1, {"series.1.stimuli": 1200}),
    (f"{FIG}9", "few-units-by-means"): (10, {"series.3.stimuli": 50}),
    (f"{FIG}9", "many-units-by-sums"): (100, {"series.4.stimuli": 50}),
    (f"{FIG}9", "many-units-by-means"): (1, {"panels.1.side": 100}),
    (f"{FIG}9", "infinite-retina"): (1, {"series.1.effective_units": 500}),
    (f"{FIG}10", "alpha-equation"): (1, redrawn()),
    (f"{FIG}10", "gamma-equation"): (1, {"series.3.share": 0.3}),
    (f"{FIG}10", "gamma-machines"): (2, {"series.3.units": 1000}),
    (f"{FIG}10", "alpha-machines"): (2, {"series.1.spread": 1.0}),
    (f"{FIG}10", "beta-machines"): (2, beta_drawn_as_gamma),
    (f"{FIG}11", "limit-100"): (1, {"series.1.effective_units": 96}),
    (f"{FIG}11", "limit-200"): (1, {"classes.pc_between": 0.065}),
    (f"{FIG}11", "limit-500"): (1, {"classes.pc_between": 0.065}),
    (f"{FIG}11", "generalisation"): (2, {"panels.1.roam_cells": 1}),
    (f"{FIG}11", "class-overlap"): (2, {"panels.1.roam_cells": 2}),
}


def test_every_historical_claim_that_gets_a_verdict_has_a_change_that_turns_it():
    scenarios = {name: load_setup(name).scenario for name in shipped_names()}
    assert set(TURNS) == {
        (name, claim.id)
        for name, scenario in scenarios.items()
        for claim in scenario.claims
        if scenario.origin in HISTORICAL and not claim.untestable
    }


@pytest.mark.slow
@pytest.mark.parametrize(("name", "claim_id"), TURNS)
def test_the_change_turns_the_shipped_verdict(name, claim_id):
    machines, change = TURNS[name, claim_id]
    whole = load_setup(name, machines=machines)
    claim = whole.scenario.claim(claim_id)
    shipped = read_pin(f"{name}-defaults")["verdicts"][whole.scenario.claims.index(claim)]
    setup = whole.with_claims([claim])
    changed = setup.with_settings(change(setup.scenario) if callable(change) else change)
    before, after = (perform(each, "claims").judgement(claim_id) for each in (setup, changed))
    assert before.verdict == shipped, before.measured
    assert {before.verdict, after.verdict} == {"agrees", "disagrees"}, after.measured
