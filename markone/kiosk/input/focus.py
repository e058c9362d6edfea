"""Which target the select key will press."""

from collections.abc import Sequence


class Focus:
    """Rests on the target that the screen suggests, until the visitor moves it or the suggestion changes."""

    def __init__(self) -> None:
        self.name: str | None = None
        self._suggestion: tuple[object, str | None] | None = None

    def follow(self, screen: object, names: Sequence[str], suggested: str | None) -> None:
        if self._suggestion != (screen, suggested) or self.name not in names:
            self._suggestion, self.name = (screen, suggested), suggested if suggested in names else None

    def move(self, names: Sequence[str], step: int) -> None:
        place = names.index(self.name) + step if self.name in names else min(0, step)
        self.name = names[place % len(names)]
