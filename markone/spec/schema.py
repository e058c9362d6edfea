"""Every constant of the machine, with its meaning and its possible range. The values are in `assets/specs`.

A *spread* is a standard deviation between parts, fixed for a machine's life. *Noise* is drawn afresh for each card.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, cast

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from markone.core.arrays import Floats, Ints
from markone.core.response import Coding
from markone.core.rule import Mode, Reinforcement
from markone.core.shafts import STEP_TICKS
from markone.files.toml import Table
from markone.spec.units import microseconds

MAX_WIRES = 5_000_000
MAX_STEPS_TO_STOP = 1_000_000


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _unlimited(value: Any) -> Any:
    return math.inf if value == "unlimited" else value


Count = Annotated[int, BeforeValidator(_whole)]
Limit = Annotated[float, Field(allow_inf_nan=True), BeforeValidator(_unlimited)]


@dataclass(frozen=True)
class SpecKey:
    """What is declared about one key, beside its type and range."""

    meaning: str
    neutral: Any = None
    """The value at which the key has no effect, if there is one. A stored file that lacks the key takes it."""
    needs_clock: "bool | Callable[[Constants], str]" = False
    """True if any value but the neutral one makes results depend on time. A function gives the reason, or ""."""
    built_in: bool = False
    """Whether it decides the size, the wiring or the code, so that it cannot be changed on a machine that exists."""


def _key(meaning: str, *, neutral: Any = None, needs_clock: Any = False, built_in: bool = False, **bounds: Any) -> Any:
    field = Field(description=meaning, **bounds)
    field.metadata.append(SpecKey(meaning, neutral, needs_clock, built_in))
    return field


def _within(low: float, high: float, meaning: str, **declared: Any) -> Any:
    return _key(meaning, ge=low, le=high, **declared)


def _flaw(high: float, meaning: str, **declared: Any) -> Any:
    """A key from 0 to `high` that has no effect at 0."""
    return _within(0, high, meaning, neutral=0, **declared)


def _reads_too_soon(constants: "Constants") -> str:
    too_soon = microseconds(constants.operator.wait_seconds) < constants.settling_us
    return "shorter than the cells and relays take" if too_soon else ""


class PartConstants(Table):
    model_config = ConfigDict(strict=True)


class CameraConstants(PartConstants):
    uneven_lighting: float = _flaw(1, "Share by which the light falls from one side of the card to the other.")
    placement_error_cells: float = _flaw(10, "Noise in where a card stands, across and down.")


class RetinaConstants(PartConstants):
    side: Count = _within(1, 256, "Photocells along one side of the square retina.", built_in=True)


class PhotocellConstants(PartConstants):
    threshold: float = _within(0.001, 1, "Share of full light at which a cell fires.")
    settle_seconds: float = _flaw(3600, "Time for a cell's output to reach its new level.")
    linger_seconds: float = _flaw(3600, "Further time that the output takes when it falls.")
    sensitivity_spread: float = _flaw(1, "Spread of sensitivity, as a share.")
    noise: float = _flaw(1, "Noise in a cell's output, as a share of full light.")


class PlugboardConstants(PartConstants):
    max_fan_out: Limit = _key("Most wires from one cell; `inf` for no limit.", ge=1, neutral=math.inf, built_in=True)
    reach_cells: Limit = _key(
        "An A-unit's wires come from within this many cells of a random centre, across and down; `inf` for anywhere.",
        ge=0,
        neutral=math.inf,
        built_in=True,
    )


class AssociationConstants(PartConstants):
    units: Count = _within(1, 100_000, "A-units, each with one potentiometer.", built_in=True)
    excitatory: Count = _within(0, 400, "Excitatory wires to each A-unit.", built_in=True)
    inhibitory: Count = _within(0, 400, "Inhibitory wires to each A-unit.", built_in=True)
    threshold: Count = _within(-400, 400, "Excess of lit excitatory over lit inhibitory wires at which a unit fires.")
    delay_seconds: float = _flaw(3600, "Time for a relay to follow its inputs.")
    pull_in_seconds: float = _flaw(3600, "Further time for which a relay's input must hold before it closes.")
    drop_out_seconds: float = _flaw(3600, "Further time for which a relay's input must be absent before it opens.")
    threshold_spread: float = _flaw(100, "Spread of thresholds, in wires; each is then rounded to a whole wire.")


class PotentiometerConstants(PartConstants):
    travel_volts: Limit = _key("From the centre to either stop; `inf` for no stops.", gt=0, neutral=math.inf)
    step_volts: float = _within(0.0001, 1000, "One reinforcement.")
    slew_seconds: float = _within(0.00001, 3600, "Time for one step.")
    lag_seconds: float = _flaw(3600, "Time before a motor starts to turn.")
    spin_up_seconds: float = _flaw(3600, "Time constant with which a motor's speed rises while it has current.")
    coast_seconds: float = _flaw(3600, "Time constant with which a motor's speed dies away once its current is cut.")
    step_noise: float = _flaw(1, "Noise in each motor's travel from pulse to pulse, as a share.")
    speed_spread: float = _flaw(1, "Spread of motor speeds, as a share.")
    imbalance: float = _within(
        -0.9, 0.9, "Share by which every motor runs faster upward and slower downward.", neutral=0
    )
    backlash_volts: float = _flaw(100, "Motor travel lost on reversing.")
    wiper_noise_volts: float = _flaw(100, "Noise in each active unit's value, as its R-unit reads it.")
    decay_per_lesson: float = _flaw(1, "Share of each value lost whenever the trainer's switch is thrown.")
    decay_per_second: float = _flaw(1, "Share of each value lost at every whole second.", needs_clock=True)
    zeroing_error_volts: float = _flaw(100, "Noise in where zeroing leaves a shaft; a new machine has it too.")


class ResponseConstants(PartConstants):
    units: Count = _within(1, 32, "R-units in the cabinet. A task uses as many as its labels need.")
    coding: Coding = _key("`binary`, or `one-each` for an R-unit to every label.", built_in=True)
    gain: float = _within(0.0001, 1000, "Gain of the amplifier that adds up a source set's values.", neutral=1)
    rail_volts: Limit = _key(
        "The most that this amplifier gives, either way; `inf` for no limit.", gt=0, neutral=math.inf
    )
    dead_zone_volts: float = _flaw(10_000, "An R-unit is undecided while its sum is no farther than this from 0.")
    offset_volts: float = _flaw(1000, "Spread of the R-units' zero points.")
    noise_volts: float = _flaw(1000, "Noise in an R-unit's sum.")


class TrainingConstants(PartConstants):
    mode: Mode = _key("`error-correction`, `forced` or `spontaneous`.")
    reinforcement: Reinforcement = _key("`alpha`, or `gamma`, which keeps each source set's total.")
    wrong_label_rate: float = _flaw(1, "Share of lessons in which the trainer gives a wrong label.")


class OperatorConstants(PartConstants):
    card_change_seconds: float = _within(0, 3600, "Time to fetch the next card, while the last still stands.")
    wait_seconds: float = _within(
        0.001, 3600, "Time from showing a card to reading and correcting the answer.", needs_clock=_reads_too_soon
    )
    waits_for_motors: bool = _key(
        "Whether the operator lets the motors stop before going on.", neutral=True, needs_clock=True
    )


class FaultsConstants(PartConstants):
    dead_cells: Count = _flaw(65_536, "Photocells that never fire.")
    stuck_cells: Count = _flaw(65_536, "Photocells that always fire.")
    broken_wires: Count = _flaw(MAX_WIRES, "Plugboard wires that carry nothing.")
    dead_a_units: Count = _flaw(100_000, "A-units that never fire.")
    stuck_motors: Count = _flaw(100_000, "Motors that never turn.")
    reversed_motors: Count = _flaw(100_000, "Motors whose leads are swapped, so that they turn the wrong way.")
    strike_seconds: float = _flaw(
        10**9, "Machine time at which these faults strike; 0 has them from the start.", needs_clock=True
    )


class Constants(PartConstants):
    camera: CameraConstants
    retina: RetinaConstants
    photocell: PhotocellConstants
    plugboard: PlugboardConstants
    association: AssociationConstants
    potentiometer: PotentiometerConstants
    response: ResponseConstants
    training: TrainingConstants
    operator: OperatorConstants
    faults: FaultsConstants

    @property
    def settling_us(self) -> int:
        """The longest that the cells, and then the relays, take to follow a new card."""
        cell, relay = self.photocell, self.association
        hold_seconds = max(relay.pull_in_seconds, relay.drop_out_seconds)
        return sum(map(microseconds, (cell.settle_seconds, cell.linger_seconds, relay.delay_seconds, hold_seconds)))

    @property
    def cells(self) -> int:
        return self.retina.side**2

    @property
    def wires(self) -> int:
        return self.association.units * (self.association.excitatory + self.association.inhibitory)

    @property
    def ticks_per_volt(self) -> float:
        return STEP_TICKS / self.potentiometer.step_volts

    def volts(self, ticks: Ints) -> Floats:
        """Positions or sums, from the model's whole ticks."""
        return ticks / STEP_TICKS * self.potentiometer.step_volts

    def value_of(self, key: str) -> Any:
        """The constant under a dotted key."""
        part, name = key.split(".")
        return getattr(getattr(self, part), name)

    def clock_reasons(self) -> list[str]:
        """The settings that make results depend on time, so that only the event engine can run these constants."""
        reasons = []
        for name, key in KEYS.items():
            if callable(key.needs_clock):
                if reason := key.needs_clock(self):
                    reasons.append(f"{name} {reason}")
            elif key.needs_clock and (value := self.value_of(name)) != key.neutral:
                reasons.append(f"{name} = false" if value is False else name)
        return reasons

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        fan_out, travel = self.plugboard.max_fan_out, self.potentiometer.travel_volts
        wiring = "association.units x (association.excitatory + association.inhibitory)"
        if not 0 < self.wires <= MAX_WIRES:
            raise ValueError(f"{wiring} is {self.wires:,} wires; it must be from 1 to {MAX_WIRES:,}")
        if math.isfinite(fan_out) and not float(fan_out).is_integer():
            raise ValueError("plugboard.max_fan_out must be a whole number from 1, or inf")
        reach, sockets = self.plugboard.reach_cells, self.wires // self.association.units
        if math.isfinite(reach) and not float(reach).is_integer():
            raise ValueError("plugboard.reach_cells must be a whole number from 0, or inf")
        if sockets > (2 * reach + 1) ** 2 * fan_out:
            raise ValueError(
                f"the cells within plugboard.reach_cells = {reach:g} cannot feed an A-unit's {sockets} wires with "
                f"plugboard.max_fan_out = {fan_out:g}; raise either"
            )
        if self.wires > self.cells * fan_out:
            raise ValueError(
                f"{wiring} is {self.wires:,} wires, more than {self.cells:,} cells can feed with "
                f"plugboard.max_fan_out = {fan_out:g}; raise it to at least {math.ceil(self.wires / self.cells)}"
            )
        if math.isfinite(travel) and not 0.001 <= travel / self.potentiometer.step_volts <= MAX_STEPS_TO_STOP:
            raise ValueError(
                f"potentiometer.travel_volts must be from 0.001 to {MAX_STEPS_TO_STOP:,} times "
                "potentiometer.step_volts, or inf"
            )
        if self.response.rail_volts <= self.response.dead_zone_volts:
            raise ValueError("response.rail_volts must be above response.dead_zone_volts, or no R-unit could decide")
        if (
            max(self.potentiometer.spin_up_seconds, self.potentiometer.coast_seconds)
            > 100 * self.potentiometer.slew_seconds
        ):
            raise ValueError("potentiometer.spin_up_seconds and coast_seconds must be at most 100 times slew_seconds")
        faults, units = self.faults, self.association.units
        for key, count, parts in (
            ("faults.dead_cells + faults.stuck_cells", faults.dead_cells + faults.stuck_cells, self.cells),
            ("faults.broken_wires", faults.broken_wires, self.wires),
            ("faults.dead_a_units", faults.dead_a_units, units),
            ("faults.stuck_motors", faults.stuck_motors, units),
            ("faults.reversed_motors", faults.reversed_motors, units),
        ):
            if count > parts:
                raise ValueError(f"{key} cannot be {count:,}: it must be from 0 to {parts:,}, the number of such parts")
        return self


Grade = Literal["documented", "reported", "inferred", "assumed", "fitted"]

KEYS: dict[str, SpecKey] = {
    f"{part}.{name}": next(declared for declared in field.metadata if isinstance(declared, SpecKey))
    for part, table in Constants.model_fields.items()
    for name, field in cast(type[PartConstants], table.annotation).model_fields.items()
}
"""Every key of a spec, by its dotted name."""

MEANINGS = {name: key.meaning for name, key in KEYS.items()}
