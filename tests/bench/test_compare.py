import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import markone
from markone.bench.compare import Tolerances, compare
from markone.bench.logs import write_log
from markone.cards.figures import figure_picture
from markone.machine.operator import Operator
from tests.bench.helpers import altered, deck, machine

HEADER = "card,stage,unit,value,seconds"
DARK = "1,switches,,(none),"


def always_firing():
    return machine(association__units=4, association__threshold=0)


def log_of(folder, *rows):
    (folder / "log.csv").write_text("\n".join([HEADER, *rows]), "utf-8")
    return folder / "log.csv"


@pytest.mark.parametrize("source", [["--spec", "worn", "--seed", 4], ["--set", "operator.waits_for_motors=false"]])
def test_a_log_from_the_same_machine_passes(cli, source):
    assert cli("log", "--cards", 4, "--out", "log.csv", *source).code == 0
    done = cli("compare", "log.csv", "--json", *source)
    assert (done.code, done.json["cards"], done.json["readings"]) == (0, 4, 4 * (400 + 512 + 4 + 512))


def test_a_scenario_s_log_is_compared_with_its_machine(cli):
    cli("log", "left-right-1958", "--stage", "value", "--stage", "a_unit", "--cards", 3, "--out", "log.csv")
    assert cli("compare", "log.csv", "--machine", "left-right-1958").code == 0
    assert "card 1, stage a_unit" in cli("compare", "log.csv", "--machine", "left-right-1958", "--seed", 2).out


def test_a_slow_motor_is_named_at_the_first_card_that_turns_it(cli, tmp_path):
    sound, cards, history = machine(), deck(), []
    operator = Operator(sound, cards, shuffles=False)
    for _ in range(len(cards)):
        operator.run(1)
        history.append(sound.values)
    unit = int(np.flatnonzero((history[0] == 0) & (history[-1] != 0))[0])
    card = 1 + int(np.flatnonzero(np.array(history)[:, unit])[0])
    slow = altered(machine(), "shafts", step_up_ticks={unit: 8000}, step_down_ticks={unit: 8000})
    write_log(tmp_path / "slow.csv", slow, cards)

    done = cli("compare", "slow.csv", "--json")
    assert done.code == 1
    assert [(each["card"], each["stage"], each["unit"]) for each in done.json["mismatches"]] == [(card, "value", unit)]
    assert abs(done.json["mismatches"][0]["measured"]) == pytest.approx(0.44)
    assert f"card {card}, stage value, A-unit {unit} " in cli("compare", "slow.csv").out
    assert compare(tmp_path / "slow.csv", slow)


@pytest.mark.parametrize("waits", [True, False])
def test_the_model_s_log_keeps_the_operator_s_pace(tmp_path, waits):
    hurried = {
        "operator__card_change_seconds": 0.1,
        "operator__wait_seconds": 0.08,
        "potentiometer__decay_per_second": 0.1,
    }
    model = machine("worn", association__units=32, operator__waits_for_motors=waits, **hurried)
    write_log(tmp_path / "log.csv", model, deck(), ["value"])
    Operator(model, deck(), shuffles=False).run(len(deck()))
    logged = [float(line.split(",")[3]) for line in (tmp_path / "log.csv").read_text().splitlines()[-32:]]
    assert logged == pytest.approx(model.values)
    assert model.values.any()


def test_a_builder_s_few_readings_in_any_order(tmp_path):
    rows = [
        "1,teach,,X,",
        "1,value,2,0.58,",
        "1,response,,(none),",
        DARK,
        "1,value,3,,",
        "1,Turn,,0.52,",
        "0,value,1,0,",
    ]
    result = compare(log_of(tmp_path, *rows), always_firing())
    assert (result.passed, result.readings) == (True, 4)
    strict = compare(tmp_path / "log.csv", always_firing(), Tolerances(value_volts=0.005))
    assert not strict
    # The model follows the pulse of 0.52 s, which turns a shaft by 0.572 V.
    assert "card 1, stage value, A-unit 2 (row 3): the log has 0.58 V, the model 0.572 ± 0.005 V." in str(strict)


def test_every_part_at_fault_is_blamed_and_the_earliest_comes_first(tmp_path):
    result = compare(
        log_of(tmp_path, DARK, "1,value,0,3,", "1,a_unit,1,off,", "1,r_unit,0,undecided,"), always_firing()
    )
    assert [(each.stage, each.unit) for each in result.mismatches] == [("a_unit", 1), ("value", 0)]


def test_timed_readings_catch_a_shaft_in_mid_turn(tmp_path):
    rows = [DARK + "10", "1,teach,,E,11", "1,value,0,-0.22,11.2", "1,sum,0,-2.2,12"]
    assert compare(log_of(tmp_path, *rows), always_firing(), Tolerances(0, 0)).readings == 2
    assert compare(tmp_path / "log.csv", always_firing(), Tolerances(0, 0))
    assert not compare(log_of(tmp_path, *rows[:2], "1,value,0,-0.22,11.4"), always_firing())


def test_cards_may_be_switches_or_images_beside_the_log(tmp_path):
    Image.fromarray(figure_picture("E", pixels=60)).save(tmp_path / "e.png")
    model = always_firing()
    model.show(markone.load_card(tmp_path / "e.png"))
    model.settle()
    lit = int(np.flatnonzero(model.lit)[0])
    rows = ["1,switches,,3 399,", "1,cell,399,1,", f"1,cell,{lit},0,", "2,image,,e.png,", f"2,cell,{lit},1,"]
    assert compare(log_of(tmp_path, *rows), always_firing())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "holds no reading"),
        ([DARK, "1,teach,,E,", "1,value,0,,"], "holds no reading"),
        (["1,value,0,0,"], "row 2: card 1 has no row that says what was shown"),
        ([DARK, "3,switches,,1,", "3,cell,1,1,"], "row 3: card 2 is missing"),
        ([DARK, DARK, "1,cell,1,0,"], "row 3: .* shown once"),
        ([DARK, "1,valeu,0,0,"], "row 3: .* did you mean 'value'"),
        ([DARK, "1,value,4,0,"], "row 3: unit must be a whole number from 0 to 3"),
        ([DARK, "1,value,0,high,"], "row 3: value must be a number"),
        ([DARK, "1,teach,,Q,", "1,value,0,0,"], "row 3: the machine has no label 'Q'"),
        ([DARK, "1,teach,,E,", "1,teach,,E,", "1,value,0,0,"], "row 4: card 1 is already taught"),
        ([DARK, "1,value,0,0,1"], "row 3: its time is earlier"),
        (["1,image,,lost.png,", "1,cell,0,0,"], "row 2: .*lost.png"),
        (["0,label,0,X,", "0,label,1,E,", "0,value,0,0,"], "has the labels"),
    ],
)
def test_a_log_that_cannot_be_followed_is_refused(tmp_path, rows, message):
    with pytest.raises(markone.InputError, match=message):
        compare(log_of(tmp_path, *rows), always_firing())


def test_an_empty_file_does_not_pass(cli, tmp_path):
    (tmp_path / "empty.csv").touch()
    assert cli("compare", "empty.csv").code == 2


@settings(max_examples=200)
@given(place=st.floats(0, 1), cut=st.integers(0, 12), text=st.text('0123456789-.,;e"\n xé²', max_size=6))
def test_any_damage_gives_a_refusal_or_a_verdict(tmp_path_factory, place, cut, text):
    rows = [
        "0,label,0,E,",
        "0,label,1,X,",
        "1,switches,,1 2,3",
        "1,r_unit,0,undecided,",
        "1,teach,,X,5",
        "1,value,1,0.5,",
    ]
    whole = "\n".join(rows)
    at = int(place * len(whole))
    try:
        result = compare(log_of(tmp_path_factory.getbasetemp(), whole[:at] + text + whole[at + cut :]), always_firing())
    except markone.InputError as error:
        result = error
    assert "log.csv" in str(result) if isinstance(result, Exception) else result.readings > 0


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,response,X", "a separator is missing"),
        ("1,response,X,,", "a response row has no unit"),
        ("1,turn,0,52,", "a turn row has no unit"),
        ("1,value,170,", "a separator is missing"),
        ("1,value,0.5,,", "unit must be a whole number"),
        ("1,value,17,0,54", "cut in two by the comma"),
        ("2,switches,,42,43", "put spaces between the numbers"),
        ('2,teach,,"\n2,switches,,1,', "ditto"),
    ],
)
def test_a_slip_in_a_log_is_refused_by_row(cli, tmp_path, row, cause):
    start = "card,stage,unit,value,note\n1,switches,,42 43 44,\n1,cell,42,1\n0,label,0,E\n0,label,1,X\n"
    (tmp_path / "log.csv").write_text((start.split("0,label")[0] + "\n\n" if cause == "ditto" else start) + row)
    result = cli("compare", "log.csv")
    assert result.code == 2
    assert "row 6" in result.err
    assert cause in result.err


@pytest.mark.parametrize(
    "command", [["log", "--cards", 100_000], ["log", "--cards", 2_000], ["export", "--cards", 100_000]]
)
def test_a_table_past_the_limit_is_refused_before_any_lesson(cli, monkeypatch, command):
    monkeypatch.delattr(markone.Machine, "teach")
    assert "the limit for a table" in cli(*command, "--out", "out").err


@pytest.mark.parametrize("stages", [["cell", "a_unit"], ["response"], ["value", "turn", "sum", "r_unit"]])
def test_a_log_that_just_fits_is_written(tmp_path, monkeypatch, stages):
    small = machine(association__units=16)
    write_log(tmp_path / "first.csv", small, deck(), stages)
    monkeypatch.setattr("markone.machine.tables.fields.MAX_TEXT_BYTES", (tmp_path / "first.csv").stat().st_size)
    write_log(tmp_path / "second.csv", small, deck(), stages)
    assert (tmp_path / "second.csv").read_bytes() == (tmp_path / "first.csv").read_bytes()


def verdicts(result, kind):
    return [part.verdict for part in result.parts if part.kind == kind]


def test_a_decision_is_followed_unless_it_contradicts_the_replicas_own_sum(tmp_path):
    start = ["0,value,0,0.2,", DARK, "1,sum,0,0.2,"]
    # The model would be undecided, and would turn. The replica's R-unit read 1, so nothing turned.
    assert compare(log_of(tmp_path, *start, "1,r_unit,0,1,", "1,teach,,X,", "1,value,1,0,"), always_firing())
    wrong = compare(log_of(tmp_path, *start, "1,r_unit,0,0,", "1,teach,,X,", "1,value,1,0.55,"), always_firing())
    assert (verdicts(wrong, "r_unit"), verdicts(wrong, "motor")[1]) == (["fail"], "pass")


def test_a_pulse_of_twice_the_length_is_not_blamed_on_the_motors(tmp_path):
    result = compare(log_of(tmp_path, DARK, "1,teach,,X,", "1,turn,,1.0,", "1,value,0,1.1,"), always_firing())
    assert [each.stage for each in result.mismatches] == ["turn"]
    assert verdicts(result, "motor") == ["pass", "untested", "untested", "untested"]


@pytest.mark.parametrize(
    ("rows", "right_volts"),
    [
        (["0,value,0,2.0,", DARK, "1,teach,,E,", "1,value,0,{},"], 1.45),
        (["0,value,0,2.0,", "1,zero,,,", "1,value,0,{},"], 0),
        ([DARK, "1,force,0,0,", "1,value,0,{},"], -0.55),
        ([DARK, "1,force,0,0,", "1,value,0,-0.55,", "1,force,0,1,", "1,value,0,{},"], 0),
        ([DARK + "0", "1,teach,,X,1", "1,stop,,,1.1", "1,value,0,{},3"], 0.11),
        ([DARK, "1,teach,,X,", "1,turn,,0.2,", "1,stop,,,", "1,value,0,{},"], 0.22),
        (["1,motor,0,down,", "1,value,0,{},"], -0.55),
        (["1,motor,0,1,1", "1,motor,0,0,2.5", "1,value,0,{},4"], 1.65),
        ([DARK, "1,teach,,X,", "1,motor,0,1,", "1,value,0,{},"], 0.55),
    ],
    ids=["starting values", "zero", "force", "force twice", "timed stop", "stop", "motor", "timed motor", "current"],
)
def test_other_switches_are_followed(tmp_path, rows, right_volts):
    for error_volts, passes in ((0, True), (0.3, False)):
        log = log_of(tmp_path, *(row.format(right_volts + error_volts) for row in rows))
        assert compare(log, always_firing()).passed == passes


def test_a_motor_with_current_that_the_rule_does_not_call_for_fails(tmp_path):
    result = compare(log_of(tmp_path, DARK, "1,teach,,X,", "1,motor,1,-1,", "1,value,1,-0.55,"), always_firing())
    assert [(each.stage, each.unit) for each in result.mismatches] == [("motor", 1)]


@pytest.mark.parametrize(
    ("column", "times"),
    [
        ("time", ["23:59:59.5", "0:00:00.5", "00:00:00.7"]),
        ("Timestamp", ["2026-03-01T14:05:09.5+01:00", "2026-03-01T13:05:10.5Z", "2026-03-01T13:05:10.7Z"]),
        ("seconds", ["1772370309.5", "1772370310.5", "1772370310.7"]),
    ],
)
def test_clock_times_and_extra_columns_are_taken(cli, tmp_path, column, times):
    rows = ["1,switches,,(none)", "1,teach,,X", "1,value,0,0.22"]
    lines = [f"{time},{row},21.5" for time, row in zip(times, rows, strict=True)]
    (tmp_path / "log.csv").write_text("\n".join([f"{column},card,stage,unit,value,temperature", *lines]))
    done = cli("compare", "log.csv")
    assert "temperature" in done.err
    assert compare(tmp_path / "log.csv", always_firing(), Tolerances(0.001))


def test_a_clocks_whole_seconds_do_not_place_a_reading_in_mid_turn(tmp_path):
    rows = ["time,card,stage,unit,value", "9:00:00,1,switches,,(none)", "9:00:00,1,teach,,X", "9:00:00,1,value,0,0.55"]
    (tmp_path / "log.csv").write_text("\n".join(rows))
    assert compare(tmp_path / "log.csv", always_firing())


def test_a_misspelt_column_is_not_taken_for_an_extra_one(tmp_path):
    (tmp_path / "log.csv").write_text("card,stage,unit,value,secnds\n1,switches,,(none),1\n1,cell,0,0,2")
    with pytest.raises(markone.InputError, match="did you mean 'seconds'"):
        compare(tmp_path / "log.csv", always_firing())


@pytest.mark.parametrize(
    "source",
    [
        [],
        ["--spec", "worn"],
        ["--spec", "replica"],
        ["--set", "operator.waits_for_motors=false", "--set", "potentiometer.slew_seconds=6"],
    ],
)
def test_a_trace_is_a_log(cli, source):
    source = [*source, "--set", "association.units=32"]
    assert cli("trace", "--cards", 5, "--skip", 0 if "potentiometer.slew_seconds=6" in source else 2, *source).code == 0
    sound = cli("compare", "trace/trace.csv", *source, "--json")
    assert (sound.code, sound.json["cards"]) == (0, 5)
    assert cli("compare", "trace/trace.csv", *source, "--set", "potentiometer.imbalance=0.7").code == 1


def test_a_scan_with_a_time_on_each_row_is_followed_through_a_turn(tmp_path):
    """A step of 0.55 V takes 0.5 s. Two shafts are read on the way and two at rest."""

    def scan(*volts):
        times = (1.1, 1.3, 1.7, 1.9)
        rows = [f"1,value,{unit},{each},{time}" for unit, (each, time) in enumerate(zip(volts, times, strict=True))]
        result = compare(log_of(tmp_path, f"{DARK}0", "1,teach,,X,1", *rows), always_firing())
        return [(each.unit, each.row) for each in result.mismatches]

    assert scan(0.11, 0.33, 0.55, 0.55) == []
    assert scan(0.55, 0.33, 0.55, 0.11) == [(0, 4), (3, 7)]


def test_the_first_faulty_row_is_named_whatever_its_fault(tmp_path):
    faults = ["1,value,x,0,", "1,velocity,0,0,", "one,value,0,0,", "1,response,E,,", "1,image,,,"]
    for first in range(len(faults)):
        with pytest.raises(markone.InputError, match="row 4: "):
            compare(log_of(tmp_path, DARK, "1,value,0,0,", *faults[first:], *faults[:first]), always_firing())
