"""Proofreading: a picture of every screen in every language, text that does not fit, and missing glyphs."""

import math
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from PIL import Image
from pygame import Surface

from markone.cards.live.capture import check_camera
from markone.errors import InputError
from markone.files.output import OutputFolder
from markone.kiosk.checks.tour import tour, tourist
from markone.kiosk.checks.visitor import StuckError
from markone.kiosk.config.exhibit import Exhibit
from markone.kiosk.kiosk import Kiosk
from markone.kiosk.second_screen import SecondScreen
from markone.kiosk.service.speech import SpeechError, synthesise
from markone.kiosk.view.layout import TARGET_MM, Access
from markone.kiosk.view.page import KioskPage
from markone.ui.language import DEFAULT_FONTS, Language, characters, without_blanks
from markone.ui.shapes import Size, as_image
from markone.ui.viewport import LANDSCAPE

_FILLED_IN = "0123456789%"
LEAST_ROOM = Access(larger_text=True, lowered=True)
_USUAL_STOPS = 110
"""About how many the tour has, for the progress bar."""
_SECOND_SCREEN_STOP = "teach-card-2"
_SAVING_THREADS = 4


@dataclass(frozen=True)
class Screenshots:
    """The pictures written, and the layout faults seen on the way."""

    files: list[Path]
    faults: list[str]


def write_screenshots(
    exhibit: Exhibit,
    folder: Path,
    sizes: Sequence[Size],
    force: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Screenshots:
    """Write folder/SIZE/LANGUAGE/NUMBER-SCREEN.png, all or nothing. Raises InputError as `OutputFolder` does."""
    size_names = {size: f"{size[0]}x{size[1]}" for size in sizes}
    coming = (
        f"{name}/{language.code}/[0-9][0-9][0-9]-*.png"
        for name in size_names.values()
        for language in exhibit.languages
    )
    output = OutputFolder(folder, "-".join(["screenshots", *size_names.values()]), coming, force=force)
    names: list[str] = []
    faults: dict[str, str] = {}
    saving: deque[Future[None]] = deque()
    surfaces = {size: Surface(size, depth=32) for size in sizes}
    # Packing the pictures takes most of the time, and Pillow lets other threads run meanwhile.
    with output.staging() as draft, ThreadPoolExecutor(_SAVING_THREADS) as threads:
        for number, stop, kiosk in _stops_at_sizes(exhibit, list(size_names), progress):
            size = kiosk.viewport.size
            kiosk.draw(surfaces[size])
            pictures = {stop: surfaces[size]}
            if second := _second_screen(stop, kiosk):
                pictures["second-screen"] = second.picture()
            for screen, picture in pictures.items():
                names.append(f"{size_names[size]}/{kiosk.visit.language.code}/{number:03}-{screen}.png")
                saving.append(threads.submit(_save, as_image(picture), draft / names[-1]))
            _add_faults(faults, stop, kiosk)
            while len(saving) > 2 * _SAVING_THREADS:
                saving.popleft().result()
        for unfinished in saving:
            unfinished.result()
    return Screenshots([folder / name for name in names], list(faults.values()))


def layout_faults(exhibit: Exhibit, *sizes: Size, progress: Callable[[int, int], None] | None = None) -> list[str]:
    """A sentence for each text or button that does not fit at these sizes. Raises InputError if the tour gets stuck."""
    faults: dict[str, str] = {}
    for _, stop, kiosk in _stops_at_sizes(exhibit, sizes, progress):
        _add_faults(faults, stop, kiosk)
    return list(faults.values())


def _save(picture: Image.Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, "PNG", compress_level=1)


def _second_screen(stop: str, kiosk: Kiosk) -> SecondScreen | None:
    """The exhibit's second screen, if it has one, at one stop of the tour."""
    if kiosk.visit.exhibit.screen.second is None or stop != _SECOND_SCREEN_STOP:
        return None
    second = SecondScreen(kiosk, LANDSCAPE)
    second.update(math.inf)
    return second


def _stops_at_sizes(
    exhibit: Exhibit, sizes: Sequence[Size], progress: Callable[[int, int], None] | None
) -> Iterator[tuple[int, str, Kiosk]]:
    for done, size in enumerate(sizes):
        for number, stop, kiosk in stops(exhibit, size):
            yield number, stop, kiosk
            if progress:
                progress(done * _USUAL_STOPS + min(number, _USUAL_STOPS), len(sizes) * _USUAL_STOPS)


def stops(exhibit: Exhibit, size: Size) -> Iterator[tuple[int, str, Kiosk]]:
    """Each stop of the tour, numbered, with the kiosk set to each language in turn."""
    visitor = tourist(exhibit, size)
    try:
        for number, stop in enumerate(tour(visitor), 1):
            for language in exhibit.languages:
                visitor.kiosk.speak(language)
                yield number, stop, visitor.kiosk
            visitor.kiosk.speak(exhibit.languages[0])
    except StuckError as error:
        raise InputError(f"a visit cannot be completed ({error}); check that the spec's machine can learn") from error


def page_faults(page: KioskPage) -> Iterator[str]:
    """A sentence for each text of the page that is too long or overlaps, and for buttons that are too small."""
    viewport, code = page.viewport, page.language.code
    screen = viewport.rect(*page.regions.design)
    written = [(lettering.covers(area), lettering) for area, lettering in page.words if lettering.text]
    for area, lettering in written:
        if not (lettering.fits and screen.contains(area)):
            yield f"{code}: the text {lettering.text[:60]!r} is too long for its place"
    for (area, lettering), (other_area, other) in combinations(written, 2):
        if min(area.clip(other_area).size) > 1:  # Boxes that only touch may share a pixel by rounding.
            yield f"{code}: the texts {lettering.text[:30]!r} and {other.text[:30]!r} overlap"
    # A touch that misses an invitation wakes the exhibit all the same.
    keys = (target for name, target in page.targets.items() if not name.startswith("wake"))
    if any(min(key.rect.size) * viewport.scale < TARGET_MM * page.pixels_per_mm for key in keys):
        yield f"some keys are under {TARGET_MM} mm; check screen.diagonal_inches, or use a larger or a wider screen"
    for (name, target), (other_name, other_target) in combinations(page.targets.items(), 2):
        if target.rect.colliderect(other_target.rect):
            yield f"the keys {name} and {other_name} overlap"


def _add_faults(faults: dict[str, str], stop: str, kiosk: Kiosk) -> None:
    """Each fault is listed once for a size, at the first screen that has it."""
    width, height = kiosk.viewport.size
    pages = {"": kiosk.page}
    if kiosk.screen_name not in ("attract", "pin", "staff"):  # Each begins with a reset of the access settings.
        pages[", lowered, with larger text and by keys"] = kiosk.page_for(LEAST_ROOM, by_keys=True)
    if second := _second_screen(stop, kiosk):
        pages[", on the second screen"] = second.compose()
    for manner, page in pages.items():
        for fault in page_faults(page):
            faults.setdefault(f"{width}x{height} {fault}", f"{fault} (screen {stop}, {width}x{height}{manner})")


def missing_glyphs(exhibit: Exhibit) -> list[str]:
    """A sentence for each character that would be drawn as a box, naming it, the fonts and where it first occurs."""
    faults = []
    for language in exhibit.languages:
        places: dict[str, str] = {}
        for place, text in _texts(exhibit, language):
            for character in text.replace("\n", ""):
                places.setdefault(character, place)
        fonts = dict.fromkeys((language.fonts.regular, language.fonts.bold))
        if language.right_to_left:  # Its fonts often have no Latin letters or signs, which then come from ours.
            places = {each: place for each, place in places.items() if each not in characters(DEFAULT_FONTS.bold)}
        for character, place in places.items():
            if lacking := [font.name for font in fonts if character not in characters(font)]:
                named = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
                faults.append(f"{language.code}: {character} ({named}), in {place}, is not in {' or '.join(lacking)}")
    return faults


def camera_notes(exhibit: Exhibit) -> list[str]:
    """Whether the exhibit's camera gives a picture, if it has one."""
    if exhibit.camera is None:
        return []
    try:
        check_camera(exhibit.camera)
    except InputError as error:
        return [f"Camera: the exhibit will go on without it, because {error}"]
    return ["Camera: it gives a picture."]


def speech_notes(exhibit: Exhibit) -> list[str]:
    """A sentence for each language that the synthesiser cannot speak, or that has recordings which fit no text."""
    notes = []
    for language in exhibit.languages:
        try:
            synthesise(language.name, language.voice)
        except SpeechError as error:
            notes.append(f"{language.code}: only recorded texts are spoken, because {error}")
        with_blanks = {key for key, text in language.words.items() if without_blanks(text) != text}
        whole = {"name", *(language.words.keys() - with_blanks), *(words.key.lower() for words in exhibit.museum.words)}
        stems = tuple(f"{key}." for key in with_blanks)
        recordings = exhibit.recordings.get(language.code, {})
        if stray := [
            Path(path).name for name, path in recordings.items() if not (name in whole or name.startswith(stems))
        ]:
            notes.append(f"{language.code}: these recordings are named after no text: {', '.join(stray)}")
    return notes


def _texts(exhibit: Exhibit, language: Language) -> Iterator[tuple[str, str]]:
    yield "the title", exhibit.titles.get(language.code, "")
    yield f"name of {language.path}", language.name
    for key, text in language.words.items():
        if key not in language.borrowed:
            yield f"{key} of {language.path}", without_blanks(text)
    for words in exhibit.museum.words:
        yield words.key, words.text(language)
    for label in exhibit.cards.labels if exhibit.cards else ():
        yield f"the name of the cards {label!r}", exhibit.card_name(label, language)
    yield "numbers", _FILLED_IN
