from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import minimize

from markone.errors import InputError
from markone.theory.points import read_points
from markone.theory.separation import separate
from markone.theory.textbook import Perceptron, extended

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND, XOR = [0, 0, 0, 1], [0, 1, 1, 0]
CONVENTIONS = ["signed", "threshold", "step"]


def on_paper(points, labels, convention, eta, passes):
    """Each convention as a text gives it, in exact arithmetic."""
    weights, bias, errors = [0] * len(points[0]), 0, []
    while len(errors) < passes and errors[-1:] != [0]:
        errors.append(0)
        for point, label in zip(points, labels, strict=True):
            total = sum(w * x for w, x in zip(weights, point, strict=True))
            if convention == "signed":
                sign = 2 * label - 1
                change = sign if sign * (total + bias) <= 0 else 0
            else:
                change = label - (total - bias > 0 if convention == "threshold" else total + bias >= 0)
            weights = [w + eta * change * x for w, x in zip(weights, point, strict=True)]
            bias += -eta * change if convention == "threshold" else eta * change
            errors[-1] += change != 0
    return [float(w) for w in weights], float(bias), errors


def test_and_is_first_clean_on_the_sixth_pass():
    perceptron = Perceptron(SQUARE, AND, "threshold", 0.5).run(100)
    assert (perceptron.plane.weights, perceptron.plane.bias) == ((1, 0.5), 1)
    assert (len(perceptron.errors_per_pass), perceptron.converged) == (6, True)


def test_xor_cycles():
    perceptron = Perceptron(SQUARE, XOR, "threshold", 0.5).run(20)
    assert (perceptron.plane.weights, perceptron.plane.bias) == ((-0.5, 0), -0.5)
    assert perceptron.plane.outputs(SQUARE).tolist() == [1, 1, 0, 0]
    assert not perceptron.converged


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("count", [5, 9, 150])
def test_tenths_give_what_they_give_on_paper(convention, count):
    state = np.random.RandomState(count)
    tenths, labels = state.randint(-10, 11, (count, 2)), state.randint(2, size=count).tolist()
    exact = [[Fraction(x, 10) for x in point] for point in tenths.tolist()]
    weights, bias, errors = on_paper(exact, labels, convention, Fraction(1, 10), 15)
    perceptron = Perceptron(tenths / 10, labels, convention, 0.1).run(15)
    assert perceptron.errors_per_pass == errors
    assert (*perceptron.plane.weights, perceptron.plane.bias) == pytest.approx((*weights, bias), abs=1e-12)


def test_one_example_at_a_time_is_the_same_run():
    stepped, whole = Perceptron(SQUARE, XOR), Perceptron(SQUARE, XOR).run(3)
    steps = [stepped.step() for _ in range(12)]
    assert [step.index for step in steps] == [0, 1, 2, 3] * 3
    assert all(step.mistake == (step.before != step.after) for step in steps)
    assert (stepped.plane, stepped.errors_per_pass) == (whole.plane, whole.errors_per_pass)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_the_pocket_keeps_the_best_weights_seen(convention):
    state = np.random.RandomState(3)
    labels = state.randint(2, size=40)
    points = state.randn(40, 2) + labels[:, None]
    perceptron = Perceptron(points, labels, convention, pocket=True)
    wrong = [perceptron.step().after.mistaken(points, labels).sum() for _ in range(400)]
    assert perceptron.best.mistaken(points, labels).sum() == min(wrong) < wrong[-1]


def test_what_no_plane_separates():
    six = [(2, 3), (1, 4), (3, 5), (4, 2), (2, 5), (3, 3)]
    assert separate(six, [1, 1, 1, 0, 0, 0]) is None
    assert separate(SQUARE, XOR) is None
    assert separate([[1, 2], [1, 2]], [0, 1]) is None
    assert separate([[0.1], [0.2], [0.3]], [0, 1, 0]) is None
    assert separate([[1], [2]], [0, 1], bias=False) is None
    assert separate([[0], [0]], [0, 1], bias=False) is None


def test_the_bound_for_and():
    assert separate(SQUARE, AND).mistake_bound == 51  # R^2 = 3, and the widest plane is (2, 2, -3).


@pytest.mark.parametrize("seed", range(5))
def test_the_margin_is_the_widest_and_the_bound_holds(seed):
    state = np.random.RandomState(seed)
    points = state.randn(30, 3)
    labels = points @ state.randn(3) > 0.3
    signed = extended(points) * np.where(labels, 1, -1)[:, None]
    fits = {"type": "ineq", "fun": lambda v: signed @ v - 1, "jac": lambda v: signed}
    shortest = minimize(lambda v: v @ v, np.zeros(4), jac=lambda v: 2 * v, constraints=fits, method="SLSQP")
    separation = separate(points, labels)
    assert separation.margin == pytest.approx(shortest.fun**-0.5, rel=1e-4)
    for convention in CONVENTIONS:
        perceptron = Perceptron(points, labels, convention).run(100_000)
        assert perceptron.converged
        assert perceptron.mistakes <= separation.mistake_bound


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e12, 0), (1, 1e9), ((1e-6, 1e6), 0)])
def test_units_do_not_change_what_is_separable(scale, shift):
    points = np.array(SQUARE) * scale + shift
    assert separate(points, AND).margin > 0
    assert separate(points, XOR) is None


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ",")])
def test_a_large_table_of_distinct_decimals_is_read_exactly_and_its_first_fault_is_named(tmp_path, delimiter, mark):
    values = np.random.default_rng(1).normal(size=(300, 200))
    rows = [[*(repr(value).replace(".", mark) for value in row), "ab"[row[0] > 0]] for row in values.tolist()]
    (path := tmp_path / "many.csv").write_text("\n\n".join(map(delimiter.join, rows)))
    points = read_points(path)
    assert np.array_equal(points.inputs, values)
    assert np.array_equal(points.positive, values[:, 0] > 0)
    for fault in ("1-2", "1_0", "inf", "1e99", ""):
        rows[280][9], rows[290][3] = fault, "x"
        path.write_text("\n".join(map(delimiter.join, rows)))
        with pytest.raises(InputError, match="row 281"):
            read_points(path)


def test_random_labels_need_no_linear_program_and_agree_with_one(monkeypatch):
    from scipy import optimize

    linprog, verdicts = optimize.linprog, []
    monkeypatch.setattr(optimize, "linprog", lambda *_, **__: pytest.fail("the slow solver was called"))
    for seed in range(20):
        random = np.random.default_rng(seed)
        points, signs = random.integers(0, 256, (42, 20)), random.choice([-1, 1], 42)
        signed = np.column_stack([points, np.ones(42)]) * signs[:, None]
        verdicts.append(linprog(np.zeros(21), -signed, -np.ones(42), bounds=(None, None)).success)
        assert (separate(points, signs > 0) is not None) == verdicts[-1]
    assert 3 < sum(verdicts) < 17


def test_the_weights_are_printed_before_the_search_for_a_plane(cli, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("markone.theory.separation.separate", interrupted)
    (tmp_path / "and.csv").write_text("a,b,and\n0,0,no\n0,1,no\n1,0,no\n1,1,yes\n")
    assert "Weights: a = 3, b = 2" in cli("textbook", "and.csv").out
