"""What every scenario file holds, whatever its kind."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from markone.cards.deck import Deck
from markone.errors import InputError, suggestion
from markone.files.toml import Table, validate
from markone.lab.claims import Claim, with_ids
from markone.lab.conditions import Conditions
from markone.lab.findings import Findings
from markone.lab.grid import typed_value
from markone.machine.operator import lesson_cards
from markone.machine.state import MachineState, OperatorProgress, OperatorState
from markone.spec.loading import Spec, by_dotted_key
from markone.spec.schema import KEYS, MEANINGS, Constants
from markone.wording import listed

MAX_MACHINES = 100_000
STANDARD_KIND = "cabinet"
"""The `kind` of a scenario that names none."""

Origin = Literal["mark-i", "ibm-704", "paper", "textbook", "ours"]


class Assumption(Table):
    """A choice of the scenario's own that no historical source settles, with its plausible range."""

    key: str
    name: str = ""
    """What it is, in words that fit "the verdict turns with ... at 3"."""
    range: list[int | float] = Field(default=[], max_length=2)
    choices: list[str | bool] = Field(default=[], max_length=10)
    """In place of a range, for a key that is not a number."""
    why: str

    @model_validator(mode="after")
    def _has_values(self) -> Self:
        if len(self.range) != (0 if self.choices else 2):
            raise ValueError("an assumption needs either range, of two numbers, or choices")
        return self


class Scenario(Table):
    """The keys that every scenario file has. Each kind of experiment is a subclass that adds its own, and `run`."""

    checks_metrics: ClassVar[bool] = False
    """Whether the kind refuses a misspelt metric when the file is read. If not, `perform` does so after the run."""
    takes_a_machine: ClassVar[bool] = False
    """Whether it can start from `InputCache.start`, and has a `last_machine`."""

    kind: str = STANDARD_KIND
    title: str
    origin: Origin = "ours"
    summary: str = ""
    method: str = ""
    """Paragraphs, separated by blank lines. Like the summary, they must be true whatever the run finds."""
    copy_of: str = ""
    """The shipped scenario that this one was copied from. A spec fitted to that one is no evidence here either."""
    spec: str = "mark-i"
    set: dict[str, Any] = Field(default={})
    machines: int = Field(default=100, ge=1, le=MAX_MACHINES)
    assumptions: list[Assumption] = Field(default=[])
    claims: Annotated[list[Claim], AfterValidator(with_ids)] = Field(default=[])

    _stored: bool = False

    @abstractmethod
    def run(self, conditions: Conditions) -> Findings:
        """Do the experiment.

        The same conditions must give the same findings on any computer, and files are read only through
        `conditions.inputs`.
        """

    def constants(self) -> Collection[str]:
        """Return the keys of the spec that can change this experiment. Setting any other is refused."""
        return ()

    def specs(self, conditions: Conditions) -> list[Spec]:
        """Return every spec that the run uses, and raise `InputError` for whatever is known to be wrong beforehand."""
        return [conditions.spec] if self.constants() else []

    def first_training(self, conditions: Conditions) -> tuple[Spec, Deck, int] | None:
        """Return the spec, deck and number of lessons of the run's first machine; None if it runs no `Ensemble`."""
        return None

    def first_machine(self, conditions: Conditions) -> tuple[MachineState, OperatorState] | None:
        """Return the run's first machine, and an operator with its lessons in order; None if there is none."""
        if (training := self.first_training(conditions)) is None:
            return None
        spec, deck, lessons = training
        operator = OperatorState(lesson_cards(deck, conditions.seed, 0, lessons), False, OperatorProgress())
        return MachineState.new(spec, deck.labels, conditions.seed), operator

    def last_machine(self, conditions: Conditions) -> tuple[MachineState, OperatorState]:
        """Return the run's first machine as the run leaves it, with an operator who has its last cards."""
        raise InputError("only a standard scenario has a machine to save")

    def set_for(self, start: MachineState | None) -> dict[str, Any]:
        """Return `[set]`; for a stored machine, without the constants that are built into it."""
        of_spec, unknown = split_settings(self.set)
        free = {key: value for key, value in of_spec.items() if not (key in KEYS and KEYS[key].built_in)}
        return free | unknown if start else self.set

    def remarks(self, conditions: Conditions) -> list[str]:
        """Return a sentence for each way in which the scenario overrules the user's options, or they overrule it."""
        inputs, used = conditions.inputs, self.constants()
        keys = [key for key in split_settings(self.set)[0] if key not in conditions.settings]
        remarks = overruled("The scenario", conditions, conditions.spec, [key for key in keys if key in used])
        if inputs.start:
            asked = {
                key: each["value"] if isinstance(each, dict) else each
                for key, each in split_settings(self.set)[0].items()
            }
            if kept := [key for key in keys if KEYS[key].built_in and asked[key] != conditions.spec.entries[key].value]:
                remarks.append(f"{inputs.start_name} is already wired, so it keeps its own {listed(kept)}.")
            if conditions.machines > 1:
                remarks.append(
                    f"Every machine is a copy of {inputs.start_name}, with its own noise and order of cards."
                )
        return remarks

    @property
    def of_hardware(self) -> bool:
        """Whether the machine's timings and flaws bear on the claims. A program or a theorem has no motors."""
        return self.origin in ("mark-i", "ours")

    def claims_resting_on(self, key: str) -> list[Claim]:
        """Return the testable claims whose measure this key, of the spec or of the scenario, might change."""
        return [claim for claim in self.claims if not claim.untestable]

    def claim(self, claim_id: str) -> Claim:
        """Return the claim with this id, or raise `InputError`."""
        by_id = {claim.id: claim for claim in self.claims}
        if claim_id not in by_id:
            raise InputError(f"there is no claim {claim_id!r}; {suggestion(claim_id, by_id)}")
        return by_id[claim_id]

    def value_of(self, key: str) -> Any:
        """Return the value of one of the scenario's own keys, such as "cards.noise", or raise `InputError`."""
        holder, last = _find(self.model_dump(), key)
        return holder[last]

    def document(self) -> dict[str, Any]:
        """Return the tables of the scenario's file with every default written out, as a record stores them."""
        return self.model_dump()

    def with_settings(self, settings: Mapping[str, Any], source: object) -> Self:
        """Return a copy with other values for some of its own dotted keys. The items of a list count from 1.

        Raises:
            InputError: A key is unknown or a value is impossible. The message starts with `source`.
        """
        if not settings:
            return self
        tables = self.model_dump(exclude_unset=True)
        own = {name: value for name, value in self.model_dump().items() if name not in Scenario.model_fields}
        for key, value in settings.items():
            if key.split(".")[0] not in own:
                inner = [f"{name}.{part}" for name, table in own.items() if isinstance(table, dict) for part in table]
                near = [known for known in (*MEANINGS, *inner) if known.endswith(f".{key}")]
                raise InputError(f"{source}: unknown key {key!r}; {suggestion(key, near or [*MEANINGS, *inner, *own])}")
            holder, last = _find(tables, key, create=True)
            holder[last] = value
        return validate(type(self), tables, source, {"stored": self._stored})

    @model_validator(mode="after")
    def _check_assumptions(self, info: ValidationInfo) -> Self:
        self._stored = is_stored(info)
        for assumption in self.assumptions:
            self.value_of(assumption.key)
        return self


def is_stored(info: ValidationInfo) -> bool:
    """Whether the scenario being validated comes from a record.

    A record lists every key, so the checks for a key that was typed to no effect do not apply to it. Nor do checks
    against shipped files.
    """
    return bool(info.context and info.context.get("stored"))


def overruled(who: str, conditions: Conditions, spec: Spec, keys: Collection[str]) -> list[str]:
    """Return a sentence that says which of these keys have other values in `spec` than the user's spec gives them."""
    users = conditions.users_spec
    changes = [
        f"{key} = {typed_value(spec.value_of(key))} in place of {typed_value(users.value_of(key))}"
        for key in keys
        if users and spec.value_of(key) != users.value_of(key)
    ]
    whose = conditions.inputs.start_name or (users and f"the spec {users.name}")
    return [f"{who} overrules {whose}, with {listed(changes)}."] if changes else []


def split_settings(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the settings of the spec and those of the scenario, by dotted key. They may come dotted or nested."""
    of_spec: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, given in by_dotted_key(settings).items():
        (of_spec if key.split(".")[0] in Constants.model_fields else own)[key] = given
    return of_spec, own


def _find(tables: dict[str, Any], key: str, *, create: bool = False) -> tuple[Any, Any]:
    """The table or list that holds a dotted key, and its key or index there. `create` adds missing tables."""
    holder: Any = None
    place: Any = None
    inner: Any = tables
    for part in key.split("."):
        if inner is None and create:
            inner = holder[place] = {}
        holder = inner
        if isinstance(holder, list) and part.isdecimal() and 1 <= int(part) <= len(holder):
            place, inner = int(part) - 1, holder[int(part) - 1]
        elif isinstance(holder, dict) and (create or part in holder):
            place, inner = part, holder.get(part)
        else:
            hint = f"; {suggestion(part, holder)}" if isinstance(holder, dict) else ""
            raise InputError(f"the scenario has no key {key!r}{hint}")
    return holder, place
