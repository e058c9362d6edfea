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
from markone.lab.bibliography import Work, works_cited
from markone.lab.findings import Measure
from markone.lab.scoring import share_measure
from markone.spec.schema import Grade
from markone.wording import number

Name = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=40)]
Verdict = Literal["agrees", "disagrees", "untestable"]

RARE = 0.05
"""The one rule for every report of a single run: it disagrees if a smaller share of the wirings would have given it."""

_ROUNDING = 1e-9


class Claim(Table):
    """Either `metric`, `published` and `tolerance` say how to test it, or `untestable` says why nothing can."""

    id: Name = ""
    """Unique in its scenario. A scenario gives one to a claim that has none; see `with_ids`."""
    text: str
    quotation: bool = False
    """Whether `text` is the source's own words. If not, it is a paraphrase."""
    grade: Grade
    source: list[str] = Field(min_length=1)
    """How it is known: the original source first, then each step by which it reached us."""
    metric: str = ""
    published: float | None = None
    compare: Literal["near", "at-least", "at-most"] = "near"
    tolerance: float = Field(default=0, ge=0)
    single_run: bool = False
    """Whether the source reports what one machine did. Each machine is then compared with it, and `RARE` decides."""
    reading: str = ""
    """How the source's words became a number, where it gives none."""
    other_reading_of: str = ""
    """The id of a claim that takes the same words of the source in another sense."""
    untestable: str = ""
    if_agrees: str = ""
    if_disagrees: str = ""
    """Comments, each shown only beside that verdict."""

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if not self.untestable and not (self.metric and {"published", "tolerance"} <= self.model_fields_set):
            raise ValueError("a claim needs metric, published and tolerance, or else untestable with the reason")
        return self

    @property
    def quoted_text(self) -> str:
        """The text, in quotation marks if it is a quotation."""
        return f"\u201c{self.text}\u201d" if self.quotation else self.text

    @property
    def works(self) -> list[Work]:
        """The works of the bibliography that its sources name."""
        return works_cited(self.source)

    def holds(self, value: float) -> bool:
        """Return whether a measured value, the ensemble's or one machine's, is within the tolerance."""
        return self._slack(value) >= -_ROUNDING

    def margin(self, deciding: float) -> float:
        """Return how far the value of `Judgement.deciding` could move before the claim failed; below 0 if it does."""
        return deciding - RARE if self.single_run else self._slack(deciding)

    def agrees_at(self, deciding: float) -> bool:
        """Return whether the verdict is "agrees" when `Judgement.deciding` has this value."""
        return self.margin(deciding) >= -_ROUNDING

    def _slack(self, value: float) -> float:
        assert self.published is not None
        excess = value - self.published
        return self.tolerance - {"near": abs(excess), "at-least": -excess, "at-most": excess}[self.compare]


def with_ids(claims: Sequence[Claim]) -> list[Claim]:
    """Return the claims, each with an id of its own.

    A claim that has none gets its first words and a hash of its text and metric, so its id survives a change of its
    tolerance and of the other claims. Claims with the same text and metric are numbered in order.

    Raises:
        ValueError: Two claims were given the same id, or `other_reading_of` names no other claim.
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
    for claim in named:
        if claim.other_reading_of and claim.other_reading_of not in taken - {claim.id}:
            raise ValueError(f"other_reading_of needs the id of another claim, not {claim.other_reading_of!r}")
    return named


@dataclass(frozen=True)
class Judgement:
    """A claim, with what a run measured for it and the verdict."""

    claim: Claim
    measure: Measure | None
    verdict: Verdict
    comment: str
    """Why the claim is untestable, or the scenario's comment on this verdict."""
    share: Measure | None = None
    """For a report of a single run: the share of the wirings that would have given it."""

    @property
    def share_of_machines(self) -> float | None:
        """The value of `share`; None if the claim is not about a single run, or was not measured."""
        return self.share.value if self.share else None

    @property
    def deciding(self) -> Measure | None:
        """What the verdict rests on, and what a report leads with: `share` if there is one, and else `measure`."""
        return self.share or self.measure

    @property
    def measured(self) -> float | None:
        """The measured value, if there is one."""
        return self.measure.value if self.measure and self.measure.exists else None

    @property
    def close(self) -> bool:
        """Whether some value in the 95% interval of `deciding` would give the other verdict."""
        if self.verdict == "untestable" or not self.deciding or not self.deciding.interval:
            return False
        assert self.claim.published is not None
        low, high = self.deciding.interval
        values = low, high, min(max(self.claim.published, low), high)
        return len({self.claim.agrees_at(value) for value in values}) > 1

    @property
    def close_reason(self) -> str:
        """A sentence that says what makes it a close call; empty if it is none."""
        if not self.close:
            return ""
        assert self.deciding
        limit = f"the limit of {number(RARE, 'share')} of wirings" if self.share else "the other verdict"
        return f"The 95% interval, {self.deciding.interval_text}, reaches {limit}; more machines would narrow it."

    @property
    def verdict_text(self) -> str:
        """The verdict, followed by ", a close call" if it is one."""
        return f"{self.verdict}, a close call" if self.close else self.verdict

    @property
    def share_text(self) -> str:
        """`share` in words, as in "56% (46 to 65%) of wirings would have given it"; empty if there is none."""
        return f"{self.share.text} of wirings would have given it" if self.share else ""

    @property
    def published_text(self) -> str:
        """The published value, in the measure's unit."""
        return "none" if self.claim.published is None else number(self.claim.published, self._unit)

    @property
    def measured_text(self) -> str:
        """The measured value, without its interval."""
        return "none" if self.measured is None else number(self.measured, self._unit)

    @property
    def acceptance(self) -> str:
        """What agreement needs, as in "at least 90%"; empty for an untestable claim."""
        if not self.claim.single_run or not self.accepted_values:
            return self.accepted_values
        needed = f"at least {number(RARE, 'share')} of wirings"
        if self.measure and self.measure.counts_machines:
            return needed
        return f"{needed} with {self.accepted_values}"

    @property
    def accepted_values(self) -> str:
        """The values that are within the tolerance, as in "80 to 90%"; empty for an untestable claim."""
        claim, unit = self.claim, self._unit
        if claim.published is None or claim.untestable:
            return ""
        low, high = (round(claim.published + sign * claim.tolerance, 12) for sign in (-1, 1))
        if unit == "share":
            low, high = max(low, 0), min(high, 1)
        least, most = number(low, unit), number(high, unit)
        if unit == "share" and claim.compare == "at-least" and low == 1:
            return least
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
    share = None
    if claim.single_run and claim.published is not None and measure and measure.by_machine is not None:
        gave = [claim.holds(value) for value in measure.by_machine.tolist()]
        share = share_measure(gave, "wirings that would have given the report")
    if reason := claim.untestable or objection:
        return Judgement(claim, measure, "untestable", reason, share)
    if measure is None:
        return Judgement(claim, None, "untestable", f"This run did not measure {claim.metric}.")
    if claim.single_run and share is None:
        reason = f"The claim is about a single run, and {claim.metric} has no value for each machine."
        return Judgement(claim, measure, "untestable", reason)
    if claim.agrees_at((share or measure).value):
        return Judgement(claim, measure, "agrees", claim.if_agrees, share)
    return Judgement(claim, measure, "disagrees", claim.if_disagrees, share)
