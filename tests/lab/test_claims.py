import re

import numpy as np
import pytest

from markone.errors import InputError
from markone.lab.claims import Claim, judge
from markone.lab.findings import Measure
from markone.lab.runs import perform
from markone.lab.setups import load_setup, shipped_names
from tests.lab.helpers import SMALL, Page, claim, write


def stated(compare="near", **more):
    keys = {"text": "t", "grade": "reported", "source": ["s"], "metric": "m", "published": 0.85, "tolerance": 0.05}
    return Claim(compare=compare, if_agrees="yes", if_disagrees="no", **keys | more)


@pytest.mark.parametrize(
    ("compare", "accepted"),
    [("near", [0.8, 0.85, 0.9]), ("at-least", [0.8, 0.85, 0.9, 0.91]), ("at-most", [0.79, 0.8, 0.85, 0.9])],
)
def test_the_tolerance_decides_and_only_that_verdicts_comment_is_given(compare, accepted):
    for value in (0.79, 0.8, 0.85, 0.9, 0.91):
        judgement = judge(stated(compare), Measure(value, ""))
        assert (judgement.verdict, judgement.comment) == (
            ("agrees", "yes") if value in accepted else ("disagrees", "no")
        )


@pytest.mark.parametrize(
    ("interval", "close"), [((0.82, 0.88), False), ((0.78, 0.88), True), ((0.7, 0.95), True), ((0.92, 0.99), False)]
)
def test_a_verdict_is_close_when_its_interval_reaches_the_other(interval, close):
    assert judge(stated(), Measure(interval[1], "", interval)).close is close


def test_an_untestable_claim_keeps_its_reason():
    judgement = judge(stated(untestable="No figures."), Measure(0.85, ""))
    assert (judgement.verdict, judgement.comment) == ("untestable", "No figures.")


def ids(tmp_path, *claims):
    return [each.id for each in load_setup(write(tmp_path, SMALL + "".join(claims))).scenario.claims]


def test_a_claim_with_no_id_keeps_the_one_it_gets_when_others_move_or_its_tolerance_changes(tmp_path):
    other = claim("main.perfect")
    (alone,) = ids(tmp_path, claim())
    assert alone.startswith("it-works-")
    assert ids(tmp_path, other, claim(id="mine"), claim(tolerance=0.3))[1:] == ["mine", alone]
    assert ids(tmp_path, claim(), claim(id=alone), claim()) == [f"{alone}-2", alone, f"{alone}-3"]


@pytest.mark.parametrize("text", ["", "?!", "(R / gamma)²", "Машина учится различать буквы безошибочно", "x" * 99])
def test_any_text_gives_an_id_that_could_be_typed(tmp_path, text):
    (made,) = ids(tmp_path, claim().replace("It works.", text))
    assert ids(tmp_path, claim(id=made)) == [made]


def test_a_repeated_or_unknown_id_is_refused(tmp_path):
    with pytest.raises(InputError, match="two claims have the id 'a'"):
        ids(tmp_path, claim(id="a"), claim("main.perfect", id="a"))
    with pytest.raises(InputError, match="did you mean 'one-held'"):
        load_setup("e-x-noise-1960").scenario.claim("one-hold")


def fitted(to):
    return f'[association.threshold]\nvalue = 2\ngrade = "fitted"\nfitted_to = {to}\n'


@pytest.mark.parametrize(
    ("to", "verdict"), [(["alphabet-1960"], "untestable"), ([], "untestable"), (["two-typefaces-1960"], "agrees")]
)
def test_a_fit_confirms_nothing_that_it_was_fitted_to(cli, tmp_path, to, verdict):
    spec = write(tmp_path, fitted(to), "fit.toml")
    cli("new", "renamed.toml")
    for scenario in ("alphabet-1960", tmp_path / "renamed.toml"):
        (judgement,) = perform(load_setup(scenario, str(spec), machines=3), "claims").judgements
        assert judgement.verdict == verdict
        assert ("association.threshold" in judgement.comment) == (verdict == "untestable")


def test_a_fit_that_enters_through_a_variant_confirms_nothing_either(tmp_path):
    write(tmp_path, fitted(["small"]), "fit.toml")
    path = write(tmp_path, SMALL + '[[variants]]\nname = "main"\nspec = "fit.toml"\n' + claim(tolerance=1))
    assert perform(load_setup(path)).judgements[0].verdict == "untestable"


def test_a_claim_beyond_a_shortened_run_is_untestable():
    setup = load_setup("alphabet-1960", settings={"procedure.passes": 5}, machines=2)
    assert perform(setup, "claims").judgements[0].verdict == "untestable"


def of_machines(*values):
    return Measure(float(np.mean(values)), "right", None, "share", np.array(values, float))


@pytest.mark.parametrize(("gave", "verdict"), [(0, "disagrees"), (4, "disagrees"), (5, "agrees"), (56, "agrees")])
def test_a_report_of_one_run_disagrees_only_if_it_would_be_rare(gave, verdict):
    measure = of_machines(*[0.85] * gave, *[0.2] * (99 - gave), np.nan)
    judgement = judge(stated(single_run=True), measure)
    assert (judgement.share_of_machines, judgement.verdict) == (gave / 100, verdict)
    assert judgement.close == bool(judgement.close_reason) == (gave in (4, 5))
    assert judgement.acceptance == "at least 5% of wirings with 80 to 90%"


def test_a_mean_that_no_machine_gives_satisfies_only_a_claim_about_the_mean():
    measure = of_machines(0.7, 1.0)
    of_the_mean = judge(stated(), measure)
    assert (of_the_mean.verdict, of_the_mean.share_of_machines) == ("agrees", None)
    assert judge(stated(single_run=True), measure).verdict == "disagrees"


def test_a_single_run_cannot_be_judged_by_a_measure_that_is_not_of_machines():
    assert judge(stated(single_run=True), Measure(0.85, "")).verdict == "untestable"


def test_the_share_is_that_of_the_rows_of_machines_and_pairs_them_for_a_choice():
    outcome = perform(load_setup("e-x-noise-1960", settings={"cards.noise": 0.35}, machines=12))
    first, second = (
        [row["accuracy"] for row in outcome.findings.machines if row["variant"] == variant]
        for variant in ("first-noisy", "second-noisy")
    )
    fell = sum(0.7 <= min(pair) <= 0.8 for pair in zip(first, second, strict=True))
    assert 0 < fell < 12
    claims = {each["id"]: each for each in outcome.document()["claims"]}
    assert claims["one-fell"]["share_of_machines"] == pytest.approx(fell / 12)


def test_no_errors_after_40_counts_the_machines_that_are_right_then_and_worn_is_no_evidence():
    outcome = perform(load_setup("alphabet-1960", "worn", machines=10), "measures", ["main"])
    judgement, scores = outcome.judgement("no-errors-after-40"), outcome.measures["main.accuracy"].by_machine
    assert judgement.share_of_machines == np.mean(scores == 1) < outcome.measures["main.ever_perfect"].value
    assert (judgement.verdict, "camera.placement_error_cells" in judgement.comment) == ("untestable", True)


def test_a_fitted_variant_bars_only_the_claims_about_itself(tmp_path):
    write(tmp_path, fitted(["small"]), "fit.toml")
    variants = '[[variants]]\nname = "main"\n[[variants]]\nname = "fit"\nspec = "fit.toml"\n'
    path = write(tmp_path, SMALL + variants + claim(tolerance=1) + claim("fit.accuracy", tolerance=1))
    assert [each.verdict for each in perform(load_setup(path)).judgements] == ["agrees", "untestable"]


def test_another_reading_must_be_of_another_claim(tmp_path):
    with pytest.raises(InputError, match="needs the id of another claim, not 'a'"):
        ids(tmp_path, claim(id="a", more='other_reading_of = "a"'))


def test_sources_name_their_works_and_whether_we_have_read_them():
    works = load_setup("alphabet-1960").scenario.claim("no-errors-after-40").works
    assert [(work.key, work.read) for work in works] == [("onr1960", "no"), ("rosenblatt1961", "no")]
    for name in shipped_names():
        scenario = load_setup(name).scenario
        if scenario.origin in ("mark-i", "ibm-704", "paper"):
            assert [each.id for each in scenario.claims if not each.works] == []


def test_a_report_of_the_ibm_704_lists_no_motors(cli, tmp_path):
    cli("run", "shapes-704", "--machines", 1, "--set", "cards.copies=5")
    text = Page(tmp_path / "shapes-704/report.html").text
    assert "association.threshold" in text
    assert re.findall(r"motor|potentiometer|photocell\.|operator\.|Machine time|at a stop", text) == []


def test_a_test_of_the_taught_cards_scores_as_a_run_with_no_test_does(tmp_path):
    text = SMALL.replace("passes = 3", "passes = 1")
    plain = perform(load_setup(write(tmp_path, text)), "measures").measures["main.accuracy"]
    both = perform(load_setup(write(tmp_path, text + "[test]\n[tests.own]\ntaught = true\n")), "measures").measures
    assert both["main.own.accuracy"].value == plain.value != both["main.accuracy"].value
    for wrong in ("[test]\ntaught = true", "[tests.own]\ntaught = true\ncopies = 2"):
        with pytest.raises(InputError, match="taught"):
            load_setup(write(tmp_path, text + wrong))
