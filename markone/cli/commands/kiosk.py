"""The museum exhibit."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from markone.cli.options import DEFAULT_SEED, AsJson, Force, Seed, Settings, SpecName, example, pixels_of
from markone.cli.output import note, print_json, printable, progress, say
from markone.errors import InputError

if TYPE_CHECKING:
    from markone.kiosk.config.exhibit import Exhibit

commands = typer.Typer()

_PROOF_SIZES = ((1920, 1080), (1080, 1920), (1280, 720))
_MACHINE = ("EXHIBIT.toml", "--seed", "--spec", "--set")
_OPTIONS_OF = {
    "--new": ("--force", "--json"),
    "--check": (*_MACHINE, "--size", "--json"),
    "--screenshots": (*_MACHINE, "--size", "--force", "--json"),
    "--soak": (*_MACHINE, "--json"),
    "--counts": ("EXHIBIT.toml", "--force", "--json"),
    "--windowed": (*_MACHINE, "--size"),
    "the fullscreen exhibit": _MACHINE,
}
Sizes = tuple[tuple[int, int], ...]


@commands.command(
    epilog=example(
        "markone kiosk --new hall", "markone kiosk hall/exhibit.toml --check", "markone kiosk hall/exhibit.toml"
    )
)
def kiosk(
    path: Annotated[Path | None, typer.Argument(metavar="EXHIBIT.toml", help="Your exhibit file.")] = None,
    new: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write an exhibit file and languages to edit.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Check the files, the fonts and that all text fits.")] = False,
    screenshots: Annotated[Path | None, typer.Option(metavar="DIR", help="Save every screen in each language.")] = None,
    soak: Annotated[int | None, typer.Option(min=1, max=10**6, metavar="VISITS", help="Play simulated visits.")] = None,
    counts: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Export the daily counts.")] = None,
    windowed: Annotated[bool, typer.Option("--windowed", help="Run in an ordinary window, to try it out.")] = False,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="For --windowed, --check or --screenshots.")] = None,
    seed: Seed = DEFAULT_SEED,
    spec: SpecName = None,
    settings: Settings = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Run the museum exhibit on the whole screen, restarting it if it ever fails."""
    _refuse_unused(
        {"--new": new, "--check": check, "--screenshots": screenshots, "--soak": soak, "--counts": counts}
        | {"--windowed": windowed, "--size": size is not None, "--json": as_json, "--force": force}
        | dict(zip(_MACHINE, (path, seed != DEFAULT_SEED, spec, settings), strict=True))
    )
    sizes = _PROOF_SIZES if size is None else (pixels_of(size),)
    if new:
        result, lines = _new(new, force)
    elif counts:
        result, lines = _counts(path, counts, force)
    else:
        exhibit = _load(path, seed, spec, settings)
        if check:
            result, lines = _check(exhibit, path, sizes)
        elif screenshots:
            result, lines = _screenshots(exhibit, screenshots, sizes, force)
        elif soak:
            result, lines = _soak(exhibit, soak, seed)
        else:
            from markone.kiosk.service.state_folder import claim_state_folder
            from markone.kiosk.service.supervisor import Launch

            window = [*sizes[-1]] if windowed else None
            Launch(
                str(claim_state_folder(path)), str(path) if path else None, seed, spec, settings or [], window
            ).supervise()
            return
    if as_json:
        print_json(result)
    else:
        say("\n".join(lines))
    if check and result["faults"]:
        raise InputError(f"{path or 'the exhibit'} is not ready:\n  " + "\n  ".join(map(printable, result["faults"])))
    if soak and result["faults"]:
        note("\n".join(f"The soak test failed: {fault}" for fault in result["faults"]))
        raise typer.Exit(1)


def _refuse_unused(options: dict[str, object]) -> None:
    """One task at a time, with no option that it would ignore."""
    given = [name for name, value in options.items() if value]
    task = next((name for name in _OPTIONS_OF if name in given), "the fullscreen exhibit")
    for name in given:
        if name != task and name not in _OPTIONS_OF[task]:
            raise InputError(f"{name} does not go with {task}")


def _load(path: Path | None, seed: int, spec: str | None, settings: list[str] | None) -> "Exhibit":
    from markone.files.toml import parse_settings
    from markone.kiosk.config.exhibit import exhibit_notes, load_exhibit

    with progress("Reading the exhibit", delayed=True) as advance:
        exhibit = load_exhibit(path, seed, spec, parse_settings(settings or ()), advance)
    for text in exhibit_notes(exhibit):
        note(f"Note: {text}")
    return exhibit


def _new(folder: Path, force: bool) -> tuple[dict[str, Any], list[str]]:
    from markone.kiosk.config.exhibit import write_new_exhibit

    files = write_new_exhibit(folder, force=force)
    return {"files": list(map(str, files))}, [f"Wrote {files[0]}, and the languages in {files[1].parent}."]


def _counts(path: Path | None, target: Path, force: bool) -> tuple[dict[str, Any], list[str]]:
    from markone.files.writing import check_writable
    from markone.kiosk.service.counts import DailyCounts
    from markone.kiosk.service.state_folder import claim_state_folder, other_counts

    check_writable(target, force=force)
    folder = claim_state_folder(path)
    counts = DailyCounts(folder)
    days = counts.export(target, force=force)
    notes = []
    if counts.problem:
        notes.append(counts.problem)
    elif not days:
        notes.append(
            f"the table is empty, because {folder} holds no counts: nobody has visited "
            f"{path or 'the shipped exhibit (no exhibit file was given)'} while it ran under this user on this computer"
        )
    if others := other_counts(path, folder):
        notes += [*others, "to use the counts in another folder, name it as state_folder in the exhibit file"]
    for text in notes:
        note(f"Note: {text}")
    result = {"file": str(target), "days": days, "notes": notes}
    return result, [f"Wrote {target} from {folder}. Days with counts: {days}."]


def _check(exhibit: "Exhibit", path: Path | None, sizes: Sizes) -> tuple[dict[str, Any], list[str]]:
    from markone.kiosk.checks.proofs import camera_notes, layout_faults, missing_glyphs, speech_notes
    from markone.kiosk.service.state_folder import claim_state_folder

    with progress("Checking every screen", delayed=True) as advance:
        faults = missing_glyphs(exhibit) or layout_faults(exhibit, *sizes, progress=advance)
    result = {
        "languages": [language.code for language in exhibit.languages],
        "chapters": exhibit.chapters,
        "cards": exhibit.cards.labels if exhibit.cards else [],
        "state_folder": str(claim_state_folder(path)),
        "faults": faults,
        "notes": [*speech_notes(exhibit), *camera_notes(exhibit)],
        "missing_texts": {language.code: language.borrowed for language in exhibit.languages if language.borrowed},
        "unused_texts": {language.code: language.unused for language in exhibit.languages if language.unused},
    }
    lines = [f"{key.capitalize()}: {', '.join(result[key]) or 'none'}" for key in ("languages", "chapters", "cards")]
    lines.append(f"Status, log and counts: {result['state_folder']}")
    lines += result["notes"]
    for language in exhibit.languages:
        if language.borrowed:
            lines.append(
                f"{language.path} lacks these texts, so shipped ones are shown: {', '.join(language.borrowed)}"
            )
        if language.unused:
            lines.append(f"{language.path} has these texts, which are not shown: {', '.join(language.unused)}")
    return result, lines if faults else [*lines, "Every character is in its font, and all text fits."]


def _screenshots(exhibit: "Exhibit", folder: Path, sizes: Sizes, force: bool) -> tuple[dict[str, Any], list[str]]:
    from markone.kiosk.checks.proofs import write_screenshots

    with progress("Drawing every screen", delayed=True) as advance:
        proof = write_screenshots(exhibit, folder, sizes, force, advance)
    result = {"files": list(map(str, proof.files)), "faults": proof.faults}
    return result, [f"Wrote {len(proof.files)} pictures in {folder}.", *proof.faults]


def _soak(exhibit: "Exhibit", visits: int, seed: int) -> tuple[dict[str, Any], list[str]]:
    from markone.kiosk.checks.soak import soak

    with progress("Visits") as advance:
        result: dict[str, Any] = dict(soak(exhibit, visits, seed=seed, progress=advance))
    return result, [
        "Visits: {visits:,}. Crashes: {crashes}. Screens that failed to reset: {stuck}.".format(**result),
        "Memory: {rss_mb_start:.1f} MB after warming up, and {rss_mb_end:.1f} MB at the end.".format(**result),
    ]
