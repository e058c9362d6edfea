import pytest

from markone.errors import InputError
from markone.lab.claims import Claim, judge
from markone.lab.findings import Measure
from markone.lab.runs import load_setup, perform
from tests.lab.helpers import SMALL, claim, write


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
