"""The speed of the exhibit's machine, chosen for a visitor who watches it for a minute."""

from collections.abc import Generator

from markone.spec.loading import Spec

TURN_SECONDS = 1.2
LOOK_SECONDS = 0.3
PACE = {
    "potentiometer.step_volts": 2.2,
    "potentiometer.slew_seconds": TURN_SECONDS,
    "response.coding": "binary",
    "training.mode": "error-correction",
    "operator.card_change_seconds": 0.8,
    "operator.wait_seconds": 0.8,
    "operator.waits_for_motors": True,
}
"""The constants that the kiosk sets itself. Its step is the coarsest plausible one, so that every turn is visible."""

Script = Generator[float, None, None]
"""A generator for `Machine.perform`."""


def paced(spec: Spec, **training: str) -> Spec:
    """The spec with `PACE`, and any keys of its `training` table, overriding its own values."""
    return spec.with_settings(PACE | {f"training.{key}": value for key, value in training.items()}, source="The kiosk.")
