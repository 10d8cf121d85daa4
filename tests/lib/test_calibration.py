import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from sklearn.calibration import calibration_curve

from softmax_lib import cross_entropy, softmax
from softmax_lib.calibration import calibration_error, fit_temperature, reliability


def sample(seed, m=400, K=4):
    """Scores, and labels that really are drawn from their softmax."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(0, 2, size=(m, K))
    return Z, (Z + rng.gumbel(size=(m, K))).argmax(axis=1)


def test_the_bins_match_scikit_learn():
    Z, y = sample(0)
    P = softmax(Z)
    right, top = P.argmax(axis=1) == y, P.max(axis=1)
    accuracy, confidence = calibration_curve(right, top, n_bins=10, strategy="quantile")
    assert_allclose(reliability(y, P), [confidence, accuracy, np.full(10, 0.1)])


def test_ties_stay_in_one_bin_however_the_rows_are_ordered():
    assert calibration_error([0] * 70 + [1] * 30, [[0.7, 0.3]] * 100) == pytest.approx(0)


@given(st.integers(0, 999), st.sampled_from([1e-9, 0.3, 1, 7, 1e9]))
def test_the_temperature_is_the_minimum_whatever_the_scale(seed, scale):
    Z, y = sample(seed, m=60)
    search = minimize_scalar(lambda T: cross_entropy(Z / T, y), bounds=(0.01, 100))
    assert fit_temperature(scale * Z, y) == pytest.approx(scale * search.x, rel=1e-4)


def test_a_known_distortion_is_undone():
    Z, y = sample(0, m=50_000)
    assert fit_temperature(3 * Z, y) == pytest.approx(3, rel=0.02)
    assert calibration_error(y, softmax(Z)) < 0.01 < 0.15 < calibration_error(y, softmax(3 * Z))


@pytest.mark.parametrize("y, cause", [([0, 1], "every prediction"), ([1, 0], "than chance")])
def test_a_temperature_that_does_not_exist_is_refused(y, cause):
    with pytest.raises(ValueError, match=cause):
        fit_temperature([[2, 0], [0, 2]], y)


@pytest.mark.parametrize("form", [np.asarray, np.float32, lambda P: P.round(2)])
def test_probabilities_are_not_scaled_as_if_they_were_scores(form):
    Z, y = sample(0)
    with pytest.raises(ValueError, match="holds probabilities.*numpy.log"):
        fit_temperature(form(softmax(Z)), y)


@pytest.mark.parametrize("mask", [-np.inf, -1e9, np.finfo(float).min])
def test_a_masked_class_leaves_the_temperature_of_the_others(mask):
    assert fit_temperature([[np.log(9), 0, mask]] * 4, [0, 0, 0, 1]) == pytest.approx(2)


@given(st.integers(0, 999))
def test_the_temperature_is_the_minimum_whichever_classes_are_masked(seed):
    Z, y = sample(seed, m=200)
    Z[(np.random.default_rng(seed).random(Z.shape) < 0.3) & (np.arange(4) != y[:, None])] = -np.inf
    search = minimize_scalar(lambda T: cross_entropy(Z / T, y), bounds=(0.01, 100))
    assert fit_temperature(Z, y) == pytest.approx(search.x, rel=1e-4)


def test_a_masked_class_may_occur_only_in_a_row_of_no_weight():
    Z, y = [[np.log(9), 0, -np.inf]] * 3, [0, 1, 2]
    assert fit_temperature(Z, y, [3, 1, 0]) == pytest.approx(2)
    with pytest.raises(ValueError, match=r"z\[2, 2\] is -inf, but that class occurred"):
        fit_temperature(Z, y)


@pytest.mark.parametrize(
    "z, cause",
    [([2, -1], "column_stack"), ([[2], [-1]], "column_stack")]
    + [([[0, bad], [1, 0]], "finite or -inf") for bad in (np.nan, np.inf)],
)
def test_scores_that_no_temperature_can_scale_are_refused(z, cause):
    with pytest.raises(ValueError, match=cause):
        fit_temperature(z, [0, 1])
