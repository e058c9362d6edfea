"""What every scenario file holds, and what every kind of experiment is given to run on."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from markone.cards.deck import Deck
from markone.errors import InputError, suggestion
from markone.files.toml import Table, validate
from markone.lab.claims import Claim, with_ids
from markone.lab.findings import Findings
from markone.machine.engines import Engine
from markone.spec.loading import Spec, load_spec
from markone.spec.schema import MEANINGS, Constants


@dataclass
class InputCache:
    folder: Path | None
    """Where the scenario's paths start. None for a record's inputs, which opens no file and draws no card."""
    specs: dict[str, Spec] = field(default_factory=dict)
    decks: dict[str, Deck] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was noticed in reading the cards."""

    def spec(self, name: str) -> Spec:
        if name not in self.specs:
            self.specs[name] = load_spec(name, folder=self._open(f"the spec {name!r}"))
        return self.specs[name]

    def deck(self, key: str, make: Callable[[Path], Deck]) -> Deck:
        """The deck kept under `key`, made from the scenario's folder when first asked for."""
        if key not in self.decks:
            self.decks[key] = make(self._open("these cards"))
        return self.decks[key]

    def copy(self) -> "InputCache":
        """A inputs that starts with the same things, and whose additions stay its own."""
        return InputCache(self.folder, dict(self.specs), dict(self.decks), list(self.notes))

    def _open(self, wanted: str) -> Path:
        if self.folder is None:
            raise InputError(f"the record does not hold {wanted}")
        return self.folder


MAX_MACHINES = 100_000
STANDARD_KIND = "cabinet"

Origin = Literal["mark-i", "ibm-704", "paper", "textbook", "ours"]
Scope = Literal["report", "measures", "claims"]
"""How much is wanted: everything; the curves and measures; or no more than the claims need."""
Progress = Callable[[int, int], None]
"""Called with (done, total)."""


@dataclass(frozen=True)
class Conditions:
    spec: Spec
    """The chosen spec, under the scenario's settings and then the user's."""
    settings: Mapping[str, Any]
    """The user's settings, of the spec and of the scenario's own keys."""
    seed: int
    machines: int
    engine: Engine | None
    scope: Scope
    variants: Collection[str] | None
    """The variants wanted; None for all."""
    inputs: InputCache
    progress: Progress


class Assumption(Table):
    """A choice of the scenario's own, on which the record is silent."""

    key: str
    range: list[int | float] = Field(min_length=2, max_length=2)
    why: str


class Scenario(Table):
    """A kind of experiment adds its own tables, and `run`."""

    checks_metrics: ClassVar[bool] = False
    """Whether a misspelt metric is refused on reading, so that one missing from a run was out of its reach."""

    kind: str = STANDARD_KIND
    title: str
    origin: Origin = "ours"
    summary: str = ""
    method: str = ""
    """Paragraphs, parted by blank lines. Like the summary, they must hold whatever the run finds."""
    copy_of: str = ""
    """The shipped scenario that this one began as; a spec fitted to that is no evidence here either."""
    spec: str = "mark-i"
    set: dict[str, Any] = Field(default={})
    machines: int = Field(default=100, ge=1, le=MAX_MACHINES)
    assumptions: list[Assumption] = Field(default=[])
    claims: Annotated[list[Claim], AfterValidator(with_ids)] = Field(default=[])

    @abstractmethod
    def run(self, conditions: Conditions) -> Findings:
        """The same findings for the same conditions, on any computer, from no file but the inputs's."""

    def constants(self) -> Collection[str]:
        """The keys of the spec that can change this experiment. Setting any other is refused."""
        return ()

    def specs(self, conditions: Conditions) -> list[Spec]:
        """Every spec that the run uses. Raises, before any work, whatever can be known to be wrong."""
        return [conditions.spec] if self.constants() else []

    def first_machine(self, conditions: Conditions) -> tuple[Spec, Deck] | None:
        """The first machine's spec, and its cards in the order taught; None if the experiment is not on the cabinet."""
        return None

    @property
    def of_hardware(self) -> bool:
        """Whether the cabinet's own timings and flaws bear on the claims. A program or a theorem has no motors."""
        return self.origin in ("mark-i", "ours")

    def claim(self, claim_id: str) -> Claim:
        """Return the claim with this id, or raise `InputError`."""
        by_id = {claim.id: claim for claim in self.claims}
        if claim_id not in by_id:
            raise InputError(f"there is no claim {claim_id!r}; {suggestion(claim_id, by_id)}")
        return by_id[claim_id]

    def value_of(self, key: str) -> Any:
        """The value under a dotted key of the scenario's own."""
        holder, last = _find(self.model_dump(), key)
        return holder[last]

    def with_settings(self, settings: Mapping[str, Any], source: object) -> Self:
        """A copy with other values under some dotted keys; the items of a list count from 1."""
        if not settings:
            return self
        tables, whole = self.model_dump(exclude_unset=True), self.model_dump()
        for key, value in settings.items():
            if key.split(".")[0] in Scenario.model_fields or key.split(".")[0] not in whole:
                own = [name for name in whole if name not in Scenario.model_fields]
                inner = [f"{name}.{part}" for name in own if isinstance(whole[name], dict) for part in whole[name]]
                near = [known for known in (*MEANINGS, *inner) if known.endswith(f".{key}")]
                raise InputError(f"{source}: unknown key {key!r}; {suggestion(key, near or [*MEANINGS, *inner, *own])}")
            holder, last = _find(tables, key, making=True)
            holder[last] = value
        return validate(type(self), tables, source)

    @model_validator(mode="after")
    def _assumptions_exist(self) -> Self:
        for assumption in self.assumptions:
            self.value_of(assumption.key)
        return self


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Lets an error inside say where in a scenario it lies."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {str(error).removeprefix('settings: ')}") from error


def split_settings(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """(the spec's, the scenario's own), by dotted key, whether they came so or as a table for each part."""
    of_spec: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, given in settings.items():
        nested = isinstance(given, Mapping) and "." not in key
        flat = {f"{key}.{name}": value for name, value in given.items()} if nested else {key: given}
        (of_spec if key.split(".")[0] in Constants.model_fields else own).update(flat)
    return of_spec, own


def _find(tables: dict[str, Any], key: str, *, making: bool = False) -> tuple[Any, Any]:
    """The table or list that holds a dotted key, and its place there."""
    holder: Any = None
    place: Any = None
    inner: Any = tables
    for part in key.split("."):
        if inner is None and making:
            inner = holder[place] = {}
        holder = inner
        if isinstance(holder, list) and part.isdecimal() and 1 <= int(part) <= len(holder):
            place, inner = int(part) - 1, holder[int(part) - 1]
        elif isinstance(holder, dict) and (making or part in holder):
            place, inner = part, holder.get(part)
        else:
            hint = f"; {suggestion(part, holder)}" if isinstance(holder, dict) else ""
            raise InputError(f"the scenario has no key {key!r}{hint}")
    return holder, place
