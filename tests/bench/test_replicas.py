"""`compare` and `fit` on replicas that are not the model: the stand-in, and the outside logs."""

import csv
import os

import numpy as np
import pytest
from PIL import Image

from markone import compare
from markone.machine.stored import read_stored
from tests.bench.stand_in import BACKLASH_VOLTS, FAULTS, UNITS, Replica


def blamed(result):
    return [(part.kind, part.unit) for part in result.parts if part.verdict == "fail"]


def session(folder, seed, fault=None, cards=200, keep=lambda row: True):
    """(the parts blamed, those at fault)"""
    replica = Replica(seed)
    machine = read_stored(replica.write_tables(folder / f"{seed}-{fault}"))[0]
    faulty = [replica.plant(fault)] if fault else []
    result = compare(replica.write_log(folder / "log.csv", cards, keep), machine)
    assert result.passed == (not blamed(result)), str(result)
    return blamed(result), faulty


@pytest.mark.parametrize("fault", [None, *FAULTS])
def test_a_good_replica_passes_and_a_bad_part_alone_is_named(tmp_path, fault):
    found, faulty = session(tmp_path, 1, fault, cards=100)
    assert found == faulty


@pytest.mark.slow
def test_how_often_the_verdict_is_right(tmp_path):
    """With MARKONE_SESSIONS=100 and `-rP`, this prints the rates for 100 sessions, in two minutes."""
    count = int(os.environ.get("MARKONE_SESSIONS", 14))
    good = sum(session(tmp_path, 1000 + number)[0] == [] for number in range(count))
    outcomes = [session(tmp_path, seed, FAULTS[seed % len(FAULTS)]) for seed in range(2000, 2000 + count)]
    named = sum(found == faulty for found, faulty in outcomes)
    print(f"of {count} good sessions {good} pass; of {count} faulty ones {named} blame that part alone")
    assert good >= round(0.98 * count)
    assert named >= round(0.95 * count)


SPARSE = {
    "values alone": lambda row: row[1] == "value",
    "responses, and values every tenth card": lambda row: (
        row[1] == "response" or (row[1] == "value" and row[0] % 10 == 0)
    ),
    "a third of everything": lambda row: (row[0] * 7 + len(row[1]) + (row[2] or 0)) % 3 == 0,
    "sums and responses": lambda row: row[1] in ("sum", "response"),
}


@pytest.mark.parametrize("keep", SPARSE.values(), ids=SPARSE)
def test_a_sparse_log_of_a_good_replica_passes(tmp_path, keep):
    assert session(tmp_path, 2, keep=keep)[0] == []


@pytest.mark.parametrize(
    ("fault", "log"),
    [
        ("slow", "values alone"),
        ("seized", "responses, and values every tenth card"),
        ("dead cell", "a third of everything"),
    ],
)
def test_a_sparse_log_blames_a_fault_once(tmp_path, fault, log):
    found, faulty = session(tmp_path, 3, fault, keep=SPARSE[log])
    assert found == faulty


@pytest.mark.parametrize(("stage", "unit", "kind"), [("value", 5, "motor"), ("sum", 0, "r_unit")])
def test_one_gross_reading_in_a_long_log_fails_its_own_part(tmp_path, stage, unit, kind):
    replica = Replica(4)
    machine, log = (
        read_stored(replica.write_tables(tmp_path / "tables"))[0],
        replica.write_log(tmp_path / "log.csv", 60),
    )
    start = f"30,{stage},{unit},"
    lines = [
        f"{start}{float(line.split(',')[3]) + 0.5}" if line.startswith(start) else line
        for line in log.read_text().split("\n")
    ]
    log.write_text("\n".join(lines))
    result = compare(log, machine)
    assert (blamed(result), result.mismatches[0].card) == ([(kind, unit)], 30)


def test_the_command_writes_a_table_and_a_plot(cli, tmp_path):
    replica = Replica(5)
    replica.write_tables(tmp_path / "tables")
    _, unit = replica.plant("slow")
    done = cli(
        "compare", replica.write_log(tmp_path / "log.csv", 80), "--machine", "tables", "--out", "verdict", "--json"
    )
    rows = list(csv.DictReader((tmp_path / "verdict/parts.csv").read_text().splitlines()))
    (failed,) = (row for row in rows if row["verdict"] == "fail")
    assert (done.code, failed["kind"], int(failed["unit"])) == (1, "motor", unit)
    assert float(failed["mean_error"]) == pytest.approx(-0.15 / 0.85 * replica.step_volts(unit), abs=0.01)
    assert [part["verdict"] for part in done.json["parts"]] == [row["verdict"] for row in rows]
    assert Image.open(tmp_path / "verdict/parts.png").width > 1000


def test_fit_finds_the_true_constants_within_its_uncertainties(cli, tmp_path):
    replica = Replica(6)
    replica.write_tables(tmp_path / "sheet", measured=False)
    replica.offset = 0.1
    done = cli("fit", replica.write_log(tmp_path / "log.csv", 300), "--machine", "sheet", "--out", "fitted", "--json")
    rows = list(csv.DictReader((tmp_path / "fitted/fit.csv").read_text().splitlines()))
    truth = {"step_up_volts": replica.step_volts, "step_down_volts": replica.step_volts}
    truth |= {"backlash_volts": lambda _: BACKLASH_VOLTS, "offset_volts": lambda _: 0.1}
    known = [row for row in rows if row["constant"] in truth and row["uncertainty"]]
    misses = np.array(
        [(float(row["after"]) - truth[row["constant"]](int(row["unit"]))) / float(row["uncertainty"]) for row in known]
    )
    assert len(known) > 2 * UNITS
    assert 0.5 < np.sqrt(np.mean(misses**2)) < 1.5
    assert done.json["rms_volts_after"] < done.json["rms_volts_before"]
    assert {"kind": "cell", "unit": 0, "constant": "sensitivity"} in done.json["undetermined"]


@pytest.mark.parametrize("fault", ["seized", "reversed", "dead cell"])
def test_a_fitted_machine_has_the_replicas_fault(cli, tmp_path, fault):
    replica = Replica(7)
    replica.write_tables(tmp_path / "tables")
    _, unit = replica.plant(fault)
    assert cli("fit", replica.write_log(tmp_path / "log.csv", 80), "--machine", "tables", "--out", "fitted").code == 0
    kind = {"seized": "stuck_motors", "reversed": "reversed_motors", "dead cell": "dead_cells"}[fault]
    assert np.flatnonzero(read_stored(tmp_path / "fitted")[0].cabinet.faulty(kind)).tolist() == [unit]
    assert cli("compare", "log.csv", "--machine", "fitted").code == 0


@pytest.mark.parametrize(
    ("log", "faulty"),
    [("good-short", []), ("good-long", []), ("broken-wire-11", [("a_unit", 11)]), ("dead-cell-27", [("cell", 27)])]
    + [(f"{fault}-11", [("motor", 11)]) for fault in ("slow", "loose-gear", "reversed")],
)
def test_the_outside_logs(shared, log, faulty):
    folder = shared / "cases" / "replica"
    result = compare(folder / f"{log}.csv", read_stored(folder / "measured")[0])
    assert (blamed(result), result.passed) == (faulty, not faulty)


def test_a_motor_that_was_never_driven_is_untested(cli, shared):
    folder = shared / "cases" / "replica"
    done = cli("compare", folder / "seized-2-never-driven.csv", "--machine", folder / "measured")
    assert "or known to be stuck): 7 motors: 2, " in done.out
    assert "Every part passes" not in done.out


def test_tables_fitted_to_the_long_outside_log_pass_the_short_one(cli, shared):
    folder = shared / "cases" / "replica"
    assert cli("compare", folder / "good-short.csv", "--machine", folder / "data-sheet").code == 1
    assert cli("fit", folder / "good-long.csv", "--machine", folder / "data-sheet", "--out", "fitted").code == 0
    assert cli("compare", folder / "good-short.csv", "--machine", "fitted").code == 0
