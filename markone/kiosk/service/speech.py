"""Turns text into sound, from a curator's recording or else with the system's synthesiser, espeak-ng."""

import re
import subprocess
from typing import NamedTuple

SYNTHESISER = "espeak-ng"
_TIMEOUT_SECONDS = 20
_MARKUP = re.compile(r"[\[\]\x00-\x09\x0b-\x1f]")
"""espeak-ng reads [[phonemes]] in double brackets, and commands after a control character."""


class Utterance(NamedTuple):
    """One text to speak."""

    text: str
    voice: str
    """A voice of the synthesiser, such as "en"."""
    recording: str | None = None
    """The path of a sound file to play in its place."""


class SpeechError(RuntimeError):
    """The synthesiser is missing, lacks the voice, or failed."""


def synthesise(text: str, voice: str) -> bytes:
    """The text, spoken, as a WAV file. It is passed as data, and never read as an option or markup.

    Raises:
        SpeechError: Its message does not quote the text.
    """
    command = [SYNTHESISER, "--stdout", "--stdin", "-b", "1", "-v", voice]
    plain = _MARKUP.sub(" ", text).encode(errors="replace")
    try:
        done = subprocess.run(command, input=plain, capture_output=True, timeout=_TIMEOUT_SECONDS, check=False)
    except FileNotFoundError as error:
        raise SpeechError(f"{SYNTHESISER} is not installed") from error
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SpeechError(f"{SYNTHESISER} does not run ({type(error).__name__})") from error
    if done.returncode:
        raise SpeechError(f"{SYNTHESISER} cannot speak with the voice {voice!r}")
    return done.stdout
