"""The keys that operate the exhibit. Arcade buttons are wired as a keyboard, so they are keys too.

A name means what `ui.input.key_code` reads: "z" is the key that types z, or in a Russian layout the key at its place.
"""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Annotated, Self

import pygame
from pydantic import AfterValidator, BeforeValidator, model_validator

from markone.errors import suggestion
from markone.files.toml import Table

_OTHER_NAMES = {"enter": "return", "esc": "escape", "keypad enter": "enter"}


@cache
def _codes() -> dict[str, int]:
    """Key codes by name. pygame's "enter" is the keypad's, which is not the key that people mean by it."""
    codes = {pygame.key.name(code): code for name, code in vars(pygame).items() if name.startswith("K_") and code}
    return codes | {name: codes[meant] for name, meant in _OTHER_NAMES.items()}


def _listed(given: object) -> object:
    return [str(key) if type(key) is int else key for key in (given if isinstance(given, list) else [given])]


def _known(names: Iterable[str]) -> tuple[str, ...]:
    names = tuple(" ".join(name.lower().split()) for name in names)
    for name in names:
        if name not in _codes():
            raise ValueError(f"there is no key named {name!r}; {suggestion(name, _codes())}")
    return names


_Names = Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_known)]


class Keys(Table):
    """The names of the keys for each action. A key that is set for one action is taken from its default action."""

    next: _Names = ("right", "down", "tab")
    previous: _Names = ("left", "up")
    select: _Names = ("enter", "keypad enter", "space")
    start_over: _Names = ("escape", "backspace")
    language: _Names = ("l",)
    it_is_a: _Names = ("a",)
    it_is_b: _Names = ("b",)
    speech: _Names = ("s",)
    staff: _Names = ("f1",)

    @cached_property
    def actions(self) -> dict[int, str]:
        """The action of each pygame key code."""
        defaults_first = sorted(type(self).model_fields, key=lambda action: action in self.model_fields_set)
        return {_codes()[name]: action for action in defaults_first for name in getattr(self, action)}

    def action(self, code: int, right_to_left: bool = False) -> str | None:
        """The action of a key. Where the screen is mirrored, so are the default left and right arrows."""
        if right_to_left and not self.model_fields_set & {"next", "previous"}:
            code = {pygame.K_LEFT: pygame.K_RIGHT, pygame.K_RIGHT: pygame.K_LEFT}.get(code, code)
        return self.actions.get(code)

    @model_validator(mode="after")
    def _check_usable(self) -> Self:
        for action in sorted(self.model_fields_set):
            for name in getattr(self, action):
                if (other := self.actions[_codes()[name]]) != action:
                    raise ValueError(f"the key {name!r} is given to both {action} and {other}")
        for action in ("next", "select"):
            if action not in self.actions.values():
                raise ValueError(f"{action} is left with no key, so the exhibit could not be worked by keys")
        return self
