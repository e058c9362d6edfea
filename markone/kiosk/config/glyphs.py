"""Whether each language's fonts can draw all that will be shown in it."""

import unicodedata
from collections.abc import Iterator

from markone.kiosk.config.exhibit import Exhibit
from markone.kiosk.config.fonts import characters
from markone.kiosk.config.languages import Language, without_blanks

_FILLED_IN = "0123456789%"


def missing_glyphs(exhibit: Exhibit) -> list[str]:
    """A sentence for each character that would be drawn as a box, naming it, the fonts and where it first stands."""
    faults = []
    for language in exhibit.languages:
        places: dict[str, str] = {}
        for place, text in _texts(exhibit, language):
            for character in text.replace("\n", ""):
                places.setdefault(character, place)
        fonts = dict.fromkeys((language.fonts.regular, language.fonts.bold))
        for character, place in places.items():
            if lacking := [font.name for font in fonts if character not in characters(font)]:
                named = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
                faults.append(f"{language.code}: {character} ({named}), in {place}, is not in {' or '.join(lacking)}")
    return faults


def _texts(exhibit: Exhibit, language: Language) -> Iterator[tuple[str, str]]:
    yield "the title", exhibit.titles.get(language.code, "")
    yield f"name of {language.path}", language.name
    for key, text in language.words.items():
        yield f"{key} of {language.path}", without_blanks(text)
    for label in exhibit.cards.labels if exhibit.cards else ():
        yield f"the name of the cards {label!r}", exhibit.card_name(label, language)
    yield "numbers", _FILLED_IN
