"""The reported Mark I results, as the scenarios' claims state them, measured on any spec."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from markone.lab.claims import Claim
from markone.lab.kinds.standard.metrics import terms_of
from markone.lab.runs import Setup, load_setup
from markone.lab.studies.jobs import Measures, measure
from markone.spec.loading import Spec


@dataclass(frozen=True)
class Headline:
    name: str
    title: str
    scenario: str
    claim_id: str
    """The claim says what is measured, and which values agree with the record."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Changes to the scenario's own choices."""

    @property
    def claim(self) -> Claim:
        return _shipped(self.scenario).scenario.claim(self.claim_id)

    @property
    def variants(self) -> list[str]:
        return [term.point[0] for term in terms_of(self.claim.metric)]

    def setup(self, spec: Spec) -> Setup:
        """The scenario's own constants, such as the 240 A-units of E against X, lie over the spec's."""
        return replace(_shipped(self.scenario), base=spec).with_settings(self.settings)

    def holds(self, measures: Measures) -> bool:
        return self.name in measures and self.claim.holds(measures[self.name].value)

    def margin(self, measures: Measures) -> float:
        """How far the measure could move before the claim failed; below 0 if it does."""
        claim = self.claim
        assert claim.published is not None
        excess = measures[self.name].value - claim.published
        return round(claim.tolerance - {"near": abs(excess), "at-least": -excess, "at-most": excess}[claim.compare], 9)


ALPHABET = Headline(
    "alphabet", "Alphabet: wirings that learn it in 40 exposures", "alphabet-1960", "no-errors-after-40"
)
TWO_TYPEFACES = Headline(
    "two_typefaces", "Two typefaces: wirings that ever learn them", "two-typefaces-1960", "never-learned"
)
E_X = Headline("e_x", "E against X: wirings that end perfect", "e-x-noise-1960", "both-perfect")
EIGHT_LETTERS = Headline(
    "eight_letters", "Eight letters in any position: right", "eight-letters-1960", "random-positions"
)
NAVY_85 = Headline("navy_85", "With a second typeface: right", "two-typefaces-1960", "right-85-percent")
NOISE_HELD = Headline("noise_held", "Under noise, the one that held: right", "e-x-noise-1960", "one-held")
NOISE_FELL = Headline("noise_fell", "Under noise, the one that fell: right", "e-x-noise-1960", "one-fell")


@dataclass(frozen=True)
class Examination:
    """So many machines of one spec, put to some of the reported tasks."""

    spec: Spec
    seed: int
    machines: int
    headlines: tuple[Headline, ...]
    stops_at_failure: bool = False


def examine(examination: Examination) -> Measures:
    """Each headline's measure under its name, and under `NAME.accuracy` the final score of its first variant."""
    measures: Measures = {}
    runs: dict[str, Measures] = {}
    for headline in examination.headlines:
        variants = headline.variants
        if (run := repr((headline.scenario, headline.settings, variants))) not in runs:
            setup = replace(headline.setup(examination.spec), seed=examination.seed, machines=examination.machines)
            runs[run] = measure(setup, "claims", variants)
        measures[headline.name] = runs[run][headline.claim.metric]
        measures[f"{headline.name}.accuracy"] = runs[run][f"{variants[0]}.accuracy"]
        if examination.stops_at_failure and not headline.holds(measures):
            break
    return measures


def check_spec(spec: Spec, headlines: Iterable[Headline]) -> list[Setup]:
    """Refuse a spec that cannot sit these tasks. Returns their setups, with the cards on the shelves."""
    setups = []
    for headline in headlines:
        setups.append(headline.setup(spec))
        setups[-1].check("claims", headline.variants)
    return setups


@cache
def _shipped(scenario: str) -> Setup:
    return load_setup(scenario)
