import pytest

from markone import load_spec
from markone.lab.runs import perform
from markone.lab.setups import load_setup
from markone.lab.studies import sensitivity
from markone.lab.studies.fidelity import COLUMNS, constants_section, fidelity_page, fidelity_setups
from markone.lab.studies.sensitivity import constant_changes, vary_constants
from markone.spec.schema import MEANINGS
from tests.lab.studies.helpers import INLINE, ROOT


def test_the_columns_claims_have_different_ids():
    assert len({each.claim_id for each in COLUMNS.values()}) == len(COLUMNS)


def test_a_page_that_appears_meanwhile_is_not_replaced(cli, monkeypatch, tmp_path):
    def write_meanwhile(spec):
        (tmp_path / "fidelity.md").write_text("mine")
        return []

    monkeypatch.setattr(sensitivity, "constant_changes", write_meanwhile)
    finished = cli("fidelity", "--machines", 1)
    assert (finished.code, "--force" in finished.err, (tmp_path / "fidelity.md").read_text()) == (2, True, "mine")


def test_the_page_shows_what_a_run_measures():
    keys = ("association.threshold", "potentiometer.slew_seconds", "response.coding")
    setups = fidelity_setups(load_spec(), 3, 3)
    changes = [change for change in constant_changes(load_spec()) if change[0] in keys]
    page = fidelity_page(setups, vary_constants(setups, changes, INLINE), "markone fidelity")
    before, after = (
        perform(load_setup("eight-letters-1960", None, settings, seed=3, machines=3), "claims").judgements[0].measured
        for settings in ({}, {"association.threshold": 4})
    )
    (row,) = (line for line in page.splitlines() if line.startswith("| `association.threshold` | 4 |"))
    assert float(row.split("|")[-2].strip(" *")) == pytest.approx(100 * (after - before), abs=0.5)
    assert abs(after - before) > 0.01
    assert "No change in any column: `potentiometer.slew_seconds`." in page
    assert "`response.coding` = one-each" in page


def test_a_source_stays_text():
    entry = {"value": 0.4, "grade": "documented", "source": "<b>Log</b> | p. 3\n# [x](y)"}
    section = constants_section(load_spec("mark-i", {"potentiometer.slew_seconds": entry}))
    assert r"\<b\>Log\</b\> \| p. 3 # \[x\](y)" in section
    assert "| 0.4 | 0.5 | s |  | documented / assumed |" in section


def test_the_manual_has_the_shipped_constants():
    page = (ROOT / "docs/fidelity.md").read_text(encoding="utf-8")
    assert constants_section(load_spec()) in page, "run: markone fidelity --out docs/fidelity.md --force"


@pytest.mark.slow
def test_the_command_accounts_for_every_constant(cli, tmp_path):
    constants = cli("fidelity", "--machines", 1, "--processes", 1, "--json").json
    assert sorted(each["key"] for each in constants) == sorted(MEANINGS)
    effects = (tmp_path / "fidelity.md").read_text(encoding="utf-8").partition("## How much")[2]
    assert [key for key in MEANINGS if f"`{key}`" not in effects] == []
    assert "--force" in cli("fidelity").err
