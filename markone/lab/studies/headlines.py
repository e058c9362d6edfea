"""The headline results: the claims reported of the Mark I, to be measured on any spec."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from statistics import median
from typing import Any

from markone.lab.claims import Claim
from markone.lab.kinds.standard.metrics import terms_of
from markone.lab.runs import Outcome, perform
from markone.lab.setups import Setup, load_setup
from markone.lab.studies.journal import Measures
from markone.spec.loading import Spec


@dataclass(frozen=True)
class Headline:
    """One claim of a shipped scenario. Methods that take `Measures` take those of `measure_headlines`."""

    name: str
    """Its key in CSV and JSON."""
    title: str
    scenario: str
    claim_id: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Changes to the scenario's own choices."""

    @property
    def claim(self) -> Claim:
        """Says what is measured, and which values agree with the source."""
        return _shipped(self.scenario).scenario.claim(self.claim_id)

    @property
    def variants(self) -> list[str]:
        """The variants that the claim needs."""
        return [term.point[0] for term in terms_of(self.claim.metric)]

    def setup(self, spec: Spec) -> Setup:
        """The scenario on this spec. Its own settings, such as the 240 A-units of E against X, override the spec's."""
        return replace(_shipped(self.scenario), base=spec).with_settings(self.settings)

    def holds(self, measures: Measures) -> bool:
        """Whether it was measured, and agrees."""
        return self.name in measures and self.claim.agrees_at(measures[self.name].value)

    def count(self, results: Iterable[Measures]) -> int:
        """In how many of the results it holds."""
        return sum(map(self.holds, results))

    def median_accuracy(self, results: Iterable[Measures]) -> float:
        """The median of its first variant's final accuracy."""
        return median(measures[f"{self.name}.accuracy"].value for measures in results)

    def margin(self, measures: Measures) -> float:
        """How far the measure could move before the claim failed; below 0 if it does."""
        return round(self.claim.margin(measures[self.name].value), 9)


ALPHABET = Headline(
    "alphabet", "Alphabet: wirings with no error after 40 exposures", "alphabet-1960", "no-errors-after-40"
)
TWO_TYPEFACES = Headline(
    "two_typefaces", "Two typefaces: wirings that never learn them", "two-typefaces-1960", "never-learned"
)
E_X = Headline("e_x", "E against X: pairs that both end perfect", "e-x-noise-1960", "both-perfect")
EIGHT_LETTERS = Headline(
    "eight_letters", "Eight letters in new positions: wirings 90% right", "eight-letters-1960", "random-positions"
)
EIGHT_TAUGHT = Headline(
    "eight_taught", "Eight letters on the taught cards: wirings 90% right", "eight-letters-1960", "taught-positions"
)
NAVY_85 = Headline(
    "navy_85", "With a second typeface: wirings about 85% right", "two-typefaces-1960", "right-85-percent"
)
NOISE_HELD = Headline("noise_held", "Under noise: pairs of which one holds", "e-x-noise-1960", "one-held")
NOISE_FELL = Headline("noise_fell", "Under noise: pairs of which one falls to about 75%", "e-x-noise-1960", "one-fell")


@dataclass(frozen=True)
class HeadlineJob:
    """Some headlines, to measure on so many machines of one spec."""

    spec: Spec
    seed: int
    machines: int
    headlines: tuple[Headline, ...]
    stops_at_failure: bool = False


def measure_headlines(job: HeadlineJob) -> Measures:
    """Under each headline's name, its `Judgement.deciding`; under `NAME.accuracy`, its first variant's final score."""
    measures: Measures = {}
    runs: dict[str, Outcome] = {}
    for headline in job.headlines:
        variants = headline.variants
        if (run := repr((headline.scenario, headline.settings, variants))) not in runs:
            setup = replace(headline.setup(job.spec), seed=job.seed, machines=job.machines)
            runs[run] = perform(setup, "claims", variants, processes=1)
        deciding = runs[run].judgement(headline.claim_id).deciding
        assert deciding
        measures[headline.name] = deciding
        measures[f"{headline.name}.accuracy"] = runs[run].measures[f"{variants[0]}.accuracy"]
        if job.stops_at_failure and not headline.holds(measures):
            break
    return measures


def checked_setups(spec: Spec, headlines: Iterable[Headline]) -> list[Setup]:
    """The headlines' setups, with their cards cached. Raises `InputError` if the spec cannot run one."""
    setups = []
    for headline in headlines:
        setups.append(headline.setup(spec))
        setups[-1].check("claims", headline.variants)
    return setups


@cache
def _shipped(scenario: str) -> Setup:
    return load_setup(scenario)
