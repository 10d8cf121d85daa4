import pickle

import numpy as np
import pandas as pd
import pytest
from hard_problems import margins, separated, simulated, small_table
from scipy import sparse

from softmax_lib import (
    SeparationError,
    SoftmaxRegression,
    add_intercept,
    datasets,
    infer,
    separating_direction,
)
from softmax_lib._solver import elimination, overlap


def refusal(X, y, weights=None):
    with pytest.raises(SeparationError, match="l2 > 0") as caught:
        SoftmaxRegression(0).fit(X, y, weights)
    return caught.value


def assert_separates(direction, A, y):
    assert margins(direction, A, y).min() > -1e-8
    assert margins(direction, A, y).max() > 1e-4


@pytest.mark.parametrize("seed", [*range(100), 1161])
def test_the_verdict_is_the_full_linear_programmes_in_any_units(seed):
    X, y, K = small_table(seed)
    A, rng = add_intercept(X), np.random.default_rng(seed)
    moved = (X + rng.choice([0, 2020, 1e9], X.shape[1])) * 2.0 ** rng.integers(-27, 27, X.shape[1])
    direction = separating_direction(A, y)
    assert (direction is not None) == separated(A, y, K)
    assert (direction is None) == (separating_direction(add_intercept(moved), y) is None)
    if direction is not None:
        assert_separates(direction, A, y)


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


@pytest.mark.parametrize("width", [1e-3, 1e-6, 1e-9])
def test_a_tiny_overlap_is_not_separation(width):
    assert (
        separating_direction(add_intercept([0, 1, 2, 2 + width, 3, 4]), [0, 0, 1, 0, 1, 1]) is None
    )


def test_any_positive_weight_makes_overlap_and_a_zero_weight_does_not():
    X, y = [[0], [1], [2], [3], [4]], [0, 0, 1, 1, 0]
    SoftmaxRegression(0).fit(X, y, [1, 1, 1, 1, 1e-12])
    refusal(X, y, [1, 1, 1, 1, 0])


def test_a_well_posed_fit_solves_no_linear_programme(monkeypatch):
    monkeypatch.delattr(elimination, "_by_linear_programme")
    anes = datasets.load_anes96()
    SoftmaxRegression(0).fit(anes.X, anes.y)


def factor(levels, K):
    """Every class at every level, once or twice, with the first level's dummy dropped."""
    cells = np.repeat(np.arange(levels * K), np.random.default_rng(0).integers(1, 3, levels * K))
    return sparse.eye_array(levels, format="csr")[cells // K][:, 1:], cells // K, cells % K


@pytest.mark.parametrize("absent", [0, 7])
def test_above_5000_parameters_a_baseline_that_lacks_a_class_is_separation(absent):
    X, level, y = factor(255, 21)
    rows = np.flatnonzero((level > 0) | (y != absent))
    error = refusal(X[rows], y[rows])
    assert error.classes == (absent,)
    assert_separates(error.direction, add_intercept(X[rows].toarray()), y[rows])


def test_above_5000_parameters_overlapping_classes_get_their_frequencies():
    X, level, y = factor(255, 21)
    model, counts = SoftmaxRegression(0).fit(X, y), pd.crosstab(level, y, normalize="index")
    np.testing.assert_allclose(model.predict_proba(X), counts.to_numpy()[level], atol=1e-6)
    assert model.n_iter_ < 200  # a sample of rows must not miss the baseline


@pytest.mark.parametrize("seed", range(60))
def test_without_room_for_the_hessian_a_verdict_is_right_or_is_not_given(seed, monkeypatch):
    X, y, K = small_table(seed)
    A = add_intercept(X)
    monkeypatch.setattr(overlap, "MAX_PARAMETERS", A.shape[1])
    try:
        direction = separating_direction(A, y)
    except ValueError as error:
        assert K > 2
        assert "cannot be settled" in str(error)
    else:
        assert (direction is not None) == separated(A, y, K)
        if direction is not None:
            assert_separates(direction, A, y)


def test_what_two_classes_at_a_time_cannot_settle_is_refused(monkeypatch):
    monkeypatch.setattr(overlap, "MAX_PARAMETERS", 2)
    x, y = [0, 0, 1, 1, 0.5, 2.5, 2, 3, 2.2], [0, 0, 0, 0, 1, 1, 2, 2, 1]  # 0 never meets 2
    x, y = [*x, 0.2, 3.5], [*y, 0, 1]
    with pytest.raises(ValueError, match="cannot be settled .* Use a penalty"):
        separating_direction(add_intercept(x), y)


@pytest.mark.parametrize("n", [3000, 6000])
def test_wide_data_are_separated(n):
    X, y = simulated(50, n, 3)
    assert_separates(refusal(X, y).direction, add_intercept(X), y)


def test_columns_of_zeros_give_parameters_of_zero():
    assert not SoftmaxRegression(0, False).fit(np.zeros((6, 2)), [0, 1, 2] * 2).coef_.any()
