import pickle

import numpy as np
import pytest

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from markone import Machine, Operator, letter_deck, load_spec
from markone.estimator import MarkIClassifier

DIGITS = load_digits()


def pair(*digits):
    chosen = np.isin(DIGITS.target, digits)
    return DIGITS.data[chosen], DIGITS.target[chosen]


@pytest.mark.parametrize("digits", [(0, 1), (4, 9), (2, 7)])
def test_a_pair_of_digits_is_learned_with_defaults(digits):
    assert cross_val_score(MarkIClassifier(), *pair(*digits)).mean() >= 0.93


def test_shape_range_and_polarity_make_no_difference():
    pictures, digits = pair(3, 8)
    expected = MarkIClassifier().fit(pictures, digits).decision_function(pictures)
    for same in (pictures.reshape(-1, 8, 8), pictures / 16, (pictures * 8).astype(np.uint8), 100 - pictures):
        assert np.array_equal(MarkIClassifier().fit(same, digits).decision_function(same), expected)


def test_it_is_the_machine_under_an_operator():
    deck = letter_deck("EFOX", copies=5)
    names = np.array(deck.labels)[deck.answers]
    classifier, machine = (
        MarkIClassifier(passes=3, random_state=7).fit(deck.light, names),
        Machine(load_spec(), "EFOX", 7),
    )
    Operator(machine, deck).run(3 * len(deck))
    assert np.array_equal(classifier.machine_.values, machine.values)
    answers = machine.answers(deck)
    assert classifier.predict(deck.light)[answers >= 0].tolist() == ["EFOX"[each] for each in answers if each >= 0]


@pytest.mark.parametrize("scaler", [MinMaxScaler, StandardScaler])
def test_it_works_in_a_pipeline_and_a_grid_search(scaler):
    grid = {"markiclassifier__settings": [{"association.units": 1}, {"association.units": 400}]}
    search = GridSearchCV(make_pipeline(scaler(), MarkIClassifier(passes=4)), grid, cv=3).fit(*pair(0, 1))
    assert search.best_index_ == 1
    assert pickle.loads(pickle.dumps(search.best_estimator_)).score(*pair(0, 1)) >= 0.93


def test_a_clone_has_the_parameters_and_no_machine():
    copy = clone(MarkIClassifier(load_spec("worn"), passes=2).fit(*pair(0, 1)))
    assert (copy.spec.name, copy.passes) == ("worn", 2)
    with pytest.raises(NotFittedError):
        copy.predict(DIGITS.data)


@pytest.mark.parametrize("shape", [(4, 10), (4, 2, 8)])
def test_pictures_that_are_not_square_are_refused(shape):
    with pytest.raises(ValueError, match="square"):
        MarkIClassifier().fit(np.ones(shape), [0, 1, 0, 1])
