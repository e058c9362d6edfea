import pytest

from markone.lab.runs import perform
from markone.lab.setups import load_setup
from markone.machine.operator import Operator
from markone.session.sources import session_of

SMALL = {
    "xor": {"cabinet.passes": 4, "hidden.changes": 50},
    "convergence": {"task.cards": [10, 20], "task.passes": 3},
    "bivalent-1958": {"task.stimuli": 10, "panels.1.simulate": [{"x": [250, 500]}]},
}


@pytest.mark.parametrize("spec", ["ideal", "worn"])
@pytest.mark.parametrize("name", SMALL)
def test_engines_and_batches_give_one_checksum(name, spec, monkeypatch):
    def checksum(engine, seed=1):
        return perform(load_setup(name, spec, SMALL[name], machines=2, engine=engine, seed=seed)).checksum

    together = checksum("ensemble")
    assert checksum("events") == together != checksum("ensemble", seed=2)
    monkeypatch.setattr("markone.machine.ensemble._BATCH_BYTES", 1)
    assert checksum("ensemble") == together


@pytest.mark.parametrize("name", SMALL)
def test_the_panel_gets_the_first_machines_lessons(name):
    session = session_of(load_setup(name, settings=SMALL[name]))
    machine, deck = session.machine.copy(), session.operator.deck
    Operator(machine, deck, shuffles=False).run(len(deck))
    assert machine.values.any()
