"""A hardware-emulation simulator of the Mark I Perceptron."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from markone.version import __version__ as __version__

if TYPE_CHECKING:
    from markone.cards.images import load_card
    from markone.errors import InputError
    from markone.machine.machine import Machine
    from markone.spec.loading import load_spec

__all__ = ["InputError", "Machine", "load_card", "load_spec"]

# Imported on first use, so that `markone --help` loads neither numpy nor Pillow.
_HOMES = {
    "InputError": "errors",
    "Machine": "machine.machine",
    "load_card": "cards.images",
    "load_spec": "spec.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'markone' has no attribute {name!r}")
    return getattr(import_module(f"markone.{_HOMES[name]}"), name)
