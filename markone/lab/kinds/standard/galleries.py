"""Pictures from a run on the cabinet: the cards as the retina saw them, and the values that were learned."""

import numpy as np

from markone.core.arrays import Floats
from markone.core.projection import project
from markone.core.streams import member_seeds
from markone.lab.kinds.standard.exhibits import Runs
from markone.lab.kinds.standard.trial import Result
from markone.machine.assembly import assemble
from markone.plots.data import Gallery

_IN_A_ROW = 13
_MOST_CARDS = 4 * _IN_A_ROW


def card_galleries(runs: Runs, seed: int) -> list[Gallery]:
    """A few cards of each label, through the first machine's photocells, for each deck that differs from the rest."""
    shown: dict[bytes, tuple[str, list[tuple[str, Floats]]]] = {}
    for variant, result in runs:
        deck, seeds = result.trial.deck, member_seeds(seed, 0, 1)
        by_label = np.argsort(deck.answers, kind="stable")
        rank = np.arange(len(deck)) - np.searchsorted(deck.answers[by_label], deck.answers[by_label])
        each = max(_IN_A_ROW // len(deck.labels), len(result.trial.cards.typefaces))
        unlike = {(deck.answers[card], deck.light[card].tobytes()): card for card in by_label[rank < each]}
        chosen = np.array(list(unlike.values())[:_MOST_CARDS])
        light, showings = deck.light[chosen][None], np.arange(len(chosen)) + 1
        retina = assemble(result.trial.spec, len(deck.labels), seeds).retina
        lit = retina.lit(retina.levels(retina.place(light, seeds, showings), seeds, showings)).reshape(light.shape[1:])
        pictures = [(deck.labels[label], cells) for label, cells in zip(deck.answers[chosen], lit * 1.0, strict=True)]
        shown.setdefault(light.tobytes(), (variant.heading, pictures))
    return [
        Gallery("Cards as the retina saw them", pictures, f"{heading}." if len(shown) > 1 else "")
        for heading, pictures in shown.values()
    ]


def value_galleries(runs: Runs, seed: int) -> list[Gallery]:
    """Each variant's one R-unit if that is all it has, and otherwise the first variant's R-units."""
    single = all(
        len(result.trial.deck.labels) == 2 and result.trial.spec.response.coding == "binary" for _, result in runs
    )
    first: list[tuple[str, Floats]] = []
    means: list[tuple[str, Floats]] = []
    for variant, result in runs if single else runs[:1]:
        maps, labels = _projections(result, seed), result.trial.deck.labels
        # With no trainer, which label a state stands for differs from one machine to the next.
        named = result.trial.spec.training.mode != "spontaneous"
        title = f"{variant.heading}\nred for {labels[1]}" if named else variant.heading
        titles = [title] if single else [f"R-unit {number + 1}" for number in range(maps.shape[1])]
        first += zip(titles, maps[0], strict=True)
        if named and len(maps) > 1:
            means += zip(titles, maps.mean(axis=0), strict=True)
    caption = (
        "Each value is traced back along its A-unit's wires. Light on a red cell tends to turn the R-unit to 1, and on "
        "a blue cell to 0. A-units are not linear, so this is a sketch of what was learned and not the whole of it."
    )
    galleries = [Gallery("The first machine's values, projected on the retina", first, caption, signed=True)]
    return galleries + [Gallery("The same, averaged over wirings", means, signed=True)] * bool(means)


def _projections(result: Result, seed: int) -> Floats:
    """[machines, R-units, side, side]"""
    trial, seeds = result.trial, member_seeds(seed, 0, len(result.first_values))
    cabinets = (assemble(trial.spec, len(trial.deck.labels), one) for one in seeds[:, None])
    return np.stack([project(cabinet, values) for cabinet, values in zip(cabinets, result.first_values, strict=True)])
