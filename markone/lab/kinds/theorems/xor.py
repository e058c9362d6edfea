"""Exclusive or: a single layer, the Mark I with its A-units, and a hidden layer trained by kept random changes."""

import hashlib
from collections.abc import Collection
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from markone.cards.deck import Deck
from markone.core import streams
from markone.core.arrays import Bools, Ints, Seeds
from markone.core.retina import FULL_LIGHT
from markone.core.streams import Stream
from markone.errors import InputError
from markone.files.toml import Table
from markone.lab.claims import Claim, Name
from markone.lab.conditions import Conditions
from markone.lab.findings import Findings, Measure, ReportTable
from markone.lab.kinds.common import deck_of, teach_deck
from markone.lab.scenario import Scenario
from markone.lab.scoring import mean_interval, share_interval, share_measure
from markone.machine.engines import choose_engine
from markone.plots.data import Curve, Gallery, Plot
from markone.spec.loading import Spec
from markone.spec.schema import MEANINGS
from markone.theory.separation import separate
from markone.theory.textbook import Convention, Perceptron

_INPUTS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
_XOR = np.array([0, 1, 1, 0])


class SingleLayer(Table):
    """A textbook perceptron on a few points."""

    name: Name
    title: str
    points: list[list[float]] = Field(min_length=1, max_length=1000)
    labels: list[Literal[0, 1]]
    convention: Convention = "threshold"
    eta: float = Field(default=0.5, ge=1e-6, le=1e6)
    passes: int = Field(default=20, ge=1, le=1000)
    expected: list[float] = Field(default=[])
    """The weights and then the bias, as a source gives them."""

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        inputs = len(self.points[0])
        if len(self.labels) != len(self.points) or not inputs or any(len(point) != inputs for point in self.points):
            raise ValueError("each point needs a label, and as many inputs as the others")
        if self.expected and len(self.expected) != inputs + 1:
            raise ValueError(f"expected needs {inputs + 1} numbers: the weights, then the bias")
        return self


class XorCards(Table):
    """The table `[cabinet]`. Each input is a square of light; a third is always lit, as a dark card fires no unit."""

    patch_cells: int = Field(default=6, ge=1, le=128)
    passes: int = Field(default=20, ge=1, le=1000)


class HiddenLayer(Table):
    """Threshold units between the inputs and the output, with whole weights from -`largest` to `largest`."""

    units: int = Field(default=4, ge=1, le=32)
    largest: int = Field(default=3, ge=1, le=100)
    changes: int = Field(default=3000, ge=1, le=100_000)


class XorScenario(Scenario):
    """Measures each single layer by its name, the Mark I as `cabinet.perfect`, and `hidden.solved`."""

    layers: list[SingleLayer] = Field(min_length=1, max_length=8)
    cabinet: XorCards = XorCards()
    hidden: HiddenLayer = HiddenLayer()

    @property
    def of_hardware(self) -> bool:
        return True

    def constants(self) -> Collection[str]:
        return MEANINGS

    def claims_resting_on(self, key: str) -> list[Claim]:
        """The single layers, the Mark I and the hidden layer share no key."""
        part = key.split(".")[0]
        about = {"layers": [layer.name for layer in self.layers], "hidden": ["hidden"]}.get(part, ["cabinet"])
        return [claim for claim in super().claims_resting_on(key) if claim.metric.split(".")[0] in about]

    def specs(self, conditions: Conditions) -> list[Spec]:
        choose_engine(conditions.spec, conditions.engine)
        self._deck(conditions.spec)
        return [conditions.spec]

    def first_training(self, conditions: Conditions) -> tuple[Spec, Deck, int]:
        return conditions.spec, self._deck(conditions.spec), self.cabinet.passes * len(_INPUTS)

    def run(self, conditions: Conditions) -> Findings:
        spec, deck = conditions.spec, self._deck(conditions.spec)
        curves, measures, table = self._single_layers()
        conditions.progress(1, 3)
        taught = teach_deck(spec, deck, self.cabinet.passes, conditions)
        conditions.progress(2, 3)
        seeds = streams.member_seeds(conditions.seed, 0, conditions.machines)
        weights, solved_after = keep_random_changes(self.hidden, seeds)
        evidence = hashlib.sha256(b"".join(taught.evidence))
        evidence.update(np.column_stack([weights, solved_after]).astype("<i8").tobytes())
        conditions.progress(3, 3)
        tried = np.unique(np.geomspace(1, self.hidden.changes, 60).round())
        solved = solved_after[:, None] <= tried
        passes = np.arange(1, self.cabinet.passes + 1)
        # Records store a curve by its name, so that stays; the legend shows the series.
        means = mean_interval(taught.mistakes, 0, len(deck))
        machines = Curve.of("The cabinet on XOR", passes, *means, series="The Mark I on XOR")
        networks = Curve.of(f"{self.hidden.units} hidden units", tried, *share_interval(solved))
        mistakes = "Mistakes in the pass"
        plots = [
            Plot("A single layer on the raw inputs", "Pass", mistakes, curves),
            Plot("The Mark I, through its A-units", "Pass", mistakes, [machines], y_range=(0, 4)),
            Plot(
                "A hidden layer, by kept random changes",
                "Changes tried",
                "Networks right on all four cases",
                [networks],
                log_x=True,
                y_range=(0, 1),
                y_unit="share",
            ),
        ]
        measures |= {
            "cabinet.perfect": share_measure(taught.right.all(axis=1), "share of wirings right on all four cards"),
            "hidden.solved": share_measure(solved[:, -1], "share of networks right on all four cases"),
        }
        cards = [
            (f"{a} xor {b} = {a ^ b}", light / FULL_LIGHT) for (a, b), light in zip(_INPUTS, deck.light, strict=True)
        ]
        gallery = Gallery("The four cards", cards, "The upper patches are the inputs. The lower one is always lit.")
        notes = [f"Training the Mark I takes {taught.minutes.mean():.1f} minutes of machine time, on average."]
        engine = choose_engine(spec, conditions.engine)
        return Findings(plots, measures, evidence.digest(), [gallery], [table], notes, engine)

    def _deck(self, spec: Spec) -> Deck:
        side, patch = spec.retina.side, self.cabinet.patch_cells
        if 2 * patch > side:
            raise InputError(f"cabinet.patch_cells cannot be {patch}: it must be at most half of retina.side, {side}")
        gap, middle = (side - 2 * patch) // 3, (side - patch) // 2
        near, far = slice(gap, gap + patch), slice(side - gap - patch, side - gap)
        lit = np.zeros((4, side, side), bool)
        lit[:, near, near], lit[:, near, far] = _INPUTS.T[:, :, None, None]
        lit[:, far, middle : middle + patch] = True
        return deck_of(("same", "different"), lit, _XOR)

    def _single_layers(self) -> tuple[list[Curve], dict[str, Measure], ReportTable]:
        curves, rows = [], []
        measures: dict[str, Measure] = {}
        for layer in self.layers:
            perceptron = Perceptron(layer.points, layer.labels, layer.convention, layer.eta).run(layer.passes)
            plane, errors = perceptron.plane, perceptron.errors_per_pass
            separable = separate(layer.points, layer.labels) is not None
            found = {
                "passes": Measure(len(errors), "passes made, up to the first clean one"),
                "wrong": Measure(int(plane.mistaken(layer.points, layer.labels).sum()), "points wrong at the end"),
                "separable": Measure(int(separable), "1 if a linear program finds a separating plane, else 0"),
            }
            if layer.expected:
                gap = abs(np.subtract([*plane.weights, plane.bias], layer.expected)).max()
                found["weight_gap"] = Measure(float(gap), "worst gap between the weights found and those stated")
            measures |= {f"{layer.name}.{name}": measure for name, measure in found.items()}
            curves.append(Curve.of(layer.title, np.arange(1, len(errors) + 1), errors, role="equation"))
            weights = ", ".join(f"{weight:g}" for weight in plane.weights)
            outputs = " ".join(map(str, plane.outputs(layer.points).astype(int)))
            settled = f"pass {len(errors)}" if perceptron.converged else f"none of {len(errors)}"
            rows.append([layer.title, "yes" if separable else "no", settled, weights, f"{plane.bias:g}", outputs])
        header = ("Problem", "Separable", "First clean pass", "Weights", "Bias", "Outputs")
        return curves, measures, ReportTable("Where each single layer ends", header, rows)

    @model_validator(mode="after")
    def _layers_differ(self) -> Self:
        for key in ("name", "title"):
            if len({getattr(layer, key) for layer in self.layers}) < len(self.layers):
                raise ValueError(f"two of the layers have the same {key}")
        return self


def keep_random_changes(hidden: HiddenLayer, seeds: Seeds) -> tuple[Ints, Ints]:
    """Give one weight a random new value, and keep it unless the errors on XOR rise.

    Returns the final weights [machines, weights], and the changes after which each network had no error: one more than
    were tried, if it never did.
    """
    count, span, machines = 4 * hidden.units + 1, 2 * hidden.largest + 1, np.arange(len(seeds))
    weights = streams.integers(seeds, Stream.WIRING, 1, count, span) - hidden.largest
    errors = (hidden_outputs(weights) != _XOR).sum(axis=1)
    solved_after = (errors > 0).astype(np.int64)
    for change in range(hidden.changes):
        if not errors.any():
            break
        place, value = np.divmod(streams.integers(seeds, Stream.WIRING, 2 + change, 1, count * span)[:, 0], span)
        changed = weights.copy()
        changed[machines, place] = value - hidden.largest
        new_errors = (hidden_outputs(changed) != _XOR).sum(axis=1)
        kept = (new_errors <= errors) & (errors > 0)
        weights[kept], errors[kept] = changed[kept], new_errors[kept]
        solved_after += errors > 0
    return weights, solved_after


def hidden_outputs(weights: Ints) -> Bools:
    """Return each network's output for the four cases, [machines, 4].

    In `weights`, each hidden unit has two inputs, a bias and an output weight. The output's bias comes last.
    """
    units = weights[:, :-1].reshape(len(weights), -1, 4)
    firing = units[..., :2] @ _INPUTS.T + units[..., 2:3] > 0
    outputs: Bools = (units[..., 3:] * firing).sum(axis=1) + weights[:, -1:] > 0
    return outputs
