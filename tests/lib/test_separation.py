import pickle

import numpy as np
import pandas as pd
import pytest
from hard_problems import separated, simulated, small_table
from scipy import sparse

from softmax_lib import (
    SeparationError,
    SoftmaxRegression,
    add_intercept,
    datasets,
    infer,
    separating_direction,
)
from softmax_lib._solver import overlap as separation


def refusal(X, y, weights=None):
    with pytest.raises(SeparationError, match="l2 > 0") as caught:
        SoftmaxRegression(0).fit(X, y, weights)
    return caught.value


@pytest.mark.parametrize("seed", [*range(100), 1161])
def test_the_verdict_is_the_full_linear_programmes_in_any_units(seed):
    X, y, K = small_table(seed)
    A, rng = add_intercept(X), np.random.default_rng(seed)
    moved = (X + rng.choice([0, 2020, 1e9], X.shape[1])) * 2.0 ** rng.integers(-27, 27, X.shape[1])
    direction = separating_direction(A, y)
    assert (direction is not None) == separated(A, y, K)
    assert (direction is None) == (separating_direction(add_intercept(moved), y) is None)
    if direction is not None:
        Z = A @ direction.T
        margins = Z[np.arange(len(y)), y, None] - Z
        assert margins.min() > -1e-8
        assert margins.max() > 1e-4


def test_complete_separation_names_every_class():
    assert refusal(np.arange(6)[:, None], [0, 0, 1, 1, 2, 2]).classes == (0, 1, 2)


def test_setosa_separates_from_the_rest_and_the_error_survives_pickling():
    iris = datasets.load_iris()
    X, y = pd.DataFrame(iris.X, columns=iris.feature_names), np.array(iris.class_names)[iris.y]
    error = pickle.loads(pickle.dumps(refusal(X, y)))
    assert "'setosa' is separated from the rest by column 'petal length (cm)'" in str(error)
    assert error.direction.shape == (3, 5)
    with pytest.raises(SeparationError):
        infer(X, y)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_only_the_class_and_columns_responsible_are_named(form):
    X, y = simulated(300, 6, 3)
    error = refusal(form(X), np.where(X[:, 1] + X[:, 4] > 1, 3, y))
    assert (error.classes, error.features) == ((3,), (1, 4))


@pytest.mark.parametrize("overlap", [1e-3, 1e-6, 1e-9])
def test_a_tiny_overlap_is_not_separation(overlap):
    assert (
        separating_direction(add_intercept([0, 1, 2, 2 + overlap, 3, 4]), [0, 0, 1, 0, 1, 1])
        is None
    )


def test_any_positive_weight_makes_overlap_and_a_zero_weight_does_not():
    X, y = [[0], [1], [2], [3], [4]], [0, 0, 1, 1, 0]
    SoftmaxRegression(0).fit(X, y, [1, 1, 1, 1, 1e-12])
    refusal(X, y, [1, 1, 1, 1, 0])


def test_a_well_posed_fit_solves_no_linear_programme(monkeypatch):
    monkeypatch.delattr(separation, "_by_linear_programme")
    anes = datasets.load_anes96()
    SoftmaxRegression(0).fit(anes.X, anes.y)


def test_quasi_separation_is_found_without_room_for_the_hessian(monkeypatch):
    monkeypatch.setattr(separation, "MAX_PARAMETERS", 0)
    X, y = simulated(400, 3, 3)
    assert separating_direction(add_intercept(X), y) is None
    X[:, 2] = X[:, 0] + ((y == 1) & (X[:, 1] > 1))
    assert refusal(X, y).direction is not None
