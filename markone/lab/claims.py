"""Published claims, and the verdicts that a run gives them."""

import itertools
import json
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from markone.files.toml import Table
from markone.lab.findings import Measure
from markone.spec.schema import Grade
from markone.wording import number

Name = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=40)]
Verdict = Literal["agrees", "disagrees", "untestable"]

_ROUNDING = 1e-9


class Claim(Table):
    """Either `metric`, `published` and `tolerance` say how to test it, or `untestable` says why nothing can."""

    id: Name = ""
    """Unique in its scenario. A scenario gives one to a claim that has none; see `with_ids`."""
    text: str
    grade: Grade
    source: list[str] = Field(min_length=1)
    """How it is known: the original source first, then each step by which it reached us."""
    metric: str = ""
    published: float | None = None
    compare: Literal["near", "at-least", "at-most"] = "near"
    tolerance: float = Field(default=0, ge=0)
    reading: str = ""
    """How the source's words became a number, where it gives none."""
    untestable: str = ""
    if_agrees: str = ""
    if_disagrees: str = ""
    """Comments, each shown only beside that verdict."""

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if not self.untestable and not (self.metric and {"published", "tolerance"} <= self.model_fields_set):
            raise ValueError("a claim needs metric, published and tolerance, or else untestable with the reason")
        return self

    def holds(self, value: float) -> bool:
        """Return whether a measured value is within the tolerance of the published one."""
        assert self.published is not None
        excess = value - self.published
        miss = {"near": abs(excess), "at-least": -excess, "at-most": excess}[self.compare]
        return miss <= self.tolerance + _ROUNDING


def with_ids(claims: Sequence[Claim]) -> list[Claim]:
    """Return the claims, each with an id of its own.

    A claim that has none gets its first words and a hash of its text and metric, so its id survives a change of its
    tolerance and of the other claims. Claims with the same text and metric are numbered in order.

    Raises:
        ValueError: Two claims were given the same id.
    """
    given = Counter(claim.id for claim in claims if claim.id)
    if repeated := [name for name, count in given.items() if count > 1]:
        raise ValueError(f"two claims have the id {repeated[0]!r}")
    taken, named = set(given), []
    for claim in claims:
        if not claim.id:
            words = "-".join(re.findall(r"[a-z0-9]+", claim.text.lower())[:4])[:24].strip("-") or "claim"
            stem = f"{words}-{zlib.crc32(json.dumps([claim.text, claim.metric]).encode()):08x}"
            names = (stem if count == 1 else f"{stem}-{count}" for count in itertools.count(1))
            claim = claim.model_copy(update={"id": next(name for name in names if name not in taken)})
            taken.add(claim.id)
        named.append(claim)
    return named


@dataclass(frozen=True)
class Judgement:
    """A claim, with what a run measured for it and the verdict."""

    claim: Claim
    measure: Measure | None
    verdict: Verdict
    comment: str
    """Why the claim is untestable, or the scenario's comment on this verdict."""

    @property
    def measured(self) -> float | None:
        """The measured value, if there is one."""
        return self.measure.value if self.measure else None

    @property
    def close(self) -> bool:
        """Whether some value in the measure's interval would give the other verdict."""
        if self.verdict == "untestable" or not self.measure or not self.measure.interval:
            return False
        assert self.claim.published is not None
        low, high = self.measure.interval
        return len({self.claim.holds(value) for value in (low, high, min(max(self.claim.published, low), high))}) > 1

    @property
    def published_text(self) -> str:
        """The published value, in the measure's unit."""
        return "none" if self.claim.published is None else number(self.claim.published, self._unit)

    @property
    def measured_text(self) -> str:
        """The measured value, without its interval."""
        return number(self.measure.value, self._unit) if self.measure else "none"

    @property
    def acceptance(self) -> str:
        """The values that count as agreement, as in "at least 90%"; empty for an untestable claim."""
        claim, unit = self.claim, self._unit
        if claim.published is None or claim.untestable:
            return ""
        low, high = (round(claim.published + sign * claim.tolerance, 12) for sign in (-1, 1))
        if unit == "share":
            low, high = max(low, 0), min(high, 1)
        least, most = number(low, unit), number(high, unit)
        if claim.compare != "near":
            return f"at least {least}" if claim.compare == "at-least" else f"at most {most}"
        if low == high:
            return f"exactly {most}"
        if unit == "share":
            return f"{least.removesuffix('%')} to {most}"
        return f"{number(claim.published)} ± {number(claim.tolerance)}"

    @property
    def _unit(self) -> str:
        return self.measure.unit if self.measure else "number"


def judge(claim: Claim, measure: Measure | None, objection: str = "") -> Judgement:
    """Return the verdict on `claim`. An `objection` says why this run is no evidence, and makes it untestable."""
    if reason := claim.untestable or objection:
        return Judgement(claim, measure, "untestable", reason)
    if measure is None:
        return Judgement(claim, None, "untestable", f"This run did not measure {claim.metric}.")
    if claim.holds(measure.value):
        return Judgement(claim, measure, "agrees", claim.if_agrees)
    return Judgement(claim, measure, "disagrees", claim.if_disagrees)
