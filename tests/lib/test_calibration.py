import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from sklearn import metrics
from sklearn.calibration import calibration_curve

from softmax_lib import cross_entropy, softmax
from softmax_lib.calibration import calibration_error, fit_temperature, reliability
from softmax_lib.scores import brier_score, confusion_matrix


def sample(seed, m=400, K=4):
    """Scores, and labels that really are drawn from their softmax."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(0, 2, size=(m, K))
    return Z, (Z + rng.gumbel(size=(m, K))).argmax(axis=1)


def test_the_scores_match_scikit_learn_with_weights():
    Z, y = sample(0)
    P, w = softmax(Z), np.random.default_rng(1).uniform(size=len(y))
    expected = metrics.confusion_matrix(y, P.argmax(axis=1), sample_weight=w)
    assert_allclose(confusion_matrix(y, P, sample_weight=w), expected)
    one_at_a_time = [metrics.brier_score_loss(y == k, P[:, k], sample_weight=w) for k in range(4)]
    assert brier_score(y, P, sample_weight=w) == pytest.approx(sum(one_at_a_time))


def test_named_classes_keep_the_order_given():
    P, classes = [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]], ["low", "mid", "high"]
    assert confusion_matrix(["low", "high"], P, classes)[2].tolist() == [0, 1, 0]
    assert calibration_error(["low", "mid"], P, classes) == pytest.approx(0.2)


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
