"""Decides what is spoken of each page, and when."""

from collections.abc import Callable, Iterable, Sequence

from markone.kiosk.config.exhibit import Exhibit
from markone.kiosk.service.speech import Utterance
from markone.kiosk.view.machine_view import HOLD_SECONDS
from markone.kiosk.view.page import KioskPage
from markone.ui.language import Language
from markone.wording import letter_widths

_SECONDS_PER_LETTER, _SECONDS_PER_WIDE_CHARACTER = 0.07, 0.3
"""Round figures for the synthesiser's usual pace."""
_LONGEST_WAIT_SECONDS = 120
_STEADY_SECONDS = HOLD_SECONDS + 0.05
"""New words must stand for this long, or "It cannot decide" would be said while the relays are still closing."""
_LONGEST_HOLD_SECONDS = 1.5


class Narrator:
    """Follows the pages of one visit, and calls `say(utterances, interrupt)` with what is new on them.

    What a press brings about is spoken at once. What happens by itself waits for its turn.
    """

    def __init__(self, exhibit: Exhibit, say: Callable[[Sequence[Utterance], bool], None]) -> None:
        self._exhibit, self._say = exhibit, say
        self._narration: list[str] | None = None
        """None while speech is off."""
        self._label: tuple[str, ...] = ()
        self._pressed = False
        self._shown: list[str] = []
        self._steady_seconds = self._held_seconds = 0.0
        self.seconds_left = 0.0
        """About how long the speech will go on."""

    def hear_press(self) -> None:
        """Note that the next change is the visitor's doing."""
        self._pressed = True

    def hush(self) -> None:
        """Stop speaking, and forget what was said."""
        if self._narration is not None:
            self._say([], True)
        self._narration, self._label, self.seconds_left = None, (), 0

    def follow(self, page: KioskPage, seconds: float) -> None:
        """Speak what has changed in the `seconds` since the last page."""
        self.seconds_left = max(0, self.seconds_left - seconds)
        self._steady_seconds = self._steady_seconds + seconds if page.narration == self._shown else 0
        self._shown = page.narration
        changed = self._narration is not None and page.narration != self._narration
        self._held_seconds = self._held_seconds + seconds if changed else 0
        if changed and self._steady_seconds < _STEADY_SECONDS and self._held_seconds < _LONGEST_HOLD_SECONDS:
            return
        self._held_seconds = 0
        pressed, self._pressed = self._pressed, False
        label = page.labels.get(page.focus or "", ())
        texts = [text for text in page.narration if text not in (self._narration or ())]
        if self._narration is None and page.focus:
            texts.insert(0, page.say("speech.help"))
        utterances = self._utterances(page, texts, page.language)
        if texts or label != self._label:
            language = page.languages_of.get(page.focus or "", page.language)
            utterances += self._utterances(page, label, language)
        self._narration, self._label = page.narration, label
        if utterances:
            self._say(utterances, pressed)
            length = sum(_seconds(utterance.text) for utterance in utterances)
            self.seconds_left = min(_LONGEST_WAIT_SECONDS, length + (0 if pressed else self.seconds_left))

    def _utterances(self, page: KioskPage, texts: Iterable[str], language: Language) -> list[Utterance]:
        recordings, utterances = self._exhibit.recordings.get(language.code, {}), []
        for text in filter(None, texts):
            key, *values = page.keys_of.get(text, ("name",) if text == language.name else ("",))
            in_english = key in language.borrowed and not language.shipped
            recording = recordings.get(".".join((key, *values)).lower())
            utterances.append(Utterance(text, "en" if in_english else language.voice, recording))
        return utterances


def _seconds(text: str) -> float:
    wide = letter_widths(text).count(2)
    return wide * _SECONDS_PER_WIDE_CHARACTER + (len(text) - wide) * _SECONDS_PER_LETTER
