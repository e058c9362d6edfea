import csv
import shutil
import subprocess

import numpy as np
import pytest
from vcd.reader import TokenKind, tokenize

import markone
from markone.bench.trace import Trace
from markone.bench.waves import write_csv, write_vcd
from markone.machine.operator import Operator
from tests.bench.helpers import deck, machine

RESTLESS = {
    "association__units": 32,
    "photocell__linger_seconds": 0.3,
    "potentiometer__lag_seconds": 0.05,
    "potentiometer__decay_per_second": 0.02,
    "potentiometer__travel_volts": 0.6,
    "training__reinforcement": "gamma",
    "training__mode": "forced",
    "operator__waits_for_motors": False,
    "operator__card_change_seconds": 0.2,
    "operator__wait_seconds": 0.11,
    "faults__strike_seconds": 1.1,
}


def times(changes, signal, unit):
    return [(each.time_us, each.value) for each in changes if (each.signal, each.unit) == (signal, unit)]


def test_changes_stand_at_their_true_times():
    watched = machine(association__threshold=0, potentiometer__lag_seconds=0.1, potentiometer__travel_volts=0.33)
    trace = Trace(watched)
    light = np.zeros((20, 20), np.uint8)
    light[0, :2] = 255, 170
    watched.show_light(light)
    watched.advance(1)
    watched.teach("X")
    watched.settle()
    changes, firing = list(trace), np.flatnonzero(watched.active)

    # Outputs rise evenly for 0.1 s, and fire at half of full light. Relays follow 0.02 s later.
    assert times(changes, "cell", 0) == [(0, 0), (50_000, 1)]
    assert times(changes, "cell", 1)[1][0] == pytest.approx(75_000, abs=1)
    relays_us = {each.time_us for each in changes if each.signal == "a_unit"}
    assert relays_us == {0, 70_000, times(changes, "cell", 1)[1][0] + 20_000}
    # A motor has current for the lag and a step, and meets its stop after 0.6 of the step.
    assert times(changes, "motor", firing[0]) == [(0, 0), (1_000_000, 1), (1_600_000, 0)]
    assert times(changes, "turning", firing[0]) == [(0, 0), (1_100_000, 1), (1_400_000, 0)]
    assert times(changes, "value_volts", firing[0])[-1] == (1_400_000, 0.33)
    # The sum leaves the dead zone of 0.25 V at the first whole tick (55 microvolts, 50 microseconds) that passes it.
    ticks = round(0.25 / 0.000055) // len(firing) + 1
    assert times(changes, "r_unit", 0) == [(0, 0), (1_100_000 + 50 * ticks, 1)]
    assert times(changes, "response", None)[-1][1] == "X"


def test_the_trace_agrees_with_the_front_of_the_cabinet_at_every_glance():
    watched = machine("worn", **RESTLESS)
    Operator(watched, deck()).start()
    watched.advance(0.52)
    trace, glances = Trace(watched), []
    for glance in range(900):
        if glance == 700:
            watched.zero()
        watched.advance(0.001777)
        glances.append((watched.time_us, watched.snapshot()))
    changes, state, read = list(trace), {}, 0
    assert [each.time_us for each in changes] == sorted(each.time_us for each in changes)
    assert {"faults_struck", "decayed", "zero"} <= {each.value for each in changes if each.signal == "event"}
    for time_us, front in glances:
        while read < len(changes) and changes[read].time_us <= time_us:
            state.setdefault(changes[read].signal, {})[changes[read].unit] = changes[read].value
            read += 1
        if time_us == glances[699][0]:
            continue
        lamps = {"cell": front.lit, "a_unit": front.active, "motor": front.driven, "turning": front.turning}
        for signal, shown in (lamps | {"r_unit": front.states}).items():
            assert list(state[signal].values()) == shown.ravel().tolist(), (signal, time_us)
    assert list(state["value_volts"].values()) == pytest.approx(watched.values)


def test_tracing_changes_nothing_and_ends_when_closed():
    watched, alone = machine("worn", **RESTLESS), machine("worn", **RESTLESS)
    trace, operator = Trace(watched), Operator(watched, deck())
    readings = operator.run(2)
    trace.close()
    first = list(trace)
    assert readings + operator.run(6) == Operator(alone, deck()).run(8)
    assert np.array_equal(watched.positions, alone.positions)
    assert list(trace) == first
    assert not watched.listeners


def read_dump(path):
    names, time_us, changes = {}, 0, {}
    with path.open("rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.VAR:
                names[token.data.id_code] = token.data.reference
            elif token.kind is TokenKind.CHANGE_TIME:
                time_us = token.data
            elif token.kind in (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_REAL, TokenKind.CHANGE_STRING):
                changes.setdefault(names[token.data.id_code], []).append((time_us, token.data.value))
    return changes


def test_the_command_writes_the_same_changes_in_both_files(cli, tmp_path):
    done = cli("trace", "--cards", 3, "--set", "association.units=32", "--json")
    rows = list(csv.DictReader((tmp_path / "trace/trace.csv").read_text().splitlines()))
    dump = read_dump(tmp_path / "trace/trace.vcd")
    assert done.json["cards"] == sum(row["value"].startswith("teach") for row in rows) == 3
    for signal, kind in (("a_unit", str), ("value_volts", float)):
        for unit in range(32):
            own = [row for row in rows if (row["signal"], row["unit"]) == (signal, str(unit))]
            assert dump[f"{signal}_{unit}"] == [(round(float(row["seconds"]) * 1e6), kind(row["value"])) for row in own]
    assert "--force" in cli("trace").err


def test_gtkwave_reads_a_dump_with_any_labels(tmp_path):
    if not (shutil.which("vcd2fst") and shutil.which("fst2vcd")):
        pytest.skip("GTKWave is not installed")
    watched = markone.Machine(machine(association__units=32).spec, ["=1+1", "猫 $end"])
    watched.show(np.tri(20, dtype=bool))
    watched.advance(7)
    trace = Trace(watched)
    for label in ("=1+1", "猫 $end", "猫 $end"):
        watched.teach(label)
        watched.settle()
    write_vcd(tmp_path / "a.vcd", trace, trace.end_us)
    write_csv(tmp_path / "a.csv", trace)
    subprocess.run(["vcd2fst", "a.vcd", "a.fst"], cwd=tmp_path, check=True)
    subprocess.run(["fst2vcd", "-o", "b.vcd", "a.fst"], cwd=tmp_path, check=True)
    ours, theirs = read_dump(tmp_path / "a.vcd"), read_dump(tmp_path / "b.vcd")
    assert theirs["response"][-1][1] == "%E7%8C%AB%20%24end"
    assert [value for _, value in theirs["r_unit_0"]] == ["z", "0", "z", "1"]
    assert all(theirs[name] == ours[name] for name in ours if name.startswith(("a_unit", "cell", "r_unit")))
    assert ",response,,'=1+1" in (tmp_path / "a.csv").read_text(encoding="utf-8-sig")


def test_a_scenario_is_traced_no_farther_than_it_goes(cli):
    done = cli("trace", "left-right-1958", "--skip", 99_999)
    assert done.code == 2
    assert "leaves none" in done.err
    assert cli("trace", "left-right-1958", "--skip", 3, "--cards", 1, "--json").json["cards"] == 1
    assert "at most" in cli("trace", "--cards", 100_000, "--out", "long").err


@pytest.mark.slow
def test_a_stored_machine_takes_the_cards_of_a_folder(cli, tmp_path):
    from PIL import Image

    from markone.cards.figures import figure_picture

    for letter in "AB":
        (tmp_path / "cards" / letter).mkdir(parents=True)
        Image.fromarray(figure_picture(letter, pixels=60)).save(tmp_path / "cards" / letter / "1.png")
    machine(labels="AB", association__units=32).save(tmp_path / "ab.markone")
    markone.Machine(machine().spec, ["cat", "dog"]).save(tmp_path / "pets.markone")
    assert cli("trace", "cards", "--cards", 2, "--set", "association.units=32").code == 0
    assert cli("trace", "cards", "--machine", "ab.markone", "--cards", 2, "--force").code == 0
    assert "label 'A'" in cli("trace", "cards", "--machine", "pets.markone", "--force").err
    assert "without cards" in cli("trace", "pets.markone", "--force").err
