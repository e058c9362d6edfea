"""Reading folders of images: a folder settles its ambiguous cards, and becomes decks to teach and to test on."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import get_args

import numpy as np

from markone.cards.camera import expose
from markone.cards.card import BLANK_NOTE, Card, Picture, Polarity
from markone.cards.copies import Fingerprint, find_copies, fingerprint
from markone.cards.deck import Deck, Framing, Light
from markone.cards.images import MAX_PIXELS, read_picture
from markone.cards.listing import Subset, find_images, list_folder, sort_images
from markone.cards.pages import count_card_figures
from markone.cards.segmentation.constants import SEVERAL_DOUBT
from markone.cards.segmentation.morphology import edges_touched
from markone.core.arrays import Ints
from markone.errors import InputError, suggestion
from markone.processes import map_on_all_cores
from markone.wording import summarise

FRAMINGS: tuple[Framing, ...] = get_args(Framing)
"""In order of preference."""

_MAJORITY = 0.75
_FEWEST_VOTERS = 3
_FEWEST_CLEAR_SHARE = 0.05
"""Where fewer cards are unambiguous, the best guesses of the others vote too."""
_CROPPED_MAJORITY = 0.98
"""A figure with no margin is never certain: so large a share of the others with none overrules it."""
_MOST_NAMED_DOUBTS = 20
_FIGURES_OF_A_LONE_PAGE = 8
"""A label of only one or two pictures, each with so many figures, is pages even if the figures are solid."""
_LEAST_IMAGE_SECONDS = 0.003
_MOST_WORKER_PIXELS = 52_000_000
"""Larger images are left to the main process, so that only one of them is unpacked at a time."""

_TWO_LABELS_NOTE = "the same picture is under two labels, so one copy must be answered wrongly; remove the wrong one"
_OUTVOTED_NOTE = "it was read in its folder's polarity; alone it reads the other way, so leave a margin round it"
_MANY_FIGURES_NOTE = "several separate figures are shown as one; `markone cut` makes a card of each"


@dataclass(frozen=True, eq=False, slots=True)
class ImageFile:
    """What is kept of an image once it is read. Its picture is not, so that a large folder fits in memory."""

    path: Path
    light: Mapping[Framing, Light] = field(repr=False)
    polarity: str | None
    ambiguous: bool
    cropped: bool
    """Whether the figure reaches an edge of the picture."""
    remarks: tuple[str, ...]
    doubts: tuple[str, ...]
    """The reasons why the retina may not show the figure that was meant."""
    figures: int
    is_page: bool
    fingerprint: Fingerprint | None = field(repr=False)
    """None for a blank card."""

    @property
    def blank(self) -> bool:
        """Whether there is no figure."""
        return self.fingerprint is None

    @property
    def problems(self) -> tuple[str, ...]:
        """The doubts, and being blank."""
        return (BLANK_NOTE, *self.doubts) if self.blank else self.doubts


@dataclass(frozen=True, eq=False, repr=False)
class Folder:
    """The cards of a folder of images, as `read_folder` returns them. `len(folder)` counts the cards to teach.

    Attributes:
        labels: The names of the label folders, in order.
        files: The file of each card to teach, in the order of the decks.
        figure: The polarity that the cards were read in, to give to a `Machine`: "usually-dark" or "usually-light" if
            the folder has a clear majority, "auto" if it is mixed, or what was asked for.
        notes: What the owner should be told, as sentences that name their files.
        images: Every image that was read, including those left out and those to test on.
        decks: The decks by subset and framing; `deck` looks one up.
        uniform: The labels whose cards are all one figure in different poses.
    """

    labels: tuple[str, ...]
    files: tuple[Path, ...]
    figure: Polarity
    notes: tuple[str, ...]
    images: tuple[ImageFile, ...]
    decks: Mapping[Subset, Mapping[Framing, Deck]]
    uniform: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.files)

    def __repr__(self) -> str:
        tests = "".join(f", {len(self.deck('fit', subset)):,} for {subset}" for subset in self.held_out)
        return f"<Folder of {len(self):,} cards{tests}, labels {summarise(self.labels)}>"

    @property
    def held_out(self) -> tuple[Subset, ...]:
        """Which of "test" and "validation" the folder has cards for, in that order."""
        order: tuple[Subset, ...] = ("test", "validation")
        return tuple(subset for subset in order if subset in self.decks)

    @property
    def doubts(self) -> dict[Path, tuple[str, ...]]:
        """For each doubtful image, the reasons why the retina may not show the figure that was meant."""
        return {image.path: image.doubts for image in self.images if image.doubts}

    def deck(self, framing: Framing = "fit", subset: Subset = "train") -> Deck:
        """The cards as the retina receives them.

        Args:
            framing: "fit" centres and enlarges each figure; "fixed" keeps its place and size.
            subset: "train" for the cards to teach, or one of `held_out`.

        Raises:
            InputError: There is no such framing, or the folder has no such subset.
        """
        if framing not in FRAMINGS:
            raise InputError(f"there is no framing {framing!r}; {suggestion(framing, FRAMINGS)}")
        if subset not in self.decks:
            raise InputError(f"the folder has no {subset!r} cards; it has {', '.join(self.decks)}")
        return self.decks[subset][framing]


def read_folder(
    folder: str | Path,
    side: int = 20,
    progress: Callable[[int, int], None] | None = None,
    *,
    figure: Polarity = "auto",
    test_folder: str | Path | None = None,
    whole_pages: bool = False,
) -> Folder:
    """Read a folder that has one subfolder of images for each label, or train/ and test/ that each do.

    Blank cards are left out, and so are test cards that are copies of training cards. `Folder.notes` names them. A
    large folder is read on all cores.

    Args:
        folder: The folder.
        side: The retina's side, in cells.
        progress: Called with (images read, all images) after each one.
        figure: "dark" or "light" if every figure is darker or lighter than its ground. With "auto" each card shows
            which it is, and the rest of the folder decides for an ambiguous one.
        test_folder: Another such folder, whose cards (those of its test/, if it has one) are the ones to test on.
        whole_pages: Take a page of many figures as one card, where it would be refused.

    Returns:
        The cards under both framings, in order of label and then of name.

    Raises:
        InputError: An image cannot be read or is a page of many figures, there are fewer than two labels, a label has
            no card, or there are more than 100,000 images.
    """
    listing = list_folder(Path(folder))
    paths, notes = dict(listing.subsets), list(listing.notes)
    labels = tuple(paths["train"])
    if test_folder is not None:
        other = list_folder(Path(test_folder))
        paths = {"train": paths["train"], "test": other.subsets.get("test", other.subsets["train"])}
        notes += other.notes
        if untaught := [label for label in paths["test"] if label not in labels]:
            raise InputError(f"the test has the label {untaught[0]!r}, which the lessons lack")
    images, figure = _read_subsets(paths, _Reader(side, FRAMINGS, progress, _count(paths)), figure)
    if not whole_pages:
        _refuse_pages(images)
    for label, cards in images["train"].items():
        if all(card.blank for card in cards):
            raise InputError(f"every image of the label {label!r} is blank: {summarise(paths['train'][label])}")

    every = [(subset, label, card) for subset in images for label in images[subset] for card in images[subset][label]]
    notes += _card_notes(card for _, _, card in every)
    shown = [(subset, labels.index(label), card) for subset, label, card in every if not card.blank]
    subsets, answers = np.array([row[0] for row in shown]), np.array([row[1] for row in shown], np.int64)
    cards = [card for _, _, card in shown]
    fingerprints = [card.fingerprint for card in cards if card.fingerprint]
    notes += _two_labels_notes(cards, fingerprints, answers)

    copies = find_copies(fingerprints, answers)
    # Training cards come first, so a group that has one starts with one.
    leaked = (subsets != "train") & (subsets[copies.groups] == "train")
    if leaked.any():
        pairs = [f"{cards[card].path} = {cards[copies.groups[card]].path}" for card in np.flatnonzero(leaked)]
        notes.append(f"{summarise(pairs)}: a copy of a training card is no test; it was left out")
    decks: dict[Subset, dict[Framing, Deck]] = {}
    for subset in images:
        if len(chosen := np.flatnonzero((subsets == subset) & ~leaked)):
            decks[subset] = _decks(labels, [cards[card] for card in chosen], answers[chosen], copies.groups[chosen])
    files = tuple(card.path for subset, _, card in shown if subset == "train")
    uniform = tuple(labels[label] for label in copies.uniform)
    return Folder(labels, files, figure, tuple(notes), tuple(card for _, _, card in every), decks, uniform)


def read_images(
    paths: Sequence[Path],
    side: int,
    framing: Framing,
    figure: Polarity = "auto",
    progress: Callable[[int, int], None] | None = None,
    *,
    vote: bool = True,
) -> list[ImageFile]:
    """Read files, and folders laid out in any way, in the order of `find_images`.

    With `vote`, each folder settles its ambiguous cards as in `read_folder`.

    Raises:
        InputError: As `find_images` does, or an image cannot be read.
    """
    files = find_images(paths)
    reader = _Reader(side, [framing], progress, len(files))
    images: dict[Path, ImageFile] = {}
    for folder in filter(Path.is_dir, paths if vote else []):
        subsets, _ = _read_subsets(sort_images(folder), reader, figure)
        images |= {card.path: card for labels in subsets.values() for card in chain(*labels.values())}
    images |= {card.path: card for card in reader.read([(file, figure) for file in files if file not in images])}
    return [images[file] for file in files]


class _Reader:
    """Reads lists of images on all cores, and reports progress through `total` of them."""

    def __init__(
        self, side: int, framings: Sequence[Framing], progress: Callable[[int, int], None] | None, total: int
    ) -> None:
        self._read = partial(_read_image, side=side, framings=framings)
        self._progress, self._total, self._done = progress, total, 0

    def read(self, files: Sequence[tuple[Path, Polarity]], *, again: bool = False) -> list[ImageFile]:
        """Each file in its polarity. Files that are read `again` have been counted before."""
        return map_on_all_cores(
            self._read,
            files,
            (lambda: None) if again else self._advance,
            least_seconds=_LEAST_IMAGE_SECONDS,
            in_worker=partial(self._read, most_pixels=_MOST_WORKER_PIXELS),
        )

    def _advance(self) -> None:
        self._done += 1
        if self._progress:
            self._progress(self._done, self._total)


def _read_image(
    file: tuple[Path, Polarity], side: int, framings: Iterable[Framing], most_pixels: int = MAX_PIXELS
) -> ImageFile:
    path, figure = file
    card = Card.from_picture(str(path), *read_picture(path, most_pixels=most_pixels), figure)
    figures, is_page = count_card_figures(card)
    doubts = card.doubts
    if figures > 1:
        doubts = (_MANY_FIGURES_NOTE, *(doubt for doubt in doubts if doubt != SEVERAL_DOUBT))
    return ImageFile(
        path=path,
        light={framing: expose(card, framing, side) for framing in framings},
        polarity=card.polarity,
        ambiguous=card.ambiguous,
        cropped=edges_touched(card.figure >= 128) > 0,
        remarks=card.remarks,
        doubts=doubts,
        figures=figures,
        is_page=is_page,
        fingerprint=None if card.blank else fingerprint(card),
    )


def _count(paths: Mapping[Subset, Mapping[str, Sequence[Path]]]) -> int:
    return sum(len(files) for labels in paths.values() for files in labels.values())


def _read_subsets(
    paths: Mapping[Subset, Mapping[str, Sequence[Path]]], reader: _Reader, figure: Polarity
) -> tuple[dict[Subset, dict[str, list[ImageFile]]], Polarity]:
    """The images by subset and label, and the polarity that the training cards voted for."""

    def read(subset: Subset) -> dict[str, list[ImageFile]]:
        images = iter(reader.read([(path, figure) for path in chain(*paths[subset].values())]))
        return {label: list(islice(images, len(files))) for label, files in paths[subset].items()}

    training = read("train")
    if figure == "auto":
        figure, by_label = _vote(training)
        unsettled = {card: by_label[label] for label, cards in training.items() for card in cards if card.ambiguous}
        _read_again(training, reader, {card: polarity for card, polarity in unsettled.items() if polarity != "auto"})
        _read_again(training, reader, _outvoted(training, figure), _OUTVOTED_NOTE)
    # Test cards are read as a stored machine would read them: their labels must not help.
    return {"train": training, **{subset: read(subset) for subset in paths if subset != "train"}}, figure


def _read_again(
    labels: Mapping[str, list[ImageFile]], reader: _Reader, polarities: Mapping[ImageFile, Polarity], *doubts: str
) -> None:
    """Replace some cards by their reading in a given polarity, with any further doubts."""
    files = [(card.path, polarity) for card, polarity in polarities.items()]
    new = dict(zip(polarities, reader.read(files, again=True), strict=True))
    for cards in labels.values():
        cards[:] = [replace(new[card], doubts=(*doubts, *new[card].doubts)) if card in new else card for card in cards]


def _outvoted(labels: Mapping[str, Sequence[ImageFile]], usual: Polarity) -> dict[ImageFile, Polarity]:
    """In a folder of tight crops, the rare ones that seem to have the other polarity, each with that of the rest."""
    tone: Polarity = "dark" if usual == "usually-dark" else "light"
    cropped = [card for card in chain(*labels.values()) if card.cropped and card.polarity]
    others = [card for card in cropped if card.polarity != tone]
    if usual == "auto" or len(cropped) - len(others) < _CROPPED_MAJORITY * len(cropped):
        return {}
    return dict.fromkeys(others, tone)


def _vote(labels: Mapping[str, Sequence[ImageFile]]) -> tuple[Polarity, dict[str, Polarity]]:
    """The usual polarity of the folder and of each label. A folder whose labels disagree has none."""
    own: dict[str, Polarity] = {}
    for label, cards in labels.items():
        clear = [card for card in cards if card.polarity and not card.ambiguous]
        own[label] = _majority(clear) if len(clear) >= min(_FEWEST_VOTERS, len(cards) / 2) else "auto"
    if {"usually-dark", "usually-light"} <= set(own.values()):
        return "auto", own
    voters = [card for card in chain(*labels.values()) if card.polarity]
    clear = [card for card in voters if not card.ambiguous]
    if clear and len(clear) >= _FEWEST_CLEAR_SHARE * len(voters):
        usual = _majority(clear)
    else:
        usual = _majority(voters) if len(voters) >= _FEWEST_VOTERS else "auto"
    by_label = {label: usual if polarity == "auto" else polarity for label, polarity in own.items()}
    return usual if set(by_label.values()) == {usual} else "auto", by_label


def _majority(cards: Sequence[ImageFile]) -> Polarity:
    votes = Counter(card.polarity for card in cards)
    if not cards or max(votes.values()) < _MAJORITY * len(cards):
        return "auto"
    return "usually-dark" if votes["dark"] > votes["light"] else "usually-light"


def _refuse_pages(images: Mapping[Subset, Mapping[str, Sequence[ImageFile]]]) -> None:
    pages: list[ImageFile] = []
    for cards in (cards for labels in images.values() for cards in labels.values()):
        lone = len(cards) <= 2 and all(card.figures >= _FIGURES_OF_A_LONE_PAGE for card in cards)
        pages += [card for card in cards if lone or card.is_page]
    if pages:
        named = summarise([f"{page.path} ({page.figures} figures)" for page in pages])
        raise InputError(
            f"{named}: a card holds one figure. Cut each page up with `markone cut PICTURE --out FOLDER/LABEL`,"
            " and move the page out of the folder. To teach a page as one card, use `markone train --whole-pages`"
        )


def _card_notes(cards: Iterable[ImageFile]) -> list[str]:
    noted: dict[tuple[str, int], list[Path]] = {}
    for card in cards:
        remarks = (*card.remarks, f"{BLANK_NOTE}; it was left out") if card.blank else card.remarks
        for key in [(remark, 5) for remark in remarks] + [(doubt, _MOST_NAMED_DOUBTS) for doubt in card.doubts]:
            noted.setdefault(key, []).append(card.path)
    return [f"{summarise(paths, most)}: {note}" for (note, most), paths in noted.items()]


def _two_labels_notes(cards: Sequence[ImageFile], fingerprints: Sequence[Fingerprint], answers: Ints) -> list[str]:
    first_seen: dict[bytes, int] = {}
    twins = [first_seen.setdefault(each.digest, card) for card, each in enumerate(fingerprints)]
    clashes = np.flatnonzero(answers[twins] != answers).tolist()
    pairs = [f"{cards[twins[card]].path} = {cards[card].path}" for card in clashes]
    return [f"{summarise(pairs)}: {_TWO_LABELS_NOTE}"] if pairs else []


def _decks(labels: tuple[str, ...], cards: Sequence[ImageFile], answers: Ints, groups: Ints) -> dict[Framing, Deck]:
    picture = partial(_file_picture, tuple(card.path for card in cards))
    return {
        framing: Deck(labels, np.stack([card.light[framing] for card in cards]), answers, picture, groups)
        for framing in FRAMINGS
    }


def _file_picture(files: Sequence[Path], card: int) -> Picture:
    """It is only shown, in the middle of a frame, so speed counts for more than sharpness."""
    return read_picture(files[card], oversampling=1)[0]
