import numpy as np
import pytest

from markone.core.response import Code


@pytest.mark.parametrize("code", [Code("binary", 5), Code("one-each", 4), Code("one-each", 26)])
def test_only_a_labels_own_states_name_it(code):
    own = [tuple(states) for states in code.states.tolist()]
    changed = np.repeat(code.states, 20, axis=0)
    random = np.random.default_rng(1)
    changed[np.arange(len(changed)), random.integers(code.r_units, size=len(changed))] = random.integers(
        -1, 2, len(changed)
    )
    expected = [own.index(tuple(states)) if tuple(states) in own else -1 for states in changed.tolist()]
    assert code.decode(changed).tolist() == expected
    assert len(set(expected)) == code.labels + 1
