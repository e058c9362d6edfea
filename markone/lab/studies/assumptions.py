"""Which guesses can bear on a run's claims, the values at which to try them, and their names in words."""

from collections.abc import Iterable
from typing import Any

from markone.errors import InputError
from markone.lab.scenario import split_settings
from markone.lab.setups import Setup
from markone.spec.loading import Spec
from markone.wording import constant

KeyValue = tuple[str, Any]

_PLAUSIBLE_CHOICES = {"training.reinforcement": ["alpha", "gamma"], "training.mode": ["error-correction", "forced"]}
"""What stands for a range, where an assumed constant is a choice."""

_WAITS = (
    *("photocell.settle_seconds", "photocell.linger_seconds", "potentiometer.lag_seconds"),
    *("association.delay_seconds", "association.pull_in_seconds", "association.drop_out_seconds"),
    *("operator.card_change_seconds", "operator.wait_seconds"),
)
_NAMES = {
    "camera.uneven_lighting": "uneven lighting",
    "camera.placement_error_cells": "the error in placing a card",
    "retina.side": "the side of the retina",
    "photocell.threshold": "the photocells' threshold",
    "photocell.settle_seconds": "the photocells' settling time",
    "photocell.linger_seconds": "the photocells' lingering",
    "photocell.noise": "noise in the photocells",
    "photocell.sensitivity_spread": "the spread in the photocells' sensitivity",
    "association.units": "the number of A-units",
    "association.excitatory": "an A-unit's excitatory wires",
    "association.inhibitory": "an A-unit's inhibitory wires",
    "association.threshold": "the A-units' threshold",
    "association.threshold_spread": "the spread in the A-units' thresholds",
    "association.delay_seconds": "the relays' delay",
    "association.pull_in_seconds": "the relays' pull-in time",
    "association.drop_out_seconds": "the relays' drop-out time",
    "potentiometer.travel_volts": "the travel to a stop",
    "potentiometer.step_volts": "the size of a step",
    "potentiometer.slew_seconds": "the time for a step",
    "potentiometer.lag_seconds": "the motors' lag",
    "potentiometer.spin_up_seconds": "the motors' spin-up time",
    "potentiometer.coast_seconds": "the motors' coasting time",
    "potentiometer.step_noise": "noise in a step",
    "potentiometer.speed_spread": "the spread in motor speeds",
    "potentiometer.imbalance": "the motors' imbalance",
    "potentiometer.backlash_volts": "backlash",
    "potentiometer.wiper_noise_volts": "wiper noise",
    "potentiometer.decay_per_lesson": "decay in a lesson",
    "potentiometer.decay_per_second": "decay in a second",
    "potentiometer.zeroing_error_volts": "the error in zeroing",
    "response.dead_zone_volts": "the R-units' dead zone",
    "response.offset_volts": "the R-units' offset",
    "response.noise_volts": "noise in the R-units",
    "training.mode": "the way of training",
    "training.reinforcement": "the rule of reinforcement",
    "training.wrong_label_rate": "the trainer's share of wrong labels",
    "operator.card_change_seconds": "the time to change a card",
    "operator.wait_seconds": "the operator's wait",
    "faults.dead_cells": "dead photocells",
    "faults.stuck_cells": "stuck photocells",
    "faults.broken_wires": "broken wires",
    "faults.dead_a_units": "dead A-units",
    "faults.stuck_motors": "stuck motors",
    "faults.reversed_motors": "reversed motors",
}
_UNITS = {"_cells": ("cell", "cells"), "_volts": ("V", "V"), "_seconds": ("s", "s"), "_degrees": ("degree", "degrees")}


def assumption_changes(setup: Setup) -> list[KeyValue]:
    """Return each assumption of the spec and of the scenario at each end of its range, or at its other choices.

    The user's settings are left alone, and so is whatever cannot change a claim's measure.
    """
    scenario, spec = setup.scenario, setup.spec
    used, chosen = scenario.constants(), split_settings(scenario.set)[0]
    values: dict[str, Iterable[Any]] = {
        key: _PLAUSIBLE_CHOICES[key] if entry.value in _PLAUSIBLE_CHOICES.get(key, ()) else entry.range or []
        for key, entry in spec.entries.items()
        if entry.grade in ("assumed", "fitted") and key in used and (scenario.of_hardware or key in chosen)
    }
    values |= {assumption.key: assumption.range or assumption.choices for assumption in scenario.assumptions}
    free = [key for key in values if key not in setup.settings and scenario.claims_resting_on(key)]
    changes = [change for key in free for change in other_values(key, value_of(setup, key), values[key])]
    if any("minutes" in claim.metric for claim in scenario.claims):
        return changes
    return [change for change in changes if not _only_takes_time(setup, *change)]


def is_waited_out(key: str, spec: Spec) -> bool:
    """Return whether this constant decides only how long the run of this spec takes, and none of its answers."""
    motor = spec.potentiometer
    plain_step = key == "potentiometer.slew_seconds" and not motor.spin_up_seconds and not motor.coast_seconds
    return (key in _WAITS or plain_step) and not spec.clock_reasons()


def other_values(key: str, present: Any, values: Iterable[Any]) -> list[KeyValue]:
    """Return the key with each distinct value but the present one."""
    return [(key, value) for value in dict.fromkeys(values) if value != present]


def value_of(setup: Setup, key: str) -> Any:
    """Return the value of a key of the spec or of the scenario."""
    entries = setup.spec.entries
    return entries[key].value if key in entries else setup.scenario.value_of(key)


def name_of(setup: Setup, key: str) -> str:
    """Return an assumption's name in words, such as "noise in the photocells"."""
    given = {assumption.key: assumption.name for assumption in setup.scenario.assumptions}
    return given.get(key) or _NAMES.get(key) or key


def change_in_words(setup: Setup, key: str, value: Any) -> str:
    """Return a phrase such as "the size of a step at 2.2 V"."""
    if isinstance(value, str | bool):
        return f"{name_of(setup, key)} set to {constant(value)}"
    unit = next((names[value != 1] for ending, names in _UNITS.items() if key.endswith(ending)), "")
    return f"{name_of(setup, key)} at {constant(value)} {unit}".strip()


def _only_takes_time(setup: Setup, key: str, value: Any) -> bool:
    if not is_waited_out(key, setup.spec):
        return False
    try:
        specs = [*setup.check("claims"), *setup.with_settings({key: value}).check("claims")]
    except InputError:
        return False
    return all(is_waited_out(key, spec) for spec in specs)
