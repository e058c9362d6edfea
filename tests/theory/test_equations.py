import itertools
from math import inf

import pytest

from markone.errors import InputError
from markone.theory import learning
from markone.theory.activity import pa, pa_as_printed, pc

CLASSES = {"pc_within": 0.09, "pc_between": 0.06, "sd_within": 0.045, "sd_between": 0.03}


def test_the_exact_values():
    assert pa(0.5, 5, 5, 1) == 0.376953125
    assert pa(0.2, 3, 1, 2) == pytest.approx(0.0848, abs=1e-15)
    assert pc(0.5, 7, 3, 1) == pytest.approx(0.79245283, abs=5e-9)
    assert pc(0.2, 10, 0, 3, overlap=0.5) == pytest.approx(0.49844030, abs=5e-9)


@pytest.mark.parametrize("threshold", [-3, -1, 0, 1, 2, 3])
@pytest.mark.parametrize(("lit", "overlap"), [(0.3, 0.0), (0.3, 0.6), (0.8, 0.9)])
def test_pa_and_pc_equal_a_count_of_every_case(lit, overlap, threshold):
    chances = {(1, 1): lit * overlap, (1, 0): lit * (1 - overlap), (0, 1): lit * (1 - overlap)}
    chances[0, 0] = 1 - sum(chances.values())
    first = both = 0
    for wires in itertools.product(chances, repeat=5):
        chance = 1
        for wire in wires:
            chance *= chances[wire]
        fires = [sum(w[k] for w in wires[:3]) - sum(w[k] for w in wires[3:]) >= threshold for k in (0, 1)]
        first, both = first + chance * fires[0], both + chance * all(fires)
    assert pa(lit, 3, 2, threshold) == pytest.approx(first)
    assert pc(lit, 3, 2, threshold, overlap) == pytest.approx(both / first)


def test_the_ends_of_the_ranges():
    assert (pa(0, 3, 1, 1), pa(1, 3, 1, 2), pa(0.5, 3, 1, 10**30)) == (0, 1, 0)
    assert pc(1, 3, 1, 2, overlap=1) == 1
    assert pc(0.5, 1000, 1000, 5, overlap=1) == pytest.approx(1)


def test_equation_1_as_printed_never_fires_without_inhibition():
    assert pa_as_printed(0.3, 10, 0, 1) == 0
    assert pa_as_printed(0.5, 2, 1, 1) == 1 / 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((1.5, 3, 1, 1), "lit share"),
        ((float("nan"), 3, 1, 1), "lit share"),
        ((0.5, -1, 1, 1), "excitatory"),
        ((0.5, 3, 1001, 1), "inhibitory"),
        ((0.5, 3, 1, 4), "never fires"),
        ((0.8, 3, 1, 1, 0.5), "at least 0.75"),
        ((0.5, 3, 1, 1, 2), "overlap"),
    ],
)
def test_impossible_cases_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        pc(*arguments)


def test_recall_and_generalisation_share_a_limit():
    limits = [learning.two_classes(0.05, 100, inf, recall=recall, **CLASSES) for recall in (True, False)]
    assert limits == pytest.approx([0.892, 0.892], abs=5e-4)


def test_the_command(cli):
    unit = ["--lit", 0.2, "--excitatory", 10, "--inhibitory", 0, "--threshold", 3]
    assert cli("theory", "pc", *unit, "--overlap", 0.5, "--json").json == {"value": pytest.approx(0.4984403)}
    assert cli("theory", "pa", *unit).out == "Pa = 0.3222004736\n"
    refused = cli("theory", "pa", *unit, "--overlap", 0.5)
    assert (refused.code, refused.out) == (2, "")
    assert "--overlap" in refused.err
