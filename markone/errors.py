"""The one error that is the user's to fix."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, key or row and the cause; the command line prints it and exits 2."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or failing that a list of them."""
    choices = {choice.lower(): choice for choice in known}
    if nearest := get_close_matches(word.lower(), choices, n=1, cutoff=0.5):
        return f"did you mean {choices[nearest[0]]!r}?"
    return "choose from " + ", ".join(choices.values())


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Start the message of any `InputError` in the block with `place`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {str(error).removeprefix('settings: ')}") from error


def missing_extra(extra: str, feature: str) -> str:
    """The message for a feature whose optional libraries are not installed."""
    return f'{feature} needs the extra {extra!r}: {sys.executable} -m pip install "markone[{extra}]"'
