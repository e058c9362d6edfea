"""A hardware-emulation simulator of the Mark I Perceptron.

`run` does a whole experiment. Or start with `load_spec`, then build a `Machine` or an `Ensemble`. Cards come
from `load_card`, `read_folder` and `letter_deck`. Bad input raises `InputError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from markone.version import __version__

if TYPE_CHECKING:
    from markone.bench.compare import Tolerances, compare
    from markone.bench.link.client import LinkedRig, LinkError
    from markone.bench.rig import Rig
    from markone.bench.selftest import selftest
    from markone.bench.simulated_rig import SimulatedRig
    from markone.bench.trace import Trace
    from markone.bench.waves import write_vcd
    from markone.cards.camera import expose
    from markone.cards.card import Card
    from markone.cards.deck import Deck
    from markone.cards.figures import Pose, figure_light, figure_picture, letter_deck
    from markone.cards.folders import Folder, read_folder
    from markone.cards.images import card_from_image, load_card
    from markone.cards.strokes import card_from_strokes
    from markone.errors import InputError
    from markone.lab.report.result import RunResult, run
    from markone.lab.runs import perform
    from markone.lab.setups import load_setup
    from markone.machine.ensemble import Ensemble, TrainingLog
    from markone.machine.events import Event, Snapshot
    from markone.machine.machine import Machine
    from markone.machine.operator import Operator, Reading
    from markone.machine.recording import play, record
    from markone.machine.state import MachineState
    from markone.spec.loading import Spec, load_spec
    from markone.theory.separation import separate
    from markone.theory.textbook import Perceptron

# Each name is imported on first use, so that `markone --help` loads neither numpy nor Pillow.
_NAMES_BY_MODULE = {
    "bench.compare": ("Tolerances", "compare"),
    "bench.link.client": ("LinkedRig", "LinkError"),
    "bench.rig": ("Rig",),
    "bench.selftest": ("selftest",),
    "bench.simulated_rig": ("SimulatedRig",),
    "bench.trace": ("Trace",),
    "bench.waves": ("write_vcd",),
    "cards.camera": ("expose",),
    "cards.card": ("Card",),
    "cards.deck": ("Deck",),
    "cards.figures": ("Pose", "figure_light", "figure_picture", "letter_deck"),
    "cards.folders": ("Folder", "read_folder"),
    "cards.images": ("card_from_image", "load_card"),
    "cards.strokes": ("card_from_strokes",),
    "errors": ("InputError",),
    "lab.report.result": ("RunResult", "run"),
    "lab.runs": ("perform",),
    "lab.setups": ("load_setup",),
    "machine.ensemble": ("Ensemble", "TrainingLog"),
    "machine.events": ("Event", "Snapshot"),
    "machine.machine": ("Machine",),
    "machine.operator": ("Operator", "Reading"),
    "machine.recording": ("play", "record"),
    "machine.state": ("MachineState",),
    "spec.loading": ("Spec", "load_spec"),
    "theory.separation": ("separate",),
    "theory.textbook": ("Perceptron",),
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = [
    "Card",
    "Deck",
    "Ensemble",
    "Event",
    "Folder",
    "InputError",
    "LinkError",
    "LinkedRig",
    "Machine",
    "MachineState",
    "Operator",
    "Perceptron",
    "Pose",
    "Reading",
    "Rig",
    "RunResult",
    "SimulatedRig",
    "Snapshot",
    "Spec",
    "Tolerances",
    "Trace",
    "TrainingLog",
    "__version__",
    "card_from_image",
    "card_from_strokes",
    "compare",
    "expose",
    "figure_light",
    "figure_picture",
    "letter_deck",
    "load_card",
    "load_setup",
    "load_spec",
    "perform",
    "play",
    "read_folder",
    "record",
    "run",
    "selftest",
    "separate",
    "write_vcd",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'markone' has no attribute {name!r}")
    return getattr(import_module(f"markone.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
