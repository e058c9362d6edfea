"""What makes the exhibit the museum's own: its logo, colours, credit line, photographs and chapters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from markone.cards.card import Picture
from markone.cards.images import read_picture
from markone.errors import InputError
from markone.kiosk.config.settings import CHAPTERS, ExhibitSettings, MuseumSettings, WordsSetting
from markone.ui.language import Language, clean

_LOGO_PIXELS, _PHOTOGRAPH_PIXELS = 800, 1600


@dataclass(frozen=True, eq=False)
class Photograph:
    """A picture of the museum's, for `KioskPage.photograph`."""

    pixels: Picture = field(repr=False)


@dataclass(frozen=True, eq=False)
class Words:
    """A text of the exhibit file, by language code. `key` names it in messages, and names its recording."""

    key: str = ""
    texts: Mapping[str, str] = field(default_factory=dict)

    def text(self, language: Language) -> str:
        """The text in this language, or else the first that was given, or else nothing."""
        return self.texts.get(language.code) or next(iter(self.texts.values()), "")


@dataclass(frozen=True)
class MuseumPage:
    """A page of the story. Only the headline is sure to be given. `caption` belongs to the photograph."""

    headline: Words
    text: Words
    photograph: Photograph | None
    caption: Words
    source: Words


@dataclass(frozen=True)
class MuseumChapter:
    """A chapter of the museum's own, or with the name of a shipped one, pages for its end. Only its own has a title."""

    title: Words
    when: Words
    pages: tuple[MuseumPage, ...]


@dataclass(frozen=True)
class Museum:
    """The `[museum]` and `[story]` tables, with their pictures loaded."""

    colours: MuseumSettings = field(default_factory=MuseumSettings)
    logo: Photograph | None = None
    credit: Words = field(default_factory=Words)
    story: Mapping[str, MuseumChapter] = field(default_factory=dict)
    """By chapter name."""

    @property
    def words(self) -> list[Words]:
        """Every text, given or not."""
        words = [self.credit]
        for chapter in self.story.values():
            words += [chapter.title, chapter.when]
            words += [text for page in chapter.pages for text in (page.headline, page.text, page.caption, page.source)]
        return words


def load_museum(settings: ExhibitSettings, source: Path) -> Museum:
    """Read the pictures that the exhibit file `source` names. Raises InputError."""

    def words(key: str, given: WordsSetting) -> Words:
        texts = dict.fromkeys(settings.languages, given) if isinstance(given, str) else given or {}
        return Words(key, {code: clean(text) for code, text in texts.items()})

    def picture(name: str | None, longest_pixels: int) -> Photograph | None:
        return None if name is None else Photograph(read_picture(source.parent / name, longest_pixels)[0])

    story = {}
    for name, chapter in settings.story.items():
        if name in CHAPTERS and (chapter.title or chapter.when):
            raise InputError(
                f"{source}: story.{name} is a shipped chapter; its title and when are in the language files"
            )
        if name not in CHAPTERS and not chapter.title:
            raise InputError(f"{source}: story.{name}.title is missing; only {', '.join(CHAPTERS)} need none")
        pages = [
            MuseumPage(
                photograph=picture(page.photograph, _PHOTOGRAPH_PIXELS),
                **{
                    part: words(f"story.{name}.{number}.{part}", getattr(page, part))
                    for part in ("headline", "text", "caption", "source")
                },
            )
            for number, page in enumerate(chapter.pages, 1)
        ]
        title, when = words(f"story.{name}.title", chapter.title), words(f"story.{name}.when", chapter.when)
        story[name] = MuseumChapter(title, when, tuple(pages))
    museum = settings.museum
    return Museum(museum, picture(museum.logo, _LOGO_PIXELS), words("museum.credit", museum.credit), story)
