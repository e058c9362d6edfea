"""`markone theory` and `markone textbook`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from markone.cli.options import AsJson, Force, example
from markone.cli.output import note, print_json, printable, progress, say
from markone.errors import InputError

if TYPE_CHECKING:
    from markone.theory.points import Points
    from markone.theory.separation import Separation
    from markone.theory.textbook import Perceptron

commands = typer.Typer()

_PLOT_KINDS = ("png", "svg", "pdf")
_MANY_CELLS = 2_000_000
"""From this size the solver takes seconds, during which no other thread could put up a bar."""


class Quantity(StrEnum):
    pa = "pa"
    pc = "pc"


class ConventionName(StrEnum):
    signed = "signed"
    threshold = "threshold"
    step = "step"


@commands.command(
    epilog=example(
        "markone theory pa --lit 0.5 --excitatory 5 --inhibitory 5 --threshold 1",
        "markone theory pc --lit 0.2 --excitatory 10 --inhibitory 0 --threshold 3 --overlap 0.5",
    )
)
def theory(
    quantity: Annotated[Quantity, typer.Argument(metavar="pa|pc")],
    lit: Annotated[float, typer.Option(metavar="R", help="Share of the retina that is lit, 0 to 1.")],
    excitatory: Annotated[int, typer.Option(metavar="X", help="Excitatory inputs of an A-unit.")],
    inhibitory: Annotated[int, typer.Option(metavar="Y", help="Inhibitory inputs of an A-unit.")],
    threshold: Annotated[int, typer.Option(metavar="T", help="Excess of excitation at which it fires.")],
    overlap: Annotated[
        float | None, typer.Option(metavar="C", help="For pc: share of lit cells that the stimuli share; default 0.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Work out Pa or Pc from the 1958 paper.

    Pa is the chance that an A-unit fires. Pc is the chance that one which fires for a stimulus fires for a second of
    the same area.
    """
    from markone.theory.activity import pa, pc

    if quantity is Quantity.pc:
        value = pc(lit, excitatory, inhibitory, threshold, overlap or 0.0)
    elif overlap is None:
        value = pa(lit, excitatory, inhibitory, threshold)
    else:
        raise InputError("--overlap is for pc; Pa concerns one stimulus")
    if as_json:
        print_json({"value": value})
    else:
        say(f"{quantity.title()} = {value:.10g}")


@commands.command(
    epilog=example("markone textbook and.csv --convention threshold --eta 0.5", "markone textbook xor.csv --plot x.png")
)
def textbook(
    file: Annotated[Path, typer.Argument(metavar="POINTS.csv", help="A point a row: numbers, then its label.")],
    convention: Annotated[
        ConventionName,
        typer.Option(help="signed: a mistake when t (w.x + b) <= 0. threshold: 1 when w.x > b. step: when w.x >= -b."),
    ] = ConventionName.signed,
    eta: Annotated[float, typer.Option(metavar="RATE", help="Learning rate.")] = 1.0,
    passes: Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="Most passes to make.")] = 1000,
    pocket: Annotated[bool, typer.Option("--pocket", help="Give the best weights seen, not the last.")] = False,
    positive: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="The positive label, against all others. Default: the greater or later."),
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of labels, by heading or by number from 1.")
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out.")] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="An input that looks like row numbers.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the boundary and the mistakes: .png, .svg or .pdf.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train the one-layer textbook perceptron on a table of points.

    Also finds whether any plane separates them and, if so, the most mistakes that the convergence theorem allows.
    """
    from markone.files.writing import check_writable, write_file
    from markone.theory.points import read_points
    from markone.theory.separation import separate
    from markone.theory.textbook import Perceptron

    kind = plot.suffix.lower()[1:] if plot else ""
    if plot:
        if kind not in _PLOT_KINDS:
            raise InputError(f"--plot {plot}: the name must end in .png, .svg or .pdf")
        check_writable(plot, force=force)
    with progress("Reading", delayed=True):
        points = read_points(file, positive, label=label, ignore=ignore or (), keep=keep or ())
    for remark in points.notes:
        note(remark)
    perceptron = Perceptron(points.inputs, points.positive, convention.value, eta, pocket=pocket)
    with progress("Training", delayed=True) as report:
        while not perceptron.converged and len(perceptron.errors_per_pass) < passes:
            perceptron.finish_pass()
            report(len(perceptron.errors_per_pass), passes)
    if not as_json:
        _describe_training(points, perceptron)
    with progress("Looking for a separating plane", delayed=points.inputs.size < _MANY_CELLS):
        separation = separate(points.inputs, points.positive)
    if plot:
        from markone.plots.boundary import draw_textbook
        from markone.plots.style import figure_bytes

        title = f"{printable(file.name)}: {convention} convention, eta = {eta:g}"
        with progress("Plotting", delayed=True):
            figure = draw_textbook(
                title, points, perceptron.best, perceptron.errors_per_pass, separation, pocket=pocket
            )
            write_file(plot, figure_bytes(figure, kind), force=force)
    if as_json:
        print_json(_result(points, perceptron, separation))
    else:
        _describe_separation(perceptron, separation)
        if plot:
            say(f"Wrote {plot}")


def _result(points: "Points", perceptron: "Perceptron", separation: "Separation | None") -> dict[str, object]:
    plane = perceptron.best
    return {
        "weights": plane.weights,
        "bias": plane.bias,
        "passes": len(perceptron.errors_per_pass),
        "mistakes": perceptron.mistakes,
        "converged": perceptron.converged,
        "separable": separation is not None,
        "mistake_bound": separation.mistake_bound if separation else None,
        "margin": separation.margin if separation else None,
        "radius": separation.radius if separation else None,
        "errors_per_pass": perceptron.errors_per_pass,
        "still_wrong": int(plane.mistaken(points.inputs, points.positive).sum()),
        "outputs": plane.outputs(points.inputs).astype(int).tolist(),
        "positive": points.positive_label,
        "negative": points.negative_label,
        "inputs": points.names,
        "left_out": points.left_out,
    }


def _describe_training(points: "Points", perceptron: "Perceptron") -> None:
    plane, passes, count = perceptron.best, len(perceptron.errors_per_pass), len(points.inputs)
    positives, wrong = points.positive.sum(), plane.mistaken(points.inputs, points.positive).sum()
    say(
        f"{count:,} points: {positives:,} positive ({points.positive_label}) "
        f"and {count - positives:,} negative ({points.negative_label})."
    )
    kept = "the pocket's" if perceptron.pocket else "the last"
    if perceptron.converged:
        say(f"Converged: pass {passes:,} was clean. Mistakes: {perceptron.mistakes:,}.")
    else:
        say(f"Not converged by pass {passes:,}. Mistakes: {perceptron.mistakes:,}; {kept} weights get {wrong:,} wrong.")
    say("Weights: " + ", ".join(f"{name} = {w:.10g}" for name, w in zip(points.names, plane.weights, strict=True)))
    say(f"Bias: {plane.bias:.10g} ({plane.convention} convention)")


def _describe_separation(perceptron: "Perceptron", separation: "Separation | None") -> None:
    if separation is None:
        advice = "" if perceptron.pocket else " --pocket keeps the best weights seen."
        say(f"Not separable: no plane divides the labels, so the rule never settles.{advice}")
    else:
        say(
            f"Separable, with margin {separation.margin:.4g} and radius {separation.radius:.4g}: "
            f"the theorem allows at most {separation.mistake_bound:,.6g} mistakes."
            + ("" if perceptron.converged else " More --passes will converge.")
        )
