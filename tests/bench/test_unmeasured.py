"""`compare` and `fit` with a wiring list alone, where the seed draws every other constant and fault."""

import os

import numpy as np
import pytest

from markone import compare
from markone.bench.compare.log import read_log
from markone.bench.fit import fit
from markone.bench.logs import write_log
from markone.machine.stored import read_stored
from markone.spec.options import Options
from tests.bench.helpers import altered, deck, machine
from tests.bench.stand_in import FAULTS, SPREADS, UNITS, Replica
from tests.bench.test_replicas import SPARSE, blamed

DRAWN_FAULTS = {
    f"faults.{kind}": 2
    for kind in ("dead_cells", "stuck_cells", "broken_wires", "dead_a_units", "stuck_motors", "reversed_motors")
}
BEYOND_THE_SPREAD = ["crawling" if fault == "slow" else fault for fault in FAULTS]


def unmeasured(replica, folder, settings=SPREADS | DRAWN_FAULTS):
    spec = replica.write_tables(folder, measured=False) / "spec.toml"
    outside = spec.rename(folder.with_suffix(".toml"))
    return read_stored(folder, Options(spec=str(outside), settings=settings))[0]


def session(folder, seed, fault=None, cards=100, keep=lambda row: True):
    """(the parts blamed, those at fault)"""
    replica = Replica(seed).vary()
    model = unmeasured(replica, folder / f"{seed}-{fault}")
    faulty = [replica.plant(fault)] if fault else []
    return blamed(compare(replica.write_log(folder / "log.csv", cards, keep), model)), faulty


@pytest.mark.parametrize("fault", [None, *BEYOND_THE_SPREAD])
def test_a_good_replica_passes_and_a_bad_part_alone_is_named(tmp_path, fault):
    found, faulty = session(tmp_path, 1, fault, cards=60)
    assert found == faulty


@pytest.mark.parametrize("keep", SPARSE.values(), ids=SPARSE)
def test_a_sparse_log_of_a_good_replica_passes(tmp_path, keep):
    assert session(tmp_path, 2, cards=40, keep=keep)[0] == []


def test_a_seized_motor_does_not_pass_for_want_of_readings(tmp_path):
    replica = Replica(8).vary()
    model = unmeasured(replica, tmp_path / "tables")
    replica.speeds = [0] * UNITS
    log = replica.write_log(tmp_path / "log.csv", 40, SPARSE["responses, and values every tenth card"])
    assert "pass" not in {part.verdict for part in compare(log, model).parts if part.kind == "motor"}


@pytest.mark.slow
def test_how_often_the_verdict_is_right(tmp_path):
    """With MARKONE_SESSIONS=100 and `-rP`, this gives the figures in the manual."""
    count = int(os.environ.get("MARKONE_SESSIONS", 14))
    good = sum(session(tmp_path, 5000 + number, cards=200)[0] == [] for number in range(count))
    outcomes = [
        session(tmp_path, seed, BEYOND_THE_SPREAD[seed % len(FAULTS)], 200) for seed in range(6000, 6000 + count)
    ]
    named = sum(found == faulty for found, faulty in outcomes)
    print(f"of {count} good sessions {good} pass; of {count} faulty ones {named} blame that part alone")
    assert good >= round(0.98 * count)
    assert named >= round(0.95 * count)


def test_a_stored_or_exported_machine_is_no_more_measured(cli, tmp_path):
    replica = Replica(3).vary()
    unmeasured(replica, tmp_path / "tables").save(tmp_path / "built.markone")
    replica.write_log(tmp_path / "log.csv", 30)
    assert cli("export", "built.markone", "--out", "exported").code == 0
    for model in ("built.markone", "exported"):
        done = cli("compare", "log.csv", "--machine", model)
        assert (done.code, "Unmeasured constants" in done.out) == (0, True)


def test_fit_narrows_the_limits_and_keeps_no_drawn_fault(tmp_path):
    replica = Replica(4).vary()
    model = unmeasured(replica, tmp_path / "tables")
    result = fit(read_log(replica.write_log(tmp_path / "log.csv", 150)), model)
    assert not any(result.machine.cabinet.faulty(key.removeprefix("faults.")).any() for key in DRAWN_FAULTS)
    found = {(each.name, each.unit): each.after for each in result.estimates if each.uncertainty is not None}
    assert found["offset_volts", 0] == pytest.approx(replica.offset, abs=0.02)
    thresholds = [found.get(("threshold", unit)) == replica.thresholds[unit] for unit in range(UNITS)]
    assert sum(thresholds) > 0.9 * UNITS
    later = Replica(4).vary()
    slow = later.plant("slow")
    assert blamed(compare(later.write_log(tmp_path / "later.csv", 80), result.machine)) == [slow]


def test_drawn_constants_hold_where_the_log_bears_them_out(tmp_path):
    """The motor is within the spec's spread of nominal, but all the others show that it is the drawn machine's."""
    model = machine("worn")
    write_log(tmp_path / "sound.csv", model, deck())
    driven = [
        part.unit for part in compare(tmp_path / "sound.csv", model).parts if part.kind == "motor" and part.readings > 1
    ]
    steps = model.cabinet.shafts.step_up_ticks[0]
    unit = driven[np.argmax(steps[driven])]
    slower = {name: {unit: 0.75 * steps[unit]} for name in ("step_up_ticks", "step_down_ticks")}
    write_log(tmp_path / "slow.csv", altered(model, "shafts", **slower), deck())
    assert blamed(compare(tmp_path / "slow.csv", model)) == [("motor", unit)]
