"""`look`, `train` and `classify`: the machine and your own images."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from markone.cli.options import DEFAULT_SEED, AsJson, Force, Seed, Settings, SpecName, chosen_spec, example
from markone.cli.output import note, note_engine, print_json, print_table, progress, say

if TYPE_CHECKING:
    from markone.lab.training import Training
    from markone.machine.machine import Machine

commands = typer.Typer()

Images = Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Image files, or folders of them.")]
_WIDEST_TABLE_LABELS = 10


@commands.command(epilog=example("markone look scan.jpg", "markone look --framing fixed cards/left"))
def look(
    images: Images,
    framing: Annotated[
        Literal["fit", "fixed"], typer.Option(help="fit frames the figure; fixed keeps its place and size.")
    ] = "fit",
    spec: SpecName = None,
    settings: Settings = None,
    seed: Seed = DEFAULT_SEED,
    as_json: AsJson = False,
) -> None:
    """Show what the retina sees of each image."""
    from markone.machine.machine import Machine

    machine = Machine(chosen_spec(spec, settings), ["0", "1"], seed, framing)
    seen = [
        (str(file), ["".join("01"[cell] for cell in row) for row in machine.lit.tolist()])
        for file in _show_each(machine, images)
    ]
    if as_json:
        print_json([{"file": file, "retina": rows} for file, rows in seen])
        return
    for file, rows in seen:
        say("\n".join([file, *(row.replace("0", " .").replace("1", "##") for row in rows), ""]))


@commands.command(epilog=example("markone train letters --save letters.markone"))
def train(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="One subfolder of images for each label.")],
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to store the trained machine.")] = None,
    passes: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Times through the cards.")] = 10,
    framing: Annotated[
        Literal["auto", "fit", "fixed"], typer.Option(help="auto takes the better of the two in cross-validation.")
    ] = "auto",
    spec: SpecName = None,
    settings: Settings = None,
    seed: Seed = DEFAULT_SEED,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Teach the machine a folder of your own images."""
    from markone.cards.folders import read_folder
    from markone.files.writing import check_writable
    from markone.lab import training

    constants = chosen_spec(spec, settings)
    if save:
        check_writable(save, force=force)
    with progress("Reading images") as advance:
        cards = read_folder(folder, constants.retina.side, advance)
    for remark in cards.notes:
        note(remark)
    note_engine(constants)
    with progress("Training") as advance:
        result = training.train(constants, cards, seed, passes, None if framing == "auto" else framing, advance)
    if save:
        # Checked again, since training takes long enough for the file to have appeared.
        check_writable(save, force=force)
        result.machine.save(save)
    if as_json:
        print_json(_training_json(result, list(cards.labels)))
    else:
        _print_training(result, list(cards.labels))
    untested = [label for label, tested in zip(cards.labels, result.held_out.tested, strict=True) if not tested]
    if untested and result.held_out.accuracy is not None:
        note(f"The cross-validation leaves out the labels that have only one card: {', '.join(untested)}.")
    if advice := result.advice():
        (note if as_json else say)(f"\n{advice}")
    note(f"Saved {save}." if save else "The machine was not kept: add --save FILE to store it.")


@commands.command(epilog=example("markone classify letters.markone scan.jpg more-scans"))
def classify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A stored machine.")],
    images: Images,
    as_json: AsJson = False,
) -> None:
    """Have a stored machine name each image."""
    from markone.machine.machine import Machine

    machine = Machine.load(file)
    answers = [(str(image), machine.response) for image in _show_each(machine, images)]
    if as_json:
        print_json([{"file": image, "label": label} for image, label in answers])
        return
    for image, label in answers:
        say(f"{image}: {'(no answer)' if label is None else label}")


def _show_each(machine: "Machine", images: list[Path]) -> Iterator[Path]:
    """Yields each file while it stands, settled, before the camera."""
    from markone.cards.folders import find_images
    from markone.cards.images import load_card

    for file in find_images(images):
        card = load_card(file)
        for remark in card.notes:
            note(f"{file}: {remark}")
        machine.show(card)
        machine.settle()
        yield file


def _training_json(result: "Training", labels: list[str]) -> dict[str, object]:
    return {
        "labels": labels,
        "accuracy": result.accuracy,
        "held_out_accuracy": result.held_out.accuracy,
        "chance": result.chance,
        "errors_per_pass": result.errors_per_pass,
        "machine_seconds": result.machine.time,
        "framing": result.machine.framing,
        "framings_tried": {framing: trial.accuracy for framing, trial in result.trials.items()},
        "confusion": result.held_out.shares.tolist(),
        "advice": result.advice(),
    }


def _print_training(result: "Training", labels: list[str]) -> None:
    from markone.spec.units import duration

    held_out, framing = result.held_out.accuracy, str(result.machine.framing)
    if held_out is not None and len(result.trials) > 1:
        scores = ", ".join(f"{each} {trial.accuracy:.1%}" for each, trial in result.trials.items())
        framing += f" (chosen by cross-validation: {scores})"
    say(f"Framing           {framing}")
    say(f"Errors each pass  {' '.join(map(str, result.errors_per_pass))}")
    say(f"Training cards    {result.accuracy:.1%} right")
    say(f"Cross-validated   {'needs two cards of each label' if held_out is None else f'{held_out:.1%} right'}")
    say(f"Chance            {result.chance:.1%} (always naming the commonest label)")
    say(f"Machine time      {duration(result.machine.time)} (from assumed timings: none is on record)")
    if held_out is None:
        return
    say("\nAnswers to held-out cards:")
    shares = [(index, row) for index, row in enumerate(result.held_out.shares.tolist()) if any(row)]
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
