import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markone.errors import InputError
from markone.lab.grid import parse_axes, points_of


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("k=1,2,3", [1, 2, 3]),
        (" k = 0.5, .25 , 1e-3,", [0.5, 0.25, 0.001]),
        ("k=-1,-2", [-1, -2]),
        ("k=alpha, gamma", ["alpha", "gamma"]),
        ("k=true,false", [True, False]),
        ("k=1,inf", [1, math.inf]),
        ("k=11,unlimited", [11, "unlimited"]),
        ('k=["block"],["block","roman"]', [["block"], ["block", "roman"]]),
        ("k=../cards,../more", ["../cards", "../more"]),
        ("k=2..5", [2, 3, 4, 5]),
        ("k=1..-1", [1, 0, -1]),
        ("k=0..0.3/4", [0, 0.1, 0.2, 0.3]),
        ("k=-0.3..0.3/7", [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]),
        ("k=0.01..1/3/log", [0.01, 0.1, 1]),
        ("k=4096..65536/5/log", [4096, 8192, 16384, 32768, 65536]),
    ],
)
def test_values_as_typed(text, values):
    (axis,) = parse_axes([text])
    assert (axis.key, list(axis.values)) == ("k", values)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ([], "at least one --vary"),
        (["k"], "needs one of the forms"),
        (["k=,"], "needs one of the forms"),
        (["k=0:1:5"], "needs one of the forms"),
        (["k=1-4"], "needs one of the forms"),
        (["k=0,1..0,5/3"], "needs one of the forms"),
        (["k=0.1..0.5"], "say how many"),
        (["k=0..1/1"], "at least 2"),
        (["k=0..1/3/log"], "above 0"),
        (["k=0,5,1,5"], "5 twice; decimals are written with a point"),
        (["k=1,1.0"], "twice"),
        (["k=1,2", "k=3"], "varied twice"),
        (["k={value=1}"], "not tables"),
        (["k=1..999999999999999"], "limit of 10,000"),
        (["k=0..1/999999999999999"], "limit of 10,000"),
        (["a=1..1000", "b=1..1000", "c=1..1000"], "1,000,000,000 points"),
    ],
)
def test_refusals_name_the_cause(texts, cause):
    with pytest.raises(InputError, match=cause):
        parse_axes(texts)


def test_the_last_key_changes_fastest():
    assert [tuple(point.values()) for point in points_of(parse_axes(["a=1,2", "b=x,y"]))] == [
        (1, "x"),
        (1, "y"),
        (2, "x"),
        (2, "y"),
    ]


@given(st.lists(st.sampled_from([*'019.,/-e[]"= ', "..", "log", "inf", "nan", "e99"]), max_size=9))
def test_any_text_gives_values_or_a_refusal(pieces):
    try:
        (axis,) = parse_axes(["k=" + "".join(pieces)])
    except InputError:
        return
    assert 1 <= len(axis.values) <= 10_000
