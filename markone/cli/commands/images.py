"""`look`, `cut`, `train` and `classify`: the machine and your own images."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from markone.cli.options import (
    AsJson,
    CameraName,
    Force,
    OptionalSeed,
    Settings,
    SpecName,
    StoredMachine,
    example,
    options_of,
)
from markone.cli.output import note, note_engine, print_json, print_table, progress, say
from markone.errors import InputError
from markone.wording import counted

if TYPE_CHECKING:
    from markone.cards.deck import Framing
    from markone.cards.folders import ImageFile
    from markone.lab.training import Score, TrainingResult
    from markone.machine.machine import Machine

commands = typer.Typer()

Images = Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Image files, or folders of them.")]
FigureOption = Annotated[
    Literal["auto", "dark", "light"],
    typer.Option(help="Whether figures are darker or lighter than their ground. auto lets a folder settle any doubt."),
]
ContactSheet = Annotated[
    Path | None, typer.Option(metavar="PNG", help="Draw each picture beside its retina, doubtful ones first.")
]
_WIDEST_TABLE_LABELS = 10


@commands.command(epilog=example("markone look scan.jpg", "markone look letters --contact-sheet letters.png"))
def look(
    images: Annotated[
        list[Path] | None, typer.Argument(metavar="[IMAGE...]", help="Image files, or folders of them.")
    ] = None,
    camera: CameraName = None,
    framing: Annotated[
        Literal["fit", "fixed"] | None,
        typer.Option(help="fit, the default, frames the figure; fixed keeps its place and size."),
    ] = None,
    figure: FigureOption = "auto",
    contact_sheet: ContactSheet = None,
    stored: StoredMachine = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Show what the retina sees of each image, or through a camera."""
    from markone.cards.folders import read_images
    from markone.machine.machine import Machine
    from markone.machine.stored import read_stored

    if bool(images) == (camera is not None):
        raise InputError("give either images or --camera")
    if contact_sheet and not images:
        raise InputError("--contact-sheet does not go with --camera, whose pictures are never stored")
    options = options_of(spec, settings, seed)
    machine = read_stored(stored, options)[0] if stored else Machine(options.load_spec(), "01", options.seed_or_default)
    machine.framing = framing = framing or machine.framing
    machine.figure = machine.figure if figure == "auto" else figure
    if not images:
        _look_through(str(camera), machine, as_json)
        return
    _check_contact_sheet(contact_sheet, force)
    with progress("Reading images", delayed=True) as advance:
        cards = read_images(images, machine.spec.retina.side, framing, machine.figure, advance)
    retinas = [_retina(machine) for _ in _shown(machine, cards)]
    _write_contact_sheet(contact_sheet, cards, framing, images, force)
    if as_json:
        print_json([_card_json(card, retina=rows) for card, rows in zip(cards, retinas, strict=True)])
        return
    for card, rows in zip(cards, retinas, strict=True):
        _print_retina(str(card.path), rows)


def _look_through(camera: str, machine: "Machine", as_json: bool) -> None:
    """Until the video ends, the camera is lost or Ctrl-C is pressed. As text, only the changes are shown."""
    import numpy as np

    from markone.cards.live.capture import camera_source, sightings

    source, frames, shown = camera_source(camera), [], None
    rows: list[str] = []
    with suppress(KeyboardInterrupt):
        for number, seen in enumerate(sightings(source, machine.spec.retina.side, machine.framing, machine.figure)):
            if number == 0 and isinstance(source, int):
                note("Press Ctrl-C to stop.")
            if number == 0 or seen is not shown:
                machine.show_light(seen.light if seen else np.zeros_like(machine.light))
                machine.settle()
                shown, rows = seen, _retina(machine)
                if not as_json:
                    _print_retina(f"Frame {number}" if seen else f"Frame {number}: blank", rows if seen else [])
            if as_json:
                frames.append({"frame": number, "retina": rows, "blank": seen is None})
    if as_json:
        print_json(frames)


def _retina(machine: "Machine") -> list[str]:
    return ["".join("01"[cell] for cell in row) for row in machine.lit.tolist()]


def _print_retina(title: str, rows: list[str]) -> None:
    say("\n".join([title, *(row.replace("0", " .").replace("1", "##") for row in rows), ""]))


@commands.command(epilog=example("markone cut page-of-x.jpg --out letters/X"))
def cut(
    picture: Annotated[Path, typer.Argument(metavar="PICTURE", help="A scan or photograph of a page.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the cards. Several pages can share one.")],
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Cut a page of many figures into one card for each."""
    from PIL import Image

    from markone.cards.pages import cut_page
    from markone.files.output import OutputFolder

    # Each page is a kind of its own, so that cutting one never removes the cards of another.
    name = picture.stem.lstrip(".")[:50]
    output = OutputFolder(out, f"cut-{name}", force=force)
    with progress("Finding the figures", delayed=True):
        cards = cut_page(picture)
    files = [f"{name}-{number:0{max(3, len(str(len(cards))))}}.png" for number in range(1, len(cards) + 1)]
    with progress("Writing cards", delayed=True) as advance, output.staging() as draft:
        for done, (file, card) in enumerate(zip(files, cards, strict=True), 1):
            Image.fromarray(card).save(draft / file)
            advance(done, len(cards))
    if as_json:
        print_json({"cards": len(files), "files": [str(out / file) for file in files]})
    else:
        say(f"Wrote {counted(len(files), 'card')} to {out}, in reading order.")
    if picture.resolve().is_relative_to(out.resolve()):
        note(f"Move {picture} out of {out} before you train on it.")


@commands.command(epilog=example("markone train letters --save letters.markone"))
def train(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="One subfolder of images for each label, or train/ and test/.")
    ],
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to store the trained machine.")] = None,
    passes: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Times through the cards.")] = 10,
    framing: Annotated[
        Literal["auto", "fit", "fixed"], typer.Option(help="auto takes the better of the two in cross-validation.")
    ] = "auto",
    figure: FigureOption = "auto",
    whole_pages: Annotated[bool, typer.Option("--whole-pages", help="Teach a page of figures as one card.")] = False,
    contact_sheet: ContactSheet = None,
    stored: StoredMachine = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Teach the machine a folder of your own images."""
    from markone.cards.folders import read_folder
    from markone.files.writing import check_writable
    from markone.machine.stored import read_stored

    options = options_of(spec, settings, seed)
    start = read_stored(stored, options)[0] if stored else None
    constants = start.spec if start else options.load_spec()
    polarity = start.figure if start and figure == "auto" else figure
    if save:
        check_writable(save, force=force)
    if save and contact_sheet and save.resolve() == contact_sheet.resolve():
        raise InputError(f"--save and --contact-sheet both name {save}; give each a file of its own")
    _check_contact_sheet(contact_sheet, force)
    with progress("Reading images") as advance:
        cards = read_folder(folder, constants.retina.side, advance, figure=polarity, whole_pages=whole_pages)
    for remark in cards.notes:
        note(remark)
    note_engine(constants)
    from markone.lab import training  # Only now, so that the workers that read start sooner.

    with progress("Training") as advance:
        result = training.train(
            start or constants, cards, options.seed_or_default, passes, None if framing == "auto" else framing, advance
        )
    if save:
        result.machine.save(save, force=force)
    if as_json:
        print_json(_training_json(result))
    else:
        _print_training(result)
    if start:
        note("The cross-validation starts from zeroed knobs, since this machine may have been taught these cards.")
    for caveat in result.caveats():
        note(caveat)
    if advice := result.advice():
        (note if as_json else say)(f"\n{advice}")
    note(f"Saved {save}." if save else "The machine was not kept: add --save FILE to store it.")
    _write_contact_sheet(contact_sheet, cards.images, result.machine.framing, [folder], force)


@commands.command(epilog=example("markone classify letters.markone scan.jpg more-scans"))
def classify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A stored machine, or its tables.")],
    images: Images,
    as_json: AsJson = False,
) -> None:
    """Have a stored machine name each image."""
    from markone.cards.folders import read_images
    from markone.machine.stored import read_stored

    machine = read_stored(file)[0]
    with progress("Reading images", delayed=True) as advance:
        cards = read_images(images, machine.spec.retina.side, machine.framing, machine.figure, advance, vote=False)
    answers = [_card_json(card, label=machine.response) for card in _shown(machine, cards)]
    if as_json:
        print_json(answers)
        return
    for answer in answers:
        say(f"{answer['file']}: {'(no answer)' if answer['label'] is None else answer['label']}")


def _shown(machine: "Machine", cards: Sequence["ImageFile"]) -> Iterator["ImageFile"]:
    """Put each card before the camera, pass on its notes, and yield it once the machine has settled."""
    with progress("Showing cards", delayed=True) as advance:
        for done, card in enumerate(cards, 1):
            for remark in (*card.remarks, *card.problems):
                note(f"{card.path}: {remark}")
            machine.show_light(card.light[machine.framing])
            machine.settle()
            yield card
            advance(done, len(cards))


def _card_json(card: "ImageFile", **results: object) -> dict[str, object]:
    doubts = {"doubts": card.doubts} if card.doubts else {}
    return {"file": str(card.path), **results, **doubts}


def _check_contact_sheet(path: Path | None, force: bool) -> None:
    from markone.files.writing import check_writable

    if path is None:
        return
    if path.suffix.lower() != ".png":
        raise InputError(f"a contact sheet is a PNG, so its name must end in .png: {path}")
    check_writable(path, force=force)


def _write_contact_sheet(
    path: Path | None, cards: Sequence["ImageFile"], framing: "Framing", sources: Sequence[Path], force: bool
) -> None:
    if path is None:
        return
    from markone.files.writing import write_file
    from markone.plots.contact_sheet import contact_sheet

    if path.exists() and any(path.samefile(card.path) for card in cards):
        raise InputError(f"{path} is one of the images that were read; put the contact sheet somewhere else")
    title = sources[0].resolve().name if len(sources) == 1 else "Contact sheet"
    with progress("Drawing the contact sheet", delayed=True):
        write_file(path, contact_sheet(cards, framing, title), force=force)
    note(f"Wrote {path}.")


def _training_json(result: "TrainingResult") -> dict[str, object]:
    folder, held_out = result.folder, result.held_out
    return {
        "labels": folder.labels,
        "cards": {subset: len(folder.deck(subset=subset)) for subset in folder.decks},
        "accuracy": result.taught_accuracy,
        "held_out_accuracy": held_out.accuracy,
        "held_out_by": None if held_out.accuracy is None else result.held_out_by,
        "cross_validated_accuracy": result.cross_validation.accuracy,
        **{f"{subset}_accuracy": score.accuracy for subset, score in result.tests.items()},
        "chance": result.chance,
        "errors_per_pass": result.errors_per_pass,
        "machine_seconds": result.machine.time,
        "framing": result.machine.framing,
        "framings_tried": {framing: tried.accuracy for framing, tried in result.cross_validations.items()},
        "figure": folder.figure,
        "confusion": held_out.shares.tolist(),
        "doubtful": [_card_json(card) for card in folder.images if card.doubts],
        "notes": [*folder.notes, *result.caveats()],
        "advice": result.advice(),
    }


def _print_training(result: "TrainingResult") -> None:
    from markone.spec.units import duration

    validated, framing = result.cross_validation.accuracy, str(result.machine.framing)
    if validated is not None and len(result.cross_validations) > 1:
        scores = ", ".join(f"{each} {tried.accuracy:.1%}" for each, tried in result.cross_validations.items())
        framing += f" (chosen by cross-validation: {scores})"
    no_score = "needs two cards of each label that are not copies"
    say(f"Framing           {framing}")
    say(f"Figure            {result.folder.figure.replace('-', ' ').replace('auto', 'judged card by card')}")
    say(f"Errors each pass  {' '.join(map(str, result.errors_per_pass))}")
    say(f"Training cards    {result.taught_accuracy:.1%} right (the cards that it was taught)")
    say(f"Cross-validated   {no_score if validated is None else f'{validated:.1%} right'}")
    for subset, score in reversed(result.tests.items()):
        cards = counted(int(score.counts.sum()), "card")
        say(f"{f'{subset.capitalize()} cards':18}{score.accuracy:.1%} right ({cards} that it was never taught)")
    say(f"Chance            {result.chance:.1%} (always naming the commonest label)")
    say(f"Machine time      {duration(result.machine.time)} (from assumed timings: none is known to us)")
    if result.held_out.accuracy is not None:
        say(f"\nAnswers to {result.held_out_by if result.tests else 'held-out'} cards:")
        _print_confusion(result.held_out, result.folder.labels)


def _print_confusion(score: "Score", labels: Sequence[str]) -> None:
    shares = [(index, row) for index, row in enumerate(score.shares.tolist()) if any(row)]
    answers = [*labels, "none"]
    if len(labels) <= _WIDEST_TABLE_LABELS:
        rows = [[labels[index], *(f"{share:.0%}" for share in row)] for index, row in shares]
        print_table(["card", *answers], rows, right=range(1, len(answers) + 1))
        return
    rows = []
    for index, row in shares:
        right, row[index] = row[index], 0
        mistake = f"{answers[row.index(max(row))]} ({max(row):.0%})" if any(row) else ""
        rows.append([labels[index], f"{right:.0%}", mistake])
    print_table(["card", "right", "commonest mistake"], rows, right=[1])
