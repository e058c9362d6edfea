"""An exhibit: one TOML file, and the languages, fonts, cards and spec that it names."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from markone.cards.folders import Folder, read_folder
from markone.cards.live.capture import CameraSource, camera_source, import_opencv
from markone.errors import InputError, error_context, suggestion
from markone.files.output import OutputFolder
from markone.files.shipped import ASSETS
from markone.kiosk.activities.categories import Category, from_deck
from markone.kiosk.activities.pace import PACE
from markone.kiosk.config.hours import Hours
from markone.kiosk.config.keys import Keys
from markone.kiosk.config.museum import Museum, load_museum
from markone.kiosk.config.settings import (
    CHAPTERS,
    ExhibitSettings,
    IdleSettings,
    ScreenSettings,
    SoundSettings,
    SpeechSettings,
    read_settings,
)
from markone.spec.loading import Spec, load_spec
from markone.ui.language import (
    SHIPPED_FOLDER,
    SHIPPED_LANGUAGES,
    FontChoice,
    Language,
    clean,
    find_fonts,
    load_language,
)
from markone.ui.text import can_shape

LANGUAGE_FOLDER = "languages"
"""Beside the exhibit file. A file there overrides the shipped one of its name."""
EXAMPLE = ASSETS / "exhibit.toml"
_SOUND_SUFFIXES = (".flac", ".mp3", ".ogg", ".opus", ".wav")
_SPEC_LIMITS = {"retina.side": (20, 20), "association.units": (512, 512), "response.units": (5, math.inf)}


@dataclass(frozen=True, eq=False)
class Exhibit:
    """An exhibit file with everything that it names loaded and checked."""

    languages: tuple[Language, ...]
    """The first is the one that every visit starts in."""
    titles: Mapping[str, str]
    """The curator's title by language code. A language that has none keeps the title in its file."""
    chapters: tuple[str, ...]
    """The names of shipped chapters and of those in `museum.story`, in the order shown."""
    museum: Museum
    spec: Spec
    seed: int
    cards: Folder | None
    categories: Mapping[str, Category]
    """One for each label of `cards`. They are made at the start, since reading many pictures would look like a hang."""
    card_names: Mapping[str, Mapping[str, str]]
    screen: ScreenSettings
    idle: IdleSettings
    sound: SoundSettings
    speech: SpeechSettings
    recordings: Mapping[str, Mapping[str, str]]
    """The paths of the curator's sound files, by language code and by name in lower case, without the ending."""
    keys: Keys
    hours: Hours
    pin: str | None
    camera: CameraSource | None

    def card_name(self, label: str, language: Language) -> str:
        """What a label of the curator's cards is called in this language."""
        return self.card_names.get(language.code, {}).get(label, label)


def load_exhibit(
    path: Path | None = None,
    seed: int = 1,
    spec_name: str | None = None,
    spec_settings: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Exhibit:
    """Load an exhibit file and everything that it names.

    Args:
        path: The file, or None for the shipped exhibit.
        seed: Decides the machine's wiring and the ready-made cards.
        spec_name: Overrides the file's spec.
        spec_settings: Override keys of the spec.
        progress: Called with (done, total) while the curator's cards are read.

    Raises:
        InputError: A file cannot be read or has a mistake, or the screens cannot show the spec's machine.
    """
    settings = read_settings(path)
    source = path or Path("the exhibit")
    languages = tuple(
        _language(code, settings, path) for code in _check_unique(settings.languages, "languages", source)
    )
    codes = [language.code for language in languages]
    title = dict.fromkeys(codes, settings.title) if isinstance(settings.title, str) else settings.title or {}
    every_chapter = list(dict.fromkeys([*CHAPTERS, *settings.story]))
    _check_known(_check_unique(settings.chapters, "chapters", source), every_chapter, "chapters", source)
    chapters = [*settings.chapters, *(name for name in settings.story if name not in (*CHAPTERS, *settings.chapters))]
    _check_known(settings.story, chapters, "story", source, "among this exhibit's chapters")
    museum = load_museum(settings, source)
    by_language: dict[str, Iterable[str]] = {"title": title, "fonts": settings.fonts, "card_names": settings.card_names}
    for key, named in (by_language | {words.key: words.texts for words in museum.words}).items():
        _check_known(named, codes, key, source, "one of this exhibit's languages")

    spec = _load_spec(spec_name or settings.spec, Path() if spec_name else source.parent, spec_settings or {})
    cards = None
    if settings.cards is not None:  # A picture of many figures must not close the exhibit; `--check` names it.
        cards = read_folder(source.parent / settings.cards, spec.retina.side, progress, whole_pages=True)
    for code, names in settings.card_names.items():
        if cards is None:
            raise InputError(f"{source}: card_names is given, but no folder of cards")
        _check_known(map(clean, names), cards.labels, f"card_names.{code}", source, "a label folder of the cards")
    categories = {}
    if cards:
        for label in cards.labels:
            categories[label] = from_deck(label, cards.deck("fit"))
            if progress:
                progress(len(cards.files), len(cards.files))
    camera = None
    if settings.camera is not None:
        with error_context(f"{source}: camera"):
            camera = camera_source(settings.camera, source.parent)
            import_opencv()
    return Exhibit(
        languages=languages,
        titles=_cleaned(title),
        chapters=tuple(chapters),
        museum=museum,
        spec=spec,
        seed=seed,
        cards=cards,
        categories=categories,
        card_names={code: _cleaned(names) for code, names in settings.card_names.items()},
        screen=settings.screen,
        idle=settings.idle,
        sound=settings.sound,
        speech=settings.speech,
        recordings=_recordings(source.parent / settings.speech.recordings, codes) if settings.speech.recordings else {},
        keys=settings.keys,
        hours=settings.hours,
        pin=settings.staff.pin,
        camera=camera,
    )


def _load_spec(name: str, folder: Path, settings: Mapping[str, Any]) -> Spec:
    for key in settings:
        if key in PACE:
            raise InputError(f"{key} cannot be set: the exhibit sets it to a pace that visitors can follow")
    spec = load_spec(name, settings, folder=folder)
    for key, (least, most) in _SPEC_LIMITS.items():
        if not least <= (value := spec.entries[key].value) <= most:
            wanted = least if least == most else f"at least {least}"
            raise InputError(f"spec {name}: the exhibit needs {key} to be {wanted}, not {value}")
    return spec


def _language(code: str, settings: ExhibitSettings, path: Path | None) -> Language:
    folders = [SHIPPED_FOLDER, path.parent / LANGUAGE_FOLDER] if path else [SHIPPED_FOLDER]
    files = {
        file.stem.lower(): file for folder in folders for file in folder.glob("[!.]*") if file.suffix.lower() == ".toml"
    }
    if code.lower() not in files:
        known = [file.stem for file in files.values()]
        raise InputError(f"{path}: languages: there is no file {folders[-1] / code}.toml; {suggestion(code, known)}")
    language = load_language(files[code.lower()])
    if language.right_to_left and not can_shape():
        raise InputError(
            f"{language.path} is written from right to left, which needs the FriBiDi library; "
            "on Debian, install libfribidi0"
        )
    fonts = find_fonts(settings.fonts.get(code, FontChoice()), path or language.path, language.fonts)
    return replace(language, code=code, fonts=fonts)


def _recordings(folder: Path, codes: Collection[str]) -> dict[str, dict[str, str]]:
    by_lower_case = {code.lower(): code for code in codes}
    recordings: dict[str, dict[str, str]] = {}
    for file in sorted(folder.glob("*/[!.]*")):
        if (code := by_lower_case.get(file.parent.name.lower())) and file.suffix.lower() in _SOUND_SUFFIXES:
            recordings.setdefault(code, {})[clean(file.stem).lower()] = str(file)
    if not recordings:
        example = folder / next(iter(codes)) / "menu.headline.wav"
        raise InputError(
            f"speech.recordings: there is no file such as {example}, ending in {', '.join(_SOUND_SUFFIXES)}"
        )
    return recordings


def _check_unique(names: list[str], key: str, source: Path) -> list[str]:
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{source}: {key}: {name!r} is given twice")
    return names


def _check_known(names: Iterable[str], known: Collection[str], key: str, source: Path, kind: str = "a chapter") -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{source}: {key}: {name!r} is not {kind}; {suggestion(name, known)}")


def _cleaned(texts: Mapping[str, str]) -> dict[str, str]:
    return {clean(key): clean(text) for key, text in texts.items()}


def exhibit_notes(exhibit: Exhibit) -> list[str]:
    """What a curator should know about an exhibit that loads without error, a sentence each."""
    usual, entries = load_spec().entries, exhibit.spec.entries
    notes = [
        f"the spec's {key} is not used: the exhibit sets it to {value}, a pace that visitors can follow"
        for key, value in PACE.items()
        if entries[key].value not in (value, usual[key].value)
    ]
    if exhibit.pin is None:
        notes.append(
            "no staff PIN is set, so there is no staff screen; to end the exhibit, press Ctrl-C in its terminal"
        )
    return [*(exhibit.cards.notes if exhibit.cards else ()), *notes]


def write_new_exhibit(folder: Path, *, force: bool) -> list[Path]:
    """Write the commented example and the language files into `folder`, all or nothing.

    Returns:
        The files, the exhibit file first.

    Raises:
        InputError: A file cannot be written, or exists and `force` is not set.
    """
    sources = {EXAMPLE.name: EXAMPLE}
    for code in SHIPPED_LANGUAGES:
        sources[f"{LANGUAGE_FOLDER}/{code}.toml"] = SHIPPED_FOLDER / f"{code}.toml"
    output = OutputFolder(folder, "exhibit", sources, force=force)
    return output.write({name: source.read_bytes() for name, source in sources.items()})
