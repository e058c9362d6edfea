import numpy as np
import pytest

from markone.core.streams import member_seeds
from markone.errors import InputError
from markone.lab.kinds.theorems.xor import HiddenLayer, hidden_outputs, keep_random_changes
from markone.lab.runs import perform
from markone.lab.setups import load_setup


def test_a_hidden_layer_learns_the_same_alone_or_among_others():
    hidden = HiddenLayer(changes=150)
    weights, after = keep_random_changes(hidden, member_seeds(1, 0, 20))
    assert 0 < (after <= 150).sum() < 20
    assert ((hidden_outputs(weights) == [0, 1, 1, 0]).all(axis=1) == (after <= 150)).all()
    for machine in range(4):
        alone = keep_random_changes(hidden, member_seeds(1, machine, 1))
        assert np.array_equal(alone[0][0], weights[machine])
        assert alone[1][0] == after[machine]


@pytest.mark.parametrize(
    ("name", "key", "value"), [("convergence", "training.mode", "forced"), ("xor", "cabinet.patch_cells", 11)]
)
def test_what_cannot_be_honoured_is_refused(name, key, value):
    with pytest.raises(InputError, match=key):
        load_setup(name, settings={key: value}).check()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "refuted"), [("xor", "six-points"), ("convergence", "bound-with-stops")])
def test_the_shipped_verdicts(name, refuted):
    verdicts = {each.claim.id: each.verdict for each in perform(load_setup(name)).judgements}
    assert verdicts.pop(refuted) == "disagrees"
    assert set(verdicts.values()) == {"agrees"}
