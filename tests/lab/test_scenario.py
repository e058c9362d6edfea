import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markone.errors import InputError
from markone.files.toml import read_toml
from markone.lab.runs import perform
from markone.lab.setups import find_scenario, load_setup, shipped_names, shipped_setups
from markone.spec.options import Options
from tests.lab.helpers import SMALL, claim, write

RICH = (
    SMALL
    + '[test]\nnoise = 0.1\n[[variants]]\nname = "main"\nset = { "association.units" = 40 }\n'
    + '[vary]\nkey = "test.noise"\nvalues = [0, 0.2]\n'
    + '[[assumptions]]\nkey = "test.noise"\nrange = [0, 0.3]\nwhy = "w"\n'
    + claim("main.accuracy[0.2]")
)


def changed(old, new):
    assert old in RICH
    return RICH.replace(old, new, 1)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (changed("shift_cells", "shift_cell"), "'cards.shift_cell'; did you mean 'shift_cells'"),
        (changed("machines", "machine"), "did you mean 'machines'"),
        (changed("machines = 4", "machines = 0"), "machines cannot be 0: it must be at least 1 and at most 100,000"),
        (changed("machines = 4", 'kind = "cabnet"'), "did you mean 'cabinet'"),
        (changed("machines = 4", 'set = { "association.unit" = 3 }'), "did you mean 'association.units'"),
        (changed("machines = 4", 'spec = "wron"'), "did you mean 'worn'"),
        (changed('"EXO"', '"EXE"'), "'E' stands twice"),
        (changed('"EXO"', '"E"'), "at least two labels"),
        (changed('"EXO"', '"sqare"'), "did you mean 'square'"),
        (changed('"EXO"', '["sqare", "disc"]'), "did you mean 'square'"),
        (changed('figures = "EXO"', ""), "cards needs one of figures, dots and folder"),
        (changed('figures = "EXO"', 'folder = "x"'), "cards.shift_cells does not go with cards.folder"),
        (changed("copies = 4", 'framing = "fit"'), "cards.framing does not go with cards.figures"),
        (changed("copies = 4", "copies = 100000"), "300,000 cards are too many"),
        (changed("copies = 4", "copies = 30000").replace("passes = 3", "passes = 99"), "the limit of 1,000,000"),
        (changed("passes = 3", "passes = 20000"), "procedure.passes cannot be 20000"),
        (changed("passes = 3", "passes = 3\nlessons = 3"), "passes or lessons, not both"),
        (changed("passes = 3", "passes = 300\ntest_every = 1"), "test_every must be at least 2"),
        (changed("noise = 0.1", "noise = 10"), "test.noise cannot be 10"),
        (changed("noise = 0.1", "noise = 0.1\nheld_out = 0.5"), "does not go with noise"),
        (changed('"association.units" = 40', '"cards.nois" = 0'), "the variant 'main': unknown key 'cards.nois'"),
        (changed("[0, 0.2]", "[0.2, 7]"), r"\[vary\]: test.noise cannot be 7"),
        (changed('key = "test.noise"\nrange', 'key = "test.nose"\nrange'), "did you mean 'noise'"),
        (
            changed("main.accuracy", "mian.accuracy"),
            r"claims\[1\].metric: there is no variant 'mian'",
        ),
        (changed("main.accuracy", "main.acuracy"), "did you mean 'accuracy'"),
        (changed("[0.2]", "[0.3]"), "0.3 is not among the values"),
        (changed("tolerance = 0.1", ""), "a claim needs metric, published and tolerance"),
        (RICH + "[damage]\ndead_a_units = 41\n", "damage: .*dead_a_units cannot be 41"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_fault_is_named_with_its_file_before_any_machine_runs(tmp_path, text, said):
    with pytest.raises(InputError, match=f"small.toml.*{said}"):
        load_setup(write(tmp_path, text)).check()


def test_a_file_from_notepad_gives_the_clean_files_result(tmp_path):
    messy = tmp_path / "messy.toml"
    messy.write_bytes(b"\xef\xbb\xbf" + changed("passes = 3", "passes = 3.0").replace("\n", " \r\n").encode())
    assert perform(load_setup(messy)).document() == perform(load_setup(write(tmp_path, RICH))).document()


VALUES = [
    "0",
    "-1",
    "0.5",
    "1e400",
    "nan",
    "true",
    '""',
    '"x"',
    "[]",
    "[1]",
    '["a", 1]',
    "{}",
    "{ a = 1 }",
    "1960-06-23",
]


@settings(max_examples=200)
@given(line=st.sampled_from([line for line in RICH.splitlines() if line]), value=st.sampled_from([None, *VALUES]))
def test_any_damaged_line_gives_a_refusal_or_a_result(tmp_path_factory, line, value):
    text = changed(line, "" if value is None else f"{line.split(' = ')[0].strip('[]')} = {value}")
    try:
        outcome = perform(load_setup(write(tmp_path_factory.mktemp("damaged"), text), machines=1))
    except InputError:
        return
    assert all(0 <= share <= 1 for curve in outcome.curves for share in curve.mean)


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_scenario_says_what_it_is_and_grades_its_own_ideas_as_assumed(name):
    scenario = load_setup(name).scenario
    assert all((scenario.summary, scenario.method, scenario.claims))
    assert all("id" in claim for claim in read_toml(find_scenario(name))["claims"])
    if scenario.origin == "ours":
        assert {claim.grade for claim in scenario.claims} == {"assumed"}


@pytest.mark.parametrize(
    ("cards", "message"),
    [('folder = "scans"', "needs cards.framing"), ('folder = "scans\\train"', "write paths with /")],
)
def test_a_folder_that_could_be_misread_is_refused(cli, tmp_path, cards, message):
    (tmp_path / "own.toml").write_text(f'title = "t"\n[cards]\n{cards}\n')
    assert message in cli("run", "own.toml").err


def test_under_all_a_scenario_that_cannot_take_the_spec_keeps_its_own_and_says_so():
    setups = {setup.name: setup for setup in shipped_setups(Options("worn", machines=1))}
    assert setups["bars"].base.name == "worn"
    assert "keeps its own spec" in setups["shapes-704"].remarks[0]
    for setup in setups.values():
        setup.check()
